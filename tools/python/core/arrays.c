#include "arrays.h"

#ifndef NPY_2_0_API_VERSION
#define PyDataType_ELSIZE(dtype) ((dtype)->elsize)
#endif

_Static_assert(sizeof(npy_intp) == sizeof(int64_t), "NumPy's sizes serve as ours");

void set_to_number(Array *array, double *number) {
  array->data = number;
  array->dtype = builtin_dtype(NPY_FLOAT64);
  array->device = CUMATRIX_HOST;
  array->ndim = 0;
  array->stream = 0;
}

static bool read_ndarray(PyArrayObject *from, Array *array) {
  npy_intp size = PyArray_ITEMSIZE(from);
  if (!PyArray_ISALIGNED(from) || size == 0)
    return false;
  array->data = PyArray_DATA(from);
  array->dtype = PyArray_DESCR(from);
  array->device = CUMATRIX_HOST;
  array->ndim = PyArray_NDIM(from);
  array->stream = 0;
  array->writable = PyArray_ISWRITEABLE(from);
  for (int axis = 0; axis < array->ndim; axis++) {
    array->shape[axis] = PyArray_DIM(from, axis);
    array->strides[axis] = PyArray_STRIDE(from, axis) / size;
  }
  return true;
}

bool read_array(PyObject *object, Array *array) {
  return PyArray_Check(object) ? read_ndarray((PyArrayObject *)object, array)
                               : read_through_table(object, array);
}

static PyObject *tuple_of(int count, const int64_t *values) {
  return PyArray_IntTupleFromIntp(count, (const npy_intp *)values);
}

PyObject *fields_of_view(const Array *a, PyObject *owner) {
  return Py_BuildValue("NNNOinNO", PyLong_FromVoidPtr(a->data), tuple_of(a->ndim, a->shape),
                       tuple_of(a->ndim, a->strides), a->dtype ? (PyObject *)a->dtype : Py_None,
                       a->device, (Py_ssize_t)a->stream, PyBool_FromLong(a->writable), owner);
}

PyObject *describe(PyObject *Py_UNUSED(module), PyObject *object) {
  Array a;
  if (PyCapsule_CheckExact(object))
    return read_capsule(object, &a) ? fields_of_view(&a, object) : NULL;
  return read_array(object, &a) ? fields_of_view(&a, object) : Py_NewRef(Py_None);
}

bool parse_view(PyObject *view, Array *array) {
  PyObject *address, *shape, *strides, *owner;
  Py_ssize_t stream;
  int writable;
  if (!PyArg_ParseTuple(view, "O!OOO!inpO", &PyLong_Type, &address, &shape, &strides,
                        &PyArrayDescr_Type, &array->dtype, &array->device, &stream, &writable,
                        &owner))
    return false;
  array->data = PyLong_AsVoidPtr(address);
  array->stream = stream;
  array->writable = writable;
  array->ndim = PyArray_IntpFromSequence(shape, (npy_intp *)array->shape, NPY_MAXDIMS);
  if (array->ndim > NPY_MAXDIMS)
    PyErr_Format(PyExc_ValueError, "%d dimensions are too many", array->ndim);
  return !PyErr_Occurred() &&
         PyArray_IntpFromSequence(strides, (npy_intp *)array->strides, NPY_MAXDIMS) >= 0;
}

PyObject *as_ndarray(PyObject *Py_UNUSED(module), PyObject *view) {
  Array a;
  if (!parse_view(view, &a))
    return NULL;
  for (int axis = 0; axis < a.ndim; axis++)
    a.strides[axis] *= PyDataType_ELSIZE(a.dtype);
  Py_INCREF((PyObject *)a.dtype);
  PyObject *array = PyArray_NewFromDescr(&PyArray_Type, a.dtype, a.ndim, (npy_intp *)a.shape,
                                         a.data ? (npy_intp *)a.strides : NULL, a.data,
                                         a.data && a.writable ? NPY_ARRAY_WRITEABLE : 0, NULL);
  if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(view)) != 0)
    Py_CLEAR(array);
  return array;
}

PyObject *library_values(PyObject *Py_UNUSED(module), PyObject *values) {
  PyArrayObject *array = (PyArrayObject *)PyArray_FROM_OF(values, NPY_ARRAY_ENSUREARRAY);
  if (!array)
    return NULL;
  PyObject *result;
  if (PyArray_ISBOOL(array) || PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array)) {
    CuType unused;
    int type = library_type(PyArray_DESCR(array), &unused) ? PyArray_TYPE(array) : NPY_FLOAT64;
    result = PyArray_FromArray(array, PyArray_DescrFromType(type),
                               NPY_ARRAY_ALIGNED | NPY_ARRAY_FORCECAST);
  } else {
    result = PyErr_Format(PyExc_TypeError, "real numbers are needed, not %S", PyArray_DESCR(array));
  }
  Py_DECREF(array);
  return result;
}

/* Broadcasting lines axes up from the last, which is number 0 here. */
static int64_t length_of(const Array *array, int from_last) {
  return from_last < array->ndim ? array->shape[array->ndim - 1 - from_last] : 1;
}

static int64_t step_of(const Array *array, int from_last) {
  return length_of(array, from_last) == 1 ? 0 : array->strides[array->ndim - 1 - from_last];
}

bool broadcast_shape(const Array *arrays, int count, PyArray_Dims *shape) {
  shape->len = 0;
  for (int i = 0; i < count; i++)
    shape->len = arrays[i].ndim > shape->len ? arrays[i].ndim : shape->len;
  for (int axis = 0; axis < shape->len; axis++) {
    int64_t length = 1;
    for (int i = 0; i < count; i++) {
      int64_t own = length_of(&arrays[i], axis);
      if (own != 1 && length != 1 && own != length)
        return false;
      length = own == 1 ? length : own;
    }
    shape->ptr[shape->len - 1 - axis] = length;
  }
  return true;
}

typedef struct Axis {
  int64_t length, step;
} Axis;

/* Finds one axis that visits the same elements in the same order as the target's axes from `begin`
   to `end` do. */
static bool merge_axes(const Array *array, const Array *target, int begin, int end, Axis *merged) {
  *merged = (Axis){1, 1};
  for (int axis = begin; axis < end; axis++) {
    int64_t length = length_of(target, axis), step = step_of(array, axis), next;
    if (length_of(array, axis) != length && length_of(array, axis) != 1)
      return false;
    if (length == 1)
      continue;
    if (merged->length == 1)
      merged->step = step;
    else if (__builtin_mul_overflow(merged->step, merged->length, &next) || step != next)
      return false;
    merged->length *= length;
  }
  if (merged->step != 0)
    return true;
  *merged = (Axis){1, 1};
  return array != target;
}

static bool matrix_of(const Array *array, const Array *target, int column_axes, CuMatrix *matrix) {
  Axis across, down;
  if (array->ndim > target->ndim || !merge_axes(array, target, 0, column_axes, &across) ||
      !merge_axes(array, target, column_axes, target->ndim, &down))
    return false;
  matrix->rows = down.length;
  matrix->cols = across.length;
  matrix->stride = down.length > 1 ? down.step : across.length;
  return across.step == 1 && matrix->stride >= matrix->cols;
}

bool common_matrices(const Array *arrays, int count, CuMatrix *matrices) {
  for (int column_axes = arrays->ndim; column_axes >= 0; column_axes--) {
    int found = 0;
    while (found < count && matrix_of(&arrays[found], arrays, column_axes, &matrices[found]))
      found++;
    if (found == count)
      return true;
  }
  return false;
}
