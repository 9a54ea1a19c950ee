/* Checks a distribution's parameters on the host, where an invalid one can be named. */
#ifndef CUMATRIX_CURAND_FILL_VALIDITY_H
#define CUMATRIX_CURAND_FILL_VALIDITY_H

#include "base/backend.h"
#include "cumatrix/operand.h"
#include <cumatrix/distribution.h>
#include <math.h>

enum { LIMIT_FIELDS = 4 };

/* The fields of constraints.h's Limits, for an output of that type. */
static inline void limits_of(CuType type, bool bound_rounded_up, double *field) {
  TypeTraits traits = traits_of(type);
  field[0] = traits.largest_exact_integer + traits.is_integer;
  field[1] = traits.largest;
  field[2] = traits.is_integer ? -1 : NAN;
  field[3] = bound_rounded_up;
}

/* The options are those of constraints.h's Check. */
typedef struct Inspection {
  int distribution; /* its index */
  CuType type;
  int for_floats, output_is_empty; /* as bools, their padding would stall a copy of the struct */
  unsigned unavailable;
} Inspection;

typedef struct Violation {
  int index; /* of the first invalid set of parameters; -1 if there is none */
  const char *reason;
  int parameter; /* whose constraint is broken; -1 for any other rule */
} Violation;

typedef struct ValidityKernel {
  /* Looks at `count` values of each parameter. Only the scalar back end gives a `reason`. */
  Violation (*inspect)(const Inspection *inspection, const double *const *parameter, int count);
  const void *(*pack)(double *buffer, const Operand *x, int64_t first, int64_t count);
} ValidityKernel;

DECLARE_UNIT_TABLES(ValidityKernel, validity_kernel)

#endif
