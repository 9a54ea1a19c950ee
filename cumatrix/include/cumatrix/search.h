/* Search in sorted data, as NumPy's searchsorted. */
#ifndef CUMATRIX_SEARCH_H
#define CUMATRIX_SEARCH_H

#include <cumatrix/blas.h> /* CuSide */

/* indexes(r, c) = how many elements of `sorted` are below values(r, c) or, with CUMATRIX_RIGHT, not
   above it. `sorted` ascends, with any NaN last; that is not checked. It has the type of `values`,
   which may be any. `indexes` is int32 or int64, and overlaps neither. */
CUMATRIX_API CuStatus cu_search_sorted(const CuMatrix *indexes, const CuVector *sorted,
                                       const CuMatrix *values, CuSide side);

/* Likewise, row r of `values` is looked up in row r of `sorted`. */
CUMATRIX_API CuStatus cu_search_sorted_per_row(const CuMatrix *indexes, const CuMatrix *sorted,
                                               const CuMatrix *values, CuSide side);

#ifndef CUMATRIX_NO_GENERICS
#define cu_search_sorted(indexes, sorted, values, side)                                            \
  cu_search_sorted(CUMATRIX_ANY(indexes), sorted, CUMATRIX_ANY(values), side)
#define cu_search_sorted_per_row(indexes, sorted, values, side)                                    \
  cu_search_sorted_per_row(CUMATRIX_ANY(indexes), sorted, CUMATRIX_ANY(values), side)
#endif

#endif
