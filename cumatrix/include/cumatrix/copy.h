/* Moving data. A number becomes a real by rounding once, to nearest. It becomes an integer by
   rounding toward zero; one beyond the range gives the nearer end of the range, and NaN gives 0. */
#ifndef CUMATRIX_COPY_H
#define CUMATRIX_COPY_H

#include <cumatrix/indexing.h>
#include <cumatrix/matrix.h>

/* Copies from any device and type to any other. The shapes must match, but one row matches one
   column of the same length. On return, a host destination is ready and a host source may be
   reused. */
CUMATRIX_API CuStatus cu_copy(const CuMatrix *dst, const CuMatrix *src);

/* Likewise, dst = src or its transpose. */
CUMATRIX_API CuStatus cu_copy_from_mat(const CuMatrix *dst, const CuMatrix *src, CuTranspose trans);

/* Likewise, v into every row or every column of dst. A v with as many elements as dst gives each
   row, or column, its own part. */
CUMATRIX_API CuStatus cu_copy_rows_from_vec(const CuMatrix *dst, const CuMatrix *v);
CUMATRIX_API CuStatus cu_copy_cols_from_vec(const CuMatrix *dst, const CuMatrix *v);

/* Likewise, the rows of src into v, one after another. */
CUMATRIX_API CuStatus cu_copy_rows_from_mat(const CuMatrix *v, const CuMatrix *src);

/* x = value */
CUMATRIX_API CuStatus cu_set(const CuMatrix *x, double value);

/* Exchanges the elements of two views of one shape, type and device; not halves or uint8. */
CUMATRIX_API CuStatus cu_swap_elements(const CuMatrix *a, const CuMatrix *b);

/* Exchanges two structs, with their shapes and ownership. No element moves. */
CUMATRIX_API CuStatus cu_matrix_swap(CuMatrix *a, CuMatrix *b);
CUMATRIX_API CuStatus cu_vector_swap(CuVector *a, CuVector *b);

/* One element. Getting one from a GPU waits for it. An int64 gives the nearest double. */
CUMATRIX_API CuStatus cu_matrix_get(const CuMatrix *m, int64_t row, int64_t col, double *value);
CUMATRIX_API CuStatus cu_matrix_set(const CuMatrix *m, int64_t row, int64_t col, double value);
CUMATRIX_API CuStatus cu_vector_get(const CuVector *v, int64_t index, double *value);
CUMATRIX_API CuStatus cu_vector_set(const CuVector *v, int64_t index, double value);

#ifndef CUMATRIX_NO_GENERICS
#define cu_copy(dst, src) cu_copy(CUMATRIX_ANY(dst), CUMATRIX_ANY(src))
#define cu_copy_from_mat(dst, src, trans)                                                          \
  cu_copy_from_mat(CUMATRIX_ANY(dst), CUMATRIX_ANY(src), trans)
#define cu_copy_rows_from_vec(dst, v) cu_copy_rows_from_vec(CUMATRIX_ANY(dst), CUMATRIX_ANY(v))
#define cu_copy_cols_from_vec(dst, v) cu_copy_cols_from_vec(CUMATRIX_ANY(dst), CUMATRIX_ANY(v))
#define cu_copy_rows_from_mat(v, src) cu_copy_rows_from_mat(CUMATRIX_ANY(v), CUMATRIX_ANY(src))
#define cu_set(x, value) cu_set(CUMATRIX_ANY(x), value)
#define cu_swap_elements(a, b) cu_swap_elements(CUMATRIX_ANY(a), CUMATRIX_ANY(b))
#endif

#endif
