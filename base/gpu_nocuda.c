/* gpu.h and gpu_graph.h for a build without CUDA. gpu_enter fails, so what follows it is never
   reached. */
#include "base/gpu_graph.h"
#include "base/memory.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

static CuStatus no_cuda(void) {
  return FAIL(CUMATRIX_NO_GPU, "this library was built without CUDA");
}

CuStatus gpu_count(int *count) {
  *count = 0;
  return no_cuda();
}

// clang-format off
CuStatus gpu_enter(int device) { return no_cuda(); }
void gpu_leave(const Call *call) {}
bool gpu_is_busy(int device) { return false; }
bool gpu_is_open(int device) { return false; }
CuStatus gpu_describe(int device, CuDeviceInfo *info) { return no_cuda(); }
int gpu_multiprocessors(void) { return 0; }
CuStatus gpu_wait(void) { return no_cuda(); }
CuStatus gpu_wait_for_all_streams(void) { return no_cuda(); }
CuStatus gpu_refuse_capture(const char *why) { return no_cuda(); }
CuStatus gpu_stream_id(uint64_t *id) { return no_cuda(); }
CuStatus gpu_context_id(uint64_t *id) { return no_cuda(); }
CuStatus gpu_allocate(size_t bytes, void **memory) { return no_cuda(); }
void gpu_release_after_all_streams(int device, void *memory) {}
void gpu_release(void *memory) {}
CuStatus gpu_trim(void) { return no_cuda(); }
CuStatus gpu_set_bytes(void *memory, int byte, size_t bytes) { return no_cuda(); }
CuStatus gpu_copy(void *to, const void *from, size_t bytes) { return no_cuda(); }
bool gpu_is_capturing(void) { return false; }
CuStatus gpu_keep_for_graph(const void *memory) { return no_cuda(); }
CuStatus gpu_upload_at_once(const void *from, size_t bytes, void **memory) { return no_cuda(); }
void release_after_graphs(int device, void *memory) { memory_release(device, memory); }
// clang-format on

// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)
