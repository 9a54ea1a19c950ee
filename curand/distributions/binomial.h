/* Mass C(n, k) p^k (1 - p)^(n - k). Parameters that all elements share take an alias table, unless
   the variance is large. The others take Hormann, "The generation of binomial random variates",
   1993, algorithm BTRS, which counts the rarer outcome. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_BINOMIAL_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_BINOMIAL_H

#include "curand/distributions/common/counts.h"

#define BINOMIAL_PARAMETERS(X)                                                                     \
  X(int64_t, trials, NO_DEFAULT, CUMATRIX_COUNT) X(double, p, 0.5, CUMATRIX_PROBABILITY)

LANE_FN void binomial_rules(Check *check, const Real *parameter) {
  require_count_range(check, parameter[0]);
  keep_within(check, less(splat(0), parameter[0]), splat(0), parameter[0]);
}

DISTRIBUTION(binomial, DISCRETE, BINOMIAL_PARAMETERS, binomial_rules, {{100, 0.3}, 30, 4.582575695},
             {{20, 0.25}, 5, 1.936491673}, {{1e6, 0.5}, 5e5, 500})

typedef struct Binomial {
  Hat hat;
  Real n, p, odds, mode, height;
} Binomial;

LANE_FN Real rarer(Real p) {
  return pick(less(splat(0.5), p), 1 - p, p);
}

LANE_FN Binomial binomial_setup(Real n, Real p) {
  Real rare = rarer(p), mean = n * rare, integer = round_down(mean);
  Real stddev = moderate_root(mean * (1 - rare)), b = mul_add(stddev, splat(2.53), splat(1.15));
  Real a = mul_add(b, splat(0.0248), mul_add(rare, splat(0.01), splat(-0.0873)));
  Binomial binomial = {{a, b, integer, mean - integer + splat(0.5), splat(0.92), splat(4.2), b},
                       n,
                       p,
                       rare / (1 - rare),
                       round_down(mean + rare),
                       mul_add(moderate_reciprocal(b), splat(5.1), splat(2.83)) * stddev};
  return binomial;
}

/* The part of log(to! / from!) that is not (to - from) (log(to + 1) - 1). */
LANE_FN Real factorial_ratio_rest(Real to, Real from) {
  Real r = moderate_reciprocal(from + 1);
  return mul_add(from + splat(0.5), log_near_one((to + 1) * r, (to - from) * r),
                 stirling_error(to) - stirling_error(from));
}

/* log(f(k) / f(mode)), arranged so that nothing of the size of n cancels. */
LANE_FN Real binomial_log_ratio(const Binomial *binomial, Real k) {
  Real n = binomial->n, mode = binomial->mode;
  return (k - mode) * logarithm(moderate_quotient(binomial->odds * (n - k + 1), k + 1)) -
         factorial_ratio_rest(k, mode) - factorial_ratio_rest(n - k, n - mode);
}

LANE_FN Real binomial_under_hat(const Binomial *binomial, Attempt *attempt) {
  HatPoint point = hat_point(&binomial->hat, attempt);
  attempt->accepted = point.squeezed;
  if (attempt->full_test)
    attempt->accepted |=
        less_equal(point.count, binomial->n) &
        lies_under(point, binomial->height, binomial_log_ratio(binomial, point.count));
  return point.count;
}

LANE_FN Real count_successes(const Binomial *binomial, Real rare_count) {
  return pick(less(splat(0.5), binomial->p), binomial->n - rare_count, rare_count);
}

LANE_FN Real sample_binomial(const Binomial *binomial, Attempt *attempt, int slot) {
  (void)slot;
  return count_successes(binomial, binomial_under_hat(binomial, attempt));
}
SAMPLER(sample_binomial, Binomial, .tag = 16, COUNT_WORDS)

LANE_FN Real sample_any_binomial(const Real *parameter, Attempt *attempt, int slot) {
  (void)slot;
  Real n = parameter[0], rare = rarer(parameter[1]), count = splat(0);
  Binomial binomial = binomial_setup(n, parameter[1]);
  Mask small = less(n * rare, splat(LEAST_HAT_MEAN));
  attempt->accepted = all_lanes();
  if (mask_bits(inverse(small)))
    count = binomial_under_hat(&binomial, attempt);
  if (mask_bits(small)) {
    Real mass_at_0 = moderate_exp(n * log_one_plus(-rare));
    count = search_counts(attempt, small, count, mass_at_0, binomial.odds, n, 1);
  }
  return count_successes(&binomial, count);
}
FOR_MATRICES(binomial, sample_any_binomial, .tag = 16, COUNT_WORDS)

/* For a small variance, where the counts are too large for a table's int32. */
LANE_FN Real sample_nearly_all(const Binomial *binomial, Attempt *attempt, int slot) {
  const Real parameter[] = {binomial->n, binomial->p};
  return sample_any_binomial(parameter, attempt, slot);
}
SAMPLER(sample_nearly_all, Binomial, .tag = 16, COUNT_WORDS)

LANE_FN void choose_binomial(const double *parameter, Choice *choice) {
  double n = parameter[0], p = parameter[1];
  if (n * p * (1 - p) > LARGEST_TABLED_VARIANCE)
    USE(choice, sample_binomial, binomial_setup(real_of(n), real_of(p)));
  else if (p > 0.5 && n > INT32_MAX)
    USE(choice, sample_nearly_all, binomial_setup(real_of(n), real_of(p)));
  else
    USE_COUNT_TABLE(choice, p < 1 ? p / (1 - p) : 0x1p200, n, (int64_t)fmin((n + 1) * p, n));
}
FOR_NUMBERS_WITH_TABLES(binomial, choose_binomial)

#endif
