/* A reduction, as the public calls hand it to a back end: `lines` sequences of `length` elements,
   each reduced to a few numbers. A line is a row, a column, or all of a view. */
#ifndef CUMATRIX_REDUCE_REDUCTION_H
#define CUMATRIX_REDUCE_REDUCTION_H

#include "cumatrix/operand.h"

/* X(name, fields of its state, operands); the comments list the results. */
#define EACH_REDUCER(X)                                                                            \
  X(SUM, 1, 1)        /* the sum */                                                                \
  X(MAGNITUDES, 1, 1) /* the sum of |x| */                                                         \
  X(NONZEROS, 1, 1)   /* their count */                                                            \
  X(PRODUCTS, 1, 2)   /* the sum of x * y */                                                       \
  X(SQUARES, 2, 1)    /* the sum of squares, its root */                                           \
  X(DISTANCE, 4, 2)   /* 1 if |x - y| <= tolerance * |x| in the 2-norm, or else 0 */               \
  X(POWERS, 2, 1)     /* the p-norm */                                                             \
  X(EXTREME, 2, 1)    /* its value, its position */                                                \
  X(VARIANCE, 6, 1)   /* mean, variance */                                                         \
  X(MOMENTS, 8, 1)    /* mean, standard deviation, min, max */

#define REDUCER_NAME(name, fields, operands) REDUCE_##name,
typedef enum Reducer { EACH_REDUCER(REDUCER_NAME) } Reducer;

enum { MAX_FIELDS = 8, MAX_RESULTS = 4 };

#define FIELDS_IF(name, fields, operands) reducer == REDUCE_##name ? (fields):
#define OPERANDS_IF(name, fields, operands) reducer == REDUCE_##name ? (operands):

SHARED_FN int fields_of(Reducer reducer) {
  return EACH_REDUCER(FIELDS_IF) 0; // NOLINT(bugprone-branch-clone)
}

SHARED_FN int operands_of(Reducer reducer) {
  return EACH_REDUCER(OPERANDS_IF) 0; // NOLINT(bugprone-branch-clone)
}

/* Whether a call applies it to rows or columns; if not, those kernels are not compiled. */
#define SERVES_LINES(reducer) ((reducer) != REDUCE_MOMENTS && (reducer) != REDUCE_DISTANCE)

/* Whether a call applies it to the whole of a view that is not of a basic type. */
#define SERVES_ANY_TYPE(reducer) ((reducer) == REDUCE_SUM || (reducer) == REDUCE_MOMENTS)

/* data[line * stride] = alpha * result + beta * itself. Skipped if `data` is NULL. */
typedef struct Output {
  void *data;
  int64_t stride;
  CuType type;
  double alpha, beta;
} Output;

SHARED_FN void write_result(const Output *out, int64_t line, double result) {
  int64_t at = line * out->stride;
  double value = out->alpha * result;
  if (out->beta != 0) /* then it is float or double */
    value +=
        out->beta * (out->type == CUMATRIX_FLOAT ? load_element(out->data, at, CUMATRIX_FLOAT)
                                                 : load_element(out->data, at, CUMATRIX_DOUBLE));
  WITH_BASIC_TYPE(T, out->type, store_element(out->data, at, T, value))
  if (out->type == CUMATRIX_INT64) /* an index */
    ((int64_t *)out->data)[at] = (int64_t)value;
}

typedef struct Settings {
  double power;              /* POWERS */
  double tolerance;          /* DISTANCE */
  bool least, of_magnitudes; /* EXTREME: one of these, or neither for the maximum */
} Settings;

/* What the lines were in the caller's matrices. The last pairs rows of x with columns of y. */
typedef enum Direction { WHOLE, ROWS, COLUMNS, ROWS_BY_COLUMNS } Direction;

typedef struct Reduction {
  Reducer reducer;
  Settings settings;
  Direction direction;
  int64_t lines, length;
  Operand x, y;                /* of one type. Element p of line l has the index l * length + p */
  Output outputs[MAX_RESULTS]; /* on x's device, */
  bool to_host;                /* unless this is set, which needs the direction WHOLE */
} Reduction;

/* Every back end reduces a whole view in one order, which depends only on its length. The view is
   cut into chunks. Element p of a chunk goes to accumulator p % ACCUMULATORS; the second half of
   those is merged into the first, until one is left. The chunks are merged as the leaves of a
   binary tree. */
enum { ACCUMULATORS = 32, MOST_CHUNKS = 4096, CHUNK_UNIT = 1024 };

SHARED_FN int64_t chunk_length_for(int64_t length, int64_t most_chunks) {
  return round_up(divide_up(larger(length, 1), most_chunks), CHUNK_UNIT);
}

/* The logarithm is limited to `most`. */
static inline int ceil_log2(int64_t count, int most) {
  int bits = 0;
  while (bits < most && (int64_t)1 << bits < count)
    bits++;
  return bits;
}

/* States that are still to be merged. A part is one chunk of a line or, if there is only one line,
   up to 2^PART_BITS chunks. */
typedef struct Partials {
  double *data; /* indexed by [field][part][line] */
  int64_t parts;
} Partials;

typedef struct CpuReduceKernels {
  CuStatus (*reduce)(const Reduction *job);
  /* Merges the parts in place, and writes the outputs. */
  void (*merge_parts)(const Reduction *job, Partials partials);
} CpuReduceKernels;

INTERNAL CuStatus gpu_reduce_lines(const Reduction *job);

INTERNAL CuStatus gpu_reduce_whole(const Reduction *job);

/* Queues all but the last merges, and leaves gpu_whole_parts() parts. */
INTERNAL CuStatus gpu_reduce_whole_to_parts(const Reduction *job, double *partials);

enum { PART_BITS = 3, MOST_WHOLE_PARTS = MOST_CHUNKS >> PART_BITS };

static inline int64_t gpu_whole_parts(int64_t length) {
  return divide_up(larger(length, 1), chunk_length_for(length, MOST_CHUNKS) << PART_BITS);
}

/* Each gives the reduction of `m`, with no outputs yet. */
INTERNAL Reduction reduction_of(Reducer reducer, const CuMatrix *m, Direction direction);
INTERNAL Reduction extreme_of(bool largest, const CuMatrix *m, Direction direction);

/* Gives the reduction that finds the p-norm, and which of its results that is. */
INTERNAL CuStatus norm_of(double p, const CuMatrix *m, Direction direction, Reduction *job,
                          int *result);

/* Checks `v`, which is float or double, and makes it output number `result` of a reduction of m. */
INTERNAL CuStatus attach_real(Reduction *job, int result, const CuVector *v, const char *name,
                              const CuMatrix *m, const char *m_name);

/* Likewise for the results of an extreme, either of which may be NULL. */
INTERNAL CuStatus attach_extreme(Reduction *job, const CuVector *value, const CuVector *index,
                                 const CuMatrix *m, const char *m_name);

INTERNAL CuStatus check_apart(const CuVector *a, const char *a_name, const CuMatrix *b,
                              const char *b_name);

INTERNAL CuStatus run_reduction(const Reduction *job, int device);

#endif
