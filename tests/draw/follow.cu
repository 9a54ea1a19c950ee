/* Compiled with nvcc's defaults and with -use_fast_math, each under the name FOLLOW. */
#include "tests/draw/script.h"

static __global__ void follow(Script script) {
  follow_run(&script, blockIdx.x * blockDim.x + threadIdx.x);
}

extern "C" int FOLLOW(const Script *script) {
  follow<<<(unsigned)(script->count / script->run / 64 + 1), 64>>>(*script);
  return cudaDeviceSynchronize() | cudaGetLastError();
}
