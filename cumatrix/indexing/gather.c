/* Picks rows or columns by index. */
#include "cumatrix/indexing/gather.h"
#include "cumatrix/elementwise/map.h"
#include <cumatrix/indexing.h>

static const GatherKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(gather_kernels);

typedef struct Gather {
  const CuMatrix *dst, *src, *indexes;
  bool by_rows, adds, async;
  double alpha;
} Gather;

static CuStatus check_arguments(const Gather *gather) {
  const CuMatrix *dst = gather->dst, *src = gather->src;
  TRY(check_dst_and_src(dst, src, gather->adds));
  TRY(check_index_list(gather->indexes, "indexes"));
  TRY(check_other_side(dst, src, gather->by_rows));
  Operand placed;
  Input input = {gather->indexes, "indexes", gather->by_rows ? ON_EACH_COLUMN : ON_EACH_ROW};
  return place_input(dst, "dst", input, &placed);
}

static CuStatus run_kernel(const void *context, const Indexes *indexes, IndexCheck check) {
  const Gather *gather = context;
  const CuMatrix *dst = gather->dst;
  const IndexList list = indexes->first;
  GatherJob job = {operand_of(dst), operand_of(gather->src), .list = list, .adds = gather->adds,
                   .alpha = gather->alpha};
  job.indexes = (Operand){(void *)list.data,
                          dst->rows,
                          dst->cols,
                          gather->by_rows ? list.step : 0,
                          gather->by_rows ? 0 : list.step,
                          CUMATRIX_INT32};
  int64_t *indexed_step = gather->by_rows ? &job.src.row_step : &job.src.col_step;
  job.index_step = *indexed_step;
  *indexed_step = 0;
  job.src.rows = dst->rows;
  job.src.cols = dst->cols;
  /* An empty src is never read, as no index is in range, but offsets from NULL are undefined. */
  if (job.list.limit == 0)
    job.src = job.out;
  if (dst->cols == 1) { /* kernels are fastest on long rows */
    job.out = transposed(job.out);
    job.src = transposed(job.src);
    job.indexes = transposed(job.indexes);
  }
  Backend backend;
  TRY(backend_enter(dst->device, &backend));
  return kernels[backend][computes_in_double(real_of_same_size(dst->type))]->gather(&job, check);
}

static CuStatus run_gather(Gather gather) {
  TRY(check_arguments(&gather));
  if (element_count(gather.dst) == 0)
    return CUMATRIX_OK;
  IndexedCall call = {gather.dst,
                      "src",
                      side_of(gather.src, gather.by_rows, gather.indexes, "indexes"),
                      .count = gather.by_rows ? gather.dst->rows : gather.dst->cols,
                      .may_overwrite_indexes = true,
                      .on_bad = gather.async ? GIVE_NAN : REFUSE};
  return run_indexed(&call, run_kernel, &gather);
}

CuStatus cu_copy_rows(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = true});
}

CuStatus cu_copy_rows_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = true, .async = true});
}

CuStatus cu_copy_cols(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = false});
}

CuStatus cu_copy_cols_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = false, .async = true});
}

CuStatus cu_add_rows(const CuMatrix *dst, double alpha, const CuMatrix *src,
                     const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = true, .adds = true, .alpha = alpha});
}

CuStatus cu_add_rows_async(const CuMatrix *dst, double alpha, const CuMatrix *src,
                           const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather(
      (Gather){dst, src, indexes, .by_rows = true, .adds = true, .alpha = alpha, .async = true});
}

CuStatus cu_add_cols(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather((Gather){dst, src, indexes, .by_rows = false, .adds = true, .alpha = 1});
}

CuStatus cu_add_cols_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return run_gather(
      (Gather){dst, src, indexes, .by_rows = false, .adds = true, .alpha = 1, .async = true});
}
