/* The host's loops. An inner reduction runs the lanes along a line. An outer one gives each line a
   lane, as suits columns and short rows. Both leave a state for each chunk of a line. */
#ifndef CUMATRIX_REDUCE_KERNELS_LOOPS_H
#define CUMATRIX_REDUCE_KERNELS_LOOPS_H

#include "cumatrix/kernels/pack.h"
#include "cumatrix/reduce/kernels/argmax.h"
#include "cumatrix/reduce/kernels/elements.h"
#include "cumatrix/reduce/kernels/reducers.h"

enum {
  ACCUMULATOR_VECTORS = ACCUMULATORS / LANES,
  UNROLLED_VECTORS = LANES > 1 ? 4 : 1,
  UNROLLED_LANES = UNROLLED_VECTORS * LANES,
  ROWS_AT_ONCE = 8, /* in an outer reduction of more than FEW_LINES that needs no packing */
  FEW_LINES = 16,
  L2_BYTES = 1 << 20,
  PREFETCH_BYTES = 1536, /* the prefetch distance */
  TILE_VALUES = 4096,
  PACKED_ELEMENTS = 2048
};

/* Keeps the accumulators of x86 in registers, without unrolling plain C 32 times. */
#define UNROLL_ACCUMULATORS _Pragma("GCC unroll 8")

/* Holds elements in the type that they are computed in. */
typedef union Packed {
  _Alignas(CACHE_LINE) float floats[PACKED_ELEMENTS];
  double doubles[PACKED_ELEMENTS];
} Packed;

static CuType packed_type(const Operand *x) {
  return traits_of(x->type).computed_in;
}

static __attribute__((noinline)) double load_any_element(const void *element, CuType type) {
  return load_element(element, 0, type);
}

LANE_FN Real lane_indexes(void) {
  return load((const double[]){0, 1, 2, 3, 4, 5, 6, 7});
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares f
#define EACH_FIELD(f, reducer) UNROLL for (int f = 0; (f) < fields_of(reducer); (f)++)

LANE_FN void copy_state(Reducer reducer, State *to, const State *from) {
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it thinks that fields_of can vary
  EACH_FIELD(f, reducer) to->field[f] = from->field[f];
}

/* The first `count` lanes of one state, and the rest of another. */
LANE_FN State pick_state(Reducer reducer, int64_t count, State first_ones, State others) {
  Mask which = less(lane_indexes(), splat((double)count));
  EACH_FIELD(f, reducer) others.field[f] = pick(which, first_ones.field[f], others.field[f]);
  return others;
}

/* Merges the second half of the states into the first, until one is left. With `within`, it does so
   to the lanes of each of LANES states, and lane i of states[0] gets the result for states[i]. */
LANE_FN void merge_halves(Reducer reducer, const Settings *settings, State *states, int count,
                          bool within, bool aligned) {
  UNROLL_ACCUMULATORS
  for (int half = count / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; i++) {
      State a = states[i], b = states[i + half];
      EACH_FIELD(f, reducer) {
        if (within)
          zip(a.field[f], b.field[f], &a.field[f], &b.field[f]);
      }
      State merged = merge_aligned_if(aligned, reducer, settings, a, b);
      copy_state(reducer, &states[i], &merged);
    }
  }
}

/* The inputs to one step of up to UNROLLED_VECTORS states. */
typedef struct StepInputs {
  Real x[UNROLLED_VECTORS], y[UNROLLED_VECTORS], position[UNROLLED_VECTORS];
} StepInputs;

/* Testing the sum of all the new squares for overflow is much cheaper than testing each one. */
LANE_FN void step_states(Reducer reducer, const Settings *settings, bool from_float, State *s,
                         const StepInputs *in, int vectors) {
  if (has_scale(reducer, from_float)) {
    Real squares = splat(0);
    UNROLL
    for (int v = 0; v < vectors; v++)
      squares = add_coming_squares(reducer, squares, &s[v], in->x[v], in->y[v]);
    if (__builtin_expect(any_lane(inverse(less(squares, splat(LARGEST_SCALED * LARGEST_SCALED)))),
                         0)) {
      UNROLL
      for (int v = 0; v < vectors; v++)
        rescale(reducer, &s[v], in->x[v], in->y[v]);
    }
  }
  UNROLL
  for (int v = 0; v < vectors; v++) {
    State stepped =
        step_at_scale(reducer, settings, from_float, s[v], in->x[v], in->y[v], in->position[v]);
    copy_state(reducer, &s[v], &stepped);
  }
}

LANE_FN void step_accumulators(Reducer reducer, const Settings *settings, bool from_float,
                               State *accumulators, const void *x, const void *y, int64_t position,
                               int64_t count) {
  int64_t at = 0, steps = count / ACCUMULATORS;
  Real base = splat((double)position) + lane_indexes();
  for (; at + ACCUMULATORS <= count; at += ACCUMULATORS) {
    UNROLL_ACCUMULATORS
    for (int64_t first = 0; first < ACCUMULATORS; first += UNROLLED_LANES) {
      StepInputs in;
      UNROLL
      for (int64_t v = 0; v < UNROLLED_VECTORS; v++) {
        if (operands_of(reducer) == 1)
          prefetch_vector(x, from_float, at + PREFETCH_BYTES / bytes_of(from_float),
                          first / LANES + v);
        in.x[v] = load_elements(x, from_float, at + first + v * LANES, LANES);
        in.y[v] = load_elements(y, from_float, at + first + v * LANES, LANES);
        in.position[v] = base + splat((double)(first + v * LANES));
      }
      step_states(reducer, settings, from_float, accumulators + first / LANES, &in,
                  UNROLLED_VECTORS);
    }
    base += splat(ACCUMULATORS);
  }
  UNROLL_ACCUMULATORS
  for (int64_t v = 0; v < ACCUMULATOR_VECTORS; v++, at += LANES) {
    count_elements(reducer, &accumulators[v], splat((double)steps));
    if (at < count) {
      int left = (int)smaller(count - at, LANES);
      State stepped = step_state(
          reducer, settings, from_float, accumulators[v], load_elements(x, from_float, at, left),
          load_elements(y, from_float, at, left), splat((double)(position + at)) + lane_indexes());
      count_elements(reducer, &stepped, splat(1));
      if (left < LANES)
        stepped = pick_state(reducer, left, stepped, accumulators[v]);
      copy_state(reducer, &accumulators[v], &stepped);
    }
  }
}

/* The positions from `begin` to `end` of a line. */
typedef struct Chunk {
  int64_t line, begin, end;
} Chunk;

/* Whether an inner reduction can read the operand where it lies. */
static bool has_dense_lines(const Reduction *job, const Operand *x) {
  return x->col_step == 1 && x->rows == job->lines && x->type == packed_type(x);
}

/* A constant `dense` keeps calls, and so register spills, out of the caller's loop. */
LANE_FN const void *pack_chunk(bool dense, bool from_float, Packed *buffer, const Reduction *job,
                               const Operand *x, Chunk chunk) {
  if (dense)
    return (char *)x->data + (chunk.line * x->row_step + chunk.begin) * bytes_of(from_float);
  return pack_run(buffer, packed_type(x), x, chunk.line * job->length + chunk.begin,
                  chunk.end - chunk.begin);
}

LANE_FN void step_chunk(Reducer reducer, const Settings *settings, bool from_float, bool dense,
                        const Reduction *job, Chunk chunk, State *accumulators) {
  Packed x_buffer, y_buffer;
  Chunk run = chunk;
  do {
    run.end = dense ? chunk.end : smaller(chunk.end, run.begin + PACKED_ELEMENTS);
    const void *x = pack_chunk(dense, from_float, &x_buffer, job, &job->x, run), *y = x;
    if (operands_of(reducer) == 2)
      y = pack_chunk(dense, from_float, &y_buffer, job, &job->y, run);
    step_accumulators(reducer, settings, from_float, accumulators, x, y, run.begin,
                      run.end - run.begin);
    run.begin = run.end;
  } while (run.begin < chunk.end);
}

LANE_FN State reduce_chunks(Reducer reducer, bool from_float, bool dense, const Reduction *job,
                            const Chunk *chunks, int count) {
  const Settings settings = job->settings;
  bool aligned = from_float || reducer != REDUCE_DISTANCE; /* no chunk has been rescaled */
  State reduced[LANES];
  for (int i = 0; i < LANES; i++) {
    State s = start_state(reducer, &settings, from_float, splat(0));
    if (i < count) {
      const void *first =
          dense ? pack_chunk(true, from_float, NULL, job, &job->x, chunks[i])
                : address_of_index(job->x, chunks[i].line * job->length + chunks[i].begin);
      double value = dense ? load_element(first, 0, from_float ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE)
                           : load_any_element(first, job->x.type);
      s = start_state(reducer, &settings, from_float, splat(value));
      /* Merging a copy lets the accumulators stay in registers. */
      State accumulators[ACCUMULATOR_VECTORS], tree[ACCUMULATOR_VECTORS];
      UNROLL_ACCUMULATORS
      for (int v = 0; v < ACCUMULATOR_VECTORS; v++)
        accumulators[v] = s;
      step_chunk(reducer, &settings, from_float, dense, job, chunks[i], accumulators);
      UNROLL_ACCUMULATORS
      for (int v = 0; v < ACCUMULATOR_VECTORS; v++) {
        copy_state(reducer, &tree[v], &accumulators[v]);
        if (has_scale(reducer, from_float))
          aligned &= !any_lane(less(accumulators[v].field[SCALE], s.field[SCALE]));
      }
      merge_halves(reducer, &settings, tree, ACCUMULATOR_VECTORS, false, aligned);
      copy_state(reducer, &s, &tree[0]);
    }
    copy_state(reducer, &reduced[i], &s);
  }
  merge_halves(reducer, &settings, reduced, LANES, true, aligned);
  return reduced[0];
}

/* Reduces up to LANES chunks, none empty. Lane i of the result is for chunks[i]. */
LANE_FN State reduce_inner(Reducer reducer, bool from_float, const Reduction *job,
                           const Chunk *chunks, int count) {
  if (has_dense_lines(job, &job->x) && (operands_of(reducer) == 1 || has_dense_lines(job, &job->y)))
    return reduce_chunks(reducer, from_float, true, job, chunks, count);
  return reduce_chunks(reducer, from_float, false, job, chunks, count);
}

/* reduce_inner for REDUCE_EXTREME. No order of steps changes an extreme, so the search can be in
   the elements' own precision, which for floats has twice the lanes. */
static State argmax_inner(const Reduction *job, const Chunk *chunks, int count) {
  bool from_float = !computes_in_double(job->x.type), dense = has_dense_lines(job, &job->x);
  Argmax *argmax = from_float ? ARGMAX(32) : ARGMAX(64);
  /* Dense lines that are one chunk each are searched in one call. */
  int together = dense && job->length == chunks[0].end - chunks[0].begin ? count : 1;
  Packed buffer;
  State found = start_state(REDUCE_EXTREME, &job->settings, from_float, splat(0));
  double values[LANES] = {0}, indices[LANES] = {0};
  for (int i = 0; i < count; i += together) {
    Mask in_lanes =
        less_equal(splat(i), lane_indexes()) & less(lane_indexes(), splat(i + together));
    for (int64_t at = chunks[i].begin, length; at < chunks[i].end; at += length) {
      length = smaller(chunks[i].end - at, dense ? ARGMAX_MOST_ELEMENTS : PACKED_ELEMENTS);
      argmax(pack_chunk(dense, from_float, &buffer, job, &job->x,
                        (Chunk){chunks[i].line, at, at + length}),
             job->x.row_step, together, length, &job->settings, values + i, indices + i);
      Real key = extreme_key(load(values), &job->settings);
      keep_extreme(found.field, in_lanes & beats(key, found.field[BEST]), key,
                   splat((double)at) + load(indices));
    }
  }
  return found;
}

/* The states of a tile of lines, indexed by [field][line]. */
typedef struct Tile {
  _Alignas(CACHE_LINE) double values[TILE_VALUES];
} Tile;

LANE_FN int64_t tile_width(Reducer reducer) {
  return TILE_VALUES / larger(fields_of(reducer), 1) / ACCUMULATORS * ACCUMULATORS;
}

LANE_FN State tile_state(Reducer reducer, const Tile *tile, int64_t line, State s) {
  EACH_FIELD(f, reducer) s.field[f] = load(tile->values + f * tile_width(reducer) + line);
  return s;
}

LANE_FN void set_tile_state(Reducer reducer, Tile *tile, int64_t line, State s) {
  EACH_FIELD(f, reducer) store(tile->values + f * tile_width(reducer) + line, s.field[f]);
}

/* Some neighbouring positions of all the lines of a tile, with a row for each position. */
typedef struct Batch {
  Operand x, y;
  int64_t position, rows;
  int64_t ahead; /* from an element of x to the one to prefetch */
  bool is_first, prefetches;
} Batch;

/* Steps `vectors` vectors of `count` lines each, from `line` on, down the rows of a batch. */
LANE_FN void step_down(Reducer reducer, const Settings *settings, bool from_float, Tile *tile,
                       const Batch *batch, int64_t line, int vectors, int count) {
  Operand x = batch->x, y = batch->y;
  State s[UNROLLED_VECTORS];
  UNROLL
  for (int64_t v = 0; v < vectors; v++) {
    s[v] = start_state(reducer, settings, from_float,
                       load_elements(x.data, from_float, line + v * LANES, count));
    if (!batch->is_first)
      s[v] = tile_state(reducer, tile, line + v * LANES, s[v]);
  }
  Real position = splat((double)batch->position);
  for (int64_t row = 0; row < batch->rows; row++) {
    StepInputs in;
    UNROLL
    for (int64_t v = 0; v < vectors; v++) {
      /* The hardware prefetcher would follow the rows down, not this row along. */
      if (vectors > 1 && batch->prefetches)
        prefetch_vector(x.data, from_float, row * x.row_step + line + batch->ahead, v);
      in.x[v] = load_elements(x.data, from_float, row * x.row_step + line + v * LANES, count);
      in.y[v] = load_elements(y.data, from_float, row * y.row_step + line + v * LANES, count);
      in.position[v] = position;
    }
    /* A new extreme is rare, so a branch spares a lone vector the latency of each update. */
    if (reducer != REDUCE_EXTREME || vectors > 1 ||
        __builtin_expect(any_lane(beats(extreme_key(in.x[0], settings), s[0].field[BEST])), 0))
      step_states(reducer, settings, from_float, s, &in, vectors);
    position += splat(1);
  }
  UNROLL
  for (int64_t v = 0; v < vectors; v++) {
    count_elements(reducer, &s[v], splat((double)batch->rows));
    set_tile_state(reducer, tile, line + v * LANES, s[v]);
  }
}

/* Whether an outer reduction can read the operand where it lies. */
static bool has_adjacent_lines(const Operand *x) {
  return x->row_step == 1 && x->type == packed_type(x);
}

static bool needs_outer_packing(const Reduction *job) {
  return !has_adjacent_lines(&job->x) ||
         (operands_of(job->reducer) == 2 && !has_adjacent_lines(&job->y));
}

/* Gives the transpose of a block of x, with consecutive elements in its rows. */
LANE_FN Operand pack_transposed(Packed *buffer, const Operand *x, Region region) {
  Operand block = transposed(operand_block(*x, region));
  if (has_adjacent_lines(x))
    return block;
  Operand packed = dense_operand(buffer, block.rows, block.cols, packed_type(x));
  copy_block(packed, block);
  return packed;
}

/* Reduces the same chunk of `lines` neighbouring lines. */
LANE_FN void reduce_outer(Reducer reducer, bool from_float, const Reduction *job, Chunk chunk,
                          int64_t lines, Tile *tile) {
  const Settings settings = job->settings;
  int64_t most_rows = lines <= FEW_LINES || needs_outer_packing(job)
                          ? PACKED_ELEMENTS / round_up(lines, FEW_LINES)
                          : ROWS_AT_ONCE;
  /* Prefetching runs ahead along each row, and from its end into that row of a later batch. */
  int lead = PREFETCH_BYTES / bytes_of(from_float);
  int batches_ahead = lead / (int)lines, lines_ahead = lead % (int)lines;
  Packed x_buffer, y_buffer;
  for (int64_t at = chunk.begin; at < chunk.end; at += most_rows) {
    Batch batch = {.position = at,
                   .rows = smaller(chunk.end - at, most_rows),
                   .is_first = at == chunk.begin,
                   .prefetches = job->lines * job->length * bytes_of(from_float) > L2_BYTES};
    Region region = {chunk.line, lines, at, batch.rows};
    batch.x = pack_transposed(&x_buffer, &job->x, region);
    batch.y = operands_of(reducer) == 2 ? pack_transposed(&y_buffer, &job->y, region) : batch.x;
    int64_t line = 0;
    for (; line + UNROLLED_LANES <= lines; line += UNROLLED_LANES) {
      bool wraps = line + lines_ahead >= lines && at + most_rows < chunk.end;
      batch.ahead =
          (batches_ahead + wraps) * most_rows * batch.x.row_step + lines_ahead - wraps * lines;
      step_down(reducer, &settings, from_float, tile, &batch, line, UNROLLED_VECTORS, LANES);
    }
    for (; line < lines; line += LANES)
      step_down(reducer, &settings, from_float, tile, &batch, line, 1,
                (int)smaller(lines - line, LANES));
  }
}

#endif
