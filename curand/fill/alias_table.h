/* Walker's alias tables, built in integers so that every device builds the same one.

   A table has a power-of-two number of columns, each of equal mass, and two 32-bit words a column.
   Word c holds, in its high bits, the leading bits of the chance that column c gives c, and in its
   low bits what it gives otherwise. Word columns + c holds the next 32 bits of that chance.

   Columns are paired in one sweep (Huebschle-Schneider and Sanders, "Parallel weighted random
   sampling", 2019). The first heavy column tops up the light ones, in order, until its surplus is
   spent. The next heavy one makes good what it overspent, and goes on from there. */
#ifndef CUMATRIX_CURAND_FILL_ALIAS_TABLE_H
#define CUMATRIX_CURAND_FILL_ALIAS_TABLE_H

#include "base/backend.h"
#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* For `count` weights, from 1 to 2^30. */
static inline int64_t alias_columns(int64_t count) {
  return count <= 2 ? 2 : INT64_C(1) << (64 - __builtin_clzll((uint64_t)count - 1));
}

static inline size_t alias_bytes(int64_t columns) {
  return (size_t)columns * 2 * sizeof(uint32_t);
}

typedef struct AliasJob {
  double *weights; /* with room for one number a column; they are overwritten */
  int64_t count, columns;
  int64_t largest; /* the index of the largest weight, which takes up the others' rounding */
  double unit;     /* a power of two that brings that weight near 1 */
  uint32_t *table;
} AliasJob;

/* Masses with f(k) / f(k - 1) = rate / k, for Poisson, or rate (trials + 1 - k) / k. */
typedef struct CountDistribution {
  double rate, trials; /* Poisson has infinite trials; the negative binomial has both negative */
  int64_t mode;
} CountDistribution;

enum { COUNT_REACH = 2048 }; /* the furthest from its mode that a distribution is followed */

typedef struct AliasKernels {
  CuStatus (*build)(const AliasJob *job);
  /* On the host, writes f(mode + i) / f(mode) to at_mode[i] for the i from -below to above - 1
     that matter to a table. It may write to any i from -COUNT_REACH to COUNT_REACH. */
  void (*weigh_counts)(const CountDistribution *counts, double *at_mode, int64_t *below,
                       int64_t *above);
  /* On the host, writes only the columns that these random words pick, as `build` would. */
  void (*build_picked)(const AliasJob *job, const uint32_t *words, int count);
} AliasKernels;

DECLARE_UNIT_TABLES(AliasKernels, alias_kernels)

/* Enters the device, as backend_enter does. Weights are doubles, so only 64-bit units serve. */
INTERNAL CuStatus enter_alias_kernels(int device, const AliasKernels **found);

#endif
