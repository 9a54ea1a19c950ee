/* The calls of blas.h, on many small matrices at once.

   Each argument is `count` matrices of one shape, one below another: 32 matrices of 8 x 8 are a
   view of 256 x 8. On a GPU, no call waits, and small matrices take one launch. */
#ifndef CUMATRIX_BATCHED_H
#define CUMATRIX_BATCHED_H

#include <cumatrix/blas.h>

CUMATRIX_API CuStatus cu_add_mat_mat_batched(const CuMatrix *c, double alpha, const CuMatrix *a,
                                             CuTranspose trans_a, const CuMatrix *b,
                                             CuTranspose trans_b, double beta, int64_t count);

/* A matrix that is not positive definite, or not finite, becomes all NaN. Up to order 64, the
   factors have the same bits on every device. */
CUMATRIX_API CuStatus cu_cholesky_batched(const CuMatrix *a, int64_t count);

CUMATRIX_API CuStatus cu_triangular_solve_batched(const CuMatrix *b, CuSide side,
                                                  const CuMatrix *lower, CuTranspose trans,
                                                  int64_t count);

#ifndef CUMATRIX_NO_GENERICS
#define cu_add_mat_mat_batched(c, alpha, a, trans_a, b, ...)                                       \
  cu_add_mat_mat_batched(CUMATRIX_ANY(c), alpha, CUMATRIX_ANY(a), trans_a, CUMATRIX_ANY(b),        \
                         __VA_ARGS__)
#define cu_triangular_solve_batched(b, ...)                                                        \
  cu_triangular_solve_batched(CUMATRIX_ANY(b), __VA_ARGS__)
#endif

#endif
