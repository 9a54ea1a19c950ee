/* What a CuDraw's private fields mean, on the host and in kernels. */
#ifndef CUMATRIX_CURAND_DRAW_CURSOR_H
#define CUMATRIX_CURAND_DRAW_CURSOR_H

#include "base/linkage.h"

/* A kernel counts a group's slots in the cursor's low bits, and the draw stands that far beyond
   cu_position. The other bits say whose attempt is in cu_saved. On the host it is 0 if the CuDraw
   is usable. */
enum { SLOT_BITS = 3 };

/* cu_saved has the low and the high 32 bits of each row. */
enum { SAVED_ROWS = sizeof(((CuDraw *)0)->cu_saved[0]) / sizeof(uint32_t) };

SHARED_FN uint64_t position_of(const CuDraw *d) {
  return d->cu_position + (d->cu_cursor & ((1 << SLOT_BITS) - 1));
}

/* How a draw went. Its value is held as the bits of a float or a double. */
typedef enum Outcome { NOT_DRAWN, AS_PLAIN_FILL, AS_EACH_FILL } Outcome;

SHARED_FN uint64_t nan_bits(bool of_float) {
  return of_float ? 0x7fc00000 : UINT64_C(0x7ff8000000000000);
}

SHARED_FN float float_from_bits(uint64_t bits) {
  const uint32_t low = (uint32_t)bits;
  float x;
  memcpy(&x, &low, sizeof x);
  return x;
}

SHARED_FN double double_from_bits(uint64_t bits) {
  double x;
  memcpy(&x, &bits, sizeof x);
  return x;
}

/* What cu_draw_NAME returns, by the kind of distribution. */
#define RETURN_CONTINUOUS(bits) double_from_bits(bits)
#define RETURN_DISCRETE(bits) integer_from(double_from_bits(bits))
#define RETURN_UNBOUNDED_COUNT RETURN_DISCRETE

SHARED_FN int64_t integer_from(double x) {
  return isnan(x) ? -1 : x < 0x1p63 ? (int64_t)x : INT64_MAX;
}

/* A parameter as a chooser takes it. An integer that a double cannot hold stays out of range. */
#define NUMBER_FROM_double(x) (x)
#define NUMBER_FROM_int64_t(x) (double)((x) > EXACT ? 2 * EXACT : (x) < -EXACT ? -2 * EXACT : (x))
#define EXACT (INT64_C(1) << 53)
#define AS_NUMBER(type, name, ...) NUMBER_FROM_##type(name),

#endif
