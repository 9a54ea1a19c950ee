/* Pinned host memory, which a kernel can write its results to. */
#ifndef CUMATRIX_REDUCE_PINNED_BUFFER_H
#define CUMATRIX_REDUCE_PINNED_BUFFER_H

#include "cumatrix/reduce/reduction.h"

typedef struct PinnedBuffer {
  double values[MAX_FIELDS * MOST_WHOLE_PARTS];
  uint64_t context;
} PinnedBuffer;

/* Each caller gets its own. Release it only when no kernel can still write to it. */
INTERNAL CuStatus pinned_buffer_acquire(PinnedBuffer **buffer);
INTERNAL void pinned_buffer_release(PinnedBuffer *buffer);

/* Marks the first `count` values as pending, before the launch; then waits for them all. */
INTERNAL void pinned_buffer_mark_pending(PinnedBuffer *buffer, int64_t count);
INTERNAL CuStatus pinned_buffer_wait(const PinnedBuffer *buffer, int64_t count);

#endif
