/* Laws whose distribution functions are series or integrals. laws.c explains the grids. */
#include "tests/statistics/grid.h"
#include <math.h>
#include <stdlib.h>

// clang-format off
/* Beyond this the first Poisson weight would underflow. */
static const Wide LARGE_NONCENTRALITY = 2e4;

static Wide f_variate(const double *p, Wide x) {
  Wide a = p[0] / 2.0L, b = p[1] / 2.0L;
  if (x <= 0)
    return 0;
  if (isinf(a) || isinf(b))
    return isinf(a) ? gamma_above(b, b / x) : gamma_below(a, a * x);
  return beta_below(a, b, a * x / (a * x + b), b / (a * x + b));
}

static const GridPoint f_grid[] = {
    AT(5, 20), AT(1, 1), AT(2, 2), AT(1.999, 2), AT(2, 1.999), AT(0.02, 7), AT(7, 0.02),
    AT(2e-3, 3e-3), AT(1e-30, 3e-30), AT(1e-30, 1), AT(0x1p-140, 0x3p-140), AT(1e7, 1e7),
    AT(3, 1e10), AT(3e38, 3), AT(INFINITY, 0.5), AT(4, INFINITY), EXCEPT(NOT_FLOAT, 1e15, 3e15),
    EXCEPT(NOT_FLOAT, 3e-310, 1e-310), EXCEPT(NOT_FLOAT, 1e300, 5)};
const Law f_law = {f_variate, false, GRID(f_grid)};

/* Averages a gamma or beta distribution function over shapes a + N, for a Poisson N. It is `chance`
   at shape a, and the step to shape a + j + 1 lowers it by `fall`, which is then multiplied by
   (base + slope j) / (a + j + 1). */
static Wide poisson_mixture(Wide mean, Wide a, Wide chance, Wide fall, Wide base, Wide slope) {
  Wide weight = expl(-mean), sum = 0;
  for (int j = 0; j <= mean || weight > 1e-20L; j++) {
    sum += weight * fmaxl(chance, 0);
    chance -= fall;
    fall *= (base + slope * j) / (a + j + 1);
    weight *= mean / (j + 1);
  }
  return sum;
}

/* For a large nonc the square root is Gaussian: exactly so if df is 1, or else within df / nonc. */
static Wide noncentral_chi_square(const double *p, Wide x) {
  Wide a = p[0] / 2.0L, half = x / 2;
  if (x <= 0)
    return 0;
  if (p[1] > LARGE_NONCENTRALITY)
    return normal_below(sqrtl(x) - sqrtl((Wide)p[1] + p[0] - 1));
  return poisson_mixture(p[1] / 2.0L, a, a > 0 ? gamma_below(a, half) : 1,
                         expl(a * logl(half) - half - lgammal(a + 1)), half, 0);
}

static const GridPoint noncentral_chi_square_grid[] = {
    AT(5, 3), AT(3, 0), AT(0, 2), AT(0, 1e-4), AT(1e-3, 0.5), AT(0.5, 30), AT(1, 1), AT(1.999, 5),
    AT(2, 5), AT(2, 1e-30), AT(1e6, 40), AT(0.3, 500), AT(1, 1e6), AT(7, 1e10), AT(1, 3e38),
    EXCEPT(NOT_FLOAT, 3, 1e24)};
const Law noncentral_chi_square_law = {noncentral_chi_square, false, GRID(noncentral_chi_square_grid)};

/* A huge nonc is, within its square root, the numerator itself. */
static Wide noncentral_f(const double *p, Wide x) {
  Wide a = p[0] / 2.0L, b = p[1] / 2.0L;
  if (x <= 0 || isinf(a))
    return f_variate(p, x);
  if (isinf(b))
    return noncentral_chi_square((double[]){p[0], p[2]}, x * p[0]);
  if (p[2] > LARGE_NONCENTRALITY)
    return gamma_above(b, b * p[2] / (p[0] * x));
  Wide y = a * x / (a * x + b), rest = b / (a * x + b);
  Wide fall = expl(a * logl(y) + b * logl(rest) + lgammal(a + b) - lgammal(a + 1) - lgammal(b));
  return poisson_mixture(p[2] / 2.0L, a, f_variate(p, x), fall, y * (a + b), y);
}

static const GridPoint noncentral_f_grid[] = {
    AT(5, 20, 3), AT(3, 4, 0), AT(1, 1, 1), AT(1.999, 2, 10), AT(2, 1.999, 1e-3), AT(0.02, 7, 2),
    AT(7, 0.02, 2), AT(2e-3, 3e-3, 1), AT(1e-30, 5, 1), AT(1e-38, 5, 2), AT(1e-30, 3e-30, 1),
    AT(0.5, 1e5, 200), AT(4, INFINITY, 6), AT(INFINITY, 3, 6), AT(1e10, 3, 3e38),
    EXCEPT(NOT_FLOAT, 1e-300, 5, 1), EXCEPT(NOT_FLOAT, 4, 9, 1e307)};
const Law noncentral_f_law = {noncentral_f, false, GRID(noncentral_f_grid)};

/* The area under exp(kappa (cos a - 1)) from `from` to pi, by Gauss and Legendre's rule of five
   points. It stops where the curve has fallen by a factor of exp(-40). */
static double von_mises_area(double kappa, double from) {
  enum { PANELS = 16 };
  static const double node[] = {0, 0.5384693101056831, 0.906179845938664},
                      weight[] = {0.5688888888888889, 0.4786286704993665, 0.2369268850561891};
  double to = 2 * asin(fmin(hypot(sin(from / 2), sqrt(20 / kappa)), 1));
  double radius = (to - from) / (2 * PANELS), sum = 0;
  for (int panel = 0; panel < PANELS; panel++)
    for (int i = -2; i <= 2; i++) {
      double sine = sin((from + radius * (2 * panel + 1 + copysign(node[abs(i)], i))) / 2);
      sum += weight[abs(i)] * exp(-2 * sine * (kappa * sine));
    }
  return sum * radius;
}

/* The chance from -pi to an angle from mu, plus 1 for each whole turn. */
static Wide von_mises_unwrapped(double kappa, double half_area, Wide angle) {
  Wide turn = 2 * acosl(-1), turns = rintl(angle / turn), rest = angle - turns * turn;
  Wide tail = von_mises_area(kappa, (double)fabsl(rest)) / (2 * half_area);
  return turns + (rest < 0 ? tail : 1 - tail);
}

static Wide von_mises(const double *p, Wide x) {
  Wide pi = acosl(-1), mu = remainderl(p[0], 2 * pi);
  if (fabsl(x) >= pi)
    return x > 0;
  double half_area = von_mises_area(p[1], 0);
  return von_mises_unwrapped(p[1], half_area, x - mu) - von_mises_unwrapped(p[1], half_area, -pi - mu);
}

static const GridPoint von_mises_grid[] = {
    AT(0, 4), AT(0, 0), AT(1, 1e-30), AT(0, 0.392), AT(0, 0.393), AT(-2, 1), AT(3.125, 11.5),
    AT(0, 11.6), AT(-3.875, 22.5), AT(0, 22.6), AT(4.125, 100), AT(-1e5, 3), AT(0, 1e6),
    AT(0.5, 1e9), AT(0, 3e38), EXCEPT(NOT_FLOAT, 1e9, 1e4), EXCEPT(NOT_FLOAT, 0, 1.7e308)};
const Law von_mises_law = {von_mises, false, GRID(von_mises_grid)};
