/* The backward passes of softmax, its logarithm and cross-entropy. */
#include "tests/reduce/reference.h"

enum { TRIALS = 40, MOST_ELEMENTS = 5000, CHECKED_COLUMNS = 12 };

static CuStatus (*const forward[])(const CuMatrix *, const CuMatrix *) = {cu_softmax_per_row,
                                                                          cu_log_softmax_per_row};
static CuStatus (*const backward[])(const CuMatrix *, const CuMatrix *, const CuMatrix *) = {
    cu_diff_softmax_per_row, cu_diff_log_softmax_per_row};
static CuStatus (*const xent[])(const CuMatrix *, const CuMatrix *,
                                const CuVector *) = {cu_diff_xent, cu_diff_xent_async};

static Sample random_output(Shape shape, CuType type, bool in_logs) {
  Sample value = random_sample(shape, type);
  assert_ok(cu_scale(&value.in.view, 0.2));
  assert_ok(forward[in_logs](&value.in.view, &value.in.view));
  value.values = values_of(&value.in.view);
  return value;
}

static void assert_holds(const Guarded *in, const double *values) {
  assert_memory_equal(checked_values(in), values,
                      (size_t)(in->view.rows * in->view.cols) * sizeof(double));
}

/* Multiplies by column j of the Jacobian, whose entry i is y[i] ([i = j] - y[j]) for softmax, and
   [i = j] - exp(y[j]) for its logarithm. */
static void assert_derivative(double found, const double *y, const double *diff, int64_t cols,
                              int64_t j, bool in_logs, CuType type) {
  long double share = in_logs ? expl(y[j]) : y[j], exact = 0, size = 0;
  for (int64_t i = 0; i < cols; i++) {
    long double weight = (long double)diff[i] * (in_logs ? 1 : y[i]);
    exact += weight * ((i == j) - share);
    size += fabsl(weight) * ((i == j) + share);
  }
  assert_near(found, exact, size * (4 * epsilon_of(type) + 1e-13));
}

static void softmax_passes_multiply_by_the_jacobian(void **state) {
  (void)state;
  const Shape large[] = {{1, 70001}, {3, 9001}, {9001, 3}, {700, 1}};
  for (int trial = 0; trial < 2 * TRIALS; trial++, release_scratch()) {
    const bool in_logs = trial % 2;
    Shape shape = trial / 2 < COUNT_OF(large) ? large[trial / 2] : random_shape(MOST_ELEMENTS);
    CuType type = random_real_type();
    Sample value = random_output(shape, type, in_logs), diff = random_sample(shape, type);
    Guarded places[] = {guarded_view(shape.rows, shape.cols, type), value.in, diff.in};
    Guarded dst = places[trial % 3];
    assert_ok(backward[in_logs](&dst.view, &value.in.view, &diff.in.view));
    const double *found = checked_values(&dst);
    for (int64_t start = 0; start < shape.rows * shape.cols; start += shape.cols)
      for (int64_t j = shape.cols - 1; j >= 0; j -= 1 + random_below(1 + j / CHECKED_COLUMNS))
        assert_derivative(found[start + j], value.values + start, diff.values + start, shape.cols,
                          j, in_logs, type);
  }
}

/* The loss -log p[target] has the derivative -1 at that log-probability, and 0 at the others. */
static void the_three_agree_on_a_masked_row(void **state) {
  (void)state;
  const double logits[] = {0, -INFINITY, log(3)}, exact[] = {0.25, 0, -0.25};
  const double diffs[2][3] = {{0, 0, -1 / 0.75}, {0, 0, -1}};
  CuMatrix x = matrix_of(1, 3, CUMATRIX_DOUBLE, logits), y = new_matrix(1, 3, CUMATRIX_DOUBLE);
  CuVector target = vector_of(1, CUMATRIX_INT32, (double[]){2}), log_post = new_vector(1, x.type);
  for (int pass = 0; pass < 3; pass++) {
    CuMatrix diff = matrix_of(1, 3, x.type, diffs[pass % 2]);
    assert_ok(forward[pass % 2](&y, &x));
    assert_ok(pass < 2 ? backward[pass](&y, &y, &diff) : cu_diff_xent(&y, &target, &log_post));
    for (int j = 0; j < 3; j++)
      assert_near(values_of(&y)[j], exact[j], 1e-15);
  }
}

static void xent_takes_one_from_each_target(void **state) {
  (void)state;
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    const bool async = trial % 2;
    Shape shape = trial < 2 ? (Shape){40001, 2} : random_shape(MOST_ELEMENTS);
    CuType type = random_real_type();
    Sample dst = random_output(shape, type, false);
    double *chosen = scratch(shape.rows, sizeof *chosen);
    for (int64_t r = 0; r < shape.rows; r++) /* only the async form gets bad ones */
      chosen[r] = (double)(random_below(shape.cols + 1 + 2 * async) - 1 - async);
    Sample targets = sample_of(random_below(2) ? (Shape){1, shape.rows} : (Shape){shape.rows, 1},
                               random_below(2) ? CUMATRIX_INT32 : CUMATRIX_INT64, chosen);
    GuardedVector log_post = guarded_vector(shape.rows, type);
    assert_ok(xent[async](&dst.in.view, &targets.in.view, &log_post.v));

    const double *logs = checked_values(&log_post.in);
    for (int64_t r = 0; r < shape.rows; r++) {
      long double exact = chosen[r] == -1 ? 0 : NAN;
      if (chosen[r] >= 0 && chosen[r] < (double)shape.cols) {
        double *p = &dst.values[r * shape.cols + (int64_t)chosen[r]];
        exact = logl(*p);
        *p = type == CUMATRIX_FLOAT ? (float)*p - 1 : *p - 1;
      }
      assert_near(logs[r], exact, 2 * epsilon_of(type) * fabsl(exact));
    }
    assert_holds(&dst.in, dst.values);
  }
}

static void xent_floors_the_posterior_and_keeps_nan(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    CuMatrix dst = matrix_of(3, 1, type, (double[]){0, 1e-30, NAN}), logs = new_matrix(3, 1, type);
    CuVector targets = vector_of(3, CUMATRIX_UINT8, (double[]){0, 0, 0});
    CuVector log_post = cu_matrix_col(&logs, 0);
    assert_ok(cu_diff_xent(&dst, &targets, &log_post));
    for (int r = 0; r < 3; r++) {
      assert_near(values_of(&logs)[r], r < 2 ? log(1e-20) : NAN, 1e-5);
      assert_near(values_of(&dst)[r], r < 2 ? -1 : NAN, 0);
    }
  }
}

static void empty_matrices_are_allowed(void **state) {
  (void)state;
  CuMatrix no_rows = new_matrix(0, 3, CUMATRIX_FLOAT), no_cols = new_matrix(3, 0, CUMATRIX_FLOAT);
  CuMatrix targets = new_matrix(0, 1, CUMATRIX_INT32);
  CuVector log_post = new_vector(0, CUMATRIX_FLOAT);
  for (int i = 0; i < 2; i++) {
    assert_ok(backward[i](&no_rows, &no_rows, &no_rows));
    assert_ok(backward[i](&no_cols, &no_cols, &no_cols));
    assert_ok(xent[i](&no_rows, &targets, &log_post));
  }
}

static void bad_softmax_arguments_change_nothing(void **state) {
  (void)state;
  Sample sample = random_sample((Shape){5, 4}, CUMATRIX_FLOAT);
  const CuMatrix *whole = &sample.in.view;
  CuMatrix dst = cu_matrix_range(whole, 0, 4, 0, 4), shifted = cu_matrix_range(whole, 1, 4, 0, 4);
  CuMatrix row = cu_matrix_range(whole, 0, 1, 0, 4), column = new_matrix(4, 1, CUMATRIX_FLOAT);
  CuMatrix doubles = new_matrix(4, 4, CUMATRIX_DOUBLE), ints = new_matrix(4, 4, CUMATRIX_INT32);
  for (int i = 0; i < 2; i++) {
    assert_refused(backward[i](NULL, &dst, &dst), "dst");
    assert_refused(backward[i](&dst, NULL, &dst), "value");
    assert_refused(backward[i](&dst, &dst, NULL), "diff");
    assert_refused(backward[i](&ints, &ints, &ints), "int32");
    assert_refused(backward[i](&dst, &doubles, &dst), "value");
    assert_refused(backward[i](&dst, &dst, whole), "one shape");
    assert_refused(backward[i](&row, &column, &row), "one shape");
    assert_refused(backward[i](&dst, &shifted, &dst), "value overlaps dst");
    assert_refused(backward[i](&dst, &dst, &shifted), "diff overlaps dst");
  }
  assert_holds(&sample.in, sample.values);
}

static void bad_xent_arguments_change_nothing(void **state) {
  (void)state;
  Sample sample = random_sample((Shape){3, 4}, CUMATRIX_FLOAT);
  Sample logs = random_sample((Shape){3, 1}, CUMATRIX_FLOAT);
  const CuMatrix *dst = &sample.in.view;
  CuVector log_post = cu_matrix_col(&logs.in.view, 0), inside = cu_matrix_col(dst, 1);
  CuVector too_few = cu_vector_range(&log_post, 0, 2), doubles = new_vector(3, CUMATRIX_DOUBLE);
  CuMatrix good = matrix_of(1, 3, CUMATRIX_INT32, (double[]){0, 3, 1});
  CuMatrix two = cu_matrix_range(&good, 0, 1, 0, 2), reals = new_matrix(1, 3, CUMATRIX_FLOAT);
  CuMatrix aliased = logs.in.view;
  aliased.type = CUMATRIX_INT32;
  for (int i = 0; i < 2; i++) {
    assert_refused(xent[i](NULL, &good, &log_post), "dst");
    assert_refused(xent[i](dst, NULL, &log_post), "targets");
    assert_refused(xent[i](dst, &good, NULL), "log_post");
    assert_refused(xent[i](dst, &two, &log_post), "targets has 2 elements");
    assert_refused(xent[i](dst, &reals, &log_post), "targets is float");
    assert_refused(xent[i](dst, &good, &too_few), "log_post has dimension 2");
    assert_refused(xent[i](dst, &good, &doubles), "log_post");
    assert_refused(xent[i](dst, &good, &inside), "overlaps");
    assert_refused(xent[i](dst, &aliased, &log_post), "log_post overlaps targets");
  }
  const double bad[] = {4, -2, 0x1p32};
  for (int i = 0; i < COUNT_OF(bad); i++) {
    CuVector targets = vector_of(3, CUMATRIX_INT64, (double[]){0, 1, bad[i]});
    assert_refused(cu_diff_xent(dst, &targets, &log_post), "targets[2] is");
  }
  assert_holds(&sample.in, sample.values);
  assert_holds(&logs.in, logs.values);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(softmax_passes_multiply_by_the_jacobian),
                                     cmocka_unit_test(the_three_agree_on_a_masked_row),
                                     cmocka_unit_test(xent_takes_one_from_each_target),
                                     cmocka_unit_test(xent_floors_the_posterior_and_keeps_nan),
                                     cmocka_unit_test(empty_matrices_are_allowed),
                                     cmocka_unit_test(bad_softmax_arguments_change_nothing),
                                     cmocka_unit_test(bad_xent_arguments_change_nothing)};
  return RUN_ON_BACKENDS(cases);
}
