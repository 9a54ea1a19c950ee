/* The factor of a covariance matrix, for cu_rand_correlated_gaussian. */
#ifndef CUMATRIX_COVARIANCE_H
#define CUMATRIX_COVARIANCE_H

#include <cumatrix/matrix.h>

/* Replaces a symmetric positive semidefinite matrix, of any rank and scales, by an F with
   F F^T = a. F has the same bits on every machine and device. If a is positive definite beyond its
   rounding errors, F is its Cholesky factor. The columns of F from *rank on are zeros; `rank` may
   be NULL.

   A matrix that is no covariance gets CUMATRIX_NOT_POSITIVE_DEFINITE, and is unchanged. The work is
   done on the host, so it waits for the GPU. */
CUMATRIX_API CuStatus cu_factor_covariance(const CuMatrix *a, int64_t *rank);

#endif
