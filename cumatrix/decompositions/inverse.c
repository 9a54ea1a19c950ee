/* The inverse of a positive definite matrix, as L^-T L^-1. */
#include "cumatrix/decompositions/steps.h"
#include <cumatrix/copy.h>
#include <cumatrix/decompositions.h>
#include <cumatrix/reduce.h>
#include <cumatrix/triangles.h>
#include <float.h>

/* Rounding lets many a singular matrix through Cholesky. Scaled to a unit diagonal, such a matrix
   has an eigenvalue of the order of epsilon, and the trace of the inverse is at least its
   reciprocal. An inverse that has overflowed fails too. */
static CuStatus check_regular(const CuMatrix *a, const CuMatrix *inverse) {
  CuVector diagonal = cu_matrix_diag(a), of_inverse = cu_matrix_diag(inverse);
  double trace, epsilon = a->type == CUMATRIX_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
  TRY(cu_dot(CUMATRIX_ANY(&diagonal), CUMATRIX_ANY(&of_inverse), &trace));
  if (4 * epsilon * trace < 1)
    return CUMATRIX_OK;
  return FAIL(CUMATRIX_NOT_POSITIVE_DEFINITE,
              "a is not positive definite to within %s's rounding, or its inverse overflows",
              type_name(a->type));
}

CuStatus cu_sym_invert_pos_def(const CuMatrix *a) {
  PUBLIC_CALL();
  TRY(check_real_matrix(a, "a"));
  TRY(check_square(a, "a"));
  if (a->rows == 0)
    return CUMATRIX_OK;
  TRY(check_may_wait(a->device));
  TEMPORARY(work);
  TEMPORARY(inverse_factor);
  TRY(allocate_like(&work, a->rows, a->rows, a));
  TRY(cu_copy(&work, a));
  TRY(cu_cholesky(&work));
  TRY(cu_matrix_init_on(&inverse_factor, a->rows, a->rows, a->type, CUMATRIX_SET_ZERO, a->device));
  CuVector diagonal = cu_matrix_diag(&inverse_factor);
  TRY(cu_set(CUMATRIX_ANY(&diagonal), 1));
  TRY(cu_triangular_solve(&inverse_factor, CUMATRIX_LEFT, &work, CUMATRIX_NO_TRANS));
  const BlasRoutines *blas; /* not cu_sym_add_mat2, which may be allowed TF32 */
  TRY(blas_enter(a->device, &blas));
  TRY(blas->multiply_lower(&(Product){
      .c = work, .a = {inverse_factor, true}, .b = {inverse_factor, false}, .alpha = 1}));
  TRY(check_regular(a, &work));
  TRY(cu_copy_lower_to_upper(&work));
  return cu_copy(a, &work);
}
