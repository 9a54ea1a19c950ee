/* The counts with no upper bound, and the hypergeometric. */
#include "tests/statistics/grid.h"
#include <math.h>
#include <string.h>

// clang-format off
enum { SUMMED_TERMS = 40 };

/* The sum of term(p, k) over k >= from, given integral(p, x), that of the terms from x on. The
   first terms are added one by one, and the rest by Gregory's formula. */
static Wide sum_from(Wide (*term)(double p, Wide k), Wide (*integral)(double p, Wide x), double p,
                     Wide from) {
  const Wide weights[] = {1.0L / 2, -1.0L / 12, 1.0L / 24, -19.0L / 720, 3.0L / 160,
                          -863.0L / 60480, 275.0L / 24192};
  Wide sum = integral(p, from + SUMMED_TERMS), difference[COUNT_OF(weights)];
  for (int i = 0; i < SUMMED_TERMS; i++)
    sum += term(p, from + i);
  for (int i = 0; i < COUNT_OF(weights); i++)
    difference[i] = term(p, from + SUMMED_TERMS + i);
  for (int order = 0; order < COUNT_OF(weights); order++) {
    sum += weights[order] * difference[0];
    for (int i = 0; i + order + 1 < COUNT_OF(weights); i++)
      difference[i] = difference[i + 1] - difference[i];
  }
  return sum;
}

static Wide first_success(const double *p, Wide x) {
  return x < 1 ? 0 : -expm1l(floorl(x) * log1pl(-p[0]));
}

static const GridPoint first_success_grid[] = {
    AT(0.3), AT(0.5), AT(0.9), AT(0.9999), AT(0.01), AT(0x1p-8), AT(0.0039), AT(1e-6),
    EXCEPT(NOT_INT32, 1e-12), EXCEPT(NOT_INT32, 1e-16)};
const Law first_success_law = {first_success, true, GRID(first_success_grid)};

static Wide negative_binomial(const double *p, Wide x) {
  return x < 0 ? 0 : beta_below(p[0], floorl(x) + 1, p[1], 1 - (Wide)p[1]);
}

/* Rates on both sides of 10 show whether the Poisson stage's rejections bias them. */
static const GridPoint negative_binomial_grid[] = {
    AT(5, 0.4), AT(1, 0.0625), AT(1, 0.0624), AT(1.6, 0.0625), AT(1e-3, 0.1), AT(1e-3, 1e-3),
    AT(0.5, 0.04), AT(0.25, 0.025), AT(1, 0.0305), AT(1, 0.0304), AT(18000, 0.5), AT(18100, 0.5), AT(0.9999, 0.01), AT(20, 0.1), AT(44, 0.5), AT(46, 0.5), AT(4e7, 1 - 1e-6),
    AT(6e7, 1 - 1e-6), AT(1e6, 0.01), AT(3, 1e-7), EXCEPT(NOT_INT32, 2.5, 1e-15),
    EXCEPT(NOT_INT32 | NOT_FLOAT, 1e14, 0.1)};
const Law negative_binomial_law = {negative_binomial, true, GRID(negative_binomial_grid)};

static Wide logseries_term(double p, Wide k) {
  return expl(k * logl(p)) / k;
}

/* The exponential integral is the limit of the incomplete gamma function at shape 0. */
static Wide logseries_integral(double p, Wide x) {
  Wide y = -x * logl(p), sum = -0.5772156649015328606L - logl(y), term = 1;
  if (y > 2)
    return gamma_above(1e-30L, y) * 1e30L;
  for (int k = 1; k < 40; k++) {
    term *= -y / k;
    sum -= term / k;
  }
  return sum;
}

static Wide logseries(const double *p, Wide x) {
  return x < 1 ? 0 : 1 + sum_from(logseries_term, logseries_integral, p[0], floorl(x) + 1) / log1pl(-p[0]);
}

static const GridPoint logseries_grid[] = {
    AT(0.9), AT(1e-5), AT(0.1), AT(0.6), AT(0.999), AT(1 - 1e-7), EXCEPT(NOT_INT32, 1 - 1e-14),
    EXCEPT(NOT_INT32, 1 - 0x1p-53)};
const Law logseries_law = {logseries, true, GRID(logseries_grid)};

static Wide zipf_term(double a, Wide k) {
  return powl(k, -a);
}

/* Up to 2^63. */
static Wide zipf_integral(double a, Wide x) {
  return powl(x, 1 - a) * -expm1l((a - 1) * logl(x * 0x1p-63L)) / (a - 1);
}

static Wide zipf(const double *p, Wide x) {
  if (x < 1 || x >= 0x1p63L)
    return x >= 1;
  return 1 - sum_from(zipf_term, zipf_integral, p[0], floorl(x) + 1) /
                 sum_from(zipf_term, zipf_integral, p[0], 1);
}

static const GridPoint zipf_grid[] = {
    AT(2), AT(2.5), AT(4), AT(8), AT(16), EXCEPT(NOT_INT32, 1.5), EXCEPT(NOT_INT32, 1.1),
    EXCEPT(NOT_INT32, 1.001), EXCEPT(NOT_INT32, 1 + 0x1p-52)};
const Law zipf_law = {zipf, true, GRID(zipf_grid)};

enum { HYPERGEOMETRIC_REACH = 1 << 17 }; /* over 11 of the largest standard deviation */

/* Sums the masses around the mean, each from its neighbour, and keeps the sums for the next call. */
static Wide hypergeometric(const double *p, Wide x) {
  static Wide sums[2 * HYPERGEOMETRIC_REACH + 1], first;
  static double known[3];
  static int count;
  const Wide good = p[0], bad = p[1], sample = p[2];
  if (!count || known[0] != p[0] || known[1] != p[1] || known[2] != p[2]) {
    memcpy(known, p, sizeof known);
    Wide mean = floorl(sample * good / (good + bad)), mass = 1, sum = 0;
    Wide reach = fminl(HYPERGEOMETRIC_REACH, floorl(40 + 12 * sqrtl(fminl(fminl(good, bad), fminl(mean, good + bad - sample)))));
    first = fmaxl(mean - reach, fmaxl(sample - bad, 0));
    count = (int)(fminl(mean + reach, fminl(good, sample)) - first) + 1;
    for (int i = 0; i < count; i++) {
      Wide k = first + i;
      sums[i] = sum += mass;
      mass *= (good - k) * (sample - k) / ((k + 1) * (bad - sample + k + 1));
    }
  }
  return x < first ? 0 : sums[(int)fminl(floorl(x) - first, count - 1)] / sums[count - 1];
}

static const GridPoint hypergeometric_grid[] = {
    AT(30, 70, 20), AT(1, 1, 1), AT(70, 30, 20), AT(30, 70, 80), AT(70, 30, 80), AT(20, 20, 19),
    AT(20, 20, 20), AT(3000, 7000, 1000), AT(7000, 3000, 9000), AT(20, 999999999, 5e8),
    AT(21, 999999999, 5e8), AT(1e5, 999999999, 1e5), AT(1e5, 999999999, 1.1e5), AT(3, 9e8, 1000),
    EXCEPT(NOT_FLOAT, 999999999, 5, 999999000), EXCEPT(NOT_FLOAT, 999999999, 999999999, 1e9)};
const Law hypergeometric_law = {hypergeometric, true, GRID(hypergeometric_grid)};
