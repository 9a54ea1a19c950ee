/* Cumulative sums on the host. A row is summed from left to right, in double. LANES rows go side by
   side, a transposed square at a time. */
#include "base/threads.h"
#include "cumatrix/kernels/transpose.h"
#include "cumatrix/reduce/kernels/elements.h"
#include "cumatrix/reduce/row_job.h"

enum { THREAD_GRAIN = 16384 }; /* elements */

LANE_FN void finish_row(const RowJob *job, CuType type, int64_t row, int64_t col, double sum) {
  for (; col < job->src.cols; col++) {
    sum += load_element(job->src.data, row * job->src.row_step + col, type);
    store_element(job->dst.data, row * job->dst.row_step + col, type, sum);
  }
}

LANE_FN Real sum_square(const RowJob *job, bool from_float, int64_t row, int64_t col, Real sums) {
  Real square[LANES];
  UNROLL
  for (int i = 0; i < LANES; i++)
    square[i] =
        load_elements(job->src.data, from_float, (row + i) * job->src.row_step + col, LANES);
  transpose_square(square);
  UNROLL
  for (int i = 0; i < LANES; i++)
    square[i] = sums += square[i];
  transpose_square(square);
  UNROLL
  for (int i = 0; i < LANES; i++)
    store_elements(job->dst.data, from_float, (row + i) * job->dst.row_step + col, square[i]);
  return sums;
}

LANE_FN void sum_rows(RowJob job, CuType type, int64_t row, int64_t end) {
  int64_t in_squares = job.src.cols / LANES * LANES;
  for (; in_squares > 0 && row + LANES <= end; row += LANES) {
    Real sums = splat(0);
    for (int64_t col = 0; col < in_squares; col += LANES)
      sums = sum_square(&job, type == CUMATRIX_FLOAT, row, col, sums);
    double of_row[LANES];
    store(of_row, sums);
    for (int i = 0; i < LANES; i++)
      finish_row(&job, type, row + i, in_squares, of_row[i]);
  }
  for (; row < end; row++)
    finish_row(&job, type, row, 0, 0);
}

static void rows_task(const void *context, int64_t begin, int64_t end) {
  const RowJob *job = context;
  if (computes_in_double(job->src.type))
    sum_rows(*job, CUMATRIX_DOUBLE, begin, end);
  else
    sum_rows(*job, CUMATRIX_FLOAT, begin, end);
}

static CuStatus run(const RowJob *job) {
  parallel_for(job->src.rows, divide_up(THREAD_GRAIN, job->src.cols + LANES), rows_task, job);
  return CUMATRIX_OK;
}

/* This file is compiled only for double, and serves both precisions. */
const RowKernels UNIT_TABLE_OF(cumsum_kernels, LANE_BACKEND, 32) = {run};
const RowKernels UNIT_TABLE_OF(cumsum_kernels, LANE_BACKEND, 64) = {run};
