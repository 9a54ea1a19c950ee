#include "speed-tests/operations.h"

static CuStatus copy_and_factor(Operands *o) {
  must(cu_copy(&o->c, &o->covariance));
  return cu_cholesky(&o->c);
}

static CuStatus copy_and_solve(Operands *o) {
  must(cu_copy(&o->c, &o->a));
  return cu_triangular_solve(&o->c, CUMATRIX_RIGHT, &o->covariance, CUMATRIX_TRANS);
}

static CuStatus fill_multiply_sum(Operands *o) {
  must(cu_rand_gaussian(&o->rng, &o->a, 0, 1));
  must(cu_add_mat_mat(&o->c, 1, &o->a, CUMATRIX_NO_TRANS, &o->b, CUMATRIX_TRANS, 0));
  return cu_sum(&o->c, &o->number);
}

/* Each row gives a name, the fields of Operation that apply, and the call. */
// clang-format off
#define MEMORY_BOUND(X)                                                                            \
  X(set,                  1, 0, 0, cu_set(c, 1))                                                   \
  X(copy,                 2, 0, 0, cu_copy(c, a))                                                  \
  X(copy_transposed,      2, 0, 0, cu_copy_from_mat(c, &o->transposed, CUMATRIX_TRANS))            \
  X(copy_rows,            2, 1, 0, cu_copy_rows(c, a, &o->rows.shuffle))                           \
  X(copy_cols,            2, 0, 1, cu_copy_cols(c, a, &o->cols.shuffle))                           \
  X(add_rows,             3, 1, 0, cu_add_rows(c, 1, a, &o->rows.shuffle))                         \
  X(add_cols,             3, 0, 1, cu_add_cols(c, a, &o->cols.shuffle))                            \
  X(copy_rows_from_vec,   1, 0, 1, cu_copy_rows_from_vec(c, &o->cols.ones))                        \
  X(copy_cols_from_vec,   1, 1, 0, cu_copy_cols_from_vec(c, &o->rows.ones))                        \
  X(add,                  2, 0, 0, cu_add(c, 0.5))                                                 \
  X(scale,                2, 0, 0, cu_scale(c, -1))                                                \
  X(add_mat,              3, 0, 0, cu_add_mat(c, 0.5, a, CUMATRIX_NO_TRANS))                       \
  X(add_mat_transposed,   3, 0, 0, cu_add_mat(c, 0.5, &o->transposed, CUMATRIX_TRANS))             \
  X(add_vec,              3, 0, 0, cu_add_vec(c, 0.5, a, 0.5))                                     \
  X(add_mat_mat_elements, 4, 0, 0, cu_add_mat_mat_elements(c, 0.5, a, b, 0.5))                     \
  X(mul_elements,         3, 0, 0, cu_mul_elements(c, b))                                          \
  X(div_elements,         3, 0, 0, cu_div_elements(c, b))                                          \
  X(invert_elements,      2, 0, 0, cu_invert_elements(c))                                          \
  X(max_elements,         3, 0, 0, cu_max_elements(c, a))                                          \
  X(min_elements,         3, 0, 0, cu_min_elements(c, a))                                          \
  X(equal_element_mask,   3, 0, 0, cu_equal_element_mask(c, a, b))                                 \
  X(pow_2,                2, 0, 0, cu_pow(c, a, 2))                                                \
  X(pow_general,          2, 0, 0, cu_pow(c, a, 1.7))                                              \
  X(exp,                  2, 0, 0, cu_exp(c, a))                                                   \
  X(log,                  2, 0, 0, cu_log(c, a))                                                   \
  X(abs,                  2, 0, 0, cu_abs(c, a))                                                   \
  X(floor,                2, 0, 0, cu_floor(c, a, 1))                                              \
  X(ceiling,              2, 0, 0, cu_ceiling(c, a, 1))                                            \
  X(heaviside,            2, 0, 0, cu_heaviside(c, a))                                             \
  X(sigmoid,              2, 0, 0, cu_sigmoid(c, a))                                               \
  X(tanh,                 2, 0, 0, cu_tanh(c, a))                                                  \
  X(soft_hinge,           2, 0, 0, cu_soft_hinge(c, a))                                            \
  X(expm1,                2, 0, 0, cu_expm1(c, a))                                                 \
  X(log1p,                2, 0, 0, cu_log1p(c, a))                                                 \
  X(sin,                  2, 0, 0, cu_sin(c, a))                                                   \
  X(cos,                  2, 0, 0, cu_cos(c, a))                                                   \
  X(lgamma,               2, 0, 0, cu_lgamma(c, a))                                                \
  X(normal_cdf,           2, 0, 0, cu_normal_cdf(c, a))                                            \
  X(normal_quantile,      2, 0, 0, cu_normal_quantile(c, &o->probabilities))                       \
  X(round,                2, 0, 0, cu_round(c, a, CUMATRIX_TO_NEAREST))                            \
  X(compare,              2, 0, 0, cu_compare(&o->mask, a, CUMATRIX_LESS, b))                      \
  X(compare_number,       1, 0, 0, cu_compare_number(&o->mask, a, CUMATRIX_LESS, 1))               \
  X(select,               3, 0, 0, cu_select(c, &o->mask, a, b))                                   \
  X(ramp,                 1, 0, 0, cu_ramp(c, 0, 1))                                               \
  X(diff_sigmoid,         3, 0, 0, cu_diff_sigmoid(c, a, b))                                       \
  X(diff_tanh,            3, 0, 0, cu_diff_tanh(c, a, b))                                          \
  X(add_vec_to_rows,      2, 0, 1, cu_add_vec_to_rows(c, 0.5, &o->cols.ones, 1))                   \
  X(add_vec_to_cols,      2, 1, 0, cu_add_vec_to_cols(c, 0.5, &o->rows.ones, 1))                   \
  X(mul_rows_vec,         2, 1, 0, cu_mul_rows_vec(c, &o->rows.ones))                              \
  X(mul_cols_vec,         2, 0, 1, cu_mul_cols_vec(c, &o->cols.ones))                              \
  X(div_rows_vec,         2, 1, 0, cu_div_rows_vec(c, &o->rows.ones))                              \
  X(div_cols_vec,         2, 0, 1, cu_div_cols_vec(c, &o->cols.ones))                              \
  X(sum,                  1, 0, 0, cu_sum(a, &o->number))                                          \
  X(moments,              1, 0, 0, cu_moments(a, &o->moments))                                     \
  X(min,                  1, 0, 0, cu_min(a, &o->number, &o->position))                            \
  X(max,                  1, 0, 0, cu_max(a, &o->number, &o->position))                            \
  X(norm_1,               1, 0, 0, cu_norm(a, 1, &o->number))                                      \
  X(frobenius_norm,       1, 0, 0, cu_frobenius_norm(a, &o->number))                               \
  X(dot,                  2, 0, 0, cu_dot(a, b, &o->number))                                       \
  X(trace_mat_mat,        2, 0, 0, cu_trace_mat_mat(c, &o->transposed, CUMATRIX_NO_TRANS, &o->number)) \
  X(approx_equal,         2, 0, 0, cu_approx_equal(a, b, 0.01, &o->truth))                         \
  X(add_row_sum_mat,      1, 0, 1, cu_add_row_sum_mat(&o->cols.result, 1, a, 0))                   \
  X(add_col_sum_mat,      1, 1, 0, cu_add_col_sum_mat(&o->rows.result, 1, a, 0))                   \
  X(add_diag_mat2,        1, 1, 0, cu_add_diag_mat2(&o->rows.result, 1, a, CUMATRIX_NO_TRANS, 0))  \
  X(add_diag_mat_mat,     2, 1, 0, cu_add_diag_mat_mat(&o->rows.result, 1, a, CUMATRIX_NO_TRANS, c, CUMATRIX_TRANS, 0)) \
  X(mean_var_per_row,     1, 1, 0, cu_mean_var_per_row(NULL, &o->rows.result, a))                  \
  X(mean_var_per_col,     1, 0, 1, cu_mean_var_per_col(NULL, &o->cols.result, a))                  \
  X(min_per_row,          1, 2, 0, cu_min_per_row(&o->rows.result, &o->rows.index, a))             \
  X(min_per_col,          1, 0, 2, cu_min_per_col(&o->cols.result, &o->cols.index, a))             \
  X(max_per_row,          1, 2, 0, cu_max_per_row(&o->rows.result, &o->rows.index, a))             \
  X(max_per_col,          1, 0, 2, cu_max_per_col(&o->cols.result, &o->cols.index, a))             \
  X(norm_per_row,         1, 1, 0, cu_norm_per_row(&o->rows.result, a, 2))                         \
  X(norm_per_col,         1, 0, 1, cu_norm_per_col(&o->cols.result, a, 2))                         \
  X(softmax_per_row,      2, 0, 0, cu_softmax_per_row(c, a))                                       \
  X(log_softmax_per_row,  2, 0, 0, cu_log_softmax_per_row(c, a))                                   \
  X(diff_softmax_per_row, 3, 0, 0, cu_diff_softmax_per_row(c, a, b))                               \
  X(diff_log_softmax_per_row, 3, 0, 0, cu_diff_log_softmax_per_row(c, a, b))                       \
  X(log_sum_exp_per_row,  1, 1, 0, cu_log_sum_exp_per_row(&o->rows.result, a))                     \
  X(cumsum_per_row,       2, 0, 0, cu_cumsum_per_row(c, a))                                        \
  X(add_mat_vec,          1, 1, 1, cu_add_mat_vec(&o->rows.result, 1, a, CUMATRIX_NO_TRANS, &o->cols.ones, 0)) \
  X(add_mat_vec_transposed, 1, 1, 1, cu_add_mat_vec(&o->cols.result, 1, a, CUMATRIX_TRANS, &o->rows.ones, 0)) \
  X(add_vec_vec,          2, 1, 1, cu_add_vec_vec(c, 0.5, &o->rows.ones, &o->cols.ones))           \
  X(swap_elements,        4, 0, 0, cu_swap_elements(c, a))

#define COMPUTE_BOUND(X)                                                                           \
  X(add_mat_mat,          1,       false, cu_add_mat_mat(c, 1, a, CUMATRIX_NO_TRANS, b, CUMATRIX_TRANS, 0)) \
  X(sym_add_mat2,         1.0 / 2, true,  cu_sym_add_mat2(c, 1, b, CUMATRIX_NO_TRANS, 0))          \
  X(cholesky,             1.0 / 6, true,  copy_and_factor(o))                                      \
  X(triangular_solve,     1.0 / 2, true,  copy_and_solve(o))                                       \
  X(correlated_gaussian,  1,       false, cu_rand_correlated_gaussian(&o->rng, c, NULL, b))        \
  X(pairwise_sqeuclidean, 1,       false, cu_pairwise(c, a, b, CUMATRIX_SQEUCLIDEAN))              \
  X(pairwise_euclidean,   1,       false, cu_pairwise(c, a, b, CUMATRIX_EUCLIDEAN))                \
  X(pairwise_l1,          1,       false, cu_pairwise(c, a, b, CUMATRIX_L1))                       \
  X(pairwise_max,         1,       false, cu_pairwise(c, a, b, CUMATRIX_MAX))                      \
  X(nearest_rows,         1,       false, cu_nearest_rows(NULL, &o->rows.index, a, b, CUMATRIX_SQEUCLIDEAN)) \
  X(fill_multiply_sum,    1,       false, fill_multiply_sum(o))
// clang-format on

#define DEFINE_WORK(name, call)                                                                    \
  static void run_##name(void *operands) {                                                         \
    Operands *o = operands;                                                                        \
    __attribute__((unused)) const CuMatrix *c = &o->c, *a = &o->a, *b = &o->b;                     \
    must(call);                                                                                    \
  }
#define MEMORY_WORK(name, matrices, row_vectors, col_vectors, call) DEFINE_WORK(name, call)
#define COMPUTE_WORK(name, terms, needs_square, call) DEFINE_WORK(name, call)
MEMORY_BOUND(MEMORY_WORK)
COMPUTE_BOUND(COMPUTE_WORK)

#define MEMORY_ROW(name, matrices, row_vectors, col_vectors, call)                                 \
  {#name, run_##name, 0, matrices, row_vectors, col_vectors, false},
#define COMPUTE_ROW(name, terms, needs_square, call)                                               \
  {#name, run_##name, terms, 0, 0, 0, needs_square},
const Operation operations[] = {MEMORY_BOUND(MEMORY_ROW) COMPUTE_BOUND(COMPUTE_ROW){.name = NULL}};

CuStatus new_view(CuMatrix *view, CuMatrix *storage, const Shape *shape, CuType type) {
  int64_t stride = shape->cols + shape->gap, count = shape->offset + shape->rows * stride;
  CuStatus status = cu_matrix_init(storage, 1, count, type, CUMATRIX_PACKED);
  if (status == CUMATRIX_OK)
    *view = cu_matrix_wrap((char *)storage->data + (size_t)shape->offset * cu_type_size(type),
                           shape->rows, shape->cols, stride, type, storage->device);
  return status;
}

/* Does nothing after a failure. */
static CuMatrix add_matrix(Operands *o, int64_t rows, int64_t cols, CuType type, double lo,
                           double hi) {
  CuMatrix m = {0};
  Shape shape = {rows, cols, 0, o->shape.gap, o->shape.offset};
  if (o->status == CUMATRIX_OK)
    o->status = new_view(&m, &o->storage[o->storage_count++], &shape, type);
  if (o->status == CUMATRIX_OK)
    must(type == CUMATRIX_INT32 || type == CUMATRIX_UINT8
             ? cu_rand_integers(&o->rng, &m, (int64_t)lo, (int64_t)hi)
         : lo == hi ? cu_set(&m, lo)
                    : cu_rand_uniform(&o->rng, &m, lo, hi));
  return m;
}

static AxisVectors add_axis(Operands *o, int64_t dim, CuType type) {
  CuVector vectors[4];
  for (int i = 0; i < 4; i++) {
    CuMatrix row = i < 2 ? add_matrix(o, 1, dim, type, 1, 1)
                         : add_matrix(o, 1, dim, CUMATRIX_INT32, 0, (double)dim);
    vectors[i] = cu_matrix_row(&row, 0);
  }
  return (AxisVectors){vectors[0], vectors[1], vectors[2], vectors[3]};
}

CuStatus operands_init(Operands *o, const Shape *shape, CuType type) {
  int64_t rows = shape->rows, cols = shape->cols, depth = shape->depth;
  *o = (Operands){.rng = cu_rand_seed(1), .shape = *shape};
  o->rows = add_axis(o, rows, type);
  o->cols = add_axis(o, cols, type);
  o->c = add_matrix(o, rows, cols, type, 0.5, 2);
  o->a = depth ? add_matrix(o, rows, depth, type, -1, 1) : add_matrix(o, rows, cols, type, 0.5, 2);
  o->b = depth ? add_matrix(o, cols, depth, type, -1, 1)
               : add_matrix(o, rows, cols, type, 0.9999, 1.0001);
  if (!depth) {
    o->transposed = add_matrix(o, shape->cols, shape->rows, type, 0.5, 2);
    o->probabilities = add_matrix(o, rows, cols, type, 0, 1);
    o->mask = add_matrix(o, rows, cols, CUMATRIX_UINT8, 0, 2);
  }
  if (rows == cols && cols == depth)
    o->covariance = add_matrix(o, depth, depth, type, -1, 1);
  CuVector diagonal = cu_matrix_diag(&o->covariance);
  return o->covariance.data ? cu_set(&diagonal, (double)depth) : o->status;
}

void operands_reset(Operands *o) {
  o->rng = cu_rand_seed(2);
  must(cu_rand_uniform(&o->rng, &o->c, 0.5, 2));
  if (!o->shape.depth)
    must(cu_rand_uniform(&o->rng, &o->a, 0.5, 2));
}

void operands_free(Operands *o) {
  while (o->storage_count > 0)
    cu_matrix_free(&o->storage[--o->storage_count]);
}
