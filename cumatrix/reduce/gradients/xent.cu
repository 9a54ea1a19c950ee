#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/reduce/gradients/xent.h"

namespace {

constexpr int THREADS = 256;

__global__ void __launch_bounds__(THREADS) take_targets(Xent job, IndexCheck check) {
  if (passes(check) && thread_in_grid() < job.dst.rows)
    take_target(&job, thread_in_grid());
}

} // namespace

CuStatus take_targets_on_gpu(const Xent *job, IndexCheck check) {
  take_targets<<<(unsigned)divide_up(job->dst.rows, THREADS), THREADS, 0, gpu_stream()>>>(*job,
                                                                                          check);
  return gpu_launched();
}
