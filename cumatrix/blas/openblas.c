/* The routines on the host. Each gives every thread one piece of its output. */
#include "cumatrix/blas/openblas_instance.h"
#include "cumatrix/blas/thin.h"
#include "cumatrix/reduce/reduction.h"
#include <math.h>

enum {
  PIECE_ALIGNMENT = 16,   /* elements: whole register tiles and cache lines */
  COST_OF_AN_ELEMENT = 8, /* moving one takes about as long as this many multiply-adds */
  SERIAL_FACTOR_ROWS = 256,
  DOT_PIECE = 8192 /* short enough that rounding errors do not pile up in a float */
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
  if (p->beta == 0)
    (void)scale_by_beta(p);
  CBLAS(a->type, gemv, flag_of(&v->a), (int)a->rows, (int)a->cols, p->alpha, BLAS_MATRIX(*a),
        BLAS_VECTOR(v->x), p->beta == 0 ? 1 : p->beta, BLAS_VECTOR(v->y));
}

// NOLINTNEXTLINE(misc-no-recursion)
static void gemm(const Product *p) {
  VectorProduct v;
  Product halves[2];
  if (element_count(&p->c) == 0)
    return;
  if (halve_product(p, offsets_fit, halves)) {
    gemm(&halves[0]);
    gemm(&halves[1]);
  } else if (as_vector_product(p, &v)) {
    gemv(p, &v);
  } else {
    CBLAS(p->c.type, gemm, flag_of(&p->a), flag_of(&p->b), (int)p->c.rows, (int)p->c.cols,
          (int)cols_of(&p->a), p->alpha, BLAS_MATRIX(p->a.stored), BLAS_MATRIX(p->b.stored),
          p->beta, BLAS_MATRIX(p->c));
  }
}

/* Computes those rows of the lower triangle: a rectangle, and a triangle on the diagonal. */
// NOLINTNEXTLINE(misc-no-recursion)
static void syrk_rows(const Product *whole, Span rows) {
  Span inner = {0, cols_of(&whole->a)};
  Product rectangle = product_part(whole, rows, (Span){0, rows.begin}, inner);
  Product p = product_part(whole, rows, rows, inner), halves[2];
  int64_t order = p.c.rows;
  if (order == 0)
    return;
  gemm(&rectangle);
  if (!halve_product(&p, offsets_fit, halves)) {
    CBLAS(p.c.type, syrk, CblasLower, flag_of(&p.a), (int)order, (int)inner.end, p.alpha,
          BLAS_MATRIX(p.a.stored), p.beta, BLAS_MATRIX(p.c));
  } else if (halves[0].c.rows == order) { /* split along the inner size, so both are symmetric */
    syrk_rows(&halves[0], (Span){0, order});
    syrk_rows(&halves[1], (Span){0, order});
  } else {
    syrk_rows(&p, (Span){0, order / 2});
    syrk_rows(&p, (Span){order / 2, order});
  }
}

/* Recursive blocking moves most of the work from TRSM to GEMM, which is much faster. */
// NOLINTNEXTLINE(misc-no-recursion)
static void solve_by_halves(const Solve *s) {
  int64_t order = s->lower.stored.rows, half = round_up(order / 2, PIECE_ALIGNMENT);
  Span systems = {0, s->on_left ? s->b.cols : s->b.rows};
  if (systems.end < PIECE_ALIGNMENT && offsets_fit(&s->b) && offsets_fit(&s->lower.stored)) {
    CBLAS(s->b.type, trsm, s->on_left ? CblasLeft : CblasRight, CblasLower, flag_of(&s->lower),
          CblasNonUnit, (int)s->b.rows, (int)s->b.cols, 1, BLAS_MATRIX(s->lower.stored),
          BLAS_MATRIX(s->b));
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

/* The indexes between two fractions of `length`, aligned if it is long enough. */
static Span span_between(int64_t length, double from, double to) {
  int64_t unit = length >= (int64_t)PIECE_ALIGNMENT * PIECE_ALIGNMENT ? PIECE_ALIGNMENT : 1;
  double units = (double)divide_up(length, unit);
  return (Span){smaller(length, (int64_t)(units * from) * unit),
                smaller(length, (int64_t)(units * to) * unit)};
}

static Span nth_piece(int64_t length, int64_t piece, int64_t pieces) {
  return span_between(length, (double)piece / (double)pieces, (double)(piece + 1) / (double)pieces);
}

/* Each thread reads the inputs along two sides of its tile, so the squarest tiles are best. */
static int64_t tiles_down(const CuMatrix *c, int64_t tiles) {
  int64_t best = 1;
  for (int64_t down = 2; down <= tiles; down++)
    if (tiles % down == 0 &&
        c->rows * (tiles / down) + c->cols * down <= c->rows * (tiles / best) + c->cols * best)
      best = down;
  return best;
}

static void multiply_tile(const void *context, int64_t tile, int64_t tiles) {
  const Product *p = context;
  int64_t down = tiles_down(&p->c, tiles), across = tiles / down;
  Product part =
      product_part(p, nth_piece(p->c.rows, tile / across, down),
                   nth_piece(p->c.cols, tile % across, across), (Span){0, cols_of(&p->a)});
  gemm(&part);
}

static CuStatus multiply(const Product *p) {
  blas_parallel_for(threads_for_product(p->c.rows, p->c.cols, cols_of(&p->a)), multiply_tile, p);
  return CUMATRIX_OK;
}

/* Cuts the triangle into bands of rows that have equal areas. */
static void multiply_band(const void *context, int64_t band, int64_t bands) {
  const Product *p = context;
  syrk_rows(p, span_between(p->c.rows, sqrt((double)band / (double)bands),
                            sqrt((double)(band + 1) / (double)bands)));
}

static CuStatus multiply_lower(const Product *p) {
  blas_parallel_for(threads_for_product(p->c.rows, p->c.cols / 2, cols_of(&p->a)), multiply_band,
                    p);
  return CUMATRIX_OK;
}

static void solve_piece(const void *context, int64_t piece, int64_t pieces) {
  Solve part = *(const Solve *)context;
  Span rows = {0, part.b.rows}, cols = {0, part.b.cols};
  part.b = part.on_left ? block_of(&part.b, rows, nth_piece(cols.end, piece, pieces))
                        : block_of(&part.b, nth_piece(rows.end, piece, pieces), cols);
  if (element_count(&part.b) > 0)
    solve_by_halves(&part);
}

static CuStatus solve(const Solve *s) {
  int64_t systems = s->on_left ? s->b.cols : s->b.rows;
  int64_t threads = threads_for_product(s->b.rows, s->b.cols, s->lower.stored.rows / 2);
  blas_parallel_for(smaller(divide_up(systems, PIECE_ALIGNMENT), threads), solve_piece, s);
  return CUMATRIX_OK;
}

/* Several matrices, one below another. */
typedef struct Batch {
  void (*run)(const struct Batch *batch, int64_t i);
  const void *first; /* a product, a solve or a matrix */
  int64_t count;
  int *infos;
} Batch;

static void run_batch_piece(const void *context, int64_t piece, int64_t pieces) {
  const Batch *batch = context;
  for (int64_t i = batch->count * piece / pieces; i < batch->count * (piece + 1) / pieces; i++)
    batch->run(batch, i);
}

static CuStatus run_batch(Batch batch, const CuMatrix *output, int64_t inner) {
  int64_t threads = threads_for_product(batch.count * output->rows, output->cols, inner);
  blas_parallel_for(smaller(threads, batch.count), run_batch_piece, &batch);
  return CUMATRIX_OK;
}

/* Our lower triangle is Fortran's upper one. */
static void factor_nth(const Batch *batch, int64_t i) {
  CuMatrix a = nth_matrix(*(const CuMatrix *)batch->first, i);
  int order = (int)a.rows, stride = (int)leading_dimension(&a);
  if (a.type == CUMATRIX_DOUBLE)
    openblas.dpotrf_("U", &order, a.data, &stride, &batch->infos[i], 1);
  else
    openblas.spotrf_("U", &order, a.data, &stride, &batch->infos[i], 1);
}

static bool is_factored_serially(const CuMatrix *a) {
  return (a->rows <= SERIAL_FACTOR_ROWS || cu_cpu_threads() == 1) && offsets_fit(a);
}

/* Recursive blocking puts most of the work in a solve and a product, which use every thread. */
// NOLINTNEXTLINE(misc-no-recursion)
static CuStatus factor(const CuMatrix *a, int64_t *good_rows) {
  if (is_factored_serially(a)) {
    int info = 0;
    blas_parallel_for(1, run_batch_piece, &(Batch){factor_nth, a, 1, &info});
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

static CuStatus factor_batch(const CuMatrix *first, int64_t count, int *infos) {
  if (is_factored_serially(first))
    return run_batch((Batch){factor_nth, first, count, infos}, first, first->rows / 6);
  for (int64_t i = 0, good_rows; i < count; i++) {
    CuMatrix a = nth_matrix(*first, i);
    TRY(factor(&a, &good_rows));
    infos[i] = good_rows < a.rows ? (int)good_rows + 1 : 0;
  }
  return CUMATRIX_OK;
}

static void multiply_nth(const Batch *batch, int64_t i) {
  Product p = *(const Product *)batch->first;
  p.c = nth_matrix(p.c, i);
  p.a.stored = nth_matrix(p.a.stored, i);
  p.b.stored = nth_matrix(p.b.stored, i);
  gemm(&p);
}

static CuStatus multiply_batch(const Product *first, int64_t count) {
  return run_batch((Batch){multiply_nth, first, count, NULL}, &first->c, cols_of(&first->a));
}

static void solve_nth(const Batch *batch, int64_t i) {
  Solve s = nth_solve(*(const Solve *)batch->first, i);
  VectorSolve v;
  if (as_vector_solve(&s, &v))
    CBLAS(v.x.type, trsv, CblasLower, flag_of(&v.lower), CblasNonUnit, (int)v.x.dim,
          BLAS_MATRIX(v.lower.stored), BLAS_VECTOR(v.x));
  else
    solve_by_halves(&s);
}

static CuStatus solve_batch(const Solve *first, int64_t count) {
  return run_batch((Batch){solve_nth, first, count, NULL}, &first->b, first->lower.stored.rows);
}

const BlasRoutines openblas_routines = {multiply,       multiply_lower, solve,        factor,
                                        multiply_batch, solve_batch,    factor_batch, false};
