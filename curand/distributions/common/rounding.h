/* Stochastic rounding to half precision: away from zero, with a probability that is the share of
   the way there. The expected result is then the value itself. One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_ROUNDING_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_ROUNDING_H

#include "curand/distributions/common/define.h"

LANE_FN Real sample_rounding(const HalfFormat *half, Attempt *attempt, int slot) {
  const Real x = attempt->operand[0][slot], size = pick(is_finite(x), magnitude(x), splat(0));
  const Real spacing = half_spacing(half, size), steps = size / spacing, whole = round_down(steps);
  const Mask away =
      word_less(short_word(attempt, slot) >> 1, signed_from_real((steps - whole) * splat(0x1p31)));
  const Real rounded = pick(away, whole + 1, whole) * spacing;
  return pick(is_finite(x), real_from_bits(bits_of(rounded) | (bits_of(x) & SIGN_BIT)), x);
}
SAMPLER(sample_rounding, HalfFormat, .tag = 60, .values = 4, .words = BLOCK_WORDS, .operands = 1)

LANE_FN void choose_rounding(const double *field, Choice *choice) {
  USE(choice, sample_rounding, half_format_from(field));
}
FOR_NUMBERS(rounding, choose_rounding)

#endif
