/* The argument `part`: NumPy's basic indexing, applied to an array that is never made. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_ARRAYS_PARTS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_ARRAYS_PARTS_H

#include "arrays/arrays.h"

/* Each field has an entry for each axis of the whole. */
typedef struct Part {
  CuSlice slices[NPY_MAXDIMS];
  Shape shape;
  bool indexed[NPY_MAXDIMS]; /* by an integer, so that the result lacks the axis */
} Part;

/* Sets the part and the result's shape from a key of slices, integers and Ellipsis, or raises. */
bool parse_part(PyObject *key, const Shape *whole, Part *part, Shape *result);

/* Gives an array of the result's shape the axes that it lacks, with length 1. */
void restore_axes(Array *array, const Part *part);

/* Narrows an array that broadcasts to the whole into one that broadcasts to the part. */
void select_part(Array *array, const Part *part);

#endif
