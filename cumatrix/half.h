/* Converts between float and the 16-bit types, with the same bits on host and device. Rounding is
   to nearest, ties to even. NaN narrows to HALF_NAN, as in a GPU's instructions. */
#ifndef CUMATRIX_HALF_H
#define CUMATRIX_HALF_H

#include "base/linkage.h"
#include <stdint.h>
#include <string.h>

enum {
  HALF_NAN = 0x7fff,
  WIDENED_NAN = 0x7fffffff, /* what a GPU makes of any float16 NaN */
  FLOAT_INFINITY_BITS = 0x7f800000
};

SHARED_FN uint32_t float_bits(float x) {
  uint32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

SHARED_FN float float_with_bits(uint32_t bits) {
  float x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

SHARED_FN float float_from_bfloat16(uint16_t half) {
  return float_with_bits((uint32_t)half << 16);
}

SHARED_FN uint16_t bfloat16_from_float(float x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  uint16_t half;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(half) : "f"(x));
  return half;
#else
  uint32_t bits = float_bits(x), rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return (uint16_t)((bits & INT32_MAX) > FLOAT_INFINITY_BITS ? (uint32_t)HALF_NAN : rounded);
#endif
}

SHARED_FN float float_from_float16(uint16_t half) {
#ifdef __CUDA_ARCH__
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
  return x;
#else
  uint32_t size = half & 0x7fffU, sign = (half & 0x8000U) << 16;
  uint32_t rebiased = float_bits(float_with_bits(size << 13) * 0x1p112F);
  uint32_t special = size > 0x7c00 ? WIDENED_NAN : size == 0x7c00 ? FLOAT_INFINITY_BITS : 0;
  return float_with_bits(rebiased | special | (size > 0x7c00 ? 0 : sign));
#endif
}

SHARED_FN uint16_t float16_from_float(float x) {
#ifdef __CUDA_ARCH__
  uint16_t half;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
  return half;
#else
  /* Adding a power of two 2^13 times as large leaves the rounded value in the sum's low bits. */
  const uint32_t least_normal = 113U << 23, overflowed = 143U << 23;
  uint32_t size = float_bits(x) & INT32_MAX, limited = size < overflowed ? size : overflowed;
  uint32_t power = (limited > least_normal ? limited : least_normal) & FLOAT_INFINITY_BITS;
  float adder = float_with_bits(power + (13U << 23));
  uint32_t steps = float_bits(float_with_bits(limited) + adder) - float_bits(adder);
  uint32_t rounded = (float_bits(x) >> 16 & 0x8000) | (((power - least_normal) >> 13) + steps);
  return (uint16_t)(rounded | (size > FLOAT_INFINITY_BITS ? HALF_NAN : 0)) &
         (size > FLOAT_INFINITY_BITS ? HALF_NAN : UINT16_MAX);
#endif
}

/* Rounds toward zero, and sets the last bit if that was inexact. Rounding the result to a shorter
   type is then the same as rounding x (Boldo and Melquiond, 2008). */
SHARED_FN float float_rounded_to_odd(double x) {
  float nearest = (float)x;
  double size = __builtin_fabs(x), rounded_size = __builtin_fabsf(nearest);
  uint32_t above = rounded_size > size, below = rounded_size < size;
  return float_with_bits((float_bits(nearest) - above) | above | below);
}

#endif
