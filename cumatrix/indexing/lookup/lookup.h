/* Picks single elements of a matrix. */
#ifndef CUMATRIX_INDEXING_LOOKUP_LOOKUP_H
#define CUMATRIX_INDEXING_LOOKUP_LOOKUP_H

#include "cumatrix/indexing/indexes/indexes.h"

typedef struct Lookup {
  Operand dst, src; /* dst is one row */
  Indexes indexes;
} Lookup;

/* Only bits move. `bytes`, the size of an element, should be a constant. */
INLINE_FN void look_up(const Lookup *job, int64_t i, int bytes) {
  const IndexPair at = pair_at(&job->indexes, i);
  const int64_t from = at.first * job->src.row_step + at.second, to = i * job->dst.col_step;
  const bool exists = names_element(&job->indexes, at);
  const int stand_in = exists || !is_bad_pair(&job->indexes, at) ? 0 : -1; /* as bits, -1 is NaN */
  if (bytes == 4)
    ((int32_t *)job->dst.data)[to] = exists ? ((const int32_t *)job->src.data)[from] : stand_in;
  else
    ((int64_t *)job->dst.data)[to] = exists ? ((const int64_t *)job->src.data)[from] : stand_in;
}

INTERNAL CuStatus look_up_on_gpu(const Lookup *job, IndexCheck check);

#endif
