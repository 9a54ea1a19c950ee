/* Element-wise operations and broadcasts: each names its formula and its inputs. */
#include "cumatrix/elementwise/map.h"
#include <cumatrix/elementwise.h>
#include <math.h>

/* The value that the formula will see. */
static double rounded_for(const CuMatrix *m, double value) {
  return m ? rounded_to(m->type, value) : value;
}

/* dst = alpha input + beta dst */
static CuStatus blend(const CuMatrix *dst, double alpha, Input input, double beta) {
  TRY(check_real_matrix(dst, "dst"));
  if (rounded_for(dst, beta) == 0)
    return MAP(FORMULA_scale, .dst = INPUT(dst), .in = {input}, .alpha = alpha);
  return MAP(FORMULA_blend, .dst = INPUT(dst), .in = {input, INPUT(dst)}, .alpha = alpha,
             .beta = beta);
}

static CuStatus raise_to(Input dst, Input src, double power) {
  TRY(check_real_matrix(dst.matrix, dst.name));
  power = rounded_for(dst.matrix, power);
  if (power == 0)
    return MAP(FORMULA_set, .dst = dst, .in = {src}, .alpha = 1);
  Formula shortcut = power == 2      ? FORMULA_square
                     : power == 1    ? FORMULA_scale
                     : power == 0.5  ? FORMULA_root
                     : power == -0.5 ? FORMULA_inverse_root
                     : power == -1   ? FORMULA_invert
                                     : FORMULA_pow;
  if (shortcut != FORMULA_pow)
    return MAP(shortcut, .dst = dst, .in = {src}, .alpha = 1);
  /* All huge powers are even and act alike, as do infinite ones. */
  if (fabs(power) > 0x1p100)
    power = copysign(0x1p100, power);
  double minus_one_to_power = floor(power) != power           ? (double)NAN
                              : floor(power / 2) * 2 == power ? 1
                                                              : -1;
  return MAP(FORMULA_pow, .dst = dst, .in = {src}, .alpha = power, .beta = minus_one_to_power);
}

static CuStatus check_limit(double limit) {
  REQUIRE(!isnan(limit), "limit is NaN");
  return CUMATRIX_OK;
}

CuStatus cu_add(const CuMatrix *x, double value) {
  PUBLIC_CALL();
  return MAP(FORMULA_add, .dst = INPUT(x), .in = {INPUT(x)}, .alpha = value);
}

CuStatus cu_scale(const CuMatrix *x, double value) {
  PUBLIC_CALL();
  return MAP(FORMULA_scale, .dst = INPUT(x), .in = {INPUT(x)}, .alpha = value);
}

CuStatus cu_add_mat(const CuMatrix *dst, double alpha, const CuMatrix *src, CuTranspose trans) {
  PUBLIC_CALL();
  Input placed = INPUT(src);
  TRY(choose_placement(trans, &placed.placement));
  return blend(dst, alpha, placed, 1);
}

CuStatus cu_add_vec(const CuMatrix *dst, double alpha, const CuMatrix *src, double beta) {
  PUBLIC_CALL();
  return blend(dst, alpha, INPUT(src), beta);
}

CuStatus cu_add_mat_mat_elements(const CuMatrix *dst, double alpha, const CuMatrix *a,
                                 const CuMatrix *b, double beta) {
  PUBLIC_CALL();
  if (rounded_for(dst, beta) == 0)
    return MAP(FORMULA_product, .dst = INPUT(dst), .in = {INPUT(a), INPUT(b)}, .alpha = alpha);
  return MAP(FORMULA_blend_product, .dst = INPUT(dst), .in = {INPUT(a), INPUT(b), INPUT(dst)},
             .alpha = alpha, .beta = beta);
}

CuStatus cu_mul_elements(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_product, .dst = INPUT(dst), .in = {INPUT(dst), INPUT(src)}, .alpha = 1);
}

CuStatus cu_div_elements(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_quotient, .dst = INPUT(dst), .in = {INPUT(src), INPUT(dst)});
}

CuStatus cu_invert_elements(const CuMatrix *x) {
  PUBLIC_CALL();
  return MAP(FORMULA_invert, .dst = INPUT(x), .in = {INPUT(x)});
}

CuStatus cu_max_elements(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_max, .dst = INPUT(dst), .in = {INPUT(dst), INPUT(src)});
}

CuStatus cu_min_elements(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_min, .dst = INPUT(dst), .in = {INPUT(dst), INPUT(src)});
}

CuStatus cu_equal_element_mask(const CuMatrix *mask, const CuMatrix *a, const CuMatrix *b) {
  PUBLIC_CALL();
  return MAP(FORMULA_equal, .dst = INPUT(mask), .in = {INPUT(a), INPUT(b)});
}

CuStatus cu_pow(const CuMatrix *dst, const CuMatrix *src, double power) {
  PUBLIC_CALL();
  return raise_to(INPUT(dst), INPUT(src), power);
}

CuStatus cu_apply_pow(const CuMatrix *x, double power) {
  PUBLIC_CALL();
  return raise_to(INPUT(x), INPUT(x), power);
}

CuStatus cu_exp(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_exp, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_apply_exp(const CuMatrix *x) {
  PUBLIC_CALL();
  return MAP(FORMULA_exp, .dst = INPUT(x), .in = {INPUT(x)});
}

CuStatus cu_log(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_log, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_apply_log(const CuMatrix *x) {
  PUBLIC_CALL();
  return MAP(FORMULA_log, .dst = INPUT(x), .in = {INPUT(x)});
}

CuStatus cu_abs(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_abs, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_apply_abs(const CuMatrix *x) {
  PUBLIC_CALL();
  return MAP(FORMULA_abs, .dst = INPUT(x), .in = {INPUT(x)});
}

CuStatus cu_floor(const CuMatrix *dst, const CuMatrix *src, double limit) {
  PUBLIC_CALL();
  TRY(check_limit(limit));
  return MAP(FORMULA_floor, .dst = INPUT(dst), .in = {INPUT(src)}, .alpha = limit);
}

CuStatus cu_apply_floor(const CuMatrix *x, double limit) {
  PUBLIC_CALL();
  TRY(check_limit(limit));
  return MAP(FORMULA_floor, .dst = INPUT(x), .in = {INPUT(x)}, .alpha = limit);
}

CuStatus cu_ceiling(const CuMatrix *dst, const CuMatrix *src, double limit) {
  PUBLIC_CALL();
  TRY(check_limit(limit));
  return MAP(FORMULA_ceiling, .dst = INPUT(dst), .in = {INPUT(src)}, .alpha = limit);
}

CuStatus cu_apply_ceiling(const CuMatrix *x, double limit) {
  PUBLIC_CALL();
  TRY(check_limit(limit));
  return MAP(FORMULA_ceiling, .dst = INPUT(x), .in = {INPUT(x)}, .alpha = limit);
}

CuStatus cu_heaviside(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_heaviside, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_apply_heaviside(const CuMatrix *x) {
  PUBLIC_CALL();
  return MAP(FORMULA_heaviside, .dst = INPUT(x), .in = {INPUT(x)});
}

CuStatus cu_sigmoid(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_sigmoid, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_tanh(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_tanh, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_soft_hinge(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_soft_hinge, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_expm1(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_expm1, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_log1p(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_log1p, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_sin(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_sin, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_cos(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_cos, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_lgamma(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_lgamma, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_normal_cdf(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_normal_cdf, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_normal_quantile(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return MAP(FORMULA_normal_quantile, .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_round(const CuMatrix *dst, const CuMatrix *src, CuRounding rounding) {
  PUBLIC_CALL();
  static const Formula formulas[] = {[CUMATRIX_TO_NEAREST] = FORMULA_round_to_nearest,
                                     [CUMATRIX_DOWNWARD] = FORMULA_round_down,
                                     [CUMATRIX_UPWARD] = FORMULA_round_up,
                                     [CUMATRIX_TOWARD_ZERO] = FORMULA_round_toward_zero};
  REQUIRE((unsigned)rounding < COUNT_OF(formulas), "rounding is %d, which is no CuRounding",
          (int)rounding);
  return MAP(formulas[rounding], .dst = INPUT(dst), .in = {INPUT(src)});
}

CuStatus cu_diff_sigmoid(const CuMatrix *dst, const CuMatrix *value, const CuMatrix *diff) {
  PUBLIC_CALL();
  return MAP(FORMULA_diff_sigmoid, .dst = INPUT(dst), .in = {INPUT(value), INPUT(diff)});
}

CuStatus cu_diff_tanh(const CuMatrix *dst, const CuMatrix *value, const CuMatrix *diff) {
  PUBLIC_CALL();
  return MAP(FORMULA_diff_tanh, .dst = INPUT(dst), .in = {INPUT(value), INPUT(diff)});
}

CuStatus cu_add_vec_to_rows(const CuMatrix *dst, double alpha, const CuMatrix *v, double beta) {
  PUBLIC_CALL();
  return blend(dst, alpha, (Input){v, "v", ON_EACH_ROW}, beta);
}

CuStatus cu_add_vec_to_cols(const CuMatrix *dst, double alpha, const CuMatrix *v, double beta) {
  PUBLIC_CALL();
  return blend(dst, alpha, (Input){v, "v", ON_EACH_COLUMN}, beta);
}

CuStatus cu_mul_rows_vec(const CuMatrix *dst, const CuMatrix *v) {
  PUBLIC_CALL();
  return MAP(FORMULA_product, .dst = INPUT(dst), .in = {{v, "v", ON_EACH_COLUMN}, INPUT(dst)},
             .alpha = 1);
}

CuStatus cu_mul_cols_vec(const CuMatrix *dst, const CuMatrix *v) {
  PUBLIC_CALL();
  return MAP(FORMULA_product, .dst = INPUT(dst), .in = {{v, "v", ON_EACH_ROW}, INPUT(dst)},
             .alpha = 1);
}

CuStatus cu_div_rows_vec(const CuMatrix *dst, const CuMatrix *v) {
  PUBLIC_CALL();
  return MAP(FORMULA_quotient, .dst = INPUT(dst), .in = {{v, "v", ON_EACH_COLUMN}, INPUT(dst)});
}

CuStatus cu_div_cols_vec(const CuMatrix *dst, const CuMatrix *v) {
  PUBLIC_CALL();
  return MAP(FORMULA_quotient, .dst = INPUT(dst), .in = {{v, "v", ON_EACH_ROW}, INPUT(dst)});
}
