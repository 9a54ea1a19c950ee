/* Bayesian probit regression, by the Gibbs sampler of probit_regression.h.

   The sampler takes any design. Here each column marks one group of patients, which makes the
   answer exact: Phi(beta) has a uniform prior, so its posterior is beta(1 + cured, 1 + not cured).
 */
#include "probit_regression.h"

enum { GROUPS = 4, GROUP_SIZE = 50, PATIENTS = GROUPS * GROUP_SIZE };
enum { BURN_IN = 200, SWEEPS = 20000 };

static const int CURED[GROUPS] = {4, 17, 30, 46};

static Probit start_on_trial(void) {
  CuMatrix x, columns;
  CuVector group, y;
  check(cu_matrix_init(&x, PATIENTS, GROUPS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_matrix_init(&columns, 1, GROUPS, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&group, PATIENTS, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&y, PATIENTS, CUMATRIX_FLOAT, CUMATRIX_SET_ZERO));
  for (int64_t g = 0; g < GROUPS; g++) {
    CuVector members = cu_vector_range(&group, g * GROUP_SIZE, GROUP_SIZE);
    CuVector cured = cu_vector_range(&y, g * GROUP_SIZE, CURED[g]);
    check(cu_set(&members, (double)g));
    check(cu_set(&cured, 1));
  }
  check(cu_ramp(&columns, 0, 1));
  check(cu_compare(&x, &group, CUMATRIX_EQUAL, &columns)); /* one-hot */
  Probit p = probit_start(&x, &y);
  cu_matrix_free(&x);
  cu_matrix_free(&columns);
  cu_vector_free(&group);
  cu_vector_free(&y);
  return p;
}

int main(void) {
  CuRand rng = cu_rand_seed(1);
  Probit p = start_on_trial();
  CuMatrix samples;
  check(cu_matrix_init(&samples, SWEEPS, GROUPS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  for (int sweep = -BURN_IN; sweep < SWEEPS; sweep++) {
    CuVector sample = cu_matrix_row(&samples, sweep < 0 ? 0 : sweep);
    probit_sweep(&rng, &p);
    probit_coefficients(&sample, &p);
  }
  check(cu_normal_cdf(&samples, &samples));

  double error = 0;
  for (int g = 0; g < GROUPS; g++) {
    CuVector chances = cu_matrix_col(&samples, g);
    CuMoments found;
    check(cu_moments(&chances, &found));
    double mean = (CURED[g] + 1.0) / (GROUP_SIZE + 2),
           stddev = sqrt(mean * (1 - mean) / (GROUP_SIZE + 3));
    printf("Chance of a cure %.4f +- %.4f, exact %.4f +- %.4f\n", found.mean, found.stddev, mean,
           stddev);
    error += hypot(found.mean - mean, found.stddev - stddev) / stddev / GROUPS;
  }
  cu_matrix_free(&samples);
  probit_free(&p);
  /* About one sweep in five is an independent draw, so the errors should be near 0.02 stddev. */
  return error < 0.05 ? EXIT_SUCCESS : EXIT_FAILURE;
}
