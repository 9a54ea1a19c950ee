/* The steps that the decompositions share. */
#ifndef CUMATRIX_DECOMPOSITIONS_STEPS_H
#define CUMATRIX_DECOMPOSITIONS_STEPS_H

#include "cumatrix/blas/checks.h"
#include "cumatrix/blas/temporary.h"

/* An output, which is NULL if it is not wanted, and the shape that it must have. */
typedef struct Result {
  const CuMatrix *matrix;
  const char *name;
  int64_t rows, cols;
} Result;

/* Checks the size of a, which is a real matrix, and the outputs against it and each other. */
INTERNAL CuStatus check_results(const CuMatrix *a, const Result *results, int count);

/* Refuses a capture, before any work has been added to the graph. */
INTERNAL CuStatus check_may_wait(int device);

/* Gives the largest magnitude in a, and refuses NaN and infinity. It waits for the GPU. */
INTERNAL CuStatus check_finite(const CuMatrix *a, double *largest);

/* The thin QR factorisation of a matrix whose sums of squares do not overflow. All three matrices
   are stored transposed, and `a` is destroyed. q may be NULL. It does not wait. */
INTERNAL CuStatus qr_of_columns(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a);

#endif
