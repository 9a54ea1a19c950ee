/* The host's inner loops. Each leaves a vector of states that has one lane for each line or piece.
 */
#ifndef CUMATRIX_REDUCE_KERNELS_FOLDS_H
#define CUMATRIX_REDUCE_KERNELS_FOLDS_H

#include "cumatrix/reduce/kernels/elements.h"
#include "cumatrix/reduce/kernels/locate.h"
#include "cumatrix/reduce/kernels/reducers.h"
#include "cumatrix/reduce/kernels/turn.h"
#include "cumatrix/reduce/pack.h"

enum {
  WAY_VECTORS = WAYS / LANES,
  ROWS_AT_ONCE = 8,
  FEW_LINES = 16,
  VECTORS_AT_ONCE = LANES > 1 ? 4 : 1,
  WAYS_AT_ONCE = VECTORS_AT_ONCE * LANES,
  CACHED_BYTES = 1 << 20, /* a matrix up to this size is likely in the second cache */
  TILE_VALUES = 4096,
  COLUMN_BATCH = 128 /* so few that the next ones arrive while these are folded */
};

/* Keeps the running states of x86 in registers, without unrolling plain C 32 times. */
#define UNROLL_WAYS _Pragma("GCC unroll 8")

static const double way_numbers[WAYS] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                         11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                         22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares f
#define EACH_FIELD(f, reducer) UNROLL for (int f = 0; (f) < fields_of(reducer); (f)++)

LANE_FN void copy_state(Reducer reducer, State *to, const State *from) {
  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it thinks that fields_of can vary
  EACH_FIELD(f, reducer) to->field[f] = from->field[f];
}

LANE_FN State pick_state(Reducer reducer, int64_t count, State first_ones, State others) {
  Mask which = less(load(way_numbers), splat((double)count));
  EACH_FIELD(f, reducer) others.field[f] = pick(which, first_ones.field[f], others.field[f]);
  return others;
}

/* Merges each state with the one half way further on, until one is left. With `within`, that goes
   for the lanes of each of LANES states, and lane i is left with the root of states[i]. */
LANE_FN void merge_halves(Reducer reducer, const Settings *settings, State *states, int count,
                          bool within, bool aligned) {
  UNROLL_WAYS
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

/* What VECTORS_AT_ONCE states, or fewer, step over. */
typedef struct Steps {
  Real x[VECTORS_AT_ONCE], y[VECTORS_AT_ONCE], position[VECTORS_AT_ONCE];
} Steps;

/* One test of all their squares is much cheaper than asking whether each element fits the scale. */
LANE_FN void step_states(Reducer reducer, const Settings *settings, bool from_float, State *s,
                         const Steps *in, int vectors) {
  if (has_scale(reducer, from_float)) {
    Real squares = splat(0);
    UNROLL
    for (int v = 0; v < vectors; v++)
      squares = add_coming_squares(reducer, squares, &s[v], in->x[v], in->y[v]);
    if (__builtin_expect(any_lane(inverse(less(squares, splat(LARGEST_SCALED * LARGEST_SCALED)))),
                         0)) {
      UNROLL
      for (int v = 0; v < vectors; v++)
        make_room(reducer, &s[v], in->x[v], in->y[v]);
    }
  }
  UNROLL
  for (int v = 0; v < vectors; v++) {
    State stepped =
        step_at_scale(reducer, settings, from_float, s[v], in->x[v], in->y[v], in->position[v]);
    copy_state(reducer, &s[v], &stepped);
  }
}

LANE_FN void step_ways(Reducer reducer, const Settings *settings, bool from_float, State *ways,
                       const void *x, const void *y, int64_t position, int64_t count) {
  int64_t at = 0;
  Real base = splat((double)position);
  for (; at + WAYS <= count; at += WAYS) {
    UNROLL_WAYS
    for (int64_t way = 0; way < WAYS; way += WAYS_AT_ONCE) {
      Steps in;
      UNROLL
      for (int64_t v = 0; v < VECTORS_AT_ONCE; v++) {
        if (operands_of(reducer) == 1)
          prefetch_vector(x, from_float, at + PREFETCH_BYTES / bytes_of(from_float),
                          way / LANES + v);
        in.x[v] = load_elements(x, from_float, at + way + v * LANES, LANES);
        in.y[v] = load_elements(y, from_float, at + way + v * LANES, LANES);
        in.position[v] = base + load(way_numbers + way + v * LANES);
      }
      step_states(reducer, settings, from_float, ways + way / LANES, &in, VECTORS_AT_ONCE);
    }
    base += splat(WAYS);
  }
  UNROLL_WAYS
  for (int64_t v = 0; v < WAY_VECTORS; v++, at += LANES) {
    count_elements(reducer, &ways[v], splat((double)(count >> WAY_BITS)));
    if (at < count) {
      int left = (int)smaller(count - at, LANES);
      State stepped =
          step_state(reducer, settings, from_float, ways[v], load_elements(x, from_float, at, left),
                     load_elements(y, from_float, at, left),
                     splat((double)(position + at)) + load(way_numbers));
      count_elements(reducer, &stepped, splat(1));
      if (left < LANES)
        stepped = pick_state(reducer, left, stepped, ways[v]);
      copy_state(reducer, &ways[v], &stepped);
    }
  }
}

typedef struct Piece {
  int64_t line, begin, end;
} Piece;

/* As pack_along. Knowing that the elements are ready keeps calls, and so spills, out of a fold. */
LANE_FN const void *elements_along(bool ready, bool from_float, Packed *buffer, const Source *x,
                                   CuType type, Piece part) {
  if (ready)
    return (const char *)x->data + (part.line * x->line_stride + part.begin) * bytes_of(from_float);
  return pack_along(buffer, x, type, part.line, part.begin, part.end - part.begin);
}

LANE_FN void step_piece(Reducer reducer, const Settings *settings, bool from_float, bool ready,
                        const Reduction *job, Piece piece, State *ways) {
  int64_t batch = job->x.step > 1 ? COLUMN_BATCH : PACKED_ELEMENTS;
  Packed x_buffer, y_buffer;
  for (Piece part = piece; part.begin < piece.end; part.begin = part.end) {
    part.end = ready ? piece.end : smaller(piece.end, part.begin + batch);
    const void *x = elements_along(ready, from_float, &x_buffer, &job->x, job->type, part), *y = x;
    if (operands_of(reducer) == 2)
      y = elements_along(ready, from_float, &y_buffer, &job->y, job->type, part);
    step_ways(reducer, settings, from_float, ways, x, y, part.begin, part.end - part.begin);
  }
}

LANE_FN State fold_pieces(Reducer reducer, bool from_float, bool ready, const Reduction *job,
                          const Piece *pieces, int count) {
  const Settings settings = job->settings;
  bool aligned = from_float || reducer != REDUCE_DISTANCE; /* each piece has kept its first scale */
  State folded[LANES];
  for (int i = 0; i < LANES; i++) {
    State s = start_state(reducer, &settings, from_float, splat(0));
    if (i < count) {
      double first = source_element(&job->x, job->type, pieces[i].line, pieces[i].begin);
      s = start_state(reducer, &settings, from_float, splat(first));
      State ways[WAY_VECTORS], tree[WAY_VECTORS]; /* the copy lets `ways` stay in registers */
      UNROLL_WAYS
      for (int v = 0; v < WAY_VECTORS; v++)
        ways[v] = s;
      step_piece(reducer, &settings, from_float, ready, job, pieces[i], ways);
      UNROLL_WAYS
      for (int v = 0; v < WAY_VECTORS; v++) {
        copy_state(reducer, &tree[v], &ways[v]);
        if (has_scale(reducer, from_float))
          aligned &= !any_lane(less(ways[v].field[SCALE], s.field[SCALE]));
      }
      merge_halves(reducer, &settings, tree, WAY_VECTORS, false, aligned);
      copy_state(reducer, &s, &tree[0]);
    }
    copy_state(reducer, &folded[i], &s);
  }
  merge_halves(reducer, &settings, folded, LANES, true, aligned);
  State roots = start_state(reducer, &settings, from_float, splat(0));
  copy_state(reducer, &roots, &folded[0]);
  return roots;
}

/* Folds up to LANES pieces, none empty, each with its lanes along the line. */
LANE_FN State fold_along(Reducer reducer, bool from_float, const Reduction *job,
                         const Piece *pieces, int count) {
  if (is_ready_along(&job->x, job->type) &&
      (operands_of(reducer) == 1 || is_ready_along(&job->y, job->type)))
    return fold_pieces(reducer, from_float, true, job, pieces, count);
  return fold_pieces(reducer, from_float, false, job, pieces, count);
}

/* No order of steps changes an extreme, so a search in the elements' own precision stands in for
   fold_along. */
static State search_along(const Reduction *job, const Piece *pieces, int count) {
  bool from_float = job->type == CUMATRIX_FLOAT, ready = is_ready_along(&job->x, job->type);
  Locator *locate = from_float ? LOCATOR(32) : LOCATOR(64);
  int together = ready && job->length == pieces[0].end - pieces[0].begin ? count : 1;
  Packed buffer;
  State found = start_state(REDUCE_EXTREME, &job->settings, from_float, splat(0));
  double values[LANES] = {0}, indices[LANES] = {0};
  for (int i = 0; i < count; i += together) {
    Mask in_lanes =
        less_equal(splat(i), load(way_numbers)) & less(load(way_numbers), splat(i + together));
    for (int64_t at = pieces[i].begin, length; at < pieces[i].end; at += length) {
      length = smaller(pieces[i].end - at, ready ? MOST_LOCATED : PACKED_ELEMENTS);
      locate(pack_along(&buffer, &job->x, job->type, pieces[i].line, at, length),
             job->x.line_stride, together, length, &job->settings, values + i, indices + i);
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
  return TILE_VALUES / larger(fields_of(reducer), 1) / WAYS * WAYS;
}

LANE_FN State tile_state(Reducer reducer, const Tile *tile, int64_t line, State s) {
  EACH_FIELD(f, reducer) s.field[f] = load(tile->values + f * tile_width(reducer) + line);
  return s;
}

LANE_FN void set_tile_state(Reducer reducer, Tile *tile, int64_t line, State s) {
  EACH_FIELD(f, reducer) store(tile->values + f * tile_width(reducer) + line, s.field[f]);
}

/* Some neighbouring positions of all the lines of a tile. */
typedef struct Batch {
  Block x, y;
  int64_t position, rows;
  int64_t ahead; /* from an element of x to the one to prefetch */
  bool is_first, prefetches;
} Batch;

/* Steps `vectors` vectors of `count` lines each, from `line` on, down the rows of a batch. */
LANE_FN void step_down(Reducer reducer, const Settings *settings, bool from_float, Tile *tile,
                       const Batch *batch, int64_t line, int vectors, int count) {
  Block x = batch->x, y = batch->y;
  State s[VECTORS_AT_ONCE];
  UNROLL
  for (int64_t v = 0; v < vectors; v++) {
    s[v] = start_state(reducer, settings, from_float,
                       load_elements(x.data, from_float, line + v * LANES, count));
    if (!batch->is_first)
      s[v] = tile_state(reducer, tile, line + v * LANES, s[v]);
  }
  Real position = splat((double)batch->position);
  for (int64_t row = 0; row < batch->rows; row++) {
    Steps in;
    UNROLL
    for (int64_t v = 0; v < vectors; v++) {
      /* The processor would guess that the next row is wanted, not the rest of this one. */
      if (vectors > 1 && batch->prefetches)
        prefetch_vector(x.data, from_float, row * x.pitch + line + batch->ahead, v);
      in.x[v] = load_elements(x.data, from_float, row * x.pitch + line + v * LANES, count);
      in.y[v] = load_elements(y.data, from_float, row * y.pitch + line + v * LANES, count);
      in.position[v] = position;
    }
    /* A new extreme is rare, and a lone vector would otherwise wait for each comparison. */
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

/* Gives `count` elements of `lines` lines, as a block with one row for each position. */
static Block pack_across(Packed *buffer, const Source *x, CuType type, int64_t line, int64_t lines,
                         int64_t position, int64_t count) {
  const void *first = source_address(x, type, line, position);
  if (is_ready_across(x, type))
    return (Block){first, x->step};
  if (type == CUMATRIX_INT32)
    pack_lines(buffer, x, type, line, lines, position, count);
  else
    (type == CUMATRIX_FLOAT ? TURNER(32) : TURNER(64))(buffer, lines, first, x->line_stride, lines,
                                                       count);
  return (Block){buffer, lines};
}

LANE_FN bool needs_packing_across(const Reduction *job) {
  return !is_ready_across(&job->x, job->type) ||
         (operands_of(job->reducer) == 2 && !is_ready_across(&job->y, job->type));
}

/* Folds the same piece of `lines` lines, one line to a lane. */
LANE_FN void fold_across(Reducer reducer, bool from_float, const Reduction *job, Piece piece,
                         int64_t lines, Tile *tile) {
  const Settings settings = job->settings;
  int64_t most_rows = lines <= FEW_LINES || needs_packing_across(job)
                          ? PACKED_ELEMENTS / round_up(lines, FEW_LINES)
                          : ROWS_AT_ONCE;
  /* Prefetching runs ahead along each row, and from its end into that row of a later batch. */
  int lead = PREFETCH_BYTES / bytes_of(from_float);
  int batches_ahead = lead / (int)lines, lines_ahead = lead % (int)lines;
  Packed x_buffer, y_buffer;
  for (int64_t at = piece.begin; at < piece.end; at += most_rows) {
    Batch batch = {.position = at,
                   .rows = smaller(piece.end - at, most_rows),
                   .is_first = at == piece.begin,
                   .prefetches = job->lines * job->length * bytes_of(from_float) > CACHED_BYTES};
    batch.x = batch.y =
        pack_across(&x_buffer, &job->x, job->type, piece.line, lines, at, batch.rows);
    if (operands_of(reducer) == 2)
      batch.y = pack_across(&y_buffer, &job->y, job->type, piece.line, lines, at, batch.rows);
    int64_t line = 0;
    for (; line + WAYS_AT_ONCE <= lines; line += WAYS_AT_ONCE) {
      bool wraps = line + lines_ahead >= lines && at + most_rows < piece.end;
      batch.ahead =
          (batches_ahead + wraps) * most_rows * batch.x.pitch + lines_ahead - wraps * lines;
      step_down(reducer, &settings, from_float, tile, &batch, line, VECTORS_AT_ONCE, LANES);
    }
    for (; line < lines; line += LANES)
      step_down(reducer, &settings, from_float, tile, &batch, line, 1,
                (int)smaller(lines - line, LANES));
  }
}

#endif
