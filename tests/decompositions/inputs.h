/* Hard inputs for decompositions, and the checks that their tests share. */
#ifndef CUMATRIX_TESTS_DECOMPOSITIONS_INPUTS_H
#define CUMATRIX_TESTS_DECOMPOSITIONS_INPUTS_H

#include "tests/support/linear.h"
#include <float.h>
#include <math.h>

typedef enum Kind {
  KIND_RANDOM,
  KIND_ZERO,
  KIND_ONES,
  KIND_REPEATED, /* three columns, over and over */
  KIND_SPARSE,
  KIND_HUGE,
  KIND_SUBNORMAL,
  KIND_GRADED, /* the columns' scales span most of the type's range */
  KIND_COUNT
} Kind;

static inline double least_of(CuType type) {
  return type == CUMATRIX_DOUBLE ? DBL_TRUE_MIN : FLT_TRUE_MIN;
}

static inline double greatest_of(CuType type) {
  return type == CUMATRIX_DOUBLE ? DBL_MAX : FLT_MAX;
}

static inline Guarded matrix_of_kind(Kind kind, int64_t rows, int64_t cols, CuType type) {
  double *values = scratch(rows * cols, sizeof *values);
  for (int64_t i = 0; i < rows * cols; i++) {
    double x = random_between(-1, 1);
    values[i] = (double[]){x,
                           0,
                           1,
                           i % cols < 3 ? x : values[i - 3],
                           random_below(20) ? 0 : x,
                           x * greatest_of(type) / (double)(rows + cols),
                           x * least_of(type) * 1e6,
                           x * pow(greatest_of(type), (double)(i % cols * 3 % 7 - 3) / 4)}[kind];
  }
  Guarded a = guarded_view(rows, cols, type);
  write_values(&a.view, values);
  return a;
}

/* The relative error that is allowed to a decomposition with that many vectors of that length. The
   rounding errors of a matrix of ones do not cancel, so they grow with the rows of a tile. */
static inline double tolerance_for(int64_t vectors, int64_t length, CuType type) {
  return (32 + 2 * (double)vectors + (double)smaller(length, 1024) / 4) * epsilon_of(type);
}

static inline long double dot_of(const double *x, const double *y, int64_t length) {
  long double sum = 0;
  for (int64_t i = 0; i < length; i++)
    sum += (long double)x[i] * y[i];
  return sum;
}

/* Of the rows of op(m). */
static inline void assert_orthonormal(const CuMatrix *m, CuTranspose trans) {
  int64_t count = trans ? m->cols : m->rows, length = trans ? m->rows : m->cols;
  const double *rows = op_values(m, trans);
  for (int64_t i = 0; i < count; i++)
    for (int64_t j = 0; j <= i; j++)
      assert_near(dot_of(rows + i * length, rows + j * length, length), i == j,
                  tolerance_for(count, length, m->type));
}

static inline void assert_unchanged(const CuMatrix *m, const double *before) {
  assert_memory_equal(values_of(m), before, (size_t)(m->rows * m->cols) * sizeof *before);
}

#endif
