/* Delivers a stored matrix, or a window on it, in row order and in any type. */
#ifndef CUMATRIX_FILES_PAYLOAD_H
#define CUMATRIX_FILES_PAYLOAD_H

#include "cumatrix/files/layout.h"
#include "cumatrix/files/spool.h"

typedef struct Window {
  int64_t row, rows, col, cols;
} Window;

/* Starts zeroed, and serves one matrix after another. */
typedef struct Payload {
  Layout layout;
  Window window;
  int64_t delivered;    /* elements of the window */
  Input *source;        /* the file, or `replay` */
  int64_t start, bytes; /* the stored elements' place in the source */
  Spool spool;
  Input replay;
} Payload;

/* The elements come next in `in`. Fails if a file is too short for them. */
INTERNAL CuStatus payload_in_file(Payload *payload, const Layout *layout, Input *in);

/* The elements have been put in the payload's spool. */
INTERNAL CuStatus payload_in_spool(Payload *payload, const Layout *layout, const char *name);

/* Finds, before any element is delivered, whatever damage reading them would find. For a pipe,
   that means reading them into memory. */
INTERNAL CuStatus payload_verify(Payload *payload);

INTERNAL CuStatus payload_read(Payload *payload, const CuMatrix *x);

/* Moves the file past whatever is unread, and gets ready for the next matrix. */
INTERNAL CuStatus payload_finish(Payload *payload);

#endif
