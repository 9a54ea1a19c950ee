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

static const struct {
  const char *name;
  RowSampler sampler;
} others[] = {{"permutation", {.call = permutation, .discrete = true}},
              {"categorical", {.call = categorical, .discrete = true}},
              {"permuted", {.call = permuted, .discrete = true}},
              {"multinomial", {.call = multinomial, .discrete = true}},
              {"multivariate_hypergeometric", {.call = hypergeometric, .discrete = true}},
              {"sample", {.call = sample, .discrete = true, .own_advance = true}},
              {"weighted_sample", {.call = weighted_sample, .discrete = true, .own_advance = true}},
              {"dirichlet", {.call = dirichlet}},
              {"dirichlet_each", {.call = dirichlet_each}},
              {"correlated_gaussian", {.call = correlated_gaussian}}};

static bool find_sampler(PyObject *name, RowSampler *sampler) {
  for (size_t i = 0; PyUnicode_Check(name) && i < Py_ARRAY_LENGTH(others); i++)
    if (PyUnicode_CompareWithASCIIString(name, others[i].name) == 0) {
      *sampler = others[i].sampler;
      return true;
    }
  return RAISE(PyExc_KeyError, "there is no sampler named %R", name);
}

bool parse_row_fill(PyObject *const *arguments, Py_ssize_t count, RowFill *call) {
  enum { SAMPLER, TARGET, PARAMETERS };
  if (count < PARAMETERS || count > PARAMETERS + CUMATRIX_MAX_PARAMETERS)
    return PyErr_BadArgument();
  for (int i = 0; i < count - PARAMETERS; i++) {
    PyObject *value = arguments[PARAMETERS + i];
    CuMatrix *matrix = &call->matrices[i];
    bool is_matrix = PyTuple_Check(value) || PyArray_Check(value);
    call->arguments[i] = (CuArgument){.matrix = is_matrix ? matrix : NULL};
    if (!(is_matrix ? parse_matrix(value, matrix)
                    : PyArg_Parse(value, "d", &call->arguments[i].number)))
      return false;
  }
  const PyArray_Descr *dtype;
  return find_sampler(arguments[SAMPLER], &call->sampler) &&
         parse_typed_matrix(arguments[TARGET], &call->target, &dtype) &&
         check_result_type(call->sampler.discrete, dtype);
}

CuStatus run_row_fill(CuRand *rng, const void *context) {
  const RowFill *call = context;
  return call->sampler.call(rng, &call->target, call->arguments);
}
