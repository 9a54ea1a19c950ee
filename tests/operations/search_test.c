/* Sorted search, against counting. */
#include "tests/reduce/reference.h"
#include <stdlib.h>

enum { TRIALS = 150 };

static int compare(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return isnan(x) || isnan(y) ? !!isnan(x) - !!isnan(y) : (x > y) - (x < y);
}

/* Every type holds these exactly. They have many ties. */
static double *random_keys(int64_t count, CuType type) {
  const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, -0.0, -0.5};
  bool real = type != CUMATRIX_INT32 && type < CUMATRIX_INT64;
  double *keys = scratch(count, sizeof *keys);
  for (int64_t i = 0; i < count; i++)
    keys[i] = real && random_below(8) == 0
                  ? specials[random_below(COUNT_OF(specials))]
                  : (double)(random_below(200) - (type == CUMATRIX_UINT8 ? 0 : 100));
  return keys;
}

static void searches_match_counts(void **state) {
  (void)state;
  skip_on_slow_backends();
  for (int trial = 0; trial < TRIALS; trial++, release_scratch()) {
    const CuType type = (CuType)random_below(CUMATRIX_UINT8 + 1);
    const CuSide side = random_below(2) ? CUMATRIX_LEFT : CUMATRIX_RIGHT;
    const Shape shape = random_shape(6000);
    const bool per_row = random_below(2), line = shape.rows == 1 || shape.cols == 1;
    const int64_t length = random_below(random_below(2) ? 5 : 150),
                  lists = per_row ? shape.rows : 1;
    double *keys = random_keys(lists * length, type);
    for (int64_t r = 0; r < lists && length > 0; r++)
      qsort(keys + r * length, (size_t)length, sizeof *keys, compare);
    Sample values = sample_of(shape, type, random_keys(shape.rows * shape.cols, type));
    const CuType index_type = random_below(2) ? CUMATRIX_INT32 : CUMATRIX_INT64;
    Guarded indexes = line && random_below(2) ? guarded_view(shape.cols, shape.rows, index_type)
                                              : guarded_view(shape.rows, shape.cols, index_type);
    if (per_row) {
      Sample sorted = sample_of((Shape){lists, length}, type, keys);
      assert_ok(cu_search_sorted_per_row(&indexes.view, &sorted.in.view, &values.in.view, side));
    } else {
      GuardedVector sorted = guarded_vector(length, type);
      write_values(&sorted.in.view, keys);
      assert_ok(cu_search_sorted(&indexes.view, &sorted.v, &values.in.view, side));
    }
    const double *found = checked_values(&indexes);
    for (int64_t i = 0; i < shape.rows * shape.cols; i++) {
      int passed = 0;
      for (int64_t k = 0, first = per_row ? i / shape.cols * length : 0; k < length; k++)
        passed += compare(&keys[first + k], &values.values[i]) < (side == CUMATRIX_RIGHT);
      assert_int_equal(found[i], passed);
    }
  }
}

static void int64_is_compared_exactly(void **state) {
  (void)state;
  int64_t keys[] = {INT64_MIN, INT64_MIN + 1, INT64_MAX - 2, INT64_MAX - 1, INT64_MAX};
  CuVector on_host = cu_vector_wrap(keys, 5, 1, CUMATRIX_INT64, CUMATRIX_HOST);
  CuVector sorted = new_vector(5, CUMATRIX_INT64), indexes = new_vector(5, CUMATRIX_INT32);
  assert_ok(cu_copy(&sorted, &on_host));
  assert_ok(cu_search_sorted(&indexes, &sorted, &sorted, CUMATRIX_RIGHT));
  assert_memory_equal(values_of(CUMATRIX_ANY(&indexes)), ((double[]){1, 2, 3, 4, 5}),
                      sizeof(double[5]));
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix indexes = matrix_of(2, 2, CUMATRIX_INT32, (double[]){7, 7, 7, 7});
  CuMatrix values = new_matrix(2, 2, CUMATRIX_FLOAT), tall = new_matrix(4, 1, CUMATRIX_FLOAT);
  CuMatrix integers = new_matrix(2, 2, CUMATRIX_INT32);
  CuVector sorted = cu_matrix_col(&tall, 0), inside = cu_matrix_row(&indexes, 1);
  CuVector huge = cu_vector_wrap(sorted.data, INT64_C(1) << 31, 1, sorted.type, sorted.device);
  assert_refused(cu_search_sorted(&indexes, NULL, &values, CUMATRIX_LEFT), "sorted is NULL");
  assert_refused(cu_search_sorted(&values, &sorted, &values, CUMATRIX_LEFT), "indexes is float");
  assert_refused(cu_search_sorted(&indexes, &sorted, &integers, CUMATRIX_LEFT), "values is int32");
  assert_refused(cu_search_sorted(&indexes, &sorted, &tall, CUMATRIX_LEFT), "values is 4 x 1");
  assert_refused(cu_search_sorted(&indexes, &sorted, &values, (CuSide)2), "side is 2");
  assert_refused(cu_search_sorted(&indexes, &huge, &values, CUMATRIX_LEFT), "too many for int32");
  assert_refused(cu_search_sorted(&indexes, &inside, &integers, CUMATRIX_LEFT), "overlaps sorted");
  assert_refused(cu_search_sorted_per_row(&indexes, &integers, &indexes, CUMATRIX_LEFT),
                 "overlaps values");
  assert_refused(cu_search_sorted_per_row(&indexes, &tall, &values, CUMATRIX_LEFT), "has 4 rows");
  assert_memory_equal(values_of(&indexes), ((double[]){7, 7, 7, 7}), sizeof(double[4]));
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(searches_match_counts),
                                     cmocka_unit_test(int64_is_compared_exactly),
                                     cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
