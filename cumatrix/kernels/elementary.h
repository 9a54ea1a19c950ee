/* exp, log and related functions over the whole range, with C's special cases. They are more
   accurate than those of base/lanes/maths.h, and also give the same bits on every back end. */
#ifndef CUMATRIX_KERNELS_ELEMENTARY_H
#define CUMATRIX_KERNELS_ELEMENTARY_H

#include "base/lanes/maths.h"

/* ln 2 in two parts (Cody and Waite). The first has so few digits that its product with any
   exponent, or any multiple of 1/16 as large, is exact. */
#define LN2_HIGH splat(BY_PRECISION(0x1.62ep-1F, 0x1.62e42ffp-1))
#define LN2_LOW splat(BY_PRECISION(0x1.0bfbe8p-15F, -0x1.718432a1b0e26p-35))

/* Taylor's series of (2 atanh s - 2 s) / s^3 in s^2. */
LANE_TABLE Scalar atanh_series[] = {2. / 3, 2. / 5, 2. / 7, 2. / 9};

LANE_FN bool any_lane(Mask which) {
  return mask_bits(which) != 0;
}

/* Negates x in the lanes where `sign` has its top bit set. */
LANE_FN Real flip_sign(Real x, Word sign) {
  return real_from_bits(bits_of(x) ^ (sign & SIGN_BIT));
}

/* y must be positive, or have the sign of x already. */
LANE_FN Real with_sign_of(Real x, Real y) {
  return real_from_bits(bits_of(y) | (bits_of(x) & SIGN_BIT));
}

/* Whether any lane is a special case, which needs a function's slow path. A caller that wants no
   branch passes `deferred`: such lanes are added to it, and must be computed again with NULL. */
LANE_FN bool takes_slow_path(Mask special, Mask *deferred) {
  if (!deferred)
    return __builtin_expect(any_lane(special), false);
  *deferred = *deferred | special;
  return false;
}

/* The range reduction of e^x: the integer n nearest x / ln 2, and 2^n if that is normal. */
typedef struct ExpScale {
  Real n, power;
} ExpScale;

LANE_FN ExpScale exp_scale_of(Real x) {
  Real shifter = splat(INTEGER_SHIFTER + EXPONENT_BIAS);
  Real shifted = mul_add(x, splat(LOG2_E), shifter);
  ExpScale scale = {shifted - shifter, real_from_bits(bits_of(shifted) << FRACTION_BITS)};
  return scale;
}

/* x - n ln 2 */
LANE_FN Real exp_remainder(Real x, ExpScale scale) {
  return mul_add(scale.n, -LN2_LOW, mul_add(scale.n, -LN2_HIGH, x));
}

/* e^x / 2^n. */
LANE_FN Real exp_fraction(Real x, ExpScale scale) {
  return exp_of_remainder(exp_remainder(x, scale));
}

/* Below this, e^x rounds to 0. */
#define EXP_UNDERFLOW splat(BY_PRECISION(-104, -746))

/* e^x = fraction * 2^n, for any x: it also handles subnormal results, underflow and overflow. */
LANE_FN Real scale_full_range(Real x, Real fraction, Real n) {
  ExpParts parts = exp_parts(n * splat(LN_2));
  Real scaled = fraction * parts.first_power * parts.second_power;
  scaled = pick(less(x, EXP_UNDERFLOW), splat(0), scaled);
  return pick(less(splat(BY_PRECISION(89, 710)), x), splat(INFINITY), scaled);
}

/* e^x, within 1.1 ulp. */
LANE_FN Real exp_or_defer(Real x, Mask *deferred) {
  ExpScale scale = exp_scale_of(x);
  Real fraction = exp_fraction(x, scale);
  if (takes_slow_path(less(splat(MODERATE_EXP_LIMIT), magnitude(x)), deferred))
    return scale_full_range(x, fraction, scale.n);
  return fraction * scale.power;
}

/* e^x - 1 = 2^n (e^r - 1) + (2^n - 1), within 2.5 ulp. */
LANE_FN Real expm1_or_defer(Real x, Mask *deferred) {
  /* Below this the result rounds to -1. In this order, every back end's maximum keeps a NaN. */
  x = maximum(splat(-40), x);
  ExpScale scale = exp_scale_of(x);
  Real r = exp_remainder(x, scale);
  Real excess = mul_add(r * r, horner(r, exp_series + 1, COUNT_OF(exp_series) - 1), r);
  Real usual = with_sign_of(x, mul_add(excess, scale.power, scale.power - splat(1)));
  Mask far = less(splat(MODERATE_EXP_LIMIT), x);
  if (takes_slow_path(far, deferred))
    return pick(far, scale_full_range(x, excess + splat(1), scale.n), usual);
  return usual;
}

/* fraction * 2^n for x from EXP_UNDERFLOW to 0, where 2^(n + 64) is always a normal number. */
LANE_FN Real scale_down(Real fraction, ExpScale scale) {
  Real raised = real_from_bits(bits_of(scale.power) + ((ScalarWord)64 << FRACTION_BITS));
  return fraction * raised * splat(0x1p-64);
}

/* e^-|x|, without a branch. */
LANE_FN Real exp_of_minus_magnitude(Real x) {
  /* In this order, every back end's maximum keeps a NaN. */
  x = maximum(EXP_UNDERFLOW, -magnitude(x));
  ExpScale scale = exp_scale_of(x);
  return scale_down(exp_fraction(x, scale), scale);
}

/* x = 2^k m, with m from `least` to twice that. */
typedef struct LogParts {
  Real k, m;
  Word offset; /* the bits of m, less those of `least` */
} LogParts;

/* For a positive normal number. */
LANE_FN LogParts log_parts(Real x, Scalar least) {
  Word shifted = bits_of(x) + (bits_of(splat(1)) - bits_of(splat(least)));
  Word offset = shifted & (bits_of(splat(SCALAR_MIN)) - 1);
  Real biased = real_from_bits(shifted >> FRACTION_BITS | bits_of(splat(INTEGER_SHIFTER)));
  LogParts parts = {biased - splat(INTEGER_SHIFTER + EXPONENT_BIAS),
                    real_from_bits(bits_of(splat(least)) + offset), offset};
  return parts;
}

/* For any positive finite number. */
LANE_FN LogParts subnormal_log_parts(Real x, Scalar least) {
  Mask low = less(x, splat(SCALAR_MIN));
  LogParts parts = log_parts(pick(low, x * splat(0x1p64), x), least);
  parts.k = pick(low, parts.k - splat(64), parts.k);
  return parts;
}

/* True wherever x was not a positive normal number, and for a few near the ends of the range. */
LANE_FN Mask has_extreme_exponent(LogParts parts) {
  return less(splat(EXPONENT_BIAS - 2), magnitude(parts.k));
}

/* Replaces `usual` by log x where x is not positive and finite. */
LANE_FN Real with_special_logs(Real x, Real usual) {
  usual = pick(less(x, splat(INFINITY)), usual, x);
  usual = pick(less(x, splat(0)), splat(NAN), usual);
  return pick(equal(x, splat(0)), splat(-INFINITY), usual);
}

/* log(2^k (1 + f)) - k LN2_HIGH, for 1 + f between sqrt(1/2) and sqrt(2). With s = f / (2 + f),
   log(1 + f) = 2 s + 2 s^3 / 3 + 2 s^5 / 5 + ... As 2 s = f - s f, the leading term is exact. */
LANE_FN Real log_less_whole_part(Real k, Real f) {
  Real s = moderate_quotient(f, splat(2) + f), z = s * s;
  Real series = BY_PRECISION(POLYNOMIAL(z, atanh_series),
                             horner(z, log_series + 1, COUNT_OF(log_series) - 1));
  return f + mul_add(s, mul_add(series, z, -f), k * LN2_LOW);
}

LANE_FN Real log_from(Real k, Real f) {
  return mul_add(k, LN2_HIGH, log_less_whole_part(k, f));
}

/* log x, within 1.1 ulp. */
LANE_FN Real log_or_defer(Real x, Mask *deferred) {
  LogParts parts = log_parts(x, SQRT_2 / 2);
  if (!takes_slow_path(has_extreme_exponent(parts), deferred))
    return log_from(parts.k, parts.m - splat(1));
  parts = subnormal_log_parts(x, SQRT_2 / 2);
  return with_special_logs(x, log_from(parts.k, parts.m - splat(1)));
}

LANE_FN Real full_log(Real x) {
  return log_or_defer(x, NULL);
}

/* log(1 + x), within 1.6 ulp. The rounded sum gives only k; f = (1 + x) / 2^k - 1 comes from x.
   Where x is too small for moderate_quotient, s plays no part. */
LANE_FN Real log1p_or_defer(Real x, Mask *deferred) {
  Real sum = x + splat(1);
  LogParts parts = log_parts(sum, SQRT_2 / 2);
  Real scale = real_from_bits(bits_of(parts.m) - bits_of(sum) + bits_of(splat(1)));
  Real usual = with_sign_of(x, log_from(parts.k, mul_add(x, scale, scale - splat(1))));
  Mask extreme = has_extreme_exponent(parts);
  if (takes_slow_path(extreme, deferred))
    return pick(extreme, with_special_logs(sum, log_from(parts.k, parts.m - splat(1))), usual);
  return usual;
}

/* The same for x from 0 to 1, without a branch. */
LANE_FN Real log_one_plus_fraction(Real x) {
  Mask halved = less(splat(SQRT_2 - 1), x);
  return log_from(pick(halved, splat(1), splat(0)),
                  pick(halved, mul_add(x, splat(0.5), splat(-0.5)), x));
}

/* tanh |x| = u / (u + 2), with u = e^(2 |x|) - 1. Within 3.5 ulp. */
LANE_FN Real full_tanh(Real x) {
  /* In this order, every back end's minimum keeps a NaN. */
  Real twice = minimum(splat(40), magnitude(x + x));
  ExpScale scale = exp_scale_of(twice);
  Real r = mul_add(scale.n, splat(-LN_2), twice);
  Real u = mul_add(POLYNOMIAL(r, exp_series), r * scale.power, scale.power - splat(1));
  return with_sign_of(x, u / (u + splat(2)));
}

#endif
