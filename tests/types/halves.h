/* The 16-bit types from their definitions, sharing nothing with the library's conversions. */
#ifndef CUMATRIX_TESTS_TYPES_HALVES_H
#define CUMATRIX_TESTS_TYPES_HALVES_H

#include "tests/support/harness.h"
#include <math.h>
#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is being declared
#define EACH_HALF_TYPE(type)                                                                       \
  for (CuType type = CUMATRIX_FLOAT16; (type) <= CUMATRIX_BFLOAT16; (type)++)
#define EACH_STORAGE_TYPE(type)                                                                    \
  for (CuType type = CUMATRIX_FLOAT16; (type) <= CUMATRIX_UINT8; (type)++)
#define EACH_OF_ALL_TYPES(type)                                                                    \
  for (CuType type = CUMATRIX_FLOAT; (type) <= CUMATRIX_UINT8; (type)++)
// NOLINTEND(bugprone-macro-parentheses)

static inline int fraction_bits(CuType type) {
  return type == CUMATRIX_FLOAT16 ? 10 : 7;
}

static inline int largest_exponent(CuType type) {
  return type == CUMATRIX_FLOAT16 ? 15 : 127;
}

static inline double half_value(CuType type, unsigned bits) {
  const int p = fraction_bits(type), bias = largest_exponent(type);
  const int field = (int)(bits & 0x7fff) >> p, fraction = (int)bits & ((1 << p) - 1);
  double size = field == 2 * bias + 1 ? (fraction ? NAN : INFINITY)
                : field == 0          ? ldexp(fraction, 1 - bias - p)
                                      : ldexp(fraction + (1 << p), field - bias - p);
  return bits >> 15 ? -size : size;
}

/* x rounded by rint, floor or ceil. */
static inline double to_half(CuType type, double x, double (*round_with)(double)) {
  if (x == 0 || !isfinite(x))
    return x;
  const int bias = largest_exponent(type);
  const int unit = (int)larger(ilogb(x), 1 - bias) - fraction_bits(type);
  const double rounded = ldexp(round_with(ldexp(x, -unit)), unit);
  return fabs(rounded) < ldexp(2, bias) ? rounded : copysign(INFINITY, x);
}

/* Both keep every bit, row by row. */
static inline CuMatrix matrix_of_bits(int64_t rows, int64_t cols, CuType type, const void *bits) {
  CuMatrix m = new_matrix(rows, cols, type);
  CuMatrix host = cu_matrix_wrap((void *)bits, rows, cols, cols, type, CUMATRIX_HOST);
  assert_ok(cu_copy(&m, &host));
  return m;
}

static inline void *bits_in(const CuMatrix *m) {
  void *bits = scratch(m->rows * m->cols, cu_type_size(m->type));
  CuMatrix host = cu_matrix_wrap(bits, m->rows, m->cols, m->cols, m->type, CUMATRIX_HOST);
  assert_ok(cu_copy(&host, m));
  return bits;
}

static inline bool is_same(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#endif
