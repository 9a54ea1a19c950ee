/* Where a fill starts in its generator's sequence, whether the host or a GPU keeps that. */
#ifndef CUMATRIX_CURAND_GENERATOR_H
#define CUMATRIX_CURAND_GENERATOR_H

#include "base/backend.h"
#include <cumatrix/rand.h>

typedef struct Origin {
  uint64_t seed, position;
  uint32_t stream, xoshiro;
  CuRandGpuState *gpu_state; /* if not NULL, a kernel must read the other fields from there */
} Origin;

/* In a kernel, the origin as the stream's earlier work has left it. */
SHARED_FN Origin origin_now(Origin origin) {
  const CuRandGpuState *state = origin.gpu_state;
  if (!state)
    return origin;
  return (Origin){state->seed, state->position, state->stream, state->xoshiro, origin.gpu_state};
}

static inline Origin origin_of(const CuRand *rng) {
  return (Origin){rng->seed, rng->position, rng->stream, rng->xoshiro, rng->gpu_state};
}

/* An ordinary generator, so many positions after an origin that has no gpu_state. */
static inline CuRand generator_at(Origin origin, uint64_t skipped) {
  return (CuRand){origin.seed,   origin.position + skipped, origin.stream, NULL, NULL, 0,
                  origin.xoshiro};
}

/* As backend_enter, but refuses a stream that is being captured into a graph. */
INTERNAL CuStatus fill_enter(int device, Backend *backend);

INTERNAL CuStatus enter_gpu_generator(const CuRand *rng, int device, Backend *backend,
                                      Origin *origin);

/* As backend_enter, before drawing on `device`. Only a generator kept there may be captured, and
   only such a one gives an origin with a gpu_state. */
static inline CuStatus enter_generator(const CuRand *rng, int device, Backend *backend,
                                       Origin *origin) {
  if (rng->gpu_state)
    return enter_gpu_generator(rng, device, backend, origin);
  *origin = origin_of(rng);
  return fill_enter(device, backend);
}

/* Refuses what enter_generator would, before a call of several steps has queued any. */
static inline CuStatus check_generator(const CuRand *rng, int device) {
  Backend backend;
  Origin origin;
  return enter_generator(rng, device, &backend, &origin);
}

/* Follows gpu_enter. Queues setting `state` to so many positions after `from`. */
INTERNAL CuStatus set_gpu_state(CuRandGpuState *state, Origin from, uint64_t skipped);

#endif
