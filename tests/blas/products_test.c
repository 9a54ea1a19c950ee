#include "tests/support/linear.h"
#include <math.h>
#include <string.h>

static const CuTranspose plain = CUMATRIX_NO_TRANS, transposed = CUMATRIX_TRANS;

typedef enum Routine { GEMM, GEMV, OUTER, SYRK } Routine;

typedef struct Problem {
  Routine routine;
  CuMatrix a, b;
  CuTranspose trans_a, trans_b;
  Guarded c;
  int64_t inner;
  double alpha, beta;
} Problem;

static double random_factor(void) {
  static const double factors[] = {0, 1, 1, -1, 0.75, -2.5};
  return factors[random_below(COUNT_OF(factors))];
}

static CuMatrix operand(int64_t rows, int64_t cols, CuTranspose trans, CuType type) {
  return random_operand(trans ? cols : rows, trans ? rows : cols, type).view;
}

static Problem random_problem(Routine routine, int64_t rows, int64_t cols, int64_t inner) {
  CuType type = random_real_type();
  Problem p = {.routine = routine, .inner = routine == OUTER ? 1 : inner};
  cols = routine == GEMV ? 1 : routine == SYRK ? rows : cols;
  p.trans_a = routine != OUTER && random_below(2);
  p.trans_b = routine == SYRK ? !p.trans_a : routine == GEMM ? random_below(2) : routine == OUTER;
  p.a = operand(rows, p.inner, p.trans_a, type);
  p.b = routine == SYRK ? p.a : operand(p.inner, cols, p.trans_b, type);
  p.c = random_operand(rows, cols, type);
  p.alpha = random_factor();
  p.beta = routine == OUTER ? 1 : random_factor();
  return p;
}

static CuStatus run(const Problem *p) {
  const CuMatrix *c = &p->c.view;
  CuVector a = cu_matrix_col(&p->a, 0), b = cu_matrix_col(&p->b, 0), y = cu_matrix_col(c, 0);
  switch ((int)p->routine) {
  case GEMV:
    return cu_add_mat_vec(&y, p->alpha, &p->a, p->trans_a, &b, p->beta);
  case OUTER:
    return cu_add_vec_vec(c, p->alpha, &a, &b);
  case SYRK:
    return cu_sym_add_mat2(c, p->alpha, &p->a, p->trans_a, p->beta);
  default:
    return cu_add_mat_mat(c, p->alpha, &p->a, p->trans_a, &p->b, p->trans_b, p->beta);
  }
}

/* Whatever the call must not read is NaN. */
static void check(Problem p) {
  const double *a = op_values(&p.a, p.trans_a), *b = op_values(&p.b, !p.trans_b);
  const double *before = values_of(&p.c.view);
  if (p.beta == 0)
    assert_ok(cu_set(&p.c.view, NAN));
  if (p.alpha == 0)
    assert_ok(cu_set(&p.a, NAN));
  assert_ok(run(&p));
  const double *after = values_of(&p.c.view);
  int64_t cols = p.c.view.cols;
  for (int64_t i = 0; i < p.c.view.rows * cols; i++) {
    int64_t row = i / cols, col = i % cols;
    if (p.routine == SYRK && col > row) {
      assert_true(after[i] == after[col * cols + row]);
      continue;
    }
    long double sum = (long double)p.beta * before[i], size = fabsl(sum);
    for (int64_t k = 0; k < p.inner; k++) {
      long double term = (long double)p.alpha * a[row * p.inner + k] * b[col * p.inner + k];
      sum += term;
      size += fabsl(term);
    }
    assert_near(after[i], sum, (4 + sqrtl(p.inner)) * epsilon_of(p.a.type) * size);
  }
  assert_guards_intact(&p.c);
  release_scratch();
}

static void products_match_the_reference(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < 600; trial++) {
    int64_t rows = random_extent(70), cols = random_extent(70), inner = random_extent(90);
    check(random_problem((Routine)(trial % 4), rows, cols, inner));
  }
}

static void large_products_match_on_any_thread_count(void **state) {
  (void)state;
  skip_on_slow_backends();
  static const int64_t shapes[][4] = {
      {GEMM, 301, 263, 70}, {GEMM, 3, 9001, 40}, {GEMM, 9001, 2, 40}, {GEMM, 5, 3, 50001},
      {GEMM, 1, 700, 500},  {GEMV, 700, 1, 500}, {GEMV, 2, 1, 90001}, {OUTER, 500, 700, 1},
      {SYRK, 333, 0, 80},   {SYRK, 5, 0, 70001}};
  for (int threads = 1; threads <= 7; threads += threads == 4 ? 3 : threads) {
    assert_ok(cu_cpu_set_threads(threads));
    for (int i = 0; i < COUNT_OF(shapes); i++) {
      Problem p = random_problem((Routine)shapes[i][0], shapes[i][1], shapes[i][2], shapes[i][3]);
      p.alpha = -0.5;
      check(p);
    }
  }
}

static Guarded packed_operand(int64_t rows, int64_t cols, CuType type) {
  Guarded packed = random_operand(rows, cols, type);
  while (packed.view.stride != cols)
    packed = random_operand(rows, cols, type);
  return packed;
}

static void products_of_a_few_columns_match(void **state) {
  (void)state;
  static const int64_t lengths[] = {64, 67, 200, 4096, 8192 + 65};
  for (int trial = 0; trial < 60; trial++) {
    int64_t length = lengths[trial % 5], cols = 1 + trial % 3;
    CuTranspose trans = trial / 15 % 2;
    CuType type = trial < 30 ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE;
    Problem p = {GEMV, .trans_a = trans, .inner = trans ? length : cols};
    p.a = packed_operand(length, cols, type).view;
    p.b = packed_operand(p.inner, 1, type).view;
    p.c = packed_operand(trans ? cols : length, 1, type);
    p.alpha = -0.5;
    p.beta = random_factor();
    check(p);
  }
}

/* These shapes lie on both sides of the limits of the host's own kernels. */
static void thin_products_match_with_any_strides(void **state) {
  (void)state;
  static const int64_t shapes[][4] = {{GEMV, 3, 1, 4099},  {GEMV, 8, 1, 67},   {GEMV, 16, 1, 64},
                                      {GEMV, 17, 1, 64},   {GEMV, 67, 1, 64},  {GEMV, 80, 1, 111},
                                      {GEMV, 65, 1, 257},  {GEMM, 3, 2, 1500}, {GEMM, 1100, 3, 32},
                                      {GEMM, 2, 1100, 33}, {GEMM, 70, 15, 5}};
  for (int trial = 0; trial < 8 * COUNT_OF(shapes); trial++) {
    const int64_t *shape = shapes[trial / 8];
    Problem p = random_problem((Routine)shape[0], shape[1], shape[2], shape[3]);
    if (p.routine == GEMV && trial % 2) {
      p.b = packed_operand(p.inner, 1, p.a.type).view;
      p.a = operand(shape[1], p.inner, p.trans_a = plain, p.a.type);
      p.c = packed_operand(shape[1], 1, p.a.type);
    }
    p.alpha = -0.5;
    check(p);
  }
}

static void long_sums_of_narrow_rows_keep_their_digits(void **state) {
  (void)state;
  enum { ROWS = 2000000, COLS = 4 };
  skip_on_slow_backends();
  if (test_device() != CUMATRIX_HOST || strcmp(cu_cpu_isa(), "scalar") == 0)
    skip();
  CuMatrix a = new_matrix(ROWS, COLS, CUMATRIX_FLOAT);
  CuVector x = new_vector(ROWS, CUMATRIX_FLOAT), y = new_vector(COLS, CUMATRIX_FLOAT);
  double total;
  assert_ok(cu_set(&a, 0.1));
  assert_ok(cu_set(&x, 1));
  assert_ok(cu_add_mat_vec(&y, 1, &a, transposed, &x, 0));
  assert_ok(cu_vector_get(&y, COLS - 1, &total));
  assert_near(total / ROWS, 0.1, 1e-5); /* one float accumulator would be off by 1e-3 */
}

/* With a beta of 0, each thread clears its part of a vector before the product. */
static void a_threaded_product_is_one_call_in_the_profile(void **state) {
  (void)state;
  enum { ROWS = 20000, COLS = 8 };
  CuMatrix a = new_matrix(ROWS, COLS, CUMATRIX_FLOAT), b = new_matrix(COLS, 1, CUMATRIX_FLOAT);
  CuMatrix wide = new_matrix(ROWS, 2 * COLS, CUMATRIX_FLOAT);
  CuMatrix c = cu_matrix_range(&wide, 0, ROWS, 0, 1);
  assert_ok(cu_cpu_set_threads(2));
  cu_profile_reset();
  cu_profile_enable(true);
  for (int beta = 0; beta <= 2; beta++)
    assert_ok(cu_add_mat_mat(&c, 1, &a, plain, &b, plain, beta));
  cu_profile_enable(false);
  CuProfileEntry entry;
  assert_int_equal(cu_profile_read(&entry, 1), 1);
  assert_int_equal(entry.calls, 3);
}

static void large_vector_products_match_on_the_gpu(void **state) {
  (void)state;
  skip_unless_gpu();
  for (int trial = 0; trial < 2; trial++) {
    Problem p = random_problem(GEMV, 2049, 1, 2051);
    p.trans_a = (CuTranspose)trial;
    p.a = operand(2049, 2051, p.trans_a, p.a.type);
    p.alpha = 2;
    check(p);
  }
}

static void symmetric_product_fills_the_gpu(void **state) {
  (void)state;
  skip_unless_gpu();
  for (int beta = 0; beta <= 1; beta++) {
    Problem p = random_problem(SYRK, 2051, 0, 3);
    p.alpha = 2;
    p.beta = beta;
    check(p);
  }
}

static double product_of_1024_and_a_half_by_one(void) {
  enum { SIZE = 256 };
  CuMatrix a = new_matrix(SIZE, SIZE, CUMATRIX_FLOAT), c = new_matrix(SIZE, SIZE, CUMATRIX_FLOAT);
  CuMatrix identity = new_matrix(SIZE, SIZE, CUMATRIX_FLOAT);
  CuVector diagonal = cu_matrix_diag(&identity);
  assert_ok(cu_set(&diagonal, 1));
  assert_ok(cu_set(&a, 1024.5));
  assert_ok(cu_add_mat_mat(&c, 1, &a, plain, &identity, plain, 0));
  return values_of(&c)[SIZE + 3];
}

static void precision_is_full_unless_tf32_is_allowed(void **state) {
  (void)state;
  cu_debug_strides(false);
  assert_near(product_of_1024_and_a_half_by_one(), 1024.5, 0);
  cu_allow_tf32(true);
  double rounded = product_of_1024_and_a_half_by_one();
  cu_allow_tf32(false);
  assert_near(rounded, 1024.5, test_device() == CUMATRIX_HOST ? 0 : 0.5);
  assert_near(product_of_1024_and_a_half_by_one(), 1024.5, 0);
}

static void blocks_of_one_matrix_may_interleave(void **state) {
  (void)state;
  CuMatrix whole = matrix_of(2, 4, CUMATRIX_DOUBLE, (double[]){1, 2, 0, 0, 3, 4, 0, 0});
  CuMatrix left = cu_matrix_range(&whole, 0, 2, 0, 2), right = cu_matrix_range(&whole, 0, 2, 2, 2);
  assert_ok(cu_add_mat_mat(&right, 1, &left, plain, &left, plain, 0));
  assert_memory_equal(values_of(&whole), ((double[]){1, 2, 7, 10, 3, 4, 15, 22}),
                      sizeof(double[8]));
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  Guarded guarded = random_operand(3, 3, CUMATRIX_FLOAT);
  CuMatrix c = guarded.view, a = new_matrix(3, 4, CUMATRIX_FLOAT);
  CuMatrix doubles = new_matrix(3, 3, CUMATRIX_DOUBLE), integers = new_matrix(3, 3, CUMATRIX_INT32);
  CuMatrix invalid = cu_matrix_range(&a, 2, 3, 0, 3), elsewhere = a;
  CuVector x = new_vector(4, CUMATRIX_FLOAT), y = new_vector(3, CUMATRIX_FLOAT);
  CuVector row = cu_matrix_row(&c, 1);
  elsewhere.device++;
  const double *before = values_of(&c);
  assert_refused(cu_add_mat_mat(&c, 1, &a, plain, &a, plain, 0), "inner sizes");
  assert_refused(cu_add_mat_mat(&c, 1, &a, transposed, &a, plain, 0), "op(a) op(b) is 4 x 4");
  assert_refused(cu_add_mat_mat(&c, 1, &a, plain, &a, 2, 0), "trans_b is 2");
  assert_refused(cu_add_mat_mat(&c, 1, &c, plain, &c, plain, 0), "c overlaps a");
  assert_refused(cu_add_mat_mat(&c, 1, &a, plain, NULL, plain, 0), "b is NULL");
  assert_refused(cu_add_mat_mat(&c, 1, &invalid, plain, &a, plain, 0), "invalid view");
  assert_refused(cu_add_mat_mat(&c, 1, &a, plain, &elsewhere, transposed, 0), "device");
  assert_refused(cu_sym_add_mat2(&c, 1, &doubles, plain, 0), "one type");
  assert_refused(cu_sym_add_mat2(&integers, 1, &a, plain, 0), "int32");
  assert_refused(cu_sym_add_mat2(&c, 1, &a, transposed, 0), "4 x 4");
  assert_refused(cu_add_mat_vec(&row, 1, &a, plain, &y, 0), "inner sizes");
  assert_refused(cu_add_mat_vec(&row, 1, &c, plain, &y, 0), "y overlaps a");
  assert_refused(cu_add_mat_vec(&y, 1, &c, plain, &y, 0), "y overlaps x");
  assert_refused(cu_add_vec_vec(&c, 1, &y, &x), "3 x 4");
  assert_refused(cu_add_vec_vec(&c, 1, &y, &row), "c overlaps y");
  assert_memory_equal(values_of(&c), before, sizeof(double[9]));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(products_match_the_reference),
      cmocka_unit_test(large_products_match_on_any_thread_count),
      cmocka_unit_test(products_of_a_few_columns_match),
      cmocka_unit_test(thin_products_match_with_any_strides),
      cmocka_unit_test(long_sums_of_narrow_rows_keep_their_digits),
      cmocka_unit_test(a_threaded_product_is_one_call_in_the_profile),
      cmocka_unit_test(large_vector_products_match_on_the_gpu),
      cmocka_unit_test(symmetric_product_fills_the_gpu),
      cmocka_unit_test(precision_is_full_unless_tf32_is_allowed),
      cmocka_unit_test(blocks_of_one_matrix_may_interleave),
      cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
