/* Element-wise work on the host. A formula runs along rows of neighbouring elements. The driver
   cuts the job into tiles, and packs into such rows whichever operands are laid out otherwise. */
#include "cumatrix/elementwise/map.h"
#include "base/memory.h"
#include "base/threads.h"
#include "cumatrix/elementwise/kernels/formulas.h"
#include "cumatrix/kernels/pack.h"
#include "cumatrix/kernels/prefetch.h"
#include "cumatrix/kernels/runs.h"

enum {
  PACKED_TILE = 16384 / sizeof(Scalar), /* elements; the buffers stay in the nearest caches */
  TURNED_TILE_COLS = 128,               /* a transposed tile uses whole cache lines both ways */
  NARROW_ROW = 2 * LANES,               /* shorter rows may be joined, to fill the vectors */
  SHORT_ROWS = 32,                      /* computed before any of them is stored */
  CHEAP = 2,                            /* formulas of at most this cost do not repay packing */
  CHAINS = 4,                           /* vectors of a dearer one that are computed side by side */
  CAREFUL_RUN = 32 * LANES,             /* elements after a rare case, where more are likely */
  FEW_COLUMNS = 3,                      /* too few to repay a vector load and store for each row */
  THREAD_BYTES = 1 << 18                /* of output from the cheapest formula, to repay a thread */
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
             .terms = {.alpha = splat((Scalar)job->alpha),
                       .beta = splat((Scalar)job->beta),
                       .tables = power_tables}};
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

LANE_FN Real vector_at(FormulaFunction *formula, int inputs, Row row, int64_t col) {
  UNROLL
  for (int i = 0; i < inputs; i++)
    *term(&row, i) = row.steps[i] ? load(row.in[i] + col) : splat(*row.in[i]);
  return formula(row.terms);
}

/* A partial vector spans the next rows, and loading those would wait for it to be stored. */
LANE_FN void run_short_rows(FormulaFunction *formula, int inputs, MapJob job) {
  for (int64_t first = 0; first < job.rows; first += SHORT_ROWS) {
    int64_t rows = smaller(SHORT_ROWS, job.rows - first);
    Real results[SHORT_ROWS];
    for (int64_t r = 0; r < rows; r++) {
      Row row = row_of(&job, inputs, first + r);
      UNROLL
      for (int i = 0; i < inputs; i++)
        *term(&row, i) = row.steps[i] ? load_part(row.in[i], (int)job.cols) : splat(*row.in[i]);
      results[r] = formula(row.terms);
    }
    for (int64_t r = 0; r < rows; r++)
      store_part(row_of(&job, inputs, first + r).out, results[r], (int)job.cols);
  }
}

/* A costly formula, which has one input, is a long chain that leaves the processor idle unless
   others run beside it. If a lane is a rare case this fails, and leaves the input as it was. */
LANE_FN bool run_chains(FormulaFunction *formula, Row row, int64_t col) {
  Mask doubts = inverse(all_lanes());
  Real x[CHAINS], results[CHAINS];
  row.terms.doubts = &doubts;
  UNROLL
  for (int i = 0; i < CHAINS; i++) {
    row.terms.x = x[i] = load(row.in[0] + col + i * LANES);
    results[i] = formula(row.terms);
  }
  UNROLL
  for (int i = 0; i < CHAINS; i++)
    store(row.out + col + i * LANES, results[i]);
  if (__builtin_expect(!any_lane(doubts), true))
    return true;
  UNROLL
  for (int i = 0; i < CHAINS; i++)
    store(row.out + col + i * LANES, x[i]);
  return false;
}

/* The vectors at the two ends overlap those between, so they are computed first and stored last. */
LANE_FN void run_row(FormulaFunction *formula, int inputs, bool costly, Row row, int64_t cols) {
  int64_t last = cols - LANES;
  Real head = vector_at(formula, inputs, row, 0), tail = vector_at(formula, inputs, row, last);
  int64_t col = second_vector(row.out, cols);
  while (costly && col < last) {
    while (col + CHAINS * LANES <= cols && run_chains(formula, row, col))
      col += CHAINS * LANES;
    for (int64_t end = smaller(last, col + CAREFUL_RUN); col < end; col += LANES)
      store(row.out + col, vector_at(formula, inputs, row, col));
  }
#pragma GCC unroll 2
  for (; col < last; col += LANES)
    store(row.out + col, vector_at(formula, inputs, row, col));
  store(row.out, head);
  store(row.out + last, tail);
}

/* For operands of the lanes' type and a column step of 1, but the first input's may be 0. */
LANE_FN void run_rows(FormulaFunction *formula, int inputs, int cost, int first_step, MapJob job) {
  /* Restated as constants, the steps cost the loops nothing. */
  job.in[0].col_step = first_step;
  job.in[1].col_step = job.in[2].col_step = 1;
  if (job.cols < LANES)
    run_short_rows(formula, inputs, job);
  else
    for (int64_t r = 0; r < job.rows; r++)
      run_row(formula, inputs, cost > CHEAP && LANES > 1, row_of(&job, inputs, r), job.cols);
}

/* Hides where the address came from, or the compiler would keep one for each lane, in memory. */
LANE_FN const Scalar *next_element(const Scalar *element, int64_t step) {
  __asm__("" : "+r"(element));
  return element + step;
}

/* Whether the input is the first of two, and a repeated element or neighbouring ones. */
LANE_FN bool needs_no_gathering(int inputs, int input, int64_t step) {
  return inputs == 2 && input == 0 && step <= 1;
}

/* Takes `count` elements, at any steps, into as many lanes. */
LANE_FN void run_scattered(FormulaFunction *formula, int inputs, Row row, int64_t col,
                           int64_t out_step, int count, bool prefetches) {
  Scalar lanes[LANES];
  UNROLL
  for (int i = 0; i < inputs; i++) {
    const Scalar *in = row.in[i] + col * row.steps[i];
    if (count > 1 && needs_no_gathering(inputs, i, row.steps[i])) {
      *term(&row, i) = row.steps[i] ? load(in) : splat(*in);
      continue;
    }
    UNROLL
    for (int lane = 0; lane < count; lane++, in = next_element(in, row.steps[i]))
      lanes[lane] = *in;
    *term(&row, i) = count == 1 ? splat(lanes[0]) : load(lanes);
  }
  store(lanes, formula(row.terms));
  Scalar *out = row.out + col * out_step;
  UNROLL
  for (int lane = 0; lane < count; lane++, out = (Scalar *)next_element(out, out_step)) {
    /* Floats share more cache lines, and a whole vector's loads run ahead of its stores. */
    if (prefetches && (LANE_BITS == 64 || lane % 2 == 0))
      prefetch(out, (count > 1 ? 2 : 1) * PREFETCH_BYTES);
    *out = lanes[lane];
  }
}

/* Whether a long row's operands all have one step, so small that a vector spans several elements.
 */
static bool is_interleaved(const MapJob *job) {
  int64_t step = job->out.col_step;
  bool alike = HAS_MASKED_MOVES && job->out.type == UNIT_TYPE;
  for (int i = 0; i < job->inputs; i++)
    alike &= job->in[i].col_step == step && job->in[i].type == UNIT_TYPE;
  return alike && step > 1 && step <= BY_PRECISION(6, 2) && job->cols >= 2 * LANES;
}

#if HAS_MASKED_MOVES

LANE_FN void run_masked(FormulaFunction *formula, int inputs, Row row, int64_t at, Mask which) {
  UNROLL
  for (int i = 0; i < inputs; i++)
    *term(&row, i) = load_where(which, row.in[i] + at);
  store_where(which, row.out + at, formula(row.terms));
}

/* Takes such a row's elements where they lie in the vectors. */
LANE_FN void run_interleaved(FormulaFunction *formula, int inputs, Row row, int64_t step,
                             int64_t cols) {
  Mask which = 0;
  int64_t span = 0, at = 0, end = cols * step;
  for (; span < LANES; span += step)
    which |= (Mask)(1U << span);
  for (; at + span <= end; at += span)
    run_masked(formula, inputs, row, at, which);
  if (at < end)
    run_masked(formula, inputs, row, at, which & first_lanes((int)(end - at)));
}

#endif

/* For any steps. This beats packing if the formula is cheap. Full lanes are repaid by a
   division, or by an input that needs no gathering. */
LANE_FN void run_elements(FormulaFunction *formula, int inputs, bool divides, MapJob job) {
  bool fills_lanes = divides || needs_no_gathering(inputs, 0, job.in[0].col_step);
  bool prefetches = repays_prefetch(job.cols, job.out.col_step * (int)sizeof(Scalar));
  for (int64_t r = 0; r < job.rows; r++) {
    Row row = row_of(&job, inputs, r);
#if HAS_MASKED_MOVES
    if (is_interleaved(&job)) {
      run_interleaved(formula, inputs, row, job.out.col_step, job.cols);
      continue;
    }
#endif
    int64_t col = 0;
    for (; fills_lanes && col + LANES <= job.cols; col += LANES)
      run_scattered(formula, inputs, row, col, job.out.col_step, LANES, prefetches);
#pragma GCC unroll 4
    for (; col < job.cols; col++)
      run_scattered(formula, inputs, row, col, job.out.col_step, 1, prefetches);
  }
}

#define DEFINE_LOOPS(name, inputs, cost)                                                           \
  _Static_assert((cost) <= CHEAP || (inputs) == 1, "run_chains takes one input");                  \
  static void loop_##name(const MapJob *job, bool one_by_one) {                                    \
    if ((cost) <= CHEAP && one_by_one)                                                             \
      run_elements(formula_##name, inputs, (cost) > 1, *job);                                      \
    else if ((inputs) > 1 && job->in[0].col_step == 0)                                             \
      run_rows(formula_##name, inputs, cost, 0, *job);                                             \
    else                                                                                           \
      run_rows(formula_##name, inputs, cost, 1, *job);                                             \
  }
EACH_FORMULA(DEFINE_LOOPS)

#define FORMULA_ROW(name, inputs, cost) {loop_##name, cost},
static const struct {
  void (*run)(const MapJob *job, bool one_by_one);
  int cost;
} formulas[] = {EACH_FORMULA(FORMULA_ROW)};

/* The two may coincide, but not overlap otherwise. */
static void swap_block(Operand a, Operand b, int64_t rows, int64_t cols) {
  bool neighbours = a.col_step == 1 && b.col_step == 1;
  for (int64_t r = 0; r < rows; r++) {
    Scalar *x = (Scalar *)a.data + r * a.row_step, *y = (Scalar *)b.data + r * b.row_step;
    int64_t c = 0;
    for (; neighbours && c + LANES <= cols; c += LANES, x += LANES, y += LANES) {
      Real kept = load(x);
      store(x, load(y));
      store(y, kept);
    }
    for (; c < cols; c++, x += a.col_step, y += b.col_step) {
      Scalar kept = *x;
      *x = *y;
      *y = kept;
    }
  }
}

typedef struct Tiling {
  const MapJob *job;
  bool joins_rows;
  int64_t rows, cols, across; /* the shape of a whole tile, and the tiles in a row of them */
} Tiling;

static bool needs_packing(const Tiling *tiling, Operand operand) {
  return operand.type != UNIT_TYPE || operand.col_step != 1 ||
         (tiling->joins_rows && operand.row_step != tiling->job->cols);
}

/* The loops spread the first of several inputs along a row themselves. */
static bool input_needs_packing(const Tiling *tiling, int i) {
  const MapJob *job = tiling->job;
  bool spreads = i == 0 && job->inputs > 1 && job->in[0].col_step == 0 && !tiling->joins_rows;
  return !spreads && needs_packing(tiling, job->in[i]);
}

typedef struct Block {
  const void *data;
  int64_t rows, cols;
} Block;

/* A thread's buffers. Each remembers what it holds, so a repeated vector is packed only once. */
typedef struct Buffers {
  _Alignas(CACHE_LINE) Scalar in[MAX_INPUTS][PACKED_TILE];
  Scalar out[PACKED_TILE];
  Block holds[MAX_INPUTS];
} Buffers;

static void pack_input(MapJob *tile, int i, Buffers *buffers) {
  Operand packed = dense_operand(buffers->in[i], tile->rows, tile->cols, UNIT_TYPE);
  Block wanted = {tile->in[i].data, tile->rows, tile->cols}, held = buffers->holds[i];
  if (held.data != wanted.data || held.rows < wanted.rows || held.cols != wanted.cols)
    copy_block(packed, tile->in[i]);
  buffers->holds[i] = wanted;
  tile->in[i] = packed;
}

static bool goes_one_by_one(const Tiling *tiling, const MapJob *tile) {
  bool scattered =
      tile->out.col_step != 1 || (tile->cols <= FEW_COLUMNS && needs_packing(tiling, tile->out));
  return scattered && tile->out.type == UNIT_TYPE && formulas[tile->formula].cost <= CHEAP;
}

/* Runs the tile if it is of a kind that takes any layout. */
static bool run_unbuffered(const Tiling *tiling, MapJob *tile) {
  if (tile->formula == FORMULA_swap) {
    swap_block(tile->out, tile->in[0], tile->rows, tile->cols);
  } else if (tile->formula == FORMULA_copy && !is_interleaved(tile)) {
    if (tiling->joins_rows && tile->in[0].row_step == 0)
      return false; /* it spreads one narrow row, which a buffer can keep */
    copy_block(tile->out, tile->in[0]);
  } else {
    if (!goes_one_by_one(tiling, tile))
      return false;
    if (tile->cols < tile->rows)
      transpose_job(tile);
    formulas[tile->formula].run(tile, true);
  }
  return true;
}

static void run_packed(const Tiling *tiling, MapJob *tile, Buffers *buffers) {
  int64_t rows = tile->rows, cols = tile->cols;
  Operand out = tile->out;
  for (int i = 0; i < tile->inputs; i++)
    if (input_needs_packing(tiling, i))
      pack_input(tile, i, buffers);
  if (needs_packing(tiling, out))
    tile->out = dense_operand(buffers->out, rows, cols, UNIT_TYPE);
  if (tiling->joins_rows) {
    tile->rows = 1;
    tile->cols = rows * cols;
  }
  formulas[tile->formula].run(tile, false);
  if (tile->out.data != out.data)
    copy_block(out, tile->out);
}

static MapJob part_of(const MapJob *job, Region region) {
  MapJob part = *job;
  part.rows = region.rows;
  part.cols = region.cols;
  part.out = operand_block(job->out, region);
  for (int i = 0; i < job->inputs; i++)
    part.in[i] = operand_block(job->in[i], region);
  return part;
}

static void run_tiles(const void *context, int64_t begin, int64_t end) {
  const Tiling *tiling = context;
  const MapJob *job = tiling->job;
  Buffers buffers;
  memset(buffers.holds, 0, sizeof buffers.holds);
  for (int64_t index = begin; index < end; index++) {
    int64_t row = index / tiling->across * tiling->rows,
            col = index % tiling->across * tiling->cols;
    MapJob tile = part_of(job, (Region){row, smaller(tiling->rows, job->rows - row), col,
                                        smaller(tiling->cols, job->cols - col)});
    if (!run_unbuffered(tiling, &tile))
      run_packed(tiling, &tile, &buffers);
  }
}

/* Work that needs no buffer needs no tiles either, and threads can share it to the element. */
static void run_range(const void *context, int64_t begin, int64_t end) {
  const Tiling *tiling = context;
  while (begin < end) {
    MapJob part = part_of(tiling->job, first_region(begin, end, tiling->job->cols));
    begin += part.rows * part.cols;
    if (!run_unbuffered(tiling, &part))
      formulas[part.formula].run(&part, false);
  }
}

/* Rows with gaps between them must be packed to be joined, which few formulas repay. */
static bool joins_rows(const MapJob *job) {
  bool repays = job->out.row_step == job->cols || job->cols <= FEW_COLUMNS ||
                formulas[job->formula].cost > CHEAP;
  return job->rows > 1 && job->cols < NARROW_ROW && repays;
}

static void run_in_tiles(Tiling *tiling, int64_t grain) {
  const MapJob *job = tiling->job;
  bool turns = false;
  for (int i = 0; i < job->inputs; i++)
    turns |= job->in[i].col_step > 1 && job->in[i].row_step != 0;
  int64_t widest = turns ? larger(TURNED_TILE_COLS, PACKED_TILE / job->rows) : PACKED_TILE;
  tiling->cols = smaller(job->cols, widest);
  tiling->rows = smaller(job->rows, PACKED_TILE / tiling->cols);
  tiling->across = divide_up(job->cols, tiling->cols);
  parallel_for(tiling->across * divide_up(job->rows, tiling->rows),
               divide_up(grain / 2, tiling->rows * tiling->cols), run_tiles, tiling);
}

static CuStatus map_on_host(const MapJob *job) {
  Tiling tiling = {.job = job, .joins_rows = joins_rows(job)};
  bool is_plain = !needs_packing(&tiling, job->out);
  for (int i = 0; i < job->inputs; i++)
    is_plain &= !input_needs_packing(&tiling, i);
  bool moves = job->formula == FORMULA_copy || job->formula == FORMULA_swap;
  int64_t count = job->rows * job->cols;
  int64_t grain = THREAD_BYTES / (int)sizeof(Scalar) / formulas[job->formula].cost;
  if (is_plain && count <= PACKED_TILE && job->formula != FORMULA_swap)
    formulas[job->formula].run(job, false);
  else if (is_plain)
    parallel_for(count, grain, run_range, &tiling);
  else if (job->rows == 1 && (moves || goes_one_by_one(&tiling, job)))
    parallel_for(count, grain / 2, run_range, &tiling);
  else
    run_in_tiles(&tiling, grain);
  return CUMATRIX_OK;
}

const MapKernels UNIT_TABLE(map_kernels) = {map_on_host};
