/* Mass Gamma(n + k) / (k! Gamma(n)) p^n (1 - p)^k: the failures before success number n.

   Parameters that all elements share take an alias table, unless the counts spread too far. Those
   by element search the masses, with word 1, where the counts are small. The rest are a Poisson
   variate whose rate is a gamma variate of shape n and scale (1 - p) / p (Devroye, "Non-uniform
   random variate generation", 1986, X.4.7). Words 0 to 2 give the rate, and words 3 and 4 the
   count. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_NEGATIVE_BINOMIAL_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_NEGATIVE_BINOMIAL_H

#include "curand/distributions/common/poisson_stage.h"
#include "curand/distributions/common/search.h"
#include "curand/distributions/common/unbounded.h"
#include "curand/distributions/gamma.h"

#define NEGATIVE_BINOMIAL_PARAMETERS(X)                                                            \
  X(double, n, NO_DEFAULT, CUMATRIX_POSITIVE) X(double, p, 0.5, CUMATRIX_PROBABILITY)

LANE_FN void negative_binomial_rules(Check *check, const Real *parameter) {
  Real n = parameter[0], p = parameter[1];
  forbid(check, equal(p, splat(0)), "p must be above 0");
  forbid(check, less(p * splat(COUNT_CEILING), (1 - p) * mul_add(square_root(n), splat(10), n)),
         "n is too large or p too small: (n + 10 sqrt(n)) (1 - p) / p can be at most 2^63");
}

DISTRIBUTION(negative_binomial, UNBOUNDED_COUNT, NEGATIVE_BINOMIAL_PARAMETERS,
             negative_binomial_rules, {{5, 0.4}, 7.5, 4.330127019}, {{20, 0.1}, 180, 42.42640687})

enum { LONGEST_FAILURE_SEARCH = 1024 }; /* where it searches, the mass beyond is below 10^-25 */

/* Whether the tail falls fast, and the mean plus two standard deviations is at most 64. */
LANE_FN Mask has_few_failures(Real n, Real p) {
  Real nq = n * (1 - p), room = mul_add(p, splat(64), -nq);
  return less_equal(splat(1.0 / 16), p) & less_equal(splat(0), room) &
         less_equal(4 * nq, room * room);
}

typedef struct FewFailures {
  Real mass_at_0, nq, q;
} FewFailures;

LANE_FN FewFailures few_failures_setup(Real n, Real p) {
  FewFailures few = {moderate_exp(n * logarithm(p)), n * (1 - p), 1 - p};
  return few;
}

/* f(k) / f(k - 1) = (n + k - 1) q / k */
LANE_FN Real search_failures(const FewFailures *few, Attempt *attempt, Mask wanted, Real count) {
  MassSearch search = start_search(attempt->word[1], few->mass_at_0, wanted);
  Real k = splat(0);
  for (int step = 1; step <= LONGEST_FAILURE_SEARCH && mask_bits(search.open); step++) {
    Real numerator = mul_add(k, few->q, few->nq);
    k += 1;
    search_next(&search, step, k, numerator, k);
  }
  return end_search(&search, attempt, wanted, count);
}

#define GAMMA_POISSON_WORDS                                                                        \
  .tag = 41, .values = 1, .words = 6, .gaussian_pairs = 1, .retry = RETRY_NEXT_ATTEMPT,            \
  .arithmetic = IN_DOUBLE, .cpu_unroll = 1

LANE_FN Gamma failure_rate_setup(Real n, Real p) {
  return gamma_setup(n, (1 - p) / p);
}

LANE_FN Real sample_gamma_poisson(const Gamma *gamma, Attempt *attempt, int slot) {
  GammaProposal proposal = propose_gamma(gamma, gamma_input(attempt, slot), true);
  Mask boosted = less(splat(0), gamma->boost);
  Real rate = unboosted_gamma(gamma, proposal);
  if (mask_bits(boosted))
    rate = pick(boosted, boosted_gamma(gamma, proposal), rate);
  rate = pick(proposal.accepted, minimum(rate, splat(2 * COUNT_CEILING)), splat(LEAST_HAT_MEAN));
  Real count = poisson_stage(rate, attempt->word[3], attempt->word[4], &attempt->accepted);
  attempt->accepted &= proposal.accepted;
  return minimum(count, splat(COUNT_CEILING));
}
SAMPLER(sample_gamma_poisson, Gamma, GAMMA_POISSON_WORDS)

/* The count is sub-gamma, with variance n q / p^2 and scale 1 / p. So the mass beyond `reach` from
   the mode is under exp(-50) (Boucheron, Lugosi and Massart, "Concentration inequalities", 2.4). */
LANE_FN void choose_negative_binomial(const double *parameter, Choice *choice) {
  const double n = parameter[0], p = parameter[1], q = 1 - p, reach = (10 * sqrt(n * q) + 51) / p;
  if (reach <= LARGEST_TABLED_REACH)
    USE_COUNT_TABLE(choice, -q, -n, (int64_t)(fmax(n - 1, 0.0) * q / p));
  else
    USE(choice, sample_gamma_poisson, failure_rate_setup(real_of(n), real_of(p)));
}
FOR_NUMBERS_WITH_TABLES(negative_binomial, choose_negative_binomial)

LANE_FN Real sample_any_negative_binomial(const Real *parameter, Attempt *attempt, int slot) {
  Real n = parameter[0], p = parameter[1], count = splat(0);
  Mask small = has_few_failures(n, p);
  attempt->accepted = all_lanes();
  if (mask_bits(inverse(small))) {
    Gamma gamma = failure_rate_setup(n, p);
    count = sample_gamma_poisson(&gamma, attempt, slot);
  }
  if (mask_bits(small)) {
    FewFailures few = few_failures_setup(n, p);
    count = search_failures(&few, attempt, small, count);
  }
  return count;
}
FOR_MATRICES(negative_binomial, sample_any_negative_binomial, GAMMA_POISSON_WORDS)

#endif
