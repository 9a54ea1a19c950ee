/* How reductions rank values, in either precision. */
#ifndef CUMATRIX_REDUCE_KERNELS_EXTREMES_H
#define CUMATRIX_REDUCE_KERNELS_EXTREMES_H

#include "base/lanes/lanes.h"
#include "cumatrix/reduce/reduction.h"

LANE_FN Mask is_number(Real x) {
  return equal(x, x);
}

/* a + b on the multiply-add units, for loops whose comparisons or conversions fill the adders. */
LANE_FN Real add_by_fma(Real a, Real b) {
  return LANES > 1 ? mul_add(a, splat(1), b) : a + b;
}

/* x, -x or |x|: the wanted extreme has the largest key. Applied again, it gives back the value. */
LANE_FN Real extreme_key(Real x, const Settings *settings) {
  ScalarWord keep = ~(SIGN_BIT * settings->of_magnitudes), flip = SIGN_BIT * settings->least;
  return real_from_bits((bits_of(x) & keep) ^ flip);
}

/* A NaN beats every number, and nothing beats its equal. */
LANE_FN Mask beats(Real a, Real b) {
  return inverse(less_equal(a, b)) & is_number(b);
}

#endif
