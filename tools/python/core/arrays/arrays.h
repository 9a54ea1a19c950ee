/* Arrays of any framework and dimension. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_ARRAYS_ARRAYS_H
#define CUMATRIX_TOOLS_PYTHON_CORE_ARRAYS_ARRAYS_H

#include "core.h"

typedef struct Shape {
  int ndim;
  int64_t lengths[NPY_MAXDIMS];
} Shape;

/* What view.View says of an array. It holds no reference. */
typedef struct Array {
  void *data;
  PyArray_Descr *dtype; /* NULL if NumPy has none like it */
  int device;
  intptr_t stream;        /* where the owner queues its work */
  bool on_current_stream; /* that is known to be its framework's current one */
  bool writable;
  Shape shape;
  int64_t strides[NPY_MAXDIMS]; /* in elements */
} Array;

/* NumPy keeps its own types for ever, so this needs no reference. */
static inline PyArray_Descr *builtin_dtype(int number) {
  PyArray_Descr *dtype = PyArray_DescrFromType(number);
  Py_DECREF(dtype);
  return dtype;
}

/* It wraps round if the shape is too large for any array, which the library then refuses. */
static inline uint64_t element_count(const Shape *shape) {
  uint64_t count = 1;
  for (int axis = 0; axis < shape->ndim; axis++)
    count *= (uint64_t)shape->lengths[axis];
  return count;
}

void copy_shape(Shape *to, const Shape *from);
bool same_shape(const Shape *a, const Shape *b);

/* Whether `other` broadcasts to `shape`, which may first grow to hold it. */
bool broadcast_with(Shape *shape, const Shape *other, bool may_grow);

bool is_packed(const Array *array);

/* An array on the host with no axes. */
void set_to_element(Array *array, void *element, PyArray_Descr *dtype);

/* These set no exception: what they do not recognise is left to Python code. */

bool is_matrix(PyObject *object);

/* Takes a Matrix, NumPy's aligned arrays, and those whose type has DLPack's exchange table. */
bool read_array(PyObject *object, Array *array);
bool read_through_table(PyObject *object, Array *array);

/* These do set one. */

bool parse_shape(PyObject *size, Shape *shape);
PyObject *tuple_of(int count, const int64_t *values);
bool read_capsule(PyObject *capsule, Array *array);
bool parse_view(PyObject *view, Array *array);
PyObject *fields_of_view(const Array *array, PyObject *owner);

/* Floats, doubles or int32s in an aligned NumPy array, from any form that NumPy takes. */
PyObject *library_values(PyObject *module, PyObject *values);

#endif
