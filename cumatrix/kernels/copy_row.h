/* Copies consecutive elements on the host, with less overhead than memcpy. */
#ifndef CUMATRIX_KERNELS_COPY_ROW_H
#define CUMATRIX_KERNELS_COPY_ROW_H

#include "base/lanes/lanes.h"

enum { MEMCPY_BYTES = 8192 }; /* from this size on, memcpy is faster */

/* The index at which to start a second vector. In a long array it overlaps the first vector, so
   that it and the rest are aligned. */
LANE_FN int64_t second_vector_start(const Scalar *run, int64_t count) {
  return LANES - (count < 8 * LANES ? 0 : (int64_t)((uintptr_t)run / sizeof *run % LANES));
}

/* Copies `count` elements, or with `repeat` stores *from that many times. */
LANE_FN void copy_row(Scalar *to, const Scalar *from, int64_t count, bool repeat) {
  if (!repeat && count * (int)sizeof *to >= MEMCPY_BYTES) {
    memcpy(to, from, (size_t)count * sizeof *to);
    return;
  }
  ScalarWord bits; /* at -O0, splat would change an integer whose bits are a signalling NaN */
  memcpy(&bits, from, sizeof bits);
  Real first = real_from_bits(splat_word(bits));
  if (count < LANES) {
    store_part(to, repeat ? first : load_part(from, (int)count), (int)count);
    return;
  }
  int64_t last = count - LANES;
  store(to, repeat ? first : load(from));
  enum { UNROLL_FACTOR = BY_PRECISION(4, 1) }; /* as measured on rows in the L2 cache */
#pragma GCC unroll UNROLL_FACTOR
  for (int64_t i = second_vector_start(to, count); i < last; i += LANES)
    store(to + i, repeat ? first : load(from + i));
  store(to + last, repeat ? first : load(from + last));
}

#endif
