#include "cumatrix/batches/kernels/small.h"
#include "base/threads.h"

enum { WORK_PER_THREAD = 1 << 14, WORK_PER_ROW = 32 }; /* in multiply-adds */

static int64_t matrices_per_thread(int64_t order, int64_t columns) {
  return divide_up(WORK_PER_THREAD, order * (order * columns / 2 + WORK_PER_ROW));
}

static void factor_range(const void *context, int64_t begin, int64_t end) {
  const CuMatrix *first = context;
  for (int64_t i = begin; i < end; i++) {
    Square a = nth_square(first, i);
    factor_square(a, a, (int)first->rows, 0, 1);
  }
}

static CuStatus factor(const CuMatrix *first, int64_t count) {
  int64_t grain = matrices_per_thread(first->rows, divide_up(first->rows, LANES));
  parallel_for(count, grain, factor_range, first);
  return CUMATRIX_OK;
}

typedef struct Factors {
  const CuMatrix *first;
  const int *infos;
} Factors;

static void finish_range(const void *context, int64_t begin, int64_t end) {
  const Factors *factors = context;
  int order = (int)factors->first->rows;
  for (int64_t i = begin; i < end; i++) {
    Square a = nth_square(factors->first, i);
    bool definite = factors->infos[i] == 0 && has_good_pivots(a, order, 0, 1);
    for (int row = 0; row < order; row++)
      finish_row(a, order, row, definite, 0, 1);
  }
}

static CuStatus finish_factors(const CuMatrix *first, int64_t count, const int *infos) {
  parallel_for(count, matrices_per_thread(first->rows, 1), finish_range, &(Factors){first, infos});
  return CUMATRIX_OK;
}

static void substitute_range(const void *context, int64_t begin, int64_t end) {
  const Substitutions *job = context;
  for (int64_t i = begin; i < end; i++)
    for (int64_t col = 0; col < job->x.cols; col++)
      substitute_column(job, i, col, 0, 1);
}

static CuStatus substitute(const Substitutions *job) {
  parallel_for(job->count, matrices_per_thread(job->x.rows, job->x.cols), substitute_range, job);
  return CUMATRIX_OK;
}

const BatchKernels UNIT_TABLE(batch_kernels) = {factor, finish_factors, substitute};
