/* The special functions behind the reference distributions, in long double. They share nothing
   with the library, and laws_gsl_test.c checks them against GSL. */
#ifndef CUMATRIX_TESTS_STATISTICS_SPECIAL_H
#define CUMATRIX_TESTS_STATISTICS_SPECIAL_H

typedef long double Wide;

Wide normal_below(Wide z);
Wide normal_density(Wide z);

/* P(Z > z) over the density, for z >= 0. */
Wide normal_mills_ratio(Wide z);

/* P(Z > from + step) / P(Z > from) for from >= 0, however small both are. */
Wide normal_tail_ratio(Wide from, Wide step);

/* The chance that a gamma variate of scale 1 is below x, or above it. */
Wide gamma_below(Wide shape, Wide x);
Wide gamma_above(Wide shape, Wide x);

/* The chance that a beta variate is below x. The caller gives y = 1 - x too, to keep its digits. */
Wide beta_below(Wide a, Wide b, Wide x, Wide y);

#endif
