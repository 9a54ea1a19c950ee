/* State._draw, through which every draw of single elements passes. It reads common arrays itself,
   and has _drawing.py read the others and make any copies. */
#include "state.h"

enum { SAMPLER, SIZE, DTYPE, OUT, DEVICE, PARAMETERS };

typedef struct Draw {
  State *self;
  PyObject *const *arguments;
  Call call;
  Operands operands;
  PyObject *held[1 + CUMATRIX_MAX_PARAMETERS]; /* what keeps each operand alive, if we made it */
} Draw;

/* Takes a new reference to operand i as a _view.View, or NULL after a failure. */
static bool hold_view(Draw *draw, int i, PyObject *view) {
  Py_XDECREF(draw->held[i]);
  draw->held[i] = view;
  return view && parse_view(view, &draw->operands[i]);
}

static bool read_parameter(Draw *draw, int i) {
  CuArgument *argument = &draw->call.arguments[i];
  Array *array = &draw->operands[1 + i];
  PyObject *value = draw->arguments[PARAMETERS + i];
  if (argument->matrix) {
    if (PyArray_Check(value) || PyList_Check(value) || PyTuple_Check(value))
      value = draw->held[1 + i] = library_values(NULL, value);
    CuType type;
    if (!value ||
        (!(read_array(value, array) && library_type(array->dtype, &type)) &&
         !hold_view(draw, 1 + i,
                    PyObject_CallMethod((PyObject *)draw->self, "_view_of_input", "(O)", value))))
      return false;
    if (array->ndim > 0 || array->device != CUMATRIX_HOST || !library_type(array->dtype, &type))
      return true;
    CuMatrix from = cu_matrix_wrap(array->data, 1, 1, 1, type, CUMATRIX_HOST);
    CuMatrix to = cu_matrix_wrap(&argument->number, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    argument->matrix = NULL;
    if (!succeeded(cu_copy(&to, &from)))
      return false;
  }
  set_to_number(array, &argument->number);
  return true;
}

static bool read_parameters(Draw *draw) {
  draw->call.any_matrix = false;
  for (int i = 0; i < draw->call.count; i++) {
    if (!read_parameter(draw, i))
      return false;
    draw->call.any_matrix |= draw->call.arguments[i].matrix != NULL;
  }
  return true;
}

/* The one named, or else the first GPU that holds a parameter, or else the generator's. */
static bool choose_device(const Draw *draw, int *device) {
  PyObject *name = draw->arguments[DEVICE];
  *device = name == Py_None ? draw->self->device : CUMATRIX_HOST;
  for (int i = draw->call.count; name == Py_None && i > 0; i--)
    if (draw->operands[i].device != CUMATRIX_HOST)
      *device = draw->operands[i].device;
  if (name == Py_None ||
      (PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "cpu") == 0))
    return true;
  PyObject *index = PyObject_CallMethod((PyObject *)draw->self, "_choose_device", "(O)", name);
  bool chosen = index && PyArg_Parse(index, "i", device);
  Py_XDECREF(index);
  return chosen;
}

static bool fill_target(Draw *draw, PyObject *target) {
  Outcome outcome = fill_in_place(draw->self, &draw->call, draw->operands);
  if (outcome != DECLINED)
    return outcome == FILLED;
  PyObject *operands = PyTuple_New(1 + draw->call.count);
  for (int i = 0; operands && i <= draw->call.count; i++) {
    PyObject *owner = draw->held[i] ? draw->held[i]
                      : i           ? draw->arguments[PARAMETERS + i - 1]
                                    : target;
    bool is_number = i > 0 && !draw->call.arguments[i - 1].matrix;
    PyObject *operand = is_number ? PyFloat_FromDouble(draw->call.arguments[i - 1].number)
                                  : fields_of_view(&draw->operands[i], owner);
    if (!operand || PyTuple_SetItem(operands, i, operand) != 0)
      Py_CLEAR(operands);
  }
  PyObject *result = PyObject_CallMethod((PyObject *)draw->self, "_fill_through_copies", "ON",
                                         draw->arguments[SAMPLER], operands);
  Py_XDECREF(result);
  return result != NULL;
}

/* Calls a function of _owners.py, which `function` caches. */
static bool call_owners(const char *name, PyObject **function, PyObject *array) {
  if (PyArray_Check(array))
    return true;
  if (!*function) {
    PyObject *owners = PyImport_ImportModule("cumatrix._owners");
    *function = owners ? PyObject_GetAttrString(owners, name) : NULL;
    Py_XDECREF(owners);
  }
  PyObject *result = *function ? PyObject_CallFunctionObjArgs(*function, array, NULL) : NULL;
  Py_XDECREF(result);
  return result != NULL;
}

static PyObject *draw_into_out(Draw *draw) {
  static PyObject *check_write, *record_write;
  PyObject *const *given = draw->arguments, *out = given[OUT];
  if (!call_owners("check_write", &check_write, out))
    return NULL;
  bool plain = given[SIZE] == Py_None && given[DTYPE] == Py_None && given[DEVICE] == Py_None;
  Outcome outcome = plain && read_array(out, draw->operands)
                        ? fill_in_place(draw->self, &draw->call, draw->operands)
                        : DECLINED;
  if (outcome == DECLINED) {
    PyObject *view = PyObject_CallMethod((PyObject *)draw->self, "_view_of_out", "OOOO", out,
                                         given[SIZE], given[DTYPE], given[DEVICE]);
    outcome = hold_view(draw, 0, view) && fill_target(draw, out) ? FILLED : FAILED;
  }
  return outcome == FILLED && call_owners("record_write", &record_write, out) ? Py_NewRef(out)
                                                                              : NULL;
}

static PyObject *draw_number(const Draw *draw, const PyArray_Descr *dtype) {
  union {
    float float32;
    double float64;
    int32_t int32;
    int64_t int64;
  } value = {.int64 = 0};
  Block x;
  if (!make_block(&x, &value, 1, 1, 1, dtype, CUMATRIX_HOST) ||
      !fill(draw->self, &draw->call, &x, 0))
    return NULL;
  if (x.is_int64)
    return PyLong_FromLongLong(value.int64);
  switch (x.matrix.type) {
  case CUMATRIX_FLOAT:
    return PyFloat_FromDouble(value.float32);
  case CUMATRIX_DOUBLE:
    return PyFloat_FromDouble(value.float64);
  case CUMATRIX_INT32:
    return PyLong_FromLong(value.int32);
  }
  Py_UNREACHABLE();
}

static PyObject *draw_array(Draw *draw, PyArray_Descr *dtype, int device) {
  npy_intp lengths[NPY_MAXDIMS];
  PyArray_Dims shape = {lengths, 0};
  if (draw->arguments[SIZE] != Py_None)
    shape.len = PyArray_IntpFromSequence(draw->arguments[SIZE], lengths, NPY_MAXDIMS);
  else if (!broadcast_shape(draw->operands + 1, draw->call.count, &shape))
    PyErr_SetString(PyExc_ValueError, "the parameters' shapes do not broadcast together");
  if (shape.len > NPY_MAXDIMS)
    PyErr_Format(PyExc_ValueError, "size has %d dimensions, which is too many", shape.len);
  if (PyErr_Occurred())
    return NULL;
  PyObject *array;
  bool ready;
  if (device == CUMATRIX_HOST) {
    array = PyArray_Empty(shape.len, shape.ptr, (PyArray_Descr *)Py_NewRef((PyObject *)dtype), 0);
    Block unused;
    ready = array && make_block(&unused, NULL, 0, 0, 0, dtype, device) &&
            read_array(array, draw->operands);
  } else {
    array = PyObject_CallMethod((PyObject *)draw->self, "_new_array", "NOi",
                                PyArray_IntTupleFromIntp(shape.len, shape.ptr), dtype, device);
    ready = array && hold_view(draw, 0, PyObject_GetAttrString(array, "_view"));
  }
  if (!ready || !fill_target(draw, array))
    Py_CLEAR(array);
  return array;
}

static PyObject *draw_new(Draw *draw) {
  int device;
  PyArray_Descr *dtype;
  if (!choose_device(draw, &device) || !PyArray_DescrConverter2(draw->arguments[DTYPE], &dtype))
    return NULL;
  int integer = device == CUMATRIX_HOST ? NPY_INT64 : NPY_INT32;
  if (!dtype)
    dtype = PyArray_DescrFromType(draw->call.sampler.discrete ? integer : NPY_FLOAT64);
  bool is_number =
      draw->arguments[SIZE] == Py_None && !draw->call.any_matrix && device == CUMATRIX_HOST;
  PyObject *result = is_number ? draw_number(draw, dtype) : draw_array(draw, dtype, device);
  Py_DECREF((PyObject *)dtype);
  return result;
}

PyObject *state_draw(State *self, PyObject *const *arguments, Py_ssize_t count) {
  Draw draw;
  draw.self = self;
  draw.arguments = arguments;
  memset(draw.held, 0, sizeof draw.held);
  PyObject *result = NULL;
  if (start_call(&draw.call, arguments, count, PARAMETERS) && read_parameters(&draw))
    result = arguments[OUT] == Py_None ? draw_new(&draw) : draw_into_out(&draw);
  for (size_t i = 0; i < Py_ARRAY_LENGTH(draw.held); i++)
    Py_XDECREF(draw.held[i]);
  return result;
}
