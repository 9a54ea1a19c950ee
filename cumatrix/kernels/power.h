/* pow, as e^(y log x) with log x in extended precision. Small tables keep both series short. */
#ifndef CUMATRIX_KERNELS_POWER_H
#define CUMATRIX_KERNELS_POWER_H

#include "cumatrix/kernels/elementary.h"
#include "cumatrix/kernels/power_tables.h"

/* Taylor's series of (2 atanh(s / 2) - s) / s^3 in s^2, and of (e^r - 1 - r) / r^2. */
LANE_TABLE Scalar half_atanh_series[] = {1. / 12, 1. / 80, 1. / 448, 1. / 2304, 1. / 11264};
LANE_TABLE Scalar exp_tail_series[] = {1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040};

/* The table of logarithms is indexed by the mantissa, from LEAST_MANTISSA to twice that, rounded to
   four bits of fraction. Those 16 rounded values are the centres of its intervals. */
#define LEAST_CENTRE 0.75
#define LEAST_MANTISSA (LEAST_CENTRE - 1. / 64)
enum { INDEX_SHIFT = FRACTION_BITS - LOOK_UP_BITS };

/* The parts of power_tables. */
enum {
  LOG_HIGH = 0,            /* of each centre, in so few digits that it adds exactly to k LN2_HIGH */
  LOG_LOW = LOOK_UP_SIZE,  /* the rest */
  ROOT = 2 * LOOK_UP_SIZE, /* 2^(j / 16), with j << INDEX_SHIFT subtracted from its bits */
  ROOT_ERROR = 3 * LOOK_UP_SIZE /* the relative error of its rounding */
};

/* Horner's rule on pairs of terms halves the chain of dependent operations in a long series. */
LANE_FN Real second_order_horner(Real x, const Scalar *series, int count) {
  if (count < 5)
    return horner(x, series, count);
  int top = (count - 1) / 2 * 2;
  Real sum = horner(x, series + top, count - top);
  UNROLL
  for (int i = top - 2; i >= 0; i -= 2)
    sum = mul_add(sum, x * x, horner(x, series + i, 2));
  return sum;
}

/* The unevaluated sum high + low, and an estimate with a shorter chain of dependencies. */
typedef struct ExtendedLog {
  Real high, low, estimate;
} ExtendedLog;

/* log x = k ln 2 + log c + 2 atanh(s / 2), where c is the centre and s = 2 (m - c) / (m + c). */
LANE_FN ExtendedLog extended_log(LogParts parts) {
  Word index = parts.offset >> INDEX_SHIFT;
  Real centre = real_from_bits(bits_of(splat(LEAST_CENTRE)) + (index << INDEX_SHIFT));
  Real f = parts.m - centre, half_f = f * splat(0.5);
  Real reciprocal = moderate_reciprocal(centre + half_f), s = f * reciprocal, z = s * s;
  Real remainder = mul_add(-s, half_f, mul_add(-s, centre, f));
  Real head = mul_add(parts.k, LN2_HIGH, look_up(power_tables + LOG_HIGH, index)), high = head + s;
  Real low = mul_add(parts.k, LN2_LOW, look_up(power_tables + LOG_LOW, index));
  low = mul_add(remainder, reciprocal, low) + (head - high + s);
  Real series = horner(z, half_atanh_series, BY_PRECISION(2, 5));
  ExtendedLog sum = {high, mul_add(s * z, series, low), mul_add(s * z, splat(1. / 12), high)};
  return sum;
}

/* x^y = 2^n (1 + excess), with n in sixteenths. */
typedef struct PowParts {
  Real logarithm, n, excess;
  Word sixteenths; /* its low bits are those of 16 n */
} PowParts;

LANE_FN PowParts pow_parts(LogParts of_x, Real y) {
  ExtendedLog logarithm = extended_log(of_x);
  Real shifter = splat(INTEGER_SHIFTER / LOOK_UP_SIZE);
  Real shifted = mul_add(logarithm.estimate, y * splat(LOG2_E), shifter), n = shifted - shifter;
  Real r = mul_add(y, logarithm.high, n * -LN2_HIGH);
  r = mul_add(y, logarithm.low, mul_add(n, -LN2_LOW, r));
  Real leading = r + look_up(power_tables + ROOT_ERROR, bits_of(shifted));
  Real excess =
      mul_add(r * r, second_order_horner(r, exp_tail_series, BY_PRECISION(3, 6)), leading);
  PowParts parts = {logarithm.high + logarithm.low, n, excess, bits_of(shifted)};
  return parts;
}

/* 2^(sixteenths / 16) (1 + excess), for a normal result. One addition restores the root's bits
   and sets its exponent. */
LANE_FN Real scale_by_sixteenths(Word sixteenths, Real excess) {
  Word root = bits_of(look_up(power_tables + ROOT, sixteenths));
  Real scale = real_from_bits(root + (sixteenths << INDEX_SHIFT));
  return mul_add(scale, excess, scale);
}

LANE_FN Real with_sign(Real power, Real x, Real minus_one_to_y) {
  return pick(has_bit(bits_of(x), SIGN_BIT), power * minus_one_to_y, power);
}

LANE_FN Real zero_to(Real y) {
  return pick(less(splat(0), y), splat(0), y * splat(-INFINITY));
}

/* For any arguments. Where the fast path applies, the two give the same bits. */
LANE_FN Real pow_slow_path(Real x, Real y, Real minus_one_to_y) {
  Real size = magnitude(x);
  Mask ordinary = less(splat(0), size) & less(size, splat(INFINITY));
  LogParts of_size = subnormal_log_parts(pick(ordinary, size, splat(1)), LEAST_MANTISSA);
  PowParts parts = pow_parts(of_size, y);
  Real fraction = scale_by_sixteenths(parts.sixteenths % LOOK_UP_SIZE, parts.excess);
  Real power = scale_full_range(parts.logarithm * y, fraction, round_down(parts.n));
  Real limit = zero_to(pick(equal(size, splat(0)), y, -y * size));
  power = pick(ordinary, power, limit);
  /* Powers of 1 are never NaN; nor, unless y is, are those of 0 and infinity. */
  Mask keeps_sign = ordinary | equal(minus_one_to_y, minus_one_to_y);
  return pick(equal(x, splat(1)), x, pick(keeps_sign, with_sign(power, x, minus_one_to_y), power));
}

/* x^y within 1 ulp, and exact where it is representable. y is not 0, nor beyond 2^100 if x is -1.
   minus_one_to_y is 1, -1 or NaN as y is even, odd or not an integer. */
LANE_FN Real pow_or_defer(Real x, Real y, Real minus_one_to_y, Mask *deferred) {
  LogParts of_size = log_parts(magnitude(x), LEAST_MANTISSA);
  PowParts parts = pow_parts(of_size, y);
  Mask moderate = less(magnitude(parts.n), splat(MODERATE_EXP_LIMIT * LOG2_E));
  /* +0 is too common to leave to the slow path. */
  Mask extreme = has_extreme_exponent(of_size), nonzero = word_less(splat_word(0), bits_of(x));
  if (takes_slow_path((extreme | inverse(moderate)) & nonzero, deferred))
    return pow_slow_path(x, y, minus_one_to_y);
  Real power = scale_by_sixteenths(parts.sixteenths, parts.excess);
  return pick(extreme, zero_to(y), with_sign(power, x, minus_one_to_y));
}

LANE_FN Real full_pow(Real x, Real y, Real minus_one_to_y) {
  return pow_or_defer(x, y, minus_one_to_y, NULL);
}

#endif
