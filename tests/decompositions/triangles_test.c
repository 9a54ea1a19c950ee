#include "tests/decompositions/inputs.h"

static void masks_zero_one_side_of_any_diagonal(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 200; trial++) {
    int64_t rows = trial < 2 ? 400 : random_extent(100),
            cols = trial < 2 ? 300 : random_extent(100);
    int64_t diagonal = trial % 50 < 46   ? random_below(rows + cols + 5) - rows - 2
                       : trial % 50 < 48 ? INT64_MAX
                                         : INT64_MIN;
    Guarded a = random_operand(rows, cols, random_real_type());
    double *expected = values_of(&a.view);
    for (int64_t i = 0; i < rows * cols; i++)
      if (trial % 2 ? i % cols - i / cols > diagonal : i % cols - i / cols < diagonal)
        expected[i] = 0;
    assert_ok((trial % 2 ? cu_set_zero_above_diag : cu_set_zero_below_diag)(&a.view, diagonal));
    assert_unchanged(&a.view, expected);
    assert_guards_intact(&a);
    release_scratch();
  }
}

static void copies_mirror_either_triangle(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 60; trial++) {
    int64_t n = trial < 2 ? 300 : random_extent(100);
    Guarded a = random_operand(n, n, random_real_type());
    double *expected = values_of(&a.view);
    for (int64_t i = 0; i < n * n; i++)
      if (trial % 2 ? i % n > i / n : i % n < i / n)
        expected[i] = expected[i % n * n + i / n];
    assert_ok((trial % 2 ? cu_copy_lower_to_upper : cu_copy_upper_to_lower)(&a.view));
    assert_unchanged(&a.view, expected);
    assert_guards_intact(&a);
    release_scratch();
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix wide = new_matrix(2, 3, CUMATRIX_FLOAT), integers = new_matrix(2, 2, CUMATRIX_INT32);
  assert_refused(cu_copy_lower_to_upper(&wide), "square");
  assert_refused(cu_copy_upper_to_lower(&wide), "square");
  assert_refused(cu_set_zero_above_diag(&integers, 0), "int32");
  assert_refused(cu_set_zero_below_diag(NULL, 0), "NULL");
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(masks_zero_one_side_of_any_diagonal),
                                     cmocka_unit_test(copies_mirror_either_triangle),
                                     cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
