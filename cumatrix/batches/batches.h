/* Cholesky factors and triangular solves of a batch. A job names the first matrix of each batch. */
#ifndef CUMATRIX_BATCHES_BATCHES_H
#define CUMATRIX_BATCHES_BATCHES_H

#include "base/backend.h"
#include "cumatrix/operand.h"

/* Each column of x becomes triangle^-1 times itself. The steps go from one matrix to the next. */
typedef struct Substitutions {
  Operand x, triangle;
  bool is_lower;
  int64_t x_step, triangle_step, count;
} Substitutions;

typedef struct BatchKernels {
  CuStatus (*factor)(const CuMatrix *first, int64_t count);
  /* After BlasRoutines.factor_batch, zeroes each upper triangle, and fills failures with NaN. */
  CuStatus (*finish_factors)(const CuMatrix *first, int64_t count, const int *infos);
  CuStatus (*substitute)(const Substitutions *job);
} BatchKernels;

DECLARE_UNIT_TABLES(BatchKernels, batch_kernels)

#endif
