/* Host kernels for the small triangles and thin products that OpenBLAS serves badly. */
#ifndef CUMATRIX_BLAS_THIN_H
#define CUMATRIX_BLAS_THIN_H

#include "cumatrix/blas/routines.h"

enum { LARGEST_SUBSTITUTION = 32 };

typedef struct ThinKernels {
  /* For an order up to LARGEST_SUBSTITUTION. */
  void (*substitute)(const Solve *solve);
  /* Gives false, having done nothing, unless the matrix is tall and narrow. */
  bool (*add_product)(const VectorProduct *product, double alpha, double beta);
} ThinKernels;

/* Only after blas_enter. */
INTERNAL const ThinKernels *thin_kernels_for(CuType type);

#endif
