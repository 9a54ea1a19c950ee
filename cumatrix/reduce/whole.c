/* Reductions of a whole view, to numbers on the host or to vectors on the view's device. */
#include "cumatrix/reduce/reduction.h"
#include <cumatrix/reduce.h>
#include <math.h>

/* Where a call wants its one result: in `number` if it waits, and otherwise in `vector`. */
typedef struct Result {
  const char *name;
  double *number;
  const CuVector *vector;
} Result;

#define ON_HOST(argument) ((Result){#argument, .number = (argument)})
#define ON_DEVICE(argument) ((Result){#argument, .vector = (argument)})

// NOLINTNEXTLINE(readability-non-const-parameter): the job writes to it
static void attach_number(Reduction *job, int which, double *number) {
  job->outputs[which] = (Output){number, 1, CUMATRIX_DOUBLE, 1, 0};
  job->to_host = true;
}

static CuStatus reduce_to(Result result, Reduction job, int which, const CuMatrix *x,
                          const char *x_name) {
  REQUIRE(result.number || result.vector, "%s is NULL", result.name);
  if (result.number)
    attach_number(&job, which, result.number);
  else
    TRY(attach_real(&job, which, result.vector, result.name, x, x_name));
  return run_reduction(&job, x->device);
}

static CuStatus sum(Result result, const CuMatrix *x) {
  TRY(check_matrix(x, "x"));
  return reduce_to(result, reduction_of(REDUCE_SUM, x, WHOLE), 0, x, "x");
}

CuStatus cu_sum(const CuMatrix *x, double *total) {
  PUBLIC_CALL();
  return sum(ON_HOST(total), x);
}

CuStatus cu_sum_into(const CuVector *total, const CuMatrix *x) {
  PUBLIC_CALL();
  return sum(ON_DEVICE(total), x);
}

CuStatus cu_moments(const CuMatrix *x, CuMoments *moments) {
  PUBLIC_CALL();
  TRY(check_matrix(x, "x"));
  REQUIRE_POINTER(moments);
  CuMoments found = {.count = element_count(x)};
  Reduction job = reduction_of(REDUCE_MOMENTS, x, WHOLE);
  attach_number(&job, 0, &found.mean);
  attach_number(&job, 1, &found.stddev);
  attach_number(&job, 2, &found.min);
  attach_number(&job, 3, &found.max);
  TRY(run_reduction(&job, x->device));
  *moments = found;
  return CUMATRIX_OK;
}

CuStatus cu_moments_into(const CuVector *moments, const CuMatrix *x) {
  PUBLIC_CALL();
  CuMatrix column;
  TRY(check_matrix(x, "x"));
  TRY(check_vector(moments, "moments", &column));
  REQUIRE(moments->dim == MAX_RESULTS,
          "moments has dimension %" PRId64 "; it needs 4, for the mean, stddev, min and max",
          moments->dim);
  Reduction job = reduction_of(REDUCE_MOMENTS, x, WHOLE);
  for (int i = 0; i < MAX_RESULTS; i++) {
    CuVector one = cu_vector_range(moments, i, 1);
    TRY(attach_real(&job, i, &one, "moments", x, "x"));
  }
  return run_reduction(&job, x->device);
}

/* Chan, Golub and LeVeque (1979), on standard deviations so that no square overflows. */
CuMoments cu_moments_merge(CuMoments a, CuMoments b) {
  PUBLIC_CALL();
  if (a.count == 0 && b.count == 0)
    return (CuMoments){0, NAN, NAN, NAN, NAN};
  if (a.count == 0 || b.count == 0)
    return a.count == 0 ? b : a;
  int64_t count = a.count + b.count;
  double a_fraction = (double)a.count / (double)count, b_fraction = (double)b.count / (double)count;
  double step = b.mean - a.mean;
  double mean =
      isfinite(step) ? a.mean + b_fraction * step : a_fraction * a.mean + b_fraction * b.mean;
  double within = hypot(sqrt(a_fraction) * a.stddev, sqrt(b_fraction) * b.stddev);
  double weight = sqrt(a_fraction * b_fraction);
  double between = isfinite(step) ? weight * step : weight * b.mean - weight * a.mean;
  return (CuMoments){count, mean, isnan(within) ? NAN : hypot(within, between),
                     a.min < b.min || isnan(a.min) ? a.min : b.min,
                     a.max > b.max || isnan(a.max) ? a.max : b.max};
}

static CuStatus whole_extreme_of(bool largest, const CuMatrix *x, Reduction *job) {
  TRY(check_basic_matrix(x, "x"));
  REQUIRE(element_count(x) > 0, "x is empty, so it has no %s", largest ? "maximum" : "minimum");
  *job = extreme_of(largest, x, WHOLE);
  return CUMATRIX_OK;
}

static CuStatus find_extreme(bool largest, const CuMatrix *x, double *value, int64_t *index) {
  Reduction job;
  double position;
  TRY(whole_extreme_of(largest, x, &job));
  attach_number(&job, 0, value);
  attach_number(&job, 1, &position);
  TRY(run_reduction(&job, x->device));
  if (index)
    *index = (int64_t)position;
  return CUMATRIX_OK;
}

static CuStatus extreme_into(bool largest, const CuVector *value, const CuVector *index,
                             const CuMatrix *x) {
  Reduction job;
  TRY(whole_extreme_of(largest, x, &job));
  TRY(attach_extreme(&job, value, index, x, "x"));
  return run_reduction(&job, x->device);
}

CuStatus cu_min(const CuMatrix *x, double *value, int64_t *index) {
  PUBLIC_CALL();
  return find_extreme(false, x, value, index);
}

CuStatus cu_max(const CuMatrix *x, double *value, int64_t *index) {
  PUBLIC_CALL();
  return find_extreme(true, x, value, index);
}

CuStatus cu_min_into(const CuVector *value, const CuVector *index, const CuMatrix *x) {
  PUBLIC_CALL();
  return extreme_into(false, value, index, x);
}

CuStatus cu_max_into(const CuVector *value, const CuVector *index, const CuMatrix *x) {
  PUBLIC_CALL();
  return extreme_into(true, value, index, x);
}

static CuStatus find_norm(Result result, const CuMatrix *x, double p) {
  TRY(check_basic_matrix(x, "x"));
  Reduction job;
  int which;
  TRY(norm_of(p, x, WHOLE, &job, &which));
  return reduce_to(result, job, which, x, "x");
}

CuStatus cu_norm(const CuMatrix *x, double p, double *norm) {
  PUBLIC_CALL();
  return find_norm(ON_HOST(norm), x, p);
}

CuStatus cu_norm_into(const CuVector *norm, const CuMatrix *x, double p) {
  PUBLIC_CALL();
  return find_norm(ON_DEVICE(norm), x, p);
}

CuStatus cu_frobenius_norm(const CuMatrix *x, double *norm) {
  PUBLIC_CALL();
  return cu_norm(x, 2, norm);
}

static CuStatus check_pair(Result result, const CuMatrix *a, const CuMatrix *b) {
  TRY(check_basic_matrix(a, "a"));
  TRY(check_matrix(b, "b"));
  TRY(check_same_type(a, "a", b, "b"));
  TRY(check_same_device(a, "a", b, "b"));
  if (!result.vector)
    return CUMATRIX_OK;
  CuMatrix column;
  TRY(check_vector(result.vector, result.name, &column));
  TRY(check_same_device(&column, result.name, a, "a"));
  TRY(check_apart(result.vector, result.name, a, "a"));
  return check_apart(result.vector, result.name, b, "b");
}

static CuStatus require_shapes(bool fit, const CuMatrix *a, const CuMatrix *b, const char *rule) {
  REQUIRE(fit, "a is %" PRId64 " x %" PRId64 " but b is %" PRId64 " x %" PRId64 "; %s", a->rows,
          a->cols, b->rows, b->cols, rule);
  return CUMATRIX_OK;
}

static CuStatus reduce_pair(Result result, Reducer reducer, const CuMatrix *a, const CuMatrix *b,
                            double tolerance) {
  TRY(check_pair(result, a, b));
  bool row_and_column = shapes_are_transposed(a, b) && is_line(a);
  TRY(require_shapes(shapes_match(a, b) || row_and_column, a, b, "they must have one shape"));
  REQUIRE(tolerance >= 0, "tolerance is %g; it must be 0 or more", tolerance);
  Reduction job = reduction_of(reducer, a, WHOLE);
  job.y = flattened(operand_of(b));
  job.settings.tolerance = tolerance;
  return reduce_to(result, job, 0, a, "a");
}

CuStatus cu_dot(const CuMatrix *a, const CuMatrix *b, double *dot) {
  PUBLIC_CALL();
  return reduce_pair(ON_HOST(dot), REDUCE_PRODUCTS, a, b, 0);
}

CuStatus cu_dot_into(const CuVector *dot, const CuMatrix *a, const CuMatrix *b) {
  PUBLIC_CALL();
  return reduce_pair(ON_DEVICE(dot), REDUCE_PRODUCTS, a, b, 0);
}

CuStatus cu_approx_equal(const CuMatrix *a, const CuMatrix *b, double tolerance, bool *equal) {
  PUBLIC_CALL();
  REQUIRE_POINTER(equal);
  double verdict;
  TRY(reduce_pair(ON_HOST(&verdict), REDUCE_DISTANCE, a, b, tolerance));
  *equal = verdict != 0;
  return CUMATRIX_OK;
}

CuStatus cu_approx_equal_into(const CuVector *equal, const CuMatrix *a, const CuMatrix *b,
                              double tolerance) {
  PUBLIC_CALL();
  return reduce_pair(ON_DEVICE(equal), REDUCE_DISTANCE, a, b, tolerance);
}

/* trace(a b) = trace(b a), so the diagonal that is summed can be the shorter one. */
static CuStatus trace_of_product(Result result, const CuMatrix *a, const CuMatrix *b) {
  const CuMatrix *wide = a->rows <= a->cols ? a : b, *tall = wide == a ? b : a;
  __attribute__((cleanup(cu_vector_free))) CuVector diagonal = {0};
  TRY(cu_vector_init_on(&diagonal, wide->rows, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, a->device));
  CuMatrix column = cu_vector_as_matrix(&diagonal);
  TRY(cu_add_diag_mat_mat(&diagonal, 1, wide, CUMATRIX_NO_TRANS, tall, CUMATRIX_NO_TRANS, 0));
  return sum(result, &column);
}

static CuStatus find_trace(Result result, const CuMatrix *a, const CuMatrix *b,
                           CuTranspose b_trans) {
  TRY(check_pair(result, a, b));
  TRY(check_transpose(b_trans, "b_trans"));
  if (b_trans == CUMATRIX_TRANS)
    TRY(require_shapes(shapes_match(a, b), a, b, "a b^T must be square"));
  else
    TRY(require_shapes(shapes_are_transposed(a, b), a, b, "a b must be square"));
  if (element_count(a) == 0)
    return sum(result, a);
  return b_trans == CUMATRIX_TRANS || is_line(a) ? reduce_pair(result, REDUCE_PRODUCTS, a, b, 0)
                                                 : trace_of_product(result, a, b);
}

CuStatus cu_trace_mat_mat(const CuMatrix *a, const CuMatrix *b, CuTranspose b_trans,
                          double *trace) {
  PUBLIC_CALL();
  return find_trace(ON_HOST(trace), a, b, b_trans);
}

CuStatus cu_trace_mat_mat_into(const CuVector *trace, const CuMatrix *a, const CuMatrix *b,
                               CuTranspose b_trans) {
  PUBLIC_CALL();
  return find_trace(ON_DEVICE(trace), a, b, b_trans);
}
