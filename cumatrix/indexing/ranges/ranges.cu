/* The host cannot know how long the ranges are without waiting. So it launches every level's pass,
   and a pass finds out on the GPU which of its rows are needed. */
#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/indexing/ranges/ranges.h"

namespace {

constexpr int THREADS = 256;

/* The span of the long ranges. Both numbers only grow from 0. */
struct Span {
  int32_t inverted_start, end;
};

__global__ void __launch_bounds__(THREADS) find_span(Indexes ranges, Span *span) {
  Span own = {0, 0};
  for (int64_t i = thread_in_grid(); i < ranges.count; i += threads_in_grid())
    if (const IndexPair range = pair_at(&ranges, i); is_long(range) && !is_bad_pair(&ranges, range))
      own = {max(own.inverted_start, INT32_MAX - (int32_t)range.first),
             max(own.end, (int32_t)range.second)};
  if (own.end) {
    atomicMax(&span->inverted_start, own.inverted_start);
    atomicMax(&span->end, own.end);
  }
}

/* A thread takes an element at a time, in the order of the output's memory. */
__global__ void __launch_bounds__(THREADS)
    run_pass(const __grid_constant__ RangeSums job, int pass, IndexCheck check, const Span *span) {
  if (!passes(check))
    return;
  const IndexPair rows = rows_of_pass(
      &job, pass, pass ? IndexPair{INT32_MAX - span->inverted_start, span->end} : IndexPair{});
  const bool across = output_of(&job, pass).col_step == 1;
  const int64_t height = rows.second - rows.first, inner = across ? job.dst.cols : height;
  for (int64_t i = thread_in_grid(); i < height * job.dst.cols; i += threads_in_grid()) {
    const int64_t slow = i / inner, fast = i - slow * inner;
    double sum;
    run_pass_at(&job, pass, rows.first + (across ? slow : fast), across ? fast : slow, &sum, 1);
  }
}

unsigned blocks_for(int64_t items, int most_a_multiprocessor) {
  return (unsigned)smaller(divide_up(items, THREADS),
                           most_a_multiprocessor * gpu_multiprocessors());
}

void launch_pass(const RangeSums *job, int pass, IndexCheck check, const Span *span) {
  const Operand out = output_of(job, pass);
  run_pass<<<blocks_for(out.rows * out.cols, 32), THREADS, 0, gpu_stream()>>>(*job, pass, check,
                                                                              span);
}

} // namespace

CuStatus sum_ranges_on_gpu(const RangeSums *job, IndexCheck check, void *span) {
  if (job->level_count > 1) {
    TRY(gpu_set_bytes(span, 0, sizeof(Span)));
    find_span<<<blocks_for(job->ranges.count, 1), THREADS, 0, gpu_stream()>>>(job->ranges,
                                                                              (Span *)span);
  }
  for (int level = 1; level < job->level_count; level++)
    launch_pass(job, level, check, (Span *)span);
  launch_pass(job, 0, check, nullptr);
  return gpu_launched();
}
