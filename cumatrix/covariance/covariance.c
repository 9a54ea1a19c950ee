/* Factors a covariance by way of its correlations, so that no variable's unit matters.

   A Cholesky factorisation of C + s I succeeds only if C's least eigenvalue is above -s. One such
   test tells definite matrices from singular ones, and another singular from impossible. The size
   of the pivots would not do: all can be large in a matrix that is singular to rounding. */
#include "base/backend.h"
#include "base/integers.h"
#include "base/memory.h"
#include "cumatrix/covariance/cholesky.h"
#include "cumatrix/view.h"
#include <cumatrix/copy.h>
#include <cumatrix/covariance.h>
#include <float.h>
#include <math.h>
#include <string.h>

DECLARE_UNIT_TABLES(CholeskyKernels, cholesky_kernels)
static const CholeskyKernels *const kernels_of[BACKEND_COUNT] = {EACH_SIMD_BACKEND(
    WIDE_UNIT, cholesky_kernels) WIDE_UNIT(BACKEND_SCALAR, scalar, cholesky_kernels)};

typedef struct Tolerances {
  double rounding;     /* of one correlation, in the input and in our own arithmetic */
  double indefinite;   /* how far below 0 an eigenvalue of the correlations may be */
  double cancellation; /* a row this small, as a share of a larger variance, may be all error */
} Tolerances;

static const Tolerances float_tolerances = {2 * FLT_EPSILON, 0x1.6ap-12, 0x1p-15};
static const Tolerances double_tolerances = {32 * DBL_EPSILON, 0x1p-26, 0x1p-35};

/* The share of an isolated variable's variance that may be put down to cancellation. */
static const double CANCELLED_SHARE = 0x1p-10;

/* A variable's neighbours have at most this many times its variance, and count by correlation. */
static const double NEIGHBOUR_RATIO = 4;

typedef struct Work {
  const CholeskyKernels *kernels;
  Tolerances tolerances;
  int64_t order;
  double *transposed; /* the input, packed; at the end, the factor */
  double *stddev, *lenient_scale;
  Triangle triangle;
} Work;

static double element(const Work *w, int64_t row, int64_t col) {
  return w->transposed[col * w->order + row];
}

/* A conditional covariance is a difference, so its small variances carry the rounding errors of
   large ones, and may even be negative. This scale in place of the std-dev allows for that. It is
   larger only for a variable that covaries with a much larger one. */
static double lenient_scale(const Work *w, int64_t col) {
  double variance = element(w, col, col), size = fabs(variance);
  double largest_element = 0, largest_variance = 0, neighbours = 0;
  for (int64_t row = 0; row < w->order; row++) {
    double both = fabs(element(w, row, col)) + fabs(element(w, col, row));
    double other = w->stddev[row] * w->stddev[row];
    if (both > 0) {
      largest_element = fmax(largest_element, both);
      largest_variance = fmax(largest_variance, other);
      neighbours += other <= NEIGHBOUR_RATIO * size ? fmin(both / 2 / size, 1) : 0;
    }
  }
  /* Errors add up over a group of correlated variables, as on a Gaussian process's fine grid. */
  double error = fmin(w->tolerances.indefinite * largest_variance,
                      CANCELLED_SHARE * neighbours * neighbours * size);
  double noise = w->tolerances.cancellation * largest_variance;
  if (largest_element <= noise && (variance <= 0 || variance >= CANCELLED_SHARE * largest_element))
    error = fmax(error, noise); /* nothing but rounding errors is left of this variable */
  return fmax(w->stddev[col], sqrt(error / w->tolerances.indefinite));
}

static CuStatus check_finite(const Work *w) {
  for (int64_t i = 0; i < w->order * w->order; i++)
    if (!isfinite(w->transposed[i]))
      return FAIL(CUMATRIX_NOT_POSITIVE_DEFINITE,
                  "the covariance is not finite: element (%" PRId64 ", %" PRId64 ") is %g",
                  i % w->order, i / w->order, w->transposed[i]);
  return CUMATRIX_OK;
}

static CuStatus check_symmetric(const Work *w) {
  for (int64_t i = 0; i < w->order; i++)
    for (int64_t j = 0; j < i; j++)
      if (fabs(element(w, i, j) - element(w, j, i)) >
          w->tolerances.indefinite * w->lenient_scale[i] * w->lenient_scale[j])
        return FAIL(CUMATRIX_NOT_POSITIVE_DEFINITE,
                    "the covariance is not symmetric: element (%" PRId64 ", %" PRId64
                    ") is %.9g, and its mirror image %.9g",
                    i, j, element(w, i, j), element(w, j, i));
  return CUMATRIX_OK;
}

/* Sets the triangle to the input over its variables' scales, plus `shift` on the diagonal. Over a
   scale of 0, any element but 0 is infinite, and so fails the factorisation. */
static void load_scaled(const Work *w, const double *scale, double shift) {
  for (int64_t i = 0; i < w->order; i++) {
    double *row = triangle_row(&w->triangle, i);
    memset(row, 0, (size_t)w->triangle.padded * sizeof *row);
    for (int64_t j = i; j < w->order; j++)
      row[j] = element(w, j, i) == 0 ? 0 : element(w, j, i) / scale[i] / scale[j];
    row[i] += shift;
  }
}

/* The order of the largest leading block that is positive definite, once scaled and shifted. */
static int64_t definite_order(const Work *w, const double *scale, double shift) {
  load_scaled(w, scale, shift);
  return cholesky_in_order(w->kernels, &w->triangle);
}

static void store_factor(const Work *w, const double *scale, int64_t rank) {
  const Triangle *t = &w->triangle;
  memset(w->transposed, 0, (size_t)(w->order * w->order) * sizeof(double));
  for (int64_t k = 0; k < rank; k++)
    for (int64_t j = k; j < w->order; j++)
      w->transposed[k * w->order + t->variable[j]] = scale[t->variable[j]] * triangle_row(t, k)[j];
}

static CuStatus factor(const Work *w, int64_t *rank) {
  int64_t n = w->order;
  TRY(check_finite(w));
  for (int64_t i = 0; i < n; i++)
    w->stddev[i] = sqrt(fmax(element(w, i, i), 0));
  for (int64_t i = 0; i < n; i++)
    w->lenient_scale[i] = lenient_scale(w, i);
  TRY(check_symmetric(w));

  /* Independent errors in the elements move an eigenvalue by about this much. */
  double negligible = w->tolerances.rounding * sqrt((double)n);
  const double *scale = w->stddev;
  if (definite_order(w, scale, -negligible) == n && definite_order(w, scale, 0) == n) {
    *rank = n;
  } else {
    if (definite_order(w, scale, w->tolerances.indefinite) < n) {
      scale = w->lenient_scale;
      int64_t failed = definite_order(w, scale, w->tolerances.indefinite) + 1;
      if (failed <= n)
        return FAIL(CUMATRIX_NOT_POSITIVE_DEFINITE,
                    "the covariance is not positive semidefinite: its leading %" PRId64
                    " x %" PRId64 " block has a negative eigenvalue",
                    failed, failed);
    }
    load_scaled(w, scale, 0);
    *rank = cholesky_pivoted(w->kernels, &w->triangle, negligible);
  }
  store_factor(w, scale, *rank);
  return CUMATRIX_OK;
}

static CuStatus factor_in_workspace(const CuMatrix *transposed, const CuMatrix *a, int64_t *rank) {
  Backend backend;
  TRY(backend_enter(CUMATRIX_HOST, &backend));
  TRY(cu_copy_from_mat(transposed, a, CUMATRIX_TRANS));
  int64_t n = a->rows, padded = round_up(n, COLUMN_MULTIPLE);
  int64_t stride = padded | 8; /* an odd number of cache lines, which spreads rows over the sets */
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)(n * stride + 4 * n) * sizeof(double), &memory));
  double *vectors = (double *)memory + n * stride;
  Work work = {.kernels = kernels_of[backend],
               .tolerances = a->type == CUMATRIX_FLOAT ? float_tolerances : double_tolerances,
               .order = n,
               .transposed = transposed->data,
               .stddev = vectors,
               .lenient_scale = vectors + n,
               .triangle = {.data = memory,
                            .order = n,
                            .padded = padded,
                            .stride = stride,
                            .residual = vectors + 2 * n,
                            .variable = (int64_t *)(vectors + 3 * n)}};
  CuStatus status = factor(&work, rank);
  memory_release(CUMATRIX_HOST, memory);
  TRY(status);
  return cu_copy_from_mat(a, transposed, CUMATRIX_TRANS);
}

CuStatus cu_factor_covariance(const CuMatrix *a, int64_t *rank) {
  PUBLIC_CALL();
  TRY(check_real_matrix(a, "a"));
  REQUIRE(a->rows == a->cols, "a is %" PRId64 " x %" PRId64 "; a covariance is square", a->rows,
          a->cols);
  int64_t found = 0;
  if (a->rows > 0) {
    CuMatrix transposed;
    TRY(cu_matrix_init_on(&transposed, a->rows, a->cols, CUMATRIX_DOUBLE,
                          CUMATRIX_UNDEFINED | CUMATRIX_PACKED, CUMATRIX_HOST));
    CuStatus status = factor_in_workspace(&transposed, a, &found);
    cu_matrix_free(&transposed);
    TRY(status);
  }
  if (rank)
    *rank = found;
  return CUMATRIX_OK;
}
