#include "elementwise/sampler.h"
#include <cumatrix/draw.h>
#include <math.h>
#include <structmember.h>

static const struct {
  Operation operation;
  CuDistribution description;
} operations[] = {{BITS, {.name = "bits", .discrete = true}},
                  {CHOICE, {.name = "choice", .discrete = true}},
                  {NOISE, {.name = "add_gauss_noise", .parameter_count = 1}},
                  {DROPOUT, {.name = "dropout", .parameter_count = 1}},
                  {SOBOL_UNIFORM, {.name = "sobol_uniform", .parameter_count = 2}},
                  {SOBOL_GAUSSIAN, {.name = "sobol_gaussian", .parameter_count = 2}}};

static void find_single_draw(Sampler *self) {
#define CUMATRIX_DRAW(Type, name, parameters, arguments) {#name, (void (*)(void))(name)},
  static const struct {
    const char *name;
    void (*function)(void);
  } draws[] = {
#include <cumatrix/draw/functions.h>
  };
  for (size_t i = 0; i < Py_ARRAY_LENGTH(draws); i++)
    if (strcmp(draws[i].name + strlen("cu_draw_"), self->distribution.name) == 0)
      self->draw_double = draws[i].function;
}

static bool find_operation(Sampler *self, const char *name) {
  const CuDistribution *found = cu_distribution_named(name);
  for (size_t i = 0; !found && i < Py_ARRAY_LENGTH(operations); i++)
    if (strcmp(name, operations[i].description.name) == 0) {
      found = &operations[i].description;
      self->operation = operations[i].operation;
    }
  if (!found)
    return RAISE(PyExc_KeyError, "there is no sampler named %s", name);
  self->distribution = *found;
  if (self->operation == DISTRIBUTION && !found->discrete)
    find_single_draw(self);
  return true;
}

static bool set_up(Sampler *self, PyObject *arguments) {
  const char *name, *names[CUMATRIX_MAX_PARAMETERS] = {NULL};
  PyObject *first = PyTuple_GetItem(arguments, 0);
  if (!first || !PyArg_Parse(first, "s", &name) || !find_operation(self, name))
    return false;
  if (self->operation == CHOICE) {
    CuMatrix weights;
    if (!PyArg_ParseTuple(arguments, "sO&", &name, parse_matrix, &weights))
      return false;
    self->weights = cu_matrix_row(&weights, 0);
    return true;
  }
  if (draws_integers(self)) { /* its flags may follow its names */
    if (!PyArg_ParseTuple(arguments, "s|ssI", &name, names, names + 1, &self->integer_flags))
      return false;
    self->integer_flags &= CUMATRIX_INCLUSIVE | CUMATRIX_UNSIGNED;
    self->distribution = *cu_distribution_integers(self->integer_flags);
  } else if (!PyArg_ParseTuple(arguments, "s|ssss", &name, names, names + 1, names + 2,
                               names + 3)) {
    return false;
  }
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS && names[i]; i++)
    self->distribution.parameters[i].name = names[i];
  return true;
}

static PyObject *sampler_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
  Sampler *self = (Sampler *)PyType_GenericAlloc(type, 0);
  if (!self)
    return NULL;
  self->arguments = Py_NewRef(arguments);
  self->nan_parameter = -1;
  if (!set_up(self, arguments))
    Py_CLEAR(self);
  return (PyObject *)self;
}

static void sampler_free(Sampler *self) {
  Py_DECREF(self->arguments);
  free_object(&self->base);
}

static PyMemberDef members[] = {{"nan_parameter", T_INT, offsetof(Sampler, nan_parameter), 0, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_members, members}, {Py_tp_new, sampler_new}, {Py_tp_dealloc, sampler_free}, {0}};

PyType_Spec sampler_spec = {"cumatrix._core.Sampler", sizeof(Sampler), 0, Py_TPFLAGS_DEFAULT,
                            slots};

/* NaN if a parameter is invalid, or the generator is on a GPU. */
static double draw_double(const CuRand *rng, const Fill *fill) {
  void (*const function)(void) = fill->sampler->draw_double;
  const CuArrayArgument *a = fill->arguments;
  CuDraw d = cu_draw_at(rng, 0);
  switch (fill->sampler->distribution.parameter_count) {
  case 1:
    return ((double (*)(CuDraw *, double))function)(&d, a[0].number);
  case 2:
    return ((double (*)(CuDraw *, double, double))function)(&d, a[0].number, a[1].number);
  case 3:
    return ((double (*)(CuDraw *, double, double, double))function)(&d, a[0].number, a[1].number,
                                                                    a[2].number);
  default:
    return ((double (*)(CuDraw *, double, double, double, double))function)(
        &d, a[0].number, a[1].number, a[2].number, a[3].number);
  }
}

/* A single draw gives a fill's value in a fraction of its time, but cannot say what is wrong. */
static bool fill_by_single_draw(CuRand *rng, const Fill *fill) {
  if (fill->packed_count != 1 || !fill->sampler->draw_double || fill->x.type != CUMATRIX_DOUBLE ||
      fill->x.device != CUMATRIX_HOST)
    return false;
  const double value = draw_double(rng, fill);
  if (isnan(value))
    return false;
  memcpy(fill->x.data, &value, sizeof value);
  rng->position++;
  return true;
}

/* The call on a matrix has less to check, which matters to a small fill. */
static CuStatus fill_packed(CuRand *rng, const Fill *fill) {
  const CuDistribution *distribution = &fill->sampler->distribution;
  const int64_t count = fill->packed_count;
  CuMatrix row = {fill->x.data, 1, count, count, fill->x.type, fill->x.device, false, NULL};
  CuArgument numbers[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < distribution->parameter_count; i++)
    numbers[i] =
        (CuArgument){.number = fill->arguments[i].number, .integer = fill->arguments[i].integer};
  return cu_rand_fill(rng, &row, distribution, numbers);
}

/* The generator gives the seed and stream. The parameters are the position and `scrambled`. */
static CuStatus fill_sobol(const CuRand *rng, const Fill *fill) {
  CuSobol sobol = {rng->seed, (uint64_t)fill->arguments[0].number, rng->stream,
                   fill->arguments[1].number != 0};
  return fill->sampler->operation == SOBOL_GAUSSIAN ? cu_sobol_gaussian_array(&sobol, &fill->x)
                                                    : cu_sobol_uniform_array(&sobol, &fill->x);
}

static CuStatus fill_choices(CuRand *rng, const Fill *fill) {
  CuAliasTable table;
  CuStatus status = cu_alias_table_init(&table, &fill->sampler->weights, fill->x.device);
  if (status == CUMATRIX_OK)
    status = cu_rand_choice_array(rng, &fill->x, fill->part, &table);
  cu_alias_table_free(&table);
  return status;
}

CuStatus run_fill(CuRand *rng, const void *context) {
  const Fill *fill = context;
  const CuArray *x = &fill->x;
  switch (fill->sampler->operation) {
  case DISTRIBUTION:
    if (fill_by_single_draw(rng, fill))
      return CUMATRIX_OK;
    return fill->packed_count ? fill_packed(rng, fill)
                              : cu_rand_fill_array(rng, x, fill->part, &fill->sampler->distribution,
                                                   fill->arguments);
  case BITS:
    return cu_rand_bits_array(rng, x, fill->part);
  case CHOICE:
    return fill_choices(rng, fill);
  case NOISE:
    return cu_rand_add_gauss_noise_array(rng, x, fill->part, fill->arguments->number);
  case DROPOUT:
    return cu_rand_dropout_array(rng, x, fill->part, fill->arguments->number);
  case SOBOL_UNIFORM:
  case SOBOL_GAUSSIAN:
    return fill_sobol(rng, fill);
  }
  Py_UNREACHABLE();
}
