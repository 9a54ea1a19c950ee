/* Reductions of a whole view to numbers on the host. */
#include "cumatrix/reduce/reduction.h"
#include <cumatrix/reduce.h>
#include <math.h>

static Output output_to(double *result) {
  return (Output){result, 1, CUMATRIX_DOUBLE, 1, 0};
}

CuStatus cu_sum(const CuMatrix *x, double *total) {
  PUBLIC_CALL();
  TRY(check_matrix(x, "x"));
  REQUIRE_POINTER(total);
  Reduction job = reduction_of(REDUCE_SUM, x, WHOLE);
  job.outputs[0] = output_to(total);
  return run_reduction(&job, x->device);
}

CuStatus cu_moments(const CuMatrix *x, CuMoments *moments) {
  PUBLIC_CALL();
  TRY(check_matrix(x, "x"));
  REQUIRE_POINTER(moments);
  CuMoments found = {.count = element_count(x)};
  Reduction job = reduction_of(REDUCE_MOMENTS, x, WHOLE);
  job.outputs[0] = output_to(&found.mean);
  job.outputs[1] = output_to(&found.stddev);
  job.outputs[2] = output_to(&found.min);
  job.outputs[3] = output_to(&found.max);
  TRY(run_reduction(&job, x->device));
  *moments = found;
  return CUMATRIX_OK;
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

static CuStatus find_extreme(bool largest, const CuMatrix *x, double *value, int64_t *index) {
  TRY(check_basic_matrix(x, "x"));
  REQUIRE(element_count(x) > 0, "x is empty, so it has no %s", largest ? "maximum" : "minimum");
  double position;
  Reduction job = extreme_of(largest, x, WHOLE);
  job.outputs[0] = output_to(value);
  job.outputs[1] = output_to(&position);
  TRY(run_reduction(&job, x->device));
  if (index)
    *index = (int64_t)position;
  return CUMATRIX_OK;
}

CuStatus cu_min(const CuMatrix *x, double *value, int64_t *index) {
  PUBLIC_CALL();
  return find_extreme(false, x, value, index);
}

CuStatus cu_max(const CuMatrix *x, double *value, int64_t *index) {
  PUBLIC_CALL();
  return find_extreme(true, x, value, index);
}

CuStatus cu_norm(const CuMatrix *x, double p, double *norm) {
  PUBLIC_CALL();
  TRY(check_basic_matrix(x, "x"));
  REQUIRE_POINTER(norm);
  Reduction job;
  int result;
  TRY(norm_of(p, x, WHOLE, &job, &result));
  job.outputs[result] = output_to(norm);
  return run_reduction(&job, x->device);
}

CuStatus cu_frobenius_norm(const CuMatrix *x, double *norm) {
  PUBLIC_CALL();
  return cu_norm(x, 2, norm);
}

static CuStatus check_pair(const CuMatrix *a, const CuMatrix *b) {
  TRY(check_basic_matrix(a, "a"));
  TRY(check_matrix(b, "b"));
  TRY(check_same_type(a, "a", b, "b"));
  return check_same_device(a, "a", b, "b");
}

static CuStatus require_shapes(bool fit, const CuMatrix *a, const CuMatrix *b, const char *rule) {
  REQUIRE(fit, "a is %" PRId64 " x %" PRId64 " but b is %" PRId64 " x %" PRId64 "; %s", a->rows,
          a->cols, b->rows, b->cols, rule);
  return CUMATRIX_OK;
}

static CuStatus reduction_of_pair(Reducer reducer, const CuMatrix *a, const CuMatrix *b,
                                  Reduction *job) {
  TRY(check_pair(a, b));
  bool row_and_column = shapes_are_transposed(a, b) && is_line(a);
  TRY(require_shapes(shapes_match(a, b) || row_and_column, a, b, "they must have one shape"));
  *job = reduction_of(reducer, a, WHOLE);
  job->y = flattened(operand_of(b));
  return CUMATRIX_OK;
}

CuStatus cu_dot(const CuMatrix *a, const CuMatrix *b, double *dot) {
  PUBLIC_CALL();
  Reduction job;
  TRY(reduction_of_pair(REDUCE_PRODUCTS, a, b, &job));
  REQUIRE_POINTER(dot);
  job.outputs[0] = output_to(dot);
  return run_reduction(&job, a->device);
}

CuStatus cu_approx_equal(const CuMatrix *a, const CuMatrix *b, double tolerance, bool *equal) {
  PUBLIC_CALL();
  Reduction job;
  TRY(reduction_of_pair(REDUCE_DISTANCE, a, b, &job));
  REQUIRE(tolerance >= 0, "tolerance is %g; it must be 0 or more", tolerance);
  REQUIRE_POINTER(equal);
  double distance, distance_scale, size, size_scale; /* either norm may overflow if unscaled */
  job.outputs[0] = output_to(&distance);
  job.outputs[1] = output_to(&distance_scale);
  job.outputs[2] = output_to(&size);
  job.outputs[3] = output_to(&size_scale);
  TRY(run_reduction(&job, a->device));
  double limit = ldexp(tolerance * size, ilogb(distance_scale) - ilogb(size_scale));
  *equal = distance == 0 || (isfinite(distance) && isfinite(size) && distance <= limit);
  return CUMATRIX_OK;
}

/* trace(a b) = trace(b a), so the diagonal that is summed can be the shorter one. */
static CuStatus trace_of_product(const CuMatrix *a, const CuMatrix *b, double *trace) {
  const CuMatrix *wide = a->rows <= a->cols ? a : b, *tall = wide == a ? b : a;
  __attribute__((cleanup(cu_vector_free))) CuVector diagonal = {0};
  TRY(cu_vector_init_on(&diagonal, wide->rows, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, a->device));
  CuMatrix column = cu_vector_as_matrix(&diagonal);
  TRY(cu_add_diag_mat_mat(&diagonal, 1, wide, CUMATRIX_NO_TRANS, tall, CUMATRIX_NO_TRANS, 0));
  return cu_sum(&column, trace);
}

CuStatus cu_trace_mat_mat(const CuMatrix *a, const CuMatrix *b, CuTranspose b_trans,
                          double *trace) {
  PUBLIC_CALL();
  TRY(check_pair(a, b));
  TRY(check_transpose(b_trans, "b_trans"));
  REQUIRE_POINTER(trace);
  if (b_trans == CUMATRIX_TRANS) {
    TRY(require_shapes(shapes_match(a, b), a, b, "a b^T must be square"));
    return cu_dot(a, b, trace);
  }
  TRY(require_shapes(shapes_are_transposed(a, b), a, b, "a b must be square"));
  if (element_count(a) == 0)
    return cu_sum(a, trace);
  return is_line(a) ? cu_dot(a, b, trace) : trace_of_product(a, b, trace);
}
