#define _GNU_SOURCE /* for TEMP_FAILURE_RETRY */
#include "cumatrix/files/input.h"
#include "base/integers.h"
#include "base/memory.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 16, EXCERPT_BYTES = 40 };

CuStatus system_failure(const char *verb, const char *name, int error) {
  char reason[128];
  return FAIL(CUMATRIX_IO_FAILURE, "cannot %s %.800s: %s", verb, name,
              strerror_r(error, reason, sizeof reason));
}

CuStatus input_open(Input *in, const char *path) {
  bool standard = strcmp(path, "-") == 0;
  void *buffer;
  TRY(memory_allocate(CUMATRIX_HOST, BUFFER_BYTES, &buffer));
  *in = (Input){.name = standard ? "standard input" : path,
                .buffer = buffer,
                .cursor = buffer,
                .end = buffer,
                .size = UNKNOWN,
                .line = 1};
  in->descriptor =
      standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  struct stat file;
  if (in->descriptor < 0 || fstat(in->descriptor, &file) != 0)
    return system_failure("open", in->name, errno);
  if (S_ISREG(file.st_mode) && file.st_size > 0) {
    in->size = file.st_size;
    in->end_offset = lseek(in->descriptor, 0, SEEK_CUR);
  }
  return CUMATRIX_OK;
}

void input_close(Input *in) {
  if (in->buffer && in->descriptor >= 0)
    (void)close(in->descriptor);
  memory_release(CUMATRIX_HOST, in->buffer);
  *in = (Input){0};
}

/* Returns the number of bytes read, which is 0 only at the end. */
static int64_t read_some(Input *in, char *destination, int64_t bytes) {
  ssize_t got =
      in->exhausted ? 0 : TEMP_FAILURE_RETRY(read(in->descriptor, destination, (size_t)bytes));
  if (got < 0)
    in->error = errno;
  in->exhausted = got <= 0;
  in->end_offset += larger(got, 0);
  return larger(got, 0);
}

bool input_fill(Input *in, int64_t bytes) {
  int64_t held = in->end - in->cursor;
  if (held >= bytes || in->exhausted)
    return held >= bytes;
  memmove(in->buffer, in->cursor, (size_t)held);
  while (held < bytes && !in->exhausted)
    held += read_some(in, in->buffer + held, BUFFER_BYTES - held);
  in->cursor = in->buffer;
  in->end = in->buffer + held;
  return held >= bytes;
}

bool input_matches(Input *in, int64_t ahead, const char *bytes, size_t length) {
  for (; length > 0; length--)
    if (input_peek_at(in, ahead++) != (unsigned char)*bytes++)
      return false;
  return true;
}

void input_take_line_end(Input *in) {
  bool carriage_return = input_take(in, "\r");
  if ((input_take(in, "\n") || carriage_return) && in->line != UNKNOWN)
    in->line++;
}

void input_skip_to_line_end(Input *in) {
  while (!ends_line_or_input(input_peek(in)))
    in->cursor++;
}

int64_t input_after_space(Input *in, int64_t ahead) {
  for (int64_t limit = ahead + LONGEST_WORD; ahead < limit && is_space(input_peek_at(in, ahead));)
    ahead++;
  return ahead;
}

bool input_skip_space(Input *in) {
  for (bool line_ended = false;;) {
    int byte = input_peek(in);
    if (is_line_end(byte)) {
      input_take_line_end(in);
      line_ended = true;
    } else if (is_space(byte)) {
      in->cursor++;
    } else if (!input_take(in, BYTE_ORDER_MARK)) {
      return line_ended;
    }
  }
}

static CuStatus ended_early(Input *in, int64_t missing) {
  return input_error(in, "the file is cut short, by %" PRId64 " bytes or more", missing);
}

CuStatus input_read(Input *in, void *destination, int64_t bytes) {
  in->line = UNKNOWN;
  for (char *next = destination; bytes > 0;) {
    int64_t got = 0;
    if (in->cursor == in->end && bytes >= BUFFER_BYTES) {
      got = read_some(in, next, bytes);
      in->cursor = in->end = in->buffer;
    } else if (input_fill(in, 1)) {
      got = smaller(bytes, in->end - in->cursor);
      memcpy(next, in->cursor, (size_t)got);
      in->cursor += got;
    }
    if (got == 0)
      return ended_early(in, bytes);
    next += got;
    bytes -= got;
  }
  return CUMATRIX_OK;
}

CuStatus input_seek(Input *in, int64_t offset) {
  if (offset == input_offset(in))
    return CUMATRIX_OK;
  in->line = UNKNOWN;
  if (offset < in->end_offset - (in->end - in->buffer) ||
      (offset > in->end_offset && in->size != UNKNOWN)) {
    if (lseek(in->descriptor, offset, SEEK_SET) < 0)
      return system_failure("seek in", in->name, errno);
    in->end = in->buffer;
    in->end_offset = offset;
    in->exhausted = false;
  }
  while (offset > in->end_offset) {
    in->cursor = in->end;
    if (!input_fill(in, 1))
      return ended_early(in, offset - in->end_offset);
  }
  in->cursor = in->end - (in->end_offset - offset);
  return CUMATRIX_OK;
}

CuStatus input_status(const Input *in) {
  return in->error ? system_failure("read", in->name, in->error) : CUMATRIX_OK;
}

CuStatus input_error_at(const Input *in, int64_t line, const char *format, ...) {
  TRY(input_status(in));
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  bool by_line = line != UNKNOWN;
  return FAIL(CUMATRIX_BAD_FORMAT, "%.500s, %s %" PRId64 ": %s", in->name,
              by_line ? "line" : "byte", by_line ? line : input_offset(in), cause);
}

Excerpt excerpt(const char *bytes, int64_t length) {
  Excerpt shown = {""};
  size_t used = 0;
  for (int64_t i = 0; i < smaller(length, EXCERPT_BYTES); i++) {
    unsigned char byte = (unsigned char)bytes[i];
    used += (size_t)snprintf(shown.text + used, sizeof shown.text - used,
                             byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
  }
  if (length > EXCERPT_BYTES)
    memcpy(shown.text + used, "...", sizeof "...");
  return shown;
}
