/* What the library keeps behind a distribution's public descriptor. */
#ifndef CUMATRIX_CURAND_CATALOGUE_H
#define CUMATRIX_CURAND_CATALOGUE_H

#include "curand/fill/fill.h"
#include "curand/fill/validity.h"

typedef struct CuMethods {
  int index; /* as cu_distribution_at counts */
  Chooser *for_numbers[2], *for_matrices[2];
  unsigned integer_flags; /* as cu_distribution_integers takes them */
} CuMethods;

/* Refuses invalid arguments for a fill of x. It passes over those that are matrices. */
INTERNAL CuStatus check_numbers(const CuDistribution *distribution, const CuMatrix *x,
                                const CuArgument *arguments);

/* Likewise, and tells how they were read and what bounds they set on halves. */
INTERNAL CuStatus inspect_numbers(const CuDistribution *distribution, const CuMatrix *x,
                                  const CuArgument *arguments, Inspection *inspection,
                                  HalfBounds *bounds);

/* cu_rand_fill, inside a public call that is already open. */
INTERNAL CuStatus fill_distribution(CuRand *rng, const CuMatrix *x,
                                    const CuDistribution *distribution,
                                    const CuArgument *arguments);

#endif
