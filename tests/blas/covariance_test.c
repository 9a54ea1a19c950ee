#include "tests/support/linear.h"
#include <math.h>
#include <string.h>

/* B B^T for a random B of `rank` columns, whose rows have scales up to `spread` from 1. */
static double *random_covariance(int64_t n, int64_t rank, double spread) {
  double *b = scratch(n * rank, sizeof *b), *a = scratch(n * n, sizeof *a);
  for (int64_t i = 0; i < n; i++) {
    double scale = pow(spread, random_between(-1, 1));
    for (int64_t k = 0; k < rank; k++)
      b[i * rank + k] = scale * random_between(-1, 1);
  }
  for (int64_t i = 0; i < n * n; i++) {
    a[i] = 0;
    for (int64_t k = 0; k < rank; k++)
      a[i] += b[i / n * rank + k] * b[i % n * rank + k];
  }
  return a;
}

static const double *factor_of(int64_t n, CuType type, const double *covariance, int64_t *rank) {
  Guarded a = guarded_view(n, n, type);
  write_values(&a.view, covariance);
  assert_ok(cu_factor_covariance(&a.view, rank));
  assert_guards_intact(&a);
  return values_of(&a.view);
}

/* Each element of F F^T must be right in proportion to its own two std-devs. */
static void assert_factors(int64_t n, int64_t rank, const double *f, const double *a,
                           double tolerance) {
  for (int64_t i = 0; i < n; i++) {
    for (int64_t j = 0; j <= i; j++) {
      double sum = 0;
      for (int64_t k = 0; k < rank; k++)
        sum += f[i * n + k] * f[j * n + k];
      assert_near(sum, a[i * n + j], tolerance * sqrt(a[i * n + i]) * sqrt(a[j * n + j]));
    }
    for (int64_t k = rank; k < n; k++)
      assert_near(f[i * n + k], 0, 0);
  }
}

static void any_rank_and_scales_are_factored(void **state) {
  (void)state;
  for (int trial = 0; trial < 60; trial++) {
    CuType type = random_real_type();
    int64_t n = random_extent(130), rank = random_below(n + 1), found;
    const double *a = random_covariance(n, rank, type == CUMATRIX_FLOAT ? 1e12 : 1e120);
    const double *f = factor_of(n, type, a, &found);
    assert_factors(n, found, f, a, 1000 * epsilon_of(type));
    if (type == CUMATRIX_DOUBLE)
      assert_int_equal(found, rank);
    release_scratch();
  }
}

static void a_definite_matrix_gets_its_cholesky_factor(void **state) {
  (void)state;
  for (int trial = 0; trial < 20; trial++) {
    int64_t n = random_extent(130), rank;
    const double *a = random_covariance(n, 2 * n, 1e6);
    CuMatrix lapack = matrix_of(n, n, CUMATRIX_DOUBLE, a);
    assert_ok(cu_cholesky(&lapack));
    const double *f = factor_of(n, CUMATRIX_DOUBLE, a, &rank), *expected = values_of(&lapack);
    assert_int_equal(rank, n);
    for (int64_t i = 0; i < n * n; i++)
      assert_near(f[i], expected[i], 1e-13 * sqrt(a[i / n * (n + 1)]));
    release_scratch();
  }
}

/* The rational quadratic kernel on a grid: singular to rounding, full of ties, and free of libm. */
static double *smooth_kernel(int64_t n, double jitter) {
  double *a = scratch(n * n, sizeof *a);
  for (int64_t i = 0; i < n; i++) {
    for (int64_t j = 0; j < n; j++)
      a[i * n + j] = (double)(n * n) / (double)(n * n + 30 * (i - j) * (i - j));
    a[i * n + i] += jitter;
  }
  return a;
}

static void last_bits_of_a_singular_matrix_hardly_move_its_factor(void **state) {
  (void)state;
  for (int64_t n = 20; n <= 200; n += 20) {
    double *a = smooth_kernel(n, 0);
    int64_t rank;
    const double *f = factor_of(n, CUMATRIX_DOUBLE, a, &rank);
    assert_factors(n, rank, f, a, 1e-12);
    for (int64_t i = 0; i < n * n; i++)
      a[i] = nextafter(a[i], a[i] + (double)(random_below(3) - 1));
    const double *moved = factor_of(n, CUMATRIX_DOUBLE, a, NULL);
    for (int64_t i = 0; i < n * n; i++)
      assert_near(moved[i], f[i], 1e-5);
    release_scratch();
  }
}

static uint64_t fnv_of(const double *values, int64_t count) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < (size_t)count * sizeof *values; i++)
    hash = (hash ^ ((const unsigned char *)values)[i]) * 0x100000001b3;
  return hash;
}

static void the_bits_are_the_same_everywhere(void **state) {
  (void)state;
  enum { N = 451 };
  for (int threads = 1; threads <= 2; threads++) {
    assert_ok(cu_cpu_set_threads(threads));
    const double *singular = factor_of(N, CUMATRIX_DOUBLE, smooth_kernel(N, 0), NULL);
    const double *definite = factor_of(N, CUMATRIX_DOUBLE, smooth_kernel(N, 1e-6), NULL);
    assert_int_equal(fnv_of(singular, (int64_t)N * N), 0xf6ca043a9f650ddd);
    assert_int_equal(fnv_of(definite, (int64_t)N * N), 0xf37b2bf3ce313543);
  }
}

static void assert_no_covariance(const double a[9], const char *words) {
  CuMatrix m = matrix_of(3, 3, CUMATRIX_DOUBLE, a);
  assert_fails(cu_factor_covariance(&m, NULL), CUMATRIX_NOT_POSITIVE_DEFINITE, words);
  assert_memory_equal(values_of(&m), a, 9 * sizeof *a);
}

static void impossible_matrices_are_refused_whatever_the_scales(void **state) {
  (void)state;
  static const double impossible[][9] = {{1, 0, 0, 0, 1, 5, 0, 5, 1},
                                         {1, 0.9, 0.9, 0.9, 1, -0.9, 0.9, -0.9, 1},
                                         {1, 0.1, 0.1, 0.1, 1, 1.01, 0.1, 1.01, 1},
                                         {1, 0, 0, 0, -1, 0, 0, 0, 1},
                                         {1, 0, 0, 0, 1, 0.5, 0, 0, 1}};
  for (int trial = 0; trial < 500; trial++) {
    int which = trial % COUNT_OF(impossible);
    double scale[3], a[9];
    for (int i = 0; i < 3; i++)
      scale[i] = pow(trial % 2 ? 1e10 : 1e100, random_between(-1, 1));
    for (int i = 0; i < 9; i++)
      a[i] = impossible[which][i] * scale[i / 3] * scale[i % 3];
    assert_no_covariance(a, which == 4 ? "not symmetric" : "not positive semidefinite");
    release_scratch();
  }
  assert_no_covariance((double[]){0, 1e-3, 0, 1e-3, 1, 0, 0, 0, 1}, "leading 2 x 2");
  assert_no_covariance((double[]){1, 0, 0, 0, 1, NAN, 0, 0, 1}, "(1, 2) is nan");
  assert_no_covariance((double[]){1, 0, 0, 0, 1, 0, 0, 0, INFINITY}, "(2, 2) is inf");
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix wide = new_matrix(2, 3, CUMATRIX_FLOAT), integers = new_matrix(2, 2, CUMATRIX_INT32);
  assert_refused(cu_factor_covariance(NULL, NULL), "a is NULL");
  assert_refused(cu_factor_covariance(&wide, NULL), "square");
  assert_refused(cu_factor_covariance(&integers, NULL), "int32");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(any_rank_and_scales_are_factored),
      cmocka_unit_test(a_definite_matrix_gets_its_cholesky_factor),
      cmocka_unit_test(last_bits_of_a_singular_matrix_hardly_move_its_factor),
      cmocka_unit_test(the_bits_are_the_same_everywhere),
      cmocka_unit_test(impossible_matrices_are_refused_whatever_the_scales),
      cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
