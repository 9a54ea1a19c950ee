/* Softmax and cumulative sums on the host. */
#include "base/backend.h"
#include "base/threads.h"
#include "cumatrix/reduce/kernels/cumsum.h"
#include "cumatrix/reduce/kernels/horizontal.h"
#include "cumatrix/reduce/kernels/softmax.h"
#include "cumatrix/reduce/kernels/turn.h"

enum {
  THREAD_GRAIN = 16384,    /* elements */
  SUMMED_RUN = 32 * LANES, /* the most elements that are summed in their own precision */
  WIDEST_NARROW = 48,
  NARROW_BATCH = 64,
  SHORTEST_SHARED_ROW = 1 << 18, /* longer rows are cut into parts, which threads share */
  PART_UNIT = 8192,
  MOST_PARTS = 256
};

/* The `count` elements, fewer than LANES, that end a row. The other lanes hold `filler`. */
LANE_FN Real load_end(const Scalar *x, int64_t count, Real filler) {
  return pick(word_less(lane_numbers(), splat_word((ScalarWord)count)), load_part(x, (int)count),
              filler);
}

LANE_FN Real largest_in_lanes(const Scalar *x, int64_t count) {
  Real largest = splat(LEAST_SHIFT), others = largest;
  int64_t at = 0;
  for (; at + 2 * LANES <= count; at += 2 * LANES) {
    largest = maximum(largest, load(x + at));
    others = maximum(others, load(x + at + LANES));
  }
  for (; at + LANES <= count; at += LANES)
    largest = maximum(largest, load(x + at));
  if (at < count)
    others = maximum(others, load_end(x + at, count - at, others));
  return maximum(largest, others);
}

LANE_FN Real find_shift(const Scalar *x, int64_t count) {
  return shift_for(combine_lanes(LARGEST, largest_in_lanes(x, count)));
}

/* SOFTMAX has the terms stored, and needs no `below_one`. */
LANE_FN ExpSum exponentials_in_lanes(Scalar *terms, const Scalar *x, int64_t count, Real shift) {
  ExpSum sum = {splat(0), splat(0)};
  int64_t at = 0;
  for (; at + LANES <= count; at += LANES) {
    Real term = shifted_exp(load(x + at), shift);
    if (terms) {
      store(terms + at, term);
      sum.all += term;
    } else {
      add_term(&sum, term);
    }
  }
  if (at < count) {
    Real term = shifted_exp(load_end(x + at, count - at, shift), shift);
    if (terms)
      store_part(terms + at, term, (int)(count - at));
    add_term(&sum,
             pick(word_less(lane_numbers(), splat_word((ScalarWord)(count - at))), term, splat(0)));
  }
  return sum;
}

LANE_FN ExpSum sum_exponentials(Scalar *terms, const Scalar *x, int64_t count, Real shift) {
  double all = 0, below_one = 0;
  for (int64_t at = 0; at < count; at += SUMMED_RUN) {
    ExpSum sum = exponentials_in_lanes(terms ? terms + at : NULL, x + at,
                                       smaller(count - at, SUMMED_RUN), shift);
    all += first_lane(combine_lanes(ADDED, sum.all));
    below_one += first_lane(combine_lanes(ADDED, sum.below_one));
  }
  return (ExpSum){splat((Scalar)all), splat((Scalar)below_one)};
}

LANE_FN void normalise(RowOperation operation, Scalar *y, const Scalar *x, int64_t count,
                       Real shift, Real by) {
  int64_t at = 0;
  for (; at + LANES <= count; at += LANES)
    store(y + at, normalised(operation, load(x + at), shift, by));
  if (at < count)
    store_part(y + at, normalised(operation, load_part(x + at, (int)(count - at)), shift, by),
               (int)(count - at));
}

static const Scalar *src_row(const RowJob *job, int64_t row) {
  return job->cols > 0 ? (const Scalar *)job->src + row * job->src_stride : NULL;
}

static Scalar *dst_row(const RowJob *job, int64_t row) {
  return (Scalar *)job->dst + row * job->dst_stride;
}

/* The last pass over `count` elements of a row, for which SOFTMAX has left its terms in dst. */
LANE_FN void write_shares(const RowJob *job, int64_t row, int64_t at, int64_t count, Real shift,
                          Real by) {
  Scalar *y = dst_row(job, row) + at;
  if (job->operation == SOFTMAX)
    normalise(SOFTMAX, y, y, count, shift, by);
  else
    normalise(LOG_SOFTMAX, y, src_row(job, row) + at, count, shift, by);
}

LANE_FN void write_log_sum_exp(const RowJob *job, int64_t row, Real shift, ExpSum sum) {
  write_result(&job->totals, row, (double)first_lane(shift) + first_lane(log_of_sum(sum)));
}

/* Where the pass that sums a row leaves its terms. */
static Scalar *terms_of(const RowJob *job, int64_t row, int64_t at) {
  return job->operation == SOFTMAX ? dst_row(job, row) + at : NULL;
}

static void softmax_task(const void *context, int64_t begin, int64_t end) {
  const RowJob job = *(const RowJob *)context;
  for (int64_t row = begin; row < end; row++) {
    Real shift = find_shift(src_row(&job, row), job.cols);
    ExpSum sum = sum_exponentials(terms_of(&job, row, 0), src_row(&job, row), job.cols, shift);
    if (job.operation == LOG_SUM_EXP)
      write_log_sum_exp(&job, row, shift, sum);
    else
      write_shares(&job, row, 0, job.cols, shift, normaliser(job.operation, sum));
  }
}

/* For rows of up to SUMMED_RUN. Between its passes over LANES of them, each has a lane. */
static void short_softmax_task(const void *context, int64_t begin, int64_t end) {
  const RowJob job = *(const RowJob *)context;
  for (int64_t first = begin; first < end; first += LANES) {
    int64_t rows = smaller(end - first, LANES);
    Real of_row[LANES], below_one[LANES];
    Scalar shifts[LANES], by[LANES];
    for (int64_t i = 0; i < LANES; i++)
      of_row[i] = i < rows ? largest_in_lanes(src_row(&job, first + i), job.cols) : splat(0);
    store(shifts, shift_for(combine_each(LARGEST, of_row)));
    for (int64_t i = 0; i < LANES; i++) {
      ExpSum sum = {splat(1), splat(0)};
      if (i < rows)
        sum = exponentials_in_lanes(terms_of(&job, first + i, 0), src_row(&job, first + i),
                                    job.cols, splat(shifts[i]));
      of_row[i] = sum.all;
      below_one[i] = sum.below_one;
    }
    ExpSum sums = {combine_each(ADDED, of_row), combine_each(ADDED, below_one)};
    store(by, job.operation == LOG_SUM_EXP ? log_of_sum(sums) : normaliser(job.operation, sums));
    for (int64_t i = 0; i < rows; i++) {
      if (job.operation == LOG_SUM_EXP)
        write_result(&job.totals, first + i, (double)shifts[i] + by[i]);
      else
        write_shares(&job, first + i, 0, job.cols, splat(shifts[i]), splat(by[i]));
    }
  }
}

/* Each part has a shift of its own, so that it is still in the cache for its second pass. */
typedef struct LongRow {
  const RowJob *job;
  int64_t row, part_length;
  Scalar *shifts; /* of each part */
  ExpSum *sums;
  Real shift, by;
} LongRow;

static void weigh_parts(const void *context, int64_t begin, int64_t end) {
  const LongRow *r = context;
  for (int64_t part = begin; part < end; part++) {
    int64_t at = part * r->part_length, count = smaller(r->job->cols - at, r->part_length);
    const Scalar *x = src_row(r->job, r->row) + at;
    Real shift = find_shift(x, count);
    r->shifts[part] = first_lane(shift);
    r->sums[part] = sum_exponentials(terms_of(r->job, r->row, at), x, count, shift);
  }
}

static void normalise_parts(const void *context, int64_t begin, int64_t end) {
  const LongRow *r = context;
  for (int64_t part = begin; part < end; part++) {
    int64_t at = part * r->part_length;
    Real weight =
        r->job->operation == SOFTMAX ? shifted_exp(splat(r->shifts[part]), r->shift) : splat(1);
    write_shares(r->job, r->row, at, smaller(r->job->cols - at, r->part_length), r->shift,
                 r->by * weight);
  }
}

static void softmax_long_row(const RowJob *job, int64_t row) {
  Scalar shifts[MOST_PARTS];
  ExpSum sums[MOST_PARTS];
  int64_t part_length = round_up(divide_up(job->cols, MOST_PARTS), PART_UNIT);
  int64_t parts = divide_up(job->cols, part_length);
  LongRow r = {job, row, part_length, shifts, sums, splat(0), splat(0)};
  parallel_for(parts, 1, weigh_parts, &r);
  r.shift = find_shift(shifts, parts);
  double all = 0, below_one = 0;
  for (int64_t part = 0; part < parts; part++) {
    ExpSum moved = reshifted(sums[part], splat(shifts[part]), r.shift);
    all += first_lane(moved.all);
    below_one += first_lane(moved.below_one);
  }
  ExpSum sum = {splat((Scalar)all), splat((Scalar)below_one)};
  if (job->operation == LOG_SUM_EXP) {
    write_log_sum_exp(job, row, r.shift, sum);
    return;
  }
  r.by = normaliser(job->operation, sum);
  parallel_for(parts, 1, normalise_parts, &r);
}

/* Turns up to NARROW_BATCH rows into columns, so that each lane has a row of its own. */
static void softmax_narrow_rows(const RowJob *job, int64_t first, int64_t rows) {
  Scalar turned[WIDEST_NARROW][NARROW_BATCH], shifts[NARROW_BATCH], log_sums[NARROW_BATCH];
  for (int64_t c = 0; rows % LANES != 0 && c < job->cols; c++)
    store(&turned[c][rows - rows % LANES], splat(0));
  TURNER(LANE_BITS)(turned, NARROW_BATCH, src_row(job, first), job->src_stride, rows, job->cols);
  for (int64_t r = 0; r < rows; r += LANES) {
    Real shift = splat(LEAST_SHIFT);
    ExpSum sum = {splat(0), splat(0)};
    for (int64_t c = 0; c < job->cols; c++)
      shift = maximum(shift, load(&turned[c][r]));
    shift = shift_for(shift);
    for (int64_t c = 0; c < job->cols; c++) {
      Real term = shifted_exp(load(&turned[c][r]), shift);
      if (job->operation == SOFTMAX)
        store(&turned[c][r], term);
      add_term(&sum, term);
    }
    if (job->operation == LOG_SUM_EXP) {
      store(shifts + r, shift);
      store(log_sums + r, log_of_sum(sum));
      continue;
    }
    Real by = normaliser(job->operation, sum);
    for (int64_t c = 0; c < job->cols; c++)
      store(&turned[c][r], normalised(job->operation, load(&turned[c][r]), shift, by));
  }
  for (int64_t r = 0; job->operation == LOG_SUM_EXP && r < rows; r++)
    write_result(&job->totals, first + r, (double)shifts[r] + log_sums[r]);
  if (job->operation != LOG_SUM_EXP)
    TURNER(LANE_BITS)(dst_row(job, first), job->dst_stride, turned, NARROW_BATCH, job->cols, rows);
}

static void narrow_softmax_task(const void *context, int64_t begin, int64_t end) {
  const RowJob job = *(const RowJob *)context;
  for (int64_t first = begin; first < end; first += NARROW_BATCH)
    softmax_narrow_rows(&job, first, smaller(end - first, NARROW_BATCH));
}

static CuStatus run(const RowJob *job) {
  if (job->operation != CUMSUM && job->cols >= SHORTEST_SHARED_ROW) {
    for (int64_t row = 0; row < job->rows; row++)
      softmax_long_row(job, row);
    return CUMATRIX_OK;
  }
  RangeTask *softmax = job->cols <= WIDEST_NARROW ? narrow_softmax_task
                       : job->cols <= SUMMED_RUN  ? short_softmax_task
                                                  : softmax_task;
  parallel_for(job->rows, divide_up(THREAD_GRAIN, job->cols + LANES),
               job->operation == CUMSUM ? CUMSUM_TASK(LANE_BITS) : softmax, job);
  return CUMATRIX_OK;
}

const RowKernels UNIT_TABLE(row_kernels) = {run};
