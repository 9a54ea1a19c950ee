/* A Gaussian kept to [lo, hi] (Robert, "Simulation of truncated normal variables", 1995).
   Each sampler proposes origin + step * v, and is used where it accepts 49% or more:
     wide     v is Gaussian, one word a value
     narrow   v is uniform, and a second word's exponential must exceed a cost quadratic in v
     tail     v is exponential, likewise */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_TRUNCATED_GAUSSIAN_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_TRUNCATED_GAUSSIAN_H

#include "curand/distributions/gaussian.h"

#define TRUNCATED_GAUSSIAN_PARAMETERS(X)                                                           \
  GAUSSIAN_PARAMETERS(X)                                                                           \
  X(double, lo, -INFINITY, CUMATRIX_NOT_NAN) X(double, hi, INFINITY, CUMATRIX_NOT_NAN)

LANE_FN void truncated_gaussian_rules(Check *check, const Real *parameter) {
  Real lo = parameter[2], hi = parameter[3], largest = largest_stored(check);
  gaussian_rules(check, parameter);
  forbid(check, less(hi, lo), "the bounds are in the wrong order");
  forbid(check, less(lo, hi) & less(hi, round_for_output(check, lo, true)),
         "there is no float between the bounds");
  forbid(check, less(largest, as_stored(check, lo)) | less(as_stored(check, hi), -largest),
         "the type has no finite number within the bounds");
  keep_within(check, less(lo, hi), lo, hi);
}

DISTRIBUTION(truncated_gaussian, CONTINUOUS, TRUNCATED_GAUSSIAN_PARAMETERS,
             truncated_gaussian_rules, {{0, 1, -2, 2}, 0, 0.879625661},
             {{0, 1, 0, 1}, 0.4598622293, 0.2822265488}, {{0, 1, 10, 11}, 10.09806837, 0.09706066})

typedef struct Truncated {
  Real least, most, origin, step, least_v, most_v, cost[3];
} Truncated;

/* Rounding alone can put an accepted value outside the interval. */
LANE_FN Real propose_truncated(const Truncated *truncated, Attempt *attempt, Real v) {
  Real x = mul_add(v, truncated->step, truncated->origin);
  x = pick(less(x, truncated->least), truncated->least, x);
  attempt->accepted = is_between(v, truncated->least_v, truncated->most_v);
  return pick(less(truncated->most, x), truncated->most, x);
}

LANE_FN Real propose_at_cost(const Truncated *truncated, Attempt *attempt, int slot, Real v) {
  Real cost = mul_add(mul_add(truncated->cost[2], v, truncated->cost[1]), v, truncated->cost[0]);
  Real x = propose_truncated(truncated, attempt, v);
  attempt->accepted &= less(cost, -logarithm(unit_from(attempt->word[2 * slot + 1])));
  return x;
}

LANE_FN Real sample_wide_truncated(const Truncated *truncated, Attempt *attempt, int slot) {
  return propose_truncated(truncated, attempt, gaussian_in_slot(attempt, slot, splat(0), splat(1)));
}
SAMPLER(sample_wide_truncated, Truncated, .tag = 8, ONE_GAUSSIAN_A_VALUE,
        .retry = RETRY_NEXT_ATTEMPT)

LANE_FN Real sample_narrow_truncated(const Truncated *truncated, Attempt *attempt, int slot) {
  return propose_at_cost(truncated, attempt, slot, unit_from(attempt->word[2 * slot]));
}
SAMPLER(sample_narrow_truncated, Truncated, .tag = 9, TWO_WORDS_A_VALUE,
        .retry = RETRY_NEXT_ATTEMPT)

LANE_FN Real sample_truncated_tail(const Truncated *truncated, Attempt *attempt, int slot) {
  return propose_at_cost(truncated, attempt, slot, exponential_from(attempt->word[2 * slot]));
}
SAMPLER(sample_truncated_tail, Truncated, .tag = 9, TWO_WORDS_A_VALUE, .retry = RETRY_NEXT_ATTEMPT)

LANE_FN Truncated truncated_setup(Scalar least, Scalar most, double origin, double step,
                                  double least_v, double most_v, double cost_0, double cost_1,
                                  double cost_2) {
  Truncated truncated = {splat(least),
                         splat(most),
                         real_of(origin),
                         real_of(step),
                         real_of(least_v),
                         real_of(most_v),
                         {real_of(cost_0), real_of(cost_1), real_of(cost_2)}};
  return truncated;
}

/* (to - from) / unit, even where the difference overflows. */
LANE_FN double distance_in_units(double from, double to, double unit) {
  return isinf(to - from) ? (to / 2 - from / 2) / unit * 2 : (to - from) / unit;
}

LANE_FN void choose_truncated_gaussian(const double *parameter, Choice *choice) {
  const double mean = parameter[0], stddev = parameter[1], lo = parameter[2], hi = parameter[3];
  Scalar least = round_up_to_scalar(fmax(lo, (double)-SCALAR_MAX));
  Scalar most = -round_up_to_scalar(-fmin(hi, (double)SCALAR_MAX));
  bool is_point = hi <= lo || most < least;
  if (is_point || stddev <= 0) {
    least = is_point ? (Scalar)lo : least;
    USE(choice, sample_wide_truncated,
        truncated_setup(least, is_point ? least : most, mean, 0, -INFINITY, INFINITY, 0, 0, 0));
    return;
  }
  /* `edge` is the bound nearer to the mean, and `inward` one stddev from it towards the other. In
     those units, `near` leads from the mean to the edge, and `width` on to the other bound. */
  bool from_lo = mean - lo <= hi - mean;
  double edge = from_lo ? lo : hi, inward = from_lo ? stddev : -stddev;
  double near = fmin(distance_in_units(mean, edge, inward), 1e300);
  double width = distance_in_units(lo, hi, stddev);
  if (near <= 0 && width >= 2.5) {
    double far = isinf(width) ? width : near + width;
    USE(choice, sample_wide_truncated,
        truncated_setup(least, most, mean, inward, near, far, 0, 0, 0));
  } else if (near <= 0 || width * (near + width / 2) <= 1) {
    double step = width >= DBL_MIN ? inward * width : copysign((double)most - least, inward);
    USE(choice, sample_narrow_truncated,
        truncated_setup(least, most, edge, step, 0, 1, near < 0 ? near * near / 2 : 0, near * width,
                        width * width / 2));
  } else {
    /* The best rate for the exponential; its cost is then (v - 1)^2 / (2 rate^2). */
    double rate = near > 1e100 ? near : (near + sqrt(near * near + 4)) / 2,
           unit = 0.5 / rate / rate;
    USE(choice, sample_truncated_tail,
        truncated_setup(least, most, edge, inward / rate, 0, width * rate, unit, -2 * unit, unit));
  }
}
FOR_NUMBERS(truncated_gaussian, choose_truncated_gaussian)
FOR_MATRICES_ONE_BY_ONE(truncated_gaussian, choose_truncated_gaussian)

#endif
