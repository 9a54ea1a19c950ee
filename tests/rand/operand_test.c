/* Fills that read a matrix: parameters by element, binarizing, noise and dropout. */
#include "tests/support/fills.h"
#include "tests/support/operands.h"
#include <math.h>
#include <string.h>

typedef CuStatus Fixed(CuRand *rng, const CuMatrix *x, double a, double b);
typedef CuStatus Each(CuRand *rng, const CuMatrix *x, const CuMatrix *a, const CuMatrix *b);

enum { ROWS = 37, COLS = 259, COUNT = ROWS * COLS };

static CuMatrix constant(int64_t rows, int64_t cols, CuType type, double value) {
  CuMatrix m = new_matrix(rows, cols, type);
  assert_ok(cu_set(&m, value));
  return m;
}

static CuMatrix random_matrix(int64_t rows, int64_t cols, CuType type, double lo, double hi) {
  double *values = scratch(rows * cols, sizeof *values);
  for (int64_t i = 0; i < rows * cols; i++)
    values[i] = (float)random_between(lo, hi);
  return matrix_of(rows, cols, type, values);
}

static CuMatrix filled(Each *each, CuType type, const CuMatrix *a, const CuMatrix *b) {
  CuRand rng = test_generator(5, 0);
  CuMatrix x = new_matrix(ROWS, COLS, type);
  assert_ok(each(&rng, &x, a, b));
  return x;
}

static void check_equals_fixed(Fixed *fixed, Each *each, double a, double b) {
  EACH_REAL_TYPE (type) {
    CuRand rng = test_generator(5, 0);
    CuMatrix x = new_matrix(ROWS, COLS, type);
    CuMatrix each_a = constant(ROWS, COLS, type, a);
    CuMatrix one_b = cu_matrix_wrap(&b, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    assert_ok(fixed(&rng, &x, a, b));
    CuMatrix y = filled(each, type, &each_a, &one_b);
    assert_true(digest_of(&x) == digest_of(&y));
  }
}

static Fixed *fill_named(const char *name) {
  int i = 0;
  while (strcmp(test_fills[i].name, name) != 0)
    i++;
  return test_fills[i].call;
}

static void constant_parameters_give_the_fixed_fills_bits(void **state) {
  (void)state;
  check_equals_fixed(cu_rand_gaussian, cu_rand_gaussian_each, -1.7, 0.3);
  check_equals_fixed(cu_rand_gamma, cu_rand_gamma_each, 1.1, 0.3);
  check_equals_fixed(cu_rand_gamma, cu_rand_gamma_each, 0.2, 7);
  check_equals_fixed(cu_rand_beta, cu_rand_beta_each, 1.5, 30);
  check_equals_fixed(cu_rand_beta, cu_rand_beta_each, 0.3, 2);
  check_equals_fixed(cu_rand_uniform, cu_rand_uniform_each, -3.25, 7.1);
  check_equals_fixed(cu_rand_uniform, cu_rand_uniform_each, -3, 0);
  check_equals_fixed(cu_rand_uniform, cu_rand_uniform_each, 1000, 1000.5);
  check_equals_fixed(cu_rand_uniform, cu_rand_uniform_each, -0x1p127, 3e38);
  check_equals_fixed(cu_rand_lognormal, cu_rand_lognormal_each, 0.5, 2);
  check_equals_fixed(cu_rand_lognormal, cu_rand_lognormal_each, -20, 300);
  check_equals_fixed(cu_rand_log_gamma, cu_rand_log_gamma_each, 1e-3, 3);
  check_equals_fixed(cu_rand_log_gamma, cu_rand_log_gamma_each, 5, 1e-40);
  check_equals_fixed(fill_named("exponential"), exponential_each_of_first, 1.5, 0);
  check_equals_fixed(fill_named("chi-square"), chi_square_each_of_first, 5, 0);
  check_equals_fixed(fill_named("chi-square"), chi_square_each_of_first, 0.3, 0);
  check_equals_fixed(fill_named("student t"), student_t_each_of_first, 3.5, 0);
  check_equals_fixed(fill_named("student t"), student_t_each_of_first, 0.01, 0);
}

static void check_integers_equal_fixed(CuType type, CuType bounds_type, double least,
                                       double bound) {
  CuRand rng = test_generator(5, 0);
  CuMatrix fixed = new_matrix(ROWS, COLS, type);
  assert_ok(cu_rand_integers(&rng, &fixed, (int64_t)least, (int64_t)bound));
  CuMatrix lo = constant(ROWS, 1, bounds_type, least), hi = constant(1, COLS, bounds_type, bound);
  CuMatrix x = filled(cu_rand_integers_each, type, &lo, &hi);
  assert_true(digest_of(&x) == digest_of(&fixed));
}

static void integers_by_element_are_the_fixed_fills(void **state) {
  (void)state;
  const double small[][2] = {{0, 1}, {-3, 1000}, {-0x1p24, 0x1p24}, {-0x1p24, 2e6 + 1}};
  for (int i = 0; i < COUNT_OF(small); i++)
    EACH_TYPE (type)
      EACH_TYPE (bounds_type)
        check_integers_equal_fixed(type, bounds_type, small[i][0], small[i][1]);
  const double large[][2] = {{-1.5e9, 1.5e9},          {-0x1p31, 0x1p31},    {1 - 0x1p31, 0x1p31},
                             {-1 - 0x1p31, 0},         {0, 0x1p31 + 1},      {-1e15, 5e15},
                             {1 - 0x1p53, 0x1p53 - 5}, {0x1p53 - 3, 0x1p53}, {-0x1p53, 1 - 0x1p53}};
  for (int i = 0; i < COUNT_OF(large); i++)
    check_integers_equal_fixed(i < 3 ? CUMATRIX_INT32 : CUMATRIX_DOUBLE, CUMATRIX_DOUBLE,
                               large[i][0], large[i][1]);
}

static void a_lower_bound_too_large_for_a_float_is_bad(void **state) {
  (void)state;
  double lo = -1e300;
  CuMatrix hi = constant(1, 1, CUMATRIX_DOUBLE, 1);
  CuMatrix los[] = {constant(ROWS, COLS, CUMATRIX_DOUBLE, lo),
                    cu_matrix_wrap(&lo, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST)};
  for (int i = 0; i < COUNT_OF(los); i++) {
    CuMatrix x = filled(cu_rand_uniform_each, CUMATRIX_FLOAT, &los[i], &hi);
    assert_near(values_of(&x)[0], NAN, 0);
  }
}

/* Each interval holds two floats, and the float nearest to its lo lies outside. */
static void uniform_floats_keep_to_bounds_of_other_types(void **state) {
  (void)state;
  const double intervals[][2] = {{16777217, 16777222}, {-16777223, -16777218}};
  for (int i = 0; i < COUNT_OF(intervals); i++) {
    double lo = intervals[i][0], hi = intervals[i][1];
    CuRand rng = test_generator(5, 0);
    CuMatrix fixed = new_matrix(ROWS, COLS, CUMATRIX_FLOAT);
    assert_ok(cu_rand_uniform(&rng, &fixed, lo, hi));
    CuMatrix his = constant(1, COLS, CUMATRIX_DOUBLE, hi);
    CuMatrix los[] = {constant(ROWS, COLS, CUMATRIX_DOUBLE, lo),
                      constant(ROWS, 1, CUMATRIX_INT32, lo),
                      cu_matrix_wrap(&lo, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST)};
    for (int j = 0; j < COUNT_OF(los); j++) {
      CuMatrix x = filled(cu_rand_uniform_each, CUMATRIX_FLOAT, &los[j], &his);
      CuMoments moments;
      assert_ok(cu_moments(&x, &moments));
      assert_true(moments.min == lo + 1 && moments.max == hi - 2);
      assert_true(digest_of(&x) == digest_of(&fixed));
    }
  }
}

static CuMatrix stretched(const CuMatrix *m, CuType type) {
  const double *values = values_of(m);
  double *all = scratch(COUNT, sizeof *all);
  for (int i = 0; i < COUNT; i++)
    all[i] = values[i / COLS % m->rows * m->cols + i % COLS % m->cols];
  return matrix_of(ROWS, COLS, type, all);
}

static void rows_columns_and_other_types_stretch_to_the_matrix(void **state) {
  (void)state;
  static const int64_t shapes[][2] = {{ROWS, COLS}, {1, COLS}, {ROWS, 1}, {1, 1}};
  for (int i = 0; i < 48; i++) {
    const int64_t *first = shapes[i % 4], *second = shapes[i / 4 % 4];
    CuType type = (CuType)random_below(2);
    CuMatrix shape = random_matrix(first[0], first[1], (CuType)(i / 16), 1, 9);
    CuMatrix scale = random_matrix(second[0], second[1], (CuType)random_below(2), 0.1, 2);
    CuMatrix all_shapes = stretched(&shape, type), all_scales = stretched(&scale, type);
    CuMatrix x = filled(cu_rand_gamma_each, type, &shape, &scale);
    CuMatrix y = filled(cu_rand_gamma_each, type, &all_shapes, &all_scales);
    assert_true(digest_of(&x) == digest_of(&y));
    release_scratch();
  }
}

/* One column of a wider matrix, and a run that starts off any alignment, are read where they lie.
 */
static void evenly_spaced_parameters_of_any_type_are_read_in_place(void **state) {
  (void)state;
  for (int i = 0; i < 12; i++) {
    CuType type = (CuType)(i % 2);
    bool spaced = i / 2 % 2;
    CuMatrix all =
        random_matrix(spaced ? COUNT : 1, spaced ? 3 : COUNT + 1, (CuType)(i / 4), 1, 40);
    CuMatrix rates = cu_matrix_range(&all, 0, all.rows, 1, spaced ? 1 : COUNT);
    CuMatrix x = new_matrix(rates.rows, rates.cols, type), y = new_matrix(ROWS, COLS, type);
    CuMatrix same_rates = matrix_of(ROWS, COLS, CUMATRIX_DOUBLE, values_of(&rates));
    CuRand rng = test_generator(5, 0);
    cu_rand_skip(&rng, 333);
    CuRand same = rng;
    assert_ok(cu_rand_poisson_each(&rng, &x, &rates));
    assert_ok(cu_rand_poisson_each(&same, &y, &same_rates));
    assert_true(digest_of(&x) == digest_of(&y));
    assert_ok(cu_rand_chi_square_each(&rng, &x, &rates));
    assert_ok(cu_rand_chi_square_each(&same, &y, &same_rates));
    assert_true(digest_of(&x) == digest_of(&y));
    release_scratch();
  }
}

static void a_parameter_may_be_the_output_itself(void **state) {
  (void)state;
  for (int packed = 0; packed < 2; packed++) {
    cu_debug_strides(!packed);
    CuMatrix x = random_matrix(packed ? 1 : ROWS, packed ? COUNT : COLS, CUMATRIX_FLOAT, 0.5, 3);
    CuMatrix one = constant(1, 1, CUMATRIX_FLOAT, 1), y = new_matrix(x.rows, x.cols, x.type);
    CuRand rng = test_generator(5, 0), same = rng;
    assert_ok(cu_rand_gamma_each(&rng, &y, &x, &one));
    assert_ok(cu_rand_gamma_each(&same, &x, &x, &one));
    assert_true(digest_of(&x) == digest_of(&y));
  }
}

static void wrong_shapes_and_overlaps_are_refused(void **state) {
  (void)state;
  CuRand rng = test_generator(5, 0);
  CuMatrix x = new_matrix(4, 6, CUMATRIX_FLOAT), other = new_matrix(6, 1, CUMATRIX_FLOAT);
  CuMatrix first_row = cu_matrix_range(&x, 0, 1, 0, 6);
  assert_refused(cu_rand_poisson_each(&rng, &x, &other), "lambda is 6 x 1 but x is 4 x 6");
  assert_refused(cu_rand_poisson_each(&rng, &x, &first_row), "lambda overlaps x");
  assert_refused(cu_rand_binarize_probs(&rng, &x, NULL), "probs is NULL");
  assert_int_equal(rng.position, 0);
}

/* Of the pairs below, all but the last are bad. */
static void check_bad_pairs(Each *each, CuType type, int count, const double *a, const double *b) {
  CuRand rng = test_generator(5, 0);
  CuMatrix x = new_matrix(1, count, type);
  CuMatrix first = matrix_of(1, count, CUMATRIX_DOUBLE, a);
  CuMatrix second = matrix_of(1, count, CUMATRIX_DOUBLE, b);
  assert_ok(each(&rng, &x, &first, &second));
  const double *values = values_of(&x);
  for (int i = 0; i < count - 1; i++)
    assert_near(values[i], type == CUMATRIX_INT32 ? -1 : NAN, 0);
  assert_true(type == CUMATRIX_INT32 ? values[count - 1] >= 0 : isfinite(values[count - 1]));
}

static void a_bad_element_marks_only_its_own_place(void **state) {
  (void)state;
  const double bad[] = {-1, NAN, INFINITY, -INFINITY, 1}, good[] = {1, 1, 1, 1, 1};
  EACH_TYPE (type) {
    check_bad_pairs(poisson_each_of_first, type, 5, bad, good);
    check_bad_pairs(poisson_each_of_first, type, 2, (double[]){1e16, 0}, good);
    check_bad_pairs(binarize_probs_of_first, type, 5, bad, good);
    check_bad_pairs(cu_rand_binomial_each, type, 5, bad, good);
    check_bad_pairs(cu_rand_binomial_each, type, 5, good, bad);
    check_bad_pairs(cu_rand_binomial_each, type, 3, (double[]){2.5, 3, 0}, (double[]){0.5, 1.1, 0});
    check_bad_pairs(cu_rand_integers_each, type, 6, (double[]){1, 0.5, NAN, -1e16, 2, 0},
                    (double[]){1, 3, 3, 3, 1, 3});
    check_bad_pairs(cu_rand_integers_each, type, 5, (double[]){0, 0, 0, 0, 0},
                    (double[]){1.5, NAN, INFINITY, 1e16, 1});
    if (type == CUMATRIX_INT32)
      continue;
    check_bad_pairs(cu_rand_gaussian_each, type, 5, (double[]){9, 9, 9, 9, 9}, bad);
    check_bad_pairs(cu_rand_gaussian_each, type, 3, (double[]){NAN, INFINITY, 9}, good);
    check_bad_pairs(cu_rand_uniform_each, type, 6, (double[]){1.5, 2, NAN, -NAN, INFINITY, 0},
                    (double[]){1, 1, 1, 1, 1, 1});
    check_bad_pairs(cu_rand_uniform_each, type, 4, (double[]){-INFINITY, 0, 0, 0},
                    (double[]){1, NAN, INFINITY, 1});
    check_bad_pairs(cu_rand_lognormal_each, type, 5, good, bad);
    check_bad_pairs(cu_rand_lognormal_each, type, 4, bad + 1, good);
    check_bad_pairs(exponential_each_of_first, type, 5, bad, good);
    check_bad_pairs(chi_square_each_of_first, type, 5, bad, good);
    check_bad_pairs(student_t_each_of_first, type, 5, (double[]){-1, NAN, 0, -INFINITY, 1}, good);
    for (int swap = 0; swap < 2; swap++) {
      check_bad_pairs(cu_rand_gamma_each, type, 5, swap ? good : bad, swap ? bad : good);
      check_bad_pairs(cu_rand_log_gamma_each, type, 5, swap ? good : bad, swap ? bad : good);
      check_bad_pairs(cu_rand_beta_each, type, 5, swap ? good : bad, swap ? bad : good);
    }
    double huge = type == CUMATRIX_FLOAT ? 1e30 : 1e300;
    check_bad_pairs(cu_rand_gamma_each, type, 3, (double[]){huge, huge, 1},
                    (double[]){-1, huge, 1});
  }
  check_bad_pairs(poisson_each_of_first, CUMATRIX_INT32, 2, (double[]){3e9, 2e9}, good);
}

static void noise_is_a_gaussian_fill_around_the_old_values(void **state) {
  (void)state;
  CuMatrix x = random_matrix(ROWS, COLS, CUMATRIX_FLOAT, -5, 5);
  CuMatrix stddev = constant(1, 1, CUMATRIX_FLOAT, 0.25);
  CuMatrix expected = filled(cu_rand_gaussian_each, CUMATRIX_FLOAT, &x, &stddev);
  CuRand rng = test_generator(5, 0);
  assert_ok(cu_rand_add_gauss_noise(&rng, &x, 0.25));
  assert_true(digest_of(&x) == digest_of(&expected));
}

static void a_copy_of_the_generator_replays_the_dropout_mask(void **state) {
  (void)state;
  CuMatrix x = random_matrix(ROWS, COLS, CUMATRIX_FLOAT, 1, 2);
  CuMatrix gradient = constant(ROWS, COLS, CUMATRIX_DOUBLE, 1);
  const double *before = values_of(&x);
  CuRand rng = test_generator(5, 0), replay = rng;
  assert_ok(cu_rand_dropout(&rng, &x, 0.75));
  assert_ok(cu_rand_dropout(&replay, &gradient, 0.75));
  const double *after = values_of(&x), *mask = values_of(&gradient);
  int kept = 0;
  for (int i = 0; i < COUNT; i++) {
    assert_true(mask[i] == 0 || mask[i] == 4);
    assert_near(after[i], before[i] * mask[i], 0);
    kept += mask[i] != 0;
  }
  assert_near(kept, COUNT / 4.0, 250);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(constant_parameters_give_the_fixed_fills_bits),
      cmocka_unit_test(integers_by_element_are_the_fixed_fills),
      cmocka_unit_test(a_lower_bound_too_large_for_a_float_is_bad),
      cmocka_unit_test(uniform_floats_keep_to_bounds_of_other_types),
      cmocka_unit_test(rows_columns_and_other_types_stretch_to_the_matrix),
      cmocka_unit_test(evenly_spaced_parameters_of_any_type_are_read_in_place),
      cmocka_unit_test(a_parameter_may_be_the_output_itself),
      cmocka_unit_test(wrong_shapes_and_overlaps_are_refused),
      cmocka_unit_test(a_bad_element_marks_only_its_own_place),
      cmocka_unit_test(noise_is_a_gaussian_fill_around_the_old_values),
      cmocka_unit_test(a_copy_of_the_generator_replays_the_dropout_mask),
  };
  return RUN_ON_ENGINES(cases);
}
