/* What the Poisson and binomial samplers share. They run on doubles, with two words an attempt.
   Small means are drawn by searching the cumulative mass; the others by transformed rejection
   (Hormann, 1993), under a hat function that both set up from the standard deviation. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_COUNTS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_COUNTS_H

#include "curand/distributions/common/define.h"

enum {
  LARGEST_TABLED_VARIANCE = 1 << 15, /* up to here, at most 4096 values have any mass in a table */
  LARGEST_TABLED_REACH = 2000,       /* from the mode */
  LEAST_HAT_MEAN = 10,
  LONGEST_SEARCH = 64 /* with a mean under 10, the mass beyond is below 10^-30 */
};

#define COUNT_WORDS .values = 1, .words = 2, .retry = RETRY_FULL_TEST, .arithmetic = IN_DOUBLE

/* log k! less its Stirling approximation (k + 1/2) log(k + 1) - (k + 1) + log(2 pi) / 2. */
LANE_FN Real stirling_error(Real k) {
  Real r = moderate_reciprocal(k + 1), square = r * r;
  Real series = mul_add(splat(1.0 / 1188), square, splat(-1.0 / 1680));
  series = mul_add(mul_add(series, square, splat(1.0 / 1260)), square, splat(-1.0 / 360));
  series = mul_add(series, square, splat(1.0 / 12)) * r;
  Mask tabled = less(k, splat(COUNT_OF(stirling_errors)));
  if (!mask_bits(tabled))
    return series;
  Word index = bits_of(k + splat(INTEGER_SHIFTER)) & (COUNT_OF(stirling_errors) - 1);
  return pick(tabled, real_from_bits(gather((const ScalarWord *)stirling_errors, index)), series);
}

/* Inversion, for masses with f(k) / f(k - 1) = rate (chances - drop (k - 1)) / k. Carrying both
   sides times k! spares the division. Rounding can leave a uniform above the total mass; that
   attempt is rejected. Lanes that are not `wanted` keep `count` and their acceptance. */
LANE_FN Real search_counts(Attempt *attempt, Mask wanted, Real count, Real mass_at_0, Real rate,
                           Real chances, Scalar drop) {
  Real left = unit_from(attempt->word[0]), mass = mass_at_0, k = splat(0);
  Mask searching = less(mass, left) & wanted;
  count = pick(wanted, k, count);
  for (int step = 0; step < LONGEST_SEARCH && mask_bits(searching); step++) {
    k += 1;
    count = pick(searching, k, count);
    left = (left - mass) * k;
    mass *= rate * chances;
    chances -= drop;
    searching &= less(mass, left);
  }
  attempt->accepted = (wanted & inverse(searching)) | (inverse(wanted) & attempt->accepted);
  return count;
}

typedef struct Hat {
  Real a, b;
  Real integer, fraction; /* the centre, in two parts so that large ones round no count */
  Real top, dip, span;    /* the middle needs no test below the height top - dip / span */
} Hat;

typedef struct HatPoint {
  Real count, uniform, slope;
  Mask squeezed;
} HatPoint;

/* The point lies at height uniform / slope, in units that each distribution sets. */
LANE_FN HatPoint hat_point(const Hat *hat, const Attempt *attempt) {
  Real u = unit_from(attempt->word[0]) - splat(0.5), uniform = unit_from(attempt->word[1]);
  Real edge = splat(0.5) - magnitude(u) + splat(0x1p-100), r = moderate_reciprocal(edge);
  Real offset = mul_add(mul_add(hat->a + hat->a, r, hat->b), u, hat->fraction);
  Mask squeezed =
      less_equal(splat(0.07), edge) & less_equal(hat->dip, (hat->top - uniform) * hat->span);
  HatPoint point = {hat->integer + round_down(offset), uniform, mul_add(hat->a * r, r, hat->b),
                    squeezed};
  return point;
}

/* `log_mass` is that of the point's count, in units of which the hat is `height` high. */
LANE_FN Mask lies_under(HatPoint point, Real height, Real log_mass) {
  return less_equal(splat(0), point.count) & less(splat(-MODERATE_EXP_LIMIT), log_mass) &
         less_equal(point.uniform * height, point.slope * moderate_exp(log_mass));
}

#endif
