/* Element types: how each is stored, and which type it is computed in. For host and device. */
#ifndef CUMATRIX_ELEMENT_H
#define CUMATRIX_ELEMENT_H

#include "base/linkage.h"
#include <cumatrix/matrix.h>
#include <float.h>
#include <string.h>

typedef struct TypeTraits {
  const char *name;
  int bytes;
  bool is_integer;
  CuType computed_in; /* float or double */
  char npy_kind;      /* with `bytes`, NumPy's name for it, as in "f4" */
  double largest;
  double largest_exact_integer; /* every integer from 0 to this one is a value of the type */
} TypeTraits;

/* All zero if `type` is not a CuType. */
CONSTEXPR_FN TypeTraits traits_of(CuType type) {
  switch (type) {
  case CUMATRIX_FLOAT:
    return (TypeTraits){.name = "float",
                        .bytes = 4,
                        .is_integer = false,
                        .computed_in = CUMATRIX_FLOAT,
                        .npy_kind = 'f',
                        .largest = FLT_MAX,
                        .largest_exact_integer = 0x1p24};
  case CUMATRIX_DOUBLE:
    return (TypeTraits){.name = "double",
                        .bytes = 8,
                        .is_integer = false,
                        .computed_in = CUMATRIX_DOUBLE,
                        .npy_kind = 'f',
                        .largest = DBL_MAX,
                        .largest_exact_integer = 0x1p53};
  case CUMATRIX_INT32:
    return (TypeTraits){.name = "int32",
                        .bytes = 4,
                        .is_integer = true,
                        .computed_in = CUMATRIX_DOUBLE,
                        .npy_kind = 'i',
                        .largest = INT32_MAX,
                        .largest_exact_integer = INT32_MAX};
  }
  return (TypeTraits){NULL, 0, false, CUMATRIX_FLOAT, 0, 0, 0};
}

/* Compiles the statement once for each type, with `constant` naming that type, and runs the one for
   `type`. Loads and stores of a constant type need no branch, and can be vectorised. */
#define WITH_CONSTANT_TYPE(constant, type, ...)                                                    \
  switch (type) {                                                                                  \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_FLOAT, __VA_ARGS__)                                      \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_DOUBLE, __VA_ARGS__)                                     \
    CONSTANT_TYPE_CASE(constant, CUMATRIX_INT32, __VA_ARGS__)                                      \
  }
#define CONSTANT_TYPE_CASE(constant, enumerator, ...)                                              \
  case enumerator: {                                                                               \
    const CuType constant = enumerator;                                                            \
    __VA_ARGS__;                                                                                   \
  } break;

SHARED_FN double load_element(const void *data, int64_t offset, CuType type) {
  switch (type) {
  case CUMATRIX_FLOAT:
    return ((const float *)data)[offset];
  case CUMATRIX_DOUBLE:
    return ((const double *)data)[offset];
  case CUMATRIX_INT32:
    return ((const int32_t *)data)[offset];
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
SHARED_FN void store_element(void *data, int64_t offset, CuType type, double value) {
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
  }
}

CONSTEXPR_FN int64_t element_bytes(CuType type) {
  return traits_of(type).bytes;
}

CONSTEXPR_FN const char *type_name(CuType type) {
  return traits_of(type).name;
}

CONSTEXPR_FN bool is_integer_type(CuType type) {
  return traits_of(type).is_integer;
}

CONSTEXPR_FN bool computes_in_double(CuType type) {
  return traits_of(type).computed_in == CUMATRIX_DOUBLE;
}

/* The value as arithmetic on this type sees it. */
SHARED_FN double rounded_to(CuType type, double value) {
  return computes_in_double(type) ? value : (double)(float)value;
}

/* Keeps every bit if the types are the same, and otherwise converts through double. */
SHARED_FN void copy_element(void *to, CuType to_type, const void *from, CuType from_type) {
  if (to_type == from_type)
    memcpy(to, from, (size_t)element_bytes(to_type));
  else
    store_element(to, 0, to_type, load_element(from, 0, from_type));
}

/* In a kernel, the type of its Scalars. */
#define UNIT_TYPE BY_PRECISION(CUMATRIX_FLOAT, CUMATRIX_DOUBLE)

#endif
