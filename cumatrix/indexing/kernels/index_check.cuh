/* Checks a gather's indexes on the GPU, with no pause between the check and the gather. A first
   kernel leaves one flag a block. Every block of the gather reads all of the flags before it
   writes, and one of them tells the host. So the host waits only for the gather to start. */
#ifndef CUMATRIX_INDEXING_KERNELS_INDEX_CHECK_CUH
#define CUMATRIX_INDEXING_KERNELS_INDEX_CHECK_CUH

#include "base/lanes/lanes.h"
#include "cumatrix/indexing/gather.h"

namespace {

constexpr int MOST_FLAGS = 256, CHECK_THREADS = 512, CHECK_LOADS = 32;

struct IndexCheck {
  int32_t *flags;
  int flag_count;
  double *refused; /* in pinned host memory */
};

__global__ void __launch_bounds__(CHECK_THREADS) check_kernel(IndexList list, int32_t *flags) {
  int64_t spacing = gridDim.x * CHECK_THREADS;
  bool found = false;
#pragma unroll 1
  for (int64_t at = blockIdx.x * CHECK_THREADS + threadIdx.x; at < list.count;
       at += CHECK_LOADS * spacing) {
    int32_t index[CHECK_LOADS];
    UNROLL
    for (int i = 0; i < CHECK_LOADS; i++)
      index[i] = at + i * spacing < list.count ? list.data[(at + i * spacing) * list.step] : -1;
    UNROLL
    for (int i = 0; i < CHECK_LOADS; i++)
      found |= is_out_of_range(index[i], list.limit);
  }
  found = __syncthreads_or(found);
  if (threadIdx.x == 0)
    flags[blockIdx.x] = found;
}

/* Also a barrier for the whole block. */
__device__ bool passes(const IndexCheck &check) {
  int thread = threadIdx.y * blockDim.x + threadIdx.x, flagged = 0;
#pragma unroll 1
  for (int i = thread; i < check.flag_count; i += blockDim.x * blockDim.y)
    flagged |= check.flags[i];
  bool refused = __syncthreads_or(flagged);
  if ((thread | blockIdx.x | blockIdx.y | blockIdx.z) == 0)
    *check.refused = refused;
  return !refused;
}

} // namespace

#endif
