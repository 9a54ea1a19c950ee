/* Small matrices whose rows lie so far apart that their offsets overflow an int, though the stride
   does not. Only the pages that hold their rows are accessible, so a stray access crashes. */
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS
#include "tests/support/linear.h"
#include <sys/mman.h>
#include <unistd.h>

enum { ORDER = 40 };

static const CuTranspose plain = CUMATRIX_NO_TRANS, transposed = CUMATRIX_TRANS;
static const int64_t strides[] = {30000000, 150000000, 1 << 30};

static size_t bytes_of(const CuMatrix *m) {
  return (size_t)(m->rows * m->stride) * (size_t)cu_type_size(m->type);
}

static CuMatrix far_copy(const CuMatrix *m, int64_t stride) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE), size = (size_t)cu_type_size(m->type);
  size_t pitch = (size_t)stride * size;
  char *memory = mmap(NULL, (size_t)m->rows * pitch, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    skip();
  for (size_t at = 0; at < (size_t)m->rows * pitch; at += pitch)
    assert_int_equal(mprotect(memory + at / page * page, 2 * page, PROT_READ | PROT_WRITE), 0);
  CuMatrix far = cu_matrix_wrap(memory, m->rows, m->cols, stride, m->type, CUMATRIX_HOST);
  assert_ok(cu_copy(&far, m));
  return far;
}

static void release(const CuMatrix *far) {
  assert_int_equal(munmap(far->data, bytes_of(far)), 0);
}

static CuMatrix random_matrix(int64_t rows, int64_t cols, CuTranspose trans, CuType type) {
  return random_operand(trans ? cols : rows, trans ? rows : cols, type).view;
}

static void check_product(const int64_t shape[3], CuType type, int64_t stride, int choices) {
  CuTranspose trans_a = choices & 1, trans_b = choices >> 1 & 1;
  CuMatrix near[3] = {random_matrix(shape[0], shape[1], plain, type),
                      random_matrix(shape[0], shape[2], trans_a, type),
                      random_matrix(shape[2], shape[1], trans_b, type)};
  CuMatrix m[3] = {near[0], near[1], near[2]}, *far = &m[choices >> 2];
  *far = far_copy(far, stride);
  assert_ok(cu_add_mat_mat(&m[0], 1, &m[1], trans_a, &m[2], trans_b, 0));
  assert_product_is(&near[1], trans_a, &near[2], trans_b, values_of(&m[0]));
  release(far);
}

/* Both transposes of both inputs, with each of the three matrices far in turn. */
static void check_products(CuType type, int64_t stride) {
  static const int64_t shapes[][3] = {{16, 4, 8}, {4, 16, 40}, {33, 1, 20}, {ORDER, 19, 33}};
  for (int shape = 0; shape < COUNT_OF(shapes); shape++)
    for (int choices = 0; choices < 2 * 2 * 3; choices++)
      check_product(shapes[shape], type, stride, choices);
}

static void check_symmetric_products(CuType type, int64_t stride) {
  for (int choices = 0; choices < 4; choices++) {
    CuTranspose trans = choices & 1;
    CuMatrix m[2] = {new_matrix(ORDER, ORDER, type), random_matrix(ORDER, 37, trans, type)};
    CuMatrix a = m[1], *far = &m[choices >> 1];
    *far = far_copy(far, stride);
    assert_ok(cu_sym_add_mat2(&m[0], 1, &m[1], trans, 0));
    assert_product_is(&a, trans, &a, !trans, values_of(&m[0]));
    release(far);
  }
}

/* The same calls on near rows, which other tests check, are the reference. */
static void assert_close(const CuMatrix *actual, const CuMatrix *expected) {
  const double *values = values_of(actual), *reference = values_of(expected);
  for (int64_t i = 0; i < actual->rows * actual->cols; i++)
    assert_near(values[i], reference[i], 100 * epsilon_of(actual->type));
}

static void check_factor_and_solves(CuType type, int64_t stride) {
  CuMatrix lower = random_matrix(ORDER, ORDER, plain, type);
  CuVector diagonal = cu_matrix_diag(&lower);
  assert_ok(cu_add(&diagonal, ORDER));
  CuMatrix far_lower = far_copy(&lower, stride);
  assert_ok(cu_cholesky(&lower));
  assert_ok(cu_cholesky(&far_lower));
  assert_close(&far_lower, &lower);
  for (int64_t systems = 1; systems < ORDER; systems *= 5)
    for (int choices = 0; choices < 4; choices++) {
      CuSide side = choices & 1;
      CuMatrix b = random_matrix(ORDER, systems, side == CUMATRIX_LEFT ? plain : transposed, type);
      CuMatrix far_b = far_copy(&b, stride);
      assert_ok(cu_triangular_solve(&b, side, &lower, choices >> 1));
      assert_ok(cu_triangular_solve(&far_b, side, &far_lower, choices >> 1));
      assert_close(&far_b, &b);
      release(&far_b);
    }
  release(&far_lower);
}

static void every_routine_stays_in_its_rows(void **state) {
  (void)state;
  skip_on_slow_backends();
  if (test_device() != CUMATRIX_HOST)
    skip();
  EACH_REAL_TYPE (type)
    for (int i = 0; i < COUNT_OF(strides); i++) {
      check_products(type, strides[i]);
      check_symmetric_products(type, strides[i]);
      check_factor_and_solves(type, strides[i]);
      release_scratch();
    }
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(every_routine_stays_in_its_rows)};
  return RUN_ON_BACKENDS(cases);
}
