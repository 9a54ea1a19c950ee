/* Reads the probabilities back out of alias tables, to far more digits than draws could show. */
#include "base/integers.h"
#include "curand/fill/alias_table.h"
#include "tests/support/fills.h"
#include <float.h>

static long double *probabilities_in(const uint32_t *table, int64_t columns) {
  long double *probability = scratch(columns, sizeof *probability);
  for (int64_t c = 0; c < columns; c++) {
    uint32_t alias = table[c] % columns;
    long double stays = ((table[c] - alias) + table[columns + c] * 0x1p-32L * columns) * 0x1p-32L;
    probability[c] += stays / columns;
    probability[alias] += (1 - stays) / columns;
  }
  return probability;
}

static void tables_hold_their_weights_and_never_a_weight_of_zero(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    int64_t count = 1 + random_below(trial % 2 ? 9 : 3000), largest = random_below(count);
    int64_t columns = alias_columns(count);
    double *weights = scratch(columns, sizeof *weights), *copy = scratch(columns, sizeof *copy);
    uint32_t *table = scratch(2 * columns, sizeof *table);
    long double total = 0;
    for (int64_t i = 0; i < count; i++) {
      double weight = random_below(4) ? exp(-random_between(0, trial % 50)) : 0;
      copy[i] = weights[i] = i == largest ? 1 : weight;
      total += weights[i];
    }
    assert_ok(alias_kernels_scalar_64.build(&(AliasJob){copy, count, columns, largest, 1, table}));
    const long double *probability = probabilities_in(table, columns);
    for (int64_t i = 0; i < columns; i++) {
      long double expected = weights[i] / total;
      assert_near(probability[i], expected,
                  i == largest ? 1e-15 : expected * 1e-15 + (expected > 0) * 0x1p-62);
    }
    release_scratch();
  }
}

static void count_laws_are_weighed_to_their_last_digits(void **state) {
  (void)state;
  static double weights[2 * COUNT_REACH + 1];
  for (int trial = 0; trial < 200; trial++) {
    double mean = pow(32768, random_between(-1, 1)), n = ceil(mean * random_between(1, 9));
    double p = mean / n, *at_mode = weights + COUNT_REACH;
    bool poisson = trial % 2;
    CountDistribution law =
        poisson ? (CountDistribution){mean, INFINITY, (int64_t)mean}
                : (CountDistribution){p / (1 - p), n, (int64_t)fmin((n + 1) * p, n)};
    int64_t below, above;
    alias_kernels_scalar_64.weigh_counts(&law, at_mode, &below, &above);
    assert_true(below <= law.mode && law.mode + above - 1 <= law.trials);
    long double mode = law.mode;
    for (int64_t i = -below - (below < law.mode); i <= above && mode + i <= law.trials; i++) {
      long double log_weight = i * logl(law.rate) + lgammal(mode + 1) - lgammal(mode + i + 1);
      if (!poisson)
        log_weight += lgammal(n - mode + 1) - lgammal(n - mode - i + 1);
      if (i < -below || i == above)
        assert_true(expl(log_weight) < 0x1p-62);
      else
        assert_near(at_mode[i] / expl(log_weight), 1, 1e-12);
    }
  }
}

/* Equal weights, one that outweighs all, ties among small whole numbers, and a wide spread. */
static double weight_of_kind(int kind, int64_t i) {
  return kind == 0   ? 3
         : kind == 1 ? (i == 77 ? 1e7 : 1)
         : kind == 2 ? (double)random_below(3)
                     : exp(random_between(-9, 0));
}

static void a_column_built_alone_is_that_of_the_whole_table(void **state) {
  (void)state;
  for (int trial = 0; trial < 100; trial++) {
    int64_t count = trial % 5 ? 78 + random_below(900) : 128, columns = alias_columns(count);
    double *weights = scratch(columns, sizeof *weights), *copy = scratch(columns, sizeof *copy);
    uint32_t *whole = scratch(2 * columns, sizeof *whole),
             *picked = scratch(2 * columns, sizeof *picked),
             *words = scratch(columns, sizeof *words);
    for (int64_t i = 0; i < count; i++)
      copy[i] = weights[i] = i == 0 ? 3 : weight_of_kind(trial % 4, i);
    for (int64_t i = 0; i < columns; i++)
      words[i] = (uint32_t)(i + columns * random_below(1000));
    const int64_t largest = trial % 4 == 1 ? 77 : 0;
    const double unit = largest ? 0x1p-23 : 0.5;
    assert_ok(
        alias_kernels_scalar_64.build(&(AliasJob){weights, count, columns, largest, unit, whole}));
    alias_kernels_scalar_64.build_picked(&(AliasJob){copy, count, columns, largest, unit, picked},
                                         words, (int)columns);
    assert_memory_equal(picked, whole, alias_bytes(columns));
    release_scratch();
  }
}

static CuStatus draw_counts(int kind, double mean, CuRand *rng, const CuMatrix *x) {
  return kind == 0   ? cu_rand_poisson(rng, x, mean)
         : kind == 1 ? cu_rand_binomial(rng, x, (int64_t)(mean * 3), 0.3)
                     : cu_rand_negative_binomial(rng, x, mean / 8, 0.4);
}

/* The first few short fills with new parameters build only the columns that they read. */
static void short_fills_give_the_values_of_a_long_one(void **state) {
  (void)state;
  enum { LENGTH = 12 };
  for (int trial = 0; trial < 300; trial++) {
    const double mean = pow(32768, random_between(0.2, 1));
    const CuType type = (CuType[]){CUMATRIX_FLOAT, CUMATRIX_DOUBLE, CUMATRIX_INT64}[trial / 6 % 3];
    CuMatrix pieces = new_matrix(1, LENGTH, type), whole = new_matrix(1, LENGTH, type);
    CuRand rng = trial % 2 ? cu_rand_xoshiro(trial, 1) : cu_rand_seed(trial);
    assert_ok(cu_rand_skip(&rng, (UINT64_C(1) << 34) - random_below(trial % 5 ? 5000 : 8)));
    CuRand same = rng;
    for (int64_t done = 0, length; done < LENGTH; done += length) {
      length = smaller(1 + random_below(4), LENGTH - done);
      const CuMatrix piece = cu_matrix_range(&pieces, 0, 1, done, length);
      assert_ok(draw_counts(trial % 3, mean, &rng, &piece));
    }
    assert_ok(draw_counts(trial % 3, mean, &same, &whole));
    assert_int_equal(digest_of(&pieces), digest_of(&whole));
    release_scratch();
  }
}

/* A GPU builds the larger tables itself. Past 2^18 columns, each of its threads takes several. */
static void every_back_end_builds_plain_cs_table(void **state) {
  (void)state;
  const int64_t counts[] = {100, 2048, 5000, 65536, 270001};
  const double scales[] = {1, DBL_TRUE_MIN * 4096, DBL_MAX / 2e7};
  for (int trial = 0; trial < 4 * COUNT_OF(counts); trial++) {
    int64_t count = counts[trial / 4], draws = 4 * count;
    double *weights = scratch(count, sizeof *weights);
    for (int64_t i = 0; i < count; i++)
      weights[i] = weight_of_kind(trial % 4, i) * scales[trial % 3];
    CuVector near = vector_of(count, CUMATRIX_DOUBLE, weights);
    CuVector on_host = cu_vector_wrap(weights, count, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    CuMatrix x = new_matrix(1, draws, CUMATRIX_INT32);
    CuMatrix plain = cu_matrix_wrap(scratch(draws, 4), 1, draws, draws, x.type, CUMATRIX_HOST);
    CuRand rng = cu_rand_seed(1), same = rng;
    assert_ok(cu_rand_choice(&rng, &x, trial % 5 ? &near : &on_host));
    const char *isa = cu_cpu_isa();
    assert_ok(cu_cpu_select_isa("scalar"));
    assert_ok(cu_rand_choice(&same, &plain, &on_host));
    assert_ok(cu_cpu_select_isa(isa));
    assert_int_equal(digest_of(&x), digest_of(&plain));
    release_scratch();
  }
}

static void a_bad_weight_among_many_is_named(void **state) {
  (void)state;
  const double bad[] = {-1e-300, NAN, INFINITY, -INFINITY};
  double *weights = scratch(9000, sizeof *weights);
  CuMatrix x = new_matrix(2, 2, CUMATRIX_FLOAT);
  CuRand rng = cu_rand_seed(1);
  for (int i = 0; i <= COUNT_OF(bad); i++) {
    weights[8765] = i < COUNT_OF(bad) ? bad[i] : 0;
    CuVector vector = vector_of(9000, CUMATRIX_DOUBLE, weights);
    assert_refused(cu_rand_choice(&rng, &x, &vector),
                   i < COUNT_OF(bad) ? "weights[8765] is" : "all 9000 weights are 0");
  }
  assert_int_equal(rng.position, 0);
}

int main(void) {
  const struct CMUnitTest plain_cases[] = {
      cmocka_unit_test(tables_hold_their_weights_and_never_a_weight_of_zero),
      cmocka_unit_test(count_laws_are_weighed_to_their_last_digits),
      cmocka_unit_test(a_column_built_alone_is_that_of_the_whole_table)};
  const struct CMUnitTest cases[] = {cmocka_unit_test(every_back_end_builds_plain_cs_table),
                                     cmocka_unit_test(short_fills_give_the_values_of_a_long_one),
                                     cmocka_unit_test(a_bad_weight_among_many_is_named)};
  return cmocka_run_group_tests(plain_cases, NULL, NULL) + RUN_ON_BACKENDS(cases);
}
