/* integers.h for all of int64 and uint64, where a double holds neither the bounds nor the values.
   Either may then lie in a Real's bits, and the drivers move it as if it were a double. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_LONG_INTEGERS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_LONG_INTEGERS_H

#include "curand/distributions/integers.h"

/* The parameters are the bits of the first integer and of the last. */
LANE_FN Real sample_long_integers(const WideIntegers *wide, Attempt *attempt, int slot) {
  return real_from_bits(wide_integer(wide, attempt, slot));
}
SAMPLER(sample_long_integers, WideIntegers, INTEGERS_WORDS, .retry = RETRY_NEXT_ATTEMPT,
        .arithmetic = IN_DOUBLE)

LANE_FN void choose_long_integers(const double *parameter, Choice *choice) {
  Word first = bits_of(real_of(parameter[0])), last = bits_of(real_of(parameter[1]));
  USE(choice, sample_long_integers, wide_integers_setup(first, last - first));
}
FOR_NUMBERS(long_integers, choose_long_integers)

/* How bounds are read and values written. The flags are 0 or 1. */
typedef struct IntegerFormat {
  Word bias; /* adding it to a value's bits gives the value's rank, which compares as unsigned */
  Word excludes_hi, bound_is_bits[2], value_is_bits;
  Word least, greatest; /* the ranks that the output's type holds */
  Real invalid_value;
} IntegerFormat;

/* From what integer_format_of gives. */
LANE_FN IntegerFormat integer_format_from(const double *field) {
  const Word bias = splat_word(field[0] != 0 ? 0 : SIGN_BIT);
  const bool gives_bits = field[4] != 0;
  IntegerFormat format = {bias,
                          splat_word(field[1] == 0),
                          {splat_word(field[2] != 0), splat_word(field[3] != 0)},
                          splat_word(gives_bits),
                          gives_bits ? splat_word(0) : bias + signed_from_real(real_of(field[5])),
                          gives_bits ? ~splat_word(0) : bias + signed_from_real(real_of(field[6])),
                          gives_bits ? real_from_bits(~splat_word(0)) : real_of(field[7])};
  return format;
}

#define BEYOND_THE_TYPE                                                                            \
  "the type must hold every integer in the range; a double holds those within 2^53 of 0"

/* The rank of the first integer in the range if i is 0, or of the last if it is 1. */
LANE_FN Word rank_of_bound(Check *check, const IntegerFormat *format, int i, Real bound) {
  if (check->unavailable >> i & 1)
    return i == 0 ? format->least : format->greatest;
  const Mask is_bits = has_bit(format->bound_is_bits[i], 1);
  const Word step_back = i == 0 ? splat_word(0) : format->excludes_hi;
  const Mask excluded = has_bit(step_back, 1);
  const Real x = pick(is_bits, splat(0), bound), least = real_from_signed(format->bias);
  const Mask is_end = excluded & equal(x, least + splat(0x1p64));
  const Mask fits = is_end | (less_equal(least, x) & less(x, least + splat(0x1p64)));
  forbid(check, inverse(equal(x, round_down(x))), "each must be an integer");
  forbid(check, inverse(fits), BEYOND_THE_TYPE);
  const Real wrapped = pick(less(x, splat(0x1p63)), x, x - splat(0x1p64));
  const Word rank = format->bias + pick_word(is_bits, bits_of(bound),
                                             signed_from_real(pick(fits, wrapped, splat(0))));
  if (!check->output_is_empty)
    forbid(check, excluded & inverse(is_end) & word_equal(rank, splat_word(0)), LO_NOT_BELOW_HI);
  return rank - step_back;
}

typedef struct IntegerRange {
  Word first, span;
} IntegerRange;

/* Checks the bounds. An invalid range becomes 0 alone. */
LANE_FN IntegerRange checked_range(Check *check, const IntegerFormat *format, const Real *bound) {
  Word first = rank_of_bound(check, format, 0, bound[0]);
  Word last = rank_of_bound(check, format, 1, bound[1]);
  if (!check->output_is_empty) {
    forbid(check, word_less(first, format->least) | word_less(format->greatest, last),
           BEYOND_THE_TYPE);
    forbid(check, word_less(last, first),
           mask_bits(has_bit(format->excludes_hi, 1)) ? LO_NOT_BELOW_HI
                                                      : "the bounds are in the wrong order");
  }
  IntegerRange range = {pick_word(check->valid, first - format->bias, splat_word(0)),
                        pick_word(check->valid, last - first, splat_word(0))};
  return range;
}

LANE_FN Real sample_any_long_integers(const IntegerFormat *format, Attempt *attempt, int slot) {
  const Real bound[2] = {attempt->operand[0][slot], attempt->operand[1][slot]};
  Check check = start_check(NULL);
  const IntegerRange range = checked_range(&check, format, bound);
  const Word value = any_integer(range.first, range.span, attempt, slot);
  const Real stored =
      pick(has_bit(format->value_is_bits, 1), real_from_bits(value), real_from_signed(value));
  return pick(check.valid, stored, format->invalid_value);
}
SAMPLER(sample_any_long_integers, IntegerFormat, INTEGERS_WORDS, .retry = RETRY_FULL_TEST,
        .arithmetic = IN_DOUBLE, .cpu_unroll = 1, .operands = 2)

LANE_FN void choose_any_long_integers(const double *field, Choice *choice) {
  USE(choice, sample_any_long_integers, integer_format_from(field));
}
FOR_NUMBERS(long_integers_each, choose_any_long_integers)

#endif
