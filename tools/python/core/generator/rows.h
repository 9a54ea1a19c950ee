/* The library's fills that go by row or draw a whole arrangement, by name. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_GENERATOR_ROWS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_GENERATOR_ROWS_H

#include "core.h"

typedef struct RowSampler {
  CuStatus (*call)(CuRand *rng, const CuMatrix *x, const CuArgument *arguments);
  bool discrete;
  bool own_advance; /* it does not advance by its target's size */
} RowSampler;

/* A sampler, its packed target and its arguments, whose matrices are kept here. */
typedef struct RowFill {
  RowSampler sampler;
  CuMatrix target, matrices[CUMATRIX_MAX_PARAMETERS];
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
} RowFill;

/* Reads a sampler's name, a matrix to fill, and numbers or matrices as parameters. */
bool parse_row_fill(PyObject *const *arguments, Py_ssize_t count, RowFill *call);

/* A Job, for a RowFill. */
CuStatus run_row_fill(CuRand *rng, const void *context);

#endif
