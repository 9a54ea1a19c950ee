/* The kernels that pick rows or columns by index. */
#ifndef CUMATRIX_INDEXING_GATHER_H
#define CUMATRIX_INDEXING_GATHER_H

#include "base/backend.h"
#include "cumatrix/operand.h"

/* Indexes, and the number of rows or columns that they choose from. */
typedef struct IndexList {
  const int32_t *data;
  int64_t count, step, limit;
} IndexList;

SHARED_FN bool is_out_of_range(int64_t index, int64_t limit) {
  return index < -1 || index >= limit;
}

/* out(r, c) takes the element that lies indexes(r, c) * index_step beyond src(r, c), or 0 if the
   index is -1. In the direction that is indexed, src's step is 0; in the other, that of `indexes`
   is. All three have one shape. */
typedef struct GatherJob {
  Operand out, src, indexes;
  int64_t index_step;
  IndexList list; /* the same indexes, each once */
  bool adds;      /* out += alpha * the element */
  double alpha;
} GatherJob;

typedef struct GatherKernels {
  /* If any index is out of range, it sets `refused` and writes nothing. */
  CuStatus (*gather)(const GatherJob *job, bool *refused);
} GatherKernels;

DECLARE_UNIT_TABLES(GatherKernels, gather_kernels)

#endif
