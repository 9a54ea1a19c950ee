/* Matrices that last for one call. */
#ifndef CUMATRIX_BLAS_TEMPORARY_H
#define CUMATRIX_BLAS_TEMPORARY_H

#include <cumatrix/matrix.h>

/* Declares a matrix that is freed on every return. */
#define TEMPORARY(name) CuMatrix name __attribute__((cleanup(cu_matrix_free))) = {0}

/* Allocates a packed matrix with the type and device of `like`. */
static inline CuStatus allocate_like(CuMatrix *m, int64_t rows, int64_t cols,
                                     const CuMatrix *like) {
  return cu_matrix_init_on(m, rows, cols, like->type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED,
                           like->device);
}

#endif
