/* What the operations need to know about a view, and the checks that they share. */
#ifndef CUMATRIX_VIEW_H
#define CUMATRIX_VIEW_H

#include "base/call.h"
#include "cumatrix/element.h"
#include <inttypes.h>

static inline int64_t element_count(const CuMatrix *m) {
  return m->rows * m->cols;
}

static inline void *element_address(const CuMatrix *m, int64_t row, int64_t col) {
  return (char *)m->data + (row * m->stride + col) * element_bytes(m->type);
}

static inline bool is_contiguous(const CuMatrix *m) {
  return m->stride == m->cols || m->rows <= 1;
}

static inline bool shapes_match(const CuMatrix *a, const CuMatrix *b) {
  return a->rows == b->rows && a->cols == b->cols;
}

static inline bool shapes_are_transposed(const CuMatrix *a, const CuMatrix *b) {
  return a->rows == b->cols && a->cols == b->rows;
}

/* Whether it is a single row or column. */
static inline bool is_line(const CuMatrix *m) {
  return m->rows == 1 || m->cols == 1;
}

/* The step between the elements of a single row or column. */
static inline int64_t line_step(const CuMatrix *line) {
  return line->cols == 1 ? line->stride : 1;
}

/* Whether an element of one view shares a byte with an element of the other. */
INTERNAL bool views_overlap(const CuMatrix *a, const CuMatrix *b);

/* Whether both are the very same elements, in the same order. */
INTERNAL bool views_coincide(const CuMatrix *a, const CuMatrix *b);

/* `name` is the argument's, for the message. */
INTERNAL CuStatus check_matrix(const CuMatrix *m, const char *name);

/* Also refuses every type but float and double. */
INTERNAL CuStatus check_real_matrix(const CuMatrix *m, const char *name);

/* Also refuses the integer types. */
INTERNAL CuStatus check_real_or_half_matrix(const CuMatrix *m, const char *name);

/* Also refuses every type but float, double and int32. */
INTERNAL CuStatus check_basic_matrix(const CuMatrix *m, const char *name);

/* Checks a vector and gives it as a matrix of one column. */
INTERNAL CuStatus check_vector(const CuVector *v, const char *name, CuMatrix *column);

INTERNAL CuStatus check_type(CuType type, const char *name, CuType wanted);
INTERNAL CuStatus check_index_type(CuType type, const char *name); /* int32 or int64 */
INTERNAL CuStatus check_transpose(CuTranspose trans, const char *name);

INTERNAL CuStatus check_same_device(const CuMatrix *a, const char *a_name, const CuMatrix *b,
                                    const char *b_name);
INTERNAL CuStatus check_same_type(const CuMatrix *a, const char *a_name, const CuMatrix *b,
                                  const char *b_name);

/* Float or double, with the output's type and device, and not overlapping it. */
INTERNAL CuStatus check_separate_input(const CuMatrix *input, const char *name,
                                       const CuMatrix *output, const char *output_name);

#endif
