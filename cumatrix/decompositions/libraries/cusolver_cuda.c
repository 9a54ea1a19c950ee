/* The routines on a GPU, for matrices that are large both ways. */
#include "base/gpu_runtime.h"
#include "base/shared_library.h"
#include "cumatrix/blas/cusolver.h"
#include "cumatrix/decompositions/routines.h"
#include "cumatrix/decompositions/steps.h"
#include <cumatrix/copy.h>
#include <cumatrix/elementwise.h>
#include <cumatrix/triangles.h>

#define WITH_SIZES(X, name) X(cusolverDn##name) X(cusolverDn##name##_bufferSize)
// clang-format off
#define CUSOLVER_FUNCTIONS(X)                                                                      \
  WITH_SIZES(X, Xgeqrf) WITH_SIZES(X, Sorgqr) WITH_SIZES(X, Dorgqr) WITH_SIZES(X, Xsyevd)          \
  WITH_SIZES(X, Xgesvd)
// clang-format on
NVIDIA_LIBRARY(cusolver, "cuSOLVER", CUSOLVER_VER_MAJOR, 11, CUSOLVER_FUNCTIONS)

static int64_t one_tile(int64_t cols) {
  (void)cols;
  return BLAS_LIMIT;
}

static CuMatrix first_rows(const CuMatrix *columns, int64_t count) {
  return cu_matrix_range(columns, 0, columns->rows, 0, count);
}

static CuStatus factor(Tiles *tiles, const CuMatrix *stack) {
  const CuMatrix a = tiles->a, r = first_rows(&a, tiles->k);
  SOLVER_CALL(call, &a);
  TRY(allocate_like(&tiles->scratch, 1, tiles->k, &a));
  CUSOLVER_RUN(call, geqrf, a.cols, a.rows, call.type, BLAS_MATRIX(a), call.type,
               tiles->scratch.data);
  TRY(cu_copy(stack, &r));
  return cu_set_zero_above_diag(stack, 0);
}

/* Not ORMQR, whose workspace is twice the matrix, and overflows the int that counts it. */
static CuStatus expand(const Tiles *tiles, const CuMatrix *q, const CuMatrix *top) {
  CuMatrix reflectors = cu_matrix_range(&tiles->a, 0, tiles->k, 0, q->cols);
  CuVector signs = cu_matrix_diag(top);
  int rows = (int)q->cols, k = (int)tiles->k, elements = 0;
  SOLVER_CALL(call, q);
  TRY(cu_copy(q, &reflectors));
  TRY(CUSOLVER(q->type, orgqr_bufferSize, call.handle, rows, k, k, BLAS_MATRIX(*q),
               tiles->scratch.data, &elements));
  call.gpu_bytes = (size_t)elements * cu_type_size(q->type);
  TRY(solver_allocate(&call));
  TRY(CUSOLVER(q->type, orgqr, call.handle, rows, k, k, BLAS_MATRIX(*q), tiles->scratch.data,
               call.on_gpu, elements, call.info));
  return cu_mul_rows_vec(q, CUMATRIX_ANY(&signs));
}

const Householder cusolver_householder = {one_tile, factor, expand};

static CuStatus eigen(const CuMatrix *a, const CuMatrix *values, bool with_vectors, int *info) {
  SOLVER_CALL(call, a);
  CUSOLVER_RUN(call, syevd, with_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,
               CUBLAS_FILL_MODE_LOWER, a->rows, call.type, BLAS_MATRIX(*a), call.type,
               values->data);
  return solver_wait_for_info(&call, info);
}

static CuStatus svd(const CuMatrix *a, const CuMatrix *values, const CuMatrix *u,
                    const CuMatrix *vt, int *info) {
  signed char job = u->rows > 0 ? 'S' : 'N';
  int64_t n = a->rows;
  SOLVER_CALL(call, a);
  CUSOLVER_RUN(call, gesvd, job, job, n, n, call.type, BLAS_MATRIX(*a), call.type, values->data,
               call.type, u->data, n, call.type, vt->data, n);
  return solver_wait_for_info(&call, info);
}

const Spectral cusolver_spectral = {eigen, svd};
