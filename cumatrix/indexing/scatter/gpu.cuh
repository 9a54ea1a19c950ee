/* The parts of a scatter on the GPU. */
#ifndef CUMATRIX_INDEXING_SCATTER_GPU_CUH
#define CUMATRIX_INDEXING_SCATTER_GPU_CUH

#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/indexing/scatter/scatter.h"

/* An item's target, or -1. A bad index adds 1 to `bad_count`, unless that is NULL. */
static __device__ __forceinline__ int64_t checked_target(const Scatter &job, int64_t item,
                                                         int64_t *bad_count) {
  const int64_t target = target_of_item(&job, item);
  if (target < 0 && bad_count && is_bad_pair(&job.indexes, pair_at(&job.indexes, item)))
    atomicAdd((unsigned long long *)bad_count, 1);
  return target;
}

template <class T> static __device__ T with_sum(const Scatter &job, T old, double sum) {
  return (T)(old + job.alpha * sum);
}

/* An entry for each item that has a target; or none, if the check fails. Only the GPU knows how
   many they are. */
struct SortedEntries {
  const Entry *entries;
  const int64_t *count;
};

INTERNAL size_t sort_bytes(const Scatter *job);
INTERNAL SortedEntries queue_sort(const Scatter *job, IndexCheck check, void *scratch);

/* Copies or counts. */
INTERNAL CuStatus scatter_through_table(const Scatter *job, IndexCheck check);

INTERNAL bool is_short_list(const Scatter *job);
INTERNAL CuStatus scatter_short_list(const Scatter *job, IndexCheck check);

#endif
