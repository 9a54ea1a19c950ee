/* For the files that call CUDA themselves. */
#ifndef CUMATRIX_BASE_GPU_RUNTIME_H
#define CUMATRIX_BASE_GPU_RUNTIME_H

#include "base/gpu.h"
#include <cuda_runtime_api.h>

/* Turns CUDA's result into ours; `action` completes "could not ...". */
INTERNAL CuStatus gpu_check(cudaError_t result, const char *action);

/* Whether the library holds code that the current GPU can run. */
INTERNAL cudaError_t gpu_probe_kernels(void);

/* How many times faster the current GPU is in float than in double. */
INTERNAL int gpu_single_to_double_ratio(void);

static inline cudaStream_t gpu_stream(void) {
  return (cudaStream_t)cu_device_stream();
}

/* Follows each kernel launch. */
static inline CuStatus gpu_launched(void) {
  return gpu_check(cudaGetLastError(), "launch a kernel");
}

#endif
