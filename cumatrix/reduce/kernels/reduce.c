/* The host's driver of reductions: it cuts lines into pieces, threads them and merges the parts. */
#include "base/backend.h"

#if LANE_BITS == 64

#include "base/memory.h"
#include "base/threads.h"
#include "cumatrix/reduce/kernels/folds.h"
#include <limits.h>

enum {
  THREAD_GRAIN = 32768, /* elements */
  REREAD_PIECE = 8192,  /* stays in the cache while each of a few columns is read */
  MERGE_GRAIN = 4096,   /* fields, which other threads have just written */
  ENOUGH_TASKS = 256,
  LONGEST_CENTRED_PIECE = 2048, /* bounds what cancels if a piece starts with an outlier */
  SHORT_LINES_TILE = 1024,      /* stays in the first cache until its results are written */
  WIDEST_PACKED_TILE = 256,
  NARROWEST_PACKED_TILE = 32,
  NARROWEST_SHARED_TILE = 128,
  FEWEST_IN_SHARED_TILES = 1 << 18 /* elements */
};

/* States in memory. Field f of state i is values[f * pitch + i]. */
typedef struct States {
  double *values;
  int64_t pitch;
} States;

typedef struct Folds {
  void (*along)(const Reduction *job, const Piece *pieces, int count, Tile *tile, int64_t item);
  void (*across)(const Reduction *job, Piece piece, int64_t lines, Tile *tile);
  void (*merge)(const Reduction *job, States states, int64_t count, int64_t apart);
  void (*write)(const Reduction *job, States states, int64_t line, int64_t count);
} Folds;

LANE_FN State empty_state(Reducer reducer, const Reduction *job) {
  return start_state(reducer, &job->settings, job->type == CUMATRIX_FLOAT, splat(0));
}

/* The vector of states from `first` on. Those from `end` on are `filler`. */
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

/* One level of the tree, in place. Each of `count` states takes in the one `apart` further on. If
   that is 0, neighbours merge, which leaves half as many. */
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

// NOLINTBEGIN(clang-analyzer-core.*): it cannot tell that the folds have filled the tile
static void write_each(Output out, int64_t line, const double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    write_result(&out, line + i, values[i]);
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
    const Output out = job->outputs[r];
    if (r >= fields_of(reducer) || !out.data)
      continue;
    bool is_plain = out.stride == 1 && out.beta == 0 && out.type != CUMATRIX_INT32;
    int64_t stored = is_plain ? count / LANES * LANES : 0;
    for (int64_t i = 0; i < stored; i += LANES) {
      Results found =
          finish_state(reducer, &settings, load_states(reducer, empty, states, i, i + LANES));
      store_elements(out.data, out.type == CUMATRIX_FLOAT, line + i,
                     found.value[r] * splat(out.alpha));
    }
    for (int64_t i = stored; i < count; i += LANES)
      store(
          values + i,
          finish_state(reducer, &settings, load_states(reducer, empty, states, i, count)).value[r]);
    write_each(out, line + stored, values + stored, count - stored);
  }
}
// NOLINTEND(clang-analyzer-core.*)

#define DEFINE_FOLDS_FROM(name, type, from_float)                                                  \
  static void along_##name##_##type(const Reduction *job, const Piece *pieces, int count,          \
                                    Tile *tile, int64_t item) {                                    \
    set_tile_state(REDUCE_##name, tile, item,                                                      \
                   REDUCE_##name == REDUCE_EXTREME                                                 \
                       ? search_along(job, pieces, count)                                          \
                       : fold_along(REDUCE_##name, from_float, job, pieces, count));               \
  }                                                                                                \
  static void across_##name##_##type(const Reduction *job, Piece piece, int64_t lines,             \
                                     Tile *tile) {                                                 \
    if (SERVES_LINES(REDUCE_##name))                                                               \
      fold_across(REDUCE_##name, from_float, job, piece, lines, tile);                             \
  }
#define DEFINE_FOLDS(name, fields, operands)                                                       \
  static void merge_##name(const Reduction *job, States states, int64_t count, int64_t apart) {    \
    merge_level(REDUCE_##name, job, states, count, apart);                                         \
  }                                                                                                \
  static void write_##name(const Reduction *job, States states, int64_t line, int64_t count) {     \
    write_lines(REDUCE_##name, job, states, line, count);                                          \
  }                                                                                                \
  DEFINE_FOLDS_FROM(name, double, false) DEFINE_FOLDS_FROM(name, float, true)
#define LIST_FOLDS(name, fields, operands)                                                         \
  {{along_##name##_double, across_##name##_double, merge_##name, write_##name},                    \
   {along_##name##_float, across_##name##_float, merge_##name, write_##name}},

EACH_REDUCER(DEFINE_FOLDS) // NOLINT(readability-identifier-naming)

/* Indexed by [reducer][from_float]. */
static const Folds folds[][2] = {EACH_REDUCER(LIST_FOLDS)};

typedef struct Plan {
  const Reduction *job;
  const Folds *folds;
  int64_t piece_length, pieces; /* of a line */
  int part_bits;     /* a part is 2^part_bits pieces; only a lone line has more than one */
  int64_t tile;      /* the lines that are folded across together */
  Partials partials; /* with no data if each line is one piece */
} Plan;

static Plan new_plan(const Reduction *job) {
  return (Plan){job, &folds[job->reducer][job->type == CUMATRIX_FLOAT], .tile = 1};
}

static States states_in(const Reduction *job, Tile *tile) {
  return (States){tile->values, tile_width(job->reducer)};
}

/* Item number part * lines + line is that part of that line. */
static States states_from(const Plan *plan, int64_t item) {
  return (States){plan->partials.data + item, plan->partials.parts * plan->job->lines};
}

static void deliver(const Plan *plan, States found, int64_t item, int64_t count) {
  if (!plan->partials.data) {
    plan->folds->write(plan->job, found, item, count);
    return;
  }
  States kept = states_from(plan, item);
  for (int f = 0; f < fields_of(plan->job->reducer); f++)
    memcpy(kept.values + f * kept.pitch, found.values + f * found.pitch,
           (size_t)count * sizeof(double));
}

/* Merges neighbours `levels` times, and gives how many states that leaves. */
static int64_t climb_tree(const Plan *plan, States states, int64_t count, int levels) {
  for (; levels > 0 && count > 1; levels--, count = divide_up(count, 2))
    plan->folds->merge(plan->job, states, count, 0);
  return count;
}

static Piece piece_of(const Plan *plan, int64_t number, int64_t line) {
  int64_t begin = number * plan->piece_length;
  return (Piece){line, begin, smaller(begin + plan->piece_length, plan->job->length)};
}

static void along_task(const void *context, int64_t first_item, int64_t end_item) {
  const Plan *plan = context;
  int64_t lines = plan->job->lines, begin = first_item << plan->part_bits;
  int64_t end = smaller(end_item << plan->part_bits, plan->pieces * lines);
  int64_t number = begin / lines, line = begin % lines;
  Tile tile;
  States found = states_in(plan->job, &tile);
  for (int64_t first = begin; first < end; first += WIDEST_PACKED_TILE) {
    int64_t folded = smaller(end - first, WIDEST_PACKED_TILE);
    for (int64_t at = 0; at < folded; at += LANES) {
      Piece pieces[LANES];
      int count = (int)smaller(folded - at, LANES);
      for (int i = 0; i < count; i++) {
        pieces[i] = piece_of(plan, number, line);
        if (++line == lines) {
          line = 0;
          number++;
        }
      }
      plan->folds->along(plan->job, pieces, count, &tile, at);
    }
    deliver(plan, found, first >> plan->part_bits,
            climb_tree(plan, found, folded, plan->part_bits));
  }
}

static void across_task(const void *context, int64_t begin, int64_t end) {
  const Plan *plan = context;
  int64_t tiles = divide_up(plan->job->lines, plan->tile);
  Tile tile;
  for (int64_t task = begin; task < end; task++) {
    int64_t part = task / tiles, line = task % tiles * plan->tile;
    int64_t count = smaller(plan->job->lines - line, plan->tile);
    plan->folds->across(plan->job, piece_of(plan, part, line), count, &tile);
    deliver(plan, states_in(plan->job, &tile), part * plan->job->lines + line, count);
  }
}

/* Its items are groups of WAYS lines. */
static void conclude_task(const void *context, int64_t begin, int64_t end) {
  const Plan *plan = context;
  const Reduction *job = plan->job;
  int64_t parts = plan->partials.parts, end_line = smaller(end * WAYS, job->lines);
  for (int64_t line = begin * WAYS; line < end_line; line += WIDEST_PACKED_TILE) {
    int64_t count = smaller(end_line - line, WIDEST_PACKED_TILE);
    if (job->lines == 1)
      parts = climb_tree(plan, states_from(plan, 0), parts, INT_MAX);
    for (int64_t span = 1; span < parts; span *= 2)
      for (int64_t part = 0; part + span < parts; part += 2 * span)
        plan->folds->merge(job, states_from(plan, part * job->lines + line), count,
                           span * job->lines);
    plan->folds->write(job, states_from(plan, line), line, count);
  }
}

static void conclude(const Reduction *job, Partials partials) {
  Plan plan = new_plan(job);
  plan.partials = partials;
  int64_t values = WAYS * larger(partials.parts * fields_of(job->reducer), 1);
  parallel_for(divide_up(job->lines, WAYS), divide_up(MERGE_GRAIN, values), conclude_task, &plan);
}

static void write_empty_lines(const Plan *plan) {
  State empty = empty_state(plan->job->reducer, plan->job);
  for (int64_t line = 0; line < plan->job->lines; line += LANES)
    plan->folds->write(plan->job, (States){(double *)empty.field, LANES}, line,
                       smaller(plan->job->lines - line, LANES));
}

static int64_t along_piece_length(const Reduction *job) {
  if (job->direction == WHOLE && job->reducer != REDUCE_EXTREME)
    return piece_length_for(job->length, MOST_PIECES);
  if (job->lines > 1 && job->direction != ROWS)
    return REREAD_PIECE;
  return larger(THREAD_GRAIN, piece_length_for(job->length, divide_up(ENOUGH_TASKS, job->lines)));
}

/* The order of the sums follows from the shape alone; the strides decide only the tile. */
static int64_t across_piece_length(const Reduction *job) {
  int64_t most_parts = divide_up(ENOUGH_TASKS, divide_up(job->lines, tile_width(job->reducer)));
  int64_t shortest = larger(256, THREAD_GRAIN / job->lines);
  return larger(shortest, divide_up(job->length, most_parts));
}

/* Where there are few pieces, each is cut into as many tiles as give the threads equal shares. */
static int64_t shared_tile(const Reduction *job, int64_t pieces, int64_t widest) {
  if (job->lines * job->length < FEWEST_IN_SHARED_TILES)
    return widest;
  int64_t threads = cu_cpu_threads(), tiles = divide_up(job->lines, widest);
  while (pieces * tiles % threads != 0 && pieces * tiles < 4 * threads)
    tiles++;
  return larger(round_up(divide_up(job->lines, tiles), WAYS), NARROWEST_SHARED_TILE);
}

static int64_t across_tile(const Reduction *job, int64_t pieces) {
  if (!needs_packing_across(job))
    return shared_tile(job, pieces,
                       job->length > ROWS_AT_ONCE
                           ? tile_width(job->reducer)
                           : smaller(tile_width(job->reducer), SHORT_LINES_TILE));
  int64_t tile = WIDEST_PACKED_TILE;
  while (tile > NARROWEST_PACKED_TILE && tile * job->length > PACKED_ELEMENTS)
    tile /= 2;
  return tile;
}

/* The dearer the merging of a row's states, and the cheaper its turning, the longer it must be. */
static int shortest_along(const Reduction *job) {
  bool is_float = job->type == CUMATRIX_FLOAT;
  if (operands_of(job->reducer) == 2 && job->direction == ROWS)
    return is_float ? 32 : 16;
  if (fields_of(job->reducer) == 1 || (job->reducer == REDUCE_SQUARES && is_float))
    return job->direction == ROWS ? 32 : 48;
  return is_float ? 64 : 48;
}

/* Short rows are folded side by side, as columns are. But a few columns leave most lanes idle,
   which costs some folds more than gathering each column does. */
static bool folds_along(const Reduction *job) {
  if (job->length < shortest_along(job))
    return job->lines == 1;
  int few = job->direction == CROSSED ? 6 : job->reducer == REDUCE_EXTREME ? 3 : 1;
  return job->direction == ROWS || job->lines <= few;
}

static CuStatus reduce(const Reduction *job) {
  Plan plan = new_plan(job);
  if (job->length == 0) {
    write_empty_lines(&plan);
    return CUMATRIX_OK;
  }
  bool along = folds_along(job);
  plan.piece_length = along ? along_piece_length(job) : across_piece_length(job);
  if (job->reducer == REDUCE_VARIANCE)
    plan.piece_length = smaller(plan.piece_length, LONGEST_CENTRED_PIECE);
  plan.pieces = divide_up(job->length, plan.piece_length);
  if (!along)
    plan.tile = across_tile(job, plan.pieces);
  else if (job->lines == 1)
    plan.part_bits = bits_for(divide_up(plan.pieces, MOST_WHOLE_PARTS), PART_BITS);
  int64_t parts = plan.partials.parts = divide_up(plan.pieces, 1 << plan.part_bits);

  _Alignas(CACHE_LINE) double few_partials[MAX_FIELDS * MOST_WHOLE_PARTS];
  size_t bytes = (size_t)(fields_of(job->reducer) * parts * job->lines) * sizeof(double);
  void *allocated = NULL;
  if (parts > 1 && bytes > sizeof few_partials)
    TRY(memory_allocate(CUMATRIX_HOST, bytes, &allocated));
  if (parts > 1)
    plan.partials.data = allocated ? allocated : few_partials;

  int64_t task_elements =
      smaller(plan.piece_length << plan.part_bits, job->length) * smaller(plan.tile, job->lines);
  parallel_for(parts * divide_up(job->lines, plan.tile), divide_up(THREAD_GRAIN, task_elements),
               along ? along_task : across_task, &plan);
  if (parts > 1)
    conclude(job, plan.partials);
  memory_release(CUMATRIX_HOST, allocated);
  return CUMATRIX_OK;
}

const CpuReduceKernels UNIT_TABLE(reduce_kernels) = {reduce, conclude};

#endif
