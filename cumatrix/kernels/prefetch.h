/* Software prefetching on the host. */
#ifndef CUMATRIX_KERNELS_PREFETCH_H
#define CUMATRIX_KERNELS_PREFETCH_H

#include "base/memory.h"
#include <stdint.h>

enum { PREFETCH_BYTES = 1536 };

/* The address may lie outside the matrix, where no pointer may point. */
static inline void prefetch(const void *data, int64_t bytes_ahead) {
  uintptr_t address = (uintptr_t)data + (uintptr_t)bytes_ahead;
  __builtin_prefetch((const void *)address); // NOLINT(performance-no-int-to-ptr)
}

#endif
