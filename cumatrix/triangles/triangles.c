#include "base/gpu.h"
#include "base/threads.h"
#include "cumatrix/blas/checks.h"
#include "cumatrix/triangles/fill.h"
#include <cumatrix/triangles.h>
#include <string.h>

enum { ELEMENTS_PER_THREAD = 1 << 15 };

static void fill_rows(const void *context, int64_t begin, int64_t end) {
  const TriangleFill fill = *(const TriangleFill *)context;
  const CuMatrix a = fill.a;
  for (int64_t row = begin; row < end; row++) {
    int64_t first = first_filled(&fill, row), last = end_of_filled(&fill, row);
    if (!fill.mirrors && first < last)
      memset(element_address(&a, row, first), 0, (size_t)((last - first) * element_bytes(a.type)));
    for (int64_t col = first; fill.mirrors && col < last; col++)
      if (a.type == CUMATRIX_DOUBLE)
        ((double *)a.data)[row * a.stride + col] = ((double *)a.data)[col * a.stride + row];
      else
        ((float *)a.data)[row * a.stride + col] = ((float *)a.data)[col * a.stride + row];
  }
}

static CuStatus fill_triangle(const CuMatrix *a, TriangleFill fill) {
  TRY(check_real_matrix(a, "a"));
  if (fill.mirrors)
    TRY(check_square(a, "a"));
  if (element_count(a) == 0)
    return CUMATRIX_OK;
  fill.a = *a;
  fill.diagonal = larger(-a->rows, smaller(fill.diagonal, a->cols));
  if (a->device != CUMATRIX_HOST) {
    TRY(gpu_enter(a->device));
#if HAVE_CUDA
    return gpu_fill_triangle(&fill);
#endif
  }
  parallel_for(a->rows, divide_up(ELEMENTS_PER_THREAD, a->cols), fill_rows, &fill);
  return CUMATRIX_OK;
}

CuStatus cu_copy_lower_to_upper(const CuMatrix *a) {
  PUBLIC_CALL();
  return fill_triangle(a, (TriangleFill){.above = true, .mirrors = true});
}

CuStatus cu_copy_upper_to_lower(const CuMatrix *a) {
  PUBLIC_CALL();
  return fill_triangle(a, (TriangleFill){.above = false, .mirrors = true});
}

CuStatus cu_set_zero_above_diag(const CuMatrix *a, int64_t diagonal) {
  PUBLIC_CALL();
  return fill_triangle(a, (TriangleFill){.diagonal = diagonal, .above = true});
}

CuStatus cu_set_zero_below_diag(const CuMatrix *a, int64_t diagonal) {
  PUBLIC_CALL();
  return fill_triangle(a, (TriangleFill){.diagonal = diagonal, .above = false});
}
