#include "base/gpu_runtime.h"
#include "cumatrix/reduce/pinned_buffer.h"
#include "tests/allocation/failing.h"
#include <cublas_v2.h>
#include <curand.h>
#include <cusolverDn.h>
#include <dlfcn.h>
#include <string.h>

/* A true failure, so that the runtime remembers it as it would any other. */
static cudaError_t out_of_memory(void) {
  void *memory;
  return cudaMalloc(&memory, (size_t)1 << 60);
}

/* All of NVIDIA's calls give 0 on success. */
#define RETURN_ALLOCATED(thing, call, refusal)                                                     \
  __typeof__(call) result = allocation_is_refused() ? (refusal) : (call);                          \
  if (result == 0)                                                                                 \
    note_allocated(thing);                                                                         \
  return result

#define RETURN_FREED(thing, call)                                                                  \
  __typeof__(call) result = (call);                                                                \
  if (result == 0)                                                                                 \
    note_freed(thing);                                                                             \
  return result

DIVERT(cudaError_t, cudaMallocFromPoolAsync)
(void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  RETURN_ALLOCATED(*memory, REAL(cudaMallocFromPoolAsync)(memory, bytes, pool, stream),
                   out_of_memory());
}

DIVERT(cudaError_t, cudaFreeAsync)(void *memory, cudaStream_t stream) {
  RETURN_FREED(memory, REAL(cudaFreeAsync)(memory, stream));
}

DIVERT(cudaError_t, cudaFree)(void *memory) {
  RETURN_FREED(memory, REAL(cudaFree)(memory));
}

DIVERT(cudaError_t, cudaHostAlloc)(void **memory, size_t bytes, unsigned flags) {
  RETURN_ALLOCATED(*memory, REAL(cudaHostAlloc)(memory, bytes, flags), out_of_memory());
}

DIVERT(cudaError_t, cudaFreeHost)(void *memory) {
  RETURN_FREED(memory, REAL(cudaFreeHost)(memory));
}

DIVERT(cudaError_t, cudaMemPoolCreate)(cudaMemPool_t *pool, const struct cudaMemPoolProps *kind) {
  RETURN_ALLOCATED(*pool, REAL(cudaMemPoolCreate)(pool, kind), out_of_memory());
}

DIVERT(cudaError_t, cudaEventCreateWithFlags)(cudaEvent_t *event, unsigned flags) {
  RETURN_ALLOCATED(*event, REAL(cudaEventCreateWithFlags)(event, flags), out_of_memory());
}

DIVERT(cudaError_t, cudaEventDestroy)(cudaEvent_t event) {
  RETURN_FREED(event, REAL(cudaEventDestroy)(event));
}

void free_idle_pinned_buffers(void) {
  PUBLIC_CALL();
  for (int device = 0; device < MAX_GPUS; device++) {
    if (!gpu_is_open(device) || gpu_enter(device) != CUMATRIX_OK)
      continue;
    refuse_allocations(0, ALL_THE_REST);
    for (PinnedBuffer *buffer; pinned_buffer_acquire(&buffer) == CUMATRIX_OK;)
      __wrap_cudaFreeHost(buffer);
    stop_refusing();
  }
}

/* The library finds these by name, so it is handed stand-ins. */

#define EACH_STAND_IN(X)                                                                           \
  X(cublasCreate_v2, create_blas)                                                                  \
  X(cublasDestroy_v2, destroy_blas)                                                                \
  X(cusolverDnCreate, create_solver)                                                               \
  X(cusolverDnDestroy, destroy_solver)                                                             \
  X(curandCreateGenerator, create_generator)                                                       \
  X(curandCreateGeneratorHost, create_host_generator)                                              \
  X(curandDestroyGenerator, destroy_generator)

#define DECLARE_ORIGINAL(name, stand_in) static __typeof__(name) *real_##stand_in;
EACH_STAND_IN(DECLARE_ORIGINAL)

static cublasStatus_t create_blas(cublasHandle_t *handle) {
  RETURN_ALLOCATED(*handle, real_create_blas(handle), CUBLAS_STATUS_ALLOC_FAILED);
}

static cublasStatus_t destroy_blas(cublasHandle_t handle) {
  RETURN_FREED(handle, real_destroy_blas(handle));
}

static cusolverStatus_t create_solver(cusolverDnHandle_t *handle) {
  RETURN_ALLOCATED(*handle, real_create_solver(handle), CUSOLVER_STATUS_ALLOC_FAILED);
}

static cusolverStatus_t destroy_solver(cusolverDnHandle_t handle) {
  RETURN_FREED(handle, real_destroy_solver(handle));
}

static curandStatus_t create_generator(curandGenerator_t *handle, curandRngType_t kind) {
  RETURN_ALLOCATED(*handle, real_create_generator(handle, kind), CURAND_STATUS_ALLOCATION_FAILED);
}

static curandStatus_t create_host_generator(curandGenerator_t *handle, curandRngType_t kind) {
  RETURN_ALLOCATED(*handle, real_create_host_generator(handle, kind),
                   CURAND_STATUS_ALLOCATION_FAILED);
}

static curandStatus_t destroy_generator(curandGenerator_t handle) {
  RETURN_FREED(handle, real_destroy_generator(handle));
}

DIVERT(void *, dlsym)(void *restrict library, const char *restrict wanted) {
  void *found = REAL(dlsym)(library, wanted);
#define RETURN_IF_WANTED(name, stand_in)                                                           \
  if (found && strcmp(wanted, #name) == 0) {                                                       \
    *(void **)&real_##stand_in = found;                                                            \
    return (void *)(stand_in);                                                                     \
  }
  EACH_STAND_IN(RETURN_IF_WANTED)
  return found;
}
