#include "tests/decompositions/inputs.h"

/* Orthonormal q, triangular r with a diagonal that is not negative, and q r = a: for a matrix of
   full rank, these leave one answer. Each column is held to its own scale. */
static void check_qr(Kind kind, int64_t m, int64_t n, CuType type) {
  int64_t k = smaller(m, n);
  Guarded a = matrix_of_kind(kind, m, n, type);
  Guarded q = guarded_view(m, k, type), r = guarded_view(k, n, type);
  const double *before = values_of(&a.view), *columns = op_values(&a.view, CUMATRIX_TRANS);
  assert_ok(cu_qr(&q.view, &r.view, &a.view));
  assert_orthonormal(&q.view, CUMATRIX_TRANS);
  const double *q_rows = values_of(&q.view), *r_columns = op_values(&r.view, CUMATRIX_TRANS);
  for (int64_t col = 0; col < n; col++) {
    const double *column = columns + col * m, *weights = r_columns + col * k;
    long double allowed =
        tolerance_for(k, m, type) * sqrtl(dot_of(column, column, m)) + sqrtl(k) * least_of(type);
    for (int64_t row = 0; row < m; row++)
      assert_near(dot_of(q_rows + row * k, weights, k), column[row], allowed);
    for (int64_t row = col; row < k; row++)
      assert_true(row == col ? weights[row] >= 0 : weights[row] == 0 && !signbit(weights[row]));
  }
  assert_unchanged(&a.view, before);
  assert_guards_intact(&q);
  assert_guards_intact(&r);
  release_scratch();
}

static void factors_give_back_matrices_of_every_kind(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < 20 * KIND_COUNT; trial++)
    check_qr((Kind)(trial % KIND_COUNT), random_extent(150), random_extent(70), random_real_type());
}

/* Each side of the changes of tiling and of method, and several levels of tiles. */
static void tall_and_wide_matrices_are_factored(void **state) {
  static const int64_t shapes[][2] = {{512, 17},  {513, 17},  {70001, 1}, {40001, 3}, {4700, 33},
                                      {530, 128}, {300, 129}, {5, 3000},  {1100, 65}, {135, 270}};
  (void)state;
  skip_on_slow_backends();
  assert_ok(cu_cpu_set_threads(3));
  for (int i = 0; i < COUNT_OF(shapes); i++)
    EACH_REAL_TYPE (type) {
      check_qr(KIND_GRADED, shapes[i][0], shapes[i][1], type);
      check_qr(i % 2 == (int)type ? KIND_ONES : KIND_REPEATED, shapes[i][0], shapes[i][1], type);
    }
}

static void known_factors_are_found(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    CuMatrix a = matrix_of(3, 2, type, (double[]){-3, 2, 0, 0, 4, -11}), r = new_matrix(2, 2, type);
    const double q_expected[] = {-0.6, -0.8, 0, 0, 0.8, -0.6}, r_expected[] = {5, -10, 0, 5};
    assert_ok(cu_qr(&a, &r, &a));
    for (int i = 0; i < 6; i++) {
      assert_near(values_of(&a)[i], q_expected[i], 8 * epsilon_of(type));
      assert_near(values_of(&r)[i % 4], r_expected[i % 4], 40 * epsilon_of(type));
    }
  }
}

static void q_is_right_where_r_overflows(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    CuMatrix a = new_matrix(4, 1, type), r = new_matrix(1, 1, type);
    assert_ok(cu_set(&a, greatest_of(type)));
    assert_ok(cu_qr(&a, &r, &a));
    assert_near(values_of(&a)[3], 0.5, epsilon_of(type));
    assert_true(values_of(&r)[0] == INFINITY);
  }
}

static void check_same_bits(int64_t m, int64_t n) {
  CuMatrix a = random_operand(m, n, CUMATRIX_FLOAT).view;
  CuMatrix q = new_matrix(m, n, a.type), r = new_matrix(n, n, a.type);
  assert_ok(cu_cpu_set_threads(1));
  assert_ok(cu_qr(&q, &r, &a));
  const double *r_values = values_of(&r);
  assert_ok(cu_set(&r, NAN));
  assert_ok(cu_cpu_set_threads(3));
  assert_ok(cu_qr(NULL, NULL, &a));
  assert_ok(cu_qr(NULL, &r, &a));
  assert_ok(cu_qr_async(&a, NULL, &a));
  assert_unchanged(&r, r_values);
  assert_unchanged(&a, values_of(&q));
}

static void every_form_and_thread_count_gives_the_same_bits(void **state) {
  (void)state;
  skip_on_slow_backends();
  check_same_bits(9000, 20);
  check_same_bits(420, 400);
}

static bool holds_nan(const CuMatrix *m, int64_t col) {
  const double *values = values_of(m);
  bool found = false;
  for (int64_t row = 0; row < m->rows; row++)
    found |= isnan(values[row * m->cols + col]);
  return found;
}

static void non_finite_input_is_refused_or_shows(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < 40; trial++) {
    int64_t n = trial < 2 ? 140 : 1 + random_extent(40), m = n + random_extent(3000);
    int64_t col = random_below(n);
    CuMatrix a = matrix_of_kind(trial % 3 ? KIND_RANDOM : KIND_ZERO, m, n, random_real_type()).view;
    CuMatrix q = random_operand(m, n, a.type).view, r = random_operand(n, n, a.type).view;
    const double *q_before = values_of(&q), *r_before = values_of(&r);
    assert_ok(cu_matrix_set(&a, random_below(m), col, trial % 2 ? NAN : -INFINITY));
    assert_refused(cu_qr(&q, &r, &a), trial % 2 ? "a holds NaN" : "a holds an infinity");
    assert_unchanged(&q, q_before);
    assert_unchanged(&r, r_before);
    assert_ok(cu_qr_async(&q, &r, &a));
    assert_true(holds_nan(&q, col) && holds_nan(&r, col));
    release_scratch();
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix tall = new_matrix(4, 3, CUMATRIX_FLOAT), square = new_matrix(3, 3, CUMATRIX_FLOAT);
  CuMatrix doubles = new_matrix(3, 3, CUMATRIX_DOUBLE), integers = new_matrix(3, 3, CUMATRIX_INT32);
  CuMatrix vast = cu_matrix_wrap(tall.data, 1 << 29, 3, 3, tall.type, tall.device);
  assert_refused(cu_qr(&square, NULL, &tall), "q is 3 x 3; it must be 4 x 3");
  assert_refused(cu_qr_async(NULL, &tall, &tall), "r is 4 x 3; it must be 3 x 3");
  assert_refused(cu_qr(NULL, &doubles, &tall), "one type");
  assert_refused(cu_qr(NULL, NULL, &integers), "int32");
  assert_refused(cu_qr(&tall, NULL, NULL), "a is NULL");
  assert_refused(cu_qr(&square, &square, &square), "r overlaps q");
  assert_fails(cu_qr(NULL, &square, &vast), CUMATRIX_UNSUPPORTED, "up to 1073741824 elements");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(factors_give_back_matrices_of_every_kind),
      cmocka_unit_test(tall_and_wide_matrices_are_factored),
      cmocka_unit_test(known_factors_are_found),
      cmocka_unit_test(q_is_right_where_r_overflows),
      cmocka_unit_test(every_form_and_thread_count_gives_the_same_bits),
      cmocka_unit_test(non_finite_input_is_refused_or_shows),
      cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
