#define _GNU_SOURCE /* for O_TMPFILE, fallocate and basename */
#include "cumatrix/files/output.h"
#include "base/integers.h"
#include "cumatrix/files/input.h"
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40, NEW_FILE_MODE = 0666, PERMISSIONS = 0777 };

enum { LONGEST_PRINT = LONGEST_WORD + PATH_MAX + 32 }; /* a line of an scp list */

#define OWN_DESCRIPTORS "/proc/self/fd/"

/* These return false, with errno set, on failure. */

/* Gives the path of `name` in the folder of `path`. */
static bool sibling(char result[PATH_MAX], const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  size_t folder = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0;
  if (folder + strlen(name) >= PATH_MAX) {
    errno = ENAMETOOLONG;
    return false;
  }
  memmove(result, path, folder);
  memcpy(result + folder, name, strlen(name) + 1);
  return true;
}

/* Such a link stands for a file that the caller has open, perhaps to append to it. */
static bool names_a_descriptor(const char *path) {
  return strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
         strncmp(path, OWN_DESCRIPTORS, strlen(OWN_DESCRIPTORS)) == 0;
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(char path[PATH_MAX]) {
  for (int links = 0; links < MOST_LINKS; links++) {
    char link[PATH_MAX];
    ssize_t length = readlink(path, link, sizeof link - 1);
    if (length < 0 || names_a_descriptor(path))
      return true;
    link[length] = '\0';
    if (!sibling(path, path, link))
      return false;
  }
  errno = ELOOP;
  return false;
}

/* Gives the new file a name beside the target, creating the file if it is not open yet. */
static bool name_temporary(Output *out) {
  static atomic_uint serial;
  char unnamed[64], name[64], path[PATH_MAX];
  (void)snprintf(unnamed, sizeof unnamed, OWN_DESCRIPTORS "%d", out->descriptor);
  bool made;
  do {
    (void)snprintf(name, sizeof name, ".cumatrix-%ld-%u", (long)getpid(), serial++);
    if (!sibling(path, out->target, name))
      return false;
    if (out->descriptor >= 0) {
      made = linkat(AT_FDCWD, unnamed, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    } else {
      out->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
      made = out->descriptor >= 0;
    }
  } while (!made && errno == EEXIST);
  if (made)
    memcpy(out->temporary, path, strlen(path) + 1);
  return made;
}

/* Where the file system allows, the file has no name, so that a killed process leaves nothing. */
static bool create_temporary(Output *out) {
  char folder[PATH_MAX];
  if (sibling(folder, out->target, ".") && access(OWN_DESCRIPTORS, X_OK) == 0)
    out->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE);
  return out->descriptor >= 0 || name_temporary(out);
}

static bool open_target(Output *out, const char *path) {
  if (!sibling(out->target, "", path) || !follow_links(out->target))
    return false;
  struct stat old;
  bool exists = stat(out->target, &old) == 0;
  if (!exists && errno != ENOENT)
    return false;
  if (exists && (!S_ISREG(old.st_mode) || names_a_descriptor(out->target))) {
    out->descriptor =
        open(out->target, O_WRONLY | O_CLOEXEC | (S_ISREG(old.st_mode) ? O_APPEND : 0));
    return out->descriptor >= 0;
  }
  out->replaces = true;
  if ((exists && access(out->target, W_OK) != 0) || !create_temporary(out))
    return false;
  /* Best effort: only root may give a file away, and some file systems have no modes. */
  if (exists) {
    (void)!fchown(out->descriptor, geteuid() == 0 ? old.st_uid : geteuid(), old.st_gid);
    (void)fchmod(out->descriptor, old.st_mode & PERMISSIONS);
  }
  return true;
}

CuStatus output_open(Output *out, const char *path) {
  bool standard = strcmp(path, "-") == 0;
  out->descriptor = -1;
  out->replaces = false;
  out->temporary[0] = '\0';
  out->cursor = out->buffer;
  (void)snprintf(out->name, sizeof out->name, "%s", standard ? "standard output" : path);
  if (standard) {
    (void)fflush(stdout);
    out->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  }
  bool opened = standard ? out->descriptor >= 0 : open_target(out, path);
  return opened ? CUMATRIX_OK : system_failure("write", out->name, errno);
}

CuStatus output_finish(Output *out) {
  TRY(output_flush(out));
  /* Without a sync, a crash could keep the rename but not the data, and so lose both files.
     EINVAL means that the file system cannot sync. */
  bool must_sync = out->replaces && access(out->target, F_OK) == 0;
  if ((must_sync && fsync(out->descriptor) != 0 && errno != EINVAL) ||
      (out->replaces && !*out->temporary && !name_temporary(out)))
    return system_failure("write", out->name, errno);
  int descriptor = out->descriptor;
  out->descriptor = -1;
  return close(descriptor) == 0 ? CUMATRIX_OK : system_failure("write", out->name, errno);
}

CuStatus output_commit(Output *out) {
  if (out->replaces && rename(out->temporary, out->target) != 0)
    return system_failure("write", out->name, errno);
  out->temporary[0] = '\0';
  return CUMATRIX_OK;
}

void output_close(Output *out) {
  if (out->descriptor >= 0)
    (void)close(out->descriptor);
  if (*out->temporary)
    (void)unlink(out->temporary);
}

static bool stat_folder(const char *path, struct stat *status) {
  char folder[PATH_MAX];
  return sibling(folder, path, ".") && stat(folder, status) == 0;
}

bool output_same_target(const Output *a, const Output *b) {
  struct stat first, second;
  return strcmp(basename(a->target), basename(b->target)) == 0 && stat_folder(a->target, &first) &&
         stat_folder(b->target, &second) && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

int64_t output_offset(const Output *out) {
  return lseek(out->descriptor, 0, SEEK_CUR) + (out->cursor - out->buffer);
}

CuStatus write_all(int descriptor, const char *name, const char *bytes, int64_t length) {
  while (length > 0) {
    ssize_t written = write(descriptor, bytes, (size_t)length);
    if (written < 0 && errno != EINTR)
      return system_failure("write", name, errno);
    bytes += larger(written, 0);
    length -= larger(written, 0);
  }
  return CUMATRIX_OK;
}

CuStatus output_flush(Output *out) {
  int64_t held = out->cursor - out->buffer;
  out->cursor = out->buffer;
  return write_all(out->descriptor, out->name, out->buffer, held);
}

/* The free space would be too strict a limit, since some file systems compress. */
CuStatus output_check_room(const Output *out, double bytes) {
  struct statvfs disk;
  if (!out->replaces || bytes < OUTPUT_BUFFER_BYTES || fstatvfs(out->descriptor, &disk) != 0)
    return CUMATRIX_OK;
  double size = (double)disk.f_blocks * (double)disk.f_frsize;
  if (size > 0 && bytes > size)
    return FAIL(CUMATRIX_IO_FAILURE,
                "cannot write %.800s: it needs %.3g bytes or more, and the whole disk has %.3g",
                out->name, bytes, size);
  return CUMATRIX_OK;
}

/* Reserving the blocks makes writing quicker. */
void output_expect(Output *out, int64_t bytes) {
  if (out->replaces && bytes >= OUTPUT_BUFFER_BYTES)
    (void)fallocate(out->descriptor, FALLOC_FL_KEEP_SIZE, output_offset(out), bytes);
}

CuStatus output_print(Output *out, const char *format, ...) {
  TRY(output_reserve(out, LONGEST_PRINT));
  va_list arguments;
  va_start(arguments, format);
  out->cursor += vsnprintf(out->cursor, LONGEST_PRINT, format, arguments);
  va_end(arguments);
  return CUMATRIX_OK;
}

CuStatus output_write(Output *out, const void *bytes, int64_t length) {
  TRY(output_reserve(out, length));
  if (length >= OUTPUT_BUFFER_BYTES)
    return write_all(out->descriptor, out->name, bytes, length);
  memcpy(out->cursor, bytes, (size_t)length);
  out->cursor += length;
  return CUMATRIX_OK;
}
