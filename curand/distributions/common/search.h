/* Inversion, by adding up the masses from count 0, for distributions that give each mass as a ratio
   to the one before. It serves longer searches than counts.h's, and any ratio. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_SEARCH_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_SEARCH_H

#include "curand/distributions/common/counts.h"

/* Both `left` and `mass` are carried times the product of the denominators, which spares a division
   a step. */
typedef struct MassSearch {
  Real left, mass, count;
  Mask open;
} MassSearch;

/* The uniform is stretched a little past the total mass, and rejected there. So the rounding of the
   first mass, which all the others share, neither cuts the tail nor shifts a probability. */
LANE_FN MassSearch start_search(Word word, Real mass_at_0, Mask wanted) {
  Real left = unit_from(word) * splat(1 + 0x1p-30);
  Mask open = less(mass_at_0, left) & wanted;
  MassSearch search = {left, mass_at_0, splat(0), open};
  return search;
}

/* Goes on to count k, which is `step` as a Real, given f(k) / f(k - 1) as a fraction. */
LANE_FN void search_next(MassSearch *search, int step, Real k, Real numerator, Real denominator) {
  search->count = pick(search->open, k, search->count);
  search->left = (search->left - search->mass) * denominator;
  search->mass *= numerator;
  search->open &= less(search->mass, search->left);
  if (step % 16 == 0) { /* before the products overflow */
    search->left = search->left / magnitude(search->mass);
    search->mass = splat(1);
  }
}

/* Lanes that were not `wanted` keep `count` and their acceptance. */
LANE_FN Real end_search(const MassSearch *search, Attempt *attempt, Mask wanted, Real count) {
  attempt->accepted = (wanted & inverse(search->open)) | (inverse(wanted) & attempt->accepted);
  return pick(wanted, search->count, count);
}

#endif
