/* Generators that keep their state on a GPU, so that CUDA graphs can capture their fills.

   Each replay gives what the next plain call would. Such a generator's struct is a handle: copies
   of it share one state, and its seed, position and stream fields are not used. */
#ifndef CUMATRIX_RAND_GRAPH_H
#define CUMATRIX_RAND_GRAPH_H

#include <cumatrix/rand.h>

/* Makes a generator on that GPU, which starts where `from` stands. */
CUMATRIX_API CuStatus cu_rand_init_on(CuRand *rng, const CuRand *from, int device);

/* Graphs that fill from it or skip it keep its state. Harmless on an ordinary generator or NULL. */
CUMATRIX_API void cu_rand_free(CuRand *rng);

/* Gives `to` the state of `from`, engine included; each stays where it is kept. Reading a GPU's
   state from elsewhere waits for the stream. Any other copy is queued, and can be captured. */
CUMATRIX_API CuStatus cu_rand_copy(CuRand *to, const CuRand *from);

#endif
