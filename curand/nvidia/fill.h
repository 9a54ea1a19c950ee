/* A CuRand on one of cuRAND's generators. */
#ifndef CUMATRIX_CURAND_NVIDIA_FILL_H
#define CUMATRIX_CURAND_NVIDIA_FILL_H

#include "curand/nvidia/generator.h"

/* What CuRand.engine points to. */
typedef struct CuRandEngine {
  NvidiaGenerator generator;
  uint64_t position; /* cuRAND's. A skip puts the CuRand's ahead, and the next fill catches up. */
} OpenGenerator;

INTERNAL bool nvidia_serves(const CuDistribution *distribution);

/* Fills x from such a generator. The arguments have been checked. */
INTERNAL CuStatus run_nvidia_fill(CuRand *rng, const CuMatrix *x,
                                  const CuDistribution *distribution, const double *parameter);

#endif
