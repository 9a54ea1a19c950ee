/* Softmax and its logarithms on the host. */
#include "cumatrix/reduce/kernels/softmax.h"
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"
#include "cumatrix/reduce/kernels/horizontal.h"

enum {
  THREAD_GRAIN = 16384,            /* elements */
  SUMMED_RUN = 32 * LANES,         /* the most elements that are summed in their own precision */
  SHORTEST_THREADED_ROW = 1 << 18, /* threads share the parts of such a row */
  WIDEST_NARROW_ROW = LANES + LANES / 2,
  NARROW_TILE = 128, /* rows */
  PART_UNIT = 8192,
  MOST_PARTS = 256
};

static Scalar *address_in(const Operand *x, int64_t row, int64_t col) {
  return x->data ? (Scalar *)x->data + row * x->row_step + col : NULL;
}

LANE_FN Mask is_lane_below(int64_t count) {
  return word_less(lane_numbers(), splat_word((ScalarWord)count));
}

LANE_FN Real largest_in_lanes(const Scalar *x, int64_t count) {
  Real even = splat(LEAST_SHIFT), odd = even;
  int64_t at = 0;
  for (; at + 2 * LANES <= count; at += 2 * LANES) {
    even = maximum(even, load(x + at));
    odd = maximum(odd, load(x + at + LANES));
  }
  for (; at + LANES <= count; at += LANES)
    even = maximum(even, load(x + at));
  if (at < count)
    odd = maximum(odd, pick(is_lane_below(count - at), load_part(x + at, (int)(count - at)), odd));
  return maximum(even, odd);
}

LANE_FN Real find_shift(const Scalar *x, int64_t count) {
  return shift_for(combine_lanes(LARGEST, largest_in_lanes(x, count)));
}

/* Sums `count` elements of a row from `col` on, lane by lane. SOFTMAX leaves the terms in dst. */
LANE_FN ExpSum sum_in_lanes(RowOperation operation, const RowJob *job, int64_t row, int64_t col,
                            int64_t count, Real shift) {
  const Scalar *x = address_in(&job->src, row, col);
  Scalar *terms = address_in(&job->dst, row, col);
  ExpSum sum = {splat(0), splat(0)};
  int64_t at = 0;
  for (; at + LANES <= count; at += LANES) {
    Real term = shifted_exp(load(x + at), shift);
    if (operation == SOFTMAX)
      store(terms + at, term);
    add_term(operation, &sum, term);
  }
  if (at < count) {
    Mask inside = is_lane_below(count - at);
    Real term = shifted_exp(pick(inside, load_part(x + at, (int)(count - at)), shift), shift);
    if (operation == SOFTMAX)
      store_part(terms + at, term, (int)(count - at));
    add_term(operation, &sum, pick(inside, term, splat(0)));
  }
  return sum;
}

/* Likewise for any count, and every lane gets the total. */
LANE_FN ExpSum sum_part(RowOperation operation, const RowJob *job, int64_t row, int64_t col,
                        int64_t count, Real shift) {
  double all = 0, below_one = 0;
  for (int64_t at = 0; at < count; at += SUMMED_RUN) {
    ExpSum sum =
        sum_in_lanes(operation, job, row, col + at, smaller(count - at, SUMMED_RUN), shift);
    all += first_lane(combine_lanes(ADDED, sum.all));
    below_one += first_lane(combine_lanes(ADDED, sum.below_one));
  }
  return (ExpSum){splat((Scalar)all), splat((Scalar)below_one)};
}

/* Writes the log-sum-exp of `rows` rows, which have a lane each. */
LANE_FN void write_totals(const RowJob *job, int64_t first, int64_t rows, Real shift, Real norm) {
  Scalar shifts[LANES], norms[LANES];
  store(shifts, shift);
  store(norms, norm);
  for (int64_t i = 0; i < rows; i++)
    write_result(&job->totals, first + i, (double)shifts[i] + norms[i]);
}

/* The last pass over `count` elements of a row. */
LANE_FN void write_part(RowOperation operation, const RowJob *job, int64_t row, int64_t col,
                        int64_t count, Real shift, Real norm) {
  if (operation == LOG_SUM_EXP) {
    write_totals(job, row, 1, shift, norm);
    return;
  }
  Scalar *y = address_in(&job->dst, row, col);
  const Scalar *x = operation == SOFTMAX ? y : address_in(&job->src, row, col);
  int64_t at = 0;
  for (; at + LANES <= count; at += LANES)
    store(y + at, normalised(operation, load(x + at), shift, norm));
  if (at < count)
    store_part(y + at, normalised(operation, load_part(x + at, (int)(count - at)), shift, norm),
               (int)(count - at));
}

/* Up to LANES rows of up to SUMMED_RUN elements. Between the passes, each row has a lane. */
LANE_FN void run_short_rows(RowOperation operation, const RowJob *job, int64_t first,
                            int64_t rows) {
  int64_t cols = job->src.cols;
  Real largest[LANES], all[LANES], below_one[LANES];
  Scalar shifts[LANES], norms[LANES];
  for (int64_t i = 0; i < LANES; i++)
    largest[i] = i < rows ? largest_in_lanes(address_in(&job->src, first + i, 0), cols) : splat(0);
  store(shifts, shift_for(combine_each(LARGEST, largest)));
  for (int64_t i = 0; i < LANES; i++) {
    ExpSum sum = sum_in_lanes(operation, job, first + smaller(i, rows - 1), 0, i < rows ? cols : 0,
                              splat(shifts[i]));
    all[i] = sum.all;
    below_one[i] = sum.below_one;
  }
  store(norms,
        normaliser(operation, (ExpSum){combine_each(ADDED, all), combine_each(ADDED, below_one)}));
  for (int64_t i = 0; i < LANES && i < rows; i++)
    write_part(operation, job, first + i, 0, cols, splat(shifts[i]), splat(norms[i]));
}

/* Rows this narrow would leave most lanes idle, so a tile is transposed to give each row a lane. */
LANE_FN void run_narrow_rows(RowOperation operation, const RowJob *job, int64_t first,
                             int64_t rows) {
  const int64_t cols = job->src.cols;
  const Region region = {first, rows, 0, cols};
  _Alignas(Real) Scalar columns[WIDEST_NARROW_ROW][NARROW_TILE];
  const Operand tile = {columns, cols, rows, NARROW_TILE, 1, UNIT_TYPE};
  for (int64_t c = 0; c < cols && rows % LANES; c++)
    store(columns[c] + rows - rows % LANES, splat(0));
  copy_block(tile, transposed(operand_block(job->src, region)));
  for (int64_t r = 0; r < rows; r += LANES) {
    Real largest = splat(LEAST_SHIFT);
    for (int64_t c = 0; c < cols; c++)
      largest = maximum(largest, load(columns[c] + r));
    const Real shift = shift_for(largest);
    ExpSum sum = {splat(0), splat(0)};
    for (int64_t c = 0; c < cols; c++) {
      const Real term = shifted_exp(load(columns[c] + r), shift);
      if (operation == SOFTMAX)
        store(columns[c] + r, term);
      add_term(operation, &sum, term);
    }
    const Real norm = normaliser(operation, sum);
    if (operation == LOG_SUM_EXP)
      write_totals(job, first + r, smaller(rows - r, LANES), shift, norm);
    for (int64_t c = 0; c < cols && operation != LOG_SUM_EXP; c++)
      store(columns[c] + r, normalised(operation, load(columns[c] + r), shift, norm));
  }
  if (operation != LOG_SUM_EXP)
    copy_block(operand_block(job->dst, region), transposed(tile));
}

LANE_FN void run_rows(RowOperation operation, RowJob job, int64_t row, int64_t end) {
  int64_t cols = job.src.cols;
  for (; cols > 0 && cols <= WIDEST_NARROW_ROW && row < end; row += NARROW_TILE)
    run_narrow_rows(operation, &job, row, smaller(end - row, NARROW_TILE));
  for (; cols <= SUMMED_RUN && row < end; row += LANES)
    run_short_rows(operation, &job, row, smaller(end - row, LANES));
  for (; row < end; row++) {
    Real shift = find_shift(address_in(&job.src, row, 0), cols);
    ExpSum sum = sum_part(operation, &job, row, 0, cols, shift);
    write_part(operation, &job, row, 0, cols, shift, normaliser(operation, sum));
  }
}

/* Compiles `function` once for each operation, and calls the one that is wanted. */
#define CALL_FOR_OPERATION(function, operation, ...)                                               \
  ((operation) == SOFTMAX       ? function(SOFTMAX, __VA_ARGS__)                                   \
   : (operation) == LOG_SOFTMAX ? function(LOG_SOFTMAX, __VA_ARGS__)                               \
                                : function(LOG_SUM_EXP, __VA_ARGS__))

static void rows_task(const void *context, int64_t begin, int64_t end) {
  const RowJob *job = context;
  CALL_FOR_OPERATION(run_rows, job->operation, *job, begin, end);
}

/* Each part has a shift of its own, so it is still in the cache when it is summed. */
typedef struct LongRow {
  const RowJob *job;
  int64_t row, part_length;
  Scalar *shifts; /* of each part */
  ExpSum *sums;
  Real shift, norm;
} LongRow;

static void sum_parts(const void *context, int64_t begin, int64_t end) {
  const LongRow *r = context;
  for (int64_t part = begin; part < end; part++) {
    int64_t col = part * r->part_length, count = smaller(r->job->src.cols - col, r->part_length);
    Real shift = find_shift(address_in(&r->job->src, r->row, col), count);
    r->shifts[part] = first_lane(shift);
    r->sums[part] =
        CALL_FOR_OPERATION(sum_part, r->job->operation, r->job, r->row, col, count, shift);
  }
}

static void write_parts(const void *context, int64_t begin, int64_t end) {
  const LongRow *r = context;
  for (int64_t part = begin; part < end; part++) {
    int64_t col = part * r->part_length, count = smaller(r->job->src.cols - col, r->part_length);
    Real norm = r->norm;
    if (r->job->operation == SOFTMAX)
      norm *= shifted_exp(splat(r->shifts[part]), r->shift);
    CALL_FOR_OPERATION(write_part, r->job->operation, r->job, r->row, col, count, r->shift, norm);
  }
}

static void run_long_row(const RowJob *job, int64_t row) {
  Scalar shifts[MOST_PARTS];
  ExpSum sums[MOST_PARTS];
  int64_t part_length = round_up(divide_up(job->src.cols, MOST_PARTS), PART_UNIT);
  int64_t parts = divide_up(job->src.cols, part_length);
  LongRow r = {job, row, part_length, shifts, sums, splat(0), splat(0)};
  parallel_for(parts, 1, sum_parts, &r);
  r.shift = find_shift(shifts, parts);
  double all = 0, below_one = 0;
  for (int64_t part = 0; part < parts; part++) {
    ExpSum sum = reshifted(sums[part], splat(shifts[part]), r.shift);
    all += first_lane(sum.all);
    below_one += first_lane(sum.below_one);
  }
  r.norm = normaliser(job->operation, (ExpSum){splat((Scalar)all), splat((Scalar)below_one)});
  parallel_for(job->operation == LOG_SUM_EXP ? 1 : parts, 1, write_parts, &r);
}

static CuStatus run(const RowJob *job) {
  if (job->src.cols < SHORTEST_THREADED_ROW)
    parallel_for(job->src.rows, divide_up(THREAD_GRAIN, job->src.cols + LANES), rows_task, job);
  else
    for (int64_t row = 0; row < job->src.rows; row++)
      run_long_row(job, row);
  return CUMATRIX_OK;
}

const RowKernels UNIT_TABLE(softmax_kernels) = {run};
