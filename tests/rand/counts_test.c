/* The edges and limits of the counts with no upper bound, and fills that read three matrices. */
#include "tests/support/fills.h"
#include <float.h>
#include <math.h>

enum { ROWS = 37, COLS = 259, COUNT = ROWS * COLS };

typedef struct Case {
  const char *name;
  double p[3];
  double value;       /* that every element gets, if they all get the same */
  const char *reason; /* for a refusal */
} Case;

static CuStatus fill_case(const Case *c, const CuMatrix *x, bool by_element) {
  CuRand rng = cu_rand_seed(1);
  CuMatrix first = matrix_of(1, 1, CUMATRIX_DOUBLE, c->p);
  cu_rand_skip(&rng, 3);
  return cu_rand_fill(&rng, x, cu_distribution_named(c->name),
                      (CuArgument[]){{c->p[0], .matrix = by_element ? &first : NULL},
                                     {.number = c->p[1]},
                                     {.number = c->p[2]}});
}

static void edges_give_the_limit_and_huge_counts_stop(void **state) {
  (void)state;
  const Case cases[] = {{"geometric", {1}, .value = 1},
                        {"geometric", {1e-30}, .value = 0x1p63},
                        {"geometric", {DBL_TRUE_MIN}, .value = 0x1p63},
                        {"logseries", {0}, .value = 1},
                        {"logseries", {DBL_TRUE_MIN}, .value = 1},
                        {"zipf", {10000}, .value = 1},
                        {"zipf", {INFINITY}, .value = 1},
                        {"negative_binomial", {DBL_MAX, 1}, .value = 0},
                        {"negative_binomial", {DBL_TRUE_MIN, 0.5}, .value = 0},
                        {"negative_binomial", {DBL_TRUE_MIN, 1e-170}, .value = 0},
                        {"hypergeometric", {0, 0, 0}, .value = 0},
                        {"hypergeometric", {-0.0, 7, 3}, .value = 0},
                        {"hypergeometric", {7, 0, 3}, .value = 3},
                        {"hypergeometric", {70, 50, 0}, .value = 0},
                        {"hypergeometric", {70, 50, 120}, .value = 70}};
  for (int i = 0; i < 2 * COUNT_OF(cases); i++)
    EACH_TYPE (type) {
      CuMatrix x = new_matrix(3, 55, type);
      assert_ok(fill_case(&cases[i / 2], &x, i % 2));
      const double *values = values_of(&x), value = cases[i / 2].value;
      for (int k = 0; k < 3 * 55; k++)
        assert_near(values[k], type == CUMATRIX_INT32 ? fmin(value, INT32_MAX) : value, 0);
    }
}

static void bad_parameters_are_refused(void **state) {
  (void)state;
  const Case cases[] = {{"geometric", {0}, .reason = "above 0"},
                        {"geometric", {1.5}, .reason = "from 0 to 1"},
                        {"logseries", {1}, .reason = "below 1"},
                        {"logseries", {NAN}, .reason = "from 0 to 1"},
                        {"zipf", {1}, .reason = "above 1"},
                        {"zipf", {NAN}, .reason = "a number"},
                        {"negative_binomial", {0, 0.5}, .reason = "positive"},
                        {"negative_binomial", {0x1p62, 0.1}, .reason = "n is too large"},
                        {"hypergeometric", {2.5, 3, 1}, .reason = "an integer"},
                        {"hypergeometric", {1e9, 3, 1}, .reason = "below 1e9"},
                        {"hypergeometric", {2, 3, 6}, .reason = "above ngood + nbad"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    CuMatrix x = new_matrix(1, 3, CUMATRIX_INT32);
    assert_refused(fill_case(&cases[i], &x, false), cases[i].reason);
    assert_ok(fill_case(&cases[i], &x, true));
    assert_near(values_of(&x)[2], -1, 0);
  }
}

static void both_forms_and_all_types_give_the_same_counts(void **state) {
  (void)state;
  const Case cases[] = {{"geometric", .p = {0.3}},
                        {"geometric", .p = {0x1p-8}},
                        {"geometric", .p = {0.0039}},
                        {"logseries", .p = {0.99}},
                        {"zipf", .p = {1.2}},
                        {"negative_binomial", .p = {0.5, 0.02}}, /* too wide for a table */
                        {"negative_binomial", .p = {1e18, 0.2}},
                        {"hypergeometric", .p = {30, 70, 20}},
                        {"hypergeometric", .p = {7000, 3000, 9000}}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    CuMatrix wide = new_matrix(ROWS, COLS, CUMATRIX_DOUBLE);
    assert_ok(fill_case(&cases[i], &wide, true));
    EACH_TYPE (type) {
      CuMatrix x = new_matrix(ROWS, COLS, type), expected = new_matrix(ROWS, COLS, type);
      assert_ok(fill_case(&cases[i], &x, false));
      assert_ok(cu_copy(&expected, &wide));
      assert_true(digest_of(&x) == digest_of(&expected));
    }
    release_scratch();
  }
}

/* Every mixture of shapes and types, and x itself as a parameter. The reference draws each element
   from numbers. */
static void three_matrices_give_each_element_its_own_parameters(void **state) {
  (void)state;
  static const int64_t shapes[][2] = {{ROWS, COLS}, {1, COLS}, {ROWS, 1}, {1, 1}};
  for (int trial = 0; trial < 64; trial++) {
    cu_debug_strides(random_below(2));
    CuMatrix m[3];
    const double *given[3];
    for (int i = 0; i < 3; i++) {
      const int64_t *shape = shapes[trial >> 2 * i & 3];
      double *values = scratch(COUNT, sizeof *values);
      for (int k = 0; k < COUNT; k++)
        values[k] = (double)(random_below(100) + (i < 2 ? 50 : 0));
      m[i] = matrix_of(shape[0], shape[1], (CuType)random_below(3), given[i] = values);
    }
    const CuMatrix *same_shape = &m[trial % 3];
    bool in_place = same_shape->rows * same_shape->cols == COUNT;
    CuMatrix x = in_place ? *same_shape : new_matrix(ROWS, COLS, (CuType)random_below(3));
    CuRand rng = cu_rand_seed(5);
    cu_rand_skip(&rng, (uint64_t)random_below(5000));
    CuRand same = rng;
    assert_ok(cu_rand_hypergeometric_each(&rng, &x, &m[0], &m[1], &m[2]));
    const double *values = values_of(&x);
    for (int k = 0; k < COUNT; k += 7, cu_rand_skip(&same, 6)) {
      int64_t p[3];
      for (int i = 0; i < 3; i++)
        p[i] = (int64_t)given[i][k / COLS % m[i].rows * m[i].cols + k % COLS % m[i].cols];
      double expected;
      CuMatrix one = cu_matrix_wrap(&expected, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
      assert_ok(cu_rand_hypergeometric(&same, &one, p[0], p[1], p[2]));
      assert_near(values[k], expected, 0);
    }
    release_scratch();
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(edges_give_the_limit_and_huge_counts_stop),
      cmocka_unit_test(bad_parameters_are_refused),
      cmocka_unit_test(both_forms_and_all_types_give_the_same_counts),
      cmocka_unit_test(three_matrices_give_each_element_its_own_parameters),
  };
  return RUN_ON_BACKENDS(cases);
}
