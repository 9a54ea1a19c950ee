/* Softmax, its logarithms and cumulative sums. */
#include "tests/reduce/reference.h"
#include <string.h>

enum { TRIALS = 50, MOST_ELEMENTS = 20000 };

typedef enum Operation { SOFTMAX, LOG_SOFTMAX, CUMSUM, OPERATIONS } Operation;

static CuStatus (*const per_row[])(const CuMatrix *, const CuMatrix *) = {
    cu_softmax_per_row, cu_log_softmax_per_row, cu_cumsum_per_row};
static CuStatus (*const of_vector[])(const CuVector *,
                                     const CuVector *) = {cu_softmax, cu_log_softmax, cu_cumsum};

/* The first few reach the paths for long rows. */
static Shape shape_of_trial(int trial) {
  const Shape large[] = {{1, 270001}, {1, 262144}, {1, 131072}, {2, 40001}, {3, 16384}, {2, 16385},
                         {2, 8193},   {5, 4097},   {3, 2047},   {3, 70001}, {1500, 1}};
  return trial < COUNT_OF(large) ? large[trial] : random_shape(MOST_ELEMENTS);
}

static long double log_sum_exp_of(Line line) {
  long double sum = 0;
  for (int64_t i = 0; i < line.count; i++)
    sum += expl(line.x[i]);
  return logl(sum);
}

static void assert_row(Operation operation, const double *found, Line line, CuType type) {
  long double total = operation == CUMSUM ? 0 : log_sum_exp_of(line), size = 0;
  for (int64_t i = 0; i < line.count; i++) {
    long double log_share = line.x[i] - total;
    /* Subtracting the row's largest element rounds, and exp magnifies that. */
    long double log_error = epsilon_of(type) * (20 + fabsl(log_share));
    if (operation == CUMSUM) {
      total += line.x[i];
      size += fabs(line.x[i]);
      assert_accurate(found[i], total, size, type);
    } else if (operation == SOFTMAX) {
      long double share = expl(log_share);
      assert_near(found[i], share, share * log_error);
    } else {
      assert_near(found[i], log_share, log_error);
    }
  }
}

static void rows_match_the_reference(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++) {
    for (Operation operation = SOFTMAX; operation < OPERATIONS; operation++, release_scratch()) {
      Shape shape = shape_of_trial(trial);
      CuType type = random_real_type();
      Sample src = random_sample(shape, type);
      Guarded dst = random_below(2) ? src.in : guarded_view(shape.rows, shape.cols, type);
      assert_ok(per_row[operation](&dst.view, &src.in.view));
      const double *found = checked_values(&dst);
      for (int64_t r = 0; r < shape.rows; r++)
        assert_row(operation, found + r * shape.cols, line_of(src.values, shape, true, r), type);
    }
  }
}

static void log_sum_exp_matches_the_reference(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    Shape shape = shape_of_trial(trial);
    CuType type = random_real_type();
    Sample src = random_sample(shape, type);
    GuardedVector out = guarded_vector(shape.rows, type);
    assert_ok(cu_log_sum_exp_per_row(&out.v, &src.in.view));
    const double *found = checked_values(&out.in);
    for (int64_t r = 0; r < shape.rows; r++)
      assert_near(found[r], log_sum_exp_of(line_of(src.values, shape, true, r)),
                  60 * epsilon_of(type));
  }
}

static void a_vector_is_one_row_whatever_its_stride(void **state) {
  (void)state;
  for (int trial = 0; trial < 30; trial++, release_scratch()) {
    Operation operation = (Operation)(trial % OPERATIONS);
    CuType type = random_real_type();
    Sample src = random_sample((Shape){1 + random_below(300), 1}, type);
    CuVector x = cu_matrix_col(&src.in.view, 0);
    Line line = {src.values, x.dim, 1};
    double total;
    assert_ok(cu_log_sum_exp(&x, &total));
    assert_near(total, log_sum_exp_of(line), 20 * epsilon_of(type));
    GuardedVector dst = random_below(3) ? guarded_vector(x.dim, type) : (GuardedVector){src.in, x};
    assert_ok(of_vector[operation](&dst.v, &x));
    assert_row(operation, checked_values(&dst.in), line, type);
  }
}

static const double *softmax_with_threads(const CuMatrix *src, int threads) {
  CuMatrix dst = new_matrix(src->rows, src->cols, src->type);
  assert_ok(cu_cpu_set_threads(threads));
  assert_ok(cu_softmax_per_row(&dst, src));
  return values_of(&dst);
}

static void bits_ignore_threads(void **state) {
  (void)state;
  const Shape shapes[] = {{2, 270001}, {1001, 100}, {10001, 7}};
  for (int i = 0; i < COUNT_OF(shapes); i++, release_scratch()) {
    CuMatrix src = random_sample(shapes[i], CUMATRIX_FLOAT).in.view;
    assert_memory_equal(softmax_with_threads(&src, 1), softmax_with_threads(&src, 3),
                        (size_t)(src.rows * src.cols) * sizeof(double));
  }
}

/* All but the first and last elements of a row are -infinity. */
typedef struct Special {
  double first, last, log_sum_exp, share_of_last;
} Special;

static void check_special(Special special, int64_t cols, CuType type) {
  double *values = scratch(cols, sizeof *values), total;
  for (int64_t i = 0; i < cols; i++)
    values[i] = i == 0 ? special.first : i == cols - 1 ? special.last : -INFINITY;
  CuVector x = vector_of(cols, type, values), y = new_vector(cols, type);
  assert_ok(cu_log_sum_exp(&x, &total));
  assert_near(total, special.log_sum_exp, 1e-6);
  assert_ok(cu_softmax(&y, &x));
  const double *found = values_of(CUMATRIX_ANY(&y));
  assert_near(found[1], 0 * special.share_of_last, 0);
  assert_near(found[cols - 1], special.share_of_last, 0);
  assert_ok(cu_log_softmax(&y, &x));
  found = values_of(CUMATRIX_ANY(&y));
  assert_near(found[1], log(0 * special.share_of_last), 0);
  assert_near(found[cols - 1], log(special.share_of_last), 1e-6);
}

/* The NaN that marks an unknown sum in the GPU's look-back. */
static double all_ones(void) {
  double nan;
  memset(&nan, 0xff, sizeof nan);
  return nan;
}

static void huge_and_special_values_follow_the_rules(void **state) {
  (void)state;
  const Special specials[] = {
      {all_ones(), 1, NAN, NAN},        {0x1p100, 0x1p100, 0x1p100, 0.5},
      {-1e4, -1e4, -1e4 + log(2), 0.5}, {-1e4, 1e4, 1e4, 1},
      {-INFINITY, -5, -5, 1},           {-INFINITY, -INFINITY, -INFINITY, NAN},
      {INFINITY, 1, INFINITY, NAN},     {NAN, 1, NAN, NAN},
      {INFINITY, NAN, NAN, NAN},        {NAN, -INFINITY, NAN, NAN}};
  const int64_t lengths[] = {3, 100, 20001, 270001};
  for (int s = 0; s < COUNT_OF(specials); s++, release_scratch()) {
    for (int i = 0; i < COUNT_OF(lengths); i++) {
      check_special(specials[s], lengths[i], CUMATRIX_FLOAT);
      check_special(specials[s], lengths[i], CUMATRIX_DOUBLE);
    }
  }
}

static void check_spoilt_sums(double special, CuType type) {
  enum { COUNT = 20000, SPECIAL_AT = 5000 };
  double *values = scratch(COUNT, sizeof *values);
  values[0] = 1;
  values[SPECIAL_AT] = special;
  CuVector x = vector_of(COUNT, type, values);
  assert_ok(cu_cumsum(&x, &x));
  const double *found = values_of(CUMATRIX_ANY(&x));
  for (int i = 0; i < COUNT; i++)
    assert_near(found[i], i < SPECIAL_AT ? 1 : special, 0);
}

static void infinity_or_nan_in_a_cumulative_sum_spoils_only_what_follows(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    check_spoilt_sums(INFINITY, type);
    check_spoilt_sums(all_ones(), type);
  }
}

/* A row has one 0, and the rest lie near -40, so its log-sum-exp is far below an ulp of 1. */
static void check_small_logarithms(Shape shape, CuType type) {
  double *values = scratch(shape.rows * shape.cols, sizeof *values);
  long double *exact = scratch(shape.rows, sizeof *exact);
  int64_t peak = random_below(shape.cols);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++) {
    if (i % shape.cols != peak) {
      values[i] = shape.cols == 2 ? -40 : (float)random_between(-50, -30);
      exact[i / shape.cols] += expl(values[i]);
    }
  }
  CuMatrix m = matrix_of(shape.rows, shape.cols, type, values);
  CuVector totals = new_vector(shape.rows, type), first_row = cu_matrix_row(&m, 0);
  double first_total, tolerance = 8 * epsilon_of(type) + 1e-13;
  assert_ok(cu_log_sum_exp(&first_row, &first_total));
  assert_near(first_total, log1pl(exact[0]), tolerance * exact[0]);
  assert_ok(cu_log_sum_exp_per_row(&totals, &m));
  assert_ok(cu_log_softmax_per_row(&m, &m));
  const double *total = values_of(CUMATRIX_ANY(&totals)), *log_share = values_of(&m);
  for (int64_t r = 0; r < shape.rows; r++) {
    assert_near(total[r], log1pl(exact[r]), tolerance * exact[r]);
    assert_near(log_share[r * shape.cols + peak], -log1pl(exact[r]), tolerance * exact[r]);
  }
}

static void small_logarithms_keep_their_digits(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    check_small_logarithms((Shape){1, 2}, type);
    for (int trial = 0; trial < 24; trial++, release_scratch())
      check_small_logarithms(shape_of_trial(trial), type);
  }
}

/* The terms span many orders of magnitude, and a quarter are 0. */
static void check_distribution_function(Shape shape, CuType type) {
  double *values = scratch(shape.rows * shape.cols, sizeof *values);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++)
    values[i] = random_below(4) ? exp(random_between(-45, 15)) : 0;
  CuMatrix m = matrix_of(shape.rows, shape.cols, type, values);
  assert_ok(cu_cumsum_per_row(&m, &m));
  const double *sums = values_of(&m);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++)
    if (i % shape.cols > 0)
      assert_true(values[i] > 0 ? sums[i] >= sums[i - 1] : sums[i] == sums[i - 1]);
}

static void a_distribution_function_never_falls_and_is_flat_at_zeros(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    check_distribution_function((Shape){1, 1000}, type);
    for (int trial = 0; trial < TRIALS; trial++, release_scratch())
      check_distribution_function(shape_of_trial(trial), type);
  }
  if (test_device() != CUMATRIX_HOST) {
    check_distribution_function((Shape){2, 3000000}, CUMATRIX_DOUBLE);
    check_distribution_function((Shape){2048, 4200}, CUMATRIX_DOUBLE);
  }
}

static void empty_rows_have_no_weight(void **state) {
  (void)state;
  CuMatrix m = new_matrix(2, 0, CUMATRIX_FLOAT);
  CuVector v = new_vector(2, CUMATRIX_FLOAT), none = new_vector(0, CUMATRIX_DOUBLE);
  double total;
  assert_ok(cu_softmax_per_row(&m, &m));
  assert_ok(cu_cumsum(&none, &none));
  assert_ok(cu_log_sum_exp_per_row(&v, &m));
  assert_ok(cu_log_sum_exp(&none, &total));
  assert_true(values_of(CUMATRIX_ANY(&v))[1] == -INFINITY && total == -INFINITY);
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix m = new_matrix(2, 3, CUMATRIX_FLOAT), ints = new_matrix(2, 3, CUMATRIX_INT32);
  CuMatrix doubles = new_matrix(2, 3, CUMATRIX_DOUBLE);
  CuMatrix left = cu_matrix_range(&m, 0, 2, 0, 2), right = cu_matrix_range(&m, 0, 2, 1, 2);
  CuVector column = cu_matrix_col(&m, 0), row = cu_matrix_row(&m, 0);
  assert_refused(cu_softmax_per_row(&ints, &ints), "dst is int32");
  assert_refused(cu_softmax_per_row(&doubles, &m), "dst is double but src is float");
  assert_refused(cu_log_softmax_per_row(&left, &m), "dst is 2 x 2 but src is 2 x 3");
  assert_refused(cu_cumsum_per_row(&left, &right), "dst overlaps src");
  assert_refused(cu_log_sum_exp_per_row(&column, &m), "v overlaps src");
  assert_refused(cu_cumsum(&column, &row), "one shape");
  assert_refused(cu_log_sum_exp(&row, NULL), "result is NULL");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(rows_match_the_reference),
      cmocka_unit_test(log_sum_exp_matches_the_reference),
      cmocka_unit_test(a_vector_is_one_row_whatever_its_stride),
      cmocka_unit_test(bits_ignore_threads),
      cmocka_unit_test(huge_and_special_values_follow_the_rules),
      cmocka_unit_test(infinity_or_nan_in_a_cumulative_sum_spoils_only_what_follows),
      cmocka_unit_test(small_logarithms_keep_their_digits),
      cmocka_unit_test(a_distribution_function_never_falls_and_is_flat_at_zeros),
      cmocka_unit_test(empty_rows_have_no_weight),
      cmocka_unit_test(bad_arguments_are_refused),
  };
  return RUN_ON_BACKENDS(cases);
}
