/* Copies a block on the host one element at a time, which suits any layouts and types. */
#ifndef CUMATRIX_KERNELS_COPY_ELEMENTS_H
#define CUMATRIX_KERNELS_COPY_ELEMENTS_H

#include "base/lanes/lanes.h"
#include "cumatrix/operand.h"

LANE_FN void copy_strided(char *restrict to, CuType to_type, int64_t to_step,
                          const char *restrict from, CuType from_type, int64_t from_step,
                          int64_t count) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; i++)
    copy_element(to + i * to_step * element_bytes(to_type), to_type,
                 from + i * from_step * element_bytes(from_type), from_type);
}

/* The types must be constants. So are the steps of 1, which lets the compiler vectorise. */
LANE_FN void copy_elements(Operand to, CuType to_type, Operand from, CuType from_type) {
  enum { SHORT_ROW = 16 }; /* too short for an inner loop */
  to.type = to_type;
  from.type = from_type;
  if (to.cols < SHORT_ROW && to.rows > to.cols) {
    to = transposed(to);
    from = transposed(from);
  }
  for (int64_t r = 0; r < to.rows; r++) {
    char *to_row = address_at(to, r, 0), *from_row = address_at(from, r, 0);
    if (to.col_step == 1 && from.col_step == 1)
      copy_strided(to_row, to_type, 1, from_row, from_type, 1, to.cols);
    else if (to.col_step == 1)
      copy_strided(to_row, to_type, 1, from_row, from_type, from.col_step, to.cols);
    else
      copy_strided(to_row, to_type, to.col_step, from_row, from_type, from.col_step, to.cols);
  }
}

#endif
