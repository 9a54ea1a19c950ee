/* The lane types that let one formula run as CUDA, SIMD or plain C.

   A kernel is compiled with LANE_BITS (32 or 64) and LANE_HEADER, which defines:
     Scalar, ScalarWord   one float or double, and the unsigned integer of that size
     Real, Word           LANES of each; they take C's operators
     Mask                 LANES truth values; it takes & and |
     Uint32s              UINT32_LANES 32-bit integers, whatever the precision, for the engines
   and the primitives that one_lane.h lists and explains. Every primitive gives the same bits on
   every back end. Write constants as splat(0.5): a bare 0.5 would widen one float lane to double.
 */
#ifndef CUMATRIX_BASE_LANES_LANES_H
#define CUMATRIX_BASE_LANES_LANES_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if LANE_BITS == 32
typedef float Scalar;
typedef uint32_t ScalarWord;
typedef int32_t ScalarSigned;
#define BY_PRECISION(in_float, in_double) in_float
#else
typedef double Scalar;
typedef uint64_t ScalarWord;
typedef int64_t ScalarSigned;
#define BY_PRECISION(in_float, in_double) in_double
#endif

#define FRACTION_BITS BY_PRECISION(23, 52)
#define EXPONENT_BIAS BY_PRECISION(127, 1023)
#define SCALAR_MAX BY_PRECISION(FLT_MAX, DBL_MAX)
#define SCALAR_MIN BY_PRECISION(FLT_MIN, DBL_MIN)
#define SIGN_BIT ((ScalarWord)1 << (LANE_BITS - 1))

enum { LOOK_UP_BITS = 4, LOOK_UP_SIZE = 1 << LOOK_UP_BITS };

/* LANE_FN is always inlined, and RARE_LANE_FN never. A LOOK_UP_TABLE takes a different index in
   each lane; a LANE_TABLE, which each back end defines, takes one for all. */
#ifdef __CUDACC__
#define LANE_FN static __device__ __forceinline__
#define RARE_LANE_FN [[maybe_unused]] static __device__ __noinline__
/* Constant memory would serve a warp's look-ups one by one. */
#define LOOK_UP_TABLE [[maybe_unused]] static __device__ const
#else
#define LOOK_UP_TABLE static const
#define LANE_FN static inline __attribute__((always_inline, unused))
#define RARE_LANE_FN static __attribute__((noinline, cold, unused))
#endif

#if defined(__CUDACC__)
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#elif defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#define NO_UNROLL _Pragma("clang loop unroll(disable)")
#else
#define UNROLL _Pragma("GCC unroll 32")
#define NO_UNROLL _Pragma("GCC unroll 1")
#endif

#include LANE_HEADER

LANE_FN Real magnitude(Real x) {
#ifdef __CUDACC__
  return BY_PRECISION(fabsf, fabs)(x); /* a free modifier of the next instruction */
#else
  return real_from_bits(bits_of(x) & ~SIGN_BIT);
#endif
}

LANE_FN Mask is_finite(Real x) {
  return less_equal(magnitude(x), splat(SCALAR_MAX));
}

LANE_FN Word pick_word(Mask which, Word if_true, Word if_false) {
  return bits_of(pick(which, real_from_bits(if_true), real_from_bits(if_false)));
}

LANE_FN Mask all_lanes(void) {
  return word_equal(splat_word(0), splat_word(0));
}

#endif
