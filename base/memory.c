#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for madvise
#include "base/memory.h"
#include "base/gpu.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

static CuStatus host_allocate(size_t bytes, void **memory) {
  bool huge = bytes >= (size_t)2 * HUGE_PAGE;
  if (bytes > PTRDIFF_MAX || posix_memalign(memory, huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
    return FAIL(CUMATRIX_OUT_OF_MEMORY, "the host has no room for %zu bytes", bytes);
#ifdef MADV_HUGEPAGE
  /* The page faults of a new matrix would otherwise take four times as long as filling it. */
  if (huge)
    (void)madvise(*memory, bytes, MADV_HUGEPAGE);
#endif
  return CUMATRIX_OK;
}

CuStatus memory_allocate(int device, size_t bytes, void **memory) {
  *memory = NULL;
  if (device == CUMATRIX_HOST)
    return bytes ? host_allocate(bytes, memory) : CUMATRIX_OK;
  TRY(gpu_enter(device));
  return bytes ? gpu_allocate(bytes, memory) : CUMATRIX_OK;
}

void memory_release(int device, void *memory) {
  if (device == CUMATRIX_HOST)
    free(memory);
  else if (memory && gpu_is_open(device) && gpu_enter(device) == CUMATRIX_OK)
    gpu_release(memory);
}

CuStatus memory_set(int device, void *memory, int byte, size_t bytes) {
  if (bytes == 0)
    return CUMATRIX_OK;
  if (device == CUMATRIX_HOST) {
    memset(memory, byte, bytes);
    return CUMATRIX_OK;
  }
  TRY(gpu_enter(device));
  return gpu_set_bytes(memory, byte, bytes);
}
