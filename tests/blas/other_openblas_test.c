/* Other builds of OpenBLAS. CTest puts fake_openblas.c first on the library path. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS
#include "tests/base/child.h"
#include "tests/blas/ones.h"
#include "tests/support/harness.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { THREADS = 4 };

static Ones ones[THREADS];

static bool pose_as(const char *kind) {
  return setenv("OPENBLAS_FAKE", kind, 1) == 0 && cu_cpu_set_threads(THREADS) == CUMATRIX_OK;
}

static bool is_unsupported(CuStatus status, const char *words) {
  return status == CUMATRIX_UNSUPPORTED && strstr(cu_last_error(), words);
}

/* More often than a process has link-map namespaces. */
static bool build_for_64_bit_integers_is_refused_each_time(void) {
  bool refused = pose_as("64-bit");
  for (int i = 0; i < 40; i++)
    refused &= is_unsupported(multiply_ones(ones), "64-bit integers") && product_is(ones, -1);
  return refused;
}

static bool negative_info_is_not_blamed_on_the_matrix(void) {
  double value = 4;
  CuMatrix a = cu_matrix_wrap(&value, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  return pose_as("threaded") && is_unsupported(cu_cholesky(&a), "argument 4") && value == 4;
}

static bool failure_to_converge_is_reported_and_changes_nothing(void) {
  double value = 4, result = 7;
  CuMatrix a = cu_matrix_wrap(&value, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuVector values = cu_vector_wrap(&result, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  return pose_as("threaded") && is_unsupported(cu_sym_eig(&values, &a, &a), "did not converge") &&
         is_unsupported(cu_svd(&values, &a, NULL, &a), "did not converge") && value == 4 &&
         result == 7;
}

/* far_rows_large_test has every routine, but can fail only on some processors. */
static bool offsets_fit_an_int(void) {
  enum { SIDE = 16, STRIDE = 150000000 };
  void *memory = mmap(NULL, sizeof(double) * SIDE * STRIDE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CuMatrix c = cu_matrix_wrap(memory, SIDE, SIDE, STRIDE, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix square = cu_matrix_wrap(ones->a, SIDE, SIDE, SIDE, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  double last = 0;
  return memory != MAP_FAILED && pose_as("threaded") &&
         !cu_add_mat_mat(&c, 1, &square, CUMATRIX_TRANS, &square, CUMATRIX_NO_TRANS, 0) &&
         !cu_matrix_get(&c, SIDE - 1, SIDE - 1, &last) && last == 1;
}

static void *multiply(void *matrices) {
  (void)multiply_ones(matrices);
  return NULL;
}

static bool serial_build_has_one_caller_at_a_time(void) {
  pthread_t threads[THREADS];
  bool alone = pose_as("serial");
  for (int i = 0; i < THREADS; i++)
    alone &= pthread_create(&threads[i], NULL, multiply, &ones[i]) == 0;
  for (int i = 0; alone && i < THREADS; i++)
    alone = pthread_join(threads[i], NULL) == 0 && product_is(&ones[i], 1);
  return alone;
}

static bool threaded_build_sees_one_thread_and_leaves_the_programs_keys(void) {
  pthread_key_t key;
  return pose_as("threaded") && !setenv("OPENBLAS_NUM_THREADS", "8", 1) &&
         !pthread_key_create(&key, NULL) && !pthread_setspecific(key, ones) &&
         !multiply_ones(ones) && product_is(ones, 1) && pthread_getspecific(key) == ones;
}

int main(void) {
  const struct CMUnitTest cases[] = {
      IN_CHILD(build_for_64_bit_integers_is_refused_each_time),
      IN_CHILD(negative_info_is_not_blamed_on_the_matrix),
      IN_CHILD(offsets_fit_an_int),
      IN_CHILD(failure_to_converge_is_reported_and_changes_nothing),
      IN_CHILD(serial_build_has_one_caller_at_a_time),
      IN_CHILD(threaded_build_sees_one_thread_and_leaves_the_programs_keys)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
