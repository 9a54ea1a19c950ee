/* The rule for a parameter whose distribution has a limit both at 0 and at infinity. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_ZERO_TO_INFINITY_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_ZERO_TO_INFINITY_H

#include "curand/distributions/common/define.h"

/* It goes with CUMATRIX_NOT_NAN. */
LANE_FN void require_zero_to_infinity(Check *check, Real x, const char *if_negative) {
  forbid(check, less(x, splat(0)), if_negative);
  require_float_range(check, x, true);
}

#endif
