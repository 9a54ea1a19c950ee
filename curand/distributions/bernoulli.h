/* 1 with probability p, or else 0; and dropout, which zeroes an element with that probability.

   Each value takes 32 bits in either precision, so float and double see the same events. Only if
   those bits equal p's leading 32 are 32 more compared. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_BERNOULLI_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_BERNOULLI_H

#include "curand/distributions/common/define.h"

#define BERNOULLI_PARAMETERS(X) X(double, p, 0.5, CUMATRIX_PROBABILITY)

DISTRIBUTION(bernoulli, DISCRETE, BERNOULLI_PARAMETERS, no_further_rules, {{0.2}, 0.2, 0.4})

#define BERNOULLI_WORDS                                                                            \
  .values = 4, .words = BLOCK_WORDS, .tie_words = BLOCK_WORDS, .retry = RETRY_FULL_TEST

typedef struct Coin {
  Word leading, trailing; /* 64 bits of the rarer outcome's probability */
  Word rare_outcome;      /* 1 or 0 */
  Real gain;              /* what dropout multiplies the survivors by */
} Coin;

LANE_FN Coin coin_setup(double p) {
  uint64_t rare = (uint64_t)((p <= 0.5 ? p : 1 - p) * 0x1p64);
  Coin coin = {splat_word((uint32_t)(rare >> 32)), splat_word((uint32_t)rare), splat_word(p <= 0.5),
               real_of(p < 1 ? 1 / (1 - p) : 0)};
  return coin;
}

LANE_FN Word toss(const Coin *coin, Attempt *attempt, int slot) {
  Mask rare = word_less(short_word(attempt, slot), coin->leading);
  Mask tie = word_equal(short_word(attempt, slot), coin->leading);
  if (attempt->full_test)
    rare |= tie & word_less(short_word(attempt, 4 + slot), coin->trailing);
  attempt->accepted = attempt->full_test ? all_lanes() : inverse(tie);
  return pick_word(rare, coin->rare_outcome, coin->rare_outcome ^ 1);
}

LANE_FN Real sample_bernoulli(const Coin *coin, Attempt *attempt, int slot) {
  return real_from_bits(toss(coin, attempt, slot));
}
SAMPLER(sample_bernoulli, Coin, .tag = 10, BERNOULLI_WORDS, .arithmetic = IN_INT32)

LANE_FN void choose_bernoulli(const double *p, Choice *choice) {
  USE(choice, sample_bernoulli, coin_setup(*p));
}
FOR_NUMBERS(bernoulli, choose_bernoulli)

/* Where p differs by element, the bits are compared as Reals, 24 at a time, which is exact. */
LANE_FN Real sample_any_bernoulli(const Real *p, Attempt *attempt, int slot) {
  Real margin = mul_add(*p, splat(0x1p24), -real_from_signed(short_word(attempt, slot) >> 8));
  Mask tie = less(splat(0), margin) & less(margin, splat(1));
  Real needed = attempt->full_test ? real_from_word(short_word(attempt, 4 + slot)) * splat(0x1p-32)
                                   : splat(0);
  attempt->accepted = attempt->full_test ? all_lanes() : inverse(tie);
  return pick(less_equal(splat(1), margin) | less(needed, margin), splat(1), splat(0));
}
FOR_MATRICES(bernoulli, sample_any_bernoulli, .tag = 11, BERNOULLI_WORDS,
             .arithmetic = IN_OPERAND_TYPE)

LANE_FN Real sample_dropout(const Coin *coin, Attempt *attempt, int slot) {
  Mask dropped = has_bit(toss(coin, attempt, slot), 1);
  return pick(dropped, splat(0), attempt->operand[0][slot] * coin->gain);
}
SAMPLER(sample_dropout, Coin, .tag = 10, BERNOULLI_WORDS, .operands = 1)

LANE_FN void choose_dropout(const double *p, Choice *choice) {
  USE(choice, sample_dropout, coin_setup(*p));
}
FOR_NUMBERS(dropout, choose_dropout)

#endif
