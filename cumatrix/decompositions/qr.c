/* Tall-skinny QR (Demmel, Grigori, Hoemmen and Langou, 2012). Tiles of rows are factored side by
   side, and their stacked R factors are factored in the same way. It is made of Householder
   reflections alone, so Q is orthonormal whatever the rank. */
#include "cumatrix/decompositions/routines.h"
#include "cumatrix/decompositions/signs.h"
#include "cumatrix/decompositions/steps.h"
#include <cumatrix/copy.h>
#include <cumatrix/decompositions.h>
#include <cumatrix/elementwise.h>
#include <cumatrix/reduce.h>
#include <cumatrix/triangles.h>
#include <float.h>

static CuStatus householder_for(const CuMatrix *a, const Householder **found) {
  static const Householder *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(householder);
  Backend backend;
  TRY(backend_enter(a->device, &backend));
  *found = kernels[backend][a->type == CUMATRIX_DOUBLE];
  if (a->device == CUMATRIX_HOST && a->rows > MOST_HOST_KERNEL_COLS)
    *found = &lapack_householder;
#if HAVE_CUDA
  if (a->device != CUMATRIX_HOST && a->rows > MOST_GPU_KERNEL_COLS)
    *found = &cusolver_householder;
#endif
  return CUMATRIX_OK;
}

/* Splits an R into a diagonal matrix of signs, times an R whose diagonal is not negative. */
static CuStatus take_out_signs(const CuMatrix *top, const CuMatrix *r) {
  CuVector signs = cu_matrix_diag(top), diagonal = cu_matrix_diag(r);
  TRY(cu_set(top, 0));
  TRY(find_signs(CUMATRIX_ANY(&signs), CUMATRIX_ANY(&diagonal)));
  return cu_mul_cols_vec(r, CUMATRIX_ANY(&signs));
}

// NOLINTNEXTLINE(misc-no-recursion)
static CuStatus factor_and_expand(const Householder *householder, Tiles *tiles, const CuMatrix *q,
                                  const CuMatrix *r) {
  TEMPORARY(stack);
  TEMPORARY(top);
  TRY(allocate_like(&top, tiles->k, tiles->count * tiles->k, r));
  if (tiles->count == 1) {
    TRY(householder->factor(tiles, r));
    TRY(take_out_signs(&top, r));
  } else {
    TRY(allocate_like(&stack, top.rows, top.cols, r));
    TRY(householder->factor(tiles, &stack));
    TRY(qr_of_columns(q ? &top : NULL, r, &stack));
  }
  return q ? householder->expand(tiles, q, &top) : CUMATRIX_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
CuStatus qr_of_columns(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a) {
  const Householder *householder;
  TRY(householder_for(a, &householder));
  Tiles tiles = {.a = *a,
                 .count = divide_up(a->cols, householder->most_tile_rows(a->rows)),
                 .k = smaller(a->rows, a->cols)};
  CuStatus status = factor_and_expand(householder, &tiles, q, r);
  cu_matrix_free(&tiles.scratch);
  return status;
}

/* Dividing each column by its largest magnitude leaves Q as it is, and keeps every norm in range.
   It also turns an infinity into NaN. */
static CuStatus equilibrate(const CuMatrix *scales, const CuMatrix *columns) {
  CuVector largest = cu_matrix_col(scales, 0);
  TRY(cu_norm_per_row(&largest, columns, INFINITY));
  TRY(cu_apply_floor(scales, scales->type == CUMATRIX_DOUBLE ? DBL_TRUE_MIN : FLT_TRUE_MIN));
  return cu_div_rows_vec(columns, scales);
}

static CuStatus qr(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a, bool waits) {
  TRY(check_real_matrix(a, "a"));
  int64_t m = a->rows, n = a->cols, k = smaller(m, n);
  TRY(check_results(a, (Result[]){{q, "q", m, k}, {r, "r", k, n}}, 2));
  if (k == 0)
    return CUMATRIX_OK;
  if (waits)
    TRY(check_may_wait(a->device));
  TEMPORARY(columns);
  TEMPORARY(scales);
  TEMPORARY(q_columns);
  TEMPORARY(r_columns);
  TRY(allocate_like(&columns, n, m, a));
  TRY(allocate_like(&scales, n, 1, a));
  TRY(allocate_like(&q_columns, q ? k : 0, m, a));
  TRY(allocate_like(&r_columns, n, k, a));
  TRY(cu_copy_from_mat(&columns, a, CUMATRIX_TRANS));
  TRY(equilibrate(&scales, &columns));
  if (waits)
    TRY(check_finite(&scales, &(double){0}));
  TRY(qr_of_columns(q ? &q_columns : NULL, &r_columns, &columns));
  if (q)
    TRY(cu_copy_from_mat(q, &q_columns, CUMATRIX_TRANS));
  if (!r)
    return CUMATRIX_OK;
  TRY(cu_mul_rows_vec(&r_columns, &scales));
  TRY(cu_copy_from_mat(r, &r_columns, CUMATRIX_TRANS));
  return cu_set_zero_below_diag(r, 0); /* the signs have made some of them -0 */
}

CuStatus cu_qr(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a) {
  PUBLIC_CALL();
  return qr(q, r, a, true);
}

CuStatus cu_qr_async(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a) {
  PUBLIC_CALL();
  return qr(q, r, a, false);
}
