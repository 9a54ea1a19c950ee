/* Matrices and vectors that own their elements. */
#include "cumatrix/storage.h"
#include "base/memory.h"
#include "cumatrix/elementwise/map.h"
#include "cumatrix/transfer.h"
#include <stdatomic.h>

enum {
  INIT_FLAGS = CUMATRIX_UNDEFINED | CUMATRIX_PACKED,
  DEBUG_PADDINGS = 7,
  POISON_BYTE = 0xff /* NaN in real types, -1 in signed integers */
};

static atomic_bool debug_strides;

void cu_debug_strides(bool on) {
  debug_strides = on;
}

/* Padding would leave a memory sector half written at each row's end, which costs a GPU a fifth of
   its write speed. So only the debug mode pads. */
static int64_t choose_stride(int64_t cols, unsigned flags) {
  static atomic_uint allocations;
  if (!debug_strides || flags & CUMATRIX_PACKED || cols == 0)
    return cols;
  return cols + 1 + allocations++ % DEBUG_PADDINGS;
}

static size_t allocated_bytes(const CuMatrix *m) {
  return (size_t)(m->rows * m->stride * element_bytes(m->type));
}

static CuStatus set_initial_values(const CuMatrix *m, unsigned flags) {
  bool zero = !(flags & CUMATRIX_UNDEFINED);
  if (!debug_strides)
    return zero ? memory_set(m->device, m->data, 0, allocated_bytes(m)) : CUMATRIX_OK;
  TRY(memory_set(m->device, m->data, POISON_BYTE, allocated_bytes(m)));
  return zero ? MAP(FORMULA_set, .dst = INPUT(m), .alpha = 0) : CUMATRIX_OK;
}

static CuStatus check_sizes(int64_t rows, int64_t cols) {
  REQUIRE(rows >= 0 && cols >= 0, "the size is %" PRId64 " x %" PRId64 "; it cannot be negative",
          rows, cols);
  int64_t most_elements = PTRDIFF_MAX / 128; /* leaves room for padding and for 8-byte elements */
  if (cols > 0 && larger(rows, 1) > most_elements / cols)
    return FAIL(CUMATRIX_OUT_OF_MEMORY, "%" PRId64 " x %" PRId64 " is larger than any memory", rows,
                cols);
  return CUMATRIX_OK;
}

CuStatus cu_matrix_init_on(CuMatrix *m, int64_t rows, int64_t cols, CuType type, unsigned flags,
                           int device) {
  PUBLIC_CALL();
  REQUIRE_POINTER(m);
  *m = (CuMatrix){0};
  REQUIRE(cu_type_size(type), "type is %d, which is not a CuType", (int)type);
  REQUIRE(!(flags & ~(unsigned)INIT_FLAGS), "flags is %u, which this call does not take", flags);
  REQUIRE(device >= CUMATRIX_HOST, "device is %d; it must be CUMATRIX_HOST or a GPU's index",
          device);
  TRY(check_sizes(rows, cols));
  CuMatrix made = {NULL, rows, cols, choose_stride(cols, flags), type, device, true, NULL};
  TRY(memory_allocate(device, allocated_bytes(&made), &made.data));
  CuStatus status = set_initial_values(&made, flags);
  if (status != CUMATRIX_OK)
    cu_matrix_free(&made);
  *m = made;
  return status;
}

CuStatus cu_matrix_init(CuMatrix *m, int64_t rows, int64_t cols, CuType type, unsigned flags) {
  PUBLIC_CALL();
  REQUIRE_POINTER(m);
  *m = (CuMatrix){0};
  int device;
  TRY(cu_device_selected(&device));
  return cu_matrix_init_on(m, rows, cols, type, flags, device);
}

static CuStatus copy_common_part(const CuMatrix *to, const CuMatrix *from) {
  Operand to_part = operand_of(to), from_part = operand_of(from);
  to_part.rows = from_part.rows = smaller(to->rows, from->rows);
  to_part.cols = from_part.cols = smaller(to->cols, from->cols);
  return transfer(to_part, to->device, from_part, from->device);
}

CuStatus cu_matrix_resize(CuMatrix *m, int64_t rows, int64_t cols, unsigned flags) {
  PUBLIC_CALL();
  TRY(check_matrix(m, "m"));
  bool zeroed = !m->owner && !m->data && m->rows == 0 && m->stride == 0;
  REQUIRE(m->owner || zeroed, "a view cannot be resized");
  int device = m->device;
  if (zeroed)
    TRY(cu_device_selected(&device));
  CuMatrix made;
  TRY(cu_matrix_init_on(&made, rows, cols, m->type, flags & ~(unsigned)CUMATRIX_COPY_DATA, device));
  CuStatus status = flags & CUMATRIX_COPY_DATA ? copy_common_part(&made, m) : CUMATRIX_OK;
  if (status != CUMATRIX_OK) {
    cu_matrix_free(&made);
    return status;
  }
  cu_matrix_free(m);
  *m = made;
  return CUMATRIX_OK;
}

void cu_matrix_free(CuMatrix *m) {
  PUBLIC_CALL();
  if (!m || !m->owner)
    return;
  memory_release(m->device, m->data);
  *m = (CuMatrix){0};
}

CuStatus bring_to_device(const CuMatrix *m, int device, CuMatrix *local) {
  return bring_to_device_as(m, m->type, device, local);
}

CuStatus bring_to_device_as(const CuMatrix *m, CuType type, int device, CuMatrix *local) {
  *local = *m;
  local->owner = false;
  if (m->device == device && m->type == type)
    return CUMATRIX_OK;
  TRY(cu_matrix_init_on(local, m->rows, m->cols, type, CUMATRIX_UNDEFINED | CUMATRIX_PACKED,
                        device));
  CuStatus status = transfer(operand_of(local), device, operand_of(m), m->device);
  if (status != CUMATRIX_OK)
    cu_matrix_free(local);
  return status;
}

/* A vector that owns its elements is a packed matrix of one column. */

static CuMatrix column_of(const CuVector *v) {
  CuMatrix column = cu_vector_as_matrix(v);
  column.owner = v->owner;
  return column;
}

CuStatus cu_vector_init_on(CuVector *v, int64_t dim, CuType type, unsigned flags, int device) {
  PUBLIC_CALL();
  REQUIRE_POINTER(v);
  CuMatrix column;
  CuStatus status = cu_matrix_init_on(&column, dim, 1, type, flags | CUMATRIX_PACKED, device);
  *v = vector_from_column(&column);
  return status;
}

CuStatus cu_vector_init(CuVector *v, int64_t dim, CuType type, unsigned flags) {
  PUBLIC_CALL();
  REQUIRE_POINTER(v);
  CuMatrix column;
  CuStatus status = cu_matrix_init(&column, dim, 1, type, flags | CUMATRIX_PACKED);
  *v = vector_from_column(&column);
  return status;
}

CuStatus cu_vector_resize(CuVector *v, int64_t dim, unsigned flags) {
  PUBLIC_CALL();
  REQUIRE_POINTER(v);
  REQUIRE(!v->invalid, "v is an invalid view: %s", v->invalid);
  CuMatrix column = column_of(v);
  TRY(cu_matrix_resize(&column, dim, 1, flags | CUMATRIX_PACKED));
  *v = vector_from_column(&column);
  return CUMATRIX_OK;
}

void cu_vector_free(CuVector *v) {
  PUBLIC_CALL();
  if (!v || !v->owner)
    return;
  memory_release(v->device, v->data);
  *v = (CuVector){0};
}
