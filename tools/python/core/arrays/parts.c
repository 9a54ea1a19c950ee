#include "arrays/parts.h"

static void take_range(Part *part, int axis, int64_t start, int64_t step, int64_t length) {
  part->slices[axis].start = length > 0 ? start : 0;
  part->slices[axis].step = length > 1 ? step : 1;
  part->shape.lengths[axis] = length;
}

static bool take_item(Part *part, int axis, PyObject *item) {
  Py_ssize_t whole = part->slices[axis].whole, start, stop, step;
  if (PySlice_Check(item)) {
    if (PySlice_Unpack(item, &start, &stop, &step) != 0)
      return false;
    Py_ssize_t length = PySlice_AdjustIndices(whole, &start, &stop, step);
    take_range(part, axis, start, step, length);
    return true;
  }
  if (!PyIndex_Check(item) || PyBool_Check(item))
    return RAISE(PyExc_TypeError, "part holds %R; it takes slices, integers and Ellipsis", item);
  start = PyNumber_AsSsize_t(item, PyExc_IndexError);
  if (PyErr_Occurred())
    return false;
  if (start < -whole || start >= whole)
    return RAISE(PyExc_IndexError, "part has index %zd on axis %d, whose length is %zd", start,
                 axis, whole);
  take_range(part, axis, start < 0 ? start + whole : start, 1, 1);
  part->indexed[axis] = true;
  return true;
}

bool parse_part(PyObject *key, const Shape *whole, Part *part, Shape *result) {
  part->shape.ndim = whole->ndim;
  for (int axis = 0; axis < whole->ndim; axis++) {
    part->slices[axis].whole = whole->lengths[axis];
    part->indexed[axis] = false;
    take_range(part, axis, 0, 1, whole->lengths[axis]);
  }
  const bool is_tuple = PyTuple_Check(key);
  Py_ssize_t items = is_tuple ? PyTuple_Size(key) : 1, ellipses = 0;
  for (Py_ssize_t i = 0; i < items; i++)
    ellipses += (is_tuple ? PyTuple_GetItem(key, i) : key) == Py_Ellipsis;
  if (ellipses > 1)
    return RAISE(PyExc_IndexError, "part has more than one Ellipsis");
  if (items - ellipses > whole->ndim)
    return RAISE(PyExc_IndexError, "part indexes %zd axes, but size, the whole's shape, has %d",
                 items - ellipses, whole->ndim);
  for (int i = 0, axis = 0; i < items; i++) {
    PyObject *item = is_tuple ? PyTuple_GetItem(key, i) : key;
    if (item == Py_Ellipsis)
      axis += whole->ndim - (int)(items - 1);
    else if (!take_item(part, axis++, item))
      return false;
  }
  result->ndim = 0;
  for (int axis = 0; axis < whole->ndim; axis++)
    if (!part->indexed[axis])
      result->lengths[result->ndim++] = part->shape.lengths[axis];
  return true;
}

void restore_axes(Array *array, const Part *part) {
  for (int axis = part->shape.ndim - 1, own = array->shape.ndim; axis >= 0; axis--)
    array->strides[axis] = part->indexed[axis] ? 0 : array->strides[--own];
  array->shape = part->shape;
}

void select_part(Array *array, const Part *part) {
  int64_t offset = 0;
  for (int own = 0; own < array->shape.ndim; own++) {
    int axis = part->shape.ndim - array->shape.ndim + own;
    if (array->shape.lengths[own] == 1)
      continue;
    offset += part->slices[axis].start * array->strides[own];
    array->strides[own] *= part->slices[axis].step;
    array->shape.lengths[own] = part->shape.lengths[axis];
  }
  if (offset != 0)
    array->data = (char *)array->data + offset * PyDataType_ELSIZE(array->dtype);
}
