/* The checks of arguments that single calls share with batches and decompositions. */
#ifndef CUMATRIX_BLAS_CHECKS_H
#define CUMATRIX_BLAS_CHECKS_H

#include "cumatrix/blas/routines.h"
#include <cumatrix/blas.h>

static inline CuStatus check_square(const CuMatrix *m, const char *name) {
  REQUIRE(m->rows == m->cols, "%s is %" PRId64 " x %" PRId64 "; it must be square", name, m->rows,
          m->cols);
  return CUMATRIX_OK;
}

INTERNAL CuStatus check_fits_blas(const CuMatrix *m, const char *name);

/* These check all but the shapes. */
INTERNAL CuStatus make_product(const CuMatrix *c, double alpha, const CuMatrix *a,
                               CuTranspose trans_a, const CuMatrix *b, CuTranspose trans_b,
                               double beta, Product *product);
INTERNAL CuStatus make_solve(const CuMatrix *b, CuSide side, const CuMatrix *lower,
                             CuTranspose trans, Solve *solve);

/* The strings name the matrices. */
INTERNAL CuStatus check_product_shapes(const Product *p, const char *c, const char *a,
                                       const char *b);
INTERNAL CuStatus check_solve_shapes(const Solve *s, const char *b, const char *lower);

#endif
