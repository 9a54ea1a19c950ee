/* Distances from every row of one matrix to every row of another.

   They are worked out from the differences, not from dot products, so near rows lose no digits.
   The arguments are all float or all double, and on one device. A NaN in a row makes its
   distances NaN. Results may differ in the last bits between devices. */
#ifndef CUMATRIX_PAIRWISE_H
#define CUMATRIX_PAIRWISE_H

#include <cumatrix/matrix.h>

typedef enum CuMetric {
  CUMATRIX_SQEUCLIDEAN, /* the sum of (x - y)^2 */
  CUMATRIX_EUCLIDEAN,   /* its root, which is right even where the sum would overflow */
  CUMATRIX_L1,          /* the sum of |x - y| */
  CUMATRIX_MAX          /* the largest |x - y| */
} CuMetric;

/* c(i, j) = the distance from row i of a to row j of b. c must not overlap a or b. */
CUMATRIX_API CuStatus cu_pairwise(const CuMatrix *c, const CuMatrix *a, const CuMatrix *b,
                                  CuMetric metric);

/* For each row of a, the index (int32 or int64) of the nearest row of b and the distance to it.
   Either result may be NULL. The first NaN wins, or else the first of equally near rows. The memory
   that it takes does not grow with b. */
CUMATRIX_API CuStatus cu_nearest_rows(const CuVector *distance, const CuVector *index,
                                      const CuMatrix *a, const CuMatrix *b, CuMetric metric);

#endif
