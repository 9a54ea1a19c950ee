/* Square root and division for operands and results whose size is from 2^-100 (2^-900 in double) to
   a sixteenth of the largest number; a numerator may also be +0.
   They round correctly, as the general ones do, but spare CUDA its branch for subnormal and huge
   numbers. */
#ifndef CUMATRIX_BASE_LANES_MODERATE_H
#define CUMATRIX_BASE_LANES_MODERATE_H

#include "base/lanes/lanes.h"

/* A Real as an operand of inline PTX. <cumatrix/draw.h> has a class for Real. */
#ifndef REGISTER
#define REGISTER(x) (x)
#endif

/* On CUDA, each refines the hardware's estimate and ends with Markstein's correcting step. */

LANE_FN Real moderate_root(Real x) {
#ifdef __CUDACC__
  Real reciprocal;
#if LANE_BITS == 32
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(REGISTER(reciprocal)) : "f"(REGISTER(x)));
#else
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(REGISTER(reciprocal)) : "d"(REGISTER(x)));
  Real error = mul_add(-x, reciprocal * reciprocal, 1);
  reciprocal = mul_add(mul_add(error, 0.375, 0.5), error * reciprocal, reciprocal);
#endif
  Real root = x * reciprocal;
  return mul_add(mul_add(-root, root, x), reciprocal * splat(0.5), root);
#else
  return square_root(x);
#endif
}

LANE_FN Real moderate_reciprocal(Real b) {
#ifdef __CUDACC__
  Real reciprocal;
#if LANE_BITS == 32
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(REGISTER(reciprocal)) : "f"(REGISTER(b)));
#else
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(REGISTER(reciprocal)) : "d"(REGISTER(b)));
  /* The estimate's last bit is set so that an all-ones significand rounds correctly. */
  reciprocal = __hiloint2double(__double2hiint(REGISTER(reciprocal)), 1);
  Real error = mul_add(-b, reciprocal, 1);
  reciprocal = mul_add(mul_add(error, error, error), reciprocal, reciprocal);
#endif
  return mul_add(mul_add(-b, reciprocal, 1), reciprocal, reciprocal);
#else
  return splat(1) / b;
#endif
}

LANE_FN Real moderate_quotient(Real a, Real b) {
#ifdef __CUDACC__
  Real reciprocal = moderate_reciprocal(b), quotient = a * reciprocal;
  return mul_add(mul_add(-b, quotient, a), reciprocal, quotient);
#else
  return a / b;
#endif
}

#endif
