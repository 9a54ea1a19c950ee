#include "base/gpu_runtime.h"
#include "base/shared_library.h"
#include "curand/nvidia/generator.h"
#include <curand.h>

// clang-format off
#define CURAND_FUNCTIONS(X) \
  X(curandCreateGenerator) X(curandCreateGeneratorHost) X(curandDestroyGenerator) \
  X(curandSetPseudoRandomGeneratorSeed) X(curandSetQuasiRandomGeneratorDimensions) \
  X(curandSetGeneratorOffset) X(curandSetStream) X(curandGeneratePoisson) \
  X(curandGenerateUniform) X(curandGenerateUniformDouble) \
  X(curandGenerateNormal) X(curandGenerateNormalDouble) \
  X(curandGenerateLogNormal) X(curandGenerateLogNormalDouble)
// clang-format on
NVIDIA_LIBRARY(curand, "cuRAND", CURAND_VER_MAJOR, 10, CURAND_FUNCTIONS)

static const curandRngType_t generator_types[] = {
    [CUMATRIX_XORWOW] = CURAND_RNG_PSEUDO_XORWOW,
    [CUMATRIX_MRG32K3A] = CURAND_RNG_PSEUDO_MRG32K3A,
    [CUMATRIX_MTGP32] = CURAND_RNG_PSEUDO_MTGP32,
    [CUMATRIX_MT19937] = CURAND_RNG_PSEUDO_MT19937,
    [CUMATRIX_PHILOX] = CURAND_RNG_PSEUDO_PHILOX4_32_10,
    [CUMATRIX_SOBOL32] = CURAND_RNG_QUASI_SOBOL32,
    [CUMATRIX_SCRAMBLED_SOBOL32] = CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
    [CUMATRIX_SOBOL64] = CURAND_RNG_QUASI_SOBOL64,
    [CUMATRIX_SCRAMBLED_SOBOL64] = CURAND_RNG_QUASI_SCRAMBLED_SOBOL64};

static CuStatus check_curand(curandStatus_t result, const char *action) {
  if (result == CURAND_STATUS_SUCCESS)
    return CUMATRIX_OK;
  if (result == CURAND_STATUS_ALLOCATION_FAILED)
    return FAIL(CUMATRIX_OUT_OF_MEMORY, "cuRAND has no memory to %s", action);
  return FAIL(CUMATRIX_GPU_FAILURE, "cuRAND could not %s: curandStatus_t %d", action, (int)result);
}

CuStatus nvidia_set_offset(const NvidiaGenerator *generator, uint64_t offset) {
  return check_curand(curand_api.curandSetGeneratorOffset(generator->handle, offset),
                      "set the offset");
}

CuStatus nvidia_create(NvidiaGenerator *generator) {
  TRY(load_curand());
  bool on_host = generator->device == CUMATRIX_HOST;
  if (!on_host) {
    cudaEvent_t event;
    TRY(gpu_enter(generator->device));
    TRY(gpu_check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event"));
    generator->last_use = event;
  }
  curandGenerator_t handle;
  TRY(check_curand(
      (on_host ? curand_api.curandCreateGeneratorHost
               : curand_api.curandCreateGenerator)(&handle, generator_types[generator->kind]),
      "create the generator"));
  generator->handle = handle;
  TRY(check_curand(is_sobol(generator->kind)
                       ? curand_api.curandSetQuasiRandomGeneratorDimensions(
                             handle, (unsigned)generator->dimensions)
                       : curand_api.curandSetPseudoRandomGeneratorSeed(handle, generator->seed),
                   "set up the generator"));
  return generator->offset ? nvidia_set_offset(generator, generator->offset) : CUMATRIX_OK;
}

void nvidia_destroy(const NvidiaGenerator *generator) {
  if (generator->last_use) {
    if (gpu_enter(generator->device) != CUMATRIX_OK)
      return;
    (void)cudaEventSynchronize(generator->last_use);
    (void)cudaEventDestroy(generator->last_use);
  }
  if (generator->handle)
    (void)curand_api.curandDestroyGenerator(generator->handle);
}

static curandStatus_t call_curand(curandGenerator_t handle, const NvidiaDraw *draw, void *out,
                                  size_t n) {
  bool doubles = draw->type == CUMATRIX_DOUBLE;
  double mean = draw->mean, stddev = draw->stddev;
  switch (draw->distribution) {
  case NVIDIA_UNIFORM:
    return doubles ? curand_api.curandGenerateUniformDouble(handle, out, n)
                   : curand_api.curandGenerateUniform(handle, out, n);
  case NVIDIA_NORMAL:
    return doubles ? curand_api.curandGenerateNormalDouble(handle, out, n, mean, stddev)
                   : curand_api.curandGenerateNormal(handle, out, n, (float)mean, (float)stddev);
  case NVIDIA_LOGNORMAL:
    return doubles ? curand_api.curandGenerateLogNormalDouble(handle, out, n, mean, stddev)
                   : curand_api.curandGenerateLogNormal(handle, out, n, (float)mean, (float)stddev);
  case NVIDIA_POISSON:
  default:
    return curand_api.curandGeneratePoisson(handle, out, n, mean);
  }
}

CuStatus nvidia_generate(const NvidiaGenerator *generator, const NvidiaDraw *draw, void *out,
                         int64_t count) {
  cudaEvent_t last_use = generator->last_use;
  if (last_use) {
    TRY(gpu_check(cudaStreamWaitEvent(gpu_stream(), last_use, 0), "wait for the generator"));
    TRY(check_curand(curand_api.curandSetStream(generator->handle, gpu_stream()), "set a stream"));
  }
  curandStatus_t result = call_curand(generator->handle, draw, out, (size_t)count);
  if (result == CURAND_STATUS_LENGTH_NOT_MULTIPLE && count % 2)
    result = call_curand(generator->handle, draw, out, (size_t)count + 1);
  TRY(check_curand(result, "generate"));
  return last_use ? gpu_check(cudaEventRecord(last_use, gpu_stream()), "record an event")
                  : CUMATRIX_OK;
}
