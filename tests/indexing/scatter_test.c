#include "tests/indexing/samples.h"

static void assert_bad_count(const CuVector *bad_count, int64_t expected) {
  double count;
  assert_ok(cu_vector_get(bad_count, 0, &count));
  assert_int_equal(count, expected);
}

typedef enum Effect { COPY, ADD, COUNT } Effect;

static void check_rows(int64_t targets, int64_t items, int64_t cols, Effect effect, bool async) {
  CuType type = effect == ADD ? random_real_type() : random_movable_type();
  Sample dst = random_sample(targets, cols, type), src = random_sample(items, cols, type);
  Sample list = random_indexes(items, targets, async);
  CuVector bad_count = vector_of(1, CUMATRIX_INT64, (double[]){5});
  if (effect == ADD)
    assert_ok(async ? cu_add_to_rows_async(&dst.m, -2, &src.m, &list.m, &bad_count)
                    : cu_add_to_rows(&dst.m, -2, &src.m, &list.m));
  else
    assert_ok(async ? cu_copy_to_rows_async(&dst.m, &src.m, &list.m, &bad_count)
                    : cu_copy_to_rows(&dst.m, &src.m, &list.m));
  int64_t bad = 5;
  for (int64_t i = 0; i < items; i++) {
    bad += is_bad(list.values[i], targets);
    for (int64_t c = 0; c < cols && list.values[i] >= 0 && !is_bad(list.values[i], targets); c++) {
      double *to = &dst.values[(int64_t)list.values[i] * cols + c], x = src.values[i * cols + c];
      *to = effect == ADD ? *to - 2 * x : x;
    }
  }
  assert_as_expected(&dst);
  assert_bad_count(&bad_count, bad);
  release_scratch();
}

static void rows_are_copied_and_added(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 200; trial++) {
    int64_t cols = random_size(1500), most = 100000 / (cols + 1);
    check_rows(random_size(most), random_size(most), cols, trial & 1 ? ADD : COPY, trial & 2);
  }
}

static CuStatus to_elements(Effect effect, const CuMatrix *dst, const CuMatrix *src,
                            const CuMatrix *rows, const CuMatrix *cols, const CuVector *bad_count) {
  if (bad_count)
    return effect == COPY  ? cu_copy_to_elements_async(dst, src, rows, cols, bad_count)
           : effect == ADD ? cu_add_elements_async(dst, 3, src, rows, cols, bad_count)
                           : cu_add_pair_counts_async(dst, rows, cols, bad_count);
  return effect == COPY  ? cu_copy_to_elements(dst, src, rows, cols)
         : effect == ADD ? cu_add_elements(dst, 3, src, rows, cols)
                         : cu_add_pair_counts(dst, rows, cols);
}

/* With as many items as rows, there is no list of rows. */
static void check_elements(int64_t height, int64_t width, int64_t items, Effect effect,
                           bool async) {
  CuType type = effect == ADD ? random_real_type() : random_movable_type();
  Sample dst = random_sample(height, width, type), src = random_line(items, type);
  Sample rows = random_indexes(items, height, async), cols = random_indexes(items, width, async);
  CuVector bad_count = new_vector(1, CUMATRIX_INT64);
  assert_ok(to_elements(effect, &dst.m, &src.m, items == height ? NULL : &rows.m, &cols.m,
                        async ? &bad_count : NULL));
  int64_t bad = 0;
  for (int64_t i = 0; i < items; i++) {
    double r = items == height ? (double)i : rows.values[i], c = cols.values[i], x = src.values[i];
    if (is_bad(r, height) || is_bad(c, width)) {
      bad++;
    } else if (r >= 0 && c >= 0) {
      double *to = &dst.values[(int64_t)r * width + (int64_t)c];
      *to = effect == COPY ? x : *to + (effect == ADD ? 3 * x : 1);
    }
  }
  assert_as_expected(&dst);
  assert_bad_count(&bad_count, bad);
  release_scratch();
}

static void elements_are_copied_added_and_counted(void **state) {
  (void)state;
  for (int trial = 0; trial < 240; trial++) {
    int64_t height = random_size(20000), width = random_size(1 + 100000 / (height + 1));
    check_elements(height, width, trial % 5 ? random_size(30000) : height, trial % 3, trial & 1);
  }
}

/* A GPU's blocks then sort several tiles each, and the host's threads share the runs. */
static void long_lists_scatter(void **state) {
  (void)state;
  skip_on_slow_backends();
  assert_ok(cu_cpu_set_threads(3));
  check_rows(70001, 1200007, 1, ADD, true);
  check_elements(301, 299, 1200007, COPY, false);
  for (int trial = 0; trial < 9; trial++) /* it hashes these targets */
    check_elements(500, 401, 20001, trial % 3, trial & 1);
  check_elements(1500, 1001, 150001, COUNT, true);
  check_rows(40000, 7001, 9, COPY, true);
}

static void indexes_are_counted(void **state) {
  (void)state;
  for (int trial = 0; trial < 60; trial++) {
    int64_t targets = random_size(50000), items = random_size(100000), bad = 0;
    Sample dst = random_line(targets, random_movable_type());
    Sample list = random_indexes(items, targets, trial & 1);
    CuVector bad_count = new_vector(1, CUMATRIX_INT64);
    assert_ok(trial & 1 ? cu_add_counts_async(&dst.m, &list.m, &bad_count)
                        : cu_add_counts(&dst.m, &list.m));
    for (int64_t i = 0; i < items; i++)
      if (is_bad(list.values[i], targets))
        bad++;
      else if (list.values[i] >= 0)
        dst.values[(int64_t)list.values[i]]++;
    assert_as_expected(&dst);
    assert_bad_count(&bad_count, bad);
    release_scratch();
  }
}

static void large_totals_keep_counting(void **state) {
  (void)state;
  CuVector zeros = new_vector(6, CUMATRIX_INT32);
  const CuType types[] = {CUMATRIX_FLOAT, CUMATRIX_INT32, CUMATRIX_INT64};
  const double before[] = {0x1p24, INT32_MAX - 2, 0x1p60};
  const int64_t after[] = {(1 << 24) + 6, INT32_MAX, (INT64_C(1) << 60) + 6};
  for (int i = 0; i < COUNT_OF(types); i++) {
    int64_t total;
    CuVector dst = vector_of(1, types[i], &before[i]);
    CuVector on_host = cu_vector_wrap(&total, 1, 1, CUMATRIX_INT64, CUMATRIX_HOST);
    assert_ok(cu_add_counts(&dst, &zeros));
    assert_ok(cu_copy(&on_host, &dst));
    assert_int_equal(total, after[i]);
  }
}

/* Many of the values lie on an edge, or next to one. The reference bisects the edges. */
static void values_fall_into_bins(void **state) {
  (void)state;
  for (int trial = 0; trial < 70; trial++) {
    int64_t bins = 1 + random_size(20000), rows = random_size(300), cols = random_size(300);
    double lo = trial & 1 ? 1 : random_between(0, 50),
           hi = trial & 1 ? 101 : random_between(51, 99);
    double width = (hi - lo) / (double)bins, *values = scratch(rows * cols, sizeof *values);
    for (int64_t i = 0; i < rows * cols; i++) {
      double edge = lo + (double)random_below(bins + 1) * width;
      values[i] = (double[]){edge,     nextafter(edge, 0),      nextafter(edge, 999),  hi, NAN,
                             INFINITY, random_between(-9, 120), random_between(lo, hi)}
          [random_below(8)];
    }
    Sample x = sample_of(rows, cols, trial % 7, values),
           dst = random_line(bins, random_movable_type());
    assert_ok(cu_add_histogram(&dst.m, &x.m, lo, hi));
    for (int64_t i = 0; i < rows * cols; i++) {
      int64_t bin = 0;
      for (int64_t step = 1 << 15; step > 0; step /= 2)
        bin += bin + step < bins && lo + (double)(bin + step) * width <= x.values[i] ? step : 0;
      dst.values[bin] += x.values[i] >= lo && x.values[i] <= hi;
    }
    assert_as_expected(&dst);
    release_scratch();
  }
}

/* Each target has a scale of its own. Rows 0 to 2 also get an infinity, both, and a NaN. */
static void sums_are_accurate_and_keep_their_bits(void **state) {
  (void)state;
  enum { USED = 7 };
  for (int trial = 0; trial < 16; trial++) {
    const int64_t items = trial & 8 ? 1000 : 20000;
    const CuType type = trial & 1 ? CUMATRIX_DOUBLE : CUMATRIX_FLOAT;
    const int64_t cols = trial & 2 ? 17 : 1, rows = trial & 4 ? 8 * items / cols + 1 : USED + 1;
    double *values = scratch(items * cols, sizeof *values),
           *targets = scratch(items, sizeof *targets);
    for (int64_t i = 0; i < items; i++) {
      targets[i] = (double)(i < 4 ? (i + 1) / 2 : random_below(USED));
      for (int64_t c = 0; c < cols; c++)
        values[i * cols + c] = i < 4
                                   ? (double[]){INFINITY, INFINITY, -INFINITY, NAN}[i]
                                   : random_between(0.5, 1) * pow(1e20, fmax(targets[i], 3) - 4.5);
    }
    Sample src = sample_of(items, cols, type, values), list = list_of(items, targets);
    const double *results[2];
    for (int run = 0; run < 2; run++) {
      CuMatrix dst = new_matrix(rows, cols, type), used = cu_matrix_range(&dst, 0, USED, 0, cols);
      assert_ok(cu_cpu_set_threads(1 + 2 * run));
      assert_ok(cu_add_to_rows(&dst, 1, &src.m, &list.m));
      results[run] = values_of(&used);
    }
    assert_memory_equal(results[0], results[1], (size_t)(USED * cols) * sizeof(double));
    long double sums[USED] = {0};
    for (int64_t i = 0; i < items; i++)
      sums[(int)targets[i]] += src.values[i * cols];
    for (int r = 0; r < USED; r++)
      assert_near(results[0][r * cols], sums[r],
                  r < 3 ? 0 : sums[r] * epsilon_of(type) * (type == CUMATRIX_FLOAT ? 0.51 : 4));
    release_scratch();
  }
}

static void alpha_reaches_only_the_named_rows(void **state) {
  (void)state;
  CuVector dst = vector_of(3, CUMATRIX_FLOAT, (double[]){1, 2, -0.0});
  CuVector src = vector_of(1, CUMATRIX_FLOAT, (double[]){1}), zero = new_vector(1, CUMATRIX_INT32);
  assert_ok(cu_add_to_rows(&dst, -INFINITY, &src, &zero));
  assert_memory_equal(values_of(CUMATRIX_ANY(&dst)), ((double[]){-INFINITY, 2, -0.0}),
                      sizeof(double[3]));
}

/* Read as reals, these integers are signalling NaNs. */
static void copies_keep_every_bit(void **state) {
  (void)state;
  for (int trial = 0; trial < 4; trial++) {
    const CuType type = trial & 1 ? CUMATRIX_INT64 : CUMATRIX_INT32;
    const double value = trial & 1 ? 0x7ff1p48 : 0x7f81p16;
    const int64_t items = trial & 2 ? 10000 : 3;
    CuVector dst = new_vector(1, type), src = new_vector(items, type);
    CuVector zeros = new_vector(items, CUMATRIX_INT32);
    assert_ok(cu_set(&src, value));
    assert_ok(cu_copy_to_rows(&dst, &src, &zeros));
    assert_near(values_of(CUMATRIX_ANY(&dst))[0], value, 0);
  }
}

static void a_bad_index_is_named_and_changes_nothing(void **state) {
  (void)state;
  for (int trial = 0; trial < 12; trial++) {
    const int64_t items = trial & 1 ? 20000 : 9, side = trial & 2 ? 500 : 3;
    Sample dst = random_sample(side, side, CUMATRIX_FLOAT),
           src = random_line(items, CUMATRIX_FLOAT);
    CuMatrix good = new_matrix(items, 1, CUMATRIX_INT32),
             bad = new_matrix(1, items, CUMATRIX_INT64);
    assert_ok(cu_matrix_set(&bad, 0, items - 1, 0x1p32));
    assert_refused(to_elements(trial % 3, &dst.m, &src.m, &good, &bad, NULL),
                   "] is 4294967296, but dst has");
    assert_ok(cu_matrix_set(&bad, 0, 8, -2));
    assert_refused(to_elements(trial % 3, &dst.m, &src.m, &bad, &good, NULL), "rows[8] is -2");
    assert_as_expected(&dst);
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix m = new_matrix(3, 2, CUMATRIX_FLOAT), other = new_matrix(3, 2, CUMATRIX_FLOAT);
  CuMatrix integers = new_matrix(3, 2, CUMATRIX_INT32), none = new_matrix(0, 2, CUMATRIX_FLOAT);
  CuVector list = new_vector(3, CUMATRIX_INT32), pair = new_vector(2, CUMATRIX_INT32);
  CuVector reals = new_vector(3, CUMATRIX_FLOAT), bytes = new_vector(3, CUMATRIX_UINT8);
  CuVector longs = new_vector(3, CUMATRIX_INT64), first_long = cu_vector_range(&longs, 0, 1);
  assert_refused(cu_copy_to_rows(&m, &m, &list), "src overlaps dst");
  assert_refused(cu_copy_to_rows(&m, &reals, &list), "as many columns");
  assert_refused(cu_copy_to_rows(&m, &other, &pair), "indexes has 2 elements; it needs 3");
  assert_refused(cu_copy_to_rows(&m, &other, NULL), "indexes is NULL");
  assert_refused(cu_copy_to_rows(&none, &other, &list), "indexes[0] is 0, but dst has 0 rows");
  assert_refused(cu_add_to_rows(&integers, 1, &m, &list), "dst is int32");
  assert_refused(cu_add_to_rows(&m, 1, &other, &reals), "indexes is float");
  assert_refused(cu_add_to_rows_async(&m, 1, &other, &list, NULL), "bad_count is NULL");
  assert_refused(cu_add_to_rows_async(&m, 1, &other, &list, &list), "bad_count is int32");
  assert_refused(cu_add_to_rows_async(&m, 1, &other, &list, &longs), "bad_count has 3");
  assert_refused(cu_add_elements(&m, 1, &other, &list, &list), "src is 3 x 2");
  assert_refused(cu_add_elements(&m, 1, &reals, &list, NULL), "cols is NULL");
  assert_refused(cu_add_pair_counts(&m, NULL, &pair), "rows is NULL");
  assert_refused(cu_add_pair_counts(NULL, &list, &list), "dst is NULL");
  assert_refused(cu_add_counts(&list, &list), "indexes overlaps dst");
  assert_refused(cu_add_counts(&bytes, &list), "dst is uint8");
  assert_refused(cu_add_counts(&m, &list), "dst is 3 x 2");
  assert_refused(cu_add_counts_async(&longs, &list, &first_long), "bad_count overlaps dst");
  assert_refused(cu_add_counts_async(&list, &longs, &first_long), "bad_count overlaps indexes");
  assert_refused(cu_add_histogram(&list, &m, 1, 1), "lo must be less");
  assert_refused(cu_add_histogram(&list, &m, 0, INFINITY), "finite");
  assert_refused(cu_add_histogram(&list, &m, 1e16, 1e16 + 2), "too narrow");
  assert_refused(cu_add_histogram(&none, &m, 0, 1), "dst is empty");
  assert_refused(cu_add_histogram(&reals, &reals, 0, 1), "x overlaps dst");
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(rows_are_copied_and_added),
                                     cmocka_unit_test(elements_are_copied_added_and_counted),
                                     cmocka_unit_test(long_lists_scatter),
                                     cmocka_unit_test(indexes_are_counted),
                                     cmocka_unit_test(large_totals_keep_counting),
                                     cmocka_unit_test(values_fall_into_bins),
                                     cmocka_unit_test(sums_are_accurate_and_keep_their_bits),
                                     cmocka_unit_test(alpha_reaches_only_the_named_rows),
                                     cmocka_unit_test(copies_keep_every_bit),
                                     cmocka_unit_test(a_bad_index_is_named_and_changes_nothing),
                                     cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
