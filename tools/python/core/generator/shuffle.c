/* State.shuffle, which reorders a list or a NumPy array in place, and State.permuted. */
#include "generator/state.h"

enum { TILE_BYTES = 1 << 15 }; /* of all the slices together, so that they stay in the cache */

static CuStatus draw_order(CuRand *rng, const void *order) {
  return cu_rand_permutation(rng, (const CuMatrix *)order);
}

/* A permutation of `count`, with so many spare bytes after it, for PyMem_Free. */
static int32_t *new_order(State *self, Py_ssize_t count, size_t spare) {
  int32_t *order = PyMem_Malloc((size_t)count * sizeof *order + spare);
  if (!order)
    return (int32_t *)PyErr_NoMemory();
  const CuMatrix row = cu_matrix_wrap(order, 1, count, count, CUMATRIX_INT32, CUMATRIX_HOST);
  if (run_job(self, &(Job){draw_order, &row, (uint64_t)count, CUMATRIX_HOST, ""}))
    return order;
  PyMem_Free(order);
  return NULL;
}

static bool shuffle_list(State *self, PyObject *list) {
  const Py_ssize_t count = PyList_Size(list);
  int32_t *order = new_order(self, count, 0);
  PyObject *before = order ? PyList_GetSlice(list, 0, PY_SSIZE_T_MAX) : NULL;
  bool done = before && (PyList_Size(before) == count ||
                         RAISE(PyExc_RuntimeError, "the list changed size during the shuffle"));
  for (Py_ssize_t i = 0; done && i < count; i++)
    done = PyList_SetItem(list, i, Py_NewRef(PyList_GetItem(before, order[i]))) == 0;
  Py_XDECREF(before);
  PyMem_Free(order);
  return done;
}

/* An array as `count` slices, `step` bytes apart. Each is `runs` runs of `bytes`, `stride` apart.
 */
typedef struct Slices {
  char *data;
  npy_intp count, step, runs, stride, bytes;
} Slices;

/* False if the other axes do not come down to that. */
static bool find_slices(PyArrayObject *array, int along, Slices *slices) {
  *slices = (Slices){
      PyArray_DATA(array),    PyArray_DIM(array, along), PyArray_STRIDE(array, along), 1, 0,
      PyArray_ITEMSIZE(array)};
  for (int axis = PyArray_NDIM(array) - 1; axis >= 0; axis--) {
    const npy_intp length = PyArray_DIM(array, axis), stride = PyArray_STRIDE(array, axis);
    if (axis == along || length == 1)
      continue;
    if (slices->runs == 1 && stride == slices->bytes) {
      slices->bytes *= length;
      continue;
    }
    if (slices->runs > 1 && stride != slices->runs * slices->stride)
      return false;
    slices->stride = slices->runs == 1 ? stride : slices->stride;
    slices->runs *= length;
  }
  return true;
}

/* Lists the indexes of each cycle in turn, with the last one's bits inverted, and returns how many.
   Each takes the slice of the next, and the last that of the first. It uses up the order. */
static npy_intp list_cycles(int32_t *order, npy_intp count, int32_t *cycles) {
  npy_intp listed = 0;
  for (int32_t first = 0; first < count; first++) {
    if (order[first] == first)
      continue;
    for (int32_t index = first; order[index] != index;) {
      const int32_t next = order[index];
      cycles[listed++] = next == first ? ~index : index;
      order[index] = index;
      index = next;
    }
  }
  return listed;
}

static inline void copy_runs(char *to, npy_intp to_stride, const char *from, npy_intp from_stride,
                             npy_intp runs, npy_intp bytes) {
  for (npy_intp i = 0; i < runs; i++)
    memmove(to + i * to_stride, from + i * from_stride, (size_t)bytes);
}

/* `held` has room for a slice. */
static inline __attribute__((always_inline)) void
move_slices(Slices s, npy_intp bytes, const int32_t *cycles, npy_intp listed, char *held) {
  for (const int32_t *index = cycles; index < cycles + listed; index++) {
    char *to = s.data + *index * s.step;
    copy_runs(held, bytes, to, s.stride, s.runs, bytes);
    do {
      index++;
      char *from = s.data + (*index < 0 ? ~*index : *index) * s.step;
      copy_runs(to, s.stride, from, s.stride, s.runs, bytes);
      to = from;
    } while (*index >= 0);
    copy_runs(to, s.stride, held, bytes, s.runs, bytes);
  }
}

/* It follows the permutation's cycles, so it needs no copy of the array. */
static bool shuffle_slices(State *self, Slices all, bool holds_objects) {
  const npy_intp runs_at_once = Py_MIN(all.runs, Py_MAX(TILE_BYTES / (all.count * all.bytes), 4));
  int32_t *order = new_order(
      self, all.count, (size_t)all.count * sizeof *order + (size_t)(runs_at_once * all.bytes));
  if (!order)
    return false;
  int32_t *cycles = order + all.count;
  char *held = (char *)(cycles + all.count);
  const uint64_t words = (uint64_t)(all.count * all.runs * all.bytes) / sizeof(double);
  PyThreadState *released = holds_objects ? NULL : release_gil_for(words, CUMATRIX_HOST);
  const npy_intp listed = list_cycles(order, all.count, cycles);
  for (npy_intp first = 0; first < all.runs; first += runs_at_once) {
    Slices tile = all;
    tile.data += first * all.stride;
    tile.runs = Py_MIN(runs_at_once, all.runs - first);
    if (all.bytes == 8) /* a constant size is moved with no call */
      move_slices(tile, 8, cycles, listed, held);
    else if (all.bytes == 4)
      move_slices(tile, 4, cycles, listed, held);
    else if (all.bytes == 1)
      move_slices(tile, 1, cycles, listed, held);
    else
      move_slices(tile, all.bytes, cycles, listed, held);
  }
  retake_gil(released, CUMATRIX_OK);
  PyMem_Free(order);
  return true;
}

static CuStatus permute_rows(CuRand *rng, const void *rows) {
  return cu_rand_permuted(rng, (const CuMatrix *)rows);
}

static bool shuffle_each_row(State *self, const CuMatrix *rows) {
  const uint64_t positions = (uint64_t)(rows->rows * rows->cols);
  return run_job(self, &(Job){permute_rows, rows, positions, CUMATRIX_HOST, ""});
}

/* The library can move any element that has the size of one of its own types. */
static bool find_type_of_size(npy_intp bytes, CuType *type) {
  *type = bytes == 8   ? CUMATRIX_DOUBLE
          : bytes == 4 ? CUMATRIX_FLOAT
          : bytes == 2 ? CUMATRIX_FLOAT16
                       : CUMATRIX_UINT8;
  return bytes == 1 || *type != CUMATRIX_UINT8;
}

/* Whether the slices are a packed row of such elements. */
static bool find_row(Slices slices, CuMatrix *row) {
  CuType type;
  const bool is_movable = find_type_of_size(slices.bytes, &type);
  *row = cu_matrix_wrap(slices.data, 1, slices.count, slices.count, type, CUMATRIX_HOST);
  return is_movable && slices.runs == 1 && slices.step == slices.bytes &&
         (uintptr_t)slices.data % (uintptr_t)slices.bytes == 0;
}

/* References move safely only while the GIL is held, and only if no two elements are one. */
static PyObject *shuffle_array(State *self, PyArrayObject *array, long axis) {
  const int ndim = PyArray_NDIM(array);
  const bool holds_objects = PyDataType_REFCHK(PyArray_DESCR(array));
  Slices slices;
  CuMatrix row;
  if (axis < -ndim || axis >= ndim || !PyArray_ISWRITEABLE(array) || PyArray_NBYTES(array) == 0 ||
      (holds_objects && !(PyArray_ISOBJECT(array) && PyArray_ISONESEGMENT(array))) ||
      !find_slices(array, (int)(axis < 0 ? axis + ndim : axis), &slices) ||
      slices.count > INT32_MAX)
    Py_RETURN_FALSE;
  if (PyArray_FailUnlessWriteable(array, "x") != 0)
    return NULL;
  const bool done = !holds_objects && find_row(slices, &row)
                        ? shuffle_each_row(self, &row)
                        : shuffle_slices(self, slices, holds_objects);
  return done ? Py_NewRef(Py_True) : NULL;
}

PyObject *state_shuffle(State *self, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 2)
    return PyErr_Format(PyExc_TypeError, "shuffle takes a container and an axis");
  PyObject *x = arguments[0];
  int overflows = 0;
  if (self->rng.gpu_state || !PyLong_Check(arguments[1]))
    Py_RETURN_FALSE;
  const long axis = PyLong_AsLongAndOverflow(arguments[1], &overflows);
  if (PyArray_CheckExact(x) && !overflows)
    return shuffle_array(self, (PyArrayObject *)x, axis);
  if (!PyList_CheckExact(x) || axis != 0 || PyList_Size(x) > INT32_MAX)
    Py_RETURN_FALSE;
  return shuffle_list(self, x) ? Py_NewRef(Py_True) : NULL;
}

/* A view in which that axis comes last, and the others keep their order. */
static PyArrayObject *with_axis_last(PyArrayObject *array, int along) {
  const int last = PyArray_NDIM(array) - 1;
  npy_intp order[NPY_MAXDIMS];
  for (int axis = 0; axis < last; axis++)
    order[axis] = axis + (axis >= along);
  order[last] = along;
  return (PyArrayObject *)PyArray_Transpose(array, &(PyArray_Dims){order, last + 1});
}

/* Shuffles each run of `length` elements, in row order, through a packed copy if need be. */
static bool shuffle_lines(State *self, PyArrayObject *lines, npy_intp length, CuType type) {
  PyArrayObject *packed =
      (PyArrayObject *)PyArray_FromArray(lines, NULL, NPY_ARRAY_CARRAY | NPY_ARRAY_WRITEBACKIFCOPY);
  if (!packed)
    return false;
  const CuMatrix rows = cu_matrix_wrap(PyArray_DATA(packed), PyArray_SIZE(packed) / length, length,
                                       length, type, CUMATRIX_HOST);
  const bool done = shuffle_each_row(self, &rows) && PyArray_ResolveWritebackIfCopy(packed) >= 0;
  PyArray_DiscardWritebackIfCopy(packed);
  Py_DECREF(packed);
  return done;
}

PyObject *state_permuted(State *self, PyObject *const *arguments, Py_ssize_t count) {
  if (count != 2 || !PyArray_Check(arguments[0]))
    return PyErr_Format(PyExc_TypeError, "permuted takes a NumPy array and an axis");
  PyArrayObject *x = (PyArrayObject *)arguments[0];
  const bool is_whole = arguments[1] == Py_None;
  int along = is_whole ? 0 : PyArray_PyIntAsInt(arguments[1]);
  CuType type;
  if (PyErr_Occurred())
    return NULL;
  along += along < 0 ? PyArray_NDIM(x) : 0;
  if (!is_whole && (along < 0 || along >= PyArray_NDIM(x)))
    Py_RETURN_NONE;
  if (PyDataType_REFCHK(PyArray_DESCR(x)) || !find_type_of_size(PyArray_ITEMSIZE(x), &type))
    Py_RETURN_NONE;
  PyArrayObject *copy = (PyArrayObject *)PyArray_NewCopy(x, NPY_KEEPORDER);
  if (!copy || PyArray_SIZE(copy) == 0)
    return (PyObject *)copy;
  PyArrayObject *lines =
      is_whole ? (PyArrayObject *)Py_NewRef((PyObject *)copy) : with_axis_last(copy, along);
  if (!lines ||
      !shuffle_lines(self, lines, is_whole ? PyArray_SIZE(x) : PyArray_DIM(x, along), type))
    Py_CLEAR(copy);
  Py_XDECREF((PyObject *)lines);
  return (PyObject *)copy;
}
