/* The primitives on a single lane, which plain C and CUDA share. They define what each means. */
#ifndef CUMATRIX_BASE_LANES_ONE_LANE_H
#define CUMATRIX_BASE_LANES_ONE_LANE_H

enum { LANES = 1, UINT32_LANES = 1 };

typedef Scalar Real;
typedef ScalarWord Word;
typedef bool Mask;
typedef uint32_t Uint32s;

// clang-format off
LANE_FN Real splat(Scalar x) { return x; }
LANE_FN Word splat_word(ScalarWord x) { return x; }
LANE_FN Uint32s splat_uint32(uint32_t x) { return x; }
LANE_FN Word bits_of(Real x) { Word bits; memcpy(&bits, &x, sizeof x); return bits; }
LANE_FN Real real_from_bits(Word bits) { Real x; memcpy(&x, &bits, sizeof x); return x; }

/* Unaligned: the address need only suit a Scalar. */
LANE_FN Real load(const Scalar *from) { return *from; }
LANE_FN void store(Scalar *to, Real x) { *to = x; }

/* The first `count` lanes, from 0 to LANES, touching no other memory. The rest load as 0. */
LANE_FN Real load_part(const Scalar *from, int count) { return count ? *from : 0; }
LANE_FN void store_part(Scalar *to, Real x, int count) { if (count) *to = x; }

/* Likewise from LANES floats, whatever the precision. */
LANE_FN Real load_floats(const float *from) { return *from; }
LANE_FN Real load_floats_part(const float *from, int count) { return count ? *from : 0; }

/* a * b + c, rounded once. */
LANE_FN Real mul_add(Real a, Real b, Real c) { return BY_PRECISION(fmaf, fma)(a, b, c); }
LANE_FN Real square_root(Real x) { return BY_PRECISION(sqrtf, sqrt)(x); }
LANE_FN Real round_down(Real x) { return BY_PRECISION(floorf, floor)(x); }

/* The nearest Real to an unsigned integer, and to a two's-complement one. */
LANE_FN Real real_from_word(Word x) { return (Real)x; }
LANE_FN Real real_from_signed(Word x) { return (Real)(ScalarSigned)x; }

/* Truncates to a two's-complement integer. x must be in range. */
LANE_FN Word signed_from_real(Real x) { return (Word)(ScalarSigned)x; }

/* a * b / 2^32, for factors below 2^32. */
LANE_FN Word high_product(Word a, Word b) { return (Word)((uint64_t)(uint32_t)a * (uint32_t)b >> 32); }

/* Comparisons with NaN are false. Words compare as unsigned. */
LANE_FN Mask less(Real a, Real b) { return a < b; }
LANE_FN Mask less_equal(Real a, Real b) { return a <= b; }
LANE_FN Mask equal(Real a, Real b) { return a == b; }
LANE_FN Mask word_less(Word a, Word b) { return a < b; }
LANE_FN Mask word_equal(Word a, Word b) { return a == b; }
LANE_FN Mask has_bit(Word x, ScalarWord bit) { return (x & bit) != 0; }
LANE_FN Mask inverse(Mask which) { return !which; }
LANE_FN Real pick(Mask which, Real if_true, Real if_false) { return which ? if_true : if_false; }

/* Bit i is lane i. */
LANE_FN uint32_t mask_bits(Mask which) { return which; }

LANE_FN Word gather(const ScalarWord *table, Word index) { return table[index]; }

/* From a LOOK_UP_TABLE, which is small enough for registers. Only the index's low bits count. */
LANE_FN Real look_up(const Scalar table[LOOK_UP_SIZE], Word index) { return table[index % LOOK_UP_SIZE]; }

/* zip interleaves two vectors as a0 b0 a1 b1 ..., and unzip reverses that. */
LANE_FN void zip(Real a, Real b, Real *first, Real *second) { *first = a; *second = b; }
LANE_FN void unzip(Real first, Real second, Real *a, Real *b) { *a = first; *b = second; }

/* Interleaves within each 128 bits, as x86's unpack instructions do. */
LANE_FN void zip_within_128(Real a, Real b, Real *first, Real *second) { zip(a, b, first, second); }
// clang-format on

/* One instruction, where the processor has such. */
LANE_FN Uint32s xor_of_three(Uint32s a, Uint32s b, Uint32s c) {
  return a ^ b ^ c;
}

/* The permutation of lanes that multiply_high_low applies to its high result, which saves AVX2 a
   shuffle. It is its own inverse, and the identity on every other back end. */
LANE_FN Uint32s product_order(Uint32s x) {
  return x;
}

/* The low 32 bits of a * b, and the high 32 permuted by product_order(). b is the same in every
   lane. */
LANE_FN void multiply_high_low(Uint32s a, Uint32s b, Uint32s *high, Uint32s *low) {
  uint64_t product = (uint64_t)a * b;
  *high = (Uint32s)(product >> 32);
  *low = (Uint32s)product;
}

/* Packs the low 32 bits of each lane of UINT32_LANES / LANES Words, which is one or two. */
LANE_FN Uint32s narrow_words(const Word *words) {
  return (Uint32s)words[0];
}

/* low | high << 32, in the lanes that narrow_words takes from words[which]. */
LANE_FN Word join_halves(Uint32s low, Uint32s high, int which) {
  (void)which;
  return (Word)(low | (uint64_t)high << 32);
}

LANE_FN Word lane_numbers(void) {
  return 0;
}

#endif
