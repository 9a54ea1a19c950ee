/* The host's driver of reductions: it cuts lines into chunks for the threads, and merges them.
   Sums, dots and norms of floats are bound by the conversion to double. */
#include "base/memory.h"
#include "base/threads.h"
#include "cumatrix/reduce/kernels/loops.h"
#include <limits.h>

enum {
  THREAD_GRAIN = 32768,     /* elements */
  FEW_COLUMNS_CHUNK = 8192, /* stays in the cache while the columns are read one by one */
  MERGE_GRAIN = 4096,       /* fields of partial states */
  MERGED_LINES = 32,
  ENOUGH_TASKS = 256,
  LONGEST_CENTRED_CHUNK = 2048, /* limits cancellation if a chunk starts with an outlier */
  SHORT_LINES_TILE = 1024,      /* stays in L1 until its results are written */
  WIDEST_PACKED_TILE = 256,
  NARROWEST_PACKED_TILE = 32,
  NARROWEST_BALANCED_TILE = 128,
  FEWEST_TO_BALANCE = 1 << 18 /* elements */
};

/* States in memory. Field f of state i is values[f * pitch + i]. */
typedef struct States {
  double *values;
  int64_t pitch;
} States;

typedef struct Loops {
  void (*inner)(const Reduction *job, const Chunk *chunks, int count, Tile *tile, int64_t item);
  void (*outer)(const Reduction *job, Chunk chunk, int64_t lines, Tile *tile);
  void (*merge)(const Reduction *job, States states, int64_t count, int64_t apart);
  void (*write)(const Reduction *job, States states, int64_t line, int64_t count);
} Loops;

LANE_FN State empty_state(Reducer reducer, const Reduction *job) {
  return start_state(reducer, &job->settings, !computes_in_double(job->x.type), splat(0));
}

/* Loads the states from `first` on. The lanes from `end` on are those of `filler`. */
LANE_FN State load_states(Reducer reducer, State filler, States states, int64_t first,
                          int64_t end) {
  State s = filler;
  if (end - first >= LANES) {
    EACH_FIELD(f, reducer) s.field[f] = load(states.values + f * states.pitch + first);
  } else if (end > first) {
    EACH_FIELD(f, reducer)
    s.field[f] = load_part(states.values + f * states.pitch + first, (int)(end - first));
    s = pick_state(reducer, end - first, s, filler);
  }
  return s;
}

LANE_FN void store_states(Reducer reducer, States states, int64_t first, int64_t end, State s) {
  EACH_FIELD(f, reducer) {
    if (end - first >= LANES)
      store(states.values + f * states.pitch + first, s.field[f]);
    else
      store_part(states.values + f * states.pitch + first, s.field[f], (int)(end - first));
  }
}

/* One level of the tree, in place. Each of `count` states is merged with the one `apart` further
   on; or, if `apart` is 0, neighbours are merged in pairs, which leaves half as many. */
LANE_FN void merge_level(Reducer reducer, const Reduction *job, States states, int64_t count,
                         int64_t apart) {
  const Settings settings = job->settings;
  const State empty = empty_state(reducer, job);
  int64_t merged = apart ? count : divide_up(count, 2);
  for (int64_t i = 0; i < merged; i += LANES) {
    State a = load_states(reducer, empty, states, apart ? i : 2 * i, count);
    State b = load_states(reducer, empty, states, apart ? apart + i : 2 * i + LANES, apart + count);
    EACH_FIELD(f, reducer) {
      if (!apart)
        unzip(a.field[f], b.field[f], &a.field[f], &b.field[f]);
    }
    store_states(reducer, states, i, merged, merge_states(reducer, &settings, a, b));
  }
}

// NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that the loops have filled the tile
/* `values` has room for complete vectors. */
static void write_results(Output out, int64_t line, double *values, int64_t count) {
  if (out.beta != 0 || count < LANES) {
    for (int64_t i = 0; i < count; i++)
      write_result(&out, line + i, values[i]);
    return;
  }
  for (int64_t i = 0; out.alpha != 1 && i < count; i += LANES)
    store(values + i, load(values + i) * splat(out.alpha));
  const Operand to = {out.data, 1, line + count, 0, out.stride, out.type};
  unpack_run(&to, line, count, values, CUMATRIX_DOUBLE);
}

/* One result at a time, so that none is computed unless it is wanted. No reducer has more results
   than fields. */
LANE_FN void write_lines(Reducer reducer, const Reduction *job, States states, int64_t line,
                         int64_t count) {
  const Settings settings = job->settings;
  const State empty = empty_state(reducer, job);
  _Alignas(CACHE_LINE) double values[TILE_VALUES];
  UNROLL
  for (int r = 0; r < MAX_RESULTS; r++) {
    if (r >= fields_of(reducer) || !job->outputs[r].data)
      continue;
    for (int64_t i = 0; i < count; i += LANES)
      store(
          values + i,
          finish_state(reducer, &settings, load_states(reducer, empty, states, i, count)).value[r]);
    write_results(job->outputs[r], line, values, count);
  }
}
// NOLINTEND(clang-analyzer-core.*)

#define DEFINE_LOOPS_FROM(name, type, from_float)                                                  \
  static void inner_##name##_##type(const Reduction *job, const Chunk *chunks, int count,          \
                                    Tile *tile, int64_t item) {                                    \
    set_tile_state(REDUCE_##name, tile, item,                                                      \
                   REDUCE_##name == REDUCE_EXTREME                                                 \
                       ? argmax_inner(job, chunks, count)                                          \
                       : reduce_inner(REDUCE_##name, from_float, job, chunks, count));             \
  }                                                                                                \
  static void outer_##name##_##type(const Reduction *job, Chunk chunk, int64_t lines,              \
                                    Tile *tile) {                                                  \
    if (SERVES_LINES(REDUCE_##name))                                                               \
      reduce_outer(REDUCE_##name, from_float, job, chunk, lines, tile);                            \
  }
#define DEFINE_LOOPS(name, fields, operands)                                                       \
  static void merge_##name(const Reduction *job, States states, int64_t count, int64_t apart) {    \
    merge_level(REDUCE_##name, job, states, count, apart);                                         \
  }                                                                                                \
  static void write_##name(const Reduction *job, States states, int64_t line, int64_t count) {     \
    write_lines(REDUCE_##name, job, states, line, count);                                          \
  }                                                                                                \
  DEFINE_LOOPS_FROM(name, double, false) DEFINE_LOOPS_FROM(name, float, true)
#define LIST_LOOPS(name, fields, operands)                                                         \
  {{inner_##name##_double, outer_##name##_double, merge_##name, write_##name},                     \
   {inner_##name##_float, outer_##name##_float, merge_##name, write_##name}},

EACH_REDUCER(DEFINE_LOOPS) // NOLINT(readability-identifier-naming)

/* Indexed by [reducer][from_float]. */
static const Loops loops[][2] = {EACH_REDUCER(LIST_LOOPS)};

typedef struct Schedule {
  const Reduction *job;
  const Loops *loops;
  int64_t chunk_length, chunks; /* of a line */
  int part_bits;                /* a part is 2^part_bits chunks; 0 unless there is only one line */
  int64_t tile;                 /* the lines in one outer reduction */
  Partials partials;            /* with no data if each line is one chunk */
} Schedule;

static Schedule new_schedule(const Reduction *job) {
  return (Schedule){job, &loops[job->reducer][!computes_in_double(job->x.type)], .tile = 1};
}

static States states_in(const Reduction *job, Tile *tile) {
  return (States){tile->values, tile_width(job->reducer)};
}

/* The partial states from `item` on, where item = part * lines + line. */
static States states_from(const Schedule *schedule, int64_t item) {
  return (States){schedule->partials.data + item, schedule->partials.parts * schedule->job->lines};
}

/* Writes the results if the states are final, and otherwise keeps the states. */
static void write_or_keep(const Schedule *schedule, States found, int64_t item, int64_t count) {
  if (!schedule->partials.data) {
    schedule->loops->write(schedule->job, found, item, count);
    return;
  }
  States kept = states_from(schedule, item);
  for (int f = 0; f < fields_of(schedule->job->reducer); f++)
    memcpy(kept.values + f * kept.pitch, found.values + f * found.pitch,
           (size_t)count * sizeof(double));
}

/* Merges neighbours `levels` times, and gives how many states that leaves. */
static int64_t merge_neighbours(const Schedule *schedule, States states, int64_t count,
                                int levels) {
  for (; levels > 0 && count > 1; levels--, count = divide_up(count, 2))
    schedule->loops->merge(schedule->job, states, count, 0);
  return count;
}

static Chunk chunk_of(const Schedule *schedule, int64_t number, int64_t line) {
  int64_t begin = number * schedule->chunk_length;
  return (Chunk){line, begin, smaller(begin + schedule->chunk_length, schedule->job->length)};
}

static void inner_task(const void *context, int64_t first_item, int64_t end_item) {
  const Schedule *schedule = context;
  int64_t lines = schedule->job->lines, begin = first_item << schedule->part_bits;
  int64_t end = smaller(end_item << schedule->part_bits, schedule->chunks * lines);
  int64_t number = begin / lines, line = begin % lines;
  Tile tile;
  States found = states_in(schedule->job, &tile);
  for (int64_t first = begin; first < end; first += WIDEST_PACKED_TILE) {
    int64_t reduced = smaller(end - first, WIDEST_PACKED_TILE);
    for (int64_t at = 0; at < reduced; at += LANES) {
      Chunk chunks[LANES];
      int count = (int)smaller(reduced - at, LANES);
      for (int i = 0; i < count; i++) {
        chunks[i] = chunk_of(schedule, number, line);
        if (++line == lines) {
          line = 0;
          number++;
        }
      }
      schedule->loops->inner(schedule->job, chunks, count, &tile, at);
    }
    write_or_keep(schedule, found, first >> schedule->part_bits,
                  merge_neighbours(schedule, found, reduced, schedule->part_bits));
  }
}

static void outer_task(const void *context, int64_t begin, int64_t end) {
  const Schedule *schedule = context;
  int64_t tiles = divide_up(schedule->job->lines, schedule->tile);
  Tile tile;
  for (int64_t task = begin; task < end; task++) {
    int64_t part = task / tiles, line = task % tiles * schedule->tile;
    int64_t count = smaller(schedule->job->lines - line, schedule->tile);
    schedule->loops->outer(schedule->job, chunk_of(schedule, part, line), count, &tile);
    write_or_keep(schedule, states_in(schedule->job, &tile), part * schedule->job->lines + line,
                  count);
  }
}

/* Merges and writes the lines from begin * MERGED_LINES to end * MERGED_LINES. */
static void merge_parts_task(const void *context, int64_t begin, int64_t end) {
  const Schedule *schedule = context;
  const Reduction *job = schedule->job;
  int64_t parts = schedule->partials.parts, end_line = smaller(end * MERGED_LINES, job->lines);
  for (int64_t line = begin * MERGED_LINES; line < end_line; line += WIDEST_PACKED_TILE) {
    int64_t count = smaller(end_line - line, WIDEST_PACKED_TILE);
    if (job->lines == 1)
      parts = merge_neighbours(schedule, states_from(schedule, 0), parts, INT_MAX);
    for (int64_t span = 1; span < parts; span *= 2)
      for (int64_t part = 0; part + span < parts; part += 2 * span)
        schedule->loops->merge(job, states_from(schedule, part * job->lines + line), count,
                               span * job->lines);
    schedule->loops->write(job, states_from(schedule, line), line, count);
  }
}

static void merge_parts(const Reduction *job, Partials partials) {
  Schedule schedule = new_schedule(job);
  schedule.partials = partials;
  int64_t values = MERGED_LINES * larger(partials.parts * fields_of(job->reducer), 1);
  parallel_for(divide_up(job->lines, MERGED_LINES), divide_up(MERGE_GRAIN, values),
               merge_parts_task, &schedule);
}

static void write_empty_lines(const Schedule *schedule) {
  State empty = empty_state(schedule->job->reducer, schedule->job);
  for (int64_t line = 0; line < schedule->job->lines; line += LANES)
    schedule->loops->write(schedule->job, (States){(double *)empty.field, LANES}, line,
                           smaller(schedule->job->lines - line, LANES));
}

static int64_t inner_chunk_length(const Reduction *job) {
  if (job->direction == WHOLE && job->reducer != REDUCE_EXTREME)
    return chunk_length_for(job->length, MOST_CHUNKS);
  if (job->lines > 1 && job->direction != ROWS)
    return FEW_COLUMNS_CHUNK;
  return larger(THREAD_GRAIN, chunk_length_for(job->length, divide_up(ENOUGH_TASKS, job->lines)));
}

/* This decides the order of the sums, so it depends on neither strides nor threads. */
static int64_t outer_chunk_length(const Reduction *job) {
  int64_t most_parts = divide_up(ENOUGH_TASKS, divide_up(job->lines, tile_width(job->reducer)));
  int64_t shortest = larger(256, THREAD_GRAIN / job->lines);
  return larger(shortest, divide_up(job->length, most_parts));
}

/* With few chunks, the tiles are narrowed until the threads get equal numbers of them. */
static int64_t balanced_tile(const Reduction *job, int64_t chunks, int64_t widest) {
  if (job->lines * job->length < FEWEST_TO_BALANCE)
    return widest;
  int64_t threads = cu_cpu_threads(), tiles = divide_up(job->lines, widest);
  while (chunks * tiles % threads != 0 && chunks * tiles < 4 * threads)
    tiles++;
  return larger(round_up(divide_up(job->lines, tiles), ACCUMULATORS), NARROWEST_BALANCED_TILE);
}

static int64_t outer_tile(const Reduction *job, int64_t chunks) {
  if (!needs_outer_packing(job))
    return balanced_tile(job, chunks,
                         job->length > ROWS_AT_ONCE
                             ? tile_width(job->reducer)
                             : smaller(tile_width(job->reducer), SHORT_LINES_TILE));
  int64_t tile = WIDEST_PACKED_TILE;
  while (tile > NARROWEST_PACKED_TILE && tile * job->length > PACKED_ELEMENTS)
    tile /= 2;
  return tile;
}

/* The shortest line that is worth an inner reduction. Below this, transposing a tile costs less
   than merging each line's accumulators. */
static int shortest_inner(const Reduction *job) {
  bool is_float = !computes_in_double(job->x.type);
  if (operands_of(job->reducer) == 2 && job->direction == ROWS)
    return is_float ? 32 : 16;
  if (fields_of(job->reducer) == 1 || (job->reducer == REDUCE_SQUARES && is_float))
    return job->direction == ROWS ? 32 : 48;
  return is_float ? 64 : 48;
}

/* Columns and short rows get an outer reduction. But very few columns would leave most lanes idle,
   and some reducers then do better to pack each column. */
static bool is_inner(const Reduction *job) {
  if (job->length < shortest_inner(job))
    return job->lines == 1;
  int few = job->direction == ROWS_BY_COLUMNS ? 6 : job->reducer == REDUCE_EXTREME ? 3 : 1;
  return job->direction == ROWS || job->lines <= few;
}

static CuStatus reduce(const Reduction *job) {
  Schedule schedule = new_schedule(job);
  if (job->length == 0) {
    write_empty_lines(&schedule);
    return CUMATRIX_OK;
  }
  bool inner = is_inner(job);
  schedule.chunk_length = inner ? inner_chunk_length(job) : outer_chunk_length(job);
  if (job->reducer == REDUCE_VARIANCE)
    schedule.chunk_length = smaller(schedule.chunk_length, LONGEST_CENTRED_CHUNK);
  schedule.chunks = divide_up(job->length, schedule.chunk_length);
  if (!inner)
    schedule.tile = outer_tile(job, schedule.chunks);
  else if (job->lines == 1)
    schedule.part_bits = ceil_log2(divide_up(schedule.chunks, MOST_WHOLE_PARTS), PART_BITS);
  int64_t parts = schedule.partials.parts = divide_up(schedule.chunks, 1 << schedule.part_bits);

  _Alignas(CACHE_LINE) double few_partials[MAX_FIELDS * MOST_WHOLE_PARTS];
  size_t bytes = (size_t)(fields_of(job->reducer) * parts * job->lines) * sizeof(double);
  void *allocated = NULL;
  if (parts > 1 && bytes > sizeof few_partials)
    TRY(memory_allocate(CUMATRIX_HOST, bytes, &allocated));
  if (parts > 1)
    schedule.partials.data = allocated ? allocated : few_partials;

  int64_t task_elements = smaller(schedule.chunk_length << schedule.part_bits, job->length) *
                          smaller(schedule.tile, job->lines);
  parallel_for(parts * divide_up(job->lines, schedule.tile), divide_up(THREAD_GRAIN, task_elements),
               inner ? inner_task : outer_task, &schedule);
  if (parts > 1)
    merge_parts(job, schedule.partials);
  memory_release(CUMATRIX_HOST, allocated);
  return CUMATRIX_OK;
}

const CpuReduceKernels UNIT_TABLE(reduce_kernels) = {reduce, merge_parts};
