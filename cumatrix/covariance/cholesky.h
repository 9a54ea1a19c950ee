/* Cholesky factorisation on the host, with the same bits on every processor and thread count. */
#ifndef CUMATRIX_COVARIANCE_CHOLESKY_H
#define CUMATRIX_COVARIANCE_CHOLESKY_H

#include "base/linkage.h"
#include <stdbool.h>
#include <stdint.h>

enum { COLUMN_MULTIPLE = 24 }; /* whole tiles of every instruction set, so kernels have no edges */

/* The upper triangle of a symmetric matrix, which becomes U with U^T U = the matrix. What lies
   below the diagonal is scratch. */
typedef struct Triangle {
  double *data;
  int64_t order;
  int64_t padded; /* the length of a row, with zeros up to a multiple of COLUMN_MULTIPLE */
  int64_t stride;
  double *residual;  /* for each column, the diagonal element less the squares of U above it */
  int64_t *variable; /* for each column, its index before pivoting */
} Triangle;

static inline double *triangle_row(const Triangle *t, int64_t row) {
  return t->data + row * t->stride;
}

typedef struct CholeskyKernels {
  /* From rows `begin` to `end`, subtracts the outer products of U's rows `first` to `last`. Both
     ranges are half-open. Each element takes one fused multiply-add for each row of U, in order. */
  void (*subtract_products)(const Triangle *t, int64_t begin, int64_t end, int64_t first,
                            int64_t last);
} CholeskyKernels;

/* These return the rows of U that they have made. */

/* Stops at the first pivot that is not positive. */
INTERNAL int64_t cholesky_in_order(const CholeskyKernels *kernels, const Triangle *t);

/* Takes large pivots first, and stops when none is above `negligible`. */
INTERNAL int64_t cholesky_pivoted(const CholeskyKernels *kernels, const Triangle *t,
                                  double negligible);

#endif
