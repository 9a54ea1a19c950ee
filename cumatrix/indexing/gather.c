/* Picks rows or columns by index. */
#include "cumatrix/indexing/gather.h"
#include "cumatrix/elementwise/map.h"
#include "cumatrix/storage.h"
#include <cumatrix/copy.h>

static const GatherKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(gather_kernels);

typedef struct Gather {
  const CuMatrix *dst, *src, *indexes;
  bool by_rows, adds;
  double alpha;
} Gather;

static CuStatus place_indexes(const Gather *gather, const CuMatrix *indexes, Operand *placed) {
  Input input = {indexes, "indexes", gather->by_rows ? ON_EACH_COLUMN : ON_EACH_ROW};
  return place_input(gather->dst, "dst", input, placed);
}

static int64_t choices_of(const Gather *gather) {
  return gather->by_rows ? gather->src->rows : gather->src->cols;
}

static CuStatus check_arguments(const Gather *gather) {
  const CuMatrix *dst = gather->dst, *src = gather->src;
  TRY((gather->adds ? check_real_matrix : check_movable_matrix)(dst, "dst"));
  TRY(check_matrix(src, "src"));
  TRY(check_matrix(gather->indexes, "indexes"));
  TRY(check_same_device(dst, "dst", src, "src"));
  TRY(check_same_type(dst, "dst", src, "src"));
  CuType index_type = gather->indexes->type;
  REQUIRE(is_integer_type(index_type), "indexes is %s; it must be int32, int64 or uint8",
          type_name(index_type));
  REQUIRE(index_type != CUMATRIX_INT64 || choices_of(gather) <= INT32_MAX,
          "src has %" PRId64 " %s; int64 indexes can choose from at most 2^31 - 1",
          choices_of(gather), gather->by_rows ? "rows" : "columns");
  REQUIRE(gather->by_rows ? dst->cols == src->cols : dst->rows == src->rows,
          "dst is %" PRId64 " x %" PRId64 " but src is %" PRId64 " x %" PRId64
          "; they must have as many %s",
          dst->rows, dst->cols, src->rows, src->cols, gather->by_rows ? "columns" : "rows");
  REQUIRE(!views_overlap(dst, src),
          "src overlaps dst, and would be overwritten before it is read; copy it first");
  Operand placed;
  return place_indexes(gather, gather->indexes, &placed);
}

static CuStatus report_bad_index(const Gather *gather) {
  CuMatrix on_host;
  TRY(bring_to_device_as(gather->indexes, CUMATRIX_INT64, CUMATRIX_HOST, &on_host));
  const int64_t *indexes = on_host.data, step = line_step(&on_host), limit = choices_of(gather);
  int64_t position = 0;
  while (position < element_count(&on_host) - 1 &&
         !is_out_of_range(indexes[position * step], limit))
    position++;
  int64_t index = indexes[position * step];
  cu_matrix_free(&on_host);
  return FAIL(CUMATRIX_BAD_ARGUMENT,
              "indexes[%" PRId64 "] is %" PRId64 ", but src has %" PRId64 " %s", position, index,
              limit, gather->by_rows ? "rows" : "columns");
}

static CuStatus run_kernel(const Gather *gather, const CuMatrix *indexes, bool *refused) {
  const CuMatrix *dst = gather->dst;
  IndexList list = {indexes->data, element_count(indexes), line_step(indexes), choices_of(gather)};
  GatherJob job = {operand_of(dst), operand_of(gather->src), .list = list, .adds = gather->adds,
                   .alpha = gather->alpha};
  TRY(place_indexes(gather, indexes, &job.indexes));
  int64_t *indexed_step = gather->by_rows ? &job.src.row_step : &job.src.col_step;
  job.index_step = *indexed_step;
  *indexed_step = 0;
  job.src.rows = dst->rows;
  job.src.cols = dst->cols;
  /* An empty src is never read, as every index is -1, but offsets from NULL are undefined. */
  if (job.list.limit == 0)
    job.src = job.out;
  if (dst->cols == 1) { /* kernels are fastest on long rows */
    job.out = transposed(job.out);
    job.src = transposed(job.src);
    job.indexes = transposed(job.indexes);
  }
  Backend backend;
  TRY(backend_enter(dst->device, &backend));
  return kernels[backend][computes_in_double(real_of_same_size(dst->type))]->gather(&job, refused);
}

static CuStatus run_gather(Gather gather) {
  TRY(check_arguments(&gather));
  if (element_count(gather.dst) == 0)
    return CUMATRIX_OK;
  CuMatrix indexes; /* one that saturates stays out of range */
  TRY(bring_to_device_as(gather.indexes, CUMATRIX_INT32, gather.dst->device, &indexes));
  bool refused = false;
  CuStatus status = run_kernel(&gather, &indexes, &refused);
  cu_matrix_free(&indexes);
  return status == CUMATRIX_OK && refused ? report_bad_index(&gather) : status;
}

CuStatus cu_copy_rows(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = true});
}

CuStatus cu_copy_cols(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = false});
}

CuStatus cu_add_rows(const CuMatrix *dst, double alpha, const CuMatrix *src,
                     const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = true, .adds = true, .alpha = alpha});
}

CuStatus cu_add_cols(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = false, .adds = true, .alpha = 1});
}
