#define _GNU_SOURCE /* for mkostemp */
#include "cumatrix/files/spool.h"
#include "base/integers.h"
#include "base/memory.h"
#include "cumatrix/files/output.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 1 << 16, SPILL_BYTES = 32 << 20, APPEND_STEP = 1 << 20 };

static const char spill_name[] = "a temporary file (set TMPDIR to move it)";

static CuStatus spill(Spool *spool) {
  if (spool->spilled == 0) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/cumatrix-XXXXXX", folder && *folder ? folder : "/tmp");
    spool->descriptor = mkostemp(path, O_CLOEXEC);
    if (spool->descriptor < 0)
      return system_failure("create", spill_name, errno);
    (void)unlink(path);
  }
  int64_t held = spool->held;
  spool->spilled += held;
  spool->held = 0;
  return write_all(spool->descriptor, spill_name, spool->data, held);
}

CuStatus spool_reserve(Spool *spool, int64_t bytes) {
  if (spool->capacity - spool->held >= bytes)
    return CUMATRIX_OK;
  if (spool->may_spill && spool->held + bytes > SPILL_BYTES && spool->held >= bytes)
    return spill(spool);
  int64_t capacity = larger(larger(2 * spool->capacity, FIRST_CAPACITY), spool->held + bytes);
  void *data;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)capacity, &data));
  if (spool->held > 0)
    memcpy(data, spool->data, (size_t)spool->held);
  memory_release(CUMATRIX_HOST, spool->data);
  spool->data = data;
  spool->capacity = capacity;
  return CUMATRIX_OK;
}

CuStatus spool_append(Spool *spool, Input *in, int64_t bytes) {
  while (bytes > 0) {
    int64_t step = in->size == UNKNOWN ? smaller(bytes, APPEND_STEP) : bytes;
    TRY(spool_reserve(spool, step));
    TRY(input_read(in, spool->data + spool->held, step));
    spool->held += step;
    bytes -= step;
  }
  return CUMATRIX_OK;
}

CuStatus spool_replay(Spool *spool, const char *name, Input *replay) {
  bool on_disk = spool->spilled > 0;
  if (on_disk)
    TRY(spill(spool));
  if (on_disk && lseek(spool->descriptor, 0, SEEK_SET) != 0)
    return system_failure("read", spill_name, errno);
  *replay = (Input){.name = name,
                    .descriptor = on_disk ? spool->descriptor : -1,
                    .buffer = spool->data,
                    .cursor = spool->data,
                    .end = spool->data ? spool->data + spool->held : NULL,
                    .end_offset = spool->held,
                    .size = spool->spilled + spool->held,
                    .line = UNKNOWN,
                    .exhausted = !on_disk};
  return CUMATRIX_OK;
}

void spool_clear(Spool *spool) {
  if (spool->spilled > 0)
    (void)close(spool->descriptor);
  spool->held = spool->spilled = 0;
}

void spool_free(Spool *spool) {
  spool_clear(spool);
  memory_release(CUMATRIX_HOST, spool->data);
}
