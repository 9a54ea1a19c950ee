/* The GPU's splits, a thread each. */
#include "base/gpu_runtime.h"
#include "curand/rows/kernels/split_maths.h"

namespace {

constexpr int THREADS = 128;

/* A count of 0, or an invalid one, goes to both sides as it is. */
template <bool WITHOUT_REPLACEMENT>
__device__ void split_count(const SplitJob &job, int64_t row, int64_t item) {
  const int64_t column = column_of_split(&job, item), index = row * job.cols + column;
  const double count = job.counts[index - job.width];
  job.counts[index] = count;
  if (!(count > 0))
    return;
  const Halves halves = job.halves[row_of_weights(&job, row) * job.cols + column];
  const Origin origin = origin_now(job.origin);
  const uint64_t position = origin.position + index;
  Engine engine;
  start_engine(&engine, origin.seed, origin.stream, origin.xoshiro);
  double left = 0;
  bool accepted = false;
  for (int attempt = 0; !accepted && attempt < MAX_ATTEMPTS; attempt++) {
    Block block;
    draw_blocks(&engine, &position, split_counter(&job, &engine, position, attempt), 1, &block);
    left = attempt_split(WITHOUT_REPLACEMENT, halves.left, halves.right, count, block, &accepted);
  }
  job.counts[index - job.width] = left;
  job.counts[index] = count - left;
}

/* The tasks differ widely in the registers that they need. */
template <SplitTask TASK, bool WITHOUT_REPLACEMENT = false>
__global__ void __launch_bounds__(THREADS)
    run_items(const __grid_constant__ SplitJob job, uint32_t count, uint32_t in_row) {
  const uint32_t own = blockIdx.x * THREADS + threadIdx.x;
  if (own >= count)
    return;
  if constexpr (TASK == WEIGH_HALVES)
    weigh_halves(&job, own / in_row, own % in_row);
  else if constexpr (TASK == START_ROWS)
    start_row(&job, own);
  else
    split_count<WITHOUT_REPLACEMENT>(job, own / in_row, own % in_row);
}

CuStatus run(const SplitJob *job) {
  const int64_t count = item_count(job);
  auto *kernel = job->task == WEIGH_HALVES  ? run_items<WEIGH_HALVES>
                 : job->task == START_ROWS  ? run_items<START_ROWS>
                 : job->without_replacement ? run_items<SPLIT_COUNTS, true>
                                            : run_items<SPLIT_COUNTS>;
  kernel<<<(unsigned)divide_up(count, THREADS), THREADS, 0, gpu_stream()>>>(
      *job, (uint32_t)count, (uint32_t)items_in_row(job));
  return gpu_launched();
}

} // namespace

const SplitKernel UNIT_TABLE(split_kernel) = {run};
