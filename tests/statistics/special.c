#include "tests/statistics/special.h"
#include <math.h>

static const Wide ROOT_TWO_PI = 2.50662827463100050242L, CONVERGED = 1e-18L;

/* From this shape on, the saddlepoint form is within 1e-9, and series would be slow. */
static const Wide LARGE_SHAPE = 1e5;

/* From this shape on, the beta function's logarithm loses too many digits. */
static const Wide HUGE_SHAPE = 1e8;

Wide normal_below(Wide z) {
  return erfcl(-z / sqrtl(2)) / 2;
}

Wide normal_density(Wide z) {
  return expl(-z * z / 2) / ROOT_TWO_PI;
}

Wide normal_mills_ratio(Wide z) {
  if (z < 100)
    return normal_below(-z) / normal_density(z);
  Wide r = 1 / (z * z);
  return (1 - r * (1 - 3 * r * (1 - 5 * r))) / z;
}

Wide normal_tail_ratio(Wide from, Wide step) {
  if (from < 100)
    return normal_below(-from - step) / normal_below(-from);
  return expl(-step * (from + step / 2)) * normal_mills_ratio(from + step) /
         normal_mills_ratio(from);
}

/* d - log(1 + d) */
static Wide log_shortfall(Wide d) {
  if (fabsl(d) > 0.05L)
    return d - log1pl(fmaxl(d, -1));
  Wide sum = 0;
  for (int k = 18; k >= 2; k--)
    sum = 1.0L / k - d * sum;
  return sum * d * d;
}

/* Lugannani and Rice, 1980. `drop` is how far the log density lies below its peak, and `score` the
   distance from the mean in standard deviations. */
static Wide saddlepoint_below(Wide drop, Wide score) {
  Wide w = copysignl(sqrtl(2 * drop), score);
  return normal_below(w) + expl(-drop) / ROOT_TWO_PI * (1 / w - 1 / score);
}

/* The saddlepoint form is 0 / 0 at the mean itself. */
static Wide off_zero(Wide score) {
  return fabsl(score) < 1e-9L ? 1e-9L : score;
}

/* The value of 1 / (b0 + a1 / (b1 + a2 / ...)), a term at a time (Lentz, 1976). */
typedef struct Fraction {
  Wide value, c, d;
} Fraction;

static Fraction start_fraction(Wide b0) {
  return (Fraction){1 / b0, INFINITY, 1 / b0};
}

/* Returns the relative change. */
static Wide extend(Fraction *fraction, Wide a, Wide b) {
  fraction->d = 1 / (b + a * fraction->d);
  fraction->c = b + a / fraction->c;
  fraction->value *= fraction->c * fraction->d;
  return fabsl(fraction->c * fraction->d - 1);
}

static Wide gamma_series(Wide shape, Wide x) {
  Wide term = 1, sum = 1;
  for (int k = 1; term > CONVERGED * sum; k++) {
    term *= x / (shape + k);
    sum += term;
  }
  return sum * expl(shape * logl(x) - x - lgammal(shape + 1));
}

static Wide gamma_fraction(Wide shape, Wide x) {
  Wide front = expl(shape * logl(x) - x - lgammal(shape));
  Fraction fraction = start_fraction(x + 1 - shape);
  for (int k = 1; front > 0; k++)
    if (extend(&fraction, k * (shape - k), x + 1 - shape + 2 * k) < CONVERGED)
      break;
  return front * fraction.value;
}

/* `side` is 1 for below and -1 for above. */
static Wide gamma_tail(Wide shape, Wide x, int side) {
  if (x <= 0 || isinf(x))
    return (x > 0) == (side > 0);
  if (shape >= LARGE_SHAPE) {
    Wide score = off_zero((x - shape) / sqrtl(shape));
    return saddlepoint_below(shape * log_shortfall(score / sqrtl(shape)), side * score);
  }
  if (x < shape + 1)
    return side > 0 ? gamma_series(shape, x) : 1 - gamma_series(shape, x);
  return side > 0 ? 1 - gamma_fraction(shape, x) : gamma_fraction(shape, x);
}

Wide gamma_below(Wide shape, Wide x) {
  return gamma_tail(shape, x, 1);
}

Wide gamma_above(Wide shape, Wide x) {
  return gamma_tail(shape, x, -1);
}

static Wide log_of(Wide x, Wide one_less_x) {
  return x < 0.5L ? logl(x) : log1pl(-one_less_x);
}

static Wide beta_fraction(Wide a, Wide b, Wide x, Wide y) {
  Wide front =
      expl(a * log_of(x, y) + b * log_of(y, x) + lgammal(a + b) - lgammal(a + 1) - lgammal(b));
  Fraction fraction = start_fraction(1);
  for (int k = 0; front > 0; k++) {
    Wide middle = a + 2 * k + 1;
    Wide change = extend(&fraction, -(a + k) * (a + b + k) * x / ((a + 2 * k) * middle), 1);
    change += extend(&fraction, (k + 1) * (b - k - 1) * x / (middle * (middle + 1)), 1);
    if (change < 4 * CONVERGED)
      break;
  }
  return front * fraction.value;
}

/* For a huge b, -log(1 - x) is a gamma variate of shape a and this rate. */
static Wide limiting_rate(Wide a, Wide b) {
  Wide rate = b + (a - 1) / 2;
  return rate - a * (a - 1) / (12 * rate);
}

Wide beta_below(Wide a, Wide b, Wide x, Wide y) {
  if (x <= 0 || y <= 0)
    return x > 0;
  if (fminl(a, b) >= LARGE_SHAPE) {
    Wide spread = sqrtl(a * b / (a + b)), score = off_zero((b * x - a * y) / spread);
    Wide excess = score * spread;
    return saddlepoint_below(a * log_shortfall(excess / a) + b * log_shortfall(-excess / b), score);
  }
  if (b >= HUGE_SHAPE)
    return gamma_below(a, -limiting_rate(a, b) * log_of(y, x));
  if (a >= HUGE_SHAPE)
    return gamma_above(b, -limiting_rate(b, a) * log_of(x, y));
  return x < (a + 1) / (a + b + 2) ? beta_fraction(a, b, x, y) : 1 - beta_fraction(b, a, y, x);
}
