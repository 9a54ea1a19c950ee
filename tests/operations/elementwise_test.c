/* Each element-wise operation and broadcast against its formula in long double. */
#include "tests/operations/shapes.h"
#include <float.h>
#include <math.h>

#define ALPHA 0.75
#define BETA (-1.5)

typedef enum Layout { WHOLE, TURNED, PER_COLUMN, PER_ROW } Layout;

/* Name, the layout of a, the call on dst, a and b, and what it makes of their elements d, x, y. */
#define EACH_OPERATION(X)                                                                          \
  X(set, WHOLE, cu_set(dst, ALPHA), ALPHA)                                                         \
  X(add, WHOLE, cu_add(dst, ALPHA), d + ALPHA)                                                     \
  X(scale, WHOLE, cu_scale(dst, BETA), d *BETA)                                                    \
  X(add_mat, WHOLE, cu_add_mat(dst, ALPHA, a, CUMATRIX_NO_TRANS), d + ALPHA * x)                   \
  X(add_mat_trans, TURNED, cu_add_mat(dst, ALPHA, a, CUMATRIX_TRANS), d + ALPHA * x)               \
  X(add_vec, WHOLE, cu_add_vec(dst, ALPHA, a, BETA), BETA *d + ALPHA * x)                          \
  X(add_product, WHOLE, cu_add_mat_mat_elements(dst, ALPHA, a, b, BETA), BETA *d + ALPHA * x * y)  \
  X(product, WHOLE, cu_add_mat_mat_elements(dst, ALPHA, a, b, 0), ALPHA *x *y)                     \
  X(mul, WHOLE, cu_mul_elements(dst, a), d *x)                                                     \
  X(div, WHOLE, cu_div_elements(dst, a), d / x)                                                    \
  X(invert, WHOLE, cu_invert_elements(dst), 1 / d)                                                 \
  X(max, WHOLE, cu_max_elements(dst, a), fmaxl(d, x))                                              \
  X(min, WHOLE, cu_min_elements(dst, a), fminl(d, x))                                              \
  X(equal, WHOLE, cu_equal_element_mask(dst, a, dst), d == x)                                      \
  X(pow, WHOLE, cu_pow(dst, a, 3), x *x *x)                                                        \
  X(apply_pow, WHOLE, cu_apply_pow(dst, 2), d *d)                                                  \
  X(root, WHOLE, cu_apply_pow(dst, -0.5), d < 0 ? NAN : 1 / sqrtl(d))                              \
  X(exp, WHOLE, cu_exp(dst, a), expl(x))                                                           \
  X(apply_exp, WHOLE, cu_apply_exp(dst), expl(d))                                                  \
  X(log, WHOLE, cu_log(dst, a), x < 0 ? NAN : logl(x))                                             \
  X(apply_log, WHOLE, cu_apply_log(dst), d < 0 ? NAN : logl(d))                                    \
  X(abs, WHOLE, cu_abs(dst, a), fabsl(x))                                                          \
  X(apply_abs, WHOLE, cu_apply_abs(dst), fabsl(d))                                                 \
  X(floor, WHOLE, cu_floor(dst, a, ALPHA), fmaxl(x, ALPHA))                                        \
  X(apply_floor, WHOLE, cu_apply_floor(dst, 0), fmaxl(d, 0))                                       \
  X(ceiling, WHOLE, cu_ceiling(dst, a, ALPHA), fminl(x, ALPHA))                                    \
  X(apply_ceiling, WHOLE, cu_apply_ceiling(dst, BETA), fminl(d, BETA))                             \
  X(heaviside, WHOLE, cu_heaviside(dst, a), x > 0)                                                 \
  X(apply_heaviside, WHOLE, cu_apply_heaviside(dst), d > 0)                                        \
  X(sigmoid, WHOLE, cu_sigmoid(dst, a), 1 / (1 + expl(-x)))                                        \
  X(tanh, WHOLE, cu_tanh(dst, a), tanhl(x))                                                        \
  X(soft_hinge, WHOLE, cu_soft_hinge(dst, a), log1pl(expl(x)))                                     \
  X(expm1, WHOLE, cu_expm1(dst, a), expm1l(x))                                                     \
  X(log1p, WHOLE, cu_log1p(dst, a), x < -1 ? NAN : log1pl(x))                                      \
  X(sin, WHOLE, cu_sin(dst, a), sinl(x))                                                           \
  X(cos, WHOLE, cu_cos(dst, a), cosl(x))                                                           \
  X(lgamma, WHOLE, cu_lgamma(dst, a), lgammal(x))                                                  \
  X(normal_cdf, WHOLE, cu_normal_cdf(dst, a), erfcl(-x / sqrtl(2)) / 2)                            \
  X(round, WHOLE, cu_round(dst, a, CUMATRIX_TO_NEAREST), rintl(x))                                 \
  X(diff_sigmoid, WHOLE, cu_diff_sigmoid(dst, a, b), y *x *(1 - x))                                \
  X(diff_tanh, WHOLE, cu_diff_tanh(dst, a, b), y *(1 - x * x))                                     \
  X(add_to_rows, PER_COLUMN, cu_add_vec_to_rows(dst, ALPHA, a, BETA), BETA *d + ALPHA * x)         \
  X(add_to_cols, PER_ROW, cu_add_vec_to_cols(dst, ALPHA, a, BETA), BETA *d + ALPHA * x)            \
  X(mul_rows, PER_ROW, cu_mul_rows_vec(dst, a), d *x)                                              \
  X(mul_cols, PER_COLUMN, cu_mul_cols_vec(dst, a), d *x)                                           \
  X(div_rows, PER_ROW, cu_div_rows_vec(dst, a), d / x)                                             \
  X(div_cols, PER_COLUMN, cu_div_cols_vec(dst, a), d / x)                                          \
  X(copy, WHOLE, cu_copy(dst, a), x)                                                               \
  X(copy_trans, TURNED, cu_copy_from_mat(dst, a, CUMATRIX_TRANS), x)                               \
  X(copy_to_rows, PER_COLUMN, cu_copy_rows_from_vec(dst, a), x)                                    \
  X(copy_to_cols, PER_ROW, cu_copy_cols_from_vec(dst, a), x)

#define DEFINE_OPERATION(name, layout, call, formula)                                              \
  static CuStatus call_##name(const CuMatrix *dst, const CuMatrix *a, const CuMatrix *b) {         \
    (void)a, (void)b;                                                                              \
    return call;                                                                                   \
  }                                                                                                \
  static long double expect_##name(long double d, long double x, long double y) {                  \
    (void)d, (void)x, (void)y;                                                                     \
    return formula;                                                                                \
  }
EACH_OPERATION(DEFINE_OPERATION)

typedef struct Operation {
  const char *name;
  Layout layout;
  CuStatus (*call)(const CuMatrix *dst, const CuMatrix *a, const CuMatrix *b);
  long double (*expect)(long double d, long double x, long double y);
} Operation;

#define OPERATION_ROW(name, layout, call, formula) {#name, layout, call_##name, expect_##name},
static const Operation operations[] = {EACH_OPERATION(OPERATION_ROW)};

static void check_operation(const Operation *operation, Shape shape, CuType type) {
  Shape shapes[] = {
      shape, {shape.cols, shape.rows}, random_line(shape.cols), random_line(shape.rows)};
  Sample dst = random_sample(shape, type, -2, 2), b = random_sample(shape, type, -2, 2);
  Sample a = random_sample(shapes[operation->layout], type, -2, 2);
  if (operation->layout == WHOLE && random_below(4) == 0)
    a = dst;
  assert_ok(operation->call(&dst.m, &a.m, &b.m));
  const double *got = values_of(&dst.m);
  long double epsilon = type == CUMATRIX_FLOAT ? (long double)FLT_EPSILON : DBL_EPSILON;
  for (int64_t i = 0; i < shape.rows * shape.cols; i++) {
    int64_t r = i / shape.cols, c = i % shape.cols, places[] = {i, c * shape.rows + r, c, r};
    long double wanted =
        operation->expect(dst.values[i], a.values[places[operation->layout]], b.values[i]);
    if (isnan(wanted) ? !isnan(got[i])
                      : !(fabsl(got[i] - wanted) <= 3 * epsilon * (1 + fabsl(wanted))))
      fail_msg("%s on %lld x %lld: element %lld is %.17g, not %.17Lg", operation->name,
               (long long)shape.rows, (long long)shape.cols, (long long)i, got[i], wanted);
  }
  assert_guards_intact(&dst.guarded);
  release_scratch();
}

static void operations_match_their_formulas(void **state) {
  (void)state;
  for (int i = 0; i < COUNT_OF(operations); i++)
    for (int trial = 0; trial < (operations[i].layout == WHOLE ? 12 : 40); trial++)
      check_operation(&operations[i], random_shape(), trial % 2 ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE);
}

static void threads_share_the_work(void **state) {
  (void)state;
  skip_on_slow_backends();
  static const Shape shapes[] = {{503, 601}, {100003, 3}, {3, 100003}, {300007, 1}};
  assert_ok(cu_cpu_set_threads(3));
  for (int i = 0; i < COUNT_OF(operations); i++)
    check_operation(&operations[i], shapes[random_below(COUNT_OF(shapes))],
                    i % 2 ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE);
}

static void assert_holds(const CuMatrix *m, const double *wanted) {
  const double *got = values_of(m);
  for (int64_t i = 0; i < m->rows * m->cols; i++)
    assert_near(got[i], wanted[i], 0);
}

static void beta_zero_overwrites_nan(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    CuMatrix a = matrix_of(2, 2, type, (double[]){1, 2, 3, 4}), dst = new_matrix(2, 2, type);
    CuVector v = cu_matrix_row(&a, 0);
    assert_ok(cu_set(&dst, NAN));
    assert_ok(cu_add_vec(&dst, 2, &a, 0));
    assert_holds(&dst, (double[]){2, 4, 6, 8});
    assert_ok(cu_set(&dst, NAN));
    assert_ok(cu_add_mat_mat_elements(&dst, 2, &a, &a, 0));
    assert_holds(&dst, (double[]){2, 8, 18, 32});
    assert_ok(cu_set(&dst, NAN));
    assert_ok(cu_add_vec_to_rows(&dst, 2, &v, 0));
    assert_holds(&dst, (double[]){2, 4, 2, 4});
    assert_ok(cu_set(&dst, NAN));
    assert_ok(cu_add_vec_to_cols(&dst, 2, &v, 0));
    assert_holds(&dst, (double[]){2, 2, 4, 4});
  }
}

static void nan_survives_limits(void **state) {
  (void)state;
  CuMatrix x = matrix_of(1, 3, CUMATRIX_FLOAT, (double[]){NAN, -1, 5});
  CuMatrix y = matrix_of(1, 3, CUMATRIX_FLOAT, (double[]){1, NAN, 1});
  assert_ok(cu_apply_floor(&x, 0));
  assert_ok(cu_apply_ceiling(&x, 2));
  assert_holds(&x, (double[]){NAN, 0, 2});
  assert_ok(cu_max_elements(&x, &y));
  assert_holds(&x, (double[]){NAN, NAN, 2});
  assert_ok(cu_min_elements(&y, &x));
  assert_holds(&y, (double[]){NAN, NAN, 1});
  assert_ok(cu_apply_heaviside(&y));
  assert_holds(&y, (double[]){0, 0, 1});
}

static void int32_adds_and_scales_exactly(void **state) {
  (void)state;
  CuMatrix x = matrix_of(2, 2, CUMATRIX_INT32, (double[]){16777217, -7, 2147483646, -2147483648.});
  assert_ok(cu_add(&x, 2));
  assert_holds(&x, (double[]){16777219, -5, 2147483647, -2147483646});
  assert_ok(cu_scale(&x, -1.5));
  assert_holds(&x, (double[]){-25165828, 7, -2147483648., 2147483647});
  assert_ok(cu_set(&x, 123456789));
  assert_holds(&x, (double[]){123456789, 123456789, 123456789, 123456789});
}

static void rows_columns_and_diagonals_mix(void **state) {
  (void)state;
  CuMatrix m = matrix_of(2, 3, CUMATRIX_DOUBLE, (double[]){1, 2, 3, 4, 5, 6});
  CuMatrix top_left = cu_matrix_range(&m, 0, 1, 0, 2), left = cu_matrix_range(&m, 0, 2, 0, 2);
  CuVector last = cu_matrix_col(&m, 2), diagonal = cu_matrix_diag(&m);
  assert_ok(cu_mul_elements(&top_left, &last));
  assert_ok(cu_add(&diagonal, 100));
  assert_ok(cu_div_rows_vec(&left, &last));
  assert_holds(&m, (double[]){103. / 3, 4, 3, 4. / 6, 17.5, 6});
}

/* As for the real parts of complex numbers: the neighbours of each element belong to others. */
static void columns_of_narrow_matrices_leave_their_neighbours(void **state) {
  (void)state;
  cu_debug_strides(false);
  EACH_REAL_TYPE (type)
    for (int cols = 2; cols <= 7; cols++) {
      Sample start = random_sample((Shape){100 + random_below(16), cols}, type, 1, 2);
      CuMatrix m = matrix_of(start.m.rows, cols, type, start.values);
      CuMatrix other = matrix_of(m.rows, cols, type, start.values);
      CuVector first = cu_matrix_col(&m, 0), last = cu_matrix_col(&m, cols - 1);
      CuVector source = cu_matrix_col(&other, 0);
      assert_ok(cu_copy(&last, &source));
      assert_ok(cu_scale(&first, 4));
      assert_ok(cu_div_elements(&last, &first));
      const double *got = values_of(&m);
      for (int64_t i = 0; i < m.rows * cols; i++)
        assert_near(got[i], i % cols == cols - 1 ? 0.25 : start.values[i] * (i % cols ? 1 : 4), 0);
    }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix m = matrix_of(2, 2, CUMATRIX_FLOAT, (double[]){1, 2, 3, 4});
  CuMatrix wide = new_matrix(2, 3, CUMATRIX_FLOAT), doubles = new_matrix(2, 2, CUMATRIX_DOUBLE);
  CuMatrix integers = new_matrix(2, 2, CUMATRIX_INT32), outside = cu_matrix_range(&m, 1, 2, 0, 2);
  CuMatrix left = cu_matrix_range(&wide, 0, 2, 0, 2), right = cu_matrix_range(&wide, 0, 2, 1, 2);
  CuMatrix elsewhere = cu_matrix_wrap((float[4]){0}, 2, 2, 2, CUMATRIX_FLOAT, test_device() + 1);
  CuVector own_row = cu_matrix_row(&m, 0), three = new_vector(3, CUMATRIX_FLOAT);
  assert_refused(cu_mul_elements(&m, &wide), "cu_mul_elements: dst is 2 x 2 but src is 2 x 3");
  assert_refused(cu_add_mat(&wide, 1, &wide, CUMATRIX_TRANS), "transpose");
  assert_refused(cu_add_mat(&m, 1, &left, (CuTranspose)2), "trans is 2");
  assert_refused(cu_diff_tanh(&m, &m, &doubles), "diff is double");
  assert_refused(cu_sigmoid(&m, &elsewhere), "src is on device");
  assert_refused(cu_apply_pow(&integers, 0), "x is int32");
  assert_refused(cu_add_vec(&integers, 1, &integers, 0), "dst is int32");
  assert_refused(cu_exp(&m, &outside), "src is an invalid view");
  assert_refused(cu_apply_log((CuMatrix *)NULL), "x is NULL");
  assert_refused(cu_add_mat_mat_elements(&m, 1, &m, (CuMatrix *)NULL, 1), "b is NULL");
  assert_refused(cu_apply_floor(&m, NAN), "limit is NaN");
  assert_refused(cu_round(&m, &m, (CuRounding)4), "rounding is 4");
  assert_refused(cu_mul_rows_vec(&m, &three), "v has 3 elements");
  assert_refused(cu_mul_rows_vec(&m, &left), "it must be a vector");
  assert_refused(cu_tanh(&left, &right), "src overlaps dst");
  assert_refused(cu_add_mat(&m, 1, &m, CUMATRIX_TRANS), "src overlaps dst");
  assert_refused(cu_add_vec_to_rows(&m, 1, &own_row, 1), "v overlaps dst");
  assert_holds(&m, (double[]){1, 2, 3, 4});
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(operations_match_their_formulas),
      cmocka_unit_test(threads_share_the_work),
      cmocka_unit_test(beta_zero_overwrites_nan),
      cmocka_unit_test(nan_survives_limits),
      cmocka_unit_test(int32_adds_and_scales_exactly),
      cmocka_unit_test(rows_columns_and_diagonals_mix),
      cmocka_unit_test(columns_of_narrow_matrices_leave_their_neighbours),
      cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
