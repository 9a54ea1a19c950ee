/* The standard Gaussian's CDF. */
#ifndef CUMATRIX_KERNELS_SPECIAL_NORMAL_CDF_H
#define CUMATRIX_KERNELS_SPECIAL_NORMAL_CDF_H

#include "cumatrix/kernels/elementary.h"
#include "cumatrix/kernels/special/coefficients.h"

/* Phi(-a) is the density over the hazard rate, which is a + P(a) / Q(a). The density takes a^2
   exactly, or its error would grow as a^2 does. Within 5 ulp, down to the subnormal numbers. */
LANE_FN Real normal_cdf(Real x) {
  /* Beyond this, the tail rounds to 0. In this order, every back end's minimum keeps a NaN. */
  Real a = minimum(splat(BY_PRECISION(14.3, 38.6)), magnitude(x));
  Real minus_half = a * splat(-0.5), exponent = minus_half * a;
  ExpScale scale = exp_scale_of(exponent);
  Real r = mul_add(scale.n, -LN2_LOW, mul_add(minus_half, a, scale.n * -LN2_HIGH));
  Real density_at_0 = splat(hazard_numerator[0]) * splat(0.5);
  Real density = mul_add(POLYNOMIAL(r, exp_series), r * density_at_0, density_at_0);
  Real q = POLYNOMIAL(a, hazard_denominator);
  Real fraction = moderate_quotient(density * q, mul_add(a, q, POLYNOMIAL(a, hazard_numerator)));
  Real tail = scale_down(fraction, scale);
  return pick(less(splat(0), x), 1 - tail, tail);
}

#endif
