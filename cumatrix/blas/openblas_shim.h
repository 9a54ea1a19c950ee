/* A module that is loaded ahead of our instance of OpenBLAS, in its link-map namespace, and so
   overrides some functions for that instance alone. */
#ifndef CUMATRIX_BLAS_OPENBLAS_SHIM_H
#define CUMATRIX_BLAS_OPENBLAS_SHIM_H

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

/* What the shim's functions of the same names call. Both C libraries keep thread-specific values in
   the same slots of a thread, so the program's must hand out all of the keys. */
typedef struct ShimOverrides {
  __typeof__(getenv) *getenv;
  __typeof__(mmap) *mmap;
  __typeof__(pthread_key_create) *pthread_key_create;
  __typeof__(pthread_key_delete) *pthread_key_delete;
  __typeof__(pthread_getspecific) *pthread_getspecific;
  __typeof__(pthread_setspecific) *pthread_setspecific;
} ShimOverrides;

/* Call it before OpenBLAS is loaded. Gives false if memory ran out. */
bool shim_start(const ShimOverrides *overrides);

#endif
