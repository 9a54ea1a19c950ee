/* Sets the elements on one side of a diagonal. */
#ifndef CUMATRIX_TRIANGLES_FILL_H
#define CUMATRIX_TRIANGLES_FILL_H

#include "base/integers.h"
#include "cumatrix/view.h"

typedef struct TriangleFill {
  CuMatrix a;
  int64_t diagonal; /* column minus row, from -a.rows to a.cols */
  bool above;
  bool mirrors; /* each element takes its mirror image's value, and otherwise 0 */
} TriangleFill;

/* The columns that are set in a row are those from first_filled to before end_of_filled. */

SHARED_FN int64_t first_filled(const TriangleFill *fill, int64_t row) {
  return fill->above ? larger(row + fill->diagonal + 1, 0) : 0;
}

SHARED_FN int64_t end_of_filled(const TriangleFill *fill, int64_t row) {
  return fill->above ? fill->a.cols : smaller(row + fill->diagonal, fill->a.cols);
}

INTERNAL CuStatus gpu_fill_triangle(const TriangleFill *fill);

#endif
