/* scale or -scale, with equal chances. Each value takes 32 bits in either precision, so float and
   double get the same signs. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_RADEMACHER_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_RADEMACHER_H

#include "curand/distributions/common/define.h"

#define RADEMACHER_PARAMETERS(X) X(double, scale, 1, CUMATRIX_SCALE)

DISTRIBUTION(rademacher, CONTINUOUS, RADEMACHER_PARAMETERS, no_further_rules, {{1}, 0, 1})

LANE_FN Real sample_rademacher(const Real *scale, Attempt *attempt, int slot) {
  return pick(has_bit(short_word(attempt, slot), 1), -*scale, *scale);
}
FOR_NUMBERS_AND_MATRICES(rademacher, sample_rademacher, .tag = 31, .values = 4,
                         .words = BLOCK_WORDS)

#endif
