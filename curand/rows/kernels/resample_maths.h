/* The arithmetic of resample.h, for both back ends. */
#ifndef CUMATRIX_CURAND_ROWS_KERNELS_RESAMPLE_MATHS_H
#define CUMATRIX_CURAND_ROWS_KERNELS_RESAMPLE_MATHS_H

#include "base/lanes/maths.h"
#include "curand/rows/resample.h"

/* What stands for a weight of 0. */
LANE_FN double no_weight(const Resampling *job) {
  return job->in_logs ? -INFINITY : 0;
}

/* A bad weight makes the peak infinite. */
LANE_FN Real raise_peak(const Resampling *job, Real peak, Real weight) {
  Mask valid = less_equal(splat(no_weight(job)), weight);
  return maximum(peak, pick(valid, weight, splat(INFINITY)));
}

LANE_FN bool is_usable_peak(const Resampling *job, double peak) {
  return peak > no_weight(job) && peak < INFINITY;
}

/* floor(scale * weight / peak), for a usable peak and a scale of up to 2^62. e^-64 is as good as 0
   at that scale. */
LANE_FN Word in_units(const Resampling *job, Real weight, double peak, Real scale) {
  return signed_from_real(
      scale * (job->in_logs ? moderate_exp(maximum(weight - peak, splat(-64))) : weight / peak));
}

/* A part's share of the whole, in units that keep the total within 2^62. */
LANE_FN Word mass_of_part(const Resampling *job, Real own_peak, Word sum, double peak) {
  return in_units(job, own_peak, peak, real_from_signed(sum) * splat(1.0 / MOST_WEIGHT_PARTS));
}

/* A table for finding a draw's part. */
typedef struct PartTable {
  int64_t mass_before[MOST_WEIGHT_PARTS + 1];
  int64_t sum[MOST_WEIGHT_PARTS];
  double stretch[MOST_WEIGHT_PARTS]; /* sum / mass */
} PartTable;

LANE_FN void enter_part(PartTable *table, int part, int64_t before, int64_t mass, int64_t sum) {
  table->mass_before[part + 1] = before + mass;
  table->sum[part] = sum;
  table->stretch[part] = (double)sum / (double)larger(mass, 1);
}

/* Where a draw falls in the total mass; `stratum` is that over the count of draws. The limits here
   and below keep rounding from carrying a point past the last weight above 0. */
LANE_FN int64_t point_of_draw(const Resampling *job, int64_t draw, double stratum, int64_t total) {
  double offset = job->uniforms[job->stratified ? draw : 0];
  return smaller((int64_t)(((double)draw + offset) * stratum), total - 1);
}

/* The same point among its part's running sums. */
LANE_FN int64_t point_in_part(const PartTable *table, int part, int64_t point) {
  double stretched = (double)(point - table->mass_before[part]) * table->stretch[part];
  return smaller((int64_t)stretched, table->sum[part] - 1);
}

LANE_FN void store_ancestor(const Resampling *job, int64_t draw, int32_t ancestor) {
  copy_integer(address_of_index(job->out, draw), job->out.type, &ancestor, CUMATRIX_INT32);
}

#endif
