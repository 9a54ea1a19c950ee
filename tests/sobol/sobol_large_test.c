/* Fills beyond the reach of 32-bit offsets. */
#include "tests/support/harness.h"

static void check_pieces(int64_t rows, int64_t cols) {
  enum { PIECE = 100 };
  CuMatrix x;
  CuSobol sobol = cu_sobol_scrambled(1, 0);
  if (cu_matrix_init(&x, rows, cols, CUMATRIX_FLOAT16, CUMATRIX_UNDEFINED | CUMATRIX_PACKED))
    skip();
  assert_ok(cu_sobol_uniform(&sobol, &x));
  for (int quarter = 0; quarter <= 4; quarter++) {
    const int64_t first = (rows - PIECE) * quarter / 4;
    const CuMatrix piece = cu_matrix_range(&x, first, PIECE, 0, cols);
    const CuMatrix alone = new_matrix(PIECE, cols, x.type);
    sobol.position = (uint64_t)first;
    assert_ok(cu_sobol_uniform(&sobol, &alone));
    assert_memory_equal(values_of(&piece), values_of(&alone), PIECE * cols * sizeof(double));
  }
  cu_matrix_free(&x);
}

static void one_fill_takes_every_point_or_as_many_elements(void **state) {
  (void)state;
  skip_unless_gpu();
  check_pieces(CUMATRIX_SOBOL_POINTS, 1);
  check_pieces(210001, CUMATRIX_SOBOL_DIMENSIONS);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(one_fill_takes_every_point_or_as_many_elements)};
  return RUN_ON_BACKENDS(cases);
}
