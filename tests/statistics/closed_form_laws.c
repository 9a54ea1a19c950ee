/* Laws whose distribution functions are elementary, or nearly. laws.c explains the grids. */
#include "tests/statistics/grid.h"
#include <math.h>

// clang-format off
static Wide standardised(const double *p, Wide x) {
  return (x - p[0]) / p[1];
}

static Wide laplace(const double *p, Wide x) {
  Wide z = standardised(p, x);
  return z < 0 ? expl(z) / 2 : 1 - expl(-z) / 2;
}

static Wide gumbel(const double *p, Wide x) {
  return expl(-expl(-standardised(p, x)));
}

static Wide logistic(const double *p, Wide x) {
  return 1 / (1 + expl(-standardised(p, x)));
}

static Wide cauchy(const double *p, Wide x) {
  return atan2l(1, -standardised(p, x)) / acosl(-1);
}

static const GridPoint location_grid[] = {
    AT(0, 1), AT(-3, 0.25), AT(1000, 1), AT(0, 1e-40), AT(-3e38, 3e38), EXCEPT(NOT_FLOAT, 1e9, 1),
    EXCEPT(NOT_FLOAT, 1e308, 1.7e308), EXCEPT(NOT_FLOAT, 0, 1e-310)};
const Law laplace_law = {laplace, false, GRID(location_grid)};
const Law gumbel_law = {gumbel, false, GRID(location_grid)};
const Law logistic_law = {logistic, false, GRID(location_grid)};
const Law cauchy_law = {cauchy, false, GRID(location_grid)};

static Wide weibull(const double *p, Wide x) {
  return x > 0 ? -expm1l(-powl(x, p[0])) : 0;
}

static Wide pareto(const double *p, Wide x) {
  return x > 0 ? -expm1l(-p[0] * log1pl(x)) : 0;
}

static Wide power(const double *p, Wide x) {
  return x <= 0 || x >= 1 ? x > 0 : powl(x, p[0]);
}

static const GridPoint exponent_grid[] = {
    AT(1.5), AT(1e-40), AT(1e-6), AT(1e-3), AT(0.012), AT(0.2), AT(1), AT(40), AT(1e4), AT(1e12),
    AT(3e38), EXCEPT(NOT_FLOAT, 1e-310), EXCEPT(NOT_FLOAT, 1.7e308)};
const Law weibull_law = {weibull, false, GRID(exponent_grid)};
const Law pareto_law = {pareto, false, GRID(exponent_grid)};
const Law power_law = {power, false, GRID(exponent_grid)};

static Wide triangular(const double *p, Wide x) {
  Wide left = p[0], mode = p[1], right = p[2];
  if (x <= left || x >= right)
    return x > left;
  return x < mode ? (x - left) * (x - left) / ((right - left) * (mode - left))
                  : 1 - (right - x) * (right - x) / ((right - left) * (right - mode));
}

static const GridPoint triangular_grid[] = {
    AT(0, 1, 4), AT(0, 0, 1), AT(0, 1, 1), AT(-1, 0, 0), AT(-1, 0, 1), AT(-7, -6.5, -2),
    AT(0, 1e-6, 1), AT(1000, 1000.25, 1001), AT(-3.4e38, 3e38, 3.4e38), AT(0, 0x1p-133, 0x1p-130),
    EXCEPT(NOT_FLOAT, -1.7e308, -1.7e308, 1.7e308), EXCEPT(NOT_FLOAT, -1e-310, 0, 3e-310)};
const Law triangular_law = {triangular, false, GRID(triangular_grid)};

/* The second term is exp(2 scale / mean) P(Z > far), with the huge and tiny factors merged. */
static Wide wald(const double *p, Wide x) {
  if (x <= 0)
    return 0;
  Wide root = sqrtl(p[1] / x), near = root * (x / p[0] - 1), far = root * (x / p[0] + 1);
  return normal_below(near) + normal_density(near) * normal_mills_ratio(far);
}

static const GridPoint wald_grid[] = {
    AT(1, 3), AT(1, 1), AT(1, 0.9999), AT(5, 0.01), AT(1e10, 1), AT(1e38, 1e-38), AT(INFINITY, 2),
    AT(2, 1e4), AT(1, 1e9), AT(1e-38, 3e-38), AT(1e38, 3e38), EXCEPT(NOT_FLOAT, 1, 1e24),
    EXCEPT(NOT_FLOAT, 1e300, 1e-300), EXCEPT(NOT_FLOAT, 1e308, 1e308)};
const Law wald_law = {wald, false, GRID(wald_grid)};

static Wide rademacher(const double *p, Wide x) {
  return ((x >= -p[0]) + (x >= p[0])) / 2.0L;
}

static const GridPoint rademacher_grid[] = {AT(1), AT(1000)};
const Law rademacher_law = {rademacher, true, GRID(rademacher_grid)};
