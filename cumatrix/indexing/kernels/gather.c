/* Picks rows or columns by index, on the host. */
#include "cumatrix/indexing/gather.h"
#include "base/threads.h"
#include "cumatrix/kernels/copy_row.h"

enum { ELEMENTS_PER_THREAD = 1 << 15, BAND_ROWS = 4 };

/* What an index of -1 gives, and what a bad one does: NaN in a real type, and -1 in an integer. */
static const union {
  ScalarSigned bits;
  Scalar value;
} STAND_IN[2] = {{0}, {-1}};

LANE_FN void add_row(Scalar *to, const Scalar *from, int64_t count, Scalar alpha) {
  int64_t i = 0;
  /* In a tight loop, the processor would see a stride and prefetch far past the row's end. */
#pragma GCC unroll 16
  for (; i + LANES <= count; i += LANES)
    store(to + i, mul_add(splat(alpha), load(from + i), load(to + i)));
  for (; i < count; i++)
    to[i] = BY_PRECISION(fmaf, fma)(alpha, from[i], to[i]);
}

/* Rows of consecutive elements, with one index for each. */
LANE_FN void gather_rows(GatherJob job, bool adds) {
  for (int64_t r = 0; r < job.out.rows; r++) {
    Scalar *to = (Scalar *)job.out.data + r * job.out.row_step;
    int32_t index = ((const int32_t *)job.indexes.data)[r * job.indexes.row_step];
    const Scalar *from = (const Scalar *)job.src.data;
    if (!is_within(index, job.list.limit)) {
      if (!adds || index != -1)
        copy_row(to, &STAND_IN[index != -1].value, job.out.cols, true);
    } else if (adds) {
      add_row(to, from + index * job.index_step, job.out.cols, (Scalar)job.alpha);
    } else if (job.out.cols == 2) { /* a masked vector would take twice as long */
      memcpy(to, from + index * job.index_step, 2 * sizeof *to);
    } else {
      copy_row(to, from + index * job.index_step, job.out.cols, false);
    }
  }
}

/* A band is a few rows that share their indexes. The hardware cannot prefetch scattered reads, so
   this prefetches the next band. */
LANE_FN void gather_band(GatherJob job, int64_t row, int rows, bool adds) {
  Scalar *to = (Scalar *)job.out.data + row * job.out.row_step;
  const Scalar *from = (const Scalar *)job.src.data + row * job.src.row_step;
  const Scalar *next_band =
      from + (job.out.rows - row >= 2 * BAND_ROWS ? rows * job.src.row_step : 0);
  const int32_t *indexes = job.indexes.data;
#pragma GCC unroll 4
  for (int64_t c = 0; c < job.out.cols; c++) {
    int32_t index = indexes[c * job.indexes.col_step];
    Scalar *out = to + c * job.out.col_step;
    if (__builtin_expect(!is_within(index, job.list.limit), false)) {
      for (int r = 0; r < rows && (!adds || index != -1); r++)
        out[r * job.out.row_step] = STAND_IN[index != -1].value;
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

LANE_FN void gather_elements(GatherJob job, bool adds) {
  int64_t row = 0;
  if (job.out.col_step == 1 && job.index_step == 1 && job.src.col_step == 0)
    for (; row + BAND_ROWS <= job.out.rows; row += BAND_ROWS)
      gather_band(job, row, BAND_ROWS, adds);
  for (; row < job.out.rows; row++)
    gather_band(job, row, 1, adds);
}

static void gather_region(const GatherJob *job, Region region) {
  GatherJob part = *job;
  part.out = operand_block(job->out, region);
  part.indexes = operand_block(job->indexes, region);
  part.src = operand_block(job->src, region);
  if (job->indexes.col_step == 0 && job->out.col_step == 1 && job->src.col_step == 1)
    job->adds ? gather_rows(part, true) : gather_rows(part, false);
  else
    job->adds ? gather_elements(part, true) : gather_elements(part, false);
}

static void gather_range(const void *context, int64_t begin, int64_t end) {
  const GatherJob *job = context;
  while (begin < end) {
    Region region = first_region(begin, end, job->out.cols);
    begin += region.rows * region.cols;
    gather_region(job, region);
  }
}

static CuStatus gather_on_host(const GatherJob *job, IndexCheck check) {
  (void)check;
  parallel_for(job->out.rows * job->out.cols, ELEMENTS_PER_THREAD, gather_range, job);
  return CUMATRIX_OK;
}

const GatherKernels UNIT_TABLE(gather_kernels) = {gather_on_host};
