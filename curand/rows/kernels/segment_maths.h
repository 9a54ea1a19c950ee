/* The arithmetic of segments.h, for both back ends. A value of -infinity is padding. */
#ifndef CUMATRIX_CURAND_ROWS_KERNELS_SEGMENT_MATHS_H
#define CUMATRIX_CURAND_ROWS_KERNELS_SEGMENT_MATHS_H

#include "cumatrix/element.h"
#include "curand/distributions/common/dirichlet.h"
#include "curand/rows/segments.h"

/* Back ends differ on the maximum of a NaN. A peak of infinity marks a bad row instead. */
LANE_FN Real without_nan(Real value) {
  return pick(equal(value, value), value, splat(INFINITY));
}

/* exp x for x <= 0, and 0 where that would be near underflow or x is NaN. */
LANE_FN Real exp_or_zero(Real x) {
  return pick(less(splat(-MODERATE_EXP_LIMIT), x), moderate_exp(x), splat(0));
}

/* A peak or a mass, whose many quotients share one true division. */
typedef struct Divisor {
  Real value, reciprocal;
} Divisor;

LANE_FN Divisor divisor_of(Real value) {
  Divisor divisor = {value, 1 / value};
  return divisor;
}

/* The second step corrects the first one's rounding (Markstein, 1990). */
LANE_FN Real divide_by(Real x, Divisor divisor) {
  Real quotient = x * divisor.reciprocal;
  return mul_add(mul_add(-quotient, divisor.value, x), divisor.reciprocal, quotient);
}

LANE_FN Real gamma_weight(Real encoded, Divisor peak) {
  Mask plain = less(splat(0), encoded), logged = less(splat(-INFINITY), encoded) & inverse(plain);
  Real weight = pick(plain, divide_by(encoded, peak), splat(0));
  if (!mask_bits(logged))
    return weight;
  Mask plain_peak = less(splat(0), peak.value);
  Real log_peak = pick(plain_peak, logarithm(peak.value) * splat(LOG_UNIT), peak.value);
  return pick(logged, scaled_exp(splat(1), (encoded - log_peak) * splat(1 / LOG_UNIT)), weight);
}

/* The peak itself weighs exactly 1. */
LANE_FN Real weight_of(Encoding encoding, Real value, Divisor peak) {
  return encoding == LOG_WEIGHTS ? exp_or_zero(value - peak.value) : gamma_weight(value, peak);
}

LANE_FN Real share_of(Real weight, Real peak, Divisor mass) {
  return pick(is_finite(peak), divide_by(weight, mass), splat(NAN));
}

/* Whether a uniform variate falls in the second of two masses. It is then rescaled to (0, 1) within
   that mass, so that small masses keep their relative precision. A second mass of 0 leaves it
   unchanged. Factors of 0 and 1 replace branches that would be mispredicted. */
LANE_FN bool falls_in_second(double *uniform, double first, double second) {
  double has_second = second > 0;
  first = first * has_second + (1 - has_second);
  double point = *uniform * (first + second);
  bool in_second = (second > 0) & (point >= first);
  double passed = first * in_second;
  *uniform = (point - passed) / (first - passed + second * in_second);
  return in_second;
}

/* The segment that a CHOOSE job looks at, or -1 if the row is known to be bad. */
LANE_FN int32_t chosen_segment(const SegmentJob *job, int64_t row) {
  return job->level.cols > SEGMENT ? job->choices.index[row] : 0;
}

/* NaN is spelled out, as a GPU's conversion would give it other bits than a CPU's. */
LANE_FN void store_index(const CuMatrix *out, int64_t row, int32_t index){
    WITH_CONSTANT_TYPE(T, out->type,
                       index >= 0
                           ? store_element(out->data, row * out->stride, T, index)
                           : store_element(out->data, row * out->stride, T, invalid_value_of(T)))}

LANE_FN void record_choice(const SegmentJob *job, int64_t row, int32_t index, double uniform) {
  const RowDraws *choices = &job->choices;
  if (job->level.masses) {
    choices->index[row] = index;
    choices->uniform[row] = uniform;
  } else {
    store_index(&choices->out, row, index);
  }
}

#endif
