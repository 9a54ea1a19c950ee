/* State.draw_counts: the multinomial and multivariate hypergeometric draws. Their parameters are
   checked and broadcast here, as NumPy's operations would take twenty times as long as one draw. */
#include "arrays/arrays.h"
#include "generator/rows.h"

enum { SAMPLER, DEVICE, SIZE, DTYPE, TRIALS, WEIGHTS, ARGUMENT_COUNT };

typedef struct Operand {
  const char *name, *rows_name;
  PyArrayObject *values; /* packed doubles */
} Operand;

typedef struct CountDraw {
  const RowSampler *sampler;
  bool is_multinomial;
  Operand trials, weights;
  npy_intp cols;
  Shape shape; /* of the result's rows, and then of the result */
  PyArray_Descr *dtype;
} CountDraw;

static double *elements_of(const Operand *operand) {
  return PyArray_DATA(operand->values);
}

static npy_intp size_of(const Operand *operand) {
  return PyArray_SIZE(operand->values);
}

static bool read_operand(Operand *operand, PyObject *given, bool will_change) {
  if (PyLong_CheckExact(given)) {
    operand->values = (PyArrayObject *)PyArray_SimpleNew(0, NULL, NPY_FLOAT64);
    if (operand->values)
      *elements_of(operand) = PyLong_AsDouble(given);
    return !PyErr_Occurred();
  }
  const bool is_list = PyList_CheckExact(given) || PyTuple_CheckExact(given);
  PyArrayObject *values =
      is_list || PyArray_Check(given)
          ? real_values(given, operand->name, false)
          : (PyArrayObject *)CALL_PYTHON("host_values", "Os", given, operand->name);
  if (!values)
    return false;
  const int flags = will_change && !is_list ? NPY_ARRAY_ENSURECOPY : 0;
  operand->values = (PyArrayObject *)PyArray_FromArray(values, PyArray_DescrFromType(NPY_FLOAT64),
                                                       NPY_ARRAY_CARRAY_RO | flags);
  Py_DECREF(values);
  return operand->values != NULL;
}

static bool refuse_element(const Operand *operand, npy_intp index, const char *rule) {
  char *digits = PyOS_double_to_string(elements_of(operand)[index], 'r', 0, 0, NULL);
  if (digits && PyArray_NDIM(operand->values) == 0)
    PyErr_Format(PyExc_ValueError, "%s is %s; %s", operand->name, digits, rule);
  else if (digits)
    PyErr_Format(PyExc_ValueError, "at index %zd, %s is %s; %s", index, operand->name, digits,
                 rule);
  PyMem_Free(digits);
  return false;
}

/* `most` is at most 1e15. */
static bool check_counts(const Operand *operand, double most, const char *rule) {
  const double *counts = elements_of(operand);
  for (npy_intp i = 0, size = size_of(operand); i < size; i++)
    if (!(counts[i] >= 0 && counts[i] <= most && counts[i] == (double)(int64_t)counts[i]))
      return refuse_element(operand, i, rule);
  return true;
}

#define COUNT_RULE "it must be an integer from 0 to 1e15"

static bool check_trials(const CountDraw *draw) {
  CuType type;
  if (!library_type(draw->dtype, &type) || PyDataType_ELSIZE(draw->dtype) < 4)
    return RAISE(PyExc_TypeError, "the dtype of counts must be int64, int32, float64 or float32");
  return check_counts(&draw->trials, 1e15, COUNT_RULE) &&
         (type != CUMATRIX_INT32 ||
          check_counts(&draw->trials, INT32_MAX, "int32 holds counts only up to 2**31 - 1")) &&
         (type != CUMATRIX_FLOAT ||
          check_counts(&draw->trials, 0x1p24, "float32 holds counts only up to 2**24"));
}

/* Pairwise, so that its error hardly grows with the count. */
// NOLINTNEXTLINE(misc-no-recursion): its depth is logarithmic
static double sum_of(const double *terms, npy_intp count) {
  if (count > 16)
    return sum_of(terms, count / 2) + sum_of(terms + count / 2, count - count / 2);
  double sum = 0;
  for (npy_intp i = 0; i < count; i++)
    sum += terms[i];
  return sum;
}

/* As in NumPy, the last probability of each row is whatever the others leave. */
static bool complete_pvals(const Operand *pvals, npy_intp cols) {
  double *p = elements_of(pvals);
  const npy_intp size = size_of(pvals);
  for (npy_intp i = 0; i < size; i++)
    if (!(p[i] >= 0 && p[i] <= 1))
      return refuse_element(pvals, i, "it must be from 0 to 1");
  for (double *row = p; row < p + size; row += cols) {
    const double rest = 1 - sum_of(row, cols - 1);
    if (rest < -1e-12)
      return RAISE(PyExc_ValueError,
                   "in row %zd, sum(pvals[:-1]) is above 1, once the pvals array is cast to 64-bit "
                   "floating point",
                   (row - p) / cols);
    row[cols - 1] = rest > 0 ? rest : 0;
  }
  return true;
}

/* Each operand has one row, or one for each of the result's. */
static bool check_sample_sizes(const CountDraw *draw, const CuMatrix *nsample,
                               const CuMatrix *colors) {
  double total = 0;
  for (int64_t row = 0;
       nsample->rows && colors->rows && (row < nsample->rows || row < colors->rows); row++) {
    if (row < colors->rows)
      total = sum_of(elements_of(&draw->weights) + row * draw->cols, draw->cols);
    if (total >= 1e9 || elements_of(&draw->trials)[row < nsample->rows ? row : 0] > total)
      return RAISE(PyExc_ValueError,
                   "in row %zd, sum(colors) must be at least nsample, and below 1e9",
                   (Py_ssize_t)row);
  }
  return true;
}

static bool check_weights(CountDraw *draw) {
  const Operand *weights = &draw->weights;
  const int ndim = PyArray_NDIM(weights->values);
  draw->cols = ndim > 0 ? PyArray_DIM(weights->values, ndim - 1) : 0;
  if (ndim == 0 || (draw->is_multinomial && draw->cols == 0))
    return RAISE(PyExc_ValueError, "%s needs a last axis with entries", weights->name);
  return draw->is_multinomial ? complete_pvals(weights, draw->cols)
                              : check_counts(weights, 1e15, COUNT_RULE);
}

/* The operand's first `axes` number its rows. */
static bool broadcast_rows(Shape *rows, bool is_given, const Operand *operand, int axes) {
  Shape own;
  own.ndim = axes;
  for (int axis = 0; axis < axes; axis++)
    own.lengths[axis] = PyArray_DIM(operand->values, axis);
  return broadcast_parameter(rows, is_given, operand->rows_name, &own);
}

/* Broadcasts the operand to `shape`, unless it is one row, and describes it in rows of `cols`. */
static bool expand(Operand *operand, const Shape *shape, npy_intp cols, CuMatrix *matrix) {
  npy_intp size = size_of(operand);
  if (size > cols && (uint64_t)size != element_count(shape)) {
    PyArrayObject *given = operand->values;
    operand->values = (PyArrayObject *)PyArray_SimpleNew(
        shape->ndim, (const npy_intp *)shape->lengths, NPY_FLOAT64);
    const bool copied = operand->values && PyArray_CopyInto(operand->values, given) == 0;
    Py_DECREF(given);
    if (!copied)
      return false;
    size = size_of(operand);
  }
  *matrix = cu_matrix_wrap(elements_of(operand), cols ? size / cols : 1, cols, cols,
                           CUMATRIX_DOUBLE, CUMATRIX_HOST);
  return true;
}

/* Sets the result's shape, and the matrices of trials and of weights. */
static bool lay_out(CountDraw *draw, PyObject *size, CuMatrix *matrices) {
  Shape *shape = &draw->shape;
  const bool is_given = size != Py_None;
  shape->ndim = 0;
  if ((is_given && !parse_shape(size, shape)) ||
      !broadcast_rows(shape, is_given, &draw->trials, PyArray_NDIM(draw->trials.values)) ||
      !broadcast_rows(shape, is_given, &draw->weights, PyArray_NDIM(draw->weights.values) - 1) ||
      !expand(&draw->trials, shape, 1, &matrices[0]))
    return false;
  if (shape->ndim == NPY_MAXDIMS)
    return RAISE(PyExc_ValueError, "the result would have too many dimensions");
  shape->lengths[shape->ndim++] = draw->cols;
  return expand(&draw->weights, shape, draw->cols, &matrices[1]) &&
         (draw->is_multinomial || check_sample_sizes(draw, &matrices[0], &matrices[1]));
}

static PyObject *draw_on_host(State *self, const CountDraw *draw, RowFill *fill) {
  PyObject *result = PyArray_Empty(draw->shape.ndim, (const npy_intp *)draw->shape.lengths,
                                   (PyArray_Descr *)Py_NewRef((PyObject *)draw->dtype), 0);
  if (!result || element_count(&draw->shape) == 0)
    return result;
  fill->sampler = draw->sampler;
  for (int i = 0; i < 2; i++)
    fill->arguments[i] = (CuArgument){.matrix = &fill->matrices[i]};
  if (parse_matrix(result, &fill->target)) {
    const Job job = job_of(fill);
    if (run_job(self, &job))
      return result;
  }
  Py_DECREF(result);
  return NULL;
}

static PyObject *draw_counts(State *self, CountDraw *draw, PyObject *const *given) {
  RowFill fill;
  const int device = (int)PyLong_AsLong(given[DEVICE]);
  draw->dtype = given[DTYPE] == Py_None
                    ? (PyArray_Descr *)Py_NewRef((PyObject *)integer_dtype_on(device))
                    : parse_dtype(given[DTYPE]);
  if (!draw->dtype || !read_operand(&draw->trials, given[TRIALS], false) ||
      !read_operand(&draw->weights, given[WEIGHTS], draw->is_multinomial) || !check_trials(draw) ||
      !check_weights(draw) || !lay_out(draw, given[SIZE], fill.matrices))
    return NULL;
  if (device == CUMATRIX_HOST && !self->rng.gpu_state)
    return draw_on_host(self, draw, &fill);
  return CALL_PYTHON("counts_with_gpu", "OONOiOO", self, given[SAMPLER],
                     tuple_of(draw->shape.ndim, draw->shape.lengths), draw->dtype, device,
                     draw->trials.values, draw->weights.values);
}

PyObject *state_draw_counts(State *self, PyObject *const *arguments, Py_ssize_t count) {
  if (count != ARGUMENT_COUNT)
    return PyErr_Format(PyExc_TypeError, "draw_counts takes %d arguments", ARGUMENT_COUNT);
  CountDraw draw;
  if (!(draw.sampler = find_row_sampler(arguments[SAMPLER])))
    return NULL;
  draw.is_multinomial = strcmp(draw.sampler->name, "multinomial") == 0;
  draw.trials =
      draw.is_multinomial ? (Operand){"n", "n", NULL} : (Operand){"nsample", "nsample", NULL};
  draw.weights = draw.is_multinomial ? (Operand){"pvals", "pvals[..., 0]", NULL}
                                     : (Operand){"colors", "colors[..., 0]", NULL};
  PyObject *result = draw_counts(self, &draw, arguments);
  Py_XDECREF((PyObject *)draw.dtype);
  Py_XDECREF((PyObject *)draw.trials.values);
  Py_XDECREF((PyObject *)draw.weights.values);
  return result;
}
