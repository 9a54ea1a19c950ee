/* The generator's state as a string. */
#include "tests/support/harness.h"
#include <string.h>

#define SAVED "cumatrix1-ffffffffffffffff-00000007-0000000100000002"

static void a_state_has_a_fixed_spelling(void **state) {
  (void)state;
  CuRand rng = {.seed = UINT64_MAX, .stream = 7, .position = 0x100000002}, loaded;
  char text[CUMATRIX_RAND_STATE_BYTES];
  assert_ok(cu_rand_save(&rng, text, sizeof text));
  assert_string_equal(text, SAVED);
  assert_ok(cu_rand_load(&loaded, " " SAVED "\r\n"));
  assert_true(loaded.seed == rng.seed && loaded.stream == rng.stream);
  assert_true(loaded.position == rng.position && loaded.engine == NULL);
}

static void a_state_names_the_xoshiro_engine(void **state) {
  (void)state;
  CuRand rng = cu_rand_xoshiro(5, 6), loaded;
  char text[CUMATRIX_RAND_STATE_BYTES];
  assert_ok(cu_rand_save(&rng, text, sizeof text));
  assert_string_equal(text, "cumatrix1-xoshiro-0000000000000005-00000006-0000000000000000");
  assert_ok(cu_rand_load(&loaded, text));
  assert_true(loaded.xoshiro && loaded.seed == 5 && loaded.stream == 6);
  assert_ok(cu_rand_load(&loaded, SAVED));
  assert_false(loaded.xoshiro);
  text[strlen("cumatrix1-xo")] = 'r';
  assert_fails(cu_rand_load(&loaded, text), CUMATRIX_BAD_FORMAT, "damaged");
}

static void a_damaged_state_changes_nothing(void **state) {
  (void)state;
  CuRand rng = {.seed = 5};
  for (size_t length = 0; length < strlen(SAVED); length++) {
    char cut[] = SAVED;
    cut[length] = '\0';
    assert_fails(cu_rand_load(&rng, cut), CUMATRIX_BAD_FORMAT, "state");
  }
  assert_fails(cu_rand_load(&rng, SAVED "0"), CUMATRIX_BAD_FORMAT, "damaged");
  assert_fails(cu_rand_load(&rng, SAVED " x"), CUMATRIX_BAD_FORMAT, "damaged");
  CuRand spawned;
  assert_ok(cu_rand_load(&spawned,
                         "cumatrix2-0000000000000007-00000001-0000000000000009-0000000000000003"));
  assert_true(spawned.seed == 7 && spawned.stream == 1 && spawned.position == 9);
  assert_fails(cu_rand_load(&spawned, "cumatrix2-0000000000000007-00000001-0000000000000009"),
               CUMATRIX_BAD_FORMAT, "cut short");
  assert_fails(cu_rand_load(&rng, "cumatrix12-0"), CUMATRIX_UNSUPPORTED, "version");
  assert_refused(cu_rand_load(&rng, NULL), "text is NULL");
  assert_int_equal(rng.seed, 5);
}

static void saving_needs_room_and_no_curand(void **state) {
  (void)state;
  CuRand rng = {0};
  char text[CUMATRIX_RAND_STATE_BYTES] = "old";
  assert_refused(cu_rand_save(&rng, text, strlen(SAVED)), "needs 53 bytes");
  rng.engine = (struct CuRandEngine *)&rng;
  assert_fails(cu_rand_save(&rng, text, sizeof text), CUMATRIX_UNSUPPORTED, "cuRAND generator");
  assert_string_equal(text, "old");
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(a_state_has_a_fixed_spelling),
                                     cmocka_unit_test(a_state_names_the_xoshiro_engine),
                                     cmocka_unit_test(a_damaged_state_changes_nothing),
                                     cmocka_unit_test(saving_needs_room_and_no_curand)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
