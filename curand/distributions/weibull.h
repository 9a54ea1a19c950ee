/* Distribution function 1 - exp(-x^a), by inversion: E^(1 / a) for an exponential E (Devroye,
   "Non-uniform random variate generation", 1986, section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_WEIBULL_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_WEIBULL_H

#include "curand/distributions/common/inversion.h"
#include "curand/distributions/common/zero_to_infinity.h"

#define WEIBULL_PARAMETERS(X) X(double, a, NO_DEFAULT, CUMATRIX_NOT_NAN)

LANE_FN void weibull_rules(Check *check, const Real *a) {
  require_zero_to_infinity(check, *a, "it cannot be negative");
}

DISTRIBUTION(weibull, CONTINUOUS, WEIBULL_PARAMETERS, weibull_rules,
             {{1.5}, 0.902745293, 0.6129357918})

/* At a = 0 some of the mass has gone to infinity. As in NumPy, every value is then 0. */
LANE_FN Real sample_weibull(const Real *a, Attempt *attempt, int slot) {
  Real x = scaled_exp(splat(1), log_exponential_from(attempt->word[slot]) * (1 / *a));
  return pick(equal(*a, splat(0)), splat(0), x);
}
FOR_NUMBERS_AND_MATRICES(weibull, sample_weibull, .tag = 22, ONE_WORD_A_VALUE, .cpu_unroll = 2)

#endif
