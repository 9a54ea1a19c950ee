/* Reductions of each row and each column. */
#include "tests/reduce/reference.h"

enum { TRIALS = 80, MOST_ELEMENTS = 30000 };

/* A matrix, and which of its lines are reduced. */
typedef struct Trial {
  Shape shape;
  Sample m;
  bool per_row;
  int64_t lines;
} Trial;

/* The first few are cut into parts, each in another way. */
static Trial new_trial(int number) {
  const Shape large[] = {{3, 70001}, {70001, 3}, {601, 300}, {2100, 70}};
  Shape shape = number < 2 * COUNT_OF(large) ? large[number / 2] : random_shape(MOST_ELEMENTS);
  bool per_row = number % 2;
  return (Trial){shape, random_sample(shape, random_type()), per_row,
                 per_row ? shape.rows : shape.cols};
}

static Line line_in(const Trial *t, int64_t index) {
  return line_of(t->m.values, t->shape, t->per_row, index);
}

/* With a beta of 0 the old values are NaN, which must not come through. */
static GuardedVector accumulator(int64_t dim, double beta) {
  GuardedVector out = guarded_vector(dim, random_real_type());
  assert_ok(cu_set(&out.v, beta == 0 ? NAN : 3));
  return out;
}

static void sums_match_the_reference(void **state) {
  (void)state;
  for (int number = 0; number < TRIALS; number++, release_scratch()) {
    Trial t = new_trial(number);
    double alpha = random_between(-2, 2), beta = random_below(2) ? 0 : random_between(-2, 2);
    GuardedVector sum = accumulator(t.lines, beta), squares = accumulator(t.lines, beta);
    assert_ok(
        (t.per_row ? cu_add_col_sum_mat : cu_add_row_sum_mat)(&sum.v, alpha, &t.m.in.view, beta));
    assert_ok(cu_add_diag_mat2(&squares.v, alpha, &t.m.in.view,
                               t.per_row ? CUMATRIX_NO_TRANS : CUMATRIX_TRANS, beta));
    const double *sums = checked_values(&sum.in), *square_sums = checked_values(&squares.in);
    for (int64_t i = 0; i < t.lines; i++) {
      Reference r = reference_of(line_in(&t, i));
      assert_accurate(sums[i], alpha * r.sum + 3 * beta, r.magnitudes + 3, sum.v.type);
      assert_accurate(square_sums[i], alpha * r.squares + 3 * beta, r.squares + 3, squares.v.type);
    }
  }
}

static void diagonals_of_products_match_the_reference(void **state) {
  (void)state;
  for (int number = 0; number < 2 * TRIALS; number++, release_scratch()) {
    Trial t = new_trial(number / 2);
    bool b_rows = number % 2;
    Shape shape = b_rows == t.per_row ? t.shape : (Shape){t.shape.cols, t.shape.rows};
    Sample b = random_sample(shape, t.m.in.view.type);
    double beta = (double)random_below(2);
    GuardedVector out = accumulator(t.lines, beta);
    assert_ok(cu_add_diag_mat_mat(&out.v, -2, &t.m.in.view,
                                  t.per_row ? CUMATRIX_NO_TRANS : CUMATRIX_TRANS, &b.in.view,
                                  b_rows ? CUMATRIX_TRANS : CUMATRIX_NO_TRANS, beta));
    const double *found = checked_values(&out.in);
    for (int64_t i = 0; i < t.lines; i++) {
      Line line = line_in(&t, i);
      long double dot = reference_dot(line, line_of(b.values, shape, b_rows, i));
      assert_accurate(found[i], 3 * beta - 2 * dot, 2500.0L * line.count, out.v.type);
    }
  }
}

/* Large enough for the GPU's widest tile, with a ragged edge each way. */
static void diagonals_of_large_products_match_too(void **state) {
  (void)state;
  enum { LINES = 1003, LENGTH = 2101 };
  CuType type = random_real_type();
  Sample a = random_sample((Shape){LINES, LENGTH}, type),
         b = random_sample((Shape){LENGTH, LINES}, type);
  GuardedVector out = accumulator(LINES, 0);
  assert_ok(cu_add_diag_mat_mat(&out.v, 1, &a.in.view, CUMATRIX_NO_TRANS, &b.in.view,
                                CUMATRIX_NO_TRANS, 0));
  const double *found = checked_values(&out.in);
  for (int64_t i = 0; i < LINES; i++) {
    long double dot = reference_dot((Line){a.values + i * LENGTH, LENGTH, 1},
                                    (Line){b.values + i, LENGTH, LINES});
    assert_accurate(found[i], dot, 2500.0L * LENGTH, out.v.type);
  }
}

static void means_and_variances_match_the_reference(void **state) {
  (void)state;
  for (int number = 0; number < TRIALS; number++, release_scratch()) {
    Trial t = new_trial(number);
    GuardedVector mean = accumulator(t.lines, 0), variance = accumulator(t.lines, 0);
    assert_ok((t.per_row ? cu_mean_var_per_row : cu_mean_var_per_col)(&mean.v, &variance.v,
                                                                      &t.m.in.view));
    const double *means = checked_values(&mean.in), *variances = checked_values(&variance.in);
    for (int64_t i = 0; i < t.lines; i++) {
      Reference r = reference_of(line_in(&t, i));
      assert_accurate(means[i], r.mean, 50, mean.v.type);
      assert_accurate(variances[i], r.variance, r.variance, variance.v.type);
    }
  }
}

static void extremes_match_the_reference(void **state) {
  (void)state;
  for (int number = 0; number < TRIALS; number++, release_scratch()) {
    Trial t = new_trial(number);
    bool largest = random_below(2);
    GuardedVector value = guarded_vector(t.lines, t.m.in.view.type);
    GuardedVector index = guarded_vector(t.lines, CUMATRIX_INT32);
    if (largest)
      assert_ok((t.per_row ? cu_max_per_row : cu_max_per_col)(&value.v, &index.v, &t.m.in.view));
    else
      assert_ok((t.per_row ? cu_min_per_row : cu_min_per_col)(&value.v, &index.v, &t.m.in.view));
    const double *values = checked_values(&value.in), *indices = checked_values(&index.in);
    for (int64_t i = 0; i < t.lines; i++) {
      Reference r = reference_of(line_in(&t, i));
      assert_near(values[i], largest ? r.max : r.min, 0);
      assert_near(indices[i], largest ? r.max_at : r.min_at, 0);
    }
  }
}

static void norms_match_the_reference(void **state) {
  (void)state;
  for (int number = 0; number < TRIALS; number++, release_scratch()) {
    Trial t = new_trial(number);
    double p = random_power();
    GuardedVector norm = accumulator(t.lines, 0);
    assert_ok((t.per_row ? cu_norm_per_row : cu_norm_per_col)(&norm.v, &t.m.in.view, p));
    const double *norms = checked_values(&norm.in);
    for (int64_t i = 0; i < t.lines; i++) {
      long double exact = reference_norm(line_in(&t, i), p);
      assert_accurate(norms[i], exact, exact, norm.v.type);
    }
  }
}

static const double *variances_of(const Trial *t, int threads) {
  CuMatrix m = matrix_of(t->shape.rows, t->shape.cols, t->m.in.view.type, t->m.values);
  CuVector variance = new_vector(t->lines, CUMATRIX_DOUBLE);
  assert_ok(cu_cpu_set_threads(threads));
  assert_ok((t->per_row ? cu_mean_var_per_row : cu_mean_var_per_col)(NULL, &variance, &m));
  return values_of(CUMATRIX_ANY(&variance));
}

static void bits_ignore_strides_threads_and_instruction_set(void **state) {
  (void)state;
  const char *isa = cu_cpu_isa();
  for (int number = 0; number < 16; number++, release_scratch()) {
    Trial t = new_trial(number);
    assert_ok(cu_cpu_select_isa("scalar"));
    const double *expected = variances_of(&t, 1);
    assert_ok(cu_cpu_select_isa(isa));
    assert_memory_equal(variances_of(&t, 3), expected, (size_t)t.lines * sizeof(double));
  }
}

#define assert_values(v, ...) check_values(v, __VA_ARGS__, COUNT_OF((__VA_ARGS__)))

static void check_values(const CuVector *v, const double *expected, int count) {
  const double *found = values_of(CUMATRIX_ANY(v));
  assert_int_equal(v->dim, count);
  for (int i = 0; i < count; i++)
    assert_near(found[i], expected[i], 1e-15 * fabs(expected[i]));
}

static void special_values_stay_in_their_line(void **state) {
  (void)state;
  CuMatrix m = matrix_of(5, 3, CUMATRIX_DOUBLE,
                         (double[]){3e200, 0, 4e200, -3e-200, 4e-200, 0, 1, NAN, NAN, 1e9 - 1,
                                    1e9 + 1, 1e9, -INFINITY, -INFINITY, -INFINITY});
  CuVector v = new_vector(5, CUMATRIX_DOUBLE), index = new_vector(5, CUMATRIX_INT32);
  assert_ok(cu_norm_per_row(&v, &m, 2));
  assert_values(&v, (double[]){5e200, 5e-200, NAN, sqrt(3) * 1e9, INFINITY});
  assert_ok(cu_find_row_max_id(&index, &m));
  assert_values(&index, (double[]){2, 1, 1, 1, 0});
  assert_ok(cu_min_per_row(&v, NULL, &m));
  assert_values(&v, (double[]){0, -3e-200, NAN, 1e9 - 1, -INFINITY});
  assert_ok(cu_mean_var_per_row(NULL, &v, &m));
  assert_values(&v, (double[]){INFINITY, 0, NAN, 2.0 / 3, NAN});
}

/* The large element comes late, and in a line whose neighbour is NaN. */
static void long_lines_rescale_their_squares(void **state) {
  (void)state;
  enum { SIDE = 100, LATE = 77 };
  double *values = scratch(SIDE * SIDE, sizeof *values), expected[SIDE];
  for (int i = 0; i < SIDE; i++) {
    values[i * SIDE + i] = 3e-200;
    expected[i] = 3e-200;
  }
  values[LATE * SIDE + LATE] = expected[LATE] = 4e200;
  values[(LATE + 8) * SIDE + LATE + 8] = expected[LATE + 8] = NAN;
  CuMatrix m = matrix_of(SIDE, SIDE, CUMATRIX_DOUBLE, values);
  CuVector norm = new_vector(SIDE, CUMATRIX_DOUBLE);
  assert_ok(cu_norm_per_row(&norm, &m, 2));
  check_values(&norm, expected, SIDE);
  assert_ok(cu_norm_per_col(&norm, &m, 2));
  check_values(&norm, expected, SIDE);
}

/* The data as a whole view, as each of two rows, and as each of two columns. */
static void check_mean_and_variance(const double *values, int64_t count) {
  Reference r = reference_of((Line){values, count, 1});
  long double mean_error = 32 * DBL_EPSILON * r.magnitudes / count;
  CuVector x = vector_of(count, CUMATRIX_DOUBLE, values);
  CuMoments whole;
  assert_ok(cu_moments(&x, &whole));
  assert_near(whole.mean, r.mean, mean_error);
  assert_near(whole.stddev, sqrtl(r.variance), 1e-10 * sqrtl(r.variance));
  CuVector mean = new_vector(2, CUMATRIX_DOUBLE), variance = new_vector(2, CUMATRIX_DOUBLE);
  for (int per_row = 0; per_row < 2; per_row++) {
    CuMatrix m = new_matrix(per_row ? 2 : count, per_row ? count : 2, CUMATRIX_DOUBLE);
    assert_ok((per_row ? cu_copy_rows_from_vec : cu_copy_cols_from_vec)(&m, CUMATRIX_ANY(&x)));
    assert_ok((per_row ? cu_mean_var_per_row : cu_mean_var_per_col)(&mean, &variance, &m));
    assert_near(values_of(CUMATRIX_ANY(&mean))[1], r.mean, mean_error);
    assert_near(values_of(CUMATRIX_ANY(&variance))[1], (double)r.variance, 1e-9 * r.variance);
  }
}

static void means_and_variances_survive_extreme_sizes(void **state) {
  (void)state;
  check_mean_and_variance((double[]){1e308, -1e308}, 2);
  check_mean_and_variance((double[]){0, 1e308, 1e308, 1e308, -1e308}, 5);
  const double sizes[] = {1e308, 1e154, 0x1p450, 0x1p-150, 1e-150, 1e-300};
  for (int s = 0; s < COUNT_OF(sizes); s++, release_scratch()) {
    for (int64_t count = 7; count < 50000; count *= 9) {
      double *values = scratch(count, sizeof *values);
      for (int64_t i = 0; i < count; i++)
        values[i] = random_below(5) ? sizes[s] * random_between(-1, 1.5) : 0;
      check_mean_and_variance(values, count);
    }
  }
}

static void outliers_that_cancel_do_not_swamp_a_mean(void **state) {
  (void)state;
  enum { COUNT = 200000 };
  const double outliers[] = {1e17, 1.2345678912345678e17, 3e155};
  double *values = scratch(COUNT, sizeof *values);
  for (int i = 0; i < COUNT; i++)
    values[i] = random_between(-2, 2);
  for (int i = 0; i < COUNT_OF(outliers); i++) {
    values[0] = outliers[i];
    values[COUNT - 1] = -outliers[i];
    check_mean_and_variance(values, COUNT);
  }
}

/* Row r has its first NaN in column r, or none if r is odd; then its largest element is there. */
static void each_row_finds_its_own_first_nan(void **state) {
  (void)state;
  for (int side = 1; side < 150; side += 12, release_scratch()) {
    double *values = scratch(side * side, sizeof *values);
    for (int r = 0; r < side; r++)
      values[r * side + r] = values[r * side + side - 1] = r % 2 ? 1 : NAN;
    CuMatrix m = matrix_of(side, side, random_real_type(), values);
    CuVector index = new_vector(side, CUMATRIX_INT32);
    assert_ok(cu_find_row_max_id(&index, &m));
    const double *found = values_of(CUMATRIX_ANY(&index));
    for (int r = 0; r < side; r++)
      assert_near(found[r], r, 0);
  }
}

static void empty_lines_have_empty_sums(void **state) {
  (void)state;
  CuMatrix m = new_matrix(0, 2, CUMATRIX_FLOAT);
  CuVector v = vector_of(2, CUMATRIX_FLOAT, (double[]){1, 2}), none = new_vector(0, CUMATRIX_FLOAT);
  assert_ok(cu_add_row_sum_mat(&v, 5, &m, 2));
  assert_values(&v, (double[]){2, 4});
  assert_ok(cu_mean_var_per_col(&v, NULL, &m));
  assert_values(&v, (double[]){NAN, NAN});
  assert_ok(cu_max_per_row(&none, NULL, &m));
  assert_refused(cu_max_per_col(&v, NULL, &m), "each column of m is empty");
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix m = new_matrix(2, 3, CUMATRIX_FLOAT);
  CuVector v = vector_of(2, CUMATRIX_FLOAT, (double[]){1, 2}), ints = new_vector(2, CUMATRIX_INT32);
  CuVector inside = cu_matrix_col(&m, 1);
  CuVector elsewhere = cu_vector_wrap(v.data, 2, 1, CUMATRIX_FLOAT, test_device() + 1);
  assert_refused(cu_add_row_sum_mat(&v, 1, &m, 0), "v has dimension 2; it needs 3");
  assert_refused(cu_add_col_sum_mat(NULL, 1, &m, 0), "v is NULL");
  assert_refused(cu_add_col_sum_mat(&ints, 1, &m, 0), "v is int32");
  assert_refused(cu_add_col_sum_mat(&inside, 1, &m, 0), "v overlaps m");
  assert_refused(cu_add_col_sum_mat(&elsewhere, 1, &m, 0), "v is on device");
  assert_refused(cu_mean_var_per_row(&v, &v, &m), "mean overlaps variance");
  assert_refused(cu_max_per_row(NULL, &v, &m), "index is float");
  assert_refused(cu_max_per_row(&ints, NULL, &m), "value is int32");
  assert_refused(cu_norm_per_row(&v, &m, -2), "p is -2");
  assert_refused(cu_add_diag_mat_mat(&v, 1, &m, CUMATRIX_NO_TRANS, &m, CUMATRIX_NO_TRANS, 0),
                 "2 x 3 and 2 x 3");
  assert_values(&v, (double[]){1, 2});
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(sums_match_the_reference),
      cmocka_unit_test(diagonals_of_products_match_the_reference),
      cmocka_unit_test(diagonals_of_large_products_match_too),
      cmocka_unit_test(means_and_variances_match_the_reference),
      cmocka_unit_test(extremes_match_the_reference),
      cmocka_unit_test(norms_match_the_reference),
      cmocka_unit_test(bits_ignore_strides_threads_and_instruction_set),
      cmocka_unit_test(special_values_stay_in_their_line),
      cmocka_unit_test(long_lines_rescale_their_squares),
      cmocka_unit_test(means_and_variances_survive_extreme_sizes),
      cmocka_unit_test(outliers_that_cancel_do_not_swamp_a_mean),
      cmocka_unit_test(each_row_finds_its_own_first_nan),
      cmocka_unit_test(empty_lines_have_empty_sums),
      cmocka_unit_test(bad_arguments_are_refused),
  };
  return RUN_ON_BACKENDS(cases);
}
