/* Prices an Asian call from pseudorandom numbers and from Sobol points, each with an error bar from
   independent replications. The average is geometric, so a formula gives the exact price. */
#include "check.h"
#include <math.h>

enum { DATES = 12, PATHS = 1 << 16, REPLICATIONS = 20 };

static const double SPOT = 100, STRIKE = 100, RATE = 0.05, VOLATILITY = 0.2, YEARS = 1;

static double gaussian_cdf(double x) {
  return erfc(-x / sqrt(2)) / 2;
}

/* The logarithm of the average price is `centre`, plus a weight times each date's Gaussian shock.
 */
static double price_of_paths(const CuMatrix *shocks, const CuVector *weights, double centre) {
  CuVector payoffs;
  double total;
  check(cu_vector_init(&payoffs, PATHS, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED));
  check(cu_set(&payoffs, centre));
  check(cu_add_mat_vec(&payoffs, 1, shocks, CUMATRIX_NO_TRANS, weights, 1));
  check(cu_apply_exp(&payoffs));
  check(cu_add(&payoffs, -STRIKE));
  check(cu_apply_floor(&payoffs, 0));
  check(cu_sum(&payoffs, &total));
  cu_vector_free(&payoffs);
  return exp(-RATE * YEARS) * total / PATHS;
}

/* Prints the mean of the replications, and gives its standard error if it covers `exact`. */
static double report(const char *method, double *prices, double exact) {
  const CuVector all = cu_vector_wrap(prices, REPLICATIONS, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMoments sample;
  check(cu_moments(&all, &sample));
  const double error = sample.stddev / sqrt(REPLICATIONS - 1);
  printf("%-13s %.5f +- %.5f\n", method, sample.mean, error);
  return fabs(sample.mean - exact) < 4 * error ? error : NAN;
}

int main(void) {
  /* A shock moves the price at its own date and at each later one. */
  const double step = YEARS / DATES, shock = VOLATILITY * sqrt(step);
  const double centre = log(SPOT) + (RATE - VOLATILITY * VOLATILITY / 2) * (YEARS + step) / 2;
  CuMatrix shocks;
  CuVector weights;
  double spread, by_rand[REPLICATIONS], by_sobol[REPLICATIONS];
  check(cu_matrix_init(&shocks, PATHS, DATES, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&weights, DATES, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED));
  check(cu_ramp(&weights, shock, -shock / DATES));
  check(cu_norm(&weights, 2, &spread));

  for (uint32_t stream = 0; stream < REPLICATIONS; stream++) {
    CuRand rng = cu_rand_stream(1, stream);
    check(cu_rand_gaussian(&rng, &shocks, 0, 1));
    by_rand[stream] = price_of_paths(&shocks, &weights, centre);

    CuSobol sobol = cu_sobol_scrambled(1, stream);
    check(cu_sobol_gaussian(&sobol, &shocks));
    by_sobol[stream] = price_of_paths(&shocks, &weights, centre);
  }
  cu_matrix_free(&shocks);
  cu_vector_free(&weights);

  const double d = (centre - log(STRIKE)) / spread, forward = exp(centre + spread * spread / 2);
  const double exact =
      exp(-RATE * YEARS) * (forward * gaussian_cdf(d + spread) - STRIKE * gaussian_cdf(d));
  printf("%-13s %.5f\n", "exact", exact);
  const double rand_error = report("pseudorandom", by_rand, exact);
  const double gain = rand_error / report("Sobol", by_sobol, exact);
  printf("Pseudorandom numbers would need %.0f times the paths for the same error.\n", gain * gain);
  return gain > 5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
