/* The inverse Gaussian: density sqrt(scale / (2 pi x^3)) exp(-scale (x - mean)^2 / (2 mean^2 x)).

   Michael, Schucany and Haas, "Generating random variates using transformations with multiple
   roots", 1976. For a Gaussian z, scale (x - mean)^2 / (mean^2 x) = z^2 has the roots mean / q and
   mean q, and the larger is taken with chance 1 / (1 + q). With w = mean z^2 / (2 scale),
   q = 1 + w + sqrt(w (w + 2)), in which nothing cancels.

   Words 0 and 1 give two Gaussians, and words 2 and 3 choose their roots. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_WALD_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_WALD_H

#include "curand/distributions/common/zero_to_infinity.h"

#define WALD_PARAMETERS(X)                                                                         \
  X(double, mean, NO_DEFAULT, CUMATRIX_NOT_NAN) X(double, scale, NO_DEFAULT, CUMATRIX_NOT_NAN)

LANE_FN void wald_rules(Check *check, const Real *parameter) {
  require_zero_to_infinity(check, parameter[0], "mean cannot be negative");
  require_zero_to_infinity(check, parameter[1], "scale cannot be negative");
  require_half_range(check, parameter[0]);
}

DISTRIBUTION(wald, CONTINUOUS, WALD_PARAMETERS, wald_rules, {{1, 3}, 1, 0.5773502692})

LANE_FN Real sample_wald(const Real *parameter, Attempt *attempt, int slot) {
  Real mean = magnitude(parameter[0]), scale = magnitude(parameter[1]), one = splat(1);
  Real least = pick(less(mean, scale), mean, scale), most = pick(less(mean, scale), scale, mean);
  /* Lest they overflow, w and q are held times `unit`, which is least / mean. */
  Real ratio = least / most, unit = pick(less(scale, mean), ratio, one);
  Real spread = square_root(pick(less(mean, scale), ratio, one) * splat(0.5));
  Real root_w = magnitude(gaussian_in_slot(attempt, slot, splat(0), one)) * spread;
  Real w = root_w * root_w, q = unit + mul_add(root_w, moderate_root(w + 2 * unit), w);
  Mask larger = less(unit_from(attempt->word[2 + slot]) * (unit + q), unit);
  return pick(larger, mean, least) * (pick(larger, q, one) / pick(larger, unit, q));
}
FOR_NUMBERS_AND_MATRICES(wald, sample_wald, .tag = 26, .values = 2, .words = 4, .gaussian_pairs = 1,
                         .cpu_unroll = 2)

#endif
