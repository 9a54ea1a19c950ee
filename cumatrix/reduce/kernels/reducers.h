/* The formula of each reduction, on lanes of doubles. A state starts, steps over elements, merges
   with the state of later elements, and finishes as results. A state that has seen nothing changes
   no bit of one that it is merged with. Hot loops pass a constant `reducer`. `from_float` says that
   the elements were floats, whose squares need no scaling. */
#ifndef CUMATRIX_REDUCE_KERNELS_REDUCERS_H
#define CUMATRIX_REDUCE_KERNELS_REDUCERS_H

#include "cumatrix/kernels/power.h"
#include "cumatrix/reduce/kernels/extremes.h"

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

/* The fields of each reducer's state. */
enum { TOTAL };                             /* the plain sums */
enum { SCALED_SUM, SCALE, SQUARES_FIELDS }; /* SQUARES; DISTANCE has two such pairs */
enum { RATIO_SUM, PEAK };                   /* POWERS */
enum { BEST, POSITION };                    /* EXTREME */
/* VARIANCE and MOMENTS begin as SQUARES does, for the squared deviations. */
enum { COUNT = SQUARES_FIELDS, CENTRE, DEVIATIONS, PLAIN_SUM, LOWEST, HIGHEST };

LANE_FN Real add_element(Real total, Real x, bool from_float) {
  return from_float ? add_by_fma(x, total) : total + x;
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

/* Gives the ratio of the new scale to the old. */
LANE_FN Real lower_scale(Real *squares, Real limit) {
  Real scale = minimum(squares[SCALE], limit);
  Real ratio = scale * reciprocal_of_scale(squares[SCALE]);
  squares[SCALED_SUM] = squares[SCALED_SUM] * ratio * ratio;
  squares[SCALE] = scale;
  return ratio;
}

LANE_FN bool is_too_large(Real scaled) {
  return __builtin_expect(any_lane(less(splat(LARGEST_SCALED), magnitude(scaled))), 0);
}

LANE_FN void rescale_for_square(Real *squares, Real x) {
  if (is_too_large(x * squares[SCALE]))
    lower_scale(squares, scale_for(x));
}

LANE_FN void add_square(Real *squares, Real scaled) {
  squares[SCALED_SUM] = mul_add(scaled, scaled, squares[SCALED_SUM]);
}

/* Equal infinities give 0, not NaN. */
LANE_FN Real difference_of(Real x, Real y) {
  return pick(equal(x, y), splat(0), x - y);
}

/* A difference that overflows is taken after the scaling. */
LANE_FN Real scaled_difference(Real x, Real y, Real scale) {
  Real difference = difference_of(x, y);
  return pick(is_finite(difference), difference * scale, mul_add(x, scale, -y * scale));
}

LANE_FN void merge_squares(Real *a, Real *b, bool aligned) {
  if (!aligned && any_lane(inverse(equal(a[SCALE], b[SCALE])))) {
    lower_scale(a, b[SCALE]);
    lower_scale(b, a[SCALE]);
  }
  a[SCALED_SUM] += b[SCALED_SUM];
}

/* Whether one 2-norm is at most `factor` times another. Either may overflow if unscaled, and so may
   the ratio of their scales, which is therefore applied as two factors. */
LANE_FN Mask is_within(const Real *a, double factor, const Real *b) {
  Real a_norm = square_root(a[SCALED_SUM]), b_norm = square_root(b[SCALED_SUM]);
  Real root_of_ratio = square_root(a[SCALE]) * square_root(reciprocal_of_scale(b[SCALE]));
  Real limit = splat(factor) * b_norm * root_of_ratio * root_of_ratio;
  return equal(a_norm, splat(0)) |
         (is_finite(a_norm) & is_finite(b_norm) & less_equal(a_norm, limit));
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

/* Moments: sums of deviations from a centre (Chan, Golub and LeVeque, 1983), scaled as squares are.
   The centre is first an element of the data, and then the mean of what has been merged, so little
   cancels in the variance. But that element may be an outlier, whose size would swamp a mean near
   0, so such a mean comes from the plain sum. Only a NaN element makes SCALED_SUM a NaN. */

LANE_FN Real deviation_of(const Real *moments, Real x, bool from_float) {
  return mul_add(x, from_float ? splat(1) : moments[SCALE], -moments[CENTRE]);
}

LANE_FN void add_deviation(Real *moments, Real x, bool from_float) {
  Real deviation = deviation_of(moments, x, from_float);
  moments[PLAIN_SUM] = mul_add(x, from_float ? splat(1) : moments[SCALE], moments[PLAIN_SUM]);
  moments[DEVIATIONS] += deviation;
  add_square(moments, deviation);
}

/* The ratio underflows only from 2^600 to 2^-600, and then what it scales is negligible. */
LANE_FN void lower_scale_of_moments(Real *moments, Real limit) {
  Real ratio = lower_scale(moments, limit);
  moments[CENTRE] *= ratio;
  moments[DEVIATIONS] *= ratio;
  moments[PLAIN_SUM] *= ratio;
}

LANE_FN void rescale_for_deviation(Real *moments, Real x) {
  Real deviation = deviation_of(moments, x, false);
  if (is_too_large(deviation))
    lower_scale_of_moments(moments, pick(less(splat(LARGEST_SCALED), magnitude(deviation)),
                                         scale_for(x), moments[SCALE]));
}

LANE_FN void widen_range(Real *moments, Real lowest, Real highest) {
  moments[LOWEST] = minimum(lowest, moments[LOWEST]);
  moments[HIGHEST] = maximum(highest, moments[HIGHEST]);
}

LANE_FN void move_centre(Real *moments, Real centre) {
  Real shift = moments[CENTRE] - centre, squared = moments[SCALED_SUM];
  Real moved = moments[DEVIATIONS] + moments[COUNT] * shift;
  moments[SCALED_SUM] =
      pick(is_finite(squared), squared + shift * (moments[DEVIATIONS] + moved), squared);
  moments[DEVIATIONS] = moved;
  moments[CENTRE] = centre;
}

LANE_FN void align_moments(Real *a, Real *b) {
  if (any_lane(inverse(equal(a[SCALE], b[SCALE])))) {
    lower_scale_of_moments(a, b[SCALE]);
    lower_scale_of_moments(b, a[SCALE]);
  }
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
}

LANE_FN void merge_moments(Real *a, Real *b, bool aligned) {
  if (!aligned)
    align_moments(a, b);
  a[COUNT] += b[COUNT];
  a[PLAIN_SUM] += b[PLAIN_SUM];
  a[DEVIATIONS] += b[DEVIATIONS];
  a[SCALED_SUM] += b[SCALED_SUM];
  widen_range(a, b[LOWEST], b[HIGHEST]);
}

LANE_FN void finish_moments(Reducer reducer, const Real *moments, Real *value) {
  Real share = splat(1) / moments[COUNT], squared = moments[SCALED_SUM];
  Real offset = moments[DEVIATIONS] * share;
  Real variance =
      (squared - pick(is_finite(squared), offset * moments[DEVIATIONS], 0 * offset)) * share;
  /* Adding this spreads a NaN, and hides which of two opposite zeros a back end kept. */
  Real zero = pick(is_number(squared) & less(splat(0), moments[COUNT]), splat(0), splat(NAN));
  Real mean = moments[CENTRE] + offset, unscale = reciprocal_of_scale(moments[SCALE]);
  variance = pick(less(variance, splat(0)), splat(0), variance);
  mean = pick(less_equal(variance, mean * mean), mean, moments[PLAIN_SUM] / moments[COUNT]);
  value[0] = mean * unscale;
  value[1] = (reducer == REDUCE_MOMENTS ? square_root(variance) : variance * unscale) * unscale;
  value[2] = moments[LOWEST] + zero;
  value[3] = moments[HIGHEST] + zero;
}

LANE_FN bool has_centre(Reducer reducer) {
  return reducer == REDUCE_VARIANCE || reducer == REDUCE_MOMENTS;
}

/* `first` is the first element of the chunk, or 0 if it has none. */
LANE_FN State start_state(Reducer reducer, const Settings *settings, bool from_float, Real first) {
  State s = {{splat(0), splat(0), splat(0), splat(0), splat(0), splat(0), splat(0), splat(0)}};
  if (reducer == REDUCE_SQUARES || reducer == REDUCE_DISTANCE) {
    s.field[SCALE] = s.field[SQUARES_FIELDS + SCALE] = splat(from_float ? 1 : 0x1p600);
    if (reducer == REDUCE_SQUARES && !from_float)
      s.field[SCALE] = scale_for(first);
  } else if (reducer == REDUCE_EXTREME) {
    s.field[BEST] = splat(settings->of_magnitudes ? 0 : -INFINITY);
  } else if (has_centre(reducer)) {
    s.field[SCALE] = from_float ? splat(1) : scale_for(first);
    s.field[CENTRE] = pick(is_finite(first), first * s.field[SCALE], splat(0));
    s.field[LOWEST] = splat(INFINITY);
    s.field[HIGHEST] = splat(-INFINITY);
  }
  return s;
}

LANE_FN bool has_scale(Reducer reducer, bool from_float) {
  return !from_float &&
         (reducer == REDUCE_SQUARES || reducer == REDUCE_DISTANCE || has_centre(reducer));
}

/* A step does not count its element, since its caller can count many at once. */
LANE_FN void count_elements(Reducer reducer, State *s, Real count) {
  if (has_centre(reducer))
    s->field[COUNT] += count;
}

/* Adds to `sum` the squares that the next step would add. If they are large, rescale first. */
LANE_FN Real add_coming_squares(Reducer reducer, Real sum, const State *s, Real x, Real y) {
  Real scaled = has_centre(reducer) ? deviation_of(s->field, x, false)
                                    : x * s->field[fields_of(reducer) - SQUARES_FIELDS + SCALE];
  Real difference = difference_of(x, y) * s->field[SCALE];
  sum = mul_add(scaled, scaled, sum);
  return reducer == REDUCE_DISTANCE ? mul_add(difference, difference, sum) : sum;
}

LANE_FN void rescale(Reducer reducer, State *s, Real x, Real y) {
  if (reducer == REDUCE_DISTANCE)
    rescale_for_square(s->field, difference_of(x, y));
  if (has_centre(reducer))
    rescale_for_deviation(s->field, x);
  else
    rescale_for_square(s->field + fields_of(reducer) - SQUARES_FIELDS, x);
}

/* A step for an element whose square cannot overflow at the present scale. */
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
    add_square(s.field, from_float ? x : x * s.field[SCALE]);
    break;
  case REDUCE_DISTANCE:
    add_square(s.field, from_float ? difference_of(x, y) : scaled_difference(x, y, s.field[SCALE]));
    add_square(s.field + SQUARES_FIELDS, from_float ? x : x * s.field[SQUARES_FIELDS + SCALE]);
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
    add_deviation(s.field, x, from_float);
    break;
  case REDUCE_MOMENTS:
    add_deviation(s.field, x, from_float);
    widen_range(s.field, x, x);
    break;
  }
  return s;
}

LANE_FN State step_state(Reducer reducer, const Settings *settings, bool from_float, State s,
                         Real x, Real y, Real position) {
  if (has_scale(reducer, from_float))
    rescale(reducer, &s, x, y);
  return step_at_scale(reducer, settings, from_float, s, x, y, position);
}

/* `aligned` promises that both states have one scale and one centre, which saves time. */
LANE_FN State merge_aligned_if(bool aligned, Reducer reducer, const Settings *settings, State a,
                               State b) {
  switch ((int)reducer) {
  case REDUCE_DISTANCE:
    merge_squares(a.field + SQUARES_FIELDS, b.field + SQUARES_FIELDS, aligned);
    merge_squares(a.field, b.field, aligned);
    break;
  case REDUCE_SQUARES:
    merge_squares(a.field, b.field, aligned);
    break;
  case REDUCE_POWERS:
    add_powers(a.field, b.field[RATIO_SUM], b.field[PEAK], settings->power);
    break;
  case REDUCE_EXTREME:
    merge_extremes(a.field, b.field);
    break;
  case REDUCE_VARIANCE:
  case REDUCE_MOMENTS:
    merge_moments(a.field, b.field, aligned);
    break;
  default:
    a.field[TOTAL] += b.field[TOTAL];
  }
  return a;
}

LANE_FN State merge_states(Reducer reducer, const Settings *settings, State a, State b) {
  return merge_aligned_if(false, reducer, settings, a, b);
}

LANE_FN Results finish_state(Reducer reducer, const Settings *settings, State s) {
  Results r = {{s.field[TOTAL], splat(0), splat(0), splat(0)}};
  if (reducer == REDUCE_SQUARES) {
    Real unscale = reciprocal_of_scale(s.field[SCALE]);
    r.value[0] = s.field[SCALED_SUM] * unscale * unscale;
    r.value[1] = square_root(s.field[SCALED_SUM]) * unscale;
  } else if (reducer == REDUCE_DISTANCE) {
    Mask near = is_within(s.field, settings->tolerance, s.field + SQUARES_FIELDS);
    r.value[0] = pick(near, splat(1), splat(0));
  } else if (reducer == REDUCE_POWERS) {
    Real sum = pick(equal(s.field[PEAK], splat(0)), 0 * s.field[RATIO_SUM], s.field[RATIO_SUM]);
    r.value[0] = s.field[PEAK] * power_of(sum, fmin(1 / settings->power, DBL_MAX));
  } else if (reducer == REDUCE_EXTREME) {
    r.value[0] = extreme_key(s.field[BEST], settings);
    r.value[1] = s.field[POSITION];
  } else if (has_centre(reducer)) {
    finish_moments(reducer, s.field, r.value);
  }
  return r;
}

#endif
