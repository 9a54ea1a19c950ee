#include "tests/statistics/histogram.h"
#include "tests/support/harness.h"
#include <float.h>
#include <math.h>
#include <string.h>

/* A type's numbers in order, counted from 0. */
static int64_t rank_of(CuType type, double x) {
  float narrow = (float)fabs(x);
  double wide = fabs(x);
  int32_t narrow_bits;
  int64_t wide_bits;
  memcpy(&narrow_bits, &narrow, sizeof narrow);
  memcpy(&wide_bits, &wide, sizeof wide);
  return (x < 0 ? -1 : 1) * (type == CUMATRIX_FLOAT ? narrow_bits : wide_bits);
}

static double number_at(CuType type, int64_t rank) {
  int64_t wide_bits = rank < 0 ? -rank : rank;
  int32_t narrow_bits = (int32_t)wide_bits;
  float narrow;
  double wide;
  memcpy(&narrow, &narrow_bits, sizeof narrow);
  memcpy(&wide, &wide_bits, sizeof wide);
  return (rank < 0 ? -1 : 1) * (type == CUMATRIX_FLOAT ? narrow : wide);
}

/* A place for an edge: just above a whole number, or else at a rank. */
typedef struct Place {
  int64_t index;
  Wide chance;
} Place;

typedef struct Cutter {
  const Law *law;
  const double *p;
  CuType type;
  double widest, finest;
  Place last_cut;
  Bins *bins;
} Cutter;

static int64_t top_rank(CuType type) {
  return rank_of(type, type == CUMATRIX_FLOAT ? FLT_MAX : DBL_MAX);
}

static Wide chance_at_rank(const Cutter *cutter, int64_t rank) {
  if (rank <= -top_rank(cutter->type) || rank >= top_rank(cutter->type))
    return rank > 0;
  return cutter->law->at_most(cutter->p, number_at(cutter->type, rank));
}

static void cut(Cutter *cutter, Place place) {
  Bins *bins = cutter->bins;
  assert_true(bins->count < MOST_BINS - 1);
  int64_t rank =
      cutter->law->discrete ? rank_of(cutter->type, (double)place.index + 0.5) : place.index;
  bins->edge[bins->count] = number_at(cutter->type, rank);
  Wide epsilon = cutter->type == CUMATRIX_FLOAT ? FLT_EPSILON : DBL_EPSILON;
  Wide stretch = cutter->law->from_lo ? 1 + epsilon : 1;
  bins->up_to[bins->count++] = (Chance){chance_at_rank(cutter, rank - ROUNDING_ULPS) / stretch,
                                        chance_at_rank(cutter, rank + ROUNDING_ULPS) * stretch};
  cutter->last_cut = place;
}

static bool fits_one_bin(const Cutter *cutter, Place from, Place to) {
  Wide outside = fminl(from.chance, 1 - to.chance);
  return to.chance - from.chance <= fminl(cutter->widest, fmaxl(3 * outside, cutter->finest));
}

/* Halves the range until its parts fit, and cuts wherever the bin in hand can take no more. */
static void divide(Cutter *cutter, Place from, Place to) { /* NOLINT(misc-no-recursion) */
  if (from.index + 1 < to.index && !fits_one_bin(cutter, from, to)) {
    Place middle = {from.index / 2 + to.index / 2, 0};
    middle.index = smaller(larger(middle.index, from.index + 1), to.index - 1);
    middle.chance = cutter->law->discrete ? cutter->law->at_most(cutter->p, middle.index)
                                          : chance_at_rank(cutter, middle.index);
    assert_true(middle.chance > -1e-9L && middle.chance < 1 + 1e-9L);
    divide(cutter, from, middle);
    divide(cutter, middle, to);
  } else if (from.index != cutter->last_cut.index && !fits_one_bin(cutter, cutter->last_cut, to)) {
    cut(cutter, from);
  }
}

const Bins *bins_for(const Law *law, const double *p, CuType type, double widest, double finest) {
  Bins *bins = scratch(1, sizeof *bins);
  bins->count = 0;
  int64_t end = law->discrete ? INT64_C(1) << 54 : top_rank(type);
  Cutter cutter = {law, p, type, widest, finest, {-end, 0}, bins};
  divide(&cutter, (Place){-end, 0}, (Place){end, 1});
  for (int i = bins->count; i < MOST_BINS; i++)
    bins->edge[i] = INFINITY;
  bins->up_to[bins->count++] = (Chance){1, 1};
  for (bins->span = 2; bins->span < bins->count;)
    bins->span *= 2;
  bins->edges = matrix_of(1, bins->span, CUMATRIX_DOUBLE, bins->edge);
  return bins;
}

CuMatrix new_counts(void) {
  return new_matrix(1, CELLS, CUMATRIX_DOUBLE);
}

SHARED_FN void count_on_host(double *counts, const Axis *a, const Axis *b, int64_t row, int64_t col,
                             int elements) {
  int cells[MOST_AT_ONCE];
  find_cells(a, b, row, col, elements, cells);
  for (int i = 0; i < elements; i++)
    counts[cells[i]]++;
}

static void count_cells(const CuMatrix *counts, Axis a, Axis b) {
  double *count = counts->data;
  assert_true(a.span * b.span <= MOST_BINS);
#if HAVE_CUDA
  if (counts->device != CUMATRIX_HOST) {
    const char *error = count_cells_on_gpu(a, b, count);
    if (error)
      fail_msg("counting on the GPU: %s", error);
    return;
  }
#endif
  for (int64_t row = 0; row < a.values.rows; row++) {
    int64_t col = 0;
    for (; col + MOST_AT_ONCE <= a.values.cols; col += MOST_AT_ONCE)
      count_on_host(count, &a, &b, row, col, MOST_AT_ONCE);
    for (; col < a.values.cols; col++)
      count_on_host(count, &a, &b, row, col, 1);
  }
}

void count_values(const CuMatrix *counts, const Bins *bins, const CuMatrix *x) {
  count_cells(counts, (Axis){*x, bins->edges.data, bins->span}, (Axis){*x, NULL, 1});
}

void count_pairs(const CuMatrix *counts, const Bins *x_bins, const CuMatrix *x, const Bins *y_bins,
                 const CuMatrix *y) {
  count_cells(counts, (Axis){*x, x_bins->edges.data, x_bins->span},
              (Axis){*y, y_bins->edges.data, y_bins->span});
}
