/* The formulas of softmax. A row's sum of exp(x) is held as sum * exp(shift), where the shift is
   its largest element, kept finite. So `sum` is 0 only if all are -infinity, and is infinite or NaN
   only if one of them is. */
#ifndef CUMATRIX_REDUCE_KERNELS_SOFTMAX_H
#define CUMATRIX_REDUCE_KERNELS_SOFTMAX_H

#include "cumatrix/kernels/elementary.h"
#include "cumatrix/reduce/row_job.h"

#define LEAST_SHIFT (-SCALAR_MAX)

/* `largest` is the maximum of LEAST_SHIFT and the elements. */
LANE_FN Real shift_for(Real largest) {
  return minimum(largest, splat(SCALAR_MAX));
}

/* exp(x - shift), with no branch. The exponent is positive only if x is +infinity. At the ends of
   its clamp, which keeps a NaN, the power of two has the bits of 0 and of infinity. */
LANE_FN Real shifted_exp(Real x, Real shift) {
  Real exponent = minimum(splat(BY_PRECISION(89, 710)), x - shift);
  exponent = maximum(splat(BY_PRECISION(-88, -709)), exponent);
  ExpScale scale = exp_scale_of(exponent);
  /* ln 2 rounds so well to a float that it needs no second part. */
  return BY_PRECISION(exp_of_remainder(mul_add(scale.n, splat(-LN_2), exponent)),
                      exp_fraction(exponent, scale)) *
         scale.power;
}

/* A sum of shifted_exp. The largest term is 1, beside which small ones would round away, so the
   logarithms also need the sum of the terms below 1. */
typedef struct ExpSum {
  Real all, below_one;
} ExpSum;

LANE_FN void add_term(RowOperation operation, ExpSum *sum, Real term) {
  sum->all += term;
  if (operation != SOFTMAX)
    sum->below_one = pick(less(term, splat(1)), sum->below_one + term, sum->below_one);
}

/* The same sum under a shift that is no lower. */
LANE_FN ExpSum reshifted(ExpSum sum, Real from, Real to) {
  Real factor = shifted_exp(from, to), all = sum.all * factor;
  ExpSum moved = {all, pick(less(factor, splat(1)), all, sum.below_one)};
  return moved;
}

/* A sum below 1.5 has at most one term of 1, so its rounding error can be added back, as in
   log1p. */
LANE_FN Real log_of_sum(ExpSum sum) {
  Real lost = sum.below_one - (sum.all - splat(1));
  return full_log(sum.all) + pick(less(sum.all, splat(1.5)), lost, splat(0));
}

/* The reciprocal of the sum, or its logarithm. A sum that is 0 or infinite gives a row of NaN. */
LANE_FN Real normaliser(RowOperation operation, ExpSum sum) {
  if (operation != LOG_SUM_EXP)
    sum.all = pick(less(splat(0), sum.all) & is_finite(sum.all), sum.all, splat(NAN));
  return operation == SOFTMAX ? splat(1) / sum.all : log_of_sum(sum);
}

/* For SOFTMAX, x is already shifted_exp of the element. Otherwise the shift is taken first, which
   keeps the digits of a small logarithm beside large elements. */
LANE_FN Real normalised(RowOperation operation, Real x, Real shift, Real norm) {
  return operation == SOFTMAX ? x * norm : x - shift - norm;
}

#endif
