/* Which of a GPU's two routines multiplies a matrix by a vector, on cards that are not at hand. */
#include "cumatrix/blas/routines.h"
#include "tests/support/harness.h"

static void floats_go_to_cublas_where_doubles_are_slow(void **state) {
  enum { H100 = 2, T4 = 32, RTX_4090 = 64 }; /* float's speed over double's */
  BlasOperand floats = {.stored = {.rows = 5000, .cols = 100, .type = CUMATRIX_FLOAT}};
  BlasOperand doubles = {.stored = {.rows = 5000, .cols = 100, .type = CUMATRIX_DOUBLE}};
  BlasOperand large = {{.rows = 5000, .cols = 5000, .type = CUMATRIX_FLOAT}, .transposed = true};
  (void)state;
  assert_true(reduction_beats_gemv(&floats, H100));
  assert_false(reduction_beats_gemv(&floats, T4));
  assert_false(reduction_beats_gemv(&floats, RTX_4090));
  assert_true(reduction_beats_gemv(&doubles, RTX_4090));
  assert_false(reduction_beats_gemv(&large, H100));
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(floats_go_to_cublas_where_doubles_are_slow)};
  return cmocka_run_group_tests(cases, NULL, NULL);
}
