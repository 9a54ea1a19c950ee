/* Replays of captured calls give the bits of direct ones. */
#include "tests/decompositions/inputs.h"
#include "tests/support/graph.h"
#include "tools/examples/randomized_svd.h"

enum { REPLAYS = 3 };

static void replays_of_the_randomized_svd_equal_direct_calls(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix a = random_operand(5000, 200, CUMATRIX_FLOAT).view;
  RandomizedSvd svd = new_randomized_svd(&a);
  CuRand plain = cu_rand_seed(1), on_gpu;
  power_iteration(&svd, &a); /* opens cuBLAS */
  assert_ok(cu_rand_init_on(&on_gpu, &plain, a.device));
  begin_capture();
  sketch(&on_gpu, &svd, &a);
  power_iteration(&svd, &a);
  cudaGraphExec_t replay = end_capture();
  for (int k = 0; k < REPLAYS; k++) {
    sketch(&plain, &svd, &a);
    power_iteration(&svd, &a);
    const double *expected = values_of(&svd.basis);
    assert_ok(cu_set(&svd.basis, NAN));
    assert_cuda(cudaGraphLaunch(replay, NULL));
    assert_unchanged(&svd.basis, expected);
  }
  assert_orthonormal(&svd.basis, CUMATRIX_TRANS);
  assert_cuda(cudaGraphExecDestroy(replay));
  cu_rand_free(&on_gpu);
  free_randomized_svd(&svd);
}

/* Captures `step` on one input, and replays it on others. */
static void compare_replays(void (*step)(const CuMatrix *out, const CuMatrix *in), int64_t rows,
                            int64_t cols, CuType type) {
  CuMatrix in = random_operand(rows, cols, type).view, out = new_matrix(rows, cols, type);
  step(&out, &in);
  begin_capture();
  step(&out, &in);
  cudaGraphExec_t replay = end_capture();
  for (int k = 0; k < REPLAYS; k++) {
    CuMatrix fresh = random_operand(rows, cols, type).view;
    assert_ok(cu_copy(&in, &fresh));
    assert_cuda(cudaGraphLaunch(replay, NULL));
    const double *replayed = values_of(&out);
    step(&out, &in);
    assert_true(isfinite(replayed[0]));
    assert_unchanged(&out, replayed);
  }
  assert_cuda(cudaGraphExecDestroy(replay));
}

static void orthonormalise(const CuMatrix *out, const CuMatrix *in) {
  assert_ok(cu_qr_async(out, NULL, in));
}

static void qr_by_cusolver_is_captured(void **state) {
  (void)state;
  start_graph_case();
  EACH_REAL_TYPE (type) {
    compare_replays(orthonormalise, 2000, 140, type);
    compare_replays(orthonormalise, 600, 600, type);
  }
}

static void whiten_squares(const CuMatrix *out, const CuMatrix *in) {
  int64_t count = in->rows / in->cols;
  CuMatrix factors;
  assert_ok(cu_matrix_init(&factors, in->rows, in->cols, in->type, CUMATRIX_PACKED));
  assert_ok(
      cu_add_mat_mat_batched(&factors, 1, in, CUMATRIX_NO_TRANS, in, CUMATRIX_TRANS, 0, count));
  assert_ok(cu_cholesky_batched(&factors, count));
  assert_ok(cu_copy(out, in));
  assert_ok(cu_triangular_solve_batched(out, CUMATRIX_LEFT, &factors, CUMATRIX_NO_TRANS, count));
  assert_ok(cu_set_zero_above_diag(out, 2));
  cu_matrix_free(&factors);
}

static void batches_and_masks_are_captured(void **state) {
  (void)state;
  start_graph_case();
  compare_replays(whiten_squares, 256, 8, CUMATRIX_DOUBLE);
  compare_replays(whiten_squares, 700, 70, CUMATRIX_DOUBLE);
}

static void calls_that_wait_refuse_a_capture(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix a = matrix_of(2, 2, CUMATRIX_FLOAT, (double[]){2, 1, 1, 2});
  begin_capture();
  assert_fails(cu_qr(&a, NULL, &a), CUMATRIX_UNSUPPORTED, "must wait");
  assert_fails(cu_sym_eig(NULL, &a, &a), CUMATRIX_UNSUPPORTED, "must wait");
  assert_fails(cu_svd(NULL, &a, NULL, &a), CUMATRIX_UNSUPPORTED, "must wait");
  assert_fails(cu_sym_invert_pos_def(&a), CUMATRIX_UNSUPPORTED, "must wait");
  replay_capture(1);
  assert_unchanged(&a, (double[]){2, 1, 1, 2});
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(replays_of_the_randomized_svd_equal_direct_calls),
      cmocka_unit_test(batches_and_masks_are_captured),
      cmocka_unit_test(calls_that_wait_refuse_a_capture),
      cmocka_unit_test(qr_by_cusolver_is_captured)};
  return RUN_ON_BACKENDS(cases);
}
