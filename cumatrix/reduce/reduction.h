/* A reduction, as the public calls hand it to a back end: `lines` sequences of `length` elements,
   each folded into a few numbers. */
#ifndef CUMATRIX_REDUCE_REDUCTION_H
#define CUMATRIX_REDUCE_REDUCTION_H

#include "base/integers.h"
#include "cumatrix/view.h"

/* X(name, fields of its state, operands); the comments list the results. */
#define EACH_REDUCER(X)                                                                            \
  X(SUM, 1, 1)        /* the sum */                                                                \
  X(MAGNITUDES, 1, 1) /* the sum of |x| */                                                         \
  X(NONZEROS, 1, 1)   /* their count */                                                            \
  X(PRODUCTS, 1, 2)   /* the sum of x * y */                                                       \
  X(SQUARES, 2, 1)    /* the sum of squares, its root */                                           \
  X(DISTANCE, 4, 2)   /* the 2-norm of x - y times a scale, that scale; the same for x */          \
  X(POWERS, 2, 1)     /* the p-norm */                                                             \
  X(EXTREME, 2, 1)    /* its value, its position */                                                \
  X(VARIANCE, 6, 1)   /* mean, variance */                                                         \
  X(MOMENTS, 8, 1)    /* mean, standard deviation, min, max */

#define REDUCER_NAME(name, fields, operands) REDUCE_##name,
typedef enum Reducer { EACH_REDUCER(REDUCER_NAME) } Reducer;

enum { MAX_FIELDS = 8, MAX_RESULTS = 4, MAX_LINE_RESULTS = 2 };

#define FIELDS_IF(name, fields, operands) reducer == REDUCE_##name ? (fields):
#define OPERANDS_IF(name, fields, operands) reducer == REDUCE_##name ? (operands):

SHARED_FN int fields_of(Reducer reducer) {
  return EACH_REDUCER(FIELDS_IF) 0; // NOLINT(bugprone-branch-clone)
}

SHARED_FN int operands_of(Reducer reducer) {
  return EACH_REDUCER(OPERANDS_IF) 0; // NOLINT(bugprone-branch-clone)
}

/* The others are only for whole views, so their kernels for lines are not compiled. */
#define SERVES_LINES(reducer) ((reducer) != REDUCE_MOMENTS && (reducer) != REDUCE_DISTANCE)

/* Element p of a line is at line * line_stride + p * step. A line that runs through a whole view
   also skips `gap` elements after each `run`; otherwise `run` is 0. */
typedef struct Source {
  const void *data;
  int64_t line_stride, step, run, gap;
} Source;

/* data[line * stride] = alpha * result + beta * itself. Skipped if `data` is NULL. */
typedef struct Output {
  void *data;
  int64_t stride;
  CuType type;
  double alpha, beta;
} Output;

SHARED_FN void write_result(const Output *out, int64_t line, double result) {
  int64_t at = line * out->stride;
  double scaled = out->alpha * result;
  if (out->type == CUMATRIX_FLOAT) {
    float *to = (float *)out->data + at;
    *to = (float)(out->beta == 0 ? scaled : scaled + out->beta * *to);
  } else if (out->type == CUMATRIX_DOUBLE) {
    double *to = (double *)out->data + at;
    *to = out->beta == 0 ? scaled : scaled + out->beta * *to;
  } else {
    ((int32_t *)out->data)[at] = (int32_t)result;
  }
}

typedef struct Settings {
  double power;              /* POWERS */
  bool least, of_magnitudes; /* EXTREME: one of these, or neither for the maximum */
} Settings;

/* What the lines are. CROSSED lines are rows of x and columns of y. */
typedef enum Direction { WHOLE, ROWS, COLUMNS, CROSSED } Direction;

typedef struct Reduction {
  Reducer reducer;
  Settings settings;
  Direction direction;
  int64_t lines, length;
  CuType type; /* of x and y */
  Source x, y;
  Output outputs[MAX_RESULTS]; /* on the host if the direction is WHOLE */
} Reduction;

/* Every back end folds a whole view in one order, which its count alone decides. It is cut into
   pieces; element p of a piece goes to running state p % WAYS; the first half of those states take
   in the second, until one is left; and the pieces are merged as the leaves of a binary tree. */
enum { WAY_BITS = 5, WAYS = 1 << WAY_BITS, MOST_PIECES = 4096, PIECE_UNIT = 1024 };

SHARED_FN int64_t piece_length_for(int64_t length, int64_t most_pieces) {
  return round_up(divide_up(larger(length, 1), most_pieces), PIECE_UNIT);
}

/* The least number of bits, up to `most`, that can count `count` things. */
static inline int bits_for(int64_t count, int most) {
  int bits = 0;
  while (bits < most && (int64_t)1 << bits < count)
    bits++;
  return bits;
}

/* Where the states of parts of lines wait to be merged. */
typedef struct Partials {
  double *data; /* indexed by [field][part][line] */
  int64_t parts;
} Partials;

typedef struct CpuReduceKernels {
  CuStatus (*reduce)(const Reduction *job);
  /* Merges the parts in place, and writes the outputs. */
  void (*conclude)(const Reduction *job, Partials partials);
} CpuReduceKernels;

INTERNAL CuStatus gpu_reduce_lines(const Reduction *job);

/* Queues all but the last merges, and leaves gpu_whole_parts() parts. */
INTERNAL CuStatus gpu_reduce_whole(const Reduction *job, Partials partials);

/* Its way for any view, with 2^PART_BITS pieces in a part. */
INTERNAL CuStatus gpu_reduce_scattered(const Reduction *job, Partials partials);

enum { PART_BITS = 3, MOST_WHOLE_PARTS = MOST_PIECES >> PART_BITS };

INTERNAL int64_t gpu_whole_parts(const Reduction *job);

/* Each gives the reduction of `m`, with no outputs yet. */
INTERNAL Reduction reduction_of(Reducer reducer, const CuMatrix *m, Direction direction);
INTERNAL Reduction extreme_of(bool largest, const CuMatrix *m, Direction direction);

/* Its output number `*result` is the p-norm. */
INTERNAL CuStatus norm_of(double p, const CuMatrix *m, Direction direction, Reduction *job,
                          int *result);

/* Checks `v`, which is float or double, and makes it output number `result` of a reduction of m. */
INTERNAL CuStatus attach_real(Reduction *job, int result, const CuVector *v, const char *name,
                              const CuMatrix *m, const char *m_name);

INTERNAL Source source_of(const CuMatrix *m, Direction direction);
INTERNAL CuStatus run_reduction(const Reduction *job, int device);

#endif
