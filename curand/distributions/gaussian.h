/* Density exp(-(x - mean)^2 / (2 stddev^2)) / (stddev sqrt(2 pi)). Box and Muller, 1958: each pair
   of words, a radius and a direction, gives two values. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_GAUSSIAN_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_GAUSSIAN_H

#include "curand/distributions/common/define.h"

#define GAUSSIAN_PARAMETERS(X)                                                                     \
  X(double, mean, 0, CUMATRIX_FINITE) X(double, stddev, 1, CUMATRIX_SCALE)

/* The radius is larger than the value, and must not overflow. */
LANE_FN void gaussian_rules(Check *check, const Real *parameter) {
  forbid(check, less(largest_stored(check) * splat(0.125), parameter[1]),
         "a std-dev over an eighth of the type's largest number would overflow");
}

DISTRIBUTION(gaussian, CONTINUOUS, GAUSSIAN_PARAMETERS, gaussian_rules, {{0, 1}, 0, 1})

LANE_FN Real sample_gaussian(const Real *parameter, Attempt *attempt, int slot) {
  return gaussian_in_slot(attempt, slot, parameter[0], parameter[1]);
}
FOR_NUMBERS_AND_MATRICES(gaussian, sample_gaussian, .tag = 2, ONE_GAUSSIAN_A_VALUE)

/* Noise takes its mean from the matrix that it is added to, whatever that holds. */
LANE_FN Real sample_noise(const Real *stddev, Attempt *attempt, int slot) {
  return gaussian_in_slot(attempt, slot, attempt->operand[0][slot], *stddev);
}
SAMPLER(sample_noise, Real, .tag = 2, ONE_GAUSSIAN_A_VALUE, .operands = 1)

LANE_FN void choose_noise(const double *stddev, Choice *choice) {
  USE(choice, sample_noise, real_of(*stddev));
}
FOR_NUMBERS(noise, choose_noise)

#endif
