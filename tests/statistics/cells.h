/* Finds the cell of a histogram that a value, or a pair of values, falls in, on the host or a GPU.
 */
#ifndef CUMATRIX_TESTS_STATISTICS_CELLS_H
#define CUMATRIX_TESTS_STATISTICS_CELLS_H

#include "base/linkage.h"
#include <cumatrix/matrix.h>

enum { MOST_BINS = 512, NAN_CELL = MOST_BINS, CELLS = MOST_BINS + 1, MOST_AT_ONCE = 16 };

/* Bin i holds edges[i - 1] < x <= edges[i]. Infinities pad the edges to a power of 2, `span`. */
typedef struct Axis {
  CuMatrix values;
  const double *edges;
  int span;
} Axis;

SHARED_FN double element_at(const CuMatrix *m, int64_t row, int64_t col) {
  int64_t i = row * m->stride + col;
  if (m->type == CUMATRIX_FLOAT)
    return ((const float *)m->data)[i];
  return m->type == CUMATRIX_DOUBLE ? ((const double *)m->data)[i] : ((const int32_t *)m->data)[i];
}

/* Reads `count` values of a row, and finds their bins. The searches step side by side, as each is
   one long chain. */
SHARED_FN void find_bins(const Axis *axis, int64_t row, int64_t col, int count, double *x,
                         int *bins) {
  for (int i = 0; i < count; i++) {
    x[i] = element_at(&axis->values, row, col + i);
    bins[i] = 0;
  }
  for (int step = axis->span / 2; step > 0; step /= 2)
    for (int i = 0; i < count; i++)
      bins[i] += step & -(x[i] > axis->edges[bins[i] + step - 1]);
}

/* Finds the cells of up to MOST_AT_ONCE elements. For single values `b` has a span of 1. */
SHARED_FN void find_cells(const Axis *a, const Axis *b, int64_t row, int64_t col, int count,
                          int *cells) {
  double x[MOST_AT_ONCE], y[MOST_AT_ONCE];
  int b_bins[MOST_AT_ONCE] = {0};
  find_bins(a, row, col, count, x, cells);
  if (b->span > 1)
    find_bins(b, row, col, count, y, b_bins);
  for (int i = 0; i < count; i++) /* NOLINTNEXTLINE(misc-redundant-expression): isnan in both */
    cells[i] = x[i] == x[i] ? cells[i] * b->span + b_bins[i] : NAN_CELL;
}

/* Queues the adding of each element's cell to `counts`. Returns NULL, or what went wrong. */
#ifdef __cplusplus
extern "C"
#endif
    const char *
    count_cells_on_gpu(Axis a, Axis b, double *counts);

#endif
