/* Copies, sums and indexes in float16, bfloat16, int64 and uint8. */
#include "tests/types/halves.h"

enum { HALVES = 1 << 16 };

static CuMatrix converted(const CuMatrix *m, CuType type) {
  CuMatrix copy = new_matrix(m->rows, m->cols, type);
  assert_ok(cu_copy(&copy, m));
  return copy;
}

static void every_half_widens_exactly_and_copies_with_its_bits(void **state) {
  (void)state;
  uint16_t *all = scratch(HALVES, sizeof *all);
  for (int i = 0; i < HALVES; i++)
    all[i] = (uint16_t)i;
  EACH_HALF_TYPE(type) {
    CuMatrix halves = matrix_of_bits(256, 256, type, all), turned = new_matrix(256, 256, type);
    CuMatrix floats = converted(&halves, CUMATRIX_FLOAT);
    const CuType other = type == CUMATRIX_FLOAT16 ? CUMATRIX_BFLOAT16 : CUMATRIX_FLOAT16;
    CuMatrix others = converted(&halves, other);
    assert_ok(cu_copy_from_mat(&turned, &halves, CUMATRIX_TRANS));
    const double *doubles = values_of(&halves);
    const float *singles = bits_in(&floats);
    const uint16_t *moved = bits_in(&turned), *crossed = bits_in(&others);
    for (unsigned i = 0; i < HALVES; i++) {
      const double value = half_value(type, i);
      assert_true(is_same(doubles[i], value) && is_same(singles[i], value));
      assert_true(is_same(half_value(other, crossed[i]), to_half(other, value, rint)));
      assert_int_equal(moved[i % 256 * 256 + i / 256], i);
    }
  }
}

/* Each half, each tie between two, and the numbers on either side of a tie. */
static void reals_round_once_to_the_nearest_half(void **state) {
  (void)state;
  EACH_HALF_TYPE(type)
  EACH_REAL_TYPE (from) {
    double *values = scratch(4 * HALVES, sizeof *values);
    for (unsigned i = 0; i < HALVES; i++) {
      double low = half_value(type, i), high = half_value(type, i + 1);
      double tie = isinf(high) ? low + (low - half_value(type, i - 1)) / 2 : (low + high) / 2;
      double *four = values + 4 * i;
      four[0] = low;
      four[1] = tie;
      four[2] = from == CUMATRIX_FLOAT ? nextafterf((float)tie, 0) : nextafter(tie, 0);
      four[3] = from == CUMATRIX_FLOAT ? nextafterf((float)tie, (float)high) : nextafter(tie, high);
    }
    values[0] = from == CUMATRIX_FLOAT ? 0x1p-149 : 1e-300;
    values[4] = from == CUMATRIX_FLOAT ? 0x1.fffffep127 : 1e300;
    for (int64_t cols = 4; cols <= 1024; cols *= 256) { /* vectors serve only the long rows */
      CuMatrix reals = matrix_of(4 * HALVES / cols, cols, from, values);
      CuMatrix halves = converted(&reals, type);
      const uint16_t *bits = bits_in(&halves);
      for (int i = 0; i < 4 * HALVES; i++)
        if (isnan(values[i]) ? bits[i] != 0x7fff
                             : !is_same(half_value(type, bits[i]), to_half(type, values[i], rint)))
          fail_msg("%a in type %d became 0x%04x in type %d", values[i], from, bits[i], type);
    }
    release_scratch();
  }
}

static void int64_is_exact_and_rounds_once(void **state) {
  (void)state;
  const int64_t top = INT64_C(1) << 62;
  const int64_t values[] = {
      INT64_MIN, INT64_MAX, top + 1, top + (top >> 24) + 1, -top - (top >> 8) - 1, 300};
  CuMatrix m = matrix_of_bits(2, 3, CUMATRIX_INT64, values),
           turned = new_matrix(3, 2, CUMATRIX_INT64);
  CuMatrix other = new_matrix(2, 3, CUMATRIX_INT64), repeated = new_matrix(50, 3, CUMATRIX_INT64);
  CuVector row = cu_matrix_row(&m, 0);
  assert_ok(cu_copy_from_mat(&turned, &m, CUMATRIX_TRANS));
  assert_ok(cu_copy_from_mat(&other, &turned, CUMATRIX_TRANS));
  assert_memory_equal(bits_in(&other), values, sizeof values);
  assert_ok(cu_copy_rows_from_vec(&repeated, &row));
  assert_memory_equal((int64_t *)bits_in(&repeated) + 3 * 49, values, 3 * sizeof *values);
  CuMatrix floats = converted(&m, CUMATRIX_FLOAT), halves = converted(&m, CUMATRIX_BFLOAT16);
  CuMatrix words = converted(&m, CUMATRIX_INT32), bytes = converted(&m, CUMATRIX_UINT8);
  assert_near(values_of(&floats)[3], 0x1.000002p62, 0);
  assert_near(values_of(&halves)[4], -0x1.02p62, 0);
  assert_near(values_of(&m)[2], 0x1p62, 0);
  const int32_t saturated[] = {INT32_MIN, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MIN, 300};
  assert_memory_equal(bits_in(&words), saturated, sizeof saturated);
  assert_memory_equal(bits_in(&bytes), ((uint8_t[]){0, 255, 255, 255, 0, 255}), 6);
}

static void reals_truncate_and_saturate(void **state) {
  (void)state;
  const double values[] = {NAN, -INFINITY, 0x1p63, -0x1p63, -2.9, 254.9, 0x1p62};
  const int64_t longs[] = {0, INT64_MIN, INT64_MAX, INT64_MIN, -2, 254, INT64_C(1) << 62};
  EACH_REAL_TYPE (from) {
    CuMatrix m = matrix_of(1, 7, from, values);
    CuMatrix wide = converted(&m, CUMATRIX_INT64), bytes = converted(&m, CUMATRIX_UINT8);
    assert_memory_equal(bits_in(&wide), longs, sizeof longs);
    assert_memory_equal(bits_in(&bytes), ((uint8_t[]){0, 0, 255, 0, 0, 254, 255}), 7);
  }
}

static double *small_integers(int64_t count) {
  double *values = scratch(count, sizeof *values);
  for (int64_t i = 0; i < count; i++)
    values[i] = (double)random_below(256);
  return values;
}

static void any_type_copies_to_any_in_any_layout(void **state) {
  (void)state;
  static const int64_t shapes[][2] = {{0, 5}, {1, 1}, {55, 1}, {40, 3}, {3, 301}, {70, 67}};
  EACH_OF_ALL_TYPES(to)
  EACH_OF_ALL_TYPES(from)
  for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
    const int64_t rows = shapes[i / 2][0], cols = shapes[i / 2][1], turns = i % 2;
    const double *values = small_integers(rows * cols);
    CuMatrix src =
        turns ? matrix_of(cols, rows, from, values) : matrix_of(rows, cols, from, values);
    Guarded dst = guarded_view(rows, cols, to);
    assert_ok(cu_copy_from_mat(&dst.view, &src, turns ? CUMATRIX_TRANS : CUMATRIX_NO_TRANS));
    const double *got = values_of(&dst.view);
    for (int64_t k = 0; k < rows * cols; k++)
      assert_true(got[k] == values[turns ? k % cols * rows + k / cols : k]);
    assert_guards_intact(&dst);
    release_scratch();
  }
}

static void sums_and_moments_are_those_of_the_values(void **state) {
  (void)state;
  const double *values = small_integers(301 * 77);
  EACH_STORAGE_TYPE(type) {
    CuMatrix m = matrix_of(301, 77, type, values);
    long double sum = 0, squares = 0;
    for (int i = 0; i < 301 * 77; i++) {
      sum += values[i];
      squares += values[i] * values[i];
    }
    double total;
    CuMoments moments;
    assert_ok(cu_sum(&m, &total));
    assert_ok(cu_moments(&m, &moments));
    assert_near(total, sum, 0);
    assert_near(moments.mean, sum / (301 * 77), 1e-12);
    assert_near(moments.stddev, sqrtl((squares - sum * sum / (301 * 77)) / (301 * 77)), 1e-11);
    assert_true(moments.min == 0 && moments.max == 255);
  }
}

static void indexes_may_be_int64_or_uint8(void **state) {
  (void)state;
  CuMatrix src = matrix_of(3, 2, CUMATRIX_FLOAT, (double[]){1, 2, 4, 3, 5, 6});
  CuMatrix dst = new_matrix(2, 2, CUMATRIX_FLOAT);
  for (CuType type = CUMATRIX_INT64; type <= CUMATRIX_UINT8; type++) {
    CuVector indexes = vector_of(2, type, (double[]){2, 0});
    assert_ok(cu_copy_rows(&dst, &src, &indexes));
    assert_memory_equal(values_of(&dst), ((double[]){5, 6, 1, 2}), 4 * sizeof(double));
  }
  CuVector far = vector_of(2, CUMATRIX_INT64, (double[]){0, 0x1p32 + 1});
  assert_refused(cu_copy_rows(&dst, &src, &far), "indexes[1] is 4294967297");
  CuVector found = new_vector(3, CUMATRIX_INT64);
  CuMatrix column = cu_vector_as_matrix(&found);
  assert_ok(cu_find_row_max_id(&found, &src));
  assert_memory_equal(bits_in(&column), ((int64_t[]){1, 0, 1}), 3 * sizeof(int64_t));
  assert_ok(cu_nearest_rows(NULL, &found, &src, &src, CUMATRIX_EUCLIDEAN));
  assert_memory_equal(bits_in(&column), ((int64_t[]){0, 1, 2}), 3 * sizeof(int64_t));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(every_half_widens_exactly_and_copies_with_its_bits),
      cmocka_unit_test(reals_round_once_to_the_nearest_half),
      cmocka_unit_test(int64_is_exact_and_rounds_once),
      cmocka_unit_test(reals_truncate_and_saturate),
      cmocka_unit_test(any_type_copies_to_any_in_any_layout),
      cmocka_unit_test(sums_and_moments_are_those_of_the_values),
      cmocka_unit_test(indexes_may_be_int64_or_uint8),
  };
  return RUN_ON_BACKENDS(cases);
}
