#include "cumatrix/files/entry_cache.h"
#include "base/memory.h"
#include <string.h>

/* The two newest entries are kept whatever their size. */
enum { CACHE_BYTES = 64 << 20 };

struct CachedEntry {
  struct CachedEntry *older;
  Layout layout;
  Spool spool;
  Location location;
};

static void drop(CachedEntry **link) {
  CachedEntry *entry = *link;
  *link = entry->older;
  spool_free(&entry->spool);
  memory_release(CUMATRIX_HOST, entry);
}

CuStatus entry_cache_put(CachedEntry **cache, const Location *location, Payload *payload) {
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, sizeof(CachedEntry), &memory));
  CachedEntry *entry = memory;
  *entry = (CachedEntry){*cache, payload->layout, payload->spool, *location};
  payload->spool = (Spool){0};
  *cache = entry;
  int64_t bytes = 0;
  for (CachedEntry **link = &entry->older; *link;) {
    bytes += (int64_t)sizeof(CachedEntry) + (*link)->spool.capacity;
    if (bytes > CACHE_BYTES && link != &entry->older)
      drop(link);
    else
      link = &(*link)->older;
  }
  return CUMATRIX_OK;
}

bool entry_cache_take(CachedEntry **cache, const Location *location, Spool *spool, Layout *layout) {
  for (CachedEntry **link = cache; *link; link = &(*link)->older) {
    CachedEntry *entry = *link;
    if (entry->location.offset == location->offset &&
        strcmp(entry->location.path, location->path) == 0) {
      Spool unused = *spool;
      *spool = entry->spool;
      *layout = entry->layout;
      entry->spool = unused;
      drop(link);
      return true;
    }
  }
  return false;
}

void entry_cache_free(CachedEntry **cache) {
  while (*cache)
    drop(cache);
}
