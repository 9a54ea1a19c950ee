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

/* Elements as the library sees them. It has no int64, so those are viewed as doubles. */
typedef struct Block {
  CuMatrix matrix;
  bool is_int64;
} Block;

/* Whether the library has that type. */
bool library_type(const PyArray_Descr *dtype, CuType *type);

/* Below, functions that return bool or a pointer set a Python exception when they fail. */

/* Raises the library's message unless `status` is CUMATRIX_OK. */
bool succeeded(CuStatus status);

bool make_block(Block *block, void *data, int64_t rows, int64_t cols, int64_t stride,
                const PyArray_Descr *dtype, int device);

/* A converter for PyArg_ParseTuple, from _core.pyi's Block. */
int parse_block(PyObject *tuple, void *block);

/* Lets other Python threads run while a call on `x` may take long. */
PyThreadState *release_gil_for(const CuMatrix *x);

/* Ends that, and then acts as `succeeded`. */
bool retake_gil(PyThreadState *released, CuStatus status);

static inline PyObject *none_if(bool success) {
  return success ? Py_NewRef(Py_None) : NULL;
}

PyObject *as_ndarray(PyObject *module, PyObject *view);
PyObject *describe(PyObject *module, PyObject *object);
PyObject *drop_repeats(PyObject *module, PyObject *object);
PyObject *make_capsule(PyObject *module, PyObject *arguments);

extern PyType_Spec memory_spec, state_spec;

#endif
