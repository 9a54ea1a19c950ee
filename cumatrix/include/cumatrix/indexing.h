/* Gathers, scatters, counts and sums of ranges.

   A list of indexes is one row or column of int32, int64 or uint8. An index of -1 names nothing.
   dst and src have one type and device, and do not overlap. Copies take float, double, int32 and
   int64, and sums take float and double. Every result has the same bits on every run.

   A plain call takes indexes on any device, refuses a bad one, and then changes nothing. On a GPU
   it waits for that check. Its _async form takes indexes on dst's device, never waits, and can be
   captured in a graph. There a bad index gives NaN (-1 in an integer type) in a call that reads by
   index. A call that writes by index skips it, and adds 1 to `bad_count`, which is one int64 on
   dst's device. */
#ifndef CUMATRIX_INDEXING_H
#define CUMATRIX_INDEXING_H

#include <cumatrix/matrix.h>

/* Row r of dst becomes, or gains alpha times, row indexes[r] of src; and so for columns. An index
   of -1 stands for zeros. */
CUMATRIX_API CuStatus cu_copy_rows(const CuMatrix *dst, const CuMatrix *src,
                                   const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_copy_rows_async(const CuMatrix *dst, const CuMatrix *src,
                                         const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_copy_cols(const CuMatrix *dst, const CuMatrix *src,
                                   const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_copy_cols_async(const CuMatrix *dst, const CuMatrix *src,
                                         const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_add_rows(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                  const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_add_rows_async(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                        const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_add_cols(const CuMatrix *dst, const CuMatrix *src,
                                  const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_add_cols_async(const CuMatrix *dst, const CuMatrix *src,
                                        const CuMatrix *indexes);

/* dst[i] = src(rows[i], cols[i]), or 0 if either is -1. Wherever a call takes `rows` and `cols`,
   rows may be NULL: pair i is then in row i, and there is one for each row. */
CUMATRIX_API CuStatus cu_lookup(const CuMatrix *dst, const CuMatrix *src, const CuMatrix *rows,
                                const CuMatrix *cols);
CUMATRIX_API CuStatus cu_lookup_async(const CuMatrix *dst, const CuMatrix *src,
                                      const CuMatrix *rows, const CuMatrix *cols);

/* Row indexes[r] of dst becomes, or gains alpha times, row r of src. Of equal indexes, the last is
   copied, and all are added. A sum accumulates in double, and is rounded once. */
CUMATRIX_API CuStatus cu_copy_to_rows(const CuMatrix *dst, const CuMatrix *src,
                                      const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_copy_to_rows_async(const CuMatrix *dst, const CuMatrix *src,
                                            const CuMatrix *indexes, const CuVector *bad_count);
CUMATRIX_API CuStatus cu_add_to_rows(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                     const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_add_to_rows_async(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                           const CuMatrix *indexes, const CuVector *bad_count);

/* Likewise, dst(rows[i], cols[i]) becomes, or gains alpha times, src[i]. */
CUMATRIX_API CuStatus cu_copy_to_elements(const CuMatrix *dst, const CuMatrix *src,
                                          const CuMatrix *rows, const CuMatrix *cols);
CUMATRIX_API CuStatus cu_copy_to_elements_async(const CuMatrix *dst, const CuMatrix *src,
                                                const CuMatrix *rows, const CuMatrix *cols,
                                                const CuVector *bad_count);
CUMATRIX_API CuStatus cu_add_elements(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                      const CuMatrix *rows, const CuMatrix *cols);
CUMATRIX_API CuStatus cu_add_elements_async(const CuMatrix *dst, double alpha, const CuMatrix *src,
                                            const CuMatrix *rows, const CuMatrix *cols,
                                            const CuVector *bad_count);

/* dst[k] gains the number of indexes that equal k; dst(r, c) gains that of pairs that equal (r, c).
   dst is float, double, int32 or int64. Each count is exact, and is added once. */
CUMATRIX_API CuStatus cu_add_counts(const CuMatrix *dst, const CuMatrix *indexes);
CUMATRIX_API CuStatus cu_add_counts_async(const CuMatrix *dst, const CuMatrix *indexes,
                                          const CuVector *bad_count);
CUMATRIX_API CuStatus cu_add_pair_counts(const CuMatrix *dst, const CuMatrix *rows,
                                         const CuMatrix *cols);
CUMATRIX_API CuStatus cu_add_pair_counts_async(const CuMatrix *dst, const CuMatrix *rows,
                                               const CuMatrix *cols, const CuVector *bad_count);

/* Likewise, dst[k] gains the number of x's elements in the k-th of equal bins from lo to hi. A bin
   holds its lower edge, and the last also holds hi. NaN and values outside are not counted. x may
   have any type and shape. It never waits. */
CUMATRIX_API CuStatus cu_add_histogram(const CuMatrix *dst, const CuMatrix *x, double lo,
                                       double hi);

/* Row r of dst gains the sum of src's rows from starts[r] to ends[r] - 1. Column c of dst becomes
   the sum of those columns. A range is empty unless its start is below its end. */
CUMATRIX_API CuStatus cu_add_row_ranges(const CuMatrix *dst, const CuMatrix *src,
                                        const CuMatrix *starts, const CuMatrix *ends);
CUMATRIX_API CuStatus cu_add_row_ranges_async(const CuMatrix *dst, const CuMatrix *src,
                                              const CuMatrix *starts, const CuMatrix *ends);
CUMATRIX_API CuStatus cu_sum_column_ranges(const CuMatrix *dst, const CuMatrix *src,
                                           const CuMatrix *starts, const CuMatrix *ends);
CUMATRIX_API CuStatus cu_sum_column_ranges_async(const CuMatrix *dst, const CuMatrix *src,
                                                 const CuMatrix *starts, const CuMatrix *ends);

#ifndef CUMATRIX_NO_GENERICS
#define cu_copy_rows(dst, src, indexes)                                                            \
  cu_copy_rows(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_copy_rows_async(dst, src, indexes)                                                      \
  cu_copy_rows_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_copy_cols(dst, src, indexes)                                                            \
  cu_copy_cols(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_copy_cols_async(dst, src, indexes)                                                      \
  cu_copy_cols_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_add_rows(dst, alpha, src, indexes)                                                      \
  cu_add_rows(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_add_rows_async(dst, alpha, src, indexes)                                                \
  cu_add_rows_async(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_add_cols(dst, src, indexes)                                                             \
  cu_add_cols(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_add_cols_async(dst, src, indexes)                                                       \
  cu_add_cols_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_lookup(dst, src, rows, cols)                                                            \
  cu_lookup(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(rows), CUMATRIX_ANY(cols))
#define cu_lookup_async(dst, src, rows, cols)                                                      \
  cu_lookup_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(rows), CUMATRIX_ANY(cols))
#define cu_copy_to_rows(dst, src, indexes)                                                         \
  cu_copy_to_rows(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_copy_to_rows_async(dst, src, indexes, bad_count)                                        \
  cu_copy_to_rows_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(indexes), bad_count)
#define cu_add_to_rows(dst, alpha, src, indexes)                                                   \
  cu_add_to_rows(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), CUMATRIX_ANY(indexes))
#define cu_add_to_rows_async(dst, alpha, src, indexes, bad_count)                                  \
  cu_add_to_rows_async(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), CUMATRIX_ANY(indexes),         \
                       bad_count)
#define cu_copy_to_elements(dst, src, rows, cols)                                                  \
  cu_copy_to_elements(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(rows), CUMATRIX_ANY(cols))
#define cu_copy_to_elements_async(dst, src, rows, cols, bad_count)                                 \
  cu_copy_to_elements_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(rows),              \
                            CUMATRIX_ANY(cols), bad_count)
#define cu_add_elements(dst, alpha, src, rows, cols)                                               \
  cu_add_elements(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), CUMATRIX_ANY(rows),                 \
                  CUMATRIX_ANY(cols))
#define cu_add_elements_async(dst, alpha, src, rows, cols, bad_count)                              \
  cu_add_elements_async(CUMATRIX_ANY(dst), alpha, CUMATRIX_ANY(src), CUMATRIX_ANY(rows),           \
                        CUMATRIX_ANY(cols), bad_count)
#define cu_add_counts(dst, indexes) cu_add_counts(CUMATRIX_ANY(dst), CUMATRIX_ANY(indexes))
#define cu_add_counts_async(dst, indexes, bad_count)                                               \
  cu_add_counts_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(indexes), bad_count)
#define cu_add_pair_counts(dst, rows, cols)                                                        \
  cu_add_pair_counts(CUMATRIX_ANY(dst), CUMATRIX_ANY(rows), CUMATRIX_ANY(cols))
#define cu_add_pair_counts_async(dst, rows, cols, bad_count)                                       \
  cu_add_pair_counts_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(rows), CUMATRIX_ANY(cols), bad_count)
#define cu_add_histogram(dst, x, lo, hi)                                                           \
  cu_add_histogram(CUMATRIX_ANY(dst), CUMATRIX_ANY(x), lo, hi)
#define cu_add_row_ranges(dst, src, starts, ends)                                                  \
  cu_add_row_ranges(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(starts), CUMATRIX_ANY(ends))
#define cu_add_row_ranges_async(dst, src, starts, ends)                                            \
  cu_add_row_ranges_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(starts),              \
                          CUMATRIX_ANY(ends))
#define cu_sum_column_ranges(dst, src, starts, ends)                                               \
  cu_sum_column_ranges(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(starts),                 \
                       CUMATRIX_ANY(ends))
#define cu_sum_column_ranges_async(dst, src, starts, ends)                                         \
  cu_sum_column_ranges_async(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), CUMATRIX_ANY(starts),           \
                             CUMATRIX_ANY(ends))
#endif

#endif
