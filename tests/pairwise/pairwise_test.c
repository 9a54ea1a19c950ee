#include "tests/support/linear.h"
#include <math.h>

enum { METRICS = CUMATRIX_MAX + 1 };

/* Of a large result it checks a sample, which includes the last element. */
static void check_distances(const CuMatrix *a, const CuMatrix *b, CuMetric metric) {
  Guarded c = guarded_view(a->rows, b->rows, a->type);
  assert_ok(cu_set(&c.view, NAN));
  assert_ok(cu_pairwise(&c.view, a, b, metric));
  const double *x = values_of(a), *y = values_of(b), *got = values_of(&c.view);
  int64_t cols = a->cols, count = a->rows * b->rows, gap = 1 + count * cols / 200000;
  for (int64_t i = count - 1; i >= 0; i -= 1 + random_below(gap)) {
    long double expected =
        reference_distance(x + i / b->rows * cols, y + i % b->rows * cols, cols, metric);
    long double scale = isfinite(expected) ? expected : 0;
    assert_near(got[i], expected, (2 + sqrtl(cols)) * epsilon_of(a->type) * scale);
  }
  assert_guards_intact(&c);
}

static void check_random(int64_t a_rows, int64_t b_rows, int64_t cols, CuMetric metric) {
  CuType type = random_real_type();
  CuMatrix a = random_operand(a_rows, cols, type).view, b = random_operand(b_rows, cols, type).view;
  check_distances(&a, &b, metric);
  release_scratch();
}

static void distances_match_the_reference(void **state) {
  (void)state;
  for (int trial = 0; trial < 240; trial++) {
    int64_t a_rows = random_extent(100), b_rows = random_extent(200), cols = random_extent(300);
    check_random(a_rows, b_rows, cols, (CuMetric)(trial % METRICS));
  }
}

static const int64_t extreme_shapes[][3] = {
    {301, 3900, 21}, {1, 5001, 40},   {5001, 3, 7},  {2001, 20, 150}, {2, 3, 30001},
    {9, 33, 9001},   {270, 520, 600}, {600, 700, 1}, {18, 18, 33900}, {3, 301, 1500}};

static void extreme_shapes_match_on_many_threads(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  int rounds = test_device() == CUMATRIX_HOST ? 1 : METRICS;
  for (int i = 0; i < rounds * COUNT_OF(extreme_shapes); i++) {
    const int64_t *shape = extreme_shapes[i / rounds];
    check_random(shape[0], shape[1], shape[2], (CuMetric)(i % METRICS));
  }
}

/* Aligned rows are loaded in wider pieces. */
static void aligned_rows_match(void **state) {
  (void)state;
  cu_debug_strides(false);
  for (int trial = 0; trial < 2 * METRICS; trial++) {
    CuType type = trial < METRICS ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE;
    int64_t cols = 68 + trial % 3, b_rows = test_device() == CUMATRIX_HOST ? 100 : 9000;
    CuMatrix source = random_operand(b_rows, cols, type).view, b = new_matrix(b_rows, cols, type);
    assert_ok(cu_copy(&b, &source));
    CuMatrix a = cu_matrix_range(&b, 1, trial % 2 ? 5 : 97, 0, cols);
    check_distances(&a, &b, (CuMetric)(trial % METRICS));
    release_scratch();
  }
}

static const int64_t small_shapes[][3] = {{2, 3, 40},   {2, 3, 300},  {9, 70, 5},  {70, 5, 200},
                                          {9, 30, 600}, {3, 5, 2000}, {5, 66, 530}};

static CuMatrix values_around(const int64_t shape[3], int side, CuType type, double centre,
                              double spread) {
  double *values = scratch(shape[side] * shape[2], sizeof *values);
  for (int64_t i = 0; i < shape[side] * shape[2]; i++)
    values[i] = centre + spread * random_between(-1, 1);
  return matrix_of(shape[side], shape[2], type, values);
}

static void check_around(CuType type, double centre, double spread, CuMetric metric) {
  for (int i = 0; i < COUNT_OF(small_shapes); i++) {
    CuMatrix a = values_around(small_shapes[i], 0, type, centre, spread);
    CuMatrix b = values_around(small_shapes[i], 1, type, centre, spread);
    check_distances(&a, &b, metric);
    check_distances(&a, &a, metric);
  }
}

static void near_rows_lose_no_digits(void **state) {
  (void)state;
  check_around(CUMATRIX_FLOAT, 1e4, 1e-2, CUMATRIX_SQEUCLIDEAN);
  check_around(CUMATRIX_DOUBLE, 1e9, 1e-3, CUMATRIX_EUCLIDEAN);
}

static void euclidean_distance_neither_overflows_nor_underflows(void **state) {
  (void)state;
  check_around(CUMATRIX_FLOAT, 0, 1e30, CUMATRIX_EUCLIDEAN);
  check_around(CUMATRIX_FLOAT, 0, 1e-30, CUMATRIX_EUCLIDEAN);
  check_around(CUMATRIX_DOUBLE, 0, 1e200, CUMATRIX_EUCLIDEAN);
  check_around(CUMATRIX_DOUBLE, 0, 1e-200, CUMATRIX_EUCLIDEAN);
}

static void nan_and_infinity_reach_only_their_own_distances(void **state) {
  (void)state;
  for (int trial = 0; trial < METRICS * COUNT_OF(small_shapes); trial++) {
    const int64_t *shape = small_shapes[trial / METRICS];
    CuType type = random_real_type();
    CuMatrix a = values_around(shape, 0, type, 0, 1), b = values_around(shape, 1, type, 0, 1);
    assert_ok(cu_matrix_set(&b, 0, random_below(b.cols), trial % 3 ? NAN : -NAN));
    assert_ok(cu_matrix_set(&a, 1, 2, INFINITY));
    assert_ok(cu_matrix_set(&b, 2, 2, INFINITY));
    check_distances(&a, &b, (CuMetric)(trial % METRICS));
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix a = new_matrix(3, 3, CUMATRIX_FLOAT), c = new_matrix(3, 3, CUMATRIX_FLOAT);
  CuMatrix wide = new_matrix(3, 4, CUMATRIX_FLOAT), doubles = new_matrix(3, 3, CUMATRIX_DOUBLE);
  CuMatrix integers = new_matrix(3, 3, CUMATRIX_INT32);
  assert_refused(cu_pairwise(&c, &a, &wide, CUMATRIX_L1), "columns");
  assert_refused(cu_pairwise(&wide, &a, &a, CUMATRIX_L1), "must be 3 x 3");
  assert_refused(cu_pairwise(&doubles, &a, &a, CUMATRIX_L1), "one type");
  assert_refused(cu_pairwise(&c, &integers, &integers, CUMATRIX_L1), "int32");
  assert_refused(cu_pairwise(&c, &a, &c, CUMATRIX_L1), "c overlaps b");
  assert_refused(cu_pairwise(&c, &a, &a, 9), "metric is 9");
  assert_refused(cu_pairwise(NULL, &a, &a, CUMATRIX_L1), "c is NULL");
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(distances_match_the_reference),
      cmocka_unit_test(extreme_shapes_match_on_many_threads),
      cmocka_unit_test(aligned_rows_match),
      cmocka_unit_test(near_rows_lose_no_digits),
      cmocka_unit_test(euclidean_distance_neither_overflows_nor_underflows),
      cmocka_unit_test(nan_and_infinity_reach_only_their_own_distances),
      cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
