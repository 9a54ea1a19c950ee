/* Blocked Cholesky with optional diagonal pivoting (Lucas, LAPACK Working Note 161). A panel's rows
   are brought up to date one at a time, and the rest of the matrix once a panel. */
#include "cumatrix/covariance/cholesky.h"
#include "base/integers.h"
#include "base/threads.h"
#include <math.h>

enum { PANEL_ROWS = 2 * COLUMN_MULTIPLE, FEWEST_BLOCKS_PER_THREAD = 4 };

/* The pivot is the first variable whose residual is this share of the largest. Taking the largest
   itself would let rounding errors settle ties, and a stationary kernel is all ties. The share is
   pi / 4, because simple matrices have residuals in simple ratios. */
static const double PIVOT_SHARE = 0.7853981633974483;

/* Smaller elements of U become 0, since their products would be subnormal, and slow. */
static const double TINY = 0x1p-400;

typedef struct Update {
  const CholeskyKernels *kernels;
  const Triangle *t;
  int64_t panel_end, blocks;
} Update;

static void update_blocks(const void *context, int64_t begin, int64_t end) {
  const Update *u = context;
  for (int64_t i = begin; i < end; i++) {
    int64_t block = i % 2 ? u->blocks - 1 - i / 2 : i / 2; /* long and short rows alternate */
    int64_t top = u->panel_end + block * PANEL_ROWS;
    u->kernels->subtract_products(u->t, top, smaller(top + PANEL_ROWS, u->t->order),
                                  u->panel_end - PANEL_ROWS, u->panel_end);
  }
}

/* Makes row k of U, with no element beyond `bound`. */
static void eliminate(const CholeskyKernels *kernels, const Triangle *t, int64_t k, double bound) {
  kernels->subtract_products(t, k, k + 1, k - k % PANEL_ROWS, k);
  double *row = triangle_row(t, k), *residual = t->residual, root = sqrt(residual[k]);
  row[k] = root;
  for (int64_t j = k + 1; j < t->order; j++) {
    double u = row[j] / root;
    u = fabs(u) < TINY ? 0 : fabs(u) > bound ? copysign(bound, u) : u;
    row[j] = u;
    residual[j] -= u * u;
  }
  if ((k + 1) % PANEL_ROWS == 0) {
    Update update = {kernels, t, k + 1, divide_up(t->order - (k + 1), PANEL_ROWS)};
    parallel_for(update.blocks, FEWEST_BLOCKS_PER_THREAD, update_blocks, &update);
  }
}

static void start(const Triangle *t) {
  for (int64_t j = 0; j < t->order; j++) {
    t->residual[j] = triangle_row(t, j)[j];
    t->variable[j] = j;
  }
}

int64_t cholesky_in_order(const CholeskyKernels *kernels, const Triangle *t) {
  start(t);
  int64_t k = 0;
  for (; k < t->order && t->residual[k] > 0; k++)
    eliminate(kernels, t, k, INFINITY);
  return k;
}

static void swap(double *a, double *b) {
  double held = *a;
  *a = *b;
  *b = held;
}

/* For k <= p. The diagonal itself is not moved, as the residuals stand for it. */
static void swap_variables(const Triangle *t, int64_t k, int64_t p) {
  for (int64_t i = 0; i < k; i++)
    swap(&triangle_row(t, i)[k], &triangle_row(t, i)[p]);
  for (int64_t i = k + 1; i < p; i++)
    swap(&triangle_row(t, k)[i], &triangle_row(t, i)[p]);
  for (int64_t j = p + 1; j < t->order; j++)
    swap(&triangle_row(t, k)[j], &triangle_row(t, p)[j]);
  swap(&t->residual[k], &t->residual[p]);
  int64_t variable = t->variable[k];
  t->variable[k] = t->variable[p];
  t->variable[p] = variable;
}

static int64_t largest_residual(const Triangle *t, int64_t from) {
  int64_t largest = from;
  for (int64_t j = from; j < t->order; j++)
    if (t->residual[j] > t->residual[largest])
      largest = j;
  return largest;
}

int64_t cholesky_pivoted(const CholeskyKernels *kernels, const Triangle *t, double negligible) {
  start(t);
  for (int64_t k = 0; k < t->order; k++) {
    int64_t pivot = largest_residual(t, k);
    double largest = t->residual[pivot];
    if (largest <= negligible)
      return k;
    for (int64_t j = k; j < t->order; j++)
      if (t->residual[j] >= PIVOT_SHARE * largest && t->variable[j] < t->variable[pivot])
        pivot = j;
    swap_variables(t, k, pivot);
    /* A semidefinite matrix keeps within this bound. In one that rounding has left indefinite, it
       stops a small pivot from magnifying the errors. */
    eliminate(kernels, t, k, sqrt(largest));
  }
  return t->order;
}
