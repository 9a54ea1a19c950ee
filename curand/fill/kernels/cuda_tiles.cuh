/* Moves a tile between a warp's shared memory and a strided operand. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_TILES_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_TILES_CUH

#include "curand/fill/kernels/cuda_halves.cuh"

constexpr int LONG_ROW = 256; /* from here on, copying row by row is a fifth faster than a cursor */

/* An operand, or a number, with what the host can work out about its tiles. */
struct TiledOperand {
  Walk walk; /* for a warp. Its data is NULL for a number */
  double number;
  bool flat;      /* it is one run of memory, or one element repeated, of a basic type */
  bool long_rows; /* its rows are long, have no gaps, and are of the tile's type */
  bool direct;    /* both, and aligned for a thread's vector access */
  bool half_rows; /* as long_rows, but of halves, for a tile of floats */
};

static TiledOperand tiled(Operand x, double number, CuType tile_type, uint64_t position,
                          int values) {
  bool is_run = x.rows == 1 && x.col_step <= 1, flat = is_run && is_basic_type(x.type);
  bool has_rows = x.col_step == 1 && (is_run || x.cols >= LONG_ROW);
  bool long_rows = has_rows && x.type == tile_type;
  bool half_rows = has_rows && is_half_type(x.type) && tile_type == CUMATRIX_FLOAT;
  uint64_t phase = (uintptr_t)x.data / sizeof(Scalar) - position;
  bool aligned = phase % smaller(values, 16 / sizeof(Scalar)) == 0;
  return {plan_walk(x, WARP), number, flat, long_rows, flat && long_rows && aligned, half_rows};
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

/* The types that are not basic share one loop, to keep every sampler's kernel small. A call out of
   line would cost those kernels registers. Only a sole operand's halves are worth vectors. */
template <int OPERANDS>
LANE_FN void read_other_tile(const TiledOperand &x, bool is_lower_bound, int64_t start, int count,
                             Scalar *tile, int lane) {
  if (LANE_BITS == 32 && OPERANDS == 1 && x.half_rows)
    return copy_half_rows<false>(x.walk, {}, start, count, (float *)tile, lane);
  Cursor cursor(x.walk, start + lane);
#pragma unroll 1
  for (int i = lane; i < count; i += WARP) {
    const void *address = cursor.next(x.walk);
    double value = 0;
    WITH_CONSTANT_TYPE(T, x.walk.type, if (!is_basic_type(T)) value = load_element(address, 0, T))
    tile[i] = as_operand(value, is_lower_bound);
  }
}

template <int OPERANDS>
LANE_FN void read_tile(const TiledOperand &x, bool is_lower_bound, int64_t start, int count,
                       Scalar *tile, int lane) {
  if (x.long_rows)
    return copy_long_rows<false>(x.walk, start, count, tile, lane);
  if (!is_basic_type(x.walk.type))
    return read_other_tile<OPERANDS>(x, is_lower_bound, start, count, tile, lane);
  WITH_BASIC_TYPE(T, x.walk.type,
                  visit_elements(x.walk, start, count, lane, [&](int i, const void *address) {
                    tile[i] = as_operand(load_element(address, 0, T), is_lower_bound);
                  }))
}

/* NaN is spelled out, as a GPU's conversion would give it other bits than a CPU's. */
LANE_FN void store_basic(void *address, CuType type, double value) {
  WITH_BASIC_TYPE(T, type,
                  isnan(value) ? store_element(address, 0, T, NAN)
                               : store_element(address, 0, T, value))
}

/* A sampler's result as a number, if the output is not of its tile's type. */
template <Arithmetic ARITHMETIC> LANE_FN double exact_value(Scalar value) {
  return ARITHMETIC == IN_INT32 ? (double)(int32_t)bits_of(value) : value;
}

/* Whether a sampler's output can be of another type than its tile. */
SHARED_FN constexpr bool may_convert(Arithmetic arithmetic) {
  return LANE_BITS == 32 || arithmetic != IN_OUTPUT_TYPE;
}

/* For a type that is not basic. A 32-bit tile is float for halves, and may be int32 otherwise. */
LANE_FN void store_other(void *address, CuType type, CuType tile_type, HalfBounds bounds,
                         Scalar value) {
  if (LANE_BITS == 32 && is_half_type(type))
    return store_half(address, type, bounds, (float)value);
  const int32_t integer = (int32_t)bits_of(value);
  if (LANE_BITS == 32 && tile_type == CUMATRIX_INT32)
    return copy_integer(address, type, &integer, CUMATRIX_INT32);
  if (LANE_BITS == 64)
    value = value < bounds.least ? bounds.least : value > bounds.most ? bounds.most : value;
  WITH_CONSTANT_TYPE(T, type,
                     if (!is_basic_type(T) && (LANE_BITS == 64 || is_integer_type(T)))
                         store_element(address, 0, T, value))
}

template <Arithmetic ARITHMETIC>
LANE_FN void write_other_tile(const TiledOperand &x, CuType tile_type, HalfBounds bounds,
                              int64_t start, int count, Scalar *tile, int lane) {
  if (LANE_BITS == 32 && x.half_rows)
    return copy_half_rows<true>(x.walk, bounds, start, count, (float *)tile, lane);
  Cursor cursor(x.walk, start + lane);
#pragma unroll 1
  for (int i = lane; i < count; i += WARP)
    if (ARITHMETIC == IN_OUTPUT_TYPE)
      store_half(cursor.next(x.walk), x.walk.type, bounds, (float)tile[i]);
    else
      store_other(cursor.next(x.walk), x.walk.type, tile_type, bounds, tile[i]);
}

/* Only discrete distributions change to another basic type on the way. */
template <Arithmetic ARITHMETIC>
LANE_FN void write_tile(const TiledOperand &x, int64_t start, int count, Scalar *tile,
                        CuType tile_type, HalfBounds bounds, int lane) {
  if (x.long_rows) {
    copy_long_rows<true>(x.walk, start, count, tile, lane);
  } else if (may_convert(ARITHMETIC) && !is_basic_type(x.walk.type)) {
    write_other_tile<ARITHMETIC>(x, tile_type, bounds, start, count, tile, lane);
  } else if (ARITHMETIC == IN_OUTPUT_TYPE || x.walk.type == tile_type) {
    visit_elements(x.walk, start, count, lane,
                   [&](int i, void *address) { *(Scalar *)address = tile[i]; });
  } else {
    visit_elements(x.walk, start, count, lane, [&](int i, void *address) {
      store_basic(address, x.walk.type, exact_value<ARITHMETIC>(tile[i]));
    });
  }
}

#endif
