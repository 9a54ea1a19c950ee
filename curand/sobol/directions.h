/* The table of direction numbers.

   Here a binary fraction is held as its "digits": a word whose bit 0 is worth 1/2, bit 1 is worth
   1/4, and so on. Carries then run from earlier digits to later ones, as the scramble needs. */
#ifndef CUMATRIX_CURAND_SOBOL_DIRECTIONS_H
#define CUMATRIX_CURAND_SOBOL_DIRECTIONS_H

#include "base/linkage.h"
#include <cumatrix/sobol.h>

/* Row k holds the number for bit k of the Gray code, in each dimension. Zeros pad the rows to whole
   vectors, and fill a last row, which serves the step after the last point. */
enum { DIRECTION_ROWS = 33, DIRECTION_PITCH = (CUMATRIX_SOBOL_DIMENSIONS + 15) / 16 * 16 };

/* The table is made at its first use on each device, and then kept. Enter a GPU first. */
INTERNAL CuStatus find_directions(int device, const uint32_t **directions);

#endif
