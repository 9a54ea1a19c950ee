#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dlmopen
#include "base/shared_library.h"
#include "base/lock.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

CuStatus shared_library_open(SharedLibrary *library) {
  char in_folder[PATH_MAX];
  (void)snprintf(in_folder, sizeof in_folder, "%s/%s", library->folder, library->file);
  library->handle = dlmopen(library->link_namespace, library->file, RTLD_LAZY);
  if (!library->handle)
    library->handle = dlmopen(library->link_namespace, in_folder, RTLD_LAZY);
  if (!library->handle)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "this call needs %s; install %s, or add its folder to LD_LIBRARY_PATH (%s)",
                library->title, library->file, dlerror());
  for (size_t i = 0; library->names[i]; i++) {
    void *function = dlsym(library->handle, library->names[i]);
    if (!function) {
      dlclose(library->handle);
      return FAIL(CUMATRIX_UNSUPPORTED, "%s has no %s; this call needs a newer or complete %s",
                  library->file, library->names[i], library->title);
    }
    memcpy((char *)library->table + i * sizeof function, &function, sizeof function);
  }
  return CUMATRIX_OK;
}

CuStatus shared_library_load(SharedLibrary *library, CuStatus (*open)(SharedLibrary *)) {
  if (library->loaded)
    return CUMATRIX_OK;
  lock_acquire(LOCK_LIBRARIES);
  CuStatus status = library->loaded ? CUMATRIX_OK : open(library);
  library->loaded = status == CUMATRIX_OK;
  lock_release(LOCK_LIBRARIES);
  return status;
}
