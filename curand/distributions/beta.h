/* Density x^(a - 1) (1 - x)^(b - 1) / B(a, b), as A / (A + B) for two gamma variates. One attempt
   of gamma.h draws both, and stands only if both are accepted. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_BETA_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_BETA_H

#include "curand/distributions/gamma.h"

#define BETA_PARAMETERS(X)                                                                         \
  X(double, a, NO_DEFAULT, CUMATRIX_NOT_NEGATIVE) X(double, b, NO_DEFAULT, CUMATRIX_NOT_NEGATIVE)

LANE_FN void beta_rules(Check *check, const Real *parameter) {
  forbid(check, equal(parameter[0], splat(0)) & equal(parameter[1], splat(0)),
         "they cannot both be 0");
}

DISTRIBUTION(beta, CONTINUOUS, BETA_PARAMETERS, beta_rules, {{2, 3}, 0.4, 0.2},
             {{0.5, 0.5}, 0.5, 0.3535533906})

#define BETA_WORDS .tag = 6, .values = 1, .words = 4, .gaussian_pairs = 1

typedef struct Beta {
  Gamma a, b;
  /* Each boost as a share of the larger. Subtracting first keeps tiny shapes from inf - inf. */
  Real a_share, b_share, larger_boost;
} Beta;

/* A shape of 0 makes its gamma variate 0, by way of a scale of 0 and no boosts. */
LANE_FN Beta beta_setup(Real a, Real b) {
  /* So small that A + B cannot overflow, nor a boosted B until the quotient rounds to 0. */
  const Real scale = splat(1 / (64 * FRACTION_UNITS)), zero = splat(0), one = splat(1);
  Mask a_is_0 = equal(a, zero), b_is_0 = equal(b, zero);
  a = pick(a_is_0 | b_is_0, one, a);
  b = pick(a_is_0 | b_is_0, one, b);
  Gamma gamma_a = gamma_setup(a, pick(a_is_0, zero, scale));
  Gamma gamma_b = gamma_setup(b, pick(b_is_0, zero, scale));
  Real least = minimum(a, b);
  Beta beta = {gamma_a, gamma_b, pick(less(a, one), least / a, zero),
               pick(less(b, one), least / b, zero), maximum(gamma_a.boost, gamma_b.boost)};
  return beta;
}

typedef struct GammaPair {
  Real a, b;                         /* before their boosts */
  Real log_b_boost, log_boost_ratio; /* the ratio is b's over a's */
} GammaPair;

LANE_FN GammaPair propose_gamma_pair(const Beta *beta, Attempt *attempt, bool full_test) {
  GammaProposal first = propose_gamma(&beta->a, gamma_input(attempt, 0), full_test);
  GammaProposal second = propose_gamma(&beta->b, gamma_input(attempt, 1), full_test);
  Real gap = first.remainder * beta->a_share - second.remainder * beta->b_share;
  GammaPair pair = {unboosted_gamma(&beta->a, first), unboosted_gamma(&beta->b, second),
                    -second.remainder * beta->b.boost, gap * beta->larger_boost};
  attempt->accepted = first.accepted & second.accepted;
  return pair;
}

LANE_FN Real beta_from(const Beta *beta, Attempt *attempt, bool boosted) {
  GammaPair pair = propose_gamma_pair(beta, attempt, boosted || attempt->full_test);
  return pair.a / (pair.a + (boosted ? scaled_exp(pair.b, pair.log_boost_ratio) : pair.b));
}

LANE_FN Real sample_beta(const Beta *beta, Attempt *attempt, int slot) {
  (void)slot;
  return beta_from(beta, attempt, false);
}
SAMPLER(sample_beta, Beta, BETA_WORDS, .retry = RETRY_FULL_TEST)

LANE_FN Real sample_small_beta(const Beta *beta, Attempt *attempt, int slot) {
  (void)slot;
  return beta_from(beta, attempt, true);
}
SAMPLER(sample_small_beta, Beta, BETA_WORDS, .retry = RETRY_NEXT_ATTEMPT)

LANE_FN void choose_beta(const double *parameter, Choice *choice) {
  Beta beta = beta_setup(real_of(parameter[0]), real_of(parameter[1]));
  if (mask_bits(less(splat(0), beta.larger_boost)))
    USE(choice, sample_small_beta, beta);
  else
    USE(choice, sample_beta, beta);
}
FOR_NUMBERS(beta, choose_beta)

LANE_FN Real sample_any_beta(const Real *parameter, Attempt *attempt, int slot) {
  Beta beta = beta_setup(parameter[0], parameter[1]);
  return sample_small_beta(&beta, attempt, slot);
}
FOR_MATRICES(beta, sample_any_beta, BETA_WORDS, .retry = RETRY_NEXT_ATTEMPT)

#endif
