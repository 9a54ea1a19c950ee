/* Elementary functions from +, -, * and fused multiply-add alone, so with the same bits on every
   back end. The error bounds, in units of the last place, are checked in tests/lanes. */
#ifndef CUMATRIX_BASE_LANES_MATHS_H
#define CUMATRIX_BASE_LANES_MATHS_H

#include "base/integers.h"
#include "base/lanes/coefficients.h"
#include "base/lanes/moderate.h"

#define LN_2 0x1.62e42fefa39efp-1
#define LOG2_E 0x1.71547652b82fep+0
#define SQRT_2 0x1.6a09e667f3bcdp+0
#define TWO_PI 0x1.921fb54442d18p+2

/* 2^FRACTION_BITS */
#define FRACTION_UNITS BY_PRECISION(0x1p23, 0x1p52)

/* Adding this rounds a small Real to an integer, and leaves it in the sum's low bits. */
#define INTEGER_SHIFTER (1.5 * FRACTION_UNITS)

/* Within this distance of 0, exp gives a normal number. */
#define MODERATE_EXP_LIMIT BY_PRECISION(86, 707)

LANE_FN Real horner(Real x, const Scalar *series, int count) {
  Real sum = splat(series[count - 1]);
  UNROLL
  for (int i = count - 2; i >= 0; i--)
    sum = mul_add(sum, x, splat(series[i]));
  return sum;
}

#define POLYNOMIAL(x, series) horner(x, series, COUNT_OF(series))

LANE_FN Real clamp(Real x, Real least, Real most) {
  return minimum(maximum(x, least), most);
}

/* The e of x = m 2^e with m in [sqrt(1/2), sqrt(2)), as a signed integer shifted left by
   FRACTION_BITS. */
LANE_FN Word exponent_bits(Real x) {
  const Real root_half = splat(0x1.6a09ep-1); /* a double's low 32 bits are 0, and need no work */
  return (bits_of(x) - bits_of(root_half)) & ~(((ScalarWord)1 << FRACTION_BITS) - 1);
}

/* Float takes log(1 + f) as a series in f. Double would need twenty terms, so it divides, for
   s = f / (2 + f), and takes 2 atanh s as a series in s^2. */
LANE_FN Real log_of_parts(Word exponent, Real f, bool negated) {
  Real s = BY_PRECISION(f, moderate_quotient(f, f + 2));
  Real log_m = s * POLYNOMIAL(BY_PRECISION(s, s * s), log_series),
       unit = splat(LN_2 / FRACTION_UNITS);
  return mul_add(real_from_signed(exponent), negated ? -unit : unit, negated ? -log_m : log_m);
}

/* log x = e log 2 + log m, for a positive, normal, finite x. Within 2.5 ulp. */
LANE_FN Real logarithm(Real x) {
  Word exponent = exponent_bits(x);
  return log_of_parts(exponent, real_from_bits(bits_of(x) - exponent) - 1, false);
}

/* -logarithm(x), in one step fewer. */
LANE_FN Real minus_logarithm(Real x) {
  Word exponent = exponent_bits(x);
  return log_of_parts(exponent, real_from_bits(bits_of(x) - exponent) - 1, true);
}

/* log x, given also x - 1, which near 1 is the more accurate of the two. */
LANE_FN Real log_near_one(Real x, Real x_minus_1) {
  Word exponent = exponent_bits(x);
  Real m_minus_1 = real_from_bits(bits_of(x) - exponent) - 1;
  return log_of_parts(exponent, pick(word_equal(exponent, splat_word(0)), x_minus_1, m_minus_1),
                      false);
}

/* log(1 + x) for x > -1. Within 4 ulp. */
LANE_FN Real log_one_plus(Real x) {
  return log_near_one(x + 1, x);
}

/* exp r for |r| <= log(2)/2. */
LANE_FN Real exp_of_remainder(Real r) {
  return mul_add(POLYNOMIAL(r, exp_series), r, splat(1));
}

/* exp x = 2^n exp r with |r| <= log(2)/2, for |x| <= MODERATE_EXP_LIMIT. Within 1.5 + |x|/2 ulp,
   which is no more than the rounding of x itself causes. */
LANE_FN Real moderate_exp(Real x) {
  Real shifted = mul_add(x, splat(LOG2_E), splat(INTEGER_SHIFTER));
  Real r = mul_add(shifted - splat(INTEGER_SHIFTER), splat(-LN_2), x);
  return real_from_bits(bits_of(exp_of_remainder(r)) + (bits_of(shifted) << FRACTION_BITS));
}

/* x = n log 2 + r, with 2^n as two factors so that each is a normal number. */
typedef struct ExpParts {
  Real r, first_power, second_power;
} ExpParts;

LANE_FN ExpParts exp_parts(Real x) {
  const Scalar ln_2_rest = BY_PRECISION(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56);
  const Real shifter = splat(INTEGER_SHIFTER + 2 * EXPONENT_BIAS);
  x = clamp(x, splat(-2 * MODERATE_EXP_LIMIT), splat(2 * MODERATE_EXP_LIMIT));
  Real shifted = mul_add(x, splat(LOG2_E), shifter), n = shifted - shifter;
  Word both = bits_of(shifted), first = both >> 1;
  ExpParts parts = {mul_add(n, splat(-ln_2_rest), mul_add(n, splat(-LN_2), x)),
                    real_from_bits(first << FRACTION_BITS),
                    real_from_bits((both - first) << FRACTION_BITS)};
  return parts;
}

/* factor * exp x for any x but NaN, even where exp x alone is out of range. Within 2 ulp. */
LANE_FN Real scaled_exp(Real factor, Real x) {
  ExpParts parts = exp_parts(x);
  return factor * parts.first_power * exp_of_remainder(parts.r) * parts.second_power;
}

/* exp x - 1 for x >= 0. Within 4 ulp. */
LANE_FN Real exp_minus_one(Real x) {
  ExpParts parts = exp_parts(x);
  Real power = parts.first_power * parts.second_power;
  Real near = mul_add(POLYNOMIAL(parts.r, exp_series) * parts.r, power, power - 1);
  return pick(less_equal(power, splat(SCALAR_MAX)), near, power);
}

/* sin(pi t) and cos(pi t) for |t| <= 1/4. Within 2.5 ulp. */
LANE_FN void sincos_pi(Real t, Real *sine, Real *cosine) {
  *sine = t * POLYNOMIAL(t * t, sine_series);
  *cosine = POLYNOMIAL(t * t, cosine_series);
}

#endif
