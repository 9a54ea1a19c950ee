/* What a host thread computes ahead of its draws, with the vector code.

   Draws that repeat their parameters are served from a run of values, which a fill makes. The
   others run the sampler on one lane, from a run of first attempts. Neither kind of run is computed
   until enough draws have fallen near each other, so scattered draws do no wasted work. The cache
   belongs to the thread and not to a CuDraw, so that short-lived CuDraws share it. */
#ifndef CUMATRIX_CURAND_DRAW_CACHE_H
#define CUMATRIX_CURAND_DRAW_CACHE_H

#include "base/backend.h"
#include <cumatrix/draw.h>
#include <math.h>
#include <string.h>

#include "curand/draw/cursor.h"

enum { RUN_GROUPS = 32, ATTEMPT_RUNS = 32 };

/* The first attempts of RUN_GROUPS groups, from a multiple of that. */
typedef struct AttemptRun {
  uint64_t seed, first_group;
  uint32_t stream, xoshiro, kind;
  uint32_t uses;
  bool computed;
  union {
    uint32_t rows_32[SAVED_ROWS][RUN_GROUPS];
    uint64_t rows_64[SAVED_ROWS][RUN_GROUPS];
  };
} AttemptRun;

#define ROWS_OF(run) BY_PRECISION((run)->rows_32, (run)->rows_64)

/* Where one draw is. */
typedef struct Source {
  uint64_t seed, position;
  uint32_t stream, xoshiro;
  AttemptRun *runs; /* ATTEMPT_RUNS of them, or NULL */
} Source;

typedef Outcome DrawFunction(Source *source, const double *parameter, uint64_t *bits);

typedef struct DrawKernels {
  DrawFunction *const (*draw)[2]; /* by distribution, and by whether it is for a float */
  int32_t (*draw_int32)(Source *source, const CuAliasTable *table);
  void (*split)(CuDraw *d);
} DrawKernels;

DECLARE_UNIT_TABLES(DrawKernels, draw_kernels)

struct SamplerShape;
typedef void ComputeAttempts(AttemptRun *run, const struct SamplerShape *shape);

#endif
