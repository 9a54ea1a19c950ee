/* Checks the arguments of scatters, counts and histograms. */
#include "cumatrix/indexing/scatter/scatter.h"
#include "base/gpu.h"
#include "cumatrix/elementwise/map.h"
#include <cumatrix/indexing.h>

typedef struct ScatterCall {
  Effect effect;
  const CuMatrix *dst, *src;
  double alpha;
  bool async;
  const CuVector *bad_count;
} ScatterCall;

typedef struct PlacedJob {
  Scatter job;
  const CuMatrix *dst;
} PlacedJob;

/* Each target is an element of a single row or column. */
static Scatter job_on_line(const CuMatrix *dst) {
  return (Scatter){
      .targets = element_count(dst), .stride = 1, .dst_step = line_step(dst), .width = 1};
}

static CuStatus run_job(Scatter job, const CuMatrix *dst, IndexCheck check) {
  job.dst = dst->data;
  job.type = dst->type;
  if (job.items == 0 || element_count(dst) == 0)
    return CUMATRIX_OK;
  job.item_bits = bits_for(job.items);
  job.target_bits = bits_for(job.targets);
  REQUIRE(job.item_bits + job.target_bits < 64,
          "%" PRId64 " items are too many for %" PRId64 " targets; pass them in several calls",
          job.items, job.targets);
  return HOST_OR_GPU(dst->device, scatter_on_host, scatter_on_gpu)(&job, check);
}

static CuStatus run_task(const void *context, const Indexes *indexes, IndexCheck check) {
  const PlacedJob *placed = context;
  Scatter job = placed->job;
  job.indexes = *indexes;
  job.items = indexes->count;
  return run_job(job, placed->dst, check);
}

/* The caller has set the job's layout, and the lists of `indexed`. */
static CuStatus run_call(const ScatterCall *call, Scatter job, IndexedCall indexed) {
  job.effect = call->effect;
  job.src = call->src ? call->src->data : NULL;
  job.alpha = rounded_to(call->dst->type, call->alpha);
  indexed.dst = call->dst;
  indexed.indexed = "dst";
  indexed.on_bad = call->async ? SKIP_AND_COUNT : REFUSE;
  indexed.bad_count = call->bad_count;
  return run_indexed(&indexed, run_task, &(PlacedJob){job, call->dst});
}

static CuStatus to_rows(ScatterCall call, const CuMatrix *indexes) {
  const CuMatrix *dst = call.dst, *src = call.src;
  TRY(check_dst_and_src(dst, src, call.effect == ADD));
  TRY(check_other_side(dst, src, true));
  const Scatter job = {.targets = dst->rows,
                       .stride = 1,
                       .dst_step = dst->stride,
                       .src_step = src->stride,
                       .width = dst->cols};
  return run_call(
      &call, job,
      (IndexedCall){.first = side_of(dst, true, indexes, "indexes"), .count = src->rows});
}

static CuStatus to_elements(ScatterCall call, const CuMatrix *rows, const CuMatrix *cols) {
  const CuMatrix *dst = call.dst, *items = call.effect == COUNT ? cols : call.src;
  TRY(check_matrix(cols, "cols"));
  TRY(call.effect == COUNT ? check_movable_matrix(dst, "dst")
                           : check_dst_and_src(dst, call.src, call.effect == ADD));
  TRY(check_line(items, call.effect == COUNT ? "cols" : "src"));
  const Scatter job = {.targets = (dst->rows - 1) * dst->stride + dst->cols,
                       .stride = dst->stride,
                       .dst_step = 1,
                       .src_step = line_step(items),
                       .width = 1};
  return run_call(&call, job,
                  (IndexedCall){.first = side_of(dst, true, rows, "rows"),
                                .second = side_of(dst, false, cols, "cols"),
                                .count = element_count(items)});
}

static CuStatus check_counters(const CuMatrix *dst) {
  TRY(check_movable_matrix(dst, "dst"));
  return check_line(dst, "dst");
}

static CuStatus count_indexes(ScatterCall call, const CuMatrix *indexes) {
  TRY(check_counters(call.dst));
  TRY(check_matrix(indexes, "indexes"));
  return run_call(&call, job_on_line(call.dst),
                  (IndexedCall){.first = {indexes, "indexes", element_count(call.dst), "elements"},
                                .count = element_count(indexes)});
}

CuStatus cu_add_histogram(const CuMatrix *dst, const CuMatrix *x, double lo, double hi) {
  PUBLIC_CALL();
  TRY(check_counters(dst));
  TRY(check_matrix(x, "x"));
  TRY(check_same_device(dst, "dst", x, "x"));
  REQUIRE(!views_overlap(dst, x), "x overlaps dst");
  REQUIRE(lo < hi && isfinite(hi - lo),
          "lo is %g and hi is %g; lo must be less, and the distance between them finite", lo, hi);
  const int64_t count = element_count(dst);
  REQUIRE(count > 0, "dst is empty; it needs an element for each bin");
  const double width = (hi - lo) / (double)count;
  REQUIRE(width >= fmax(DBL_MIN, 4 * DBL_EPSILON * fmax(fabs(lo), fabs(hi))),
          "%" PRId64 " bins from %.17g to %.17g are too narrow for a double to tell apart", count,
          lo, hi);
  if (dst->device != CUMATRIX_HOST)
    TRY(gpu_enter(dst->device));
  Scatter job = job_on_line(dst);
  job.effect = COUNT;
  job.items = element_count(x);
  job.values = flattened(operand_of(x));
  job.bins = (Bins){lo, hi, width, 1 / width, count - 1};
  return run_job(job, dst, (IndexCheck){0});
}

CuStatus cu_copy_to_rows(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return to_rows((ScatterCall){COPY, dst, .src = src}, indexes);
}

CuStatus cu_copy_to_rows_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *indexes,
                               const CuVector *bad_count) {
  PUBLIC_CALL();
  return to_rows((ScatterCall){COPY, dst, src, .async = true, .bad_count = bad_count}, indexes);
}

CuStatus cu_add_to_rows(const CuMatrix *dst, double alpha, const CuMatrix *src,
                        const CuMatrix *indexes) {
  PUBLIC_CALL();
  return to_rows((ScatterCall){ADD, dst, src, .alpha = alpha}, indexes);
}

CuStatus cu_add_to_rows_async(const CuMatrix *dst, double alpha, const CuMatrix *src,
                              const CuMatrix *indexes, const CuVector *bad_count) {
  PUBLIC_CALL();
  return to_rows((ScatterCall){ADD, dst, src, alpha, .async = true, .bad_count = bad_count},
                 indexes);
}

CuStatus cu_copy_to_elements(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *rows,
                             const CuMatrix *cols) {
  PUBLIC_CALL();
  return to_elements((ScatterCall){COPY, dst, .src = src}, rows, cols);
}

CuStatus cu_copy_to_elements_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *rows,
                                   const CuMatrix *cols, const CuVector *bad_count) {
  PUBLIC_CALL();
  return to_elements((ScatterCall){COPY, dst, src, .async = true, .bad_count = bad_count}, rows,
                     cols);
}

CuStatus cu_add_elements(const CuMatrix *dst, double alpha, const CuMatrix *src,
                         const CuMatrix *rows, const CuMatrix *cols) {
  PUBLIC_CALL();
  return to_elements((ScatterCall){ADD, dst, src, .alpha = alpha}, rows, cols);
}

CuStatus cu_add_elements_async(const CuMatrix *dst, double alpha, const CuMatrix *src,
                               const CuMatrix *rows, const CuMatrix *cols,
                               const CuVector *bad_count) {
  PUBLIC_CALL();
  return to_elements((ScatterCall){ADD, dst, src, alpha, .async = true, .bad_count = bad_count},
                     rows, cols);
}

CuStatus cu_add_counts(const CuMatrix *dst, const CuMatrix *indexes) {
  PUBLIC_CALL();
  return count_indexes((ScatterCall){COUNT, .dst = dst}, indexes);
}

CuStatus cu_add_counts_async(const CuMatrix *dst, const CuMatrix *indexes,
                             const CuVector *bad_count) {
  PUBLIC_CALL();
  return count_indexes((ScatterCall){COUNT, dst, .async = true, .bad_count = bad_count}, indexes);
}

CuStatus cu_add_pair_counts(const CuMatrix *dst, const CuMatrix *rows, const CuMatrix *cols) {
  PUBLIC_CALL();
  return to_elements((ScatterCall){COUNT, .dst = dst}, rows, cols);
}

CuStatus cu_add_pair_counts_async(const CuMatrix *dst, const CuMatrix *rows, const CuMatrix *cols,
                                  const CuVector *bad_count) {
  PUBLIC_CALL();
  return to_elements((ScatterCall){COUNT, dst, .async = true, .bad_count = bad_count}, rows, cols);
}
