/* Sobol points, with the same bits on every device. docs/sobol.md defines them.

   A fill puts one point in each row, and advances the position by the rows. x is float, double or a
   half, and has a column for each dimension. A coordinate does not depend on how many there are. */
#ifndef CUMATRIX_SOBOL_H
#define CUMATRIX_SOBOL_H

#include <cumatrix/rand_part.h>

enum { CUMATRIX_SOBOL_DIMENSIONS = 21201 };
#define CUMATRIX_SOBOL_POINTS (UINT64_C(1) << 32)

/* A small value: copy it to save it, and set `position` to go to any point at no cost. */
typedef struct CuSobol {
  uint64_t seed;
  uint64_t position; /* the next point */
  uint32_t stream;
  bool scrambled;
} CuSobol;

/* Each seed and stream gives an independent Owen scramble of the points. */
CUMATRIX_API CuSobol cu_sobol_scrambled(uint64_t seed, uint32_t stream);

/* Sobol's own points, the first of which is the origin. */
CUMATRIX_API CuSobol cu_sobol_unscrambled(void);

/* Coordinates in (0, 1), or in [0, 1) if unscrambled. */
CUMATRIX_API CuStatus cu_sobol_uniform(CuSobol *sobol, const CuMatrix *x);

/* Their standard Gaussian quantiles. The unscrambled point 0 has none, and is refused. */
CUMATRIX_API CuStatus cu_sobol_gaussian(CuSobol *sobol, const CuMatrix *x);

/* The same, for an array of two axes with any strides, such as a transpose. */
CUMATRIX_API CuStatus cu_sobol_uniform_array(CuSobol *sobol, const CuArray *x);
CUMATRIX_API CuStatus cu_sobol_gaussian_array(CuSobol *sobol, const CuArray *x);

#ifndef CUMATRIX_NO_GENERICS
#define cu_sobol_uniform(sobol, x) cu_sobol_uniform(sobol, CUMATRIX_ANY(x))
#define cu_sobol_gaussian(sobol, x) cu_sobol_gaussian(sobol, CUMATRIX_ANY(x))
#endif

#endif
