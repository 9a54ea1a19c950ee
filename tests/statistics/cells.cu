#include "tests/statistics/cells.h"

enum { THREADS = 256, BLOCKS = 2048 };

static __global__ void count_cells(Axis a, Axis b, double *counts) {
  __shared__ double a_edges[MOST_BINS], b_edges[MOST_BINS];
  __shared__ unsigned seen[CELLS];
  for (int i = threadIdx.x; i < CELLS; i += THREADS) {
    seen[i] = 0;
    if (i < a.span - 1)
      a_edges[i] = a.edges[i];
    if (i < b.span - 1)
      b_edges[i] = b.edges[i];
  }
  a.edges = a_edges;
  b.edges = b_edges;
  __syncthreads();
  for (int64_t row = blockIdx.x; row < a.values.rows; row += BLOCKS)
    for (int64_t col = threadIdx.x; col < a.values.cols; col += THREADS) {
      int cell;
      find_cells(&a, &b, row, col, 1, &cell);
      atomicAdd(&seen[cell], 1);
    }
  __syncthreads();
  for (int i = threadIdx.x; i < CELLS; i += THREADS)
    if (seen[i])
      atomicAdd(&counts[i], (double)seen[i]);
}

const char *count_cells_on_gpu(Axis a, Axis b, double *counts) {
  cudaError_t error = cudaSetDevice(a.values.device);
  if (error == cudaSuccess) {
    count_cells<<<BLOCKS, THREADS>>>(a, b, counts);
    error = cudaGetLastError();
  }
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
