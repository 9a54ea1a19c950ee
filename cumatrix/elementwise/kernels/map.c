/* Element-wise operations on the host. A formula runs along rows of consecutive elements. Operands
   of any other layout or type are packed into such rows, a tile at a time. */
#include "cumatrix/elementwise/map.h"
#include "base/memory.h"
#include "base/threads.h"
#include "cumatrix/elementwise/kernels/formulas.h"
#include "cumatrix/kernels/copy_row.h"
#include "cumatrix/kernels/pack.h"

enum {
  TILE_ELEMENTS = 16384 / sizeof(Scalar), /* the buffers stay in the L1 and L2 caches */
  TRANSPOSED_TILE_COLS = 128,             /* such a tile uses whole cache lines both ways */
  FEW_COLUMNS = 3,            /* up to here, scalar loops down the columns beat packing */
  CHEAP = 2,                  /* the greatest cost of a formula that runs in scalar loops */
  UNROLLED_VECTORS = 4,       /* of a costlier formula, side by side; more gain at most 10% */
  SLOW_PATH_RUN = 32 * LANES, /* elements after a special case, where more are likely */
  TILES_PER_THREAD = 16,      /* if none needs a buffer; enough to even out the threads' shares */
  BYTES_PER_THREAD = 1 << 18  /* the least output of an addition that is worth a thread */
};

typedef Real FormulaFunction(Terms terms);

typedef struct Row {
  Scalar *out;
  const Scalar *in[MAX_INPUTS];
  int64_t steps[MAX_INPUTS];
  Terms terms;
} Row;

LANE_FN Row row_of(const MapJob *job, int inputs, int64_t r) {
  Row row = {.out = (Scalar *)job->out.data + r * job->out.row_step,
             .terms = {.alpha = splat((Scalar)job->alpha), .beta = splat((Scalar)job->beta)}};
  for (int i = 0; i < inputs; i++) {
    row.in[i] = (const Scalar *)job->in[i].data + r * job->in[i].row_step;
    row.steps[i] = job->in[i].col_step;
  }
  return row;
}

LANE_FN Real *term(Row *row, int input) {
  Real *terms[MAX_INPUTS] = {&row->terms.x, &row->terms.y, &row->terms.z};
  return terms[input];
}

/* The formula on `count` lanes from column `col` on. Unless `count` is 1, steps must be 0 or 1. */
LANE_FN Real evaluate(FormulaFunction *formula, int inputs, Row row, int64_t col, int count) {
  UNROLL
  for (int i = 0; i < inputs; i++) {
    const Scalar *in = row.in[i] + col * row.steps[i];
    *term(&row, i) = count == 1 || row.steps[i] == 0 ? splat(*in)
                     : count < LANES                 ? load_part(in, count)
                                                     : load(in);
  }
  return formula(row.terms);
}

/* Computes several vectors of a costly formula with no branch, which hides their latency. If a lane
   needs the slow path it returns false, with the formula's one input intact even in place. */
LANE_FN bool run_unrolled(FormulaFunction *formula, Row row, int64_t col) {
  Mask deferred = inverse(all_lanes());
  Real x[UNROLLED_VECTORS], results[UNROLLED_VECTORS];
  row.terms.deferred = &deferred;
  UNROLL
  for (int i = 0; i < UNROLLED_VECTORS; i++) {
    row.terms.x = x[i] = load(row.in[0] + col + i * LANES);
    results[i] = formula(row.terms);
  }
  UNROLL
  for (int i = 0; i < UNROLLED_VECTORS; i++)
    store(row.out + col + i * LANES, results[i]);
  if (__builtin_expect(!any_lane(deferred), true))
    return true;
  UNROLL
  for (int i = 0; i < UNROLLED_VECTORS; i++)
    store(row.out + col + i * LANES, x[i]);
  return false;
}

/* The vectors at the two ends overlap those between, so they are computed first and stored last. */
LANE_FN void run_row(FormulaFunction *formula, int inputs, bool unrolled, Row row, int64_t cols) {
  if (cols < LANES) {
    store_part(row.out, evaluate(formula, inputs, row, 0, (int)cols), (int)cols);
    return;
  }
  int64_t col = second_vector_start(row.out, cols), last = cols - LANES;
  Real head = evaluate(formula, inputs, row, 0, LANES);
  Real tail = evaluate(formula, inputs, row, last, LANES);
  while (unrolled && col < last) {
    while (col + UNROLLED_VECTORS * LANES <= cols && run_unrolled(formula, row, col))
      col += UNROLLED_VECTORS * LANES;
    for (int64_t end = smaller(last, col + SLOW_PATH_RUN); col < end; col += LANES)
      store(row.out + col, evaluate(formula, inputs, row, col, LANES));
  }
#pragma GCC unroll 2
  for (; col < last; col += LANES)
    store(row.out + col, evaluate(formula, inputs, row, col, LANES));
  store(row.out, head);
  store(row.out + last, tail);
}

/* For column steps of 1, except that the first input's may be 0. */
LANE_FN void run_rows(FormulaFunction *formula, int inputs, int cost, int first_step, MapJob job) {
  /* Restated as constants, the steps cost the loops nothing. */
  job.in[0].col_step = first_step;
  job.in[1].col_step = job.in[2].col_step = 1;
  const bool unrolled = cost > CHEAP && inputs == 1 && LANES > 1;
  for (int64_t r = 0; r < job.out.rows; r++)
    run_row(formula, inputs, unrolled, row_of(&job, inputs, r), job.out.cols);
}

/* For any steps. A cheap formula is faster this way than with packing. */
LANE_FN void run_strided(FormulaFunction *formula, int inputs, MapJob job) {
  int64_t step = job.out.col_step;
  for (int64_t r = 0; r < job.out.rows; r++) {
    Row row = row_of(&job, inputs, r);
#pragma GCC unroll 4
    for (int64_t col = 0; col < job.out.cols; col++) {
      Scalar lanes[LANES];
      store(lanes, evaluate(formula, inputs, row, col, 1));
      row.out[col * step] = lanes[0];
    }
  }
}

#define DEFINE_LOOPS(name, inputs, cost)                                                           \
  static void loop_##name(const MapJob *job, bool strided) {                                       \
    if ((cost) <= CHEAP && strided)                                                                \
      run_strided(formula_##name, inputs, *job);                                                   \
    else if ((inputs) > 1 && job->in[0].col_step == 0)                                             \
      run_rows(formula_##name, inputs, cost, 0, *job);                                             \
    else                                                                                           \
      run_rows(formula_##name, inputs, cost, 1, *job);                                             \
  }
EACH_FORMULA(DEFINE_LOOPS)

#define FORMULA_ROW(name, inputs, cost) {loop_##name, cost},
static const struct {
  void (*run)(const MapJob *job, bool strided);
  int cost;
} formulas[] = {EACH_FORMULA(FORMULA_ROW)};

/* The two may coincide, but not overlap otherwise. */
static void swap_block(Operand a, Operand b) {
  for (int64_t r = 0; r < a.rows; r++) {
    Scalar *x = (Scalar *)a.data + r * a.row_step, *y = (Scalar *)b.data + r * b.row_step;
#pragma omp simd
    for (int64_t c = 0; c < a.cols; c++) {
      Scalar kept = x[c * a.col_step];
      x[c * a.col_step] = y[c * b.col_step];
      y[c * b.col_step] = kept;
    }
  }
}

typedef struct Tiling {
  const MapJob *job;
  bool joins_rows; /* narrow rows are packed end to end, to fill the vectors */
  bool packs_out, packs_in[MAX_INPUTS], strided;
  int64_t rows, cols, across; /* the shape of a whole tile, and the tiles in a row of them */
} Tiling;

/* A thread's buffers. Each remembers its source, so a broadcast row is packed only once. */
typedef struct Buffers {
  _Alignas(CACHE_LINE) Scalar in[MAX_INPUTS][TILE_ELEMENTS];
  Scalar out[TILE_ELEMENTS];
  Operand sources[MAX_INPUTS];
} Buffers;

static void run_packed(const Tiling *tiling, MapJob *tile, Buffers *buffers) {
  Operand out = tile->out, packed = dense_operand(buffers->out, out.rows, out.cols, UNIT_TYPE);
  for (int i = 0; i < tile->inputs; i++) {
    if (!tiling->packs_in[i])
      continue;
    Operand source = tile->in[i], held = buffers->sources[i];
    tile->in[i] = dense_operand(buffers->in[i], out.rows, out.cols, UNIT_TYPE);
    if (held.data != source.data || held.rows < source.rows || held.cols != source.cols)
      copy_block(tile->in[i], source);
    buffers->sources[i] = source;
  }
  if (tiling->packs_out)
    tile->out = packed;
  if (tiling->joins_rows)
    tile->out = flattened(tile->out);
  formulas[tile->formula].run(tile, false);
  if (tiling->packs_out)
    copy_block(out, packed);
}

static void run_tile(const Tiling *tiling, MapJob *tile, Buffers *buffers) {
  /* A buffer serves better for a narrow row that repeats, as it is packed only once. */
  bool is_buffered = tiling->joins_rows && tile->in[0].row_step == 0 &&
                     (tile->in[0].type == UNIT_TYPE || tile->out.type == UNIT_TYPE);
  bool copies_directly = tile->formula == FORMULA_copy && !is_buffered;
  if (tile->formula == FORMULA_swap) {
    swap_block(tile->out, tile->in[0]);
  } else if (copies_directly) {
    copy_block(tile->out, tile->in[0]);
  } else if (tiling->strided) {
    if (tile->out.cols < tile->out.rows)
      transpose_job(tile);
    formulas[tile->formula].run(tile, true);
  } else {
    run_packed(tiling, tile, buffers);
  }
}

static void run_tiles(const void *context, int64_t begin, int64_t end) {
  const Tiling *tiling = context;
  const MapJob *job = tiling->job;
  Buffers buffers;
  memset(buffers.sources, 0, sizeof buffers.sources);
  for (int64_t index = begin; index < end; index++) {
    int64_t row = index / tiling->across * tiling->rows;
    int64_t col = index % tiling->across * tiling->cols;
    Region region = {row, smaller(tiling->rows, job->out.rows - row), col,
                     smaller(tiling->cols, job->out.cols - col)};
    MapJob tile = *job;
    tile.out = operand_block(job->out, region);
    for (int i = 0; i < job->inputs; i++)
      tile.in[i] = operand_block(job->in[i], region);
    run_tile(tiling, &tile, &buffers);
  }
}

static bool needs_packing(Operand x, bool joins_rows) {
  return x.type != UNIT_TYPE || x.col_step != 1 || (joins_rows && !is_dense(x));
}

static void run_in_tiles(Tiling *tiling, int64_t elements, int64_t grain) {
  const MapJob *job = tiling->job;
  bool transposes = false;
  for (int i = 0; i < job->inputs; i++)
    transposes |= job->in[i].col_step > 1 && job->in[i].row_step != 0;
  int64_t widest = transposes ? larger(TRANSPOSED_TILE_COLS, elements / job->out.rows) : elements;
  tiling->cols = smaller(job->out.cols, widest);
  tiling->rows = smaller(job->out.rows, elements / tiling->cols);
  tiling->across = divide_up(job->out.cols, tiling->cols);
  parallel_for(tiling->across * divide_up(job->out.rows, tiling->rows),
               divide_up(grain / 2, tiling->rows * tiling->cols), run_tiles, tiling);
}

static CuStatus map_on_host(const MapJob *job) {
  const Operand *out = &job->out;
  int cost = formulas[job->formula].cost;
  int narrow = is_dense(*out) || cost > CHEAP ? 2 * LANES : LANES;
  Tiling tiling = {job, .joins_rows = out->rows > 1 && out->cols < narrow};
  bool packs = tiling.packs_out = needs_packing(*out, tiling.joins_rows);
  tiling.strided = packs && out->type == UNIT_TYPE && cost <= CHEAP &&
                   (out->col_step != 1 || out->cols <= FEW_COLUMNS);
  for (int i = 0; i < job->inputs; i++) {
    /* run_rows itself broadcasts the first of several inputs. */
    bool broadcasts = i == 0 && job->inputs > 1 && job->in[0].col_step == 0 && !tiling.joins_rows;
    tiling.packs_in[i] = !broadcasts && needs_packing(job->in[i], tiling.joins_rows);
    packs |= tiling.packs_in[i];
  }
  int64_t count = out->rows * out->cols, grain = BYTES_PER_THREAD / (int)sizeof(Scalar) / cost;
  int threads = count < 2 * grain ? 1 : cu_cpu_threads();
  if (packs)
    run_in_tiles(&tiling, TILE_ELEMENTS, grain);
  else if (count > TILE_ELEMENTS || job->formula == FORMULA_swap)
    run_in_tiles(&tiling, divide_up(count, threads > 1 ? threads * TILES_PER_THREAD : 1), grain);
  else
    formulas[job->formula].run(job, false);
  return CUMATRIX_OK;
}

const MapKernels UNIT_TABLE(map_kernels) = {map_on_host};
