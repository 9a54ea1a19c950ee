/* docs/sobol.md, followed digit by digit with Random123 and the C library. */
#include "tests/statistics/special.h"
#include "tests/support/fills.h"
#include <Random123/philox.h>
#include <inttypes.h>
#include <math.h>

enum { DIMENSIONS = CUMATRIX_SOBOL_DIMENSIONS };

static uint32_t directions[DIMENSIONS][33]; /* m_k / 2^k in units of 2^-32, for k from 1 */

static uint32_t read_bits(int count) {
  static const uint32_t file[] = {
#include "sobol_directions.inc"
  };
  static int next;
  uint32_t value = 0;
  for (; count > 0; count--, next++)
    value = value << 1 | (file[next / 32] >> (31 - next % 32) & 1);
  return value;
}

/* Joe and Kuo's recurrence, on the integers m_k. */
static void read_directions(void) {
  for (int j = 0; j < DIMENSIONS; j++) {
    uint32_t polynomial = j ? read_bits(19) : 1, m[33];
    const int s = ilogb(polynomial);
    for (int k = 1; k <= 32; k++) {
      m[k] = j == 0 ? 1 : k <= s ? 2 * read_bits(k - 1) + 1 : m[k - s];
      for (int i = 1; k > s && i <= s; i++)
        m[k] ^= (polynomial >> (s - i) & 1) * m[k - i] << i;
      directions[j][k] = m[k] << (32 - k);
    }
  }
}

static uint32_t reverse(uint32_t x) {
  uint32_t reversed = 0;
  for (int bit = 0; bit < 32; bit++)
    reversed |= (x >> bit & 1) << (31 - bit);
  return reversed;
}

static uint64_t fraction_of(CuSobol sobol, uint64_t point, uint32_t j) {
  uint32_t w = 0, k[4];
  for (int bit = 0; bit < 32; bit++)
    w ^= ((point ^ point >> 1) >> bit & 1) * directions[j][bit + 1];
  if (!sobol.scrambled)
    return (uint64_t)w << 32;
  philox4x32_ctr_t counter = {{0, 0, sobol.stream, 254 << 17}};
  philox4x32_key_t key = {{(uint32_t)sobol.seed, (uint32_t)(sobol.seed >> 32)}};
  counter = philox4x32_R(10, counter, key);
  for (int i = 0; i < 4; i++) {
    uint32_t h = counter.v[i] + 0x9e3779b9 * j;
    h = 0x85ebca6b * (h ^ h >> 16);
    h = 0xc2b2ae35 * (h ^ h >> 13);
    k[i] = h ^ h >> 16;
  }
  uint32_t x = reverse(w) * (k[0] | 1) + k[1];
  const uint32_t t = x ^ 0x6a09e666 * x;
  x = t * (k[2] | 1) + k[3];
  x ^= 0xbb67ae86 * x;
  x ^= 0x3c6ef372 * x;
  return (uint64_t)reverse(x) << 32 | t;
}

static Wide leading_bits(CuSobol sobol, uint64_t fraction, int bits) {
  return ldexpl(fraction >> (64 - bits) | sobol.scrambled, -bits);
}

static void check_value(CuSobol sobol, uint64_t fraction, CuType type, bool gaussian,
                        double value) {
  if (!gaussian) {
    assert_near(value, leading_bits(sobol, fraction, type == CUMATRIX_FLOAT ? 24 : 53), 0);
    return;
  }
  const Wide u = leading_bits(sobol, fraction, type == CUMATRIX_FLOAT ? 32 : 64);
  const Wide excess = u < 0.5 ? normal_below(value) - u : 1 - u - normal_below(-value);
  assert_near(excess / normal_density(value), 0, 6 * epsilon_of(type) * fmax(fabs(value), 0.25));
}

static CuStatus fill(CuSobol *sobol, const CuMatrix *x, bool gaussian) {
  return gaussian ? cu_sobol_gaussian(sobol, x) : cu_sobol_uniform(sobol, x);
}

/* Anywhere, or across a power of two, or at either end. */
static CuSobol random_sobol(int64_t rows, bool gaussian) {
  CuSobol sobol = random_below(4) ? cu_sobol_scrambled(random_word(), (uint32_t)random_word())
                                  : cu_sobol_unscrambled();
  const int64_t least = gaussian && !sobol.scrambled, most = (int64_t)CUMATRIX_SOBOL_POINTS - rows;
  const int64_t starts[] = {0, most, random_below(most),
                            (INT64_C(1) << random_below(32)) - random_below(rows + 1)};
  sobol.position = (uint64_t)larger(starts[random_below(COUNT_OF(starts))], least);
  return sobol;
}

static int64_t random_size(int64_t most) {
  return (int64_t)exp(random_between(0, log((double)most + 1)));
}

static void check_points(CuSobol sobol, const CuMatrix *x, bool gaussian) {
  const double *values = values_of(x);
  const int64_t count = x->rows * x->cols;
  for (int64_t i = 0; i < count; i += i < 300 || i > count - 400 ? 1 : 1 + random_below(100))
    check_value(
        sobol,
        fraction_of(sobol, sobol.position + (uint64_t)(i / x->cols), (uint32_t)(i % x->cols)),
        x->type, gaussian, values[i]);
}

static void points_follow_their_definition_on_any_view(void **state) {
  (void)state;
  for (int trial = 0; trial < 200; trial++) {
    const int64_t cols = trial < 4 ? DIMENSIONS : random_size(trial % 4 ? 200 : 3000);
    const int64_t rows = random_size(trial % 8 ? larger(20000 / cols, 3) : 300000 / cols);
    const bool gaussian = random_below(2);
    Guarded guarded = guarded_view(rows, cols, random_real_type());
    CuMatrix packed = cu_matrix_wrap(new_matrix(1, rows * cols, guarded.view.type).data, rows, cols,
                                     cols, guarded.view.type, test_device());
    const CuSobol start = random_sobol(rows, gaussian);
    CuSobol first = start, second = start;
    assert_ok(cu_cpu_set_threads(1 + trial % 3));
    assert_ok(fill(&first, &guarded.view, gaussian));
    assert_ok(fill(&second, &packed, gaussian));
    assert_true(first.position == start.position + (uint64_t)rows);
    assert_guards_intact(&guarded);
    check_points(start, &packed, gaussian);
    assert_memory_equal(values_of(&packed), values_of(&guarded.view), rows * cols * sizeof(double));
    release_scratch();
  }
}

static void arrays_may_be_transposed_or_reversed(void **state) {
  (void)state;
  for (int trial = 0; trial < 40; trial++) {
    const int64_t cols = random_size(400), rows = random_size(30000 / cols);
    const bool gaussian = trial % 2, reversed = trial % 4 < 2;
    const Guarded guarded = guarded_view(cols, rows, random_real_type());
    const CuMatrix stored = guarded.view, expected = new_matrix(rows, cols, stored.type);
    const CuVector last = cu_matrix_col(&stored, rows - 1);
    const CuArray x = {reversed ? last.data : stored.data,
                       2,
                       (int64_t[]){rows, cols},
                       (int64_t[]){reversed ? -1 : 1, stored.stride},
                       stored.type,
                       stored.device};
    CuSobol sobol = random_sobol(rows, gaussian), plain = sobol;
    assert_ok(gaussian ? cu_sobol_gaussian_array(&sobol, &x) : cu_sobol_uniform_array(&sobol, &x));
    assert_ok(fill(&plain, &expected, gaussian));
    assert_true(sobol.position == plain.position);
    assert_guards_intact(&guarded);
    const double *values = values_of(&stored), *wanted = values_of(&expected);
    for (int64_t r = 0; r < rows; r++)
      for (int64_t c = 0; c < cols; c++)
        assert_true(values[c * rows + (reversed ? rows - 1 - r : r)] == wanted[r * cols + c]);
    release_scratch();
  }
}

static void halves_are_rounded_floats_and_stay_inside(void **state) {
  (void)state;
  enum { ROWS = 9001, COLS = 3 };
  for (int trial = 0; trial < 4; trial++) {
    const CuType type = trial % 2 ? CUMATRIX_FLOAT16 : CUMATRIX_BFLOAT16;
    const bool gaussian = trial < 2;
    const Guarded half = guarded_view(ROWS, COLS, type);
    const CuMatrix floats = new_matrix(ROWS, COLS, CUMATRIX_FLOAT);
    const CuMatrix rounded = new_matrix(ROWS, COLS, type);
    CuSobol first = cu_sobol_scrambled(5, 0), second = first;
    assert_ok(fill(&first, &half.view, gaussian));
    assert_ok(fill(&second, &floats, gaussian));
    assert_ok(cu_copy(&rounded, &floats));
    assert_guards_intact(&half);
    const double most = gaussian ? INFINITY : type == CUMATRIX_FLOAT16 ? 1 - 0x1p-11 : 1 - 0x1p-8;
    const double *values = values_of(&half.view), *wanted = values_of(&rounded);
    for (int i = 0; i < ROWS * COLS; i++)
      assert_true(values[i] == fmin(wanted[i], most) && (gaussian || values[i] > 0));
  }
}

/* Finds, digit by digit, the point whose scrambled first coordinate is all zeros or all ones. */
static uint64_t extreme_point(CuSobol sobol, uint64_t wanted) {
  uint64_t point = 0;
  for (int bit = 0; bit < 32; bit++)
    if ((fraction_of(sobol, point, 0) ^ wanted) >> (63 - bit) & 1)
      point ^= (UINT64_C(2) << bit) - 1; /* flips that bit of the Gray code */
  assert_true(fraction_of(sobol, point, 0) >> 32 == wanted >> 32);
  return point;
}

static void the_most_extreme_points_are_inside_and_finite(void **state) {
  (void)state;
  for (int trial = 0; trial < 16; trial++) {
    const bool upper = trial & 1, gaussian = trial & 2;
    const CuMatrix x = new_matrix(1, 1, trial & 4 ? CUMATRIX_DOUBLE : CUMATRIX_FLOAT);
    CuSobol sobol = cu_sobol_scrambled(random_word(), 0);
    sobol.position = extreme_point(sobol, upper ? UINT64_MAX : 0);
    const CuSobol start = sobol;
    assert_ok(fill(&sobol, &x, gaussian));
    check_points(start, &x, gaussian);
    const double value = *values_of(&x);
    assert_true(gaussian ? fabs(value) > 6.2 && fabs(value) < 9.1 : value > 0 && value < 1);
  }
}

/* These values are a stored format, so the digests never change. */
static void digests_hold(void **state) {
  (void)state;
  static const uint64_t digests[2][2][2] = {
      /* by scramble, by distribution, by type */
      {{0x047b12d6fdb15d9c, 0x316cce362e378407}, {0x03d15ffbb6c1e3af, 0x2a3963a9f0f0856b}},
      {{0xd9d2a43ad82fe677, 0x3f4eb9cbdf39ae35}, {0x12bf15e7536adc19, 0x84d2a36f96a211c1}}};
  int wrong = 0;
  for (int which = 0; which < 4; which++) {
    EACH_REAL_TYPE (type) {
      const bool scrambled = which / 2, gaussian = which % 2;
      CuSobol sobol = {0x0123456789abcdef, 0x7ffffffb, 77, scrambled};
      const CuMatrix x = new_matrix(13, DIMENSIONS, type);
      assert_ok(fill(&sobol, &x, gaussian));
      if (digest_of(&x) != digests[scrambled][gaussian][type]) {
        print_error("case %d in type %d gives 0x%016" PRIx64 "\n", which, (int)type, digest_of(&x));
        wrong++;
      }
    }
  }
  assert_int_equal(wrong, 0);
}

static void bad_input_changes_nothing(void **state) {
  (void)state;
  const CuMatrix x = matrix_of(2, 1, CUMATRIX_FLOAT, (double[]){7, 7});
  const CuMatrix integers = new_matrix(2, 1, CUMATRIX_INT32);
  const CuMatrix too_wide = new_matrix(1, DIMENSIONS + 1, CUMATRIX_FLOAT);
  const CuMatrix invalid = cu_matrix_range(&x, 0, 3, 0, 1);
  CuSobol sobol = cu_sobol_unscrambled();
  assert_refused(cu_sobol_uniform(NULL, &x), "sobol is NULL");
  assert_refused(cu_sobol_uniform(&sobol, NULL), "x is NULL");
  assert_refused(cu_sobol_uniform(&sobol, &invalid), "invalid view");
  assert_refused(cu_sobol_uniform(&sobol, &integers), "x is int32");
  assert_refused(cu_sobol_uniform(&sobol, &too_wide), "at most 21201");
  assert_refused(cu_sobol_gaussian(&sobol, &x), "origin");
  CuArray array = {x.data, 1, (int64_t[]){2, 1}, (int64_t[]){0, 1}, x.type, x.device};
  assert_refused(cu_sobol_uniform_array(&sobol, &array), "overlap");
  array.strides = NULL;
  assert_refused(cu_sobol_uniform_array(&sobol, &array), "1 axes");
  assert_refused(cu_sobol_gaussian_array(&sobol, NULL), "x is NULL");
  assert_true(sobol.position == 0);
  const uint64_t too_late[] = {CUMATRIX_SOBOL_POINTS - 1, CUMATRIX_SOBOL_POINTS, UINT64_MAX};
  for (int i = 0; i < COUNT_OF(too_late); i++) {
    sobol.position = too_late[i];
    assert_refused(cu_sobol_gaussian(&sobol, &x), "would pass the last");
    assert_true(sobol.position == too_late[i]);
  }
  assert_true(values_of(&x)[0] == 7 && values_of(&x)[1] == 7);
}

static void a_vector_is_one_dimension_and_empty_fills_count_their_rows(void **state) {
  (void)state;
  const CuVector v = new_vector(4, CUMATRIX_DOUBLE);
  const CuMatrix column = cu_vector_as_matrix(&v), no_rows = new_matrix(0, 5, CUMATRIX_FLOAT);
  const CuMatrix no_cols = cu_matrix_range(&column, 0, 4, 0, 0);
  CuSobol sobol = cu_sobol_unscrambled();
  assert_ok(cu_sobol_gaussian(&sobol, &no_rows));
  assert_ok(cu_sobol_uniform(&sobol, &no_cols));
  assert_ok(cu_sobol_uniform(&sobol, &v));
  assert_memory_equal(values_of(&column), ((double[]){0.375, 0.875, 0.625, 0.125}), 32);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(points_follow_their_definition_on_any_view),
      cmocka_unit_test(arrays_may_be_transposed_or_reversed),
      cmocka_unit_test(halves_are_rounded_floats_and_stay_inside),
      cmocka_unit_test(the_most_extreme_points_are_inside_and_finite),
      cmocka_unit_test(digests_hold),
      cmocka_unit_test(bad_input_changes_nothing),
      cmocka_unit_test(a_vector_is_one_dimension_and_empty_fills_count_their_rows)};
  read_directions();
  return RUN_ON_BACKENDS(cases);
}
