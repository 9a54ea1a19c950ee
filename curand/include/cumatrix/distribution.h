/* Descriptors of the distributions that are drawn element by element. */
#ifndef CUMATRIX_DISTRIBUTION_H
#define CUMATRIX_DISTRIBUTION_H

#include <cumatrix/status.h>
#include <stdbool.h>

enum { CUMATRIX_MAX_PARAMETERS = 4 };

/* What a parameter may be. A distribution can add rules, such as lo <= hi. */
typedef enum CuConstraint {
  CUMATRIX_FINITE,       /* in the matrix's type */
  CUMATRIX_SCALE,        /* likewise, and not negative */
  CUMATRIX_NOT_NEGATIVE, /* and finite */
  CUMATRIX_POSITIVE,     /* and finite */
  CUMATRIX_POSITIVE_OR_INFINITE,
  CUMATRIX_NOT_NAN,
  CUMATRIX_PROBABILITY,
  CUMATRIX_INTEGER, /* which the matrix's type holds exactly */
  CUMATRIX_COUNT    /* an integer from 0 to 1e15 */
} CuConstraint;

typedef struct CuParameter {
  const char *name;
  double default_value; /* NaN if there is none */
  CuConstraint constraint;
} CuParameter;

/* Typical parameters, and the moments that they give. Where there are none, stddev is infinite and
   `mean` is the median. */
typedef struct CuExample {
  double parameters[CUMATRIX_MAX_PARAMETERS];
  double mean, stddev;
} CuExample;

typedef struct CuDistribution {
  const char *name; /* as in cu_rand_NAME */
  bool discrete;    /* its values are integers, so it fills any type */
  bool unbounded; /* a count that may pass an integer type's largest number, and then stops there */
  int parameter_count;
  CuParameter parameters[CUMATRIX_MAX_PARAMETERS];
  int example_count;
  const CuExample *examples;
  const struct CuMethods *methods; /* the library's own */
} CuDistribution;

/* In alphabetical order, from 0; NULL past the last. */
CUMATRIX_API const CuDistribution *cu_distribution_at(int index);

/* NULL if there is none of that name. */
CUMATRIX_API const CuDistribution *cu_distribution_named(const char *name);

/* Flags of cu_distribution_integers. */
enum {
  CUMATRIX_INCLUSIVE = 1, /* hi can be drawn too */
  CUMATRIX_UNSIGNED = 2   /* an int64 holds the bits of a uint64, in x and in the bounds */
};

/* The distribution "integers", or a variant with the same values for the same range. NULL for
   unknown flags. */
CUMATRIX_API const CuDistribution *cu_distribution_integers(unsigned flags);

#endif
