/* A rejection sampler is exact only if its hat lies above the density and its squeeze below. A miss
   of a fraction of a percent would take 1e12 draws to show, so this works both out. */
#define LANE_BITS 64
#define LANE_HEADER "base/lanes/scalar.h"

#include "tests/statistics/subjects.h"

#include "curand/distributions/binomial.h"
#include "curand/distributions/gamma.h"
#include "curand/distributions/hypergeometric.h"
#include "curand/distributions/lognormal.h"
#include "curand/distributions/negative_binomial.h"
#include "curand/distributions/poisson.h"
#include "curand/distributions/von_mises.h"
#include "curand/distributions/zipf.h"
#include <stdlib.h>

/* The u of hat_point that lands `offset` from the hat's centre. */
static double source_of(const Hat *hat, double offset) {
  double y = fabs(offset), middle = 2 * hat->a + hat->b / 2 + y;
  return offset / (middle + sqrt(middle * middle - 2 * hat->b * y));
}

static double slope_at(const Hat *hat, double u) {
  return hat->a / ((0.5 - fabs(u)) * (0.5 - fabs(u))) + hat->b;
}

/* At each u that gives count k, the sampler accepts uniforms up to mass * slope. */
static void assert_bounded(const Hat *hat, double k, double mass) {
  double from = source_of(hat, k - hat->integer - hat->fraction);
  double to = source_of(hat, k + 1 - hat->integer - hat->fraction);
  double most = mass * fmax(slope_at(hat, from), slope_at(hat, to));
  double least = mass * slope_at(hat, fmin(fmax(0, from), to));
  double squeeze = hat->top - hat->dip / hat->span;
  bool squeezed = from < 0.43 && to > -0.43;
  if (!(most <= 1) || (squeezed && least < squeeze))
    fail_msg("centre %.9g, count %.0f: accepts %.6f to %.6f, squeeze %.6f",
             hat->integer + hat->fraction, k, least, most, squeeze);
}

/* Small means, where the margins are thin and uneven, get most of the points. */
static double mean_at(int64_t point, int64_t points) {
  return LEAST_HAT_MEAN * pow(1e14, pow((double)point / (double)points, 4));
}

static int64_t points_wanted(void) {
  return getenv("TEST_HOST_DRAWS") ? 500000 : 5000;
}

static void poisson_hat_and_squeeze_bound_the_masses(void **state) {
  (void)state;
  for (int64_t i = 0, points = points_wanted(); i <= points; i++) {
    double lambda = mean_at(i, points), stddev = sqrt(lambda);
    Poisson poisson = poisson_setup(lambda);
    int64_t reach = (int64_t)(8 * stddev), step = 1 + reach / 100;
    for (int64_t offset = -reach; offset <= reach; offset += step) {
      double k = floor(lambda) + (double)offset;
      assert_bounded(&poisson.hat, k,
                     k < 0 ? 0 : exp(poisson_log_mass(lambda, k)) / poisson.height);
    }
  }
}

/* The chance is furthest from its middle where z is on either edge of a count. Beyond a rate of
   1e12, rounding hides a margin that only grows in proportion. */
static void large_poisson_chances_keep_within_their_margin(void **state) {
  (void)state;
  const double reach = GAUSSIAN_REACH;
  for (int64_t i = 0, points = points_wanted() / 5; i <= points; i++) {
    double lambda = LARGEST_TABLED_VARIANCE * pow(3e7, pow((double)i / (double)points, 4));
    LargePoisson poisson = large_poisson_setup(lambda);
    double stddev = poisson.stddev;
    for (int step = -100; step <= 100; step++) {
      double edge = large_poisson_count(&poisson, reach * step / 100) - poisson.integer;
      for (int side = 0; side < 2; side++) {
        double offset = edge + (side ? 1 - 1e-6 : 1e-6) - poisson.fraction;
        double z = 2 * offset / (stddev + sqrt(stddev * stddev + offset * 2 / 3));
        double chance = large_poisson_chance(&poisson, z);
        if (!(chance <= 1 && chance >= 1 - 2 * poisson.margin))
          fail_msg("rate %.9g, z %.4f: accepts %.9f, margin %.9f", lambda, z, chance,
                   poisson.margin);
      }
    }
  }
}

/* Summed over the z that give a count, the chance must come to that count's mass. */
static void large_poisson_chances_add_up_to_the_masses(void **state) {
  (void)state;
  for (int i = 0; i < 200; i++) {
    double lambda = LARGEST_TABLED_VARIANCE * pow(100, random_between(0, 1));
    LargePoisson poisson = large_poisson_setup(lambda);
    double centre = random_between(-9, 9), k = large_poisson_count(&poisson, centre);
    double step = 1e-4 / poisson.stddev, sum = 0;
    for (int j = -11000; j <= 11000; j++) {
      double z = centre + j * step;
      if (large_poisson_count(&poisson, z) == k)
        sum += large_poisson_chance(&poisson, z) * exp(-z * z / 2) / sqrt(TWO_PI) * step;
    }
    Wide mass = expl(k * logl(lambda) - lambda - lgammal(k + 1));
    assert_near(sum * exp(poisson.margin) / mass, 1, 1.5e-4);
  }
}

static void binomial_hat_and_squeeze_bound_the_masses(void **state) {
  (void)state;
  for (int64_t i = 0, points = points_wanted(); i <= points; i++) {
    double mean = fmin(mean_at(i, points), 5e14);
    double rough_p = i % 2 ? random_between(0.01, 0.5) : 0.5 * pow(random_between(0, 1), i % 16);
    double n = fmin(ceil(mean / rough_p), 1e15);
    Binomial binomial = binomial_setup(n, mean / n);
    int64_t reach = (int64_t)(8 * sqrt(mean)), step = 1 + reach / 100;
    for (int64_t offset = -reach; offset <= reach; offset += step) {
      double k = binomial.mode + (double)offset;
      assert_bounded(&binomial.hat, k,
                     k < 0 || k > n ? 0 : exp(binomial_log_ratio(&binomial, k)) / binomial.height);
    }
  }
}

/* The tests of bounds take the masses from the samplers. */
static void log_masses_are_right(void **state) {
  (void)state;
  for (int i = 0; i < 2000; i++) {
    double mean = 10 * pow(1e5, random_between(0, 1)), n = ceil(mean * random_between(2, 30));
    double k = fmin(fmax(floor(mean + random_between(-6, 6) * sqrt(mean)), 0), n), p = mean / n;
    assert_near(poisson_log_mass(mean, k),
                k * logl(mean) - mean - lgammal(k + 1) + logl(2 * acosl(-1) * mean) / 2, 1e-10);
    Binomial binomial = binomial_setup(n, p);
    double mode = binomial.mode;
    assert_near(binomial_log_ratio(&binomial, k),
                (k - mode) * logl(p / (1 - (Wide)p)) + lgammal(mode + 1) - lgammal(k + 1) +
                    lgammal(n - mode + 1) - lgammal(n - k + 1),
                1e-9);
  }
}

/* Finds the least exponential that the squeeze accepts for the attempt's Gaussian, if any. */
static bool lower_to_squeeze(const Gamma *gamma, Attempt *attempt) {
  attempt->word[2] = 0; /* the greatest */
  for (Word bit = SIGN_BIT; bit; bit >>= 1) {
    attempt->word[2] ^= bit;
    if (!propose_gamma(gamma, gamma_input(attempt, 0), false).accepted)
      attempt->word[2] ^= bit;
  }
  return propose_gamma(gamma, gamma_input(attempt, 0), false).accepted;
}

static void gamma_squeeze_accepts_only_what_the_density_does(void **state) {
  (void)state;
  int64_t points = 4 * points_wanted(), tight = 0;
  for (int64_t i = 0; i < points; i++) {
    double shape = i % 4 ? pow(1e6, pow(random_between(0, 1), 3)) : 1;
    Gamma gamma = gamma_setup(shape, 1);
    Attempt attempt = {.word = {random_word() >> (i % 3 ? 0 : random_below(64)), random_word()}};
    set_radii(&attempt, 1);
    if (!lower_to_squeeze(&gamma, &attempt))
      continue;
    Wide t = propose_gamma(&gamma, gamma_input(&attempt, 0), false).t, d = shape - 1.0L / 3;
    Wide cost = 3 * d * (t - t * t / 2 + t * t * t / 3 - log1pl(t));
    Wide least = exponential_from(attempt.word[2]);
    assert_true(cost <= least + DBL_EPSILON + 1e-18L * d * fabsl(t));
    tight += least < 1.1 * cost;
  }
  assert_true(tight > points / 2);
}

static void von_mises_hat_bounds_the_density_as_far_as_it_reaches(void **state) {
  (void)state;
  for (int64_t i = 0, points = points_wanted(); i < points; i++) {
    double kappa = 0.1 * pow(1e12, pow(random_between(0, 1), 3));
    for (int step = 1; step <= 100; step++) {
      double z = GAUSSIAN_REACH * step / 100;
      VonMisesProposal proposal = propose_von_mises(kappa, z, step / 100.0);
      Wide log_density = -2 * kappa * powl(sinl(proposal.angle / 2), 2);
      if (proposal.angle > TWO_PI / 2)
        continue;
      assert_true(proposal.log_chance <= 1e-13);
      assert_near(proposal.log_chance, log_density + (kappa < TWO_PI / 16 ? 0 : z * z / 2), 1e-12);
    }
  }
}

/* So it accepts every rate with the same chance. */
static void the_poisson_stages_hat_has_one_area(void **state) {
  (void)state;
  for (int64_t i = 0; i <= 300; i++) {
    double lambda = mean_at(i, 1000), area = 0;
    Poisson poisson = poisson_stage_setup(lambda);
    for (int k = 0; k < lambda + 10 * sqrt(lambda); k++) {
      double mass = exp(poisson_log_mass(lambda, k)) / poisson.height;
      assert_bounded(&poisson.hat, k, mass);
      area += mass;
    }
    assert_near(area, 1 / POISSON_STAGE_AREA, 1e-12);
  }
}

/* Each count's points, with u up to the root of its relative mass, must lie in the rectangle. */
static void the_hypergeometric_rectangle_holds_every_mass(void **state) {
  (void)state;
  for (int64_t i = 0, points = points_wanted(); i <= points; i++) {
    double mean = fmin(mean_at(i, points), 2e8), share = 0.5 * pow(random_between(0.1, 1), i % 4);
    double good = fmin(ceil(mean / share), 4.9e8), sample = i % 3 ? good : ceil(2 * mean);
    double bad = fmin(fmax(floor(good * sample / mean) - good, good), 999999999);
    Hypergeometric h = hypergeometric_setup((double[]){good, bad, sample});
    int64_t reach = is_searched(&h) ? -1 : (int64_t)(3 * h.width), step = 1 + reach / 100;
    for (int64_t offset = -reach; offset <= reach; offset += step) {
      double k = fmin(fmax(h.mode + (double)offset, 0), h.lesser);
      double log_ratio = hypergeometric_log_ratio(&h, k), distance = fabs(k - h.mean) + 0.5;
      assert_true(log_ratio < 1e-9 && distance * exp(log_ratio / 2) <= h.width / 2);
      if (k < h.lesser)
        assert_near(hypergeometric_log_ratio(&h, k + 1) - log_ratio,
                    log((h.lesser - k) * (h.greater - k) / ((k + 1) * (h.rest + k + 1))), 1e-9);
    }
  }
}

/* A search's masses must come to 1, well within the room that it leaves for rounding. */
static void searches_reach_all_of_the_mass(void **state) {
  (void)state;
  for (int i = 0; i < 4000; i++) {
    Attempt attempt = {.word[0] = (Word)(0x1p64 * (1 - 0x1.4p-30))};
    attempt.word[1] = attempt.word[0];
    double total = floor(pow(1e9, random_between(0.2, 1))),
           good = ceil(pow(total / 2, random_between(0, 1)));
    Hypergeometric h = hypergeometric_setup(
        (double[]){good, total - good, fmin(floor(9.99 * total / good), total)});
    if (is_searched(&h)) {
      sample_hypergeometric(&h, &attempt, 0);
      assert_true(attempt.accepted);
    }
    double p = pow(16, -pow(random_between(0, 1), 1 + i % 9)),
           n = random_between(0, 50) * p / (1 - p);
    if (has_few_failures(n, p)) {
      FewFailures few = few_failures_setup(n, p);
      assert_true(search_failures(&few, &attempt, true, 0) < LONGEST_FAILURE_SEARCH / 2.0 &&
                  attempt.accepted);
    }
  }
}

static void zipf_chances_are_right_and_above_their_squeeze(void **state) {
  (void)state;
  for (int64_t i = 0; i < points_wanted(); i++) {
    double a = 1 + pow(2, random_between(i % 2 ? -3 : -52, 6.9));
    double k = floor(2 * pow(0x1p62, pow(random_between(0, 1), 5)));
    Zipf zipf = zipf_setup(&a);
    Wide s = a - 1, area = (expm1l(-s * log1pl(-0.5L / k)) - expm1l(-s * log1pl(0.5L / k))) / s;
    assert_near(zipf_chance(&zipf, k) * k * area, 1, 1e-12);
    assert_true(k * area >= 1 - 1e-15 && 1 / (k * area) >= 1 - zipf.squeeze / k / k - 1e-15);
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(the_poisson_stages_hat_has_one_area),
      cmocka_unit_test(the_hypergeometric_rectangle_holds_every_mass),
      cmocka_unit_test(searches_reach_all_of_the_mass),
      cmocka_unit_test(zipf_chances_are_right_and_above_their_squeeze),
      cmocka_unit_test(poisson_hat_and_squeeze_bound_the_masses),
      cmocka_unit_test(large_poisson_chances_keep_within_their_margin),
      cmocka_unit_test(large_poisson_chances_add_up_to_the_masses),
      cmocka_unit_test(binomial_hat_and_squeeze_bound_the_masses),
      cmocka_unit_test(log_masses_are_right),
      cmocka_unit_test(von_mises_hat_bounds_the_density_as_far_as_it_reaches),
      cmocka_unit_test(gamma_squeeze_accepts_only_what_the_density_does),
  };
  return cmocka_run_group_tests(cases, NULL, NULL);
}
