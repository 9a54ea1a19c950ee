/* Finds the targets of a scatter's items on the host, and sorts the items by them. */
#ifndef CUMATRIX_INDEXING_SCATTER_HOST_TARGETS_H
#define CUMATRIX_INDEXING_SCATTER_HOST_TARGETS_H

#include "cumatrix/indexing/scatter/scatter.h"

enum { BATCH = 256 };

/* The targets of up to BATCH items from `first` on. Returns how many. */
INTERNAL int find_targets(const Scatter *job, int64_t first, int64_t *targets);

/* An entry for each item that has a target, with each target's in one run, in order. The first
   `lone` are known to be runs of one. Release `memory` afterwards. */
typedef struct SortedItems {
  const Entry *entries;
  int64_t lone, count;
  void *memory;
} SortedItems;

INTERNAL CuStatus sort_items(const Scatter *job, SortedItems *sorted);

#endif
