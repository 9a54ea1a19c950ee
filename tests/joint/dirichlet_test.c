#include "tests/joint/joint.h"
#include "tests/statistics/special.h"
#include <float.h>

static CuMatrix draw(CuRand *rng, int64_t rows, int64_t cols, CuType type, const double *alphas) {
  CuMatrix x = new_matrix(rows, cols, type);
  CuVector alpha = vector_of(cols, CUMATRIX_DOUBLE, alphas);
  assert_ok(cu_rand_dirichlet(rng, &x, &alpha));
  return x;
}

/* From 2^lo to 2^(lo + 15). */
static double *mixed_alphas(int64_t count, int lo) {
  double *alphas = scratch(count, sizeof *alphas);
  for (int64_t i = 0; i < count; i++)
    alphas[i] = ldexp(1 + (double)(i % 3) / 4, lo + (int)(i * 7 % 16));
  return alphas;
}

static void assert_on_simplex(const CuMatrix *x) {
  const double *values = values_of(x);
  for (int64_t r = 0; r < x->rows; r++) {
    Wide sum = 0;
    for (const double *v = values + r * x->cols; v < values + (r + 1) * x->cols; v++) {
      assert_true(*v >= 0 && *v <= 1);
      sum += *v;
    }
    assert_near(sum, 1, 4 * (x->type == CUMATRIX_FLOAT ? FLT_EPSILON : DBL_EPSILON));
  }
}

static uint64_t draw_every_width(CuType type) {
  CuRand rng = awkward_generator();
  uint64_t digest = 0;
  for (int i = 0; i < COUNT_OF(row_widths); i++) {
    int64_t cols = row_widths[i];
    CuMatrix x = draw(&rng, 1 + 9001 / cols, cols, type, mixed_alphas(cols, i % 2 ? -10 : -24));
    digest = digest * 31 + digest_of(&x);
  }
  return digest;
}

static void digests_hold(void **state) {
  (void)state;
  assert_digest(draw_every_width, CUMATRIX_FLOAT, 0xca176eeee119eae1);
  assert_digest(draw_every_width, CUMATRIX_DOUBLE, 0xc4be2f1068a70cfc);
}

/* Up to 4096 columns, a GPU takes a row in one block. */
static void rows_about_a_blocks_width_give_the_hosts_bits(void **state) {
  (void)state;
  skip_unless_gpu();
  const int64_t rows = 9, widths[] = {3841, 4096, 4097};
  double alphas[] = {1e-4, 0.3, 5};
  EACH_REAL_TYPE (type) {
    for (int i = 0; i < COUNT_OF(widths) * COUNT_OF(alphas); i++) {
      int64_t cols = widths[i / COUNT_OF(alphas)];
      CuMatrix alpha =
          cu_matrix_wrap(&alphas[i % COUNT_OF(alphas)], 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
      CuMatrix x = new_matrix(rows, cols, type);
      CuMatrix on_host = cu_matrix_wrap(scratch(rows * cols, sizeof(double)), rows, cols, cols,
                                        type, CUMATRIX_HOST);
      CuRand rng = cu_rand_seed(1), same = rng;
      assert_ok(cu_rand_dirichlet_each(&rng, &x, &alpha));
      assert_ok(cu_rand_dirichlet_each(&same, &on_host, &alpha));
      assert_int_equal(digest_of(&x), digest_of(&on_host));
    }
  }
}

static void views_and_split_fills_give_the_same_rows(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    for (int i = 0; i < COUNT_OF(row_widths); i++) {
      int64_t cols = row_widths[i], rows = 2 + 700 / cols;
      const double *alphas = mixed_alphas(cols, i % 2 ? -20 : -8);
      CuRand rng = cu_rand_seed(1), split = rng;
      CuMatrix whole = draw(&rng, rows, cols, type, alphas),
               alpha = matrix_of(1, cols, type, alphas);
      Guarded x = guarded_view(rows, cols, type);
      CuMatrix top = cu_matrix_range(&x.view, 0, 1, 0, cols);
      CuMatrix rest = cu_matrix_range(&x.view, 1, rows - 1, 0, cols);
      assert_ok(cu_rand_dirichlet_each(&split, &top, &alpha));
      assert_ok(cu_rand_dirichlet_each(&split, &rest, &alpha));
      assert_int_equal(digest_of(&x.view), digest_of(&whole));
      assert_int_equal(split.position, rows * cols);
      assert_guards_intact(&x);
      assert_on_simplex(&whole);
      release_scratch();
    }
  }
}

/* cu_rand_dirichlet has shortcuts for these. */
static void equal_alphas_give_the_same_bits_by_both_calls(void **state) {
  (void)state;
  const double shapes[] = {0.3, 1.001, 2, 1e5};
  EACH_REAL_TYPE (type) {
    for (int i = 0; i < COUNT_OF(shapes); i++) {
      const double alphas[] = {shapes[i], shapes[i], shapes[i]};
      CuRand rng = cu_rand_seed(7), same = rng;
      CuMatrix x = draw(&rng, 5000, 3, type, alphas), each = new_matrix(5000, 3, type);
      CuMatrix alpha = matrix_of(1, 3, type, alphas);
      assert_ok(cu_rand_dirichlet_each(&same, &each, &alpha));
      assert_int_equal(digest_of(&x), digest_of(&each));
    }
  }
}

static int count_below(const double *edges, int count, Wide x) {
  int below = 0;
  while (below < count && edges[below] < x)
    below++;
  return below;
}

/* The sum of the first `part` columns is a beta variate. The edges follow its mean and spread, and
   also reach far towards each end. */
static void assert_part_is_beta(const CuMatrix *x, const double *alphas, int64_t part) {
  Wide a = 0, b = 0;
  for (int64_t c = 0; c < x->cols; c++)
    *(c < part ? &a : &b) += alphas[c];
  Wide mean = a / (a + b), spread = sqrtl(mean * (1 - mean) / (a + b + 1));
  double edges[64] = {1e-30, 1e-20, 1e-10, 1e-4}, counts[65] = {0};
  int count = 4;
  for (int step = -12; step <= 12; step++)
    if (mean + step * spread / 4 > 1e-4 && mean + step * spread / 4 < 0.9999)
      edges[count++] = (double)(mean + step * spread / 4);
  edges[count++] = 0.9999;
  const double *values = values_of(x);
  for (int64_t r = 0; r < x->rows; r++) {
    Wide sum = 0;
    for (int64_t c = 0; c < part; c++)
      sum += values[r * x->cols + c];
    counts[count_below(edges, count, sum)]++;
  }
  Wide chances[65], before = 0;
  for (int i = 0; i <= count; i++) {
    Wide below = i < count ? beta_below(a, b, edges[i], 1 - (Wide)edges[i]) : 1;
    chances[i] = fmaxl(below - before, 1e-15);
    before = below;
  }
  assert_counts_fit(counts, chances, count + 1);
}

static void narrow_rows_fit(void **state) {
  (void)state;
  skip_on_slow_backends();
  const double cases[][4] = {{1, 1, 1, 1},
                             {1, 2, 3, 1.5},
                             {3, 3, 3, 3},
                             {0.5, 2, 7, 0.999},
                             {0.02, 0.01, 0.03, 0.005},
                             {0.01, 5, 0.1, 1},
                             {1e-4, 1e-4, 1e-4, 1e-4},
                             {1e-10, 2e-10, 3e-10, 1e-10},
                             {0x1p-149, 0x3p-149, 0x2p-149, 0x1p-149},
                             {1e7, 2e7, 1e7, 5e6}};
  CuRand rng = cu_rand_seed(2);
  EACH_REAL_TYPE (type) {
    for (int i = 0; i < COUNT_OF(cases); i++) {
      CuMatrix x = draw(&rng, 200000, 4, type, cases[i]);
      assert_on_simplex(&x);
      for (int part = 1; part < 4; part++)
        assert_part_is_beta(&x, cases[i], part);
      release_scratch();
    }
  }
}

static void wide_rows_fit(void **state) {
  (void)state;
  skip_on_slow_backends();
  CuRand rng = cu_rand_seed(3);
  EACH_REAL_TYPE (type) {
    for (int lo = -40; lo <= -10; lo += 15) {
      const double *alphas = mixed_alphas(600, lo);
      CuMatrix x = draw(&rng, 4000, 600, type, alphas);
      assert_on_simplex(&x);
      assert_part_is_beta(&x, alphas, 10);
      assert_part_is_beta(&x, alphas, 520);
      release_scratch();
    }
  }
}

static void extreme_alphas_stay_on_the_simplex(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(4);
  EACH_REAL_TYPE (type) {
    double least = type == CUMATRIX_FLOAT ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    double most = type == CUMATRIX_FLOAT ? FLT_MAX : DBL_MAX;
    CuMatrix tiny = draw(&rng, 5000, 3, type, (double[]){least, least, least});
    CuMatrix huge = draw(&rng, 5000, 3, type, (double[]){most, least, most});
    const double *corners = values_of(&tiny), *centres = values_of(&huge);
    assert_on_simplex(&tiny);
    for (int i = 0; i < 15000; i++) {
      assert_true(corners[i] == 0 || corners[i] == 1);
      assert_near(centres[i], i % 3 == 1 ? 0 : 0.5, 0);
    }
  }
}

static void a_bad_alpha_spoils_only_its_row(void **state) {
  (void)state;
  const double bad[] = {-1e-30, -1, NAN, INFINITY};
  for (int64_t cols = 3; cols < 1000; cols *= 200) {
    double *alphas = mixed_alphas(8 * cols, -8);
    for (int i = 0; i < 4; i++)
      alphas[2 * i * cols + random_below(cols)] = bad[i];
    CuMatrix x = matrix_of(8, cols, CUMATRIX_FLOAT, alphas);
    CuRand rng = cu_rand_seed(5);
    assert_ok(cu_rand_dirichlet_each(&rng, &x, &x));
    const double *values = values_of(&x);
    for (int64_t i = 0; i < 8 * cols; i++)
      assert_int_equal(isnan(values[i]) != 0, i / cols % 2 == 0);
  }
}

static void bad_arguments_change_nothing(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(6);
  CuMatrix x = matrix_of(1, 2, CUMATRIX_FLOAT, (double[]){7, 8});
  const double bad[] = {-1e-30, -1, NAN, INFINITY, 1e-60, 1e60};
  for (int i = 0; i < COUNT_OF(bad); i++) {
    CuVector alpha = vector_of(2, CUMATRIX_DOUBLE, (double[]){1, bad[i]});
    assert_refused(cu_rand_dirichlet(&rng, &x, &alpha), "at index 1, alpha is");
  }
  CuVector three = vector_of(3, CUMATRIX_FLOAT, (double[]){1, 2, 3});
  CuMatrix integers = new_matrix(2, 3, CUMATRIX_INT32), empty = new_matrix(0, 3, CUMATRIX_FLOAT);
  assert_refused(cu_rand_dirichlet(&rng, &x, &three), "3 entries but x has 2 columns");
  assert_refused(cu_rand_dirichlet(&rng, &integers, &three), "int32");
  assert_refused(cu_rand_dirichlet(&rng, &x, NULL), "alpha");
  assert_ok(cu_rand_dirichlet(&rng, &empty, &three));
  assert_int_equal(rng.position, 0);
  assert_near(values_of(&x)[1], 8, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(digests_hold),
      cmocka_unit_test(rows_about_a_blocks_width_give_the_hosts_bits),
      cmocka_unit_test(views_and_split_fills_give_the_same_rows),
      cmocka_unit_test(equal_alphas_give_the_same_bits_by_both_calls),
      cmocka_unit_test(narrow_rows_fit),
      cmocka_unit_test(wide_rows_fit),
      cmocka_unit_test(extreme_alphas_stay_on_the_simplex),
      cmocka_unit_test(a_bad_alpha_spoils_only_its_row),
      cmocka_unit_test(bad_arguments_change_nothing),
  };
  return RUN_ON_BACKENDS(cases);
}
