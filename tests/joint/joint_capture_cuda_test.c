#include "tests/support/harness.h"
#include <cuda_runtime_api.h>

static void a_captured_draw_is_refused_and_queues_nothing(void **state) {
  (void)state;
  skip_unless_gpu();
  CuRand rng = cu_rand_seed(1);
  CuMatrix x = new_matrix(2, 300, CUMATRIX_FLOAT), columns = new_matrix(2, 1, CUMATRIX_INT32);
  CuVector alpha = cu_matrix_row(&x, 0);
  cudaStream_t stream;
  cudaGraph_t graph;
  size_t nodes;
  assert_int_equal(cudaStreamCreate(&stream), cudaSuccess);
  cu_device_set_stream(stream);
  assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  assert_fails(cu_rand_dirichlet(&rng, &x, &alpha), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_dirichlet_each(&rng, &x, &x), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_categorical(&rng, &columns, &x), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_permutation(&rng, &x), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_permuted(&rng, &x), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_multinomial(&rng, &x, 3, &alpha), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_weighted_sample(&rng, &columns, &alpha), CUMATRIX_UNSUPPORTED, "repeat");
  assert_fails(cu_rand_sample(&rng, &columns, 100), CUMATRIX_UNSUPPORTED, "depends on its values");
  assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  assert_int_equal(cudaGraphGetNodes(graph, NULL, &nodes), cudaSuccess);
  assert_int_equal(nodes, 0);
  assert_int_equal(rng.position, 0);
  cu_device_set_stream(NULL);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(a_captured_draw_is_refused_and_queues_nothing)};
  return RUN_ON_BACKENDS(cases);
}
