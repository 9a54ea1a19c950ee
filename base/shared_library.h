/* Opens a library at first use, so that programs start where it is missing.

     #define CURAND_FUNCTIONS(X) X(curandCreateGenerator) X(curandDestroyGenerator)
     NVIDIA_LIBRARY(curand, "cuRAND", CURAND_VER_MAJOR, 10, CURAND_FUNCTIONS)

   defines, for one file, load_curand() and the table curand_api. Once the first has succeeded,
   curand_api.curandCreateGenerator(...) calls the library, typed as its header declares.
   The two versions are the header's and CUDA 12's, which is what PyTorch may have installed. */
#ifndef CUMATRIX_BASE_SHARED_LIBRARY_H
#define CUMATRIX_BASE_SHARED_LIBRARY_H

#include "base/call.h"
#include <stdatomic.h>

typedef struct SharedLibrary {
  const char *title, *file;
  const char *older_file;   /* an earlier version, which will do if an added folder has it */
  const char *folder;       /* where the build found it; tried after the system's search path */
  const char *prefix;       /* what the library puts before each name */
  const char *const *names; /* ends with NULL */
  void *table;              /* one function pointer for each name */
  long link_namespace;      /* as dlmopen takes it; 0 is the program's own */
  void *handle;
  atomic_bool loaded;
} SharedLibrary;

/* Fills the table. Fails with CUMATRIX_UNSUPPORTED if the library or a function is missing. */
INTERNAL CuStatus shared_library_open(SharedLibrary *library);

/* Runs `open`, on one thread at a time, unless it has already succeeded. */
INTERNAL CuStatus shared_library_load(SharedLibrary *library, CuStatus (*open)(SharedLibrary *));

#define NVIDIA_LIBRARY(stem, title_text, major_version, older_version, FUNCTIONS)                  \
  static struct { FUNCTIONS(FUNCTION_POINTER) } stem##_api;                                        \
  static CuStatus load_##stem(void) {                                                              \
    static const char *const names[] = {FUNCTIONS(FUNCTION_NAME) 0};                               \
    static SharedLibrary library = {.title = (title_text),                                         \
                                    .file = "lib" #stem ".so." QUOTED(major_version),              \
                                    .older_file = "lib" #stem ".so." #older_version,               \
                                    .folder = CUDA_LIBRARY_FOLDER,                                 \
                                    .prefix = "",                                                  \
                                    .names = names,                                                \
                                    .table = &stem##_api};                                         \
    return shared_library_load(&library, shared_library_open);                                     \
  }

/* These expand their argument, since NVIDIA's headers rename functions with macros. */
#define FUNCTION_POINTER(function) __typeof__(function) *(function);
#define FUNCTION_NAME(function) QUOTED(function),
#define QUOTED(text) #text

#endif
