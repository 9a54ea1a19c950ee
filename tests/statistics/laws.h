/* The reference distributions, each with the grid of parameters that it is tried on. */
#ifndef CUMATRIX_TESTS_STATISTICS_LAWS_H
#define CUMATRIX_TESTS_STATISTICS_LAWS_H

#include "tests/statistics/special.h"
#include <cumatrix/matrix.h>

enum {
  NOT_FLOAT = 1 << CUMATRIX_FLOAT,
  NOT_DOUBLE = 1 << CUMATRIX_DOUBLE,
  NOT_INT32 = 1 << CUMATRIX_INT32
};

typedef struct GridPoint {
  double p[4];       /* the parameters, in the order of the public function */
  unsigned excluded; /* the types that cannot take them */
} GridPoint;

typedef struct Law {
  Wide (*at_most)(const double *p, Wide x); /* the distribution function */
  bool discrete;
  const GridPoint *grid; /* the first point is an everyday one */
  int points;
  bool from_lo; /* a value is lo plus a distance, which is rounded too */
} Law;

extern const Law uniform_law, gaussian_law, truncated_law, lognormal_law, exponential_law,
    gamma_law, log_gamma_law, chi_square_law, beta_law, student_law, poisson_law, binomial_law,
    bernoulli_law, integers_law, bits_law;

extern const Law laplace_law, gumbel_law, logistic_law, cauchy_law, weibull_law, pareto_law,
    power_law, triangular_law, wald_law, rademacher_law, f_law, noncentral_chi_square_law,
    noncentral_f_law, von_mises_law;

extern const Law first_success_law, negative_binomial_law, hypergeometric_law, logseries_law,
    zipf_law;

/* For a CuDistribution's name; NULL if it has none. */
const Law *law_named(const char *name);

/* Parameter p. DROPOUT_KEPT with chance 1 - p, or else 0. */
extern const Law dropout_law;
enum { DROPOUT_KEPT = 100000 };

/* Parameters n and r. Each k from 0 to n - 1 has weight r^k. */
extern const Law geometric_law, short_geometric_law;

/* One column of a Dirichlet variate. The parameters: its alpha, that of the others, the columns. */
extern const Law dirichlet_law;

/* Uniform from 0 to 1. */
extern const Law unit_law;

#endif
