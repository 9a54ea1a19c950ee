/* An element's value depends on its position alone: not on strides, shapes or how fills are cut. */
#include "tests/support/fills.h"
#include <math.h>

static CuRand somewhere(void) {
  static const uint64_t landmarks[] = {0, UINT64_C(1) << 32, UINT64_C(1) << 34};
  CuRand rng = test_generator(random_word(), (uint32_t)random_word());
  cu_rand_skip(&rng, landmarks[random_below(3)] - (uint64_t)random_below(3000));
  return rng;
}

static void assert_same_bits(const TestFill *fill, const CuMatrix *a, const CuMatrix *b) {
  if (digest_of(a) != digest_of(b))
    fail_msg("%s differs in type %d, %lld x %lld", fill->name, (int)a->type, (long long)a->rows,
             (long long)a->cols);
}

static void check_view(const TestFill *fill, CuType type, int64_t rows, int64_t cols) {
  CuRand rng = somewhere(), same = rng;
  Guarded guarded = guarded_view(rows, cols, type);
  CuMatrix flat = new_matrix(1, rows * cols, type);
  run_test_fill(fill, &rng, &guarded.view);
  run_test_fill(fill, &same, &flat);
  assert_true(rng.position == same.position);
  assert_same_bits(fill, &guarded.view, &flat);
  assert_guards_intact(&guarded);
  release_scratch();
}

static void any_view_gets_the_flat_values_and_nothing_else_changes(void **state) {
  (void)state;
  static const int64_t odd_shapes[][2] = {{0, 5}, {5, 0}, {1, 1}, {3, 1}, {5, 11}, {1, 55}};
  EACH_FILL_AND_TYPE (fill, type) {
    const int64_t *odd = odd_shapes[random_below(COUNT_OF(odd_shapes))];
    check_view(fill, type, odd[0], odd[1]);
    check_view(fill, type, 1 + random_below(3000), 1 + random_below(4));
    check_view(fill, type, 1 + random_below(60), 5 + random_below(300));
    check_view(fill, type, 1 + random_below(4), 250 + random_below(9000));
  }
}

static void two_fills_equal_one_joined_fill(void **state) {
  (void)state;
  EACH_FILL_AND_TYPE (fill, type) {
    for (int64_t cols = 7; cols < 8000; cols *= 1001) {
      CuRand rng = somewhere(), joined_rng = rng;
      CuMatrix parts = new_matrix(2, cols, type), joined = new_matrix(2, cols, type);
      for (int64_t row = 0; row < 2; row++) {
        CuMatrix part = cu_matrix_range(&parts, row, 1, 0, cols);
        run_test_fill(fill, &rng, &part);
      }
      run_test_fill(fill, &joined_rng, &joined);
      assert_same_bits(fill, &parts, &joined);
    }
    release_scratch();
  }
}

/* The GPU's tiles grow with the fill, so only a long one reaches the longest. */
static void a_long_fill_equals_its_pieces(void **state) {
  (void)state;
  skip_unless_gpu();
  enum { ROWS = 4400, COLS = 1001, PIECE = 40 };
  for (int i = 0; i < test_fill_count; i++) {
    const TestFill *fill = &test_fills[i];
    CuType type = (CuType)random_below(3);
    while (!(fill->types >> type & 1))
      type = (CuType)random_below(3);
    CuRand rng = somewhere(), skipped = rng;
    cu_debug_strides(i % 2);
    CuMatrix whole = new_matrix(i % 2 ? ROWS : 1, i % 2 ? COLS : ROWS * COLS, type);
    CuMatrix piece = new_matrix(PIECE, COLS, type);
    run_test_fill(fill, &rng, &whole);
    cu_rand_skip(&skipped, (ROWS - PIECE) * COLS);
    run_test_fill(fill, &skipped, &piece);
    CuMatrix end = i % 2 ? cu_matrix_range(&whole, ROWS - PIECE, PIECE, 0, COLS)
                         : cu_matrix_range(&whole, 0, 1, (ROWS - PIECE) * COLS, PIECE * COLS);
    assert_same_bits(fill, &piece, &end);
    release_scratch();
  }
}

static void three_million_rows_of_one_column(void **state) {
  (void)state;
  skip_on_slow_backends();
  check_view(&test_fills[4], CUMATRIX_FLOAT, 3000000, 1);
}

static void discrete_values_are_the_same_in_every_type(void **state) {
  (void)state;
  enum { COUNT = 3001 };
  EACH_FILL_AND_TYPE (fill, type) {
    if (fill->types != IN_ALL || type == CUMATRIX_INT32)
      continue;
    CuRand rng = somewhere(), same = rng;
    CuMatrix real = new_matrix(1, COUNT, type), whole = new_matrix(1, COUNT, CUMATRIX_INT32);
    run_test_fill(fill, &rng, &real);
    run_test_fill(fill, &same, &whole);
    const double *reals = values_of(&real), *wholes = values_of(&whole);
    for (int i = 0; i < COUNT; i++) { /* int32 stops at its largest number, and float rounds */
      double rounded = type == CUMATRIX_FLOAT ? (float)wholes[i] : wholes[i];
      assert_near(isnan(reals[i]) ? -1 : fmin(reals[i], INT32_MAX), fmin(rounded, INT32_MAX), 0);
    }
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(any_view_gets_the_flat_values_and_nothing_else_changes),
      cmocka_unit_test(two_fills_equal_one_joined_fill),
      cmocka_unit_test(a_long_fill_equals_its_pieces),
      cmocka_unit_test(three_million_rows_of_one_column),
      cmocka_unit_test(discrete_values_are_the_same_in_every_type),
  };
  return RUN_ON_ENGINES(cases);
}
