/* A fill of Sobol points, as its kernels see it. */
#ifndef CUMATRIX_CURAND_SOBOL_JOB_H
#define CUMATRIX_CURAND_SOBOL_JOB_H

#include "base/backend.h"
#include "cumatrix/operand.h"

typedef struct SobolJob {
  Operand out;                /* not empty */
  const uint32_t *directions; /* on out's device */
  uint32_t first;             /* the point in row 0 */
  uint32_t key[4];            /* of the scramble, for all dimensions */
  float most;                 /* the largest uniform that stays below 1 as a float or a half */
  bool scrambled, gaussian;
} SobolJob;

typedef struct SobolKernels {
  CuStatus (*fill)(const SobolJob *job);
} SobolKernels;

DECLARE_UNIT_TABLES(SobolKernels, sobol_kernels)

#endif
