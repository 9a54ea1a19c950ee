/* Checks a distribution's parameters on the host, where an invalid one can be named. */
#ifndef CUMATRIX_CURAND_FILL_VALIDITY_H
#define CUMATRIX_CURAND_FILL_VALIDITY_H

#include "curand/fill/driver.h"

enum { HALF_FIELDS = 3, LIMIT_FIELDS = 4 + HALF_FIELDS, INTEGER_FORMAT_FIELDS = 8 };

/* The fields of constraints.h's HalfFormat. */
static inline void half_format_of(CuType type, double *field) {
  TypeTraits traits = traits_of(type);
  field[0] = traits.largest;
  field[1] = 1.0 / (1 << traits.fraction_bits);
  field[2] = traits.least_positive;
}

/* The fields of its Limits, for an output of that type. */
static inline void limits_of(CuType type, bool for_halves, bool bound_rounded_up, double *field) {
  TypeTraits traits = traits_of(type);
  field[0] = traits.largest_exact_integer + (type == CUMATRIX_INT32);
  field[1] = traits.largest;
  field[2] = invalid_value_of(type);
  field[3] = bound_rounded_up;
  field[4] = field[5] = field[6] = 0;
  if (for_halves)
    half_format_of(type, field + 4);
}

/* In place of a distribution's index, for distributions/common/long_integers.h. */
enum { LONG_INTEGERS = -1 };

/* The options are those of constraints.h's Check. */
typedef struct Inspection {
  int distribution; /* its index */
  CuType type;
  bool for_floats, output_is_empty;
  unsigned unavailable;
  unsigned integer_flags, as_bits; /* for LONG_INTEGERS; the second has a bit for each bound */
} Inspection;

/* The fields of an IntegerFormat. */
static inline void integer_format_of(const Inspection *inspection, double *field) {
  const CuType type = inspection->type;
  const bool is_unsigned = inspection->integer_flags & CUMATRIX_UNSIGNED;
  const double exact = traits_of(type).largest_exact_integer;
  field[0] = is_unsigned;
  field[1] = inspection->integer_flags & CUMATRIX_INCLUSIVE;
  field[2] = inspection->as_bits & 1;
  field[3] = inspection->as_bits & 2;
  field[4] = type == CUMATRIX_INT64;
  field[5] = is_unsigned ? 0 : is_integer_type(type) ? traits_of(type).least : -exact;
  field[6] = is_integer_type(type) ? exact : exact - 1;
  field[7] = invalid_value_of(type);
}

typedef struct Violation {
  int index; /* of the first invalid set of parameters; -1 if there is none */
  const char *reason;
  int parameter;     /* whose constraint is broken; -1 for any other rule */
  HalfBounds bounds; /* if there is none, and only one set of parameters, on one lane */
} Violation;

typedef struct ValidityKernel {
  /* Looks at `count` values of each parameter. Only the scalar back end gives a `reason`. */
  Violation (*inspect)(const Inspection *inspection, const double *const *parameter, int count);
  const void *(*pack)(double *buffer, const Operand *x, int64_t first, int64_t count);
} ValidityKernel;

DECLARE_UNIT_TABLES(ValidityKernel, validity_kernel)

#endif
