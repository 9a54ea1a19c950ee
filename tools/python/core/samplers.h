/* The library's fills, by name. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_SAMPLERS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_SAMPLERS_H

#include "core.h"

/* Either a distribution, or one of the fills that do not go element by element. */
typedef struct Sampler {
  const CuDistribution *distribution;
  CuStatus (*call)(CuRand *rng, const CuMatrix *x, const CuArgument *arguments);
  bool discrete;
} Sampler;

/* A sampler and its arguments, whose matrices are kept here. */
typedef struct Call {
  Sampler sampler;
  int count;
  bool any_matrix;
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  CuMatrix matrices[CUMATRIX_MAX_PARAMETERS];
} Call;

/* Starts a call from Python's arguments: a sampler's name, and its parameters after `fixed` others.
   It reads the numbers, and points each other argument at its matrix, which is left unset. */
bool start_call(Call *call, PyObject *const *arguments, Py_ssize_t count, int fixed);

/* Reads a whole call: a sampler's name, a Block to fill, and numbers or Blocks as parameters. */
bool parse_call(PyObject *const *arguments, Py_ssize_t count, Call *call, Block *target);

/* Needs no GIL. Unlike C, it refuses an invalid element of a parameter on the host. */
CuStatus run_call(const Call *call, CuRand *rng, const Block *x);

#endif
