#include "curand/fill/part.h"
#include <stdlib.h>

/* Small enough that no product of a length and a step overflows, even in bytes. */
#define MOST_ELEMENTS (INT64_C(1) << 58)

static bool is_empty(const CuArray *array) {
  for (int a = 0; a < array->axes; a++)
    if (array->shape[a] == 0)
      return true;
  return false;
}

/* Multiplies into *product, and says whether that stays in range. */
static bool scale_by(int64_t *product, int64_t factor) {
  return !__builtin_mul_overflow(*product, factor, product) && *product >= -MOST_ELEMENTS &&
         *product <= MOST_ELEMENTS;
}

CuStatus check_array(const CuArray *array, const char *name) {
  REQUIRE(array, "%s is NULL", name);
  REQUIRE(array->axes >= 0 && array->axes <= CUMATRIX_MAX_AXES,
          "%s has %d axes; it must have from 0 to %d", name, array->axes, CUMATRIX_MAX_AXES);
  REQUIRE(array->shape || array->axes == 0, "%s has no shape", name);
  REQUIRE(type_name(array->type), "%s has type %d, which is not a CuType", name, (int)array->type);
  REQUIRE(array->device >= CUMATRIX_HOST, "%s is on device %d, which cannot exist", name,
          array->device);
  const bool empty = is_empty(array);
  int64_t elements = 1, span = 0;
  for (int a = 0; a < array->axes; a++) {
    REQUIRE(array->shape[a] >= 0, "axis %d of %s has length %" PRId64, a, name, array->shape[a]);
    int64_t reach = array->strides ? array->strides[a] : 0;
    REQUIRE(empty ||
                (scale_by(&elements, array->shape[a]) && scale_by(&reach, array->shape[a] - 1) &&
                 (span += llabs(reach)) <= MOST_ELEMENTS),
            "%s is too large to address", name);
  }
  REQUIRE(empty || array->data, "the data of %s is NULL", name);
  REQUIRE(empty || (uintptr_t)array->data % (uintptr_t)element_bytes(array->type) == 0,
          "the data of %s is not aligned for %s", name, type_name(array->type));
  return CUMATRIX_OK;
}

CuStatus set_steps(Axes *axes, int s, const CuArray *array, const char *name) {
  int64_t packed = !is_empty(array);
  for (int a = array->axes - 1, to = axes->count - 1; a >= 0; a--, to--) {
    const int64_t length = array->shape[a], wanted = to >= 0 ? axes->axis[to].length : 1;
    REQUIRE(length == 1 || length == wanted,
            "axis %d of %s has length %" PRId64 ", which does not broadcast to %" PRId64, a, name,
            length, wanted);
    if (length > 1)
      axes->axis[to].step[s] = array->strides ? array->strides[a] : packed;
    packed *= length;
  }
  return CUMATRIX_OK;
}

static CuStatus check_slice(CuSlice slice, int64_t length, int axis) {
  int64_t reach = slice.step;
  REQUIRE(slice.whole >= 0 && slice.step != 0 &&
              (length == 0 ||
               (slice.start >= 0 && slice.start < slice.whole && scale_by(&reach, length - 1) &&
                reach >= -slice.start && reach < slice.whole - slice.start)),
          "axis %d of x takes %" PRId64 " indexes from %" PRId64 " in steps of %" PRId64
          ", which is no slice of a whole of %" PRId64,
          axis, length, slice.start, slice.step, slice.whole);
  return CUMATRIX_OK;
}

static CuStatus set_positions(Placement *placement, const CuSlice *slices) {
  Axes *axes = &placement->axes;
  placement->whole = 1;
  for (int a = axes->count - 1; a >= 0; a--) {
    Axis *axis = &axes->axis[a];
    const CuSlice slice = slices ? slices[a] : (CuSlice){axis->length, 0, 1};
    const int64_t inner = placement->whole;
    TRY(check_slice(slice, axis->length, a));
    REQUIRE(scale_by(&placement->whole, slice.whole), "the whole has over 2^58 elements");
    axes->start[POSITION] += axis->length > 0 ? slice.start * inner : 0;
    axis->step[POSITION] = axis->length > 1 ? slice.step * inner : 0;
  }
  return CUMATRIX_OK;
}

/* Each step must clear all that the smaller ones reach, as it does in any slice or transpose. */
static CuStatus check_elements_differ(const Axes *axes) {
  int order[CUMATRIX_MAX_AXES];
  order_by_output(axes, order);
  int64_t reach = 0;
  for (int i = 0; i < axes->count; i++) {
    const Axis *axis = &axes->axis[order[i]];
    REQUIRE(axis->length == 1 || llabs(axis->step[OUTPUT]) > reach,
            "axis %d of x has stride %" PRId64 ", so its elements may overlap", order[i],
            axis->step[OUTPUT]);
    reach += (axis->length - 1) * llabs(axis->step[OUTPUT]);
  }
  return CUMATRIX_OK;
}

static CuMatrix first_element(const CuArray *array, bool exists) {
  return (CuMatrix){array->data, exists, exists, 1, array->type, array->device, false, NULL};
}

CuStatus open_part(Part *part, const CuArray *x, const CuSlice *slices) {
  TRY(check_array(x, "x"));
  Axes *axes = &part->placement.axes;
  axes->count = x->axes;
  memset(axes->start, 0, sizeof axes->start);
  for (int a = 0; a < x->axes; a++)
    axes->axis[a] = (Axis){.length = x->shape[a]};
  TRY(set_steps(axes, OUTPUT, x, "x"));
  TRY(set_positions(&part->placement, slices));
  part->placement.is_empty = is_empty(x);
  part->x = first_element(x, part->placement.whole > 0);
  return part->placement.is_empty ? CUMATRIX_OK : check_elements_differ(axes);
}

/* The bytes that an array covers, leaving out its steps that are multiples of `period`. */
typedef struct Span {
  int64_t first, bytes;
} Span;

static Span span_of(const Axes *axes, int s, const CuMatrix *m, int64_t period) {
  Span span = {(int64_t)(uintptr_t)m->data, element_bytes(m->type)};
  for (int a = 0; a < axes->count; a++) {
    const int64_t step = axes->axis[a].step[s] * element_bytes(m->type);
    const int64_t reach = step % period == 0 ? 0 : (axes->axis[a].length - 1) * step;
    span.first += smaller(reach, 0);
    span.bytes += llabs(reach);
  }
  return span;
}

static bool apart_modulo(const Part *part, int i, int64_t period) {
  const Span x = span_of(&part->placement.axes, OUTPUT, &part->x, period);
  const Span other = span_of(&part->placement.axes, FIRST_OPERAND + i, &part->matrix[i], period);
  const int64_t remainder = (other.first - x.first) % period;
  const int64_t gap = remainder < 0 ? remainder + period : remainder;
  return gap >= x.bytes && other.bytes <= period - gap;
}

/* Arrays that interleave, as two columns of one matrix do, are apart modulo one of x's steps. */
static bool is_x_or_apart(const Part *part, int i) {
  const Axes *axes = &part->placement.axes;
  bool is_x = part->matrix[i].data == part->x.data && part->matrix[i].type == part->x.type;
  for (int a = 0; a < axes->count; a++)
    is_x &= axes->axis[a].step[OUTPUT] == axes->axis[a].step[FIRST_OPERAND + i];
  bool allowed = is_x || apart_modulo(part, i, INT64_MAX);
  for (int a = 0; a < axes->count && !allowed; a++) {
    const int64_t period = llabs(axes->axis[a].step[OUTPUT]) * element_bytes(part->x.type);
    allowed = period > 0 && apart_modulo(part, i, period);
  }
  return allowed;
}

CuStatus add_argument(Part *part, int i, const char *name, CuArrayArgument argument) {
  Axes *axes = &part->placement.axes;
  const CuArray *array = argument.array;
  part->arguments[i] =
      (CuArgument){argument.number, array ? &part->matrix[i] : NULL, argument.integer};
  if (!array)
    return CUMATRIX_OK;
  TRY(check_array(array, name));
  TRY(set_steps(axes, FIRST_OPERAND + i, array, name));
  part->matrix[i] = first_element(array, true);
  if (part->placement.is_empty ||
      (array->device == CUMATRIX_HOST && is_constant(axes, FIRST_OPERAND + i)))
    return CUMATRIX_OK;
  TRY(check_same_device(&part->x, "x", &part->matrix[i], name));
  REQUIRE(is_x_or_apart(part, i), "%s may overlap x without being the same view", name);
  return CUMATRIX_OK;
}
