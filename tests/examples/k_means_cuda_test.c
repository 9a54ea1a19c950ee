#include "tests/support/graph.h"
#include "tools/examples/k_means.h"

enum { REPLAYS = 3 };

static void replayed_steps_equal_direct_ones(void **state) {
  (void)state;
  start_graph_case();
  CuRand rng = cu_rand_seed(1);
  CuMatrix points = new_matrix(20000, 9, CUMATRIX_FLOAT),
           first = cu_matrix_range(&points, 0, 11, 0, 9);
  assert_ok(cu_rand_gaussian(&rng, &points, 0, 1));
  KMeans direct = k_means_start(&points, &first), replayed = k_means_start(&points, &first);
  for (int k = 0; k < REPLAYS; k++)
    k_means_step(&direct);
  begin_capture();
  k_means_step(&replayed);
  replay_capture(REPLAYS);
  assert_same_matrices(&direct.centres, &replayed.centres);
  assert_memory_not_equal(values_of(&direct.centres), values_of(&first), sizeof(double[9]));
  k_means_free(&direct);
  k_means_free(&replayed);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(replayed_steps_equal_direct_ones)};
  return RUN_ON_BACKENDS(cases);
}
