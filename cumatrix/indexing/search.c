#include "cumatrix/indexing/search.h"
#include "base/backend.h"
#include "base/threads.h"
#include <cumatrix/search.h>

enum { VALUES_WORTH_A_THREAD = 2048 };

static bool is_one_run(Operand x) {
  return x.rows == 1 && x.col_step == 1;
}

/* Looks up whole batches, and returns where they end. Restated as constants, the layout and the
   side cost the loops nothing. */
INLINE_FN int64_t search_run(Search s, CuType type, bool passes_equals, int64_t first,
                             int64_t end) {
  s.passes_equals = passes_equals;
  s.values.type = type;
  s.values.col_step = s.sorted.col_step = s.indexes.col_step = 1;
  s.values.cols = SEARCH_BATCH;
  for (Search batch = s; first + SEARCH_BATCH <= end; first += SEARCH_BATCH) {
    batch.values.data = address_at(s.values, 0, first);
    batch.indexes.data = address_at(s.indexes, 0, first);
    search_batch(&batch, type, SEARCH_BATCH, 0, 1, SEARCH_BATCH);
  }
  return first;
}

static void search_values(const void *context, int64_t first, int64_t end) {
  const Search s = *(const Search *)context;
  if (is_one_run(s.values) && is_one_run(s.indexes) && s.sorted.col_step == 1)
    WITH_CONSTANT_TYPE(T, s.values.type,
                       first = s.passes_equals ? search_run(s, T, true, first, end)
                                               : search_run(s, T, false, first, end))
  for (; first < end; first += SEARCH_BATCH)
    WITH_CONSTANT_TYPE(T, s.values.type,
                       search_batch(&s, T, (int)smaller(end - first, SEARCH_BATCH), first, 1, end))
}

static CuStatus check_search(const CuMatrix *indexes, const CuMatrix *sorted, int64_t length,
                             const CuMatrix *values, CuSide side) {
  TRY(check_matrix(indexes, "indexes"));
  TRY(check_matrix(values, "values"));
  TRY(check_index_type(indexes->type, "indexes"));
  TRY(check_same_type(sorted, "sorted", values, "values"));
  TRY(check_same_device(indexes, "indexes", sorted, "sorted"));
  TRY(check_same_device(indexes, "indexes", values, "values"));
  REQUIRE(shapes_match(indexes, values) ||
              (is_line(values) && shapes_are_transposed(indexes, values)),
          "indexes is %" PRId64 " x %" PRId64 " but values is %" PRId64 " x %" PRId64
          "; they must have one shape",
          indexes->rows, indexes->cols, values->rows, values->cols);
  REQUIRE(indexes->type == CUMATRIX_INT64 || length <= INT32_MAX,
          "%" PRId64 " sorted elements are too many for int32 indexes", length);
  REQUIRE(!views_overlap(indexes, sorted), "indexes overlaps sorted");
  REQUIRE(!views_overlap(indexes, values), "indexes overlaps values");
  REQUIRE(side == CUMATRIX_LEFT || side == CUMATRIX_RIGHT, "side is %d, which is not a CuSide",
          (int)side);
  return CUMATRIX_OK;
}

static CuStatus run_search(const CuMatrix *indexes, Operand sorted, const CuMatrix *values,
                           CuSide side) {
  if (element_count(values) == 0)
    return CUMATRIX_OK;
  Backend backend;
  TRY(backend_enter(values->device, &backend));
  Search s = {operand_of(indexes), sorted, operand_of(values), side == CUMATRIX_RIGHT};
  if (!shapes_match(indexes, values))
    s.indexes = transposed(s.indexes);
  /* One row needs no division to find an element. */
  if (sorted.row_step == 0 && flattened(s.indexes).rows == 1 && flattened(s.values).rows == 1) {
    s.indexes = flattened(s.indexes);
    s.values = flattened(s.values);
  }
#if HAVE_CUDA
  if (backend == BACKEND_CUDA)
    return search_on_gpu(&s);
#endif
  parallel_for(element_count(values), VALUES_WORTH_A_THREAD, search_values, &s);
  return CUMATRIX_OK;
}

CuStatus cu_search_sorted(const CuMatrix *indexes, const CuVector *sorted, const CuMatrix *values,
                          CuSide side) {
  PUBLIC_CALL();
  CuMatrix column;
  TRY(check_vector(sorted, "sorted", &column));
  TRY(check_search(indexes, &column, sorted->dim, values, side));
  Operand repeated = broadcast(transposed(operand_of(&column)), values->rows, sorted->dim);
  return run_search(indexes, repeated, values, side);
}

CuStatus cu_search_sorted_per_row(const CuMatrix *indexes, const CuMatrix *sorted,
                                  const CuMatrix *values, CuSide side) {
  PUBLIC_CALL();
  TRY(check_matrix(sorted, "sorted"));
  TRY(check_search(indexes, sorted, sorted->cols, values, side));
  REQUIRE(sorted->rows == values->rows,
          "sorted has %" PRId64 " rows but values has %" PRId64 "; they must match", sorted->rows,
          values->rows);
  return run_search(indexes, operand_of(sorted), values, side);
}
