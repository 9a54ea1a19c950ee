/* Element types: how each is stored, and which type it is computed in. For host and device. */
#ifndef CUMATRIX_ELEMENT_H
#define CUMATRIX_ELEMENT_H

#include "base/integers.h"
#include "cumatrix/half.h"
#include <cumatrix/matrix.h>
#include <float.h>
#include <math.h>
#include <string.h>

typedef struct TypeTraits {
  const char *name;
  int bytes;
  CuType computed_in; /* float or double */
  char npy_kind;      /* with `bytes`, NumPy's name for it, as in "f4"; 0 if it has none */
  int fraction_bits;  /* 0 in an integer type */
  double least, largest;
  double least_positive;
  double largest_exact_integer; /* a double and the type hold every integer from 0 to this one */
} TypeTraits;

// clang-format off
#define EACH_TYPES_TRAITS(X) \
  X(CUMATRIX_FLOAT,    "float",    4, CUMATRIX_FLOAT,  'f', 23, -FLT_MAX,    FLT_MAX,       0x1p-149,  0x1p24)    \
  X(CUMATRIX_DOUBLE,   "double",   8, CUMATRIX_DOUBLE, 'f', 52, -DBL_MAX,    DBL_MAX,       0x1p-1074, 0x1p53)    \
  X(CUMATRIX_INT32,    "int32",    4, CUMATRIX_DOUBLE, 'i', 0,  INT32_MIN,   INT32_MAX,     1,         INT32_MAX) \
  X(CUMATRIX_FLOAT16,  "float16",  2, CUMATRIX_FLOAT,  'f', 10, -65504,      65504,         0x1p-24,   0x1p11)    \
  X(CUMATRIX_BFLOAT16, "bfloat16", 2, CUMATRIX_FLOAT,  0,   7,  -0x1.fep127, 0x1.fep127,    0x1p-133,  0x1p8)     \
  X(CUMATRIX_INT64,    "int64",    8, CUMATRIX_DOUBLE, 'i', 0,  -0x1p63,     0x1p63 - 1024, 1,         0x1p53)    \
  X(CUMATRIX_UINT8,    "uint8",    1, CUMATRIX_DOUBLE, 'u', 0,  0,           UINT8_MAX,     1,         UINT8_MAX)
// clang-format on

/* All zero if `type` is not a CuType. The host reads a table faster than it branches. */
CONSTEXPR_FN TypeTraits traits_of(CuType type) {
#ifdef __CUDACC__
#define TRAITS_CASE(enumerator, ...)                                                               \
  case enumerator:                                                                                 \
    return {__VA_ARGS__};
  switch (type) { EACH_TYPES_TRAITS(TRAITS_CASE) }
  return {};
#else
#define TRAITS_ROW(enumerator, ...) [1 + (enumerator)] = {__VA_ARGS__},
  static const TypeTraits table[] = {{0}, EACH_TYPES_TRAITS(TRAITS_ROW)};
  return table[(unsigned)type < COUNT_OF(table) - 1 ? 1 + type : 0];
#endif
}

CONSTEXPR_FN int64_t element_bytes(CuType type) {
  return traits_of(type).bytes;
}

CONSTEXPR_FN const char *type_name(CuType type) {
  return traits_of(type).name;
}

CONSTEXPR_FN bool is_integer_type(CuType type) {
  return traits_of(type).fraction_bits == 0;
}

CONSTEXPR_FN bool is_half_type(CuType type) {
  return type == CUMATRIX_FLOAT16 || type == CUMATRIX_BFLOAT16;
}

/* The types that arithmetic takes. Kernels that are compiled many times have cases for no other. */
CONSTEXPR_FN bool is_basic_type(CuType type) {
  return type == CUMATRIX_FLOAT || type == CUMATRIX_DOUBLE || type == CUMATRIX_INT32;
}

CONSTEXPR_FN bool computes_in_double(CuType type) {
  return traits_of(type).computed_in == CUMATRIX_DOUBLE;
}

/* Compiles the statement once for each type, with `constant` naming that type, and runs the one for
   `type`. Loads and stores of a constant type need no branch, and can be vectorised. The second
   form is for a type that is known to be basic. */
#define WITH_CONSTANT_TYPE(constant, type, ...)                                                    \
  switch (type) {                                                                                  \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_FLOAT, __VA_ARGS__)                                      \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_DOUBLE, __VA_ARGS__)                                     \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_INT32, __VA_ARGS__)                                      \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_FLOAT16, __VA_ARGS__)                                    \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_BFLOAT16, __VA_ARGS__)                                   \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_INT64, __VA_ARGS__)                                      \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_UINT8, __VA_ARGS__)                                      \
  }
#define WITH_BASIC_TYPE(constant, type, ...)                                                       \
  switch ((int)(type)) {                                                                           \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_FLOAT, __VA_ARGS__)                                      \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_DOUBLE, __VA_ARGS__)                                     \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_INT32, __VA_ARGS__)                                      \
  }
#define CONSTANT_TYPE_CASE(constant, enumerator, ...)                                              \
  case enumerator: {                                                                               \
    const CuType constant = enumerator;                                                            \
    __VA_ARGS__;                                                                                   \
  } break;

SHARED_FN float float_from_half(CuType type, uint16_t half) {
  return type == CUMATRIX_FLOAT16 ? float_from_float16(half) : float_from_bfloat16(half);
}

SHARED_FN uint16_t half_from_float(CuType type, float x) {
  return type == CUMATRIX_FLOAT16 ? float16_from_float(x) : bfloat16_from_float(x);
}

/* Exact, but for an int64 beyond 2^53, which gives the nearest double. */
INLINE_FN double load_element(const void *data, int64_t offset, CuType type) {
  switch (type) {
  case CUMATRIX_FLOAT:
    return ((const float *)data)[offset];
  case CUMATRIX_DOUBLE:
    return ((const double *)data)[offset];
  case CUMATRIX_INT32:
    return ((const int32_t *)data)[offset];
  case CUMATRIX_FLOAT16:
  case CUMATRIX_BFLOAT16:
    return float_from_half(type, ((const uint16_t *)data)[offset]);
  case CUMATRIX_INT64:
    return (double)((const int64_t *)data)[offset];
  case CUMATRIX_UINT8:
    return ((const uint8_t *)data)[offset];
  }
  __builtin_unreachable();
}

/* Clamps x to an integer type's range, and turns NaN into 0. */
SHARED_FN double saturated(double x, double least, double greatest) {
  double number = x == x ? x : 0; // NOLINT(misc-redundant-expression): false for NaN
  double not_below = number > least ? number : least;
  return not_below < greatest ? not_below : greatest;
}

/* Real types round to nearest. Integer types round toward zero, and saturate. */
INLINE_FN void store_element(void *data, int64_t offset, CuType type, double value) {
  switch (type) {
  case CUMATRIX_FLOAT:
    ((float *)data)[offset] = (float)value;
    break;
  case CUMATRIX_DOUBLE:
    ((double *)data)[offset] = value;
    break;
  case CUMATRIX_INT32:
    ((int32_t *)data)[offset] = (int32_t)saturated(value, INT32_MIN, INT32_MAX);
    break;
  case CUMATRIX_FLOAT16:
  case CUMATRIX_BFLOAT16:
    ((uint16_t *)data)[offset] = half_from_float(type, float_rounded_to_odd(value));
    break;
  case CUMATRIX_INT64: { /* no double is INT64_MAX */
    int64_t below = (int64_t)saturated(value, traits_of(type).least, traits_of(type).largest);
    ((int64_t *)data)[offset] = value >= 0x1p63 ? INT64_MAX : below;
  } break;
  case CUMATRIX_UINT8:
    ((uint8_t *)data)[offset] = (uint8_t)saturated(value, 0, UINT8_MAX);
    break;
  }
}

/* For the types that are computed in float, these two spare a trip through double. */
INLINE_FN float load_float(const void *element, CuType type) {
  return is_half_type(type) ? float_from_half(type, *(const uint16_t *)element)
                            : *(const float *)element;
}

INLINE_FN void store_float(void *element, CuType type, float value) {
  if (is_half_type(type))
    *(uint16_t *)element = half_from_float(type, value);
  else
    *(float *)element = value;
}

/* A double that store_element turns into what the element itself would round to. A long int64 is
   rounded to odd, as float_rounded_to_odd explains. */
INLINE_FN double load_for_storing(const void *element, CuType type, CuType to_type) {
  if (type != CUMATRIX_INT64)
    return load_element(element, 0, type);
  const int64_t x = *(const int64_t *)element, exact = INT64_C(1) << 53, low_bits = 0x7ff;
  bool to_odd = to_type != CUMATRIX_DOUBLE && (x > exact || x < -exact);
  return (double)(to_odd ? (x | ((x & low_bits) + low_bits)) & ~low_bits : x);
}

INLINE_FN void copy_integer(void *to, CuType to_type, const void *from, CuType from_type) {
  int64_t x = from_type == CUMATRIX_INT64   ? *(const int64_t *)from
              : from_type == CUMATRIX_INT32 ? *(const int32_t *)from
                                            : *(const uint8_t *)from;
  const int32_t word = (int32_t)smaller(larger(x, INT32_MIN), INT32_MAX);
  const int32_t not_negative = word < 0 ? 0 : word;
  if (to_type == CUMATRIX_INT64)
    *(int64_t *)to = x;
  else if (to_type == CUMATRIX_INT32)
    *(int32_t *)to = word;
  else
    *(uint8_t *)to = (uint8_t)(not_negative > UINT8_MAX ? UINT8_MAX : not_negative);
}

/* What a fill writes where it has no answer: NaN, or an integer with every bit set. */
SHARED_FN double invalid_value_of(CuType type) {
  return type == CUMATRIX_UINT8 ? UINT8_MAX : is_integer_type(type) ? -1 : (double)NAN;
}

/* The value as arithmetic on this type sees it. */
SHARED_FN double rounded_to(CuType type, double value) {
  return computes_in_double(type) ? value : (double)(float)value;
}

/* Keeps every bit if the types are the same, and otherwise rounds once, as store_element does. */
INLINE_FN void copy_element(void *to, CuType to_type, const void *from, CuType from_type) {
  if (to_type == from_type)
    memcpy(to, from, (size_t)element_bytes(to_type));
  else if (is_integer_type(to_type) && is_integer_type(from_type))
    copy_integer(to, to_type, from, from_type);
  else if (!computes_in_double(to_type) && !computes_in_double(from_type))
    store_float(to, to_type, load_float(from, from_type));
  else
    store_element(to, 0, to_type, load_for_storing(from, from_type, to_type));
}

/* In a kernel, the type of its Scalars. */
#define UNIT_TYPE BY_PRECISION(CUMATRIX_FLOAT, CUMATRIX_DOUBLE)

#endif
