/* The gamma variates whose shares of their row's sum are a Dirichlet variate.

   They are encoded so that none underflows. One below LEAST_PLAIN_GAMMA is stored as its logarithm,
   which is negative, times LOG_UNIT, which keeps that finite for every positive shape. So the
   encoding keeps their order. Shape 0 gives -infinity, and an invalid shape NaN. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_DIRICHLET_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_DIRICHLET_H

#include "curand/distributions/exponential.h"
#include "curand/distributions/gamma.h"

#define LEAST_PLAIN_GAMMA BY_PRECISION(0x1p-64, 0x1p-256)
#define LOG_UNIT BY_PRECISION(0x1p-32, 0x1p-64)

typedef struct EncodedGamma {
  Gamma gamma;
  Real shape;
} EncodedGamma;

LANE_FN Real encode_gamma(const Gamma *gamma, Real shape, GammaProposal proposal) {
  Real unboosted = unboosted_gamma(gamma, proposal), log_boost = -proposal.remainder * gamma->boost;
  Real variate = unboosted * moderate_exp(log_boost);
  Mask tiny =
      less(log_boost, splat(-0.75 * MODERATE_EXP_LIMIT)) | less(variate, splat(LEAST_PLAIN_GAMMA));
  tiny &= proposal.accepted & less(shape, splat(1));
  if (!mask_bits(tiny))
    return variate;
  Real scaled_log_boost = -proposal.remainder * splat(LOG_UNIT) / magnitude(shape);
  return pick(tiny, mul_add(logarithm(unboosted), splat(LOG_UNIT), scaled_log_boost), variate);
}

LANE_FN Real sample_encoded_gamma(const EncodedGamma *setup, Attempt *attempt, int slot) {
  GammaProposal proposal = propose_gamma_without_squeeze(&setup->gamma, gamma_input(attempt, slot));
  attempt->accepted = proposal.accepted;
  return encode_gamma(&setup->gamma, setup->shape, proposal);
}
SAMPLER(sample_encoded_gamma, EncodedGamma, GAMMA_WORDS, .retry = RETRY_NEXT_ATTEMPT)

/* For one alpha that all columns share. */
LANE_FN void choose_dirichlet(const double *alpha, Choice *choice) {
  const double one = 1;
  EncodedGamma setup = {gamma_setup(real_of(*alpha), splat(1)), real_of(*alpha)};
  if ((Scalar)*alpha < 1)
    USE(choice, sample_encoded_gamma, setup);
  else if ((Scalar)*alpha == 1)
    exponential_choose(&one, choice);
  else
    USE(choice, sample_gamma, setup.gamma);
}
FOR_NUMBERS(dirichlet, choose_dirichlet)

LANE_FN Real sample_any_encoded_gamma(const Real *invalid_value, Attempt *attempt, int slot) {
  Check check = start_check(NULL);
  apply_constraint(&check, gamma_parameter(0).constraint, attempt->operand[0][slot]);
  Real shape = pick(check.valid, attempt->operand[0][slot], splat(1));
  GammaInput input = gamma_input(attempt, slot);
  if (mask_bits(less(shape, splat(1)))) {
    Gamma gamma = gamma_setup(shape, splat(1));
    GammaProposal proposal = propose_gamma(&gamma, input, true);
    attempt->accepted = proposal.accepted;
    return pick(check.valid, encode_gamma(&gamma, shape, proposal), *invalid_value);
  }
  Gamma gamma = gamma_setup(shape, splat(1));
  return pick(check.valid, sample_gamma(&gamma, attempt, slot), *invalid_value);
}
SAMPLER(sample_any_encoded_gamma, Real, GAMMA_WORDS, .retry = RETRY_FULL_TEST, .operands = 1)

LANE_FN void choose_dirichlet_each(const double *none, Choice *choice) {
  (void)none;
  USE(choice, sample_any_encoded_gamma, splat(NAN));
}
FOR_NUMBERS(dirichlet_each, choose_dirichlet_each)

#endif
