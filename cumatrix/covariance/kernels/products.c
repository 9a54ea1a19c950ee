#include "base/backend.h"
#include "base/lanes/lanes.h"
#include "cumatrix/covariance/cholesky.h"

enum { TILE_ROWS = 4, TILE_VECTORS = 3, TILE_COLS = TILE_VECTORS * LANES };
_Static_assert(COLUMN_MULTIPLE % TILE_COLS == 0, "tiles must cover a padded row");

LANE_FN void subtract_from_tile(const Triangle *t, int64_t row, int rows, int64_t col,
                                int64_t first, int64_t last) {
  Real tile[TILE_ROWS][TILE_VECTORS];
  UNROLL
  for (int r = 0; r < rows; r++) {
    UNROLL
    for (int64_t v = 0; v < TILE_VECTORS; v++)
      tile[r][v] = load(triangle_row(t, row + r) + col + v * LANES);
  }
  for (int64_t k = first; k < last; k++) {
    const double *u = triangle_row(t, k);
    UNROLL
    for (int r = 0; r < rows; r++) {
      UNROLL
      for (int64_t v = 0; v < TILE_VECTORS; v++)
        tile[r][v] = mul_add(-splat(u[row + r]), load(u + col + v * LANES), tile[r][v]);
    }
  }
  UNROLL
  for (int r = 0; r < rows; r++) {
    UNROLL
    for (int64_t v = 0; v < TILE_VECTORS; v++)
      store(triangle_row(t, row + r) + col + v * LANES, tile[r][v]);
  }
}

static void subtract_products(const Triangle *triangle, int64_t begin, int64_t end, int64_t first,
                              int64_t last) {
  const Triangle t = *triangle; /* which the stores then cannot alias */
  for (int64_t col = begin - begin % TILE_COLS; col < t.order; col += TILE_COLS) {
    int64_t row = begin;
    for (; row + TILE_ROWS <= end; row += TILE_ROWS)
      subtract_from_tile(&t, row, TILE_ROWS, col, first, last);
    for (; row < end; row++)
      subtract_from_tile(&t, row, 1, col, first, last);
  }
}

const CholeskyKernels UNIT_TABLE(cholesky_kernels) = {subtract_products};
