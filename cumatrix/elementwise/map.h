/* The driver of element-wise operations: out(r, c) = formula(in[0](r, c), ..., alpha, beta). */
#ifndef CUMATRIX_ELEMENTWISE_MAP_H
#define CUMATRIX_ELEMENTWISE_MAP_H

#include "base/backend.h"
#include "cumatrix/operand.h"

/* For each formula in kernels/formulas.h: its name, the matrices that it reads, and its cost on
   the host relative to an addition. */
#define EACH_FORMULA(X)                                                                            \
  X(set, 0, 1)                                                                                     \
  X(copy, 1, 1)                                                                                    \
  X(swap, 2, 1)                                                                                    \
  X(add, 1, 1)                                                                                     \
  X(scale, 1, 1)                                                                                   \
  X(blend, 2, 1)                                                                                   \
  X(product, 2, 1)                                                                                 \
  X(blend_product, 3, 1)                                                                           \
  X(quotient, 2, 2)                                                                                \
  X(invert, 1, 2)                                                                                  \
  X(square, 1, 1)                                                                                  \
  X(root, 1, 3)                                                                                    \
  X(inverse_root, 1, 4)                                                                            \
  X(abs, 1, 1)                                                                                     \
  X(exp, 1, 4)                                                                                     \
  X(log, 1, 4)                                                                                     \
  X(pow, 1, 16)                                                                                    \
  X(tanh, 1, 4)                                                                                    \
  X(sigmoid, 1, 4)                                                                                 \
  X(soft_hinge, 1, 16)                                                                             \
  X(expm1, 1, 4)                                                                                   \
  X(log1p, 1, 4)                                                                                   \
  X(sin, 1, 4)                                                                                     \
  X(cos, 1, 4)                                                                                     \
  X(lgamma, 1, 16)                                                                                 \
  X(normal_cdf, 1, 16)                                                                             \
  X(normal_quantile, 1, 16)                                                                        \
  X(round_down, 1, 1)                                                                              \
  X(round_up, 1, 1)                                                                                \
  X(round_to_nearest, 1, 1)                                                                        \
  X(round_toward_zero, 1, 1)                                                                       \
  X(diff_tanh, 2, 1)                                                                               \
  X(diff_sigmoid, 2, 1)                                                                            \
  X(diff_softmax, 3, 1)                                                                            \
  X(diff_log_softmax, 3, 4)                                                                        \
  X(heaviside, 1, 1)                                                                               \
  X(equal, 2, 1)                                                                                   \
  X(floor, 1, 1)                                                                                   \
  X(ceiling, 1, 1)                                                                                 \
  X(max, 2, 1)                                                                                     \
  X(min, 2, 1)

#define FORMULA_ENUMERATOR(name, inputs, cost) FORMULA_##name,
typedef enum Formula { EACH_FORMULA(FORMULA_ENUMERATOR) } Formula;

enum { MAX_INPUTS = 3 };

/* Set and copy take any type, add and scale the basic types, and swap any of 4 or 8 bytes. The
   other formulas take only float or double. */
CONSTEXPR_FN bool converts_elements(Formula formula) {
  return formula == FORMULA_set || formula == FORMULA_copy || formula == FORMULA_add ||
         formula == FORMULA_scale;
}

/* Copies, swaps and gathers only move bits, so they use the float or double kernel of that size.
   Shorter types stay as they are. */
static inline CuType real_of_same_size(CuType type) {
  return element_bytes(type) == 8   ? CUMATRIX_DOUBLE
         : element_bytes(type) == 4 ? CUMATRIX_FLOAT
                                    : type;
}

/* As check_matrix, but refuses those shorter types. */
INTERNAL CuStatus check_movable_matrix(const CuMatrix *m, const char *name);

/* The operands have one shape, and only a copy mixes types. An input either is `out` itself or
   shares no element with it. */
typedef struct MapJob {
  Formula formula;
  int inputs;
  Operand out, in[MAX_INPUTS];
  double alpha, beta;
} MapJob;

static inline bool has_only_type(const MapJob *job, CuType type) {
  return job->out.type == type && (job->inputs == 0 || job->in[0].type == type);
}

static inline void transpose_job(MapJob *job) {
  job->out = transposed(job->out);
  for (int i = 0; i < job->inputs; i++)
    job->in[i] = transposed(job->in[i]);
}

/* The float kernels also copy halves, and the double ones serve all other types and mixtures. */
typedef struct MapKernels {
  CuStatus (*map)(const MapJob *job);
} MapKernels;

DECLARE_UNIT_TABLES(MapKernels, map_kernels)

/* Kernels are fastest on long rows, along which the output is consecutive. */
INTERNAL void lengthen_rows(MapJob *job);

/* Runs a job whose arguments have been checked, first making its rows as long as it can. */
INTERNAL CuStatus map_run(int device, MapJob *job);

/* How an input's elements correspond to the destination's. */
typedef enum Placement {
  SAME_SHAPE,     /* the same shape; or one is a row, and the other a column as long */
  BROADCAST,      /* as SAME_SHAPE; or one row, column or element, which repeats */
  TRANSPOSED,     /* the opposite shape */
  ON_EACH_ROW,    /* a vector with one element for each column */
  ON_EACH_COLUMN, /* a vector with one element for each row */
  ROW_AFTER_ROW,  /* a vector with as many elements as the whole */
  COLUMN_AFTER_COLUMN
} Placement;

typedef struct Input {
  const CuMatrix *matrix;
  const char *name;
  Placement placement;
} Input;

/* An argument, under its own name. */
#define INPUT(argument) ((Input){argument, #argument, SAME_SHAPE})

/* Checks the input's shape and that writing `dst` cannot change it before it is read. */
INTERNAL CuStatus place_input(const CuMatrix *dst, const char *dst_name, Input input,
                              Operand *operand);

INTERNAL CuStatus choose_placement(CuTranspose trans, Placement *placement);

/* An element-wise operation on the caller's arguments. Unused inputs are left zero. */
typedef struct Mapping {
  Formula formula;
  Input dst, in[MAX_INPUTS];
  double alpha, beta;
} Mapping;

/* Checks all of the arguments, and runs. */
INTERNAL CuStatus map_apply(const Mapping *mapping);

#define MAP(...) map_apply(&(Mapping){.formula = __VA_ARGS__})

#endif
