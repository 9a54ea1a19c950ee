/* Moves neighbouring elements on the host, quickly even if they are few. */
#ifndef CUMATRIX_KERNELS_RUNS_H
#define CUMATRIX_KERNELS_RUNS_H

#include "base/lanes/lanes.h"
#include "cumatrix/operand.h"

enum { MEMCPY_BYTES = 8192 }; /* from here on, memcpy repays the call */

/* Where a run's second vector starts. On a long run, it overlaps the first so as to be aligned. */
LANE_FN int64_t second_vector(const Scalar *run, int64_t count) {
  return LANES - (count < 8 * LANES ? 0 : (int64_t)((uintptr_t)run / sizeof *run % LANES));
}

/* Copies `count` neighbours, or with `repeat` stores *from that many times. */
LANE_FN void move_run(Scalar *to, const Scalar *from, int64_t count, bool repeat) {
  if (!repeat && count * (int)sizeof *to >= MEMCPY_BYTES) {
    memcpy(to, from, (size_t)count * sizeof *to);
    return;
  }
  ScalarWord bits; /* unoptimised, splat would quieten an int32 that looks like a signalling NaN */
  memcpy(&bits, from, sizeof bits);
  Real first = real_from_bits(splat_word(bits));
  if (count < LANES) {
    store_part(to, repeat ? first : load_part(from, (int)count), (int)count);
    return;
  }
  int64_t last = count - LANES;
  store(to, repeat ? first : load(from));
  enum { UNROLLING = BY_PRECISION(4, 1) }; /* as measured on rows in the second cache */
#pragma GCC unroll UNROLLING
  for (int64_t i = second_vector(to, count); i < last; i += LANES)
    store(to + i, repeat ? first : load(from + i));
  store(to + last, repeat ? first : load(from + last));
}

#endif
