/* What needs no cuRAND. */
#include "tests/support/harness.h"

static CuStatus try_open(CuEngine kind, uint64_t seed, uint64_t offset, int64_t dimensions) {
  CuRand rng = cu_rand_seed(9);
  CuStatus status = cu_rand_open_engine(&rng, kind, seed, offset, dimensions, CUMATRIX_HOST);
  assert_true(status == CUMATRIX_OK || (rng.seed == 9 && !rng.engine));
  cu_rand_close_engine(&rng);
  return status;
}

static void bad_options_are_refused(void **state) {
  (void)state;
  assert_refused(try_open((CuEngine)9, 0, 0, 1), "not a CuEngine");
  assert_refused(try_open(CUMATRIX_SOBOL32, 5, 0, 1), "sobol32 has no seed");
  assert_refused(try_open(CUMATRIX_SOBOL64, 0, 0, 0), "dimensions is 0");
  assert_refused(try_open(CUMATRIX_SCRAMBLED_SOBOL64, 0, 0, 20001), "from 1 to 20000");
  assert_refused(try_open(CUMATRIX_XORWOW, 5, 0, 2), "for xorwow it must be 1");
  assert_refused(try_open(CUMATRIX_MTGP32, 5, 1, 1), "mtgp32 has no offset");
  assert_refused(try_open(CUMATRIX_MT19937, 5, 1, 1), "mt19937 has no offset");
  assert_refused(cu_rand_open_engine(NULL, CUMATRIX_PHILOX, 0, 0, 1, CUMATRIX_HOST), "rng is NULL");
  cu_rand_close_engine(NULL);
}

static void the_names_end_with_the_kinds(void **state) {
  (void)state;
  assert_string_equal(cu_rand_engine_name(CUMATRIX_SCRAMBLED_SOBOL64), "scrambled-sobol64");
  assert_null(cu_rand_engine_name(CUMATRIX_SCRAMBLED_SOBOL64 + 1));
}

static void a_build_without_cuda_says_so(void **state) {
  (void)state;
  if (HAVE_CUDA)
    skip();
  assert_fails(try_open(CUMATRIX_XORWOW, 1, 0, 1), CUMATRIX_UNSUPPORTED, "built without CUDA");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test(the_names_end_with_the_kinds),
      cmocka_unit_test(a_build_without_cuda_says_so),
  };
  return cmocka_run_group_tests(cases, NULL, NULL);
}
