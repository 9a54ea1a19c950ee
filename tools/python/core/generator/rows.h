/* The library's fills that go by row or draw a whole arrangement, by name. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_GENERATOR_ROWS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_GENERATOR_ROWS_H

#include "generator/state.h"

typedef enum Results { REALS, INTEGERS, MOVED_ELEMENTS } Results;

typedef struct RowSampler {
  const char *name;
  CuStatus (*call)(CuRand *rng, const CuMatrix *x, const CuArgument *arguments);
  Results results;
  bool own_advance;      /* it does not advance by its target's size */
  const char *renamings; /* for succeeded_as */
} RowSampler;

/* A sampler, its packed target and its arguments, whose matrices are kept here. */
typedef struct RowFill {
  const RowSampler *sampler;
  CuMatrix target, matrices[CUMATRIX_MAX_PARAMETERS];
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
} RowFill;

/* This and the next set an exception when they fail. */
const RowSampler *find_row_sampler(PyObject *name);

/* Reads a sampler's name, a matrix to fill, and numbers or matrices as parameters. */
bool parse_row_fill(PyObject *const *arguments, Py_ssize_t count, RowFill *fill);

Job job_of(const RowFill *fill);

#endif
