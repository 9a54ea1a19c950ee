/* Refuses invalid parameters, with a message that names them. */
#include "base/threads.h"
#include "curand/catalogue.h"
#include "curand/fill/long_integers.h"
#include "curand/fill/matrix_arguments.h"
#include "curand/fill/part.h"
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK = 512, CHUNKS_WORTH_A_THREAD = 64 };

static const ValidityKernel *const kernels[BACKEND_COUNT] = {WIDE_UNIT(
    BACKEND_SCALAR, scalar, validity_kernel) EACH_SIMD_BACKEND(WIDE_UNIT, validity_kernel)};

/* Field by field: copying a struct that was just built would stall a small fill. */
static void start_inspection(Inspection *inspection, const CuDistribution *distribution,
                             CuType type) {
  const bool is_long =
      draws_integers(distribution) && (type == CUMATRIX_INT64 || type == CUMATRIX_UINT8);
  inspection->distribution = is_long ? LONG_INTEGERS : distribution->methods->index;
  inspection->type = type;
  inspection->for_floats = !distribution->discrete && !computes_in_double(type);
  inspection->output_is_empty = false;
  inspection->unavailable = inspection->as_bits = 0;
  inspection->integer_flags = distribution->methods->integer_flags;
}

/* Whether parameter i is an int64 that must stay exact. If so, it is to be passed as bits. */
static bool takes_as_bits(Inspection *inspection, const CuDistribution *distribution, int i,
                          bool is_int64) {
  if (!is_int64 || !draws_integers(distribution))
    return false;
  inspection->distribution = LONG_INTEGERS;
  inspection->as_bits |= 1U << i;
  return true;
}

/* Appends "NAME is VALUE", with enough digits to tell the value from its neighbours. */
static void describe(char *text, size_t size, const char *name, double value, bool is_bits,
                     bool is_unsigned) {
  char digits[32];
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  (void)snprintf(digits, sizeof digits, "%.15g", value);
  if (is_bits)
    (void)snprintf(digits, sizeof digits, is_unsigned ? "%" PRIu64 : "%" PRId64, bits);
  else if (strtod(digits, NULL) != value)
    (void)snprintf(digits, sizeof digits, "%.17g", value);
  size_t length = strlen(text);
  (void)snprintf(text + length, size - length, "%s%s is %s", length ? ", " : "", name, digits);
}

static CuStatus check_values(const CuDistribution *distribution, const Inspection *inspection,
                             const double *value, HalfBounds *bounds) {
  const double *each[CUMATRIX_MAX_PARAMETERS] = {value, value + 1, value + 2, value + 3};
  Violation violation = kernels[BACKEND_SCALAR]->inspect(inspection, each, 1);
  *bounds = violation.bounds;
  if (violation.index < 0)
    return CUMATRIX_OK;
  char values[192] = "";
  for (int i = 0; i < distribution->parameter_count; i++)
    if (violation.parameter < 0 ? !(inspection->unavailable >> i & 1) : violation.parameter == i)
      describe(values, sizeof values, distribution->parameters[i].name, value[i],
               inspection->as_bits >> i & 1, inspection->integer_flags & CUMATRIX_UNSIGNED);
  return FAIL(CUMATRIX_BAD_ARGUMENT, "%s; %s", values, violation.reason);
}

CuStatus inspect_numbers(const CuDistribution *distribution, const CuMatrix *x,
                         const CuArgument *arguments, Inspection *inspection, HalfBounds *bounds) {
  start_inspection(inspection, distribution, x->type);
  inspection->output_is_empty = element_count(x) == 0;
  double value[CUMATRIX_MAX_PARAMETERS] = {0};
  for (int i = 0; i < distribution->parameter_count; i++) {
    const bool is_bits = takes_as_bits(inspection, distribution, i, holds_int64(arguments[i]));
    value[i] = arguments[i].matrix ? NAN
               : is_bits           ? as_bits((uint64_t)arguments[i].integer)
                                   : arguments[i].number;
    inspection->unavailable |= (unsigned)(arguments[i].matrix != NULL) << i;
  }
  return check_values(distribution, inspection, value, bounds);
}

CuStatus check_numbers(const CuDistribution *distribution, const CuMatrix *x,
                       const CuArgument *arguments) {
  return inspect_numbers(distribution, x, arguments, &(Inspection){0}, &NO_BOUNDS);
}

/* A search for the first element whose parameters are invalid. */
typedef struct Search {
  const ValidityKernel *kernel;
  Inspection inspection;
  int parameters;
  Operand operand[CUMATRIX_MAX_PARAMETERS]; /* over the last two axes */
  const Axes *axes;                         /* whose POSITION is the index that messages give */
  int outer_axes;
  int64_t count;
  bool has_indexes; /* some parameter has more than one element */
  _Atomic int64_t *first_invalid;
} Search;

/* As pack_run, for parameter i. */
static const double *pack_values(const Search *search, int i, int64_t first, int64_t count,
                                 double *buffer) {
  if (search->outer_axes == 0)
    return search->kernel->pack(buffer, &search->operand[i], first, count);
  const int64_t plane_size = search->operand[i].rows * search->operand[i].cols;
  for (int64_t done = 0, length; done < count; done += length) {
    Operand plane = search->operand[i];
    int64_t rest = (first + done) / plane_size, index = (first + done) % plane_size;
    for (const Axis *axis = search->axes->axis + search->outer_axes; axis > search->axes->axis;
         rest /= axis->length) {
      axis--;
      plane.data = (char *)plane.data +
                   rest % axis->length * axis->step[FIRST_OPERAND + i] * element_bytes(plane.type);
    }
    length = smaller(count - done, plane_size - index);
    memmove(buffer + done, search->kernel->pack(buffer + done, &plane, index, length),
            (size_t)length * sizeof *buffer);
  }
  return buffer;
}

static void search_chunks(const void *context, int64_t begin, int64_t end) {
  const Search *search = context;
  double buffer[CUMATRIX_MAX_PARAMETERS][CHUNK];
  const double *values[CUMATRIX_MAX_PARAMETERS] = {NULL};
  for (int64_t start = begin * CHUNK; start < smaller(end * CHUNK, *search->first_invalid);
       start += CHUNK) {
    int count = (int)smaller(CHUNK, search->count - start);
    for (int i = 0; i < search->parameters; i++)
      if (start == begin * CHUNK || !is_constant(search->axes, FIRST_OPERAND + i))
        values[i] = pack_values(search, i, start, count, buffer[i]);
    int index = search->kernel->inspect(&search->inspection, values, count).index;
    for (int64_t known = *search->first_invalid; index >= 0 && start + index < known;)
      atomic_compare_exchange_weak(search->first_invalid, &known, start + index);
  }
}

static const double unavailable = NAN; /* stands for a parameter that is on a GPU */

static Operand number_operand(const double *number, const int64_t *integer,
                              const CuDistribution *distribution) {
  return *integer && draws_integers(distribution)
             ? dense_operand((void *)integer, 1, 1, CUMATRIX_INT64)
             : dense_operand((void *)number, 1, 1, CUMATRIX_DOUBLE);
}

/* Lengthens the axes to the common shape of themselves and an array. */
static void widen_axes(Axes *axes, const CuArray *array) {
  for (int a = 0; a < array->axes; a++) {
    Axis *axis = &axes->axis[axes->count - array->axes + a];
    axis->length = axis->length == 1 ? array->shape[a] : axis->length;
  }
}

/* Numbers the elements in row order. Then it shortens to 1 each axis along which no parameter
   changes, since the first invalid element can lie only at such an axis's start. */
static CuStatus skip_repeats(Axes *axes) {
  int64_t elements = 1;
  for (int a = axes->count - 1; a >= 0; a--) {
    Axis *axis = &axes->axis[a];
    axis->step[POSITION] = elements;
    REQUIRE(!__builtin_mul_overflow(elements, axis->length, &elements),
            "the parameters broadcast to too many elements");
    bool changes = false;
    for (int s = FIRST_OPERAND; s < STRIDED_COUNT; s++)
      changes |= axis->step[s] != 0;
    axis->length = changes ? axis->length : smaller(axis->length, 1);
  }
  return CUMATRIX_OK;
}

/* The index, among all the elements, of the one that a search reaches at that step. */
static int64_t index_of_step(const Axes *axes, int64_t step) {
  int64_t index = 0;
  for (int a = axes->count - 1; a >= 0; step /= axes->axis[a--].length)
    index += step % axes->axis[a].length * axes->axis[a].step[POSITION];
  return index;
}

/* Takes the arguments that are on the host, broadcast to their common shape. */
static CuStatus gather_arrays(Search *search, const CuDistribution *distribution,
                              const CuArrayArgument *arguments, Axes *axes) {
  const CuArray *on_host[CUMATRIX_MAX_PARAMETERS] = {NULL};
  axes->count = 0;
  memset(axes->start, 0, sizeof axes->start);
  for (int i = 0; i < search->parameters; i++) {
    const CuArray *array = arguments[i].array;
    search->operand[i] = number_operand(array ? &unavailable : &arguments[i].number,
                                        &arguments[i].integer, distribution);
    if (!array)
      continue;
    TRY(check_array(array, distribution->parameters[i].name));
    if (array->device != CUMATRIX_HOST) {
      search->inspection.unavailable |= 1U << i;
      continue;
    }
    on_host[i] = array;
    search->operand[i] = dense_operand(array->data, 1, 1, array->type);
    axes->count = (int)larger(axes->count, array->axes);
  }
  for (int a = 0; a < axes->count; a++)
    axes->axis[a] = (Axis){.length = 1};
  for (int i = 0; i < search->parameters; i++)
    if (on_host[i]) {
      widen_axes(axes, on_host[i]);
      TRY(set_steps(axes, FIRST_OPERAND + i, on_host[i], distribution->parameters[i].name));
    }
  for (int a = 0; a < axes->count; a++)
    search->has_indexes |= axes->axis[a].length > 1;
  TRY(skip_repeats(axes));
  search->axes = axes;
  search->count = elements_in(axes);
  if (search->count == 0)
    return CUMATRIX_OK;
  merge_axes(axes);
  const Axis *across = &axes->axis[axes->count - 1],
             *down = axes->count > 1 ? across - 1 : &(Axis){.length = 1};
  for (int i = 0, s = FIRST_OPERAND; i < search->parameters; i++, s++)
    search->operand[i] =
        flattened((Operand){search->operand[i].data, down->length, across->length, down->step[s],
                            across->step[s], search->operand[i].type});
  search->outer_axes = (int)larger(axes->count - 2, 0);
  return CUMATRIX_OK;
}

static CuStatus open_search(Search *search, const CuDistribution *distribution, CuType type) {
  REQUIRE_POINTER(distribution);
  REQUIRE(type_name(type), "type is %d, which is not a CuType", (int)type);
  REQUIRE(distribution->discrete || !is_integer_type(type),
          "type is %s; it must be float or double, or a half", type_name(type));
  Backend backend;
  TRY(backend_enter(CUMATRIX_HOST, &backend));
  *search = (Search){kernels[backend], .parameters = distribution->parameter_count};
  start_inspection(&search->inspection, distribution, type);
  return CUMATRIX_OK;
}

static CuStatus run_search(Search *search, const CuDistribution *distribution) {
  for (int i = 0; i < search->parameters; i++)
    if (takes_as_bits(&search->inspection, distribution, i,
                      search->operand[i].type == CUMATRIX_INT64))
      search->operand[i].type = CUMATRIX_DOUBLE;
  _Atomic int64_t first_invalid = search->count;
  search->first_invalid = &first_invalid;
  parallel_for(divide_up(search->count, CHUNK), CHUNKS_WORTH_A_THREAD, search_chunks, search);
  search->first_invalid = NULL;
  const int64_t step = first_invalid;
  if (step == search->count)
    return CUMATRIX_OK;
  double value[CUMATRIX_MAX_PARAMETERS] = {0};
  for (int i = 0; i < search->parameters; i++)
    value[i] = *pack_values(search, i, step, 1, &value[i]);
  CuStatus status = check_values(distribution, &search->inspection, value, &NO_BOUNDS);
  if (!search->has_indexes)
    return status;
  return FAIL(status, "at index %" PRId64 ", %s", index_of_step(search->axes, step),
              message_text());
}

CuStatus cu_rand_check(const CuDistribution *distribution, CuType type,
                       const CuArgument *arguments) {
  PUBLIC_CALL();
  ArrayArguments converted;
  TRY(as_array_arguments(distribution, arguments, &converted));
  return cu_rand_check_array(distribution, type, converted.each);
}

CuStatus cu_rand_check_array(const CuDistribution *distribution, CuType type,
                             const CuArrayArgument *arguments) {
  PUBLIC_CALL();
  Search search;
  TRY(open_search(&search, distribution, type));
  REQUIRE_POINTER(arguments);
  Axes axes;
  TRY(gather_arrays(&search, distribution, arguments, &axes));
  return run_search(&search, distribution);
}
