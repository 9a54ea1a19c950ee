/* Density x^(shape - 1) exp(-x / scale) / (Gamma(shape) scale^shape).

   Marsaglia and Tsang, "A simple method for generating gamma variables", 2000. With
   d = shape - 1/3 and t a Gaussian of variance 1 / 9d, the proposal d (1 + t)^3 is accepted if an
   exponential E exceeds the cost 3d (t - t^2/2 + t^3/3 - log(1 + t)).

   A shape below 1 draws for shape + 1 and multiplies by U^(1 / shape), which the paper calls the
   boost. What is left of E above the cost is again exponential and independent, so it serves as
   -log U. Two logarithms and an exponential still take half of the time.

   Words 0 and 1 give two Gaussians, and words 2 and 3 their exponentials. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_GAMMA_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_GAMMA_H

#include "curand/distributions/common/define.h"

#define GAMMA_PARAMETERS(X)                                                                        \
  X(double, shape, NO_DEFAULT, CUMATRIX_NOT_NEGATIVE) X(double, scale, 1, CUMATRIX_NOT_NEGATIVE)

/* Below shape 1 the proposal is larger than the value, and must not overflow. */
LANE_FN void gamma_rules(Check *check, const Real *parameter) {
  Real shape = parameter[0], scale = parameter[1], largest = largest_stored(check);
  forbid(check, less(largest, as_stored(check, shape * scale)), "shape * scale would overflow");
  forbid(check, less(as_stored(check, shape), splat(1)) & less(largest * splat(1.0 / 128), scale),
         "below shape 1, a scale over 1/128 of the type's largest number would overflow");
}

DISTRIBUTION(gamma, CONTINUOUS, GAMMA_PARAMETERS, gamma_rules, {{2, 1}, 2, 1.414213562},
             {{0.3, 1}, 0.3, 0.5477225575})

#define GAMMA_WORDS .tag = 5, .values = 2, .words = 4, .gaussian_pairs = 1

typedef struct Gamma {
  Real d;
  Real spread;  /* t for each unit of radius */
  Real squeeze; /* 3d/4 */
  Real centre;  /* the value at t = 0 */
  Real boost;   /* 1 / shape for a shape below 1, or else 0 */
} Gamma;

LANE_FN Gamma gamma_setup(Real shape, Real scale) {
  Mask small = less(shape, splat(1));
  Real d = shape + pick(small, splat(2.0 / 3), splat(-1.0 / 3));
  Real quarter_root = moderate_root(d * splat(1.0 / 16)); /* d itself may be too large for that */
  Real boost = minimum(1 / magnitude(shape), splat(SCALAR_MAX)); /* shape may be -0 */
  Gamma gamma = {d, moderate_quotient(splat(SQRT_2 / 12), quarter_root), d * splat(0.75), d * scale,
                 pick(small, boost, splat(0))};
  return gamma;
}

/* A slot's part of the attempt. Call it before any branch, so both slots share the common work. */
typedef struct GammaInput {
  Real radius, along;
  Word word;
} GammaInput;

LANE_FN GammaInput gamma_input(const Attempt *attempt, int slot) {
  GammaInput input = {RADIUS_IN_SLOT(attempt, slot), ALONG_IN_SLOT(attempt, slot),
                      attempt->word[2 + slot]};
  return input;
}

typedef struct GammaProposal {
  Real t, remainder; /* the remainder is E less the cost */
  Mask accepted;
} GammaProposal;

LANE_FN GammaProposal propose_gamma_without_squeeze(const Gamma *gamma, GammaInput input) {
  Real t = input.radius * gamma->spread * input.along;
  Real series = mul_add(mul_add(t, splat(1.0 / 3), splat(-0.5)), t * t, t);
  Real third_of_cost = gamma->d * (series - log_one_plus(t));
  Real remainder = mul_add(third_of_cost, splat(-3), exponential_from(input.word));
  Mask accepted = less(splat(-1), t) & less(splat(0), remainder);
  GammaProposal proposal = {t, remainder, accepted};
  return proposal;
}

/* The cost is 3d times the integral of s^3 / (1 + s) from 0 to t. The chord of 1 / (1 + s) bounds
   it by (3d/4) t^4 (1 + t/5) / (1 + t), and E is at least the uniform 1 - exp(-E). That squeeze
   leaves undecided little more than is rejected. Without `full_test`, no logarithm is computed. */
LANE_FN GammaProposal propose_gamma(const Gamma *gamma, GammaInput input, bool full_test) {
  GammaProposal proposal = propose_gamma_without_squeeze(gamma, input);
  Real t = proposal.t, square = t * t;
  Real uniform = mul_add(real_from_word(input.word), splat(-WORD_UNIT), splat(1));
  Real bound = square * square * mul_add(gamma->squeeze * splat(0.2), t, gamma->squeeze);
  Mask squeezed = less(bound, mul_add(uniform, t, uniform));
  proposal.accepted =
      full_test ? (squeezed & equal(gamma->boost, splat(0))) | proposal.accepted : squeezed;
  return proposal;
}

/* centre (1 + t)^3, without rounding 1 + t. */
LANE_FN Real unboosted_gamma(const Gamma *gamma, GammaProposal proposal) {
  Real t = proposal.t, once = mul_add(gamma->centre, t, gamma->centre);
  Real twice = mul_add(once, t, once);
  return mul_add(twice, t, twice);
}

LANE_FN Real boosted_gamma(const Gamma *gamma, GammaProposal proposal) {
  Real x = unboosted_gamma(gamma, proposal), log_boost = -proposal.remainder * gamma->boost;
  /* scaled_exp clamps its exponent here, where a huge x would still leave a nonzero result. Moving
     a factor from the exponent into x takes the largest one all the way to 0. */
  Mask clamped = less(log_boost, splat(-2 * MODERATE_EXP_LIMIT));
  return scaled_exp(pick(clamped, x * splat(0x1p-64), x),
                    pick(clamped, log_boost + splat(64 * LN_2), log_boost));
}

LANE_FN Real sample_gamma(const Gamma *gamma, Attempt *attempt, int slot) {
  GammaProposal proposal = propose_gamma(gamma, gamma_input(attempt, slot), attempt->full_test);
  attempt->accepted = proposal.accepted;
  return unboosted_gamma(gamma, proposal);
}
SAMPLER(sample_gamma, Gamma, GAMMA_WORDS, .retry = RETRY_FULL_TEST)

LANE_FN Real sample_small_gamma(const Gamma *gamma, Attempt *attempt, int slot) {
  GammaProposal proposal = propose_gamma_without_squeeze(gamma, gamma_input(attempt, slot));
  attempt->accepted = proposal.accepted;
  return boosted_gamma(gamma, proposal);
}
SAMPLER(sample_small_gamma, Gamma, GAMMA_WORDS, .retry = RETRY_NEXT_ATTEMPT)

LANE_FN void choose_gamma(const double *parameter, Choice *choice) {
  Gamma gamma = gamma_setup(real_of(parameter[0]), real_of(parameter[1]));
  if ((Scalar)parameter[0] < 1)
    USE(choice, sample_small_gamma, gamma);
  else
    USE(choice, sample_gamma, gamma);
}
FOR_NUMBERS(gamma, choose_gamma)

LANE_FN Real sample_any_gamma(const Real *parameter, Attempt *attempt, int slot) {
  GammaInput input = gamma_input(attempt, slot);
  if (mask_bits(less(parameter[0], splat(1)))) {
    Gamma gamma = gamma_setup(parameter[0], parameter[1]);
    GammaProposal proposal = propose_gamma(&gamma, input, true);
    attempt->accepted = proposal.accepted;
    return boosted_gamma(&gamma, proposal);
  }
  Gamma gamma = gamma_setup(parameter[0], parameter[1]); /* here the boost's division is dropped */
  return sample_gamma(&gamma, attempt, slot);
}
FOR_MATRICES(gamma, sample_any_gamma, GAMMA_WORDS, .retry = RETRY_FULL_TEST)

#endif
