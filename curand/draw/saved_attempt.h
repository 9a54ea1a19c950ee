/* A group's first attempt, as it is kept between draws: a row for each Real or Word. */
#ifndef CUMATRIX_CURAND_DRAW_SAVED_ATTEMPT_H
#define CUMATRIX_CURAND_DRAW_SAVED_ATTEMPT_H

#include "curand/distributions/common/variates.h"
#include "curand/draw/cursor.h"

enum { ROWS_IN_PAIR = 4 };

LANE_FN int saved_rows(SamplerShape shape) {
  return ROWS_IN_PAIR * shape.gaussian_pairs + shape.words;
}

LANE_FN bool can_be_saved(SamplerShape shape) {
  return saved_rows(shape) <= SAVED_ROWS;
}

/* Samplers for which this is equal have the same attempts. It is never 0, and is under 2^27. */
LANE_FN uint32_t attempt_kind(SamplerShape shape) {
  return (uint32_t)(shape.tag << 13 | shape.words << 7 | shape.gaussian_pairs << 4 |
                    shape.values << 1 | (LANE_BITS == 64));
}

// NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that the shape bounds the rows
LANE_FN void save_attempt(const Attempt *attempt, SamplerShape shape, Word *row) {
  UNROLLED_FOR (i, shape.gaussian_pairs) {
    *row++ = bits_of(attempt->radius_squared[i]);
    *row++ = bits_of(attempt->radius[i]);
    *row++ = bits_of(attempt->along[2 * i]);
    *row++ = bits_of(attempt->along[2 * i + 1]);
  }
  UNROLLED_FOR (i, shape.words)
    *row++ = attempt->word[i];
}

LANE_FN void restore_attempt(Attempt *attempt, SamplerShape shape, const Word *row) {
  UNROLLED_FOR (i, shape.gaussian_pairs) {
    attempt->radius_squared[i] = real_from_bits(*row++);
    attempt->radius[i] = real_from_bits(*row++);
    attempt->along[2 * i] = real_from_bits(*row++);
    attempt->along[2 * i + 1] = real_from_bits(*row++);
  }
  UNROLLED_FOR (i, shape.words)
    attempt->word[i] = *row++;
}
// NOLINTEND(clang-analyzer-core.*)

#endif
