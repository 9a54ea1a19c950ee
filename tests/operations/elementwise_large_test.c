/* Element-wise work, copies and gathers on more than 2^31 elements. */
#include "tests/support/harness.h"

enum { ROWS = 65600, COLS = 32771, SAMPLES = 200 };

/* Each element must be row_weight * its row + col_weight * its column + offset. */
static void assert_plane(const CuMatrix *m, double row_weight, double col_weight, double offset) {
  for (int i = 0; i < SAMPLES; i++) {
    int64_t row = m->rows - 1 - (i < 2 ? 0 : random_below(i % 2 ? smaller(m->rows, 99) : m->rows));
    int64_t col = i == 0 ? m->cols - 1 : random_below(m->cols);
    double value = 0;
    assert_ok(cu_matrix_get(m, row, col, &value));
    assert_near(value, row_weight * (double)row + col_weight * (double)col + offset, 0);
  }
}

static CuVector counting(int64_t dim, CuType type) {
  double *values = scratch(dim, sizeof *values);
  for (int64_t i = 0; i < dim; i++)
    values[i] = (double)i;
  return vector_of(dim, type, values);
}

static void indexes_pass_32_bits(void **state) {
  (void)state;
  skip_on_slow_backends();
  CuDeviceInfo info;
  assert_ok(cu_device_info(test_device(), &info));
  if (info.total_bytes < (int64_t)15 << 30)
    skip();
  cu_debug_strides(false);
  CuMatrix flat = new_matrix(1, (int64_t)ROWS * COLS, CUMATRIX_FLOAT);
  CuMatrix m = cu_matrix_wrap(flat.data, ROWS, COLS, COLS, flat.type, flat.device);
  CuVector rows = counting(ROWS, CUMATRIX_FLOAT), cols = counting(COLS, CUMATRIX_FLOAT);
  assert_ok(cu_add(&m, 7));
  assert_ok(cu_add_vec_to_cols(&m, 1, &rows, 1));
  assert_ok(cu_add_vec_to_rows(&m, 2, &cols, 1));
  assert_plane(&m, 1, 2, 7);

  CuMatrix right = cu_matrix_range(&m, 0, ROWS, COLS - 20, 20),
           transpose = new_matrix(20, ROWS, m.type);
  assert_ok(cu_scale(&right, -1));
  assert_ok(cu_copy_from_mat(&transpose, &right, CUMATRIX_TRANS));
  assert_plane(&transpose, -2, -1, -7 - 2 * (COLS - 20));

  CuMatrix picked = new_matrix(ROWS, 20, m.type);
  CuVector indexes = counting(ROWS, CUMATRIX_INT32);
  assert_ok(cu_copy_rows(&picked, &right, &indexes));
  assert_plane(&picked, -1, -2, -7 - 2 * (COLS - 20));
}

static void millions_of_rows_are_reached(void **state) {
  (void)state;
  CuVector column = counting(3000000, CUMATRIX_FLOAT);
  CuMatrix m = new_matrix(column.dim, 1, CUMATRIX_FLOAT);
  assert_ok(cu_copy(&m, &column));
  assert_ok(cu_add_vec(&m, 1, &column, 2));
  const double *got = values_of(&m);
  for (int64_t i = 0; i < m.rows; i++)
    assert_near(got[i], 3 * i, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(indexes_pass_32_bits),
                                     cmocka_unit_test(millions_of_rows_are_reached)};
  return RUN_ON_BACKENDS(cases);
}
