/* Buffered bytes from a file, a pipe or memory, and errors that say where they arose. */
#ifndef CUMATRIX_FILES_INPUT_H
#define CUMATRIX_FILES_INPUT_H

#include "base/call.h"
#include <stdint.h>
#include <stdlib.h>

enum {
  END_OF_INPUT = -1,
  LONGEST_WORD = 4096, /* bytes in a key or a number */
  UNKNOWN = -1
};

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A failed read looks like the end of the input, until input_status or input_error reports it. */
typedef struct Input {
  const char *name;
  int descriptor; /* -1 if the buffer is all that there is */
  char *buffer;
  const char *cursor, *end; /* the unread bytes in the buffer */
  int64_t end_offset;       /* the place of `end` in the file */
  int64_t size;             /* UNKNOWN for a pipe */
  int64_t line;             /* UNKNOWN after a seek or binary data */
  int error;                /* errno of a failed read */
  bool exhausted;
} Input;

/* `path` must outlive the input. Close it even if opening fails; a zeroed one may be closed. */
INTERNAL CuStatus input_open(Input *in, const char *path);
INTERNAL void input_close(Input *in);

/* Buffers at least `bytes`, which is at most 64 KiB. False if the input ends first. */
INTERNAL bool input_fill(Input *in, int64_t bytes);

static inline int input_peek_at(Input *in, int64_t ahead) {
  if (in->end - in->cursor <= ahead && !input_fill(in, ahead + 1))
    return END_OF_INPUT;
  return (unsigned char)in->cursor[ahead];
}

static inline int input_peek(Input *in) {
  return input_peek_at(in, 0);
}

static inline int64_t input_offset(const Input *in) {
  return in->end_offset - (in->end - in->cursor);
}

static inline bool is_line_end(int byte) {
  return byte == '\n' || byte == '\r';
}

static inline bool ends_line_or_input(int byte) {
  return is_line_end(byte) || byte == END_OF_INPUT;
}

static inline bool is_digit(int byte) {
  return byte >= '0' && byte <= '9';
}

static inline bool is_space(int byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* The value of a text of digits alone, and otherwise UNKNOWN. It saturates. */
static inline int64_t parse_count(const char *text) {
  char *end = NULL;
  int64_t count = is_digit(*text) ? strtoll(text, &end, 10) : UNKNOWN;
  return end && *end ? UNKNOWN : count;
}

INTERNAL bool input_matches(Input *in, int64_t ahead, const char *bytes, size_t length);

/* Whether a string literal, which may hold NULs, comes next. input_take also moves past it. */
#define input_sees_at(in, ahead, literal) input_matches(in, ahead, "" literal, sizeof(literal) - 1)
#define input_sees(in, literal) input_sees_at(in, 0, literal)
#define input_take(in, literal)                                                                    \
  (input_sees(in, literal) && ((in)->cursor += sizeof(literal) - 1, true))

/* Moves past LF, CR or CRLF, if one comes next. */
INTERNAL void input_take_line_end(Input *in);

INTERNAL void input_skip_to_line_end(Input *in);

/* Looks past white space from `ahead` on, but no further than a word's length. */
INTERNAL int64_t input_after_space(Input *in, int64_t ahead);

/* Moves past white space and byte-order marks. Returns whether a line ended there. */
INTERNAL bool input_skip_space(Input *in);

INTERNAL CuStatus input_read(Input *in, void *destination, int64_t bytes);

/* A pipe can only go forwards. */
INTERNAL CuStatus input_seek(Input *in, int64_t offset);

INTERNAL CuStatus input_status(const Input *in);

/* Reports broken contents, after the file's name and the line or, if that is UNKNOWN, the byte. */
INTERNAL CuStatus input_error_at(const Input *in, int64_t line, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

#define input_error(in, ...) input_error_at(in, (in)->line, __VA_ARGS__)

/* The start of some bytes from a file, safe to show in a message. */
typedef struct Excerpt {
  char text[200];
} Excerpt;

INTERNAL Excerpt excerpt(const char *bytes, int64_t length);

/* Reports `error`, an errno, as "cannot VERB NAME: reason". */
INTERNAL CuStatus system_failure(const char *verb, const char *name, int error);

#endif
