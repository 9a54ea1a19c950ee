/* The routines on the host. LAPACK allocates nothing: every workspace is ours. */
#include "cumatrix/blas/openblas_instance.h"
#include "cumatrix/decompositions/routines.h"
#include "cumatrix/decompositions/steps.h"

enum {
  BLOCK = 32,       /* reflectors that are applied together */
  PANEL = 4 * BLOCK /* columns of a tile that a thread takes at once, whatever the threads' count */
};

#define LAPACK(type, name, ...)                                                                    \
  ((type) == CUMATRIX_DOUBLE ? openblas.d##name##_(__VA_ARGS__) : openblas.s##name##_(__VA_ARGS__))

/* Fortran takes every argument by address. */
#define INT(value)                                                                                 \
  &(int) {                                                                                         \
    (int)(value)                                                                                   \
  }
#define COLUMNS(m) (m).data, INT(leading_dimension(&(m)))

/* One step of QR, on the panels from `first` to before `end` of every tile. */
typedef struct Step {
  void (*run)(const struct Step *step, int64_t tile, Span cols);
  TileJob job;
  int64_t first, end; /* columns */
  Span reflectors;    /* the most that a panel meets */
} Step;

/* Those columns of a tile, from its row `top` down. */
static CuMatrix panel_of(const CuMatrix *m, const Tiles *tiles, int64_t tile, Span cols,
                         int64_t top) {
  return block_of(m, cols, (Span){tile_start(tiles, tile) + top, tile_start(tiles, tile + 1)});
}

/* A tile's row of scratch holds the triangular factors of its blocks, and then a workspace. Both
   have a share for each column. */
static void *block_factors(const Tiles *tiles, int64_t tile, int64_t col) {
  return element_address(&tiles->scratch, tile, BLOCK * col);
}

static void *workspace(const Tiles *tiles, int64_t tile, int64_t col) {
  return element_address(&tiles->scratch, tile, BLOCK * tiles->k + smaller(BLOCK, tiles->k) * col);
}

static void factor_panel(const Step *step, int64_t tile, Span cols) {
  const Tiles *t = step->job.tiles;
  CuMatrix a = panel_of(&t->a, t, tile, cols, cols.begin);
  LAPACK(a.type, geqrt, INT(a.cols), INT(a.rows), INT(smaller(BLOCK, a.rows)), COLUMNS(a),
         block_factors(t, tile, cols.begin), INT(BLOCK), workspace(t, tile, cols.begin), INT(0));
}

static void reflect_panel(const CuMatrix *m, const Tiles *t, int64_t tile, Span cols,
                          Span reflectors, const char *trans) {
  CuMatrix v = panel_of(&t->a, t, tile, reflectors, reflectors.begin);
  CuMatrix c = panel_of(m, t, tile, cols, reflectors.begin);
  LAPACK(v.type, gemqrt, "L", trans, INT(c.cols), INT(c.rows), INT(v.rows),
         INT(smaller(BLOCK, v.rows)), COLUMNS(v), block_factors(t, tile, reflectors.begin),
         INT(BLOCK), COLUMNS(c), workspace(t, tile, cols.begin), INT(0), 1, 1);
}

static void update_panel(const Step *step, int64_t tile, Span cols) {
  reflect_panel(&step->job.tiles->a, step->job.tiles, tile, cols, step->reflectors, "T");
}

static void stack_panel(const Step *step, int64_t tile, Span cols) {
  const Tiles *t = step->job.tiles;
  for (int64_t col = cols.begin; col < cols.end; col++)
    copy_padded(element_address(step->job.stack, col, tile * t->k),
                element_address(&t->a, col, tile_start(t, tile)), smaller(col + 1, t->k), t->k,
                t->a.type);
}

static void expand_panel(const Step *step, int64_t tile, Span cols) {
  const Tiles *t = step->job.tiles;
  int64_t start = tile_start(t, tile), rows = tile_start(t, tile + 1) - start;
  for (int64_t col = cols.begin; col < cols.end; col++)
    copy_padded(element_address(step->job.q, col, start),
                element_address(step->job.stack, col, tile * t->k), t->k, rows, t->a.type);
  /* In a diagonal `top`, later reflectors would meet only zeros. */
  reflect_panel(step->job.q, t, tile, cols, (Span){0, t->count == 1 ? cols.end : t->k}, "N");
}

static int64_t panel_count(const Step *step) {
  return divide_up(step->end - step->first, PANEL) * step->job.tiles->count;
}

static void run_panels(const void *context, int64_t piece, int64_t pieces) {
  const Step *step = context;
  for (int64_t i = piece, tiles = step->job.tiles->count; i < panel_count(step); i += pieces) {
    int64_t first = step->first + i / tiles * PANEL;
    step->run(step, i % tiles, (Span){first, smaller(first + PANEL, step->end)});
  }
}

static void run_step(Step step) {
  double elements = (double)(step.job.tiles->a.cols * (step.end - step.first));
  int64_t threads =
      blas_threads_for(elements * (double)(step.reflectors.end - step.reflectors.begin));
  if (panel_count(&step) > 0)
    blas_parallel_for(smaller(threads, panel_count(&step)), run_panels, &step);
}

static CuStatus factor(Tiles *tiles, const CuMatrix *stack) {
  int64_t k = tiles->k, cols = tiles->a.rows;
  TileJob job = {tiles, stack, NULL};
  TRY(load_openblas());
  TRY(allocate_like(&tiles->scratch, tiles->count, BLOCK * k + smaller(BLOCK, k) * cols, stack));
  for (int64_t first = 0; first < k; first += PANEL) {
    Span panel = {first, smaller(first + PANEL, k)};
    run_step((Step){factor_panel, job, panel.begin, panel.end, panel});
    run_step((Step){update_panel, job, panel.end, cols, panel});
  }
  run_step((Step){stack_panel, job, 0, cols, {0, 1}});
  return CUMATRIX_OK;
}

static CuStatus expand(const Tiles *tiles, const CuMatrix *q, const CuMatrix *top) {
  run_step((Step){expand_panel, {tiles, top, q}, 0, tiles->k, {0, tiles->k}});
  return CUMATRIX_OK;
}

const Householder lapack_householder = {most_host_tile_rows, factor, expand};

typedef struct SquareJob {
  const CuMatrix *a, *values, *u, *vt;
  bool with_vectors;
  int *info;
  CuMatrix reals, integers; /* the workspaces */
} SquareJob;

/* The sizes come from LAPACK's documentation, with room for blocks added. Its own answer is a
   float, which some releases round down. */
static CuStatus run_square(SquareJob job, PieceTask *task, int64_t squares_of_workspace) {
  enum { SPARE_COLUMNS = 128, INTEGERS_PER_ROW = 8 };
  int64_t n = job.a->rows;
  TEMPORARY(reals);
  TEMPORARY(integers);
  TRY(load_openblas());
  TRY(allocate_like(&reals, 1, (squares_of_workspace * n + SPARE_COLUMNS) * n, job.a));
  TRY(cu_matrix_init_on(&integers, 1, INTEGERS_PER_ROW * n, CUMATRIX_INT32, CUMATRIX_UNDEFINED,
                        CUMATRIX_HOST));
  job.reals = reals;
  job.integers = integers;
  blas_parallel_for(1, task, &job);
  return CUMATRIX_OK;
}

static void syevd(const void *context, int64_t piece, int64_t pieces) {
  (void)piece, (void)pieces;
  const SquareJob *job = context;
  LAPACK(job->a->type, syevd, job->with_vectors ? "V" : "N", "L", INT(job->a->rows),
         COLUMNS(*job->a), job->values->data, job->reals.data, INT(job->reals.cols),
         job->integers.data, INT(job->integers.cols), job->info, 1, 1);
}

static CuStatus eigen(const CuMatrix *a, const CuMatrix *values, bool with_vectors, int *info) {
  return run_square(
      (SquareJob){.a = a, .values = values, .with_vectors = with_vectors, .info = info}, syevd,
      with_vectors ? 3 : 0);
}

static void gesdd(const void *context, int64_t piece, int64_t pieces) {
  (void)piece, (void)pieces;
  const SquareJob *job = context;
  int n = (int)job->a->rows;
  LAPACK(job->a->type, gesdd, job->with_vectors ? "S" : "N", &n, &n, COLUMNS(*job->a),
         job->values->data, job->u->data, &n, job->vt->data, &n, job->reals.data,
         INT(job->reals.cols), job->integers.data, job->info, 1);
}

static CuStatus svd(const CuMatrix *a, const CuMatrix *values, const CuMatrix *u,
                    const CuMatrix *vt, int *info) {
  bool with_vectors = u->rows > 0;
  return run_square(
      (SquareJob){
          .a = a, .values = values, .u = u, .vt = vt, .with_vectors = with_vectors, .info = info},
      gesdd, with_vectors ? 4 : 0);
}

const Spectral lapack_spectral = {eigen, svd};
