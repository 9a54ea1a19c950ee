/* The Householder reflection I - tau v v^T that maps a vector x onto its first axis. */
#ifndef CUMATRIX_DECOMPOSITIONS_KERNELS_REFLECTION_H
#define CUMATRIX_DECOMPOSITIONS_KERNELS_REFLECTION_H

#include "base/lanes/lanes.h"

/* In a sum of squares below the first, some terms may have underflowed. Once x is multiplied by the
   second, every square is normal, even that of the least subnormal number. */
#define LEAST_SAFE_SQUARES BY_PRECISION(0x1p-80F, 0x1p-900)
#define RESCALING BY_PRECISION(0x1p90F, 0x1p700)

typedef struct Reflection {
  Scalar image;  /* what the first element becomes */
  Scalar weight; /* v is weight times x, with 1 for its first element */
  Scalar tau;
} Reflection;

/* From x's first element and its sum of squares. */
LANE_FN Reflection reflection_of(Scalar head, Scalar squares) {
  Scalar norm = BY_PRECISION(copysignf, copysign)(BY_PRECISION(sqrtf, sqrt)(squares), head);
  Reflection reflection = {-norm, norm == 0 ? 0 : 1 / (head + norm),
                           norm == 0 ? 0 : (head + norm) / norm};
  return reflection;
}

#endif
