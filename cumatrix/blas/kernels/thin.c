#include "cumatrix/blas/thin.h"
#include "base/backend.h"
#include "base/lanes/lanes.h"
#include "base/memory.h"
#include "cumatrix/kernels/pack.h"
#include "cumatrix/reduce/kernels/horizontal.h"

enum {
  STRIP_VECTORS = 4, /* independent chains of arithmetic, which hide each other's latency */
  STRIP = STRIP_VECTORS * LANES,
  FEWEST_THIN_ROWS = 64,
  FEWEST_DOT_COLS = 4, /* OpenBLAS has good kernels for fewer */
  SUMMED_ROWS = 4096   /* summed in the elements' precision, then added to a double */
};

/* Forward substitution, or back substitution if `step` is -1. x has a row for each unknown and a
   column for each system. */
static void substitute_strip(Scalar x[][STRIP], Operand triangle, int64_t order, int64_t step) {
  int64_t first = step > 0 ? 0 : order - 1;
  for (int64_t i = first; i != first + order * step; i += step) {
    const Scalar *weights = (const Scalar *)triangle.data + i * triangle.row_step;
    Real rest[STRIP_VECTORS];
    UNROLL
    for (int64_t v = 0; v < STRIP_VECTORS; v++)
      rest[v] = load(x[i] + v * LANES);
    for (int64_t known = first; known != i; known += step) {
      UNROLL
      for (int64_t v = 0; v < STRIP_VECTORS; v++)
        rest[v] -= splat(weights[known * triangle.col_step]) * load(x[known] + v * LANES);
    }
    UNROLL
    for (int64_t v = 0; v < STRIP_VECTORS; v++)
      store(x[i] + v * LANES, rest[v] / splat(weights[i * triangle.col_step]));
  }
}

static void substitute(const Solve *s) {
  Operand lower = operand_of(&s->lower.stored);
  int64_t order = lower.rows, systems = s->on_left ? s->b.cols : s->b.rows;
  int64_t step = s->on_left != s->lower.transposed ? 1 : -1;
  _Alignas(CACHE_LINE) Scalar x[LARGEST_SUBSTITUTION][STRIP];
  for (int64_t first = 0; first < systems; first += STRIP) {
    int64_t count = smaller(STRIP, systems - first);
    Operand by_unknown = {x, order, count, STRIP, 1, s->b.type};
    Operand b = s->on_left ? operand_of(&s->b) : transposed(operand_of(&s->b));
    Operand strip = operand_block(b, (Region){0, order, first, count});
    if (count < STRIP)
      memset(x, 0, (size_t)order * sizeof *x);
    copy_block(by_unknown, strip);
    substitute_strip(x, step > 0 ? lower : transposed(lower), order, step);
    if (s->on_left)
      copy_block(strip, by_unknown);
    else /* copy_block is fast only along the destination's rows */
      copy_block(transposed(strip), transposed(by_unknown));
  }
}

/* For a transposed a whose stored rows each fit in a vector. OpenBLAS would keep each of these long
   sums in one float, and lose digits. */
static void add_weighted_rows(const VectorProduct *p, double alpha, double beta) {
  const CuMatrix a = p->a.stored;
  const Scalar *row = a.data, *x = p->x.data;
  int64_t x_stride = p->x.stride;
  double totals[LANES] = {0};
  for (int64_t r = 0; r < a.rows;) {
    Real sums[STRIP_VECTORS] = {0};
    int64_t end = smaller(r + SUMMED_ROWS, a.rows);
    for (; r + STRIP_VECTORS <= end; r += STRIP_VECTORS) {
      UNROLL
      for (int v = 0; v < STRIP_VECTORS; v++)
        sums[v] += load_part(row + (r + v) * a.stride, (int)a.cols) * splat(x[(r + v) * x_stride]);
    }
    for (; r < end; r++)
      sums[0] += load_part(row + r * a.stride, (int)a.cols) * splat(x[r * x_stride]);
    Scalar of_column[LANES];
    store(of_column, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    for (int c = 0; c < LANES; c++)
      totals[c] += of_column[c];
  }
  for (int64_t c = 0; c < a.cols; c++) {
    Scalar *y = (Scalar *)p->y.data + c * p->y.stride;
    *y = (Scalar)(alpha * totals[c] + (beta == 0 ? 0 : beta * *y));
  }
}

/* The products of x with `count` such rows, a lane for each. */
LANE_FN Real dots_of_rows(const Scalar *first, int64_t stride, int count, int cols,
                          const Scalar *x) {
  if (cols == 1 && stride == 1)
    return load_part(first, count) * splat(*x);
  Real products[LANES], weights = load(x);
  UNROLL
  for (int i = 0; i < LANES; first += ++i < count ? stride : 0)
    products[i] = load_part(first, cols) * weights;
  return combine_each(ADDED, products);
}

/* Likewise for an a that is not transposed, and a y with no gaps. */
static void add_dots(const VectorProduct *p, Scalar alpha, Scalar beta) {
  const CuMatrix a = p->a.stored;
  Scalar x[LANES] = {0}, *y = p->y.data;
  for (int64_t c = 0; c < a.cols; c++)
    x[c] = ((const Scalar *)p->x.data)[c * p->x.stride];
  for (int64_t r = 0; r < a.rows; r += LANES) {
    const Scalar *first = (const Scalar *)a.data + r * a.stride;
    const int count = (int)smaller(a.rows - r, LANES), cols = (int)a.cols;
    const Real dots =
        splat(alpha) * (count == LANES ? dots_of_rows(first, a.stride, LANES, cols, x)
                                       : dots_of_rows(first, a.stride, count, cols, x));
    store_part(y + r, beta == 0 ? dots : dots + splat(beta) * load_part(y + r, count), count);
  }
}

static bool add_product(const VectorProduct *p, double alpha, double beta) {
  const CuMatrix *a = &p->a.stored;
  if (a->cols > LANES || a->rows < FEWEST_THIN_ROWS)
    return false;
  if (p->a.transposed)
    add_weighted_rows(p, alpha, beta);
  else if (p->y.stride == 1 && (a->stride == 1 || a->cols >= FEWEST_DOT_COLS))
    add_dots(p, (Scalar)alpha, (Scalar)beta);
  else
    return false;
  return true;
}

const ThinKernels UNIT_TABLE(thin_kernels) = {substitute, add_product};
