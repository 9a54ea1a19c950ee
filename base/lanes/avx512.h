/* AVX-512 F, DQ, VL and BW. one_lane.h explains the primitives. */
#ifndef CUMATRIX_BASE_LANES_AVX512_H
#define CUMATRIX_BASE_LANES_AVX512_H

#include <immintrin.h>

#define VECTOR_BYTES 64
#include "base/lanes/vector.h"

typedef BY_PRECISION(__mmask16, __mmask8) Mask;

#define ON_REALS(name) BY_PRECISION(_mm512_##name##_ps, _mm512_##name##_pd)
#define COMPARE_REALS BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)
#define COMPARE_WORDS BY_PRECISION(_mm512_cmp_epu32_mask, _mm512_cmp_epu64_mask)
#define TEST_WORDS BY_PRECISION(_mm512_test_epi32_mask, _mm512_test_epi64_mask)
#define GATHER_WORDS BY_PRECISION(_mm512_i32gather_epi32, _mm512_i64gather_epi64)

// clang-format off
LANE_FN Mask first_lanes(int count) { return (Mask)((1U << count) - 1); }
LANE_FN Real load_part(const Scalar *from, int count) { return ON_REALS(maskz_loadu)(first_lanes(count), from); }
LANE_FN void store_part(Scalar *to, Real x, int count) { ON_REALS(mask_storeu)(to, first_lanes(count), x); }
LANE_FN Real load_floats(const float *from) { return BY_PRECISION(load(from), _mm512_cvtps_pd(_mm256_loadu_ps(from))); }
LANE_FN Real load_floats_part(const float *from, int count) { return BY_PRECISION(load_part(from, count), _mm512_cvtps_pd(_mm256_maskz_loadu_ps(first_lanes(count), from))); }
LANE_FN Real mul_add(Real a, Real b, Real c) { return ON_REALS(fmadd)(a, b, c); }
LANE_FN Real square_root(Real x) { return ON_REALS(sqrt)(x); }
LANE_FN Real round_down(Real x) { return ON_REALS(floor)(x); }
LANE_FN Real minimum(Real a, Real b) { return ON_REALS(min)(a, b); }
LANE_FN Real maximum(Real a, Real b) { return ON_REALS(max)(a, b); }
LANE_FN Real real_from_word(Word x) { return BY_PRECISION(_mm512_cvtepu32_ps, _mm512_cvtepu64_pd)((__m512i)x); }
LANE_FN Real real_from_signed(Word x) { return __builtin_convertvector((SignedWord)x, Real); }
LANE_FN Mask less(Real a, Real b) { return COMPARE_REALS(a, b, _CMP_LT_OQ); }
LANE_FN Mask less_equal(Real a, Real b) { return COMPARE_REALS(a, b, _CMP_LE_OQ); }
LANE_FN Mask equal(Real a, Real b) { return COMPARE_REALS(a, b, _CMP_EQ_OQ); }
LANE_FN Mask word_less(Word a, Word b) { return COMPARE_WORDS((__m512i)a, (__m512i)b, _MM_CMPINT_LT); }
LANE_FN Mask word_equal(Word a, Word b) { return COMPARE_WORDS((__m512i)a, (__m512i)b, _MM_CMPINT_EQ); }
LANE_FN Mask has_bit(Word x, ScalarWord bit) { return TEST_WORDS((__m512i)x, (__m512i)splat_word(bit)); }
LANE_FN Mask inverse(Mask which) { return (Mask)~which; }
LANE_FN Real pick(Mask which, Real if_true, Real if_false) { return ON_REALS(mask_blend)(which, if_false, if_true); }
LANE_FN Word gather(const ScalarWord *table, Word index) { return (Word)GATHER_WORDS((__m512i)index, table, sizeof *table); }
// clang-format on

/* GCC 12 may spill a comparison's mask as a byte and reload it as a word,
   unless the comparison is kept apart from the widening. */
LANE_FN uint32_t mask_bits(Mask which) {
#if !defined(__clang__) && __GNUC__ < 15
  __asm__("" : "+k"(which));
#endif
  return which;
}

LANE_FN Word lane_numbers(void) {
  return BY_PRECISION(((Word){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}),
                      ((Word){0, 1, 2, 3, 4, 5, 6, 7}));
}

LANE_FN Real look_up(const Scalar table[LOOK_UP_SIZE], Word index) {
  return BY_PRECISION(_mm512_permutexvar_ps((__m512i)index, load(table)),
                      _mm512_permutex2var_pd(load(table), (__m512i)index, load(table + LANES)));
}

LANE_FN void zip_within_128(Real a, Real b, Real *first, Real *second) {
  *first = ON_REALS(unpacklo)(a, b);
  *second = ON_REALS(unpackhi)(a, b);
}

LANE_FN void zip(Real a, Real b, Real *first, Real *second) {
  Word sources = (lane_numbers() >> 1) + (lane_numbers() & 1) * LANES;
  *first = ON_REALS(permutex2var)(a, (__m512i)sources, b);
  *second = ON_REALS(permutex2var)(a, (__m512i)(sources + LANES / 2), b);
}

LANE_FN void unzip(Real first, Real second, Real *a, Real *b) {
  *a = ON_REALS(permutex2var)(first, (__m512i)(lane_numbers() * 2), second);
  *b = ON_REALS(permutex2var)(first, (__m512i)(lane_numbers() * 2 + 1), second);
}

/* Two 64-bit Words share a Uint32s: the first has the low two lanes of each 128 bits. */
LANE_FN Uint32s narrow_words(const Word *words) {
  return (Uint32s)BY_PRECISION(words[0],
                               _mm512_shuffle_ps((__m512)words[0], (__m512)words[1], 0x88));
}

LANE_FN Word join_halves(Uint32s low, Uint32s high, int which) {
  return (Word)(which ? _mm512_unpackhi_epi32((__m512i)low, (__m512i)high)
                      : _mm512_unpacklo_epi32((__m512i)low, (__m512i)high));
}

/* a0 b0 a2 b2 ..., and a1 b1 a3 b3 ... */
LANE_FN Uint32s even_lanes(Uint32s a, Uint32s b) {
  return (Uint32s)_mm512_mask_shuffle_epi32((__m512i)a, 0xaaaa, (__m512i)b, _MM_PERM_CDAB);
}

LANE_FN Uint32s odd_lanes(Uint32s a, Uint32s b) {
  return (Uint32s)_mm512_mask_shuffle_epi32((__m512i)b, 0x5555, (__m512i)a, _MM_PERM_CDAB);
}

LANE_FN Uint32s xor_of_three(Uint32s a, Uint32s b, Uint32s c) {
  return (Uint32s)_mm512_ternarylogic_epi32((__m512i)a, (__m512i)b, (__m512i)c, 0x96);
}

LANE_FN Uint32s product_order(Uint32s x) {
  return x;
}

LANE_FN void multiply_high_low(Uint32s a, Uint32s b, Uint32s *high, Uint32s *low) {
  Uint32s even = (Uint32s)_mm512_mul_epu32((__m512i)a, (__m512i)b);
  Uint32s odd = (Uint32s)_mm512_mul_epu32(_mm512_srli_epi64((__m512i)a, 32), (__m512i)b);
  *high = odd_lanes(even, odd);
  *low = even_lanes(even, odd);
}

LANE_FN Real larger_or_nan(Real a, Real b) {
  return (Real)BY_PRECISION(_mm512_max_epi32, _mm512_max_epi64)((__m512i)a, (__m512i)b);
}

#endif
