/* Every product is one c = alpha * a b + beta * c, with a vector as a matrix of one column. */
#include "cumatrix/blas/checks.h"
#include "cumatrix/elementwise/map.h"
#include <cumatrix/triangles.h>

static _Thread_local bool tf32_allowed;

void cu_allow_tf32(bool allow) {
  tf32_allowed = allow;
}

/* Rounds the factors, so that one which is 0 as a float is treated as 0. */
static Product as_blas_sees(Product p) {
  p.alpha = rounded_to(p.c.type, p.alpha);
  p.beta = rounded_to(p.c.type, p.beta);
  p.allow_tf32 = tf32_allowed;
  return p;
}

static CuStatus multiply(Product p, bool symmetric) {
  if (element_count(&p.c) == 0)
    return CUMATRIX_OK;
  const BlasRoutines *blas;
  TRY(blas_enter(p.c.device, &blas));
  p = as_blas_sees(p);
  if (p.alpha == 0 || cols_of(&p.a) == 0)
    TRY(scale_by_beta(&p));
  else
    TRY(symmetric ? blas->multiply_lower(&p) : blas->multiply(&p));
  return symmetric ? cu_copy_lower_to_upper(&p.c) : CUMATRIX_OK;
}

CuStatus check_product_shapes(const Product *p, const char *c, const char *a, const char *b) {
  REQUIRE(cols_of(&p->a) == rows_of(&p->b),
          "%s is %" PRId64 " x %" PRId64 " and %s is %" PRId64 " x %" PRId64
          "; their inner sizes must match",
          a, rows_of(&p->a), cols_of(&p->a), b, rows_of(&p->b), cols_of(&p->b));
  REQUIRE(p->c.rows == rows_of(&p->a) && p->c.cols == cols_of(&p->b),
          "%s is %" PRId64 " x %" PRId64 ", but the product %s %s is %" PRId64 " x %" PRId64, c,
          p->c.rows, p->c.cols, a, b, rows_of(&p->a), cols_of(&p->b));
  return CUMATRIX_OK;
}

CuStatus make_product(const CuMatrix *c, double alpha, const CuMatrix *a, CuTranspose trans_a,
                      const CuMatrix *b, CuTranspose trans_b, double beta, Product *product) {
  TRY(check_separate_input(a, "a", c, "c"));
  TRY(check_separate_input(b, "b", c, "c"));
  TRY(check_transpose(trans_a, "trans_a"));
  TRY(check_transpose(trans_b, "trans_b"));
  *product = as_blas_sees(
      (Product){.c = *c, .a = {*a, trans_a}, .b = {*b, trans_b}, .alpha = alpha, .beta = beta});
  return CUMATRIX_OK;
}

CuStatus cu_add_mat_mat(const CuMatrix *c, double alpha, const CuMatrix *a, CuTranspose trans_a,
                        const CuMatrix *b, CuTranspose trans_b, double beta) {
  PUBLIC_CALL();
  Product product;
  TRY(make_product(c, alpha, a, trans_a, b, trans_b, beta, &product));
  TRY(check_product_shapes(&product, "c", "op(a)", "op(b)"));
  return multiply(product, false);
}

CuStatus cu_add_mat_vec(const CuVector *y, double alpha, const CuMatrix *a, CuTranspose trans_a,
                        const CuVector *x, double beta) {
  PUBLIC_CALL();
  Product product = {.alpha = alpha, .beta = beta};
  TRY(check_vector(y, "y", &product.c));
  TRY(check_vector(x, "x", &product.b.stored));
  TRY(check_separate_input(a, "a", &product.c, "y"));
  TRY(check_separate_input(&product.b.stored, "x", &product.c, "y"));
  TRY(check_transpose(trans_a, "trans_a"));
  product.a = (BlasOperand){*a, trans_a};
  TRY(check_product_shapes(&product, "y", "op(a)", "x"));
  return multiply(product, false);
}

CuStatus cu_add_vec_vec(const CuMatrix *c, double alpha, const CuVector *x, const CuVector *y) {
  PUBLIC_CALL();
  Product product = {.b.transposed = true};
  TRY(check_vector(x, "x", &product.a.stored));
  TRY(check_vector(y, "y", &product.b.stored));
  TRY(check_separate_input(&product.a.stored, "x", c, "c"));
  TRY(check_separate_input(&product.b.stored, "y", c, "c"));
  product.c = *c;
  TRY(check_product_shapes(&product, "c", "x", "y^T"));
  if (rounded_to(c->type, alpha) == 0)
    return CUMATRIX_OK; /* as in BLAS, even where x or y holds NaN */
  return MAP(FORMULA_blend_product, .dst = INPUT(c),
             .in = {{&product.a.stored, "x", ON_EACH_COLUMN},
                    {&product.b.stored, "y", ON_EACH_ROW},
                    INPUT(c)},
             .alpha = alpha, .beta = 1);
}

CuStatus cu_sym_add_mat2(const CuMatrix *c, double alpha, const CuMatrix *a, CuTranspose trans_a,
                         double beta) {
  PUBLIC_CALL();
  TRY(check_separate_input(a, "a", c, "c"));
  TRY(check_transpose(trans_a, "trans_a"));
  Product product = {
      .c = *c, .a = {*a, trans_a}, .b = {*a, !trans_a}, .alpha = alpha, .beta = beta};
  TRY(check_product_shapes(&product, "c", "op(a)", "op(a)^T"));
  return multiply(product, true);
}
