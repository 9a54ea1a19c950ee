/* Valid as C, C++ and CUDA. It passes both a matrix and a vector to one operation. */
#include <cumatrix/cumatrix.h>
#include <stdio.h>

int main(void) {
  int32_t words[2] = {0, 0};
  CuMatrix m;
  CuVector host = cu_vector_wrap(words, 2, 1, CUMATRIX_INT32, CUMATRIX_HOST);
  CuRand rng = cu_rand_seed(0);
  if (cu_matrix_init(&m, 1, 2, CUMATRIX_INT32, CUMATRIX_UNDEFINED) || cu_rand_bits(&rng, &m) ||
      cu_copy(&host, &m)) {
    fprintf(stderr, "%s\n", cu_last_error());
    return 1;
  }
  cu_matrix_free(&m);
  if (cu_rand_bits(&rng, NULL) != CUMATRIX_BAD_ARGUMENT)
    return 1;
  /* A factorisation finds the shim and OpenBLAS from wherever the library lies. */
  double nine = 9;
  m = cu_matrix_wrap(&nine, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  if (cu_cholesky(&m) || nine != 3) {
    fprintf(stderr, "%s\n", cu_last_error());
    return 1;
  }
  /* The published answer of Philox4x32-10 for a key and counter of 0. */
  return (uint32_t)words[0] != 0x6627e8d5 || (uint32_t)words[1] != 0xe169c58d;
}
