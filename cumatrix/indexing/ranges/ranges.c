#include "cumatrix/indexing/ranges/ranges.h"
#include "base/memory.h"
#include "base/threads.h"
#include <cumatrix/indexing.h>

enum { STRIP = 512, NARROWEST_STRIP = 5, TERMS_PER_THREAD = 1 << 15 };

typedef struct Pass {
  const RangeSums *job;
  int number;
  int64_t first_row, rows;
} Pass;

/* An item is a strip of a row, whose elements are consecutive. */
static void sum_strips(const void *context, int64_t begin, int64_t end) {
  const Pass *pass = context;
  const int64_t cols = pass->job->dst.cols, strips = divide_up(cols, STRIP);
  double sums[STRIP];
  for (int64_t i = begin; i < end; i++) {
    int64_t col = i % strips * STRIP;
    run_pass_at(pass->job, pass->number, pass->first_row + i / strips, col, sums,
                (int)smaller(STRIP, cols - col));
  }
}

INLINE_FN void sum_down_columns(const Pass *pass, int number, int64_t begin, int64_t end) {
  const RangeSums job = *pass->job;
  for (int64_t col = begin / pass->rows, row = begin % pass->rows; begin < end; col++, row = 0)
    for (; row < pass->rows && begin < end; row++, begin++) {
      double sum;
      run_pass_at(&job, number, pass->first_row + row, col, &sum, 1);
    }
}

/* An item is one element. The last pass and the first level have most, so they are constants. */
static void sum_elements(const void *context, int64_t begin, int64_t end) {
  const Pass *pass = context;
  if (pass->number == 0)
    sum_down_columns(pass, 0, begin, end);
  else if (pass->number == 1)
    sum_down_columns(pass, 1, begin, end);
  else
    sum_down_columns(pass, pass->number, begin, end);
}

static void run_pass(const RangeSums *job, int number, IndexPair span, int64_t terms_a_sum) {
  const IndexPair rows = rows_of_pass(job, number, span);
  const Pass pass = {job, number, rows.first, rows.second - rows.first};
  const int64_t cols = job->dst.cols;
  const bool in_strips =
      cols >= NARROWEST_STRIP && job->dst.col_step == 1 && job->levels[0].col_step == 1;
  const int64_t width = in_strips ? smaller(cols, STRIP) : 1;
  if (pass.rows > 0)
    parallel_for(pass.rows * divide_up(cols, width),
                 divide_up(TERMS_PER_THREAD, width * terms_a_sum),
                 in_strips ? sum_strips : sum_elements, &pass);
}

static CuStatus sum_ranges_on_host(const RangeSums *job, IndexCheck check, void *scratch) {
  (void)check;
  (void)scratch;
  IndexPair span = {INT32_MAX, 0};
  int64_t terms = 0;
  for (int64_t i = 0; i < job->ranges.count; i++) {
    IndexPair range = pair_at(&job->ranges, i);
    terms += smaller(larger(range.second - range.first, 1), LONGEST_DIRECT);
    if (is_long(range) && !is_bad_pair(&job->ranges, range))
      span = (IndexPair){smaller(span.first, range.first), larger(span.second, range.second)};
  }
  for (int level = 1; level < job->level_count; level++)
    run_pass(job, level, span, FAN_IN);
  run_pass(job, 0, span, divide_up(terms, job->ranges.count));
  return CUMATRIX_OK;
}

typedef struct RangeCall {
  const CuMatrix *dst, *src, *starts, *ends;
  bool of_rows;
  OnBadIndex on_bad;
} RangeCall;

static CuStatus run_task(const void *context, const Indexes *ranges, IndexCheck check) {
  const RangeCall *call = context;
  const int device = call->dst->device;
  if (element_count(call->dst) == 0)
    return CUMATRIX_OK;
  const Operand dst = operand_of(call->dst), src = operand_of(call->src);
  RangeSums job = {call->of_rows ? dst : transposed(dst),
                   {call->of_rows ? src : transposed(src)},
                   1,
                   *ranges,
                   .adds = call->of_rows};
  const int64_t cols = job.dst.cols;
  int64_t starts[MOST_LEVELS], doubles = 1; /* the first is for a GPU's span */
  for (int64_t rows = smaller(job.levels[0].rows, INT32_MAX); rows > LONGEST_DIRECT;) {
    rows /= FAN_IN;
    starts[job.level_count] = doubles;
    doubles += rows * cols;
    job.levels[job.level_count++] =
        job.levels[0].col_step == 1 ? dense_operand(NULL, rows, cols, CUMATRIX_DOUBLE)
                                    : transposed(dense_operand(NULL, cols, rows, CUMATRIX_DOUBLE));
  }
  void *scratch;
  TRY(memory_allocate(device, job.level_count > 1 ? (size_t)doubles * sizeof(double) : 0,
                      &scratch));
  for (int level = 1; level < job.level_count; level++)
    job.levels[level].data = (double *)scratch + starts[level];
  CuStatus status =
      HOST_OR_GPU(device, sum_ranges_on_host, sum_ranges_on_gpu)(&job, check, scratch);
  memory_release(device, scratch);
  return status;
}

static CuStatus run_ranges(RangeCall call) {
  TRY(check_dst_and_src(call.dst, call.src, true));
  TRY(check_other_side(call.dst, call.src, call.of_rows));
  IndexedCall indexed = {call.dst,
                         "src",
                         side_of(call.src, call.of_rows, call.starts, "starts"),
                         side_of(call.src, call.of_rows, call.ends, "ends"),
                         call.of_rows ? call.dst->rows : call.dst->cols,
                         .are_ranges = true,
                         .on_bad = call.on_bad};
  return run_indexed(&indexed, run_task, &call);
}

CuStatus cu_add_row_ranges(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *starts,
                           const CuMatrix *ends) {
  PUBLIC_CALL();
  return run_ranges((RangeCall){dst, src, starts, ends, .of_rows = true, .on_bad = REFUSE});
}

CuStatus cu_add_row_ranges_async(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *starts,
                                 const CuMatrix *ends) {
  PUBLIC_CALL();
  return run_ranges((RangeCall){dst, src, starts, ends, .of_rows = true, .on_bad = GIVE_NAN});
}

CuStatus cu_sum_column_ranges(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *starts,
                              const CuMatrix *ends) {
  PUBLIC_CALL();
  return run_ranges((RangeCall){dst, src, starts, ends, .of_rows = false, .on_bad = REFUSE});
}

CuStatus cu_sum_column_ranges_async(const CuMatrix *dst, const CuMatrix *src,
                                    const CuMatrix *starts, const CuMatrix *ends) {
  PUBLIC_CALL();
  return run_ranges((RangeCall){dst, src, starts, ends, .of_rows = false, .on_bad = GIVE_NAN});
}
