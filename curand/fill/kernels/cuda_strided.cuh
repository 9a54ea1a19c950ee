/* The GPU's driver for strided fills, and for all from a generator that is kept there. In each step
   a thread draws one item, straight into memory. A warp then pools its retries. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_STRIDED_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_STRIDED_CUH

#include "curand/fill/kernels/cuda_attempts.cuh"
#include "curand/fill/kernels/cuda_items.cuh"

namespace {

constexpr int STRIDED_WARPS = 8;

/* A thread has one mask bit for each of its values. */
SHARED_FN constexpr int most_steps(int values) {
  return values == 4 ? 8 : 16;
}

struct StridedLaunch {
  Items items;
  int steps;
  bool in_place;
  bool dense_items; /* a whole item lies in the output as a Group does */
  bool staggered;   /* a warp runs down the rows, whose groups start at different columns */
  CuType tile_type;
  const ScalarWord *table;
  HalfBounds bounds;
};

LANE_FN Scalar *slot_address(const Items &items, const Item &item, int s, int slot) {
  return (Scalar *)(item.at[s] + items.slot_bytes[s][slot]);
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
        group.value[k] = item.slots >> k & 1 ? *slot_address(items, item, s, k) : 0;
    } else {
      group = read_converted<VALUES>(item.at[s], items.col_bytes[s], items.spread, item.slots,
                                     items.type[s], is_lower_bound);
    }
    UNROLLED_FOR (k, VALUES)
      attempt->operand[i][k] = group.value[k];
  }
}

static __device__ __noinline__ void store_other_slot(void *address, CuType type, CuType tile_type,
                                                     HalfBounds bounds, Scalar value) {
  store_other(address, type, tile_type, bounds, value);
}

template <class S>
LANE_FN void write_at(const StridedLaunch &launch, Scalar *address, Scalar value) {
  const CuType type = launch.items.type[OUTPUT];
  if (!may_convert(S::shape.arithmetic) || type == launch.tile_type)
    *address = value;
  else if (LANE_BITS == 32 && (S::shape.arithmetic == IN_OUTPUT_TYPE || is_half_type(type)))
    store_half(address, type, launch.bounds, (float)value);
  else if (is_basic_type(type))
    store_basic(address, type, exact_value<S::shape.arithmetic>(value));
  else
    store_other_slot(address, type, launch.tile_type, launch.bounds, value);
}

/* Writes whole items that are neighbours, or else returns false. Those that one vector access
   cannot take change lanes in shared memory, lest each store fill only part of its sectors. */
template <int VALUES>
LANE_FN bool write_dense_items(const Item &item, const Group<VALUES> &group, int lane) {
  using Values = Group<VALUES>;
  __shared__ Values staged[STRIDED_WARPS][WARP];
  const bool is_whole = item.slots == (1U << VALUES) - 1;
  const bool is_vector =
      is_whole && sizeof group <= 16 && (uint32_t)item.at[OUTPUT] % (uint32_t)sizeof group == 0;
  if (is_vector)
    *(Values *)item.at[OUTPUT] = group;
  if (__any_sync(WHOLE_WARP, is_vector))
    return is_vector;
  const uint64_t first = __shfl_sync(WHOLE_WARP, item.at[OUTPUT], 0);
  if (!__all_sync(WHOLE_WARP, is_whole && item.at[OUTPUT] == first + lane * sizeof group))
    return false;
  Values *row = staged[threadIdx.x / WARP];
  row[lane] = group;
  __syncwarp();
  UNROLLED_FOR (k, VALUES)
    ((Scalar *)first)[k * WARP + lane] = ((const Scalar *)row)[k * WARP + lane];
  __syncwarp();
  return true;
}

/* Each store takes columns that are equal modulo the group's size, so most lanes' are neighbours.
 */
template <class S>
LANE_FN void write_staggered(const StridedLaunch &launch, const Item &item,
                             const Group<S::shape.values> &group) {
#pragma unroll 1
  for (uint32_t i = 0; i < S::shape.values; i++) {
    const uint32_t slot = (i + (uint32_t)item.at[POSITION]) % S::shape.values;
    Scalar value = 0;
    UNROLLED_FOR (k, S::shape.values)
      value = k == slot ? group.value[k] : value;
    if (item.slots >> slot & 1)
      write_at<S>(launch, (Scalar *)(item.at[OUTPUT] + slot * launch.items.col_bytes[OUTPUT]),
                  value);
  }
}

template <class S>
__global__ void __launch_bounds__(STRIDED_WARPS *WARP, S::shape.operands ? 0 : 4)
    strided_kernel(const __grid_constant__ StridedLaunch launch,
                   const __grid_constant__ typename S::Setup setup) {
  constexpr int VALUES = S::shape.values, OPERANDS = S::shape.operands;
  const Items &items = launch.items;
  const LaunchOrigin origin(items);
  const Engine engine = origin.engine();
  const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
  const uint32_t first = (blockIdx.x * STRIDED_WARPS + warp) * launch.steps * WARP;

  Bits128 found[MAX_BLOCKS];
  auto attempt_item = [&](const Item &item, bool full_test, int number, bool in_run, auto take) {
    Attempt attempt;
    attempt.full_test = full_test;
    read_item<S>(items, item, &attempt);
    const uint64_t group = as_two_words(item.at[POSITION] / VALUES);
    if (!in_run || (uint32_t)group % PAGE_GROUPS < PAGE_COLUMNS)
      UNROLLED_FOR (b, blocks_of(S::shape, full_test))
        seek_block(&found[b], b, S::shape, &engine, group, 0, number);
    UNROLLED_FOR (b, blocks_of(S::shape, full_test))
      take_block(&attempt, b, &found[b], engine.xoshiro && number == 0);
    sample_slots<S>(launch, setup, &attempt, take);
  };

  uint32_t unaccepted = 0;
  Item item = {};
  const bool follows_runs = engine.xoshiro && items.axis[0].step[POSITION] == VALUES;
  const int steps = min(launch.steps, ((int)items.count - (int)first + WARP - 1) / WARP);
#pragma unroll 1
  for (int step = 0; step < steps; step++) {
    const bool stepped = step_item<OPERANDS>(items, &item);
    if (!stepped)
      item = find_item<VALUES, OPERANDS>(items, origin.position, first + step * WARP + lane);
    Group<VALUES> group;
    uint32_t pending = 0;
    attempt_item(item, false, 0, stepped && follows_runs,
                 [&](int slot, Scalar value, bool accepted) {
                   group.value[slot] = value;
                   pending |= (uint32_t)!accepted << slot;
                 });
    if constexpr (S::shape.retry != NO_RETRY) {
      unaccepted |= (pending & item.slots) << step * VALUES;
      item.slots &= launch.in_place ? ~pending : ~0U;
    }
    if constexpr (VALUES > 1)
      if (launch.dense_items && write_dense_items(item, group, lane))
        continue;
    if (VALUES == 4 && launch.staggered) {
      write_staggered<S>(launch, item, group);
      continue;
    }
    UNROLLED_FOR (k, VALUES)
      if (item.slots >> k & 1)
        write_at<S>(launch, slot_address(items, item, OUTPUT, k), group.value[k]);
  }

  if constexpr (S::shape.retry != NO_RETRY) {
    __shared__ uint16_t pending[STRIDED_WARPS][most_steps(VALUES) * VALUES * WARP];
    retry_unaccepted<S>(
        unaccepted, pending[warp], lane,
        [&](uint32_t element, int number, auto take) {
          item = find_item<VALUES, OPERANDS>(items, origin.position, first + element / VALUES);
          item.slots = 1U << element % VALUES;
          attempt_item(item, true, number, false, take);
        },
        [&](uint32_t element, Scalar value) {
          write_at<S>(launch, slot_address(items, item, OUTPUT, element % VALUES), value);
        });
  }
  origin.advance(items);
}

CuStatus launch_strided(const void *kernel, SamplerShape shape, const Fill *fill) {
  return launch_items(fill, *fill->axes, shape.values, fill->whole, [&](const Items &items) {
    StridedLaunch launch;
    launch.items = items;
    launch.in_place = fill->in_place;
    launch.dense_items = fill->out.type == fill->tile_type && items.spread == 0 &&
                         items.col_bytes[OUTPUT] == sizeof(Scalar);
    launch.staggered = items.spread == 0 && items.axis[0].step[POSITION] % shape.values != 0;
    launch.tile_type = fill->tile_type;
    launch.bounds = fill->bounds;
    launch.table = (const ScalarWord *)fill->table;
    /* Finding a first item, and above all retrying, are worth spreading over more steps. */
    const int64_t warps = busy_warps() / (shape.retry == NO_RETRY ? 2 : 4);
    launch.steps = most_steps(shape.values);
    while (launch.steps > 1 && items.count < launch.steps * WARP * warps)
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
