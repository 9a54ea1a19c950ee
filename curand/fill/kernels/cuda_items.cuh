/* How GPU threads share a strided fill. An item is the elements, along the last axis, that one
   group holds. Items are numbered in the output's order in memory, so a warp's stores coalesce
   whichever axis is fastest there, and nothing needs transposing. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_ITEMS_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_ITEMS_CUH

#include "base/gpu_runtime.h"
#include "base/lanes/lanes.h"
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
  uint64_t start[STRIDED_COUNT];
  int64_t col_bytes[STRIDED_COUNT];
  CuType type[STRIDED_COUNT];
  double number[CUMATRIX_MAX_PARAMETERS]; /* stands for an operand whose start is 0 */
  ItemAxis axis[AXES_IN_LAUNCH];
};

struct Item {
  uint64_t position; /* of any of its group's slots */
  uint32_t slots;    /* a bit for each that belongs to the fill */
  /* Slot k is (k >> spread) columns on from here. */
  uint64_t address[STRIDED_COUNT];
};

template <int VALUES, int OPERANDS>
LANE_FN Item find_item(const Items &items, uint64_t first_position, uint32_t number) {
  constexpr int STRIDED = FIRST_OPERAND + OPERANDS;
  const bool exists = number < items.count;
  Item item;
  int col = 0;
  auto step = [&](const ItemAxis &axis, uint32_t index) {
    col += (int)index * axis.col_step;
    UNROLL
    for (int s = 0; s < STRIDED; s++)
      item.address[s] += index * (uint64_t)axis.step[s];
  };
  UNROLL
  for (int s = 0; s < STRIDED; s++)
    item.address[s] = items.start[s];
    /* The outermost axis, which needs no division, is kept first. */
#pragma unroll 1
  for (int a = items.axes - 1; a > 0; a--) {
    const ItemAxis &axis = items.axis[a];
    const uint32_t outer = (__umulhi(number, axis.multiplier) + number) >> axis.shift;
    step(axis, number - outer * axis.length);
    number = outer;
  }
  step(items.axis[0], number);
  item.position = first_position + item.address[POSITION];
  item.slots = exists;
  if constexpr (VALUES > 1) {
    const int slot = item.position % VALUES, lead = slot >> items.spread;
    const int begin = max(lead - col, 0);
    const int end = min(max(items.cols - col + lead, 0), items.per_item);
    const uint32_t inside = (1U << (end << items.spread)) - (1U << (begin << items.spread));
    item.slots = exists ? items.slots << (slot - (lead << items.spread)) & inside : 0;
    UNROLL
    for (int s = OUTPUT; s < STRIDED; s++)
      item.address[s] -= (uint32_t)lead * (uint64_t)items.col_bytes[s];
  }
  return item;
}

/* Reads a launch's origin, and moves on one that is kept on the GPU. The last block to read it does
   that, which spares a graph a second kernel. Each thread makes one, first of all. */
struct LaunchOrigin : Origin {
  uint32_t earlier_readers = 0;

  __device__ explicit LaunchOrigin(const Items &items) : Origin(items.origin) {
    if (!gpu_state)
      return;
    __shared__ Origin now;
    if (threadIdx.x == 0)
      now = origin_now(items.origin);
    __syncthreads(); /* by which the state has been read */
    if (threadIdx.x == 0 && gridDim.x > 1)
      earlier_readers = atomicInc(&gpu_state->readers, gridDim.x - 1);
    seed = now.seed;
    position = now.position;
    stream = now.stream;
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
    items.type[s] = x.type;
    if (!x.data)
      items.number[s - FIRST_OPERAND] = fill->number[s - FIRST_OPERAND];
  }
  int order[CUMATRIX_MAX_AXES];
  order_by_output(&axes, order);
  items.count = 1;
  for (int a = 0; a < axes.count; a++) {
    const Axis &from = axes.axis[order[axes.count - 1 - a]];
    const bool is_across = &from == &across;
    const int unit = is_across ? items.per_item : 1;
    ItemAxis *axis = &items.axis[a];
    set_length(axis,
               divide_up(from.length + is_across * greatest_lead(fill, axes, items, values), unit));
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
