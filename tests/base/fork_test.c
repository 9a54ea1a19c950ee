/* A forked child, after the parent has used threads and the GPU. */
#include "tests/base/child.h"
#include "tests/base/workload.h"
#include "tests/support/harness.h"
#include <string.h>

static double parents_result;
static CuMatrix parents_matrix;

static bool repeats_the_result(void) {
  return run_workload(0, CUMATRIX_HOST) == parents_result;
}

static void host_work_finishes_in_a_child(void **state) {
  (void)state;
  skip_on_slow_backends();
  assert_ok(cu_cpu_set_threads(4));
  parents_result = run_workload(0, CUMATRIX_HOST);
  assert_true(holds_in_child(repeats_the_result));
  assert_true(repeats_the_result());
}

static bool blames_the_fork(CuStatus status) {
  return status == CUMATRIX_NO_GPU && strstr(cu_last_error(), "forked");
}

static bool is_refused_the_gpu(void) {
  CuMatrix m;
  bool refused = blames_the_fork(cu_set(&parents_matrix, 1)) &&
                 blames_the_fork(cu_matrix_init(&m, 2, 2, CUMATRIX_FLOAT, 0)) &&
                 blames_the_fork(cu_device_select("yes"));
  cu_matrix_free(&parents_matrix);
  return refused && cu_device_select("optional") == CUMATRIX_OK &&
         strstr(cu_device_why_host(), "forked");
}

static void gpu_work_is_refused_in_a_child(void **state) {
  (void)state;
  skip_unless_gpu();
  assert_ok(cu_matrix_init(&parents_matrix, 2, 2, CUMATRIX_FLOAT, 0));
  assert_ok(cu_set(&parents_matrix, 5));
  assert_true(holds_in_child(is_refused_the_gpu));
  assert_near(values_of(&parents_matrix)[3], 5, 0);
  cu_matrix_free(&parents_matrix);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(host_work_finishes_in_a_child),
      cmocka_unit_test(gpu_work_is_refused_in_a_child),
  };
  return RUN_ON_BACKENDS(cases);
}
