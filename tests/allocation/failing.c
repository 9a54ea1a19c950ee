#include "tests/allocation/failing.h"
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_LIVE = 1024 };

static _Thread_local int grants_left, refusals_left;
static _Thread_local bool any_refused;

static const void *live[MOST_LIVE];
static int live_count;
static pthread_mutex_t live_mutex = PTHREAD_MUTEX_INITIALIZER;

void refuse_allocations(int granted, int refused) {
  grants_left = granted;
  refusals_left = refused;
  any_refused = false;
}

bool stop_refusing(void) {
  refusals_left = 0;
  return any_refused;
}

bool allocation_is_refused(void) {
  if (refusals_left == 0 || grants_left-- > 0)
    return false;
  refusals_left--;
  any_refused = true;
  return true;
}

void note_allocated(const void *thing) {
  pthread_mutex_lock(&live_mutex);
  if (live_count == MOST_LIVE)
    abort();
  live[live_count++] = thing;
  pthread_mutex_unlock(&live_mutex);
}

/* CUDA's runtime, which is linked in too, frees things that we never saw. */
void note_freed(const void *thing) {
  pthread_mutex_lock(&live_mutex);
  for (int i = 0; i < live_count; i++)
    if (live[i] == thing)
      live[i] = live[--live_count];
  pthread_mutex_unlock(&live_mutex);
}

int live_allocations(void) {
#if HAVE_CUDA
  free_idle_pinned_buffers();
#endif
  return live_count;
}

DIVERT(int, posix_memalign)(void **memory, size_t alignment, size_t bytes) {
  int error = allocation_is_refused() ? ENOMEM : REAL(posix_memalign)(memory, alignment, bytes);
  if (!error)
    note_allocated(*memory);
  return error;
}

DIVERT(void, free)(void *memory) {
  note_freed(memory);
  REAL(free)(memory);
}
