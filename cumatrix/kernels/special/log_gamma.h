/* log |Gamma(x)|, with the special cases of C's lgamma. */
#ifndef CUMATRIX_KERNELS_SPECIAL_LOG_GAMMA_H
#define CUMATRIX_KERNELS_SPECIAL_LOG_GAMMA_H

#include "cumatrix/kernels/elementary.h"
#include "cumatrix/kernels/special/coefficients.h"

/* For a positive finite x, whose log_parts are given.
     from 4        Stirling's (x - 1/2) (log x - 1) + (log(2 pi) - 1) / 2 + S(1 / x^2) / x
     from 1/2      (x - 1) (x - 2) R(x), which keeps its digits near both zeros. R is its value at
                   3/2, plus (x - 3/2) P(x) / Q(x).
     below that    the same for x + 1, less log x
   They share one logarithm and one division. */
LANE_FN Real log_gamma_of_positive(Real x, LogParts parts) {
  const Scalar r_at_middle = 0.48312895054098089, stirling_constant = 0.41893853320467274;
  Mask small = less(x, splat(0.5)), large = less_equal(splat(4), x);
  Real log_rest = log_less_whole_part(parts.k, parts.m - 1);
  Real shift = pick(small, splat(1), splat(0)), y = x + shift;
  /* Any huge x gives the same sum. */
  Real divisor = pick(large, minimum(x, splat(0x1p60)), POLYNOMIAL(y, log_gamma_denominator));
  Real ratio =
      moderate_quotient(pick(large, splat(1), POLYNOMIAL(y, log_gamma_numerator)), divisor);
  Real correction =
      mul_add(POLYNOMIAL(ratio * ratio, stirling_series), ratio, splat(stirling_constant));
  Real stirling =
      mul_add(x - splat(0.5), mul_add(parts.k, LN2_HIGH, splat(-1)) + log_rest, correction);
  Real r = mul_add(x + (shift - splat(1.5)), ratio, splat(r_at_middle));
  Real minus_log = pick(small, -mul_add(parts.k, LN2_HIGH, log_rest), splat(0));
  Real from_one = x + (shift - 1);
  return pick(large, stirling, mul_add(mul_add(from_one, from_one, -from_one), r, minus_log));
}

/* |sin(pi a)| / pi */
LANE_FN Real sine_over_pi(Real a) {
  Real fraction = a - round_down(a), t = minimum(fraction, 1 - fraction), sine, cosine;
  Mask near_zero = less(t, splat(0.25));
  sincos_pi(pick(near_zero, t, splat(0.5) - t), &sine, &cosine);
  return pick(near_zero, sine, cosine) * splat(2 / TWO_PI);
}

/* For any x. A negative one is reflected: |Gamma(-a)| = pi / |a sin(pi a) Gamma(a)|. */
RARE_LANE_FN Real log_gamma_slow_path(Real x) {
  Real a = magnitude(x), of_size = log_gamma_of_positive(a, subnormal_log_parts(a, SQRT_2 / 2));
  Real product = a * sine_over_pi(a);
  /* Next to 0, both sides are -log a. */
  Mask reflects = less(x, splat(-0x1p-60));
  Mask infinite =
      equal(a, splat(0)) | equal(a, splat(INFINITY)) | (reflects & equal(product, splat(0)));
  Real result = pick(reflects, -full_log(product) - of_size, of_size);
  return pick(infinite, splat(INFINITY), result);
}

/* Within 6 ulp for x > 0. For x < 0 the reflection may cancel, and the bound is 8 ulp of the
   largest of the result, lgamma(-x) and 1. */
LANE_FN Real log_gamma_or_defer(Real x, Mask *deferred) {
  LogParts parts = log_parts(x, SQRT_2 / 2);
  if (takes_slow_path(has_extreme_exponent(parts), deferred))
    return log_gamma_slow_path(x);
  return log_gamma_of_positive(x, parts);
}

#endif
