/* The symmetric eigenproblem and the singular value decomposition. */
#include "cumatrix/decompositions/routines.h"
#include "cumatrix/decompositions/signs.h"
#include "cumatrix/decompositions/steps.h"
#include "cumatrix/storage.h"
#include <cumatrix/blas.h>
#include <cumatrix/copy.h>
#include <cumatrix/decompositions.h>
#include <cumatrix/elementwise.h>
#include <cumatrix/triangles.h>
#include <float.h>

enum {
  MOST_ORDER = 23000, /* LAPACK counts its workspace, 4 n^2 elements and more, in an int */
  /* Up to these orders, LAPACK on one core beats cuSOLVER, copies included. */
  MOST_HOST_EIGEN = 96,
  MOST_HOST_FLOAT_SVD = 128,
  MOST_HOST_DOUBLE_SVD = 256
};

static CuStatus check_order(const CuMatrix *a) {
  if (smaller(a->rows, a->cols) <= MOST_ORDER)
    return CUMATRIX_OK;
  return FAIL(CUMATRIX_UNSUPPORTED,
              "a is %" PRId64 " x %" PRId64 "; this call takes a shorter side of up to %d", a->rows,
              a->cols, MOST_ORDER);
}

static const Spectral *routines_for(const CuMatrix *a) {
#if HAVE_CUDA
  if (a->device != CUMATRIX_HOST)
    return &cusolver_spectral;
#endif
  (void)a;
  return &lapack_spectral;
}

static CuStatus check_converged(int info) {
  if (info < 0)
    return FAIL(CUMATRIX_UNSUPPORTED, "the library's solver refused its argument %d", -info);
  if (info > 0)
    return FAIL(CUMATRIX_UNSUPPORTED, "the library's solver did not converge on a");
  return CUMATRIX_OK;
}

/* Moves a temporary, unless it is there already. */
static CuStatus move_to(int device, CuMatrix *m) {
  if (m->device == device)
    return CUMATRIX_OK;
  TEMPORARY(moved);
  TRY(bring_to_device(m, device, &moved));
  return cu_matrix_swap(m, &moved);
}

/* Gives a power of two that brings the largest element to where its square is far from overflow and
   underflow. It scales down no further than that, as small elements would be lost. */
static CuStatus choose_scale(const CuMatrix *a, double *scale) {
  bool is_double = a->type == CUMATRIX_DOUBLE;
  int exponent, most_exponent = is_double ? 400 : 30;
  int most_shift = -(is_double ? DBL_MIN_EXP : FLT_MIN_EXP);
  double largest;
  TRY(check_finite(a, &largest));
  (void)frexp(largest, &exponent);
  *scale = ldexp(1, (int)(exponent < 0 ? smaller(-exponent, most_shift)
                                       : smaller(most_exponent - exponent, 0)));
  return CUMATRIX_OK;
}

static CuStatus write_values(const CuMatrix *values, const CuMatrix *scaled, double scale) {
  if (!values)
    return CUMATRIX_OK;
  TRY(cu_scale(scaled, 1 / scale));
  TRY(cu_add(scaled, 0)); /* -0 becomes 0 */
  return cu_copy(values, scaled);
}

static CuStatus write_vectors(const CuMatrix *output, const CuMatrix *rows, const CuMatrix *signs,
                              CuTranspose trans) {
  if (!output)
    return CUMATRIX_OK;
  TRY(cu_mul_rows_vec(rows, signs));
  return cu_copy_from_mat(output, rows, trans);
}

static CuStatus eigen(const CuMatrix *values, const CuMatrix *vectors, const CuMatrix *a) {
  TEMPORARY(work);
  TEMPORARY(found);
  TEMPORARY(signs);
  double scale;
  int info = 0;
  TRY(allocate_like(&work, a->rows, a->rows, a));
  TRY(allocate_like(&signs, a->rows, 1, a));
  TRY(cu_copy(&work, a));
  TRY(move_to(a->rows <= MOST_HOST_EIGEN ? CUMATRIX_HOST : a->device, &work));
  TRY(cu_copy_lower_to_upper(&work));
  TRY(choose_scale(&work, &scale));
  TRY(cu_scale(&work, -scale)); /* the sign reverses the order of the eigenvalues */
  TRY(allocate_like(&found, a->rows, 1, &work));
  TRY(routines_for(&work)->eigen(&work, &found, vectors != NULL, &info));
  TRY(check_converged(info));
  TRY(move_to(a->device, &found));
  if (vectors) {
    TRY(move_to(a->device, &work));
    TRY(find_signs(&signs, &work));
  }
  TRY(write_values(values, &found, -scale));
  return write_vectors(vectors, &work, &signs, CUMATRIX_TRANS);
}

CuStatus cu_sym_eig(const CuVector *values, const CuMatrix *vectors, const CuMatrix *a) {
  PUBLIC_CALL();
  const CuMatrix *column = CUMATRIX_ANY(values);
  TRY(check_real_matrix(a, "a"));
  TRY(check_square(a, "a"));
  int64_t n = a->rows;
  TRY(check_results(a, (Result[]){{column, "values", n, 1}, {vectors, "vectors", n, n}}, 2));
  TRY(check_order(a));
  if (n == 0)
    return CUMATRIX_OK;
  TRY(check_may_wait(a->device));
  return eigen(column, vectors, a);
}

/* The SVD of a matrix that is not wide, with a singular vector in each row of `left` and `right`.
 */
typedef struct TallSvd {
  CuMatrix values, left, right;
} TallSvd;

static void free_tall_svd(TallSvd *svd) {
  cu_matrix_free(&svd->values);
  cu_matrix_free(&svd->left);
  cu_matrix_free(&svd->right);
}

/* For a float matrix A. In double, the eigenvalues of A^T A give the singular values to within
   float's rounding of the largest, and its eigenvectors V make the columns of A V as nearly
   orthogonal. QR then makes U of those, whatever their rank. It destroys `columns`. */
static CuStatus svd_from_gram(TallSvd *svd, const CuMatrix *columns, bool with_vectors) {
  TEMPORARY(a);
  TEMPORARY(v);
  TEMPORARY(av);
  TEMPORARY(squares);
  int64_t order = columns->rows;
  int info = 0;
  TRY(cu_matrix_init_on(&a, order, order, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED, columns->device));
  TRY(allocate_like(&v, order, order, &a));
  TRY(allocate_like(&squares, order, 1, &a));
  TRY(cu_copy(&a, columns));
  TRY(cu_sym_add_mat2(&v, -1, &a, CUMATRIX_NO_TRANS, 0)); /* the sign puts the largest first */
  TRY(routines_for(&v)->eigen(&v, &squares, with_vectors, &info));
  TRY(check_converged(info));
  TRY(cu_scale(&squares, -1));
  TRY(cu_apply_floor(&squares, 0));
  TRY(cu_apply_pow(&squares, 0.5));
  TRY(allocate_like(&svd->values, order, 1, columns));
  TRY(cu_copy(&svd->values, &squares));
  if (!with_vectors)
    return CUMATRIX_OK;
  TRY(allocate_like(&av, order, order, &a));
  TRY(allocate_like(&svd->left, order, order, columns));
  TRY(allocate_like(&svd->right, order, order, columns));
  TRY(cu_add_mat_mat(&av, 1, &v, CUMATRIX_NO_TRANS, &a, CUMATRIX_NO_TRANS, 0));
  TRY(cu_copy(columns, &av));
  TRY(qr_of_columns(&svd->left, &svd->right, columns)); /* R is not needed */
  return cu_copy(&svd->right, &v);
}

static CuStatus svd_of_square(TallSvd *svd, CuMatrix *columns, bool with_vectors) {
  TEMPORARY(vt);
  int64_t order = columns->rows, vectors = with_vectors ? order : 0;
  int device = columns->device, info = 0;
  if (device != CUMATRIX_HOST && columns->type == CUMATRIX_FLOAT && order > MOST_HOST_FLOAT_SVD)
    return svd_from_gram(svd, columns, with_vectors);
  TRY(allocate_like(&svd->right, vectors, order, columns));
  TRY(move_to(order <= MOST_HOST_DOUBLE_SVD ? CUMATRIX_HOST : device, columns));
  TRY(allocate_like(&svd->values, order, 1, columns));
  TRY(allocate_like(&svd->left, vectors, order, columns));
  TRY(allocate_like(&vt, order, vectors, columns));
  TRY(routines_for(columns)->svd(columns, &svd->values, &svd->left, &vt, &info));
  TRY(check_converged(info));
  TRY(move_to(device, &svd->values));
  TRY(move_to(device, &svd->left));
  return cu_copy_from_mat(&svd->right, &vt, CUMATRIX_TRANS);
}

/* From the SVD of R, where Q R is the matrix (Chan, 1982). It destroys `columns`. */
static CuStatus svd_of_tall(TallSvd *svd, CuMatrix *columns, bool with_left, bool with_right) {
  if (columns->rows == columns->cols)
    return svd_of_square(svd, columns, with_left || with_right);
  TEMPORARY(q);
  TEMPORARY(r);
  TRY(allocate_like(&q, with_left ? columns->rows : 0, columns->cols, columns));
  TRY(allocate_like(&r, columns->rows, columns->rows, columns));
  TRY(qr_of_columns(with_left ? &q : NULL, &r, columns));
  TRY(svd_of_square(svd, &r, with_left || with_right));
  if (!with_left)
    return CUMATRIX_OK;
  const BlasRoutines *blas;
  TRY(blas_enter(q.device, &blas));
  TRY(blas->multiply(
      &(Product){.c = *columns, .a = {svd->left, false}, .b = {q, false}, .alpha = 1}));
  return cu_matrix_swap(&svd->left, columns);
}

/* A wide matrix is the transpose of a tall one, whose left and right vectors it exchanges. */
static CuStatus svd(const CuMatrix *s, const CuMatrix *u, const CuMatrix *vt, const CuMatrix *a) {
  TEMPORARY(columns);
  TEMPORARY(signs);
  TallSvd tall __attribute__((cleanup(free_tall_svd))) = {0};
  bool wide = a->rows < a->cols, with_vectors = u || vt;
  const CuMatrix *u_rows = wide ? &tall.right : &tall.left;
  const CuMatrix *v_rows = wide ? &tall.left : &tall.right;
  double scale;
  TRY(choose_scale(a, &scale));
  TRY(allocate_like(&columns, smaller(a->rows, a->cols), larger(a->rows, a->cols), a));
  TRY(allocate_like(&signs, columns.rows, 1, a));
  TRY(cu_copy_from_mat(&columns, a, wide ? CUMATRIX_NO_TRANS : CUMATRIX_TRANS));
  if (scale != 1)
    TRY(cu_scale(&columns, scale));
  TRY(svd_of_tall(&tall, &columns, wide ? with_vectors : u != NULL, with_vectors));
  if (with_vectors)
    TRY(find_signs(&signs, v_rows));
  TRY(write_values(s, &tall.values, scale));
  TRY(write_vectors(u, u_rows, &signs, CUMATRIX_TRANS));
  return write_vectors(vt, v_rows, &signs, CUMATRIX_NO_TRANS);
}

CuStatus cu_svd(const CuVector *s, const CuMatrix *u, const CuMatrix *vt, const CuMatrix *a) {
  PUBLIC_CALL();
  const CuMatrix *column = CUMATRIX_ANY(s);
  TRY(check_real_matrix(a, "a"));
  int64_t m = a->rows, n = a->cols, k = smaller(m, n);
  TRY(check_results(a, (Result[]){{column, "s", k, 1}, {u, "u", m, k}, {vt, "vt", k, n}}, 3));
  TRY(check_order(a));
  if (k == 0)
    return CUMATRIX_OK;
  TRY(check_may_wait(a->device));
  return svd(column, u, vt, a);
}
