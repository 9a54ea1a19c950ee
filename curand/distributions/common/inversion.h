/* What the distributions that are drawn by inversion share. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_INVERSION_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_INVERSION_H

#include "curand/distributions/common/define.h"

#define LOCATION_AND_SCALE(X) X(double, loc, 0, CUMATRIX_FINITE) X(double, scale, 1, CUMATRIX_SCALE)

/* Uniform on [-1, 1], and never 0. It has the sign of the word, and all its digits near 0. */
LANE_FN Real signed_unit_from(Word word) {
  return mul_add(real_from_signed(word), splat(2 * WORD_UNIT), splat(WORD_UNIT));
}

/* A symmetric distribution is inverted on one side, and then given a sign. Each of the two chances
   comes straight from the word, so neither loses digits where it is small. */
typedef struct Folded {
  Real inner, outer; /* the chances of a value nearer to the centre, and further from it */
} Folded;

LANE_FN Folded folded_from(Word word) {
  Folded folded = {magnitude(signed_unit_from(word)), magnitude(signed_unit_from(word ^ SIGN_BIT))};
  return folded;
}

/* x, negated if the word is negative. */
LANE_FN Real with_sign_of(Word word, Real x) {
  return real_from_bits(bits_of(x) ^ (word & SIGN_BIT));
}

/* The logarithm of exponential_from(word), which is never 0. It would cancel where the uniform u is
   near 1 / e, so there the exponential is 1 - log(e u), with e u - 1 taken from the word. */
LANE_FN Real log_exponential_from(Word word) {
  const ScalarWord one_over_e = (ScalarWord)(UINT64_C(0x5e2d58d8b3bcdf1a) >> (64 - LANE_BITS));
  Real excess = signed_unit_from(word - one_over_e) * splat(0x1.5bf0a8b145769p+1 / 2);
  Mask central = less(magnitude(excess), splat(0.4));
  Real log = log_near_one(pick(central, excess + 1, unit_from(word)),
                          pick(central, excess, signed_unit_from(word) * splat(0.5)));
  return log_near_one(pick(central, 1 - log, -log), pick(central, -log, -1 - log));
}

#endif
