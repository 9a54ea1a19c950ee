/* Distribution function exp(-exp(-(x - loc) / scale)), by inversion (Devroye, "Non-uniform random
   variate generation", 1986, section II.2). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_GUMBEL_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_GUMBEL_H

#include "curand/distributions/common/inversion.h"

DISTRIBUTION(gumbel, CONTINUOUS, LOCATION_AND_SCALE, no_further_rules,
             {{0, 1}, 0.5772156649, 1.28254983})

LANE_FN Real sample_gumbel(const Real *parameter, Attempt *attempt, int slot) {
  return mul_add(-log_exponential_from(attempt->word[slot]), parameter[1], parameter[0]);
}
FOR_NUMBERS_AND_MATRICES(gumbel, sample_gumbel, .tag = 19, ONE_WORD_A_VALUE)

#endif
