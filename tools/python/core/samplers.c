#include "samplers.h"
#include <math.h>

static CuStatus bits(CuRand *rng, const CuMatrix *x, const CuArgument *Py_UNUSED(none)) {
  return cu_rand_bits(rng, x);
}

static CuStatus permutation(CuRand *rng, const CuMatrix *x, const CuArgument *Py_UNUSED(none)) {
  return cu_rand_permutation(rng, x);
}

static CuStatus choice(CuRand *rng, const CuMatrix *x, const CuArgument *weights) {
  CuVector row = cu_matrix_row(weights->matrix, 0);
  return cu_rand_choice(rng, x, &row);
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

static const struct {
  const char *name;
  Sampler sampler;
} others[] = {{"bits", {.call = bits, .discrete = true}},
              {"permutation", {.call = permutation, .discrete = true}},
              {"choice", {.call = choice, .discrete = true}},
              {"categorical", {.call = categorical, .discrete = true}},
              {"dirichlet", {.call = dirichlet}},
              {"dirichlet_each", {.call = dirichlet_each}},
              {"correlated_gaussian", {.call = correlated_gaussian}}};

static bool find_sampler(PyObject *name, Sampler *sampler) {
  const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
  const CuDistribution *distribution = cu_distribution_named(text);
  *sampler = (Sampler){distribution, NULL, distribution && distribution->discrete};
  for (size_t i = 0; text && !distribution && i < Py_ARRAY_LENGTH(others); i++)
    if (strcmp(text, others[i].name) == 0)
      *sampler = others[i].sampler;
  if (!distribution && !sampler->call)
    PyErr_SetObject(PyExc_KeyError, name);
  return distribution || sampler->call;
}

static bool is_number(PyObject *value) {
  return PyFloat_Check(value) || PyLong_Check(value) || PyArray_IsScalar(value, Integer) ||
         PyArray_IsScalar(value, Floating);
}

bool start_call(Call *call, PyObject *const *arguments, Py_ssize_t count, int fixed) {
  if (count < fixed || count > fixed + CUMATRIX_MAX_PARAMETERS)
    return PyErr_BadArgument();
  call->count = (int)count - fixed;
  call->any_matrix = false;
  for (int i = 0; i < call->count; i++) {
    PyObject *value = arguments[fixed + i];
    call->arguments[i] = is_number(value) ? (CuArgument){.number = PyFloat_AsDouble(value)}
                                          : (CuArgument){.matrix = &call->matrices[i]};
    call->any_matrix |= call->arguments[i].matrix != NULL;
    if (call->arguments[i].number == -1 && PyErr_Occurred())
      return false;
  }
  return find_sampler(arguments[0], &call->sampler);
}

bool parse_call(PyObject *const *arguments, Py_ssize_t count, Call *call, Block *target) {
  enum { SAMPLER, TARGET, PARAMETERS };
  if (!start_call(call, arguments, count, PARAMETERS))
    return false;
  for (int i = 0; i < call->count; i++) {
    Block block = {0};
    if (call->arguments[i].matrix && !parse_block(arguments[PARAMETERS + i], &block))
      return false;
    call->matrices[i] = block.matrix;
  }
  return parse_block(arguments[TARGET], target);
}

static void convert_doubles_to_int64(const CuMatrix *x) {
  for (int64_t r = 0; r < x->rows; r++) {
    double *row = (double *)x->data + r * x->stride;
    for (int64_t c = 0, cols = x->cols; c < cols; c++) {
      int64_t value = isnan(row[c]) ? -1 : (int64_t)row[c];
      memcpy(&row[c], &value, sizeof value);
    }
  }
}

CuStatus run_call(const Call *call, CuRand *rng, const Block *x) {
  const CuDistribution *distribution = call->sampler.distribution;
  CuStatus status = CUMATRIX_OK;
  if (distribution && call->any_matrix)
    status = cu_rand_check(distribution, x->matrix.type, call->arguments);
  if (status == CUMATRIX_OK)
    status = distribution ? cu_rand_fill(rng, &x->matrix, distribution, call->arguments)
                          : call->sampler.call(rng, &x->matrix, call->arguments);
  if (status == CUMATRIX_OK && x->is_int64)
    convert_doubles_to_int64(&x->matrix);
  return status;
}
