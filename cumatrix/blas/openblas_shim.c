#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for clearenv and putenv
#include "cumatrix/blas/openblas_shim.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

static ShimOverrides outer;

int shim_start(const ShimOverrides *overrides, char **environment) {
  static const char prefix[] = "OPENBLAS_";
  outer = *overrides;
  clearenv(); /* this namespace's C library has its own `environ` */
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): putenv keeps the copies
  for (char **entry = environment; entry && *entry; entry++) {
    if (strncmp(*entry, prefix, strlen(prefix)) != 0)
      continue;
    char *copy = strdup(*entry);
    if (!copy || putenv(copy) != 0)
      return -1;
  }
  return setenv("OPENBLAS_NUM_THREADS", "1", 1) | setenv("OMP_NUM_THREADS", "1", 1);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

void *mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
  return outer.mmap(address, bytes, protection, flags, file, offset);
}

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
  return outer.pthread_key_create(key, destructor);
}

int pthread_key_delete(pthread_key_t key) {
  return outer.pthread_key_delete(key);
}

void *pthread_getspecific(pthread_key_t key) {
  return outer.pthread_getspecific(key);
}

int pthread_setspecific(pthread_key_t key, const void *value) {
  return outer.pthread_setspecific(key, value);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* An OpenMP build asks these before it would start threads. Answering here keeps a second OpenMP
   runtime from starting, which LLVM's would take as a fatal error. */

int omp_get_max_threads(void) {
  return 1;
}

int omp_in_parallel(void) {
  return 0;
}

int omp_get_num_places(void) {
  return 0;
}

void omp_set_num_threads(int threads) {
  (void)threads;
}
