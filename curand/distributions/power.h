/* Density a x^(a - 1) on [0, 1]. By inversion, exp(-E / a) for an exponential E (Devroye,
   "Non-uniform random variate generation", 1986, section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_POWER_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_POWER_H

#include "curand/distributions/weibull.h"

DISTRIBUTION(power, CONTINUOUS, WEIBULL_PARAMETERS, weibull_rules, {{3}, 0.75, 0.1936491673})

LANE_FN Real sample_power(const Real *a, Attempt *attempt, int slot) {
  Real exponent = 1 / magnitude(*a); /* a may be -0 */
  return scaled_exp(splat(1), -exponential_from(attempt->word[slot]) * exponent);
}
FOR_NUMBERS_AND_MATRICES(power, sample_power, .tag = 24, ONE_WORD_A_VALUE, .cpu_unroll = 2)

#endif
