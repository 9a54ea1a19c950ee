/* Every pair of extreme parameters is refused, or gives plain C's bits, inside the support. */
#include "tests/support/fills.h"
#include <float.h>
#include <math.h>

enum { ROWS = 19, COLS = 7 };

static const double extremes[] = {
    0,    -0.0, 5e-324,  1e-300, 1.5e-45, 1e-38,    1e-9,   0.3,  1 - 3e-8, 1,        10, 710,
    1e15, 2e36, FLT_MAX, 1e306,  DBL_MAX, INFINITY, -1e-40, -100, -FLT_MAX, -DBL_MAX, NAN};

static CuMatrix constant(double *value) {
  return cu_matrix_wrap(value, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
}

static CuStatus student_t(CuRand *rng, const CuMatrix *x, double df, double unused) {
  return unused == 1 ? cu_rand_student_t(rng, x, df) : CUMATRIX_BAD_ARGUMENT;
}

static CuStatus truncated_to(CuRand *rng, const CuMatrix *x, double lo, double hi) {
  return cu_rand_truncated_gaussian(rng, x, 0, 1, lo, hi);
}

static CuStatus truncated_from(CuRand *rng, const CuMatrix *x, double mean, double stddev) {
  return cu_rand_truncated_gaussian(rng, x, mean, stddev, -1, 2);
}

static CuStatus dirichlet(CuRand *rng, const CuMatrix *x, double a, double b) {
  double values[COLS] = {a, b, a, b, b, a, b};
  CuVector alpha = cu_vector_wrap(values, COLS, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  return cu_rand_dirichlet(rng, x, &alpha);
}

#define DEFINE_FILL_EACH(name)                                                                     \
  static CuStatus name(CuRand *rng, const CuMatrix *x, double a, double b) {                       \
    CuMatrix first = constant(&a), second = constant(&b);                                          \
    return cu_rand_##name(rng, x, &first, &second);                                                \
  }

DEFINE_FILL_EACH(gaussian_each)
DEFINE_FILL_EACH(gamma_each)
DEFINE_FILL_EACH(beta_each)
DEFINE_FILL_EACH(binomial_each)

#define DEFINE_FILL(name, call, ...)                                                               \
  static CuStatus name(CuRand *rng, const CuMatrix *x, double a, double b) {                       \
    (void)b;                                                                                       \
    return cu_rand_##call(rng, x, __VA_ARGS__);                                                    \
  }

DEFINE_FILL(weibull, weibull, a)
DEFINE_FILL(pareto, pareto, a)
DEFINE_FILL(power, power, a)
DEFINE_FILL(rising, triangular, a, b, b)
DEFINE_FILL(peaked_at_0, triangular, -a, 0, b)
DEFINE_FILL(noncentral_f_by_df, noncentral_f, a, b, 2)
DEFINE_FILL(noncentral_f_by_nonc, noncentral_f, a, 0.5, b)

typedef struct Subject {
  const char *name;
  CuStatus (*fill)(CuRand *rng, const CuMatrix *x, double a, double b);
  double least, most;
  enum { NUMBERS, BETWEEN_PARAMETERS, NUMBERS_OR_NAN } gives;
} Subject;

static const Subject subjects[] = {
    {"uniform", cu_rand_uniform, -DBL_MAX, DBL_MAX, BETWEEN_PARAMETERS},
    {"gaussian", cu_rand_gaussian, -INFINITY, INFINITY, NUMBERS},
    {"lognormal", cu_rand_lognormal, 0, INFINITY, NUMBERS},
    {"gamma", cu_rand_gamma, 0, INFINITY, NUMBERS},
    {"log-gamma", cu_rand_log_gamma, -INFINITY, DBL_MAX, NUMBERS},
    {"beta", cu_rand_beta, 0, 1, NUMBERS},
    {"student t", student_t, -DBL_MAX, DBL_MAX, NUMBERS},
    {"truncated, by bounds", truncated_to, -DBL_MAX, DBL_MAX, BETWEEN_PARAMETERS},
    {"truncated, by moments", truncated_from, -1, 2, NUMBERS},
    {"laplace", cu_rand_laplace, -INFINITY, INFINITY, NUMBERS},
    {"gumbel", cu_rand_gumbel, -INFINITY, INFINITY, NUMBERS},
    {"logistic", cu_rand_logistic, -INFINITY, INFINITY, NUMBERS},
    {"cauchy", cu_rand_cauchy, -INFINITY, INFINITY, NUMBERS},
    {"weibull", weibull, 0, INFINITY, NUMBERS},
    {"pareto", pareto, 0, INFINITY, NUMBERS},
    {"power", power, 0, 1, NUMBERS},
    {"triangular, rising", rising, -DBL_MAX, DBL_MAX, NUMBERS},
    {"triangular, about 0", peaked_at_0, -DBL_MAX, DBL_MAX, NUMBERS},
    {"wald", cu_rand_wald, 0, INFINITY, NUMBERS},
    {"f", cu_rand_f, 0, INFINITY, NUMBERS},
    {"von mises", cu_rand_von_mises, -3.141592653589793, 3.141592653589793, NUMBERS},
    {"noncentral chi-square", cu_rand_noncentral_chi_square, 0, INFINITY, NUMBERS},
    {"noncentral f, by df", noncentral_f_by_df, 0, INFINITY, NUMBERS},
    {"noncentral f, by nonc", noncentral_f_by_nonc, 0, INFINITY, NUMBERS},
    {"dirichlet", dirichlet, 0, 1, NUMBERS},
    {"gaussian each", gaussian_each, -INFINITY, INFINITY, NUMBERS_OR_NAN},
    {"gamma each", gamma_each, 0, INFINITY, NUMBERS_OR_NAN},
    {"beta each", beta_each, 0, 1, NUMBERS_OR_NAN},
    {"binomial each", binomial_each, 0, 1e15, NUMBERS_OR_NAN},
};

static bool is_in_support(const Subject *subject, double a, double b, double value) {
  if (isnan(value))
    return subject->gives == NUMBERS_OR_NAN;
  if (subject->gives == BETWEEN_PARAMETERS && a != b && (value < a || value > b))
    return false;
  return value >= subject->least && value <= subject->most;
}

/* Returns whether the parameters were taken. */
static bool check_pair(const Subject *subject, const CuMatrix *x, double a, double b) {
  double memory[ROWS * COLS];
  CuMatrix plain = cu_matrix_wrap(memory, ROWS, COLS, COLS, x->type, CUMATRIX_HOST);
  CuRand rng = cu_rand_seed(1), copy = rng;
  if (subject->fill(&rng, x, a, b) == CUMATRIX_BAD_ARGUMENT)
    return false;
  const char *isa = cu_cpu_isa();
  assert_ok(cu_cpu_select_isa("scalar"));
  assert_ok(subject->fill(&copy, &plain, a, b));
  assert_ok(cu_cpu_select_isa(isa));
  if (digest_of(x) != digest_of(&plain))
    fail_msg("%s(%g, %g) in type %d differs from plain C's", subject->name, a, b, (int)x->type);
  const double *values = values_of(&plain);
  for (int i = 0; i < ROWS * COLS; i++)
    if (!is_in_support(subject, a, b, values[i]))
      fail_msg("%s(%g, %g) in type %d gives %g", subject->name, a, b, (int)x->type, values[i]);
  return true;
}

static void extremes_give_plain_cs_bits_inside_the_support(void **state) {
  (void)state;
  for (int s = 0; s < COUNT_OF(subjects); s++) {
    EACH_REAL_TYPE (type) {
      CuMatrix x = new_matrix(ROWS, COLS, type);
      int taken = 0;
      for (int i = 0; i < COUNT_OF(extremes); i++)
        for (int j = 0; j < COUNT_OF(extremes); j++)
          taken += check_pair(&subjects[s], &x, extremes[i], extremes[j]);
      assert_true(taken >= 10);
      release_scratch();
    }
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(extremes_give_plain_cs_bits_inside_the_support),
  };
  return RUN_ON_BACKENDS(cases);
}
