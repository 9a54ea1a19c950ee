/* Views, and the checks on them. */
#include "cumatrix/view.h"
#include "base/integers.h"

size_t cu_type_size(CuType type) {
  return (size_t)element_bytes(type);
}

static CuMatrix invalid_view(const char *reason) {
  return (CuMatrix){.device = CUMATRIX_HOST, .invalid = reason};
}

static CuVector as_vector(CuMatrix m, int64_t dim, int64_t stride) {
  if (m.invalid)
    return (CuVector){.device = CUMATRIX_HOST, .invalid = m.invalid};
  return (CuVector){m.data, dim, stride, m.type, m.device, false, NULL};
}

static bool span_is_addressable(int64_t rows, int64_t cols, int64_t stride) {
  int64_t span;
  return !__builtin_mul_overflow(rows - 1, stride, &span) &&
         !__builtin_add_overflow(span, cols, &span) && span <= PTRDIFF_MAX / 8;
}

CuMatrix cu_matrix_wrap(void *data, int64_t rows, int64_t cols, int64_t stride, CuType type,
                        int device) {
  if (cu_type_size(type) == 0)
    return invalid_view("the wrapped type is not a CuType");
  if (device < CUMATRIX_HOST)
    return invalid_view("the wrapped device is neither CUMATRIX_HOST nor a GPU's index");
  if (rows < 0 || cols < 0)
    return invalid_view("a wrapped size is negative");
  if (rows <= 1 || cols == 0)
    stride = larger(stride, cols);
  if (stride < cols)
    return invalid_view("the wrapped stride is less than the length of a row");
  if (!span_is_addressable(rows, cols, stride))
    return invalid_view("the wrapped sizes are larger than any memory");
  if (!data && rows > 0 && cols > 0)
    return invalid_view("the wrapped pointer is NULL");
  if ((uintptr_t)data & (cu_type_size(type) - 1))
    return invalid_view("the wrapped pointer is not aligned to its type");
  return (CuMatrix){data, rows, cols, stride, type, device, false, NULL};
}

CuVector cu_vector_wrap(void *data, int64_t dim, int64_t stride, CuType type, int device) {
  CuMatrix column = cu_matrix_wrap(data, dim, 1, stride, type, device);
  return as_vector(column, dim, column.stride);
}

static bool range_fits(int64_t start, int64_t count, int64_t size) {
  return start >= 0 && count >= 0 && start <= size && count <= size - start;
}

CuMatrix cu_matrix_range(const CuMatrix *m, int64_t row, int64_t rows, int64_t col, int64_t cols) {
  if (!m)
    return invalid_view("it was taken from NULL");
  if (m->invalid)
    return invalid_view(m->invalid);
  if (!range_fits(row, rows, m->rows))
    return invalid_view("its range of rows lies outside the matrix that it was taken from");
  if (!range_fits(col, cols, m->cols))
    return invalid_view("its range of columns lies outside the matrix that it was taken from");
  void *data = rows > 0 && cols > 0 ? element_address(m, row, col) : NULL;
  return (CuMatrix){data, rows, cols, m->stride, m->type, m->device, false, NULL};
}

CuVector cu_vector_range(const CuVector *v, int64_t start, int64_t dim) {
  if (v && !v->invalid && !range_fits(start, dim, v->dim))
    return as_vector(invalid_view("its range lies outside the vector that it was taken from"), 0,
                     0);
  CuMatrix part = cu_matrix_range(CUMATRIX_ANY(v), start, dim, 0, 1);
  return as_vector(part, dim, part.stride);
}

CuVector cu_matrix_row(const CuMatrix *m, int64_t row) {
  CuMatrix part = cu_matrix_range(m, row, 1, 0, m ? m->cols : 0);
  return as_vector(part, part.cols, 1);
}

CuVector cu_matrix_col(const CuMatrix *m, int64_t col) {
  CuMatrix part = cu_matrix_range(m, 0, m ? m->rows : 0, col, 1);
  return as_vector(part, part.rows, part.stride);
}

CuVector cu_matrix_diag(const CuMatrix *m) {
  int64_t dim = m ? smaller(m->rows, m->cols) : 0;
  CuMatrix square = cu_matrix_range(m, 0, dim, 0, dim);
  return as_vector(square, dim, square.stride + 1);
}

static uintptr_t end_of(const CuMatrix *m) {
  return (uintptr_t)element_address(m, m->rows - 1, m->cols);
}

/* Whether the `length` bytes from `start`, which is not before m, hold part of an element of m. */
static bool bytes_overlap(const CuMatrix *m, uintptr_t start, int64_t length) {
  if (end_of(m) <= start)
    return false;
  if (m->rows == 1)
    return true;
  int64_t pitch = m->stride * element_bytes(m->type);
  int64_t offset = (int64_t)(start - (uintptr_t)m->data) % pitch;
  return offset < m->cols * element_bytes(m->type) || offset + length > pitch;
}

bool views_overlap(const CuMatrix *a, const CuMatrix *b) {
  if (a->device != b->device || element_count(a) == 0 || element_count(b) == 0)
    return false;
  if ((uintptr_t)a->data > (uintptr_t)b->data) {
    const CuMatrix *later = a;
    a = b;
    b = later;
  }
  int64_t size = element_bytes(b->type);
  if (is_contiguous(b))
    return bytes_overlap(a, (uintptr_t)b->data, element_count(b) * size);
  /* With equal pitches, every row of b lies at the same offset into a row of a. */
  int64_t rows = b->stride * size == a->stride * element_bytes(a->type) ? 1 : b->rows;
  for (int64_t r = 0; r < rows && (uintptr_t)element_address(b, r, 0) < end_of(a); r++)
    if (bytes_overlap(a, (uintptr_t)element_address(b, r, 0), b->cols * size))
      return true;
  return false;
}

bool views_coincide(const CuMatrix *a, const CuMatrix *b) {
  return a->data == b->data && a->device == b->device && a->type == b->type && shapes_match(a, b) &&
         (a->stride == b->stride || a->rows <= 1);
}

CuStatus check_matrix(const CuMatrix *m, const char *name) {
  REQUIRE(m, "%s is NULL", name);
  REQUIRE(!m->invalid, "%s is an invalid view: %s", name, m->invalid);
  return CUMATRIX_OK;
}

CuStatus check_real_matrix(const CuMatrix *m, const char *name) {
  TRY(check_matrix(m, name));
  REQUIRE(traits_of(m->type).computed_in == m->type, "%s is %s; it must be float or double", name,
          type_name(m->type));
  return CUMATRIX_OK;
}

CuStatus check_real_or_half_matrix(const CuMatrix *m, const char *name) {
  TRY(check_matrix(m, name));
  REQUIRE(!is_integer_type(m->type), "%s is %s; it must be float or double, or a half", name,
          type_name(m->type));
  return CUMATRIX_OK;
}

CuStatus check_basic_matrix(const CuMatrix *m, const char *name) {
  TRY(check_matrix(m, name));
  REQUIRE(is_basic_type(m->type), "%s is %s; it must be float, double or int32", name,
          type_name(m->type));
  return CUMATRIX_OK;
}

CuStatus check_vector(const CuVector *v, const char *name, CuMatrix *column) {
  REQUIRE(v, "%s is NULL", name);
  *column = cu_vector_as_matrix(v);
  return check_matrix(column, name);
}

CuStatus check_type(CuType type, const char *name, CuType wanted) {
  REQUIRE(type == wanted, "%s is %s; it must be %s", name, type_name(type), type_name(wanted));
  return CUMATRIX_OK;
}

CuStatus check_index_type(CuType type, const char *name) {
  REQUIRE(type == CUMATRIX_INT32 || type == CUMATRIX_INT64, "%s is %s; it must be int32 or int64",
          name, type_name(type));
  return CUMATRIX_OK;
}

CuStatus check_transpose(CuTranspose trans, const char *name) {
  REQUIRE(trans == CUMATRIX_NO_TRANS || trans == CUMATRIX_TRANS,
          "%s is %d; it must be CUMATRIX_NO_TRANS or CUMATRIX_TRANS", name, (int)trans);
  return CUMATRIX_OK;
}

CuStatus check_same_device(const CuMatrix *a, const char *a_name, const CuMatrix *b,
                           const char *b_name) {
  REQUIRE(a->device == b->device,
          "%s is on device %d but %s is on device %d (the host is -1); they must be on one", a_name,
          a->device, b_name, b->device);
  return CUMATRIX_OK;
}

CuStatus check_same_type(const CuMatrix *a, const char *a_name, const CuMatrix *b,
                         const char *b_name) {
  REQUIRE(a->type == b->type, "%s is %s but %s is %s; they must have one type", a_name,
          type_name(a->type), b_name, type_name(b->type));
  return CUMATRIX_OK;
}

CuStatus check_separate_input(const CuMatrix *input, const char *name, const CuMatrix *output,
                              const char *output_name) {
  TRY(check_real_matrix(output, output_name));
  TRY(check_matrix(input, name));
  TRY(check_same_type(input, name, output, output_name));
  TRY(check_same_device(input, name, output, output_name));
  REQUIRE(!views_overlap(input, output), "%s overlaps %s, which would corrupt the result",
          output_name, name);
  return CUMATRIX_OK;
}
