#include "tests/decompositions/inputs.h"

/* The correlations 2^-|i - j| have a tridiagonal inverse. */
static double known_inverse(int64_t row, int64_t col, int64_t n) {
  if (row == col)
    return (3.0 + (row > 0) + (row < n - 1)) / 3;
  return row == col + 1 || col == row + 1 ? -2.0 / 3 : 0;
}

static void inverse_is_found_whatever_the_units(void **state) {
  (void)state;
  skip_on_slow_backends();
  assert_ok(cu_cpu_set_threads(3));
  cu_allow_tf32(true); /* which must make no difference */
  for (int trial = 0; trial < 40; trial++) {
    int64_t n = trial < 2 ? 300 : random_extent(70);
    Guarded a = guarded_view(n, n, (CuType)(trial % 2));
    double *values = scratch(n * n, sizeof *values), *units = scratch(n, sizeof *units);
    for (int64_t i = 0; i < n; i++)
      units[i] = pow(greatest_of(a.view.type), random_between(-0.3, 0.3));
    for (int64_t i = 0, row = 0; row < n; row++)
      for (int64_t col = 0; col < n; col++, i++)
        values[i] = col > row ? NAN : ldexp(units[row] * units[col], (int)(col - row));
    write_values(&a.view, values);
    assert_ok(cu_sym_invert_pos_def(&a.view));
    const double *inverse = values_of(&a.view);
    for (int64_t i = 0; i < n * n; i++)
      assert_near(inverse[i] * units[i / n] * units[i % n], known_inverse(i / n, i % n, n),
                  32 * epsilon_of(a.view.type));
    assert_unchanged(&a.view, op_values(&a.view, CUMATRIX_TRANS));
    assert_guards_intact(&a);
    release_scratch();
  }
  cu_allow_tf32(false);
}

static void assert_not_inverted(const CuMatrix *a) {
  const double *before = values_of(a);
  assert_fails(cu_sym_invert_pos_def(a), CUMATRIX_NOT_POSITIVE_DEFINITE, "a is not positive");
  assert_unchanged(a, before);
}

/* Cholesky lets about half of these through. */
static void matrix_that_is_one_short_of_full_rank_stays_whole(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < 200; trial++) {
    int64_t n = 2 + random_extent(50);
    CuMatrix x = random_operand(n, n - 1, random_real_type()).view, a = new_matrix(n, n, x.type);
    assert_ok(cu_sym_add_mat2(&a, 1, &x, CUMATRIX_NO_TRANS, 0));
    assert_not_inverted(&a);
    release_scratch();
  }
}

static void other_matrices_with_no_inverse_stay_whole(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    const double corners[] = {0, -1, NAN, INFINITY, least_of(type)};
    for (int i = 0; i < COUNT_OF(corners); i++) {
      CuMatrix a = matrix_of(2, 2, type, (double[]){1, 0, 0, corners[i]});
      assert_not_inverted(&a);
    }
  }
  CuMatrix wide = new_matrix(2, 3, CUMATRIX_FLOAT), integers = new_matrix(2, 2, CUMATRIX_INT32);
  assert_refused(cu_sym_invert_pos_def(&wide), "square");
  assert_refused(cu_sym_invert_pos_def(&integers), "int32");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(inverse_is_found_whatever_the_units),
      cmocka_unit_test(matrix_that_is_one_short_of_full_rank_stays_whole),
      cmocka_unit_test(other_matrices_with_no_inverse_stay_whole)};
  return RUN_ON_BACKENDS(cases);
}
