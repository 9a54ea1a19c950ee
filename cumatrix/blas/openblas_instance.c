#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dlmopen
#include "cumatrix/blas/openblas_instance.h"
#include "base/integers.h"
#include "cumatrix/blas/openblas_shim.h"
#include <cumatrix/device.h>
#include <dlfcn.h>
#include <limits.h>
#include <string.h>

enum {
  MOST_CALLERS = 64,         /* OpenBLAS has a fixed number of buffers */
  WORK_PER_THREAD = 1 << 19, /* about ten microseconds */
  BUFFER_BYTES = 128 << 20   /* OpenBLAS's on x86-64; those on AArch64 are smaller */
};

OpenBlas openblas;

/* OpenBLAS maps a buffer for each concurrent caller, and retries for ever if that fails. So a
   thread may enter it only once a buffer has been mapped here, for its mmap to return. */
static _Atomic(void *) spare_buffers[MOST_CALLERS];

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards the four counts */
static pthread_cond_t counts_changed = PTHREAD_COND_INITIALIZER;
static int most_callers, buffers, callers, forks_waiting;

static void *map_buffer(void) {
  void *buffer =
      mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return buffer == MAP_FAILED ? NULL : buffer;
}

static void unmap_buffer(void *buffer) {
  if (buffer)
    munmap(buffer, BUFFER_BYTES);
}

static void *mmap_from_spares(void *address, size_t bytes, int protection, int flags, int file,
                              off_t offset) {
  for (int slot = 0; slot < MOST_CALLERS && bytes <= BUFFER_BYTES && (flags & MAP_ANONYMOUS);
       slot++) {
    void *spare = atomic_exchange(&spare_buffers[slot], NULL);
    if (spare)
      return spare;
  }
  return mmap(address, bytes, protection, flags, file, offset);
}

static CuStatus no_room(void) {
  return FAIL(CUMATRIX_OUT_OF_MEMORY, "the host has no room for OpenBLAS and its buffer of %d MiB",
              BUFFER_BYTES >> 20);
}

/* The shim lies beside libcumatrix, or beside its target if that was a symbolic link. */
static void *open_shim(void) {
  void *shim = dlmopen(LM_ID_NEWLM, "$ORIGIN/" SHIM_FILE, RTLD_NOW);
  Dl_info self;
  char path[PATH_MAX + sizeof SHIM_FILE];
  if (shim || !dladdr(&openblas, &self) || !realpath(self.dli_fname, path))
    return shim;
  memcpy(strrchr(path, '/') + 1, SHIM_FILE, sizeof SHIM_FILE);
  return dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
}

static CuStatus open_namespace(long *link_namespace) {
  static void *shim; /* kept if OpenBLAS then fails to load, as a process has few namespaces */
  if (!shim)
    shim = open_shim();
  __typeof__(shim_start) *start = shim ? dlsym(shim, "shim_start") : NULL;
  if (!start || dlinfo(shim, RTLD_DI_LMID, link_namespace) != 0)
    return FAIL(CUMATRIX_UNSUPPORTED, "this call needs %s, in the folder of libcumatrix (%s)",
                SHIM_FILE, dlerror());
  ShimOverrides overrides = {getenv,
                             mmap_from_spares,
                             pthread_key_create,
                             pthread_key_delete,
                             pthread_getspecific,
                             pthread_setspecific};
  return start(&overrides) ? CUMATRIX_OK : no_room();
}

static CuStatus open_in_namespace(SharedLibrary *library) {
  TRY(open_namespace(&library->link_namespace));
  TRY(shared_library_open(library));
  if (!strstr(openblas.openblas_get_config(), "USE64BITINT"))
    return CUMATRIX_OK;
  dlclose(library->handle);
  return FAIL(CUMATRIX_UNSUPPORTED,
              "%s is built for 64-bit integers; this call needs an OpenBLAS with 32-bit ones",
              library->file);
}

static CuStatus open_openblas(SharedLibrary *library) {
  /* Some builds take a buffer for themselves as they load. */
  spare_buffers[0] = map_buffer();
  CuStatus status = spare_buffers[0] ? open_in_namespace(library) : no_room();
  if (status != CUMATRIX_OK) {
    /* The dynamic loader does not tell a lack of memory from a missing file. */
    void *probe = map_buffer();
    unmap_buffer(probe);
    unmap_buffer(atomic_exchange(&spare_buffers[0], NULL));
    return probe ? status : no_room();
  }
  if (!spare_buffers[0])
    spare_buffers[0] = map_buffer();
  if (!spare_buffers[0])
    return no_room();
  buffers = 1;
  /* A serial build may have no locks, and then hands two callers the same buffer. */
  most_callers = openblas.openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : MOST_CALLERS;
  return CUMATRIX_OK;
}

int64_t blas_threads_for(double multiply_adds) {
  double worthwhile = multiply_adds / WORK_PER_THREAD;
  if (worthwhile < 2)
    return 1;
  return smaller(cu_cpu_threads(), worthwhile < most_callers ? (int64_t)worthwhile : most_callers);
}

/* Admits up to `wanted` threads to OpenBLAS, and waits until it can admit one. */
static int admit_callers(int64_t wanted) {
  pthread_mutex_lock(&mutex);
  for (; buffers < smaller(callers + wanted, most_callers); buffers++) {
    spare_buffers[buffers] = map_buffer();
    if (!spare_buffers[buffers])
      break;
  }
  while (forks_waiting || callers == buffers)
    pthread_cond_wait(&counts_changed, &mutex);
  int admitted = (int)smaller(wanted, buffers - callers);
  callers += admitted;
  pthread_mutex_unlock(&mutex);
  return admitted;
}

static void dismiss_callers(int count) {
  pthread_mutex_lock(&mutex);
  callers -= count;
  pthread_cond_broadcast(&counts_changed);
  pthread_mutex_unlock(&mutex);
}

typedef struct BlasJob {
  PieceTask *task;
  const void *context;
  int64_t count, threads;
} BlasJob;

static void run_share(const void *context, int64_t begin, int64_t end) {
  const BlasJob *job = context;
  for (int64_t piece = job->count * begin / job->threads; piece < job->count * end / job->threads;
       piece++)
    job->task(job->context, piece, job->count);
}

void blas_parallel_for(int64_t count, PieceTask *task, const void *context) {
  int threads = admit_callers(count);
  parallel_for(threads, 1, run_share, &(BlasJob){task, context, count, threads});
  dismiss_callers(threads);
}

/* A fork runs no handlers of the other namespace, so it waits until OpenBLAS is idle. */
static void before_fork(void) {
  pthread_mutex_lock(&mutex);
  for (forks_waiting++; callers > 0;)
    pthread_cond_wait(&counts_changed, &mutex);
}

static void after_fork_in_parent(void) {
  forks_waiting--;
  pthread_cond_broadcast(&counts_changed);
  pthread_mutex_unlock(&mutex);
}

static void after_fork_in_child(void) {
  forks_waiting = 0;
  pthread_cond_init(&counts_changed, NULL); /* its waiters were left in the parent */
  pthread_mutex_unlock(&mutex);
}

/* LLVM's OpenMP takes its locks for a fork, and threads need those to leave OpenBLAS. The latest
   handler runs first, so ours is registered once OpenMP has started. */
static void watch_for_forks(void) {
  (void)cu_cpu_threads();
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

CuStatus load_openblas(void) {
  static const char *const names[] = {OPENBLAS_FUNCTIONS(FUNCTION_NAME) NULL};
  static SharedLibrary library = {.title = "OpenBLAS",
                                  .file = OPENBLAS_FILE,
                                  .folder = OPENBLAS_FOLDER,
                                  .prefix = OPENBLAS_PREFIX,
                                  .names = names,
                                  .table = &openblas};
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_for_forks);
  return shared_library_load(&library, open_openblas);
}
