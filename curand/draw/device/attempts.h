/* Where a kernel's draws get their words. A CuDraw keeps a group's first attempt in registers, so
   draws at successive positions share its blocks and its Gaussians' logarithms. */
#ifndef CUMATRIX_CURAND_DRAW_DEVICE_ATTEMPTS_H
#define CUMATRIX_CURAND_DRAW_DEVICE_ATTEMPTS_H

#include "curand/draw/saved_attempt.h"

/* Given C's 64-bit product in a user's loop, ptxas adds a zero to each high half. */
LANE_FN void multiply_wide(uint32_t a, uint32_t b, uint32_t *high, uint32_t *low) {
  asm("{.reg .u64 product; mul.wide.u32 product, %2, %3; mov.b64 {%0, %1}, product;}"
      : "=r"(*low), "=r"(*high)
      : "r"(a), "r"(b));
}
#define multiply_high_low multiply_wide

#include "curand/fill/kernels/words.h"

LANE_FN void later_attempt(const CuDraw *d, SamplerShape shape, Attempt *attempt, uint64_t group,
                           int number) {
  Engine engine;
  start_engine(&engine, d->cu_seed, d->cu_stream, d->cu_xoshiro);
  draw_words(attempt, shape, &engine, group, 0, number);
  set_radii(attempt, shape.gaussian_pairs);
}

/* Moves d on. One comparison tells that the saved attempt is of this kind and has a slot left. */
LANE_FN int first_attempt(CuDraw *d, SamplerShape shape, Attempt *attempt, uint64_t *group) {
  const uint32_t values = shape.values, at_slot_0 = attempt_kind(shape) << SLOT_BITS;
  const bool saves = values > 1 && can_be_saved(shape);
  Word rows[SAVED_ROWS];
  if (!saves || (d->cu_cursor & -values) != at_slot_0) {
    const uint64_t position = position_of(d);
    d->cu_cursor = at_slot_0 | (uint32_t)position % values;
    d->cu_position = position - position % values;
    later_attempt(d, shape, attempt, position / values, 0);
    if (saves) {
      save_attempt(attempt, shape, rows);
      UNROLLED_FOR (i, saved_rows(shape))
        UNROLLED_FOR (half, LANE_BITS / 32)
          d->cu_saved[half][i] = (uint32_t)((uint64_t)rows[i] >> 32 * half);
    }
  }
  if (saves) {
    UNROLLED_FOR (i, saved_rows(shape))
      rows[i] = join_halves(d->cu_saved[0][i], d->cu_saved[1][i], 0);
    restore_attempt(attempt, shape, rows);
  }
  *group = d->cu_position / values;
  return (int)(d->cu_cursor++ % values);
}

#endif
