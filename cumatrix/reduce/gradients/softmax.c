/* The backward passes of softmax and its logarithm: a sum along each row, and then a formula. */
#include "cumatrix/elementwise/map.h"
#include <cumatrix/reduce.h>

static CuStatus check_like_dst(const CuMatrix *m, const char *name, const CuMatrix *dst) {
  TRY(check_matrix(m, name));
  TRY(check_same_type(dst, "dst", m, name));
  TRY(check_same_device(dst, "dst", m, name));
  REQUIRE(shapes_match(dst, m),
          "dst is %" PRId64 " x %" PRId64 " but %s is %" PRId64 " x %" PRId64
          "; they must have one shape",
          dst->rows, dst->cols, name, m->rows, m->cols);
  return CUMATRIX_OK;
}

static CuStatus pass_back(Formula formula, const CuMatrix *dst, const CuMatrix *value,
                          const CuMatrix *diff) {
  TRY(check_real_matrix(dst, "dst"));
  TRY(check_like_dst(value, "value", dst));
  TRY(check_like_dst(diff, "diff", dst));
  if (element_count(dst) == 0)
    return CUMATRIX_OK;
  __attribute__((cleanup(cu_vector_free))) CuVector sums = {0};
  TRY(cu_vector_init_on(&sums, dst->rows, dst->type, CUMATRIX_UNDEFINED, dst->device));
  TRY(formula == FORMULA_diff_softmax
          ? cu_add_diag_mat_mat(&sums, 1, value, CUMATRIX_NO_TRANS, diff, CUMATRIX_TRANS, 0)
          : cu_add_col_sum_mat(&sums, 1, diff, 0));
  const CuMatrix column = cu_vector_as_matrix(&sums);
  return MAP(formula, INPUT(dst), {{&column, "sums", ON_EACH_COLUMN}, INPUT(value), INPUT(diff)});
}

CuStatus cu_diff_softmax_per_row(const CuMatrix *dst, const CuMatrix *value, const CuMatrix *diff) {
  PUBLIC_CALL();
  return pass_back(FORMULA_diff_softmax, dst, value, diff);
}

CuStatus cu_diff_log_softmax_per_row(const CuMatrix *dst, const CuMatrix *value,
                                     const CuMatrix *diff) {
  PUBLIC_CALL();
  return pass_back(FORMULA_diff_log_softmax, dst, value, diff);
}
