#include "tests/decompositions/inputs.h"

static CuMatrix nth_of(const CuMatrix *batch, int64_t i, int64_t count) {
  return cu_matrix_range(batch, i * (batch->rows / count), batch->rows / count, 0, batch->cols);
}

/* A long batch is checked at its ends and at a few places between. */
static int64_t next_checked(int64_t i, int64_t count) {
  return i + 1 == count ? count : smaller(i + 1 + random_below(1 + count / 4), count - 1);
}

/* Lower triangles whose diagonals dominate, with `above` above them. */
static Guarded random_triangles(int64_t order, int64_t count, double above, CuType type) {
  Guarded batch = random_operand(count * order, order, type);
  double *values = values_of(&batch.view);
  for (int64_t i = 0; i < count * order * order; i++) {
    int64_t row = i / order % order, col = i % order;
    values[i] = col > row ? above : values[i] + (col == row ? (double)order + 1 : 0);
  }
  write_values(&batch.view, values);
  return batch;
}

static void each_product_is_that_of_its_own_factors(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 80; trial++) {
    int64_t count = trial < 4 ? 700 : random_extent(9);
    int64_t m = random_extent(20), n = random_extent(20), inner = random_extent(20);
    CuTranspose ta = (CuTranspose)(trial % 2), tb = (CuTranspose)(trial / 2 % 2);
    Guarded c = guarded_view(count * m, n, random_real_type());
    CuMatrix a = random_operand(count * (ta ? inner : m), ta ? m : inner, c.view.type).view;
    CuMatrix b = random_operand(count * (tb ? n : inner), tb ? inner : n, c.view.type).view;
    assert_ok(cu_set(&c.view, NAN));
    assert_ok(cu_add_mat_mat_batched(&c.view, 0.25, &a, ta, &b, tb, 0, count));
    assert_ok(cu_add_mat_mat_batched(&c.view, -1, &a, ta, &b, tb, 2, count));
    assert_ok(cu_add_mat_mat_batched(&c.view, 0, &a, ta, &b, tb, -2, count));
    for (int64_t i = 0; i < count; i = next_checked(i, count)) {
      CuMatrix left = nth_of(&a, i, count), right = nth_of(&b, i, count);
      CuMatrix product = nth_of(&c.view, i, count);
      assert_product_is(&left, ta, &right, tb, values_of(&product));
    }
    assert_guards_intact(&c);
    release_scratch();
  }
}

static void check_cholesky(int64_t order, int64_t count, CuType type) {
  Guarded a = random_triangles(order, count, NAN, type);
  double *original = values_of(&a.view);
  assert_ok(cu_cholesky_batched(&a.view, count));
  for (int64_t i = 0; i < count; i = next_checked(i, count)) {
    CuMatrix factor = nth_of(&a.view, i, count);
    double *symmetric = original + i * order * order;
    const double *lower = values_of(&factor);
    for (int64_t row = 0; row < order; row++)
      for (int64_t col = row; col < order; col++) {
        symmetric[row * order + col] = symmetric[col * order + row];
        assert_true(col == row ? lower[row * order + col] > 0 : lower[row * order + col] == 0);
      }
    assert_product_is(&factor, CUMATRIX_NO_TRANS, &factor, CUMATRIX_TRANS, symmetric);
  }
  assert_guards_intact(&a);
  release_scratch();
}

static void each_factor_gives_back_its_matrix(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 60; trial++)
    check_cholesky(random_extent(40), random_extent(20), random_real_type());
  EACH_REAL_TYPE (type) {
    check_cholesky(8, 701, type);
    check_cholesky(64, 2, type);
    check_cholesky(65, 9, type); /* the least that goes to a library */
    check_cholesky(258, 2, type);
  }
}

static void factors_have_the_bits_of_plain_c(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    CuMatrix a = random_triangles(21, 5, 0, type).view, on_host;
    assert_ok(cu_matrix_init_on(&on_host, a.rows, a.cols, type, 0, CUMATRIX_HOST));
    assert_ok(cu_copy(&on_host, &a));
    assert_ok(cu_cholesky_batched(&a, 5));
    const char *isa = cu_cpu_isa();
    assert_ok(cu_cpu_select_isa("scalar"));
    assert_ok(cu_cholesky_batched(&on_host, 5));
    assert_ok(cu_cpu_select_isa(isa));
    assert_unchanged(&a, values_of(&on_host));
    cu_matrix_free(&on_host);
  }
}

static void check_failures(int order, CuType type) {
  const int last = order - 1;
  const struct {
    int row, col;
    double value;
  } faults[] = {{0, 0, 0},       {last, last, -1},       {3, 1, 1e6},
                {last, 0, NAN},  {last, last, INFINITY}, {1, 1, INFINITY},
                {2, 1, INFINITY}};
  const int count = 2 * COUNT_OF(faults) + 1;
  CuMatrix a = random_triangles(order, count, 0, type).view;
  for (int i = 0; i < COUNT_OF(faults); i++)
    assert_ok(
        cu_matrix_set(&a, (2 * i + 1) * order + faults[i].row, faults[i].col, faults[i].value));
  assert_ok(cu_cholesky_batched(&a, count));
  const double *values = values_of(&a);
  for (int i = 0; i < count * order * order; i++)
    assert_true(i / (order * order) % 2 ? isnan(values[i]) : isfinite(values[i]));
  release_scratch();
}

static void only_a_matrix_with_no_factor_becomes_nan(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  EACH_REAL_TYPE (type) {
    check_failures(5, type);
    check_failures(70, type);
  }
  check_failures(257, CUMATRIX_FLOAT); /* threads share each of these */
}

static void check_solves(int64_t count, int64_t order, int64_t systems, bool on_left,
                         CuTranspose trans) {
  CuMatrix lower = random_triangles(order, count, NAN, random_real_type()).view;
  Guarded b =
      random_operand(count * (on_left ? order : systems), on_left ? systems : order, lower.type);
  const double *original = values_of(&b.view);
  assert_ok(cu_triangular_solve_batched(&b.view, on_left ? CUMATRIX_LEFT : CUMATRIX_RIGHT, &lower,
                                        trans, count));
  for (int64_t i = 0; i < count; i = next_checked(i, count)) {
    CuMatrix l = nth_of(&lower, i, count), x = nth_of(&b.view, i, count);
    assert_ok(cu_set_zero_above_diag(&l, 0));
    if (on_left)
      assert_product_is(&l, trans, &x, CUMATRIX_NO_TRANS, original + i * order * systems);
    else
      assert_product_is(&x, CUMATRIX_NO_TRANS, &l, trans, original + i * order * systems);
  }
  assert_guards_intact(&b);
  release_scratch();
}

static void each_solution_gives_back_its_right_hand_side(void **state) {
  /* Count, order and systems: each side of the changes of method. */
  static const int64_t shapes[][3] = {{401, 9, 2}, {401, 9, 30}, {5, 32, 1},  {5, 32, 20},
                                      {5, 33, 1},  {5, 33, 20},  {2, 256, 1}, {1, 70, 3}};
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int form = 0; form < 4; form++) {
    bool on_left = form % 2;
    CuTranspose trans = (CuTranspose)(form / 2);
    for (int i = 0; i < COUNT_OF(shapes); i++)
      check_solves(shapes[i][0], shapes[i][1], shapes[i][2], on_left, trans);
    for (int trial = 0; trial < 25; trial++)
      check_solves(random_extent(9), random_extent(50), random_extent(30), on_left, trans);
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  const CuTranspose plain = CUMATRIX_NO_TRANS;
  CuMatrix a = random_operand(6, 3, CUMATRIX_FLOAT).view, b = random_operand(6, 2, a.type).view;
  CuVector v = new_vector(6, a.type);
  const double *a_before = values_of(&a), *b_before = values_of(&b);
  assert_refused(cu_cholesky_batched(&a, 4), "6 rows, which do not make 4 matrices");
  assert_refused(cu_cholesky_batched(&a, 0), "6 rows, which do not make 0 matrices");
  assert_refused(cu_cholesky_batched(&a, -2), "count is -2");
  assert_refused(cu_cholesky_batched(&a, 3), "each a is 2 x 3; it must be square");
  assert_refused(cu_cholesky_batched(NULL, 1), "NULL");
  assert_refused(cu_add_mat_mat_batched(&b, 1, &a, plain, &v, plain, 0, 2), "each c is 3 x 2");
  assert_refused(cu_add_mat_mat_batched(&a, 1, &b, plain, &v, plain, 0, 2), "inner sizes");
  assert_refused(cu_add_mat_mat_batched(&a, 1, &a, plain, &a, plain, 0, 2), "overlaps");
  assert_refused(cu_triangular_solve_batched(&b, CUMATRIX_RIGHT, &a, plain, 2), "3 columns");
  assert_refused(cu_triangular_solve_batched(&v, CUMATRIX_LEFT, &b, plain, 2), "square");
  assert_unchanged(&a, a_before);
  assert_unchanged(&b, b_before);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(each_product_is_that_of_its_own_factors),
                                     cmocka_unit_test(each_factor_gives_back_its_matrix),
                                     cmocka_unit_test(factors_have_the_bits_of_plain_c),
                                     cmocka_unit_test(only_a_matrix_with_no_factor_becomes_nan),
                                     cmocka_unit_test(each_solution_gives_back_its_right_hand_side),
                                     cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
