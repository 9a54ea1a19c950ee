/* _core.Memory: an allocation that lives as long as its Python object. */
#include "core.h"
#include <structmember.h>

typedef struct Memory {
  PyObject base;
  CuVector elements;
  intptr_t stream;        /* on which it was allocated, and will be freed */
  PyObject *stream_owner; /* keeps that stream alive, or is NULL */
  char lent;              /* to another framework, which may use it on any stream */
} Memory;

static PyObject *memory_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  long long count;
  PyArray_Descr *dtype;
  int device;
  CuType element;
  if (!PyArg_ParseTuple(arguments, "LO!i", &count, &PyArrayDescr_Type, &dtype, &device) ||
      !storage_type(dtype, &element))
    return NULL;
  Memory *self = (Memory *)PyType_GenericAlloc(type, 0);
  if (self &&
      !succeeded(cu_vector_init_on(&self->elements, count, element, CUMATRIX_UNDEFINED, device)))
    Py_CLEAR(self);
  if (self && device != CUMATRIX_HOST)
    self->stream = (intptr_t)cu_device_stream();
  return (PyObject *)self;
}

static void memory_free(Memory *self) {
  intptr_t previous = swap_stream(self->stream);
  if (self->lent) {
    PyThreadState *released = PyEval_SaveThread();
    (void)cu_device_synchronize_all();
    PyEval_RestoreThread(released);
  }
  cu_vector_free(&self->elements);
  swap_stream(previous);
  Py_XDECREF(self->stream_owner);
  free_object(&self->base);
}

static PyMemberDef members[] = {
    {"address", T_ULONG, offsetof(Memory, elements.data), READONLY, NULL},
    {"lent", T_BOOL, offsetof(Memory, lent), 0, NULL},
    {"stream", T_PYSSIZET, offsetof(Memory, stream), READONLY, NULL},
    {"stream_owner", T_OBJECT, offsetof(Memory, stream_owner), 0, NULL},
    {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, memory_new}, {Py_tp_dealloc, memory_free}, {Py_tp_members, members}, {0}};

PyType_Spec memory_spec = {"cumatrix._core.Memory", sizeof(Memory), 0, Py_TPFLAGS_DEFAULT, slots};
