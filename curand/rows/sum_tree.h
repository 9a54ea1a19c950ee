/* The levels of segments.h over a batch of rows. Working by batches bounds the scratch memory. */
#ifndef CUMATRIX_CURAND_ROWS_SUM_TREE_H
#define CUMATRIX_CURAND_ROWS_SUM_TREE_H

#include "curand/rows/segments.h"

enum { MAX_LEVELS = 5 }; /* for rows of up to INT32_MAX elements, and one for their totals */

typedef struct SumTree {
  const SegmentKernels *kernels;
  int64_t batch_rows;
  int top;
  Level levels[MAX_LEVELS];
  SegmentJob job;
  void *scratch; /* on the weights' device; the caller releases it */
} SumTree;

/* For `rows` variates. The weights have a row for each, or one for all. */
INTERNAL CuStatus open_sum_tree(SumTree *tree, const CuMatrix *weights, int64_t rows,
                                Encoding encoding);

/* Builds the levels for the batch that starts at `row`, of `rows` in all, and sets job.rows. */
INTERNAL CuStatus build_levels(SumTree *tree, const CuMatrix *weights, int64_t row, int64_t rows);

/* `above` is the level that the task writes or reads besides, if it is higher than `level`. */
INTERNAL CuStatus run_on_level(SumTree *tree, SegmentTask task, int level, int above);

#endif
