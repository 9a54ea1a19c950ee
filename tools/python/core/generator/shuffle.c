/* State.shuffle, for the containers that Python code would be slow to reorder. */
#include "generator/state.h"

enum { MOST_ARRAY_BYTES = 1 << 16 };

static CuStatus draw_order(CuRand *rng, const void *order) {
  return cu_rand_permutation(rng, (const CuMatrix *)order);
}

static bool reorder_list(PyObject *list, const int32_t *order, Py_ssize_t count) {
  PyObject *before = PyList_GetSlice(list, 0, PY_SSIZE_T_MAX);
  bool done = before && (PyList_Size(before) == count ||
                         RAISE(PyExc_RuntimeError, "the list changed size during the shuffle"));
  for (Py_ssize_t i = 0; done && i < count; i++)
    done = PyList_SetItem(list, i, Py_NewRef(PyList_GetItem(before, order[i]))) == 0;
  Py_XDECREF(before);
  return done;
}

/* `before` has room for the array. */
static void reorder_rows(PyArrayObject *array, const int32_t *order, char *before) {
  char *rows = PyArray_DATA(array);
  const size_t count = (size_t)PyArray_DIM(array, 0), bytes = (size_t)PyArray_NBYTES(array) / count;
  memcpy(before, rows, count * bytes);
  for (size_t i = 0; i < count; i++)
    memcpy(rows + i * bytes, before + (size_t)order[i] * bytes, bytes);
}

static bool is_small_and_packed(PyArrayObject *array) {
  return PyArray_NDIM(array) > 0 && PyArray_ISCARRAY(array) &&
         !PyDataType_REFCHK(PyArray_DESCR(array)) && PyArray_SIZE(array) > 0 &&
         PyArray_NBYTES(array) <= MOST_ARRAY_BYTES;
}

PyObject *state_shuffle(State *self, PyObject *x) {
  PyArrayObject *array = PyArray_CheckExact(x) ? (PyArrayObject *)x : NULL;
  if (self->rng.gpu_state || !(array ? is_small_and_packed(array) : PyList_CheckExact(x)))
    Py_RETURN_FALSE;
  const Py_ssize_t count = array ? PyArray_DIM(array, 0) : PyList_Size(x);
  if (count > INT32_MAX)
    Py_RETURN_FALSE;
  int32_t *order =
      PyMem_Malloc((size_t)count * sizeof *order + (array ? (size_t)PyArray_NBYTES(array) : 0));
  if (!order)
    return PyErr_NoMemory();
  const CuMatrix row = cu_matrix_wrap(order, 1, count, count, CUMATRIX_INT32, CUMATRIX_HOST);
  bool done = run_job(self, draw_order, &row, (uint64_t)count, CUMATRIX_HOST) &&
              (array || reorder_list(x, order, count));
  if (done && array)
    reorder_rows(array, order, (char *)(order + count));
  PyMem_Free(order);
  return done ? Py_NewRef(Py_True) : NULL;
}
