/* The kernels that pick rows or columns by index. */
#ifndef CUMATRIX_INDEXING_GATHER_H
#define CUMATRIX_INDEXING_GATHER_H

#include "base/backend.h"
#include "cumatrix/indexing/indexes/indexes.h"

/* out(r, c) takes the element that lies indexes(r, c) * index_step beyond src(r, c), or 0 if the
   index is -1, or NaN if it is bad. In the direction that is indexed, src's step is 0; in the
   other, that of `indexes` is. All three have one shape. */
typedef struct GatherJob {
  Operand out, src, indexes;
  int64_t index_step;
  IndexList list; /* the same indexes, each once */
  bool adds;      /* out += alpha * the element */
  double alpha;
} GatherJob;

typedef struct GatherKernels {
  CuStatus (*gather)(const GatherJob *job, IndexCheck check);
} GatherKernels;

DECLARE_UNIT_TABLES(GatherKernels, gather_kernels)

#endif
