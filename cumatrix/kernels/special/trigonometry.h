/* Sine and cosine of any angle. */
#ifndef CUMATRIX_KERNELS_SPECIAL_TRIGONOMETRY_H
#define CUMATRIX_KERNELS_SPECIAL_TRIGONOMETRY_H

#include "cumatrix/kernels/elementary.h"
#include "cumatrix/kernels/special/coefficients.h"

__extension__ typedef unsigned __int128 Fraction128;

/* The angle quadrant * pi / 2 + r, with |r| up to about pi / 4. Only two bits of quadrant count. */
typedef struct ReducedAngle {
  Real r;
  Word quadrant;
} ReducedAngle;

/* 64 of two_over_pi_bits, which has a word of zeros before the binary point. */
LANE_FN uint64_t two_over_pi_from(int first_bit) {
  const uint64_t *words = two_over_pi_bits + first_bit / 64;
  return words[0] << first_bit % 64 | words[1] >> 1 >> (63 - first_bit % 64);
}

/* Payne and Hanek's reduction, for x from 1 up. Of the bits of 2 / pi it takes only the 192 that
   matter: earlier ones add whole turns. No double is within 2^-62 of a multiple of pi / 2, so a
   fraction of 128 bits leaves enough. */
LANE_FN Scalar reduce_huge_angle(double x, ScalarWord *quadrant) {
  const double half_pi = TWO_PI / 4, half_pi_rest = 0x1.1a62633145c07p-54;
  const uint64_t unit = UINT64_C(1) << 52, third = (UINT64_C(1) << 43) - 1;
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  Fraction128 mantissa = bits % unit + unit;
  int first_bit = (int)(bits / unit) - 1075 + 62;
  Fraction128 turns = (mantissa * two_over_pi_from(first_bit) << 64) +
                      mantissa * two_over_pi_from(first_bit + 64) +
                      (mantissa * two_over_pi_from(first_bit + 128) >> 64);
  *quadrant = (ScalarWord)((turns >> 125) + 1) >> 1;
  /* The signed fraction of a quadrant, in three parts that convert exactly. */
  double top = (double)((int64_t)(turns >> 62) >> 22) * 0x1p-42;
  double middle = (double)(int64_t)(turns >> 41 & third) * 0x1p-85;
  double bottom = (double)(int64_t)(turns << 2 & third) * 0x1p-128;
  double high = top + middle, low = middle - (high - top) + bottom;
  return (Scalar)fma(high, half_pi, fma(high, half_pi_rest, low * half_pi));
}

/* Replaces the lanes that are in `huge`, a lane at a time. */
RARE_LANE_FN ReducedAngle reduce_huge_angles(Real size, Mask huge, Real r, Word quadrant) {
  Scalar sizes[LANES], remainders[LANES];
  ScalarWord quadrants[LANES];
  store(sizes, size);
  store(remainders, r);
  memcpy(quadrants, &quadrant, sizeof quadrants);
  for (int i = 0; i < LANES; i++)
    if (mask_bits(huge) >> i & 1)
      remainders[i] = sizes[i] <= SCALAR_MAX ? reduce_huge_angle(sizes[i], &quadrants[i]) : NAN;
  memcpy(&quadrant, quadrants, sizeof quadrants);
  ReducedAngle angle = {load(remainders), quadrant};
  return angle;
}

/* Cody and Waite's reduction, with pi / 2 in three parts, for an angle that is not negative. */
LANE_FN ReducedAngle reduce_angle(Real size, Mask *deferred) {
  Real shifted = mul_add(size, splat(4 / TWO_PI), splat(INTEGER_SHIFTER));
  Real minus_n = splat(INTEGER_SHIFTER) - shifted;
  ReducedAngle angle = {size, bits_of(shifted)};
  UNROLL
  for (int i = 0; i < COUNT_OF(half_pi_parts); i++)
    angle.r = mul_add(minus_n, splat(half_pi_parts[i]), angle.r);
  Mask huge = less(splat(BY_PRECISION(0x1p17, 0x1p38)), size);
  if (takes_slow_path(huge, deferred))
    return reduce_huge_angles(size, huge, angle.r, angle.quadrant);
  return angle;
}

/* The sine of that angle, once it is turned on by so many more quadrants. With z = r^2,
   sin r = r + r z S(z), and cos r = 1 + z C(z). */
LANE_FN Real sine_of_reduced(ReducedAngle angle, ScalarWord more_quadrants) {
  Word quadrant = angle.quadrant + more_quadrants;
  Real r = angle.r, z = r * r;
  Real sine = mul_add(r * z, POLYNOMIAL(z, sine_rest_series), r);
  Real cosine = mul_add(z, POLYNOMIAL(z, cosine_rest_series), splat(1));
  return flip_sign(pick(has_bit(quadrant, 1), cosine, sine), quadrant << (LANE_BITS - 2));
}

/* Each is within 1.7 ulp. */

LANE_FN Real sin_or_defer(Real x, Mask *deferred) {
  return flip_sign(sine_of_reduced(reduce_angle(magnitude(x), deferred), 0), bits_of(x));
}

LANE_FN Real cos_or_defer(Real x, Mask *deferred) {
  return sine_of_reduced(reduce_angle(magnitude(x), deferred), 1);
}

#endif
