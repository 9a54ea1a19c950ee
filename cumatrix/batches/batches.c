#include "cumatrix/batches/batches.h"
#include "cumatrix/blas/checks.h"
#include "cumatrix/blas/temporary.h"
#include "cumatrix/elementwise/map.h"
#include <cumatrix/batched.h>

/* What our own kernels take. Beyond these, LAPACK, cuBLAS and cuSOLVER are faster. */
enum {
  MOST_FACTORED_ORDER = 64,
  MOST_SOLVED_ORDER = 32, /* on a GPU */
  MOST_PLAIN_WORK = 256   /* multiply-adds in each solve, on the host */
};

static const BatchKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(batch_kernels);

static CuStatus kernels_for(const CuMatrix *m, const BatchKernels **found) {
  Backend backend;
  TRY(backend_enter(m->device, &backend));
  *found = kernels[backend][m->type == CUMATRIX_DOUBLE];
  return CUMATRIX_OK;
}

static CuStatus first_of(const CuMatrix *batch, const char *name, int64_t count, CuMatrix *first) {
  REQUIRE(count >= 0 && count <= BLAS_LIMIT, "count is %" PRId64 "; it must be from 0 to %d", count,
          BLAS_LIMIT);
  int64_t rows = count ? batch->rows / count : 0;
  REQUIRE(rows * count == batch->rows,
          "%s has %" PRId64 " rows, which do not make %" PRId64 " matrices of one shape", name,
          batch->rows, count);
  *first = cu_matrix_range(batch, 0, rows, 0, batch->cols);
  return check_fits_blas(first, name);
}

CuStatus cu_add_mat_mat_batched(const CuMatrix *c, double alpha, const CuMatrix *a,
                                CuTranspose trans_a, const CuMatrix *b, CuTranspose trans_b,
                                double beta, int64_t count) {
  PUBLIC_CALL();
  Product whole, first;
  TRY(make_product(c, alpha, a, trans_a, b, trans_b, beta, &whole));
  first = whole;
  TRY(first_of(c, "c", count, &first.c));
  TRY(first_of(a, "a", count, &first.a.stored));
  TRY(first_of(b, "b", count, &first.b.stored));
  if (count > 0)
    TRY(check_product_shapes(&first, "each c", "op(a)", "op(b)"));
  if (element_count(c) == 0)
    return CUMATRIX_OK;
  if (first.alpha == 0 || cols_of(&first.a) == 0)
    return scale_by_beta(&whole);
  const BlasRoutines *blas;
  TRY(blas_enter(c->device, &blas));
  return blas->multiply_batch(&first, count);
}

static CuStatus factor_by_library(const BatchKernels *own, const CuMatrix *first, int64_t count) {
  const BlasRoutines *blas;
  TEMPORARY(infos);
  TRY(blas_enter(first->device, &blas));
  TRY(cu_matrix_init_on(&infos, 1, count, CUMATRIX_INT32, CUMATRIX_UNDEFINED, first->device));
  TRY(blas->factor_batch(first, count, infos.data));
  return own->finish_factors(first, count, infos.data);
}

CuStatus cu_cholesky_batched(const CuMatrix *a, int64_t count) {
  PUBLIC_CALL();
  CuMatrix first;
  TRY(check_real_matrix(a, "a"));
  TRY(first_of(a, "a", count, &first));
  if (count > 0)
    TRY(check_square(&first, "each a"));
  if (element_count(a) == 0)
    return CUMATRIX_OK;
  const BatchKernels *found;
  TRY(kernels_for(a, &found));
  if (first.rows > MOST_FACTORED_ORDER)
    return factor_by_library(found, &first, count);
  return found->factor(&first, count);
}

/* b L^-1 is the transpose of L^-T b^T. */
static Substitutions substitutions_of(const Solve *first, int64_t count) {
  Operand b = operand_of(&first->b), lower = operand_of(&first->lower.stored);
  bool is_lower = first->on_left != first->lower.transposed;
  return (Substitutions){.x = first->on_left ? b : transposed(b),
                         .triangle = is_lower ? lower : transposed(lower),
                         .is_lower = is_lower,
                         .x_step = b.rows * b.row_step,
                         .triangle_step = lower.rows * lower.row_step,
                         .count = count};
}

static bool is_for_library(const Solve *first) {
  int64_t order = first->lower.stored.rows;
  if (first->b.device == CUMATRIX_HOST)
    return element_count(&first->b) / 2 > MOST_PLAIN_WORK / order;
  return order > MOST_SOLVED_ORDER;
}

CuStatus cu_triangular_solve_batched(const CuMatrix *b, CuSide side, const CuMatrix *lower,
                                     CuTranspose trans, int64_t count) {
  PUBLIC_CALL();
  Solve first;
  TRY(make_solve(b, side, lower, trans, &first));
  TRY(first_of(b, "b", count, &first.b));
  TRY(first_of(lower, "lower", count, &first.lower.stored));
  if (count > 0)
    TRY(check_solve_shapes(&first, "each b", "each lower"));
  if (element_count(b) == 0)
    return CUMATRIX_OK;
  if (is_for_library(&first)) {
    const BlasRoutines *blas;
    TRY(blas_enter(b->device, &blas));
    return blas->solve_batch(&first, count);
  }
  const BatchKernels *found;
  Substitutions job = substitutions_of(&first, count);
  TRY(kernels_for(b, &found));
  return found->substitute(&job);
}
