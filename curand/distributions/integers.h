/* Integers in [lo, hi), all equally likely. A narrow interval, which lies within int32 and is not
   all of it, takes 32 bits an attempt. A wide one takes 32 more, from the next block. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_INTEGERS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_INTEGERS_H

#include "curand/distributions/common/define.h"

#define INTEGERS_PARAMETERS(X)                                                                     \
  X(int64_t, lo, 0, CUMATRIX_INTEGER) X(int64_t, hi, NO_DEFAULT, CUMATRIX_INTEGER)

#define LO_NOT_BELOW_HI "the lower bound must be less than the upper"

LANE_FN void integers_rules(Check *check, const Real *parameter) {
  if (!check->output_is_empty)
    forbid(check, less_equal(parameter[1], parameter[0]), LO_NOT_BELOW_HI);
}

DISTRIBUTION(integers, DISCRETE, INTEGERS_PARAMETERS, integers_rules,
             {{0, 1000}, 499.5, 288.6749903})

#define INTEGERS_WORDS .tag = 12, .values = 4, .words = 4

typedef struct Integers {
  Word lo, range, threshold;
} Integers;

/* For a narrow interval. Lemire, "Fast random integer generation in an interval", 2019: the high
   half of word * range, unless the low half is under 2^32 mod range. */
LANE_FN Integers integers_setup(int64_t lo, uint32_t range) {
  Integers integers = {splat_word((ScalarWord)lo), splat_word(range),
                       splat_word((0U - range) % range)};
  return integers;
}

LANE_FN Real sample_integers(const Integers *integers, Attempt *attempt, int slot) {
  Uint32s high, low;
  multiply_high_low((Uint32s)attempt->word[slot], (Uint32s)integers->range, &high, &low);
  attempt->accepted = inverse(word_less((Word)low, integers->threshold));
  return real_from_bits(integers->lo + (Word)product_order(high));
}
SAMPLER(sample_integers, Integers, INTEGERS_WORDS, .retry = RETRY_NEXT_ATTEMPT,
        .arithmetic = IN_INT32)

/* For a wide one: the low bits, unless they pass the span, which is the range less 1. */
typedef struct WideIntegers {
  Word lo, span, bit_mask;
} WideIntegers;

LANE_FN WideIntegers wide_integers_setup(Word lo, Word span) {
  WideIntegers wide = {lo, span, span};
  UNROLL
  for (int shift = 1; shift < LANE_BITS; shift *= 2)
    wide.bit_mask |= wide.bit_mask >> shift;
  return wide;
}

LANE_FN Word wide_integer(const WideIntegers *wide, Attempt *attempt, int slot) {
  Word bits = short_word(attempt, slot) | BY_PRECISION(0, short_word(attempt, 4 + slot) << 32);
  attempt->accepted = inverse(word_less(wide->span, bits & wide->bit_mask));
  return wide->lo + (bits & wide->bit_mask);
}

LANE_FN Real sample_wide_integers(const WideIntegers *wide, Attempt *attempt, int slot) {
  return real_from_signed(wide_integer(wide, attempt, slot));
}
SAMPLER(sample_wide_integers, WideIntegers, INTEGERS_WORDS, .retry = RETRY_NEXT_ATTEMPT,
        .arithmetic = IN_DOUBLE)

LANE_FN void choose_integers(const double *parameter, Choice *choice) {
  int64_t lo = (int64_t)parameter[0], hi = (int64_t)parameter[1];
  if (lo >= INT32_MIN && hi - 1 <= INT32_MAX && hi - lo <= UINT32_MAX)
    USE(choice, sample_integers, integers_setup(lo, (uint32_t)(hi - lo)));
  else
    USE(choice, sample_wide_integers,
        wide_integers_setup(splat_word((ScalarWord)lo), splat_word((ScalarWord)(hi - lo - 1))));
}
FOR_NUMBERS(integers, choose_integers)

/* A low half that reaches the range is accepted without working out the threshold. */
LANE_FN Word any_integer(Word lo, Word span, Attempt *attempt, int slot) {
  const Word range = span + 1, low = short_word(attempt, slot) * range & UINT32_MAX;
  const Word above_least = lo + 0x80000000U, most = splat_word(UINT32_MAX);
  const Mask narrow =
      word_less(span, most) & inverse(word_less(most, above_least | (above_least + span)));
  Mask rejected = word_less(low, range);
  if (attempt->full_test && mask_bits(rejected))
    rejected = word_less(low, (-range & UINT32_MAX) % pick_word(narrow, range, most));
  Word x = lo + high_product(short_word(attempt, slot), range);
  if (mask_bits(inverse(narrow)) && LANE_BITS == 64) {
    WideIntegers setup = wide_integers_setup(lo, span);
    x = pick_word(narrow, x, wide_integer(&setup, attempt, slot));
    rejected = (inverse(narrow) & inverse(attempt->accepted)) | (narrow & rejected);
  }
  attempt->accepted = inverse(rejected);
  return x;
}

LANE_FN Real sample_any_integers(const Real *parameter, Attempt *attempt, int slot) {
  Word lo = signed_from_real(parameter[0]);
  return real_from_signed(any_integer(lo, signed_from_real(parameter[1]) - lo - 1, attempt, slot));
}
FOR_MATRICES(integers, sample_any_integers, INTEGERS_WORDS, .retry = RETRY_FULL_TEST,
             .arithmetic = IN_WIDEST_TYPE)

#endif
