/* Distances on the host. A strip of b is transposed, so that each lane follows one of its rows;
   then a few rows of a at a time pass over it, with their totals in registers. */
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"
#include "cumatrix/pairwise/metrics.h"
#include "cumatrix/reduce/kernels/horizontal.h"

enum {
  TILE_ROWS = 4,
  TILE_VECTORS = 2,
  PANEL = TILE_VECTORS * LANES, /* the rows of b in one tile */
  RUN = 128,                    /* the columns that are summed at once */
  STRIP_VECTORS = 512,          /* fits the first-level cache */
  MOST_BAND_ROWS = 256,
  FEWEST_BAND_ROWS = 16,
  TERMS_PER_THREAD = 1 << 17
};

/* Compiles `function` once for each kind of total, and calls the one that is wanted. */
#define CALL_FOR_METRIC(function, metric, ...)                                                     \
  ((metric) == CUMATRIX_L1    ? function(CUMATRIX_L1, __VA_ARGS__)                                 \
   : (metric) == CUMATRIX_MAX ? function(CUMATRIX_MAX, __VA_ARGS__)                                \
                              : function(CUMATRIX_SQEUCLIDEAN, __VA_ARGS__))

/* A thread's unit of work is a band of a's rows against a strip of b's. */
typedef struct Blocking {
  const Pairs *pairs;
  int64_t band_rows, strip_rows, bands, strips;
} Blocking;

/* Up to RUN neighbouring columns. */
typedef struct Run {
  int64_t start;
  int length;
} Run;

/* Transposes one run of the rows from j on. Missing rows are zeros. */
static void pack_panel(Real *panel, const Operand *b, int64_t j, Run run) {
  int64_t rows = smaller(PANEL, b->rows - j);
  if (rows < PANEL)
    memset(panel, 0, (size_t)run.length * TILE_VECTORS * sizeof *panel);
  copy_block((Operand){panel, run.length, rows, PANEL, 1, UNIT_TYPE},
             transposed(operand_block(*b, (Region){j, rows, run.start, run.length})));
}

LANE_FN Real load_strided(const Scalar *from, int64_t step, int count) {
  if (step == 1)
    return load_part(from, count);
  Scalar lanes[LANES] = {0};
  for (int lane = 0; lane < count; lane++)
    lanes[lane] = from[lane * step];
  return load(lanes);
}

LANE_FN void store_strided(Scalar *to, int64_t step, Real x, int count) {
  if (step == 1) {
    store_part(to, x, count);
    return;
  }
  Scalar lanes[LANES];
  store(lanes, x);
  for (int lane = 0; lane < count && lane < LANES; lane++)
    to[lane * step] = lanes[lane];
}

/* Joins one run's totals, for row i of a and the lanes from row j of b, to the output. */
LANE_FN void write_totals(CuMetric metric, const Pairs *pairs, int64_t i, int64_t j, int count,
                          Run run, Real totals) {
  Scalar *out = distance_address(pairs, i, j);
  if (run.start > 0)
    totals = join_totals(metric, load_strided(out, pairs->out.col_step, count), totals);
  if (metric == CUMATRIX_SQEUCLIDEAN && pairs->metric == CUMATRIX_EUCLIDEAN &&
      run.start + run.length == pairs->a.cols)
    totals = euclidean_from(totals, pairs, i, j, count);
  if (count == LANES && pairs->out.col_step == 1)
    store(out, totals);
  else
    store_strided(out, pairs->out.col_step, totals, count);
}

/* Up to TILE_ROWS rows of a from i on, against the panels that hold rows `left` to `right` of b. */
LANE_FN void measure_tiles(CuMetric metric, const Pairs *pairs, int64_t i, int64_t left,
                           int64_t right, Run run, const Real *panel) {
  const Scalar *rows[TILE_ROWS];
  int row_count = (int)smaller(TILE_ROWS, pairs->a.rows - i);
  for (int r = 0; r < TILE_ROWS; r++)
    rows[r] = row_start(&pairs->a, i + smaller(r, row_count - 1)) + run.start;
  for (int64_t j = left; j < right; j += PANEL) {
    Real totals[TILE_ROWS * TILE_VECTORS], finished[TILE_ROWS * TILE_VECTORS];
    UNROLL
    for (int t = 0; t < COUNT_OF(totals); t++)
      totals[t] = splat(0);
    for (int col = 0; col < run.length; col++, panel += TILE_VECTORS) {
      UNROLL
      for (int t = 0; t < COUNT_OF(totals); t++)
        totals[t] = add_column(metric, totals[t], splat(rows[t / TILE_VECTORS][col]),
                               panel[t % TILE_VECTORS]);
    }
    /* The copy lets the totals stay in registers. */
    UNROLL
    for (int t = 0; t < COUNT_OF(totals); t++)
      finished[t] = totals[t];
    for (int v = 0; v < TILE_VECTORS && j + v * LANES < right; v++)
      for (int r = 0; r < row_count; r++)
        write_totals(metric, pairs, i + r, j + v * LANES,
                     (int)smaller(LANES, right - j - v * LANES), run,
                     finished[r * TILE_VECTORS + v]);
  }
}

static void measure_blocks(const void *context, int64_t begin, int64_t end) {
  const Blocking *blocking = context;
  const Pairs pairs = *blocking->pairs;
  Real strip[STRIP_VECTORS];
  for (int64_t block = begin; block < end; block++) {
    bool a_is_larger = pairs.a.rows > pairs.b.rows; /* the larger is read only once */
    int64_t top =
        (a_is_larger ? block / blocking->strips : block % blocking->bands) * blocking->band_rows;
    int64_t left =
        (a_is_larger ? block % blocking->strips : block / blocking->bands) * blocking->strip_rows;
    int64_t bottom = smaller(top + blocking->band_rows, pairs.a.rows);
    int64_t right = smaller(left + blocking->strip_rows, pairs.b.rows);
    for (int64_t start = 0; start < pairs.a.cols; start += RUN) {
      Run run = {start, (int)smaller(RUN, pairs.a.cols - start)};
      for (int64_t j = left; j < right; j += PANEL)
        pack_panel(strip + (j - left) / LANES * run.length, &pairs.b, j, run);
      for (int64_t i = top; i < bottom; i += TILE_ROWS)
        CALL_FOR_METRIC(measure_tiles, pairs.metric, &pairs, i, left, right, run, strip);
    }
  }
}

/* The totals of one pair, with the lanes along its columns. */
LANE_FN Real measure_pair(CuMetric metric, const Pairs *pairs, int64_t i, int64_t j) {
  const Scalar *x = row_start(&pairs->a, i), *y = row_start(&pairs->b, j);
  int rest = (int)(pairs->a.cols % PANEL);
  int64_t in_panels = pairs->a.cols - rest;
  Real total = splat(0);
  for (int64_t col = 0; col < in_panels;) {
    Real even = splat(0), odd = splat(0);
    for (int64_t end = smaller(col + RUN * PANEL, in_panels); col < end; col += PANEL) {
      even = add_column(metric, even, load(x + col), load(y + col));
      odd = add_column(metric, odd, load(x + col + LANES), load(y + col + LANES));
    }
    total = join_totals(metric, total, join_totals(metric, even, odd));
  }
  x += in_panels, y += in_panels;
  if (rest >= LANES) {
    total = add_column(metric, total, load(x), load(y));
    x += LANES, y += LANES;
  }
  if (rest % LANES != 0)
    total = add_column(metric, total, load_part(x, rest % LANES), load_part(y, rest % LANES));
  return total;
}

static void measure_pairs(const void *context, int64_t begin, int64_t end) {
  const Pairs pairs = *(const Pairs *)context;
  for (int64_t pair = begin; pair < end; pair++) {
    int64_t i = pair % pairs.a.rows, j = pair / pairs.a.rows;
    Real total = CALL_FOR_METRIC(measure_pair, pairs.metric, &pairs, i, j);
    total = combine_lanes(pairs.metric == CUMATRIX_MAX ? LARGEST_OR_NAN : ADDED, total);
    if (pairs.metric == CUMATRIX_EUCLIDEAN)
      total = euclidean_from(total, &pairs, i, j, 1);
    *distance_address(&pairs, i, j) = first_lane(total);
  }
}

static CuStatus measure(const Pairs *pairs) {
  int64_t a_rows = pairs->a.rows, b_rows = pairs->b.rows, cols = pairs->a.cols;
  /* A few long rows would leave most of a tile idle, so each pair is measured by itself. */
  if ((a_rows < TILE_ROWS || b_rows <= LANES / 2) && cols >= 8 * a_rows * LANES) {
    parallel_for(a_rows * b_rows, divide_up(TERMS_PER_THREAD / 4, cols), measure_pairs, pairs);
    return CUMATRIX_OK;
  }
  int64_t panels = STRIP_VECTORS / TILE_VECTORS / larger(smaller(cols, RUN), 16);
  Blocking blocking = {pairs, MOST_BAND_ROWS, smaller(panels * PANEL, b_rows), 0, 0};
  blocking.strips = divide_up(b_rows, blocking.strip_rows);
  int64_t threads = cu_cpu_threads();
  while (threads > 1 && blocking.band_rows > FEWEST_BAND_ROWS &&
         blocking.strips * divide_up(a_rows, blocking.band_rows) < 4 * threads)
    blocking.band_rows /= 2;
  blocking.bands = divide_up(a_rows, blocking.band_rows);
  int64_t block_terms = smaller(blocking.band_rows, a_rows) * blocking.strip_rows * cols;
  parallel_for(blocking.strips * blocking.bands, divide_up(TERMS_PER_THREAD, block_terms),
               measure_blocks, &blocking);
  return CUMATRIX_OK;
}

static CuStatus keep_nearer(Neighbours best, Neighbours found, int32_t first) {
  for (int64_t row = 0; row < found.count; row++)
    keep_if_nearer(best, found, first, row);
  return CUMATRIX_OK;
}

const PairwiseKernels UNIT_TABLE(pairwise_kernels) = {measure, keep_nearer};
