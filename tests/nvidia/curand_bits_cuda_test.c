#include "tests/nvidia/curand_words.h"
#include "tests/support/fills.h"

static void raw_bits_are_curands_philox(void **state) {
  (void)state;
  const uint64_t positions[] = {
      0, 1, 6, (UINT64_C(1) << 32) - 7, (UINT64_C(1) << 34) - 7, UINT64_MAX - 5000};
  const uint32_t streams[] = {0, 1, UINT32_MAX};
  CuMatrix ours = new_matrix(1, 5000, CUMATRIX_INT32), theirs = new_matrix(1, 5000, CUMATRIX_INT32);
  for (int i = 0; i < COUNT_OF(positions); i++) {
    for (int j = 0; j < COUNT_OF(streams); j++) {
      CuRand rng = cu_rand_stream(i + j ? random_word() : 0, streams[j]);
      cu_rand_skip(&rng, positions[i]);
      assert_true(curand_words(rng, theirs));
      assert_ok(cu_rand_bits(&rng, &ours));
      assert_int_equal(digest_of(&ours), digest_of(&theirs));
    }
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(raw_bits_are_curands_philox)};
  return RUN_ON_BACKENDS(cases);
}
