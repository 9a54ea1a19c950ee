/* The gamma distribution of shape df / 2 and scale 2. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_CHI_SQUARE_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_CHI_SQUARE_H

#include "curand/distributions/gamma.h"

#define CHI_SQUARE_PARAMETERS(X) X(double, df, NO_DEFAULT, CUMATRIX_NOT_NEGATIVE)

LANE_FN void chi_square_rules(Check *check, const Real *df) {
  require_half_range(check, *df);
}

DISTRIBUTION(chi_square, CONTINUOUS, CHI_SQUARE_PARAMETERS, chi_square_rules, {{5}, 5, 3.16227766})

LANE_FN void choose_chi_square(const double *df, Choice *choice) {
  const double gamma[] = {*df / 2, 2};
  choose_gamma(gamma, choice);
}
FOR_NUMBERS(chi_square, choose_chi_square)

LANE_FN Real sample_chi_square(const Real *df, Attempt *attempt, int slot) {
  const Real gamma[] = {*df * splat(0.5), splat(2)};
  return sample_any_gamma(gamma, attempt, slot);
}
FOR_MATRICES(chi_square, sample_chi_square, GAMMA_WORDS, .retry = RETRY_FULL_TEST)

#endif
