/* Each grid holds everyday values, both sides of every switch between algorithms, and the extremes
   that the library takes. */
#include "tests/statistics/grid.h"
#include <math.h>
#include <string.h>

// clang-format off
static Wide share(Wide part, Wide all) {
  return fminl(fmaxl(part / all, 0), 1);
}

static Wide uniform(const double *p, Wide x) {
  return share(x - p[0], (Wide)p[1] - p[0]);
}

static const GridPoint uniform_grid[] = {
    AT(0, 1), AT(-1, 1), AT(-7.3, -0.1), AT(-3e38, 3e38), AT(256, 257), AT(257, 258), AT(0, 1e-27),
    AT(0, 1e-28), AT(-1e-40, 1e-40), EXCEPT(NOT_FLOAT, -1.7e308, 1.7e308),
    EXCEPT(NOT_FLOAT, 0, 1e-285), EXCEPT(NOT_FLOAT, 0, 1e-310)};
const Law uniform_law = {uniform, false, GRID(uniform_grid), .from_lo = true};

static Wide gaussian(const double *p, Wide x) {
  return normal_below((x - p[0]) / p[1]);
}

static const GridPoint gaussian_grid[] = {
    AT(0, 1), AT(-3, 0.25), AT(1000, 1), AT(0, 4e37), AT(0, 1e-40), EXCEPT(NOT_FLOAT, 1e9, 1),
    EXCEPT(NOT_FLOAT, 0, 2e307), EXCEPT(NOT_FLOAT, 0, 1e-310)};
const Law gaussian_law = {gaussian, false, GRID(gaussian_grid)};

/* For an interval on one side of the mean: its near bound, x and its far bound, measured outwards.
 */
static Wide one_sided(Wide near, Wide step, Wide width) {
  return share(1 - normal_tail_ratio(near, step), 1 - normal_tail_ratio(near, width));
}

static Wide truncated(const double *p, Wide x) {
  Wide mean = p[0], stddev = p[1], lo = p[2], hi = p[3], width = (hi - lo) / stddev;
  if (x <= lo || x >= hi)
    return x > lo;
  if (lo >= mean)
    return one_sided((lo - mean) / stddev, (x - lo) / stddev, width);
  if (hi <= mean)
    return 1 - one_sided((mean - hi) / stddev, (hi - x) / stddev, width);
  return share(gaussian(p, x) - gaussian(p, lo), gaussian(p, hi) - gaussian(p, lo));
}

static const GridPoint truncated_grid[] = {
    AT(0, 1, -2, 2), AT(0, 1, -INFINITY, INFINITY), AT(0, 1, 0, INFINITY), AT(0, 1, -INFINITY, 0.5),
    AT(0, 0.001, -2, 2), AT(0, 1, -1, 1.5), AT(0, 1, -1, 1.49), AT(0, 1, 0, 2.5), AT(0, 1, 0, 2.49),
    AT(5, 2, 1, 5.5), AT(0, 1, 1e-9, 2.49), AT(0, 1, 1e-9, INFINITY), AT(0, 1, 1, 1.73),
    AT(0, 1, 1, 1.74), AT(0, 1, 10, 11), AT(0, 1, -11, -10), AT(3, 0.5, -INFINITY, -20),
    AT(0, 1, 40, 40.02), AT(0, 1, -1e-6, 2e-6), AT(-1e6, 1, 0, 1), AT(1e30, 1, -1, 0),
    AT(0, 1e8, -1, 3), AT(0, 4e37, -4e37, 4e37), EXCEPT(NOT_FLOAT, -1e120, 1, 0, INFINITY),
    EXCEPT(NOT_FLOAT, 0, 2.2e307, -9e307, 9e307)};
const Law truncated_law = {truncated, false, GRID(truncated_grid)};

static Wide lognormal(const double *p, Wide x) {
  return x > 0 ? gaussian(p, logl(x)) : 0;
}

static const GridPoint lognormal_grid[] = {
    AT(0, 1), AT(2, 0.01), AT(0, 12.6), AT(0, 12.7), AT(-95, 3), AT(85, 2), AT(0, 74.4),
    AT(0, 74.5), EXCEPT(NOT_FLOAT, -730, 5), EXCEPT(NOT_FLOAT, 0, 500)};
const Law lognormal_law = {lognormal, false, GRID(lognormal_grid)};

static Wide exponential(const double *p, Wide x) {
  return x > 0 ? -expm1l(-x / p[0]) : 0;
}

static const GridPoint exponential_grid[] = {
    AT(1), AT(0.37), AT(1e-38), AT(1e38), EXCEPT(NOT_FLOAT, 1e-308), EXCEPT(NOT_FLOAT, 1e308)};
const Law exponential_law = {exponential, false, GRID(exponential_grid)};

static Wide rayleigh(const double *p, Wide x) {
  return x > 0 ? -expm1l(-(x / p[0]) * (x / p[0]) / 2) : 0;
}

static const Law rayleigh_law = {rayleigh, false, GRID(exponential_grid)};

static Wide gamma_variate(const double *p, Wide x) {
  return gamma_below(p[0], x / p[1]);
}

static const GridPoint gamma_grid[] = {
    AT(2, 2), AT(1e-30, 1), AT(1e-5, 1), AT(1e-3, 1), AT(1e-3, 1e30), AT(0.1, 3), AT(0.5, 1),
    AT(0.5, 2.6e36), AT(1, 3e38), AT(0.9999, 1), AT(1 - 1e-9, 1), AT(1, 1), AT(1.0001, 1),
    AT(3.7, 1e-38), AT(30, 0.1), AT(1000, 1), AT(1e7, 1), AT(1e10, 1e-10), AT(1e38, 1),
    EXCEPT(NOT_FLOAT, 1e-300, 1), EXCEPT(NOT_FLOAT, 1e-3, 1e300), EXCEPT(NOT_FLOAT, 1e20, 1)};
const Law gamma_law = {gamma_variate, false, GRID(gamma_grid)};

static Wide log_gamma(const double *p, Wide x) {
  Wide log_x = x - logl(p[1]);
  return log_x < -100 ? expl(p[0] * log_x - lgammal((Wide)p[0] + 1))
                      : gamma_below(p[0], expl(log_x));
}

static const GridPoint log_gamma_grid[] = {
    AT(2, 2), AT(1e-38, 1), AT(1e-10, 1), AT(1e-3, 1), AT(0.5, 1e30), AT(0.9999, 1), AT(1, 1),
    AT(7, 1e-40), AT(1e6, 1), AT(1e6, 1e-6), EXCEPT(NOT_FLOAT, 1e-300, 1),
    EXCEPT(NOT_FLOAT, 1e15, 1e300)};
const Law log_gamma_law = {log_gamma, false, GRID(log_gamma_grid)};

static Wide chi_square(const double *p, Wide x) {
  return gamma_below(p[0] / 2, x / 2);
}

static const GridPoint chi_square_grid[] = {AT(5), AT(0.01), AT(1), AT(1.999), AT(2), AT(1e6)};
const Law chi_square_law = {chi_square, false, GRID(chi_square_grid)};

static Wide beta(const double *p, Wide x) {
  return beta_below(p[0], p[1], x, 1 - x);
}

static const GridPoint beta_grid[] = {
    AT(2, 5), AT(1, 1), AT(0.9999, 1), AT(1, 0.9999), AT(0.5, 0.5), AT(0.2, 30), AT(30, 0.2),
    AT(0.01, 0.7), AT(1e-3, 1e-3), AT(1e-3, 2), AT(1e-30, 3e-30), AT(0x1p-140, 0x3p-140),
    AT(300, 700), AT(1e7, 1e7), AT(1, 1e10), AT(0.5, 1e30), AT(3, 3e38), AT(1e4, 2),
    EXCEPT(NOT_FLOAT, 1e-49, 1e-40), EXCEPT(NOT_FLOAT, 3e-310, 1e-310),
    EXCEPT(NOT_FLOAT, 1e15, 3e15), EXCEPT(NOT_FLOAT, 2, 1e300)};
const Law beta_law = {beta, false, GRID(beta_grid)};

static Wide student(const double *p, Wide x) {
  Wide sum = p[0] + x * x, tail = beta_below(p[0] / 2, 0.5, p[0] / sum, x * x / sum) / 2;
  return x < 0 ? tail : 1 - tail;
}

static const GridPoint student_grid[] = {
    AT(5), AT(1e-20), AT(1e-3), AT(0.05), AT(0.5), AT(1), AT(2), AT(30), AT(1e6), AT(1e19),
    AT(1e38), EXCEPT(NOT_FLOAT, 1e300)};
const Law student_law = {student, false, GRID(student_grid)};

static Wide poisson(const double *p, Wide x) {
  return x < 0 ? 0 : gamma_above(floorl(x) + 1, p[0]);
}

static const GridPoint poisson_grid[] = {
    AT(5.5), AT(1e-300), AT(1e-6), AT(0.01), AT(1), AT(9.999), AT(10), AT(14.05), AT(23.55),
    AT(30.86), AT(100), AT(1000), AT(32768), AT(32768.5), AT(1e6), AT(2.147e9),
    EXCEPT(NOT_INT32, 4.3e9), EXCEPT(NOT_INT32, 1e10), EXCEPT(NOT_INT32, 1e12),
    EXCEPT(NOT_INT32 | NOT_FLOAT, 1e15)};
const Law poisson_law = {poisson, true, GRID(poisson_grid)};

static Wide binomial(const double *p, Wide x) {
  Wide k = floorl(x);
  return k < 0 || k >= p[0] ? k >= 0 : beta_below(p[0] - k, k + 1, 1 - (Wide)p[1], p[1]);
}

static const GridPoint binomial_grid[] = {
    AT(40, 0.3), AT(1, 0.25), AT(3, 0.9), AT(19, 0.5), AT(20, 0.5), AT(23, 0.44), AT(1000, 0.00999),
    AT(1000, 0.01), AT(1000, 0.99), AT(1000, 0.9901), AT(16000000, 3e-10), AT(131072, 0.5),
    AT(131073, 0.5), AT(1e6, 0.93), AT(INT32_MAX, 0.4), EXCEPT(NOT_FLOAT, INT32_MAX, 1 - 1e-9),
    EXCEPT(NOT_INT32 | NOT_FLOAT, 0x1p31, 1 - 1e-9), EXCEPT(NOT_INT32 | NOT_FLOAT, 1e15, 1 - 1e-13),
    EXCEPT(NOT_INT32, 1e15, 3e-15), EXCEPT(NOT_INT32, 1e15, 2e-14), EXCEPT(NOT_INT32, 1e15, 1e-9),
    EXCEPT(NOT_INT32 | NOT_FLOAT, 1e15, 0.5)};
const Law binomial_law = {binomial, true, GRID(binomial_grid)};

static Wide two_values(Wide chance_of_0, Wide other, Wide x) {
  return x < 0 || x >= other ? x >= 0 : chance_of_0;
}

static Wide bernoulli(const double *p, Wide x) {
  return two_values(1 - (Wide)p[0], 1, x);
}

static Wide dropout(const double *p, Wide x) {
  return two_values(p[0], DROPOUT_KEPT, x);
}

static const GridPoint coin_grid[] = {
    AT(0.3), AT(1e-10), AT(2e-8), AT(1e-4), AT(0.5), AT(0.5001), AT(0.9999)};
const Law bernoulli_law = {bernoulli, true, GRID(coin_grid)};
const Law dropout_law = {dropout, true, GRID(coin_grid)};

static Wide integers(const double *p, Wide x) {
  return uniform(p, floorl(x) + 1);
}

static const GridPoint integers_grid[] = {
    AT(-5, 12), AT(0, 2), AT(1, 7), AT(-0x1p24, 0x1p24), EXCEPT(NOT_FLOAT, -1.5e9, 1.5e9),
    EXCEPT(NOT_FLOAT, -0x1p31, 1), EXCEPT(NOT_FLOAT, -0x1p31, 0x1p31 - 1),
    EXCEPT(NOT_FLOAT, -0x1p31, 0x1p31), EXCEPT(NOT_INT32 | NOT_FLOAT, 0, 3e9),
    EXCEPT(NOT_INT32 | NOT_FLOAT, 1e12, 1e12 + 5), EXCEPT(NOT_INT32 | NOT_FLOAT, -1, 0x1p53),
    EXCEPT(NOT_INT32 | NOT_FLOAT, -0x1p53, 0x1p53)};
const Law integers_law = {integers, true, GRID(integers_grid)};

static const GridPoint bits_grid[] = {EXCEPT(NOT_FLOAT | NOT_DOUBLE, -0x1p31, 0x1p31)};
const Law bits_law = {integers, true, GRID(bits_grid)};

static Wide geometric(const double *p, Wide x) {
  Wide count = fminl(fmaxl(floorl(x) + 1, 0), p[0]);
  return p[1] == 1 ? count / p[0] : (1 - powl(p[1], count)) / (1 - powl(p[1], p[0]));
}

static const GridPoint geometric_grid[] = {
    AT(10, 0.8), AT(2, 1e-6), AT(3, 1), AT(64, 1), AT(65, 1.3), AT(1000, 0.99), AT(20001, 1.0002)};
const Law geometric_law = {geometric, true, GRID(geometric_grid)};

static const GridPoint short_geometric_grid[] = {
    AT(5, 0.8), AT(2, 1e-6), AT(3, 1), AT(4, 1e5), AT(8, 0.1), AT(16, 0.5), AT(33, 1.3),
    AT(260, 0.99)};
const Law short_geometric_law = {geometric, true, GRID(short_geometric_grid)};

static Wide dirichlet(const double *p, Wide x) {
  return beta_below(p[0], p[1] * (p[2] - 1), x, 1 - x);
}

static const GridPoint dirichlet_grid[] = {
    AT(2, 3, 3), AT(1, 1, 2), AT(0.3, 5, 3), AT(5, 0.9999, 3), AT(0.01, 0.02, 3), AT(1e-4, 1e-4, 4),
    AT(1e-30, 3e-30, 2), AT(1e6, 2e6, 2), AT(1, 1e37, 5), AT(1e-3, 1e-3, 100), AT(0.5, 0.5, 1000),
    AT(3, 3, 20000)};
const Law dirichlet_law = {dirichlet, false, GRID(dirichlet_grid)};

static const GridPoint unit_grid[] = {AT(0, 1)};
const Law unit_law = {uniform, false, GRID(unit_grid)};

const Law *law_named(const char *name) {
  static const struct { const char *name; const Law *law; } laws[] = {
      {"bernoulli", &bernoulli_law},
      {"beta", &beta_law},
      {"binomial", &binomial_law},
      {"cauchy", &cauchy_law},
      {"chi_square", &chi_square_law},
      {"exponential", &exponential_law},
      {"f", &f_law},
      {"gamma", &gamma_law},
      {"gaussian", &gaussian_law},
      {"geometric", &first_success_law},
      {"gumbel", &gumbel_law},
      {"hypergeometric", &hypergeometric_law},
      {"integers", &integers_law},
      {"laplace", &laplace_law},
      {"log_gamma", &log_gamma_law},
      {"logistic", &logistic_law},
      {"lognormal", &lognormal_law},
      {"logseries", &logseries_law},
      {"negative_binomial", &negative_binomial_law},
      {"noncentral_chi_square", &noncentral_chi_square_law},
      {"noncentral_f", &noncentral_f_law},
      {"pareto", &pareto_law},
      {"poisson", &poisson_law},
      {"power", &power_law},
      {"rademacher", &rademacher_law},
      {"rayleigh", &rayleigh_law},
      {"student_t", &student_law},
      {"triangular", &triangular_law},
      {"truncated_gaussian", &truncated_law},
      {"uniform", &uniform_law},
      {"von_mises", &von_mises_law},
      {"wald", &wald_law},
      {"weibull", &weibull_law},
      {"zipf", &zipf_law},
  };
  for (int i = 0; i < COUNT_OF(laws); i++)
    if (strcmp(laws[i].name, name) == 0)
      return laws[i].law;
  return NULL;
}
