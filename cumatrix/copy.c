/* Copies, sets and swaps. */
#include "cumatrix/elementwise/map.h"
#include "cumatrix/storage.h"
#include "cumatrix/transfer.h"
#include <cumatrix/copy.h>

static CuStatus copy_input(const CuMatrix *dst, Input src) {
  TRY(check_matrix(dst, "dst"));
  TRY(check_matrix(src.matrix, src.name));
  Operand from;
  TRY(place_input(dst, "dst", src, &from));
  return transfer(operand_of(dst), dst->device, from, src.matrix->device);
}

CuStatus cu_copy(const CuMatrix *dst, const CuMatrix *src) {
  PUBLIC_CALL();
  return copy_input(dst, INPUT(src));
}

CuStatus cu_copy_from_mat(const CuMatrix *dst, const CuMatrix *src, CuTranspose trans) {
  PUBLIC_CALL();
  Input placed = INPUT(src);
  TRY(choose_placement(trans, &placed.placement));
  return copy_input(dst, placed);
}

/* A vector that will be repeated crosses to dst's device only once. */
static CuStatus copy_vector(const CuMatrix *dst, const CuMatrix *v, Placement repeated,
                            Placement whole) {
  TRY(check_matrix(dst, "dst"));
  TRY(check_matrix(v, "v"));
  if (element_count(v) == element_count(dst))
    return copy_input(dst, (Input){v, "v", whole});
  Operand checked;
  TRY(place_input(dst, "dst", (Input){v, "v", repeated}, &checked));
  if (element_count(dst) == 0)
    return CUMATRIX_OK;
  CuMatrix local;
  TRY(bring_to_device(v, dst->device, &local));
  CuStatus status = copy_input(dst, (Input){&local, "v", repeated});
  cu_matrix_free(&local);
  return status;
}

CuStatus cu_copy_rows_from_vec(const CuMatrix *dst, const CuMatrix *v) {
  PUBLIC_CALL();
  return copy_vector(dst, v, ON_EACH_ROW, ROW_AFTER_ROW);
}

CuStatus cu_copy_cols_from_vec(const CuMatrix *dst, const CuMatrix *v) {
  PUBLIC_CALL();
  return copy_vector(dst, v, ON_EACH_COLUMN, COLUMN_AFTER_COLUMN);
}

CuStatus cu_copy_rows_from_mat(const CuMatrix *v, const CuMatrix *src) {
  PUBLIC_CALL();
  TRY(check_matrix(v, "v"));
  TRY(check_matrix(src, "src"));
  Operand to;
  TRY(place_input(src, "src", (Input){v, "v", ROW_AFTER_ROW}, &to));
  return transfer(to, v->device, operand_of(src), src->device);
}

CuStatus cu_set(const CuMatrix *x, double value) {
  PUBLIC_CALL();
  return MAP(FORMULA_set, .dst = INPUT(x), .alpha = value);
}

CuStatus cu_swap_elements(const CuMatrix *a, const CuMatrix *b) {
  PUBLIC_CALL();
  return MAP(FORMULA_swap, .dst = INPUT(a), .in = {INPUT(b), INPUT(a)});
}

CuStatus cu_matrix_swap(CuMatrix *a, CuMatrix *b) {
  PUBLIC_CALL();
  REQUIRE_POINTER(a);
  REQUIRE_POINTER(b);
  CuMatrix was_a = *a;
  *a = *b;
  *b = was_a;
  return CUMATRIX_OK;
}

CuStatus cu_vector_swap(CuVector *a, CuVector *b) {
  PUBLIC_CALL();
  REQUIRE_POINTER(a);
  REQUIRE_POINTER(b);
  CuVector was_a = *a;
  *a = *b;
  *b = was_a;
  return CUMATRIX_OK;
}

static CuStatus matrix_element(const CuMatrix *m, int64_t row, int64_t col, CuMatrix *element) {
  TRY(check_matrix(m, "m"));
  *element = cu_matrix_range(m, row, 1, col, 1);
  REQUIRE(!element->invalid,
          "element (%" PRId64 ", %" PRId64 ") is outside m, which is %" PRId64 " x %" PRId64, row,
          col, m->rows, m->cols);
  return CUMATRIX_OK;
}

static CuStatus vector_element(const CuVector *v, int64_t index, CuMatrix *element) {
  CuMatrix column;
  TRY(check_vector(v, "v", &column));
  *element = cu_matrix_range(&column, index, 1, 0, 1);
  REQUIRE(!element->invalid, "index is %" PRId64 ", but v has %" PRId64 " elements", index, v->dim);
  return CUMATRIX_OK;
}

/* The element is copied in its own type, so a GPU need not run a kernel to convert it. */
static CuStatus get_element(const CuMatrix *element, double *value) {
  REQUIRE_POINTER(value);
  Operand got = dense_operand(&(max_align_t){0}, 1, 1, element->type);
  TRY(transfer(got, CUMATRIX_HOST, operand_of(element), element->device));
  *value = load_element(got.data, 0, element->type);
  return CUMATRIX_OK;
}

CuStatus cu_matrix_get(const CuMatrix *m, int64_t row, int64_t col, double *value) {
  PUBLIC_CALL();
  CuMatrix element;
  TRY(matrix_element(m, row, col, &element));
  return get_element(&element, value);
}

CuStatus cu_matrix_set(const CuMatrix *m, int64_t row, int64_t col, double value) {
  PUBLIC_CALL();
  CuMatrix element;
  TRY(matrix_element(m, row, col, &element));
  return cu_set(&element, value);
}

CuStatus cu_vector_get(const CuVector *v, int64_t index, double *value) {
  PUBLIC_CALL();
  CuMatrix element;
  TRY(vector_element(v, index, &element));
  return get_element(&element, value);
}

CuStatus cu_vector_set(const CuVector *v, int64_t index, double value) {
  PUBLIC_CALL();
  CuMatrix element;
  TRY(vector_element(v, index, &element));
  return cu_set(&element, value);
}
