/* A nested uniform scramble (Owen, 1995) by hashing, after Laine and Karras (2011) and Burley
   (2020), on the digits of directions.h. No step lets a digit depend on a later one, so each maps
   binary intervals onto binary intervals, and nets stay nets. docs/sobol.md defines it. */
#ifndef CUMATRIX_CURAND_SOBOL_KERNELS_SCRAMBLE_H
#define CUMATRIX_CURAND_SOBOL_KERNELS_SCRAMBLE_H

#include "curand/sobol/kernels/bits.h"

/* The finalizer of Appleby's MurmurHash3. */
LANE_FN Uint32s avalanche(Uint32s x) {
  x = (x ^ x >> 16) * 0x85ebca6bU;
  x = (x ^ x >> 13) * 0xc2b2ae35U;
  return x ^ x >> 16;
}

typedef struct Scramble {
  Uint32s factor[2], addend[2];
} Scramble;

/* A Philox block for each dimension would cost more than all the rest of a single point. */
LANE_FN Scramble scramble_of(const uint32_t key[4], Uint32s dimension) {
  const Uint32s offset = dimension * 0x9e3779b9U;
  const Scramble scramble = {{avalanche(key[0] + offset) | 1, avalanche(key[2] + offset) | 1},
                             {avalanche(key[1] + offset), avalanche(key[3] + offset)}};
  return scramble;
}

/* One random odd factor and addend already give any two points the joint law that Owen's scramble
   gives them, and so its variance. The other steps make an integral's error Gaussian, as his is.
   With one fewer, its kurtosis passes 4 at 2^14 points.

   `later` gives the digits from the 33rd on. The second addend makes it independent of the rest. */
LANE_FN Uint32s scrambled_digits(const Scramble *scramble, Uint32s x, Uint32s *later) {
  x = x * scramble->factor[0] + scramble->addend[0];
  *later = x ^ x * 0x6a09e666U;
  x = *later * scramble->factor[1] + scramble->addend[1];
  x ^= x * 0xbb67ae86U;
  return x ^ x * 0x3c6ef372U;
}

#endif
