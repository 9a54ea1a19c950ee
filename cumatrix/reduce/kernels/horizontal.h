/* Combines the lanes of a vector on the host. */
#ifndef CUMATRIX_REDUCE_KERNELS_HORIZONTAL_H
#define CUMATRIX_REDUCE_KERNELS_HORIZONTAL_H

#include "base/lanes/lanes.h"

/* LARGEST_OR_NAN is only for numbers whose sign bits are clear. */
typedef enum Combination { ADDED, LARGEST, LARGEST_OR_NAN } Combination;

/* Combines lanes 0 and 1, 2 and 3, ... of a followed by b. */
LANE_FN Real combine_neighbours(Combination how, Real a, Real b) {
  unzip(a, b, &a, &b);
  return how == ADDED ? a + b : how == LARGEST ? maximum(a, b) : larger_or_nan(a, b);
}

/* Every lane gets the result. */
LANE_FN Real combine_lanes(Combination how, Real x) {
  UNROLL
  for (int distinct = LANES; distinct > 1; distinct /= 2)
    x = combine_neighbours(how, x, x);
  return x;
}

/* Lane i gets the result for x[i], which costs far less than combine_lanes on each. */
LANE_FN Real combine_each(Combination how, const Real x[LANES]) {
  Real tree[2 * LANES]; /* the children of node i are 2 i and 2 i + 1 */
  UNROLL
  for (int i = 2 * LANES - 1; i > 0; i--)
    tree[i] = i >= LANES ? x[i - LANES] : combine_neighbours(how, tree[2 * i], tree[2 * i + 1]);
  return tree[1];
}

LANE_FN Scalar first_lane(Real x) {
  Scalar first;
  memcpy(&first, &x, sizeof first);
  return first;
}

#endif
