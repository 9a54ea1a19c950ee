/* Comparisons, selection and ramps, on every type and view, against long double. */
#include "tests/operations/shapes.h"
#include <math.h>

static const CuType types[] = {CUMATRIX_FLOAT, CUMATRIX_DOUBLE, CUMATRIX_INT32, CUMATRIX_INT64,
                               CUMATRIX_UINT8};

static CuType random_type(void) {
  return types[random_below(COUNT_OF(types))];
}

/* Few enough to tie often. */
static const double reals[] = {
    0,      -0.,    1,       -1,         0.1,    2.5,    255,     255.5, 256,      -0.5,      1e-45,
    1e-310, 0x1p31, -0x1p31, 0x1p31 - 1, 0x1p53, 0x1p63, -0x1p63, 1e300, INFINITY, -INFINITY, NAN};
static const int64_t integers[] = {0,
                                   1,
                                   -1,
                                   2,
                                   255,
                                   256,
                                   INT32_MAX,
                                   INT32_MIN,
                                   INT64_C(1) << 32,
                                   INT64_C(1) << 53,
                                   (INT64_C(1) << 53) + 1,
                                   INT64_MAX - 1,
                                   INT64_MAX,
                                   INT64_MIN};

static CuMatrix host_matrix(int64_t rows, int64_t cols, CuType type) {
  return cu_matrix_wrap(scratch(rows * cols, cu_type_size(type)), rows, cols, cols, type,
                        CUMATRIX_HOST);
}

static CuMatrix copy_on_host(const CuMatrix *m) {
  CuMatrix copy = host_matrix(m->rows, m->cols, m->type);
  assert_ok(cu_copy(&copy, m));
  return copy;
}

/* An input, and a dense copy of what it held at first. */
typedef struct Input {
  CuMatrix m, first;
} Input;

static Input random_input(Shape shape, CuType type) {
  bool is_real = type == CUMATRIX_FLOAT || type == CUMATRIX_DOUBLE;
  CuMatrix source = host_matrix(shape.rows, shape.cols, is_real ? CUMATRIX_DOUBLE : CUMATRIX_INT64);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++)
    if (is_real)
      ((double *)source.data)[i] = reals[random_below(COUNT_OF(reals))];
    else
      ((int64_t *)source.data)[i] = integers[random_below(COUNT_OF(integers))];
  Input input = {.m = guarded_view(shape.rows, shape.cols, type).view};
  assert_ok(cu_copy(&input.m, &source));
  input.first = copy_on_host(&input.m);
  return input;
}

/* The output itself, another whole matrix, a row, a column, or an element on either device. */
static Input input_for(const CuMatrix *out, CuType type) {
  enum { ITSELF, WHOLE, ROW, COLUMN, ELEMENT, ON_HOST };
  static const int kinds[] = {ITSELF, WHOLE, WHOLE, WHOLE, ROW, COLUMN, ELEMENT, ON_HOST};
  int kind = kinds[random_below(COUNT_OF(kinds))];
  Input input = random_input(
      (Shape){kind == ROW || kind >= ELEMENT ? 1 : out->rows, kind >= COLUMN ? 1 : out->cols},
      type);
  if (kind == ON_HOST)
    input.m = input.first;
  if (kind == ITSELF && type == out->type) {
    assert_ok(cu_copy(out, &input.m));
    input.m = *out;
  }
  return input;
}

/* Several inputs may be the output, which holds what the last of them put there. */
static void note_contents(Input *input) {
  input->first = copy_on_host(&input->m);
}

static const void *element_of(const CuMatrix *m, int64_t row, int64_t col) {
  int64_t index = (m->rows == 1 ? 0 : row) * m->stride + (m->cols == 1 ? 0 : col);
  return (const char *)m->data + (size_t)index * cu_type_size(m->type);
}

/* A long double holds every int64. */
static long double value_of(const CuMatrix *m, int64_t row, int64_t col) {
  const void *element = element_of(m, row, col);
  return m->type == CUMATRIX_FLOAT    ? *(const float *)element
         : m->type == CUMATRIX_DOUBLE ? *(const double *)element
         : m->type == CUMATRIX_INT32  ? *(const int32_t *)element
         : m->type == CUMATRIX_INT64  ? (long double)*(const int64_t *)element
                                      : *(const uint8_t *)element;
}

static bool holds(long double a, CuComparison comparison, long double b) {
  bool results[] = {(a < b), a <= b, (a > b), a >= b, a == b, a != b};
  return results[comparison];
}

static void check_comparison(Shape shape, CuType type, CuComparison comparison,
                             const double *number) {
  Guarded mask = guarded_view(shape.rows, shape.cols, random_type());
  Input a = input_for(&mask.view, type), b = input_for(&mask.view, type);
  note_contents(&a);
  assert_ok(number ? cu_compare_number(&mask.view, &a.m, comparison, *number)
                   : cu_compare(&mask.view, &a.m, comparison, &b.m));
  CuMatrix got = copy_on_host(&mask.view);
  for (int64_t r = 0; r < shape.rows; r++)
    for (int64_t c = 0; c < shape.cols; c++) {
      long double right = !number                  ? value_of(&b.first, r, c)
                          : type == CUMATRIX_FLOAT ? (float)*number
                                                   : (long double)*number;
      assert_near(value_of(&got, r, c), holds(value_of(&a.first, r, c), comparison, right), 0);
    }
  assert_guards_intact(&mask);
  release_scratch();
}

static void comparisons_are_those_of_c(void **state) {
  (void)state;
  for (int t = 0; t < COUNT_OF(types); t++)
    for (CuComparison comparison = CUMATRIX_LESS; comparison <= CUMATRIX_NOT_EQUAL; comparison++) {
      for (int trial = 0; trial < 20; trial++)
        check_comparison(trial % 2 ? (Shape){99, 1} : random_shape(), types[t], comparison, NULL);
      for (int i = 0; i < COUNT_OF(reals); i++)
        check_comparison((Shape){9, 13}, types[t], comparison, &reals[i]);
    }
}

static void check_selection(Shape shape, CuType type, CuType mask_type) {
  Guarded dst = guarded_view(shape.rows, shape.cols, type);
  Input mask = input_for(&dst.view, mask_type), a = input_for(&dst.view, type),
        b = input_for(&dst.view, type);
  note_contents(&mask);
  note_contents(&a);
  assert_ok(cu_select(&dst.view, &mask.m, &a.m, &b.m));
  CuMatrix got = copy_on_host(&dst.view);
  for (int64_t r = 0; r < shape.rows; r++)
    for (int64_t c = 0; c < shape.cols; c++) {
      const CuMatrix *chosen = value_of(&mask.first, r, c) != 0 ? &a.first : &b.first;
      assert_memory_equal(element_of(&got, r, c), element_of(chosen, r, c), cu_type_size(type));
    }
  assert_guards_intact(&dst);
  release_scratch();
}

static void selection_keeps_every_bit(void **state) {
  (void)state;
  for (int t = 0; t < COUNT_OF(types); t++)
    for (int trial = 0; trial < 8 * COUNT_OF(types); trial++)
      check_selection(random_shape(), types[t], types[trial % COUNT_OF(types)]);
}

static void check_ramp(Shape shape, CuType type, double start, double step) {
  Guarded x = guarded_view(shape.rows, shape.cols, type);
  assert_ok(cu_ramp(&x.view, start, step));
  CuMatrix got = copy_on_host(&x.view), wanted = host_matrix(shape.rows, shape.cols, type);
  bool whole = type == CUMATRIX_INT64;
  CuMatrix exact = host_matrix(shape.rows, shape.cols, whole ? type : CUMATRIX_DOUBLE);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++)
    if (whole)
      ((int64_t *)exact.data)[i] = (int64_t)(start + (long double)i * step);
    else
      ((double *)exact.data)[i] = fma((double)i, step, start);
  assert_ok(cu_copy(&wanted, &exact));
  assert_memory_equal(got.data, wanted.data,
                      (size_t)(shape.rows * shape.cols) * cu_type_size(type));
  assert_guards_intact(&x);
  release_scratch();
}

static void ramps_count_row_by_row(void **state) {
  (void)state;
  for (int trial = 0; trial < 20; trial++) {
    check_ramp(random_shape(), CUMATRIX_FLOAT, random_between(-9, 9), random_between(-1, 1));
    check_ramp(random_shape(), CUMATRIX_DOUBLE, random_between(-9, 9), random_between(-1, 1));
    check_ramp(random_shape(), trial % 2 ? CUMATRIX_FLOAT16 : CUMATRIX_BFLOAT16, -3, 0.01);
    check_ramp(random_shape(), CUMATRIX_INT32, INT32_MAX, -(double)random_below(9999));
    check_ramp(random_shape(), CUMATRIX_INT64, 0x1p62, (double)random_below(9) - 4);
  }
  check_ramp((Shape){16, 16}, CUMATRIX_UINT8, 255, -1);
  check_ramp((Shape){1, 4}, CUMATRIX_INT64, -0x1p63, 0x1p62);
  check_ramp((Shape){1024, 1}, CUMATRIX_INT64, 0x1p63 - 1024, 1);
}

static void threads_share_the_work(void **state) {
  (void)state;
  skip_on_slow_backends();
  static const Shape shapes[] = {{503, 601}, {100003, 3}, {300007, 1}};
  assert_ok(cu_cpu_set_threads(3));
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    check_comparison(shapes[i], random_type(), CUMATRIX_LESS, i % 2 ? &reals[2] : NULL);
    check_selection(shapes[i], random_type(), random_type());
    check_ramp(shapes[i], CUMATRIX_FLOAT, 1, 0.1);
  }
}

static void a_row_matches_a_vector(void **state) {
  (void)state;
  CuMatrix row = matrix_of(1, 3, CUMATRIX_INT32, (double[]){5, 1, 0});
  CuVector v = vector_of(3, CUMATRIX_INT32, (double[]){4, 1, 2});
  assert_ok(cu_compare(&row, &row, CUMATRIX_GREATER_EQUAL, &v));
  assert_memory_equal(values_of(&row), ((double[]){1, 1, 0}), 3 * sizeof(double));
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  const double first[] = {1, 2, 3, 4};
  CuMatrix m = matrix_of(2, 2, CUMATRIX_UINT8, first), wide = new_matrix(2, 3, CUMATRIX_UINT8);
  CuMatrix floats = new_matrix(2, 2, CUMATRIX_FLOAT), halves = new_matrix(2, 2, CUMATRIX_FLOAT16);
  CuMatrix longs = new_matrix(1, 1025, CUMATRIX_INT64), own_row = cu_matrix_range(&m, 0, 1, 0, 2);
  CuMatrix elsewhere = cu_matrix_wrap((uint8_t[4]){0}, 2, 2, 2, CUMATRIX_UINT8, test_device() + 1);
  assert_refused(cu_compare(&m, &m, CUMATRIX_LESS, &wide), "b is 2 x 3 but mask is 2 x 2");
  assert_refused(cu_compare(&m, &wide, CUMATRIX_GREATER, &m), "a is 2 x 3");
  assert_refused(cu_compare(&m, &m, CUMATRIX_LESS, &floats), "b is float");
  assert_refused(cu_compare(&m, &halves, CUMATRIX_LESS, &halves), "a is float16");
  assert_refused(cu_compare(&m, &m, (CuComparison)6, &m), "comparison is 6");
  assert_refused(cu_compare(&m, &m, CUMATRIX_EQUAL, &own_row), "b overlaps mask");
  assert_refused(cu_compare(&m, &m, CUMATRIX_EQUAL, &elsewhere), "b is on device");
  assert_refused(cu_compare_number(&m, (CuMatrix *)NULL, CUMATRIX_LESS, 0), "a is NULL");
  assert_refused(cu_compare_number(&m, &m, (CuComparison)-1, 0.5), "comparison is -1");
  assert_refused(cu_compare_number(&halves, &m, CUMATRIX_LESS, 0), "mask is float16");
  assert_refused(cu_select(&m, &floats, &m, &floats), "b is float");
  assert_refused(cu_select(&m, &wide, &m, &m), "mask is 2 x 3");
  assert_refused(cu_select(&m, (CuMatrix *)NULL, &m, &m), "mask is NULL");
  assert_refused(cu_ramp(&m, 253, 1), "do not all fit in uint8");
  assert_refused(cu_ramp(&m, -1, 1), "do not all fit in uint8");
  assert_refused(cu_ramp(&longs, 0x1p63 - 1024, 1), "do not all fit in int64");
  assert_refused(cu_ramp(&m, 0, 0.5), "must be 64-bit integers");
  assert_refused(cu_ramp(&floats, 0, INFINITY), "must be finite");
  assert_refused(cu_ramp((CuMatrix *)NULL, 0, 1), "x is NULL");
  assert_memory_equal(values_of(&m), first, sizeof first);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(comparisons_are_those_of_c), cmocka_unit_test(selection_keeps_every_bit),
      cmocka_unit_test(ramps_count_row_by_row),     cmocka_unit_test(threads_share_the_work),
      cmocka_unit_test(a_row_matches_a_vector),     cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
