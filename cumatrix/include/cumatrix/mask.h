/* Comparisons, which make masks, and selection by a mask.

   Arguments are float, double, int32, int64 or uint8. a and b have one type, and a mask may have
   another. Each input has the output's shape, or is broadcast: one row, one column (as a vector is)
   or 1 x 1. All lie on one device, but a 1 x 1 input may be on the host. An input may be the output
   itself, but may not otherwise overlap it. */
#ifndef CUMATRIX_MASK_H
#define CUMATRIX_MASK_H

#include <cumatrix/matrix.h>

/* As C's operators: only CUMATRIX_NOT_EQUAL holds for NaN. */
typedef enum CuComparison {
  CUMATRIX_LESS,
  CUMATRIX_LESS_EQUAL,
  CUMATRIX_GREATER,
  CUMATRIX_GREATER_EQUAL,
  CUMATRIX_EQUAL,
  CUMATRIX_NOT_EQUAL
} CuComparison;

/* mask = 1 where the comparison holds, and 0 elsewhere. */
CUMATRIX_API CuStatus cu_compare(const CuMatrix *mask, const CuMatrix *a, CuComparison comparison,
                                 const CuMatrix *b);

/* For a float matrix the number is rounded to float. Integers are compared with it exactly. */
CUMATRIX_API CuStatus cu_compare_number(const CuMatrix *mask, const CuMatrix *a,
                                        CuComparison comparison, double number);

/* dst = a where the mask is not 0, and b elsewhere, with every bit kept. dst has their type. */
CUMATRIX_API CuStatus cu_select(const CuMatrix *dst, const CuMatrix *mask, const CuMatrix *a,
                                const CuMatrix *b);

#ifndef CUMATRIX_NO_GENERICS
#define cu_compare(mask, a, comparison, b)                                                         \
  cu_compare(CUMATRIX_ANY(mask), CUMATRIX_ANY(a), comparison, CUMATRIX_ANY(b))
#define cu_compare_number(mask, a, comparison, number)                                             \
  cu_compare_number(CUMATRIX_ANY(mask), CUMATRIX_ANY(a), comparison, number)
#define cu_select(dst, mask, a, b)                                                                 \
  cu_select(CUMATRIX_ANY(dst), CUMATRIX_ANY(mask), CUMATRIX_ANY(a), CUMATRIX_ANY(b))
#endif

#endif
