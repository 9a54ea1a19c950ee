/* The ratio of two chi-square variates, each over its degrees of freedom (Devroye, "Non-uniform
   random variate generation", 1986, section IX.4). Their gamma variates are drawn as in beta.h. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_F_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_F_H

#include "curand/distributions/beta.h"

#define F_PARAMETERS(X)                                                                            \
  X(double, dfnum, NO_DEFAULT, CUMATRIX_POSITIVE_OR_INFINITE)                                      \
  X(double, dfden, NO_DEFAULT, CUMATRIX_POSITIVE_OR_INFINITE)

DISTRIBUTION(f, CONTINUOUS, F_PARAMETERS, no_further_rules, {{5, 20}, 1.111111111, 0.8425416019})

/* Never 0. At the upper limit, a gamma variate over its shape always rounds to 1. */
LANE_FN Real f_shape(Real df) {
  return clamp(df * splat(0.5), splat(SCALAR_MIN / FRACTION_UNITS),
               splat(BY_PRECISION(1e20, 1e40)));
}

/* The centre that gives a mean of 1. Below the limit it would overflow, and the boost takes the
   value to 0 or infinity all the same. */
LANE_FN Real f_centre(const Gamma *gamma, Real shape) {
  return moderate_quotient(gamma->d, maximum(shape, splat(BY_PRECISION(0x1p-40, 0x1p-100))));
}

LANE_FN Beta f_setup(const Real *df) {
  Real a = f_shape(df[0]), b = f_shape(df[1]);
  Beta f = beta_setup(a, b);
  f.a.centre = f_centre(&f.a, a);
  f.b.centre = f_centre(&f.b, b);
  return f;
}

LANE_FN Real f_from(GammaPair pair) {
  return scaled_exp(pair.a / pair.b, -pair.log_boost_ratio);
}

LANE_FN Real sample_f(const Real *df, Attempt *attempt, int slot) {
  (void)slot;
  Beta f = f_setup(df);
  if (attempt->full_test || mask_bits(less(splat(0), f.larger_boost)))
    return f_from(propose_gamma_pair(&f, attempt, true));
  GammaPair pair = propose_gamma_pair(&f, attempt, false);
  return pair.a / pair.b;
}
FOR_NUMBERS_AND_MATRICES(f, sample_f, .tag = 27, .values = 1, .words = 4, .gaussian_pairs = 1,
                         .retry = RETRY_FULL_TEST, .cpu_unroll = 2)

#endif
