/* A CuRand on one of cuRAND's generators, to reproduce a cuRAND program exactly.

   Such a generator serves cu_rand_uniform, cu_rand_gaussian, cu_rand_lognormal, cu_rand_poisson
   and cu_rand_skip, on its own device. Its values are cuRAND's, so the promises of rand.h do not
   hold for it; docs/curand.md says which do. */
#ifndef CUMATRIX_RAND_ENGINE_H
#define CUMATRIX_RAND_ENGINE_H

#include <cumatrix/rand.h>

typedef enum CuEngine {
  CUMATRIX_XORWOW,
  CUMATRIX_MRG32K3A,
  CUMATRIX_MTGP32,
  CUMATRIX_MT19937,
  CUMATRIX_PHILOX,
  CUMATRIX_SOBOL32,
  CUMATRIX_SCRAMBLED_SOBOL32,
  CUMATRIX_SOBOL64,
  CUMATRIX_SCRAMBLED_SOBOL64
} CuEngine;

/* "xorwow", "scrambled-sobol32" and so on; NULL past the last kind. */
CUMATRIX_API const char *cu_rand_engine_name(CuEngine kind);

/* Sets *rng to a new generator that fills matrices on `device`, CUMATRIX_HOST or a GPU index.
     seed        The Sobol kinds have none, and take 0.
     offset      as curandSetGeneratorOffset's. MTGP32 and MT19937 have none, and take 0.
     dimensions  The Sobol kinds give one point a row, of 1 to 20,000 columns. The others take 1.
   Copies of *rng share cuRAND's generator, so they do not save its state: once one has drawn, the
   others are refused, except of the Sobol kinds. */
CUMATRIX_API CuStatus cu_rand_open_engine(CuRand *rng, CuEngine kind, uint64_t seed,
                                          uint64_t offset, int64_t dimensions, int device);

/* Frees cuRAND's generator, which ends the life of all copies. Harmless on any other CuRand, or
   NULL. */
CUMATRIX_API void cu_rand_close_engine(CuRand *rng);

#endif
