/* Shares each row's count among its columns, for the multinomial and the multivariate
   hypergeometric distributions.

   A run of columns is split in two, and a binomial or hypergeometric variate says how much of its
   count goes left. The split before column c has a left half as wide as c's lowest set bit, and
   takes the words of the position of the row's element c. So splits of one width are independent
   work, in a row or across rows. A run's count is kept in its first column. */
#ifndef CUMATRIX_CURAND_ROWS_SPLIT_H
#define CUMATRIX_CURAND_ROWS_SPLIT_H

#include "cumatrix/operand.h"
#include "curand/generator.h"
#include <math.h>

#define MOST_COLORED_ITEMS 999999999

/* The weights on each side of a split. */
typedef struct Halves {
  double left, right;
} Halves;

typedef enum SplitTask {
  WEIGH_HALVES, /* from the narrowest to the widest, for each row of weights */
  START_ROWS,
  SPLIT_COUNTS /* from the widest to the narrowest */
} SplitTask;

typedef struct SplitJob {
  bool without_replacement;
  int64_t rows, cols;
  Operand weights; /* a row for each of `rows`, or one for all */
  Operand trials;  /* a column, or NULL data for `same_trials` */
  double same_trials, most_trials, invalid_value;
  Halves *halves; /* by split, in the shape of the weights */
  double *counts; /* rows x cols */
  Origin origin;
  SplitTask task;
  int64_t width; /* of the left halves */
} SplitJob;

SHARED_FN int64_t items_in_row(const SplitJob *job) {
  return job->task == START_ROWS ? 1 : (job->cols - 1 + job->width) / (2 * job->width);
}

SHARED_FN int64_t item_count(const SplitJob *job) {
  return (job->task == WEIGH_HALVES ? job->weights.rows : job->rows) * items_in_row(job);
}

SHARED_FN int64_t column_of_split(const SplitJob *job, int64_t item) {
  return (2 * item + 1) * job->width;
}

SHARED_FN int64_t row_of_weights(const SplitJob *job, int64_t row) {
  return job->weights.rows == 1 ? 0 : row;
}

SHARED_FN bool is_valid_weight(double weight, bool without_replacement) {
  return weight >= 0 && weight <= DBL_MAX && (!without_replacement || weight == floor(weight));
}

SHARED_FN bool can_share(double trials, double total, bool without_replacement) {
  return without_replacement ? trials <= total && total <= MOST_COLORED_ITEMS
                             : total <= DBL_MAX && (total > 0 || trials == 0);
}

/* The left half of a run of two or more columns. */
SHARED_FN int64_t widest_half(int64_t length) {
  int64_t width = 1;
  while (2 * width < length)
    width *= 2;
  return width;
}

/* NaN if any of the run's weights is invalid. */
SHARED_FN double weight_of_run(const SplitJob *job, int64_t row, int64_t first, int64_t length) {
  if (length > 1) {
    Halves halves = job->halves[row * job->cols + first + widest_half(length)];
    return halves.left + halves.right;
  }
  double weight = load_element(address_at(job->weights, row, first), 0, job->weights.type);
  return is_valid_weight(weight, job->without_replacement) ? fabs(weight) : NAN;
}

SHARED_FN void weigh_halves(const SplitJob *job, int64_t row, int64_t item) {
  const int64_t column = column_of_split(job, item), width = job->width;
  Halves halves = {weight_of_run(job, row, column - width, width),
                   weight_of_run(job, row, column, smaller(width, job->cols - column))};
  job->halves[row * job->cols + column] = halves;
}

SHARED_FN void start_row(const SplitJob *job, int64_t row) {
  const Operand given = job->trials;
  double trials =
      given.data ? load_element(address_at(given, row, 0), 0, given.type) : job->same_trials;
  double total = weight_of_run(job, row_of_weights(job, row), 0, job->cols);
  bool valid = is_valid_weight(trials, true) && trials <= job->most_trials &&
               can_share(trials, total, job->without_replacement);
  job->counts[row * job->cols] = valid ? fabs(trials) : job->invalid_value;
}

typedef struct SplitKernel {
  CuStatus (*run)(const SplitJob *job);
} SplitKernel;

DECLARE_UNIT_TABLES(SplitKernel, split_kernel)

#endif
