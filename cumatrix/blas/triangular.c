/* The Cholesky factor, and solves with it. */
#include "cumatrix/blas/checks.h"
#include <cumatrix/copy.h>
#include <cumatrix/triangles.h>
#include <math.h>

CuStatus check_fits_blas(const CuMatrix *m, const char *name) {
  if (fits_blas(m))
    return CUMATRIX_OK;
  return FAIL(CUMATRIX_UNSUPPORTED,
              "%s is %" PRId64 " x %" PRId64 " with stride %" PRId64 "; this call takes up to %d",
              name, m->rows, m->cols, m->stride, BLAS_LIMIT);
}

/* LAPACK lets NaN and infinity through, but one anywhere in a row reaches that row's diagonal. */
static CuStatus stop_at_non_finite_row(const CuMatrix *factor, int64_t *good_rows) {
  CuMatrix on_host;
  TRY(cu_matrix_init_on(&on_host, factor->rows, 1, CUMATRIX_DOUBLE,
                        CUMATRIX_UNDEFINED | CUMATRIX_PACKED, CUMATRIX_HOST));
  CuVector diagonal = cu_matrix_diag(factor);
  CuStatus status = cu_copy(&on_host, CUMATRIX_ANY(&diagonal));
  for (int64_t row = 0; status == CUMATRIX_OK && row < *good_rows; row++)
    if (!isfinite(((const double *)on_host.data)[row]))
      *good_rows = row;
  cu_matrix_free(&on_host);
  return status;
}

static CuStatus factor_in_workspace(const CuMatrix *work, const CuMatrix *a) {
  const BlasRoutines *blas;
  int64_t good_rows;
  TRY(blas_enter(a->device, &blas));
  CuTranspose trans = blas->factors_upper ? CUMATRIX_TRANS : CUMATRIX_NO_TRANS;
  TRY(cu_copy_from_mat(work, a, trans));
  TRY(blas->factor(work, &good_rows));
  TRY(stop_at_non_finite_row(work, &good_rows));
  if (good_rows < a->rows)
    return FAIL(CUMATRIX_NOT_POSITIVE_DEFINITE,
                "a is not positive definite: its leading %" PRId64 " x %" PRId64
                " block is singular, indefinite or not finite",
                good_rows + 1, good_rows + 1);
  TRY(cu_copy_from_mat(a, work, trans));
  return cu_set_zero_above_diag(a, 0);
}

CuStatus cu_cholesky(const CuMatrix *a) {
  PUBLIC_CALL();
  TRY(check_real_matrix(a, "a"));
  TRY(check_square(a, "a"));
  if (a->rows == 0)
    return CUMATRIX_OK;
  CuMatrix work; /* so that a failure leaves a unchanged */
  TRY(cu_matrix_init_on(&work, a->rows, a->cols, a->type, CUMATRIX_UNDEFINED, a->device));
  CuStatus status = factor_in_workspace(&work, a);
  cu_matrix_free(&work);
  return status;
}

CuStatus make_solve(const CuMatrix *b, CuSide side, const CuMatrix *lower, CuTranspose trans,
                    Solve *solve) {
  TRY(check_separate_input(lower, "lower", b, "b"));
  TRY(check_transpose(trans, "trans"));
  REQUIRE(side == CUMATRIX_LEFT || side == CUMATRIX_RIGHT,
          "side is %d; it must be CUMATRIX_LEFT or CUMATRIX_RIGHT", (int)side);
  *solve = (Solve){*b, {*lower, trans}, side == CUMATRIX_LEFT};
  return CUMATRIX_OK;
}

CuStatus check_solve_shapes(const Solve *s, const char *b, const char *lower) {
  int64_t order = s->lower.stored.rows;
  TRY(check_square(&s->lower.stored, lower));
  REQUIRE((s->on_left ? s->b.rows : s->b.cols) == order,
          "%s is %" PRId64 " x %" PRId64 "; it must have %" PRId64 " %s, as %s has", b, s->b.rows,
          s->b.cols, order, s->on_left ? "rows" : "columns", lower);
  return CUMATRIX_OK;
}

CuStatus cu_triangular_solve(const CuMatrix *b, CuSide side, const CuMatrix *lower,
                             CuTranspose trans) {
  PUBLIC_CALL();
  Solve solve;
  TRY(make_solve(b, side, lower, trans, &solve));
  TRY(check_solve_shapes(&solve, "b", "lower"));
  if (element_count(b) == 0)
    return CUMATRIX_OK;
  TRY(check_fits_blas(b, "b"));
  TRY(check_fits_blas(lower, "lower"));
  const BlasRoutines *blas;
  TRY(blas_enter(b->device, &blas));
  VectorSolve one; /* a batch of one reaches TRSV */
  return as_vector_solve(&solve, &one) ? blas->solve_batch(&solve, 1) : blas->solve(&solve);
}
