/* Random operands for the calls that take indexes, each with a copy of its values. */
#ifndef CUMATRIX_TESTS_INDEXING_SAMPLES_H
#define CUMATRIX_TESTS_INDEXING_SAMPLES_H

#include "tests/support/harness.h"
#include <math.h>

typedef struct Sample {
  Guarded guarded;
  CuMatrix m;
  double *values;
} Sample;

static inline Sample sample_of(int64_t rows, int64_t cols, CuType type, const double *values) {
  Guarded guarded = guarded_view(rows, cols, type);
  write_values(&guarded.view, values);
  return (Sample){guarded, guarded.view, values_of(&guarded.view)};
}

/* Small integers, whose sums are exact in any order. */
static inline Sample random_sample(int64_t rows, int64_t cols, CuType type) {
  double *values = scratch(rows * cols, sizeof *values);
  for (int64_t i = 0; i < rows * cols; i++)
    values[i] = (double)(random_below(19) - 9);
  return sample_of(rows, cols, type, values);
}

static inline Sample random_line(int64_t count, CuType type) {
  return random_below(2) ? random_sample(count, 1, type) : random_sample(1, count, type);
}

/* One row or column, of any integer type that holds the values. */
static inline Sample list_of(int64_t count, const double *values) {
  CuType type = (CuType[]){CUMATRIX_INT32, CUMATRIX_INT64, CUMATRIX_UINT8}[random_below(3)];
  for (int64_t i = 0; i < count; i++)
    if (fabs(values[i]) > INT32_MAX ||
        (type == CUMATRIX_UINT8 && (values[i] < 0 || values[i] > 255)))
      type = CUMATRIX_INT64;
  return random_below(2) ? sample_of(count, 1, type, values) : sample_of(1, count, type, values);
}

/* They are even, skewed or all equal; and some may be -1 or, if `bad`, out of range. */
static inline Sample random_indexes(int64_t count, int64_t limit, bool bad) {
  const double outside[] = {-2, (double)limit, INT32_MIN, INT32_MAX, 0x1p32};
  const int64_t skew = random_below(4), kinds_outside = 4 + random_below(2);
  const bool gaps = random_below(2);
  double *values = scratch(count, sizeof *values);
  for (int64_t i = 0; i < count; i++) {
    double u = skew == 0 ? 0.7 : skew == 1 ? pow(random_between(0, 1), 9) : random_between(0, 1);
    values[i] = bad && random_below(50) == 0 ? outside[random_below(kinds_outside)]
                : limit == 0 || (gaps && random_below(9) == 0) ? -1
                                                               : floor(u * (double)limit);
  }
  return list_of(count, values);
}

static inline bool is_bad(double index, int64_t limit) {
  return index < -1 || index >= (double)limit;
}

/* From 0 to `most`, with every order of magnitude alike. */
static inline int64_t random_size(int64_t most) {
  return random_below(40) ? (int64_t)pow((double)most, random_between(0, 1)) : 0;
}

static inline CuType random_movable_type(void) {
  return random_below(2) ? random_real_type() : random_below(2) ? CUMATRIX_INT32 : CUMATRIX_INT64;
}

/* The test has made the same change to the sample's values as the call has to its matrix. */
static inline void assert_as_expected(const Sample *sample) {
  const double *got = values_of(&sample->m);
  for (int64_t i = 0; i < sample->m.rows * sample->m.cols; i++)
    if (got[i] != sample->values[i])
      assert_near(got[i], sample->values[i], 0);
  assert_guards_intact(&sample->guarded);
}

#endif
