/* Parameters at which samplers are known to go wrong, judged by what a user would look at. */
#include "tests/statistics/evidence.h"
#include "tests/statistics/subjects.h"
#include <float.h>
#include <math.h>

typedef struct Sample {
  const double *x;
  int64_t count;
} Sample;

static Sample sample_of(const char *name, CuType type, double a, double b, double c, double d) {
  CuRand rng = generator_for((int)type);
  CuMatrix x = new_matrix(1, on_slow_backend() ? 1 << 14 : 1 << 20, type);
  assert_ok(fill_subject(subject_named(name), &rng, &x, (double[]){a, b, c, d}));
  return (Sample){values_of(&x), x.cols};
}

static double count_within(Sample sample, double least, double most) {
  int64_t count = 0;
  for (int64_t i = 0; i < sample.count; i++)
    count += sample.x[i] >= least && sample.x[i] <= most;
  return (double)count;
}

static void assert_share(double hits, Sample sample, Wide chance) {
  assert_plausible(count_p_value(hits, (double)sample.count, (Chance){chance, chance}));
}

/* For a law close enough to a Gaussian that its moments have that one's errors. */
static void assert_moments(Sample sample, double mean, double variance, double skew) {
  double sum[3] = {0}, n = (double)sample.count, scale = 1 / sqrt(variance);
  for (int64_t i = 0; i < sample.count; i++) {
    double z = (sample.x[i] - mean) * scale;
    sum[0] += z;
    sum[1] += z * z - 1;
    sum[2] += z * z * z - 3 * z - skew;
  }
  assert_plausible(score_p_value(sum[0] / sqrt(n)));
  assert_plausible(score_p_value(sum[1] / sqrt(2 * n)));
  assert_plausible(score_p_value(sum[2] / sqrt(6 * n)));
  release_scratch();
}

static void far_truncation_keeps_its_shape(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    Sample far = sample_of("truncated_gaussian", type, 0, 1, 10, 11);
    assert_near(count_within(far, 10, 11), far.count, 0);
    double sum = 0;
    for (int64_t i = 0; i < far.count; i++)
      sum += far.x[i];
    assert_near(sum / (double)far.count, 10.098068, 6 * 0.0971 / sqrt((double)far.count));

    Sample thin = sample_of("truncated_gaussian", type, 0, 0.001, -2, 2);
    assert_near(count_within(thin, -0.007, 0.007), thin.count, 0);
    assert_moments(thin, 0, 1e-6, 0);
  }
}

static void tiny_shapes_give_no_nan_and_no_spike(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    Sample gamma = sample_of("gamma", type, 1e-3, 1, 0, 0);
    assert_near(count_within(gamma, 0, FLT_MAX), gamma.count, 0);
    assert_share(count_within(gamma, 0, 1e-30), gamma, gamma_below(1e-3, 1e-30));

    Sample beta = sample_of("beta", type, 1e-3, 1e-3, 0, 0);
    assert_near(count_within(beta, 0, 1), beta.count, 0);
    assert_share(count_within(beta, 0, 0.4), beta, beta_below(1e-3, 1e-3, 0.4, 0.6));
    assert_share(count_within(beta, 0.4, 0.6), beta, 1 - 2 * beta_below(1e-3, 1e-3, 0.4, 0.6));
  }
  Sample coin = sample_of("beta", CUMATRIX_DOUBLE, 1e-49, 1e-40, 0, 0);
  assert_near(count_within(coin, 0, 0) + count_within(coin, 1, 1), coin.count, 0);
  assert_share(count_within(coin, 1, 1), coin, 1e-9);
}

static void huge_parameters_keep_mean_variance_and_skew(void **state) {
  (void)state;
  const double rates[] = {1000, 32768, 32769, 4.3e9, 1e10}, trials[] = {204800, 204801, 1e10};
  EACH_REAL_TYPE (type) {
    for (int i = 0; i < COUNT_OF(rates); i++)
      assert_moments(sample_of("poisson", type, rates[i], 0, 0, 0), rates[i], rates[i],
                     1 / sqrt(rates[i]));
    for (int i = 0; i < COUNT_OF(trials); i++)
      assert_moments(sample_of("binomial", type, trials[i], 0.2, 0, 0), 0.2 * trials[i],
                     0.16 * trials[i], 1.5 / sqrt(trials[i]));
    assert_moments(sample_of("gamma", type, 1e7, 1, 0, 0), 1e7, 1e7, 2 / sqrt(1e7));
  }
  assert_moments(sample_of("poisson", CUMATRIX_DOUBLE, 1e15, 0, 0, 0), 1e15, 1e15, 0);
}

static void a_binomial_of_rare_events_has_the_true_rate(void **state) {
  (void)state;
  EACH_TYPE (type) {
    Sample sample = sample_of("binomial", type, 16000000, 3e-10, 0, 0);
    assert_share(count_within(sample, 1, INFINITY), sample, -expm1l(-16000000 * 3e-10L));
  }
}

/* A word taken modulo the range favours the first 2^32 - range values. A word scaled to the range
   favours as many, but spread evenly, where no histogram would see them. */
static void a_range_of_3e9_has_no_bias(void **state) {
  (void)state;
  const uint64_t range = 3000000000, favoured = (UINT64_C(1) << 32) - range;
  const CuType types[] = {CUMATRIX_INT32, CUMATRIX_DOUBLE, CUMATRIX_DOUBLE};
  const double starts[] = {-1.5e9, -1.5e9, 0};
  for (int i = 0; i < COUNT_OF(types); i++) {
    Sample sample = sample_of("integers", types[i], starts[i], starts[i] + 3e9, 0, 0);
    double first = 0, spread = 0, odd = 0;
    for (int64_t j = 0; j < sample.count; j++) {
      uint64_t k = (uint64_t)(sample.x[j] - starts[i]);
      first += k < favoured;
      spread += (((k + 1) << 32) + range - 1) / range - ((k << 32) + range - 1) / range == 2;
      odd += (double)(k % 2);
    }
    assert_share(first, sample, (Wide)favoured / range);
    assert_share(spread, sample, (Wide)favoured / range);
    assert_share(odd, sample, 0.5);
  }
}

static void the_widest_integers_keep_their_low_bits(void **state) {
  (void)state;
  Sample sample = sample_of("integers", CUMATRIX_DOUBLE, -0x1p53, 0x1p53 - 12345, 0, 0);
  double counts[64] = {0};
  Chance chances[64];
  for (int i = 0; i < 64; i++)
    chances[i] = (Chance){1.0 / 64, 1.0 / 64};
  for (int64_t i = 0; i < sample.count; i++)
    counts[(int64_t)sample.x[i] & 63]++;
  assert_plausible(cells_p_value(counts, chances, 64));
}

static void uneven_weights_are_kept_and_zeros_never_drawn(void **state) {
  (void)state;
  const int sizes[] = {2, 7, 256, 1001};
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    double weights[1001], counts[1001] = {0}, total = 0;
    Chance chances[1001];
    for (int k = 0; k < sizes[i]; k++) {
      weights[k] = k % 3 == 0 || k == 1000 ? 0 : exp(random_between(-4, 0));
      total += weights[k];
    }
    CuRand rng = generator_for(i);
    CuVector w = vector_of(sizes[i], CUMATRIX_DOUBLE, weights);
    CuMatrix x = new_matrix(1000, 1000, (CuType)(i % 3));
    assert_ok(cu_rand_choice(&rng, &x, &w));
    const double *values = values_of(&x);
    for (int64_t j = 0; j < x.rows * x.cols; j++) {
      assert_true(values[j] >= 0 && values[j] < sizes[i] && weights[(int)values[j]] > 0);
      counts[(int)values[j]]++;
    }
    for (int k = 0; k < sizes[i]; k++)
      chances[k] = (Chance){weights[k] / total, weights[k] / total};
    assert_plausible(cells_p_value(counts, chances, sizes[i]));
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(far_truncation_keeps_its_shape),
      cmocka_unit_test(tiny_shapes_give_no_nan_and_no_spike),
      cmocka_unit_test(huge_parameters_keep_mean_variance_and_skew),
      cmocka_unit_test(a_binomial_of_rare_events_has_the_true_rate),
      cmocka_unit_test(a_range_of_3e9_has_no_bias),
      cmocka_unit_test(the_widest_integers_keep_their_low_bits),
      cmocka_unit_test(uneven_weights_are_kept_and_zeros_never_drawn),
  };
  return RUN_ON_ENGINES(cases);
}
