/* The inverse of the standard Gaussian's CDF. Sobol Gaussians are made with it, so it cannot change
   without changing the values that a seed gives. */
#ifndef CUMATRIX_KERNELS_SPECIAL_NORMAL_QUANTILE_H
#define CUMATRIX_KERNELS_SPECIAL_NORMAL_QUANTILE_H

#include "cumatrix/kernels/elementary.h"
#include "cumatrix/kernels/special/coefficients.h"

/* With w = -log min(p, 1 - p), the quantile's size is sqrt(w) times a series in log(w / 32). */
LANE_FN Real tail_quantile(Real p) {
  Mask lower = less(p, splat(0.5));
  Real mass = pick(lower, p, 1 - p), normal = mass * splat(0x1p64);
  Word exponent = exponent_bits(normal);
  Real w = log_of_parts(exponent - ((ScalarWord)64 << FRACTION_BITS),
                        real_from_bits(bits_of(normal) - exponent) - 1, true);
  Real size = moderate_root(w) * POLYNOMIAL(logarithm(w * splat(1. / 32)), quantile_tail_series);
  size = pick(less(splat(0), mass), size, pick(equal(mass, splat(0)), splat(INFINITY), splat(NAN)));
  return pick(lower, -size, size);
}

/* Within 4 ulp. It is infinite at 0 and 1, and NaN beyond. Wherever 1 - p is exact, it gives the
   negative of what p does.

   As in Giles, "Approximating the erfinv function" (2011), all but 0.2% of the interval takes one
   logarithm and one series: the quantile is p - 1/2 times a series in log(32 p (1 - p)). */
LANE_FN Real normal_quantile_or_defer(Real p, Mask *deferred) {
  Real product = mul_add(-p, p, p) * 32;
  Real slope = POLYNOMIAL(logarithm(product), quantile_central_series);
  Real central = mul_add(p, slope, slope * splat(-0.5));
  Mask in_tail = inverse(less_equal(splat(1. / 32), product));
  if (takes_slow_path(in_tail, deferred))
    return pick(in_tail, tail_quantile(p), central);
  return central;
}

LANE_FN Real normal_quantile(Real p) {
  return normal_quantile_or_defer(p, NULL);
}

#endif
