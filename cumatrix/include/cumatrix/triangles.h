/* Copies and masks of the triangles of a float or double matrix. None waits for the GPU. */
#ifndef CUMATRIX_TRIANGLES_H
#define CUMATRIX_TRIANGLES_H

#include <cumatrix/matrix.h>

/* Make a square matrix symmetric, from the triangle that is named first. */
CUMATRIX_API CuStatus cu_copy_lower_to_upper(const CuMatrix *a);
CUMATRIX_API CuStatus cu_copy_upper_to_lower(const CuMatrix *a);

/* Zero the elements whose column minus row is above, or below, `diagonal`. So 0 is the main
   diagonal, and 1 the next to its right. The matrix may have any shape. */
CUMATRIX_API CuStatus cu_set_zero_above_diag(const CuMatrix *a, int64_t diagonal);
CUMATRIX_API CuStatus cu_set_zero_below_diag(const CuMatrix *a, int64_t diagonal);

#endif
