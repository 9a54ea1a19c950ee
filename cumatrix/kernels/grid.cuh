/* How the GPU's threads share a matrix. Each takes STEPS elements, one block's extent apart, so
   that a warp reads neighbours at any alignment and has many loads in flight. */
#ifndef CUMATRIX_KERNELS_GRID_CUH
#define CUMATRIX_KERNELS_GRID_CUH

#include "base/gpu_runtime.h"
#include "base/integers.h"
#include "base/lanes/lanes.h"
#include "cumatrix/kernels/walk.cuh"

namespace {

constexpr int BLOCK_THREADS = 256, STEPS = 8;
/* Across wide gaps, more steps would push sectors from the cache before their stores. */
constexpr int WIDE_GAP = 4, SCATTERED_STEPS = 2;
constexpr int STORE_ALIGNMENT = 128, SECTOR_BYTES = 32;
constexpr int FEW_ROWS = 32;
constexpr unsigned GRID_SIDE = 65535;

struct Grid {
  int64_t rows, cols;
  bool along_rows;     /* or else, in a narrow matrix, the steps go downward */
  bool down_first;     /* few rows go first, and share what they read of a vector or a transpose */
  bool shares_sectors; /* many of the output's sectors are partly outside it */
  int step, span;      /* the elements between a thread's steps, and across them all */
  unsigned block_rows, block_cols;
  unsigned out_start, out_row_step, alignment_mask; /* in elements: where each row's stores start */
  dim3 blocks, threads;
};

Grid plan_grid(Operand out, int64_t rows, int64_t cols, int most_steps, bool rows_share) {
  Grid grid = {};
  grid.rows = rows;
  grid.cols = cols;
  grid.along_rows = cols > BLOCK_THREADS;
  unsigned unit = (unsigned)(STORE_ALIGNMENT / element_bytes(out.type));
  grid.out_start = (unsigned)((uintptr_t)out.data / element_bytes(out.type));
  grid.out_row_step = rows == 1 ? 0 : (unsigned)out.row_step;
  if (grid.along_rows && out.col_step == 1 && (grid.out_start | grid.out_row_step) % unit != 0)
    grid.alignment_mask = unit - 1;
  bool ragged =
      (grid.out_start | grid.out_row_step | cols) * element_bytes(out.type) % SECTOR_BYTES;
  grid.shares_sectors = grid.along_rows ? out.col_step > 1 && out.col_step < WIDE_GAP
                                        : ragged && rows > 1 && out.row_step > cols;
  int steps = grid.along_rows && out.col_step >= WIDE_GAP ? SCATTERED_STEPS : most_steps;
  int64_t reach = cols + grid.alignment_mask, across = divide_up(reach, BLOCK_THREADS * steps);
  int width = (int)(grid.along_rows ? round_up(divide_up(reach, across * steps), WARP) : cols);
  int height = (int)smaller(BLOCK_THREADS / width, rows);
  grid.threads = dim3(width, height);
  grid.step = grid.along_rows ? width : height;
  grid.span = grid.step * steps;
  grid.block_rows = grid.along_rows ? height : grid.span;
  grid.block_cols = grid.along_rows ? grid.span : width;
  int64_t down = divide_up(rows, grid.block_rows);
  grid.down_first = across == 1 || (rows_share && rows <= FEW_ROWS);
  /* Only a grid's first side is long enough for any count, so the other takes two. */
  int64_t second = grid.down_first ? across : down, layers = divide_up(second, GRID_SIDE);
  grid.blocks = dim3((unsigned)(grid.down_first ? down : across),
                     (unsigned)divide_up(second, layers), (unsigned)layers);
  return grid;
}

/* A thread's first element, and which of its steps fall inside the matrix. */
struct Position {
  int64_t row, col;
  int room, step;

  __device__ explicit Position(const Grid &grid) : step(grid.step) {
    unsigned second = blockIdx.z * gridDim.y + blockIdx.y;
    row = (int64_t)((uint64_t)(grid.down_first ? blockIdx.x : second) * grid.block_rows +
                    threadIdx.y);
    unsigned lead = (grid.out_start + (unsigned)row * grid.out_row_step) & grid.alignment_mask;
    col = (int64_t)((uint64_t)(grid.down_first ? second : blockIdx.x) * grid.block_cols) +
          (int)(threadIdx.x - lead);
    int64_t left = grid.along_rows ? grid.cols - col : grid.rows - row;
    room = row < grid.rows && col < grid.cols ? (int)smaller(left, grid.span) : 0;
  }

  __device__ bool has(int i) const {
    return i * step < room && (i > 0 || col >= 0);
  }
};

Walk plan_walk(Operand x, const Grid &grid) {
  return grid.along_rows ? plan_straight_walk(x, 0, grid.step)
                         : plan_straight_walk(x, grid.step, 0);
}

/* The cache must read a sector before it writes back a part of it, and is slow to, unless asked. */
__device__ void fetch_shared_sectors(const Grid &grid, const Walk &out, const Position &at) {
  if (!grid.shares_sectors || !(grid.along_rows || at.col == 0 || at.col == grid.cols - 1))
    return;
  Cursor cursor(out, at.row, at.col);
#pragma unroll 1
  for (int i = 0; i * at.step < at.room; i++)
    prefetch_to_l2(cursor.next_straight(out));
}

} // namespace

#endif
