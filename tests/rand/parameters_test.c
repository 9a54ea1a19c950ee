/* Bad parameters, edge parameters and the bounds of intervals. */
#include "tests/support/fills.h"
#include <float.h>
#include <math.h>

enum { COUNT = 20000 };

static void assert_all_within(const CuMatrix *x, double least, double most) {
  const double *values = values_of(x);
  for (int64_t i = 0; i < x->rows * x->cols; i++)
    if (!(values[i] >= least && values[i] <= most))
      fail_msg("%.17g is outside [%.17g, %.17g]", values[i], least, most);
}

static int count_of_value(const CuMatrix *x, double value) {
  const double *values = values_of(x);
  int count = 0;
  for (int64_t i = 0; i < x->rows * x->cols; i++)
    count += values[i] == value;
  return count;
}

static void bad_parameters_change_nothing(void **state) {
  (void)state;
  const double never_positive[] = {-1, NAN, INFINITY, -INFINITY, 1e-50, 1e39};
  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(3, 5, CUMATRIX_FLOAT);
  for (int i = 0; i < COUNT_OF(never_positive); i++) {
    double bad = never_positive[i];
    assert_refused(cu_rand_gaussian(&rng, &x, 0, bad), "cu_rand_gaussian: stddev is");
    assert_refused(cu_rand_lognormal(&rng, &x, 0, bad), "log_stddev is");
    assert_refused(cu_rand_exponential(&rng, &x, bad), "scale is");
    assert_refused(cu_rand_gamma(&rng, &x, bad, 1), "shape is");
    assert_refused(cu_rand_gamma(&rng, &x, 1, bad), "scale is");
    assert_refused(cu_rand_log_gamma(&rng, &x, bad, 1), "shape is");
    assert_refused(cu_rand_chi_square(&rng, &x, bad), "cu_rand_chi_square: df is");
    assert_refused(cu_rand_beta(&rng, &x, bad, 1), "a is");
    assert_refused(cu_rand_beta(&rng, &x, 1, bad), "b is");
    assert_refused(cu_rand_student_t(&rng, &x, isinf(bad) ? 0 : bad), "df is");
    assert_refused(cu_rand_truncated_gaussian(&rng, &x, 0, bad, -1, 1), "stddev is");
    assert_refused(cu_rand_add_gauss_noise(&rng, &x, bad), "stddev is");
    assert_refused(cu_rand_uniform(&rng, &x, 0, bad), "hi is");
    if (bad > 0 && bad < 1)
      continue;
    assert_refused(cu_rand_poisson(&rng, &x, bad), "lambda is");
    assert_refused(cu_rand_bernoulli(&rng, &x, bad), "p is");
    assert_refused(cu_rand_binomial(&rng, &x, 5, bad), "p is");
    assert_refused(cu_rand_dropout(&rng, &x, bad), "p is");
  }
  assert_refused(cu_rand_gamma(&rng, &x, -1e-60, 1), "shape is -1e-60");
  assert_refused(cu_rand_gamma(&rng, &x, 1e30, 1e30),
                 "shape is 1e+30, scale is 1e+30; shape * scale");
  assert_refused(cu_rand_beta(&rng, &x, 0, 0), "cannot both be 0");
  assert_refused(cu_rand_gaussian(&rng, &x, NAN, 1), "mean is");
  assert_refused(cu_rand_uniform(&rng, &x, 1, 1 - 1e-12), "the bounds are in the wrong order");
  assert_refused(cu_rand_uniform(&rng, &x, 1, 1 + 1e-12), "too close");
  assert_refused(cu_rand_truncated_gaussian(&rng, &x, 0, 1, NAN, 1), "lo is");
  assert_refused(cu_rand_truncated_gaussian(&rng, &x, 0, 1, 1e39, 1e40), "no float between");
  assert_refused(cu_rand_truncated_gaussian(&rng, &x, 0, 1, INFINITY, INFINITY),
                 "no finite number");
  assert_refused(cu_rand_binomial(&rng, &x, -1, 0.5), "trials is -1");
  assert_refused(cu_rand_integers(&rng, &x, 3, 3), "the lower bound must be less than the upper");
  assert_refused(cu_rand_integers(&rng, &x, 0, (1 << 24) + 1), "2^24");
  assert_refused(cu_rand_bits(&rng, &x), "must be int32");
  assert_refused(cu_rand_uniform(NULL, &x, 0, 1), "rng is NULL");
  assert_int_equal(rng.position, 0);
  assert_all_within(&x, 0, 0);
}

static void int32_refuses_what_it_cannot_hold(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(3, 5, CUMATRIX_INT32), outside = cu_matrix_range(&x, 2, 2, 0, 1);
  assert_refused(cu_rand_gaussian(&rng, &x, 0, 1), "x is int32");
  assert_refused(cu_rand_poisson(&rng, &x, 4.3e9), "lambda is 4300000000");
  assert_refused(cu_rand_binomial(&rng, &x, INT64_C(1) << 31, 0.5), "trials is");
  assert_refused(cu_rand_integers(&rng, &x, 0, 3000000000), "2^31");
  CuMatrix wide = new_matrix(3, 5, CUMATRIX_DOUBLE);
  assert_refused(cu_rand_integers(&rng, &wide, 0, (INT64_C(1) << 53) + 1), "2^53");
  assert_refused(cu_rand_bits(&rng, &outside), "range of rows");
}

static void bad_weights_are_refused(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(3, 5, CUMATRIX_INT32);
  CuVector negative = vector_of(2, CUMATRIX_FLOAT, (double[]){1, -1});
  CuVector nan = vector_of(2, CUMATRIX_DOUBLE, (double[]){NAN, 1});
  CuVector zeros = new_vector(3, CUMATRIX_FLOAT), none = new_vector(0, CUMATRIX_FLOAT);
  assert_refused(cu_rand_choice(&rng, &x, &negative), "weights[1] is -1");
  assert_refused(cu_rand_choice(&rng, &x, &nan), "weights[0] is");
  assert_refused(cu_rand_choice(&rng, &x, &zeros), "all 3 weights are 0");
  assert_refused(cu_rand_choice(&rng, &x, &none), "there are 0 weights");
  assert_int_equal(rng.position, 0);
}

#define assert_constant(call, value) (assert_ok(call), assert_all_within(&x, value, value))

static void edge_parameters_give_the_constant(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  EACH_TYPE (type) {
    CuMatrix x = new_matrix(7, 301, type);
    CuVector one_weight = vector_of(3, CUMATRIX_DOUBLE, (double[]){0, 0, 5e-324});
    assert_constant(cu_rand_bernoulli(&rng, &x, 1), 1);
    assert_constant(cu_rand_binarize_probs(&rng, &x, &x), 1);
    assert_constant(cu_rand_poisson(&rng, &x, 0), 0);
    assert_constant(cu_rand_binarize_probs(&rng, &x, &x), 0);
    assert_constant(cu_rand_poisson_each(&rng, &x, &x), 0);
    assert_constant(cu_rand_binomial(&rng, &x, 16000000, 1), 16000000);
    assert_constant(cu_rand_binomial(&rng, &x, 9, 0), 0);
    assert_constant(cu_rand_integers(&rng, &x, -8, -7), -8);
    assert_constant(cu_rand_binomial(&rng, &x, 0, 0.5), 0);
    assert_constant(cu_rand_choice(&rng, &x, &one_weight), 2);
    assert_constant(cu_rand_bernoulli(&rng, &x, 0), 0);
    if (type == CUMATRIX_INT32)
      continue;
    assert_constant(cu_rand_gaussian(&rng, &x, 2.5, 0), 2.5);
    assert_constant(cu_rand_lognormal(&rng, &x, 0, 0), 1);
    assert_constant(cu_rand_truncated_gaussian(&rng, &x, 3, 0, 0, 3), 3);
    assert_constant(cu_rand_add_gauss_noise(&rng, &x, 0), 3);
    assert_constant(cu_rand_dropout(&rng, &x, 0), 3);
    assert_constant(cu_rand_dropout(&rng, &x, 1), 0);
  }
}

/* Draws with the parameters as numbers, as matrices of doubles, and as matrices of x's type. */
static void check_limit(const char *name, const double *p, double limit) {
  const CuDistribution *d = cu_distribution_named(name);
  EACH_REAL_TYPE (type) {
    for (int form = 0; form < 3; form++) {
      CuRand rng = cu_rand_seed(1);
      CuMatrix x = new_matrix(7, 301, type), matrices[CUMATRIX_MAX_PARAMETERS];
      CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
      for (int i = 0; i < d->parameter_count; i++) {
        matrices[i] = new_matrix(7, 301, form == 2 ? type : CUMATRIX_DOUBLE);
        assert_ok(cu_set(&matrices[i], p[i]));
        arguments[i] = (CuArgument){p[i], .matrix = form ? &matrices[i] : NULL};
      }
      assert_constant(cu_rand_fill(&rng, &x, d, arguments),
                      type == CUMATRIX_FLOAT ? (float)limit : limit);
      release_scratch();
    }
  }
}

static void a_parameter_at_its_edge_gives_the_limiting_distribution(void **state) {
  (void)state;
  static const struct {
    const char *name;
    double parameters[CUMATRIX_MAX_PARAMETERS], limit;
  } edges[] = {{"gamma", {0, 1}, 0},
               {"gamma", {-0.0, 1e30}, 0},
               {"gamma", {1, 0}, 0},
               {"gamma", {0.3, 0}, 0},
               {"gamma", {0, 0}, 0},
               {"exponential", {0}, 0},
               {"chi_square", {0}, 0},
               {"log_gamma", {0, 1}, -INFINITY},
               {"log_gamma", {2, 0}, -INFINITY},
               {"beta", {0, 0.5}, 0},
               {"beta", {3, 0}, 1},
               {"laplace", {3, 0}, 3},
               {"gumbel", {3, 0}, 3},
               {"logistic", {3, 0}, 3},
               {"cauchy", {3, 0}, 3},
               {"weibull", {0}, 0},
               {"weibull", {INFINITY}, 1},
               {"pareto", {INFINITY}, 0},
               {"power", {-0.0}, 0},
               {"power", {INFINITY}, 1},
               {"triangular", {0.7, 0.7, 0.7}, 0.7},
               {"wald", {0, 1}, 0},
               {"wald", {INFINITY, 0}, 0},
               {"wald", {0, 0}, 0},
               {"wald", {3, INFINITY}, 3},
               {"f", {INFINITY, INFINITY}, 1},
               {"noncentral_f", {INFINITY, INFINITY, 5}, 1},
               {"noncentral_chi_square", {0, 0}, 0},
               {"von_mises", {-2, INFINITY}, -2},
               {"rademacher", {0}, 0},
               {"uniform", {25, 25}, 25},
               {"uniform", {0, 0}, 0},
               {"uniform", {0.7, 0.7}, 0.7},
               {"uniform", {-0.1, -0.1}, -0.1},
               {"truncated_gaussian", {0, 1, 0.7, 0.7}, 0.7},
               {"truncated_gaussian", {0, 0, 1, 2}, 1},
               {"truncated_gaussian", {5, 0, 1, 2}, 2}};
  for (int i = 0; i < COUNT_OF(edges); i++)
    check_limit(edges[i].name, edges[i].parameters, edges[i].limit);

  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(1, COUNT, CUMATRIX_DOUBLE), none = new_matrix(0, 3, CUMATRIX_INT32);
  CuMoments moments;
  assert_ok(cu_rand_student_t(&rng, &x, INFINITY));
  assert_ok(cu_moments(&x, &moments));
  assert_near(moments.stddev, 1, 0.02);
  assert_ok(cu_rand_integers(&rng, &none, 0, 0));
}

static void an_alpha_of_0_gets_no_share(void **state) {
  (void)state;
  enum { ROWS = 50, COLS = 700 }; /* a whole segment of zeros, and more */
  EACH_REAL_TYPE (type) {
    double alphas[COLS] = {[300] = 1e-3, [699] = 2};
    CuRand rng = cu_rand_seed(1);
    CuMatrix x = new_matrix(ROWS, COLS, type), first = cu_matrix_range(&x, 0, ROWS, 0, 3);
    CuVector alpha = vector_of(COLS, type, alphas), zeros = cu_vector_range(&alpha, 0, 3);
    assert_ok(cu_rand_dirichlet(&rng, &x, &alpha));
    const double *values = values_of(&x);
    for (int i = 0; i < ROWS * COLS; i++)
      assert_true(alphas[i % COLS] > 0 || values[i] == 0);
    for (int r = 0; r < ROWS; r++)
      assert_near(values[r * COLS + 300] + values[r * COLS + 699], 1, 4 * epsilon_of(type));
    assert_refused(cu_rand_dirichlet(&rng, &first, &zeros), "every alpha is 0");
    /* A vector is a column: one alpha for each row. */
    CuVector by_row = cu_vector_range(&alpha, COLS - ROWS, ROWS);
    assert_ok(cu_rand_dirichlet_each(&rng, &first, &by_row));
    values = values_of(&first);
    assert_true(isnan(values[0]));
    assert_near(values[3 * ROWS - 3] + values[3 * ROWS - 2] + values[3 * ROWS - 1], 1,
                4 * epsilon_of(type));
  }
}

static void uniform_never_returns_its_upper_bound(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  CuMatrix floats = new_matrix(1, COUNT, CUMATRIX_FLOAT), x = new_matrix(1, COUNT, CUMATRIX_DOUBLE);
  assert_ok(cu_rand_uniform(&rng, &floats, 16777216, 16777220));
  assert_all_within(&floats, 16777216, 16777218);
  assert_near(count_of_value(&floats, 16777216), COUNT / 2.0, 400);
  assert_constant(cu_rand_uniform(&rng, &x, 1, 1 + DBL_EPSILON), 1);
  assert_ok(cu_rand_uniform(&rng, &x, -1 - 4 * DBL_EPSILON, -1));
  assert_near(count_of_value(&x, -1 - DBL_EPSILON), COUNT / 4.0, 400);
  assert_near(count_of_value(&x, -1 - 4 * DBL_EPSILON), COUNT / 4.0, 400);
  /* As floats, the lower bound would round down and the upper one up. */
  assert_ok(cu_rand_uniform(&rng, &floats, 0.7, 0.7000003));
  assert_all_within(&floats, 0.7, nextafter(0.7000003, 0));
}

static void the_widest_and_narrowest_intervals_work(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  CuMoments moments;
  EACH_REAL_TYPE (type) {
    CuMatrix x = new_matrix(1, COUNT, type);
    double largest = type == CUMATRIX_FLOAT ? FLT_MAX : DBL_MAX;
    double smallest = type == CUMATRIX_FLOAT ? FLT_MIN : DBL_MIN;
    assert_ok(cu_rand_uniform(&rng, &x, -largest, largest));
    assert_ok(cu_moments(&x, &moments));
    assert_near(moments.min / largest, -0.999, 0.001);
    assert_near(moments.max / largest, 0.999, 0.001);
    assert_ok(cu_rand_uniform(&rng, &x, 0, smallest));
    assert_ok(cu_moments(&x, &moments));
    assert_near(moments.max / smallest, 0.999, 0.001);
    assert_ok(cu_rand_truncated_gaussian(&rng, &x, 0, smallest, 1, INFINITY));
    assert_all_within(&x, 1, 1);
    assert_ok(cu_rand_truncated_gaussian(&rng, &x, 0, largest / 8, -INFINITY, INFINITY));
    assert_all_within(&x, -largest, largest);
  }
  CuMatrix x = new_matrix(1, COUNT, CUMATRIX_INT32);
  assert_ok(cu_rand_integers(&rng, &x, INT32_MIN, INT64_C(1) << 31));
  assert_ok(cu_moments(&x, &moments));
  assert_near(moments.stddev, 0x1p32 / sqrt(12), 0x1p25);
}

static void a_huge_scale_does_not_lift_what_should_underflow(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  EACH_REAL_TYPE (type) {
    CuMatrix x = new_matrix(1, COUNT, type);
    assert_ok(cu_rand_gamma(&rng, &x, 1e-12, type == CUMATRIX_FLOAT ? 1e36 : 1e306));
    assert_all_within(&x, 0, 0);
  }
}

static void a_gaussian_is_flat_over_a_vanishing_interval(void **state) {
  (void)state;
  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(1, COUNT, CUMATRIX_DOUBLE);
  CuMoments moments;
  for (int mean = -1; mean <= 1; mean++) {
    assert_ok(cu_rand_truncated_gaussian(&rng, &x, mean, 1e300, 0, 1e-100));
    assert_ok(cu_moments(&x, &moments));
    assert_near(moments.mean * 1e100, 0.5, 0.01);
    assert_near(moments.stddev * 1e100, sqrt(1.0 / 12), 0.01);
  }
}

/* More rates than a thread keeps tables for, twice round. */
static void a_cached_table_is_the_one_for_its_rate(void **state) {
  (void)state;
  enum { RATES = 20 };
  CuMatrix x = new_matrix(2 * RATES, 64, CUMATRIX_INT32);
  for (int i = 0; i < 2 * RATES; i++) {
    CuRand rng = cu_rand_seed(1);
    CuVector row = cu_matrix_row(&x, i);
    int rate = i < RATES ? i : 2 * RATES - 1 - i;
    assert_ok(cu_rand_poisson(&rng, &row, 1500.0 * rate));
  }
  const double *values = values_of(&x);
  for (int i = 0; i < RATES * 64; i++) {
    int rate = i / 64;
    assert_near(values[i], 1500.0 * rate, 6 * sqrt(1500.0 * rate));
    assert_near(values[i], values[(2 * RATES - 1 - rate) * 64 + i % 64], 0);
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(bad_parameters_change_nothing),
      cmocka_unit_test(int32_refuses_what_it_cannot_hold),
      cmocka_unit_test(bad_weights_are_refused),
      cmocka_unit_test(edge_parameters_give_the_constant),
      cmocka_unit_test(a_parameter_at_its_edge_gives_the_limiting_distribution),
      cmocka_unit_test(an_alpha_of_0_gets_no_share),
      cmocka_unit_test(uniform_never_returns_its_upper_bound),
      cmocka_unit_test(the_widest_and_narrowest_intervals_work),
      cmocka_unit_test(a_huge_scale_does_not_lift_what_should_underflow),
      cmocka_unit_test(a_gaussian_is_flat_over_a_vanishing_interval),
      cmocka_unit_test(a_cached_table_is_the_one_for_its_rate),
  };
  return RUN_ON_BACKENDS(cases);
}
