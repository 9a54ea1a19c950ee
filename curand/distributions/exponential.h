/* Density exp(-x / scale) / scale, by inversion. One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_EXPONENTIAL_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_EXPONENTIAL_H

#include "curand/distributions/common/define.h"

#define EXPONENTIAL_PARAMETERS(X) X(double, scale, 1, CUMATRIX_SCALE)

DISTRIBUTION(exponential, CONTINUOUS, EXPONENTIAL_PARAMETERS, no_further_rules, {{1}, 1, 1})

LANE_FN Real sample_exponential(const Real *scale, Attempt *attempt, int slot) {
  return exponential_from(attempt->word[slot]) * *scale;
}
FOR_NUMBERS_AND_MATRICES(exponential, sample_exponential, .tag = 4, ONE_WORD_A_VALUE)

#endif
