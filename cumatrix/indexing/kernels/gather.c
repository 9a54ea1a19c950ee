/* Picks rows or columns by index, on the host. */
#include "cumatrix/indexing/gather.h"
#include "base/threads.h"
#include "cumatrix/kernels/runs.h"
#include "cumatrix/kernels/transpose.h"

enum { THREAD_ELEMENTS = 1 << 15, BAND_ROWS = 4, TURNED_COLS = 65536 / sizeof(Real) };

LANE_FN void take_row(Scalar *to, const Scalar *from, int64_t count, Scalar alpha, bool adds) {
  if (!adds && (count < LANES || count * (int)sizeof *to >= MEMCPY_BYTES)) {
    move_run(to, from, count, false);
    return;
  }
  int64_t i = 0;
  /* In a tight loop, the processor would see a stride and prefetch far past the row's end. */
#pragma GCC unroll 16
  for (; i + LANES <= count; i += LANES)
    store(to + i, adds ? mul_add(splat(alpha), load(from + i), load(to + i)) : load(from + i));
  if (!adds && i < count)
    store(to + count - LANES, load(from + count - LANES));
  for (; adds && i < count; i++)
    to[i] = BY_PRECISION(fmaf, fma)(alpha, from[i], to[i]);
}

/* Whole rows of neighbours, with one index for each. */
LANE_FN void take_rows(GatherJob job, bool adds) {
  static const Scalar zero = 0;
  for (int64_t r = 0; r < job.rows; r++) {
    Scalar *to = (Scalar *)job.out.data + r * job.out.row_step;
    int32_t index = ((const int32_t *)job.indexes.data)[r * job.indexes.row_step];
    const Scalar *from = (const Scalar *)job.src.data;
    if (index >= 0)
      take_row(to, from + index * job.index_step, job.cols, (Scalar)job.alpha, adds);
    else if (!adds)
      move_run(to, &zero, job.cols, true);
  }
}

/* Rows of a band share their indexes. Scattered reads hide from the processor's prefetcher, so the
   next band is fetched meanwhile. */
LANE_FN void take_band(GatherJob job, int64_t row, int rows, bool adds) {
  Scalar *to = (Scalar *)job.out.data + row * job.out.row_step;
  const Scalar *from = (const Scalar *)job.src.data + row * job.src.row_step;
  const Scalar *next_band = from + (job.rows - row >= 2 * BAND_ROWS ? rows * job.src.row_step : 0);
  const int32_t *indexes = job.indexes.data;
#pragma GCC unroll 4
  for (int64_t c = 0; c < job.cols; c++) {
    int32_t index = indexes[c * job.indexes.col_step];
    Scalar *out = to + c * job.out.col_step;
    if (__builtin_expect(index < 0, false)) {
      for (int r = 0; r < rows && !adds; r++)
        out[r * job.out.row_step] = 0;
      continue;
    }
    const Scalar *in = from + c * job.src.col_step + index * job.index_step;
    UNROLL
    for (int r = 0; r < rows; r++) {
      Scalar x = in[r * job.src.row_step], *at = out + r * job.out.row_step;
      *at = adds ? BY_PRECISION(fmaf, fma)((Scalar)job.alpha, x, *at) : x;
    }
    if (rows > 1 && c < job.list.limit)
      __builtin_prefetch(next_band + c % BAND_ROWS * job.src.row_step + c);
  }
}

LANE_FN void take_elements(GatherJob job, bool adds) {
  int64_t row = 0;
  if (job.out.col_step == 1 && job.index_step == 1 && job.src.col_step == 0) {
    /* Here the compiler knows those steps, which spares the loops their multiplications. */
    for (; row + BAND_ROWS <= job.rows; row += BAND_ROWS)
      take_band(job, row, BAND_ROWS, adds);
    for (; row < job.rows; row++)
      take_band(job, row, 1, adds);
  }
  for (; row < job.rows; row++)
    take_band(job, row, 1, adds);
}

/* Turns LANES rows, so that each of their columns is a vector; picks those; and turns them back.
   Columns are only ever added with an alpha of 1. */
static void take_turned_band(GatherJob job) {
  Real columns[1 + TURNED_COLS], *column = columns + 1, square[LANES];
  column[-1] = job.adds ? -splat(0) : splat(0);
  for (int64_t c = 0; c < job.list.limit; c += LANES) {
    int64_t col = smaller(c, job.list.limit - LANES);
    load_transposed(square, (const Scalar *)job.src.data + col, job.src.row_step);
    UNROLL
    for (int i = 0; i < LANES; i++)
      column[col + i] = square[i];
  }
  for (int64_t col = 0; col < job.cols; col += LANES) {
    UNROLL
    for (int i = 0; i < LANES; i++)
      square[i] = column[((const int32_t *)job.indexes.data)[(col + i) * job.indexes.col_step]];
    transpose_square(square);
    Scalar *to = (Scalar *)job.out.data + col;
    UNROLL
    for (int i = 0; i < LANES; i++, to += job.out.row_step)
      store(to, job.adds ? load(to) + square[i] : square[i]);
  }
}

static bool repays_turning(const GatherJob *job) {
  return LANES >= 4 && job->indexes.row_step == 0 && job->rows >= LANES && job->cols >= LANES &&
         job->list.limit >= LANES && job->list.limit <= smaller(TURNED_COLS, 2 * job->cols);
}

static GatherJob part_of(const GatherJob *job, Region region) {
  GatherJob part = *job;
  part.rows = region.rows;
  part.cols = region.cols;
  part.out = operand_block(job->out, region);
  part.indexes = operand_block(job->indexes, region);
  part.src = operand_block(job->src, region);
  return part;
}

static void gather_tile(GatherJob tile) {
  bool by_rows = tile.indexes.col_step == 0 && tile.out.col_step == 1 && tile.src.col_step == 1;
  if (by_rows && tile.adds)
    take_rows(tile, true);
  else if (by_rows)
    take_rows(tile, false);
  else if (tile.adds)
    take_elements(tile, true);
  else
    take_elements(tile, false);
}

/* The rows and columns that fill no vector are left to gather_tile. */
static void gather_by_turning(const GatherJob *job) {
  int64_t rows = job->rows - job->rows % LANES, cols = job->cols - job->cols % LANES;
  for (int64_t row = 0; row < rows; row += LANES) {
    take_turned_band(part_of(job, (Region){row, LANES, 0, cols}));
    if (cols < job->cols)
      gather_tile(part_of(job, (Region){row, LANES, cols, job->cols - cols}));
  }
  if (rows < job->rows)
    gather_tile(part_of(job, (Region){rows, job->rows - rows, 0, job->cols}));
}

static void gather_range(const void *context, int64_t begin, int64_t end) {
  const GatherJob *job = context;
  while (begin < end) {
    GatherJob tile = part_of(job, first_region(begin, end, job->cols));
    begin += tile.rows * tile.cols;
    if (repays_turning(&tile))
      gather_by_turning(&tile);
    else
      gather_tile(tile);
  }
}

/* The compiler makes vector instructions of this, as it would not of a search. */
LANE_FN bool has_stray(IndexList list, int64_t step) {
  int32_t least = INT32_MAX, greatest = INT32_MIN;
  for (int64_t i = 0; i < list.count; i++) {
    int32_t index = list.data[i * step];
    least = index < least ? index : least;
    greatest = index > greatest ? index : greatest;
  }
  return is_stray(least, list.limit) || is_stray(greatest, list.limit);
}

static CuStatus gather_on_host(const GatherJob *job, bool *refused) {
  *refused = job->list.step == 1 ? has_stray(job->list, 1) : has_stray(job->list, job->list.step);
  if (!*refused)
    parallel_for(job->rows * job->cols, THREAD_ELEMENTS, gather_range, job);
  return CUMATRIX_OK;
}

const GatherKernels UNIT_TABLE(gather_kernels) = {gather_on_host};
