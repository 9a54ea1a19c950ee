/* Init, resize and free. */
#include "tests/support/harness.h"
#include <math.h>

static const CuType types[] = {CUMATRIX_FLOAT, CUMATRIX_DOUBLE, CUMATRIX_INT32};

static void assert_empty(const CuMatrix *m) {
  assert_true(!m->data && !m->owner && m->rows == 0 && m->cols == 0);
}

static void new_matrices_are_zero_even_in_used_memory(void **state) {
  (void)state;
  for (int round = 0; round < 120; round++) {
    CuMatrix m;
    int64_t rows = random_below(5), cols = random_below(100);
    unsigned flags = round % 5 ? CUMATRIX_SET_ZERO : CUMATRIX_PACKED;
    cu_debug_strides(round % 2);
    assert_ok(cu_matrix_init(&m, rows, cols, types[round % 3], flags));
    assert_true(m.rows == rows && m.cols == cols && m.type == types[round % 3] && m.owner);
    assert_true(flags & CUMATRIX_PACKED ? m.stride == cols : m.stride >= cols);
    assert_int_equal(m.device, test_device());
    const double *values = values_of(&m);
    for (int64_t i = 0; i < rows * cols; i++)
      assert_near(values[i], 0, 0);
    assert_ok(cu_set(&m, 9));
    cu_matrix_free(&m);
    assert_empty(&m);
  }
}

static void only_debug_strides_pad(void **state) {
  (void)state;
  cu_debug_strides(false);
  assert_int_equal(new_matrix(5, 3, CUMATRIX_FLOAT).stride, 3);
  assert_int_equal(new_matrix(5, 1001, CUMATRIX_DOUBLE).stride, 1001);
}

static void debug_strides_vary_and_poison_what_is_unset(void **state) {
  (void)state;
  int64_t previous_stride = 0;
  for (int round = 0; round < 6; round++) {
    CuMatrix m;
    CuType type = types[round % 3];
    unsigned flags = round < 3 ? CUMATRIX_SET_ZERO : CUMATRIX_UNDEFINED;
    assert_ok(cu_matrix_init(&m, 3, 8, type, flags));
    assert_true(m.stride > 8 && m.stride != previous_stride);
    previous_stride = m.stride;
    CuMatrix padded = cu_matrix_wrap(m.data, 3, m.stride, m.stride, type, m.device);
    const double *values = values_of(&padded), poison = type == CUMATRIX_INT32 ? -1 : NAN;
    for (int64_t i = 0; i < 3 * m.stride; i++)
      assert_near(values[i], flags == CUMATRIX_SET_ZERO && i % m.stride < 8 ? 0 : poison, 0);
    cu_matrix_free(&m);
  }
}

static void a_failed_init_leaves_the_struct_empty(void **state) {
  (void)state;
  const CuType type = CUMATRIX_DOUBLE;
  CuMatrix m = {.data = &m, .rows = 1, .owner = true};
  assert_refused(cu_matrix_init(&m, -1, 2, type, 0), "-1 x 2");
  assert_empty(&m);
  assert_refused(cu_matrix_init(&m, 1, 2, (CuType)7, 0), "type is 7");
  assert_refused(cu_matrix_init(&m, 1, 2, type, CUMATRIX_COPY_DATA), "flags is 4");
  assert_refused(cu_matrix_init_on(&m, 1, 2, type, 0, -2), "device is -2");
  assert_fails(cu_matrix_init(&m, INT64_MAX, INT64_MAX, type, 0), CUMATRIX_OUT_OF_MEMORY, "larger");
  assert_fails(cu_matrix_init(&m, 1LL << 32, 1LL << 32, type, 0), CUMATRIX_OUT_OF_MEMORY, "larger");
  assert_fails(cu_matrix_init(&m, 1 << 27, 1 << 27, type, 0), CUMATRIX_OUT_OF_MEMORY, "no room");
  assert_empty(&m);
  assert_refused(cu_matrix_init(NULL, 1, 2, type, 0), "m is NULL");
  assert_refused(cu_vector_init(NULL, 1, type, 0), "v is NULL");
}

static void resize_keeps_the_common_part_if_asked(void **state) {
  (void)state;
  CuMatrix m, source = matrix_of(2, 3, CUMATRIX_INT32, (double[]){1, 2, 3, 4, 5, 6});
  assert_ok(cu_matrix_init(&m, 2, 3, CUMATRIX_INT32, 0));
  assert_ok(cu_copy(&m, &source));
  assert_ok(cu_matrix_resize(&m, 3, 2, CUMATRIX_COPY_DATA));
  assert_true(m.type == CUMATRIX_INT32 && m.device == test_device());
  assert_memory_equal(values_of(&m), ((double[]){1, 2, 4, 5, 0, 0}), 6 * sizeof(double));
  assert_ok(cu_matrix_resize(&m, 1, 2, CUMATRIX_SET_ZERO));
  assert_memory_equal(values_of(&m), ((double[]){0, 0}), 2 * sizeof(double));
  assert_ok(cu_matrix_resize(&m, 0, 0, CUMATRIX_COPY_DATA));
  assert_ok(cu_matrix_resize(&m, 1, 1, CUMATRIX_COPY_DATA));
  assert_true(m.type == CUMATRIX_INT32 && values_of(&m)[0] == 0);
  cu_matrix_free(&m);
}

static void a_vector_grows_from_a_zeroed_struct(void **state) {
  (void)state;
  CuVector v = {0};
  assert_ok(cu_vector_resize(&v, 2, CUMATRIX_COPY_DATA));
  assert_true(v.type == CUMATRIX_FLOAT && v.device == test_device() && v.stride == 1 && v.owner);
  assert_ok(cu_set(&v, 7));
  assert_ok(cu_vector_resize(&v, 3, CUMATRIX_COPY_DATA));
  assert_memory_equal(values_of(CUMATRIX_ANY(&v)), ((double[]){7, 7, 0}), 3 * sizeof(double));
  cu_vector_free(&v);
  assert_true(!v.data && v.dim == 0);
}

static void a_failed_resize_changes_nothing(void **state) {
  (void)state;
  CuMatrix m;
  assert_ok(cu_matrix_init(&m, 2, 2, CUMATRIX_FLOAT, 0));
  assert_ok(cu_set(&m, 7));
  CuMatrix view = cu_matrix_range(&m, 0, 1, 0, 1);
  CuVector row = cu_matrix_row(&m, 0), outside = cu_matrix_row(&m, 2);
  assert_refused(cu_matrix_resize(&m, 2, -2, 0), "2 x -2");
  assert_refused(cu_matrix_resize(&m, 2, 2, 64), "flags is 64");
  assert_fails(cu_matrix_resize(&m, 1 << 27, 1 << 27, 0), CUMATRIX_OUT_OF_MEMORY, "no room");
  assert_refused(cu_matrix_resize(&view, 2, 2, 0), "a view cannot be resized");
  assert_refused(cu_vector_resize(&row, 3, 0), "a view cannot be resized");
  assert_refused(cu_vector_resize(&outside, 3, 0), "v is an invalid view");
  assert_true(m.rows == 2 && m.cols == 2 && view.data == m.data && values_of(&m)[3] == 7);
  cu_matrix_free(&m);
}

static void free_is_harmless_on_what_owns_nothing(void **state) {
  (void)state;
  CuMatrix zeroed = {0}, view = matrix_of(1, 2, CUMATRIX_FLOAT, (double[]){1, 2});
  CuVector row = cu_matrix_row(&view, 0);
  cu_matrix_free(NULL);
  cu_vector_free(NULL);
  cu_matrix_free(&zeroed);
  cu_matrix_free(&view);
  cu_vector_free(&row);
  assert_near(values_of(&view)[1], 2, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(new_matrices_are_zero_even_in_used_memory),
      cmocka_unit_test(only_debug_strides_pad),
      cmocka_unit_test(debug_strides_vary_and_poison_what_is_unset),
      cmocka_unit_test(a_failed_init_leaves_the_struct_empty),
      cmocka_unit_test(resize_keeps_the_common_part_if_asked),
      cmocka_unit_test(a_vector_grows_from_a_zeroed_struct),
      cmocka_unit_test(a_failed_resize_changes_nothing),
      cmocka_unit_test(free_is_harmless_on_what_owns_nothing),
  };
  return RUN_ON_BACKENDS(cases);
}
