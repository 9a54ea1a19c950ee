/* The layout of a fill of any number of axes. The position is one more strided operand. */
#ifndef CUMATRIX_CURAND_FILL_AXES_H
#define CUMATRIX_CURAND_FILL_AXES_H

#include "base/linkage.h"
#include <cumatrix/rand_part.h>

/* What moves along an axis. The i-th parameter is FIRST_OPERAND + i. */
enum { POSITION, OUTPUT, FIRST_OPERAND, STRIDED_COUNT = FIRST_OPERAND + CUMATRIX_MAX_PARAMETERS };

typedef struct Axis {
  int64_t length, step[STRIDED_COUNT];
} Axis;

/* All offsets count elements, from each array's data or from the generator's position. */
typedef struct Axes {
  int count;
  int64_t start[STRIDED_COUNT];
  Axis axis[CUMATRIX_MAX_AXES];
} Axes;

static inline int64_t elements_in(const Axes *axes) {
  int64_t elements = 1;
  for (int a = 0; a < axes->count; a++)
    elements *= axes->axis[a].length;
  return elements;
}

static inline bool is_constant(const Axes *axes, int s) {
  for (int a = 0; a < axes->count; a++)
    if (axes->axis[a].step[s] != 0)
      return false;
  return true;
}

/* Moves each offset by so many steps along an axis. */
static inline void step_along(const Axis *axis, int64_t steps, int64_t *offset) {
  for (int s = 0; s < STRIDED_COUNT; s++)
    offset[s] += steps * axis->step[s];
}

/* Gives the same elements the fewest axes, though at least one. An axis along which positions fall
   is reversed. Otherwise the elements keep their order. There must be some. */
INTERNAL void merge_axes(Axes *axes);

/* Lists the axes by the size of their steps through the output, the smallest first. */
INTERNAL void order_by_output(const Axes *axes, int *order);

#endif
