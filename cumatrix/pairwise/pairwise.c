#include "cumatrix/pairwise/kernels.h"
#include <cumatrix/copy.h>

enum {
  /* With fewer rows than this in b, swap a and b to fill the lanes, and transpose the result. */
  FEWEST_LANE_ROWS_ON_HOST = 13,
  FEWEST_LANE_ROWS_ON_GPU = 112
};

CuStatus pairwise_enter(const CuMatrix *m, const PairwiseKernels **kernels) {
  static const PairwiseKernels *const tables[BACKEND_COUNT][2] = UNIT_TABLES(pairwise_kernels);
  Backend backend;
  TRY(backend_enter(m->device, &backend));
  *kernels = tables[backend][computes_in_double(m->type)];
  return CUMATRIX_OK;
}

CuStatus check_pairwise_inputs(const CuMatrix *a, const CuMatrix *b, CuMetric metric) {
  TRY(check_real_matrix(a, "a"));
  TRY(check_matrix(b, "b"));
  TRY(check_same_type(a, "a", b, "b"));
  TRY(check_same_device(a, "a", b, "b"));
  REQUIRE(a->cols == b->cols, "a has %" PRId64 " columns but b has %" PRId64 "; they must match",
          a->cols, b->cols);
  REQUIRE((unsigned)metric <= CUMATRIX_MAX, "metric is %d, which is not a CuMetric", (int)metric);
  return CUMATRIX_OK;
}

CuStatus cu_pairwise(const CuMatrix *c, const CuMatrix *a, const CuMatrix *b, CuMetric metric) {
  PUBLIC_CALL();
  TRY(check_pairwise_inputs(a, b, metric));
  TRY(check_separate_input(a, "a", c, "c"));
  TRY(check_separate_input(b, "b", c, "c"));
  REQUIRE(c->rows == a->rows && c->cols == b->rows,
          "c is %" PRId64 " x %" PRId64 "; it must be %" PRId64 " x %" PRId64
          ", a's rows by b's rows",
          c->rows, c->cols, a->rows, b->rows);
  if (element_count(c) == 0 || a->cols == 0)
    return cu_set(c, 0);
  const PairwiseKernels *kernels;
  TRY(pairwise_enter(c, &kernels));
  int64_t fewest = c->device == CUMATRIX_HOST ? FEWEST_LANE_ROWS_ON_HOST : FEWEST_LANE_ROWS_ON_GPU;
  if (b->rows < smaller(a->rows, fewest))
    return kernels->measure(
        &(Pairs){operand_of(b), operand_of(a), transposed(operand_of(c)), metric});
  return kernels->measure(&(Pairs){operand_of(a), operand_of(b), operand_of(c), metric});
}
