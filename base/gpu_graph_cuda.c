/* Each graph holds a CUDA user object for the memory that it keeps. An object's destructor may not
   call CUDA, so it only counts down, and a later call releases the memory. */
#include "base/gpu_graph.h"
#include "base/gpu_runtime.h"
#include "base/lock.h"
#include "base/memory.h"
#include <stdatomic.h>

typedef struct Kept {
  struct Kept *next;
  const void *memory;
  int device;
  bool released; /* by its owner */
  unsigned long long latest_capture;
  atomic_int graphs;
} Kept;

static Kept *all_kept; /* under LOCK_GRAPHS */

static Kept *find_kept(const void *memory) {
  Kept *kept = all_kept;
  while (kept && kept->memory != memory)
    kept = kept->next;
  return kept;
}

static void end_graph(void *kept) {
  ((Kept *)kept)->graphs--;
}

static CuStatus keep(const void *memory, cudaGraph_t graph, unsigned long long capture) {
  Kept *kept = find_kept(memory);
  if (kept && kept->latest_capture == capture)
    return CUMATRIX_OK;
  if (!kept) {
    void *room;
    TRY(memory_allocate(CUMATRIX_HOST, sizeof(Kept), &room));
    kept = room;
    *kept = (Kept){.next = all_kept, .memory = memory, .device = gpu_current()};
    all_kept = kept;
  }
  cudaUserObject_t object;
  TRY(gpu_check(cudaUserObjectCreate(&object, kept, end_graph, 1, cudaUserObjectNoDestructorSync),
                "tie memory to the graph"));
  kept->graphs++;
  cudaError_t result = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (result == cudaSuccess)
    kept->latest_capture = capture;
  else
    cudaUserObjectRelease(object, 1);
  return gpu_check(result, "tie memory to the graph");
}

CuStatus gpu_keep_for_graph(const void *memory) {
  if (!gpu_is_capturing())
    return CUMATRIX_OK;
  enum cudaStreamCaptureStatus state;
  unsigned long long capture;
  cudaGraph_t graph;
#if CUDART_VERSION >= 13000
  cudaError_t result =
      cudaStreamGetCaptureInfo(gpu_stream(), &state, &capture, &graph, NULL, NULL, NULL);
#else
  cudaError_t result = cudaStreamGetCaptureInfo(gpu_stream(), &state, &capture, &graph, NULL, NULL);
#endif
  if (result == cudaSuccess && state != cudaStreamCaptureStatusActive)
    result = cudaErrorStreamCaptureInvalidated;
  TRY(gpu_check(result, "find the graph being captured"));
  lock_acquire(LOCK_GRAPHS);
  CuStatus status = keep(memory, graph, capture);
  lock_release(LOCK_GRAPHS);
  return status;
}

void gpu_release_unkept(void) {
  lock_acquire(LOCK_GRAPHS);
  for (Kept **link = &all_kept, *kept; (kept = *link);) {
    if (!kept->released || kept->graphs > 0 || kept->device != gpu_current()) {
      link = &kept->next;
      continue;
    }
    *link = kept->next;
    gpu_release((void *)kept->memory);
    memory_release(CUMATRIX_HOST, kept);
  }
  lock_release(LOCK_GRAPHS);
}

/* While any stream is captured in the global mode, only a thread in the relaxed mode may allocate,
   release or wait. Returns the mode that it replaces. */
static enum cudaStreamCaptureMode set_capture_mode(enum cudaStreamCaptureMode mode) {
  cudaThreadExchangeStreamCaptureMode(&mode);
  return mode;
}

void release_after_graphs(int device, void *memory) {
  if (device == CUMATRIX_HOST)
    memory_release(device, memory);
  if (!memory || !gpu_is_open(device) || gpu_enter(device) != CUMATRIX_OK)
    return;
  (void)gpu_keep_for_graph(memory);
  lock_acquire(LOCK_GRAPHS);
  Kept *kept = find_kept(memory);
  lock_release(LOCK_GRAPHS);
  const bool capturing = gpu_is_capturing();
  enum cudaStreamCaptureMode callers = set_capture_mode(cudaStreamCaptureModeRelaxed);
  if (kept) {
    if (!capturing)
      (void)gpu_wait(); /* for uses outside graphs, as another stream may do the release */
    lock_acquire(LOCK_GRAPHS);
    kept->released = true;
    lock_release(LOCK_GRAPHS);
  } else if (!capturing) {
    gpu_release(memory);
  }
  if (!capturing)
    gpu_release_unkept();
  set_capture_mode(callers);
}

static CuStatus upload_and_wait(const void *from, size_t bytes, void **memory) {
  gpu_release_unkept();
  TRY(gpu_allocate(bytes, memory));
  CuStatus status = gpu_copy(*memory, from, bytes);
  if (status == CUMATRIX_OK)
    status = gpu_wait();
  if (status != CUMATRIX_OK)
    gpu_release(*memory);
  return status;
}

CuStatus gpu_upload_at_once(const void *from, size_t bytes, void **memory) {
  cudaStream_t callers_stream = gpu_stream(), aside;
  enum cudaStreamCaptureMode callers_mode = set_capture_mode(cudaStreamCaptureModeRelaxed);
  CuStatus status =
      gpu_check(cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking), "make a stream");
  if (status == CUMATRIX_OK) {
    cu_device_set_stream(aside);
    status = upload_and_wait(from, bytes, memory);
    cu_device_set_stream(callers_stream);
    cudaStreamDestroy(aside);
  }
  set_capture_mode(callers_mode);
  return status;
}
