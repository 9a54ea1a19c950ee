/* What each back end supplies for pairwise distances. */
#ifndef CUMATRIX_PAIRWISE_KERNELS_H
#define CUMATRIX_PAIRWISE_KERNELS_H

#include "base/backend.h"
#include "cumatrix/operand.h"
#include <cumatrix/pairwise.h>

/* out(i, j) = the distance from row i of a to row j of b. Neither is empty, and both have a
   col_step of 1. One of out's steps is 1. The lanes run over b's rows. */
typedef struct Pairs {
  Operand a, b, out;
  CuMetric metric;
} Pairs;

/* For each of `count` rows, the distance to a neighbour and that neighbour's index. */
typedef struct Neighbours {
  void *distances;
  int32_t *indices;
  int64_t count;
} Neighbours;

typedef struct PairwiseKernels {
  CuStatus (*measure)(const Pairs *pairs);
  /* Updates `best` with `found`, whose indices count from `first`. If that is 0, best is unset. */
  CuStatus (*keep_nearer)(Neighbours best, Neighbours found, int32_t first);
} PairwiseKernels;

DECLARE_UNIT_TABLES(PairwiseKernels, pairwise_kernels)

/* As backend_enter, for m's device and type. */
INTERNAL CuStatus pairwise_enter(const CuMatrix *m, const PairwiseKernels **kernels);

INTERNAL CuStatus check_pairwise_inputs(const CuMatrix *a, const CuMatrix *b, CuMetric metric);

#endif
