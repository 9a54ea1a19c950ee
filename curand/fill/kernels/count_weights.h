/* Weighs the values of a CountDistribution on the CPU, by the ratios of neighbouring masses. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_COUNT_WEIGHTS_H
#define CUMATRIX_CURAND_FILL_KERNELS_COUNT_WEIGHTS_H

#include "base/integers.h"
#include "cumatrix/kernels/transpose.h"
#include "curand/fill/alias_table.h"

/* A weight is the last of the stride before, times the product of its own stride's ratios so far.
   That order of rounding is part of the stream. */
enum { STRIDE = 8, STRIDE_VECTORS = STRIDE / LANES, SPAN = LANES * STRIDE };
_Static_assert(COUNT_REACH % SPAN == 0, "the lanes' strides must not pass the reach");

/* Beside the mode's weight of 1, less than this rounds to no mass in a table. */
static const double NEGLIGIBLE = 0x1p-63;

/* Where a stride's i-th value lies in memory, when they are taken by `step`. */
LANE_FN int place_of(int i, int step) {
  return step > 0 ? i : STRIDE - 1 - i;
}

/* The running products of each lane's stride, whose first ratio is between k - 1 and k. */
LANE_FN void multiply_ratios(CountDistribution counts, Real k, int step, Real *product) {
  Real so_far = splat(1);
  UNROLL
  for (int i = 0; i < STRIDE; i++) {
    const Real top = k + (double)(step * i);
    const Real growth =
        counts.trials == INFINITY ? splat(counts.rate) : counts.rate * (counts.trials - (top - 1));
    so_far *= step > 0 ? growth / top : top / growth;
    product[place_of(i, step)] = so_far;
  }
}

/* Goes from the mode by `step`, 1 or -1, and returns how many weights matter, up to `most`. */
LANE_FN int64_t weigh_side(CountDistribution counts, double *at_mode, int step, int64_t most) {
  const Real offsets = real_from_word(lane_numbers()) * (double)(step * STRIDE);
  int64_t done = 0;
  for (double weight = 1; done < most && weight >= NEGLIGIBLE;) {
    Real product[STRIDE];
    double whole[LANES];
    multiply_ratios(counts, offsets + (double)(counts.mode + step * done + (step > 0)), step,
                    product);
    store(whole, product[place_of(STRIDE - 1, step)]);
    UNROLL
    for (int v = 0; v < STRIDE_VECTORS; v++)
      transpose_square(product + v * LANES);
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
      double *stride = step > 0 ? at_mode + done + 1 : at_mode - done - STRIDE;
      UNROLL
      for (int v = 0; v < STRIDE_VECTORS; v++)
        store(stride + v * LANES, weight * product[v * LANES + lane]);
      weight *= whole[lane];
      done += STRIDE;
      if (weight < NEGLIGIBLE)
        break;
    }
  }
  for (done = smaller(done, most); at_mode[step * done] < NEGLIGIBLE;)
    done--;
  return done;
}

static void weigh_counts(const CountDistribution *counts, double *at_mode, int64_t *below,
                         int64_t *above) {
  double furthest = COUNT_REACH - STRIDE,
         to_last = counts->trials < 0 ? furthest : counts->trials - (double)counts->mode;
  *at_mode = 1;
  *below = weigh_side(*counts, at_mode, -1, smaller(counts->mode, COUNT_REACH));
  *above = 1 + weigh_side(*counts, at_mode, 1, (int64_t)(to_last < furthest ? to_last : furthest));
}

#endif
