/* Words from cuRAND's own Philox: curand_init(seed, stream, position), then curand(). */
#ifndef CUMATRIX_TESTS_NVIDIA_CURAND_WORDS_H
#define CUMATRIX_TESTS_NVIDIA_CURAND_WORDS_H

#include "base/linkage.h"
#include <cumatrix/rand.h>

/* `words` is one int32 row, on either device. Returns whether all went well. */
INTERNAL bool curand_words(CuRand start, CuMatrix words);

#endif
