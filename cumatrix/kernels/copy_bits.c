/* Copies a block on the host between two layouts of one type, which is as wide as a lane. */
#include "cumatrix/kernels/copy_elements.h"
#include "cumatrix/kernels/copy_row.h"
#include "cumatrix/kernels/pack.h"
#include "cumatrix/kernels/transpose.h"

enum { SHORT_ROW_BYTES = 64 };

LANE_FN Scalar *row_of(Operand x, int64_t row) {
  return (Scalar *)x.data + row * x.row_step;
}

/* Two overlapping moves of a constant size cover each row. Masked moves would be slower. */
static void copy_short_rows(Operand to, Operand from) {
  UNROLL
  for (int size = 1; size * sizeof(Scalar) < SHORT_ROW_BYTES; size *= 2) {
    int64_t rest = to.cols - size;
    for (int64_t r = 0; rest >= 0 && rest < size && r < to.rows; r++) {
      memcpy(row_of(to, r), row_of(from, r), size * sizeof(Scalar));
      memcpy(row_of(to, r) + rest, row_of(from, r) + rest, size * sizeof(Scalar));
    }
  }
}

LANE_FN void copy_rows(Operand to, Operand from, bool repeat) {
  for (int64_t r = 0; r < to.rows; r++)
    copy_row(row_of(to, r), row_of(from, r), to.cols, repeat);
}

/* Takes blocks of `rows` x `cols`, at most LANES each. The last ones overlap their neighbours. */
LANE_FN void transpose_blocks(Operand to, Operand from, int rows, int cols) {
  for (int64_t r = 0; r < to.rows; r += LANES)
    for (int64_t c = 0; c < to.cols; c += LANES) {
      int64_t row = smaller(r, to.rows - rows), col = smaller(c, to.cols - cols);
      const Scalar *source = (Scalar *)from.data + col * from.col_step + row;
      Scalar *destination = row_of(to, row) + col;
      Real square[LANES];
      UNROLL
      for (int i = 0; i < LANES; source += ++i < cols ? from.col_step : 0)
        square[i] = rows == LANES ? load(source) : load_part(source, rows);
      transpose_square(square);
      UNROLL
      for (int i = 0; i < LANES; i++, destination += i < rows ? to.row_step : 0)
        if (i < rows && cols == LANES)
          store(destination, square[i]);
        else if (i < rows)
          store_part(destination, square[i], cols);
    }
}

static void copy_transposed(Operand to, Operand from) {
  if (to.rows < LANES)
    transpose_blocks(to, from, (int)to.rows, LANES);
  else if (to.cols < LANES)
    transpose_blocks(to, from, LANES, (int)to.cols);
  else
    transpose_blocks(to, from, LANES, LANES);
}

void COPY_BITS(LANE_BITS)(const Operand *destination, const Operand *source) {
  Operand to = *destination, from = *source;
  bool has_rows = to.col_step == 1 && to.cols > 1;
  if (has_rows && from.col_step == 1 && to.cols * sizeof(Scalar) < SHORT_ROW_BYTES)
    copy_short_rows(to, from);
  else if (has_rows && from.col_step == 1)
    copy_rows(to, from, false);
  else if (has_rows && from.col_step == 0)
    copy_rows(to, from, true);
  else if (has_rows && from.row_step == 1 && smaller(to.rows, to.cols) >= LANES / 4 &&
           larger(to.rows, to.cols) >= LANES)
    copy_transposed(to, from);
  else
    copy_elements(to, UNIT_TYPE, from, UNIT_TYPE);
}
