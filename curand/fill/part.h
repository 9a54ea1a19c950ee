/* Checks the arrays of a fill, and works out its axes. */
#ifndef CUMATRIX_CURAND_FILL_PART_H
#define CUMATRIX_CURAND_FILL_PART_H

#include "curand/fill/fill.h"

/* Each array stands as a matrix of its first element, which the checks of a plain fill can take. */
typedef struct Part {
  CuMatrix x, matrix[CUMATRIX_MAX_PARAMETERS];
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  Placement placement;
} Part;

INTERNAL CuStatus open_part(Part *part, const CuArray *x, const CuSlice *slices);

/* Adds the i-th parameter, which must broadcast to x, and may overlap x only by being x. */
INTERNAL CuStatus add_argument(Part *part, int i, const char *name, CuArrayArgument argument);

/* Opens the part with x as its first operand. */
static inline CuStatus open_part_in_place(Part *part, const CuArray *x, const CuSlice *slices) {
  TRY(open_part(part, x, slices));
  return add_argument(part, 0, "x", (CuArrayArgument){.array = x});
}

INTERNAL CuStatus check_array(const CuArray *array, const char *name);

/* Sets step s of the last axes, to which the array must broadcast. */
INTERNAL CuStatus set_steps(Axes *axes, int s, const CuArray *array, const char *name);

#endif
