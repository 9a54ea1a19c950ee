#include "cumatrix/decompositions/steps.h"
#include "base/gpu.h"
#include <cumatrix/reduce.h>
#include <math.h>

CuStatus check_results(const CuMatrix *a, const Result *results, int count) {
  for (const Result *r = results; r < results + count; r++) {
    if (!r->matrix)
      continue;
    TRY(check_matrix(r->matrix, r->name));
    TRY(check_same_type(r->matrix, r->name, a, "a"));
    TRY(check_same_device(r->matrix, r->name, a, "a"));
    REQUIRE(r->matrix->rows == r->rows && r->matrix->cols == r->cols,
            "%s is %" PRId64 " x %" PRId64 "; it must be %" PRId64 " x %" PRId64
            ", as a is %" PRId64 " x %" PRId64,
            r->name, r->matrix->rows, r->matrix->cols, r->rows, r->cols, a->rows, a->cols);
    for (const Result *earlier = results; earlier < r; earlier++)
      if (earlier->matrix)
        TRY(check_separate_input(earlier->matrix, earlier->name, r->matrix, r->name));
  }
  /* LAPACK holds an element's offset in an int. */
  if (element_count(a) > BLAS_LIMIT)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "a is %" PRId64 " x %" PRId64 "; this call takes up to %d elements", a->rows,
                a->cols, BLAS_LIMIT);
  return CUMATRIX_OK;
}

CuStatus check_may_wait(int device) {
  if (device == CUMATRIX_HOST)
    return CUMATRIX_OK;
  TRY(gpu_enter(device));
  return gpu_check_may_wait();
}

CuStatus check_finite(const CuMatrix *a, double *largest) {
  TRY(cu_norm(a, INFINITY, largest));
  REQUIRE(isfinite(*largest), "a holds %s; it must be finite",
          isnan(*largest) ? "NaN" : "an infinity");
  return CUMATRIX_OK;
}
