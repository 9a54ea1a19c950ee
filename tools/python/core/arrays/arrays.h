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

/* It wraps round if the shape is too large for any array, which the library then refuses. */
static inline uint64_t element_count(const Shape *shape) {
  uint64_t count = 1;
  for (int axis = 0; axis < shape->ndim; axis++)
    count *= (uint64_t)shape->lengths[axis];
  return count;
}

void copy_shape(Shape *to, const Shape *from);
bool same_shape(const Shape *a, const Shape *b);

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

/* Makes `whole`, which may grow unless it `is_given`, one that a parameter broadcasts to. */
bool broadcast_parameter(Shape *whole, bool is_given, const char *name, const Shape *own);

/* Raises ValueError, from a format that has %R, %s and %R. */
bool raise_shapes(const char *format, const Shape *a, const char *name, const Shape *b);

/* Floats, doubles or int32s in an aligned NumPy array, from any form that NumPy takes. With
   `keeps_int64`, int64s too. `name` is for messages. */
PyArrayObject *real_values(PyObject *values, const char *name, bool keeps_int64);

#endif
