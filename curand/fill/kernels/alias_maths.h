/* The arithmetic of alias tables, for both back ends. Every sum is of integers, so their
   order is free. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_ALIAS_MATHS_H
#define CUMATRIX_CURAND_FILL_KERNELS_ALIAS_MATHS_H

#include "base/integers.h"
#include "curand/fill/alias_table.h"

/* The masses add up to this. */
#define TOTAL_MASS (INT64_C(1) << 62)

/* A weight's bits down to 2^-32, and its next 32. */
SHARED_FN int64_t leading_part(const AliasJob *job, double weight) {
  return (int64_t)(weight * job->unit * 0x1p32);
}

SHARED_FN int64_t trailing_part(const AliasJob *job, double weight) {
  return (int64_t)((weight * job->unit * 0x1p32 - (double)leading_part(job, weight)) * 0x1p32 +
                   0.5);
}

/* From the sums of those parts. */
SHARED_FN double mass_scale(int64_t leading, int64_t trailing) {
  return (double)TOTAL_MASS / ((double)leading * 0x1p-32 + (double)trailing * 0x1p-64);
}

SHARED_FN int64_t mass_of(const AliasJob *job, double weight, double scale) {
  return (int64_t)(weight * job->unit * scale + 0.5);
}

SHARED_FN int64_t column_mass(int64_t columns) {
  return TOTAL_MASS / columns;
}

/* The column keeps `kept` of its mass, and `alias` has the rest. */
SHARED_FN void set_column(uint32_t *table, int64_t columns, int64_t column, int64_t kept,
                          uint32_t alias) {
  uint64_t chance = (uint64_t)kept * 4; /* out of 2^64 / columns */
  uint32_t other = kept == column_mass(columns) ? (uint32_t)column : alias;
  table[column] = (uint32_t)(chance >> 32) * (uint32_t)columns | other;
  table[columns + column] = (uint32_t)chance;
}

#endif
