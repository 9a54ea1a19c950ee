/* What the name of a file says: its ending, Kaldi's prefixes, and a place inside it. */
#ifndef CUMATRIX_FILES_NAMES_H
#define CUMATRIX_FILES_NAMES_H

#include "cumatrix/files/payload.h"
#include <cumatrix/io.h>
#include <limits.h>

typedef struct FileName {
  char path[PATH_MAX]; /* without any prefix */
  const char *list;    /* of "ark,scp:PATH,LIST", or NULL */
  CuFormat format;
  bool is_list;    /* an scp list */
  bool permissive; /* Kaldi's option p */
} FileName;

/* Refuses what Kaldi would run as a command. */
INTERNAL CuStatus name_parse(const char *name, FileName *parsed);

/* Both ends are included. `last` is UNKNOWN for all rows or columns. */
typedef struct Span {
  int64_t first, last;
} Span;

/* PATH, PATH:OFFSET, or either with [ROWS] or [ROWS,COLS]. */
typedef struct Location {
  char path[PATH_MAX];
  int64_t offset; /* UNKNOWN if none is given */
  Span rows, cols;
} Location;

INTERNAL CuStatus location_parse(const char *text, Location *location);

/* Narrows a window that covers the whole of `layout`. */
INTERNAL CuStatus location_narrow(const Location *location, const Layout *layout, Window *window);

#endif
