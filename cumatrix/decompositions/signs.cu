#include "base/gpu_runtime.h"
#include "cumatrix/decompositions/signs.h"

enum { MOST_THREADS = 1024 };

/* The greatest of the block's values, which are a power of two in number. */
static __device__ double greatest_in_block(double value) {
  __shared__ double values[MOST_THREADS];
  __syncthreads();
  values[threadIdx.x] = value;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      values[threadIdx.x] = fmax(values[threadIdx.x], values[threadIdx.x + half]);
  }
  __syncthreads();
  return values[0];
}

/* A block takes a row. */
static __global__ void find_row_sign(CuMatrix signs, CuMatrix vectors) {
  int64_t row = blockIdx.x, leading = vectors.cols;
  double largest = 0;
  for (int64_t col = threadIdx.x; col < vectors.cols; col += blockDim.x)
    largest = fmax(largest, fabs(real_at(&vectors, row, col)));
  largest = greatest_in_block(largest);
  for (int64_t col = threadIdx.x; col < vectors.cols; col += blockDim.x)
    if (is_near_largest(real_at(&vectors, row, col), largest))
      leading = smaller(leading, col);
  if (-greatest_in_block(-(double)leading) == (double)leading)
    set_sign(&signs, row, real_at(&vectors, row, leading));
}

CuStatus gpu_find_signs(const CuMatrix *signs, const CuMatrix *vectors) {
  unsigned threads = 1;
  while (threads < smaller(vectors->cols, MOST_THREADS))
    threads *= 2;
  find_row_sign<<<(unsigned)vectors->rows, threads, 0, gpu_stream()>>>(*signs, *vectors);
  return gpu_launched();
}
