/* Density exp(-|x - loc| / scale) / (2 scale), by inversion (Devroye, "Non-uniform random variate
   generation", 1986, section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_LAPLACE_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_LAPLACE_H

#include "curand/distributions/common/inversion.h"

DISTRIBUTION(laplace, CONTINUOUS, LOCATION_AND_SCALE, no_further_rules, {{0, 1}, 0, 1.414213562})

LANE_FN Real sample_laplace(const Real *parameter, Attempt *attempt, int slot) {
  Folded chance = folded_from(attempt->word[slot]);
  Real distance = -log_near_one(chance.outer, -chance.inner);
  return mul_add(with_sign_of(attempt->word[slot], distance), parameter[1], parameter[0]);
}
FOR_NUMBERS_AND_MATRICES(laplace, sample_laplace, .tag = 18, ONE_WORD_A_VALUE)

#endif
