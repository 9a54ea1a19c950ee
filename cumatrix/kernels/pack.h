/* Packs strided operands into dense buffers and back, for kernels on the host. */
#ifndef CUMATRIX_KERNELS_PACK_H
#define CUMATRIX_KERNELS_PACK_H

#include "base/backend.h"
#include "cumatrix/operand.h"

/* copy_bits.c and convert.c, as compiled for the caller's instruction set. */
#define COPY_BITS(bits) UNIT_TABLE_OF(copy_bits, LANE_BACKEND, bits)
#define CONVERT_BLOCK UNIT_TABLE_OF(convert_block, LANE_BACKEND, 64)
INTERNAL void COPY_BITS(32)(const Operand *to, const Operand *from);
INTERNAL void COPY_BITS(64)(const Operand *to, const Operand *from);
INTERNAL void CONVERT_BLOCK(const Operand *to, const Operand *from);

/* Copies between any two layouts and types. They have one shape, and do not overlap. */
static inline void copy_block(Operand to, Operand from) {
  if (to.type == from.type && element_bytes(to.type) == 4)
    COPY_BITS(32)(&to, &from);
  else if (to.type == from.type && element_bytes(to.type) == 8)
    COPY_BITS(64)(&to, &from);
  else
    CONVERT_BLOCK(&to, &from);
}

/* The `count` elements from index `first` on, if they lie in x as an array of `type`; or NULL. */
static inline void *dense_run(const Operand *x, CuType type, int64_t first, int64_t count) {
  if (x->type != type || x->col_step != 1)
    return NULL;
  int64_t row = first < x->cols ? 0 : first / x->cols, col = first - row * x->cols;
  return col + count <= x->cols || x->row_step == x->cols ? address_at(*x, row, col) : NULL;
}

static inline void copy_run(const Operand *x, int64_t first, int64_t count, void *buffer,
                            CuType type, bool to_buffer) {
  for (int64_t done = 0; done < count;) {
    Region region = first_region(first + done, first + count, x->cols);
    Operand strided = operand_block(*x, region);
    Operand dense =
        dense_operand((char *)buffer + done * element_bytes(type), region.rows, region.cols, type);
    copy_block(to_buffer ? dense : strided, to_buffer ? strided : dense);
    done += region.rows * region.cols;
  }
}

/* Gives those elements as an array of `type`: where they lie if it can, or else in `buffer`. */
static inline const void *pack_run(void *buffer, CuType type, const Operand *x, int64_t first,
                                   int64_t count) {
  const void *in_place = dense_run(x, type, first, count);
  if (in_place)
    return in_place;
  copy_run(x, first, count, buffer, type, true);
  return buffer;
}

/* Stores an array of `type` as the `count` elements of x from index `first` on. */
static inline void unpack_run(const Operand *x, int64_t first, int64_t count, const void *buffer,
                              CuType type) {
  copy_run(x, first, count, (void *)buffer, type, false);
}

#endif
