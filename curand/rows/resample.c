#include "curand/rows/resample.h"
#include "base/memory.h"
#include "curand/fill/fill.h"
#include <cumatrix/rand_joint.h>

static const ResampleKernels *const kernels[BACKEND_COUNT] = {
    EACH_BACKEND(WIDE_UNIT, resample_kernels)};

static Resampling plan_resampling(const CuMatrix *x, const CuMatrix *weights, bool in_logs,
                                  CuResampling scheme) {
  Resampling job = {flattened(operand_of(weights)), flattened(operand_of(x)), in_logs,
                    scheme == CUMATRIX_STRATIFIED, .count = element_count(x)};
  job.part_length = (int)round_up(divide_up(weights->rows, MOST_WEIGHT_PARTS), WEIGHT_TILE);
  job.parts = (int)divide_up(weights->rows, job.part_length);
  job.unit = 0x1p62;
  for (int covered = 1; covered < job.part_length; covered *= 2)
    job.unit /= 2;
  return job;
}

static CuStatus run_resampling(CuRand *rng, Resampling job, int device) {
  Backend backend;
  TRY(backend_enter(device, &backend));
  const int64_t sums = (int64_t)job.parts * job.part_length;
  const int64_t variates = job.stratified ? job.count : 1;
  void *scratch;
  TRY(memory_allocate(device, sizeof(WeightParts) + (size_t)(sums + variates) * sizeof(int64_t),
                      &scratch));
  job.summary = scratch;
  job.running_sums = (int64_t *)(job.summary + 1);
  const CuMatrix uniforms =
      cu_matrix_wrap(job.running_sums + sums, 1, variates, variates, CUMATRIX_DOUBLE, device);
  job.uniforms = uniforms.data;
  CuStatus status = cu_rand_uniform(rng, &uniforms, 0, 1);
  if (status == CUMATRIX_OK)
    status = kernels[backend]->run(&job);
  memory_release(device, scratch);
  return status;
}

static CuStatus resample(CuRand *rng, const CuMatrix *x, const CuVector *weights, bool in_logs,
                         CuResampling scheme) {
  const char *name = in_logs ? "log_weights" : "weights";
  CuMatrix column;
  TRY(check_fill(rng, x, false));
  TRY(check_index_type(x->type, "x"));
  TRY(check_vector(weights, name, &column));
  REQUIRE(scheme == CUMATRIX_SYSTEMATIC || scheme == CUMATRIX_STRATIFIED,
          "scheme is %d, which is not a CuResampling", (int)scheme);
  REQUIRE(weights->dim <= INT32_MAX, "%s has %" PRId64 " elements; it can have at most %d", name,
          weights->dim, INT32_MAX);
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  REQUIRE(weights->dim > 0, "%s is empty, so there is nothing to draw", name);
  TRY(check_same_device(x, "x", &column, name));
  REQUIRE(!views_overlap(x, &column), "x overlaps %s", name);
  TRY(check_generator(rng, x->device));
  return run_resampling(rng, plan_resampling(x, &column, in_logs, scheme), x->device);
}

CuStatus cu_rand_resample(CuRand *rng, const CuMatrix *x, const CuVector *weights,
                          CuResampling scheme) {
  PUBLIC_CALL();
  return resample(rng, x, weights, false, scheme);
}

CuStatus cu_rand_resample_log(CuRand *rng, const CuMatrix *x, const CuVector *log_weights,
                              CuResampling scheme) {
  PUBLIC_CALL();
  return resample(rng, x, log_weights, true, scheme);
}
