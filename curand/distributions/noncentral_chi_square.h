/* A chi-square variate with df + 2N degrees of freedom, where N is Poisson with mean nonc / 2.

   That is a chi-square variate of df, plus a noncentral one of none (Siegel, "The noncentral
   chi-squared distribution with zero degrees of freedom and testing for uniformity", 1979). N need
   not be drawn. It counts a Poisson process up to time nonc / 2, so it is 0 if the first arrival E
   comes later. Otherwise N - 1 is Poisson with mean nonc / 2 - E, which makes the second variate
   noncentral with two degrees of freedom: (z1 + sqrt(nonc - 2E))^2 + z2^2 for Gaussians z1, z2.

   Words 0 to 2 give the gamma variate, word 3 gives E, and words 4 and 5 the Gaussians. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_NONCENTRAL_CHI_SQUARE_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_NONCENTRAL_CHI_SQUARE_H

#include "curand/distributions/chi_square.h"

#define NONCENTRALITY(X) X(double, nonc, NO_DEFAULT, CUMATRIX_NOT_NEGATIVE)
#define NONCENTRAL_CHI_SQUARE_PARAMETERS(X) CHI_SQUARE_PARAMETERS(X) NONCENTRALITY(X)

LANE_FN void noncentral_chi_square_rules(Check *check, const Real *parameter) {
  require_half_range(check, parameter[0] + parameter[1]);
}

DISTRIBUTION(noncentral_chi_square, CONTINUOUS, NONCENTRAL_CHI_SQUARE_PARAMETERS,
             noncentral_chi_square_rules, {{5, 3}, 8, 4.69041576}, {{0.5, 3}, 3.5, 3.605551275})

/* The variate with no degrees of freedom, from three words. */
LANE_FN Real noncentral_part(Real nonc, const Attempt *attempt, int first_word) {
  Real rest = mul_add(exponential_from(attempt->word[first_word]), splat(-2), nonc);
  Real radius = moderate_root(2 * exponential_from(attempt->word[first_word + 1]));
  Direction direction = direction_from(attempt->word[first_word + 2]);
  Real x = mul_add(radius, direction.along[0], square_root(magnitude(rest)));
  Real y = radius * direction.along[1];
  return pick(less(splat(0), rest), mul_add(x, x, y * y), splat(0));
}

LANE_FN Real sample_noncentral_chi_square(const Real *parameter, Attempt *attempt, int slot) {
  Real part = noncentral_part(parameter[1], attempt, 3);
  return sample_chi_square(parameter, attempt, slot) + part;
}
FOR_NUMBERS_AND_MATRICES(noncentral_chi_square, sample_noncentral_chi_square, .tag = 29,
                         .values = 1, .words = BY_PRECISION(8, 6), .gaussian_pairs = 1,
                         .retry = RETRY_FULL_TEST, .cpu_unroll = 1)

#endif
