/* The values that a seed gives are a stored format: these digests never change. */
#include "tests/rand/digests.h"
#include "tests/support/fills.h"
#include <fenv.h>
#include <inttypes.h>
#include <string.h>

static uint64_t recorded_digest(const char *name, CuType type, bool xoshiro) {
  const Digests *table = xoshiro ? xoshiro_digests : philox_digests;
  for (int i = 0; i < (xoshiro ? COUNT_OF(xoshiro_digests) : COUNT_OF(philox_digests)); i++)
    if (strcmp(table[i].name, name) == 0)
      return table[i].by_type[type];
  return 0;
}

/* An odd shape and position, across the carry into the counter's second word. */
static void check_digests(void) {
  int wrong = 0;
  EACH_FILL_AND_TYPE (fill, type) {
    CuMatrix x = new_matrix(131, 1001, type);
    CuRand rng = test_generator(0x0123456789abcdef, 77);
    cu_rand_skip(&rng, (UINT64_C(1) << 34) - 50001);
    run_test_fill(fill, &rng, &x);
    uint64_t digest = digest_of(&x);
    if (digest != recorded_digest(fill->name, type, rng.xoshiro)) {
      print_error("\"%s\" in type %d gives 0x%016" PRIx64 "\n", fill->name, (int)type, digest);
      wrong++;
    }
    release_scratch();
  }
  assert_int_equal(wrong, 0);
}

static void check_digests_with_threads(int threads) {
  if (threads > 1 && (test_device() != CUMATRIX_HOST || on_slow_backend()))
    return;
  assert_ok(cu_cpu_set_threads(threads));
  check_digests();
}

static void digests_hold_on_1_2_and_7_threads(void **state) {
  (void)state;
  check_digests_with_threads(1);
  check_digests_with_threads(2);
  check_digests_with_threads(7);
}

static void set_flush_to_zero(void) {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif defined(__aarch64__)
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  __asm__ volatile("msr fpcr, %0" : : "r"(mode | 1 << 24));
#endif
}

static void digests_hold_when_the_caller_rounds_up_and_flushes_to_zero(void **state) {
  (void)state;
  fenv_t original;
  fegetenv(&original);
  fesetround(FE_UPWARD);
  set_flush_to_zero();
  check_digests();
  volatile float one = 1, tiny = 0x1p-100F;
  volatile bool callers_mode_is_back = one + tiny > one;
  fesetenv(&original);
  assert_true(callers_mode_is_back);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(digests_hold_on_1_2_and_7_threads),
      cmocka_unit_test(digests_hold_when_the_caller_rounds_up_and_flushes_to_zero),
  };
  return RUN_ON_ENGINES(cases);
}
