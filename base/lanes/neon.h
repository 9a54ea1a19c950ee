/* NEON on AArch64. one_lane.h explains the primitives. */
#ifndef CUMATRIX_BASE_LANES_NEON_H
#define CUMATRIX_BASE_LANES_NEON_H

#include <arm_neon.h>

#define VECTOR_BYTES 16
#include "base/lanes/vector.h"
#include "base/lanes/vector_masks.h"

typedef BY_PRECISION(float32x4_t, float64x2_t) NeonReal;
typedef BY_PRECISION(uint32x4_t, uint64x2_t) NeonWord;

#define ON_REALS(name) BY_PRECISION(name##_f32, name##_f64)

// clang-format off
LANE_FN Word lane_numbers(void) { return BY_PRECISION(((Word){0, 1, 2, 3}), ((Word){0, 1})); }
LANE_FN Real mul_add(Real a, Real b, Real c) { return (Real)ON_REALS(vfmaq)((NeonReal)c, (NeonReal)a, (NeonReal)b); }
LANE_FN Real square_root(Real x) { return (Real)ON_REALS(vsqrtq)((NeonReal)x); }
LANE_FN Real round_down(Real x) { return (Real)ON_REALS(vrndmq)((NeonReal)x); }
LANE_FN Real minimum(Real a, Real b) { return (Real)ON_REALS(vminq)((NeonReal)a, (NeonReal)b); }
LANE_FN Real maximum(Real a, Real b) { return (Real)ON_REALS(vmaxq)((NeonReal)a, (NeonReal)b); }
LANE_FN Real real_from_word(Word x) { return __builtin_convertvector(x, Real); }
LANE_FN Real real_from_signed(Word x) { return __builtin_convertvector((SignedWord)x, Real); }
// clang-format on

LANE_FN Real load_part(const Scalar *from, int count) {
  Real x = {0};
  for (int lane = 0; lane < count; lane++)
    x[lane] = from[lane];
  return x;
}

LANE_FN Real load_floats(const float *from) {
  return BY_PRECISION(load(from), (Real)vcvt_f64_f32(vld1_f32(from)));
}

LANE_FN Real load_floats_part(const float *from, int count) {
  Real x = {0};
  for (int lane = 0; lane < count; lane++)
    x[lane] = from[lane];
  return x;
}

LANE_FN void store_part(Scalar *to, Real x, int count) {
  for (int lane = 0; lane < count; lane++)
    to[lane] = x[lane];
}

LANE_FN Real pick(Mask which, Real if_true, Real if_false) {
  return (Real)ON_REALS(vbslq)((NeonWord)which, (NeonReal)if_true, (NeonReal)if_false);
}

LANE_FN uint32_t mask_bits(Mask which) {
  Word bits = (Word)which & splat_word(1) << lane_numbers();
  return (uint32_t)BY_PRECISION(vaddvq_u32, vaddvq_u64)((NeonWord)bits);
}

LANE_FN Word gather(const ScalarWord *table, Word index) {
  Word found = {0};
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    found[lane] = table[index[lane]];
  return found;
}

LANE_FN Real look_up(const Scalar table[LOOK_UP_SIZE], Word index) {
  Real found = {0};
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    found[lane] = table[index[lane] % LOOK_UP_SIZE];
  return found;
}

LANE_FN void zip(Real a, Real b, Real *first, Real *second) {
  *first = (Real)ON_REALS(vzip1q)((NeonReal)a, (NeonReal)b);
  *second = (Real)ON_REALS(vzip2q)((NeonReal)a, (NeonReal)b);
}

LANE_FN void zip_within_128(Real a, Real b, Real *first, Real *second) {
  zip(a, b, first, second);
}

LANE_FN void unzip(Real first, Real second, Real *a, Real *b) {
  *a = (Real)ON_REALS(vuzp1q)((NeonReal)first, (NeonReal)second);
  *b = (Real)ON_REALS(vuzp2q)((NeonReal)first, (NeonReal)second);
}

/* Two 64-bit Words share a Uint32s: the first has its low two lanes. */
LANE_FN Uint32s narrow_words(const Word *words) {
  return (Uint32s)BY_PRECISION(words[0], vuzp1q_u32((uint32x4_t)words[0], (uint32x4_t)words[1]));
}

LANE_FN Word join_halves(Uint32s low, Uint32s high, int which) {
  return (Word)(which ? vzip2q_u32((uint32x4_t)low, (uint32x4_t)high)
                      : vzip1q_u32((uint32x4_t)low, (uint32x4_t)high));
}

LANE_FN Uint32s xor_of_three(Uint32s a, Uint32s b, Uint32s c) {
  return a ^ b ^ c;
}

LANE_FN Uint32s product_order(Uint32s x) {
  return x;
}

LANE_FN void multiply_high_low(Uint32s a, Uint32s b, Uint32s *high, Uint32s *low) {
  uint32x4_t first =
      (uint32x4_t)vmull_u32(vget_low_u32((uint32x4_t)a), vget_low_u32((uint32x4_t)b));
  uint32x4_t second = (uint32x4_t)vmull_high_u32((uint32x4_t)a, (uint32x4_t)b);
  *high = (Uint32s)vuzp2q_u32(first, second);
  *low = (Uint32s)vuzp1q_u32(first, second);
}

LANE_FN Real larger_or_nan(Real a, Real b) {
  return maximum(a, b);
}

#endif
