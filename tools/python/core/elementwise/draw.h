/* What State.draw has read of its arguments (draw.c), and the fill that follows (launch.c). */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_ELEMENTWISE_DRAW_H
#define CUMATRIX_TOOLS_PYTHON_CORE_ELEMENTWISE_DRAW_H

#include "arrays/parts.h"
#include "elementwise/sampler.h"
#include "generator/state.h"

typedef struct Parameter {
  bool is_array;
  double number;
  int64_t integer; /* as in a CuArgument */
  Array array;
  PyObject *owner; /* a reference that keeps the array's elements alive, or NULL */
} Parameter;

typedef struct Draw {
  State *state;
  const Sampler *sampler;
  int count; /* of the parameters */
  bool any_array, has_part;
  Parameter parameters[CUMATRIX_MAX_PARAMETERS];
  Shape whole;
  Part part;
  Array target;
  PyObject *target_owner; /* as a Parameter's */
} Draw;

/* Takes over a new reference to a view.View, or NULL after a failure. */
bool hold_view(Array *array, PyObject **owner, PyObject *view);

/* Fills the target, or sets an exception. */
bool launch(Draw *draw);

#endif
