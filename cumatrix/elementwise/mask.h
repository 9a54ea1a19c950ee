/* The kernels of comparisons and selection. They mix types, so they are not formulas of map.h. */
#ifndef CUMATRIX_ELEMENTWISE_MASK_H
#define CUMATRIX_ELEMENTWISE_MASK_H

#include "cumatrix/elementwise/map.h"

/* With the operands exchanged, or the result negated, these give all six comparisons. */
typedef enum Relation { RELATION_LESS, RELATION_LESS_EQUAL, RELATION_EQUAL } Relation;

/* A comparison has the inputs a and b, and a selection also the mask. */
enum { INPUT_A, INPUT_B, INPUT_MASK };

typedef struct MaskJob {
  MapJob operands;          /* its formula and scalars are not used */
  bool on_host[MAX_INPUTS]; /* if so on a GPU, the input is a single number */
  Relation relation;
  bool negated;
} MaskJob;

/* Masks are read and written as unsigned integers of their size. These are the bits of 1. */
SHARED_FN uint64_t bits_of_true(CuType type) {
  return type == CUMATRIX_FLOAT ? 0x3f800000 : type == CUMATRIX_DOUBLE ? 0x3ff0000000000000 : 1;
}

/* An element is not 0 if it has any of these bits; they leave out the sign of -0. */
SHARED_FN uint64_t nonzero_bits(CuType type) {
  return type == CUMATRIX_FLOAT ? INT32_MAX : type == CUMATRIX_DOUBLE ? INT64_MAX : UINT64_MAX;
}

// clang-format off
#define EACH_COMPARED_TYPE(X) \
  X(CUMATRIX_FLOAT, float) X(CUMATRIX_DOUBLE, double) X(CUMATRIX_INT32, int32_t) X(CUMATRIX_INT64, int64_t) X(CUMATRIX_UINT8, uint8_t)
#define EACH_MASK_SIZE(X) X(uint8_t) X(uint32_t) X(uint64_t)
// clang-format on

typedef struct MaskKernels {
  CuStatus (*compare)(const MaskJob *job);
  CuStatus (*select)(const MaskJob *job);
} MaskKernels;

DECLARE_UNIT_TABLES(MaskKernels, mask_kernels)

#endif
