/* Holds bytes whose number is not known, or not yet trusted, until they are read again. */
#ifndef CUMATRIX_FILES_SPOOL_H
#define CUMATRIX_FILES_SPOOL_H

#include "cumatrix/files/input.h"

/* Starts zeroed. */
typedef struct Spool {
  char *data;
  int64_t held, capacity;
  bool may_spill;  /* whether a large spool moves to a temporary file */
  int64_t spilled; /* bytes in that file */
  int descriptor;  /* open if any were spilled */
} Spool;

/* Makes room for `bytes` at data + held. */
INTERNAL CuStatus spool_reserve(Spool *spool, int64_t bytes);

/* Appends from `in`. Memory grows only with the bytes that really arrive. */
INTERNAL CuStatus spool_append(Spool *spool, Input *in, int64_t bytes);

/* Gives an input over the contents. It needs no closing, and lasts until the spool is cleared. */
INTERNAL CuStatus spool_replay(Spool *spool, const char *name, Input *replay);

INTERNAL void spool_clear(Spool *spool);
INTERNAL void spool_free(Spool *spool);

#endif
