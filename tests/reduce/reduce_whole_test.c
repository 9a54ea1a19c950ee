/* Reductions of a whole view. */
#include "tests/reduce/reference.h"
#include <pthread.h>

enum { TRIALS = 60, MOST_ELEMENTS = 40000 };

static double sum_of(const CuMatrix *x) {
  double total;
  assert_ok(cu_sum(x, &total));
  return total;
}

static CuMoments moments_of(const CuMatrix *x) {
  CuMoments moments;
  assert_ok(cu_moments(x, &moments));
  return moments;
}

static double norm_of(const CuMatrix *x, double p) {
  double norm;
  assert_ok(cu_norm(x, p, &norm));
  return norm;
}

static void assert_extremes(const CuMatrix *x, double min, int64_t min_at, double max,
                            int64_t max_at) {
  double value;
  int64_t index;
  assert_ok(cu_min(x, &value, &index));
  assert_near(value, min, 0);
  assert_int_equal(index, min_at);
  assert_ok(cu_max(x, &value, NULL));
  assert_ok(cu_max(x, NULL, &index));
  assert_near(value, max, 0);
  assert_int_equal(index, max_at);
}

static void assert_moments(CuMoments found, Line line) {
  Reference r = reference_of(line);
  assert_int_equal(found.count, line.count);
  assert_accurate(found.mean, r.mean, r.magnitudes / line.count, CUMATRIX_DOUBLE);
  assert_accurate(found.stddev, sqrtl(r.variance), sqrtl(r.variance), CUMATRIX_DOUBLE);
  assert_near(found.min, r.min, 0);
  assert_near(found.max, r.max, 0);
}

static void one_view_matches_the_reference(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    Shape shape = random_shape(MOST_ELEMENTS);
    Sample a = random_sample(shape, random_type());
    Line line = {a.values, shape.rows * shape.cols, 1};
    Reference r = reference_of(line);
    assert_accurate(sum_of(&a.in.view), r.sum, r.magnitudes, CUMATRIX_DOUBLE);
    assert_moments(moments_of(&a.in.view), line);
    assert_extremes(&a.in.view, r.min, r.min_at, r.max, r.max_at);
    double p = random_power();
    long double norm = reference_norm(line, p);
    assert_accurate(norm_of(&a.in.view, p), norm, norm, CUMATRIX_DOUBLE);
  }
}

static void float_products_neither_overflow_nor_underflow(void **state) {
  (void)state;
  enum { COUNT = 5000 };
  const double sizes[] = {0x1p100, 0x1p63, 0x1.8p-75, 0x1p-149, 0};
  CuMatrix a = new_matrix(1, COUNT, CUMATRIX_FLOAT), b = new_matrix(1, COUNT, CUMATRIX_FLOAT);
  for (int s = 0; s < COUNT_OF(sizes); s++) {
    double found;
    assert_ok(cu_set(&a, sizes[s]));
    assert_ok(cu_set(&b, -sizes[s]));
    assert_ok(cu_dot(&a, &b, &found));
    assert_near(found, -COUNT * sizes[s] * sizes[s], 0);
  }
}

static void two_views_match_the_reference(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    Shape shape = random_shape(MOST_ELEMENTS), flipped = {shape.cols, shape.rows};
    CuType type = random_type();
    Sample a = random_sample(shape, type), b = random_sample(shape, type);
    Sample c = random_sample(flipped, type);
    int64_t count = shape.rows * shape.cols;
    long double dot = reference_dot((Line){a.values, count, 1}, (Line){b.values, count, 1});
    long double trace = 0, size = 2500.0L * count, distance = 0;
    for (int64_t r = 0; r < shape.rows; r++)
      trace +=
          reference_dot(line_of(a.values, shape, true, r), line_of(c.values, flipped, false, r));
    double found;
    assert_ok(cu_dot(&a.in.view, &b.in.view, &found));
    assert_accurate(found, dot, size, CUMATRIX_DOUBLE);
    assert_ok(cu_trace_mat_mat(&a.in.view, &b.in.view, CUMATRIX_TRANS, &found));
    assert_accurate(found, dot, size, CUMATRIX_DOUBLE);
    assert_ok(cu_trace_mat_mat(&a.in.view, &c.in.view, CUMATRIX_NO_TRANS, &found));
    assert_accurate(found, trace, size, CUMATRIX_DOUBLE);

    for (int64_t i = 0; i < count; i++)
      distance += ((long double)a.values[i] - b.values[i]) * (a.values[i] - b.values[i]);
    double ratio = (double)sqrtl(distance / reference_of((Line){a.values, count, 1}).squares);
    bool loosely, tightly;
    if (ratio == 0 || !isfinite(ratio))
      continue;
    assert_ok(cu_approx_equal(&a.in.view, &b.in.view, ratio * (1 + 1e-9), &loosely));
    assert_ok(cu_approx_equal(&a.in.view, &b.in.view, ratio * (1 - 1e-9), &tightly));
    assert_true(loosely && !tightly);
  }
}

static void a_row_matches_a_column(void **state) {
  (void)state;
  CuMatrix m = matrix_of(2, 2, CUMATRIX_FLOAT, (double[]){1, 2, 3, 4});
  CuMatrix row = cu_matrix_range(&m, 1, 1, 0, 2);
  CuVector column = cu_matrix_col(&m, 1), diagonal = cu_matrix_diag(&m);
  double found;
  assert_ok(cu_dot(&row, &column, &found));
  assert_near(found, 22, 0);
  assert_ok(cu_sum(&diagonal, &found));
  assert_near(found, 5, 0);
}

/* Kaldi's check: the sum of a matrix is that of its row sums, and that of its column sums. */
static void sum_agrees_with_row_and_column_sums(void **state) {
  (void)state;
  Sample a = random_sample((Shape){249, 1001}, CUMATRIX_FLOAT);
  CuVector per_col = new_vector(1001, CUMATRIX_DOUBLE), per_row = new_vector(249, CUMATRIX_DOUBLE);
  assert_ok(cu_add_row_sum_mat(&per_col, 1, &a.in.view, 0));
  assert_ok(cu_add_col_sum_mat(&per_row, 1, &a.in.view, 0));
  assert_near(sum_of(CUMATRIX_ANY(&per_col)), sum_of(&a.in.view), 1e-6);
  assert_near(sum_of(CUMATRIX_ANY(&per_row)), sum_of(&a.in.view), 1e-6);
}

typedef struct Bits {
  double sum, norm, dot, cubic_norm, largest;
  int64_t largest_at;
  CuMoments moments;
} Bits;

static Bits bits_of(const CuMatrix *x) {
  Bits bits = {sum_of(x), norm_of(x, 2), .moments = moments_of(x)};
  if (x->rows * x->cols < 1000000)
    bits.cubic_norm = norm_of(x, 3);
  assert_ok(cu_max(x, &bits.largest, &bits.largest_at));
  assert_ok(cu_dot(x, x, &bits.dot));
  return bits;
}

static void bits_depend_on_the_elements_alone(void **state) {
  (void)state;
  const Shape shapes[] = {{1, 1},    {5, 11},     {700, 3},     {33, 31},
                          {3000, 1}, {249, 1001}, {3, 1500007}, {5, 800001}};
  const char *isa = cu_cpu_isa();
  for (int i = 0; i < COUNT_OF(shapes); i++, release_scratch()) {
    int64_t count = shapes[i].rows * shapes[i].cols;
    double *values = scratch(count, sizeof *values);
    for (int64_t k = 0; k < count; k++)
      values[k] = (float)random_between(-1, 1) * (double)(1ULL << random_below(60));
    CuMatrix flat = cu_matrix_wrap(values, 1, count, count, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    assert_ok(cu_cpu_select_isa("scalar"));
    assert_ok(cu_cpu_set_threads(1));
    Bits expected = bits_of(&flat);
    assert_ok(cu_cpu_select_isa(isa));
    for (int trial = 0; trial < 4; trial++) {
      assert_ok(cu_cpu_set_threads(trial % 2 ? 7 : 2));
      cu_debug_strides(trial % 2);
      CuType type = trial < 2 ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE;
      CuMatrix x = matrix_of(shapes[i].rows, shapes[i].cols, type, values);
      Bits found = bits_of(&x);
      assert_memory_equal(&found, &expected, sizeof found);
    }
  }
}

static void cancellation_loses_nothing(void **state) {
  (void)state;
  enum { COUNT = 100000 };
  double *values = scratch(COUNT, sizeof *values);
  for (int i = 0; i < COUNT; i++)
    values[i] = 1e9 + (i % 2 ? 1 : -1);
  CuMatrix x = matrix_of(100, COUNT / 100, CUMATRIX_DOUBLE, values);
  assert_near(moments_of(&x).mean, 1e9, 0);
  assert_near(moments_of(&x).stddev, 1, 1e-15);
  values[0] = -1e9; /* the first centre is then as bad as it can be */
  x = matrix_of(100, COUNT / 100, CUMATRIX_DOUBLE, values);
  assert_moments(moments_of(&x), (Line){values, COUNT, 1});
  assert_ok(cu_set(&x, 0.1));
  assert_near(moments_of(&x).mean, 0.1, 0);
  assert_near(moments_of(&x).stddev, 0, 0);
}

static void squares_neither_overflow_nor_underflow(void **state) {
  (void)state;
  enum { COUNT = 2500 };
  const double sizes[] = {1e200, 1e-200, 1e305, 0x1p-1060, 0x1p450, 0x1p-150, 1};
  double *values = scratch(COUNT, sizeof *values);
  for (int s = 0; s < COUNT_OF(sizes); s++) {
    for (int i = 0; i < COUNT; i++)
      values[i] = sizes[s] * (i % 7 ? random_between(-2, 2) : random_between(-1e-90, 1e-90));
    Line line = {values, COUNT, 1};
    CuMatrix x = matrix_of(50, 50, CUMATRIX_DOUBLE, values);
    long double norm = reference_norm(line, 2), stddev = sqrtl(reference_of(line).variance);
    double found;
    assert_ok(cu_frobenius_norm(&x, &found));
    assert_near(found, norm, 1e-14 * norm + DBL_TRUE_MIN);
    assert_near(moments_of(&x).stddev, stddev, 1e-13 * stddev + DBL_TRUE_MIN);
    x = matrix_of(1, 3, CUMATRIX_DOUBLE, (double[]){3 * sizes[s], -4 * sizes[s], 5 * sizes[s]});
    assert_near(norm_of(&x, 3), 6 * sizes[s], 1e-14 * sizes[s] + DBL_TRUE_MIN);
  }
  CuMatrix floats = matrix_of(1, 2, CUMATRIX_FLOAT, (double[]){0x3p120, 0x4p120});
  assert_near(norm_of(&floats, 2), 0x5p120, 0);
}

static bool are_near(double a_value, double b_value, int64_t count, double tolerance) {
  CuVector a = new_vector(count, CUMATRIX_DOUBLE), b = new_vector(count, CUMATRIX_DOUBLE);
  bool equal;
  assert_ok(cu_set(&a, a_value));
  assert_ok(cu_set(&b, b_value));
  assert_ok(cu_approx_equal(&a, &b, tolerance, &equal));
  return equal;
}

static void approximate_equality_holds_at_any_size(void **state) {
  (void)state;
  const double sizes[] = {1.7e308, 1e200, 1, 1e-200, 0x1p-1060};
  for (int s = 0; s < COUNT_OF(sizes); s++) {
    for (int64_t count = 1; count < 5000; count *= 8) {
      double x = sizes[s];
      assert_true(are_near(x, 0.999 * x, count, 0.002) && !are_near(x, 0.999 * x, count, 0.0005));
      assert_true(are_near(x, -x, count, 2.001) && !are_near(x, -x, count, 1.999));
      assert_false(are_near(x, nextafter(x, 0), count, 0));
    }
  }
}

static void int32_sums_are_exact(void **state) {
  (void)state;
  CuMatrix x = new_matrix(1000, 1001, CUMATRIX_INT32);
  assert_ok(cu_set(&x, INT32_MAX));
  assert_near(sum_of(&x), 1001000.0 * INT32_MAX, 0);
}

static void a_nan_wins_wherever_it_is(void **state) {
  (void)state;
  enum { COUNT = 9000 };
  for (int trial = 0; trial < 12; trial++, release_scratch()) {
    double *values = scratch(COUNT, sizeof *values);
    int64_t first = trial ? random_below(COUNT) : 0;
    values[random_below(COUNT)] = INFINITY;
    values[first] = values[first + random_below(COUNT - first)] = NAN;
    CuMatrix x = matrix_of(90, 100, random_real_type(), values);
    CuMoments m = moments_of(&x);
    assert_true(isnan(sum_of(&x)) && isnan(m.mean) && isnan(m.stddev));
    assert_true(isnan(m.min) && isnan(m.max) && isnan(norm_of(&x, random_power())));
    assert_extremes(&x, NAN, first, NAN, first);
    bool equal;
    assert_ok(cu_approx_equal(&x, &x, INFINITY, &equal));
    assert_false(equal);
  }
}

static void infinities_behave_as_in_arithmetic(void **state) {
  (void)state;
  CuMatrix x = matrix_of(1, 3, CUMATRIX_DOUBLE, (double[]){INFINITY, 1, INFINITY});
  CuMatrix y = matrix_of(1, 3, CUMATRIX_DOUBLE, (double[]){INFINITY, 2, -INFINITY});
  CuMoments m = moments_of(&x);
  assert_true(m.mean == INFINITY && isnan(m.stddev) && m.min == 1 && m.max == INFINITY);
  m = moments_of(&y);
  assert_true(isnan(m.mean) && m.min == -INFINITY && m.max == INFINITY);
  assert_true(norm_of(&y, 2) == INFINITY && norm_of(&y, 3) == INFINITY);
  bool same, different;
  assert_ok(cu_approx_equal(&x, &x, 0, &same));
  assert_ok(cu_approx_equal(&x, &y, 0.1, &different));
  assert_true(same && !different);
  assert_ok(cu_set(&x, -INFINITY));
  assert_extremes(&x, -INFINITY, 0, -INFINITY, 0);
}

static void merged_moments_are_those_of_the_whole(void **state) {
  (void)state;
  Sample a = random_sample((Shape){60, 50}, CUMATRIX_DOUBLE);
  CuMoments merged = {0};
  for (int64_t row = 0, rows = 0; row < 60; row += rows, rows = smaller(2 * rows + 1, 60 - row)) {
    CuMatrix part = cu_matrix_range(&a.in.view, row, rows, 0, 50);
    merged = cu_moments_merge(merged, moments_of(&part));
  }
  assert_moments(merged, (Line){a.values, 3000, 1});
  CuMoments high = {1, 1.5e308, 0, 1.5e308, 1.5e308}, low = {1, -1.5e308, 0, -1.5e308, -1.5e308};
  assert_near(cu_moments_merge(high, low).mean, 0, 0);
  assert_near(cu_moments_merge(high, low).stddev, 1.5e308, 0);
  CuMoments spoiled = {1, NAN, NAN, NAN, NAN};
  assert_true(isnan(cu_moments_merge(high, spoiled).min));
  assert_true(isnan(cu_moments_merge(spoiled, high).max));
}

static void empty_views_have_empty_sums(void **state) {
  (void)state;
  CuMatrix x = new_matrix(0, 5, CUMATRIX_FLOAT), y = new_matrix(5, 0, CUMATRIX_FLOAT);
  CuMoments m = moments_of(&x);
  assert_true(m.count == 0 && isnan(m.mean) && isnan(m.stddev) && isnan(m.min) && isnan(m.max));
  assert_true(sum_of(&y) == 0 && norm_of(&x, 2) == 0 && norm_of(&x, INFINITY) == 0);
  double found = 1;
  assert_ok(cu_trace_mat_mat(&x, &y, CUMATRIX_NO_TRANS, &found));
  assert_near(found, 0, 0);
  assert_refused(cu_max(&x, &found, NULL), "x is empty");
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix a = new_matrix(2, 3, CUMATRIX_FLOAT), flipped = new_matrix(3, 2, CUMATRIX_FLOAT);
  CuMatrix doubles = new_matrix(2, 3, CUMATRIX_DOUBLE), invalid = cu_matrix_range(&a, 0, 3, 0, 1);
  double found = 7;
  bool equal;
  assert_refused(cu_sum(&a, NULL), "total is NULL");
  assert_refused(cu_sum(&invalid, &found), "x is an invalid view");
  assert_refused(cu_norm(&a, -1, &found), "p is -1");
  assert_refused(cu_norm(&a, NAN, &found), "p is nan");
  assert_refused(cu_dot(&a, &flipped, &found), "a is 2 x 3 but b is 3 x 2");
  assert_refused(cu_dot(&a, &doubles, &found), "a is float but b is double");
  assert_refused(cu_trace_mat_mat(&a, &a, CUMATRIX_NO_TRANS, &found), "must be square");
  assert_refused(cu_trace_mat_mat(&a, &a, (CuTranspose)5, &found), "b_trans is 5");
  assert_refused(cu_approx_equal(&a, &a, -1, &equal), "tolerance is -1");
  assert_near(found, 7, 0);
}

typedef struct Worker {
  pthread_t thread;
  CuMatrix x;
  double expected;
  int wrong;
} Worker;

static void *sum_repeatedly(void *argument) {
  Worker *worker = argument;
  if (worker->x.device != CUMATRIX_HOST)
    cu_device_set_stream((void *)2); // NOLINT(performance-no-int-to-ptr): cudaStreamPerThread
  for (int i = 0; i < 200; i++) {
    double total;
    worker->wrong += cu_sum(&worker->x, &total) != CUMATRIX_OK || total != worker->expected;
  }
  return NULL;
}

static void threads_get_their_own_results(void **state) {
  (void)state;
  Worker workers[8];
  for (int i = 0; i < COUNT_OF(workers); i++) {
    workers[i] = (Worker){.x = new_matrix(20, 1000, CUMATRIX_FLOAT), .expected = 20000.0 * i};
    assert_ok(cu_set(&workers[i].x, i));
  }
  assert_ok(cu_device_synchronize());
  for (int i = 0; i < COUNT_OF(workers); i++)
    assert_int_equal(pthread_create(&workers[i].thread, NULL, sum_repeatedly, &workers[i]), 0);
  for (int i = 0; i < COUNT_OF(workers); i++)
    assert_int_equal(pthread_join(workers[i].thread, NULL), 0);
  for (int i = 0; i < COUNT_OF(workers); i++)
    assert_int_equal(workers[i].wrong, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(one_view_matches_the_reference),
      cmocka_unit_test(two_views_match_the_reference),
      cmocka_unit_test(float_products_neither_overflow_nor_underflow),
      cmocka_unit_test(a_row_matches_a_column),
      cmocka_unit_test(sum_agrees_with_row_and_column_sums),
      cmocka_unit_test(bits_depend_on_the_elements_alone),
      cmocka_unit_test(cancellation_loses_nothing),
      cmocka_unit_test(squares_neither_overflow_nor_underflow),
      cmocka_unit_test(approximate_equality_holds_at_any_size),
      cmocka_unit_test(int32_sums_are_exact),
      cmocka_unit_test(a_nan_wins_wherever_it_is),
      cmocka_unit_test(infinities_behave_as_in_arithmetic),
      cmocka_unit_test(merged_moments_are_those_of_the_whole),
      cmocka_unit_test(empty_views_have_empty_sums),
      cmocka_unit_test(bad_arguments_are_refused),
      cmocka_unit_test(threads_get_their_own_results),
  };
  return RUN_ON_BACKENDS(cases);
}
