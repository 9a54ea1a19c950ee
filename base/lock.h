/* The library's mutexes. A fork takes them all first, so a child never inherits a locked one. */
#ifndef CUMATRIX_BASE_LOCK_H
#define CUMATRIX_BASE_LOCK_H

#include "base/linkage.h"

/* In locking order: a thread that holds one may take only those after it. */
typedef enum Lock {
  LOCK_SELECTION,
  LOCK_LIBRARIES,
  LOCK_GPUS,
  LOCK_GRAPHS,
  LOCK_PROFILE,
  LOCK_PINNED_BUFFERS,
  LOCK_COUNT
} Lock;

INTERNAL void lock_acquire(Lock lock);
INTERNAL void lock_release(Lock lock);

#endif
