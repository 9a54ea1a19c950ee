#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/fill/count_tables.h"
#include "base/gpu_graph.h"
#include "base/memory.h"
#include "curand/distributions/common/alias.h"
#include "curand/fill/kernels/words.h"
#include <pthread.h>
#include <string.h>

enum {
  TABLES_A_STREAM = 8,
  MOST_STREAMS = 64,
  MOST_COLUMNS = 2 * COUNT_REACH,
  /* Beyond any of these, building the whole table is the cheaper. */
  SHORT_FILL = 4,
  COLUMNS_FOR_A_PICK = 128,
  MOST_SHORT_FILLS = 3
};

/* The tables for the host, or for one stream, whose order then makes them safe to overwrite. */
typedef struct StreamTables {
  int device;
  uint64_t stream_id;
  CountTable entries[TABLES_A_STREAM];
} StreamTables;

typedef struct Cache {
  int stream_count;
  uint64_t uses;
  uint32_t scratch_table[2 * MOST_COLUMNS]; /* starts as zeros, since idle lanes read any column */
  StreamTables streams[MOST_STREAMS];
  double weights[COUNT_REACH + MOST_COLUMNS];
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

/* A new distribution takes the place of the one that was used least lately. */
static CountTable *entry_for(StreamTables *tables, const CountDistribution *counts) {
  CountTable *oldest = tables->entries;
  for (CountTable *entry = tables->entries; entry < tables->entries + TABLES_A_STREAM; entry++) {
    if (entry->last_use && entry->counts.rate == counts->rate &&
        entry->counts.trials == counts->trials && entry->counts.mode == counts->mode)
      return entry;
    if (entry->last_use < oldest->last_use)
      oldest = entry;
  }
  *oldest = (CountTable){.counts = *counts, .data = oldest->data};
  return oldest;
}

/* The words with which the sampler will pick its columns. */
static void draw_picks(const Fill *fill, uint32_t *words) {
  const SamplerShape shape = sample_alias_shape;
  const Origin origin = fill->origin;
  Engine engine;
  Attempt attempt = {.full_test = false};
  start_engine(&engine, origin.seed, origin.stream, origin.xoshiro);
  for (int i = 0; i < fill->count; i++) {
    const uint64_t position = origin.position + (uint64_t)i,
                   slot = position % (unsigned)shape.values;
    if (i == 0 || slot == 0)
      draw_words(&attempt, shape, &engine, position / (unsigned)shape.values, 0, 0);
    words[i] = attempt.word[slot];
  }
}

static CuStatus build_table(Cache *cache, CountTable *entry, int device, const Fill *only_reader) {
  const AliasKernels *kernels;
  TRY(enter_alias_kernels(CUMATRIX_HOST, &kernels));
  if (!entry->data)
    TRY(memory_allocate(device, alias_bytes(MOST_COLUMNS), &entry->data));
  double *at_mode = cache->weights + COUNT_REACH;
  int64_t below, above;
  kernels->weigh_counts(&entry->counts, at_mode, &below, &above);
  entry->first = entry->counts.mode - below;
  entry->columns = alias_columns(below + above);
  AliasJob job = {at_mode - below, below + above, entry->columns, below, 1, cache->scratch_table};
  if (only_reader && only_reader->count <= smaller(SHORT_FILL, job.columns / COLUMNS_FOR_A_PICK) &&
      entry->short_fills < MOST_SHORT_FILLS) {
    uint32_t words[SHORT_FILL];
    draw_picks(only_reader, words);
    kernels->build_picked(&job, words, (int)only_reader->count);
    entry->short_fills++;
    return CUMATRIX_OK;
  }
  if (device == CUMATRIX_HOST)
    job.table = entry->data;
  TRY(kernels->build(&job));
  if (device != CUMATRIX_HOST)
    TRY(gpu_copy(entry->data, job.table, alias_bytes(job.columns)));
  entry->is_built = true;
  return CUMATRIX_OK;
}

CuStatus find_count_table(const CountDistribution *counts, int device, const Fill *only_reader,
                          CountTable *table) {
  Cache *cache;
  uint64_t stream_id = 0;
  TRY(find_cache(&cache));
  if (device != CUMATRIX_HOST)
    TRY(gpu_stream_id(&stream_id));
  CountTable *entry = entry_for(tables_of_stream(cache, device, stream_id), counts);
  entry->last_use = ++cache->uses;
  if (!entry->is_built)
    TRY(build_table(cache, entry, device, only_reader));
  *table = *entry;
  table->data = entry->is_built ? entry->data : cache->scratch_table;
  return CUMATRIX_OK;
}

CuStatus make_count_table_for_graph(const CountDistribution *counts, int device,
                                    CountTable *table) {
  TRY(find_count_table(counts, CUMATRIX_HOST, NULL, table));
  return gpu_upload_for_graph(device, table->data, alias_bytes(table->columns), &table->data);
}
