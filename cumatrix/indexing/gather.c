/* Picks rows or columns by index. */
#include "cumatrix/indexing/gather.h"
#include "cumatrix/elementwise/map.h"
#include "cumatrix/transfer.h"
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

static CuStatus check_arguments(const Gather *gather) {
  const CuMatrix *dst = gather->dst, *src = gather->src;
  TRY((gather->adds ? check_real_matrix : check_matrix)(dst, "dst"));
  TRY(check_matrix(src, "src"));
  TRY(check_matrix(gather->indexes, "indexes"));
  TRY(check_same_device(dst, "dst", src, "src"));
  TRY(check_same_type(dst, "dst", src, "src"));
  TRY(check_type(gather->indexes->type, "indexes", CUMATRIX_INT32));
  REQUIRE(gather->by_rows ? dst->cols == src->cols : dst->rows == src->rows,
          "dst is %" PRId64 " x %" PRId64 " but src is %" PRId64 " x %" PRId64
          "; they must have as many %s",
          dst->rows, dst->cols, src->rows, src->cols, gather->by_rows ? "columns" : "rows");
  REQUIRE(!views_overlap(dst, src),
          "src overlaps dst, and would be overwritten before it is read; copy it first");
  Operand placed;
  return place_indexes(gather, gather->indexes, &placed);
}

static IndexList list_of(const Gather *gather, const CuMatrix *indexes) {
  return (IndexList){indexes->data, element_count(indexes), line_step(indexes),
                     gather->by_rows ? gather->src->rows : gather->src->cols};
}

static CuStatus name_first_stray(const Gather *gather) {
  CuMatrix on_host;
  TRY(bring_to_device(gather->indexes, CUMATRIX_HOST, &on_host));
  IndexList list = list_of(gather, &on_host);
  int64_t position = 0;
  while (position < list.count - 1 && !is_stray(list.data[position * list.step], list.limit))
    position++;
  int32_t stray = list.data[position * list.step];
  cu_matrix_free(&on_host);
  return FAIL(CUMATRIX_BAD_ARGUMENT,
              "indexes[%" PRId64 "] is %" PRId32 ", but src has %" PRId64 " %s", position, stray,
              list.limit, gather->by_rows ? "rows" : "columns");
}

/* Kernels like long rows. */
static void turn_column_into_row(GatherJob *job) {
  job->cols = job->rows;
  job->rows = 1;
  job->out = transposed(job->out);
  job->src = transposed(job->src);
  job->indexes = transposed(job->indexes);
}

static CuStatus run_kernel(const Gather *gather, const CuMatrix *near_indexes, bool *refused) {
  const CuMatrix *dst = gather->dst;
  GatherJob job = {dst->rows,
                   dst->cols,
                   .out = operand_of(dst),
                   .src = operand_of(gather->src),
                   .list = list_of(gather, near_indexes),
                   .adds = gather->adds,
                   .alpha = gather->alpha};
  TRY(place_indexes(gather, near_indexes, &job.indexes));
  int64_t *indexed_step = gather->by_rows ? &job.src.row_step : &job.src.col_step;
  job.index_step = *indexed_step;
  *indexed_step = 0;
  /* An empty src is never read, as every index is -1, but offsets from NULL are undefined. */
  if (element_count(gather->src) == 0)
    job.src = job.out;
  if (job.cols == 1)
    turn_column_into_row(&job);
  Backend backend;
  TRY(backend_enter(dst->device, &backend));
  return kernels[backend][dst->type == CUMATRIX_DOUBLE]->gather(&job, refused);
}

static CuStatus run_gather(Gather gather) {
  TRY(check_arguments(&gather));
  if (element_count(gather.dst) == 0)
    return CUMATRIX_OK;
  CuMatrix near;
  TRY(bring_to_device(gather.indexes, gather.dst->device, &near));
  bool refused = false;
  CuStatus status = run_kernel(&gather, &near, &refused);
  cu_matrix_free(&near);
  return status == CUMATRIX_OK && refused ? name_first_stray(&gather) : status;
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
