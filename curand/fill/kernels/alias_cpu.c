/* Builds alias tables on the CPU. The loops are plain, for the compiler to vectorise. */
#include "curand/fill/kernels/alias_maths.h"
#include "curand/fill/kernels/count_weights.h"
#include <stdlib.h>

typedef int64_t __attribute__((may_alias)) Mass;

/* Puts in each weight's place its mass, less that of a column. */
static Mass *find_surpluses(const AliasJob job) {
  const int64_t full = column_mass(job.columns);
  int64_t leading = 0, trailing = 0, total = 0;
#pragma omp simd reduction(+ : leading, trailing)
  for (int64_t i = 0; i < job.count; i++) {
    leading += leading_part(&job, job.weights[i]);
    trailing += trailing_part(&job, job.weights[i]);
  }
  const double scale = mass_scale(leading, trailing);
  Mass *surplus = (Mass *)job.weights;
#pragma omp simd reduction(+ : total)
  for (int64_t i = 0; i < job.count; i++) {
    int64_t mass = mass_of(&job, job.weights[i], scale);
    total += mass;
    surplus[i] = mass - full;
  }
  for (int64_t i = job.count; i < job.columns; i++)
    surplus[i] = -full;
  surplus[job.largest] += TOTAL_MASS - total;
  return surplus;
}

/* Leaves in place of each heavy column's surplus what it overspent. */
static void sweep(Mass *surplus, int64_t count, uint32_t *alias, uint32_t *heavy) {
  int64_t heavies = 0, spare = 0;
  for (int64_t i = 0; i < count; i++) {
    heavy[heavies] = (uint32_t)i;
    heavies += surplus[i] > 0;
  }
  for (int64_t i = 0, next = 0; i < heavies; i++) {
    const uint32_t donor = heavy[i];
    for (spare += surplus[donor]; spare > 0; next++) {
      alias[next] = donor;
      spare += smaller(surplus[next], 0);
    }
    surplus[donor] = -spare;
  }
  for (int64_t i = 1; i < heavies; i++)
    alias[heavy[i - 1]] = heavy[i];
}

static CuStatus build(const AliasJob *job) {
  const int64_t columns = job->columns, full = column_mass(columns);
  uint32_t *table = job->table;
  Mass *surplus = find_surpluses(*job);
  sweep(surplus, job->count, table, table + columns);
#pragma omp simd
  for (int64_t i = 0; i < columns; i++)
    set_column(table, columns, i, full - llabs(surplus[i]), table[i]);
  return CUMATRIX_OK;
}

/* The sweep's result for one column follows from two running sums: of the heavy columns' surpluses,
   and of the light ones' deficits. */
typedef enum Side { LIGHT = -1, HEAVY = 1 } Side;

INLINE_FN int64_t sum_of_side(const Mass *surplus, int64_t count, Side side) {
  int64_t sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < count; i++)
    sum += side == HEAVY ? larger(surplus[i], 0) : smaller(surplus[i], 0);
  return side * sum;
}

/* The column at which a side's running sum passes `bound`, or else `columns`. */
typedef struct Passing {
  int64_t column, excess;
} Passing;

INLINE_FN Passing find_passing(const Mass *surplus, int64_t columns, Side side, int64_t bound) {
  enum { BLOCK = 64 };
  Passing at = {0, -bound};
  for (; at.column + BLOCK < columns; at.column += BLOCK) {
    const int64_t after = at.excess + sum_of_side(surplus + at.column, BLOCK, side);
    if (after > 0)
      break;
    at.excess = after;
  }
  while (at.column < columns && (at.excess += larger(side * surplus[at.column], 0)) <= 0)
    at.column++;
  return at;
}

static void build_picked(const AliasJob *job, const uint32_t *words, int count) {
  const int64_t columns = job->columns;
  const Mass *surplus = find_surpluses(*job);
  for (int i = 0; i < count; i++) {
    const int64_t column = words[i] & (columns - 1);
    const bool is_heavy = surplus[column] > 0;
    const int64_t reached =
        is_heavy ? sum_of_side(surplus, column + 1, HEAVY) : sum_of_side(surplus, column, LIGHT);
    const int64_t deficit =
        is_heavy ? find_passing(surplus, columns, LIGHT, reached - 1).excess - 1 : -surplus[column];
    set_column(job->table, columns, column, column_mass(columns) - deficit,
               (uint32_t)find_passing(surplus, columns, HEAVY, reached).column);
  }
}

const AliasKernels UNIT_TABLE(alias_kernels) = {build, weigh_counts, build_picked};
