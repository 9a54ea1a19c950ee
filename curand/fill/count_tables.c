#include "curand/fill/count_tables.h"
#include "base/gpu_graph.h"
#include "base/memory.h"
#include <pthread.h>
#include <string.h>

enum { TABLES_A_STREAM = 8, MOST_STREAMS = 64, MOST_COLUMNS = 2 * COUNT_REACH };

/* The tables for the host, or for one stream, whose order then makes them safe to overwrite. */
typedef struct StreamTables {
  int device;
  uint64_t stream_id;
  CountTable entries[TABLES_A_STREAM];
} StreamTables;

typedef struct Cache {
  int stream_count;
  uint64_t uses;
  StreamTables streams[MOST_STREAMS];
  double weights[COUNT_REACH + MOST_COLUMNS];
  uint32_t upload[2 * MOST_COLUMNS];
} Cache;

static pthread_key_t cache_key;

/* This waits for the GPUs, so it is done seldom, and for all streams together. */
static void empty_cache(Cache *cache) {
  for (; cache->stream_count > 0; cache->stream_count--) {
    StreamTables *tables = &cache->streams[cache->stream_count - 1];
    for (int i = 0; i < TABLES_A_STREAM; i++) {
      if (tables->device == CUMATRIX_HOST)
        memory_release(CUMATRIX_HOST, tables->entries[i].data);
      else
        gpu_release_after_all_streams(tables->device, tables->entries[i].data);
    }
  }
}

static void release_cache(void *cache) {
  empty_cache(cache);
  memory_release(CUMATRIX_HOST, cache);
}

__attribute__((constructor)) static void make_cache_key(void) {
  pthread_key_create(&cache_key, release_cache);
}

static CuStatus find_cache(Cache **cache) {
  *cache = pthread_getspecific(cache_key);
  if (*cache)
    return CUMATRIX_OK;
  void *memory;
  TRY(memory_allocate(CUMATRIX_HOST, sizeof(Cache), &memory));
  memset(memory, 0, offsetof(Cache, streams));
  if (pthread_setspecific(cache_key, memory) != 0) {
    memory_release(CUMATRIX_HOST, memory);
    return FAIL(CUMATRIX_OUT_OF_MEMORY, "the thread has no room for its tables");
  }
  *cache = memory;
  return CUMATRIX_OK;
}

static StreamTables *tables_of_stream(Cache *cache, int device, uint64_t stream_id) {
  for (StreamTables *tables = cache->streams; tables < cache->streams + cache->stream_count;
       tables++)
    if (tables->device == device && tables->stream_id == stream_id)
      return tables;
  if (cache->stream_count == MOST_STREAMS)
    empty_cache(cache);
  StreamTables *tables = &cache->streams[cache->stream_count++];
  *tables = (StreamTables){.device = device, .stream_id = stream_id};
  return tables;
}

static CuStatus build_table(Cache *cache, CountTable *entry, uint32_t *table) {
  const AliasKernels *kernels;
  TRY(enter_alias_kernels(CUMATRIX_HOST, &kernels));
  double *at_mode = cache->weights + COUNT_REACH;
  int64_t below, above;
  kernels->weigh_counts(&entry->counts, at_mode, &below, &above);
  entry->first = entry->counts.mode - below;
  entry->columns = alias_columns(below + above);
  return kernels->build(
      &(AliasJob){at_mode - below, below + above, entry->columns, below, 1, table});
}

static CuStatus refill(Cache *cache, CountTable *entry, const CountDistribution *counts,
                       int device) {
  *entry = (CountTable){.counts = *counts, .data = entry->data};
  if (!entry->data)
    TRY(memory_allocate(device, alias_bytes(MOST_COLUMNS), &entry->data));
  if (device == CUMATRIX_HOST)
    return build_table(cache, entry, entry->data);
  TRY(build_table(cache, entry, cache->upload));
  return gpu_copy(entry->data, cache->upload, alias_bytes(entry->columns));
}

CuStatus find_count_table(const CountDistribution *counts, int device, CountTable *table) {
  Cache *cache;
  uint64_t stream_id = 0;
  TRY(find_cache(&cache));
  if (device != CUMATRIX_HOST)
    TRY(gpu_stream_id(&stream_id));
  CountTable *entries = tables_of_stream(cache, device, stream_id)->entries, *found = NULL,
             *oldest = entries;
  for (CountTable *entry = entries; entry < entries + TABLES_A_STREAM && !found; entry++) {
    if (entry->last_use && entry->counts.rate == counts->rate &&
        entry->counts.trials == counts->trials && entry->counts.mode == counts->mode)
      found = entry;
    if (entry->last_use < oldest->last_use)
      oldest = entry;
  }
  if (!found) {
    found = oldest;
    TRY(refill(cache, found, counts, device));
  }
  found->last_use = ++cache->uses;
  *table = *found;
  return CUMATRIX_OK;
}

CuStatus make_count_table_for_graph(const CountDistribution *counts, int device,
                                    CountTable *table) {
  TRY(find_count_table(counts, CUMATRIX_HOST, table));
  return gpu_upload_for_graph(device, table->data, alias_bytes(table->columns), &table->data);
}
