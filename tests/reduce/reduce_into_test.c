/* Reductions of a whole view that leave their results on its device. They must give the bits of the
   forms that wait, which reduce_whole_test.c checks against a reference. */
#include "tests/reduce/reference.h"

enum { TRIALS = 40, MOST_ELEMENTS = 100000 };

static void assert_holds(const GuardedVector *result, const double *expected) {
  const double *found = checked_values(&result->in);
  for (int i = 0; i < result->v.dim; i++)
    assert_near(found[i], result->v.type == CUMATRIX_FLOAT ? (float)expected[i] : expected[i], 0);
}

static void compare_sums(const CuMatrix *x, CuType type) {
  GuardedVector one = guarded_vector(1, type), four = guarded_vector(4, type);
  double total;
  CuMoments m;
  assert_ok(cu_sum(x, &total));
  assert_ok(cu_sum_into(&one.v, x));
  assert_holds(&one, &total);
  assert_ok(cu_moments(x, &m));
  assert_ok(cu_moments_into(&four.v, x));
  assert_holds(&four, (double[]){m.mean, m.stddev, m.min, m.max});
}

static void compare_extremes(const CuMatrix *x, CuType type) {
  GuardedVector value = guarded_vector(1, type);
  GuardedVector index = guarded_vector(1, random_below(2) ? CUMATRIX_INT32 : CUMATRIX_INT64);
  double extreme;
  int64_t at;
  assert_ok(cu_min(x, &extreme, &at));
  assert_ok(cu_min_into(&value.v, &index.v, x));
  assert_holds(&value, &extreme);
  assert_holds(&index, &(double){(double)at});
  assert_ok(cu_max(x, &extreme, &at));
  assert_ok(cu_max_into(&value.v, NULL, x));
  assert_ok(cu_max_into(NULL, &index.v, x));
  assert_holds(&value, &extreme);
  assert_holds(&index, &(double){(double)at});
}

static void compare_norms_and_dots(const CuMatrix *a, const CuMatrix *b, CuType type) {
  GuardedVector one = guarded_vector(1, type);
  double expected, p = random_power(), tolerance = random_between(0, 3);
  bool equal;
  assert_ok(cu_norm(a, p, &expected));
  assert_ok(cu_norm_into(&one.v, a, p));
  assert_holds(&one, &expected);
  assert_ok(cu_dot(a, b, &expected));
  assert_ok(cu_dot_into(&one.v, a, b));
  assert_holds(&one, &expected);
  assert_ok(cu_approx_equal(a, b, tolerance, &equal));
  assert_ok(cu_approx_equal_into(&one.v, a, b, tolerance));
  assert_holds(&one, &(double){equal});
}

static void results_are_those_that_wait(void **state) {
  (void)state;
  const double specials[] = {NAN, INFINITY, -INFINITY, 1e30};
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    Shape shape = random_shape(MOST_ELEMENTS);
    CuType type = random_type(), result_type = random_real_type();
    const CuMatrix a = random_sample(shape, type).in.view, b = random_sample(shape, type).in.view;
    const CuMatrix flipped = random_sample((Shape){shape.cols, shape.rows}, type).in.view;
    if (trial % 5 == 0)
      assert_ok(cu_matrix_set(&a, random_below(a.rows), random_below(a.cols),
                              specials[trial / 5 % COUNT_OF(specials)]));
    compare_sums(&a, result_type);
    compare_extremes(&a, result_type);
    compare_norms_and_dots(&a, &b, result_type);

    GuardedVector one = guarded_vector(1, result_type);
    CuVector line = a.rows > a.cols ? cu_matrix_col(&a, 0) : cu_matrix_row(&a, 0);
    double expected;
    assert_ok(cu_trace_mat_mat(&a, &flipped, CUMATRIX_NO_TRANS, &expected));
    assert_ok(cu_trace_mat_mat_into(&one.v, &a, &flipped, CUMATRIX_NO_TRANS));
    assert_holds(&one, &expected);
    if (type == CUMATRIX_INT32)
      continue;
    assert_ok(cu_log_sum_exp(&line, &expected));
    assert_ok(cu_log_sum_exp_into(&one.v, &line));
    assert_holds(&one, &expected);
  }
}

/* With so wide a range of sizes, any other order of merging would round differently. */
static void parts_merge_in_the_same_order(void **state) {
  (void)state;
  skip_on_slow_backends();
  const int64_t lengths[] = {8192, 8193, 40000, 540001, 1300000, 4194304};
  CuRand rng = cu_rand_seed(1);
  for (int i = 0; i < COUNT_OF(lengths); i++, release_scratch()) {
    CuMatrix x = new_matrix(1, lengths[i], CUMATRIX_DOUBLE);
    for (int trial = 0; trial < 3; trial++) {
      assert_ok(cu_rand_cauchy(&rng, &x, 0, 1));
      compare_sums(&x, CUMATRIX_DOUBLE);
      compare_extremes(&x, CUMATRIX_DOUBLE);
      compare_norms_and_dots(&x, &x, CUMATRIX_DOUBLE);
    }
  }
}

static void sums_take_any_type_and_empty_views(void **state) {
  (void)state;
  for (CuType type = CUMATRIX_FLOAT16; type <= CUMATRIX_UINT8; type++) {
    CuMatrix x = random_sample((Shape){150, 99}, type).in.view;
    compare_sums(&x, CUMATRIX_DOUBLE);
  }
  for (int rows = 0; rows < 2; rows++) {
    CuMatrix empty = new_matrix(3 * rows, 3 - 3 * rows, CUMATRIX_FLOAT);
    compare_sums(&empty, CUMATRIX_DOUBLE);
    compare_norms_and_dots(&empty, &empty, CUMATRIX_DOUBLE);
  }
  GuardedVector one = guarded_vector(1, CUMATRIX_FLOAT);
  CuVector none = new_vector(0, CUMATRIX_FLOAT);
  assert_ok(cu_log_sum_exp_into(&one.v, &none));
  assert_holds(&one, &(double){-INFINITY});
  assert_refused(cu_max_into(&one.v, NULL, &none), "x is empty");
}

static void broadcasts_take_a_result(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    Shape shape = random_shape(5000);
    Sample x = random_sample(shape, CUMATRIX_DOUBLE);
    Reference r = reference_of((Line){x.values, shape.rows * shape.cols, 1});
    CuVector moments = new_vector(4, CUMATRIX_DOUBLE), mean = cu_vector_range(&moments, 0, 1);
    CuVector max = cu_vector_range(&moments, 3, 1);
    assert_ok(cu_moments_into(&moments, &x.in.view));
    assert_ok(cu_add_vec_to_rows(&x.in.view, -1, &mean, 1));
    assert_ok(cu_mul_rows_vec(&x.in.view, &max));
    const double *found = checked_values(&x.in);
    for (int64_t i = 0; i < shape.rows * shape.cols; i++)
      assert_near(found[i], (x.values[i] - r.mean) * r.max, 1e-9);
  }
}

static void bad_results_are_refused(void **state) {
  (void)state;
  CuMatrix a = matrix_of(2, 2, CUMATRIX_FLOAT, (double[]){1, 2, 3, 4});
  CuMatrix b = matrix_of(2, 2, CUMATRIX_FLOAT, (double[]){5, 6, 7, 8});
  CuVector two = vector_of(2, CUMATRIX_FLOAT, (double[]){9, 9}), one = cu_vector_range(&two, 0, 1);
  CuVector integer = new_vector(1, CUMATRIX_INT32), row = cu_matrix_row(&b, 1);
  CuVector in_b = cu_vector_range(&row, 1, 1);
  assert_refused(cu_sum_into(NULL, &a), "total is NULL");
  assert_refused(cu_sum_into(&two, &a), "total has dimension 2; it needs 1");
  assert_refused(cu_sum_into(&integer, &a), "total is int32");
  assert_refused(cu_sum_into(&in_b, &b), "total overlaps x");
  assert_refused(cu_moments_into(&two, &a), "it needs 4");
  assert_refused(cu_min_into(NULL, &one, &a), "index is float");
  assert_refused(cu_norm_into(&one, &a, -1), "p is -1");
  assert_refused(cu_dot_into(&in_b, &a, &b), "dot overlaps b");
  assert_refused(cu_trace_mat_mat_into(&in_b, &a, &b, CUMATRIX_NO_TRANS), "trace overlaps b");
  assert_refused(cu_approx_equal_into(&one, &a, &b, NAN), "tolerance is nan");
  assert_refused(cu_log_sum_exp_into(&in_b, &row), "result overlaps src");
  assert_refused(cu_div_rows_vec(&b, &in_b), "v overlaps dst");
  if (test_device() != CUMATRIX_HOST) {
    CuVector on_host = cu_vector_wrap(&(float){0}, 1, 1, CUMATRIX_FLOAT, CUMATRIX_HOST);
    assert_refused(cu_sum_into(&on_host, &a), "must be on one");
  }
  assert_memory_equal(values_of(&b), ((double[]){5, 6, 7, 8}), sizeof(double[4]));
  assert_memory_equal(values_of(CUMATRIX_ANY(&two)), ((double[]){9, 9}), sizeof(double[2]));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(results_are_those_that_wait),
      cmocka_unit_test(parts_merge_in_the_same_order),
      cmocka_unit_test(sums_take_any_type_and_empty_views),
      cmocka_unit_test(broadcasts_take_a_result),
      cmocka_unit_test(bad_results_are_refused),
  };
  return RUN_ON_BACKENDS(cases);
}
