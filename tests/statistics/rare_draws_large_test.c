/* Events so rare that counting them takes 2^28 draws or more. */
#include "tests/statistics/evidence.h"
#include "tests/statistics/subjects.h"
#include <math.h>

/* Counts the values further than `limit` from 0. */
static void check_rate(const char *name, CuType type, const double *p, double limit, Wide chance,
                       double draws) {
  CuRand rng = generator_for(0);
  CuMatrix x = new_batch(type, draws), counts = new_counts();
  Bins *bins = scratch(1, sizeof *bins);
  bins->span = 4;
  bins->edges = matrix_of(1, 3, CUMATRIX_DOUBLE, (double[]){-limit, limit, INFINITY});
  int64_t drawn = 0;
  for (; (double)drawn < draws; drawn += x.rows * x.cols) {
    double least, most;
    assert_ok(fill_subject(subject_named(name), &rng, &x, p));
    assert_ok(cu_min(&x, &least, NULL));
    assert_ok(cu_max(&x, &most, NULL));
    if (least <= -limit || most > limit)
      count_values(&counts, bins, &x);
  }
  const double *count = values_of(&counts);
  print_message("rare %s(%g), %s: %.0f beyond %g in %.2g draws; %.4Lg expected\n", name, p[0],
                name_of_type(type), count[0] + count[2], limit, (double)drawn, chance * drawn);
  assert_plausible(count_p_value(count[0] + count[2], (double)drawn, (Chance){chance, chance}));
  release_scratch();
}

static void the_gaussian_tail_is_not_cut(void **state) {
  (void)state;
  skip_on_slow_backends();
  EACH_REAL_TYPE (type)
    check_rate("gaussian", type, (double[]){0, 1}, 5, 2 * normal_below(-5), draws_wanted(0x1p28));
}

/* A 24-bit uniform reaches only 5.77. It takes a long run to miss what lies beyond. */
static void floats_pass_5_8_standard_deviations(void **state) {
  (void)state;
  skip_on_slow_backends();
  check_rate("gaussian", CUMATRIX_FLOAT, (double[]){0, 1}, 5.8, 2 * normal_below(-5.8),
             draws_wanted(0x1p28));
}

/* A 24-bit uniform would give 16 in 2^28 draws. To tell the true rate from 0 takes a long run. */
static void a_chance_of_1e_10_has_its_true_rate(void **state) {
  (void)state;
  skip_on_slow_backends();
  check_rate("bernoulli", CUMATRIX_FLOAT, (double[]){1e-10}, 0.5, 1e-10, 16 * draws_wanted(0x1p24));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(the_gaussian_tail_is_not_cut),
      cmocka_unit_test(floats_pass_5_8_standard_deviations),
      cmocka_unit_test(a_chance_of_1e_10_has_its_true_rate),
  };
  return RUN_ON_ENGINES(cases);
}
