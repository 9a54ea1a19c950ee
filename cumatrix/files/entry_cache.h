/* Parsed text and column-major entries, kept for later scp lines that take other ranges of them. */
#ifndef CUMATRIX_FILES_ENTRY_CACHE_H
#define CUMATRIX_FILES_ENTRY_CACHE_H

#include "cumatrix/files/names.h"

/* A cache is a linked list, newest first. It starts as NULL. */
typedef struct CachedEntry CachedEntry;

/* Takes over the payload's spool, and drops the least recently used entries beyond a budget. */
INTERNAL CuStatus entry_cache_put(CachedEntry **cache, const Location *location, Payload *payload);

/* If the entry is cached, moves its elements into `spool` and gives their layout. */
INTERNAL bool entry_cache_take(CachedEntry **cache, const Location *location, Spool *spool,
                               Layout *layout);

INTERNAL void entry_cache_free(CachedEntry **cache);

#endif
