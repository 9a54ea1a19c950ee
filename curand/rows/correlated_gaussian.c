/* Draws a block of standard Gaussians at a time, and multiplies it into x. */
#include "base/integers.h"
#include "cumatrix/view.h"
#include "curand/generator.h"
#include <cumatrix/blas.h>
#include <cumatrix/elementwise.h>
#include <cumatrix/rand_correlated.h>

enum {
  BLOCK_ELEMENTS_PER_THREAD = 1 << 16, /* stays in the cache */
  BLOCK_ELEMENTS_ON_GPU = 1 << 23,     /* amortises the launches */
  FEWEST_BLOCK_ROWS = 256              /* enough to reuse each part of the factor that is loaded */
};

static int64_t block_rows(const CuMatrix *x, const CuMatrix *factor) {
  int64_t elements = x->device == CUMATRIX_HOST
                         ? (int64_t)BLOCK_ELEMENTS_PER_THREAD * cu_cpu_threads()
                         : BLOCK_ELEMENTS_ON_GPU;
  int64_t fewest = smaller(FEWEST_BLOCK_ROWS, factor->rows);
  return smaller(x->rows, larger(fewest, elements / larger(factor->rows, factor->cols)));
}

static CuStatus fill_by_blocks(CuRand *rng, const CuMatrix *x, const CuVector *mean,
                               const CuMatrix *factor) {
  __attribute__((cleanup(cu_matrix_free))) CuMatrix block = {0};
  TRY(cu_matrix_init_on(&block, block_rows(x, factor), factor->cols, x->type,
                        CUMATRIX_UNDEFINED | CUMATRIX_PACKED, x->device));
  for (int64_t top = 0; top < x->rows; top += block.rows) {
    int64_t rows = smaller(block.rows, x->rows - top);
    CuMatrix part = cu_matrix_range(x, top, rows, 0, x->cols);
    CuMatrix z = cu_matrix_range(&block, 0, rows, 0, block.cols);
    TRY(cu_rand_gaussian(rng, &z, 0, 1));
    TRY(cu_add_mat_mat(&part, 1, &z, CUMATRIX_NO_TRANS, factor, CUMATRIX_TRANS, 0));
    if (mean)
      TRY(cu_add_vec_to_rows(&part, 1, CUMATRIX_ANY(mean), 1));
  }
  return CUMATRIX_OK;
}

CuStatus cu_rand_correlated_gaussian(CuRand *rng, const CuMatrix *x, const CuVector *mean,
                                     const CuMatrix *factor) {
  PUBLIC_CALL();
  REQUIRE_POINTER(rng);
  TRY(check_separate_input(factor, "factor", x, "x"));
  REQUIRE(factor->rows == x->cols, "factor has %" PRId64 " rows but x has %" PRId64 " columns",
          factor->rows, x->cols);
  if (mean) {
    TRY(check_separate_input(CUMATRIX_ANY(mean), "mean", x, "x"));
    REQUIRE(mean->dim == x->cols, "mean has %" PRId64 " elements but x has %" PRId64 " columns",
            mean->dim, x->cols);
  }
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  TRY(check_generator(rng, x->device));
  CuRand advanced = *rng;
  TRY(fill_by_blocks(&advanced, x, mean, factor));
  *rng = advanced;
  return CUMATRIX_OK;
}
