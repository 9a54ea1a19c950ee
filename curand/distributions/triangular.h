/* A density that rises in a straight line from `left` to `mode`, and falls in one to `right`.

   Stein and Keblis, "A new method to simulate the triangular distribution", 2009. Two uniforms cut
   [0, 1] into three pieces, whose lengths weigh the three parameters. Two words a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_TRIANGULAR_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_TRIANGULAR_H

#include "curand/distributions/common/define.h"

#define TRIANGULAR_PARAMETERS(X)                                                                   \
  X(double, left, NO_DEFAULT, CUMATRIX_FINITE)                                                     \
  X(double, mode, NO_DEFAULT, CUMATRIX_FINITE) X(double, right, NO_DEFAULT, CUMATRIX_FINITE)

LANE_FN void triangular_rules(Check *check, const Real *parameter) {
  Real left = parameter[0], mode = parameter[1], right = parameter[2];
  forbid(check, less(mode, left) | less(right, mode) | less(right, left),
         "left, mode and right must be in that order");
  left = as_stored(check, left);
  right = as_stored(check, right);
  keep_within(check, less(left, right), left, right);
}

DISTRIBUTION(triangular, CONTINUOUS, TRIANGULAR_PARAMETERS, triangular_rules,
             {{0, 1, 4}, 1.666666667, 0.8498365856})

/* Unlike clamp, it gives the same zero on every back end. */
LANE_FN Real nearest_between(Real x, Real least, Real most) {
  return pick(less(x, least), least, pick(less(most, x), most, x));
}

LANE_FN Real sample_triangular(const Real *parameter, Attempt *attempt, int slot) {
  Real left = parameter[0], mode = parameter[1], right = parameter[2];
  Word first = attempt->word[2 * slot], second = attempt->word[2 * slot + 1];
  Word low = pick_word(word_less(first, second), first, second), high = first ^ second ^ low;
  /* Measured from here, no distance overflows, and a narrow interval keeps its digits. */
  Real origin = nearest_between(splat(0), left, right);
  Real distance = (mode - origin) * (real_from_word(high - low) * splat(WORD_UNIT));
  distance = mul_add(left - origin, unit_from(~high), distance);
  distance = mul_add(right - origin, unit_from(low), distance);
  return nearest_between(origin + distance, left, right);
}
FOR_NUMBERS_AND_MATRICES(triangular, sample_triangular, .tag = 25, TWO_WORDS_A_VALUE)

#endif
