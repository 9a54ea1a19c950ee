/* What the counts with no upper bound share. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_UNBOUNDED_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_UNBOUNDED_H

#include "curand/distributions/common/define.h"

/* They stop here in every type. An integer type then stores its own largest number. */
#define COUNT_CEILING 0x1p63

/* A chance below this gives the same counts as this one, which keeps its logarithm moderate. */
#define LEAST_CHANCE 0x1p-126

/* -log(1 - p), for 0 <= p < 1. */
LANE_FN Real hazard_of(Real p) {
  return -log_one_plus(-maximum(p, splat(LEAST_CHANCE)));
}

/* The trials up to the first success, by inversion. `scale` is 1 over each trial's hazard. */
LANE_FN Real trials_to_success(Word word, Real scale) {
  return minimum(round_down(exponential_from(word) * scale) + 1, splat(COUNT_CEILING));
}

#endif
