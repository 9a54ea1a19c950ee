/* A Poisson variate whose rate is itself drawn, in the same attempt.

   A rejection draws the rate again too, so rates that are rejected less often would come up too
   often. Here every rate is accepted with the same chance, which is a little below PTRS's least. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_POISSON_STAGE_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_POISSON_STAGE_H

#include "curand/distributions/poisson.h"

#define POISSON_STAGE_AREA 1.345 /* under the hat, where that under the masses is 1 */

/* Raises the hat to that area, and lowers the squeeze in proportion. */
LANE_FN Poisson poisson_stage_setup(Real lambda) {
  Poisson poisson = poisson_setup(lambda);
  Real height = moderate_root(lambda) * square_root(splat(TWO_PI)) * splat(POISSON_STAGE_AREA);
  Real share = moderate_quotient(poisson.height, height);
  poisson.hat.top *= share;
  poisson.hat.dip *= share;
  poisson.height = height;
  return poisson;
}

/* Always makes the full test. The rate is from 0 to 2^64. */
LANE_FN Real poisson_stage(Real lambda, Word first, Word second, Mask *accepted) {
  Attempt own;
  own.word[0] = first;
  own.word[1] = second;
  own.full_test = true;
  own.accepted = all_lanes();
  Mask small = less(lambda, splat(LEAST_HAT_MEAN));
  Real count = splat(0);
  if (mask_bits(inverse(small))) {
    Poisson poisson = poisson_stage_setup(maximum(lambda, splat(LEAST_HAT_MEAN)));
    count = poisson_under_hat(&poisson, &own);
  }
  Mask thinned = small & less(splat(1 / POISSON_STAGE_AREA), unit_from(second));
  Mask searched = small & inverse(thinned);
  if (mask_bits(searched))
    count = search_counts(&own, searched, count, moderate_exp(-lambda), lambda, splat(1), 0);
  *accepted = own.accepted & inverse(thinned);
  return count;
}

#endif
