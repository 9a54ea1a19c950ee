/* The formula of each reduction, on lanes of doubles. A state starts, steps over elements, merges
   with the state of later elements, and finishes as results. A state that has seen nothing changes
   no bit of one that it is merged with. Hot loops pass a constant `reducer`. */
#ifndef CUMATRIX_REDUCE_KERNELS_REDUCERS_H
#define CUMATRIX_REDUCE_KERNELS_REDUCERS_H

#include "cumatrix/kernels/power.h"
#include "cumatrix/reduce/kernels/keys.h"

#ifdef __CUDACC__
#define OUTLINED_FN static __device__ __noinline__
#else
#define OUTLINED_FN static __attribute__((noinline, unused))
#endif

typedef struct State {
  Real field[MAX_FIELDS];
} State;

typedef struct Results {
  Real value[MAX_RESULTS];
} Results;

/* The fields: of the plain sums, of SQUARES (DISTANCE has two such pairs), and so on. */
enum { TOTAL };
enum { SCALED_SUM, SCALE, SQUARES_FIELDS };
enum { RATIO_SUM, PEAK };
enum { BEST, POSITION };
enum { COUNT, CENTRE, DEVIATIONS, SQUARED_DEVIATIONS, LOWEST, HIGHEST };

LANE_FN Real add_element(Real total, Real x, bool from_float) {
  return from_float ? add_aside(x, total) : total + x;
}

/* Sums of squares, after Blue (1978): of scale * x, where the scale falls from 2^600 through 1 to
   2^-600 as larger elements come. The square of a float needs no scale. */

#define LARGEST_SCALED 0x1p450

LANE_FN Real reciprocal_of_scale(Real scale) {
  return real_from_bits(splat_word(0x7fe0000000000000) - bits_of(scale));
}

LANE_FN Real scale_for(Real x) {
  Real scale = pick(less(splat(0x1p-150), magnitude(x)), splat(1), splat(0x1p600));
  return pick(less(splat(LARGEST_SCALED), magnitude(x)), splat(0x1p-600), scale);
}

LANE_FN void lower_scale(Real *squares, Real limit) {
  Real scale = minimum(squares[SCALE], limit);
  Real ratio = scale * reciprocal_of_scale(squares[SCALE]);
  squares[SCALED_SUM] =
      pick(less(scale, squares[SCALE]), squares[SCALED_SUM] * ratio * ratio, squares[SCALED_SUM]);
  squares[SCALE] = scale;
}

LANE_FN void make_room_for_square(Real *squares, Real x) {
  if (__builtin_expect(any_lane(less(splat(LARGEST_SCALED), magnitude(x * squares[SCALE]))), 0))
    lower_scale(squares, scale_for(x));
}

LANE_FN void add_square(Real *squares, Real x, bool from_float) {
  Real scaled = from_float ? x : x * squares[SCALE];
  squares[SCALED_SUM] = mul_add(scaled, scaled, squares[SCALED_SUM]);
}

/* Equal infinities do not differ. */
LANE_FN Real difference_of(Real x, Real y) {
  return pick(equal(x, y), splat(0), x - y);
}

LANE_FN void merge_squares(Real *a, Real *b) {
  if (any_lane(inverse(equal(a[SCALE], b[SCALE])))) {
    lower_scale(a, b[SCALE]);
    lower_scale(b, a[SCALE]);
  }
  a[SCALED_SUM] += b[SCALED_SUM];
}

LANE_FN Real root_of_squares(const Real *squares) {
  return square_root(squares[SCALED_SUM]) * reciprocal_of_scale(squares[SCALE]);
}

/* The p-norm is peak * (sum of (|x| / peak)^p)^(1/p), where peak is the largest |x|. */

OUTLINED_FN Real power_of(Real x, double power) {
  return full_pow(x, splat(power), splat(1));
}

LANE_FN void add_powers(Real *powers, Real ratio_sum, Real peak, double power) {
  Mask higher = less(powers[PEAK], peak);
  Real high = pick(higher, peak, powers[PEAK]), low = pick(higher, powers[PEAK], peak);
  Real weight = power_of(pick(equal(low, high), splat(1), low / high), power);
  powers[RATIO_SUM] = mul_add(pick(higher, powers[RATIO_SUM], ratio_sum), weight,
                              pick(higher, ratio_sum, powers[RATIO_SUM]));
  powers[PEAK] = high;
}

/* Extremes. A tie goes to the earlier position. */

LANE_FN void keep_extreme(Real *extreme, Mask replace, Real best, Real position) {
  extreme[BEST] = pick(replace, best, extreme[BEST]);
  extreme[POSITION] = pick(replace, position, extreme[POSITION]);
}

LANE_FN void merge_extremes(Real *a, const Real *b) {
  Mask earlier = less(b[POSITION], a[POSITION]) & inverse(beats(a[BEST], b[BEST]));
  keep_extreme(a, beats(b[BEST], a[BEST]) | earlier, b[BEST], b[POSITION]);
}

/* Moments: sums of deviations from a centre (Chan, Golub and LeVeque, 1983). The centre is first an
   element of the data, and then the mean of what has been merged, so little cancels. Only a NaN
   among the elements makes SQUARED_DEVIATIONS a NaN. */

LANE_FN void add_deviation(Real *moments, Real x, double scale) {
  Real deviation = mul_add(x, splat(scale), -moments[CENTRE]);
  moments[COUNT] += splat(1);
  moments[DEVIATIONS] += deviation;
  moments[SQUARED_DEVIATIONS] = mul_add(deviation, deviation, moments[SQUARED_DEVIATIONS]);
}

LANE_FN void widen_range(Real *moments, Real lowest, Real highest) {
  moments[LOWEST] = minimum(lowest, moments[LOWEST]);
  moments[HIGHEST] = maximum(highest, moments[HIGHEST]);
}

LANE_FN void move_centre(Real *moments, Real centre) {
  Real shift = moments[CENTRE] - centre, squared = moments[SQUARED_DEVIATIONS];
  Real moved = moments[DEVIATIONS] + moments[COUNT] * shift;
  moments[SQUARED_DEVIATIONS] =
      pick(is_finite(squared), squared + shift * (moments[DEVIATIONS] + moved), squared);
  moments[DEVIATIONS] = moved;
  moments[CENTRE] = centre;
}

LANE_FN void merge_moments(Real *a, Real *b) {
  Real count = a[COUNT] + b[COUNT];
  b[CENTRE] = pick(equal(b[COUNT], splat(0)), a[CENTRE], b[CENTRE]);
  Mask apart = inverse(equal(a[CENTRE], b[CENTRE]));
  if (any_lane(apart)) {
    Real deviations = a[DEVIATIONS] + b[DEVIATIONS] + b[COUNT] * (b[CENTRE] - a[CENTRE]);
    Real mean = a[CENTRE] + deviations * moderate_quotient(splat(1), count);
    Real centre = pick(apart & is_finite(mean), mean, a[CENTRE]);
    move_centre(a, centre);
    move_centre(b, centre);
  }
  a[COUNT] = count;
  a[DEVIATIONS] += b[DEVIATIONS];
  a[SQUARED_DEVIATIONS] += b[SQUARED_DEVIATIONS];
  widen_range(a, b[LOWEST], b[HIGHEST]);
}

LANE_FN void finish_moments(const Real *moments, Real *value) {
  Real share = splat(1) / moments[COUNT], squared = moments[SQUARED_DEVIATIONS];
  Real offset = moments[DEVIATIONS] * share;
  Real variance =
      (squared - pick(is_finite(squared), offset * moments[DEVIATIONS], 0 * offset)) * share;
  /* Adding this spreads a NaN, and hides which of two opposite zeros a back end kept. */
  Real zero = pick(is_number(squared) & less(splat(0), moments[COUNT]), splat(0), splat(NAN));
  value[0] = moments[CENTRE] + offset;
  value[1] = pick(less(variance, splat(0)), splat(0), variance);
  value[2] = moments[LOWEST] + zero;
  value[3] = moments[HIGHEST] + zero;
}

LANE_FN bool has_centre(Reducer reducer) {
  return reducer == REDUCE_VARIANCE || reducer == REDUCE_MOMENTS;
}

/* `first` is the first element of the piece, or 0 if it has none. */
LANE_FN State start_state(Reducer reducer, const Settings *settings, bool from_float, Real first) {
  State s = {{splat(0), splat(0), splat(0), splat(0), splat(0), splat(0)}};
  if (reducer == REDUCE_SQUARES || reducer == REDUCE_DISTANCE) {
    s.field[SCALE] = s.field[SQUARES_FIELDS + SCALE] = splat(from_float ? 1 : 0x1p600);
    if (reducer == REDUCE_SQUARES && !from_float)
      s.field[SCALE] = scale_for(first);
  } else if (reducer == REDUCE_EXTREME) {
    s.field[BEST] = splat(settings->of_magnitudes ? 0 : -INFINITY);
  } else if (has_centre(reducer)) {
    s.field[CENTRE] = pick(is_finite(first), first * splat(settings->scale), splat(0));
    s.field[LOWEST] = splat(INFINITY);
    s.field[HIGHEST] = splat(-INFINITY);
  }
  return s;
}

LANE_FN bool has_scale(Reducer reducer, bool from_float) {
  return !from_float && (reducer == REDUCE_SQUARES || reducer == REDUCE_DISTANCE);
}

/* A step that keeps the scale. That is step_state, unless it leaves a scaled sum above
   LARGEST_SCALED squared. */
LANE_FN State step_at_scale(Reducer reducer, const Settings *settings, bool from_float, State s,
                            Real x, Real y, Real position) {
  switch (reducer) {
  case REDUCE_SUM:
    s.field[TOTAL] = add_element(s.field[TOTAL], x, from_float);
    break;
  case REDUCE_MAGNITUDES:
    s.field[TOTAL] = add_element(s.field[TOTAL], magnitude(x), from_float);
    break;
  case REDUCE_NONZEROS:
    s.field[TOTAL] += pick(less(splat(0), magnitude(x)), splat(1), x);
    break;
  case REDUCE_PRODUCTS:
    s.field[TOTAL] = mul_add(x, y, s.field[TOTAL]);
    break;
  case REDUCE_SQUARES:
    add_square(s.field, x, from_float);
    break;
  case REDUCE_DISTANCE:
    add_square(s.field, difference_of(x, y), from_float);
    add_square(s.field + SQUARES_FIELDS, x, from_float);
    break;
  case REDUCE_POWERS:
    add_powers(s.field, splat(1), magnitude(x), settings->power);
    break;
  case REDUCE_EXTREME: {
    Real key = extreme_key(x, settings);
    keep_extreme(s.field, beats(key, s.field[BEST]), key, position);
    break;
  }
  case REDUCE_VARIANCE:
    add_deviation(s.field, x, settings->scale);
    break;
  case REDUCE_MOMENTS:
    add_deviation(s.field, x, settings->scale);
    widen_range(s.field, x, x);
    break;
  }
  return s;
}

LANE_FN State step_state(Reducer reducer, const Settings *settings, bool from_float, State s,
                         Real x, Real y, Real position) {
  if (has_scale(reducer, from_float)) {
    if (reducer == REDUCE_DISTANCE)
      make_room_for_square(s.field, difference_of(x, y));
    make_room_for_square(s.field + fields_of(reducer) - SQUARES_FIELDS, x);
  }
  return step_at_scale(reducer, settings, from_float, s, x, y, position);
}

LANE_FN State merge_states(Reducer reducer, const Settings *settings, State a, State b) {
  switch ((int)reducer) {
  case REDUCE_DISTANCE:
    merge_squares(a.field + SQUARES_FIELDS, b.field + SQUARES_FIELDS);
    merge_squares(a.field, b.field);
    break;
  case REDUCE_SQUARES:
    merge_squares(a.field, b.field);
    break;
  case REDUCE_POWERS:
    add_powers(a.field, b.field[RATIO_SUM], b.field[PEAK], settings->power);
    break;
  case REDUCE_EXTREME:
    merge_extremes(a.field, b.field);
    break;
  case REDUCE_VARIANCE:
  case REDUCE_MOMENTS:
    merge_moments(a.field, b.field);
    break;
  default:
    a.field[TOTAL] += b.field[TOTAL];
  }
  return a;
}

LANE_FN Results finish_state(Reducer reducer, const Settings *settings, State s) {
  Results r = {{s.field[TOTAL], splat(0), splat(0), splat(0)}};
  if (reducer == REDUCE_SQUARES) {
    Real unscale = reciprocal_of_scale(s.field[SCALE]);
    r.value[0] = s.field[SCALED_SUM] * unscale * unscale;
    r.value[1] = root_of_squares(s.field);
  } else if (reducer == REDUCE_DISTANCE) {
    r.value[0] = root_of_squares(s.field);
    r.value[1] = root_of_squares(s.field + SQUARES_FIELDS);
  } else if (reducer == REDUCE_POWERS) {
    Real sum = pick(equal(s.field[PEAK], splat(0)), 0 * s.field[RATIO_SUM], s.field[RATIO_SUM]);
    r.value[0] = s.field[PEAK] * power_of(sum, fmin(1 / settings->power, DBL_MAX));
  } else if (reducer == REDUCE_EXTREME) {
    r.value[0] = extreme_key(s.field[BEST], settings);
    r.value[1] = s.field[POSITION];
  } else if (has_centre(reducer)) {
    finish_moments(s.field, r.value);
  }
  return r;
}

#endif
