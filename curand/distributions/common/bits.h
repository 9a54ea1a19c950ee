/* The engine's words as they are. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_BITS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_BITS_H

#include "curand/distributions/common/define.h"

LANE_FN Real sample_bits(const Real *unused, Attempt *attempt, int slot) {
  (void)unused;
  return real_from_bits(attempt->word[slot]);
}
SAMPLER(sample_bits, Real, .tag = 0, ONE_WORD_A_VALUE, .arithmetic = IN_INT32)

LANE_FN void choose_bits(const double *none, Choice *choice) {
  (void)none;
  USE(choice, sample_bits, splat(0));
}
FOR_NUMBERS(bits, choose_bits)

#endif
