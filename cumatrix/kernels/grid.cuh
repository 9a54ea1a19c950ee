/* How a grid of GPU threads covers a matrix. Each thread takes STEPS elements, one block's extent
   apart, so that a warp's accesses coalesce at any alignment and many loads are in flight. */
#ifndef CUMATRIX_KERNELS_GRID_CUH
#define CUMATRIX_KERNELS_GRID_CUH

#include "base/gpu_runtime.h"
#include "base/lanes/lanes.h"
#include "cumatrix/kernels/walk.cuh"

namespace {

constexpr int BLOCK_THREADS = 256, STEPS = 8, FEW_ROWS = 32;
constexpr unsigned LONGEST_GRID_SIDE = 65535; /* for y and z */

struct Grid {
  int64_t rows, cols;
  bool along_rows; /* the direction of a thread's steps; in a narrow matrix they go down */
  bool down_first; /* the order in which blocks start */
  int step;
  unsigned block_rows, block_cols;
  dim3 blocks, threads;
};

/* If `rows_share_input`, as they do a broadcast row or a transpose, blocks start column by column,
   so that what they share is still in the cache. */
Grid plan_grid(int64_t rows, int64_t cols, bool rows_share_input) {
  Grid grid = {rows, cols, cols > BLOCK_THREADS, false, 0, 0, 0, {}, {}};
  int64_t across = divide_up(cols, BLOCK_THREADS * STEPS);
  int width = (int)(grid.along_rows ? round_up(divide_up(cols, across * STEPS), WARP) : cols);
  int height = (int)smaller(BLOCK_THREADS / width, rows);
  grid.threads = dim3(width, height);
  grid.step = grid.along_rows ? width : height;
  grid.block_rows = grid.along_rows ? height : height * STEPS;
  grid.block_cols = grid.along_rows ? width * STEPS : width;
  int64_t down = divide_up(rows, grid.block_rows);
  grid.down_first = across == 1 || (rows_share_input && rows <= FEW_ROWS);
  /* Only x is long enough for any count of blocks, so the other direction takes both y and z. */
  int64_t second = grid.down_first ? across : down, layers = divide_up(second, LONGEST_GRID_SIDE);
  grid.blocks = dim3((unsigned)(grid.down_first ? down : across),
                     (unsigned)divide_up(second, layers), (unsigned)layers);
  return grid;
}

Walk plan_walk(Operand x, const Grid &grid) {
  return grid.along_rows ? plan_straight_walk(x, 0, grid.step)
                         : plan_straight_walk(x, grid.step, 0);
}

/* A thread's first element, and which of its steps fall inside the matrix. */
struct ThreadStart {
  int64_t row, col;
  int room, step;

  __device__ explicit ThreadStart(const Grid &grid) : step(grid.step) {
    unsigned second = blockIdx.z * gridDim.y + blockIdx.y;
    row = (int64_t)((uint64_t)(grid.down_first ? blockIdx.x : second) * grid.block_rows +
                    threadIdx.y);
    col = (int64_t)((uint64_t)(grid.down_first ? second : blockIdx.x) * grid.block_cols +
                    threadIdx.x);
    int64_t left = grid.along_rows ? grid.cols - col : grid.rows - row;
    room = row < grid.rows && col < grid.cols ? (int)smaller(left, step * STEPS) : 0;
  }

  __device__ bool has(int i) const {
    return i * step < room;
  }
};

} // namespace

#endif
