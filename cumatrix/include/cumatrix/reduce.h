/* Reductions of a whole view, of each row or of each column; softmax; cumulative sums.

   Sums accumulate in double. A NaN among the elements makes the result NaN. An extreme's index is
   that of the first NaN, or else of the first of the equal extremes. */
#ifndef CUMATRIX_REDUCE_H
#define CUMATRIX_REDUCE_H

#include <cumatrix/matrix.h>

/* Over a whole view of float, double or int32; for sums and moments, of any type. These wait for
   the GPU, and give a result on the host whose bits depend on the elements alone. */

/* With a count of 0, the other fields are NaN. */
typedef struct CuMoments {
  int64_t count;
  double mean;
  double stddev; /* over count, not count - 1 */
  double min, max;
} CuMoments;

CUMATRIX_API CuStatus cu_sum(const CuMatrix *x, double *total);
CUMATRIX_API CuStatus cu_moments(const CuMatrix *x, CuMoments *moments);

/* The moments of two samples taken together. A zeroed struct is an empty sample. */
CUMATRIX_API CuMoments cu_moments_merge(CuMoments a, CuMoments b);

/* The index is row * cols + col. Either result may be NULL. x cannot be empty. */
CUMATRIX_API CuStatus cu_min(const CuMatrix *x, double *value, int64_t *index);
CUMATRIX_API CuStatus cu_max(const CuMatrix *x, double *value, int64_t *index);

/* (sum of |x|^p)^(1/p), for p > 0. INFINITY gives the largest |x|, and 0 counts the non-zeros. */
CUMATRIX_API CuStatus cu_norm(const CuMatrix *x, double p, double *norm);
CUMATRIX_API CuStatus cu_frobenius_norm(const CuMatrix *x, double *norm);

/* The sum of a(r, c) * b(r, c). One row matches one column of the same length. */
CUMATRIX_API CuStatus cu_dot(const CuMatrix *a, const CuMatrix *b, double *dot);

/* The trace of a * b, or of a * b^T. */
CUMATRIX_API CuStatus cu_trace_mat_mat(const CuMatrix *a, const CuMatrix *b, CuTranspose b_trans,
                                       double *trace);

/* Whether |a - b| <= tolerance * |a| in the Frobenius norm. Shapes match as in cu_dot. */
CUMATRIX_API CuStatus cu_approx_equal(const CuMatrix *a, const CuMatrix *b, double tolerance,
                                      bool *equal);

/* The same results with the same bits, but left on the input's device, so that nothing waits. Each
   goes to a float or double vector of one element, which does not overlap the input. `moments` has
   four: the mean, stddev, min and max. `index` is int32 or int64, and `equal` becomes 1 or 0. */
CUMATRIX_API CuStatus cu_sum_into(const CuVector *total, const CuMatrix *x);
CUMATRIX_API CuStatus cu_moments_into(const CuVector *moments, const CuMatrix *x);
CUMATRIX_API CuStatus cu_min_into(const CuVector *value, const CuVector *index, const CuMatrix *x);
CUMATRIX_API CuStatus cu_max_into(const CuVector *value, const CuVector *index, const CuMatrix *x);
CUMATRIX_API CuStatus cu_norm_into(const CuVector *norm, const CuMatrix *x, double p);
CUMATRIX_API CuStatus cu_dot_into(const CuVector *dot, const CuMatrix *a, const CuMatrix *b);
CUMATRIX_API CuStatus cu_trace_mat_mat_into(const CuVector *trace, const CuMatrix *a,
                                            const CuMatrix *b, CuTranspose b_trans);
CUMATRIX_API CuStatus cu_approx_equal_into(const CuVector *equal, const CuMatrix *a,
                                           const CuMatrix *b, double tolerance);

/* Over each row or column of m, which is float, double or int32. Results stay on m's device, in
   float or double vectors that do not overlap m. A beta of 0 overwrites v, even NaN. */

/* v = alpha * (the sum of m's rows) + beta * v: one entry a column. */
CUMATRIX_API CuStatus cu_add_row_sum_mat(const CuVector *v, double alpha, const CuMatrix *m,
                                         double beta);

/* v = alpha * (the sum of m's columns) + beta * v: one entry a row. */
CUMATRIX_API CuStatus cu_add_col_sum_mat(const CuVector *v, double alpha, const CuMatrix *m,
                                         double beta);

/* v = alpha * diag(m * m^T) + beta * v, or with diag(m^T * m): sums of squares. */
CUMATRIX_API CuStatus cu_add_diag_mat2(const CuVector *v, double alpha, const CuMatrix *m,
                                       CuTranspose trans, double beta);

/* v = alpha * diag(a * b) + beta * v, with either factor transposed. */
CUMATRIX_API CuStatus cu_add_diag_mat_mat(const CuVector *v, double alpha, const CuMatrix *a,
                                          CuTranspose a_trans, const CuMatrix *b,
                                          CuTranspose b_trans, double beta);

/* The variance is over n, not n - 1. Either result may be NULL. */
CUMATRIX_API CuStatus cu_mean_var_per_row(const CuVector *mean, const CuVector *variance,
                                          const CuMatrix *m);
CUMATRIX_API CuStatus cu_mean_var_per_col(const CuVector *mean, const CuVector *variance,
                                          const CuMatrix *m);

/* `index` is int32 or int64. `value` may be int32 if m is. Either may be NULL. */
CUMATRIX_API CuStatus cu_min_per_row(const CuVector *value, const CuVector *index,
                                     const CuMatrix *m);
CUMATRIX_API CuStatus cu_min_per_col(const CuVector *value, const CuVector *index,
                                     const CuMatrix *m);
CUMATRIX_API CuStatus cu_max_per_row(const CuVector *value, const CuVector *index,
                                     const CuMatrix *m);
CUMATRIX_API CuStatus cu_max_per_col(const CuVector *value, const CuVector *index,
                                     const CuMatrix *m);

/* Kaldi's name for cu_max_per_row(NULL, index, m). */
CUMATRIX_API CuStatus cu_find_row_max_id(const CuVector *index, const CuMatrix *m);

/* p is as in cu_norm. */
CUMATRIX_API CuStatus cu_norm_per_row(const CuVector *norm, const CuMatrix *m, double p);
CUMATRIX_API CuStatus cu_norm_per_col(const CuVector *norm, const CuMatrix *m, double p);

/* Along each row of src, which is float or double. dst has its shape and type, and may be src
   itself. A vector counts as one row: pass it to the calls without _per_row. */

/* dst = exp(src) / (the row's sum of exp(src)), and its logarithm. */
CUMATRIX_API CuStatus cu_softmax_per_row(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_log_softmax_per_row(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_softmax(const CuVector *dst, const CuVector *src);
CUMATRIX_API CuStatus cu_log_softmax(const CuVector *dst, const CuVector *src);

/* v = log(the row's sum of exp(src)) */
CUMATRIX_API CuStatus cu_log_sum_exp_per_row(const CuVector *v, const CuMatrix *src);
CUMATRIX_API CuStatus cu_log_sum_exp(const CuVector *src, double *result);
CUMATRIX_API CuStatus cu_log_sum_exp_into(const CuVector *result, const CuVector *src);

/* Backward passes, from the forward pass's output `value` and the derivative `diff` at it. dst may
   be either. dst = value (diff - the row's sum of value diff); dst = diff - exp(value) (the row's
   sum of diff) */
CUMATRIX_API CuStatus cu_diff_softmax_per_row(const CuMatrix *dst, const CuMatrix *value,
                                              const CuMatrix *diff);
CUMATRIX_API CuStatus cu_diff_log_softmax_per_row(const CuMatrix *dst, const CuMatrix *value,
                                                  const CuMatrix *diff);

/* Turns softmax's output into the cross-entropy's derivative at softmax's input: with p as
   dst(r, targets[r]), log_post[r] = log(max(p, 1e-20)) and then p -= 1. A target of -1 leaves its
   row alone, and gives 0. Bad targets and the _async form are as for reads in indexing.h. */
CUMATRIX_API CuStatus cu_diff_xent(const CuMatrix *dst, const CuMatrix *targets,
                                   const CuVector *log_post);
CUMATRIX_API CuStatus cu_diff_xent_async(const CuMatrix *dst, const CuMatrix *targets,
                                         const CuVector *log_post);

/* dst(r, c) = src(r, 0) + ... + src(r, c) */
CUMATRIX_API CuStatus cu_cumsum_per_row(const CuMatrix *dst, const CuMatrix *src);
CUMATRIX_API CuStatus cu_cumsum(const CuVector *dst, const CuVector *src);

#ifndef CUMATRIX_NO_GENERICS
#define cu_sum(x, total) cu_sum(CUMATRIX_ANY(x), total)
#define cu_moments(x, moments) cu_moments(CUMATRIX_ANY(x), moments)
#define cu_min(x, value, index) cu_min(CUMATRIX_ANY(x), value, index)
#define cu_max(x, value, index) cu_max(CUMATRIX_ANY(x), value, index)
#define cu_norm(x, p, norm) cu_norm(CUMATRIX_ANY(x), p, norm)
#define cu_frobenius_norm(x, norm) cu_frobenius_norm(CUMATRIX_ANY(x), norm)
#define cu_dot(a, b, dot) cu_dot(CUMATRIX_ANY(a), CUMATRIX_ANY(b), dot)
#define cu_approx_equal(a, b, tolerance, equal)                                                    \
  cu_approx_equal(CUMATRIX_ANY(a), CUMATRIX_ANY(b), tolerance, equal)
#define cu_diff_xent(dst, targets, log_post) cu_diff_xent(dst, CUMATRIX_ANY(targets), log_post)
#define cu_diff_xent_async(dst, targets, log_post)                                                 \
  cu_diff_xent_async(dst, CUMATRIX_ANY(targets), log_post)
#define cu_sum_into(total, x) cu_sum_into(total, CUMATRIX_ANY(x))
#define cu_moments_into(moments, x) cu_moments_into(moments, CUMATRIX_ANY(x))
#define cu_min_into(value, index, x) cu_min_into(value, index, CUMATRIX_ANY(x))
#define cu_max_into(value, index, x) cu_max_into(value, index, CUMATRIX_ANY(x))
#define cu_norm_into(norm, x, p) cu_norm_into(norm, CUMATRIX_ANY(x), p)
#define cu_dot_into(dot, a, b) cu_dot_into(dot, CUMATRIX_ANY(a), CUMATRIX_ANY(b))
#define cu_approx_equal_into(equal, a, b, tolerance)                                               \
  cu_approx_equal_into(equal, CUMATRIX_ANY(a), CUMATRIX_ANY(b), tolerance)
#endif

#endif
