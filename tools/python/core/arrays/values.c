/* Converts whatever NumPy takes into an array of a type that the library reads. */
#include "arrays/arrays.h"

/* A read-only view that starts at the array's first element. */
static PyArrayObject *new_view(PyArrayObject *array, const npy_intp *lengths,
                               const npy_intp *strides) {
  PyObject *view = PyArray_NewFromDescr(
      &PyArray_Type, (PyArray_Descr *)Py_NewRef((PyObject *)PyArray_DESCR(array)),
      PyArray_NDIM(array), lengths, strides, PyArray_DATA(array), 0, NULL);
  if (view && PyArray_SetBaseObject((PyArrayObject *)view, Py_NewRef((PyObject *)array)) != 0)
    Py_CLEAR(view);
  return (PyArrayObject *)view;
}

static PyArrayObject *cast(PyArrayObject *array, int type) {
  return (PyArrayObject *)PyArray_FromArray(array, PyArray_DescrFromType(type),
                                            NPY_ARRAY_ALIGNED | NPY_ARRAY_FORCECAST);
}

/* As cast, but an element that a broadcast repeats is converted, and stored, only once. */
static PyArrayObject *cast_distinct(PyArrayObject *array, int type) {
  npy_intp lengths[NPY_MAXDIMS], strides[NPY_MAXDIMS];
  bool repeats = false;
  for (int axis = 0; axis < PyArray_NDIM(array); axis++) {
    const bool is_broadcast = PyArray_STRIDE(array, axis) == 0 && PyArray_DIM(array, axis) > 1;
    lengths[axis] = is_broadcast ? 1 : PyArray_DIM(array, axis);
    repeats |= is_broadcast;
  }
  if (!repeats)
    return cast(array, type);
  PyArrayObject *distinct = new_view(array, lengths, PyArray_STRIDES(array));
  PyArrayObject *converted = distinct ? cast(distinct, type) : NULL;
  for (int axis = 0; converted && axis < PyArray_NDIM(array); axis++)
    strides[axis] = lengths[axis] == 1 ? 0 : PyArray_STRIDE(converted, axis);
  PyArrayObject *result = converted ? new_view(converted, PyArray_DIMS(array), strides) : NULL;
  Py_XDECREF((PyObject *)distinct);
  Py_XDECREF((PyObject *)converted);
  return result;
}

/* NPY_NOTYPE unless the array, which was made from `given`, holds real numbers. */
static int type_for(PyArrayObject *array, PyObject *given, bool keeps_int64) {
  const int type = PyArray_TYPE(array);
  if (keeps_int64 && PyArray_ISSIGNED(array) && PyArray_ITEMSIZE(array) == sizeof(int64_t))
    return NPY_INT64;
  if ((type == NPY_FLOAT32 || type == NPY_INT32) && PyArray_ISNOTSWAPPED(array))
    return type;
  if (PyArray_ISBOOL(array) || PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array))
    return NPY_FLOAT64;
  if (type == NPY_OBJECT) /* such as fractions */
    return PyArray_Check(given) || given == Py_None ? NPY_NOTYPE : NPY_FLOAT64;
  return PyTypeNum_ISUSERDEF(type) && is_bfloat16(PyArray_DESCR(array)) ? NPY_FLOAT32 : NPY_NOTYPE;
}

PyArrayObject *real_values(PyObject *values, const char *name, bool keeps_int64) {
  PyArrayObject *array = (PyArrayObject *)(PyArray_CheckExact(values)
                                               ? Py_NewRef(values)
                                               : PyArray_FROM_OF(values, NPY_ARRAY_ENSUREARRAY));
  if (!array)
    return NULL;
  const int type = type_for(array, values, keeps_int64);
  if (type == PyArray_TYPE(array) && PyArray_ISBEHAVED_RO(array))
    return array;
  PyArrayObject *result = type == NPY_NOTYPE ? NULL : cast_distinct(array, type);
  if (PyArray_ISCOMPLEX(array))
    PyErr_Format(PyExc_TypeError, "%s must not be complex", name);
  else if (type == NPY_NOTYPE)
    PyErr_Format(PyExc_TypeError, "%s must hold real numbers, not %S", name,
                 values == Py_None ? Py_None : (PyObject *)PyArray_DESCR(array));
  Py_DECREF(array);
  return result;
}

PyObject *library_values(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                         Py_ssize_t count) {
  if (count != 2)
    return PyErr_Format(PyExc_TypeError, "library_values takes values and their name");
  const char *name = PyUnicode_AsUTF8AndSize(arguments[1], NULL);
  return name ? (PyObject *)real_values(arguments[0], name, false) : NULL;
}
