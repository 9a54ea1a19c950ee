#include "cumatrix/decompositions/signs.h"
#include "base/gpu.h"

CuStatus find_signs(const CuMatrix *signs, const CuMatrix *vectors) {
#if HAVE_CUDA
  if (vectors->device != CUMATRIX_HOST) {
    TRY(gpu_enter(vectors->device));
    return gpu_find_signs(signs, vectors);
  }
#endif
  for (int64_t row = 0; row < vectors->rows; row++) {
    double largest = 0;
    for (int64_t col = 0; col < vectors->cols; col++) {
      double size = fabs(real_at(vectors, row, col));
      largest = size > largest ? size : largest;
    }
    int64_t leading = 0;
    while (!is_near_largest(real_at(vectors, row, leading), largest))
      leading++;
    set_sign(signs, row, real_at(vectors, row, leading));
  }
  return CUMATRIX_OK;
}
