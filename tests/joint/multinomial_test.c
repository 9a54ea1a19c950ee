/* The multinomial and the multivariate hypergeometric distributions. */
#include "tests/joint/joint.h"

static CuStatus draw_alike(bool urn, CuRand *rng, const CuMatrix *x, int64_t trials,
                           const CuVector *weights) {
  return urn ? cu_rand_multivariate_hypergeometric(rng, x, weights, trials)
             : cu_rand_multinomial(rng, x, trials, weights);
}

static CuStatus draw_each(bool urn, CuRand *rng, const CuMatrix *x, const CuMatrix *trials,
                          const CuMatrix *weights) {
  return urn ? cu_rand_multivariate_hypergeometric_each(rng, x, weights, trials)
             : cu_rand_multinomial_each(rng, x, trials, weights);
}

/* Every fifth is 0. */
static double *some_weights(int64_t count) {
  double *weights = scratch(count, sizeof *weights);
  for (int64_t i = 0; i < count; i++)
    weights[i] = (double)((i + 1) % 5 * (100 + i % 7));
  return weights;
}

static uint64_t draw_every_width(CuType type) {
  CuRand rng = cu_rand_stream(0x0123456789abcdef, 77);
  cu_rand_skip(&rng, (UINT64_C(1) << 32) - 30001);
  uint64_t digest = 0;
  for (int i = 0; i < 2 * COUNT_OF(row_widths); i++) {
    const int64_t cols = row_widths[i / 2], trials = cols * (i % 4 < 2 ? 40 : 1);
    const double *weight = some_weights(cols);
    CuVector weights = vector_of(cols, CUMATRIX_DOUBLE, weight);
    CuMatrix x = new_matrix(1 + 5000 / cols, cols, type);
    assert_ok(draw_alike(i % 2, &rng, &x, trials, &weights));
    const double *counts = values_of(&x);
    for (int64_t r = 0; r < x.rows; r++, counts += cols) {
      double sum = 0;
      for (int64_t c = 0; c < cols; c++) {
        assert_true(counts[c] >= 0 && counts[c] <= weight[c] * (i % 2 ? 1 : 1e9));
        sum += counts[c];
      }
      assert_near(sum, trials, 0);
    }
    digest = digest * 31 + digest_of(&x);
  }
  return digest;
}

static void rows_add_up_and_the_digest_holds(void **state) {
  (void)state;
  assert_digest(draw_every_width, CUMATRIX_INT32, 0x6949af0a335c3c61);
}

static Wide log_factorial(Wide n) {
  return lgammal(n + 1);
}

/* All ways to share 4 among five columns. */
static void whole_rows_have_their_probabilities(void **state) {
  (void)state;
  enum { COLS = 5, TRIALS = 4, CODES = 625, ROWS = 60000 };
  const double weight[COLS] = {4, 9, 5, 6, 8}, total = 32;
  for (int urn = 0; urn < 2; urn++) {
    CuRand rng = cu_rand_seed(1);
    CuVector weights = vector_of(COLS, CUMATRIX_FLOAT, weight);
    CuMatrix x = new_matrix(ROWS, COLS, CUMATRIX_INT32);
    assert_ok(draw_alike(urn, &rng, &x, TRIALS, &weights));
    double by_code[CODES] = {0}, counts[CODES];
    for (const double *k = values_of(&x), *end = k + ROWS * COLS; k < end; k += COLS)
      by_code[(int)(k[0] + 5 * k[1] + 25 * k[2] + 125 * k[3])]++;
    Wide chances[CODES];
    int cells = 0;
    for (int code = 0; code < CODES; code++) {
      int k[COLS] = {code % 5, code / 5 % 5, code / 25 % 5, code / 125};
      if ((k[4] = TRIALS - k[0] - k[1] - k[2] - k[3]) < 0)
        continue;
      Wide log_chance =
          log_factorial(TRIALS) +
          (urn ? log_factorial(total - TRIALS) - log_factorial(total) : -TRIALS * logl(total));
      for (int c = 0; c < COLS; c++)
        log_chance += (urn ? log_factorial(weight[c]) - log_factorial(weight[c] - k[c])
                           : k[c] * logl(weight[c])) -
                      log_factorial(k[c]);
      chances[cells] = expl(log_chance);
      counts[cells++] = by_code[code];
    }
    assert_counts_fit(counts, chances, cells);
  }
}

/* Pearson's statistic of each row, which sampling without replacement shrinks by a known factor. */
static void wide_rows_of_large_counts_have_the_right_spread(void **state) {
  (void)state;
  enum { COLS = 1001, ROWS = 100 };
  double weight[COLS], total = 0;
  for (int c = 0; c < COLS; c++)
    total += weight[c] = floor(random_between(1e3, 1e6));
  for (int urn = 0; urn < 2; urn++) {
    const double trials = urn ? 4e8 : 1e15;
    CuRand rng = cu_rand_seed(2);
    CuVector weights = vector_of(COLS, CUMATRIX_DOUBLE, weight);
    CuMatrix x = new_matrix(ROWS, COLS, CUMATRIX_DOUBLE);
    assert_ok(draw_alike(urn, &rng, &x, (int64_t)trials, &weights));
    const double *counts = values_of(&x), freedom = ROWS * (COLS - 1);
    double statistic = 0;
    for (int i = 0; i < ROWS * COLS; i++) {
      double expected = trials * weight[i % COLS] / total;
      statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
    }
    statistic /= urn ? (total - trials) / (total - 1) : 1;
    assert_plausible(score_p_value((statistic - freedom) / sqrt(2 * freedom)));
  }
}

/* There are more rows than one batch on the host holds. */
static void each_row_equals_a_plain_draw_of_its_own_parameters(void **state) {
  (void)state;
  enum { ROWS = 700, COLS = 101 };
  double trial[ROWS];
  for (int r = 0; r < ROWS; r++)
    trial[r] = r * 13 % 5000;
  for (int i = 0; i < 6; i++) {
    const double *weight = some_weights(ROWS * COLS);
    CuRand rng = awkward_generator(), same = rng;
    Guarded x = guarded_view(ROWS, COLS, (CuType)(i / 2));
    CuMatrix weights = matrix_of(i < 4 ? ROWS : 1, COLS, (CuType)random_below(3), weight);
    CuMatrix trials = matrix_of(ROWS, 1, (CuType)random_below(3), trial),
             one = new_matrix(1, COLS, CUMATRIX_DOUBLE);
    assert_ok(draw_each(i % 2, &rng, &x.view, &trials, &weights));
    assert_guards_intact(&x);
    const double *counts = values_of(&x.view);
    for (int r = 0; r < ROWS; r += 10, cu_rand_skip(&same, 9 * COLS)) {
      CuVector own = cu_matrix_row(&weights, r % weights.rows);
      assert_ok(draw_alike(i % 2, &same, &one, (int64_t)trial[r], &own));
      assert_memory_equal(values_of(&one), counts + r * COLS, COLS * sizeof *counts);
    }
    assert_int_equal(rng.position, same.position);
    release_scratch();
  }
}

static void bad_parameters_are_refused_or_mark_their_row(void **state) {
  (void)state;
  const double weight[] = {1, -1, 3, 1, NAN, 3, 1, 2, INFINITY, 0, 0, 0, 1, 2, 3, 1, 2, 3, 0, 2, 0};
  const double trial[] = {2, 2, 2, 2, -1, 0.5, 2};
  const char *const reasons[] = {"[1] is -1", "[1] is nan", "[2] is inf", "sum to 0", "is -1"};
  for (int i = 0; i < 6; i++) {
    CuRand rng = cu_rand_seed(3);
    CuMatrix x = new_matrix(7, 3, (CuType)(i / 2)),
             weights = matrix_of(7, 3, CUMATRIX_DOUBLE, weight);
    CuMatrix trials = matrix_of(7, 1, CUMATRIX_DOUBLE, trial), narrow = new_matrix(7, 2, x.type);
    for (int r = 0; r < COUNT_OF(reasons); r++) {
      CuVector own = cu_matrix_row(&weights, r);
      assert_refused(draw_alike(i % 2, &rng, &x, (int64_t)trial[r], &own), reasons[r]);
    }
    assert_refused(draw_each(i % 2, &rng, &narrow, &trials, &weights), "x has 2 columns");
    assert_int_equal(rng.position, 0);
    assert_ok(draw_each(i % 2, &rng, &x, &trials, &weights));
    const double *counts = values_of(&x);
    for (int k = 0; k < 21; k++)
      assert_near(counts[k], k >= 18 ? weight[k] : x.type == CUMATRIX_INT32 ? -1 : NAN, 0);
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(rows_add_up_and_the_digest_holds),
      cmocka_unit_test(whole_rows_have_their_probabilities),
      cmocka_unit_test(wide_rows_of_large_counts_have_the_right_spread),
      cmocka_unit_test(each_row_equals_a_plain_draw_of_its_own_parameters),
      cmocka_unit_test(bad_parameters_are_refused_or_mark_their_row),
  };
  return RUN_ON_BACKENDS(cases);
}
