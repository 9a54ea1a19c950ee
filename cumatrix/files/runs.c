#include "cumatrix/files/runs.h"
#include "base/integers.h"
#include <cumatrix/copy.h>

enum {
  HOST_TILE = 1 << 15, /* elements; stays in the cache */
  GPU_TILE = 1 << 20   /* amortises the wait for each transfer */
};

CuStatus for_each_run(const CuMatrix *x, RunAccess access, RunTask *task, void *context) {
  bool on_host = x->device == CUMATRIX_HOST;
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  if (on_host && is_contiguous(x))
    return task(context, x->data, x->type, element_count(x));
  int64_t room = on_host ? HOST_TILE : GPU_TILE, width = smaller(x->cols, room);
  __attribute__((cleanup(cu_matrix_free))) CuMatrix tile = {0};
  TRY(cu_matrix_init_on(&tile, smaller(x->rows, room / width), width, x->type,
                        CUMATRIX_UNDEFINED | CUMATRIX_PACKED, CUMATRIX_HOST));
  for (int64_t row = 0; row < x->rows; row += tile.rows) {
    for (int64_t col = 0; col < x->cols; col += tile.cols) {
      int64_t rows = smaller(tile.rows, x->rows - row), cols = smaller(tile.cols, x->cols - col);
      CuMatrix part = cu_matrix_range(x, row, rows, col, cols);
      CuMatrix staged = cu_matrix_range(&tile, 0, rows, 0, cols);
      if (access == TASK_READS)
        TRY(cu_copy(&staged, &part));
      TRY(task(context, staged.data, x->type, rows * cols));
      if (access == TASK_FILLS)
        TRY(cu_copy(&part, &staged));
    }
  }
  return CUMATRIX_OK;
}
