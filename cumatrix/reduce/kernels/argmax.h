/* The host's search for an extreme among consecutive elements. */
#ifndef CUMATRIX_REDUCE_KERNELS_ARGMAX_H
#define CUMATRIX_REDUCE_KERNELS_ARGMAX_H

#include "base/backend.h"
#include "cumatrix/reduce/reduction.h"

/* For each of `rows` runs of `count` elements, `pitch` apart, gives the first NaN, or else the
   first element with the largest key, and its index. */
typedef void Argmax(const void *data, int64_t pitch, int rows, int64_t count,
                    const Settings *settings, double *values, double *indices);
enum { ARGMAX_MOST_ROWS = 8, ARGMAX_MOST_ELEMENTS = 1 << 20 };

/* The function for the caller's instruction set and elements of `bits` bits. */
#define ARGMAX(bits) UNIT_TABLE_OF(argmax, LANE_BACKEND, bits)
INTERNAL Argmax ARGMAX(32), ARGMAX(64);

#endif
