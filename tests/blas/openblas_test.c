/* How the library lives with OpenBLAS. Each case runs in a child that has not yet loaded it. */
#include "tests/base/child.h"
#include "tests/blas/ones.h"
#include "tests/support/harness.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static Ones ones, other_ones;

/* Another BLAS that was loaded first. */
// NOLINTBEGIN(readability-identifier-naming)
void cblas_dsyrk(void), dpotrf_(void);
void cblas_dsyrk(void) {
  abort();
}
void dpotrf_(void) {
  abort();
}
// NOLINTEND(readability-identifier-naming)

static bool multiplies(Ones *matrices) {
  return multiply_ones(matrices) == CUMATRIX_OK && product_is(matrices, ORDER);
}

static bool openblas_is_mapped(void) {
  char line[1024];
  bool found = false;
  FILE *maps = fopen("/proc/self/maps", "r");
  while (fgets(line, sizeof line, maps))
    found |= strstr(line, "/libopenblas") != NULL;
  (void)fclose(maps);
  return found;
}

static bool only_a_product_loads_it_and_it_starts_no_thread(void) {
  CuRand rng = cu_rand_seed(1);
  CuMatrix a = square_of(ones.a);
  double total;
  setenv("OPENBLAS_NUM_THREADS", "4", 1);
  return !cu_cpu_set_threads(1) && !cu_rand_gaussian(&rng, &a, 0, 1) && !cu_sum(&a, &total) &&
         !openblas_is_mapped() && multiplies(&ones) && openblas_is_mapped() &&
         process_status("Threads: %ld") == 1;
}

static bool programs_own_blas_is_not_called(void) {
  double a_values[4] = {2, 0, 1, 3}, c_values[4];
  CuMatrix a = cu_matrix_wrap(a_values, 2, 2, 2, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix c = cu_matrix_wrap(c_values, 2, 2, 2, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  return !cu_sym_add_mat2(&c, 1, &a, CUMATRIX_NO_TRANS, 0) && !cu_cholesky(&c) &&
         c_values[0] == 2 && c_values[1] == 0 && c_values[2] == 1 && c_values[3] == 3;
}

static atomic_int products_done;
static atomic_bool should_stop, product_failed;

static void *keep_multiplying(void *unused) {
  for (; !should_stop; products_done++)
    product_failed |= !multiplies(&other_ones);
  return unused;
}

static bool holds_during_products(bool (*check)(void)) {
  pthread_t thread;
  bool held = !cu_cpu_set_threads(4) && pthread_create(&thread, NULL, keep_multiplying, NULL) == 0;
  for (int checks = 0; held && (checks < 10 || products_done < 10); checks++)
    held = check();
  should_stop = true;
  return held && pthread_join(thread, NULL) == 0 && !product_failed;
}

static int (*get_threads)(void);
static void (*set_threads)(int);
static int programs_setting;

static bool setting_can_be_limited_and_restored(void) {
  int saved = get_threads();
  set_threads(1);
  bool limited = get_threads() == 1;
  set_threads(saved);
  return limited && saved == programs_setting;
}

static bool programs_thread_setting_is_its_own(void) {
  void *programs = dlopen(OPENBLAS_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
  *(void **)&get_threads = dlsym(programs, "openblas_get_num_threads");
  *(void **)&set_threads = dlsym(programs, "openblas_set_num_threads");
  set_threads(2);
  programs_setting = get_threads();
  return holds_during_products(setting_can_be_limited_and_restored) &&
         get_threads() == programs_setting && multiplies(&ones);
}

static bool product_works(void) {
  return multiplies(&ones);
}

static bool product_works_in_a_child(void) {
  return holds_in_child(product_works);
}

static bool fork_during_a_product_leaves_it_usable(void) {
  return multiplies(&ones) && holds_during_products(product_works_in_a_child);
}

static bool products_ran_on;

static void stand_in_for_openmp(void) {
  int before = products_done;
  nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  products_ran_on |= products_done > before + 1;
}

/* LLVM's OpenMP registers its handler at its first use, and takes locks there that products need.
 */
static bool products_stop_before_openmp_prepares_a_fork(void) {
  return !pthread_atfork(stand_in_for_openmp, NULL, NULL) &&
         fork_during_a_product_leaves_it_usable() && !products_ran_on;
}

static long room; /* MiB */

static bool works_or_reports_no_room(void) {
  if (cu_cpu_set_threads(8) || !leave_room(room))
    return false;
  CuStatus status = multiply_ones(&ones);
  bool as_promised = status == CUMATRIX_OK
                         ? room > 0 && product_is(&ones, ORDER)
                         : status == CUMATRIX_OUT_OF_MEMORY && room < 400 && product_is(&ones, -1);
  return as_promised && leave_room(-1) && multiplies(&ones);
}

static bool once_loaded_it_needs_no_more_room(void) {
  return !cu_cpu_set_threads(1) && multiplies(&ones) && !cu_cpu_set_threads(8) && leave_room(1) &&
         multiplies(&ones);
}

/* OpenBLAS's AVX-512 kernels for small matrices call malloc, in proportion to the inner size. */
static bool deep_small_product_needs_no_more_room(void) {
  enum { SIDE = 4, DEPTH = 60000 };
  static double zeros[SIDE * DEPTH], product[SIDE * SIDE];
  if (strcmp(cu_cpu_isa(), "avx512") == 0)
    setenv("OPENBLAS_CORETYPE", "SkylakeX", 1);
  CuMatrix a = cu_matrix_wrap(zeros, SIDE, DEPTH, DEPTH, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix b = cu_matrix_wrap(zeros, DEPTH, SIDE, SIDE, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix c = cu_matrix_wrap(product, SIDE, SIDE, SIDE, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  return !cu_cpu_set_threads(1) && multiplies(&ones) && leave_room(0) &&
         !cu_add_mat_mat(&c, 1, &a, CUMATRIX_NO_TRANS, &b, CUMATRIX_NO_TRANS, 0);
}

static bool fill_works_without_room_for_threads(void) {
  enum { COUNT = 1 << 21 };
  static float values[COUNT];
  CuMatrix x = cu_matrix_wrap(values, 1, COUNT, COUNT, CUMATRIX_FLOAT, CUMATRIX_HOST);
  CuRand rng = cu_rand_seed(1);
  return !cu_cpu_set_threads(16) && leave_room(2) && !cu_rand_uniform(&rng, &x, 1, 2) &&
         values[0] >= 1 && values[COUNT - 1] >= 1;
}

static void memory_limit_never_hangs_or_ends_the_process(void **state) {
  (void)state;
#ifdef __SANITIZE_ADDRESS__
  skip(); /* its own allocator would fail first */
#endif
  for (room = 0; room <= 500; room += 20)
    if (!holds_in_child(works_or_reports_no_room))
      fail_msg("with %ld MiB of room", room);
  assert_true(holds_in_child(once_loaded_it_needs_no_more_room));
  assert_true(holds_in_child(deep_small_product_needs_no_more_room));
  assert_true(holds_in_child(fill_works_without_room_for_threads));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      IN_CHILD(only_a_product_loads_it_and_it_starts_no_thread),
      IN_CHILD(programs_own_blas_is_not_called),
      IN_CHILD(programs_thread_setting_is_its_own),
      IN_CHILD(fork_during_a_product_leaves_it_usable),
      IN_CHILD(products_stop_before_openmp_prepares_a_fork),
      cmocka_unit_test(memory_limit_never_hangs_or_ends_the_process)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
