/* Indexes are checked on the GPU with no pause between the check and the work. A first kernel
   leaves one flag a block, on the GPU and for the host. Each block of the work reads all of the
   flags before it writes. So the host waits only for the check. */
#ifndef CUMATRIX_INDEXING_INDEXES_CHECK_CUH
#define CUMATRIX_INDEXING_INDEXES_CHECK_CUH

#include "base/gpu_runtime.h"
#include "cumatrix/indexing/indexes/indexes.h"

/* Also a barrier for the whole block. */
static __device__ __forceinline__ bool passes(const IndexCheck &check) {
  int flagged = 0;
#pragma unroll 1
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < check.flag_count;
       i += blockDim.x * blockDim.y)
    flagged |= check.flags[i];
  return !__syncthreads_or(flagged);
}

static __device__ __forceinline__ int64_t thread_in_grid() {
  return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ int64_t threads_in_grid() {
  return (int64_t)gridDim.x * blockDim.x;
}

#endif
