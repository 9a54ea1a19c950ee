/* Softmax, its logarithms and cumulative sums. */
#include "cumatrix/reduce/row_job.h"
#include <cumatrix/copy.h>
#include <cumatrix/reduce.h>

static const RowKernels *const softmax_kernels[BACKEND_COUNT][2] = UNIT_TABLES(softmax_kernels);
static const RowKernels *const cumsum_kernels[BACKEND_COUNT][2] = UNIT_TABLES(cumsum_kernels);

static CuStatus run(RowJob job, const CuMatrix *src) {
  job.src = operand_of(src);
  if (src->rows == 0 || (src->cols == 0 && job.operation != LOG_SUM_EXP))
    return CUMATRIX_OK;
  Backend backend;
  TRY(backend_enter(src->device, &backend));
  return (job.operation == CUMSUM ? cumsum_kernels
                                  : softmax_kernels)[backend][computes_in_double(src->type)]
      ->run(&job);
}

static CuStatus check_dst_and_src(const CuMatrix *dst, const CuMatrix *src) {
  TRY(check_real_matrix(dst, "dst"));
  TRY(check_real_matrix(src, "src"));
  TRY(check_same_type(dst, "dst", src, "src"));
  TRY(check_same_device(dst, "dst", src, "src"));
  REQUIRE(shapes_match(dst, src),
          "dst is %" PRId64 " x %" PRId64 " but src is %" PRId64 " x %" PRId64
          "; they must have one shape",
          dst->rows, dst->cols, src->rows, src->cols);
  REQUIRE(!views_overlap(dst, src) || views_coincide(dst, src),
          "dst overlaps src without being the same view");
  return CUMATRIX_OK;
}

static CuStatus on_rows(RowOperation operation, const CuMatrix *dst, const CuMatrix *src) {
  TRY(check_dst_and_src(dst, src));
  return run((RowJob){operation, .dst = operand_of(dst)}, src);
}

/* Gives a column's elements as one row. That may be a copy, so free it, even on failure. */
static CuStatus as_row(const CuMatrix *column, bool must_copy, CuMatrix *row) {
  if (is_contiguous(column) && !must_copy) {
    *row =
        cu_matrix_wrap(column->data, 1, column->rows, column->rows, column->type, column->device);
    return CUMATRIX_OK;
  }
  TRY(cu_matrix_init_on(row, 1, column->rows, column->type, CUMATRIX_UNDEFINED, column->device));
  return cu_copy(row, column);
}

static CuStatus on_vector(RowOperation operation, const CuVector *dst, const CuVector *src) {
  CuMatrix to, from;
  TRY(check_vector(dst, "dst", &to));
  TRY(check_vector(src, "src", &from));
  TRY(check_dst_and_src(&to, &from));
  bool scatter = !is_contiguous(&to);
  __attribute__((cleanup(cu_matrix_free))) CuMatrix row = {0};
  TRY(as_row(&from, scatter, &row));
  Operand out = dense_operand(scatter ? row.data : to.data, 1, row.cols, row.type);
  TRY(run((RowJob){operation, .dst = out}, &row));
  return scatter ? cu_copy(&to, &row) : CUMATRIX_OK;
}

CuStatus cu_softmax_per_row(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return on_rows(SOFTMAX, dst, src);
}

CuStatus cu_log_softmax_per_row(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return on_rows(LOG_SOFTMAX, dst, src);
}

CuStatus cu_cumsum_per_row(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return on_rows(CUMSUM, dst, src);
}

CuStatus cu_softmax(const CuVector *dst, const CuVector *src) {
  PUBLIC_CALL();
  return on_vector(SOFTMAX, dst, src);
}

CuStatus cu_log_softmax(const CuVector *dst, const CuVector *src) {
  PUBLIC_CALL();
  return on_vector(LOG_SOFTMAX, dst, src);
}

CuStatus cu_cumsum(const CuVector *dst, const CuVector *src) {
  PUBLIC_CALL();
  return on_vector(CUMSUM, dst, src);
}

CuStatus cu_log_sum_exp_per_row(const CuVector *v, const CuMatrix *src) {
  PUBLIC_CALL();
  TRY(check_real_matrix(src, "src"));
  Reduction per_row = reduction_of(REDUCE_SUM, src, ROWS);
  TRY(attach_real(&per_row, 0, v, "v", src, "src"));
  return run((RowJob){LOG_SUM_EXP, .totals = per_row.outputs[0]}, src);
}

CuStatus cu_log_sum_exp_into(const CuVector *result, const CuVector *src) {
  PUBLIC_CALL();
  CuMatrix column;
  TRY(check_vector(src, "src", &column));
  TRY(check_real_matrix(&column, "src"));
  Reduction whole = reduction_of(REDUCE_SUM, &column, WHOLE);
  TRY(attach_real(&whole, 0, result, "result", &column, "src"));
  __attribute__((cleanup(cu_matrix_free))) CuMatrix row = {0};
  TRY(as_row(&column, false, &row));
  return run((RowJob){LOG_SUM_EXP, .totals = whole.outputs[0]}, &row);
}

CuStatus cu_log_sum_exp(const CuVector *src, double *result) {
  PUBLIC_CALL();
  CuMatrix column;
  TRY(check_vector(src, "src", &column));
  REQUIRE_POINTER(result);
  CuVector near = *src;
  if (src->dim == 0)
    near.device = CUMATRIX_HOST;
  __attribute__((cleanup(cu_vector_free))) CuVector total = {0};
  TRY(cu_vector_init_on(&total, 1, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, near.device));
  TRY(cu_log_sum_exp_into(&total, &near));
  return cu_vector_get(&total, 0, result);
}
