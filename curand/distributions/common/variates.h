/* The variates that most samplers start from. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_VARIATES_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_VARIATES_H

#include "curand/distributions/common/sampler.h"

/* The i-th 32 bits of the attempt, for samplers that give both precisions the same values. */
LANE_FN Word short_word(const Attempt *attempt, int i) {
  return BY_PRECISION(attempt->word[i], attempt->word[i / 2] >> 32 * (i % 2) & UINT32_MAX);
}

#define WORD_UNIT BY_PRECISION(0x1p-32, 0x1p-64)

/* Uniform on (0, 1], from 2^-33 or 2^-65 upwards. */
LANE_FN Real unit_from(Word word) {
  return mul_add(real_from_word(word), splat(WORD_UNIT), splat(WORD_UNIT / 2));
}

/* -log(unit_from(word)), with every bit of the word counting at both ends: it runs from 2^-33 to
   22.9 in float, and from 2^-65 to 45.1 in double. Near 1, the word read as signed gives the
   uniform minus 1 with no cancellation. */
LANE_FN Real exponential_from(Word word) {
  Real less_one = mul_add(real_from_signed(word), splat(WORD_UNIT), splat(WORD_UNIT / 2));
  return -log_near_one(unit_from(word), less_one);
}

/* A point whose direction is uniform. Neither coordinate is 0. */
typedef struct Direction {
  Real along[2];
} Direction;

/* The word gives an angle within 45 degrees of the x axis; its two low bits, the quadrant. */
LANE_FN Direction direction_from(Word word) {
  Real sine, cosine;
  sincos_pi(mul_add(real_from_signed(word), splat(WORD_UNIT / 2), splat(WORD_UNIT / 4)), &sine,
            &cosine);
  cosine = real_from_bits(bits_of(cosine) + (word << (LANE_BITS - 1)));
  Mask swap = has_bit(word, 2);
  Direction direction = {{pick(swap, sine, cosine), pick(swap, cosine, sine)}};
  return direction;
}

/* With a Direction, radius * sqrt(2) * along[k] gives two standard Gaussians (Box and Muller,
   1958). They reach 6.76 in float and 9.49 in double. Callers merge sqrt(2) into their scale. */
LANE_FN Real radius_squared_from(Word word) {
  /* A step just short of WORD_UNIT keeps the uniform below 1. */
  const Real step = splat(WORD_UNIT * (1 - BY_PRECISION(FLT_EPSILON, DBL_EPSILON) / 2));
  return minus_logarithm(mul_add(real_from_word(word), step, splat(WORD_UNIT / 2)));
}

/* The compiler shares the work that slots 2i and 2i + 1 have in common. */
LANE_FN Real work_out_radius(const Attempt *attempt, int slot) {
  return moderate_root(attempt->radius_squared[slot / 2]);
}

LANE_FN Real work_out_along(const Attempt *attempt, int slot) {
  return direction_from(attempt->word[slot | 1]).along[slot & 1];
}

#ifdef SINGLE_DRAWS
#define RADIUS_IN_SLOT(attempt, slot) ((attempt)->radius[(slot) / 2])
#define ALONG_IN_SLOT(attempt, slot) ((attempt)->along[slot])
#else
#define RADIUS_IN_SLOT work_out_radius
#define ALONG_IN_SLOT work_out_along
#endif

LANE_FN void set_radii(Attempt *attempt, int pairs) {
  UNROLLED_FOR (i, pairs) {
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a shape has the words for its pairs
    attempt->radius_squared[i] = radius_squared_from(attempt->word[2 * i]);
#ifdef SINGLE_DRAWS
    attempt->radius[i] = work_out_radius(attempt, 2 * i);
    attempt->along[2 * i] = work_out_along(attempt, 2 * i);
    attempt->along[2 * i + 1] = work_out_along(attempt, 2 * i + 1);
#endif
  }
}

LANE_FN Real gaussian_in_slot(const Attempt *attempt, int slot, Real mean, Real stddev) {
  Real radius = RADIUS_IN_SLOT(attempt, slot) * (stddev * splat(SQRT_2));
  return mul_add(radius, ALONG_IN_SLOT(attempt, slot), mean);
}

/* The shapes of samplers that take one word, two words, or one Gaussian for each value. */
#define ONE_WORD_A_VALUE .values = BLOCK_WORDS, .words = BLOCK_WORDS
#define TWO_WORDS_A_VALUE .values = BLOCK_WORDS / 2, .words = BLOCK_WORDS
#define ONE_GAUSSIAN_A_VALUE ONE_WORD_A_VALUE, .gaussian_pairs = BLOCK_WORDS / 2

#endif
