#include "tests/support/linear.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ORDER = 300, THREADS = 8 };

typedef struct Round {
  CuMatrix a, c;
  uint64_t seed;
  CuStatus status;
  double total;
} Round;

static Round new_round(uint64_t seed) {
  return (Round){.a = new_matrix(ORDER, ORDER, CUMATRIX_DOUBLE),
                 .c = new_matrix(ORDER, ORDER, CUMATRIX_DOUBLE),
                 .seed = seed};
}

/* Fill, GEMM, Cholesky and sum. It asserts nothing, so any thread or process can run it. */
static void *run_round(void *round) {
  Round *r = round;
  CuRand rng = cu_rand_seed(r->seed);
  CuVector diagonal = cu_matrix_diag(&r->c);
  r->status = cu_rand_gaussian(&rng, &r->a, 0, 1);
  if (r->status == CUMATRIX_OK)
    r->status = cu_add_mat_mat(&r->c, 1, &r->a, CUMATRIX_NO_TRANS, &r->a, CUMATRIX_TRANS, 0);
  if (r->status == CUMATRIX_OK)
    r->status = cu_add(&diagonal, ORDER);
  if (r->status == CUMATRIX_OK)
    r->status = cu_cholesky(&r->c);
  if (r->status == CUMATRIX_OK)
    r->status = cu_sum(&r->c, &r->total);
  return NULL;
}

static void threads_get_the_serial_results(void **state) {
  (void)state;
  skip_on_slow_backends();
  Round rounds[THREADS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    rounds[i] = new_round((uint64_t)i);
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, run_round, &rounds[i]), 0);
  for (int i = 0; i < THREADS; i++)
    assert_int_equal(pthread_join(threads[i], NULL), 0);
  for (int i = 0; i < THREADS; i++) {
    Round serial = rounds[i];
    run_round(&serial);
    assert_ok(rounds[i].status);
    assert_near(rounds[i].total, serial.total, 0);
  }
}

static void forked_child_finishes_or_is_told_why_not(void **state) {
  (void)state;
  skip_on_slow_backends();
  assert_ok(cu_cpu_set_threads(4));
  Round parent = new_round(1), child = parent;
  run_round(&parent);
  assert_ok(parent.status);
  pid_t process = fork();
  assert_true(process >= 0);
  if (process == 0) {
    alarm(60);
    if (test_device() != CUMATRIX_HOST)
      _exit(cu_sym_add_mat2(&child.c, 1, &child.a, CUMATRIX_TRANS, 0) != CUMATRIX_NO_GPU);
    run_round(&child);
    double ratio = child.total / parent.total;
    _exit(child.status != CUMATRIX_OK || !(ratio > 1 - 1e-10 && ratio < 1 + 1e-10));
  }
  int status;
  assert_int_equal(waitpid(process, &status, 0), process);
  assert_int_equal(status, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(threads_get_the_serial_results),
                                     cmocka_unit_test(forked_child_finishes_or_is_told_why_not)};
  return RUN_ON_BACKENDS(cases);
}
