/* Reductions of each row or each column to vectors on the matrix's device. */
#include "cumatrix/reduce/reduction.h"
#include <cumatrix/reduce.h>

static const char *line_name(Direction direction) {
  return direction == ROWS ? "row" : "column";
}

CuStatus check_apart(const CuVector *a, const char *a_name, const CuMatrix *b, const char *b_name) {
  CuMatrix column = cu_vector_as_matrix(a);
  REQUIRE(!views_overlap(&column, b), "%s overlaps %s", a_name, b_name);
  return CUMATRIX_OK;
}

/* Makes `v`, of any type, output number `result` of a reduction of `m`. */
static CuStatus attach_any(Reduction *job, int result, const CuVector *v, const char *name,
                           const CuMatrix *m, const char *m_name) {
  CuMatrix column;
  TRY(check_vector(v, name, &column));
  REQUIRE(job->direction != WHOLE || v->dim == 1, "%s has dimension %" PRId64 "; it needs 1", name,
          v->dim);
  REQUIRE(v->dim == job->lines,
          "%s has dimension %" PRId64 "; it needs %" PRId64 ", one entry for each %s of %s", name,
          v->dim, job->lines, line_name(job->direction), m_name);
  TRY(check_same_device(&column, name, m, m_name));
  TRY(check_apart(v, name, m, m_name));
  job->outputs[result] = (Output){v->data, v->stride, v->type, 1, 0};
  return CUMATRIX_OK;
}

CuStatus attach_real(Reduction *job, int result, const CuVector *v, const char *name,
                     const CuMatrix *m, const char *m_name) {
  TRY(attach_any(job, result, v, name, m, m_name));
  CuMatrix column = cu_vector_as_matrix(v);
  return check_real_matrix(&column, name);
}

static CuStatus check_pair_apart(const CuVector *a, const char *a_name, const CuVector *b,
                                 const char *b_name) {
  if (!a || !b)
    return CUMATRIX_OK;
  CuMatrix column = cu_vector_as_matrix(b);
  return check_apart(a, a_name, &column, b_name);
}

static CuStatus accumulate(Reduction *job, double alpha, double beta, int device) {
  job->outputs[0].alpha = alpha;
  job->outputs[0].beta = beta;
  return run_reduction(job, device);
}

static CuStatus add_lines(Reducer reducer, const CuVector *v, double alpha, const CuMatrix *m,
                          Direction direction, double beta) {
  TRY(check_basic_matrix(m, "m"));
  Reduction job = reduction_of(reducer, m, direction);
  TRY(attach_real(&job, 0, v, "v", m, "m"));
  return accumulate(&job, alpha, beta, m->device);
}

CuStatus cu_add_row_sum_mat(const CuVector *v, double alpha, const CuMatrix *m, double beta) {
  PUBLIC_CALL();
  return add_lines(REDUCE_SUM, v, alpha, m, COLUMNS, beta);
}

CuStatus cu_add_col_sum_mat(const CuVector *v, double alpha, const CuMatrix *m, double beta) {
  PUBLIC_CALL();
  return add_lines(REDUCE_SUM, v, alpha, m, ROWS, beta);
}

CuStatus cu_add_diag_mat2(const CuVector *v, double alpha, const CuMatrix *m, CuTranspose trans,
                          double beta) {
  PUBLIC_CALL();
  TRY(check_transpose(trans, "trans"));
  return add_lines(REDUCE_SQUARES, v, alpha, m, trans == CUMATRIX_TRANS ? COLUMNS : ROWS, beta);
}

CuStatus cu_add_diag_mat_mat(const CuVector *v, double alpha, const CuMatrix *a,
                             CuTranspose a_trans, const CuMatrix *b, CuTranspose b_trans,
                             double beta) {
  PUBLIC_CALL();
  TRY(check_basic_matrix(a, "a"));
  TRY(check_basic_matrix(b, "b"));
  TRY(check_transpose(a_trans, "a_trans"));
  TRY(check_transpose(b_trans, "b_trans"));
  TRY(check_same_type(a, "a", b, "b"));
  TRY(check_same_device(a, "a", b, "b"));
  Reduction job = reduction_of(REDUCE_PRODUCTS, a, a_trans == CUMATRIX_TRANS ? COLUMNS : ROWS);
  Reduction of_b = reduction_of(REDUCE_PRODUCTS, b, b_trans == CUMATRIX_TRANS ? ROWS : COLUMNS);
  REQUIRE(job.lines == of_b.lines && job.length == of_b.length,
          "the factors are %" PRId64 " x %" PRId64 " and %" PRId64 " x %" PRId64
          " after any transposing; their product must be square",
          job.lines, job.length, of_b.length, of_b.lines);
  TRY(attach_real(&job, 0, v, "v", a, "a"));
  TRY(check_apart(v, "v", b, "b"));
  job.y = of_b.x;
  if (job.direction == COLUMNS && of_b.direction == ROWS) {
    job.y = job.x;
    job.x = of_b.x;
  }
  if (job.direction != of_b.direction)
    job.direction = ROWS_BY_COLUMNS;
  return accumulate(&job, alpha, beta, a->device);
}

static CuStatus mean_var(const CuVector *mean, const CuVector *variance, const CuMatrix *m,
                         Direction direction) {
  TRY(check_basic_matrix(m, "m"));
  Reduction job = reduction_of(REDUCE_VARIANCE, m, direction);
  if (mean)
    TRY(attach_real(&job, 0, mean, "mean", m, "m"));
  if (variance)
    TRY(attach_real(&job, 1, variance, "variance", m, "m"));
  TRY(check_pair_apart(mean, "mean", variance, "variance"));
  return run_reduction(&job, m->device);
}

CuStatus cu_mean_var_per_row(const CuVector *mean, const CuVector *variance, const CuMatrix *m) {
  PUBLIC_CALL();
  return mean_var(mean, variance, m, ROWS);
}

CuStatus cu_mean_var_per_col(const CuVector *mean, const CuVector *variance, const CuMatrix *m) {
  PUBLIC_CALL();
  return mean_var(mean, variance, m, COLUMNS);
}

CuStatus attach_extreme(Reduction *job, const CuVector *value, const CuVector *index,
                        const CuMatrix *m, const char *m_name) {
  if (value)
    TRY((value->type == m->type ? attach_any : attach_real)(job, 0, value, "value", m, m_name));
  if (index) {
    TRY(attach_any(job, 1, index, "index", m, m_name));
    TRY(check_index_type(index->type, "index"));
    REQUIRE(index->type == CUMATRIX_INT64 || job->length - 1 <= INT32_MAX,
            "%" PRId64 " elements of %s are too many for an int32 index", job->length, m_name);
  }
  return check_pair_apart(value, "value", index, "index");
}

static CuStatus extremes(bool largest, const CuVector *value, const CuVector *index,
                         const CuMatrix *m, Direction direction) {
  TRY(check_basic_matrix(m, "m"));
  Reduction job = extreme_of(largest, m, direction);
  REQUIRE(job.length > 0 || job.lines == 0, "each %s of m is empty, so it has no %s",
          line_name(direction), largest ? "maximum" : "minimum");
  TRY(attach_extreme(&job, value, index, m, "m"));
  return run_reduction(&job, m->device);
}

CuStatus cu_min_per_row(const CuVector *value, const CuVector *index, const CuMatrix *m) {
  PUBLIC_CALL();
  return extremes(false, value, index, m, ROWS);
}

CuStatus cu_min_per_col(const CuVector *value, const CuVector *index, const CuMatrix *m) {
  PUBLIC_CALL();
  return extremes(false, value, index, m, COLUMNS);
}

CuStatus cu_max_per_row(const CuVector *value, const CuVector *index, const CuMatrix *m) {
  PUBLIC_CALL();
  return extremes(true, value, index, m, ROWS);
}

CuStatus cu_max_per_col(const CuVector *value, const CuVector *index, const CuMatrix *m) {
  PUBLIC_CALL();
  return extremes(true, value, index, m, COLUMNS);
}

CuStatus cu_find_row_max_id(const CuVector *index, const CuMatrix *m) {
  PUBLIC_CALL();
  REQUIRE_POINTER(index);
  return extremes(true, NULL, index, m, ROWS);
}

static CuStatus norms(const CuVector *norm, const CuMatrix *m, double p, Direction direction) {
  TRY(check_basic_matrix(m, "m"));
  Reduction job;
  int result;
  TRY(norm_of(p, m, direction, &job, &result));
  TRY(attach_real(&job, result, norm, "norm", m, "m"));
  return run_reduction(&job, m->device);
}

CuStatus cu_norm_per_row(const CuVector *norm, const CuMatrix *m, double p) {
  PUBLIC_CALL();
  return norms(norm, m, p, ROWS);
}

CuStatus cu_norm_per_col(const CuVector *norm, const CuMatrix *m, double p) {
  PUBLIC_CALL();
  return norms(norm, m, p, COLUMNS);
}
