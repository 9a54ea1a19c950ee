/* The routines on the host. Each cuts its output into one piece a thread. */
#include "cumatrix/blas/openblas_instance.h"
#include "cumatrix/blas/thin.h"
#include "cumatrix/reduce/reduction.h"
#include <math.h>
#include <string.h>

enum {
  PIECE_ALIGNMENT = 16,   /* elements: whole register tiles and cache lines */
  COST_OF_AN_ELEMENT = 8, /* moving one takes about as long as this many multiply-adds */
  SERIAL_FACTOR_ROWS = 256,
  DOT_PIECE = 8192, /* short enough that rounding errors do not pile up in a float */
  MOST_GEMV_LINES = 3,
  FEWEST_GEMV_TERMS = 32,
  LEAST_GEMV_BLOCK = 2048,
  GEMV_BLOCK = 1 << 15, /* elements, which stay in the cache from one line to the next */
  MIRROR_TILE = 16,
  MIRROR_GRAIN = 1 << 15
};

#define CBLAS(type, name, ...)                                                                     \
  ((type) == CUMATRIX_DOUBLE ? openblas.cblas_d##name(CblasRowMajor, __VA_ARGS__)                  \
                             : openblas.cblas_s##name(CblasRowMajor, __VA_ARGS__))

static enum CBLAS_TRANSPOSE flag_of(const BlasOperand *x) {
  return x->transposed ? CblasTrans : CblasNoTrans;
}

/* Some of OpenBLAS's kernels hold an element's offset in an int, whatever the stride. */
static bool offsets_fit(const CuMatrix *m) {
  return m->rows * leading_dimension(m) <= BLAS_LIMIT;
}

static double dot(const CuVector *x, const CuVector *y) {
  double total = 0;
  for (int64_t first = 0; first < x->dim; first += DOT_PIECE) {
    int count = (int)smaller(DOT_PIECE, x->dim - first);
    CuVector u = cu_vector_range(x, first, count), v = cu_vector_range(y, first, count);
    total += x->type == CUMATRIX_DOUBLE
                 ? openblas.cblas_ddot(count, BLAS_VECTOR(u), BLAS_VECTOR(v))
                 : openblas.cblas_sdot(count, BLAS_VECTOR(u), BLAS_VECTOR(v));
  }
  return total;
}

/* Gives the beta that is left for OpenBLAS. */
static double take_beta_if(bool wanted, const Product *p) {
  if (!wanted || p->beta == 1)
    return p->beta;
  (void)scale_by_beta(p);
  return 1;
}

static void gemv(const Product *p, const VectorProduct *v) {
  const CuMatrix *a = &v->a.stored;
  if (v->y.dim == 1) {
    CuVector line = v->a.transposed ? cu_matrix_col(a, 0) : cu_matrix_row(a, 0);
    write_result(&(Output){v->y.data, 1, a->type, p->alpha, p->beta}, 0, dot(&line, &v->x));
    return;
  }
  if (thin_kernels_for(a->type)->add_product(v, p->alpha, p->beta))
    return;
  /* Some releases multiply y by a beta of 0, which would keep a NaN. */
  double beta = take_beta_if(p->beta == 0, p);
  CBLAS(a->type, gemv, flag_of(&v->a), (int)a->rows, (int)a->cols, p->alpha, BLAS_MATRIX(*a),
        BLAS_VECTOR(v->x), beta, BLAS_VECTOR(v->y));
}

static void gemm(const Product *p);

/* GEMM would leave most of each register tile empty. */
// NOLINTNEXTLINE(misc-no-recursion)
static void multiply_line_by_line(const Product *p) {
  bool tall = p->c.cols <= p->c.rows;
  int64_t lines = smaller(p->c.rows, p->c.cols), length = larger(p->c.rows, p->c.cols);
  Span inner = {0, cols_of(&p->a)};
  int64_t step = larger(GEMV_BLOCK / (inner.end + lines), PIECE_ALIGNMENT);
  for (int64_t at = 0; at < length; at += step) {
    for (int64_t i = 0; i < lines; i++) {
      Span along = {at, smaller(at + step, length)}, line = {i, i + 1};
      Product part = product_part(p, tall ? along : line, tall ? line : along, inner);
      gemm(&part);
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void gemm(const Product *p) {
  VectorProduct v;
  Product halves[2];
  int64_t lines = smaller(p->c.rows, p->c.cols), inner = cols_of(&p->a);
  if (halve_product(p, offsets_fit, halves)) {
    gemm(&halves[0]);
    gemm(&halves[1]);
  } else if (as_vector_product(p, &v)) {
    gemv(p, &v);
  } else if (lines > 1 && lines <= MOST_GEMV_LINES && inner >= FEWEST_GEMV_TERMS &&
             element_count(&p->c) * inner >= lines * LEAST_GEMV_BLOCK) {
    multiply_line_by_line(p);
  } else {
    /* OpenBLAS scales short rows with gaps more slowly than it multiplies them. */
    double beta = take_beta_if(
        !is_contiguous(&p->c) && p->c.cols < PIECE_ALIGNMENT && p->c.rows > PIECE_ALIGNMENT, p);
    CBLAS(p->c.type, gemm, flag_of(&p->a), flag_of(&p->b), (int)p->c.rows, (int)p->c.cols,
          (int)inner, p->alpha, BLAS_MATRIX(p->a.stored), BLAS_MATRIX(p->b.stored), beta,
          BLAS_MATRIX(p->c));
  }
}

static void syrk(const Product *p);

/* Those rows of the lower triangle. */
// NOLINTNEXTLINE(misc-no-recursion)
static void multiply_band(const Product *p, Span rows) {
  Span inner = {0, cols_of(&p->a)};
  Product beside = product_part(p, rows, (Span){0, rows.begin}, inner);
  Product on_diagonal = product_part(p, rows, rows, inner);
  if (element_count(&beside.c) > 0)
    gemm(&beside);
  if (element_count(&on_diagonal.c) > 0)
    syrk(&on_diagonal);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void syrk(const Product *p) {
  Product halves[2];
  int64_t order = p->c.rows;
  if (!halve_product(p, offsets_fit, halves)) {
    CBLAS(p->c.type, syrk, CblasLower, flag_of(&p->a), (int)order, (int)cols_of(&p->a), p->alpha,
          BLAS_MATRIX(p->a.stored), p->beta, BLAS_MATRIX(p->c));
  } else if (halves[0].c.rows == order) { /* the terms were halved, so both halves are symmetric */
    syrk(&halves[0]);
    syrk(&halves[1]);
  } else {
    multiply_band(p, (Span){0, order / 2});
    multiply_band(p, (Span){order / 2, order});
  }
}

static void trsm(const Solve *s) {
  if (s->on_left && s->b.cols == 1)
    CBLAS(s->b.type, trsv, CblasLower, flag_of(&s->lower), CblasNonUnit, (int)s->b.rows,
          BLAS_MATRIX(s->lower.stored), BLAS_MATRIX(s->b));
  else
    CBLAS(s->b.type, trsm, s->on_left ? CblasLeft : CblasRight, CblasLower, flag_of(&s->lower),
          CblasNonUnit, (int)s->b.rows, (int)s->b.cols, 1, BLAS_MATRIX(s->lower.stored),
          BLAS_MATRIX(s->b));
}

/* OpenBLAS's products are much faster than its solves, and halving turns most of one into them. */
// NOLINTNEXTLINE(misc-no-recursion)
static void solve_by_halves(const Solve *s) {
  int64_t order = s->lower.stored.rows, half = round_up(order / 2, PIECE_ALIGNMENT);
  Span systems = {0, s->on_left ? s->b.cols : s->b.rows};
  if (systems.end < PIECE_ALIGNMENT && offsets_fit(&s->b) && offsets_fit(&s->lower.stored)) {
    trsm(s);
    return;
  }
  if (order <= LARGEST_SUBSTITUTION) {
    thin_kernels_for(s->b.type)->substitute(s);
    return;
  }
  bool forwards = s->on_left != s->lower.transposed;
  Span parts[2] = {{0, half}, {half, order}}, first = parts[!forwards], second = parts[forwards];
  BlasOperand b = {s->b, false};
  Product whole = {s->b, s->on_left ? s->lower : b, s->on_left ? b : s->lower, -1, 1, false};
  for (int step = 0; step < 2; step++) {
    Span part = step ? second : first;
    Product update = s->on_left ? product_part(&whole, part, systems, first)
                                : product_part(&whole, systems, part, first);
    if (step)
      gemm(&update);
    solve_by_halves(&(Solve){
        update.c, {block_of(&s->lower.stored, part, part), s->lower.transposed}, s->on_left});
  }
}

static int64_t threads_for_product(int64_t rows, int64_t cols, int64_t inner) {
  double m = (double)rows, n = (double)cols, k = (double)inner;
  return blas_threads_for(m * n * k + COST_OF_AN_ELEMENT * (m * n + m * k + k * n));
}

/* The part of `length` between two shares of it, each from 0 to 1. */
static Span share_of(int64_t length, double from, double to) {
  int64_t unit = length >= (int64_t)PIECE_ALIGNMENT * PIECE_ALIGNMENT ? PIECE_ALIGNMENT : 1;
  double units = (double)divide_up(length, unit);
  return (Span){smaller(length, (int64_t)(units * from) * unit),
                smaller(length, (int64_t)(units * to) * unit)};
}

static Span nth_piece(int64_t length, int64_t piece, int64_t pieces) {
  return share_of(length, (double)piece / (double)pieces, (double)(piece + 1) / (double)pieces);
}

typedef struct Grid {
  const Product *product;
  int64_t down, across;
} Grid;

static void multiply_tile(const void *context, int64_t tile) {
  const Grid *grid = context;
  const Product *p = grid->product;
  Product part = product_part(p, nth_piece(p->c.rows, tile / grid->across, grid->down),
                              nth_piece(p->c.cols, tile % grid->across, grid->across),
                              (Span){0, cols_of(&p->a)});
  if (element_count(&part.c) > 0)
    gemm(&part);
}

/* Each thread reads the inputs along two sides of its tile, so the squarest tiles are best. */
static CuStatus multiply(const Product *p) {
  int64_t threads = threads_for_product(p->c.rows, p->c.cols, cols_of(&p->a));
  Grid grid = {p, 1, threads};
  for (int64_t down = 2; down <= threads; down++) {
    int64_t across = threads / down;
    if (down * across == threads &&
        p->c.rows * across + p->c.cols * down <= p->c.rows * grid.across + p->c.cols * grid.down)
      grid = (Grid){p, down, across};
  }
  blas_parallel_for(threads, multiply_tile, &grid);
  return CUMATRIX_OK;
}

/* The bands of the triangle have equal areas. */
static void multiply_nth_band(const void *context, int64_t band) {
  const Grid *grid = context;
  multiply_band(grid->product,
                share_of(grid->product->c.rows, sqrt((double)band / (double)grid->down),
                         sqrt((double)(band + 1) / (double)grid->down)));
}

static CuStatus multiply_lower(const Product *p) {
  Grid grid = {p, threads_for_product(p->c.rows, p->c.cols / 2, cols_of(&p->a)), 1};
  blas_parallel_for(grid.down, multiply_nth_band, &grid);
  return CUMATRIX_OK;
}

typedef struct SolveJob {
  const Solve *whole;
  int64_t pieces;
} SolveJob;

static void solve_piece(const void *context, int64_t piece) {
  const SolveJob *job = context;
  const CuMatrix *b = &job->whole->b;
  Solve part = *job->whole;
  part.b = part.on_left ? block_of(b, (Span){0, b->rows}, nth_piece(b->cols, piece, job->pieces))
                        : block_of(b, nth_piece(b->rows, piece, job->pieces), (Span){0, b->cols});
  if (element_count(&part.b) > 0)
    solve_by_halves(&part);
}

static CuStatus solve(const Solve *s) {
  int64_t systems = s->on_left ? s->b.cols : s->b.rows;
  SolveJob job = {s, smaller(divide_up(systems, PIECE_ALIGNMENT),
                             threads_for_product(s->b.rows, s->b.cols, s->lower.stored.rows / 2))};
  blas_parallel_for(job.pieces, solve_piece, &job);
  return CUMATRIX_OK;
}

typedef struct FactorJob {
  const CuMatrix *a;
  int *info;
} FactorJob;

/* Our lower triangle is Fortran's upper one. */
static void potrf(const void *context, int64_t piece) {
  (void)piece;
  const FactorJob *job = context;
  int order = (int)job->a->rows, stride = (int)leading_dimension(job->a);
  if (job->a->type == CUMATRIX_DOUBLE)
    openblas.dpotrf_("U", &order, job->a->data, &stride, job->info, 1);
  else
    openblas.spotrf_("U", &order, job->a->data, &stride, job->info, 1);
}

/* Halving puts most of the work in a solve and a product, which use every thread. */
// NOLINTNEXTLINE(misc-no-recursion)
static CuStatus factor(const CuMatrix *a, int64_t *good_rows) {
  if ((a->rows <= SERIAL_FACTOR_ROWS || cu_cpu_threads() == 1) && offsets_fit(a)) {
    int info = 0;
    blas_parallel_for(1, potrf, &(FactorJob){a, &info});
    return read_potrf_info(info, a->rows, good_rows);
  }
  Span first = nth_piece(a->rows, 0, 2), second = nth_piece(a->rows, 1, 2);
  CuMatrix top = block_of(a, first, first), below = block_of(a, second, first);
  CuMatrix rest = block_of(a, second, second);
  TRY(factor(&top, good_rows));
  if (*good_rows < top.rows)
    return CUMATRIX_OK;
  TRY(solve(&(Solve){below, {top, true}, false}));
  TRY(multiply_lower(
      &(Product){.c = rest, .a = {below, false}, .b = {below, true}, .alpha = -1, .beta = 1}));
  TRY(factor(&rest, good_rows));
  *good_rows += top.rows;
  return CUMATRIX_OK;
}

static void zero_rows(const void *context, int64_t begin, int64_t end) {
  const CuMatrix *a = context;
  for (int64_t row = begin; row < end; row++)
    memset(element_address(a, row, row + 1), 0,
           (size_t)((a->cols - row - 1) * element_bytes(a->type)));
}

/* A few columns at a time, so that each cache line of the lower triangle is read once. */
static void mirror_rows(const void *context, int64_t begin, int64_t end) {
  const CuMatrix a = *(const CuMatrix *)context;
  for (int64_t left = begin + 1; left < a.cols; left += MIRROR_TILE) {
    int64_t right = smaller(left + MIRROR_TILE, a.cols);
    for (int64_t row = begin; row < smaller(end, right); row++)
      for (int64_t col = larger(left, row + 1); col < right; col++)
        if (a.type == CUMATRIX_DOUBLE)
          ((double *)a.data)[row * a.stride + col] = ((double *)a.data)[col * a.stride + row];
        else
          ((float *)a.data)[row * a.stride + col] = ((float *)a.data)[col * a.stride + row];
  }
}

static CuStatus fill_upper(const CuMatrix *a, UpperFill fill) {
  parallel_for(a->rows, divide_up(MIRROR_GRAIN, a->cols),
               fill == UPPER_MIRROR ? mirror_rows : zero_rows, a);
  return CUMATRIX_OK;
}

const BlasRoutines openblas_routines = {multiply, multiply_lower, solve, factor, fill_upper, false};
