/* The GPU driver's inner loops: a warp's first attempt at its tile, and then its retries. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CUDA_ATTEMPTS_CUH
#define CUMATRIX_CURAND_FILL_KERNELS_CUDA_ATTEMPTS_CUH

#include "base/gpu.h"
#include "curand/fill/kernels/cuda_tiles.cuh"
#include "curand/fill/kernels/words.h"

namespace {

/* Tiles shrink until there are this many. */
int64_t busy_warps() {
  return INT64_C(32) * gpu_multiprocessors();
}

/* In one step, each thread draws one group. Samplers that need few registers gain from more. */
SHARED_FN constexpr int steps_unrolled(SamplerShape shape) {
  return shape.retry == NO_RETRY && shape.operands == 0 ? 4 : 2;
}

struct Launch {
  TiledOperand out;
  Engine engine;
  int64_t count;
  uint64_t first_group; /* of the first tile, which starts `lead` elements before the fill */
  int lead, tile_length, warp_bytes;
  CuType tile_type;
  HalfBounds bounds;
  const ScalarWord *table;
};

/* Where a tile's element 0 is. Only if `by_groups` is it all there, as aligned Scalars. */
struct TileData {
  void *data;
  bool by_groups;
};

struct Tile {
  uint64_t first_group;
  int begin, end; /* the part that belongs to the fill */
  const TiledOperand *source;
  TileData operand[CUMATRIX_MAX_PARAMETERS];
  Scalar *out;
};

template <int VALUES>
struct alignas(VALUES * sizeof(Scalar) < 16 ? VALUES * sizeof(Scalar) : 16) Group {
  Scalar value[VALUES];
};

LANE_FN TileData tile_in_memory(const TiledOperand &flat, int64_t origin, bool is_complete) {
  return {flat.walk.data + origin * flat.walk.col_bytes, is_complete && flat.direct};
}

/* Calls use(read), where read(element) gives flat operand i for that element of the tile. The
   branches come first, so that the loads of one `use` are in flight together. */
template <class S, class Use> LANE_FN void with_flat_operand(const Tile &tile, int i, Use use) {
  const TiledOperand &source = tile.source[i];
  const bool is_lower_bound = S::shape.takes_lower_bound && i == 0;
  if (!source.walk.data)
    return use([&](int) { return as_operand(source.number, is_lower_bound); });
  WITH_BASIC_TYPE(T, source.walk.type, use([&](int element) {
                    uint32_t inside = min(max(element, tile.begin), tile.end - 1);
                    const char *data = (const char *)tile.operand[i].data;
                    data += inside * (uint32_t)source.walk.col_bytes;
                    return as_operand(load_element(data, 0, T), is_lower_bound);
                  }))
}

/* Operand i of one group in each of STEPS steps. */
template <class S, int STEPS>
LANE_FN void read_groups(const Tile &tile, int i, int group, Attempt *attempts) {
  constexpr int VALUES = S::shape.values;
  if (tile.operand[i].by_groups) {
    UNROLLED_FOR (step, STEPS) {
      Group<VALUES> operand = ((const Group<VALUES> *)tile.operand[i].data + group)[step * WARP];
      UNROLLED_FOR (k, VALUES)
        attempts[step].operand[i][k] = operand.value[k];
    }
    return;
  }
  with_flat_operand<S>(tile, i, [&](auto read) {
    UNROLLED_FOR (step, STEPS)
      UNROLLED_FOR (k, VALUES)
        attempts[step].operand[i][k] = read((group + step * WARP) * VALUES + k);
  });
}

/* Calls take(slot, value, accepted) for each slot of an attempt that has its words. */
template <class S, class AnyLaunch, class Take>
LANE_FN void sample_slots(const AnyLaunch &launch, const typename S::Setup &setup, Attempt *attempt,
                          Take take) {
  constexpr SamplerShape shape = S::shape;
  set_radii(attempt, shape.gaussian_pairs);
  attempt->table = launch.table;
  attempt->accepted = true;
  UNROLLED_FOR (k, shape.values) {
    Real value = S::sample(&setup, attempt, k);
    bool converts = shape.arithmetic == IN_INT32 && launch.tile_type == CUMATRIX_FLOAT;
    take(k, converts ? real_from_signed(bits_of(value)) : value, attempt->accepted);
  }
}

/* Returns bit step * values + slot for each of this thread's values that was not accepted. On
   xoshiro, a tile lies within one page, so a thread stays on its runs. */
template <class S>
LANE_FN uint32_t first_attempt(const Launch &launch, const Engine &engine,
                               const typename S::Setup &setup, const Tile &tile, int lane) {
  constexpr SamplerShape shape = S::shape;
  constexpr int STEPS = steps_unrolled(shape);
  using Values = Group<shape.values>;
  uint32_t unaccepted = 0;
  int group = lane, bit = 0;
  Bits128 found[MAX_BLOCKS];
  auto seek = [&](int to) {
    UNROLLED_FOR (b, blocks_of(shape, false))
      seek_block(&found[b], b, shape, &engine, tile.first_group, to, 0);
  };
  if (engine.xoshiro)
    seek(lane);
  do {
    Attempt attempts[STEPS];
    UNROLLED_FOR (i, shape.operands)
      read_groups<S, STEPS>(tile, i, group, attempts);
    uint32_t newly_unaccepted = 0;
    UNROLLED_FOR (step, STEPS) {
      if (!engine.xoshiro)
        seek(group + step * WARP);
      attempts[step].full_test = false;
      UNROLLED_FOR (b, blocks_of(shape, false))
        take_block(&attempts[step], b, &found[b], engine.xoshiro);
      Values values;
      sample_slots<S>(launch, setup, &attempts[step], [&](int slot, Scalar value, bool accepted) {
        values.value[slot] = value;
        if (!accepted)
          newly_unaccepted |= 1U << (step * S::shape.values + slot);
      });
      ((Values *)tile.out + group)[step * WARP] = values;
    }
    unaccepted |= newly_unaccepted << bit;
    bit += STEPS * shape.values;
    group += STEPS * WARP;
  } while (bit * WARP < launch.tile_length);
  return unaccepted;
}

/* Compacts the warp's unaccepted elements into `pending`, and returns their number. */
template <int VALUES> LANE_FN int list_pending(uint32_t unaccepted, uint16_t *pending, int lane) {
  int end = __popc(unaccepted);
  UNROLL
  for (int distance = 1; distance < WARP; distance *= 2) {
    int before = __shfl_up_sync(WHOLE_WARP, end, distance);
    end += lane >= distance ? before : 0;
  }
  for (int i = end; unaccepted; unaccepted &= unaccepted - 1) {
    uint32_t bit = __ffs(unaccepted) - 1;
    pending[--i] = (bit / VALUES * WARP + lane) * VALUES + bit % VALUES;
  }
  __syncwarp();
  return __shfl_sync(WHOLE_WARP, end, WARP - 1);
}

/* A thread redraws its element's whole group, by redraw(element, attempt's number, take), and keeps
   its own slot. Once that is accepted it writes it, and takes the next element from the list. */
template <class S, class Redraw, class Write>
LANE_FN void retry_unaccepted(uint32_t unaccepted, uint16_t *pending, int lane, Redraw redraw,
                              Write write) {
  constexpr int VALUES = S::shape.values, FIRST_RETRY = S::shape.retry == RETRY_NEXT_ATTEMPT;
  if (!__any_sync(WHOLE_WARP, unaccepted))
    return;
  const int count = list_pending<VALUES>(unaccepted, pending, lane);
  int mine = lane, next = WARP, number = FIRST_RETRY;
  while (__any_sync(WHOLE_WARP, mine < count)) {
    bool done = false;
    if (mine < count) {
      const uint32_t element = pending[mine], own_slot = element % VALUES;
      Scalar own = 0;
      redraw(element, number, [&](int slot, Scalar value, bool accepted) {
        own = slot == own_slot ? value : own;
        done = slot == own_slot ? accepted : done;
      });
      done |= ++number == MAX_ATTEMPTS;
      if (done)
        write(element, own);
    }
    uint32_t free_threads = __ballot_sync(WHOLE_WARP, done);
    if (done) {
      mine = next + __popc(free_threads & ((1U << lane) - 1));
      number = FIRST_RETRY;
    }
    next += __popc(free_threads);
  }
}

template <class S>
LANE_FN void retry_in_tile(const Launch &launch, const Engine &engine,
                           const typename S::Setup &setup, const Tile &tile, uint32_t unaccepted,
                           uint16_t *pending, int lane) {
  auto redraw = [&](uint32_t element, int number, auto take) {
    Attempt attempt;
    attempt.full_test = true;
    UNROLLED_FOR (i, S::shape.operands) {
      Scalar operand = 0;
      if (tile.operand[i].by_groups)
        operand = ((const Scalar *)tile.operand[i].data)[element];
      else
        with_flat_operand<S>(tile, i, [&](auto read) { operand = read(element); });
      UNROLLED_FOR (k, S::shape.values)
        attempt.operand[i][k] = operand;
    }
    draw_words(&attempt, S::shape, &engine, tile.first_group, element / S::shape.values, number);
    sample_slots<S>(launch, setup, &attempt, take);
  };
  retry_unaccepted<S>(unaccepted, pending, lane, redraw,
                      [&](uint32_t element, Scalar value) { tile.out[element] = value; });
}

} // namespace

#endif
