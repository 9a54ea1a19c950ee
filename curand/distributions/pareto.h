/* Pareto's second kind, or Lomax's: density a / (1 + x)^(a + 1) for x >= 0. By inversion,
   exp(E / a) - 1 for an exponential E (Devroye, "Non-uniform random variate generation", 1986,
   section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_PARETO_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_PARETO_H

#include "curand/distributions/common/define.h"

#define PARETO_PARAMETERS(X) X(double, a, NO_DEFAULT, CUMATRIX_POSITIVE_OR_INFINITE)

DISTRIBUTION(pareto, CONTINUOUS, PARETO_PARAMETERS, no_further_rules,
             {{10}, 0.1111111111, 0.1242259987})

LANE_FN Real sample_pareto(const Real *a, Attempt *attempt, int slot) {
  Real y = exponential_from(attempt->word[slot]) * (1 / *a);
  /* exp_minus_one overflows a little before the value does. */
  return pick(less(y, splat(MODERATE_EXP_LIMIT)), exp_minus_one(y), scaled_exp(splat(1), y));
}
FOR_NUMBERS_AND_MATRICES(pareto, sample_pareto, .tag = 23, ONE_WORD_A_VALUE, .cpu_unroll = 2)

#endif
