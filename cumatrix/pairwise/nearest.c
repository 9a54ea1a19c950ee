/* The nearest-row search measures one block of pairs at a time, and keeps each row's best. */
#include "base/memory.h"
#include "cumatrix/pairwise/kernels.h"
#include <cumatrix/copy.h>
#include <cumatrix/reduce.h>

enum {
  BLOCK_BYTES_PER_THREAD = 512 << 10, /* stays in the cache */
  BLOCK_BYTES_ON_GPU = 64 << 20,      /* amortises the launches */
  FEWEST_BLOCK_ROWS = 256             /* enough to reuse each row of b that is loaded */
};

typedef struct Search {
  const CuMatrix *a, *b;
  CuMetric metric;
  const PairwiseKernels *kernels;
  int64_t a_rows, b_rows; /* in one block */
  void *block;
  Neighbours best, found;
} Search;

static CuMatrix rows_from(const CuMatrix *m, int64_t first, int64_t most) {
  return cu_matrix_range(m, first, smaller(most, m->rows - first), 0, m->cols);
}

static void view_neighbours(const CuMatrix *a, Neighbours n, CuVector *distance, CuVector *index) {
  *distance = cu_vector_wrap(n.distances, n.count, 1, a->type, a->device);
  *index = cu_vector_wrap(n.indices, n.count, 1, CUMATRIX_INT32, a->device);
}

/* The block is laid out with its longer side along the rows. */
static CuStatus search_block(const Search *s, int64_t top, int64_t first) {
  CuMatrix a = rows_from(s->a, top, s->a_rows), b = rows_from(s->b, first, s->b_rows);
  bool a_is_longer = s->a_rows > s->b_rows;
  const CuMatrix *down = a_is_longer ? &b : &a, *across = a_is_longer ? &a : &b;
  CuMatrix block =
      cu_matrix_wrap(s->block, down->rows, across->rows, across->rows, a.type, a.device);
  Neighbours found = {s->found.distances, s->found.indices, a.rows};
  Neighbours best = {(char *)s->best.distances + top * element_bytes(a.type), s->best.indices + top,
                     a.rows};
  CuVector distance, index;
  view_neighbours(&a, found, &distance, &index);
  TRY(cu_pairwise(&block, down, across, s->metric));
  TRY((a_is_longer ? cu_min_per_col : cu_min_per_row)(&distance, &index, &block));
  return s->kernels->keep_nearer(best, found, (int32_t)first);
}

static CuStatus run_search(const Search *s, const CuVector *distance, const CuVector *index) {
  for (int64_t top = 0; top < s->a->rows; top += s->a_rows)
    for (int64_t first = 0; first < s->b->rows; first += s->b_rows)
      TRY(search_block(s, top, first));
  CuVector best_distance, best_index;
  view_neighbours(s->a, s->best, &best_distance, &best_index);
  if (distance)
    TRY(cu_copy(CUMATRIX_ANY(distance), CUMATRIX_ANY(&best_distance)));
  return index ? cu_copy(CUMATRIX_ANY(index), CUMATRIX_ANY(&best_index)) : CUMATRIX_OK;
}

static int64_t padded_bytes(int64_t count, CuType type) {
  return round_up(count * element_bytes(type), CACHE_LINE);
}

static int64_t neighbours_bytes(int64_t count, CuType type) {
  return padded_bytes(count, type) + padded_bytes(count, CUMATRIX_INT32);
}

static Neighbours neighbours_at(char *memory, int64_t count, CuType type) {
  return (Neighbours){memory, (int32_t *)(memory + padded_bytes(count, type)), count};
}

static CuStatus allocate_workspace(Search *s) {
  const CuMatrix *a = s->a;
  int64_t block_bytes = a->device == CUMATRIX_HOST
                            ? (int64_t)BLOCK_BYTES_PER_THREAD * cu_cpu_threads()
                            : BLOCK_BYTES_ON_GPU;
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the type has been checked
  int64_t capacity = block_bytes / element_bytes(a->type);
  s->b_rows = smaller(s->b->rows, capacity / smaller(a->rows, FEWEST_BLOCK_ROWS));
  s->a_rows = smaller(a->rows, capacity / s->b_rows);
  int64_t found_at = padded_bytes(s->a_rows * s->b_rows, a->type);
  int64_t best_at = found_at + neighbours_bytes(s->a_rows, a->type);
  TRY(memory_allocate(a->device, (size_t)(best_at + neighbours_bytes(a->rows, a->type)),
                      &s->block));
  s->found = neighbours_at((char *)s->block + found_at, s->a_rows, a->type);
  s->best = neighbours_at((char *)s->block + best_at, a->rows, a->type);
  return CUMATRIX_OK;
}

static CuStatus check_result(const CuVector *v, const char *name, CuType type, const CuMatrix *a) {
  if (!v)
    return CUMATRIX_OK;
  CuMatrix column;
  TRY(check_vector(v, name, &column));
  TRY(check_same_device(&column, name, a, "a"));
  TRY(check_type(v->type, name, type));
  REQUIRE(v->dim == a->rows, "%s has %" PRId64 " elements but a has %" PRId64 " rows", name, v->dim,
          a->rows);
  return CUMATRIX_OK;
}

CuStatus cu_nearest_rows(const CuVector *distance, const CuVector *index, const CuMatrix *a,
                         const CuMatrix *b, CuMetric metric) {
  PUBLIC_CALL();
  TRY(check_pairwise_inputs(a, b, metric));
  TRY(check_result(distance, "distance", a->type, a));
  TRY(check_result(index, "index", index ? index->type : CUMATRIX_INT32, a));
  if (index)
    TRY(check_index_type(index->type, "index"));
  REQUIRE(!distance || !index || !views_overlap(CUMATRIX_ANY(distance), CUMATRIX_ANY(index)),
          "distance overlaps index");
  if (a->rows == 0)
    return CUMATRIX_OK;
  REQUIRE(b->rows > 0 && b->rows <= INT32_MAX, "b has %" PRId64 " rows; it must have from 1 to %d",
          b->rows, INT32_MAX);
  Search search = {.a = a, .b = b, .metric = metric};
  TRY(pairwise_enter(a, &search.kernels));
  TRY(allocate_workspace(&search));
  CuStatus status = run_search(&search, distance, index);
  memory_release(a->device, search.block);
  return status;
}
