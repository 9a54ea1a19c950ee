/* Fills of int64 and uint8, and integers over all of int64 and uint64. */
#include "tests/support/fills.h"
#include "tests/types/halves.h"

static void counts_are_those_of_a_double_fill(void **state) {
  (void)state;
  for (const TestFill *fill = test_fills; fill < test_fills + test_fill_count; fill++) {
    if (!(fill->types & IN_INT32) || !(fill->types & IN_DOUBLE))
      continue;
    for (CuType type = CUMATRIX_INT64; type <= CUMATRIX_UINT8; type++) {
      Guarded x = guarded_view(7, 301, type);
      CuMatrix doubles = new_matrix(7, 301, CUMATRIX_DOUBLE);
      CuRand rng = test_generator(random_word(), 3), same = rng;
      run_test_fill(fill, &same, &doubles);
      if (call_test_fill(fill, &rng, &x.view) != CUMATRIX_OK) {
        assert_true(type == CUMATRIX_UINT8 && rng.position == 0);
        continue;
      }
      const double *got = values_of(&x.view), *wanted = values_of(&doubles);
      const double invalid = type == CUMATRIX_UINT8 ? 255 : -1;
      for (int i = 0; i < 7 * 301; i++) /* parameters that uint8 cannot take give 255 too */
        if (got[i] != (isnan(wanted[i]) ? invalid : wanted[i]) &&
            !(type == CUMATRIX_UINT8 && got[i] == 255))
          fail_msg("%s, type %d: %g is not %g", fill->name, type, got[i], wanted[i]);
      assert_guards_intact(&x);
      release_scratch();
    }
  }
}

typedef struct Range {
  uint64_t first, last;
  unsigned flags;
} Range;

#define BIT(n) (UINT64_C(1) << (n))
static const Range ranges[] = {{BIT(63), BIT(63) - 1, 0},
                               {0, UINT64_MAX, CUMATRIX_UNSIGNED},
                               {5, 3 * BIT(62) + 4, CUMATRIX_UNSIGNED},
                               {BIT(63) - 6, BIT(63) - 1, 0},
                               {BIT(63), BIT(63) + 2, 0},
                               {BIT(63) - 3, BIT(63) + 2, CUMATRIX_UNSIGNED},
                               {UINT64_MAX - 5, UINT64_MAX, CUMATRIX_UNSIGNED},
                               {-BIT(31), BIT(31) - 1, 0},
                               {-BIT(31), BIT(31) - 2, 0},
                               {BIT(31) - 3, BIT(31) + 2, 0},
                               {BIT(53) + 1, BIT(53) + 1, 0},
                               {-UINT64_C(7), 4, 0}};

enum { DRAWS = 6000 };

static CuMatrix fill_range(Range range, CuRand rng) {
  CuMatrix x = new_matrix(3, DRAWS / 3, CUMATRIX_INT64);
  assert_ok(range.flags ? cu_rand_uint64(&rng, &x, range.first, range.last)
                        : cu_rand_int64(&rng, &x, (int64_t)range.first, (int64_t)range.last));
  return x;
}

/* Thirds show a bias from a remainder, and the lowest bit a trip through double. */
static void long_ranges_are_covered_evenly(void **state) {
  (void)state;
  uint64_t digest = 0;
  for (int r = 0; r < COUNT_OF(ranges); r++) {
    const CuMatrix x = fill_range(ranges[r], cu_rand_stream(9, (uint32_t)r));
    const uint64_t *got = bits_in(&x), span = ranges[r].last - ranges[r].first;
    int in_first_third = 0, odd = 0;
    for (int i = 0; i < DRAWS; i++) {
      assert_true(got[i] - ranges[r].first <= span);
      in_first_third += got[i] - ranges[r].first <= span / 3;
      odd += (int)(got[i] & 1);
    }
    assert_near(in_first_third, span ? DRAWS / 3 : DRAWS, 4.5 * sqrt(DRAWS * 2.0 / 9));
    if (span > 2)
      assert_near(odd, DRAWS / 2.0, 4.5 * sqrt(DRAWS / 4.0));
    digest = digest * 31 + digest_of(&x);
  }
  assert_int_equal(digest, 0x08cb2fcacbd67752);
}

static void bounds_by_element_give_the_same_values(void **state) {
  (void)state;
  for (int r = 0; r < 2 * COUNT_OF(ranges); r++) {
    const Range range = ranges[r / 2];
    const bool inclusive = r % 2 || range.last == (range.flags ? UINT64_MAX : BIT(63) - 1);
    CuRand rng = test_generator(random_word(), 0);
    rng.position = random_word();
    const CuMatrix wanted = fill_range(range, rng);
    const uint64_t end = range.last + !inclusive;
    CuMatrix hi = matrix_of_bits(3, 1, CUMATRIX_INT64, (uint64_t[]){end, end, end});
    CuMatrix x = new_matrix(3, DRAWS / 3, CUMATRIX_INT64);
    assert_ok(cu_rand_fill(&rng, &x, cu_distribution_integers(range.flags | inclusive),
                           ((CuArgument[]){{.integer = (int64_t)range.first}, {.matrix = &hi}})));
    assert_int_equal(digest_of(&x), digest_of(&wanted));
  }
}

static void ranges_that_a_double_holds_keep_their_values(void **state) {
  (void)state;
  const int64_t bounds[][2] = {
      {0, 256}, {-3, 3000000000}, {INT32_MIN, 1}, {-(INT64_C(1) << 53), INT64_C(1) << 53}};
  for (int i = 0; i < COUNT_OF(bounds); i++)
    for (CuType type = CUMATRIX_INT64; type <= (i == 0 ? CUMATRIX_UINT8 : CUMATRIX_INT64); type++) {
      CuMatrix x = new_matrix(5, 99, type), y = new_matrix(5, 99, type),
               doubles = new_matrix(5, 99, CUMATRIX_DOUBLE);
      CuMatrix lo = matrix_of(1, 1, CUMATRIX_DOUBLE, &(double){(double)bounds[i][0]});
      CuMatrix hi = matrix_of_bits(1, 1, CUMATRIX_INT64, &bounds[i][1]);
      CuRand a = test_generator(4, 0), b = a, c = a;
      assert_ok(cu_rand_integers(&a, &doubles, bounds[i][0], bounds[i][1]));
      assert_ok(cu_rand_integers(&b, &x, bounds[i][0], bounds[i][1]));
      assert_ok(cu_rand_integers_each(&c, &y, &lo, &hi));
      assert_memory_equal(values_of(&x), values_of(&doubles), 5 * 99 * sizeof(double));
      assert_memory_equal(values_of(&y), values_of(&doubles), 5 * 99 * sizeof(double));
    }
}

static void bad_bounds_are_refused_or_marked(void **state) {
  (void)state;
  CuRand rng = test_generator(1, 0);
  CuMatrix x = new_matrix(1, 6, CUMATRIX_INT64), bytes = new_matrix(1, 6, CUMATRIX_UINT8);
  CuMatrix doubles = new_matrix(1, 6, CUMATRIX_DOUBLE), empty = new_matrix(0, 6, CUMATRIX_UINT8);
  assert_refused(cu_rand_integers(&rng, &x, INT64_MAX, INT64_MAX), "lo is 9223372036854775807");
  assert_refused(cu_rand_integers(&rng, &x, INT64_MIN, INT64_MIN), "less than the upper");
  assert_refused(cu_rand_uint64(&rng, &x, UINT64_MAX, 1), "lo is 18446744073709551615");
  assert_refused(cu_rand_integers(&rng, &bytes, -1, 5), "must hold");
  assert_refused(cu_rand_integers(&rng, &bytes, 0, 257), "must hold");
  assert_refused(cu_rand_int64(&rng, &doubles, 0, (INT64_C(1) << 53) + 1), "must hold");
  assert_refused(cu_rand_poisson(&rng, &bytes, 200), "100 for uint8");
  assert_refused(cu_rand_binomial(&rng, &bytes, 256, 0.5), "255 for uint8");
  assert_refused(cu_rand_gaussian(&rng, &x, 0, 1), "x is int64");
  assert_ok(cu_rand_integers(&rng, &empty, 0, 0));
  assert_int_equal(rng.position, 0);
  assert_null(cu_distribution_integers(4));
  CuMatrix lo = matrix_of(1, 6, CUMATRIX_DOUBLE, (double[]){0.5, NAN, 3, -1e19, 7, 0x1p63 - 1024});
  CuMatrix hi = matrix_of(1, 6, CUMATRIX_DOUBLE, (double[]){9, 9, 3, 9, 8, 0x1p63});
  assert_ok(cu_rand_integers_each(&rng, &x, &lo, &hi));
  assert_ok(cu_rand_integers_each(&rng, &bytes, &lo, &hi));
  assert_memory_equal(bits_in(&x), ((int64_t[]){-1, -1, -1, -1, 7}), 5 * sizeof(int64_t));
  assert_true(((int64_t *)bits_in(&x))[5] > INT64_MAX - 1024);
  assert_memory_equal(bits_in(&bytes), ((uint8_t[]){255, 255, 255, 255, 7, 255}), 6);
  CuMatrix ends =
      cu_matrix_wrap((int64_t[]){INT64_MAX, INT64_MAX - 1}, 1, 2, 2, CUMATRIX_INT64, CUMATRIX_HOST);
  assert_refused(cu_rand_check(cu_distribution_integers(0), CUMATRIX_INT64,
                               (CuArgument[]){{.integer = INT64_MAX - 1}, {.matrix = &ends}}),
                 "at index 1");
}

static void indexes_are_the_same_in_every_type(void **state) {
  (void)state;
  double logits[2 * 200] = {NAN};
  CuMatrix log_weights = matrix_of(2, 200, CUMATRIX_FLOAT, logits);
  CuMatrix wanted = new_matrix(2, 100, CUMATRIX_INT32);
  EACH_STORAGE_TYPE(type) {
    CuMatrix x = new_matrix(2, 100, type), many = new_matrix(1, 3000, type);
    CuVector picks = cu_matrix_col(&x, 0), wanted_picks = cu_matrix_col(&wanted, 0);
    CuRand rng = test_generator(2, 0), same = rng;
    assert_ok(cu_rand_permutation(&rng, &x));
    assert_ok(cu_rand_permutation(&same, &wanted));
    assert_ok(cu_rand_categorical(&rng, &picks, &log_weights));
    assert_ok(cu_rand_categorical(&same, &wanted_picks, &log_weights));
    const double *got = values_of(&x);
    assert_near(got[0], type == CUMATRIX_UINT8 ? 255 : type == CUMATRIX_INT64 ? -1 : NAN, 0);
    assert_memory_equal(got + 1, values_of(&wanted) + 1, 199 * sizeof(double));
    if (type != CUMATRIX_INT64)
      assert_refused(cu_rand_permutation(&rng, &many), "at most");
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(counts_are_those_of_a_double_fill),
      cmocka_unit_test(long_ranges_are_covered_evenly),
      cmocka_unit_test(bounds_by_element_give_the_same_values),
      cmocka_unit_test(ranges_that_a_double_holds_keep_their_values),
      cmocka_unit_test(bad_bounds_are_refused_or_marked),
      cmocka_unit_test(indexes_are_the_same_in_every_type),
  };
  return RUN_ON_ENGINES(cases);
}
