#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/indexing/lookup/lookup.h"

namespace {

constexpr int THREADS = 256;

__global__ void __launch_bounds__(THREADS) lookup_kernel(Lookup job, IndexCheck check, int bytes) {
  if (passes(check) && thread_in_grid() < job.indexes.count)
    look_up(&job, thread_in_grid(), bytes);
}

} // namespace

CuStatus look_up_on_gpu(const Lookup *job, IndexCheck check) {
  lookup_kernel<<<(unsigned)divide_up(job->indexes.count, THREADS), THREADS, 0, gpu_stream()>>>(
      *job, check, (int)element_bytes(job->dst.type));
  return gpu_launched();
}
