/* Finds the leading singular values of matrices that were built from known ones. The second has a
   lower rank than is asked for, and the third is zero. */
#include "randomized_svd.h"

enum { ROWS = 4000, COLS = 1000 };

static bool recovers(CuRand *rng, const CuMatrix *a, int rank) {
  RandomizedSvd svd = new_randomized_svd(a);
  build_test_matrix(rng, a, rank);
  randomized_svd(rng, &svd, a);

  double worst = worst_error(&svd.s, rank), least_residual = 0, residual;
  /* No matrix of that rank is nearer to a than its truncated SVD. */
  for (int i = RANK; i < rank; i++)
    least_residual = hypot(least_residual, singular_value(i, rank));
  CuVector s = cu_vector_range(&svd.s, 0, RANK);
  CuMatrix vt = cu_matrix_range(&svd.vt, 0, RANK, 0, COLS);
  check(cu_mul_rows_vec(&vt, &s));
  check(cu_add_mat_mat(a, -1, &svd.u, CUMATRIX_NO_TRANS, &vt, CUMATRIX_NO_TRANS, 1));
  check(cu_frobenius_norm(a, &residual));
  free_randomized_svd(&svd);

  printf("rank %3d: singular values within %.1e; residual %.6f, least possible %.6f\n", rank, worst,
         residual, least_residual);
  return worst < 1e-5 && fabs(residual - least_residual) < 2e-5;
}

int main(void) {
  CuRand rng = cu_rand_seed(1);
  CuMatrix a;
  check(cu_matrix_init(&a, ROWS, COLS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  bool right = recovers(&rng, &a, 200) && recovers(&rng, &a, 7) && recovers(&rng, &a, 0);
  cu_matrix_free(&a);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
