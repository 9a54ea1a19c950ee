/* How one GPU thread reads and folds its share of a line. */
#ifndef CUMATRIX_REDUCE_KERNELS_WALK_CUH
#define CUMATRIX_REDUCE_KERNELS_WALK_CUH

#include "cumatrix/reduce/kernels/reducers.h"
#include <type_traits>

/* Reads every 2^way_bits-th element of a line. */
template <typename T> struct Cursor {
  static constexpr int64_t FAR = 1 << 30; /* beyond the end of any piece */
  const T *at;
  int64_t step, gap;
  int run, left_in_run, advance;

  __device__ Cursor(const Source &x, int64_t line, int64_t position, int way_bits)
      : at(static_cast<const T *>(x.data) + line * x.line_stride + position * x.step),
        step(x.step << way_bits), gap(x.gap), run(smaller(x.run, FAR)), left_in_run(0), advance(0) {
    if (!run)
      return;
    int64_t runs = position / x.run;
    at += runs * gap;
    left_in_run = smaller((runs + 1) * x.run - position, FAR);
    step += (1 << way_bits) / run * gap;
    advance = (1 << way_bits) % run;
  }

  template <int N> __device__ __forceinline__ void read(T (&values)[N], int count) {
    if (!run) {
#pragma unroll
      for (int i = 0; i < N; i++, at += step)
        values[i] = i < count ? __ldg(at) : T{};
      return;
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
      values[i] = i < count ? __ldg(at) : T{};
      at += step;
      left_in_run -= advance;
      if (left_in_run <= 0) {
        left_in_run += run;
        at += gap;
      }
    }
  }
};

/* All the loads of a batch are issued before the first is used. */
template <Reducer R, typename T> struct Walk {
  static constexpr bool FROM_FLOAT = std::is_same<T, float>::value;
  /* A whole batch of each of these two operands would not fit in the registers. */
  static constexpr bool HALF = R == REDUCE_DISTANCE || (R == REDUCE_PRODUCTS && sizeof(T) == 4);
  static constexpr int BATCH = R == REDUCE_POWERS ? 2 : (HALF ? 32 : 64) / sizeof(T);
  Cursor<T> x, y;
  double position, ways;
  State state;
  T xs[BATCH], ys[BATCH];

  /* For the way `way` of a piece that starts at `begin`. */
  __device__ __forceinline__ Walk(const Source &x_source, const Source &y_source, int64_t line,
                                  int64_t begin, int way, int way_bits)
      : x(x_source, line, begin + way, way_bits), y(y_source, line, begin + way, way_bits),
        position(begin + way), ways(1 << way_bits), ys() {}

  __device__ __forceinline__ void read(int count) {
    x.read(xs, count);
    if (operands_of(R) == 2)
      y.read(ys, count);
  }

  __device__ __forceinline__ void fold(const Settings &settings, int count) {
    /* Floats find their range in a third of the instructions before they become doubles. */
    constexpr bool RANGE_APART = R == REDUCE_MOMENTS && FROM_FLOAT;
    float lowest = INFINITY, highest = -INFINITY;
#pragma unroll
    for (int i = 0; i < BATCH; i++, position += ways) {
      if (i < count) {
        state = step_state(RANGE_APART ? REDUCE_VARIANCE : R, &settings, FROM_FLOAT, state, xs[i],
                           ys[i], position);
        lowest = fminf(lowest, xs[i]);
        highest = fmaxf(highest, xs[i]);
      }
    }
    count_elements(R, &state, min(count, BATCH));
    if (RANGE_APART)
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
