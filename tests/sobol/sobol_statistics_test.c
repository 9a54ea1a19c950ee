/* Scrambled Sobol points behave as Owen's theory says. */
#include "tests/statistics/evidence.h"
#include "tests/support/harness.h"
#include <math.h>

/* The bits are the same everywhere, so one back end is enough. They last until the next call. */
static const double *points_of(CuSobol sobol, int64_t rows, int64_t cols) {
  static double values[1 << 20];
  const CuMatrix x = cu_matrix_wrap(values, rows, cols, cols, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  assert_true(rows * cols <= COUNT_OF(values));
  assert_ok(cu_sobol_uniform(&sobol, &x));
  return values;
}

/* The most points in a box of 2^-a by 2^-(m - a) in dimensions j and k, of 2^m points. */
static int fullest_box(const double *x, int m, int cols, int j, int k, int a) {
  int counts[1 << 12] = {0}, most = 0;
  for (int i = 0; i < 1 << m; i++, x += cols)
    most = (int)larger(most, ++counts[(int)ldexp(x[j], a) << (m - a) | (int)ldexp(x[k], m - a)]);
  return most;
}

static void nets_stay_nets(void **state) {
  (void)state;
  enum { COLS = 200, PAIRS = 20 };
  for (int m = 1; m <= 12; m++) {
    CuSobol plain = cu_sobol_unscrambled(), scrambled = cu_sobol_scrambled((uint64_t)m, 0);
    plain.position = scrambled.position = (uint64_t)(m % 3 * 12345) << m;
    int fullest[2][PAIRS][13];
    for (int which = 0; which < 2; which++) {
      const double *x = points_of(which ? scrambled : plain, 1 << m, COLS);
      for (int j = 0; j < COLS; j++)
        assert_int_equal(fullest_box(x, m, COLS, j, j, m), 1);
      for (int p = 0; p < PAIRS; p++)
        for (int a = 0; a <= m; a++)
          fullest[which][p][a] = fullest_box(x, m, COLS, p, 9 * p + 1, a);
    }
    for (int a = 0; a <= m; a++) {
      assert_int_equal(fullest[1][0][a], 1); /* the first two dimensions are a (0, m, 2)-net */
      for (int p = 0; p < PAIRS; p++)
        assert_int_equal(fullest[1][p][a], fullest[0][p][a]);
    }
  }
}

/* Four bits of x, from that one on. */
static int digits_at(double x, int first) {
  return (int)((uint64_t)ldexp(x, first + 4) & 15);
}

static void a_point_is_uniform_over_seeds_and_streams(void **state) {
  (void)state;
  enum { SEEDS = 40000, COLS = 40, PAIRS = 8, BOXES = 256 };
  for (int by_stream = 0; by_stream < 2; by_stream++) {
    double counts[PAIRS][BOXES] = {{0}}, previous = 0;
    for (uint32_t s = 0; s < SEEDS; s++) {
      CuSobol sobol = by_stream ? cu_sobol_scrambled(1, s) : cu_sobol_scrambled(s, 0);
      const double *x = points_of(sobol, 2, COLS), *next = x + COLS;
      const int pairs[PAIRS][2] = {
          {digits_at(x[0], 0), digits_at(x[0], 4)},
          {digits_at(x[0], 28), digits_at(x[0], 32)},
          {digits_at(x[0], 0), digits_at(x[0], 48)},
          {digits_at(x[0], 0), digits_at(x[1], 0)},
          {digits_at(next[2], 0), digits_at(next[34], 0)},
          {digits_at(x[0], 0), digits_at(previous, 0)},
          /* Two points that differ in their first digit are independent after it. */
          {digits_at(x[5], 1), digits_at(next[5], 1)},
          {digits_at(x[5], 30), digits_at(next[5], 30)}};
      for (int p = 0; p < PAIRS; p++)
        counts[p][pairs[p][0] * 16 + pairs[p][1]]++;
      previous = x[0];
    }
    for (int p = 0; p < PAIRS; p++) {
      double statistic = 0;
      for (int cell = 0; cell < BOXES; cell++)
        statistic += pow(counts[p][cell] - (double)SEEDS / BOXES, 2) * BOXES / SEEDS;
      assert_plausible(chi_square_p_value(statistic, BOXES - 1));
    }
  }
}

/* Under Owen's scramble, the mean of a coordinate over n = 2^m points is that of n independent
   uniforms, one in each stratum. A linear scramble has that variance too, but at these sizes a
   kurtosis in the hundreds, so that a few replications would give far too small an error bar. */
static void the_error_of_a_mean_has_owens_variance_and_kurtosis(void **state) {
  (void)state;
  enum { COLS = 64, SEEDS = 100, TRIALS = COLS * SEEDS };
  for (int n = 4; n <= 4096; n *= 4) {
    double squares = 0, fourths = 0, products = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
      const double *x = points_of(cu_sobol_scrambled(seed, (uint32_t)n), n, COLS);
      double scores[COLS] = {0};
      for (int i = 0; i < n * COLS; i++)
        scores[i % COLS] += (x[i] - 0.5) * sqrt(12.0 * n);
      for (int j = 0; j < COLS; j++) {
        squares += pow(scores[j], 2) / TRIALS;
        fourths += pow(scores[j], 4) / TRIALS;
        products += scores[j] * scores[(j + 1) % COLS] / TRIALS;
      }
    }
    assert_plausible(score_p_value((squares - 1) / sqrt(2.0 / TRIALS)));
    assert_plausible(score_p_value((fourths - (3 - 1.2 / n)) / sqrt(96.0 / TRIALS)));
    assert_plausible(score_p_value(products * sqrt(TRIALS)));
  }
}

/* Of y exp(x y) over the unit square, which is e - 2. */
static double rms_error(int n) {
  enum { SEEDS = 60 };
  double squares = 0;
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    const double *x = points_of(cu_sobol_scrambled(seed, 0), n, 2);
    double total = 0;
    for (int i = 0; i < n; i++, x += 2)
      total += x[1] * exp(x[0] * x[1]);
    squares += pow(total / n - (exp(1) - 2), 2);
  }
  return sqrt(squares / SEEDS);
}

/* The bound has a factor of the root of log n too. A digital shift alone would give n^-1. */
static void a_smooth_integrals_error_falls_as_n_to_the_minus_three_halves(void **state) {
  (void)state;
  const double power = log2(rms_error(1 << 16) / rms_error(1 << 6)) / 10;
  print_message("the error falls as n^%.2f\n", power);
  assert_near(power, -1.47, 0.08);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(nets_stay_nets), cmocka_unit_test(a_point_is_uniform_over_seeds_and_streams),
      cmocka_unit_test(the_error_of_a_mean_has_owens_variance_and_kurtosis),
      cmocka_unit_test(a_smooth_integrals_error_falls_as_n_to_the_minus_three_halves)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
