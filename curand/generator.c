#include "curand/generator.h"
#include "base/gpu_graph.h"
#include "base/memory.h"
#include <cumatrix/rand_graph.h>

CuRand cu_rand_stream(uint64_t seed, uint32_t stream) {
  return (CuRand){.seed = seed, .stream = stream};
}

CuRand cu_rand_xoshiro(uint64_t seed, uint32_t stream) {
  return (CuRand){.seed = seed, .stream = stream, .xoshiro = 1};
}

CuRand cu_rand_seed(uint64_t seed) {
  return cu_rand_stream(seed, 0);
}

CuStatus fill_enter(int device, Backend *backend) {
  TRY(backend_enter(device, backend));
  if (*backend != BACKEND_CUDA)
    return CUMATRIX_OK;
  return gpu_refuse_capture(
      "each replay would repeat the same random numbers; "
      "cu_rand_init_on (in Python, capturable=True) makes a generator that can be captured");
}

/* The generator's origin, for work on `device`. */
static CuStatus find_origin(const CuRand *rng, int device, Origin *origin) {
  *origin = origin_of(rng);
  if (!rng->gpu_state)
    return CUMATRIX_OK;
  TRY(gpu_enter(rng->gpu));
  if (rng->gpu == device)
    return gpu_keep_for_graph(rng->gpu_state);
  CuRandGpuState state;
  TRY(gpu_check_may_wait());
  TRY(gpu_copy(&state, rng->gpu_state, sizeof state));
  TRY(gpu_wait());
  *origin = (Origin){state.seed, state.position, state.stream, state.xoshiro, NULL};
  return CUMATRIX_OK;
}

CuStatus enter_gpu_generator(const CuRand *rng, int device, Backend *backend, Origin *origin) {
  TRY(find_origin(rng, device, origin));
  return origin->gpu_state ? backend_enter(device, backend) : fill_enter(device, backend);
}

/* Puts `to` so many positions after `from`. */
static CuStatus set_generator(CuRand *to, const CuRand *from, uint64_t skipped) {
  Origin origin, target;
  TRY(find_origin(from, to->gpu_state ? to->gpu : CUMATRIX_HOST, &origin));
  if (!to->gpu_state) {
    *to = generator_at(origin, skipped);
    return CUMATRIX_OK;
  }
  TRY(find_origin(to, to->gpu, &target));
#if HAVE_CUDA
  TRY(set_gpu_state(target.gpu_state, origin, skipped));
#endif
  return CUMATRIX_OK;
}

CuStatus cu_rand_skip(CuRand *rng, uint64_t elements) {
  if (rng && !rng->gpu_state) {
    rng->position += elements;
    return CUMATRIX_OK;
  }
  PUBLIC_CALL();
  REQUIRE_POINTER(rng);
  return set_generator(rng, rng, elements);
}

CuStatus cu_rand_copy(CuRand *to, const CuRand *from) {
  PUBLIC_CALL();
  REQUIRE_POINTER(to);
  REQUIRE_POINTER(from);
  if (to->engine || from->engine)
    return FAIL(CUMATRIX_UNSUPPORTED, "the state of a cuRAND generator cannot be copied");
  return set_generator(to, from, 0);
}

CuStatus cu_rand_init_on(CuRand *rng, const CuRand *from, int device) {
  PUBLIC_CALL();
  REQUIRE_POINTER(rng);
  REQUIRE(device != CUMATRIX_HOST, "device is the host, where an ordinary generator serves");
  CuRand start = {0};
  TRY(cu_rand_copy(&start, from));
  TRY(gpu_enter(device));
  const CuRandGpuState state = {start.seed, start.position, start.stream, start.xoshiro, 0};
  void *memory;
  TRY(gpu_upload_at_once(&state, sizeof state, &memory));
  *rng = (CuRand){.gpu_state = memory, .gpu = device};
  return CUMATRIX_OK;
}

void cu_rand_free(CuRand *rng) {
  PUBLIC_CALL();
  if (!rng || !rng->gpu_state)
    return;
  release_after_graphs(rng->gpu, rng->gpu_state);
  *rng = (CuRand){0};
}
