/* Distribution function 1 / (1 + exp(-(x - loc) / scale)), by inversion (Devroye, "Non-uniform
   random variate generation", 1986, section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_LOGISTIC_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_LOGISTIC_H

#include "curand/distributions/common/inversion.h"

DISTRIBUTION(logistic, CONTINUOUS, LOCATION_AND_SCALE, no_further_rules, {{0, 1}, 0, 1.813799364})

LANE_FN Real sample_logistic(const Real *parameter, Attempt *attempt, int slot) {
  Folded chance = folded_from(attempt->word[slot]);
  Real distance = log_one_plus(moderate_quotient(2 * chance.inner, chance.outer));
  return mul_add(with_sign_of(attempt->word[slot], distance), parameter[1], parameter[0]);
}
FOR_NUMBERS_AND_MATRICES(logistic, sample_logistic, .tag = 20, ONE_WORD_A_VALUE)

#endif
