#include "speed-tests/fill_cases.h"
#include "speed-tests/options.h"
#include <stdio.h>
#include <string.h>

static CuStatus element_by_element(FillJob *job) {
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < job->what.parameter_count; i++)
    arguments[i] =
        (CuArgument){job->what.example.parameters[i],
                     .matrix = job->what.input == MATRIX_INPUTS ? &job->inputs[i] : NULL};
  return cu_rand_fill(&job->rng, &job->x, job->what.distribution, arguments);
}

static CuStatus choice(FillJob *job) {
  CuVector weights = cu_matrix_col(job->inputs, 0);
  return cu_rand_choice(&job->rng, &job->x, &weights);
}

static CuStatus noise(FillJob *job) {
  return cu_rand_add_gauss_noise(&job->rng, &job->x, job->what.example.parameters[1]);
}

static CuStatus dropout(FillJob *job) {
  return cu_rand_dropout(&job->rng, &job->x, job->what.example.parameters[1]);
}

static CuStatus dirichlet(FillJob *job) {
  CuVector alpha = cu_matrix_row(job->inputs, 0);
  return job->what.input == MATRIX_INPUTS ? cu_rand_dirichlet_each(&job->rng, &job->x, job->inputs)
                                          : cu_rand_dirichlet(&job->rng, &job->x, &alpha);
}

static CuStatus categorical(FillJob *job) {
  return cu_rand_categorical(&job->rng, &job->x, job->inputs);
}

static CuStatus permutation(FillJob *job) {
  return cu_rand_permutation(&job->rng, &job->x);
}

static CuStatus permuted(FillJob *job) {
  CuStatus status = cu_copy(&job->x, job->inputs);
  return status == CUMATRIX_OK ? cu_rand_permuted(&job->rng, &job->x) : status;
}

static CuStatus multinomial(FillJob *job) {
  CuVector weights = cu_matrix_row(job->inputs, 0);
  return cu_rand_multinomial(&job->rng, &job->x, (int64_t)job->what.example.parameters[1],
                             &weights);
}

static CuStatus multivariate_hypergeometric(FillJob *job) {
  CuVector colors = cu_matrix_row(job->inputs, 0);
  return cu_rand_multivariate_hypergeometric(&job->rng, &job->x, &colors,
                                             (int64_t)job->what.example.parameters[1]);
}

static CuStatus sample(FillJob *job) {
  return cu_rand_sample(&job->rng, &job->x, (int64_t)job->what.example.parameters[0]);
}

static CuStatus weighted_sample(FillJob *job) {
  CuVector weights = cu_matrix_col(job->inputs, 0);
  return cu_rand_weighted_sample(&job->rng, &job->x, &weights);
}

// clang-format off
static const FillCase others[] = {
  {"choice(1000)", choice, WEIGHTS_INPUT, 1, .example = {{1000}, 499.5, 288.6749903}},
  {"add-noise", noise, X_IS_INPUT, 2, .example = {{1, 2}, 1, 2}},
  {"dropout(0.2)", dropout, X_IS_INPUT, 2, .example = {{1, 0.2}, 1, 0.5}},
  {"dirichlet(2)", dirichlet, ALPHAS_INPUT, 1, {{2}, 0.25, 0.1443375673}, 250000, .cols = 4},
  {"dirichlet(0.3)", dirichlet, ALPHAS_INPUT, 1, {{0.3}, 0.001, 0.001821794}, 1000, .cols = 1000},
  {"dirichlet-each(2)", dirichlet, MATRIX_INPUTS, 1, {{2}, 0.25, 0.14433757}, 250000, .cols = 4},
  {"categorical(4)", categorical, LOG_WEIGHTS_INPUT, 1, {{4}, 1.5, 1.118034}, 250000, .cols = 1},
  {"categorical(1000)", categorical, LOG_WEIGHTS_INPUT, 1, {{1000}, 499.5, 288.67499}, 1000, .cols = 1},
  {"multinomial(100)", multinomial, ALPHAS_INPUT, 2, {{0.125, 100}, 12.5, 3.307189139}, 125000, .cols = 8},
  {"multivariate-hypergeometric(100)", multivariate_hypergeometric, ALPHAS_INPUT, 2, {{50, 100}, 12.5, 2.867696673}, 125000, .cols = 8},
  {"permuted", permuted, INDICES_INPUT, 1, {{0}, 499.5, 288.6749903}, 1000, .cols = 1000},
  {"sample(4000000)", sample, NO_INPUT, 1, {{4e6}, 1999999.5, 1154700.538}, 1000000, .cols = 1},
  {"weighted-sample(1048576)", weighted_sample, WEIGHTS_INPUT, 1, {{0x1p20}, 524287.5, 302697.8179}, 1000, .cols = 1},
  {"permutation", permutation, NO_INPUT, 0, {{0}, 499999.5, 288675.1346}, 1000000, .cols = 1}};
// clang-format on

/* Such as "gamma-each(2)". Defaults at the end are left out. */
static void name_case(FillCase *c) {
  const CuDistribution *d = c->distribution;
  int shown = d->parameter_count;
  while (shown && c->example.parameters[shown - 1] == d->parameters[shown - 1].default_value)
    shown--;
  int length = snprintf(c->name, sizeof c->name, "%s%s", d->name, c->input ? "-each" : "");
  for (int i = 0; i < shown; i++)
    length += snprintf(c->name + length, sizeof c->name - (size_t)length, "%c%g%s", i ? ',' : '(',
                       c->example.parameters[i], i + 1 == shown ? ")" : "");
  for (char *underscore; (underscore = strchr(c->name, '_'));)
    *underscore = '-';
}

bool fill_case_at(int index, FillCase *found) {
  const CuDistribution *d;
  for (int i = 0; (d = cu_distribution_at(i)) && index >= 2 * d->example_count; i++)
    index -= 2 * d->example_count;
  if (d) {
    *found = (FillCase){"",
                        element_by_element,
                        index % 2 ? MATRIX_INPUTS : NO_INPUT,
                        d->parameter_count,
                        d->examples[index / 2],
                        .distribution = d};
    name_case(found);
  } else if (index < (int)(sizeof others / sizeof *others)) {
    *found = others[index];
  } else {
    return false;
  }
  return true;
}

static CuMatrix constant_matrix(int64_t rows, int64_t cols, CuType type, double value, int device) {
  CuMatrix m;
  must(cu_matrix_init_on(&m, rows, cols, type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED, device));
  must(cu_set(&m, value));
  return m;
}

void make_inputs(FillJob *job) {
  const CuMatrix *x = &job->x;
  const double *p = job->what.example.parameters;
  InputKind input = job->what.input;
  for (int i = 0; input == MATRIX_INPUTS && i < job->what.parameter_count; i++)
    job->inputs[i] = constant_matrix(x->rows, x->cols, x->type, p[i], x->device);
  if (input == WEIGHTS_INPUT)
    job->inputs[0] = constant_matrix((int64_t)*p, 1, x->type, 1, x->device);
  if (input == ALPHAS_INPUT)
    job->inputs[0] = constant_matrix(1, x->cols, x->type, *p, CUMATRIX_HOST);
  if (input == LOG_WEIGHTS_INPUT)
    job->inputs[0] = constant_matrix(x->rows, (int64_t)*p, x->type, 0, x->device);
  if (input == INDICES_INPUT) {
    job->inputs[0] = constant_matrix(x->rows, x->cols, x->type, 0, x->device);
    for (int64_t c = 1; c < x->cols; c++) {
      CuVector column = cu_matrix_col(job->inputs, c);
      must(cu_set(&column, (double)c));
    }
  }
  if (input == X_IS_INPUT)
    must(cu_set(x, *p));
}

void free_inputs(FillJob *job) {
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++)
    cu_matrix_free(&job->inputs[i]);
}
