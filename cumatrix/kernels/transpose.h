/* Transposes on the host, a square of LANES x LANES elements at a time. */
#ifndef CUMATRIX_KERNELS_TRANSPOSE_H
#define CUMATRIX_KERNELS_TRANSPOSE_H

#include "base/lanes/lanes.h"

/* Interleaving a square's upper rows with its lower ones, log2(LANES) times, transposes it. */
LANE_FN void transpose_square(Real square[LANES]) {
  UNROLL
  for (int round = 0; round < __builtin_ctz(LANES); round++) {
    Real zipped[LANES];
    UNROLL
    for (int i = 0; i + 1 < LANES; i += 2)
      zip(square[i / 2], square[(i + LANES) / 2], &zipped[i], &zipped[i + 1]);
    UNROLL
    for (int i = 0; i + 1 < LANES; i += 2) {
      square[i] = zipped[i];
      square[i + 1] = zipped[i + 1];
    }
  }
}

#endif
