/* Checks a gather's indexes on the GPU. Every block of the gather checks the whole of a short list
   before it writes, and the first block tells the host. So the host waits only for the gather to
   start, and the GPU never waits for the host. */
#ifndef CUMATRIX_KERNELS_INDEX_CHECK_CUH
#define CUMATRIX_KERNELS_INDEX_CHECK_CUH

#include "base/gpu_runtime.h"
#include "base/integers.h"
#include "base/lanes/lanes.h"
#include "cumatrix/indexing/gather.h"

namespace {

constexpr int SHORT_LIST = 256, SHORTENING_THREADS = 512;

struct Check {
  IndexList list;
  double *report;
  bool starts_early; /* the gather may start, and read, while the list is still being made */
};

template <int in_flight>
__device__ bool block_finds_stray(IndexList list, int64_t first, int64_t spacing) {
  bool found = false;
#pragma unroll 1
  for (int64_t at = first; at < list.count; at += in_flight * spacing) {
    int32_t index[in_flight];
    UNROLL
    for (int i = 0; i < in_flight; i++)
      index[i] = at + i * spacing < list.count ? list.data[(at + i * spacing) * list.step] : -1;
    UNROLL
    for (int i = 0; i < in_flight; i++)
      found |= is_stray(index[i], list.limit);
  }
  return __syncthreads_or(found);
}

/* A barrier for the whole block. */
__device__ bool passes(const Check &check) {
#if __CUDA_ARCH__ >= 900
  if (check.starts_early)
    cudaGridDependencySynchronize();
#endif
  unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  bool refused = block_finds_stray<4>(check.list, thread, blockDim.x * blockDim.y);
  if ((thread | blockIdx.x | blockIdx.y | blockIdx.z) == 0)
    *check.report = refused;
  return !refused;
}

/* Makes a short list, one entry a block, that has a stray if the long one does. */
__global__ void __launch_bounds__(SHORTENING_THREADS)
    shortening_kernel(IndexList list, int32_t *short_list) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  bool found = block_finds_stray<32>(list, blockIdx.x * SHORTENING_THREADS + threadIdx.x,
                                     gridDim.x * SHORTENING_THREADS);
  if (threadIdx.x == 0)
    short_list[blockIdx.x] = found ? -2 : -1;
}

/* `short_list` has room for SHORT_LIST entries. */
CuStatus shorten(Check *check, int32_t *short_list) {
  /* Code compiled for an older GPU cannot wait for the list, whichever GPU runs it. */
  cudaFuncAttributes compiled;
  TRY(gpu_check(cudaFuncGetAttributes(&compiled, shortening_kernel), "load a kernel"));
  check->starts_early = compiled.ptxVersion >= 90;
  int blocks = (int)smaller(divide_up(check->list.count, SHORTENING_THREADS), SHORT_LIST);
  shortening_kernel<<<blocks, SHORTENING_THREADS, 0, gpu_stream()>>>(check->list, short_list);
  check->list = {short_list, blocks, 1, check->list.limit};
  return gpu_launched();
}

/* The check is the kernel's first argument. */
template <class... Arguments>
CuStatus launch_with_check(void (*kernel)(Check, Arguments...), dim3 grid, dim3 threads,
                           size_t shared_bytes, Check check, Arguments... arguments) {
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {grid,         threads, shared_bytes,
                               gpu_stream(), &early,  check.starts_early};
  cudaLaunchKernelEx(&config, kernel, check, arguments...);
  return gpu_launched();
}

} // namespace

#endif
