#include "arrays/arrays.h"

_Static_assert(sizeof(npy_intp) == sizeof(int64_t), "NumPy's sizes serve as ours");

void set_to_element(Array *array, void *element, PyArray_Descr *dtype) {
  array->data = element;
  array->dtype = dtype;
  array->device = CUMATRIX_HOST;
  array->shape.ndim = 0;
  array->stream = 0;
  array->on_current_stream = false;
}

static bool read_ndarray(PyArrayObject *from, Array *array) {
  npy_intp size = PyArray_ITEMSIZE(from);
  if (!PyArray_ISALIGNED(from) || size == 0)
    return false;
  set_to_element(array, PyArray_DATA(from),
                 is_bfloat16(PyArray_DESCR(from)) ? bfloat16_dtype : PyArray_DESCR(from));
  array->shape.ndim = PyArray_NDIM(from);
  array->writable = PyArray_ISWRITEABLE(from);
  for (int axis = 0; axis < array->shape.ndim; axis++) {
    array->shape.lengths[axis] = PyArray_DIM(from, axis);
    array->strides[axis] = PyArray_STRIDE(from, axis) / size;
    /* NumPy's alignment is less than the size for some types, such as records. */
    if (PyArray_DIM(from, axis) > 1 && PyArray_STRIDE(from, axis) % size != 0)
      return false;
  }
  return true;
}

bool is_matrix(PyObject *object) {
  static PyObject *type;
  if (!type && !(type = imported("cumatrix._matrix", "Matrix")))
    PyErr_Clear();
  return (PyObject *)Py_TYPE(object) == type;
}

static bool read_matrix(PyObject *matrix, Array *array) {
  static PyObject *key;
  PyObject *view = attribute(matrix, "_view", &key);
  bool found = view && parse_view(view, array);
  Py_XDECREF(view);
  if (!found)
    PyErr_Clear();
  return found;
}

bool read_array(PyObject *object, Array *array) {
  if (PyArray_Check(object))
    return read_ndarray((PyArrayObject *)object, array);
  return is_matrix(object) ? read_matrix(object, array) : read_through_table(object, array);
}

PyObject *tuple_of(int count, const int64_t *values) {
  return PyArray_IntTupleFromIntp(count, (const npy_intp *)values);
}

PyObject *fields_of_view(const Array *a, PyObject *owner) {
  return Py_BuildValue(
      "NNNOinNO", PyLong_FromVoidPtr(a->data), tuple_of(a->shape.ndim, a->shape.lengths),
      tuple_of(a->shape.ndim, a->strides), a->dtype ? (PyObject *)a->dtype : Py_None, a->device,
      (Py_ssize_t)a->stream, PyBool_FromLong(a->writable), owner);
}

PyObject *describe(PyObject *Py_UNUSED(module), PyObject *object) {
  Array a;
  if (PyCapsule_CheckExact(object))
    return read_capsule(object, &a) ? fields_of_view(&a, object) : NULL;
  return read_array(object, &a) ? fields_of_view(&a, object) : Py_NewRef(Py_None);
}

static int read_integers(PyObject *tuple, int64_t *values) {
  Py_ssize_t count = PyTuple_Size(tuple);
  if (count > NPY_MAXDIMS) {
    PyErr_Format(PyExc_ValueError, "%zd dimensions are too many", count);
    return 0;
  }
  for (Py_ssize_t i = 0; i < count; i++)
    values[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
  return (int)count;
}

/* PyArg_ParseTuple would take as long as the rest of a small fill. */
bool parse_view(PyObject *view, Array *array) {
  enum { ADDRESS, SHAPE, STRIDES, DTYPE, DEVICE, STREAM, WRITABLE, OWNER, FIELDS };
  if (PyTuple_Size(view) != FIELDS || !PyArray_DescrCheck(PyTuple_GetItem(view, DTYPE)))
    return RAISE(PyExc_TypeError, "a View is needed");
  array->data = PyLong_AsVoidPtr(PyTuple_GetItem(view, ADDRESS));
  array->shape.ndim = read_integers(PyTuple_GetItem(view, SHAPE), array->shape.lengths);
  if (read_integers(PyTuple_GetItem(view, STRIDES), array->strides) != array->shape.ndim)
    return RAISE(PyExc_ValueError, "a View needs a stride for each axis");
  array->dtype = (PyArray_Descr *)PyTuple_GetItem(view, DTYPE);
  array->device = (int)PyLong_AsLong(PyTuple_GetItem(view, DEVICE));
  array->stream = PyLong_AsSsize_t(PyTuple_GetItem(view, STREAM));
  array->on_current_stream = false;
  array->writable = PyTuple_GetItem(view, WRITABLE) == Py_True;
  return !PyErr_Occurred();
}

PyObject *as_ndarray(PyObject *Py_UNUSED(module), PyObject *view) {
  Array a;
  if (!parse_view(view, &a))
    return NULL;
  for (int axis = 0; axis < a.shape.ndim; axis++)
    a.strides[axis] *= PyDataType_ELSIZE(a.dtype);
  Py_INCREF((PyObject *)a.dtype);
  PyObject *array =
      PyArray_NewFromDescr(&PyArray_Type, a.dtype, a.shape.ndim, (npy_intp *)a.shape.lengths,
                           a.data ? (npy_intp *)a.strides : NULL, a.data,
                           a.data && a.writable ? NPY_ARRAY_WRITEABLE : 0, NULL);
  if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(view)) != 0)
    Py_CLEAR(array);
  return array;
}

bool parse_shape(PyObject *size, Shape *shape) {
  shape->ndim = PyArray_IntpFromSequence(size, (npy_intp *)shape->lengths, NPY_MAXDIMS);
  if (shape->ndim > NPY_MAXDIMS)
    return RAISE(PyExc_ValueError, "size has %d dimensions, which is too many", shape->ndim);
  for (int axis = 0; axis < shape->ndim; axis++)
    if (shape->lengths[axis] < 0)
      return RAISE(PyExc_ValueError, "size is %R; it cannot be negative", size);
  return shape->ndim >= 0;
}

void copy_shape(Shape *to, const Shape *from) {
  to->ndim = from->ndim;
  memcpy(to->lengths, from->lengths, (size_t)from->ndim * sizeof(int64_t));
}

bool same_shape(const Shape *a, const Shape *b) {
  return a->ndim == b->ndim && !memcmp(a->lengths, b->lengths, (size_t)a->ndim * sizeof(int64_t));
}

/* Whether `other` broadcasts to `shape`, which may first grow to hold it. */
static bool broadcast_with(Shape *shape, const Shape *other, bool may_grow) {
  const int missing = other->ndim - shape->ndim;
  if (missing > 0) {
    if (!may_grow)
      return false;
    memmove(shape->lengths + missing, shape->lengths, (size_t)shape->ndim * sizeof(int64_t));
    for (int axis = 0; axis < missing; axis++)
      shape->lengths[axis] = 1;
    shape->ndim = other->ndim;
  }
  int64_t *lengths = shape->lengths + shape->ndim - other->ndim;
  for (int axis = 0; axis < other->ndim; axis++) {
    if (may_grow && lengths[axis] == 1)
      lengths[axis] = other->lengths[axis];
    if (other->lengths[axis] != 1 && other->lengths[axis] != lengths[axis])
      return false;
  }
  return true;
}

bool raise_shapes(const char *format, const Shape *a, const char *name, const Shape *b) {
  PyObject *first = tuple_of(a->ndim, a->lengths), *second = tuple_of(b->ndim, b->lengths);
  if (first && second)
    PyErr_Format(PyExc_ValueError, format, first, name, second);
  Py_XDECREF(first);
  Py_XDECREF(second);
  return false;
}

bool broadcast_parameter(Shape *whole, bool is_given, const char *name, const Shape *own) {
  return broadcast_with(whole, own, !is_given) ||
         raise_shapes(is_given ? "Output size %R is not one that %s, of shape %R, can broadcast to"
                               : "the other parameters' shape is %R, and %s, of shape %R, does not "
                                 "broadcast with it",
                      whole, name, own);
}

bool is_packed(const Array *array) {
  uint64_t step = 1;
  for (int axis = array->shape.ndim - 1; axis >= 0; step *= (uint64_t)array->shape.lengths[axis--])
    if (array->shape.lengths[axis] > 1 && (uint64_t)array->strides[axis] != step)
      return false;
  return true;
}
