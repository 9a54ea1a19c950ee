/* What the files of the extension module cumatrix._core share. _core.pyi describes the module. */
#ifndef CUMATRIX_TOOLS_PYTHON_CORE_CORE_H
#define CUMATRIX_TOOLS_PYTHON_CORE_CORE_H

#define Py_LIMITED_API 0x030a0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define NPY_TARGET_VERSION NPY_1_23_API_VERSION /* the oldest that pyproject.toml allows */
#define PY_ARRAY_UNIQUE_SYMBOL cumatrix_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <cumatrix/cumatrix.h>

#ifndef NPY_2_0_API_VERSION
#define PyDataType_ELSIZE(dtype) ((dtype)->elsize)
#endif

/* NumPy has no bfloat16, so a record of one field stands for it. */
extern PyArray_Descr *bfloat16_dtype;

/* That one, or the one of the package ml_dtypes. */
bool is_bfloat16(const PyArray_Descr *dtype);

static inline bool is_uint64(const PyArray_Descr *dtype) {
  return dtype->type_num == NPY_ULONG || dtype->type_num == NPY_ULONGLONG;
}

/* Whether the library reads that type's values rightly, which it does not a uint64's. */
bool library_type(const PyArray_Descr *dtype, CuType *type);

/* NumPy keeps its own types for ever, so this needs no reference. */
static inline PyArray_Descr *builtin_dtype(int number) {
  PyArray_Descr *dtype = PyArray_DescrFromType(number);
  Py_DECREF(dtype);
  return dtype;
}

/* The default type of a discrete draw. */
static inline PyArray_Descr *integer_dtype_on(int device) {
  return builtin_dtype(device == CUMATRIX_HOST ? NPY_INT64 : NPY_INT32);
}

/* Below, functions that return bool or a pointer set a Python exception when they fail. */

/* Raises, with PyErr_Format's arguments, and is false. */
#define RAISE(...) (PyErr_Format(__VA_ARGS__), false)

/* Raises the library's message, in Python's names, unless `status` is CUMATRIX_OK. `renamings` is
   for those that differ from call to call, such as "x=out,log_weights=logits". */
bool succeeded_as(CuStatus status, const char *renamings);

static inline bool succeeded(CuStatus status) {
  return status == CUMATRIX_OK || succeeded_as(status, "");
}

/* Calls a function of drawing.py, with Py_BuildValue's arguments. */
#define CALL_PYTHON(name, ...) PyObject_CallMethod(drawing_module(), name, __VA_ARGS__)
PyObject *drawing_module(void);

/* The library's type for those elements. A uint64 lies in an int64, and a bool in a uint8. */
bool storage_type(const PyArray_Descr *dtype, CuType *type);

/* Takes NumPy's dtypes and PyTorch's, but not None, and gives a new reference. */
PyArray_Descr *parse_dtype(PyObject *given);

/* Refuses an integer dtype for a continuous distribution, and bool and uint64 for any. */
bool check_result_type(bool discrete, const PyArray_Descr *dtype);

/* Reads view.MatrixFields, or a packed NumPy array, whose last axis gives the columns. */
bool parse_typed_matrix(PyObject *object, CuMatrix *matrix, const PyArray_Descr **dtype);

/* The same, as a converter for PyArg_ParseTuple. */
int parse_matrix(PyObject *object, void *matrix);

/* Lets other Python threads run, if a call on so many elements may take long. */
PyThreadState *release_gil_for(uint64_t elements, int device);

/* Ends that, and passes the status on. */
static inline CuStatus retake_gil(PyThreadState *released, CuStatus status) {
  if (released)
    PyEval_RestoreThread(released);
  return status;
}

static inline PyObject *none_if(bool success) {
  return success ? Py_NewRef(Py_None) : NULL;
}

/* A new reference to an attribute of a module. */
PyObject *imported(const char *module, const char *name);

/* A new reference, too. `key` keeps the name as a Python string. */
PyObject *attribute(PyObject *object, const char *name, PyObject **key);

/* The last step of a type's tp_dealloc. */
void free_object(PyObject *object);

enum { ANY_STREAM = -1 }; /* stands for a stream that is not known */

/* Sets the stream of this thread's calls, and gives the one before. */
intptr_t swap_stream(intptr_t stream);

/* Waits for all of the GPU's work, or fails if that stream of it is being captured. */
bool wait_for(int device, intptr_t stream);

PyObject *as_ndarray(PyObject *module, PyObject *view);
PyObject *library_values(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
PyObject *describe(PyObject *module, PyObject *object);
PyObject *make_capsule(PyObject *module, PyObject *arguments);

extern PyType_Spec memory_spec, sampler_spec, state_spec;
extern PyTypeObject *sampler_type;

#endif
