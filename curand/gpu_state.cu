#include "base/gpu_runtime.h"
#include "curand/generator.h"

static __global__ void set_state(CuRandGpuState *state, Origin from, uint64_t skipped) {
  from = origin_now(from);
  state->seed = from.seed;
  state->position = from.position + skipped;
  state->stream = from.stream;
  state->xoshiro = from.xoshiro;
}

CuStatus set_gpu_state(CuRandGpuState *state, Origin from, uint64_t skipped) {
  set_state<<<1, 1, 0, gpu_stream()>>>(state, from, skipped);
  return gpu_launched();
}
