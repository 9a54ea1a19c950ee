#include "tests/support/graph.h"
#include "tools/examples/particle_filter.h"

enum { PARTICLES = 100003 };

static void replayed_steps_equal_direct_ones(void **state) {
  (void)state;
  start_graph_case();
  const double observations[] = {0.3, -1, 0.2, 1.5, 1.1};
  CuRand plain = cu_rand_seed(1), on_gpu;
  assert_ok(cu_rand_init_on(&on_gpu, &plain, test_device()));
  Filter direct = filter_start(&plain, PARTICLES), replayed = filter_start(&on_gpu, PARTICLES);
  CuVector y = new_vector(1, CUMATRIX_FLOAT);
  Kalman exact = {0, 1};

  begin_capture();
  filter_step(&on_gpu, &replayed, &y);
  cudaGraphExec_t step = end_capture();
  for (int i = 0; i < COUNT_OF(observations); i++) {
    assert_ok(cu_set(&y, observations[i]));
    filter_step(&plain, &direct, &y);
    assert_cuda(cudaGraphLaunch(step, NULL));
    exact = kalman_step(exact, observations[i]);
  }

  double mean;
  assert_ok(cu_vector_get(&replayed.estimate, 0, &mean));
  assert_near(mean, exact.mean, 0.02);
  CuMatrix expected = cu_vector_as_matrix(&direct.particles);
  CuMatrix found = cu_vector_as_matrix(&replayed.particles);
  assert_same_matrices(&found, &expected);
  assert_cuda(cudaGraphExecDestroy(step));
  filter_free(&direct);
  filter_free(&replayed);
  cu_rand_free(&on_gpu);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(replayed_steps_equal_direct_ones)};
  return RUN_ON_BACKENDS(cases);
}
