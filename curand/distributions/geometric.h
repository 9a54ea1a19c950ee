/* Mass (1 - p)^(k - 1) p: the trials up to and including the first success.

   By inversion (Devroye, "Non-uniform random variate generation", 1986, X.2): 1 more than the
   greatest j with U < (1 - p)^j. Word k gives the leading 32 bits of U, and word 4 + k the rest.

   A small p takes logarithms in double. Otherwise the powers are defined in 64-bit fixed point,
   which any lanes can work out. But nearly always the leading bits and a logarithm in float
   decide, and a fill then runs as fast as one of float exponentials. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_GEOMETRIC_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_GEOMETRIC_H

#include "curand/distributions/common/unbounded.h"

#define GEOMETRIC_PARAMETERS(X) X(double, p, 0.5, CUMATRIX_PROBABILITY)

LANE_FN void geometric_rules(Check *check, const Real *p) {
  forbid(check, equal(*p, splat(0)), "it must be above 0");
}

DISTRIBUTION(geometric, UNBOUNDED_COUNT, GEOMETRIC_PARAMETERS, geometric_rules,
             {{0.3}, 3.333333333, 2.788866755}, {{0.001}, 1000, 999.4998749})

#define LEAST_FIXED_POINT_P 0x1p-8
enum { GEOMETRIC_BITS = 14 }; /* from that p up, (1 - p)^(2^14) is below 2^-64 */

/* A number from 0 to below 1, in units of 2^-64. Each half has 32 bits in either precision. */
typedef struct FixedPoint {
  Word high, low;
} FixedPoint;

LANE_FN FixedPoint plus_low(FixedPoint x, Word addend) {
  Word low = (x.low + addend) & UINT32_MAX;
  FixedPoint sum = {pick_word(word_less(low, addend), x.high + 1, x.high), low};
  return sum;
}

/* Falls short by under 3 units. */
LANE_FN FixedPoint fixed_product(FixedPoint a, FixedPoint b) {
  FixedPoint highs = {high_product(a.high, b.high), a.high * b.high & UINT32_MAX};
  return plus_low(plus_low(highs, high_product(a.high, b.low)), high_product(a.low, b.high));
}

/* The greatest j with u < q^j, by binary search. */
RARE_LANE_FN Word powers_above(FixedPoint u, FixedPoint q) {
  FixedPoint square[GEOMETRIC_BITS], power = {splat_word(UINT32_MAX), splat_word(UINT32_MAX)};
  square[0] = q;
  for (int bit = 1; bit < GEOMETRIC_BITS; bit++)
    square[bit] = fixed_product(square[bit - 1], square[bit - 1]);
  Word j = splat_word(0);
  for (int bit = GEOMETRIC_BITS - 1; bit >= 0; bit--) {
    FixedPoint next = fixed_product(power, square[bit]);
    Mask above =
        word_less(u.high, next.high) | (word_equal(u.high, next.high) & word_less(u.low, next.low));
    power.high = pick_word(above, next.high, power.high);
    power.low = pick_word(above, next.low, power.low);
    j = pick_word(above, j + j + 1, j + j);
  }
  return j;
}

/* 1 / -log q, given both p and q = 1 - p. */
LANE_FN Real geometric_scale(Real p, Real q) {
  return moderate_reciprocal(
      -log_near_one(maximum(q, splat(0x1p-100)), -maximum(p, splat(LEAST_CHANCE))));
}

typedef struct Geometric {
  Real scale;
  FixedPoint q;
} Geometric;

/* The logarithm decides unless it comes nearer to the next count than three errors could take it:
   float's rounding of the product, of U, and the bits of U that are not yet known. */
LANE_FN Word geometric_count(const Geometric *geometric, Attempt *attempt, int slot) {
  const Real scale = geometric->scale, shifter = splat(INTEGER_SHIFTER);
  Real u = mul_add(real_from_word(short_word(attempt, slot)), splat(0x1p-32), splat(0x1p-64));
  Real unrounded = mul_add(minus_logarithm(u), scale, splat(0.5)), shifted = unrounded + shifter;
  Real room = mul_add(unrounded, splat(-0x1.4p-20), mul_add(scale, splat(-0x1p-23), splat(0.5))) -
              magnitude(unrounded - (shifted - shifter));
  Word count = bits_of(shifted) - bits_of(shifter);
  Mask decided = less(scale * splat(0x1p-31), room * u);
  attempt->accepted = attempt->full_test ? all_lanes() : decided;
  if (!attempt->full_test || !mask_bits(inverse(decided)))
    return count;
  FixedPoint exact = {short_word(attempt, slot), short_word(attempt, 4 + slot)};
  return pick_word(decided, count, powers_above(exact, geometric->q) + 1);
}

LANE_FN Real sample_geometric(const Geometric *geometric, Attempt *attempt, int slot) {
  return real_from_bits(geometric_count(geometric, attempt, slot));
}
SAMPLER(sample_geometric, Geometric, .tag = 40, .values = 4, .words = BLOCK_WORDS,
        .tie_words = BLOCK_WORDS, .retry = RETRY_FULL_TEST, .arithmetic = IN_INT32)

LANE_FN Real sample_long_geometric(const Real *scale, Attempt *attempt, int slot) {
  Word word = BY_PRECISION(0, short_word(attempt, slot) << 32) | short_word(attempt, 4 + slot);
  return trials_to_success(word, *scale);
}
SAMPLER(sample_long_geometric, Real, .tag = 40, .values = 4, .words = 4, .arithmetic = IN_DOUBLE,
        .cpu_unroll = 1)

LANE_FN Geometric geometric_setup(double p) {
  const uint64_t q = p < 1 ? 0 - (uint64_t)(p * 0x1p64) : 0;
  Geometric geometric = {geometric_scale(real_of(p), real_of(1 - p)),
                         {splat_word((uint32_t)(q >> 32)), splat_word((uint32_t)q)}};
  return geometric;
}

LANE_FN void choose_geometric(const double *p, Choice *choice) {
  if (*p >= LEAST_FIXED_POINT_P)
    USE(choice, sample_geometric, geometric_setup(*p));
  else
    USE(choice, sample_long_geometric, geometric_scale(real_of(*p), real_of(1 - *p)));
}
FOR_NUMBERS(geometric, choose_geometric)

LANE_FN Real sample_any_geometric(const Real *p, Attempt *attempt, int slot) {
  Mask small = less(*p, splat(LEAST_FIXED_POINT_P));
  Real scale = geometric_scale(*p, 1 - *p), count = splat(0);
  attempt->accepted = all_lanes();
  if (mask_bits(inverse(small))) {
    Real units = *p * splat(-0x1p32), high = round_down(units);
    Geometric geometric = {
        pick(small, splat(1), scale),
        {signed_from_real(high) & UINT32_MAX, signed_from_real((units - high) * splat(0x1p32))}};
    count = real_from_signed(geometric_count(&geometric, attempt, slot));
  }
  attempt->accepted |= small;
  return mask_bits(small) ? pick(small, sample_long_geometric(&scale, attempt, slot), count)
                          : count;
}
FOR_MATRICES(geometric, sample_any_geometric, .tag = 40, .values = 4, .words = 4,
             .retry = RETRY_FULL_TEST, .arithmetic = IN_DOUBLE, .cpu_unroll = 1)

#endif
