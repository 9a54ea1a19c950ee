/* The calls that read by index. copy_test.c has the plain gathers of rows and columns. */
#include "tests/indexing/samples.h"

static double invalid_value(CuType type) {
  return type == CUMATRIX_FLOAT || type == CUMATRIX_DOUBLE ? NAN : -1;
}

static void check_gather(int64_t rows, int64_t cols, int64_t choices, bool by_rows, bool adds) {
  CuType type = adds ? random_real_type() : random_movable_type();
  Sample dst = random_sample(rows, cols, type);
  Sample src = random_sample(by_rows ? choices : rows, by_rows ? cols : choices, type);
  Sample list = random_indexes(by_rows ? rows : cols, choices, true);
  assert_ok(by_rows && adds ? cu_add_rows_async(&dst.m, 1, &src.m, &list.m)
            : by_rows       ? cu_copy_rows_async(&dst.m, &src.m, &list.m)
            : adds          ? cu_add_cols_async(&dst.m, &src.m, &list.m)
                            : cu_copy_cols_async(&dst.m, &src.m, &list.m));
  for (int64_t i = 0; i < rows * cols; i++) {
    int64_t r = i / cols, c = i % cols, index = (int64_t)list.values[by_rows ? r : c];
    double x = is_bad((double)index, choices) ? invalid_value(type)
               : index < 0                    ? 0
                           : src.values[by_rows ? index * cols + c : r * choices + index];
    dst.values[i] = adds ? dst.values[i] + x : x;
  }
  assert_as_expected(&dst);
  release_scratch();
}

static void a_bad_index_gathers_nan(void **state) {
  (void)state;
  for (int trial = 0; trial < 120; trial++)
    check_gather(random_size(400), random_size(400), random_size(300), trial & 1, trial & 2);
  for (int trial = 0; trial < 2; trial++) /* a GPU stages these rows */
    check_gather(140, 1100, 4100, false, trial);
}

static void elements_are_looked_up(void **state) {
  (void)state;
  for (int trial = 0; trial < 100; trial++) {
    const int64_t height = random_size(3000), width = random_size(30);
    const bool async = trial & 1, one_a_row = trial & 2;
    const int64_t count = one_a_row ? height : random_size(50000);
    CuType type = random_movable_type();
    Sample dst = random_line(count, type), src = random_sample(height, width, type);
    Sample rows = random_indexes(count, height, async), cols = random_indexes(count, width, async);
    const CuMatrix *row_list = one_a_row ? NULL : &rows.m;
    assert_ok(async ? cu_lookup_async(&dst.m, &src.m, row_list, &cols.m)
                    : cu_lookup(&dst.m, &src.m, row_list, &cols.m));
    for (int64_t i = 0; i < count; i++) {
      double r = one_a_row ? (double)i : rows.values[i], c = cols.values[i];
      dst.values[i] = is_bad(r, height) || is_bad(c, width) ? invalid_value(type)
                      : r < 0 || c < 0                      ? 0
                                       : src.values[(int64_t)r * width + (int64_t)c];
    }
    assert_as_expected(&dst);
    release_scratch();
  }
}

static CuStatus sum_ranges(bool of_rows, bool async, const CuMatrix *dst, const CuMatrix *src,
                           const CuMatrix *starts, const CuMatrix *ends) {
  if (of_rows)
    return (async ? cu_add_row_ranges_async : cu_add_row_ranges)(dst, src, starts, ends);
  return (async ? cu_sum_column_ranges_async : cu_sum_column_ranges)(dst, src, starts, ends);
}

/* The sums are exact, so the reference may subtract prefix sums. */
static void check_ranges(int64_t count, int64_t length, int64_t lines, bool of_rows, bool async) {
  CuType type = random_real_type();
  Sample dst = random_sample(of_rows ? count : lines, of_rows ? lines : count, type);
  Sample src = random_sample(of_rows ? length : lines, of_rows ? lines : length, type);
  double *from = scratch(count, sizeof *from), *to = scratch(count, sizeof *to);
  for (int64_t i = 0; i < count; i++) {
    from[i] = (double)random_below(length + 1);
    to[i] = fmin(fmax(from[i] + (double)random_size(2 * length + 9) - 3, -1), (double)length);
    if (random_below(20) == 0)
      from[i] = to[i] = -1;
    if (async && random_below(20) == 0)
      *(random_below(2) ? &from[i] : &to[i]) =
          (double[]){-1, -2, (double)length + 1}[random_below(3)];
  }
  Sample starts = list_of(count, from), ends = list_of(count, to);
  assert_ok(sum_ranges(of_rows, async, &dst.m, &src.m, &starts.m, &ends.m));
  double *prefix = scratch(length + 1, sizeof *prefix);
  for (int64_t line = 0; line < lines; line++) {
    for (int64_t j = 0; j < length; j++)
      prefix[j + 1] = prefix[j] + src.values[of_rows ? j * lines + line : line * length + j];
    for (int64_t i = 0; i < count; i++) {
      bool bad =
          is_bad(from[i], length + 1) || is_bad(to[i], length + 1) || (from[i] < 0 && to[i] >= 0);
      double sum = bad ? NAN : from[i] < to[i] ? prefix[(int)to[i]] - prefix[(int)from[i]] : 0;
      double *result = &dst.values[of_rows ? i * lines + line : line * count + i];
      *result = of_rows ? *result + sum : sum;
    }
  }
  assert_as_expected(&dst);
  release_scratch();
}

static void ranges_are_summed(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 160; trial++) {
    int64_t lines = random_size(1200), most = 100000 / (lines + 1);
    check_ranges(random_size(most), random_size(most), lines, trial & 1, trial & 2);
  }
  check_ranges(300, 150001, 2, true, false);
  check_ranges(300, 150001, 2, false, true);
}

/* The ranges lie between a huge number and a NaN. */
static void a_range_is_accurate_and_the_same_on_the_host(void **state) {
  (void)state;
  enum { LENGTH = 100000 };
  EACH_REAL_TYPE (type) {
    double *values = scratch(LENGTH, sizeof *values), on_host[2] = {0};
    for (int i = 0; i < LENGTH; i++)
      values[i] = i == 0 ? 1e30 : i == LENGTH - 1 ? NAN : random_between(0, 1);
    Sample src = sample_of(LENGTH, 1, type, values), starts = list_of(2, (double[]){1, 1});
    Sample ends = list_of(2, (double[]){LENGTH - 1, LENGTH});
    CuMatrix dst = new_matrix(2, 1, type);
    CuVector host_dst = cu_vector_wrap(on_host, 2, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    CuVector host_src = cu_vector_wrap(src.values, LENGTH, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    assert_ok(cu_add_row_ranges(&dst, &src.m, &starts.m, &ends.m));
    assert_ok(cu_add_row_ranges(&host_dst, &host_src, &starts.m, &ends.m));
    long double sum = 0;
    for (int i = 1; i < LENGTH - 1; i++)
      sum += src.values[i];
    assert_near(on_host[0], sum, sum * 4 * epsilon_of(CUMATRIX_DOUBLE));
    assert_near(values_of(&dst)[0], type == CUMATRIX_FLOAT ? (float)on_host[0] : on_host[0], 0);
    assert_true(isnan(values_of(&dst)[1]));
  }
}

static void bad_arguments_are_refused_and_change_nothing(void **state) {
  (void)state;
  Sample dst = random_sample(2, 1, CUMATRIX_FLOAT), src = random_sample(100, 1, CUMATRIX_FLOAT);
  CuMatrix zeros = new_matrix(2, 1, CUMATRIX_INT32), square = new_matrix(2, 2, CUMATRIX_FLOAT);
  CuMatrix far = matrix_of(1, 2, CUMATRIX_INT32, (double[]){100, 101});
  CuMatrix gap = matrix_of(1, 2, CUMATRIX_INT32, (double[]){0, -1});
  CuMatrix one = cu_matrix_range(&zeros, 0, 1, 0, 1);
  assert_refused(cu_copy_rows(&dst.m, &src.m, &one), "indexes has 1 elements");
  assert_refused(cu_add_cols_async(&square, &dst.m, &one), "indexes has 1 elements");
  assert_refused(cu_lookup(&dst.m, &src.m, &far, &zeros), "rows[0] is 100, but src has 100 rows");
  assert_refused(cu_lookup(&dst.m, &src.m, &zeros, &far), "cols[0] is 100, but src has 1 columns");
  assert_refused(cu_lookup(&dst.m, &src.m, NULL, &zeros), "rows is NULL");
  assert_refused(cu_lookup(&dst.m, &src.m, &zeros, NULL), "cols is NULL");
  assert_refused(cu_lookup(&square, &src.m, &zeros, &zeros), "dst is 2 x 2");
  assert_refused(cu_add_row_ranges(&dst.m, &src.m, &zeros, &far), "ends[1] is 101");
  assert_refused(cu_add_row_ranges(&dst.m, &src.m, &gap, &zeros), "starts[1] is -1");
  assert_refused(cu_add_row_ranges(&dst.m, &src.m, NULL, &zeros), "starts is NULL");
  assert_refused(cu_add_row_ranges(&zeros, &far, &gap, &gap), "dst is int32");
  assert_refused(cu_sum_column_ranges(&dst.m, &src.m, &zeros, &zeros), "as many rows");
  assert_refused(cu_sum_column_ranges(&dst.m, &square, &zeros, &zeros), "starts has 2 elements");
  assert_as_expected(&dst);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(a_bad_index_gathers_nan), cmocka_unit_test(elements_are_looked_up),
      cmocka_unit_test(ranges_are_summed),
      cmocka_unit_test(a_range_is_accurate_and_the_same_on_the_host),
      cmocka_unit_test(bad_arguments_are_refused_and_change_nothing)};
  return RUN_ON_BACKENDS(cases);
}
