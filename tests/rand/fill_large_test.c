/* Fills of more than 2^31 elements, and on a GPU more than 2^32. */
#include "tests/support/fills.h"

static void check_piece(const CuMatrix *x, int64_t row) {
  CuMatrix expected = new_matrix(3, x->cols, x->type);
  CuMatrix piece = cu_matrix_range(x, row, 3, 0, x->cols);
  CuRand rng = cu_rand_seed(9);
  cu_rand_skip(&rng, (uint64_t)(row * x->cols));
  assert_ok(cu_rand_gamma(&rng, &expected, 2, 1));
  assert_true(digest_of(&piece) == digest_of(&expected));
}

static void check_pieces(const CuMatrix *x, int64_t boundary) {
  check_piece(x, boundary / 2 / x->cols - 1);
  check_piece(x, boundary / x->cols - 1);
  check_piece(x, x->rows - 3);
}

/* That takes several launches, of which only the last may advance it. */
static void refill_from_gpu_generator(const CuMatrix *x) {
  CuRand plain = cu_rand_seed(9), rng;
  assert_ok(cu_set(x, 0));
  assert_ok(cu_rand_init_on(&rng, &plain, x->device));
  assert_ok(cu_rand_gamma(&rng, x, 2, 1));
  assert_ok(cu_rand_copy(&plain, &rng));
  assert_true(plain.position == (uint64_t)(x->rows * x->cols));
  cu_rand_free(&rng);
}

static void a_huge_fill_is_right_to_the_last_element(void **state) {
  (void)state;
  enum { COLS = 100003 };
  skip_on_slow_backends();
  CuDeviceInfo info;
  assert_ok(cu_device_info(test_device(), &info));
  int64_t elements = INT64_C(1) << (test_device() == CUMATRIX_HOST ? 31 : 32);
  if (info.total_bytes < 8 * elements)
    skip();
  for (int packed = 0; packed < 2; packed++) {
    CuMatrix x;
    CuRand rng = cu_rand_seed(9);
    assert_ok(cu_matrix_init(&x, elements / COLS + 9, COLS, CUMATRIX_FLOAT,
                             CUMATRIX_UNDEFINED | (packed ? CUMATRIX_PACKED : 0)));
    assert_ok(cu_rand_gamma(&rng, &x, 2, 1));
    assert_true(rng.position == (uint64_t)(x.rows * x.cols));
    check_pieces(&x, elements);
    if (x.device != CUMATRIX_HOST) {
      refill_from_gpu_generator(&x);
      check_pieces(&x, elements);
    }
    cu_matrix_free(&x);
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(a_huge_fill_is_right_to_the_last_element)};
  return RUN_ON_BACKENDS(cases);
}
