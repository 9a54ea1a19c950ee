/* The reference distribution functions against GSL's. Where GSL's lose digits or fail to converge,
   against the integral of the density. */
#include "tests/statistics/laws.h"
#include "tests/support/harness.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sf_zeta.h>
#include <math.h>

enum { TRIALS = 2000 };

static double log_between(double lo, double hi) {
  return exp(random_between(log(lo), log(hi)));
}

/* Small tails must agree in their own leading digits. */
static void assert_agrees(const Law *law, double a, double b, double x, double below,
                          double above) {
  Wide ours = law->at_most((double[4]){a, b}, x);
  if (below < above)
    assert_near(ours, below, 1e-8 * below + 1e-18);
  else
    assert_near(1 - ours, above, 1e-8 * above + 1e-18);
}

#define CHECK(law, a, b, x, name, ...)                                                             \
  assert_agrees(&(law), a, b, x, gsl_cdf_##name##_P(__VA_ARGS__), gsl_cdf_##name##_Q(__VA_ARGS__))

static void continuous_laws_match_gsl(void **state) {
  (void)state;
  for (int i = 0; i < TRIALS; i++) {
    double a = log_between(1e-3, 1e3), b = log_between(1e-3, 1e3), z = random_between(-7, 7);
    double x = a * exp(z / sqrt(a + 1)), u = x / (x + b), df = log_between(0.05, 30);
    CHECK(gaussian_law, 0, b, z * b, gaussian, z * b, b);
    CHECK(lognormal_law, 1, 2, exp(2 * z), lognormal, exp(2 * z), 1, 2);
    CHECK(exponential_law, a, 0, x, exponential, x, a);
    CHECK(gamma_law, a, b, x * b, gamma, x * b, a, b);
    CHECK(log_gamma_law, a, b, log(x * b), gamma, x * b, a, b);
    CHECK(chi_square_law, 2 * a, 0, 2 * x, chisq, 2 * x, 2 * a);
    CHECK(beta_law, a, b, u, beta, u, a, b);
    CHECK(student_law, df, 0, sinh(z), tdist, sinh(z), df);
    CHECK(laplace_law, 0, b, 2 * z * b, laplace, 2 * z * b, b);
    CHECK(gumbel_law, 0, 1, z, gumbel1, z, 1, 1);
    CHECK(logistic_law, 0, b, 2 * z * b, logistic, 2 * z * b, b);
    CHECK(cauchy_law, 0, b, sinh(z), cauchy, sinh(z), b);
    CHECK(weibull_law, df, 0, exp(z / df), weibull, exp(z / df), 1, df);
    CHECK(pareto_law, df, 0, exp(z), pareto, 1 + exp(z), df, 1);
    CHECK(power_law, df, 0, u, beta, u, df, 1);
    CHECK(f_law, df, b, exp(z), fdist, exp(z), df, b);
  }
}

static void discrete_laws_match_gsl(void **state) {
  (void)state;
  for (int i = 0; i < TRIALS; i++) {
    double mean = log_between(1e-3, 1e3), n = ceil(mean * log_between(1.01, 50));
    unsigned k = (unsigned)fmax(mean + random_between(-6, 6) * sqrt(mean + 1), 0);
    CHECK(poisson_law, mean, 0, k, poisson, k, mean);
    CHECK(binomial_law, n, mean / n, k, binomial, k, mean / n, (unsigned)n);
    double p = random_between(0.01, 0.99), successes = mean * p / (1 - p);
    CHECK(first_success_law, p, 0, k % 50 + 1, geometric, k % 50 + 1, p);
    CHECK(negative_binomial_law, successes, p, k, negative_binomial, k, p, successes);
    unsigned good = 1 + i % 97, bad = 1 + i % 89, sample = (unsigned)(p * (good + bad)),
             few = k % 40;
    assert_near(hypergeometric_law.at_most((double[]){good, bad, sample}, few),
                gsl_cdf_hypergeometric_P(few, good, bad, sample), 1e-9);
    assert_near(logseries_law.at_most(&p, few + 1) - logseries_law.at_most(&p, few),
                gsl_ran_logarithmic_pdf(few + 1, p), 1e-11);
    double a = 2 + 5 * p;
    assert_near(1 - zipf_law.at_most(&a, k), gsl_sf_hzeta(a, k + 1) / gsl_sf_zeta(a), 1e-11);
  }
}

static void noncentral_laws_match_their_poisson_mixtures(void **state) {
  (void)state;
  for (int i = 0; i < TRIALS / 10; i++) {
    double df = log_between(0.01, 100), dfden = log_between(0.01, 100);
    double nonc = log_between(0.01, 100), x = (df + nonc) * log_between(0.2, 3);
    double chi_square = 0, f = 0;
    for (unsigned n = 0; n < 150; n++) {
      double weight = gsl_ran_poisson_pdf(n, nonc / 2);
      chi_square += weight * gsl_cdf_chisq_P(x, df + 2 * n);
      f += weight * gsl_cdf_beta_P(x / (x + dfden), df / 2 + n, dfden / 2);
    }
    assert_near(noncentral_chi_square_law.at_most((double[]){df, nonc}, x), chi_square, 1e-10);
    assert_near(noncentral_f_law.at_most((double[]){df, dfden, nonc}, x / df), f, 1e-10);
  }
}

/* Sums a density over `from` to `to` by Simpson's rule, and compares the law's share at each
 * eighth. */
static void assert_integrates(const Law *law, const double *p,
                              Wide (*log_density)(const double *p, Wide x), Wide from, Wide to) {
  enum { PARTS = 8, STEPS = 500 };
  Wide area[PARTS + 1] = {0}, step = (to - from) / (PARTS * STEPS);
  Wide level = log_density(p, (from + to) / 2);
  for (int part = 0; part < PARTS; part++) {
    area[part + 1] = area[part];
    for (int i = 0; i < STEPS; i++)
      for (int node = 0; node < 3; node++) {
        Wide x = from + (part * STEPS + i + node / 2.0L) * step;
        area[part + 1] += (node == 1 ? 4 : 1) * expl(log_density(p, x) - level);
      }
  }
  for (int part = 1; part < PARTS; part++)
    assert_near(law->at_most(p, from + part * STEPS * step), area[part] / area[PARTS], 1e-8);
}

static Wide log_gamma_density(const double *p, Wide x) {
  return (p[0] - 1) * log1pl((x - p[0]) / p[0]) - (x - p[0]);
}

static Wide log_beta_density(const double *p, Wide x) {
  return (p[0] - 1) * logl(x) + (p[1] - 1) * log1pl(-x);
}

static Wide log_gaussian_density(const double *p, Wide x) {
  return -(x - p[2]) * (x + p[2] - 2 * p[0]) / (2 * p[1] * p[1]);
}

static void huge_shapes_match_their_densities(void **state) {
  (void)state;
  const double shapes[] = {99999, 1e5, 1e7, 1e12};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    Wide reach = 8 * sqrtl(shapes[i]);
    assert_integrates(&gamma_law, (double[]){shapes[i], 1}, log_gamma_density, shapes[i] - reach,
                      shapes[i] + reach);
  }
  const double pairs[][2] = {{1e5, 1e5}, {1e5, 1e9}, {3e8, 1e8}, {9e4, 1e8},
                             {9e4, 9e7}, {1e8, 2e4}, {2e3, 1e20}};
  for (int i = 0; i < COUNT_OF(pairs); i++) {
    Wide a = pairs[i][0], b = pairs[i][1], reach = 8 * sqrtl(a * b / (a + b)) / (a + b);
    assert_integrates(&beta_law, pairs[i], log_beta_density, a / (a + b) - reach,
                      a / (a + b) + reach);
  }
}

static void truncated_laws_match_their_densities(void **state) {
  (void)state;
  const double cases[][4] = {
      {5, 2, 1, 5.5}, {0, 1, 10, 11}, {0, 1, -11, -10}, {0, 1, 101, 101.1}, {-1e6, 1, 0, 1e-5}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_integrates(&truncated_law, cases[i], log_gaussian_density, cases[i][2], cases[i][3]);
}

static Wide log_wald_density(const double *p, Wide x) {
  return -1.5L * logl(x) - p[1] * (x / p[0] - 1) * (x / p[0] - 1) / (2 * x);
}

static Wide log_von_mises_density(const double *p, Wide x) {
  return p[1] * cosl(x - p[0]);
}

static Wide log_triangular_density(const double *p, Wide x) {
  return logl(fmaxl(fminl((x - p[0]) / (p[1] - p[0]), (p[2] - x) / (p[2] - p[1])), 0));
}

/* With one degree of freedom, the square of a Gaussian whose mean is far from 0. */
static Wide log_noncentral_density(const double *p, Wide x) {
  return -logl(x) / 2 - powl(sqrtl(x) - sqrtl(p[1]), 2) / 2;
}

static void laws_that_gsl_lacks_match_their_densities(void **state) {
  (void)state;
  const Wide pi = acosl(-1);
  assert_integrates(&wald_law, (double[]){1, 3}, log_wald_density, 0.01, 16);
  assert_integrates(&wald_law, (double[]){2, 2e4}, log_wald_density, 1.8, 2.2);
  assert_integrates(&triangular_law, (double[]){-1, 0, 3}, log_triangular_density, -1, 3);
  assert_integrates(&noncentral_chi_square_law, (double[]){1, 1e6}, log_noncentral_density, 0.98e6,
                    1.02e6);
  const double circles[][2] = {{0, 0}, {1, 0.4}, {-3, 4}, {100, 25}, {3.1, 300}};
  for (int i = 0; i < COUNT_OF(circles); i++)
    assert_integrates(&von_mises_law, circles[i], log_von_mises_density, -pi, pi);
  assert_integrates(&von_mises_law, (double[]){0, 1e8}, log_von_mises_density, -8e-4, 8e-4);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(continuous_laws_match_gsl),
      cmocka_unit_test(discrete_laws_match_gsl),
      cmocka_unit_test(noncentral_laws_match_their_poisson_mixtures),
      cmocka_unit_test(laws_that_gsl_lacks_match_their_densities),
      cmocka_unit_test(huge_shapes_match_their_densities),
      cmocka_unit_test(truncated_laws_match_their_densities),
  };
  return cmocka_run_group_tests(cases, NULL, NULL);
}
