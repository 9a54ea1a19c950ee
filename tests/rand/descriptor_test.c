/* The descriptors, the general calls over them, and weights that are prepared once. */
#include "tests/support/fills.h"
#include <math.h>
#include <string.h>

static void descriptors_are_listed_in_order_and_found_by_name(void **state) {
  (void)state;
  const CuDistribution *d;
  for (int i = 0; (d = cu_distribution_at(i)); i++) {
    assert_ptr_equal(cu_distribution_named(d->name), d);
    assert_true(i == 0 || strcmp(cu_distribution_at(i - 1)->name, d->name) < 0);
    assert_in_range(d->example_count, 1, 8);
  }
  d = cu_distribution_named("zipf");
  assert_true(d->discrete && d->unbounded && !cu_distribution_named("poisson")->unbounded);
  d = cu_distribution_named("gamma");
  assert_true(d->parameter_count == 2 && !d->discrete && isnan(d->parameters[0].default_value));
  assert_string_equal(d->parameters[1].name, "scale");
  assert_true(d->parameters[1].default_value == 1 &&
              d->parameters[1].constraint == CUMATRIX_NOT_NEGATIVE);
  assert_true(!cu_distribution_named("normal") && !cu_distribution_named(NULL) &&
              !cu_distribution_at(-1));
}

static double share_below(const CuMatrix *row, double limit) {
  const double *values = values_of(row);
  double count = 0;
  for (int64_t i = 0; i < row->cols; i++)
    count += values[i] < limit;
  return count / (double)row->cols;
}

static void every_example_has_its_moments(void **state) {
  (void)state;
  enum { COUNT = 100000 };
  CuMatrix x = new_matrix(1, COUNT, CUMATRIX_DOUBLE);
  const CuDistribution *d;
  for (int i = 0; (d = cu_distribution_at(i)); i++) {
    for (const CuExample *e = d->examples; e < d->examples + d->example_count; e++) {
      const double *p = e->parameters;
      CuRand rng = cu_rand_seed(1);
      CuMoments moments;
      assert_ok(cu_rand_fill(
          &rng, &x, d,
          (CuArgument[]){{.number = p[0]}, {.number = p[1]}, {.number = p[2]}, {.number = p[3]}}));
      if (isinf(e->stddev)) {
        assert_near(share_below(&x, e->mean), 0.5, 2.5 / sqrt(COUNT));
        continue;
      }
      assert_ok(cu_moments(&x, &moments));
      assert_near(moments.mean, e->mean, 5 * e->stddev / sqrt(COUNT));
      assert_near(moments.stddev, e->stddev, 0.03 * e->stddev);
    }
  }
}

static void numbers_and_matrices_mix(void **state) {
  (void)state;
  const CuDistribution *gamma = cu_distribution_named("gamma");
  CuMatrix x = new_matrix(3, 50, CUMATRIX_FLOAT), y = new_matrix(3, 50, CUMATRIX_FLOAT);
  CuMatrix shapes = matrix_of(3, 1, CUMATRIX_DOUBLE, (double[]){0.5, 2, 9});
  CuRand rng = cu_rand_seed(1), same = rng;
  assert_ok(cu_rand_fill(&rng, &x, gamma, (CuArgument[]){{.matrix = &shapes}, {.number = 0.1}}));
  for (int r = 0; r < 3; r++) {
    CuVector row = cu_matrix_row(&y, r);
    assert_ok(cu_rand_gamma(&same, &row, values_of(&shapes)[r], 0.1));
  }
  assert_true(digest_of(&x) == digest_of(&y));
  assert_refused(cu_rand_fill(&rng, &x, gamma, (CuArgument[]){{.matrix = &shapes}, {.number = -1}}),
                 "scale is -1");
  assert_refused(cu_rand_fill(&rng, &x, NULL, NULL), "distribution is NULL");
  assert_int_equal(rng.position, 150);
}

/* Bounds that differ as doubles but not as floats choose the sampler, so they must not be rounded.
 */
static void truncated_elements_equal_plain_fills_of_one_element(void **state) {
  (void)state;
  enum { ROWS = 9, COLS = 211, COUNT = ROWS * COLS };
  double means[COUNT], stddevs[ROWS], los[COLS], hi = 3.3;
  for (int i = 0; i < COUNT; i++) {
    means[i] = random_between(-4, 6);
    stddevs[i % ROWS] = exp(random_between(-3, 2));
    los[i % COLS] = i % 7 ? random_between(-3, 3) : -INFINITY;
  }
  CuMatrix mean = matrix_of(ROWS, COLS, CUMATRIX_DOUBLE, means),
           lo = matrix_of(1, COLS, CUMATRIX_DOUBLE, los);
  CuVector stddev = vector_of(ROWS, CUMATRIX_DOUBLE, stddevs),
           top = vector_of(1, CUMATRIX_DOUBLE, &hi);
  EACH_REAL_TYPE (type) {
    Guarded x = guarded_view(ROWS, COLS, type);
    CuMatrix y =
        cu_matrix_wrap(scratch(COUNT, sizeof(double)), ROWS, COLS, COLS, type, CUMATRIX_HOST);
    CuRand rng = cu_rand_seed(1);
    cu_rand_skip(&rng, (UINT64_C(1) << 34) - 999);
    CuRand same = rng;
    assert_ok(cu_rand_truncated_gaussian_each(&rng, &x.view, &mean, &stddev, &lo, &top));
    for (int i = 0; i < COUNT; i++) {
      CuMatrix one = cu_matrix_range(&y, i / COLS, 1, i % COLS, 1);
      assert_ok(
          cu_rand_truncated_gaussian(&same, &one, means[i], stddevs[i / COLS], los[i % COLS], hi));
    }
    assert_true(digest_of(&x.view) == digest_of(&y) && rng.position == same.position);
    assert_guards_intact(&x);
  }
}

static void a_check_names_the_first_invalid_element_on_the_host(void **state) {
  (void)state;
  const CuDistribution *uniform = cu_distribution_named("uniform");
  double los[] = {0, 1, 2}, his[] = {3, 1.5};
  CuMatrix lo = cu_matrix_wrap(los, 1, 3, 3, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix hi = cu_matrix_wrap(his, 2, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix two = cu_matrix_range(&lo, 0, 1, 0, 2), near = matrix_of(2, 1, CUMATRIX_DOUBLE, his);
  assert_refused(
      cu_rand_check(uniform, CUMATRIX_FLOAT, (CuArgument[]){{.matrix = &lo}, {.matrix = &hi}}),
      "at index 5, lo is 2, hi is 1.5; the bounds are in the wrong order");
  assert_ok(
      cu_rand_check(uniform, CUMATRIX_FLOAT, (CuArgument[]){{.matrix = &two}, {.matrix = &hi}}));
  assert_refused(
      cu_rand_check(uniform, CUMATRIX_FLOAT, (CuArgument[]){{.matrix = &two}, {.matrix = &lo}}),
      "does not broadcast");
  assert_refused(
      cu_rand_check(uniform, CUMATRIX_INT32, (CuArgument[]){{.number = 0}, {.number = 1}}),
      "type is int32");
  CuStatus status =
      cu_rand_check(uniform, CUMATRIX_FLOAT, (CuArgument[]){{.matrix = &lo}, {.matrix = &near}});
  assert_int_equal(status == CUMATRIX_OK, test_device() != CUMATRIX_HOST);
}

static void a_prepared_table_gives_the_values_of_choice(void **state) {
  (void)state;
  for (int64_t count = 3; count < 10000; count *= 40) {
    CuRand rng = cu_rand_seed(1), same;
    CuVector weights = new_vector(count, CUMATRIX_FLOAT);
    CuMatrix x = new_matrix(5, 77, CUMATRIX_INT32), y = new_matrix(5, 77, CUMATRIX_INT32);
    CuAliasTable table;
    assert_refused(cu_alias_table_init(&table, &weights, test_device()), "weights are 0");
    assert_refused(cu_rand_choice_from(&rng, &x, &table), "table is empty");
    assert_ok(cu_rand_exponential(&rng, &weights, 1));
    assert_ok(cu_alias_table_init(&table, &weights, test_device()));
    same = rng;
    for (int call = 0; call < 2; call++) {
      assert_ok(cu_rand_choice_from(&rng, &x, &table));
      assert_ok(cu_rand_choice(&same, &y, &weights));
      assert_true(digest_of(&x) == digest_of(&y));
    }
    cu_alias_table_free(&table);
    cu_alias_table_free(&table);
  }
}

static void one_row_of_log_weights_serves_every_element(void **state) {
  (void)state;
  const int64_t shapes[][2] = {{40000, 5}, {37, 300}, {21, 70000}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    CuRand rng = cu_rand_seed(1), same;
    CuMatrix all = new_matrix(shapes[i][0], shapes[i][1], random_real_type()),
             row = new_matrix(1, all.cols, all.type);
    CuMatrix x = new_matrix(all.rows, 1, CUMATRIX_INT32),
             y = new_matrix(all.rows, 1, CUMATRIX_INT32);
    assert_ok(cu_rand_gaussian(&rng, &row, 0, 2));
    assert_ok(cu_copy_rows_from_vec(&all, &row));
    same = rng;
    assert_ok(cu_rand_categorical(&rng, &x, &row));
    assert_ok(cu_rand_categorical(&same, &y, &all));
    assert_true(digest_of(&x) == digest_of(&y) && rng.position == same.position);
    release_scratch();
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(descriptors_are_listed_in_order_and_found_by_name),
      cmocka_unit_test(every_example_has_its_moments),
      cmocka_unit_test(numbers_and_matrices_mix),
      cmocka_unit_test(truncated_elements_equal_plain_fills_of_one_element),
      cmocka_unit_test(a_check_names_the_first_invalid_element_on_the_host),
      cmocka_unit_test(a_prepared_table_gives_the_values_of_choice),
      cmocka_unit_test(one_row_of_log_weights_serves_every_element),
  };
  return RUN_ON_BACKENDS(cases);
}
