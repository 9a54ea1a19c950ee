/* The file that a subcommand reads, block by block, on the host. */
#ifndef CUMATRIX_TOOLS_SOURCE_H
#define CUMATRIX_TOOLS_SOURCE_H

#include "arguments.h"

#define SOURCE_HELP                                                                                \
  "The input is .npy, rows of text, or a Kaldi matrix, vector, archive or scp list;\n"             \
  "- is standard input.\n"

enum { BLOCK_ELEMENTS = 1 << 17 };

typedef struct Source {
  CuReader *reader;
  const char *path;
  const char *key; /* if not NULL, other entries are passed over */
  const CuEntry *entry;
  int64_t entries; /* so far */
  int64_t unread;  /* elements of the entry */
} Source;

/* Opens the first operand, with --key and the text options. */
void source_open(Source *source, const Arguments *arguments, int type);

/* These return false at the end of the file, and of the entry. A block lasts until the next. */
bool source_next(Source *source);
bool source_read(Source *source, CuMatrix *block);

#endif
