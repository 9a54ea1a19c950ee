/* _core.State: a generator, and its fills. */
#include "state.h"
#include <structmember.h>

/* The positions are reserved under the GIL, so threads that share a generator never repeat. */
bool fill(State *self, const Call *call, const Block *x, intptr_t stream) {
  if (!call->sampler.discrete && (x->is_int64 || x->matrix.type == CUMATRIX_INT32)) {
    PyErr_SetString(PyExc_TypeError, "a continuous distribution needs float32 or float64");
    return false;
  }
  CuRand reserved = self->rng;
  uint64_t start = reserved.position, count = (uint64_t)(x->matrix.rows * x->matrix.cols);
  cu_rand_skip(&self->rng, count);
  PyThreadState *released = release_gil_for(&x->matrix);
  if (stream)
    cu_device_set_stream((void *)stream); // NOLINT(performance-no-int-to-ptr)
  CuStatus status = run_call(call, &reserved, x);
  if (stream)
    cu_device_set_stream(NULL);
  bool filled = retake_gil(released, status);
  if (!filled && self->rng.position == start + count)
    self->rng.position = start;
  return filled;
}

static PyObject *state_fill(State *self, PyObject *const *arguments, Py_ssize_t count) {
  Block x;
  Call call;
  return none_if(parse_call(arguments, count, &call, &x) && fill(self, &call, &x, 0));
}

/* Whether the library can read it with no copy, and no wait for another stream. */
static bool is_readable(const Array *array, CuMatrix *matrix, const Array *target) {
  CuType type;
  if (!library_type(array->dtype, &type))
    return false;
  *matrix =
      cu_matrix_wrap(array->data, matrix->rows, matrix->cols, matrix->stride, type, array->device);
  if (array->device == CUMATRIX_HOST && matrix->rows * matrix->cols == 1)
    return true;
  return array->device == target->device && array->stream == target->stream;
}

Outcome fill_in_place(State *self, Call *call, const Operands operands) {
  const Array *target = operands;
  int arrays = call->any_matrix ? call->count : 0;
  CuMatrix matrices[1 + CUMATRIX_MAX_PARAMETERS];
  if (!target->dtype || !target->writable || target->stream == ANY_STREAM ||
      !common_matrices(operands, 1 + arrays, matrices) || matrices->rows * matrices->cols == 0)
    return DECLINED;
  for (int i = 0; i < arrays; i++) {
    if (!is_readable(&operands[1 + i], &matrices[1 + i], target))
      return DECLINED;
    call->matrices[i] = matrices[1 + i];
  }
  Block x;
  bool filled = make_block(&x, target->data, matrices->rows, matrices->cols, matrices->stride,
                           target->dtype, target->device) &&
                fill(self, call, &x, target->stream);
  return filled ? FILLED : FAILED;
}

static PyObject *state_fill_in_place(State *self, PyObject *const *arguments, Py_ssize_t count) {
  enum { SAMPLER, TARGET, PARAMETERS };
  Operands operands;
  Call call;
  if (!start_call(&call, arguments, count, PARAMETERS) || !parse_view(arguments[TARGET], operands))
    return NULL;
  for (int i = 0; i < call.count; i++) {
    set_to_number(&operands[1 + i], &call.arguments[i].number);
    if (call.arguments[i].matrix && !parse_view(arguments[PARAMETERS + i], &operands[1 + i]))
      return NULL;
  }
  Outcome outcome = fill_in_place(self, &call, operands);
  return outcome == FAILED ? NULL : PyBool_FromLong(outcome == FILLED);
}

static int state_init(State *self, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  unsigned long long seed;
  unsigned stream;
  if (!PyArg_ParseTuple(arguments, "KIi", &seed, &stream, &self->device))
    return -1;
  self->rng = cu_rand_stream(seed, stream);
  return 0;
}

static PyObject *state_skip(State *self, PyObject *elements) {
  unsigned long long count = PyLong_AsUnsignedLongLong(elements);
  if (PyErr_Occurred())
    return NULL;
  cu_rand_skip(&self->rng, count);
  return Py_NewRef(Py_None);
}

static PyObject *state_save(State *self, PyObject *Py_UNUSED(none)) {
  char text[CUMATRIX_RAND_STATE_BYTES];
  return succeeded(cu_rand_save(&self->rng, text, sizeof text)) ? PyUnicode_FromString(text) : NULL;
}

static PyObject *state_load(State *self, PyObject *arguments) {
  const char *text;
  return none_if(PyArg_ParseTuple(arguments, "s", &text) &&
                 succeeded(cu_rand_load(&self->rng, text)));
}

#define METHOD(name, function, flags)                                                              \
  { name, (PyCFunction)(void (*)(void))(function), flags, NULL }

static PyMethodDef methods[] = {METHOD("_draw", state_draw, METH_FASTCALL),
                                METHOD("_fill", state_fill, METH_FASTCALL),
                                METHOD("_load", state_load, METH_VARARGS),
                                METHOD("_save", state_save, METH_NOARGS),
                                METHOD("_skip", state_skip, METH_O),
                                METHOD("_fill_in_place", state_fill_in_place, METH_FASTCALL),
                                {0}};

static PyMemberDef members[] = {{"seed", T_ULONGLONG, offsetof(State, rng.seed), READONLY, NULL},
                                {"stream", T_UINT, offsetof(State, rng.stream), READONLY, NULL},
                                {"position", T_ULONGLONG, offsetof(State, rng.position), READONLY,
                                 "The elements drawn or skipped so far."},
                                {"_device", T_INT, offsetof(State, device), READONLY, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_init, state_init}, {Py_tp_methods, methods}, {Py_tp_members, members}, {0}};

PyType_Spec state_spec = {"cumatrix._core.State", sizeof(State), 0,
                          Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
