/* How one GPU thread reduces its share of a line. */
#ifndef CUMATRIX_REDUCE_KERNELS_ACCUMULATOR_CUH
#define CUMATRIX_REDUCE_KERNELS_ACCUMULATOR_CUH

#include "base/gpu_runtime.h"
#include "cumatrix/kernels/walk.cuh"
#include "cumatrix/reduce/kernels/reducers.h"

/* It loads a batch of elements before it uses any, so that all those loads are in flight. */
template <Reducer R, CuType T> struct Accumulator {
  static constexpr bool FROM_FLOAT = !computes_in_double(T);
  /* These two would run out of registers with a full batch of each operand. */
  static constexpr bool HALVED = R == REDUCE_DISTANCE || (R == REDUCE_PRODUCTS && FROM_FLOAT);
  static constexpr int BATCH = R == REDUCE_POWERS ? 2 : (HALVED ? 32 : 64) / sizeof(Computed<T>);
  Cursor x, y;
  double position, spacing; /* in the line, of the next element to be accumulated */
  State state = {};
  Computed<T> xs[BATCH] = {}, ys[BATCH] = {};

  __device__ __forceinline__ void load(const Walk &x_walk, const Walk &y_walk, int count) {
    x.load<T>(x_walk, xs, count);
    if (operands_of(R) == 2)
      y.load<T>(y_walk, ys, count);
  }

  __device__ __forceinline__ void accumulate(const Settings &settings, int count) {
    /* Floats find their range in a third of the instructions before they become doubles. */
    constexpr bool RANGE_IN_FLOAT = R == REDUCE_MOMENTS && FROM_FLOAT;
    float lowest = INFINITY, highest = -INFINITY;
#pragma unroll
    for (int i = 0; i < BATCH; i++, position += spacing) {
      if (i < count) {
        state = step_state(RANGE_IN_FLOAT ? REDUCE_VARIANCE : R, &settings, FROM_FLOAT, state,
                           xs[i], ys[i], position);
        lowest = fminf(lowest, xs[i]);
        highest = fmaxf(highest, xs[i]);
      }
    }
    count_elements(R, &state, min(count, BATCH));
    if (RANGE_IN_FLOAT)
      widen_range(state.field, lowest, highest);
  }
};

/* Merges in the state of the thread that is `distance` away in the warp. */
template <Reducer R> LANE_FN State merge_in_warp(const Settings &settings, State s, int distance) {
  State later = s;
  for (int f = 0; f < fields_of(R); f++)
    later.field[f] = __shfl_xor_sync(WHOLE_WARP, s.field[f], distance);
  return merge_states(R, &settings, s, later);
}

#endif
