/* Builds alias tables on the CPU. The loops are plain, for the compiler to vectorise. */
#include "curand/fill/kernels/alias_maths.h"
#include <stdlib.h>

typedef int64_t __attribute__((may_alias)) Mass;

enum { STRIDE = 8 };
_Static_assert(COUNT_REACH % STRIDE == 0, "a stride must not pass the reach");

/* Beside the mode's weight of 1, less than this rounds to no mass in a table. */
static const double NEGLIGIBLE = 0x1p-63;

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

/* Goes from the mode by `step`, 1 or -1, and returns how many weights there matter, up to `most`.
   A stride's products do not wait for those before it. */
static inline int64_t weigh_side(const CountDistribution counts, double *at_mode, int step,
                                 int64_t most) {
  const double chances = counts.trials == INFINITY ? 1 : counts.trials;
  const double drop = counts.trials == INFINITY ? 0 : 1;
  int64_t done = 0;
  for (double weight = 1; done < most && weight >= NEGLIGIBLE; done += STRIDE) {
    double ratio[STRIDE], product = 1, first = (double)(counts.mode + step * done + (step > 0));
#pragma omp simd
    for (int i = 0; i < STRIDE; i++) {
      double k = first + step * i, growth = counts.rate * (chances - drop * (k - 1));
      ratio[i] = step > 0 ? growth / k : k / growth;
    }
    for (int i = 0; i < STRIDE; i++) {
      product *= ratio[i];
      at_mode[step * (done + i + 1)] = weight * product;
    }
    weight *= product;
  }
  for (done = smaller(done, most); at_mode[step * done] < NEGLIGIBLE;)
    done--;
  return done;
}

static void weigh_counts(const CountDistribution *counts, double *at_mode, int64_t *below,
                         int64_t *above) {
  double furthest = COUNT_REACH - STRIDE,
         to_last = counts->trials < 0 ? furthest : counts->trials - (double)counts->mode;
  *at_mode = 1;
  *below = weigh_side(*counts, at_mode, -1, smaller(counts->mode, COUNT_REACH));
  *above = 1 + weigh_side(*counts, at_mode, 1, (int64_t)(to_last < furthest ? to_last : furthest));
}

const AliasKernels UNIT_TABLE(alias_kernels) = {build, weigh_counts};
