/* QR, eigenvalues, singular values, and the inverse of a positive definite matrix.

   A call's arguments are all float or all double, and on one device. Any output may be NULL, and
   may overlap `a`, but not another output. `a` is m x n, of any rank, and k is the lesser of m
   and n. A call that fails changes nothing. All but cu_qr_async wait for the GPU, and refuse NaN
   and infinity. The devices agree to rounding wherever the result is unique. */
#ifndef CUMATRIX_DECOMPOSITIONS_H
#define CUMATRIX_DECOMPOSITIONS_H

#include <cumatrix/matrix.h>

/* a = q r, where q is m x k with orthonormal columns, and r is k x n and upper triangular, with no
   negative element on its diagonal. */
CUMATRIX_API CuStatus cu_qr(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a);

/* Likewise, but it never waits, so a graph can capture it. A NaN or an infinity in a column of `a`
   puts NaN in that column of q and of r, and may in any other. */
CUMATRIX_API CuStatus cu_qr_async(const CuMatrix *q, const CuMatrix *r, const CuMatrix *a);

/* The next two give their values in descending order. They choose the sign of each eigenvector,
   and of each row of vt, so that its largest element is positive; of elements within 1% of the
   largest magnitude, the first counts. */

/* a = vectors diag(values) vectors^T, for a symmetric matrix, of which it reads the lower triangle.
   The columns of `vectors` are orthonormal. */
CUMATRIX_API CuStatus cu_sym_eig(const CuVector *values, const CuMatrix *vectors,
                                 const CuMatrix *a);

/* a = u diag(s) vt, where u is m x k with orthonormal columns, and vt is k x n with orthonormal
   rows. */
CUMATRIX_API CuStatus cu_svd(const CuVector *s, const CuMatrix *u, const CuMatrix *vt,
                             const CuMatrix *a);

/* Replaces a symmetric matrix, of which it reads the lower triangle, by its inverse. One that is
   indefinite, not finite, or singular to within rounding gets CUMATRIX_NOT_POSITIVE_DEFINITE. */
CUMATRIX_API CuStatus cu_sym_invert_pos_def(const CuMatrix *a);

#endif
