/* Systematic and stratified resampling (Kitagawa, 1996), as docs/resampling.md defines them.

   The weights are cut into parts. Each weight becomes an integer, in proportion to its part's
   largest, and so does each part's total, in proportion to the largest of all. Sums of integers are
   exact, so every back end may add them in its own order. */
#ifndef CUMATRIX_CURAND_ROWS_RESAMPLE_H
#define CUMATRIX_CURAND_ROWS_RESAMPLE_H

#include "base/backend.h"
#include "cumatrix/operand.h"

enum { MOST_WEIGHT_PARTS = 512, WEIGHT_TILE = 2048 /* divides a part's length */ };

typedef struct WeightParts {
  double peak[MOST_WEIGHT_PARTS]; /* infinite if the part has a bad weight */
  int64_t sum[MOST_WEIGHT_PARTS];
} WeightParts;

typedef struct Resampling {
  Operand weights; /* one row */
  Operand out;
  bool in_logs, stratified;
  int64_t count; /* of out's elements */
  int parts, part_length;
  double unit; /* the integer that a part's largest weight becomes */
  const double *uniforms;

  /* Scratch memory. */
  WeightParts *summary;
  int64_t *running_sums; /* part_length for each part, each from its own start */
} Resampling;

typedef struct ResampleKernels {
  CuStatus (*run)(const Resampling *job);
} ResampleKernels;

DECLARE_UNIT_TABLES(ResampleKernels, resample_kernels)

#endif
