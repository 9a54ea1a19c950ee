/* Matrices, vectors and their views. */
#ifndef CUMATRIX_MATRIX_H
#define CUMATRIX_MATRIX_H

#include <cumatrix/device.h>
#include <stddef.h>

/* The last four are for filling, storing and indexing, not for arithmetic. docs/types.md lists the
   calls that take them. */
typedef enum CuType {
  CUMATRIX_FLOAT,
  CUMATRIX_DOUBLE,
  CUMATRIX_INT32,
  CUMATRIX_FLOAT16,  /* IEEE 754's binary16 */
  CUMATRIX_BFLOAT16, /* the upper half of a float */
  CUMATRIX_INT64,
  CUMATRIX_UINT8
} CuType;

typedef enum CuTranspose { CUMATRIX_NO_TRANS, CUMATRIX_TRANS } CuTranspose;

/* Flags of init and resize. */
enum {
  CUMATRIX_SET_ZERO = 0,
  CUMATRIX_UNDEFINED = 1, /* leave the elements unset */
  CUMATRIX_PACKED = 2,    /* no padding between rows */
  CUMATRIX_COPY_DATA = 4  /* resize only: keep the elements that both shapes have */
};

/* Element (r, c) is data[r * stride + c]. Read the fields freely; let the calls below set them.
   `const` guards these fields, not the elements. */
typedef struct CuMatrix {
  void *data;
  int64_t rows, cols, stride;
  CuType type;
  int device;
  bool owner;          /* false in a view */
  const char *invalid; /* NULL, or why every call refuses this view */
} CuMatrix;

/* Element i is data[i * stride]. */
typedef struct CuVector {
  void *data;
  int64_t dim, stride;
  CuType type;
  int device;
  bool owner;
  const char *invalid;
} CuVector;

/* The bytes in one element; 0 if `type` is not a CuType. */
CUMATRIX_API size_t cu_type_size(CuType type);

/* Allocate on the selected device, or on the one given. On failure the struct is left empty. */
CUMATRIX_API CuStatus cu_matrix_init(CuMatrix *m, int64_t rows, int64_t cols, CuType type,
                                     unsigned flags);
CUMATRIX_API CuStatus cu_matrix_init_on(CuMatrix *m, int64_t rows, int64_t cols, CuType type,
                                        unsigned flags, int device);
CUMATRIX_API CuStatus cu_vector_init(CuVector *v, int64_t dim, CuType type, unsigned flags);
CUMATRIX_API CuStatus cu_vector_init_on(CuVector *v, int64_t dim, CuType type, unsigned flags,
                                        int device);

/* Keep the type and device, and end the life of earlier views. On failure nothing changes.
   A zeroed struct becomes float, on the selected device. A view cannot be resized. */
CUMATRIX_API CuStatus cu_matrix_resize(CuMatrix *m, int64_t rows, int64_t cols, unsigned flags);
CUMATRIX_API CuStatus cu_vector_resize(CuVector *v, int64_t dim, unsigned flags);

/* Free an owner and zero its struct. Harmless on a view, a zeroed struct or NULL. */
CUMATRIX_API void cu_matrix_free(CuMatrix *m);
CUMATRIX_API void cu_vector_free(CuVector *v);

/* Views share their elements with the original and need no freeing. Strides count elements.
   A bad argument gives an invalid view. */
CUMATRIX_API CuMatrix cu_matrix_wrap(void *data, int64_t rows, int64_t cols, int64_t stride,
                                     CuType type, int device);
CUMATRIX_API CuVector cu_vector_wrap(void *data, int64_t dim, int64_t stride, CuType type,
                                     int device);
CUMATRIX_API CuMatrix cu_matrix_range(const CuMatrix *m, int64_t row, int64_t rows, int64_t col,
                                      int64_t cols);
CUMATRIX_API CuVector cu_vector_range(const CuVector *v, int64_t start, int64_t dim);
CUMATRIX_API CuVector cu_matrix_row(const CuMatrix *m, int64_t row);
CUMATRIX_API CuVector cu_matrix_col(const CuMatrix *m, int64_t col);
CUMATRIX_API CuVector cu_matrix_diag(const CuMatrix *m);

/* While on, new matrices get strides that vary, and their padding and unset elements hold NaN
   (all ones in an integer). This shows up code that ignores the stride or reads what it never
   wrote. */
CUMATRIX_API void cu_debug_strides(bool on);

/* Views a vector as a matrix of one column. */
static inline CuMatrix cu_vector_as_matrix(const CuVector *v) {
  CuMatrix column = {v->data, v->dim, 1, v->stride, v->type, v->device, false, v->invalid};
  return column;
}

/* CUMATRIX_ANY(x) turns a pointer to a matrix or a vector into a pointer to a matrix. Each
   operation has a macro of its own name that applies it, unless CUMATRIX_NO_GENERICS is defined. */
#ifdef __cplusplus

extern "C++" {
class CuAnyView {
public:
  explicit CuAnyView(const CuMatrix *m) : column(), matrix(m) {}
  template <int = 0> /* a template loses a tie, so NULL is taken for a matrix */
  explicit CuAnyView(const CuVector *v)
      : column(v ? cu_vector_as_matrix(v) : CuMatrix()), matrix(v ? &column : nullptr) {}
  const CuMatrix *get() const {
    return matrix;
  }

private:
  CuMatrix column;
  const CuMatrix *matrix;
};
}
#define CUMATRIX_ANY(x) CuAnyView(x).get()

#else

static inline const CuMatrix *cu_any_matrix(const CuMatrix *m, CuMatrix *unused) {
  (void)unused;
  return m;
}

static inline const CuMatrix *cu_any_vector(const CuVector *v, CuMatrix *column) {
  if (!v)
    return NULL;
  *column = cu_vector_as_matrix(v);
  return column;
}

// clang-format off
#define CUMATRIX_ANY(x)                                                                            \
  (__extension__ _Generic((x), CuVector *: cu_any_vector, const CuVector *: cu_any_vector,         \
                          default: cu_any_matrix))((x), &(CuMatrix){.data = NULL})
// clang-format on

#endif
#endif
