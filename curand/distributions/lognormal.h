/* The exponential of a Gaussian, which takes its words as gaussian.h does. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_LOGNORMAL_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_LOGNORMAL_H

#include "curand/distributions/common/define.h"

#define LOGNORMAL_PARAMETERS(X)                                                                    \
  X(double, log_mean, 0, CUMATRIX_FINITE) X(double, log_stddev, 1, CUMATRIX_NOT_NEGATIVE)

DISTRIBUTION(lognormal, CONTINUOUS, LOGNORMAL_PARAMETERS, no_further_rules,
             {{0, 0.5}, 1.133148453, 0.6039005332})

/* No Gaussian is this many stddevs from its mean. */
#define GAUSSIAN_REACH BY_PRECISION(6.8, 9.5)

typedef struct Lognormal {
  Real mean, stddev;
} Lognormal;

/* For parameters that cannot overflow or underflow. */
LANE_FN Real sample_lognormal(const Lognormal *log, Attempt *attempt, int slot) {
  return moderate_exp(gaussian_in_slot(attempt, slot, log->mean, log->stddev));
}
SAMPLER(sample_lognormal, Lognormal, .tag = 3, ONE_GAUSSIAN_A_VALUE, .cpu_unroll = 3)

LANE_FN Real sample_extreme_lognormal(const Lognormal *log, Attempt *attempt, int slot) {
  return scaled_exp(splat(1), gaussian_in_slot(attempt, slot, log->mean, log->stddev));
}
SAMPLER(sample_extreme_lognormal, Lognormal, .tag = 3, ONE_GAUSSIAN_A_VALUE)

LANE_FN void choose_lognormal(const double *parameter, Choice *choice) {
  Lognormal log = {real_of(parameter[0]), real_of(parameter[1])};
  if (fabs(parameter[0]) + GAUSSIAN_REACH * parameter[1] <= MODERATE_EXP_LIMIT)
    USE(choice, sample_lognormal, log);
  else
    USE(choice, sample_extreme_lognormal, log);
}
FOR_NUMBERS(lognormal, choose_lognormal)

LANE_FN Real sample_any_lognormal(const Real *parameter, Attempt *attempt, int slot) {
  Real log = gaussian_in_slot(attempt, slot, parameter[0], parameter[1]), x = moderate_exp(log);
  Mask extreme = less(splat(MODERATE_EXP_LIMIT),
                      magnitude(parameter[0]) + splat(GAUSSIAN_REACH) * parameter[1]);
  return mask_bits(extreme) ? pick(extreme, scaled_exp(splat(1), log), x) : x;
}
FOR_MATRICES(lognormal, sample_any_lognormal, .tag = 3, ONE_GAUSSIAN_A_VALUE)

#endif
