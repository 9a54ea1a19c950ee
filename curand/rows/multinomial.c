/* Multinomial and multivariate hypergeometric draws. split.h has the method. */
#include "base/memory.h"
#include "curand/fill/fill.h"
#include "curand/rows/split.h"
#include <cumatrix/copy.h>
#include <cumatrix/rand_joint.h>

enum { HOST_BATCH = 1 << 16, GPU_BATCH = 1 << 22 }; /* elements, which bound the scratch memory */

static const SplitKernel *const kernels[BACKEND_COUNT] = {EACH_BACKEND(WIDE_UNIT, split_kernel)};

/* One of the two distributions, with its names for the parameters. */
typedef struct Urn {
  bool without_replacement;
  const char *trials, *weights;
} Urn;

static const Urn multinomial = {false, "trials", "weights"},
                 hypergeometric = {true, "nsample", "colors"};

static double most_trials(CuType type) {
  return fmin(traits_of(type).largest_exact_integer, 1e15);
}

static CuStatus run_tasks(const SplitKernel *kernel, SplitJob *job, bool weighs) {
  job->task = WEIGH_HALVES;
  for (job->width = 1; weighs && job->width < job->cols; job->width *= 2)
    TRY(kernel->run(job));
  job->task = START_ROWS;
  TRY(kernel->run(job));
  job->task = SPLIT_COUNTS;
  for (job->width = widest_half(job->cols); job->cols > 1 && job->width > 0; job->width /= 2)
    TRY(kernel->run(job));
  return CUMATRIX_OK;
}

static CuStatus draw_batches(CuRand *rng, const CuMatrix *x, const SplitJob *whole, int64_t batch) {
  CuRand advanced = *rng;
  for (int64_t row = 0; row < x->rows; row += batch) {
    SplitJob job = *whole;
    Backend backend;
    TRY(enter_generator(&advanced, x->device, &backend, &job.origin));
    job.rows = smaller(batch, x->rows - row);
    const bool shared = whole->weights.rows == 1;
    if (!shared)
      job.weights = operand_block(job.weights, (Region){row, job.rows, 0, job.cols});
    if (job.trials.data)
      job.trials = operand_block(job.trials, (Region){row, job.rows, 0, 1});
    TRY(run_tasks(kernels[backend], &job, row == 0 || !shared));
    CuMatrix to = cu_matrix_range(x, row, job.rows, 0, job.cols);
    CuMatrix from =
        cu_matrix_wrap(job.counts, job.rows, job.cols, job.cols, CUMATRIX_DOUBLE, x->device);
    TRY(cu_copy(&to, &from));
    TRY(cu_rand_skip(&advanced, (uint64_t)element_count(&to)));
  }
  *rng = advanced;
  return CUMATRIX_OK;
}

static CuStatus draw_rows(CuRand *rng, const CuMatrix *x, const Urn *urn, CuArgument trials,
                          const CuMatrix *weights) {
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  TRY(check_generator(rng, x->device));
  SplitJob job = {.without_replacement = urn->without_replacement,
                  .cols = x->cols,
                  .weights = operand_of(weights),
                  .same_trials = trials.number,
                  .most_trials = most_trials(x->type),
                  .invalid_value = invalid_value_of(x->type)};
  if (trials.matrix && trials.matrix->device == x->device)
    job.trials = broadcast(operand_of(trials.matrix), x->rows, 1);
  else if (trials.matrix)
    job.same_trials = load_element(trials.matrix->data, 0, trials.matrix->type);
  const int64_t batch =
      smaller(x->rows, divide_up(x->device == CUMATRIX_HOST ? HOST_BATCH : GPU_BATCH, x->cols));
  const size_t halves = (size_t)(smaller(batch, weights->rows) * x->cols);
  void *scratch;
  TRY(memory_allocate(
      x->device, halves * sizeof(Halves) + (size_t)(batch * x->cols) * sizeof(double), &scratch));
  job.halves = scratch;
  job.counts = (double *)(job.halves + halves);
  CuStatus status = draw_batches(rng, x, &job, batch);
  memory_release(x->device, scratch);
  return status;
}

static CuStatus check_output(const CuRand *rng, const CuMatrix *x, const Urn *urn, int64_t cols) {
  TRY(check_fill(rng, x, false));
  REQUIRE(element_bytes(x->type) >= 4, "x is %s, which is too narrow for counts",
          type_name(x->type));
  REQUIRE(cols == x->cols, "%s has %" PRId64 " entries a row but x has %" PRId64 " columns",
          urn->weights, cols, x->cols);
  REQUIRE(cols <= INT32_MAX, "x has %" PRId64 " columns; it can have at most %d", cols, INT32_MAX);
  return CUMATRIX_OK;
}

static CuStatus draw_each(CuRand *rng, const CuMatrix *x, const Urn *urn, const CuMatrix *trials,
                          const CuMatrix *weights) {
  TRY(check_matrix(weights, urn->weights));
  TRY(check_output(rng, x, urn, weights->cols));
  TRY(check_operand(x, urn->weights, weights));
  TRY(check_operand(x, urn->trials, trials));
  REQUIRE(trials->cols == 1, "%s has %" PRId64 " columns; it must have one, as a vector has",
          urn->trials, trials->cols);
  if (element_count(x) > 0)
    TRY(check_same_device(x, "x", weights, urn->weights));
  return draw_rows(rng, x, urn, (CuArgument){.matrix = trials}, weights);
}

static CuStatus check_weights(const Urn *urn, int64_t trials, const double *weights,
                              int64_t count) {
  double total = 0;
  for (int64_t i = 0; i < count; i++) {
    REQUIRE(is_valid_weight(weights[i], urn->without_replacement),
            "%s[%" PRId64 "] is %g; it must be %s and not negative", urn->weights, i, weights[i],
            urn->without_replacement ? "an integer" : "finite");
    total += weights[i];
  }
  /* The kernels add in another order, which must not overflow either. */
  REQUIRE(can_share((double)trials, total, urn->without_replacement) && total <= DBL_MAX / 2,
          "%s sum to %.17g; that must be %s", urn->weights, total,
          urn->without_replacement ? "at least nsample, and below 1e9"
                                   : "above 0, and below 8e307");
  return CUMATRIX_OK;
}

static CuStatus draw_alike(CuRand *rng, const CuMatrix *x, const Urn *urn, int64_t trials,
                           const CuVector *weights) {
  CuMatrix column;
  __attribute__((cleanup(cu_matrix_free))) CuMatrix on_host = {0};
  __attribute__((cleanup(cu_matrix_free))) CuMatrix near = {0};
  TRY(check_vector(weights, urn->weights, &column));
  TRY(check_output(rng, x, urn, weights->dim));
  REQUIRE(trials >= 0 && (double)trials <= most_trials(x->type),
          "%s is %" PRId64 "; for %s it must be from 0 to %.0f", urn->trials, trials,
          type_name(x->type), most_trials(x->type));
  if (element_count(x) > 0)
    TRY(check_generator(rng, x->device));
  TRY(cu_matrix_init_on(&on_host, 1, x->cols, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, CUMATRIX_HOST));
  TRY(cu_copy(&on_host, &column));
  TRY(check_weights(urn, trials, on_host.data, on_host.cols));
  const CuArgument number = {.number = (double)trials};
  if (x->device == CUMATRIX_HOST || element_count(x) == 0)
    return draw_rows(rng, x, urn, number, &on_host);
  TRY(cu_matrix_init_on(&near, 1, x->cols, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, x->device));
  TRY(cu_copy(&near, &on_host));
  return draw_rows(rng, x, urn, number, &near);
}

CuStatus cu_rand_multinomial(CuRand *rng, const CuMatrix *x, int64_t trials,
                             const CuVector *weights) {
  PUBLIC_CALL();
  return draw_alike(rng, x, &multinomial, trials, weights);
}

CuStatus cu_rand_multinomial_each(CuRand *rng, const CuMatrix *x, const CuMatrix *trials,
                                  const CuMatrix *weights) {
  PUBLIC_CALL();
  return draw_each(rng, x, &multinomial, trials, weights);
}

CuStatus cu_rand_multivariate_hypergeometric(CuRand *rng, const CuMatrix *x, const CuVector *colors,
                                             int64_t nsample) {
  PUBLIC_CALL();
  return draw_alike(rng, x, &hypergeometric, nsample, colors);
}

CuStatus cu_rand_multivariate_hypergeometric_each(CuRand *rng, const CuMatrix *x,
                                                  const CuMatrix *colors, const CuMatrix *nsample) {
  PUBLIC_CALL();
  return draw_each(rng, x, &hypergeometric, nsample, colors);
}
