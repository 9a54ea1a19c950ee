/* Moves floats or doubles in and out of the host's lanes of doubles. */
#ifndef CUMATRIX_REDUCE_KERNELS_ELEMENTS_H
#define CUMATRIX_REDUCE_KERNELS_ELEMENTS_H

#include "base/lanes/lanes.h"
#include "base/memory.h"

/* Loads `count` elements if that is fewer than LANES. */
LANE_FN Real load_elements(const void *data, bool from_float, int64_t at, int count) {
  if (from_float)
    return count < LANES ? load_floats_part((const float *)data + at, count)
                         : load_floats((const float *)data + at);
  return count < LANES ? load_part((const double *)data + at, count)
                       : load((const double *)data + at);
}

LANE_FN void store_elements(void *data, bool to_float, int64_t at, Real x) {
  if (!to_float) {
    store((double *)data + at, x);
    return;
  }
#ifdef VECTOR_BYTES
  typedef float Floats __attribute__((vector_size(VECTOR_BYTES / 2)));
  Floats narrowed = __builtin_convertvector(x, Floats);
#else
  float narrowed = (float)x;
#endif
  memcpy((float *)data + at, &narrowed, sizeof narrowed);
}

LANE_FN int bytes_of(bool from_float) {
  return from_float ? sizeof(float) : sizeof(double);
}

/* Prefetches the v-th vector from element `at` on, once for each cache line. The address is an
   integer because it may lie outside the matrix, where no pointer may point. */
LANE_FN void prefetch_vector(const void *data, bool from_float, int64_t at, int64_t v) {
  uintptr_t address = (uintptr_t)data + (uintptr_t)((at + v * LANES) * bytes_of(from_float));
  if (v * LANES * bytes_of(from_float) % CACHE_LINE == 0)
    __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

#endif
