#include "tests/support/graph.h"
#include "tools/examples/probit_regression.h"

enum { OUTCOMES = 1001, FEATURES = 7, SWEEPS = 5 };

static void assert_same_values(const CuVector *a, const CuVector *b) {
  CuMatrix first = cu_vector_as_matrix(a), second = cu_vector_as_matrix(b);
  assert_memory_equal(values_of(&first), values_of(&second), (size_t)a->dim * sizeof(double));
}

static void replayed_sweeps_equal_direct_ones(void **state) {
  (void)state;
  start_graph_case();
  CuRand plain = cu_rand_seed(1), on_gpu;
  CuMatrix x = new_matrix(OUTCOMES, FEATURES, CUMATRIX_FLOAT);
  CuVector y = new_vector(OUTCOMES, CUMATRIX_FLOAT);
  assert_ok(cu_rand_gaussian(&plain, &x, 0, 1));
  assert_ok(cu_rand_bernoulli(&plain, &y, 0.3));
  assert_ok(cu_rand_init_on(&on_gpu, &plain, test_device()));
  Probit direct = probit_start(&x, &y), replayed = probit_start(&x, &y);

  for (int i = 0; i < SWEEPS; i++)
    probit_sweep(&plain, &direct);
  begin_capture();
  probit_sweep(&on_gpu, &replayed);
  replay_capture(SWEEPS);

  assert_same_values(&direct.latent, &replayed.latent);
  assert_same_values(&direct.gamma, &replayed.gamma);
  probit_free(&direct);
  probit_free(&replayed);
  cu_rand_free(&on_gpu);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(replayed_sweeps_equal_direct_ones)};
  return RUN_ON_BACKENDS(cases);
}
