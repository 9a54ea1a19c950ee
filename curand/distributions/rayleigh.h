/* Density (x / scale^2) exp(-x^2 / (2 scale^2)), by inversion. One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_RAYLEIGH_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_RAYLEIGH_H

#include "curand/distributions/common/define.h"

#define RAYLEIGH_PARAMETERS(X) X(double, scale, 1, CUMATRIX_SCALE)

DISTRIBUTION(rayleigh, CONTINUOUS, RAYLEIGH_PARAMETERS, no_further_rules,
             {{1}, 1.253314137, 0.6551363776})

LANE_FN Real sample_rayleigh(const Real *scale, Attempt *attempt, int slot) {
  return moderate_root(2 * exponential_from(attempt->word[slot])) * *scale;
}
FOR_NUMBERS_AND_MATRICES(rayleigh, sample_rayleigh, .tag = 17, ONE_WORD_A_VALUE)

#endif
