/* Brings a draw's parameters to its target's device and stream, and fills the target. */
#include "elementwise/draw.h"

static bool describe_array(const Array *array, CuArray *described) {
  CuType type;
  if (!storage_type(array->dtype, &type))
    return false;
  *described = (CuArray){array->data, array->shape.ndim, array->shape.lengths, array->strides,
                         type,        array->device};
  return true;
}

static bool is_unsigned(const Draw *draw) {
  return draw->sampler->integer_flags & CUMATRIX_UNSIGNED;
}

/* Generator.integers sees to it that the bounds of bools are from 0 to 1. */
static bool check_target_type(const Draw *draw, const PyArray_Descr *dtype) {
  const CuDistribution *distribution = &draw->sampler->distribution;
  if (PyDataType_ISBOOL(dtype) &&
      (draws_integers(draw->sampler) || strcmp(distribution->name, "bernoulli") == 0))
    return true;
  return is_unsigned(draw) || check_result_type(distribution->discrete, dtype);
}

static bool describe_parameters(const Draw *draw, Fill *fill, CuArray *arrays) {
  for (int i = 0; i < draw->count; i++) {
    const Parameter *parameter = &draw->parameters[i];
    fill->arguments[i] = (CuArrayArgument){.number = parameter->number,
                                           .array = parameter->is_array ? &arrays[i] : NULL,
                                           .integer = parameter->integer};
    if (parameter->is_array && is_uint64(parameter->array.dtype) && !is_unsigned(draw))
      return RAISE(PyExc_TypeError, "on a GPU, uint64 serves only as bounds of uint64 integers");
    if (parameter->is_array && !describe_array(&parameter->array, &arrays[i]))
      return false;
  }
  return true;
}

static bool check_arguments(const Fill *fill, uint64_t positions) {
  PyThreadState *released = release_gil_for(positions, CUMATRIX_HOST);
  return succeeded(retake_gil(
      released, cu_rand_check_array(&fill->sampler->distribution, fill->x.type, fill->arguments)));
}

static bool check_without_nans(Fill fill, int i, const Array *array, uint64_t positions) {
  Array cleaned;
  CuArray described;
  PyObject *owner = NULL;
  fill.arguments[i].array = &described;
  bool valid = hold_view(&cleaned, &owner,
                         CALL_PYTHON("without_nans", "(N)", fields_of_view(array, Py_None))) &&
               describe_array(&cleaned, &described) && check_arguments(&fill, positions);
  Py_XDECREF(owner);
  return valid;
}

/* A fill would only put NaN in the place of an invalid element. */
static bool check_host_elements(const Draw *draw, const Fill *fill, uint64_t positions) {
  if (positions == 0 || check_arguments(fill, positions))
    return true;
  for (int i = 0; i < draw->count; i++) {
    const Parameter *p = &draw->parameters[i];
    if (i == draw->sampler->nan_parameter && p->is_array && p->array.device == CUMATRIX_HOST) {
      PyErr_Clear();
      return check_without_nans(*fill, i, &p->array, positions);
    }
  }
  return false;
}

static bool is_readable_on(const Array *array, int device) {
  return array->device == device ||
         (array->device == CUMATRIX_HOST && element_count(&array->shape) == 1);
}

static bool move_parameters(Draw *draw) {
  for (Parameter *p = draw->parameters; p < draw->parameters + draw->count; p++)
    if (p->is_array && !is_readable_on(&p->array, draw->target.device) &&
        !hold_view(
            &p->array, &p->owner,
            CALL_PYTHON("moved", "Ni", fields_of_view(&p->array, p->owner), draw->target.device)))
      return false;
  return true;
}

static bool any_array_on(const Draw *draw, bool host) {
  for (const Parameter *p = draw->parameters; p < draw->parameters + draw->count; p++)
    if (p->is_array && (p->array.device == CUMATRIX_HOST) == host)
      return true;
  return false;
}

/* The whole's parameters are checked, so that every part of it fails alike. */
static bool prepare_arrays(Draw *draw, Fill *fill, CuArray *arrays, uint64_t positions) {
  if (any_array_on(draw, true) && !check_host_elements(draw, fill, positions))
    return false;
  for (int i = 0; i < draw->count && draw->has_part; i++)
    if (draw->parameters[i].is_array)
      select_part(&draw->parameters[i].array, &draw->part);
  const bool downloads = draw->target.device == CUMATRIX_HOST && any_array_on(draw, false);
  return move_parameters(draw) && describe_parameters(draw, fill, arrays) &&
         (!downloads || check_host_elements(draw, fill, positions));
}

static bool fill_target(Draw *draw) {
  Array *target = &draw->target;
  if (draw->has_part)
    restore_axes(target, &draw->part);
  const uint64_t positions = element_count(&draw->whole);
  CuArray arrays[CUMATRIX_MAX_PARAMETERS];
  Fill fill;
  fill.sampler = draw->sampler;
  fill.part = draw->has_part ? draw->part.slices : NULL;
  fill.packed_count =
      draw->has_part || draw->any_array || !is_packed(target) ? 0 : (int64_t)positions;
  return describe_array(target, &fill.x) && check_target_type(draw, target->dtype) &&
         describe_parameters(draw, &fill, arrays) &&
         (!draw->any_array || prepare_arrays(draw, &fill, arrays, positions)) &&
         run_job(draw->state, &(Job){run_fill, &fill, positions, target->device,
                                     works_in_place(draw->sampler) ? "" : "x=out"});
}

/* The queues of GPU work that a draw must keep its order with. */
typedef struct Queues {
  int count;
  struct {
    int device;
    intptr_t stream;
  } each[2 + CUMATRIX_MAX_PARAMETERS];
} Queues;

static void add_queue(Queues *queues, int device, intptr_t stream) {
  if (device == CUMATRIX_HOST)
    return;
  queues->each[queues->count].device = device;
  queues->each[queues->count++].stream = stream;
}

/* A generator on a GPU works on the current stream, which a framework's array already names. */
static bool add_generators_queue(Queues *queues, const Draw *draw) {
  const CuRand *rng = &draw->state->rng;
  if (!rng->gpu_state || (draw->target.device == rng->gpu && draw->target.on_current_stream))
    return true;
  PyObject *current = CALL_PYTHON("current_stream", "i", rng->gpu), *owner;
  Py_ssize_t stream;
  bool found = current && PyArg_ParseTuple(current, "nO", &stream, &owner);
  Py_XDECREF(current);
  if (found)
    add_queue(queues, rng->gpu, stream);
  return found;
}

static bool are_one_queue(const Queues *queues) {
  for (int i = 0; i < queues->count; i++) {
    const intptr_t stream = queues->each[i].stream;
    if (stream == ANY_STREAM || stream != queues->each[0].stream ||
        (stream != 0 && queues->each[i].device != queues->each[0].device))
      return false;
  }
  return true;
}

static bool wait_for_queues(const Queues *queues) {
  for (int i = 0; i < queues->count; i++)
    if (queues->each[i].stream != 0 && !wait_for(queues->each[i].device, queues->each[i].stream))
      return false;
  return true;
}

bool launch(Draw *draw) {
  Queues queues;
  queues.count = 0;
  add_queue(&queues, draw->target.device, draw->target.stream);
  for (const Parameter *p = draw->parameters; p < draw->parameters + draw->count; p++)
    if (p->is_array)
      add_queue(&queues, p->array.device, p->array.stream);
  if (!add_generators_queue(&queues, draw))
    return false;
  if (queues.count == 0)
    return fill_target(draw);
  const bool waits = !are_one_queue(&queues);
  if (waits && !wait_for_queues(&queues))
    return false;
  intptr_t previous = swap_stream(waits ? 0 : queues.each[0].stream);
  bool filled = fill_target(draw);
  swap_stream(previous);
  return filled && (!waits || wait_for_queues(&queues));
}
