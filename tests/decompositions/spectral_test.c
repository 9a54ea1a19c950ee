#include "tests/decompositions/inputs.h"

/* Orders above those that a GPU hands to the host. */
enum { LARGE_EIGEN = 150, LARGE_FLOAT_SVD = 140, LARGE_SVD = 270 };

static CuVector vector_in(const Guarded *column) {
  return cu_matrix_col(&column->view, 0);
}

/* op(left) diag(values) op(right) must be `expected`, and the rest as the header says. */
static void assert_decomposes(const double *expected, const CuMatrix *left, const CuMatrix *values,
                              const CuMatrix *right, CuTranspose right_trans) {
  int64_t m = left->rows, k = left->cols, n = right_trans ? right->rows : right->cols;
  const double *s = values_of(values), *vt = op_values(right, right_trans);
  const double *v = op_values(right, !right_trans);
  double *u = values_of(left), norm = k ? fmax(fabs(s[0]), fabs(s[k - 1])) : 0;
  assert_orthonormal(left, CUMATRIX_TRANS);
  assert_orthonormal(right, right_trans);
  for (int64_t i = 0; i < m * k; i++)
    u[i] *= s[i % k];
  for (int64_t i = 0; i < m * n; i++)
    assert_near(dot_of(u + i / n * k, v + i % n * k, k), expected[i],
                tolerance_for(k, larger(m, n), left->type) * norm +
                    (double)k * least_of(left->type));
  for (int64_t j = 0; j < k; j++, vt += n) {
    double largest = 0;
    int64_t leading = 0;
    for (int64_t i = 0; i < n; i++)
      largest = fmax(largest, fabs(vt[i]));
    while (fabs(vt[leading]) < 0.99 * largest)
      leading++;
    assert_true(vt[leading] > 0 && (j == 0 || s[j] <= s[j - 1]));
  }
}

static void assert_same_values(const CuVector *found, const double *expected) {
  const double *values = values_of(CUMATRIX_ANY(found));
  double norm = found->dim ? fmax(fabs(expected[0]), fabs(expected[found->dim - 1])) : 0;
  for (int64_t i = 0; i < found->dim; i++)
    assert_near(values[i], expected[i],
                tolerance_for(found->dim, 0, found->type) * norm + least_of(found->type));
}

static void check_svd(Kind kind, int64_t m, int64_t n, CuType type) {
  int64_t k = smaller(m, n);
  CuMatrix a = matrix_of_kind(kind, m, n, type).view;
  Guarded s = guarded_view(k, 1, type), u = guarded_view(m, k, type), vt = guarded_view(k, n, type);
  CuVector values = vector_in(&s);
  const double *before = values_of(&a);
  assert_ok(cu_svd(&values, &u.view, &vt.view, &a));
  assert_decomposes(before, &u.view, &s.view, &vt.view, CUMATRIX_NO_TRANS);
  const double *s_values = values_of(&s.view), *u_values = values_of(&u.view);
  const double *vt_values = values_of(&vt.view);
  assert_true(k == 0 || !signbit(s_values[k - 1]));
  assert_true(!cu_set(&s.view, NAN) && !cu_set(&u.view, NAN) && !cu_set(&vt.view, NAN));
  assert_ok(cu_svd(&values, NULL, NULL, &a));
  assert_ok(cu_svd(NULL, &u.view, NULL, &a));
  assert_ok(cu_svd(NULL, NULL, &vt.view, &a));
  assert_same_values(&values, s_values);
  assert_unchanged(&u.view, u_values);
  assert_unchanged(&vt.view, vt_values);
  assert_unchanged(&a, before);
  assert_guards_intact(&s);
  assert_guards_intact(&u);
  assert_guards_intact(&vt);
  release_scratch();
}

static void svd_gives_back_matrices_of_every_kind(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < 15 * KIND_COUNT; trial++) {
    int64_t m = random_extent(90), n = trial % 5 ? random_extent(90) : m;
    check_svd((Kind)(trial % KIND_COUNT), m, n, random_real_type());
  }
  check_svd(KIND_REPEATED, 9000, 9, CUMATRIX_FLOAT);
  check_svd(KIND_RANDOM, 9, 9000, CUMATRIX_DOUBLE);
}

static void svd_by_cusolver_gives_back_matrices_of_every_kind(void **state) {
  (void)state;
  skip_unless_gpu();
  for (int kind = 0; kind < KIND_COUNT; kind++)
    EACH_REAL_TYPE (type) {
      int64_t k = type == CUMATRIX_DOUBLE ? LARGE_SVD : LARGE_FLOAT_SVD;
      if (type == CUMATRIX_FLOAT || kind % 3 == 0)
        check_svd((Kind)kind, k + kind % 2 * 9, k + kind % 4 / 2 * 5, type);
    }
}

/* They fall from 1 to below float's rounding. The reference is GESDD, in double on the host.
   GESDD in float errs by up to 11 epsilons on such matrices. */
static void small_singular_values_are_within_rounding_of_the_largest(void **state) {
  (void)state;
  skip_on_slow_backends();
  const int64_t n = LARGE_FLOAT_SVD;
  CuMatrix u = random_operand(n, n, CUMATRIX_FLOAT).view, v = random_operand(n, n, u.type).view;
  CuMatrix a = new_matrix(n, n, u.type);
  CuMatrix exact =
      cu_matrix_wrap(scratch(n * n, sizeof(double)), n, n, n, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuVector s = new_vector(n, u.type);
  CuVector expected = cu_vector_wrap(scratch(n, sizeof(double)), n, 1, exact.type, CUMATRIX_HOST);
  assert_true(!cu_qr(&u, NULL, &u) && !cu_qr(&v, NULL, &v));
  assert_true(!cu_ramp(&s, 0, -0.2) && !cu_apply_exp(&s) && !cu_mul_cols_vec(&u, &s));
  assert_ok(cu_add_mat_mat(&a, 1, &u, CUMATRIX_NO_TRANS, &v, CUMATRIX_NO_TRANS, 0));
  assert_ok(cu_copy(&exact, &a));
  assert_ok(cu_svd(&expected, NULL, NULL, &exact));
  assert_ok(cu_svd(&s, &u, &v, &a));
  assert_decomposes(values_of(&a), &u, CUMATRIX_ANY(&s), &v, CUMATRIX_NO_TRANS);
  const double *found = values_of(CUMATRIX_ANY(&s));
  const double epsilons = test_device() == CUMATRIX_HOST ? 24 : 8;
  for (int64_t i = 0; i < n; i++)
    assert_near(found[i], ((const double *)expected.data)[i], epsilons * FLT_EPSILON);
}

static void check_eigen(Kind kind, int64_t n, CuType type) {
  Guarded a = matrix_of_kind(kind, n, n, type), s = guarded_view(n, 1, type);
  CuVector values = vector_in(&s), alone = new_vector(n, type);
  double *symmetric = values_of(&a.view), *lower = values_of(&a.view);
  for (int64_t i = 0; i < n * n; i++)
    if (i % n > i / n) {
      symmetric[i] = lower[i % n * n + i / n];
      lower[i] = NAN;
    }
  write_values(&a.view, lower);
  assert_ok(cu_sym_eig(&alone, NULL, &a.view));
  assert_ok(cu_sym_eig(&values, &a.view, &a.view));
  assert_decomposes(symmetric, &a.view, &s.view, &a.view, CUMATRIX_TRANS);
  assert_same_values(&alone, values_of(&s.view));
  assert_guards_intact(&a);
  assert_guards_intact(&s);
  release_scratch();
}

static void eigenvectors_give_back_matrices_of_every_kind(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < 15 * KIND_COUNT; trial++)
    check_eigen((Kind)(trial % KIND_COUNT), random_extent(60), random_real_type());
  for (int kind = 0; kind < KIND_COUNT; kind++)
    EACH_REAL_TYPE (type)
      check_eigen((Kind)kind, LARGE_EIGEN, type);
}

/* Every vector here has two elements that tie for the largest. */
static void signs_are_settled_where_elements_tie(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    CuMatrix a = matrix_of(2, 2, type, (double[]){-1, 2, 2, -1});
    CuMatrix vectors = new_matrix(2, 2, type), u = new_matrix(2, 2, type);
    CuVector values = new_vector(2, type), s = new_vector(2, type);
    assert_ok(cu_sym_eig(&values, &vectors, &a));
    assert_ok(cu_svd(&s, &u, &a, &a));
    for (int i = 0; i < 4; i++) {
      assert_near(values_of(CUMATRIX_ANY(&values))[i % 2], i % 2 ? -3 : 1, 1e-6);
      assert_near(values_of(CUMATRIX_ANY(&s))[i % 2], i % 2 ? 1 : 3, 1e-6);
      assert_near(values_of(&vectors)[i] * sqrt(2), i == 3 ? -1 : 1, 1e-6);
      assert_near(values_of(&u)[i] * sqrt(2), i == 0 ? -1 : 1, 1e-6);
      assert_near(values_of(&a)[i] * sqrt(2), i == 1 ? -1 : 1, 1e-6);
    }
  }
}

static void non_finite_input_changes_nothing(void **state) {
  (void)state;
  for (int trial = 0; trial < 4; trial++) {
    int64_t n = trial < 2 ? 3 : LARGE_SVD;
    CuMatrix a = random_operand(n, n, random_real_type()).view;
    Guarded s = random_operand(n, 1, a.type);
    CuVector values = vector_in(&s);
    const char *words = trial % 2 ? "a holds NaN" : "a holds an infinity";
    assert_ok(cu_matrix_set(&a, n - 1, 1, trial % 2 ? NAN : INFINITY));
    const double *a_before = values_of(&a), *s_before = values_of(&s.view);
    assert_refused(cu_sym_eig(&values, &a, &a), words);
    assert_refused(cu_svd(&values, &a, NULL, &a), words);
    assert_unchanged(&a, a_before);
    assert_unchanged(&s.view, s_before);
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix wide = new_matrix(3, 4, CUMATRIX_FLOAT), square = new_matrix(3, 3, CUMATRIX_FLOAT);
  CuMatrix vast = cu_matrix_wrap(wide.data, 23001, 23001, 23001, wide.type, wide.device);
  CuVector four = new_vector(4, CUMATRIX_FLOAT), doubles = new_vector(3, CUMATRIX_DOUBLE);
  CuVector diagonal = cu_matrix_diag(&square);
  assert_refused(cu_sym_eig(NULL, NULL, &wide), "square");
  assert_refused(cu_sym_eig(&doubles, NULL, &square), "one type");
  assert_refused(cu_sym_eig(&diagonal, &square, &square), "vectors overlaps values");
  assert_refused(cu_svd(&four, NULL, NULL, &wide), "s is 4 x 1; it must be 3 x 1");
  assert_refused(cu_svd(NULL, &wide, NULL, &wide), "u is 3 x 4; it must be 3 x 3");
  assert_refused(cu_svd(NULL, NULL, &square, &wide), "vt is 3 x 3; it must be 3 x 4");
  assert_refused(cu_svd(NULL, NULL, NULL, NULL), "a is NULL");
  assert_fails(cu_svd(NULL, NULL, NULL, &vast), CUMATRIX_UNSUPPORTED, "up to 23000");
  assert_fails(cu_sym_eig(NULL, NULL, &vast), CUMATRIX_UNSUPPORTED, "up to 23000");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(svd_gives_back_matrices_of_every_kind),
      cmocka_unit_test(svd_by_cusolver_gives_back_matrices_of_every_kind),
      cmocka_unit_test(small_singular_values_are_within_rounding_of_the_largest),
      cmocka_unit_test(eigenvectors_give_back_matrices_of_every_kind),
      cmocka_unit_test(signs_are_settled_where_elements_tie),
      cmocka_unit_test(non_finite_input_changes_nothing),
      cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
