/* Pinning is slow, and unpinning waits for the whole GPU, so buffers are pooled. There are as many
   as there have been calls at one time in each CUDA context. */
#include "base/gpu_runtime.h"
#include "base/lock.h"
#include "cumatrix/reduce/pinned_buffer.h"
#include <cumatrix/profile.h>
#include <string.h>

enum { PENDING_BYTE = 0xfe, MOST_IDLE = 1024 };
static const uint64_t PENDING = UINT64_MAX / 0xff * PENDING_BYTE;
static const double LONGEST_POLL = 500e-6; /* seconds */

/* A buffer is unmapped when its context ends, so the search must not look inside one. */
static struct {
  uint64_t context;
  PinnedBuffer *buffer;
} idle[MOST_IDLE];
static int idle_count;

static PinnedBuffer *take_idle(uint64_t context) {
  PinnedBuffer *found = NULL;
  lock_acquire(LOCK_PINNED_BUFFERS);
  for (int i = idle_count - 1; i >= 0 && !found; i--) {
    if (idle[i].context == context) {
      found = idle[i].buffer;
      idle[i] = idle[--idle_count];
    }
  }
  lock_release(LOCK_PINNED_BUFFERS);
  return found;
}

CuStatus pinned_buffer_acquire(PinnedBuffer **buffer) {
  uint64_t context;
  TRY(gpu_context_id(&context));
  *buffer = take_idle(context);
  if (!*buffer)
    TRY(gpu_check(cudaHostAlloc((void **)buffer, sizeof **buffer, cudaHostAllocMapped),
                  "pin host memory for a result"));
  (*buffer)->context = context;
  return CUMATRIX_OK;
}

void pinned_buffer_release(PinnedBuffer *buffer) {
  lock_acquire(LOCK_PINNED_BUFFERS);
  bool kept = idle_count < MOST_IDLE;
  if (kept) {
    idle[idle_count].context = buffer->context;
    idle[idle_count++].buffer = buffer;
  }
  lock_release(LOCK_PINNED_BUFFERS);
  if (!kept && cudaFreeHost(buffer) != cudaSuccess)
    cudaGetLastError();
}

void pinned_buffer_mark_pending(PinnedBuffer *buffer, int64_t count) {
  memset(buffer->values, PENDING_BYTE, (size_t)count * sizeof(double));
}

/* The values arrive microseconds before CUDA reports the kernel's end, so they are polled. After a
   while an ordinary wait takes over, which covers a failed kernel and a result equal to PENDING. */
CuStatus pinned_buffer_wait(const PinnedBuffer *buffer, int64_t count) {
  double give_up = cu_profile_clock() + LONGEST_POLL;
  for (int64_t i = 0; i < count; i++)
    while (__atomic_load_n((const uint64_t *)&buffer->values[i], __ATOMIC_ACQUIRE) == PENDING)
      if (cu_profile_clock() > give_up)
        return gpu_wait();
  return CUMATRIX_OK;
}
