/* Each call of rand_joint.h keeps to the xoshiro engine, with the same bits everywhere. */
#include "tests/joint/joint.h"

enum { CALLS = 10, ROWS = 211, COLS = 37, COUNT = ROWS * COLS };

static CuMatrix ramp_of(int64_t rows, int64_t cols) {
  double *values = scratch(rows * cols, sizeof *values);
  for (int64_t i = 0; i < rows * cols; i++)
    values[i] = (double)(1 + i % 11);
  return matrix_of(rows, cols, CUMATRIX_DOUBLE, values);
}

static uint64_t digest_of_call(int call, CuRand *rng) {
  const CuMatrix x = ramp_of(ROWS, COLS), row = ramp_of(1, COLS), all = ramp_of(1, COUNT);
  const CuMatrix picks = new_matrix(1, ROWS, CUMATRIX_INT32);
  const CuVector few = cu_matrix_row(&row, 0), many = cu_matrix_row(&all, 0);
  assert_ok(call == 0   ? cu_rand_dirichlet(rng, &x, &few)
            : call == 1 ? cu_rand_categorical(rng, &picks, &x)
            : call == 2 ? cu_rand_permutation(rng, &x)
            : call == 3 ? cu_rand_permuted(rng, &x)
            : call == 4 ? cu_rand_multinomial(rng, &x, 5000, &few)
            : call == 5 ? cu_rand_multivariate_hypergeometric(rng, &x, &few, 100)
            : call == 6 ? cu_rand_sample(rng, &picks, 2 * ROWS)
            : call == 7 ? cu_rand_sample(rng, &picks, 20 * ROWS)
            : call == 8 ? cu_rand_weighted_sample(rng, &picks, &many)
                        : cu_rand_resample(rng, &picks, &many, CUMATRIX_STRATIFIED));
  return digest_of(&x) ^ digest_of(&picks);
}

static uint64_t draw_all(CuType type) {
  (void)type;
  uint64_t digest = 0;
  for (int call = 0; call < CALLS; call++) {
    CuRand philox = awkward_generator(), rng = cu_rand_xoshiro(philox.seed, philox.stream);
    cu_rand_skip(&rng, philox.position);
    const uint64_t own = digest_of_call(call, &rng);
    assert_true(rng.xoshiro && own != digest_of_call(call, &philox));
    digest = digest * 31 + own;
  }
  return digest;
}

static void the_values_are_not_philoxs_and_the_digest_holds(void **state) {
  (void)state;
  assert_digest(draw_all, CUMATRIX_DOUBLE, 0xbfcf05bde24ca975);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(the_values_are_not_philoxs_and_the_digest_holds)};
  return RUN_ON_BACKENDS(cases);
}
