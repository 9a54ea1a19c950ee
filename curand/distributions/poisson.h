/* Mass lambda^k exp(-lambda) / k!. One rate for all elements takes an alias table, unless it is
   large.

   Rates by element take Hormann, "The transformed rejection method for generating Poisson random
   variables", 1993, algorithm PTRS. At rates under 1500 the paper's hat and squeeze cut the masses
   by up to 0.6%, so its 1.1328 is 1.2 here, and its 3.6224 is 3.72. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_POISSON_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_POISSON_H

#include "curand/distributions/common/counts.h"

#define POISSON_PARAMETERS(X) X(double, lambda, 1, CUMATRIX_NOT_NEGATIVE)

LANE_FN void poisson_rules(Check *check, const Real *lambda) {
  forbid(check, less(check->limits->largest_rate, *lambda),
         "it can be at most 1e15, or 2.147e9 for int32, 62000 for float16, 100 for uint8");
}

DISTRIBUTION(poisson, DISCRETE, POISSON_PARAMETERS, poisson_rules, {{5.5}, 5.5, 2.34520788},
             {{1234.5}, 1234.5, 35.13545218}, {{1e6}, 1e6, 1000})

typedef struct Poisson {
  Hat hat;
  Real lambda, height;
} Poisson;

LANE_FN Poisson poisson_setup(Real lambda) {
  Real stddev = moderate_root(lambda), integer = round_down(lambda);
  Real b = mul_add(stddev, splat(2.53), splat(0.931));
  Real inverse_alpha = splat(1.1239) + moderate_quotient(splat(1.2), b - splat(3.4));
  Poisson poisson = {{mul_add(b, splat(0.02483), splat(-0.059)), b, integer,
                      lambda - integer + splat(0.43), splat(0.9277), splat(3.72), b - 2},
                     lambda,
                     inverse_alpha * stddev * square_root(splat(TWO_PI))};
  return poisson;
}

/* log(mass * sqrt(2 pi lambda)), arranged so that nothing of the size of lambda cancels. */
LANE_FN Real poisson_log_mass(Real lambda, Real k) {
  Real excess = k + 1 - lambda, r = moderate_reciprocal(lambda);
  return mul_add(-(k + splat(0.5)), log_near_one((k + 1) * r, excess * r), excess) -
         stirling_error(k);
}

LANE_FN Real poisson_under_hat(const Poisson *poisson, Attempt *attempt) {
  HatPoint point = hat_point(&poisson->hat, attempt);
  attempt->accepted = point.squeezed;
  if (attempt->full_test)
    attempt->accepted |=
        lies_under(point, poisson->height, poisson_log_mass(poisson->lambda, point.count));
  return point.count;
}

LANE_FN Real sample_any_poisson(const Real *lambda, Attempt *attempt, int slot) {
  (void)slot;
  Mask small = less(*lambda, splat(LEAST_HAT_MEAN));
  Real count = splat(0);
  attempt->accepted = all_lanes();
  if (mask_bits(inverse(small))) {
    Poisson poisson = poisson_setup(pick(small, splat(LEAST_HAT_MEAN), *lambda));
    count = poisson_under_hat(&poisson, attempt);
  }
  if (mask_bits(small))
    count = search_counts(attempt, small, count, moderate_exp(-*lambda), *lambda, splat(1), 0);
  return count;
}
FOR_MATRICES(poisson, sample_any_poisson, .tag = 15, COUNT_WORDS)

/* One rate, too large for a table, allows a far closer hat function. For a Gaussian z, the proposal
   is the integer part of lambda + stddev z + z^2/6 + 1/3, which is the start of Cornish and
   Fisher's expansion. The logarithm of its mass over the hat's density is within about |z| / 2
   stddev of 0, and within `margin` for every z that can be drawn.

   Words 0 and 1 give two Gaussians, and words 2 and 3 accept them. */
typedef struct LargePoisson {
  Real lambda, integer, fraction, stddev, margin;
} LargePoisson;

LANE_FN LargePoisson large_poisson_setup(Real lambda) {
  Real integer = round_down(lambda), stddev = square_root(lambda);
  LargePoisson poisson = {lambda, integer, lambda - integer + splat(1.0 / 3), stddev,
                          splat(5.75) / stddev};
  return poisson;
}

LANE_FN Real large_poisson_count(const LargePoisson *poisson, Real z) {
  Real offset = mul_add(mul_add(z, splat(1.0 / 6), poisson->stddev), z, poisson->fraction);
  return poisson->integer + round_down(offset);
}

/* The chance with which z is accepted. It lies between 1 - 2 margin and 1. */
LANE_FN Real large_poisson_chance(const LargePoisson *poisson, Real z) {
  Real log_mass = poisson_log_mass(poisson->lambda, large_poisson_count(poisson, z));
  Real stretch = mul_add(z, moderate_reciprocal(3 * poisson->stddev), splat(1));
  return stretch * moderate_exp(mul_add(z * splat(0.5), z, log_mass) - poisson->margin);
}

LANE_FN Real sample_large_poisson(const LargePoisson *poisson, Attempt *attempt, int slot) {
  Real z = gaussian_in_slot(attempt, slot, splat(0), splat(1));
  Real uniform = unit_from(attempt->word[2 + slot]);
  attempt->accepted = less_equal(uniform, 1 - 2 * poisson->margin);
  if (attempt->full_test)
    attempt->accepted |= less_equal(uniform, large_poisson_chance(poisson, z));
  return large_poisson_count(poisson, z);
}
SAMPLER(sample_large_poisson, LargePoisson, .tag = 14, .values = 2, .words = 4, .gaussian_pairs = 1,
        .retry = RETRY_FULL_TEST, .arithmetic = IN_DOUBLE)

LANE_FN void choose_poisson(const double *lambda, Choice *choice) {
  if (*lambda <= LARGEST_TABLED_VARIANCE)
    USE_COUNT_TABLE(choice, *lambda, INFINITY, (int64_t)*lambda);
  else
    USE(choice, sample_large_poisson, large_poisson_setup(real_of(*lambda)));
}
FOR_NUMBERS_WITH_TABLES(poisson, choose_poisson)

#endif
