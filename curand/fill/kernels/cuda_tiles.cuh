/* Moves a tile between a warp's shared memory and a strided operand. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_TILES_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_TILES_CUH

#include "cumatrix/kernels/walk.cuh"
#include "curand/distributions/common/sampler.h"

constexpr int LONG_ROW = 256; /* from here on, copying row by row is a fifth faster than a cursor */

/* An operand, or a number, with what the host can work out about its tiles. */
struct TiledOperand {
  Walk walk; /* for a warp. Its data is NULL for a number */
  double number;
  bool flat;      /* it is one run of memory, or one element repeated */
  bool long_rows; /* its rows are long, have no gaps, and are of the tile's type */
  bool direct;    /* both, and aligned for a thread's vector access */
};

static TiledOperand tiled(Operand x, double number, CuType tile_type, uint64_t position,
                          int values) {
  bool flat = x.rows == 1 && x.col_step <= 1;
  bool long_rows = x.type == tile_type && x.col_step == 1 && (flat || x.cols >= LONG_ROW);
  uint64_t phase = (uintptr_t)x.data / sizeof(Scalar) - position;
  bool aligned = phase % smaller(values, 16 / sizeof(Scalar)) == 0;
  return {plan_walk(x, WARP), number, flat, long_rows, flat && long_rows && aligned};
}

/* Copies every 32nd element below `left`, at most eight, with all the loads in flight together. */
LANE_FN void copy_burst(Scalar *to, const Scalar *from, int left) {
  Scalar held[8];
  UNROLLED_FOR (j, 8)
    if (j * WARP < left)
      held[j] = from[j * WARP];
  UNROLLED_FOR (j, 8)
    if (j * WARP < left)
      to[j * WARP] = held[j];
}

/* Lanes are rotated in each row, so that each access of the warp stays on one cache line. */
template <bool WRITING>
LANE_FN void copy_long_rows(const Walk &walk, int64_t start, int count, Scalar *tile, int lane) {
  constexpr int BURST = 8 * WARP, SECTOR_BYTES = 32;
  auto copy = [](Scalar *in_memory, Scalar *in_tile, int left) {
    WRITING ? copy_burst(in_memory, in_tile, left) : copy_burst(in_tile, in_memory, left);
  };
  const Cursor first(walk, start);
  Scalar *row = (Scalar *)first.address;
  for (int run = min(count, first.left_in_row);; run = min(count, walk.row_length)) {
    /* A partly written sector must first be read from memory, so start that read early. */
    if (lane == 0 && run < count && (uintptr_t)(row + run) % SECTOR_BYTES != 0)
      prefetch_to_l2(row + run - 1);
    const int i = (lane - (uint32_t)((uintptr_t)row / sizeof(Scalar))) % WARP;
    Scalar *in_memory = row + i, *in_tile = tile + i;
    int left = run;
#pragma unroll 1
    for (; left >= BURST; left -= BURST, in_memory += BURST, in_tile += BURST)
      copy(in_memory, in_tile, BURST);
    copy(in_memory, in_tile, left - i);
    count -= run;
    if (count == 0)
      return;
    row = (Scalar *)((char *)(row + run) + walk.wrap_bytes);
    tile += run;
  }
}

/* Calls visit(index in the tile, address in memory) for this lane's elements. */
template <class Visit>
LANE_FN void visit_elements(const Walk &walk, int64_t start, int count, int lane, Visit visit) {
  Cursor cursor(walk, start + lane);
#pragma unroll 4
  for (int i = lane; i < count; i += WARP)
    visit(i, cursor.next(walk));
}

LANE_FN Scalar as_operand(double exact, bool is_lower_bound) {
  return is_lower_bound ? round_up_to_scalar(exact) : (Scalar)exact;
}

LANE_FN void read_tile(const TiledOperand &x, bool is_lower_bound, int64_t start, int count,
                       Scalar *tile, int lane) {
  if (x.long_rows)
    return copy_long_rows<false>(x.walk, start, count, tile, lane);
  WITH_CONSTANT_TYPE(T, x.walk.type,
                     visit_elements(x.walk, start, count, lane, [&](int i, const void *address) {
                       tile[i] = as_operand(load_element(address, 0, T), is_lower_bound);
                     }))
}

/* NaN is spelled out, as a GPU's conversion would give it other bits than a CPU's. */
LANE_FN void store_converted(void *address, CuType type, double value) {
  if (isnan(value))
    store_element(address, 0, type, NAN);
  else
    store_element(address, 0, type, value);
}

/* A sampler's result as a number, if the output is not of its tile's type. */
template <Arithmetic ARITHMETIC> LANE_FN double exact_value(Scalar value) {
  return ARITHMETIC == IN_INT32 ? (double)(int32_t)bits_of(value) : value;
}

/* Only discrete distributions change type on the way. */
template <Arithmetic ARITHMETIC>
LANE_FN void write_tile(const TiledOperand &x, int64_t start, int count, Scalar *tile,
                        CuType tile_type, int lane) {
  if (x.long_rows) {
    copy_long_rows<true>(x.walk, start, count, tile, lane);
  } else if (ARITHMETIC == IN_OUTPUT_TYPE || x.walk.type == tile_type) {
    visit_elements(x.walk, start, count, lane,
                   [&](int i, void *address) { *(Scalar *)address = tile[i]; });
  } else {
    visit_elements(x.walk, start, count, lane, [&](int i, void *address) {
      store_converted(address, x.walk.type, exact_value<ARITHMETIC>(tile[i]));
    });
  }
}

#endif
