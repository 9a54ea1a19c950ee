/* A product on the host whose result is known, for use where cmocka cannot assert. */
#ifndef CUMATRIX_TESTS_BLAS_ONES_H
#define CUMATRIX_TESTS_BLAS_ONES_H

#include <cumatrix/cumatrix.h>

enum { ORDER = 200 };

typedef struct Ones {
  double a[ORDER * ORDER], c[ORDER * ORDER];
} Ones;

static inline CuMatrix square_of(double *values) {
  return cu_matrix_wrap(values, ORDER, ORDER, ORDER, CUMATRIX_DOUBLE, CUMATRIX_HOST);
}

/* c starts as -1, and becomes ORDER. */
static inline CuStatus multiply_ones(Ones *ones) {
  CuMatrix a = square_of(ones->a), c = square_of(ones->c);
  for (int i = 0; i < ORDER * ORDER; i++)
    ones->a[i] = 1, ones->c[i] = -1;
  return cu_add_mat_mat(&c, 1, &a, CUMATRIX_NO_TRANS, &a, CUMATRIX_NO_TRANS, 0);
}

static inline bool product_is(const Ones *ones, double expected) {
  for (int i = 0; i < ORDER * ORDER; i++)
    if (ones->c[i] != expected)
      return false;
  return true;
}

#endif
