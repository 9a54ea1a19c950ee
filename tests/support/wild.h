/* Parameters from the whole range of double, with many of the hard kinds. */
#ifndef CUMATRIX_TESTS_SUPPORT_WILD_H
#define CUMATRIX_TESTS_SUPPORT_WILD_H

#include "tests/support/harness.h"
#include <math.h>

static inline double wild_magnitude(void) {
  switch (random_below(8)) {
  case 0:
    return exp2(random_between(-1080, 1030));
  case 1:
    return exp2(random_between(-152, 130));
  case 2: /* significands of nearly all ones or all zeros are the hardest to divide by */
    return ldexp(1 + (double)(random_below(7) - 3) * (random_below(2) ? 0x1p-24 : 0x1p-53),
                 (int)random_below(120) - 60);
  case 3:
    return 1 - exp2(random_between(-55, 0));
  case 4:
    return exp2(random_between(-12, 12));
  case 5:
    return random_between(0, 1);
  default:
    return floor(exp2(random_between(-1, 54)));
  }
}

#endif
