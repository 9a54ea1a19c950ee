/* What OpenBLAS and cuBLAS each supply. Matrices are valid and not empty, and those of a solve
   satisfy fits_blas. */
#ifndef CUMATRIX_BLAS_ROUTINES_H
#define CUMATRIX_BLAS_ROUTINES_H

#include "base/integers.h"
#include "cumatrix/view.h"

/* BLAS counts in 32 bits, and rounds counts up to its block sizes. */
enum { BLAS_LIMIT = 1 << 30 };

typedef struct BlasOperand {
  CuMatrix stored;
  bool transposed;
} BlasOperand;

/* c = alpha * a b + beta * c */
typedef struct Product {
  CuMatrix c;
  BlasOperand a, b;
  double alpha, beta;
  bool allow_tf32;
} Product;

/* b = lower^-1 b, or b lower^-1 */
typedef struct Solve {
  CuMatrix b;
  BlasOperand lower;
  bool on_left;
} Solve;

typedef struct BlasRoutines {
  CuStatus (*multiply)(const Product *product);
  /* For b = a^T. It leaves the elements above c's diagonal undefined. */
  CuStatus (*multiply_lower)(const Product *product);
  CuStatus (*solve)(const Solve *solve);
  /* Cholesky, in the lower triangle unless `factors_upper`. `good_rows` is the count of rows before
     the first failure. */
  CuStatus (*factor)(const CuMatrix *a, int64_t *good_rows);
  /* In these, each matrix of `first` satisfies fits_blas, and has the rest of its batch below it.
   */
  CuStatus (*multiply_batch)(const Product *first, int64_t count);
  CuStatus (*solve_batch)(const Solve *first, int64_t count);
  /* In the lower triangles. Each matrix's POTRF `info` goes to an array on its device. */
  CuStatus (*factor_batch)(const CuMatrix *first, int64_t count, int *infos);
  bool factors_upper; /* cuSOLVER is twice as fast on the upper triangle */
} BlasRoutines;

INTERNAL const BlasRoutines openblas_routines;
INTERNAL const BlasRoutines cublas_routines;

/* As backend_enter. On the host it also loads OpenBLAS. */
INTERNAL CuStatus blas_enter(int device, const BlasRoutines **routines);

static inline int64_t leading_dimension(const CuMatrix *m) {
  return m->rows > 1 ? m->stride : m->cols;
}

/* The pointer and the stride, as BLAS takes them. */
#define BLAS_MATRIX(m) (m).data, (int)leading_dimension(&(m))
#define BLAS_VECTOR(v) (v).data, (int)(v).stride

static inline bool fits_blas(const CuMatrix *m) {
  return m->rows <= BLAS_LIMIT && leading_dimension(m) <= BLAS_LIMIT;
}

static inline int64_t rows_of(const BlasOperand *x) {
  return x->transposed ? x->stored.cols : x->stored.rows;
}

static inline int64_t cols_of(const BlasOperand *x) {
  return x->transposed ? x->stored.rows : x->stored.cols;
}

/* The indices from `begin` to before `end`. */
typedef struct Span {
  int64_t begin, end;
} Span;

static inline CuMatrix block_of(const CuMatrix *m, Span rows, Span cols) {
  return cu_matrix_range(m, rows.begin, rows.end - rows.begin, cols.begin, cols.end - cols.begin);
}

/* Matrix i of the batch that starts with `first`. */
static inline CuMatrix nth_matrix(CuMatrix first, int64_t i) {
  first.data = element_address(&first, i * first.rows, 0);
  return first;
}

static inline Solve nth_solve(Solve first, int64_t i) {
  first.b = nth_matrix(first.b, i);
  first.lower.stored = nth_matrix(first.lower.stored, i);
  return first;
}

/* The block `rows` x `cols` of a product, summed over the indexes `inner` alone. */
INTERNAL Product product_part(const Product *whole, Span rows, Span cols, Span inner);

/* Splits a product so as to shrink the first matrix that does not fit. Gives false if all fit. */
INTERNAL bool halve_product(const Product *p, bool (*fits)(const CuMatrix *), Product halves[2]);

/* Turns POTRF's `info` into the result of BlasRoutines.factor. */
INTERNAL CuStatus read_potrf_info(int info, int64_t order, int64_t *good_rows);

/* c = beta * c, where a beta of 0 also clears a NaN. */
INTERNAL CuStatus scale_by_beta(const Product *product);

/* A product with one row or column, as y = alpha * a x + beta * y. */
typedef struct VectorProduct {
  BlasOperand a;
  CuVector x, y;
} VectorProduct;

INTERNAL bool as_vector_product(const Product *product, VectorProduct *found);

/* A solve of one system, as x = lower^-1 x. TRSV is several times as fast on it as TRSM. */
typedef struct VectorSolve {
  BlasOperand lower;
  CuVector x;
} VectorSolve;

INTERNAL bool as_vector_solve(const Solve *solve, VectorSolve *found);

/* Whether a GPU's reductions beat cuBLAS's GEMV, which gains only on the columns of a matrix that
   is large both ways. They accumulate floats in double, so those need fast double arithmetic. */
static inline bool reduction_beats_gemv(const BlasOperand *a, int single_to_double_ratio) {
  enum { LEAST_GEMV_SIDE = 2048, WORST_FAST_RATIO = 4 };
  if (a->stored.type == CUMATRIX_FLOAT && single_to_double_ratio > WORST_FAST_RATIO)
    return false;
  return !a->transposed || smaller(a->stored.rows, a->stored.cols) < LEAST_GEMV_SIDE;
}

#endif
