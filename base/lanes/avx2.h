/* AVX2 with FMA. one_lane.h explains the primitives. */
#ifndef CUMATRIX_BASE_LANES_AVX2_H
#define CUMATRIX_BASE_LANES_AVX2_H

#include <immintrin.h>

#define VECTOR_BYTES 32
#include "base/lanes/vector.h"
#include "base/lanes/vector_masks.h"

#define ON_REALS(name) BY_PRECISION(_mm256_##name##_ps, _mm256_##name##_pd)

// clang-format off
LANE_FN Word lane_numbers(void) { return BY_PRECISION(((Word){0, 1, 2, 3, 4, 5, 6, 7}), ((Word){0, 1, 2, 3})); }
LANE_FN Mask first_lanes(int count) { return (Mask)((SignedWord)lane_numbers() < count); }
LANE_FN Real load_part(const Scalar *from, int count) { return ON_REALS(maskload)(from, (__m256i)first_lanes(count)); }
LANE_FN void store_part(Scalar *to, Real x, int count) { ON_REALS(maskstore)(to, (__m256i)first_lanes(count), x); }
LANE_FN Real load_floats(const float *from) { return BY_PRECISION(load(from), _mm256_cvtps_pd(_mm_loadu_ps(from))); }
LANE_FN Real load_floats_part(const float *from, int count) { return BY_PRECISION(load_part(from, count), _mm256_cvtps_pd(_mm_maskload_ps(from, _mm_cmpgt_epi32(_mm_set1_epi32(count), _mm_setr_epi32(0, 1, 2, 3))))); }
LANE_FN Real mul_add(Real a, Real b, Real c) { return ON_REALS(fmadd)(a, b, c); }
LANE_FN Real square_root(Real x) { return ON_REALS(sqrt)(x); }
LANE_FN Real round_down(Real x) { return ON_REALS(floor)(x); }
LANE_FN Real minimum(Real a, Real b) { return ON_REALS(min)(a, b); }
LANE_FN Real maximum(Real a, Real b) { return ON_REALS(max)(a, b); }
LANE_FN Real pick(Mask which, Real if_true, Real if_false) { return ON_REALS(blendv)(if_false, if_true, (Real)which); }
LANE_FN uint32_t mask_bits(Mask which) { return (uint32_t)ON_REALS(movemask)((Real)which); }
// clang-format on

LANE_FN Word gather(const ScalarWord *table, Word index) {
  return (Word)BY_PRECISION(_mm256_i32gather_epi32, _mm256_i64gather_epi64)(
      (const void *)table, (__m256i)index, sizeof *table);
}

LANE_FN Real look_up(const Scalar table[LOOK_UP_SIZE], Word index) {
#if LANE_BITS == 32
  return pick((Mask)(index << 28), _mm256_permutevar8x32_ps(load(table + LANES), (__m256i)index),
              _mm256_permutevar8x32_ps(load(table), (__m256i)index));
#else
  index %= LOOK_UP_SIZE;
  return (Real){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* AVX2 converts only int32. Wider integers are split into two parts that convert exactly, so
   that only their sum is rounded. */
#if LANE_BITS == 32

LANE_FN Real real_from_signed(Word x) {
  return _mm256_cvtepi32_ps((__m256i)x);
}

LANE_FN Real real_from_word(Word x) {
  return mul_add(real_from_signed(x >> 16), splat(0x1p16), real_from_signed(x & 0xffff));
}

#else

LANE_FN Real real_from_biased(Word x, Scalar bias) {
  Real high = (Real)(x >> 32 | (Word)splat(0x1p84)) - (0x1p84 + 0x1p52 + bias);
  return high + (Real)_mm256_blend_epi32((__m256i)x, (__m256i)splat(0x1p52), 0xaa);
}

LANE_FN Real real_from_signed(Word x) {
  return real_from_biased(x ^ SIGN_BIT, 0x1p63);
}

LANE_FN Real real_from_word(Word x) {
  return real_from_biased(x, 0);
}

#endif

LANE_FN void zip_within_128(Real a, Real b, Real *first, Real *second) {
  *first = ON_REALS(unpacklo)(a, b);
  *second = ON_REALS(unpackhi)(a, b);
}

LANE_FN void zip(Real a, Real b, Real *first, Real *second) {
  Real low, high;
  zip_within_128(a, b, &low, &high);
  *first = ON_REALS(permute2f128)(low, high, 0x20);
  *second = ON_REALS(permute2f128)(low, high, 0x31);
}

LANE_FN void unzip(Real first, Real second, Real *a, Real *b) {
  Real low = ON_REALS(permute2f128)(first, second, 0x20);
  Real high = ON_REALS(permute2f128)(first, second, 0x31);
  *a = ON_REALS(shuffle)(low, high, BY_PRECISION(0x88, 0x0));
  *b = ON_REALS(shuffle)(low, high, BY_PRECISION(0xdd, 0xf));
}

/* Two 64-bit Words share a Uint32s: the first has the low two lanes of each 128 bits. */
LANE_FN Uint32s narrow_words(const Word *words) {
  return (Uint32s)BY_PRECISION(words[0],
                               _mm256_shuffle_ps((__m256)words[0], (__m256)words[1], 0x88));
}

LANE_FN Word join_halves(Uint32s low, Uint32s high, int which) {
  return (Word)(which ? _mm256_unpackhi_epi32((__m256i)low, (__m256i)high)
                      : _mm256_unpacklo_epi32((__m256i)low, (__m256i)high));
}

LANE_FN Uint32s xor_of_three(Uint32s a, Uint32s b, Uint32s c) {
  return a ^ b ^ c;
}

LANE_FN Uint32s product_order(Uint32s x) {
  return (Uint32s)_mm256_shuffle_epi32((__m256i)x, 0xd8);
}

LANE_FN void multiply_high_low(Uint32s a, Uint32s b, Uint32s *high, Uint32s *low) {
  Uint32s even = (Uint32s)_mm256_mul_epu32((__m256i)a, (__m256i)b);
  Uint32s odd = (Uint32s)_mm256_mul_epu32(_mm256_shuffle_epi32((__m256i)a, 0xb1), (__m256i)b);
  *high = (Uint32s)_mm256_shuffle_ps((__m256)even, (__m256)odd, 0xdd);
  *low = a * b;
}

LANE_FN Real larger_or_nan(Real a, Real b) {
  return BY_PRECISION((Real)_mm256_max_epi32((__m256i)a, (__m256i)b),
                      pick((Mask)((SignedWord)a > (SignedWord)b), a, b));
}

#endif
