/* The routines on the host. LAPACK allocates nothing: every workspace is ours. */
#include "cumatrix/blas/openblas_instance.h"
#include "cumatrix/decompositions/routines.h"
#include "cumatrix/decompositions/steps.h"
#include <string.h>

enum {
  TILE_ROWS = 1024,       /* so that a tile stays in the cache, and its sums are short */
  LEAST_TILE_ASPECT = 16, /* so that the stack adds little work */
  BLOCK = 32              /* reflectors that are applied together */
};

#define LAPACK(type, name, ...)                                                                    \
  ((type) == CUMATRIX_DOUBLE ? openblas.d##name##_(__VA_ARGS__) : openblas.s##name##_(__VA_ARGS__))

/* Fortran takes every argument by address. */
#define INT(value)                                                                                 \
  &(int) {                                                                                         \
    (int)(value)                                                                                   \
  }
#define COLUMNS(m) (m).data, INT(leading_dimension(&(m)))

static int64_t most_tile_rows(int64_t cols) {
  return larger(TILE_ROWS, LEAST_TILE_ASPECT * cols);
}

typedef struct TileJob {
  const Tiles *tiles;
  void (*run)(const struct TileJob *job, int64_t tile);
  const CuMatrix *stack, *q;
} TileJob;

static CuMatrix tile_of(const CuMatrix *m, const Tiles *tiles, int64_t tile) {
  return block_of(m, (Span){0, m->rows},
                  (Span){tile_start(tiles, tile), tile_start(tiles, tile + 1)});
}

/* A tile's row of scratch holds the triangular factors of its blocks, and then a workspace. */
static void *block_factors(const Tiles *tiles, int64_t tile) {
  return element_address(&tiles->scratch, tile, 0);
}

static void *tile_workspace(const Tiles *tiles, int64_t tile) {
  return element_address(&tiles->scratch, tile, BLOCK * tiles->k);
}

/* Copies the first `count` of `length` elements, and zeroes the rest. */
static void copy_padded(void *to, const void *from, int64_t count, int64_t length, CuType type) {
  int64_t size = element_bytes(type);
  memcpy(to, from, (size_t)(count * size));
  memset((char *)to + count * size, 0, (size_t)((length - count) * size));
}

static void factor_tile(const TileJob *job, int64_t tile) {
  const Tiles *t = job->tiles;
  CuMatrix a = tile_of(&t->a, t, tile);
  LAPACK(a.type, geqrt, INT(a.cols), INT(a.rows), INT(smaller(BLOCK, t->k)), COLUMNS(a),
         block_factors(t, tile), INT(BLOCK), tile_workspace(t, tile), INT(0));
  for (int64_t col = 0; col < a.rows; col++)
    copy_padded(element_address(job->stack, col, tile * t->k), element_address(&a, col, 0),
                smaller(col + 1, t->k), t->k, a.type);
}

static void expand_tile(const TileJob *job, int64_t tile) {
  const Tiles *t = job->tiles;
  CuMatrix a = tile_of(&t->a, t, tile), q = tile_of(job->q, t, tile);
  for (int64_t col = 0; col < t->k; col++)
    copy_padded(element_address(&q, col, 0), element_address(job->stack, col, tile * t->k), t->k,
                q.cols, q.type);
  LAPACK(a.type, gemqrt, "L", "N", INT(q.cols), INT(t->k), INT(t->k), INT(smaller(BLOCK, t->k)),
         COLUMNS(a), block_factors(t, tile), INT(BLOCK), COLUMNS(q), tile_workspace(t, tile),
         INT(0), 1, 1);
}

static void run_tiles(const void *context, int64_t piece, int64_t pieces) {
  const TileJob *job = context;
  for (int64_t tile = piece; tile < job->tiles->count; tile += pieces)
    job->run(job, tile);
}

static CuStatus for_each_tile(TileJob job) {
  TRY(load_openblas());
  int64_t threads = blas_threads_for((double)element_count(&job.tiles->a) * (double)job.tiles->k);
  blas_parallel_for(smaller(threads, job.tiles->count), run_tiles, &job);
  return CUMATRIX_OK;
}

static CuStatus factor(Tiles *tiles, const CuMatrix *stack) {
  int64_t workspace = smaller(BLOCK, tiles->k) * tiles->a.rows;
  TRY(allocate_like(&tiles->scratch, tiles->count, BLOCK * tiles->k + workspace, stack));
  return for_each_tile((TileJob){tiles, factor_tile, stack, NULL});
}

static CuStatus expand(const Tiles *tiles, const CuMatrix *q, const CuMatrix *top) {
  return for_each_tile((TileJob){tiles, expand_tile, top, q});
}

const Householder lapack_householder = {most_tile_rows, factor, expand};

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
