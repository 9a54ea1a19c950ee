/* How GPU threads share a strided fill. An item is the elements, along the last axis, that one
   group holds. Items are numbered in the output's order in memory, so a warp's stores coalesce
   whichever axis is fastest there, and nothing needs transposing. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_ITEMS_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_ITEMS_CUH

#include "base/gpu_runtime.h"
#include "curand/distributions/common/sampler.h"
#include "curand/engines/engine.h"
#include "curand/fill/driver.h"

namespace {

constexpr int AXES_IN_LAUNCH = 6;
constexpr int64_t ELEMENTS_IN_LAUNCH = INT32_MAX - (1 << 20); /* items are numbered in 31 bits */

/* Steps and offsets are in bytes here, but for the position's. */
struct ItemAxis {
  uint32_t length, multiplier,
      shift; /* the last two divide by it (Granlund and Montgomery, 1994) */
  int col_step;
  int64_t step[STRIDED_COUNT];
};

struct Items {
  Origin origin;
  uint64_t advance; /* of the origin's gpu_state, once the launch has read it */
  uint32_t count;
  int axes, cols;
  int spread, per_item; /* an item has up to per_item elements, 2^spread slots apart */
  uint32_t slots;       /* a bit for each of those, if the first is in slot 0 */
  int regular;          /* so many items along axis 0 are not cut short by the end of a row */
  uint64_t start[STRIDED_COUNT];
  int64_t col_bytes[STRIDED_COUNT], slot_bytes[STRIDED_COUNT][MAX_VALUES];
  CuType type[STRIDED_COUNT];
  double number[CUMATRIX_MAX_PARAMETERS]; /* stands for an operand whose start is 0 */
  ItemAxis axis[AXES_IN_LAUNCH];          /* the fastest first */
};

struct Item {
  /* Of slot 0, whether or not that belongs to the fill. The position is any of its group's. */
  uint64_t at[STRIDED_COUNT];
  uint32_t slots; /* a bit for each that belongs to the fill */
  /* The next `room` - 1 items differ only along axis 0, and have these slots. */
  int room;
  uint32_t next_slots;
};

template <int VALUES, int OPERANDS>
LANE_FN Item find_item(const Items &items, uint64_t first_position, uint32_t number) {
  constexpr int STRIDED = FIRST_OPERAND + OPERANDS;
  const bool exists = number < items.count;
  Item item;
  UNROLLED_FOR (s, STRIDED)
    item.at[s] = items.start[s] + (s == POSITION ? first_position : 0);
  int col = 0;
  auto take_index = [&](const ItemAxis &axis) {
    const uint32_t outer = (__umulhi(number, axis.multiplier) + number) >> axis.shift;
    const uint32_t index = number - outer * axis.length;
    number = outer;
    col += (int)index * axis.col_step;
    UNROLLED_FOR (s, STRIDED)
      item.at[s] += index * (uint64_t)axis.step[s];
    return (int)index;
  };
  item.room = (exists ? items.regular : 0) - take_index(items.axis[0]);
#pragma unroll 1
  for (int a = 1; a < items.axes; a++)
    take_index(items.axis[a]);
  item.slots = item.next_slots = exists;
  if constexpr (VALUES > 1) {
    const int slot = item.at[POSITION] % VALUES, lead = slot >> items.spread;
    const int begin = max(lead - col, 0);
    const int end = min(max(items.cols - col + lead, 0), items.per_item);
    const uint32_t all = exists ? items.slots << (slot - (lead << items.spread)) : 0;
    item.slots = all & ((1U << (end << items.spread)) - (1U << (begin << items.spread)));
    item.next_slots = items.axis[0].col_step ? all : item.slots;
    UNROLLED_FOR (s, STRIDED)
      item.at[s] -= s == POSITION ? 0 : (uint32_t)lead * (uint64_t)items.col_bytes[s];
  }
  return item;
}

/* Moves a warp's width on, if that takes only additions. */
template <int OPERANDS> LANE_FN bool step_item(const Items &items, Item *item) {
  UNROLLED_FOR (s, FIRST_OPERAND + OPERANDS)
    item->at[s] += items.axis[0].step[s] * WARP;
  item->slots = item->next_slots;
  item->room -= WARP;
  return item->room > 0;
}

/* Hides that its halves come from one number, or the compiler would run Philox in 64 bits. */
LANE_FN uint64_t as_two_words(uint64_t x) {
  uint32_t low = (uint32_t)x, high = (uint32_t)(x >> 32);
  asm("" : "+r"(low), "+r"(high));
  return (uint64_t)high << 32 | low;
}

/* Reads a launch's origin, and moves on one that is kept on the GPU. The last block to read it does
   that, which spares a graph a second kernel. Each thread makes one, first of all. */
struct LaunchOrigin {
  /* Not a copy of the Origin: nvcc 13.0 can lose writes to a copy of a __grid_constant__ struct. */
  uint64_t seed, position;
  uint32_t stream, xoshiro, earlier_readers = 0;

  __device__ explicit LaunchOrigin(const Items &items) {
    __shared__ CuRandGpuState now;
    CuRandGpuState *state = items.origin.gpu_state;
    if (state) {
      if (threadIdx.x == 0) {
        now.seed = state->seed;
        now.position = state->position;
        now.stream = state->stream;
        now.xoshiro = state->xoshiro;
      }
      __syncthreads(); /* by which the state has been read */
      if (threadIdx.x == 0 && gridDim.x > 1)
        earlier_readers = atomicInc(&state->readers, gridDim.x - 1);
    }
    seed = state ? now.seed : items.origin.seed;
    position = state ? now.position : items.origin.position;
    stream = state ? now.stream : items.origin.stream;
    xoshiro = state ? now.xoshiro : items.origin.xoshiro;
  }

  __device__ Engine engine() const {
    Engine started;
    start_engine(&started, as_two_words(seed), stream, xoshiro);
    return started;
  }

  /* Comes last, so that the block does not wait for the count. */
  __device__ void advance(const Items &items) const {
    if (items.origin.gpu_state && threadIdx.x == 0 && earlier_readers == gridDim.x - 1)
      items.origin.gpu_state->position = position + items.advance;
  }
};

void set_length(ItemAxis *axis, int64_t length) {
  axis->length = (uint32_t)length;
  for (axis->shift = 0; INT64_C(1) << axis->shift < length;)
    axis->shift++;
  axis->multiplier = (uint32_t)((((UINT64_C(1) << axis->shift) - length) << 32) / length + 1);
}

/* The most elements of its first item that a row can lack. */
int greatest_lead(const Fill *fill, const Axes &axes, const Items &items, int values) {
  bool varies = fill->origin.gpu_state;
  for (int a = 0; a < axes.count - 1; a++)
    varies |= axes.axis[a].step[POSITION] % values != 0;
  const uint64_t position = fill->origin.position + axes.start[POSITION];
  return varies ? items.per_item - 1 : (int)(position % values) >> items.spread;
}

Items plan_items(const Fill *fill, const Axes &axes, int values) {
  const Axis &across = axes.axis[axes.count - 1];
  Items items = {};
  items.origin = fill->origin;
  items.axes = axes.count;
  items.cols = (int)across.length;
  items.spread =
      __builtin_ctz(values % across.step[POSITION] ? values : (int)across.step[POSITION]);
  items.per_item = values >> items.spread;
  for (int i = 0; i < items.per_item; i++)
    items.slots |= 1U << (i << items.spread);
  int64_t bytes[STRIDED_COUNT] = {1};
  items.start[POSITION] = axes.start[POSITION];
  for (int s = OUTPUT; s < FIRST_OPERAND + fill->operands; s++) {
    const Operand &x = s == OUTPUT ? fill->out : fill->operand[s - FIRST_OPERAND];
    bytes[s] = element_bytes(x.type);
    items.start[s] = (uintptr_t)x.data + axes.start[s] * bytes[s];
    items.col_bytes[s] = across.step[s] * bytes[s];
    for (int slot = 0; slot < values; slot++)
      items.slot_bytes[s][slot] = (slot >> items.spread) * items.col_bytes[s];
    items.type[s] = x.type;
    if (!x.data)
      items.number[s - FIRST_OPERAND] = fill->number[s - FIRST_OPERAND];
  }
  int order[CUMATRIX_MAX_AXES];
  order_by_output(&axes, order);
  items.count = 1;
  for (int a = 0; a < axes.count; a++) {
    const Axis &from = axes.axis[order[a]];
    const bool is_across = &from == &across;
    const int unit = is_across ? items.per_item : 1;
    ItemAxis *axis = &items.axis[a];
    set_length(axis,
               divide_up(from.length + is_across * greatest_lead(fill, axes, items, values), unit));
    if (a == 0)
      items.regular = (int)(from.length / unit);
    axis->col_step = is_across * unit;
    for (int s = 0; s < STRIDED_COUNT; s++)
      axis->step[s] = from.step[s] * unit * bytes[s];
    items.count *= axis->length;
  }
  return items;
}

/* Calls launch(items), once unless the fill has too many axes or elements for that. */
template <class Launch>
CuStatus launch_items(const Fill *fill, const Axes &axes, int values, uint64_t advance,
                      const Launch &launch) {
  const bool too_many_axes = axes.count > AXES_IN_LAUNCH;
  if (!too_many_axes && elements_in(&axes) <= ELEMENTS_IN_LAUNCH) {
    Items items = plan_items(fill, axes, values);
    items.advance = advance;
    return launch(items);
  }
  int cut = 0; /* the shortest axis is the cheapest to lose, and the longest the best to halve */
  for (int a = 1; a < axes.count; a++)
    if ((axes.axis[a].length < axes.axis[cut].length) == too_many_axes)
      cut = a;
  const int64_t length = axes.axis[cut].length, extent = too_many_axes ? 1 : divide_up(length, 2);
  for (int64_t first = 0; first < length; first += extent) {
    Axes piece = axes;
    piece.axis[cut].length = smaller(extent, length - first);
    step_along(&piece.axis[cut], first, piece.start);
    merge_axes(&piece);
    TRY(launch_items(fill, piece, values, first + extent < length ? 0 : advance, launch));
  }
  return CUMATRIX_OK;
}

} // namespace

#endif
