/* The GPU's driver for strided fills, and for all from a generator that is kept there. In each step
   a thread draws one item, straight into memory. A warp then pools its retries. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_STRIDED_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_STRIDED_CUH

#include "curand/fill/kernels/cuda_attempts.cuh"
#include "curand/fill/kernels/cuda_items.cuh"

namespace {

constexpr int STRIDED_WARPS = 8, MOST_STEPS = 8; /* a thread has one mask bit a value */

struct StridedLaunch {
  Items items;
  int steps;
  bool in_place;
  bool dense_items; /* a whole item lies in the output as a Group does */
  CuType tile_type;
  const ScalarWord *table;
};

template <class T> LANE_FN T *slot_address(const Items &items, uint64_t address, int s, int slot) {
  T *pointer = (T *)(address + (slot >> items.spread) * items.col_bytes[s]);
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/* Out of line, so that it is compiled once and not for every sampler. */
template <int VALUES>
__device__ __noinline__ Group<VALUES> read_converted(uint64_t address, int64_t col_bytes,
                                                     int spread, uint32_t slots, CuType type,
                                                     bool is_lower_bound) {
  Group<VALUES> group;
  WITH_CONSTANT_TYPE(
      T, type, UNROLLED_FOR (k, VALUES) {
        const void *element = (const void *)(address + (k >> spread) * col_bytes);
        group.value[k] =
            as_operand(slots >> k & 1 ? load_element(element, 0, T) : 0, is_lower_bound);
      })
  return group;
}

template <class S> LANE_FN void read_item(const Items &items, const Item &item, Attempt *attempt) {
  constexpr int VALUES = S::shape.values;
  UNROLLED_FOR (i, S::shape.operands) {
    const int s = FIRST_OPERAND + i;
    const bool is_lower_bound = S::shape.takes_lower_bound && i == 0;
    Group<VALUES> group;
    if (!items.start[s]) {
      UNROLLED_FOR (k, VALUES)
        group.value[k] = as_operand(items.number[i], is_lower_bound);
    } else if (items.type[s] == UNIT_TYPE) {
      UNROLLED_FOR (k, VALUES)
        group.value[k] =
            item.slots >> k & 1 ? *slot_address<Scalar>(items, item.address[s], s, k) : 0;
    } else {
      group = read_converted<VALUES>(item.address[s], items.col_bytes[s], items.spread, item.slots,
                                     items.type[s], is_lower_bound);
    }
    UNROLLED_FOR (k, VALUES)
      attempt->operand[i][k] = group.value[k];
  }
}

template <class S>
LANE_FN void write_slot(const StridedLaunch &launch, const Item &item, int slot, Scalar value) {
  const CuType type = launch.items.type[OUTPUT];
  Scalar *address = slot_address<Scalar>(launch.items, item.address[OUTPUT], OUTPUT, slot);
  if (S::shape.arithmetic == IN_OUTPUT_TYPE || type == launch.tile_type)
    *address = value;
  else
    store_converted(address, type, exact_value<S::shape.arithmetic>(value));
}

/* Writes whole items that are neighbours, or else returns false. Those that one vector access
   cannot take change lanes in shared memory, lest each store fill only part of its sectors. */
template <int VALUES>
LANE_FN bool write_dense_items(const Item &item, const Group<VALUES> &group, int lane) {
  using Values = Group<VALUES>;
  __shared__ Values staged[STRIDED_WARPS][WARP];
  const bool is_whole = item.slots == (1U << VALUES) - 1;
  const bool is_vector = is_whole && sizeof group <= 16 && item.address[OUTPUT] % sizeof group == 0;
  if (is_vector) {
    Values *address = (Values *)item.address[OUTPUT];
    __builtin_assume(__isGlobal(address));
    *address = group;
  }
  if (__any_sync(WHOLE_WARP, is_vector))
    return is_vector;
  const uint64_t first = __shfl_sync(WHOLE_WARP, item.address[OUTPUT], 0);
  if (!__all_sync(WHOLE_WARP, is_whole && item.address[OUTPUT] == first + lane * sizeof group))
    return false;
  Values *row = staged[threadIdx.x / WARP];
  row[lane] = group;
  __syncwarp();
  UNROLLED_FOR (k, VALUES)
    ((Scalar *)first)[k * WARP + lane] = ((const Scalar *)row)[k * WARP + lane];
  __syncwarp();
  return true;
}

template <class S>
__global__ void __launch_bounds__(STRIDED_WARPS *WARP)
    strided_kernel(const __grid_constant__ StridedLaunch launch,
                   const __grid_constant__ typename S::Setup setup) {
  constexpr int VALUES = S::shape.values, OPERANDS = S::shape.operands;
  const Items &items = launch.items;
  const LaunchOrigin origin(items);
  RoundKeys keys;
  set_round_keys(&keys, origin.seed);
  const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
  const uint32_t first = (blockIdx.x * STRIDED_WARPS + warp) * launch.steps * WARP;

  auto attempt_item = [&](const Item &item, bool full_test, int number, auto take) {
    Attempt attempt;
    attempt.full_test = full_test;
    read_item<S>(items, item, &attempt);
    draw_words(&attempt, S::shape, &keys, item.position / VALUES, 0, origin.stream, number);
    sample_slots<S>(launch, setup, &attempt, take);
  };

  uint32_t unaccepted = 0;
#pragma unroll 1
  for (int step = 0; step < launch.steps && first + step * WARP < items.count; step++) {
    Item item = find_item<VALUES, OPERANDS>(items, origin.position, first + step * WARP + lane);
    Group<VALUES> group;
    uint32_t pending = 0;
    attempt_item(item, false, 0, [&](int slot, Scalar value, bool accepted) {
      group.value[slot] = value;
      pending |= (uint32_t)!accepted << slot;
    });
    if constexpr (S::shape.retry != NO_RETRY) {
      unaccepted |= (pending & item.slots) << step * VALUES;
      item.slots &= launch.in_place ? ~pending : ~0U;
    }
    if constexpr (VALUES > 1)
      if (launch.dense_items && write_dense_items(item, group, lane))
        item.slots = 0;
    if (item.slots)
      UNROLLED_FOR (k, VALUES)
        if (item.slots >> k & 1)
          write_slot<S>(launch, item, k, group.value[k]);
  }

  if constexpr (S::shape.retry != NO_RETRY) {
    __shared__ uint16_t pending[STRIDED_WARPS][MOST_STEPS * VALUES * WARP];
    Item item;
    retry_unaccepted<S>(
        unaccepted, pending[warp], lane,
        [&](uint32_t element, int number, auto take) {
          item = find_item<VALUES, OPERANDS>(items, origin.position, first + element / VALUES);
          item.slots = 1U << element % VALUES;
          attempt_item(item, true, number, take);
        },
        [&](uint32_t element, Scalar value) {
          write_slot<S>(launch, item, element % VALUES, value);
        });
  }
  origin.advance(items);
}

CuStatus launch_strided(const void *kernel, int values, const Fill *fill) {
  return launch_items(fill, *fill->axes, values, fill->whole, [&](const Items &items) {
    StridedLaunch launch = {items, MOST_STEPS,      fill->in_place,
                            false, fill->tile_type, (const ScalarWord *)fill->table};
    launch.dense_items = fill->out.type == fill->tile_type && items.spread == 0 &&
                         items.col_bytes[OUTPUT] == sizeof(Scalar);
    while (launch.steps > 1 && items.count < launch.steps * WARP * busy_warps())
      launch.steps /= 2;
    void *arguments[] = {&launch, (void *)fill->setup};
    const auto blocks = (unsigned)divide_up(items.count, launch.steps * WARP * STRIDED_WARPS);
    return gpu_check(
        cudaLaunchKernel(kernel, blocks, STRIDED_WARPS * WARP, arguments, 0, gpu_stream()),
        "launch a fill");
  });
}

} // namespace

#endif
