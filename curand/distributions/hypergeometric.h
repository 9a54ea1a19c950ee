/* Mass C(ngood, k) C(nbad, nsample - k) / C(ngood + nbad, nsample): the good items in a sample that
   is taken without replacement.

   It counts the rarer kind among the sample or the rest, whichever is smaller. A small mean is
   drawn by searching the masses, with word 0. The others take Stadlober, "The ratio of uniforms
   approach for generating discrete random variates", 1990, algorithm HRUA, with words 0 and 1. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_HYPERGEOMETRIC_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_HYPERGEOMETRIC_H

#include "curand/distributions/binomial.h"
#include "curand/distributions/common/search.h"

#define HYPERGEOMETRIC_PARAMETERS(X)                                                               \
  X(int64_t, ngood, NO_DEFAULT, CUMATRIX_COUNT)                                                    \
  X(int64_t, nbad, NO_DEFAULT, CUMATRIX_COUNT) X(int64_t, nsample, NO_DEFAULT, CUMATRIX_COUNT)

#define POPULATION_LIMIT 1e9

LANE_FN void hypergeometric_rules(Check *check, const Real *parameter) {
  const Real limit = splat(POPULATION_LIMIT);
  forbid(check, less_equal(limit, parameter[0]) | less_equal(limit, parameter[1]),
         "ngood and nbad must each be below 1e9");
  forbid(check, less(parameter[0] + parameter[1], parameter[2]),
         "nsample cannot be above ngood + nbad");
  const Real good = parameter[0], sample = parameter[2], least = sample - parameter[1];
  const Real most = pick(less(good, sample), good, pick(equal(good, good), sample, good));
  require_count_range(check, most);
  keep_within(check, less(least, most), least, most);
}

DISTRIBUTION(hypergeometric, DISCRETE, HYPERGEOMETRIC_PARAMETERS, hypergeometric_rules,
             {{30, 70, 20}, 6, 1.842264746}, {{3000, 7000, 1000}, 300, 13.74841452})

/* The mass is symmetric in the rarer kind's number and the smaller part's, so they are sorted. The
   count k is then from 0 to `lesser`, and f(k) is proportional to
   1 / (k! (lesser - k)! (greater - k)! (rest + k)!). */
typedef struct Hypergeometric {
  Real lesser, greater, rest, mean;
  Real offset, sign; /* the value is offset + sign k */
  Real mass_at_0;    /* for a search */
  Real mode, width;  /* for the ratio of uniforms */
} Hypergeometric;

LANE_FN Mask is_searched(const Hypergeometric *h) {
  return less(h->mean, splat(LEAST_HAT_MEAN));
}

LANE_FN Real hypergeometric_mass_at_0(const Hypergeometric *h, Real total) {
  Real r = moderate_reciprocal(total + 1), others = total - h->greater;
  Real log_share = log_near_one((others + 1) * r, (others - total) * r);
  return moderate_exp(mul_add(h->lesser, log_share,
                              factorial_ratio_rest(others, h->rest) -
                                  factorial_ratio_rest(total, total - h->lesser)));
}

LANE_FN Hypergeometric hypergeometric_setup(const Real *parameter) {
  const Real zero = splat(0), one = splat(1);
  Real good = parameter[0] + zero, bad = parameter[1] + zero,
       sample = parameter[2] + zero; /* no -0 */
  Real total = good + bad, kind = minimum(good, bad), part = minimum(sample, total - sample);
  Real r = moderate_reciprocal(maximum(total, one));
  Mask counts_bad = less(bad, good), counts_left = less(part, sample);
  Real sign = pick(counts_bad, -one, one), good_in_part_at_0 = pick(counts_bad, part, zero);
  Hypergeometric h = {minimum(kind, part),
                      maximum(kind, part),
                      total - kind - part,
                      kind * part * r,
                      pick(counts_left, good - good_in_part_at_0, good_in_part_at_0),
                      pick(counts_left, -sign, sign),
                      zero,
                      zero,
                      zero};
  if (mask_bits(is_searched(&h)))
    h.mass_at_0 = hypergeometric_mass_at_0(&h, total);
  if (mask_bits(inverse(is_searched(&h)))) {
    Real variance =
        moderate_quotient(h.mean * (total - kind) * r * (total - part), maximum(total - 1, one));
    h.mode = round_down(moderate_quotient((kind + 1) * (part + 1), total + 2));
    /* 2 sqrt(2 / e) and 3 - 2 sqrt(3 / e), rounded up */
    h.width = mul_add(moderate_root(variance + splat(0.5)), splat(1.715528), splat(0.898917));
  }
  return h;
}

/* log(f(k) / f(mode)), arranged so that nothing of the size of the population cancels. */
LANE_FN Real hypergeometric_log_ratio(const Hypergeometric *h, Real k) {
  Real mode = h->mode, lesser = h->lesser, greater = h->greater, rest = h->rest;
  Real ratio = moderate_quotient((lesser - k + 1) * (greater - k + 1), (k + 1) * (rest + k + 1));
  return (k - mode) * logarithm(ratio) -
         (factorial_ratio_rest(k, mode) + factorial_ratio_rest(rest + k, rest + mode)) -
         (factorial_ratio_rest(lesser - k, lesser - mode) +
          factorial_ratio_rest(greater - k, greater - mode));
}

LANE_FN Real hypergeometric_by_ratio(const Hypergeometric *h, Attempt *attempt) {
  Real u = unit_from(attempt->word[0]), v = unit_from(attempt->word[1]) - splat(0.5);
  Real proposal = round_down(mul_add(h->width * v, moderate_reciprocal(u), h->mean + splat(0.5)));
  Real k = clamp(proposal, splat(0), h->lesser);
  Real log_ratio = maximum(hypergeometric_log_ratio(h, k), splat(-MODERATE_EXP_LIMIT));
  attempt->accepted = equal(k, proposal) & less_equal(u * u, moderate_exp(log_ratio));
  return k;
}

LANE_FN Real sample_hypergeometric(const Hypergeometric *h, Attempt *attempt, int slot) {
  (void)slot;
  Mask small = is_searched(h);
  Real count = splat(0), k = splat(0);
  attempt->accepted = all_lanes();
  if (mask_bits(inverse(small)))
    count = hypergeometric_by_ratio(h, attempt);
  MassSearch search = start_search(attempt->word[0], h->mass_at_0, small);
  for (int step = 1; step <= LONGEST_SEARCH && mask_bits(search.open); step++) {
    Real numerator = (h->lesser - k) * (h->greater - k);
    k += 1;
    search_next(&search, step, k, numerator, k * (h->rest + k));
  }
  return mul_add(h->sign, end_search(&search, attempt, small, count), h->offset);
}
FOR_BOTH_WITH_SETUP(hypergeometric, Hypergeometric, hypergeometric_setup, sample_hypergeometric,
                    .tag = 42, .values = 1, .words = 2, .retry = RETRY_NEXT_ATTEMPT,
                    .arithmetic = IN_DOUBLE, .cpu_unroll = 1)

#endif
