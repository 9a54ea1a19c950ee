#define QUALIFIERS static __forceinline__ __host__ __device__ /* cuRAND's code on the host too */
#include "tests/nvidia/curand_words.h"
#include <curand_kernel.h>

static __host__ __device__ void draw_words(CuRand start, CuMatrix words) {
  curandStatePhilox4_32_10_t state;
  curand_init(start.seed, start.stream, start.position, &state);
  for (int64_t i = 0; i < words.cols; i++)
    ((uint32_t *)words.data)[i] = curand(&state);
}

static __global__ void draw_words_on_gpu(CuRand start, CuMatrix words) {
  draw_words(start, words);
}

bool curand_words(CuRand start, CuMatrix words) {
  if (words.device == CUMATRIX_HOST) {
    draw_words(start, words);
    return true;
  }
  if (cudaSetDevice(words.device) != cudaSuccess)
    return false;
  draw_words_on_gpu<<<1, 1, 0, (cudaStream_t)cu_device_stream()>>>(start, words);
  return cudaGetLastError() == cudaSuccess;
}
