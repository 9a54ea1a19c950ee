/* State._draw: the draws that need no copy and no wait. It passes the rest to _drawing.py. */
#include "state.h"

/* The arguments of _draw. */
typedef struct Draw {
  const Sampler *sampler;
  PyObject *name, *size, *dtype, *out;
  int device;           /* of a new result */
  bool device_is_fixed; /* until then, a parameter on a GPU decides it */
  PyObject *const *values;
  Parameters parameters;
} Draw;

/* The draws below give NotImplemented for what they leave to Python code. */

static PyObject *result_of(Outcome outcome, PyObject *array) {
  return outcome == FAILED ? NULL : Py_NewRef(outcome == FILLED ? array : Py_NotImplemented);
}

/* A new reference. */
static PyArray_Descr *dtype_of_result(const Draw *draw) {
  PyArray_Descr *dtype;
  if (!PyArray_DescrConverter2(draw->dtype, &dtype))
    return NULL;
  return dtype ? dtype : PyArray_DescrFromType(draw->sampler->discrete ? NPY_INT64 : NPY_FLOAT64);
}

static PyObject *draw_number(State *self, const Draw *draw) {
  union {
    float float32;
    double float64;
    int32_t int32;
    int64_t int64;
  } value = {.int64 = 0};
  Block x;
  PyArray_Descr *dtype = dtype_of_result(draw);
  bool drawn = dtype && make_block(&x, &value, 1, 1, 1, dtype, CUMATRIX_HOST) &&
               fill(self, draw->sampler, &x, &draw->parameters, 0);
  Py_XDECREF((PyObject *)dtype);
  if (!drawn)
    return NULL;
  if (x.is_int64 || x.matrix.type == CUMATRIX_INT32)
    return PyLong_FromLongLong(x.is_int64 ? value.int64 : value.int32);
  return PyFloat_FromDouble(x.matrix.type == CUMATRIX_FLOAT ? value.float32 : value.float64);
}

static PyObject *new_ndarray(const Draw *draw, PyArray_Dims shape, Array *target) {
  PyArray_Descr *dtype = dtype_of_result(draw);
  PyObject *array = dtype ? PyArray_Empty(shape.len, shape.ptr, dtype, 0) : NULL;
  if (!array || read_array(array, target))
    return array;
  Py_DECREF(array);
  return Py_NewRef(Py_NotImplemented);
}

static PyObject *new_matrix(State *self, const Draw *draw, PyArray_Dims shape, Array *target) {
  PyObject *made = PyObject_CallMethod((PyObject *)self, "_new_result", "ONOi", draw->name,
                                       PyArray_IntTupleFromIntp(shape.len, shape.ptr), draw->dtype,
                                       draw->device);
  PyObject *matrix = NULL, *view;
  if (made && PyArg_ParseTuple(made, "OO", &matrix, &view))
    matrix = parse_view(view, target) ? Py_NewRef(matrix) : NULL;
  Py_XDECREF(made);
  return matrix;
}

static PyObject *draw_new_array(State *self, Draw *draw, Operands operands) {
  npy_intp lengths[NPY_MAXDIMS];
  PyArray_Dims shape = {lengths, 0};
  if (draw->size != Py_None && draw->device != CUMATRIX_HOST)
    return Py_NewRef(Py_NotImplemented);
  if (draw->size != Py_None)
    shape.len = PyArray_IntpFromSequence(draw->size, lengths, NPY_MAXDIMS);
  else if (!broadcast_shape(operands + 1, draw->parameters.count, &shape))
    return Py_NewRef(Py_NotImplemented);
  if (shape.len < 0)
    return NULL;
  PyObject *array = draw->device == CUMATRIX_HOST ? new_ndarray(draw, shape, operands)
                                                  : new_matrix(self, draw, shape, operands);
  if (!array || array == Py_NotImplemented)
    return array;
  PyObject *result =
      result_of(fill_in_place(self, draw->sampler, operands, &draw->parameters), array);
  Py_DECREF(array);
  return result;
}

/* Calls a function of _owners.py, which `function` keeps. */
static bool call_owners(const char *name, PyObject **function, PyObject *array) {
  if (!*function) {
    PyObject *owners = PyImport_ImportModule("cumatrix._owners");
    *function = owners ? PyObject_GetAttrString(owners, name) : NULL;
    Py_XDECREF(owners);
  }
  PyObject *result = *function ? PyObject_CallFunctionObjArgs(*function, array, NULL) : NULL;
  Py_XDECREF(result);
  return result != NULL;
}

static PyObject *draw_into_out(State *self, Draw *draw, Operands operands) {
  bool plain = draw->size == Py_None && draw->dtype == Py_None;
  bool fails_whole = !draw->parameters.are_arrays || takes_arrays(draw->sampler);
  if (!plain || !fails_whole || !read_array(draw->out, operands))
    return Py_NewRef(Py_NotImplemented);
  static PyObject *check, *record;
  bool is_tensor = !PyArray_Check(draw->out);
  if (is_tensor && !call_owners("check_write", &check, draw->out))
    return NULL;
  Outcome outcome = fill_in_place(self, draw->sampler, operands, &draw->parameters);
  if (is_tensor && outcome == FILLED && !call_owners("record_write", &record, draw->out))
    return NULL;
  return result_of(outcome, draw->out);
}

/* `held` gets the array that NumPy makes of the value, if it must make one. */
static bool read_parameter(PyObject *value, double *number, Array *array, PyObject **held) {
  if (read_number(value, number)) {
    set_to_number(array, number);
    return true;
  }
  if (PyArray_Check(value) || PyList_Check(value) || PyTuple_Check(value))
    value = *held = library_values(NULL, value);
  return value && read_array(value, array);
}

static PyObject *draw_with_arrays(State *self, Draw *draw, Operands operands) {
  PyObject *held[MAX_PARAMETERS] = {0}, *result;
  bool read = true, any_axes = false;
  for (int i = 0; read && i < draw->parameters.count; i++) {
    Array *array = &operands[1 + i];
    read = read_parameter(draw->values[i], &draw->parameters.numbers[i], array, &held[i]);
    any_axes |= read && array->ndim > 0;
    if (read && array->device != CUMATRIX_HOST && !draw->device_is_fixed) {
      draw->device = array->device;
      draw->device_is_fixed = true;
    }
  }
  if (!read || !any_axes)
    result = PyErr_Occurred() ? NULL : Py_NewRef(Py_NotImplemented);
  else
    result = (draw->out == Py_None ? draw_new_array : draw_into_out)(self, draw, operands);
  for (int i = 0; i < draw->parameters.count; i++)
    Py_XDECREF(held[i]);
  return result;
}

static PyObject *draw_directly(State *self, Draw *draw) {
  Operands operands;
  if (draw->parameters.are_arrays)
    return draw_with_arrays(self, draw, operands);
  if (draw->out != Py_None)
    return draw_into_out(self, draw, operands);
  if (draw->device != CUMATRIX_HOST)
    return Py_NewRef(Py_NotImplemented);
  return draw->size == Py_None ? draw_number(self, draw) : draw_new_array(self, draw, operands);
}

static PyObject *call_method(State *self, const char *name, PyObject *const *arguments,
                             Py_ssize_t count) {
  PyObject *tuple = PyTuple_New(count);
  for (Py_ssize_t i = 0; tuple && i < count; i++)
    PyTuple_SetItem(tuple, i, Py_NewRef(arguments[i]));
  PyObject *result = tuple ? PyObject_CallMethod((PyObject *)self, name, "O", tuple) : NULL;
  Py_XDECREF(tuple);
  return result;
}

PyObject *state_draw(State *self, PyObject *const *arguments, Py_ssize_t count) {
  enum { SAMPLER, SIZE, DTYPE, OUT, DEVICE, PARAMETERS };
  Draw draw;
  draw.sampler = read_call(arguments, count, PARAMETERS, &draw.parameters);
  if (!draw.sampler)
    return NULL;
  draw.name = arguments[SAMPLER];
  draw.size = arguments[SIZE];
  draw.dtype = arguments[DTYPE];
  draw.out = arguments[OUT];
  draw.values = arguments + PARAMETERS;
  PyObject *device = arguments[DEVICE];
  draw.device_is_fixed =
      PyUnicode_Check(device) && PyUnicode_CompareWithASCIIString(device, "cpu") == 0;
  draw.device = draw.device_is_fixed ? CUMATRIX_HOST : self->device;
  if (device == Py_None || (draw.device_is_fixed && draw.out == Py_None)) {
    PyObject *result = draw_directly(self, &draw);
    if (result != Py_NotImplemented)
      return result;
    Py_DECREF(result);
  }
  const char *method = draw.parameters.are_arrays ? "_draw_with_arrays" : "_draw_with_numbers";
  return call_method(self, method, arguments, count);
}
