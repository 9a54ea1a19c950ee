#include "cumatrix/blas/routines.h"
#include "base/backend.h"
#include "cumatrix/blas/openblas_instance.h"
#include "cumatrix/blas/thin.h"
#include "cumatrix/elementwise/map.h"

DECLARE_UNIT_TABLES(ThinKernels, thin_kernels)
static const ThinKernels *const thin_kernels[][2] = {
    UNIT_PAIR(BACKEND_SCALAR, scalar, thin_kernels) EACH_SIMD_BACKEND(UNIT_PAIR, thin_kernels)};

CuStatus blas_enter(int device, const BlasRoutines **routines) {
  *routines = &openblas_routines;
#if HAVE_CUDA
  if (device != CUMATRIX_HOST)
    *routines = &cublas_routines;
#endif
  Backend backend;
  TRY(backend_enter(device, &backend));
  return device == CUMATRIX_HOST ? load_openblas() : CUMATRIX_OK;
}

const ThinKernels *thin_kernels_for(CuType type) {
  Backend host = BACKEND_SCALAR;
  (void)backend_enter(CUMATRIX_HOST, &host);
  return thin_kernels[host][type == CUMATRIX_DOUBLE];
}

static BlasOperand operand_part(const BlasOperand *x, Span rows, Span cols) {
  Span stored_rows = x->transposed ? cols : rows, stored_cols = x->transposed ? rows : cols;
  return (BlasOperand){block_of(&x->stored, stored_rows, stored_cols), x->transposed};
}

Product product_part(const Product *whole, Span rows, Span cols, Span inner) {
  Product part = *whole;
  part.c = block_of(&whole->c, rows, cols);
  part.a = operand_part(&whole->a, rows, inner);
  part.b = operand_part(&whole->b, inner, cols);
  part.beta = inner.begin == 0 ? whole->beta : 1;
  return part;
}

typedef enum Axis { AXIS_ROWS, AXIS_COLS, AXIS_INNER, AXIS_COUNT } Axis;

/* Halves the stored rows until one is left, which needs no stride, and then its columns. */
static Axis axis_to_halve(const BlasOperand *x, Axis rows, Axis cols) {
  return (x->stored.rows > 1) == x->transposed ? cols : rows;
}

bool halve_product(const Product *p, bool (*fits)(const CuMatrix *), Product halves[2]) {
  Axis axis;
  if (!fits(&p->c))
    axis = axis_to_halve(&(BlasOperand){p->c, false}, AXIS_ROWS, AXIS_COLS);
  else if (!fits(&p->a.stored))
    axis = axis_to_halve(&p->a, AXIS_ROWS, AXIS_INNER);
  else if (!fits(&p->b.stored))
    axis = axis_to_halve(&p->b, AXIS_INNER, AXIS_COLS);
  else
    return false;
  Span spans[AXIS_COUNT] = {{0, p->c.rows}, {0, p->c.cols}, {0, cols_of(&p->a)}};
  int64_t length = spans[axis].end;
  for (int half = 0; half < 2; half++) {
    spans[axis] = (Span){length * half / 2, length * (half + 1) / 2};
    halves[half] = product_part(p, spans[AXIS_ROWS], spans[AXIS_COLS], spans[AXIS_INNER]);
  }
  return true;
}

CuStatus read_potrf_info(int info, int64_t order, int64_t *good_rows) {
  if (info < 0)
    return FAIL(CUMATRIX_UNSUPPORTED, "the library's POTRF refused its argument %d", -info);
  *good_rows = info ? info - 1 : order;
  return CUMATRIX_OK;
}

/* Not cu_scale: on a worker thread, the profile would record that as a call by the user. */
CuStatus scale_by_beta(const Product *product) {
  const CuMatrix *c = &product->c;
  if (product->beta == 0)
    return MAP(FORMULA_set, .dst = INPUT(c), .alpha = 0);
  return MAP(FORMULA_scale, .dst = INPUT(c), .in = {INPUT(c)}, .alpha = product->beta);
}

static CuVector only_vector_of(const CuMatrix *m) {
  return m->rows == 1 ? cu_matrix_row(m, 0) : cu_matrix_col(m, 0);
}

bool as_vector_product(const Product *product, VectorProduct *found) {
  bool is_column = product->c.cols == 1;
  if (!is_column && product->c.rows != 1)
    return false;
  found->a = is_column ? product->a : (BlasOperand){product->b.stored, !product->b.transposed};
  found->x = only_vector_of(is_column ? &product->b.stored : &product->a.stored);
  found->y = only_vector_of(&product->c);
  /* GEMV holds its offset into a strided vector in an int. */
  return larger(found->x.dim * found->x.stride, found->y.dim * found->y.stride) <= BLAS_LIMIT;
}

bool as_vector_solve(const Solve *solve, VectorSolve *found) {
  if (element_count(&solve->b) != solve->lower.stored.rows)
    return false;
  *found = (VectorSolve){{solve->lower.stored, solve->on_left == solve->lower.transposed},
                         only_vector_of(&solve->b)};
  return found->x.dim * larger(found->x.stride, solve->lower.stored.stride) <= BLAS_LIMIT;
}
