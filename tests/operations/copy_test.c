/* Copies across layouts, types and devices; gathers; swaps; single elements. */
#include "tests/operations/shapes.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MARGIN = 3, UNTOUCHED = 0x5a };

static double as_type(double x, CuType type) {
  return type == CUMATRIX_DOUBLE ? x : type == CUMATRIX_FLOAT ? (double)(float)x : trunc(x);
}

static CuType random_type(void) {
  return (CuType)random_below(3);
}

/* Reads host memory without the library's help. */
static double peek(const CuMatrix *m, int64_t row, int64_t col) {
  int64_t i = row * m->stride + col;
  return m->type == CUMATRIX_DOUBLE  ? ((double *)m->data)[i]
         : m->type == CUMATRIX_FLOAT ? (double)((float *)m->data)[i]
                                     : (double)((int32_t *)m->data)[i];
}

static CuMatrix host_view(Shape shape, CuType type) {
  int64_t stride = shape.cols + (random_below(2) ? random_below(MARGIN) : 0);
  size_t size = cu_type_size(type), count = (size_t)(shape.rows * stride + 2 * MARGIN);
  char *bytes = memset(scratch((int64_t)count, size), UNTOUCHED, count * size);
  return cu_matrix_wrap(bytes + MARGIN * size, shape.rows, shape.cols, stride, type, CUMATRIX_HOST);
}

static void assert_gaps_untouched(const CuMatrix *m) {
  int64_t size = (int64_t)cu_type_size(m->type), end = m->rows * m->stride;
  for (int64_t i = -MARGIN; i < end + MARGIN; i++)
    if (i < 0 || i >= end || i % m->stride >= m->cols)
      assert_int_equal(((char *)m->data)[i * size], UNTOUCHED);
}

static Shape shape_after(Shape shape, CuTranspose trans) {
  return trans ? (Shape){shape.cols, shape.rows} : shape;
}

/* Goes device, host, device, device, with a new type, layout and perhaps transposition each time.
 */
static void check_round_trip(Shape shape) {
  CuTranspose down = (CuTranspose)random_below(2), up = (CuTranspose)random_below(2);
  Sample start = random_sample(shape, random_type(), -1e9, 1e9);
  CuMatrix host = host_view(shape_after(shape, down), random_type());
  Sample middle = random_sample(shape_after(shape, down ^ up), random_type(), 0, 1);
  Sample end = random_sample(shape, random_type(), 0, 1);
  assert_ok(cu_copy_from_mat(&host, &start.m, down));
  assert_ok(cu_copy_from_mat(&middle.m, &host, up));
  assert_ok(cu_copy_from_mat(&end.m, &middle.m, down ^ up));
  const double *got = values_of(&end.m);
  for (int64_t r = 0, i = 0; r < shape.rows; r++)
    for (int64_t c = 0; c < shape.cols; c++, i++) {
      double wanted = as_type(start.values[i], host.type);
      assert_near(down ? peek(&host, c, r) : peek(&host, r, c), wanted, 0);
      assert_near(got[i], as_type(as_type(wanted, middle.m.type), end.m.type), 0);
    }
  assert_gaps_untouched(&host);
  assert_guards_intact(&middle.guarded);
  assert_guards_intact(&end.guarded);
  release_scratch();
}

static void copies_cross_layouts_types_and_devices(void **state) {
  (void)state;
  for (int trial = 0; trial < 400; trial++)
    check_round_trip(random_shape());
}

static void long_copies_go_in_chunks(void **state) {
  (void)state;
  skip_on_slow_backends();
  static const Shape shapes[] = {{2200003, 1}, {2, 2200003}, {1501, 1499}, {750001, 3}};
  assert_ok(cu_cpu_set_threads(3));
  for (int i = 0; i < COUNT_OF(shapes); i++)
    check_round_trip(shapes[i]);
}

/* As between points and their coordinates, with no gaps on either side. */
static void a_few_dense_columns_transpose_both_ways(void **state) {
  (void)state;
  cu_debug_strides(false);
  EACH_TYPE (type)
    for (int few = 2; few <= 5; few++) {
      Sample rows = random_sample((Shape){few, 5000 + random_below(64)}, type, -1e6, 1e6);
      CuMatrix points = new_matrix(rows.m.cols, few, type);
      assert_ok(cu_copy_from_mat(&points, &rows.m, CUMATRIX_TRANS));
      const double *got = values_of(&points);
      for (int64_t i = 0; i < points.rows * few; i++)
        assert_near(got[i], rows.values[i % few * points.rows + i / few], 0);
      assert_ok(cu_set(&rows.m, 0));
      assert_ok(cu_copy_from_mat(&rows.m, &points, CUMATRIX_TRANS));
      assert_memory_equal(values_of(&rows.m), rows.values,
                          (size_t)(points.rows * few) * sizeof(double));
      assert_guards_intact(&rows.guarded);
    }
}

static void copies_cross_between_gpus(void **state) {
  (void)state;
  skip_unless_gpu();
  if (cu_device_count() < 2)
    skip();
  Sample here = random_sample((Shape){70, 33}, CUMATRIX_FLOAT, -1, 1);
  CuMatrix there;
  assert_ok(cu_matrix_init_on(&there, 70, 33, CUMATRIX_DOUBLE, 0, test_device() == 0));
  assert_ok(cu_copy(&there, &here.m));
  assert_memory_equal(values_of(&there), here.values, sizeof(double[70][33]));
  cu_matrix_free(&there);
}

static void reals_become_int32_by_one_rule(void **state) {
  (void)state;
  static const double from[] = {NAN,    INFINITY, -INFINITY, 3e9,  -3e9,
                                0x1p31, -0x1p31,  2.9,       -2.9, -0.5};
  static const double wanted[] = {0,         INT32_MAX, INT32_MIN, INT32_MAX, INT32_MIN,
                                  INT32_MAX, INT32_MIN, 2,         -2,        0};
  enum { KINDS = COUNT_OF(from), COUNT = 7 * KINDS };
  double repeated[COUNT];
  for (int i = 0; i < COUNT; i++)
    repeated[i] = from[i % KINDS];
  EACH_REAL_TYPE (type) {
    CuMatrix reals = matrix_of(1, COUNT, type, repeated),
             integers = new_matrix(1, COUNT, CUMATRIX_INT32);
    assert_ok(cu_copy(&integers, &reals));
    const double *got = values_of(&integers);
    for (int i = 0; i < COUNT; i++)
      assert_near(got[i], wanted[i % KINDS], 0);
  }
}

static void copies_within_a_type_keep_every_bit(void **state) {
  (void)state;
  uint32_t words[20][20], back[20][20];
  for (int i = 0; i < 400; i++)
    words[i / 20][i % 20] = (i % 2 ? 0x7f800000 : 0x80000000) + (uint32_t)i; /* NaN or subnormal */
  for (CuType type = CUMATRIX_FLOAT; type <= CUMATRIX_INT32; type += 2) {
    CuMatrix from = cu_matrix_wrap(words, 20, 20, 20, type, CUMATRIX_HOST),
             middle = new_matrix(20, 20, type);
    CuMatrix to = cu_matrix_wrap(memset(back, 0, sizeof back), 20, 20, 20, type, CUMATRIX_HOST);
    assert_ok(cu_copy_from_mat(&middle, &from, CUMATRIX_TRANS));
    assert_ok(cu_copy_from_mat(&to, &middle, CUMATRIX_TRANS));
    assert_memory_equal(back, words, sizeof words);
  }
}

static void vectors_broadcast_and_matrices_flatten(void **state) {
  (void)state;
  int32_t six[] = {1, 2, 3, 4, 5, 6};
  CuVector all = cu_vector_wrap(six, 6, 1, CUMATRIX_INT32, CUMATRIX_HOST);
  CuVector odd = cu_vector_wrap(six, 3, 2, CUMATRIX_INT32, CUMATRIX_HOST),
           two = cu_vector_range(&all, 4, 2);
  CuMatrix m = new_matrix(2, 3, CUMATRIX_FLOAT);
  assert_ok(cu_copy_rows_from_vec(&m, &odd));
  assert_memory_equal(values_of(&m), ((double[]){1, 3, 5, 1, 3, 5}), sizeof(double[6]));
  assert_ok(cu_copy_cols_from_vec(&m, &two));
  assert_memory_equal(values_of(&m), ((double[]){5, 5, 5, 6, 6, 6}), sizeof(double[6]));
  assert_ok(cu_copy_rows_from_vec(&m, &all));
  assert_memory_equal(values_of(&m), ((double[]){1, 2, 3, 4, 5, 6}), sizeof(double[6]));
  assert_ok(cu_copy_cols_from_vec(&m, &all));
  assert_ok(cu_copy_rows_from_mat(&all, &m));
  assert_memory_equal(six, ((int32_t[]){1, 3, 5, 2, 4, 6}), sizeof six);
}

static void check_gather(Shape shape, int64_t choices, bool by_rows, bool adds) {
  CuType type = adds ? (CuType)random_below(2) : random_type();
  Sample dst = random_sample(shape, type, -100, 100);
  Sample src = random_sample(by_rows ? (Shape){choices, shape.cols} : (Shape){shape.rows, choices},
                             type, -100, 100);
  Sample indexes = random_sample(random_line(by_rows ? shape.rows : shape.cols), CUMATRIX_INT32, -2,
                                 choices ? (double)choices : -1);
  CuMatrix list = random_below(2)
                      ? indexes.m
                      : host_view((Shape){indexes.m.rows, indexes.m.cols}, CUMATRIX_INT32);
  assert_ok(cu_copy(&list, &indexes.m));
  if (adds)
    assert_ok(by_rows ? cu_add_rows(&dst.m, 0.5, &src.m, &list)
                      : cu_add_cols(&dst.m, &src.m, &list));
  else
    assert_ok(by_rows ? cu_copy_rows(&dst.m, &src.m, &list) : cu_copy_cols(&dst.m, &src.m, &list));
  const double *got = values_of(&dst.m);
  for (int64_t i = 0; i < shape.rows * shape.cols; i++) {
    int64_t r = i / shape.cols, c = i % shape.cols,
            index = (int64_t)indexes.values[by_rows ? r : c];
    double x = index < 0 ? 0 : src.values[by_rows ? index * shape.cols + c : r * choices + index];
    assert_near(got[i], adds ? as_type(dst.values[i] + (by_rows ? 0.5 : 1) * x, type) : x, 0);
  }
  assert_guards_intact(&dst.guarded);
  release_scratch();
}

static void gathers_pick_by_index(void **state) {
  (void)state;
  assert_ok(cu_cpu_set_threads(3));
  for (int trial = 0; trial < 300; trial++)
    check_gather(trial < 4 ? (Shape){401, 307} : random_shape(), random_below(trial % 3 ? 20 : 300),
                 trial & 1, trial & 2);
  /* Enough long rows that a GPU stages them. */
  for (int trial = 0; trial < 4; trial++)
    check_gather((Shape){163, 1100 + random_below(300)}, 4096 + random_below(300), false,
                 trial & 1);
}

static void bad_indexes_are_named(void **state) {
  (void)state;
  Sample dst = random_sample((Shape){5000, 2}, CUMATRIX_FLOAT, 0, 1);
  CuMatrix src = new_matrix(3, 2, CUMATRIX_FLOAT);
  CuVector indexes = new_vector(5000, CUMATRIX_INT32), pair = cu_vector_range(&indexes, 2047, 2);
  assert_ok(cu_vector_set(&indexes, 4999, 3));
  assert_refused(cu_copy_rows(&dst.m, &src, &indexes), "indexes[4999] is 3, but src has 3 rows");
  assert_ok(cu_vector_set(&indexes, 2048, -2));
  assert_refused(cu_add_rows(&dst.m, 1, &src, &indexes), "indexes[2048] is -2");
  CuMatrix tall = new_matrix(5000, 4, CUMATRIX_FLOAT);
  assert_refused(cu_copy_cols(&dst.m, &tall, &pair), "indexes[1] is -2, but src has 4 columns");
  assert_memory_equal(values_of(&dst.m), dst.values, sizeof(double[5000][2]));
}

/* On a GPU, the check may take one block or many, and either gather kernel may follow it. */
static void a_bad_index_anywhere_changes_nothing(void **state) {
  (void)state;
  static const Shape shapes[] = {{1, 1}, {3, 5}, {40, 300}, {140, 4096}, {2, 4097}, {1, 300007}};
  for (int trial = 0; trial < 4 * COUNT_OF(shapes); trial++) {
    Shape shape = shapes[trial / 4];
    Sample dst = random_sample(shape, CUMATRIX_FLOAT, 1, 2);
    CuMatrix src = new_matrix(shape.rows, shape.cols, CUMATRIX_FLOAT);
    CuVector indexes = new_vector(shape.cols, CUMATRIX_INT32);
    int32_t bad[] = {-2, (int32_t)shape.cols, INT32_MIN, INT32_MAX};
    int64_t position = trial % 4 ? random_below(shape.cols) : shape.cols - 1;
    assert_ok(cu_vector_set(&indexes, position, bad[trial % 4]));
    char words[64];
    (void)snprintf(words, sizeof words, "indexes[%lld] is %d,", (long long)position,
                   bad[trial % 4]);
    assert_refused(cu_copy_cols(&dst.m, &src, &indexes), words);
    assert_memory_equal(values_of(&dst.m), dst.values,
                        (size_t)(shape.rows * shape.cols) * sizeof(double));
    release_scratch();
  }
}

static void indexes_may_be_replaced_by_what_they_pick(void **state) {
  (void)state;
  Sample table = random_sample((Shape){9, 1}, CUMATRIX_INT32, 100, 1e6);
  Sample list = random_sample((Shape){4000, 1}, CUMATRIX_INT32, 0, 9);
  assert_ok(cu_copy_rows(&list.m, &table.m, &list.m));
  const double *got = values_of(&list.m);
  for (int i = 0; i < list.m.rows; i++)
    assert_near(got[i], table.values[(int)list.values[i]], 0);
}

/* Views of one buffer with any strides, judged by marking the elements of one. */
static void only_shared_elements_count_as_overlap(void **state) {
  (void)state;
  for (int trial = 0; trial < 3000; trial++) {
    float buffer[80] = {0};
    int64_t rows = 1 + random_below(4), cols = 1 + random_below(3);
    CuMatrix views[2];
    for (int i = 0; i < 2; i++)
      views[i] = cu_matrix_wrap(buffer + 2 * random_below(10) + i, rows, cols,
                                cols + random_below(12), CUMATRIX_FLOAT, CUMATRIX_HOST);
    assert_ok(cu_set(&views[0], 1));
    double shared;
    assert_ok(cu_sum(&views[1], &shared));
    assert_int_equal(cu_copy(&views[0], &views[1]),
                     shared > 0 ? CUMATRIX_BAD_ARGUMENT : CUMATRIX_OK);
  }
}

static void swaps_exchange(void **state) {
  (void)state;
  for (int trial = 0; trial < 30; trial++) {
    Shape shape = trial > 8 ? random_shape() : trial ? random_line(5003) : (Shape){1100, 1001};
    CuType type = trial ? random_type() : CUMATRIX_DOUBLE;
    Shape other = shape.rows == 1 || shape.cols == 1 ? random_line(shape.rows * shape.cols) : shape;
    Sample a = random_sample(shape, type, -99, 99), b = random_sample(other, type, -99, 99);
    size_t bytes = (size_t)(shape.rows * shape.cols) * sizeof(double);
    assert_ok(cu_swap_elements(&a.m, &b.m));
    assert_memory_equal(values_of(&a.m), b.values, bytes);
    assert_memory_equal(values_of(&b.m), a.values, bytes);
    assert_guards_intact(&a.guarded);
    assert_guards_intact(&b.guarded);
    assert_ok(cu_swap_elements(&a.m, &a.m));
    assert_memory_equal(values_of(&a.m), b.values, bytes);
    assert_ok(cu_matrix_swap(&a.m, &b.m));
    assert_memory_equal(values_of(&a.m), a.values, bytes);
    release_scratch();
  }
  CuVector owner, empty = {0};
  assert_ok(cu_vector_init(&owner, 5, CUMATRIX_FLOAT, 0));
  assert_ok(cu_vector_swap(&owner, &empty));
  assert_true(empty.owner && empty.dim == 5 && !owner.owner);
  cu_vector_free(&empty);
}

static void single_elements_are_set_and_got(void **state) {
  (void)state;
  EACH_TYPE (type) {
    CuMatrix m = new_matrix(2, 3, type);
    CuVector column = cu_matrix_col(&m, 2);
    double value = 0;
    assert_ok(cu_matrix_set(&m, 1, 2, -7));
    assert_ok(cu_vector_set(&column, 0, 9));
    assert_memory_equal(values_of(&m), ((double[]){0, 0, 9, 0, 0, -7}), sizeof(double[6]));
    assert_ok(cu_vector_get(&column, 1, &value));
    assert_near(value, -7, 0);
    assert_ok(cu_matrix_get(&m, 0, 2, &value));
    assert_refused(cu_matrix_get(&m, 2, 0, &value), "element (2, 0) is outside m");
    assert_refused(cu_vector_set(&column, -1, 0), "index is -1");
    assert_refused(cu_matrix_get(&m, 0, 0, NULL), "value is NULL");
    assert_near(value, 9, 0);
  }
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  CuMatrix m = new_matrix(3, 3, CUMATRIX_FLOAT), doubles = new_matrix(3, 3, CUMATRIX_DOUBLE);
  CuMatrix upper = cu_matrix_range(&m, 0, 2, 0, 3), lower = cu_matrix_range(&m, 1, 2, 0, 3);
  CuMatrix other = new_matrix(3, 2, CUMATRIX_FLOAT);
  CuVector indexes = new_vector(3, CUMATRIX_INT32), reals = new_vector(3, CUMATRIX_FLOAT);
  assert_ok(cu_copy(&m, &m));
  assert_refused(cu_copy(&upper, &other), "dst is 2 x 3 but src is 3 x 2");
  assert_refused(cu_copy(&upper, &lower), "src overlaps dst");
  assert_refused(cu_copy_from_mat(&m, &m, CUMATRIX_TRANS), "src overlaps dst");
  assert_refused(cu_copy_rows_from_vec(&other, &reals), "v has 3 elements");
  assert_refused(cu_copy_rows_from_mat(&reals, &m), "v has 3 elements");
  assert_refused(cu_swap_elements(&upper, &lower), "b overlaps a");
  assert_refused(cu_swap_elements(&m, &doubles), "b is double");
  assert_refused(cu_copy_rows(&m, &m, &indexes), "src overlaps dst");
  assert_refused(cu_copy_rows(&m, &other, &indexes), "as many columns");
  assert_refused(cu_copy_rows(&m, &doubles, &indexes), "src is double");
  assert_refused(cu_copy_cols(&m, &other, &reals), "indexes is float");
  assert_refused(cu_copy_cols(&other, &m, &indexes), "indexes has 3 elements");
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(copies_cross_layouts_types_and_devices),
                                     cmocka_unit_test(long_copies_go_in_chunks),
                                     cmocka_unit_test(a_few_dense_columns_transpose_both_ways),
                                     cmocka_unit_test(copies_cross_between_gpus),
                                     cmocka_unit_test(reals_become_int32_by_one_rule),
                                     cmocka_unit_test(copies_within_a_type_keep_every_bit),
                                     cmocka_unit_test(vectors_broadcast_and_matrices_flatten),
                                     cmocka_unit_test(gathers_pick_by_index),
                                     cmocka_unit_test(bad_indexes_are_named),
                                     cmocka_unit_test(a_bad_index_anywhere_changes_nothing),
                                     cmocka_unit_test(indexes_may_be_replaced_by_what_they_pick),
                                     cmocka_unit_test(only_shared_elements_count_as_overlap),
                                     cmocka_unit_test(swaps_exchange),
                                     cmocka_unit_test(single_elements_are_set_and_got),
                                     cmocka_unit_test(bad_arguments_are_refused)};
  return RUN_ON_BACKENDS(cases);
}
