/* From a point's index to its coordinates, on lanes that each hold one dimension.

   The digits of a point are linear in its index: x(i ^ j) = x(i) ^ x(j). So the points of a group,
   which is 2^bits of them from a multiple of that, all take the same step to the next group. Both
   drivers lay a group out as one long row, which fills their lanes however few the dimensions. */
#ifndef CUMATRIX_CURAND_SOBOL_KERNELS_POINTS_H
#define CUMATRIX_CURAND_SOBOL_KERNELS_POINTS_H

#include "cumatrix/kernels/special/normal_quantile.h"
#include "curand/sobol/directions.h"
#include "curand/sobol/job.h"
#include "curand/sobol/kernels/scramble.h"

enum { MOST_SIDE_BY_SIDE = 4 }; /* points, as each value is a long chain of arithmetic */

/* `directions` starts at the first lane's dimension. */
LANE_FN Uint32s digits_of_point(const uint32_t *directions, uint32_t index) {
  Uint32s digits = splat_uint32(0);
  uint32_t gray = index ^ index >> 1;
#ifdef __CUDACC__
  /* No load waits for the one before. */
  UNROLL
  for (int bit = 0; bit < 32; bit++)
    digits ^= gray >> bit & 1 ? load_uint32s(directions + bit * DIRECTION_PITCH) : 0;
#else
  for (; gray; gray &= gray - 1)
    digits ^= load_uint32s(directions + trailing_zeros(gray) * DIRECTION_PITCH);
#endif
  return digits;
}

/* The change in the digits from one group to the next, if its carry stops at that bit of the index.
   The Gray code changes there, and just below the group's bits. */
LANE_FN Uint32s step_to_next_group(const uint32_t *directions, int group_bits, int bit) {
  const Uint32s step = load_uint32s(directions + bit * DIRECTION_PITCH);
  return group_bits ? step ^ load_uint32s(directions + (group_bits - 1) * DIRECTION_PITCH) : step;
}

/* Below, `fraction` is a coordinate times 2^LANE_BITS, and `odd` is 1 if it is scrambled.
   That puts it in the middle of its cell, away from 0 and 1. Cutting digits off, unlike rounding,
   never moves a point out of its binary interval. */

LANE_FN Real uniform_of(Word fraction, ScalarWord odd, float most) {
#if LANE_BITS == 32
  return minimum(real_from_signed(fraction >> 8 | odd) * splat(0x1p-24), splat(most));
#else
  (void)most;
  return real_from_bits(fraction >> 12 | bits_of(splat(1))) - splat(odd ? 1 - 0x1p-53 : 1);
#endif
}

/* Read as signed, the fraction is its distance from the nearer end, so both tails keep its bits. */
LANE_FN Real tail_of(Word fraction, ScalarWord odd) {
  return magnitude(real_from_signed(fraction | odd) * splat(BY_PRECISION(0x1p-32, 0x1p-64)));
}

RARE_LANE_FN Real far_quantile(Real tail) {
  return tail_quantile(tail);
}

/* The branches come after all the common work, so that its chains can run side by side. */
LANE_FN void gaussians_of(const Word *fractions, int count, ScalarWord odd, Real *values) {
  Mask far[MOST_SIDE_BY_SIDE * VECTORS_OF_VALUES], any_far = inverse(all_lanes());
  UNROLL
  for (int i = 0; i < count; i++) {
    far[i] = inverse(all_lanes());
    values[i] = normal_quantile_or_defer(tail_of(fractions[i], odd), &far[i]);
    any_far |= far[i];
  }
  if (__builtin_expect(any_lane(any_far), false)) {
    UNROLL
    for (int i = 0; i < count; i++)
      if (any_lane(far[i]))
        values[i] = pick(far[i], far_quantile(tail_of(fractions[i], odd)), values[i]);
  }
  UNROLL
  for (int i = 0; i < count; i++)
    values[i] = real_from_bits(bits_of(values[i]) & ~(fractions[i] & SIGN_BIT));
}

/* What a fill writes. The drivers make the flags constants, so that their loops do not branch. */
typedef struct Form {
  bool gaussian, scrambled;
  float most;
} Form;

/* Gives VECTORS_OF_VALUES of coordinates for each of `count` points. */
LANE_FN void coordinates_of(Form form, const Scramble *scramble, const Uint32s *digits, int count,
                            Real *values) {
  Word fractions[MOST_SIDE_BY_SIDE * VECTORS_OF_VALUES];
  if (form.scrambled) {
    UNROLL
    for (int i = 0; i < count; i++) {
      Uint32s later;
      const Uint32s leading = reversed_bits(scrambled_digits(scramble, digits[i], &later));
      join_in_order(later, leading, fractions + i * VECTORS_OF_VALUES);
    }
  } else {
    UNROLL
    for (int i = 0; i < count; i++)
      join_in_order(splat_uint32(0), reversed_bits(digits[i]), fractions + i * VECTORS_OF_VALUES);
  }
  if (form.gaussian) {
    gaussians_of(fractions, count * VECTORS_OF_VALUES, form.scrambled, values);
    return;
  }
  UNROLL
  for (int i = 0; i < count * VECTORS_OF_VALUES; i++)
    values[i] = uniform_of(fractions[i], form.scrambled, form.most);
}

#endif
