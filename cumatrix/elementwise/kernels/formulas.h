/* What each element-wise operation computes. ../map.h lists them. */
#ifndef CUMATRIX_ELEMENTWISE_KERNELS_FORMULAS_H
#define CUMATRIX_ELEMENTWISE_KERNELS_FORMULAS_H

#include "cumatrix/kernels/power.h"
#include "cumatrix/kernels/special/log_gamma.h"
#include "cumatrix/kernels/special/normal_cdf.h"
#include "cumatrix/kernels/special/normal_quantile.h"
#include "cumatrix/kernels/special/trigonometry.h"

/* A formula's arguments: elements of up to three matrices, and two scalars. */
typedef struct Terms {
  Real x, y, z, alpha, beta;
  Mask *deferred; /* see takes_slow_path */
} Terms;

// clang-format off
LANE_FN Real formula_set(Terms t) { return t.alpha; }
LANE_FN Real formula_copy(Terms t) { return t.x; }
LANE_FN Real formula_swap(Terms t) { return t.x; } /* the drivers also store y in place of x */
LANE_FN Real formula_add(Terms t) { return t.x + t.alpha; }
LANE_FN Real formula_scale(Terms t) { return t.alpha * t.x; }
LANE_FN Real formula_blend(Terms t) { return mul_add(t.alpha, t.x, t.beta * t.y); }
LANE_FN Real formula_product(Terms t) { return t.alpha * (t.x * t.y); }
LANE_FN Real formula_blend_product(Terms t) { return mul_add(t.alpha, t.x * t.y, t.beta * t.z); }
LANE_FN Real formula_quotient(Terms t) { return t.y / t.x; }
LANE_FN Real formula_invert(Terms t) { return splat(1) / t.x; }
LANE_FN Real formula_square(Terms t) { return t.x * t.x; }
LANE_FN Real formula_abs(Terms t) { return magnitude(t.x); }
LANE_FN Real formula_exp(Terms t) { return exp_or_defer(t.x, t.deferred); }
LANE_FN Real formula_log(Terms t) { return log_or_defer(t.x, t.deferred); }
LANE_FN Real formula_pow(Terms t) { return pow_or_defer(t.x, t.alpha, t.beta, t.deferred); }
LANE_FN Real formula_tanh(Terms t) { return full_tanh(t.x); }
LANE_FN Real formula_expm1(Terms t) { return expm1_or_defer(t.x, t.deferred); }
LANE_FN Real formula_log1p(Terms t) { return log1p_or_defer(t.x, t.deferred); }
LANE_FN Real formula_sin(Terms t) { return sin_or_defer(t.x, t.deferred); }
LANE_FN Real formula_cos(Terms t) { return cos_or_defer(t.x, t.deferred); }
LANE_FN Real formula_lgamma(Terms t) { return log_gamma_or_defer(t.x, t.deferred); }
LANE_FN Real formula_normal_cdf(Terms t) { return normal_cdf(t.x); }
LANE_FN Real formula_normal_quantile(Terms t) { return normal_quantile_or_defer(t.x, t.deferred); }
LANE_FN Real formula_round_down(Terms t) { return round_down(t.x); }
LANE_FN Real formula_round_up(Terms t) { return -round_down(-t.x); }
LANE_FN Real formula_round_toward_zero(Terms t) { return with_sign_of(t.x, round_down(magnitude(t.x))); }
LANE_FN Real formula_diff_tanh(Terms t) { return t.y * mul_add(-t.x, t.x, splat(1)); }
LANE_FN Real formula_diff_sigmoid(Terms t) { return t.y * mul_add(-t.x, t.x, t.x); }
LANE_FN Real formula_diff_softmax(Terms t) { return t.y * (t.z - t.x); }
LANE_FN Real formula_diff_log_softmax(Terms t) { return mul_add(-t.x, exp_or_defer(t.y, NULL), t.z); }
LANE_FN Real formula_heaviside(Terms t) { return pick(less(splat(0), t.x), splat(1), splat(0)); }
LANE_FN Real formula_equal(Terms t) { return pick(equal(t.x, t.y), splat(1), splat(0)); }
LANE_FN Real formula_floor(Terms t) { return pick(less(t.x, t.alpha), t.alpha, t.x); }
LANE_FN Real formula_ceiling(Terms t) { return pick(less(t.alpha, t.x), t.alpha, t.x); }
// clang-format on

/* x if `x_wins`, or else y; NaN if either is. `x_wins` must be false for NaN. */
LANE_FN Real x_or_y(Mask x_wins, Terms t) {
  return pick(equal(t.x, t.x), pick(x_wins, t.x, t.y), t.x);
}

LANE_FN Real formula_max(Terms t) {
  return x_or_y(less_equal(t.y, t.x), t);
}

LANE_FN Real formula_min(Terms t) {
  return x_or_y(less_equal(t.x, t.y), t);
}

/* Compilers make one instruction of this. */
LANE_FN Real formula_round_to_nearest(Terms t) {
  Scalar lanes[LANES];
  store(lanes, t.x);
  UNROLL
  for (int i = 0; i < LANES; i++)
    lanes[i] = BY_PRECISION(rintf, rint)(lanes[i]);
  return load(lanes);
}

/* pow(x, 0.5), which unlike a square root is +0 at -0 and +infinity at -infinity. */
LANE_FN Real formula_root(Terms t) {
  return pick(equal(t.x, splat(-INFINITY)), splat(INFINITY), square_root(t.x + splat(0)));
}

LANE_FN Real formula_inverse_root(Terms t) {
  return splat(1) / formula_root(t);
}

/* For large |x|, the result rounds to e^x or to 1. */
LANE_FN Real formula_sigmoid(Terms t) {
  ExpScale scale = exp_scale_of(-t.x);
  Real usual = splat(1) / mul_add(exp_fraction(-t.x, scale), scale.power, splat(1));
  Mask far = less(splat(MODERATE_EXP_LIMIT), magnitude(t.x));
  if (takes_slow_path(far, t.deferred))
    return pick(far, exp_or_defer(minimum(t.x, splat(0)), NULL), usual);
  return usual;
}

/* Written with e^-|x|, it neither overflows nor loses its lower tail. */
LANE_FN Real formula_soft_hinge(Terms t) {
  return maximum(t.x, splat(0)) + log_one_plus_fraction(exp_of_minus_magnitude(t.x));
}

#endif
