/* The parts of a scatter on the GPU. */
#ifndef CUMATRIX_INDEXING_SCATTER_GPU_CUH
#define CUMATRIX_INDEXING_SCATTER_GPU_CUH

#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/indexing/scatter/scatter.h"

/* An entry for each item that has a target; or none, if the check fails. Only the GPU knows how
   many they are. */
struct SortedEntries {
  const Entry *entries;
  const int64_t *count;
};

INTERNAL size_t sort_bytes(const Scatter *job);
INTERNAL SortedEntries queue_sort(const Scatter *job, IndexCheck check, void *scratch);

/* Counts with a counter for every target. */
INTERNAL CuStatus count_on_gpu(const Scatter *job, IndexCheck check);

#endif
