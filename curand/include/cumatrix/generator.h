/* The generator, as host code and kernels see it. */
#ifndef CUMATRIX_GENERATOR_H
#define CUMATRIX_GENERATOR_H

#include <stdint.h>

/* Where a generator stands, when it keeps that in a GPU's memory. */
typedef struct CuRandGpuState {
  uint64_t seed, position;
  uint32_t stream;
  uint32_t readers; /* the library's own: the blocks of a fill that have read the state so far */
} CuRandGpuState;

/* A small value: copy it to save it, or pass it to a kernel. Each thread needs its own. */
typedef struct CuRand {
  uint64_t seed;
  uint64_t position; /* the elements drawn or skipped so far */
  uint32_t stream;
  struct CuRandEngine *engine; /* NULL unless opened on one of cuRAND's engines */
  CuRandGpuState *gpu_state;   /* NULL, or what takes the place of the first three fields */
  int gpu;                     /* the device that holds gpu_state */
} CuRand;

#endif
