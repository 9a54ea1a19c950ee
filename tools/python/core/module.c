/* The module, and its calls on matrices. */
#define IMPORTS_NUMPY
#include "arrays/arrays.h"

enum { FEWEST_ELEMENTS_WITHOUT_GIL = 8192 };

PyObject *drawing_module(void) {
  static PyObject *module;
  return module ? module : (module = PyImport_ImportModule("cumatrix._methods.drawing"));
}

bool succeeded_as(CuStatus status, const char *renamings) {
  if (status == CUMATRIX_OK)
    return true;
  PyObject *kind = PyExc_RuntimeError;
  if (status == CUMATRIX_BAD_ARGUMENT || status == CUMATRIX_BAD_FORMAT ||
      status == CUMATRIX_NOT_POSITIVE_DEFINITE)
    kind = PyExc_ValueError;
  if (status == CUMATRIX_OUT_OF_MEMORY)
    kind = PyExc_MemoryError;
  PyObject *message =
      CALL_PYTHON("in_pythons_names", "Ns", PyUnicode_FromFormat("%s", cu_last_error()), renamings);
  if (message)
    PyErr_SetObject(kind, message);
  Py_XDECREF(message);
  return false;
}

PyObject *imported(const char *module, const char *name) {
  PyObject *found = PyImport_ImportModule(module);
  PyObject *value = found ? PyObject_GetAttrString(found, name) : NULL;
  Py_XDECREF(found);
  return value;
}

PyObject *attribute(PyObject *object, const char *name, PyObject **key) {
  if (!*key)
    *key = PyUnicode_InternFromString(name);
  return *key ? PyObject_GetAttr(object, *key) : NULL;
}

void free_object(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  PyObject_Free(object);
  Py_DECREF(type);
}

PyThreadState *release_gil_for(uint64_t elements, int device) {
  bool brief = device == CUMATRIX_HOST && elements < FEWEST_ELEMENTS_WITHOUT_GIL;
  return brief ? NULL : PyEval_SaveThread();
}

static PyThreadState *release_gil_for_matrix(const CuMatrix *x) {
  return release_gil_for((uint64_t)(x->rows * x->cols), x->device);
}

static PyObject *copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
  CuMatrix dst, src;
  if (!PyArg_ParseTuple(arguments, "O&O&", parse_matrix, &dst, parse_matrix, &src))
    return NULL;
  PyThreadState *released = PyEval_SaveThread();
  return none_if(succeeded(retake_gil(released, cu_copy(&dst, &src))));
}

static PyObject *factor_covariance(PyObject *Py_UNUSED(module), PyObject *tuple) {
  CuMatrix a;
  if (!parse_matrix(tuple, &a))
    return NULL;
  PyThreadState *released = release_gil_for_matrix(&a);
  return none_if(succeeded(retake_gil(released, cu_factor_covariance(&a, NULL))));
}

static PyObject *sum(PyObject *Py_UNUSED(module), PyObject *tuple) {
  CuMatrix x;
  double total;
  if (!parse_matrix(tuple, &x))
    return NULL;
  PyThreadState *released = release_gil_for_matrix(&x);
  return succeeded(retake_gil(released, cu_sum(&x, &total))) ? PyFloat_FromDouble(total) : NULL;
}

static PyObject *moments(PyObject *Py_UNUSED(module), PyObject *tuple) {
  CuMatrix x;
  CuMoments m;
  if (!parse_matrix(tuple, &x))
    return NULL;
  PyThreadState *released = release_gil_for_matrix(&x);
  if (!succeeded(retake_gil(released, cu_moments(&x, &m))))
    return NULL;
  return Py_BuildValue("Ldddd", (long long)m.count, m.mean, m.stddev, m.min, m.max);
}

static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  PyThreadState *released = PyEval_SaveThread();
  return none_if(succeeded(retake_gil(released, cu_device_synchronize_all())));
}

static PyObject *trim(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  PyThreadState *released = PyEval_SaveThread();
  return none_if(succeeded(retake_gil(released, cu_device_trim())));
}

static PyObject *gpu_count(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none)) {
  return PyLong_FromLong(cu_device_count());
}

static PyObject *add_library_folder(PyObject *Py_UNUSED(module), PyObject *arguments) {
  const char *folder;
  return none_if(PyArg_ParseTuple(arguments, "y", &folder) &&
                 succeeded(cu_device_add_library_folder(folder)));
}

static PyObject *set_threads(PyObject *Py_UNUSED(module), PyObject *arguments) {
  int threads;
  return none_if(PyArg_ParseTuple(arguments, "i", &threads) &&
                 succeeded(cu_cpu_set_threads(threads)));
}

static PyObject *use_stream(PyObject *Py_UNUSED(module), PyObject *stream) {
  Py_ssize_t handle = PyLong_AsSsize_t(stream);
  return PyErr_Occurred() ? NULL : PyLong_FromSsize_t(swap_stream(handle));
}

static PyObject *wait_for_stream(PyObject *Py_UNUSED(module), PyObject *arguments) {
  int device;
  Py_ssize_t stream;
  return none_if(PyArg_ParseTuple(arguments, "in", &device, &stream) && wait_for(device, stream));
}

static PyMethodDef functions[] = {
    {"add_library_folder", add_library_folder, METH_VARARGS, NULL},
    {"as_ndarray", as_ndarray, METH_O, NULL},
    {"copy", copy, METH_VARARGS, NULL},
    {"describe", describe, METH_O, NULL},
    {"factor_covariance", factor_covariance, METH_O, NULL},
    {"gpu_count", gpu_count, METH_NOARGS, "The number of GPUs that this process can see."},
    {"library_values", (PyCFunction)(void (*)(void))library_values, METH_FASTCALL, NULL},
    {"make_capsule", make_capsule, METH_VARARGS, NULL},
    {"moments", moments, METH_O, NULL},
    {"set_threads", set_threads, METH_VARARGS, "Limits the threads of a host fill; 0 lifts it."},
    {"sum", sum, METH_O, NULL},
    {"synchronize", synchronize, METH_NOARGS, "Waits for all work on the GPUs in use."},
    {"trim", trim, METH_NOARGS, "Gives unused GPU memory back to the driver."},
    {"use_stream", use_stream, METH_O, NULL},
    {"wait_for", wait_for_stream, METH_VARARGS, NULL},
    {0}};

PyTypeObject *sampler_type;

/* The module keeps the type alive. */
static PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
  PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
  bool added = type && PyModule_AddType(module, type) == 0;
  Py_XDECREF((PyObject *)type);
  return added ? type : NULL;
}

static bool add_bfloat16(PyObject *module) {
  PyObject *fields = Py_BuildValue("[(ss)]", "bfloat16", "u2");
  bool made = fields && PyArray_DescrConverter(fields, &bfloat16_dtype);
  Py_XDECREF(fields);
  return made && PyModule_AddObjectRef(module, "bfloat16", (PyObject *)bfloat16_dtype) == 0;
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "cumatrix._core", .m_size = -1,
                                   .m_methods = functions};
  import_array();
  PyObject *module = PyModule_Create(&definition);
  sampler_type = module ? add_type(module, &sampler_spec) : NULL;
  if (sampler_type && add_type(module, &memory_spec) && add_type(module, &state_spec) &&
      add_bfloat16(module) && PyModule_AddStringConstant(module, "version", cu_version()) == 0)
    return module;
  Py_XDECREF(module);
  return NULL;
}
