/* Element-wise operations and broadcasts, on float or double.

   All arguments have one type and lie on one device. Shapes must match, but one row matches one
   column of the same length. An input may be the destination itself, but may not otherwise overlap
   it. Scalars are rounded to the matrix's type. Where beta is 0, the destination is not read. */
#ifndef CUMATRIX_ELEMENTWISE_H
#define CUMATRIX_ELEMENTWISE_H

#include <cumatrix/matrix.h>

/* x += value; x *= value. These two take int32 too: they work in double and convert as cu_copy. */
CUMATRIX_API CuStatus cu_add(const CuMatrix *x, double value);
CUMATRIX_API CuStatus cu_scale(const CuMatrix *x, double value);

/* Element i of x, counting row by row, = start + i step. x is of any type. A real value is computed
   in double; an integer is exact, and must fit. */
CUMATRIX_API CuStatus cu_ramp(const CuMatrix *x, double start, double step);

/* dst += alpha src, or its transpose. */
CUMATRIX_API CuStatus cu_add_mat(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                 CuTranspose trans);

/* dst = alpha src + beta dst */
CUMATRIX_API CuStatus cu_add_vec(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                 double beta);

/* dst = alpha a b + beta dst */
CUMATRIX_API CuStatus cu_add_mat_mat_elements(const CuMatrix *dst, double alpha, const CuMatrix *a,
                                              const CuMatrix *b, double beta);

/* dst *= src; dst /= src; x = 1 / x */
CUMATRIX_API CuStatus cu_mul_elements(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_div_elements(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_invert_elements(const CuMatrix *x);

/* dst = the larger, or smaller, of dst and src; NaN if either is. */
CUMATRIX_API CuStatus cu_max_elements(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_min_elements(const CuMatrix *dst, const CuMatrix *src);

/* mask = 1 where a equals b, and 0 elsewhere. */
CUMATRIX_API CuStatus cu_equal_element_mask(const CuMatrix *mask, const CuMatrix *a,
                                            const CuMatrix *b);

/* Functions: dst = f(src). Some also have the form "apply", x = f(x). */

/* Special cases are those of C's pow, exp and log. */
CUMATRIX_API CuStatus cu_pow(const CuMatrix *dst, const CuMatrix *src, double power);
CUMATRIX_API CuStatus cu_apply_pow(const CuMatrix *x, double power);
CUMATRIX_API CuStatus cu_exp(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_apply_exp(const CuMatrix *x);
CUMATRIX_API CuStatus cu_log(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_apply_log(const CuMatrix *x);
CUMATRIX_API CuStatus cu_abs(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_apply_abs(const CuMatrix *x);

/* Raises what is below a limit, or lowers what is above it; NaN stays. A floor of 0 is ReLU. */
CUMATRIX_API CuStatus cu_floor(const CuMatrix *dst, const CuMatrix *src, double limit);
CUMATRIX_API CuStatus cu_apply_floor(const CuMatrix *x, double limit);
CUMATRIX_API CuStatus cu_ceiling(const CuMatrix *dst, const CuMatrix *src, double limit);
CUMATRIX_API CuStatus cu_apply_ceiling(const CuMatrix *x, double limit);

/* 1 where the element is above 0, and 0 elsewhere, NaN included. */
CUMATRIX_API CuStatus cu_heaviside(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_apply_heaviside(const CuMatrix *x);

/* dst = 1 / (1 + e^-src); dst = tanh src; dst = log(1 + e^src) */
CUMATRIX_API CuStatus cu_sigmoid(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_tanh(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_soft_hinge(const CuMatrix *dst, const CuMatrix *src);

/* As C's functions, with their special cases. */
CUMATRIX_API CuStatus cu_expm1(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_log1p(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_sin(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_cos(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_lgamma(const CuMatrix *dst, const CuMatrix *src);

/* The standard Gaussian's CDF, and its inverse. Both keep their digits in the lower tail. */
CUMATRIX_API CuStatus cu_normal_cdf(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_normal_quantile(const CuMatrix *dst, const CuMatrix *src);

/* As C's rint, floor, ceil and trunc: a tie goes to the even integer. */
typedef enum CuRounding {
  CUMATRIX_TO_NEAREST,
  CUMATRIX_DOWNWARD,
  CUMATRIX_UPWARD,
  CUMATRIX_TOWARD_ZERO
} CuRounding;

/* dst = src rounded to an integer, in the same type. */
CUMATRIX_API CuStatus cu_round(const CuMatrix *dst, const CuMatrix *src, CuRounding rounding);

/* Backward passes, from the forward pass's output `value` and the derivative `diff` at it:
   dst = diff value (1 - value); dst = diff (1 - value^2) */
CUMATRIX_API CuStatus cu_diff_sigmoid(const CuMatrix *dst, const CuMatrix *value,
                                      const CuMatrix *diff);
CUMATRIX_API CuStatus cu_diff_tanh(const CuMatrix *dst, const CuMatrix *value,
                                   const CuMatrix *diff);

/* Broadcasts. A v of one element, such as cu_sum_into leaves, serves all of dst. */

/* Each row of dst = alpha v + beta itself; and so for each column. */
CUMATRIX_API CuStatus cu_add_vec_to_rows(const CuMatrix *dst, double alpha, const CuMatrix *v,
                                         double beta);
CUMATRIX_API CuStatus cu_add_vec_to_cols(const CuMatrix *dst, double alpha, const CuMatrix *v,
                                         double beta);

/* Multiplies, or divides, row r of dst by v[r]; and so for columns. */
CUMATRIX_API CuStatus cu_mul_rows_vec(const CuMatrix *dst, const CuMatrix *v);
CUMATRIX_API CuStatus cu_mul_cols_vec(const CuMatrix *dst, const CuMatrix *v);
CUMATRIX_API CuStatus cu_div_rows_vec(const CuMatrix *dst, const CuMatrix *v);
CUMATRIX_API CuStatus cu_div_cols_vec(const CuMatrix *dst, const CuMatrix *v);

#ifndef CUMATRIX_NO_GENERICS
#define cu_add(x, value) cu_add(CUMATRIX_ANY(x), value)
#define cu_scale(x, value) cu_scale(CUMATRIX_ANY(x), value)
#define cu_ramp(x, start, step) cu_ramp(CUMATRIX_ANY(x), start, step)
#define cu_add_mat(dst, alpha, src, trans)                                                         \
  cu_add_mat(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), trans)
#define cu_add_vec(dst, alpha, src, beta)                                                          \
  cu_add_vec(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), beta)
#define cu_add_mat_mat_elements(dst, alpha, a, b, beta)                                            \
  cu_add_mat_mat_elements(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(a), CUMATRIX_ANY(b), beta)
#define cu_mul_elements(dst, src) cu_mul_elements(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_div_elements(dst, src) cu_div_elements(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_invert_elements(x) cu_invert_elements(CUMATRIX_ANY(x))
#define cu_max_elements(dst, src) cu_max_elements(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_min_elements(dst, src) cu_min_elements(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_equal_element_mask(mask, a, b)                                                          \
  cu_equal_element_mask(CUMATRIX_ANY(mask), CUMATRIX_ANY(a), CUMATRIX_ANY(b))
#define cu_pow(dst, src, power) cu_pow(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), power)
#define cu_apply_pow(x, power) cu_apply_pow(CUMATRIX_ANY(x), power)
#define cu_exp(dst, src) cu_exp(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_apply_exp(x) cu_apply_exp(CUMATRIX_ANY(x))
#define cu_log(dst, src) cu_log(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_apply_log(x) cu_apply_log(CUMATRIX_ANY(x))
#define cu_abs(dst, src) cu_abs(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_apply_abs(x) cu_apply_abs(CUMATRIX_ANY(x))
#define cu_floor(dst, src, limit) cu_floor(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), limit)
#define cu_apply_floor(x, limit) cu_apply_floor(CUMATRIX_ANY(x), limit)
#define cu_ceiling(dst, src, limit) cu_ceiling(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), limit)
#define cu_apply_ceiling(x, limit) cu_apply_ceiling(CUMATRIX_ANY(x), limit)
#define cu_heaviside(dst, src) cu_heaviside(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_apply_heaviside(x) cu_apply_heaviside(CUMATRIX_ANY(x))
#define cu_sigmoid(dst, src) cu_sigmoid(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_tanh(dst, src) cu_tanh(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_soft_hinge(dst, src) cu_soft_hinge(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_expm1(dst, src) cu_expm1(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_log1p(dst, src) cu_log1p(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_sin(dst, src) cu_sin(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_cos(dst, src) cu_cos(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_lgamma(dst, src) cu_lgamma(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_normal_cdf(dst, src) cu_normal_cdf(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_normal_quantile(dst, src) cu_normal_quantile(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_round(dst, src, rounding) cu_round(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), rounding)
#define cu_diff_sigmoid(dst, value, diff)                                                          \
  cu_diff_sigmoid(CUMATRIX_ANY(dst), CUMATRIX_ANY(value), CUMATRIX_ANY(diff))
#define cu_diff_tanh(dst, value, diff)                                                             \
  cu_diff_tanh(CUMATRIX_ANY(dst), CUMATRIX_ANY(value), CUMATRIX_ANY(diff))
#define cu_add_vec_to_rows(dst, alpha, v, beta)                                                    \
  cu_add_vec_to_rows(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(v), beta)
#define cu_add_vec_to_cols(dst, alpha, v, beta)                                                    \
  cu_add_vec_to_cols(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(v), beta)
#define cu_mul_rows_vec(dst, v) cu_mul_rows_vec(CUMATRIX_ANY(dst), CUMATRIX_ANY(v))
#define cu_mul_cols_vec(dst, v) cu_mul_cols_vec(CUMATRIX_ANY(dst), CUMATRIX_ANY(v))
#define cu_div_rows_vec(dst, v) cu_div_rows_vec(CUMATRIX_ANY(dst), CUMATRIX_ANY(v))
#define cu_div_cols_vec(dst, v) cu_div_cols_vec(CUMATRIX_ANY(dst), CUMATRIX_ANY(v))
#endif

#endif
