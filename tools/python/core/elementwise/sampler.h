/* _core.Sampler: one of the library's fills that go element by element. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_ELEMENTWISE_SAMPLER_H
#define CUMATRIX_TOOLS_PYTHON_CORE_ELEMENTWISE_SAMPLER_H

#include "core.h"

typedef enum Operation {
  DISTRIBUTION,
  BITS,
  CHOICE,
  NOISE,
  DROPOUT,
  SOBOL_UNIFORM,
  SOBOL_GAUSSIAN
} Operation;

typedef struct Sampler {
  PyObject base;
  Operation operation;
  CuDistribution distribution; /* a copy, whose parameters have Python's names */
  int nan_parameter;           /* the index of one whose NaN gives NaN, not an error; or -1 */
  CuVector weights;            /* of a choice */
  PyObject *arguments;         /* the constructor's, which keep the names and weights alive */
  void (*draw_double)(void);   /* cu_draw_NAME, if it is a continuous distribution; or NULL */
  unsigned integer_flags;      /* of cu_distribution_integers */
} Sampler;

static inline bool draws_integers(const Sampler *sampler) {
  return sampler->distribution.parameters[0].constraint == CUMATRIX_INTEGER;
}

static inline bool works_in_place(const Sampler *sampler) {
  return sampler->operation == NOISE || sampler->operation == DROPOUT;
}

/* The name that the method gives the array to fill. */
static inline const char *target_name(const Sampler *sampler) {
  return works_in_place(sampler) ? "x" : "out";
}

typedef struct Fill {
  const Sampler *sampler;
  CuArray x;
  const CuSlice *part;
  CuArrayArgument arguments[CUMATRIX_MAX_PARAMETERS];
  int64_t packed_count; /* x's elements if it is packed and whole, with no array argument; or 0 */
} Fill;

/* A Job's function, for a Fill. */
CuStatus run_fill(CuRand *rng, const void *context);

#endif
