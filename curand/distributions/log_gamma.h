/* The logarithm of a gamma variate, from the words that gamma.h would take. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_LOG_GAMMA_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_LOG_GAMMA_H

#include "curand/distributions/gamma.h"

DISTRIBUTION(log_gamma, CONTINUOUS, GAMMA_PARAMETERS, no_further_rules,
             {{0.01, 1}, -100.5608855, 100.0081057})

typedef struct LogGamma {
  Gamma gamma;
  Real log_centre, least;
} LogGamma;

LANE_FN LogGamma log_gamma_setup(Real shape, Real scale) {
  Gamma gamma = gamma_setup(shape, splat(1));
  Real lift = pick(less(scale, splat(SCALAR_MIN)), splat(FRACTION_UNITS), splat(1));
  /* The sum of logarithms has the range, but would cancel for a scale near 1 / shape. */
  Real sum = logarithm(gamma.d) + (logarithm(scale * lift) - logarithm(lift));
  Mask moderate = less(magnitude(sum), splat(MODERATE_EXP_LIMIT));
  Mask of_zero = equal(shape, splat(0)) | equal(scale, splat(0));
  Real log_centre = pick(moderate, logarithm(gamma.d * scale), sum);
  LogGamma log_gamma = {gamma, pick(of_zero, splat(-INFINITY), log_centre),
                        pick(of_zero, splat(-INFINITY), splat(-SCALAR_MAX))};
  return log_gamma;
}

LANE_FN Real sample_log_gamma(const LogGamma *log, Attempt *attempt, int slot) {
  GammaProposal proposal = propose_gamma(&log->gamma, gamma_input(attempt, slot), true);
  Real unboosted = mul_add(log_one_plus(proposal.t), splat(3), log->log_centre);
  attempt->accepted = proposal.accepted;
  return maximum(mul_add(-proposal.remainder, log->gamma.boost, unboosted), log->least);
}
SAMPLER(sample_log_gamma, LogGamma, GAMMA_WORDS, .retry = RETRY_NEXT_ATTEMPT)

LANE_FN void choose_log_gamma(const double *parameter, Choice *choice) {
  USE(choice, sample_log_gamma, log_gamma_setup(real_of(parameter[0]), real_of(parameter[1])));
}
FOR_NUMBERS(log_gamma, choose_log_gamma)

LANE_FN Real sample_any_log_gamma(const Real *parameter, Attempt *attempt, int slot) {
  LogGamma log = log_gamma_setup(parameter[0], parameter[1]);
  return sample_log_gamma(&log, attempt, slot);
}
FOR_MATRICES(log_gamma, sample_any_log_gamma, GAMMA_WORDS, .retry = RETRY_NEXT_ATTEMPT)

#endif
