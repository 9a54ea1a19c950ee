/* The CPU's fill driver. driver.h explains tiles and attempts. */
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"
#include "curand/fill/blocks.h"
#include "curand/fill/kernels/cpu_batch.h"

enum {
  TILE = 16384 / sizeof(Scalar), /* stays in the L1 cache */
  LONG_TILE = 2 * TILE,          /* gathers more elements for each round of retries */
  BUFFERED_ELEMENTS = 3 * TILE,  /* for the output and all operands */
  CACHED_ELEMENTS = (1 << 22) / sizeof(Scalar), /* a fill this small needs no prefetching */
  RETRY_GROUPS = BATCH_GROUPS / 4,
  RETRY_VALUES = RETRY_GROUPS * MAX_VALUES,
  CHUNK = 1024, /* threads split a fill at multiples of this many elements */
  WORDS_WORTH_A_THREAD = 16384 * 32 / LANE_BITS
};

typedef struct Job {
  const Fill *fill;
  const SamplerShape *shape;
  SampleBatch *first_attempt, *retry;
  SampleRuns *from_runs; /* or NULL */
  int log_values;        /* groups hold a power of two, so shifts replace divisions */
  Engine engine;
} Job;

typedef struct Tile {
  uint64_t first_group;
  const ScalarWord *offsets; /* of each group from the first; NULL means 0, 1, 2... */
  int begin, end;            /* the part that belongs to the fill */
  const Scalar *operand[CUMATRIX_MAX_PARAMETERS];
  Scalar *out;
  const Scalar *destination; /* about where the values end up, if that is worth prefetching */
  int pending_count;
  uint16_t pending[LONG_TILE];
  uint64_t unaccepted[LONG_TILE / 64];
} Tile;

// NOLINTBEGIN(clang-analyzer-core.*): it forgets that a job's shape stays as a tile was set up for
static void first_attempt(const Job *job, Batch *batch, Tile *tile, int padded_end) {
  const int log_values = job->log_values, batch_values = BATCH_GROUPS << log_values;
  for (int start = 0; start < padded_end; start += batch_values) {
    batch->words.vectors = ((int)smaller(batch_values, padded_end - start) >> log_values) / LANES;
    batch->out = tile->out + start;
    batch->unaccepted = tile->unaccepted + start / 64;
    for (int i = 0; i < job->shape->operands; i++)
      batch->operand[i] = tile->operand[i] + start;
    Groups groups = {.first = tile->first_group + (uint64_t)(start >> log_values),
                     .transposed = takes_groups_transposed(*job->shape)};
    if (tile->offsets)
      groups = (Groups){tile->first_group,
                        .offsets = (const Word *)(tile->offsets + (start >> log_values))};
    if (tile->destination && LANES > 1) {
      groups.prefetch = (const char *)(tile->destination + start);
      groups.prefetch_bytes = (int)sizeof(Real) << log_values;
    }
    if (job->from_runs && !tile->offsets) {
      job->from_runs(batch, &groups, &job->engine);
    } else {
      draw_batch(&batch->words, job->shape, &job->engine, &groups, 0, false);
      job->first_attempt(batch);
    }
  }
}

/* Each pass takes one bit from every word that has one left, so no branch depends on a bit. */
static int list_set_bits(uint64_t *words, int word_count, uint16_t *bits) {
  uint8_t live[LONG_TILE / 64];
  int live_count = 0, count = 0;
  for (int i = 0; i < word_count; i++) {
    live[live_count] = (uint8_t)i;
    live_count += words[i] != 0;
  }
  while (live_count) {
    int kept = 0;
    for (int i = 0; i < live_count; i++) {
      int at = live[i];
      uint64_t word = words[at];
      bits[count++] = (uint16_t)(at * 64 + __builtin_ctzll(word));
      words[at] = word &= word - 1;
      live[kept] = (uint8_t)at;
      kept += word != 0;
    }
    live_count = kept;
  }
  return count;
}

/* Turns the bits, which go slot by slot, into a list of elements. */
static void list_pending(const Job *job, Tile *tile, int padded_end) {
  uint16_t *pending = tile->pending;
  int count = list_set_bits(tile->unaccepted, (int)divide_up(padded_end, 64), pending);
  for (int i = 0, log_values = job->log_values, within = (LANES << log_values) - 1; i < count; i++)
    pending[i] = (uint16_t)((pending[i] & ~within) + (pending[i] % LANES << log_values) +
                            (pending[i] & within) / LANES);
  tile->pending_count = count;
  if (tile->end - tile->begin == padded_end)
    return;
  tile->pending_count = 0;
  for (int i = 0; i < count; i++)
    if (pending[i] >= tile->begin && pending[i] < tile->end)
      pending[tile->pending_count++] = pending[i];
}

/* Each pending element takes a lane, redraws its whole group, and keeps its own slot. */
static void retry_pending(const Job *job, Batch *batch, Tile *tile, int attempt) {
  _Alignas(Real) Scalar operands[CUMATRIX_MAX_PARAMETERS][RETRY_VALUES], values[RETRY_VALUES];
  _Alignas(Real) ScalarWord offsets[RETRY_GROUPS + PHILOX_VECTORS * LANES];
  const int log_values = job->log_values, slot_mask = (1 << log_values) - 1;
  int kept = 0;
  for (int start = 0; start < tile->pending_count; start += RETRY_GROUPS) {
    const uint16_t *elements = tile->pending + start;
    int count = (int)smaller(RETRY_GROUPS, tile->pending_count - start);
    int padded = (int)round_up(count, LANES);
    uint64_t unaccepted[RETRY_VALUES / 64] = {0};
    memset(offsets + count, 0, PHILOX_VECTORS * sizeof(Word));
    for (int i = 0; i < count; i++)
      offsets[i] = elements[i] >> log_values;
    for (int i = 0; tile->offsets && i < count; i++)
      offsets[i] = tile->offsets[offsets[i]];
    for (int j = 0; j < job->shape->operands; j++) {
      memset(operands[j], 0, ((size_t)padded << log_values) * sizeof(Scalar));
      for (int i = 0; i < count; i++)
        operands[j][i << log_values | (elements[i] & slot_mask)] = tile->operand[j][elements[i]];
      batch->operand[j] = operands[j];
    }
    batch->words.vectors = (int)divide_up(count, LANES);
    batch->out = values;
    batch->unaccepted = unaccepted;
    draw_batch(&batch->words, job->shape, &job->engine,
               &(Groups){.first = tile->first_group, .offsets = (Word *)offsets}, attempt, true);
    job->retry(batch);
    for (unsigned i = 0; i < (unsigned)count; i++) {
      unsigned element = elements[i], slot = element & (unsigned)slot_mask;
      unsigned bit = ((i / LANES << log_values) + slot) * LANES + i % LANES;
      tile->out[element] = values[i << log_values | slot];
      tile->pending[kept] = (uint16_t)element;
      kept += (int)(unaccepted[bit / 64] >> bit % 64 & 1);
    }
  }
  tile->pending_count = kept;
}

// NOLINTEND(clang-analyzer-core.*)

static void draw_tile(const Job *job, Tile *tile, int padded_end) {
  Batch batch;
  batch.setup = job->fill->setup;
  batch.table = job->fill->table;
  batch.tile_type = job->fill->tile_type;
  Retry retry = job->shape->retry;
  if (retry != NO_RETRY)
    memset(tile->unaccepted, 0, (size_t)divide_up(padded_end, 64) * sizeof(uint64_t));
  first_attempt(job, &batch, tile, padded_end);
  if (retry == NO_RETRY)
    return;
  list_pending(job, tile, padded_end);
  for (int attempt = retry == RETRY_NEXT_ATTEMPT; tile->pending_count && attempt < MAX_ATTEMPTS;
       attempt++)
    retry_pending(job, &batch, tile, attempt);
}

static void pack_rounded_up(Scalar *to, const Operand *bounds, int64_t start, int count) {
  double buffer[CHUNK / 2];
  for (int done = 0, length; done < count; done += length) {
    length = (int)smaller(COUNT_OF(buffer), count - done);
    const double *exact = pack_run(buffer, CUMATRIX_DOUBLE, bounds, start + done, length);
    for (int i = 0; i < length; i++)
      to[done + i] = round_up_to_scalar(exact[i]);
  }
}

/* Operand i for the tile, where it lies if possible, or else in `buffer` with zeros around it. */
static const Scalar *read_operand(const Job *job, int i, int64_t start, const Tile *tile,
                                  int padded_end, Scalar *buffer) {
  const Operand operand = operand_or_number(job->fill, i);
  const int count = tile->end - tile->begin;
  const Scalar *in_place =
      count == padded_end ? dense_run(&operand, UNIT_TYPE, start, count) : NULL;
  if (in_place)
    return in_place;
  memset(buffer, 0, (size_t)tile->begin * sizeof(Scalar));
  memset(buffer + tile->end, 0, (size_t)(padded_end - tile->end) * sizeof(Scalar));
  if (LANE_BITS == 32 && i == 0 && job->shape->takes_lower_bound)
    pack_rounded_up(buffer + tile->begin, &operand, start, count);
  else
    copy_run(&operand, start, count, buffer + tile->begin, UNIT_TYPE, true);
  return buffer;
}

/* Prefetching pays beyond the cache, where the gaps between rows are too small to mislead it. */
static bool is_worth_prefetching(const Fill *fill) {
  const Operand *out = &fill->out;
  return fill->count > CACHED_ELEMENTS && element_bytes(out->type) == sizeof(Scalar) &&
         out->col_step == 1 && (out->rows == 1 || out->row_step - out->cols <= out->cols / 8);
}

static int tile_length(SamplerShape shape) {
  if (shape.operands > 2)
    return TILE / 2;
  return shape.retry != NO_RETRY && shape.operands == 0 && !shape.tie_words ? LONG_TILE : TILE;
}

/* Before the values are rounded to half precision. */
static void apply_bounds(const Fill *fill, Scalar *values, int padded_end) {
  if (isinf(fill->bounds.least) && isinf(fill->bounds.most))
    return;
  const Real least = splat(fill->bounds.least), most = splat(fill->bounds.most);
  for (int i = 0; i < padded_end; i += LANES) {
    const Real x = load(values + i);
    store(values + i, pick(less(x, least), least, pick(less(most, x), most, x)));
  }
}

/* Fills elements from `start`, up to `stop` or the end of their tile, and returns how many. */
static int fill_tile(const Job *job, int64_t start, int64_t stop) {
  _Alignas(Real) Scalar buffer[BUFFERED_ELEMENTS];
  const Fill *fill = job->fill;
  const SamplerShape shape = *job->shape;
  const uint64_t position = fill->origin.position + (uint64_t)start;
  const int length = tile_length(shape);
  /* The tile ends at a multiple of `span`, and starts at one of `step`, as Groups requires. */
  const int page = PAGE_GROUPS * shape.values, is_xoshiro = (int)job->engine.xoshiro;
  const int span = is_xoshiro && position & (uint64_t)(page - 1) ? page : length;
  const int step = is_xoshiro ? PAGE_COLUMNS * shape.values : shape.values;
  const int count = (int)smaller(stop - start, span - (int)(position & (uint64_t)(span - 1)));

  Tile tile;
  tile.begin = (int)(position & (uint64_t)(step - 1));
  tile.first_group = (position - (uint64_t)tile.begin) >> job->log_values;
  tile.offsets = NULL;
  tile.end = tile.begin + count;
  const int unit = is_xoshiro ? step : shape.values * LANES,
            padded_end = (tile.end + unit - 1) & -unit;
  for (int i = 0; i < shape.operands; i++)
    tile.operand[i] = read_operand(job, i, start, &tile, padded_end, buffer + (1 + i) * length);
  Scalar *direct = count == padded_end && !(fill->in_place && shape.retry != NO_RETRY)
                       ? dense_run(&fill->out, fill->tile_type, start, count)
                       : NULL;
  tile.out = direct ? direct : buffer;
  tile.destination = is_worth_prefetching(fill) ? address_of_index(fill->out, start) : NULL;
  draw_tile(job, &tile, padded_end);
  apply_bounds(job->fill, tile.out, padded_end);
  if (!direct)
    unpack_run(&fill->out, start, count, buffer + tile.begin, fill->tile_type);
  return count;
}

static void fill_chunks(const void *context, int64_t first_chunk, int64_t end_chunk) {
  const Job *job = context;
  int64_t stop = smaller(end_chunk * CHUNK, job->fill->count);
  for (int64_t start = first_chunk * CHUNK; start < stop;)
    start += fill_tile(job, start, stop);
}

/* A tile of a strided fill shares its buffer with the operands and the groups' offsets. */
static int block_capacity(SamplerShape shape) {
  return shape.operands > 1 ? TILE / 2 : TILE;
}

/* Finds the group that each of the tile's groups stands for. Unused ones get the first. */
static void list_groups(const Job *job, const FillBlock *block, TileLayout layout, int groups,
                        ScalarWord *offsets) {
  const int log_values = job->log_values, cols = (int)block->out.cols;
  memset(offsets, 0, (size_t)round_up(groups, PAGE_COLUMNS) * sizeof *offsets);
  for (int r = 0; r < block->out.rows; r++) {
    const int64_t position = layout.begin + r * block->row_step;
    const int first = layout.begin + r * layout.row_step;
    if (layout.col_step != block->col_step) {
      for (int c = 0; c < cols; c++)
        offsets[(first + c * layout.col_step) >> log_values] =
            (ScalarWord)((position + c * block->col_step) >> log_values);
      continue;
    }
    const ScalarWord skipped = (ScalarWord)((position - first) >> log_values);
    const int last = (first + (cols - 1) * layout.col_step) >> log_values;
#pragma omp simd
    for (int g = first >> log_values; g <= last; g++)
      offsets[g] = (ScalarWord)g + skipped;
  }
  for (int g = 0; takes_groups_transposed(*job->shape) && g < groups; g += LANES) {
    ScalarWord in_order[LANES];
    memcpy(in_order, offsets + g, sizeof in_order);
    UNROLLED_FOR (lane, LANES)
      offsets[g + lane] = in_order[TRANSPOSED_GROUP(lane)];
  }
}

static void copy_rounded_up(Operand to, Operand bounds) {
  WITH_CONSTANT_TYPE(T, bounds.type,
                     for (int64_t r = 0; r < to.rows; r++) for (int64_t c = 0; c < to.cols; c++)(
                         (Scalar *)to.data)[r * to.row_step + c * to.col_step] =
                         round_up_to_scalar(load_element(
                             bounds.data, r * bounds.row_step + c * bounds.col_step, T)))
}

static void fill_block(const void *context, const FillBlock *block) {
  const Job *job = context;
  const SamplerShape shape = *job->shape;
  _Alignas(Real) union {
    Scalar values[BUFFERED_ELEMENTS];
    ScalarWord words[BUFFERED_ELEMENTS];
  } buffer;
  const TileLayout layout = lay_out_tile(block, shape.values);
  const int length = block_capacity(shape),
            padded_end = (int)round_up(layout.end, shape.values * LANES);
  Operand staged = {NULL,     block->out.rows, block->out.cols, layout.row_step, layout.col_step,
                    UNIT_TYPE};

  Tile tile;
  tile.first_group = block->position >> job->log_values;
  tile.offsets = buffer.words;
  list_groups(job, block, layout, padded_end >> job->log_values, buffer.words);
  tile.begin = layout.begin;
  tile.end = layout.end;
  tile.out = buffer.values + length;
  tile.destination = NULL;
  for (int i = 0; i < shape.operands; i++) {
    Scalar *operand = buffer.values + (2 + i) * length;
    tile.operand[i] = memset(operand, 0, (size_t)padded_end * sizeof *operand);
    staged.data = operand + layout.begin;
    if (LANE_BITS == 32 && i == 0 && shape.takes_lower_bound && block->operand[i].type != UNIT_TYPE)
      copy_rounded_up(staged, block->operand[i]);
    else
      copy_block(staged, block->operand[i]);
  }
  draw_tile(job, &tile, padded_end);
  apply_bounds(job->fill, tile.out, padded_end);
  staged.data = tile.out + layout.begin;
  staged.type = job->fill->tile_type;
  if (block->out.row_step == 1)
    copy_block(transposed(block->out), transposed(staged));
  else
    copy_block(block->out, staged);
}

static CuStatus run_on_cpu(const Fill *fill, const SamplerShape *shape, SampleBatch *first,
                           SampleBatch *retry, SampleRuns *from_runs) {
  Job job;
  job.fill = fill;
  job.shape = shape;
  job.first_attempt = first;
  job.retry = retry;
  job.from_runs = fill->origin.xoshiro ? from_runs : NULL;
  job.log_values = __builtin_ctz((unsigned)shape->values);
  start_engine(&job.engine, fill->origin.seed, fill->origin.stream, fill->origin.xoshiro);
  int grain = WORDS_WORTH_A_THREAD / CHUNK * shape->values / shape->words;
  if (fill->axes)
    for_each_block(
        fill, &(BlockTask){fill_block, &job, shape->values, block_capacity(*shape), grain * CHUNK});
  else
    parallel_for(divide_up(fill->count, CHUNK), grain, fill_chunks, &job);
  return CUMATRIX_OK;
}

/* The compiler drops the loops that a sampler's shape leaves unused. */
#undef ON_SAMPLER
#define ON_SAMPLER(sample)                                                                         \
  DEFINE_SAMPLE_BATCH(sample##_first, sample, false)                                               \
  DEFINE_SAMPLE_BATCH(sample##_full, sample, true)                                                 \
  DEFINE_SAMPLE_RUNS(sample##_runs, sample)                                                        \
  static CuStatus sample##_run(const Fill *fill) {                                                 \
    if (!runs_in_these_lanes(sample##_shape))                                                      \
      return CUMATRIX_UNSUPPORTED;                                                                 \
    SampleBatch *retry = sample##_shape.retry == RETRY_FULL_TEST ? sample##_full : sample##_first; \
    return run_on_cpu(fill, &sample##_shape, sample##_first, retry,                                \
                      sample##_shape.is_light ? sample##_runs : NULL);                             \
  }                                                                                                \
  const SamplerKernel UNIT_TABLE(sample) = {sample##_run, false};

#include "all_distributions.h"
