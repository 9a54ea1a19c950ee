/* The strided operand: a matrix as kernels see it, whether a view, its transpose or a broadcast. */
#ifndef CUMATRIX_OPERAND_H
#define CUMATRIX_OPERAND_H

#include "base/integers.h"
#include "cumatrix/view.h"

/* Element (r, c) is data[r * row_step + c * col_step], and its index is r * cols + c.
   A step of 0 repeats a row or a column. */
typedef struct Operand {
  void *data;
  int64_t rows, cols, row_step, col_step;
  CuType type;
} Operand;

typedef struct Region {
  int64_t row, rows, col, cols;
} Region;

static inline Operand operand_of(const CuMatrix *m) {
  return (Operand){m->data, m->rows, m->cols, m->stride, 1, m->type};
}

SHARED_FN Operand dense_operand(void *data, int64_t rows, int64_t cols, CuType type) {
  return (Operand){data, rows, cols, cols, 1, type};
}

/* Whether the elements lie in order, with no gaps. */
SHARED_FN bool is_dense(Operand x) {
  return (x.cols == 1 || x.col_step == 1) && (x.rows == 1 || x.row_step == x.cols);
}

SHARED_FN void *address_at(Operand x, int64_t row, int64_t col) {
  return (char *)x.data + (row * x.row_step + col * x.col_step) * element_bytes(x.type);
}

SHARED_FN void *address_of_index(Operand x, int64_t index) {
  int64_t row = index < x.cols ? 0 : index / x.cols;
  return address_at(x, row, index - row * x.cols);
}

SHARED_FN Operand transposed(Operand x) {
  return (Operand){x.data, x.cols, x.rows, x.col_step, x.row_step, x.type};
}

/* Repeats a single row or column, or a single element, to the given shape. */
SHARED_FN Operand broadcast(Operand x, int64_t rows, int64_t cols) {
  return (Operand){x.data, rows, cols, x.rows == 1 ? 0 : x.row_step, x.cols == 1 ? 0 : x.col_step,
                   x.type};
}

SHARED_FN Operand operand_block(Operand x, Region region) {
  return (Operand){address_at(x, region.row, region.col),
                   region.rows,
                   region.cols,
                   x.row_step,
                   x.col_step,
                   x.type};
}

/* The same elements in the same order, as one row if they are evenly spaced. */
SHARED_FN Operand flattened(Operand x) {
  if (x.cols == 1 && x.rows != 1)
    return transposed(x);
  if (x.cols == 0 || x.row_step == x.cols * x.col_step)
    return (Operand){x.data, 1, x.rows * x.cols, x.row_step, x.col_step, x.type};
  return x;
}

/* The indexes [begin, end) cover part of a row, some whole rows, and part of another. This is the
   first of those three that is not empty. */
static inline Region first_region(int64_t begin, int64_t end, int64_t row_length) {
  int64_t row = begin < row_length ? 0 : begin / row_length, col = begin - row * row_length;
  int64_t cols = smaller(row_length - col, end - begin);
  return (Region){row, cols < row_length ? 1 : (end - begin) / cols, col, cols};
}

#endif
