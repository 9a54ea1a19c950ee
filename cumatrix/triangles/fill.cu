#include "base/gpu_runtime.h"
#include "cumatrix/triangles/fill.h"

enum { TILE = 32, ROWS_AT_ONCE = 8 };

static __device__ bool is_filled(const TriangleFill &fill, int64_t row, int64_t col) {
  return row < fill.a.rows && col >= first_filled(&fill, row) && col < end_of_filled(&fill, row);
}

/* Passes each tile through shared memory, so that both its read and its write run along rows. */
template <typename Element> static __global__ void fill_tile(TriangleFill fill, unsigned across) {
  __shared__ Element mirrored[TILE][TILE + 1];
  Element *a = static_cast<Element *>(fill.a.data);
  int64_t top = int64_t{blockIdx.x / across} * TILE, left = int64_t{blockIdx.x % across} * TILE;
  int64_t x = threadIdx.x, stride = fill.a.stride;
  if (left + TILE <= first_filled(&fill, top) || left >= end_of_filled(&fill, top + TILE - 1))
    return;
#pragma unroll
  for (int pass = 0, y = threadIdx.y; pass < TILE / ROWS_AT_ONCE; pass++, y += ROWS_AT_ONCE) {
    bool wanted = fill.mirrors && is_filled(fill, top + x, left + y);
    mirrored[x][y] = wanted ? a[(left + y) * stride + top + x] : 0;
  }
  __syncthreads();
  for (int y = threadIdx.y; y < TILE; y += ROWS_AT_ONCE)
    if (is_filled(fill, top + y, left + x))
      a[(top + y) * stride + left + x] = mirrored[y][x];
}

CuStatus gpu_fill_triangle(const TriangleFill *fill) {
  unsigned across = (unsigned)divide_up(fill->a.cols, TILE);
  unsigned tiles = across * (unsigned)divide_up(fill->a.rows, TILE);
  auto kernel = fill->a.type == CUMATRIX_DOUBLE ? fill_tile<double> : fill_tile<float>;
  kernel<<<tiles, dim3(TILE, ROWS_AT_ONCE), 0, gpu_stream()>>>(*fill, across);
  return gpu_launched();
}
