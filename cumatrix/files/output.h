/* Buffered bytes to a pipe, or to a file that appears only once it is complete. */
#ifndef CUMATRIX_FILES_OUTPUT_H
#define CUMATRIX_FILES_OUTPUT_H

#include "base/call.h"
#include <limits.h>
#include <stdint.h>

enum { OUTPUT_BUFFER_BYTES = 1 << 18 };

typedef struct Output {
  int descriptor;
  bool replaces;            /* false for a pipe or a device, which is written in place */
  char name[PATH_MAX];      /* for messages */
  char target[PATH_MAX];    /* the name with its links followed */
  char temporary[PATH_MAX]; /* empty while the new file has no name */
  char *cursor;
  char buffer[OUTPUT_BUFFER_BYTES];
} Output;

/* Close the output whether or not these succeed. A full disk shows by output_finish at the latest;
   only the commit that follows changes the target. */
INTERNAL CuStatus output_open(Output *out, const char *path);
INTERNAL CuStatus output_finish(Output *out);
INTERNAL CuStatus output_commit(Output *out);
INTERNAL void output_close(Output *out);

/* These two are for outputs that replace their target. */
INTERNAL bool output_same_target(const Output *a, const Output *b);
INTERNAL int64_t output_offset(const Output *out);

/* Fails at once if the bytes exceed the size of the disk. */
INTERNAL CuStatus output_check_room(const Output *out, double bytes);

/* A hint that at least this many bytes are about to be written. */
INTERNAL void output_expect(Output *out, int64_t bytes);

INTERNAL CuStatus output_write(Output *out, const void *bytes, int64_t length);
INTERNAL CuStatus output_print(Output *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
INTERNAL CuStatus output_flush(Output *out);

/* Makes room for `bytes` at the cursor. */
static inline CuStatus output_reserve(Output *out, int64_t bytes) {
  return out->buffer + OUTPUT_BUFFER_BYTES - out->cursor < bytes ? output_flush(out) : CUMATRIX_OK;
}

INTERNAL CuStatus write_all(int descriptor, const char *name, const char *bytes, int64_t length);

#endif
