/* docs/stream.md, followed by hand with Random123 and the C library. */
#include "tests/support/harness.h"
#include <Random123/philox.h>
#include <math.h>

enum { COUNT = 5000, STREAM = 0x7bcdef01 };

static const uint64_t SEED = 0xfedcba9876543210;
static const long double PI = 3.141592653589793238462643383279502884L;
static const uint64_t positions[] = {0,
                                     3,
                                     (UINT64_C(1) << 32) - 2501,
                                     (UINT64_C(1) << 33) - 2501,
                                     (UINT64_C(1) << 34) - 2501,
                                     UINT64_MAX - 2500};

static philox4x32_ctr_t philox_of(uint64_t group, uint32_t domain) {
  philox4x32_ctr_t counter = {{(uint32_t)group, (uint32_t)(group >> 32), STREAM, domain}};
  philox4x32_key_t key = {{(uint32_t)SEED, (uint32_t)(SEED >> 32)}};
  return philox4x32_R(10, counter, key);
}

static uint32_t rotated(uint32_t x, int bits) {
  return x << bits | x >> (32 - bits);
}

static uint32_t next_xoshiro_word(uint32_t *s) {
  const uint32_t word = rotated(s[0] + s[3], 7) + s[0], shifted = s[1] << 9;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = rotated(s[3], 11);
  return word;
}

static philox4x32_ctr_t block_of(uint64_t group, uint32_t domain) {
  if (!test_generator(0, 0).xoshiro)
    return philox_of(group, domain);
  domain |= 1U << 31;
  if (domain % 256 != 0)
    return philox_of(group, domain);
  const uint64_t row = group / 32 % 16;
  philox4x32_ctr_t run = philox_of(group - 32 * row, domain), block;
  for (uint64_t i = 0; i < 4 * (row + 1); i++)
    block.v[i % 4] = next_xoshiro_word(run.v);
  return block;
}

static uint64_t word_of(uint64_t group, uint32_t tag, bool wide, int attempt, int index) {
  int in_block = wide ? 2 : 4, i = index % in_block;
  uint32_t domain = (tag << 1 | wide) << 16 | (uint32_t)(index / in_block << 8 | attempt);
  philox4x32_ctr_t bits = block_of(group, domain);
  return wide ? bits.v[2 * i] | (uint64_t)bits.v[2 * i + 1] << 32 : bits.v[i];
}

static long double unit_of(uint64_t word, bool wide) {
  return ((long double)word + 0.5L) * (wide ? 0x1p-64L : 0x1p-32L);
}

static long double gaussian_of(uint64_t radius, uint64_t direction, bool wide, int which) {
  long double turn = wide ? (long double)(int64_t)direction : (long double)(int32_t)direction;
  long double angle = PI * (turn + 0.5L) * (wide ? 0x1p-65L : 0x1p-33L);
  long double cosine = direction & 1 ? -cosl(angle) : cosl(angle);
  bool swapped = direction & 2;
  return sqrtl(-2 * logl(unit_of(radius, wide))) * (swapped == which ? cosine : sinl(angle));
}

static long double expected_bits(uint64_t position, bool wide) {
  return (int32_t)word_of(position / 4, 0, wide, 0, (int)(position % 4));
}

static long double expected_uniform(uint64_t position, bool wide) {
  uint64_t values = wide ? 2 : 4;
  return unit_of(word_of(position / values, 1, wide, 0, (int)(position % values)), wide);
}

static long double expected_gaussian(uint64_t position, bool wide) {
  uint64_t values = wide ? 2 : 4, group = position / values;
  int slot = (int)(position % values);
  return gaussian_of(word_of(group, 2, wide, 0, slot & ~1), word_of(group, 2, wide, 0, slot | 1),
                     wide, slot & 1);
}

/* Marsaglia and Tsang's test as they print it, for shape 2, with no squeeze. */
static long double expected_gamma(uint64_t position, bool wide) {
  const long double d = 2 - 1 / 3.0L;
  uint64_t group = position / 2;
  int slot = (int)(position % 2);
  for (int attempt = 0;; attempt++) {
    long double z = gaussian_of(word_of(group, 5, wide, attempt, 0),
                                word_of(group, 5, wide, attempt, 1), wide, slot);
    long double u = unit_of(word_of(group, 5, wide, attempt, 2 + slot), wide);
    long double v = powl(1 + z / sqrtl(9 * d), 3);
    if (v > 0 && logl(u) < z * z / 2 + d - d * v + d * logl(v))
      return d * v;
  }
}

static void compare(CuStatus (*fill)(CuRand *, const CuMatrix *, double, double), double a,
                    CuType type, long double (*expected)(uint64_t, bool), double tolerance) {
  for (int p = 0; p < COUNT_OF(positions); p++) {
    CuMatrix x = new_matrix(1, COUNT, type);
    CuRand rng = test_generator(SEED, STREAM);
    cu_rand_skip(&rng, positions[p]);
    assert_ok(fill ? fill(&rng, &x, a, 1) : cu_rand_bits(&rng, &x));
    assert_true(rng.position == positions[p] + COUNT);
    const double *values = values_of(&x);
    for (uint64_t i = 0; i < COUNT; i++)
      assert_near(values[i], expected(positions[p] + i, type == CUMATRIX_DOUBLE), tolerance);
  }
}

/* The first words from the state {1, 2, 3, 4}, as other implementations publish them. */
static void the_reference_is_xoshiro128_plus_plus(void **state) {
  (void)state;
  static const uint32_t known[] = {641, 1573767, 3222811527, 3517856514, 836907274, 4247214768};
  uint32_t s[] = {1, 2, 3, 4};
  for (int i = 0; i < COUNT_OF(known); i++)
    assert_int_equal(next_xoshiro_word(s), known[i]);
}

static void raw_bits_follow_their_definition(void **state) {
  (void)state;
  compare(NULL, 0, CUMATRIX_INT32, expected_bits, 0);
}

static void uniform_follows_its_definition(void **state) {
  (void)state;
  compare(cu_rand_uniform, 0, CUMATRIX_FLOAT, expected_uniform, 0x1p-23);
  compare(cu_rand_uniform, 0, CUMATRIX_DOUBLE, expected_uniform, 0x1p-52);
}

/* Rounding the radius's uniform moves a small radius by far more than its own last place. */
static void gaussian_follows_its_definition(void **state) {
  (void)state;
  compare(cu_rand_gaussian, 0, CUMATRIX_FLOAT, expected_gaussian, 3e-5);
  compare(cu_rand_gaussian, 0, CUMATRIX_DOUBLE, expected_gaussian, 6e-14);
}

static void gamma_follows_its_definition(void **state) {
  (void)state;
  compare(cu_rand_gamma, 2, CUMATRIX_FLOAT, expected_gamma, 5e-5);
  compare(cu_rand_gamma, 2, CUMATRIX_DOUBLE, expected_gamma, 1e-13);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(the_reference_is_xoshiro128_plus_plus),
      cmocka_unit_test(raw_bits_follow_their_definition),
      cmocka_unit_test(uniform_follows_its_definition),
      cmocka_unit_test(gaussian_follows_its_definition),
      cmocka_unit_test(gamma_follows_its_definition),
  };
  return RUN_ON_ENGINES(cases);
}
