/* The convention that settles the sign of a vector. */
#ifndef CUMATRIX_DECOMPOSITIONS_SIGNS_H
#define CUMATRIX_DECOMPOSITIONS_SIGNS_H

#include "cumatrix/operand.h"
#include <math.h>

/* A vector's leading element is the first that passes this. Taking the very largest would let
   rounding settle ties, such as that of (1, -1). */
SHARED_FN bool is_near_largest(double x, double largest) {
  return !(fabs(x) < 0.99 * largest);
}

/* 1 for a zero, and NaN for NaN. */
SHARED_FN double sign_of(double x) {
  return x < 0 ? -1 : x >= 0 ? 1 : x;
}

/* Of a float or double matrix. */
SHARED_FN double real_at(const CuMatrix *m, int64_t row, int64_t col) {
  int64_t at = row * m->stride + col;
  return m->type == CUMATRIX_DOUBLE ? ((const double *)m->data)[at] : ((const float *)m->data)[at];
}

SHARED_FN void set_sign(const CuMatrix *signs, int64_t row, double leading) {
  if (signs->type == CUMATRIX_DOUBLE)
    ((double *)signs->data)[row * signs->stride] = sign_of(leading);
  else
    ((float *)signs->data)[row * signs->stride] = (float)sign_of(leading);
}

/* Sets a column to the sign of the leading element of each row of `vectors`. It does not wait. */
INTERNAL CuStatus find_signs(const CuMatrix *signs, const CuMatrix *vectors);
INTERNAL CuStatus gpu_find_signs(const CuMatrix *signs, const CuMatrix *vectors);

#endif
