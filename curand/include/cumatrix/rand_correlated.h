/* The multivariate Gaussian distribution. */
#ifndef CUMATRIX_RAND_CORRELATED_H
#define CUMATRIX_RAND_CORRELATED_H

#include <cumatrix/rand.h>

/* Each row of x = mean + factor z, where z is the next factor->cols standard Gaussians. The rows'
   covariance is factor factor^T, so cu_factor_covariance gives a factor; any matrix with a
   row for each column of x will do. `mean` may be NULL, for zeros.

   z is the same on every device, but the product may differ in the last bits. */
CUMATRIX_API CuStatus cu_rand_correlated_gaussian(CuRand *rng, const CuMatrix *x,
                                                  const CuVector *mean, const CuMatrix *factor);

#endif
