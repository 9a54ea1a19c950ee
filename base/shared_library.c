#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dlmopen
#include "base/shared_library.h"
#include "base/lock.h"
#include <cumatrix/device.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Folder {
  struct Folder *next;
  char path[];
} Folder;

static Folder *added_folders; /* in the order of adding; guarded by LOCK_LIBRARIES */

CuStatus cu_device_add_library_folder(const char *folder) {
  PUBLIC_CALL();
  REQUIRE(folder && *folder, "folder is NULL or empty");
  size_t bytes = strlen(folder) + 1;
  Folder *added = calloc(1, sizeof *added + bytes), **end = &added_folders;
  if (!added)
    return FAIL(CUMATRIX_OUT_OF_MEMORY, "the host has no room for a folder's name");
  memcpy(added->path, folder, bytes);
  lock_acquire(LOCK_LIBRARIES);
  while (*end)
    end = &(*end)->next;
  *end = added;
  lock_release(LOCK_LIBRARIES);
  return CUMATRIX_OK;
}

static void *open_in(const SharedLibrary *library, const char *folder, const char *file) {
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s/%s", folder, file);
  return dlmopen(library->link_namespace, path, RTLD_LAZY);
}

static void *open_in_added_folders(const SharedLibrary *library, const char *file) {
  void *handle = dlmopen(library->link_namespace, file, RTLD_LAZY | RTLD_NOLOAD);
  for (const Folder *folder = added_folders; folder && !handle; folder = folder->next)
    handle = open_in(library, folder->path, file);
  return handle;
}

/* A process gets one library for each soname. So a copy that is loaded comes first, and then the
   added folders, whose copy a framework that is loaded later was built for. */
static void *find_and_open(const SharedLibrary *library) {
  void *handle = NULL;
  if (library->link_namespace == LM_ID_BASE) {
    handle = open_in_added_folders(library, library->file);
    if (!handle)
      handle = open_in_added_folders(library, library->older_file);
  }
  if (!handle)
    handle = dlmopen(library->link_namespace, library->file, RTLD_LAZY);
  if (!handle && *library->folder)
    handle = open_in(library, library->folder, library->file);
  return handle;
}

CuStatus shared_library_open(SharedLibrary *library) {
  library->handle = find_and_open(library);
  if (!library->handle)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "this call needs %s; install %s, or add its folder to LD_LIBRARY_PATH (%s)",
                library->title, library->file, dlerror());
  for (size_t i = 0; library->names[i]; i++) {
    char name[NAME_MAX];
    (void)snprintf(name, sizeof name, "%s%s", library->prefix, library->names[i]);
    void *function = dlsym(library->handle, name);
    if (!function) {
      dlclose(library->handle);
      return FAIL(CUMATRIX_UNSUPPORTED, "%s has no %s; this call needs a newer or complete %s",
                  library->file, name, library->title);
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
