/* The CUDA runtime as the rest of the library sees it. A build without CUDA refuses every GPU. */
#ifndef CUMATRIX_BASE_GPU_H
#define CUMATRIX_BASE_GPU_H

#include "base/call.h"
#include <cumatrix/device.h>
#include <stddef.h>

enum { MAX_GPUS = 64 };

/* Fails, with the cause, if there are none. */
INTERNAL CuStatus gpu_count(int *count);

/* Makes `device` current until the public call ends, opening it if this is its first use. */
INTERNAL CuStatus gpu_enter(int device);
INTERNAL void gpu_leave(const Call *call);

/* Whether another process holds `device` in exclusive mode. */
INTERNAL bool gpu_is_busy(int device);

/* Whether this process has used `device`. */
INTERNAL bool gpu_is_open(int device);

INTERNAL CuStatus gpu_describe(int device, CuDeviceInfo *info);

/* Frees memory that any stream may still use, even one since destroyed. It waits for the GPU. */
INTERNAL void gpu_release_after_all_streams(int device, void *memory);

/* The rest act on the current GPU and the thread's stream, so call gpu_enter first. */

INTERNAL int gpu_current(void);
INTERNAL int gpu_multiprocessors(void);
INTERNAL CuStatus gpu_wait(void);
INTERNAL CuStatus gpu_wait_for_all_streams(void);

/* Whether the stream is being captured into a graph. */
INTERNAL bool gpu_is_capturing(void);

/* Fails if it is; `why` completes the message. */
INTERNAL CuStatus gpu_refuse_capture(const char *why);

static inline CuStatus gpu_check_may_wait(void) {
  return gpu_refuse_capture("this call must wait for the GPU");
}

/* Identifies the stream; unlike a handle, an id is never used again. */
INTERNAL CuStatus gpu_stream_id(uint64_t *id);

/* Likewise for the CUDA context. Pinned memory and cuBLAS's handles end with theirs, which the
   caller may reset or destroy between our calls. */
INTERNAL CuStatus gpu_context_id(uint64_t *id);

INTERNAL CuStatus gpu_allocate(size_t bytes, void **memory);
INTERNAL void gpu_release(void *memory);
INTERNAL CuStatus gpu_trim(void);
INTERNAL CuStatus gpu_set_bytes(void *memory, int byte, size_t bytes);

/* Queues a copy between any two devices. Call gpu_wait before reading a host destination. */
INTERNAL CuStatus gpu_copy(void *to, const void *from, size_t bytes);

#endif
