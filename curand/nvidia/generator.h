/* One of cuRAND's generators. A build without CUDA refuses to make any. */
#ifndef CUMATRIX_CURAND_NVIDIA_GENERATOR_H
#define CUMATRIX_CURAND_NVIDIA_GENERATOR_H

#include "base/call.h"
#include <cumatrix/rand_engine.h>

typedef struct NvidiaGenerator {
  CuEngine kind;
  int device;
  uint64_t seed, offset;
  int64_t dimensions;
  void *handle;
  void *last_use; /* on a GPU, an event that keeps the uses of different streams in order */
} NvidiaGenerator;

typedef enum NvidiaDistribution {
  NVIDIA_UNIFORM,
  NVIDIA_NORMAL,
  NVIDIA_LOGNORMAL,
  NVIDIA_POISSON
} NvidiaDistribution;

typedef struct NvidiaDraw {
  NvidiaDistribution distribution;
  CuType type;         /* int32 for Poisson */
  double mean, stddev; /* or Poisson's rate, or a uniform's bounds */
} NvidiaDraw;

static inline bool is_sobol(CuEngine kind) {
  return kind >= CUMATRIX_SOBOL32;
}

/* Sets `handle` and `last_use` from the other fields. Call nvidia_destroy even if it fails. */
INTERNAL CuStatus nvidia_create(NvidiaGenerator *generator);
INTERNAL void nvidia_destroy(const NvidiaGenerator *generator);

INTERNAL CuStatus nvidia_set_offset(const NvidiaGenerator *generator, uint64_t offset);

/* On a GPU, call gpu_enter first. Where cuRAND needs pairs, an odd count writes one value more. */
INTERNAL CuStatus nvidia_generate(const NvidiaGenerator *generator, const NvidiaDraw *draw,
                                  void *out, int64_t count);

#endif
