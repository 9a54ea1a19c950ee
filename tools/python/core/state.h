/* What state.c gives to draw.c. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_STATE_H
#define CUMATRIX_TOOLS_PYTHON_CORE_STATE_H

#include "arrays.h"
#include "samplers.h"

typedef struct State {
  PyObject base;
  CuRand rng;
  int device; /* of new arrays */
} State;

/* Fills x on that CUDA stream, or sets an exception. */
bool fill(State *self, const Call *call, const Block *x, intptr_t stream);

/* The target, and then each parameter; a number is an array with no axes. */
typedef Array Operands[1 + CUMATRIX_MAX_PARAMETERS];

typedef enum Outcome { FILLED, DECLINED, FAILED } Outcome;

/* Declines whatever would need a copy, or a wait for another stream. */
Outcome fill_in_place(State *self, Call *call, const Operands operands);

PyObject *state_draw(State *self, PyObject *const *arguments, Py_ssize_t count);

#endif
