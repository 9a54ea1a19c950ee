/* State.draw, through which every element-wise draw passes. It reads common arguments itself, and
   leaves the others to drawing.py. */
#include "elementwise/draw.h"
#include <math.h>

enum { SAMPLER, OWN_DEVICE, SIZE, DTYPE, OUT, DEVICE, PART, PARAMETERS };

bool hold_view(Array *array, PyObject **owner, PyObject *view) {
  Py_XDECREF(*owner);
  *owner = view;
  return view && parse_view(view, array);
}

static bool is_number(PyObject *value) {
  if (PyArray_Check(value)) {
    PyArrayObject *array = (PyArrayObject *)value;
    return PyArray_NDIM(array) == 0 && (PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array));
  }
  return PyFloat_Check(value) || PyLong_Check(value) || PyArray_IsScalar(value, Integer) ||
         PyArray_IsScalar(value, Floating);
}

static bool read_number(Parameter *parameter, PyObject *value) {
  bool is_integer_array = !PyFloat_CheckExact(value) && PyArray_Check(value) &&
                          PyArray_ISINTEGER((PyArrayObject *)value);
  PyObject *number = is_integer_array ? PyNumber_Long(value) : Py_NewRef(value);
  parameter->number = number ? PyFloat_AsDouble(number) : -1;
  Py_XDECREF(number);
  return parameter->number != -1 || !PyErr_Occurred();
}

/* An array on the host with no axes counts as a number. Bounds of integers stay exact. */
static bool read_parameter(Parameter *parameter, PyObject *value, const char *name, bool is_bound) {
  int overflows = 0;
  if (is_bound && PyLong_Check(value)) {
    const long long integer = PyLong_AsLongLongAndOverflow(value, &overflows);
    parameter->integer = overflows ? 0 : integer;
  }
  if (PyFloat_CheckExact(value) || is_number(value))
    return read_number(parameter, value);
  Array *array = &parameter->array;
  CuType type;
  bool for_numpy = PyArray_Check(value) || PyList_Check(value) || PyTuple_Check(value);
  parameter->owner = for_numpy ? (PyObject *)real_values(value, name, is_bound) : Py_NewRef(value);
  if (!parameter->owner ||
      (!(read_array(parameter->owner, array) && library_type(array->dtype, &type)) &&
       !hold_view(array, &parameter->owner, CALL_PYTHON("view_of_input", "Os", value, name))))
    return false;
  parameter->is_array =
      array->shape.ndim > 0 || array->device != CUMATRIX_HOST || !library_type(array->dtype, &type);
  if (parameter->is_array)
    return true;
  CuMatrix element = cu_matrix_wrap(array->data, 1, 1, 1, type, CUMATRIX_HOST);
  return succeeded(cu_matrix_get(&element, 0, 0, &parameter->number));
}

/* Whether parameter i cannot be negative, whatever the others are. A check skips those on a GPU. */
static bool has_no_sign(const CuDistribution *distribution, int i) {
  double unread = 0;
  const CuArray on_gpu = {.data = &unread, .type = CUMATRIX_DOUBLE, .device = 0};
  CuArrayArgument arguments[CUMATRIX_MAX_PARAMETERS];
  for (int j = 0; j < distribution->parameter_count; j++)
    arguments[j] = (CuArrayArgument){.number = -1, .array = j == i ? NULL : &on_gpu};
  return cu_rand_check_array(distribution, CUMATRIX_DOUBLE, arguments) != CUMATRIX_OK;
}

static bool read_parameters(Draw *draw, PyObject *const *values) {
  const CuDistribution *distribution = &draw->sampler->distribution;
  for (int i = 0; i < draw->count; i++) {
    Parameter *parameter = &draw->parameters[i];
    const CuParameter *described = &distribution->parameters[i];
    if (!read_parameter(parameter, values[i], described->name, draws_integers(draw->sampler)))
      return false;
    if (i == draw->sampler->nan_parameter && isnan(parameter->number)) {
      set_to_element(&parameter->array, &parameter->number, builtin_dtype(NPY_FLOAT64));
      parameter->is_array = true; /* the library takes NaN only as an element */
    }
    draw->any_array |= parameter->is_array;
    if (parameter->is_array && draw->sampler->operation != DISTRIBUTION)
      return RAISE(PyExc_TypeError, "%s must be a number", described->name);
    if (parameter->number == 0 && signbit(parameter->number) && !distribution->discrete &&
        draw->sampler->operation == DISTRIBUTION && has_no_sign(distribution, i)) /* as in NumPy */
      return RAISE(PyExc_ValueError, "%s is -0.0; it must not be negative", described->name);
  }
  return true;
}

/* The whole has the shape `size`, or else out's, or else the one that the parameters broadcast to.
 */
static bool find_whole(Draw *draw, PyObject *size, const Shape *of_out) {
  const bool is_given = size != Py_None || of_out;
  draw->whole.ndim = 0;
  if (size != Py_None && !parse_shape(size, &draw->whole))
    return false;
  if (size == Py_None && of_out)
    copy_shape(&draw->whole, of_out);
  for (int i = 0; i < draw->count; i++)
    if (draw->parameters[i].is_array &&
        !broadcast_parameter(&draw->whole, is_given, draw->sampler->distribution.parameters[i].name,
                             &draw->parameters[i].array.shape))
      return false;
  return true;
}

/* Gives the result's shape, which is the whole's or is put in `room`. */
static const Shape *find_shape(Draw *draw, PyObject *const *given, const Shape *of_out,
                               Shape *room) {
  if (!find_whole(draw, given[SIZE], draw->has_part ? NULL : of_out))
    return NULL;
  if (!draw->has_part)
    return &draw->whole;
  return parse_part(given[PART], &draw->whole, &draw->part, room) ? room : NULL;
}

static bool read_device(PyObject *name, int *device) {
  *device = CUMATRIX_HOST;
  if (PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "cpu") == 0)
    return true;
  PyObject *index = CALL_PYTHON("device_index", "N", PyObject_Str(name));
  bool found = index && PyArg_Parse(index, "i", device);
  Py_XDECREF(index);
  return found;
}

static bool check_out(Draw *draw, PyObject *const *given) {
  const Array *out = &draw->target;
  Shape room;
  const Shape *shape = find_shape(draw, given, &out->shape, &room);
  if (!shape)
    return false;
  if (!same_shape(shape, &out->shape))
    return raise_shapes(draw->has_part ? "the part has shape %R, but %s has shape %R"
                                       : "size is %R, but %s has shape %R",
                        shape, target_name(draw->sampler), &out->shape);
  if (given[DTYPE] == Py_None && given[DEVICE] == Py_None)
    return true;
  PyObject *none = CALL_PYTHON("check_options", "NOO", fields_of_view(out, Py_None), given[DTYPE],
                               given[DEVICE]);
  Py_XDECREF(none);
  return none != NULL;
}

static bool fill_out(Draw *draw, PyObject *const *given) {
  Array *target = &draw->target;
  return ((read_array(given[OUT], target) && target->writable && target->dtype) ||
          hold_view(target, &draw->target_owner,
                    CALL_PYTHON("view_of_out", "Os", given[OUT], target_name(draw->sampler)))) &&
         check_out(draw, given) && launch(draw);
}

/* frameworks.begin_write may refuse the write, or give a function that reports it. */
static PyObject *draw_into_out(Draw *draw, PyObject *const *given) {
  static PyObject *begin_write;
  PyObject *out = given[OUT];
  if (PyArray_Check(out) || is_matrix(out))
    return fill_out(draw, given) ? Py_NewRef(out) : NULL;
  if (!begin_write && !(begin_write = imported("cumatrix._arrays.frameworks", "begin_write")))
    return NULL;
  PyObject *report = PyObject_CallFunctionObjArgs(begin_write, out, NULL), *none = NULL;
  if (report && fill_out(draw, given))
    none = report == Py_None ? Py_NewRef(Py_None) : PyObject_CallFunctionObjArgs(report, out, NULL);
  Py_XDECREF(report);
  Py_XDECREF(none);
  return none ? Py_NewRef(out) : NULL;
}

static PyObject *draw_number(Draw *draw, PyArray_Descr *dtype) {
  union {
    double real;
    float single;
    int64_t integer;
  } value = {0};
  set_to_element(&draw->target, &value, dtype);
  if (!launch(draw))
    return NULL;
  if (dtype->type_num == NPY_FLOAT64)
    return PyFloat_FromDouble(value.real);
  if (dtype->type_num == NPY_FLOAT32)
    return PyFloat_FromDouble(value.single);
  if (is_uint64(dtype))
    return PyLong_FromUnsignedLongLong((uint64_t)value.integer);
  CuType type;
  library_type(dtype, &type);
  if (type == CUMATRIX_INT64)
    return PyLong_FromLongLong(value.integer);
  double number;
  const CuMatrix element = cu_matrix_wrap(&value, 1, 1, 1, type, CUMATRIX_HOST);
  if (!succeeded(cu_matrix_get(&element, 0, 0, &number)))
    return NULL;
  if (PyDataType_ISBOOL(dtype))
    return PyBool_FromLong(number != 0);
  return PyDataType_ISINTEGER(dtype) ? PyLong_FromDouble(number) : PyFloat_FromDouble(number);
}

static PyObject *new_host_array(Draw *draw, const Shape *shape, PyArray_Descr *dtype) {
  CuType type;
  if (!storage_type(dtype, &type))
    return NULL;
  PyObject *array = PyArray_Empty(shape->ndim, (const npy_intp *)shape->lengths,
                                  (PyArray_Descr *)Py_NewRef((PyObject *)dtype), 0);
  if (array)
    read_array(array, &draw->target);
  return array;
}

static PyObject *new_matrix(Draw *draw, const Shape *shape, PyArray_Descr *dtype, int device) {
  bool on_current_stream = draw->state->rng.gpu_state != NULL;
  for (const Parameter *p = draw->parameters; p < draw->parameters + draw->count; p++)
    on_current_stream |= p->is_array && p->array.stream > 0;
  PyObject *matrix =
      CALL_PYTHON("new_array", "NOiN", tuple_of(shape->ndim, shape->lengths), dtype, device,
                  PyBool_FromLong(on_current_stream && device != CUMATRIX_HOST));
  if (matrix)
    read_array(matrix, &draw->target);
  return matrix;
}

static PyObject *draw_array(Draw *draw, const Shape *shape, PyArray_Descr *dtype, int device) {
  PyObject *array = device == CUMATRIX_HOST && dtype != bfloat16_dtype
                        ? new_host_array(draw, shape, dtype)
                        : new_matrix(draw, shape, dtype, device);
  if (array && !launch(draw))
    Py_CLEAR(array);
  return array;
}

/* The one named, or else the first GPU that holds a parameter, or else the generator's. */
static bool choose_device(const Draw *draw, PyObject *const *given, int *device) {
  if (given[DEVICE] != Py_None)
    return read_device(given[DEVICE], device);
  *device = (int)PyLong_AsLong(given[OWN_DEVICE]);
  for (const Parameter *p = draw->parameters; p < draw->parameters + draw->count; p++)
    if (p->is_array && p->array.device != CUMATRIX_HOST) {
      *device = p->array.device;
      break;
    }
  return true;
}

static PyArray_Descr *default_dtype(const CuDistribution *distribution, int device) {
  if (!distribution->discrete)
    return builtin_dtype(NPY_FLOAT64);
  return distribution->unbounded ? builtin_dtype(NPY_INT64) : integer_dtype_on(device);
}

static PyObject *draw_new(Draw *draw, PyObject *const *given) {
  int device;
  Shape room;
  PyArray_Descr *chosen = NULL;
  const Shape *shape = find_shape(draw, given, NULL, &room);
  if (!shape || !choose_device(draw, given, &device) ||
      (given[DTYPE] != Py_None && !(chosen = parse_dtype(given[DTYPE]))))
    return NULL;
  PyArray_Descr *dtype = chosen ? chosen : default_dtype(&draw->sampler->distribution, device);
  const bool is_one_number =
      shape->ndim == 0 && device == CUMATRIX_HOST && (given[SIZE] == Py_None || draw->has_part);
  PyObject *result =
      is_one_number ? draw_number(draw, dtype) : draw_array(draw, shape, dtype, device);
  Py_XDECREF((PyObject *)chosen);
  return result;
}

PyObject *state_draw(State *self, PyObject *const *arguments, Py_ssize_t count) {
  const Sampler *sampler = count > 0 ? (Sampler *)arguments[SAMPLER] : NULL;
  if (!sampler || !Py_IS_TYPE(arguments[SAMPLER], sampler_type) ||
      count != PARAMETERS + sampler->distribution.parameter_count)
    return PyErr_Format(PyExc_TypeError, "draw takes a Sampler, and a value for each parameter");
  Draw draw; /* clearing all of it would be a good part of a small draw's time */
  draw.state = self;
  draw.sampler = sampler;
  draw.count = sampler->distribution.parameter_count;
  draw.any_array = false;
  draw.has_part = arguments[PART] != Py_None;
  draw.target_owner = NULL;
  for (Parameter *p = draw.parameters; p < draw.parameters + draw.count; p++) {
    p->is_array = false;
    p->number = 0;
    p->integer = 0;
    p->owner = NULL;
  }
  PyObject *result = NULL;
  if (read_parameters(&draw, arguments + PARAMETERS))
    result =
        arguments[OUT] == Py_None ? draw_new(&draw, arguments) : draw_into_out(&draw, arguments);
  for (int i = 0; i < draw.count; i++)
    Py_XDECREF(draw.parameters[i].owner);
  Py_XDECREF(draw.target_owner);
  return result;
}
