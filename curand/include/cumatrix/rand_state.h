/* A generator's state as a short string, for checkpoints. */
#ifndef CUMATRIX_RAND_STATE_H
#define CUMATRIX_RAND_STATE_H

#include <cumatrix/rand.h>

/* Room for any state and its final NUL. */
#define CUMATRIX_RAND_STATE_BYTES 64

/* Writes "cumatrix1-SEED-STREAM-POSITION", in hexadecimal, into `size` bytes at `text`.
   On the xoshiro engine, it starts "cumatrix1-xoshiro-".
   A CuRand on one of cuRAND's generators cannot be saved. */
CUMATRIX_API CuStatus cu_rand_save(const CuRand *rng, char *text, size_t size);

/* Sets *rng as cu_rand_seed's result would. White space around the state is ignored. */
CUMATRIX_API CuStatus cu_rand_load(CuRand *rng, const char *text);

#endif
