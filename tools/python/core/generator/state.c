#include "generator/state.h"
#include "generator/rows.h"

static bool note_stream(State *self) {
  const intptr_t stream = (intptr_t)cu_device_stream();
  if (!self->rng.gpu_state || stream == self->stream)
    return true;
  PyObject *owner = CALL_PYTHON("current_stream", "i", self->rng.gpu),
           *previous = self->stream_owner;
  if (!owner)
    return false;
  self->stream = stream;
  self->stream_owner = owner;
  Py_XDECREF(previous);
  return true;
}

/* The GIL keeps each fill next to its advance, on the stream. */
static bool run_on_gpu_state(State *self, const Job *job) {
  return note_stream(self) && succeeded_as(job->run(&self->rng, job->context), job->renamings);
}

bool run_job(State *self, const Job *job) {
  if (self->rng.gpu_state)
    return run_on_gpu_state(self, job);
  CuRand reserved = self->rng;
  const uint64_t start = reserved.position = reserve_positions(self, job->positions);
  PyThreadState *released = release_gil_for(job->positions, job->device);
  const CuStatus status = retake_gil(released, job->run(&reserved, job->context));
  if (status == CUMATRIX_OK)
    return true;
  /* The positions are given back, unless another thread has moved on. */
  uint64_t end = start + job->positions;
  __atomic_compare_exchange_n(&self->rng.position, &end, start, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return succeeded_as(status, job->renamings);
}

/* Its positions cannot be reserved ahead, so it runs again if another thread has taken any. */
static bool run_unreserved(State *self, const Job *job) {
  if (self->rng.gpu_state)
    return run_on_gpu_state(self, job);
  CuRand own = self->rng;
  uint64_t start = reserve_positions(self, 0);
  do {
    own.position = start;
    if (!succeeded_as(job->run(&own, job->context), job->renamings))
      return false;
  } while (!__atomic_compare_exchange_n(&self->rng.position, &start, own.position, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return true;
}

static PyObject *state_fill(State *self, PyObject *const *arguments, Py_ssize_t count) {
  RowFill fill;
  if (!parse_row_fill(arguments, count, &fill))
    return NULL;
  const Job job = job_of(&fill);
  return none_if(fill.sampler->own_advance ? run_unreserved(self, &job) : run_job(self, &job));
}

static PyObject *state_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  unsigned long long seed;
  unsigned stream;
  int device = CUMATRIX_HOST, xoshiro = false;
  if (!PyArg_ParseTuple(arguments, "KI|ip", &seed, &stream, &device, &xoshiro))
    return NULL;
  State *self = (State *)PyType_GenericAlloc(type, 0);
  CuRand start = xoshiro ? cu_rand_xoshiro(seed, stream) : cu_rand_stream(seed, stream);
  if (self && device == CUMATRIX_HOST)
    self->rng = start;
  else if (self && !succeeded(cu_rand_init_on(&self->rng, &start, device)))
    Py_CLEAR(self);
  return (PyObject *)self;
}

static void state_free(State *self) {
  intptr_t previous = swap_stream(self->stream);
  cu_rand_free(&self->rng);
  swap_stream(previous);
  Py_XDECREF(self->stream_owner);
  free_object(&self->base);
}

static PyObject *state_skip(State *self, PyObject *elements) {
  unsigned long long count = PyLong_AsUnsignedLongLong(elements);
  return none_if(!PyErr_Occurred() && note_stream(self) &&
                 succeeded(cu_rand_skip(&self->rng, count)));
}

/* The bytes of a CuRand for a user's kernel. One that is on a GPU cannot be advanced yet. */
static PyObject *state_reserve(State *self, PyObject *elements) {
  unsigned long long count = PyLong_AsUnsignedLongLong(elements);
  if (PyErr_Occurred())
    return NULL;
  CuRand reserved = self->rng;
  if (!reserved.gpu_state)
    reserved.position = reserve_positions(self, count);
  return PyBytes_FromStringAndSize((const char *)&reserved, sizeof reserved);
}

static bool take_over(State *self, const CuRand *from) {
  self->words.count = 0;
  return note_stream(self) && succeeded(cu_rand_copy(&self->rng, from));
}

static PyObject *state_copy_from(State *self, PyObject *arguments) {
  State *other;
  return none_if(PyArg_ParseTuple(arguments, "O!", Py_TYPE((PyObject *)self), &other) &&
                 note_stream(other) && take_over(self, &other->rng));
}

static PyObject *state_load(State *self, PyObject *arguments) {
  const char *text;
  CuRand loaded;
  return none_if(PyArg_ParseTuple(arguments, "s", &text) &&
                 succeeded_as(cu_rand_load(&loaded, text), "text is=state is") &&
                 take_over(self, &loaded));
}

static PyObject *state_save(State *self, PyObject *Py_UNUSED(none)) {
  char text[CUMATRIX_RAND_STATE_BYTES];
  return succeeded(cu_rand_save(&self->rng, text, sizeof text)) ? PyUnicode_FromString(text) : NULL;
}

static PyObject *state_fields(State *self, PyObject *Py_UNUSED(none)) {
  CuRand now = {0};
  if (!succeeded(cu_rand_copy(&now, &self->rng)))
    return NULL;
  return Py_BuildValue("KIKs", (unsigned long long)now.seed, now.stream,
                       (unsigned long long)now.position, now.xoshiro ? "xoshiro" : "philox");
}

static PyObject *state_device(State *self, void *Py_UNUSED(closure)) {
  return PyLong_FromLong(self->rng.gpu_state ? self->rng.gpu : CUMATRIX_HOST);
}

#define METHOD(name, flags)                                                                        \
  { #name, (PyCFunction)(void (*)(void))state_##name, flags, NULL }

static PyMethodDef methods[] = {METHOD(copy_from, METH_VARARGS),
                                METHOD(draw, METH_FASTCALL),
                                METHOD(draw_counts, METH_FASTCALL),
                                METHOD(fields, METH_NOARGS),
                                METHOD(fill, METH_FASTCALL),
                                METHOD(load, METH_VARARGS),
                                METHOD(permuted, METH_FASTCALL),
                                METHOD(reserve, METH_O),
                                METHOD(save, METH_NOARGS),
                                METHOD(serve, METH_O),
                                METHOD(shuffle, METH_FASTCALL),
                                METHOD(skip, METH_O),
                                {0}};

static PyGetSetDef properties[] = {{.name = "device", .get = (getter)state_device}, {0}};

static PyType_Slot slots[] = {{Py_tp_new, state_new},
                              {Py_tp_dealloc, state_free},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

PyType_Spec state_spec = {"cumatrix._core.State", sizeof(State), 0, Py_TPFLAGS_DEFAULT, slots};
