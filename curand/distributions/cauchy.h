/* Density scale / (pi (scale^2 + (x - loc)^2)), as the slope of a uniform direction (Devroye,
   "Non-uniform random variate generation", 1986, section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_CAUCHY_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_CAUCHY_H

#include "curand/distributions/common/inversion.h"

DISTRIBUTION(cauchy, CONTINUOUS, LOCATION_AND_SCALE, no_further_rules, {{0, 1}, 0, INFINITY})

LANE_FN Real sample_cauchy(const Real *parameter, Attempt *attempt, int slot) {
  Direction direction = direction_from(attempt->word[slot]);
  Real slope = moderate_quotient(direction.along[1], direction.along[0]);
  return mul_add(slope, parameter[1], parameter[0]);
}
FOR_NUMBERS_AND_MATRICES(cauchy, sample_cauchy, .tag = 21, ONE_WORD_A_VALUE)

#endif
