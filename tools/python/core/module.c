/* The module, and its calls on blocks of elements. */
#define IMPORTS_NUMPY
#include "arrays.h"
#include "samplers.h"

enum { FEWEST_ELEMENTS_WITHOUT_GIL = 8192 };

bool succeeded(CuStatus status) {
  if (status == CUMATRIX_OK)
    return true;
  PyObject *kind = PyExc_RuntimeError;
  if (status == CUMATRIX_BAD_ARGUMENT || status == CUMATRIX_BAD_FORMAT ||
      status == CUMATRIX_NOT_POSITIVE_DEFINITE)
    kind = PyExc_ValueError;
  if (status == CUMATRIX_OUT_OF_MEMORY)
    kind = PyExc_MemoryError;
  PyErr_Format(kind, "%s", cu_last_error());
  return false;
}

bool library_type(const PyArray_Descr *dtype, CuType *type) {
  int number = dtype && PyDataType_ISNOTSWAPPED(dtype) ? dtype->type_num : NPY_NOTYPE;
  *type = number == NPY_FLOAT32 ? CUMATRIX_FLOAT
          : number == NPY_INT32 ? CUMATRIX_INT32
                                : CUMATRIX_DOUBLE;
  return *type != CUMATRIX_DOUBLE || number == NPY_FLOAT64;
}

bool make_block(Block *block, void *data, int64_t rows, int64_t cols, int64_t stride,
                const PyArray_Descr *dtype, int device) {
  CuType type;
  block->is_int64 = (dtype->type_num == NPY_INT64 || dtype->type_num == NPY_LONGLONG) &&
                    PyDataType_ISNOTSWAPPED(dtype) && device == CUMATRIX_HOST;
  if (!library_type(dtype, &type) && !block->is_int64) {
    PyErr_Format(PyExc_TypeError,
                 "the dtype is %S; it must be float32, float64, int32 or, on the host, int64",
                 dtype);
    return false;
  }
  block->matrix = cu_matrix_wrap(data, rows, cols, stride, type, device);
  return true;
}

int parse_block(PyObject *tuple, void *block) {
  PyObject *address;
  PyArray_Descr *dtype;
  long long rows, cols, stride;
  int device;
  return PyArg_ParseTuple(tuple, "O!LLLO!i", &PyLong_Type, &address, &rows, &cols, &stride,
                          &PyArrayDescr_Type, &dtype, &device) &&
         make_block(block, PyLong_AsVoidPtr(address), rows, cols, stride, dtype, device);
}

PyThreadState *release_gil_for(const CuMatrix *x) {
  bool brief = x->device == CUMATRIX_HOST && x->rows * x->cols < FEWEST_ELEMENTS_WITHOUT_GIL;
  return brief ? NULL : PyEval_SaveThread();
}

bool retake_gil(PyThreadState *released, CuStatus status) {
  if (released)
    PyEval_RestoreThread(released);
  return succeeded(status);
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
  Block dst, src;
  if (!PyArg_ParseTuple(arguments, "O&O&", parse_block, &dst, parse_block, &src))
    return NULL;
  PyThreadState *released = PyEval_SaveThread();
  return none_if(retake_gil(released, cu_copy(&dst.matrix, &src.matrix)));
}

static PyObject *factor_covariance(PyObject *Py_UNUSED(module), PyObject *tuple) {
  Block a;
  if (!parse_block(tuple, &a))
    return NULL;
  PyThreadState *released = release_gil_for(&a.matrix);
  return none_if(retake_gil(released, cu_factor_covariance(&a.matrix, NULL)));
}

static PyObject *sum(PyObject *Py_UNUSED(module), PyObject *tuple) {
  Block x;
  double total;
  if (!parse_block(tuple, &x))
    return NULL;
  PyThreadState *released = release_gil_for(&x.matrix);
  return retake_gil(released, cu_sum(&x.matrix, &total)) ? PyFloat_FromDouble(total) : NULL;
}

static PyObject *moments(PyObject *Py_UNUSED(module), PyObject *tuple) {
  Block x;
  CuMoments m;
  if (!parse_block(tuple, &x))
    return NULL;
  PyThreadState *released = release_gil_for(&x.matrix);
  if (!retake_gil(released, cu_moments(&x.matrix, &m)))
    return NULL;
  return Py_BuildValue("Ldddd", (long long)m.count, m.mean, m.stddev, m.min, m.max);
}

static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  PyThreadState *released = PyEval_SaveThread();
  return none_if(retake_gil(released, cu_device_synchronize_all()));
}

static PyObject *trim(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  PyThreadState *released = PyEval_SaveThread();
  return none_if(retake_gil(released, cu_device_trim()));
}

static PyObject *gpu_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  return PyLong_FromLong(cu_device_count());
}

static PyObject *set_threads(PyObject *Py_UNUSED(module), PyObject *arguments) {
  int threads;
  return none_if(PyArg_ParseTuple(arguments, "i", &threads) &&
                 succeeded(cu_cpu_set_threads(threads)));
}

static PyObject *check(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
  Block x;
  Call call;
  return none_if(
      parse_call(arguments, count, &call, &x) &&
      succeeded(cu_rand_check(call.sampler.distribution, x.matrix.type, call.arguments)));
}

static PyMethodDef functions[] = {
    {"as_ndarray", as_ndarray, METH_O, NULL},
    {"check", (PyCFunction)(void (*)(void))check, METH_FASTCALL, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {"describe", describe, METH_O, NULL},
    {"drop_repeats", drop_repeats, METH_O, NULL},
    {"factor_covariance", factor_covariance, METH_O, NULL},
    {"gpu_count", gpu_count, METH_NOARGS, "The number of GPUs that this process can see."},
    {"library_values", library_values, METH_O, NULL},
    {"make_capsule", make_capsule, METH_VARARGS, NULL},
    {"moments", moments, METH_O, NULL},
    {"set_threads", set_threads, METH_VARARGS, "Limits the threads of a host fill; 0 lifts it."},
    {"sum", sum, METH_O, NULL},
    {"synchronize", synchronize, METH_NOARGS, "Waits for all work on the GPUs in use."},
    {"trim", trim, METH_NOARGS, "Gives unused GPU memory back to the driver."},
    {0}};

static bool add_type(PyObject *module, PyType_Spec *spec) {
  PyObject *type = PyType_FromSpec(spec);
  bool added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;
  Py_XDECREF(type);
  return added;
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "cumatrix._core", .m_size = -1,
                                   .m_methods = functions};
  import_array();
  PyObject *module = PyModule_Create(&definition);
  if (module && add_type(module, &memory_spec) && add_type(module, &state_spec) &&
      PyModule_AddStringConstant(module, "version", cu_version()) == 0)
    return module;
  Py_XDECREF(module);
  return NULL;
}
