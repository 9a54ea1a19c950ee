#include "generator/rows.h"

static CuStatus permutation(CuRand *rng, const CuMatrix *x, const CuArgument *Py_UNUSED(none)) {
  return cu_rand_permutation(rng, x);
}

static CuStatus categorical(CuRand *rng, const CuMatrix *x, const CuArgument *logits) {
  return cu_rand_categorical(rng, x, logits->matrix);
}

static CuStatus dirichlet(CuRand *rng, const CuMatrix *x, const CuArgument *alpha) {
  CuVector row = cu_matrix_row(alpha->matrix, 0);
  return cu_rand_dirichlet(rng, x, &row);
}

static CuStatus dirichlet_each(CuRand *rng, const CuMatrix *x, const CuArgument *alpha) {
  return cu_rand_dirichlet_each(rng, x, alpha->matrix);
}

static CuStatus correlated_gaussian(CuRand *rng, const CuMatrix *x, const CuArgument *arguments) {
  CuVector mean = cu_matrix_row(arguments[0].matrix, 0);
  return cu_rand_correlated_gaussian(rng, x, &mean, arguments[1].matrix);
}

static CuStatus permuted(CuRand *rng, const CuMatrix *x, const CuArgument *rows) {
  CuStatus status = cu_copy(x, rows->matrix);
  return status == CUMATRIX_OK ? cu_rand_permuted(rng, x) : status;
}

static CuStatus multinomial(CuRand *rng, const CuMatrix *x, const CuArgument *arguments) {
  return cu_rand_multinomial_each(rng, x, arguments[0].matrix, arguments[1].matrix);
}

static CuStatus hypergeometric(CuRand *rng, const CuMatrix *x, const CuArgument *arguments) {
  return cu_rand_multivariate_hypergeometric_each(rng, x, arguments[1].matrix, arguments[0].matrix);
}

static CuStatus sample(CuRand *rng, const CuMatrix *x, const CuArgument *count) {
  return cu_rand_sample(rng, x, (int64_t)count->number);
}

static CuStatus weighted_sample(CuRand *rng, const CuMatrix *x, const CuArgument *weights) {
  CuVector row = cu_matrix_row(weights->matrix, 0);
  return cu_rand_weighted_sample(rng, x, &row);
}

static const RowSampler samplers[] = {
    {"permutation", permutation, INTEGERS, false, ""},
    {"multinomial", multinomial, INTEGERS, false, ""},
    {"sample", sample, INTEGERS, true, "count is=a is"},
    {"dirichlet", dirichlet, REALS, false, ""},
    {"permuted", permuted, MOVED_ELEMENTS, false, ""},
    {"categorical", categorical, INTEGERS, false, "x=out,log_weights=logits"},
    {"weighted_sample", weighted_sample, INTEGERS, true, ""},
    {"correlated_gaussian", correlated_gaussian, REALS, false, ""},
    {"multivariate_hypergeometric", hypergeometric, INTEGERS, false, ""},
    {"dirichlet_each", dirichlet_each, REALS, false, ""}};

const RowSampler *find_row_sampler(PyObject *name) {
  const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
  for (size_t i = 0; text && i < Py_ARRAY_LENGTH(samplers); i++)
    if (strcmp(text, samplers[i].name) == 0)
      return &samplers[i];
  PyErr_Format(PyExc_KeyError, "there is no sampler named %R", name);
  return NULL;
}

bool parse_row_fill(PyObject *const *arguments, Py_ssize_t count, RowFill *fill) {
  enum { SAMPLER, TARGET, PARAMETERS };
  if (count < PARAMETERS || count > PARAMETERS + CUMATRIX_MAX_PARAMETERS)
    return PyErr_BadArgument();
  memset(fill->arguments, 0, sizeof fill->arguments);
  for (int i = 0; i < count - PARAMETERS; i++) {
    PyObject *value = arguments[PARAMETERS + i];
    CuArgument *argument = &fill->arguments[i];
    if (PyTuple_Check(value) || PyArray_Check(value))
      argument->matrix = &fill->matrices[i];
    if (!(argument->matrix ? parse_matrix(value, &fill->matrices[i])
                           : PyArg_Parse(value, "d", &argument->number)))
      return false;
  }
  const PyArray_Descr *dtype;
  fill->sampler = find_row_sampler(arguments[SAMPLER]);
  return fill->sampler && parse_typed_matrix(arguments[TARGET], &fill->target, &dtype) &&
         (fill->sampler->results == MOVED_ELEMENTS ||
          check_result_type(fill->sampler->results == INTEGERS, dtype));
}

static CuStatus run_row_fill(CuRand *rng, const void *context) {
  const RowFill *fill = context;
  return fill->sampler->call(rng, &fill->target, fill->arguments);
}

Job job_of(const RowFill *fill) {
  const CuMatrix *x = &fill->target;
  return (Job){run_row_fill, fill, (uint64_t)(x->rows * x->cols), x->device,
               fill->sampler->renamings};
}
