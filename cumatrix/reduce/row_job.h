/* Work along each row, as the public calls hand it to a back end. */
#ifndef CUMATRIX_REDUCE_ROW_JOB_H
#define CUMATRIX_REDUCE_ROW_JOB_H

#include "base/backend.h"
#include "cumatrix/reduce/reduction.h"

typedef enum RowOperation { SOFTMAX, LOG_SOFTMAX, LOG_SUM_EXP, CUMSUM } RowOperation;

typedef struct RowJob {
  RowOperation operation;
  Operand src, dst; /* with a col_step of 1. dst may be src; LOG_SUM_EXP writes `totals` instead */
  Output totals;
} RowJob;

typedef struct RowKernels {
  CuStatus (*run)(const RowJob *job);
} RowKernels;

DECLARE_UNIT_TABLES(RowKernels, softmax_kernels)
DECLARE_UNIT_TABLES(RowKernels, cumsum_kernels)

#endif
