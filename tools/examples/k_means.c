/* Draws points around known centres, and finds those again from poor guesses. */
#include "k_means.h"
#include <math.h>

enum { POINTS = 100000, DIMENSIONS = 16, CLUSTERS = 20, STEPS = 10 };

int main(void) {
  CuRand rng = cu_rand_seed(1);
  CuMatrix truth, guesses, points;
  CuVector clusters;
  check(cu_matrix_init(&truth, CLUSTERS, DIMENSIONS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_matrix_init(&guesses, CLUSTERS, DIMENSIONS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_matrix_init(&points, POINTS, DIMENSIONS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&clusters, POINTS, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  check(cu_rand_gaussian(&rng, &truth, 0, 3));
  check(cu_rand_integers(&rng, &clusters, 0, CLUSTERS));
  check(cu_rand_gaussian(&rng, &points, 0, 1));
  check(cu_add_rows(&points, 1, &truth, &clusters));
  check(cu_copy(&guesses, &truth));
  check(cu_rand_add_gauss_noise(&rng, &guesses, 2));

  KMeans k = k_means_start(&points, &guesses);
  for (int step = 0; step < STEPS; step++)
    k_means_step(&k);

  double worst, bad_count, standard_error = sqrt((double)CLUSTERS / POINTS);
  check(cu_add_mat(&truth, -1, &k.centres, CUMATRIX_NO_TRANS));
  check(cu_norm(&truth, INFINITY, &worst));
  check(cu_vector_get(&k.bad_count, 0, &bad_count));
  k_means_free(&k);
  cu_matrix_free(&truth);
  cu_matrix_free(&guesses);
  cu_matrix_free(&points);
  cu_vector_free(&clusters);

  printf("The worst coordinate is %.3f from the truth; a mean's standard error is %.3f\n", worst,
         standard_error);
  return bad_count == 0 && worst < 4.5 * standard_error ? EXIT_SUCCESS : EXIT_FAILURE;
}
