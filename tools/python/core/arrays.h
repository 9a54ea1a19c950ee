/* Arrays of any framework and dimension, and how they map onto the library's matrices. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_ARRAYS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_ARRAYS_H

#include "core.h"

enum { ANY_STREAM = -1 };

/* What _view.View says of an array. It holds no reference. */
typedef struct Array {
  void *data;
  PyArray_Descr *dtype; /* NULL if NumPy has none like it */
  int device, ndim;
  intptr_t stream; /* where the owner queues its work */
  bool writable;
  int64_t shape[NPY_MAXDIMS], strides[NPY_MAXDIMS]; /* in elements */
} Array;

/* NumPy keeps its own types for ever, so this needs no reference. */
static inline PyArray_Descr *builtin_dtype(int number) {
  PyArray_Descr *dtype = PyArray_DescrFromType(number);
  Py_DECREF(dtype);
  return dtype;
}

void set_to_number(Array *array, double *number);

/* These set no exception: what they do not recognise is left to Python code. */

/* Takes NumPy's aligned arrays, and those whose type has DLPack's exchange table. */
bool read_array(PyObject *object, Array *array);
bool read_through_table(PyObject *object, Array *array);

/* `shape` needs room for NPY_MAXDIMS lengths. */
bool broadcast_shape(const Array *arrays, int count, PyArray_Dims *shape);

/* The shapes and strides of matrices whose elements correspond, when each array is broadcast to the
   first. Rows or columns that are broadcast count as one. */
bool common_matrices(const Array *arrays, int count, CuMatrix *matrices);

/* These do set one. */

bool read_capsule(PyObject *capsule, Array *array);
bool parse_view(PyObject *view, Array *array);
PyObject *fields_of_view(const Array *array, PyObject *owner);

/* Floats, doubles or int32s in an aligned NumPy array, from any form that NumPy takes. */
PyObject *library_values(PyObject *module, PyObject *values);

#endif
