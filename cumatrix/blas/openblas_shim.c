#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for clearenv
#include "cumatrix/blas/openblas_shim.h"
#include <malloc.h>
#include <omp.h>
#include <string.h>

/* Some small-matrix kernels allocate up to 4 MB, and do not check for failure. */
enum { HEAP_RESERVE = 32 << 20 };

static ShimOverrides outer;

/* This namespace's C library has an environment and a heap of its own. The heap never shrinks. */
bool shim_start(const ShimOverrides *overrides) {
  outer = *overrides;
  clearenv();
  mallopt(M_MMAP_MAX, 0); /* so that every block comes from that heap */
  void *volatile reserve = malloc(HEAP_RESERVE);
  bool reserved = reserve != NULL;
  free(reserve);
  return reserved;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* OpenBLAS sees only its own variables, and one thread. */
char *getenv(const char *name) {
  if (strstr(name, "_NUM_THREADS"))
    return "1";
  return strstr(name, "OPENBLAS_") == name ? outer.getenv(name) : NULL;
}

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
