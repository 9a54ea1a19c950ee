#include "base/gpu_graph.h"
#include "base/gpu_runtime.h"
#include "base/integers.h"
#include "base/lock.h"
#include "base/shared_library.h"
#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct Gpu {
  atomic_bool open;
  int multiprocessors, single_to_double_ratio;
  size_t total_bytes;
  cudaMemPool_t pool;
} Gpu;

static Gpu gpus[MAX_GPUS];
static _Thread_local const Gpu *current_gpu;
static atomic_bool driver_started;
static bool driver_lost_in_fork;

/* The runtime cannot tell "no context" from "GPU 0", and putting GPU 0 back would open it. */
#define DRIVER_FUNCTIONS(X) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetId)
NVIDIA_LIBRARY(cuda, "the NVIDIA driver", 1, 1, DRIVER_FUNCTIONS)

static void note_fork(void) {
  driver_lost_in_fork = driver_started;
}

__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, note_fork);
}

CuStatus gpu_check(cudaError_t result, const char *action) {
  if (result == cudaSuccess)
    return CUMATRIX_OK;
  cudaGetLastError(); /* or the next launch would report it again */
  return FAIL(result == cudaErrorMemoryAllocation ? CUMATRIX_OUT_OF_MEMORY : CUMATRIX_GPU_FAILURE,
              "could not %s: %s", action, cudaGetErrorString(result));
}

CuStatus gpu_count(int *count) {
  *count = 0;
  if (driver_lost_in_fork)
    return FAIL(CUMATRIX_NO_GPU, "CUDA was started before this process was forked, and a forked "
                                 "child cannot use it; start the child with exec or spawn");
  int driver_version = 0;
  if (cudaDriverGetVersion(&driver_version) != cudaSuccess || driver_version == 0) {
    cudaGetLastError();
    return FAIL(CUMATRIX_NO_GPU, "no NVIDIA driver is installed");
  }
  driver_started = true;
  int found;
  if (gpu_check(cudaGetDeviceCount(&found), "find a GPU") != CUMATRIX_OK)
    return CUMATRIX_NO_GPU;
  *count = (int)smaller(found, MAX_GPUS);
  return CUMATRIX_OK;
}

static CuStatus make_current(int device) {
  Call *call = call_in_progress();
  CUcontext context = NULL;
  int previous = CUMATRIX_HOST;
  if (cuda_api.cuCtxGetCurrent(&context) == CUDA_SUCCESS && context)
    TRY(gpu_check(cudaGetDevice(&previous), "ask for the current GPU"));
  if (previous != device) {
    TRY(gpu_check(cudaSetDevice(device), "open the GPU"));
    /* With no context, the caller's CUDA calls go to GPU 0 anyway, so that needs no restoring. */
    if (call && !call->left_context && (context || device != 0)) {
      call->left_context = true;
      call->callers_context = context;
    }
  }
  if (call)
    call->uses_gpu = true;
  current_gpu = &gpus[device];
  return CUMATRIX_OK;
}

/* A pool of our own leaves the settings of the process's default pool alone. */
static CuStatus make_pool(int device, cudaMemPool_t *pool) {
  struct cudaMemPoolProps properties = {.allocType = cudaMemAllocationTypePinned,
                                        .location = {cudaMemLocationTypeDevice, device}};
  uint64_t keep_until_trimmed = UINT64_MAX;
  TRY(gpu_check(cudaMemPoolCreate(pool, &properties), "make a memory pool"));
  return gpu_check(
      cudaMemPoolSetAttribute(*pool, cudaMemPoolAttrReleaseThreshold, &keep_until_trimmed),
      "set up the memory pool");
}

static CuStatus open_gpu(int device) {
  Gpu *gpu = &gpus[device];
  if (gpu->open)
    return CUMATRIX_OK;
  size_t free_bytes;
  TRY(make_current(device));
  TRY(gpu_check(gpu_probe_kernels(), "load this build's kernels"));
  TRY(gpu_check(cudaMemGetInfo(&free_bytes, &gpu->total_bytes), "ask for the GPU's memory"));
  TRY(gpu_check(
      cudaDeviceGetAttribute(&gpu->multiprocessors, cudaDevAttrMultiProcessorCount, device),
      "ask for the GPU's size"));
  TRY(gpu_check(cudaDeviceGetAttribute(&gpu->single_to_double_ratio,
                                       cudaDevAttrSingleToDoublePrecisionPerfRatio, device),
                "ask for the GPU's speed in double"));
  TRY(make_pool(device, &gpu->pool));
  gpu->open = true;
  return CUMATRIX_OK;
}

bool gpu_is_open(int device) {
  return device >= 0 && device < MAX_GPUS && gpus[device].open && !driver_lost_in_fork;
}

CuStatus gpu_enter(int device) {
  if (!gpu_is_open(device)) {
    /* Not under the lock: a starting driver may fork, and a fork takes every lock. */
    int count;
    TRY(gpu_count(&count));
    if (device < 0 || device >= count)
      return FAIL(CUMATRIX_NO_GPU, "there is no GPU %d; this process sees %d", device, count);
    if (load_cuda() != CUMATRIX_OK)
      return CUMATRIX_NO_GPU;
    lock_acquire(LOCK_GPUS);
    CuStatus status = open_gpu(device);
    lock_release(LOCK_GPUS);
    TRY(status);
  }
  return make_current(device);
}

bool gpu_is_capturing(void) {
  enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (gpu_stream() && cudaStreamIsCapturing(gpu_stream(), &capture) != cudaSuccess)
    cudaGetLastError();
  return capture != cudaStreamCaptureStatusNone;
}

void gpu_leave(const Call *call) {
  if (call->start_time != 0 && !gpu_is_capturing())
    cudaStreamSynchronize(gpu_stream());
  if (call->left_context)
    cuda_api.cuCtxSetCurrent(call->callers_context);
}

bool gpu_is_busy(int device) {
  cudaError_t result = cudaInitDevice(device, 0, 0);
  cudaGetLastError();
  return result == cudaErrorDevicesUnavailable;
}

static CuStatus read_pool(int device, enum cudaMemPoolAttr attribute, int64_t *bytes) {
  return gpu_check(cudaMemPoolGetAttribute(gpus[device].pool, attribute, bytes),
                   "ask for the pool's size");
}

CuStatus gpu_describe(int device, CuDeviceInfo *info) {
  int count;
  struct cudaDeviceProp properties;
  TRY(gpu_count(&count));
  REQUIRE(device >= 0 && device < count, "device is %d; this process sees %d GPUs", device, count);
  TRY(gpu_check(cudaGetDeviceProperties(&properties, device), "ask about the GPU"));
  *info = (CuDeviceInfo){.total_bytes = (int64_t)properties.totalGlobalMem};
  (void)snprintf(info->name, sizeof info->name, "%s", properties.name);
  if (!gpu_is_open(device))
    return CUMATRIX_OK;
  TRY(read_pool(device, cudaMemPoolAttrReservedMemCurrent, &info->reserved_bytes));
  return read_pool(device, cudaMemPoolAttrUsedMemCurrent, &info->used_bytes);
}

int gpu_current(void) {
  return (int)(current_gpu - gpus);
}

int gpu_multiprocessors(void) {
  return current_gpu->multiprocessors;
}

int gpu_single_to_double_ratio(void) {
  return current_gpu->single_to_double_ratio;
}

CuStatus gpu_refuse_capture(const char *why) {
  if (gpu_is_capturing())
    return FAIL(CUMATRIX_UNSUPPORTED, "the stream is being captured into a graph, and %s", why);
  return CUMATRIX_OK;
}

CuStatus gpu_wait(void) {
  TRY(gpu_check_may_wait());
  return gpu_check(cudaStreamSynchronize(gpu_stream()), "finish the GPU's work");
}

CuStatus gpu_wait_for_all_streams(void) {
  TRY(gpu_check_may_wait());
  return gpu_check(cudaDeviceSynchronize(), "finish the GPU's work");
}

CuStatus gpu_stream_id(uint64_t *id) {
  unsigned long long found = 0;
  TRY(gpu_check(cudaStreamGetId(gpu_stream(), &found), "identify the stream"));
  *id = found;
  return CUMATRIX_OK;
}

CuStatus gpu_context_id(uint64_t *id) {
  unsigned long long found = 0;
  if (cuda_api.cuCtxGetId(NULL, &found) != CUDA_SUCCESS) {
    /* After a reset, the runtime makes the new context only once a call needs it. */
    TRY(gpu_check(cudaFree(NULL), "open the GPU"));
    if (cuda_api.cuCtxGetId(NULL, &found) != CUDA_SUCCESS)
      return FAIL(CUMATRIX_GPU_FAILURE, "could not identify the CUDA context");
  }
  *id = found;
  return CUMATRIX_OK;
}

CuStatus gpu_trim(void) {
  TRY(gpu_check_may_wait());
  gpu_release_unkept();
  TRY(gpu_wait());
  return gpu_check(cudaMemPoolTrimTo(current_gpu->pool, 0), "trim the memory pool");
}

CuStatus gpu_allocate(size_t bytes, void **memory) {
  /* Trimming waits for queued frees, which may make room, and returns what a failure reserved. */
  for (int attempt = 0; attempt < 2 && bytes <= current_gpu->total_bytes; attempt++) {
    cudaError_t result = cudaMallocFromPoolAsync(memory, bytes, current_gpu->pool, gpu_stream());
    if (result != cudaErrorMemoryAllocation)
      return gpu_check(result, "allocate GPU memory");
    cudaGetLastError();
    TRY(gpu_trim());
  }
  return FAIL(CUMATRIX_OUT_OF_MEMORY, "the GPU has no room for %zu bytes", bytes);
}

void gpu_release(void *memory) {
  if (cudaFreeAsync(memory, gpu_stream()) != cudaSuccess)
    cudaGetLastError();
}

void gpu_release_after_all_streams(int device, void *memory) {
  if (!memory || !gpu_is_open(device) || gpu_enter(device) != CUMATRIX_OK)
    return;
  /* cudaFree would leave the memory in the pool's count of used bytes. */
  if (cudaDeviceSynchronize() != cudaSuccess || cudaFreeAsync(memory, NULL) != cudaSuccess)
    cudaGetLastError();
}

CuStatus gpu_set_bytes(void *memory, int byte, size_t bytes) {
  return gpu_check(cudaMemsetAsync(memory, byte, bytes, gpu_stream()), "set GPU memory");
}

CuStatus gpu_copy(void *to, const void *from, size_t bytes) {
  return gpu_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu_stream()),
                   "copy to or from the GPU");
}
