/* The library's fills that go by row or draw a whole arrangement, by name. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_SAMPLERS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_SAMPLERS_H

#include "core.h"

typedef struct Sampler {
  CuStatus (*call)(CuRand *rng, const CuMatrix *x, const CuArgument *arguments);
  bool discrete;
  bool own_advance; /* it does not advance by its target's size */
} Sampler;

/* A sampler, its packed target and its arguments, whose matrices are kept here. */
typedef struct Call {
  Sampler sampler;
  Block target, blocks[CUMATRIX_MAX_PARAMETERS];
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
} Call;

/* Reads a sampler's name, a Block to fill, and numbers or Blocks as parameters. */
bool parse_call(PyObject *const *arguments, Py_ssize_t count, Call *call);

/* A Job, for a Call. */
CuStatus run_call(CuRand *rng, const void *context);

#endif
