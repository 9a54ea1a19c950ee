/* Fills of integers whose bounds or values a double may not hold. */
#ifndef CUMATRIX_CURAND_FILL_LONG_INTEGERS_H
#define CUMATRIX_CURAND_FILL_LONG_INTEGERS_H

#include "curand/catalogue.h"
#include "curand/fill/validity.h"

static inline bool draws_integers(const CuDistribution *distribution) {
  return distribution->parameters[0].constraint == CUMATRIX_INTEGER;
}

static inline bool holds_int64(CuArgument argument) {
  return argument.matrix ? argument.matrix->type == CUMATRIX_INT64 : argument.integer != 0;
}

/* The double that has these bits, as distributions/common/long_integers.h takes a bound. */
static inline double as_bits(uint64_t integer) {
  double bits;
  memcpy(&bits, &integer, sizeof bits);
  return bits;
}

/* cu_rand_fill for an inspection of LONG_INTEGERS, once the arguments have been checked. */
INTERNAL CuStatus fill_long_integers(CuRand *rng, const CuMatrix *x, Placement *placement,
                                     const Inspection *inspection, const CuArgument *bounds);

#endif
