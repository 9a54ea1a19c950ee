/* Samplers on words that chance would almost never give them: all zeros, all ones, and ties. */
#include "tests/lanes/probe.h"
#include "tests/support/harness.h"
#include <float.h>
#include <math.h>
#include <string.h>

typedef struct Support {
  ProbeChooser chooser;
  double parameter[CUMATRIX_MAX_PARAMETERS], least, most;
} Support;

#define ABOVE_0 DBL_MIN

/* A distribution's row serves both of its forms. */
static const Support supports[] = {
    {PROBE_uniform, {0, 1}, ABOVE_0, 1 - 0x1p-53},
    {PROBE_uniform, {0x1p24, 0x1p24 + 4}, 0x1p24, 0x1p24 + 4 - 0x1p-28},
    {PROBE_uniform, {-1, 0}, -1, -DBL_TRUE_MIN},
    {PROBE_gaussian, {0, 1}, -9.5, 9.5},
    {PROBE_lognormal, {0, 12}, ABOVE_0, DBL_MAX},
    {PROBE_lognormal, {-5, 12}, ABOVE_0, DBL_MAX},
    {PROBE_exponential, {1}, ABOVE_0, 46},
    {PROBE_gamma, {1, 1}, ABOVE_0, 100},
    {PROBE_gamma, {0.5, 1}, ABOVE_0, 100},
    {PROBE_gamma, {1e-40, 1}, 0, 100},
    {PROBE_gamma, {0, 1e36}, 0, 0},
    {PROBE_log_gamma, {1e-40, 1}, -DBL_MAX, 5},
    {PROBE_beta, {1, 1}, ABOVE_0, 1},
    {PROBE_beta, {1e-40, 1e-3}, 0, 1},
    {PROBE_beta, {0.5, 3e38}, 0, 1},
    {PROBE_beta, {0, 1e-3}, 0, 0},
    {PROBE_beta, {1e-3, 0}, 1, 1},
    {PROBE_student_t, {1}, -1e20, 1e20},
    {PROBE_student_t, {1e-40}, -DBL_MAX, DBL_MAX},
    {PROBE_weibull, {1}, ABOVE_0, 46},
    {PROBE_weibull, {1e-40}, 0, INFINITY},
    {PROBE_pareto, {1}, ABOVE_0, 4e19},
    {PROBE_power, {1}, ABOVE_0, 1},
    {PROBE_power, {1e-40}, 0, 0},
    {PROBE_triangular, {0, 0, 1}, ABOVE_0, 1},
    {PROBE_triangular, {-3e38, 0, 0}, -3.1e38, -ABOVE_0},
    {PROBE_wald, {1, 1}, 0.01, 100},
    {PROBE_wald, {INFINITY, 1}, 0.01, 1e56},
    {PROBE_f, {2, 2}, ABOVE_0, DBL_MAX},
    {PROBE_f, {1e-40, 1e-40}, 0, INFINITY},
    {PROBE_von_mises, {3, 0}, -3.141592653589793, 3.141592653589793},
    {PROBE_von_mises, {-3e38, 1}, -3.141592653589793, 3.141592653589793},
    {PROBE_noncentral_chi_square, {0, 1}, 0, 200},
    {PROBE_noncentral_f, {1e-40, 1e-40, 1}, 0, INFINITY},
    {PROBE_truncated_gaussian, {0, 1, -1, 2}, -1, 2},
    {PROBE_truncated_gaussian, {0, 1, 1, 1.5}, 1, 1.5},
    {PROBE_truncated_gaussian, {0, 1, 10, 11}, 10, 11},
    {PROBE_bernoulli, {0}, 0, 0},
    {PROBE_bernoulli, {1}, 1, 1},
    {PROBE_integers, {-3, 1000}, -3, 999},
    {PROBE_integers, {-0x1p24, 0x1p24 - 1}, -0x1p24, 0x1p24 - 2},
    {PROBE_integers, {-0x1p53, 0x1p53}, -0x1p53, 0x1p53 - 1},
    {PROBE_poisson, {1e6}, 0.98e6, 1.02e6},
    {PROBE_poisson, {9.9}, 0, 64},
    {PROBE_poisson, {10}, 0, 100},
    {PROBE_binomial, {1e6, 0.5}, 0.49e6, 0.51e6},
    {PROBE_binomial, {3, 0.3}, 0, 3},
    {PROBE_binomial, {20, 0.5}, 0, 20},
    {PROBE_geometric, {1}, 1, 1},
    {PROBE_geometric, {0x1p-8}, 1, 11600},
    {PROBE_geometric, {1e-300}, 1, 0x1p63},
    {PROBE_logseries, {0}, 1, 1},
    {PROBE_logseries, {1 - 0x1p-53}, 1, 0x1p59},
    {PROBE_zipf, {1 + 0x1p-52}, 1, 0x1p63},
    {PROBE_zipf, {1e300}, 1, 1},
    {PROBE_negative_binomial, {1, 0.0625}, 0, 1024},
    {PROBE_negative_binomial, {1e-3, 1e-19}, 0, 0x1p63},
    {PROBE_hypergeometric, {3, 4, 5}, 1, 3},
    {PROBE_hypergeometric, {20, 20, 20}, 0, 20},
    {PROBE_noise, {1}, -8.5, 10.5},
    {PROBE_dirichlet, {1e-40}, -DBL_MAX, 100},
    {PROBE_dropout, {0.5}, 0, 1},
};

static const double *results_of(CuType type, const Trial *trial) {
  CuMatrix results = new_matrix(1, 2 * PROBE_VALUES, CUMATRIX_DOUBLE);
  probe_for(type)->attempt(trial, results.data);
  return values_of(&results);
}

/* The parameters become operands, and the chooser takes the limits of a double output. */
static Trial trial_of(ProbeChooser chooser, const double *parameter, bool by_element) {
  Trial trial = {chooser + by_element, .parameter = {0x1p53, DBL_MAX, NAN, 0}};
  memcpy(trial.operand, parameter, sizeof trial.operand);
  if (!by_element)
    memcpy(trial.parameter, parameter, sizeof trial.operand);
  return trial;
}

/* Returns how many values were accepted. */
static int check_end_points(const Support *support, CuType type, bool by_element) {
  Trial trial = trial_of(support->chooser, support->parameter, by_element);
  int accepted = 0;
  for (int pattern = 0; pattern < 32; pattern++) {
    trial.full_test = pattern >> 4;
    for (int i = 0; i < PROBE_WORDS; i++)
      trial.word[i] = pattern >> i % 4 & 1 ? UINT64_MAX : 0;
    const double *results = results_of(type, &trial);
    for (int k = 0; k < PROBE_VALUES; k++) {
      accepted += results[PROBE_VALUES + k] != 0;
      if (results[PROBE_VALUES + k] &&
          !(results[k] >= support->least && results[k] <= support->most))
        fail_msg("chooser %d gives %g from pattern %d", trial.chooser, results[k], pattern);
    }
    release_scratch();
  }
  return accepted;
}

static int check_support(const Support *support) {
  bool has_operands =
      support->chooser < PROBE_alias && support->chooser != PROBE_truncated_gaussian;
  bool beyond_float = support->chooser == PROBE_integers && support->most > 0x1p24;
  int accepted = 0;
  for (CuType type = beyond_float; type <= CUMATRIX_DOUBLE; type++)
    for (int by_element = 0; by_element <= has_operands; by_element++)
      accepted += check_end_points(support, type, by_element);
  return accepted;
}

static void end_point_words_give_values_in_the_support(void **state) {
  (void)state;
  int accepted = 0;
  for (int i = 0; i < COUNT_OF(supports); i++)
    accepted += check_support(&supports[i]);
  assert_true(accepted > 64 * COUNT_OF(supports));
  const CuDistribution *d;
  for (int i = 0; (d = cu_distribution_at(i)); i++) {
    for (int k = 0; k < d->example_count; k++) {
      Support finite = {2 * i, .least = -DBL_MAX, .most = DBL_MAX};
      memcpy(finite.parameter, d->examples[k].parameters, sizeof finite.parameter);
      check_support(&finite);
    }
  }
}

static void gaussians_reach_far_into_the_tail(void **state) {
  (void)state;
  Trial attempt = {PROBE_gaussian, .parameter = {0, 1}};
  assert_near(results_of(CUMATRIX_FLOAT, &attempt)[0], sqrt(66 * log(2)), 1e-5);
  assert_near(results_of(CUMATRIX_DOUBLE, &attempt)[0], sqrt(130 * log(2)), 1e-14);
}

static long double laplace_quantile(long double u, long double v, long double centred) {
  long double tail = fabsl(centred) < 0.25L ? log1pl(-2 * fabsl(centred)) : logl(2 * fminl(u, v));
  return copysignl(tail, centred);
}

/* The inverse distribution function, from u, 1 - u and u - 1/2, each with all its digits. */
static long double quantile(ProbeChooser chooser, long double u, long double v,
                            long double centred) {
  long double exponential = u < v ? -logl(u) : -log1pl(-v);
  switch ((int)chooser) {
  case PROBE_laplace:
    return laplace_quantile(u, v, centred);
  case PROBE_logistic:
    return fabsl(centred) < 0.25L ? 2 * atanhl(2 * centred) : logl(u / v);
  case PROBE_gumbel:
    return -logl(exponential);
  default:
    return expm1l(exponential);
  }
}

/* Words at every distance from 0, which wraps round, and from the middle. */
static void inversions_keep_their_digits_at_the_ends_and_the_centre(void **state) {
  (void)state;
  const Support inversions[] = {{PROBE_laplace, {0, 1}, 0, 0},
                                {PROBE_logistic, {0, 1}, 0, 0},
                                {PROBE_gumbel, {0, 1}, 0, 0},
                                {PROBE_pareto, {1}, 0, 0}};
  EACH_REAL_TYPE (type) {
    const int bits = type == CUMATRIX_FLOAT ? 32 : 64;
    const uint64_t all = UINT64_MAX >> (64 - bits), half = all / 2 + 1;
    for (int i = 0; i < COUNT_OF(inversions) * 4 * bits; i++) {
      const Support *inversion = &inversions[i / (4 * bits)];
      uint64_t k = (random_word() & all) >> i % bits >> 1, place = (uint64_t)(i / bits % 4);
      k = (k + (place & 1) * half) ^ (place >> 1) * all;
      bool symmetric = inversion->chooser == PROBE_laplace || inversion->chooser == PROBE_logistic;
      Trial trial = trial_of(inversion->chooser, inversion->parameter, false);
      trial.word[0] = symmetric ? k ^ half : k;
      long double exact =
          quantile(inversion->chooser, ldexpl(k + 0.5L, -bits), ldexpl((all - k) + 0.5L, -bits),
                   ldexpl((long double)k - half + 0.5L, -bits));
      /* exp turns the rounding of its argument into as many ulps as that is large. */
      double ulps = inversion->chooser == PROBE_pareto ? 8 + 2 * log1p((double)exact) : 8;
      assert_near(results_of(type, &trial)[0], exact,
                  ulps * (bits == 32 ? FLT_EPSILON : DBL_EPSILON) * fabsl(exact));
      release_scratch();
    }
  }
}

/* Gumbel's values cross 0 where the uniform is 1 / e, and Cauchy's run as far as a word can say. */
static void gumbel_and_cauchy_use_every_bit(void **state) {
  (void)state;
  Trial gumbel = {PROBE_gumbel, .parameter = {0, 1}, .word = {(uint64_t)(0x1p32 / exp(1)) + 10}};
  assert_near(results_of(CUMATRIX_FLOAT, &gumbel)[0], 10.5 * exp(1) / 0x1p32, 1e-14);
  Trial cauchy = {PROBE_cauchy, .parameter = {0, 1}, .word = {0, UINT64_MAX}};
  const double *slopes = results_of(CUMATRIX_DOUBLE, &cauchy);
  assert_near(slopes[0] * 0x1p66, acos(-1), 1e-14);
  assert_near(0x1p66 / slopes[1], acos(-1), 1e-14);
}

/* The first attempt must leave the tie open, and the tie word decide it at `threshold`. */
static void check_tie(Trial attempt, uint32_t threshold, double below, double above) {
  assert_true(results_of(CUMATRIX_FLOAT, &attempt)[PROBE_VALUES] == 0);
  attempt.full_test = true;
  attempt.word[4] = threshold - 256;
  assert_near(results_of(CUMATRIX_FLOAT, &attempt)[0], below, 0);
  attempt.word[4] = threshold + 256;
  assert_near(results_of(CUMATRIX_FLOAT, &attempt)[0], above, 0);
  assert_true(results_of(CUMATRIX_FLOAT, &attempt)[PROBE_VALUES] == 1);
}

static void tie_words_decide_ties(void **state) {
  (void)state;
  check_tie((Trial){PROBE_bernoulli, .parameter = {1e-10}}, (uint32_t)(1e-10 * 0x1p64), 1, 0);
  check_tie((Trial){PROBE_bernoulli, .parameter = {1 - 0x1p-40}}, 1 << 24, 0, 1);
  check_tie(trial_of(PROBE_bernoulli, (double[CUMATRIX_MAX_PARAMETERS]){1e-10}, true),
            (uint32_t)(1e-10 * 0x1p56), 1, 0);
  /* Column 1 of two stays with chance 2^-3 and a little, and otherwise gives 0. */
  CuMatrix table = matrix_of(1, 4, CUMATRIX_INT32, (double[]){0, 0x20000000, 0, 5000});
  check_tie((Trial){PROBE_alias, {7, 2}, .table = table.data, .word = {0x20000001}}, 5000, 8, 7);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(end_point_words_give_values_in_the_support),
      cmocka_unit_test(gaussians_reach_far_into_the_tail),
      cmocka_unit_test(inversions_keep_their_digits_at_the_ends_and_the_centre),
      cmocka_unit_test(gumbel_and_cauchy_use_every_bit),
      cmocka_unit_test(tie_words_decide_ties),
  };
  return RUN_ON_BACKENDS(cases);
}
