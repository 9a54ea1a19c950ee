/* Random inputs for reductions, and plain long-double versions of them. */
#ifndef CUMATRIX_TESTS_REDUCE_REFERENCE_H
#define CUMATRIX_TESTS_REDUCE_REFERENCE_H

#include "tests/support/harness.h"
#include <float.h>
#include <math.h>

typedef struct Shape {
  int64_t rows, cols;
} Shape;

/* Each side is spread evenly in its logarithm, so narrow, wide and square shapes all come up. */
static inline Shape random_shape(int64_t most_elements) {
  int64_t first = (int64_t)exp(random_between(0, log((double)most_elements)));
  int64_t second = (int64_t)exp(random_between(0, log((double)most_elements / (double)first + 1)));
  return random_below(2) ? (Shape){first, second} : (Shape){second, first};
}

static inline CuType random_type(void) {
  return random_below(5) ? random_real_type() : CUMATRIX_INT32;
}

/* A guarded view, and its elements row by row. */
typedef struct Sample {
  Guarded in;
  double *values;
} Sample;

static inline Sample sample_of(Shape shape, CuType type, double *values) {
  Sample sample = {guarded_view(shape.rows, shape.cols, type), values};
  write_values(&sample.in.view, values);
  return sample;
}

/* One in three holds small integers, which gives ties and zeros. */
static inline Sample random_sample(Shape shape, CuType type) {
  double *values = scratch(shape.rows * shape.cols, sizeof *values);
  bool integers = type == CUMATRIX_INT32 || random_below(3) == 0;
  double centre = random_between(-30, 30);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++) {
    double x = centre + random_between(-20, 20);
    values[i] = integers ? (int32_t)x : type == CUMATRIX_FLOAT ? (float)x : x;
  }
  return sample_of(shape, type, values);
}

/* A guarded vector that is a row or a column of its matrix. */
typedef struct GuardedVector {
  Guarded in;
  CuVector v;
} GuardedVector;

static inline GuardedVector guarded_vector(int64_t dim, CuType type) {
  bool row = random_below(2);
  Guarded in = row ? guarded_view(1, dim, type) : guarded_view(dim, 1, type);
  return (GuardedVector){in, row ? cu_matrix_row(&in.view, 0) : cu_matrix_col(&in.view, 0)};
}

static inline const double *checked_values(const Guarded *guarded) {
  assert_guards_intact(guarded);
  return values_of(&guarded->view);
}

typedef struct Line {
  const double *x;
  int64_t count, step;
} Line;

static inline Line line_of(const double *values, Shape shape, bool row, int64_t index) {
  return row ? (Line){values + index * shape.cols, shape.cols, 1}
             : (Line){values + index, shape.rows, shape.cols};
}

typedef struct Reference {
  long double sum, magnitudes, squares, mean, variance;
  int64_t nonzeros, min_at, max_at;
  double min, max;
} Reference;

static inline Reference reference_of(Line line) {
  Reference r = {.min = line.x[0], .max = line.x[0]};
  for (int64_t i = 0; i < line.count; i++) {
    double x = line.x[i * line.step];
    r.sum += x;
    r.magnitudes += fabs(x);
    r.squares += (long double)x * x;
    r.nonzeros += x != 0;
    if (x < r.min) {
      r.min = x;
      r.min_at = i;
    }
    if (x > r.max) {
      r.max = x;
      r.max_at = i;
    }
  }
  r.mean = r.sum / line.count;
  for (int64_t i = 0; i < line.count; i++)
    r.variance += (line.x[i * line.step] - r.mean) * (line.x[i * line.step] - r.mean) / line.count;
  return r;
}

static inline long double reference_dot(Line a, Line b) {
  long double dot = 0;
  for (int64_t i = 0; i < a.count; i++)
    dot += (long double)a.x[i * a.step] * b.x[i * b.step];
  return dot;
}

static inline double random_power(void) {
  const double powers[] = {0, 1, 2, INFINITY, 0.7, 3};
  return powers[random_below(COUNT_OF(powers))];
}

static inline long double reference_norm(Line line, double p) {
  Reference r = reference_of(line);
  if (p == 0 || p == 1)
    return p == 0 ? r.nonzeros : r.magnitudes;
  if (p == 2 || isinf(p))
    return p == 2 ? sqrtl(r.squares) : fmax(-r.min, r.max);
  long double sum = 0;
  for (int64_t i = 0; i < line.count; i++)
    sum += pow(fabs(line.x[i * line.step]), p);
  return powl(sum, 1.0L / p);
}

/* What double arithmetic on terms of total size `size`, then one rounding to `type`, may cost. */
static inline long double allowed_error(long double exact, long double size, CuType type) {
  return 1e-12 * size + (type == CUMATRIX_FLOAT ? FLT_EPSILON / 2 * fabsl(exact) : 0);
}

#define assert_accurate(actual, exact, size, type)                                                 \
  assert_near(actual, exact, allowed_error(exact, size, type))

#endif
