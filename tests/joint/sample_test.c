/* Samples without replacement and shuffled rows, against the fills that define them. */
#include "tests/joint/joint.h"
#include <stdlib.h>

static void each_shuffled_row_is_in_the_order_of_a_permutation(void **state) {
  (void)state;
  const int64_t shapes[][2] = {{1, 1}, {55, 1}, {300, 3}, {140, 1001}, {2, 150001}, {0, 4}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    const int64_t rows = shapes[i][0], cols = shapes[i][1];
    CuRand rng = awkward_generator();
    Guarded x = guarded_view(rows, cols, (CuType)(i % 3));
    CuMatrix order = new_matrix(1, cols, CUMATRIX_INT32);
    assert_ok(cu_rand_integers(&rng, &x.view, 0, 1000000));
    CuRand same = rng;
    const double *before = values_of(&x.view);
    assert_ok(cu_rand_permuted(&rng, &x.view));
    const double *after = values_of(&x.view);
    for (int64_t r = 0; r < rows; r++) {
      assert_ok(cu_rand_permutation(&same, &order));
      const double *from = values_of(&order);
      for (int64_t c = 0; c < cols; c++)
        assert_true(after[r * cols + c] == before[r * cols + (int64_t)from[c]]);
    }
    assert_guards_intact(&x);
    assert_int_equal(rng.position, same.position);
    release_scratch();
  }
}

static void samples_are_first_distinct_integers_or_start_a_permutation(void **state) {
  (void)state;
  const int64_t cases[][2] = {{1, 1},       {4, 1},        {11, 3},         {12, 3},
                              {1000, 1000}, {12000, 3000}, {1000000, 3000}, {INT64_C(1) << 53, 55}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    const int64_t count = cases[i][0], wanted = cases[i][1];
    const bool dense = wanted > count / 4;
    CuRand rng = awkward_generator(), same = rng;
    Guarded x = guarded_view(i % 2 ? 1 : wanted, i % 2 ? wanted : 1, (CuType)(i % 3));
    CuMatrix drawn = new_matrix(1, dense ? count : 2 * wanted + 50, CUMATRIX_DOUBLE);
    assert_ok(cu_rand_sample(&rng, &x.view, count));
    assert_ok(dense ? cu_rand_permutation(&same, &drawn)
                    : cu_rand_integers(&same, &drawn, 0, count));
    const double *sample = values_of(&x.view), *all = values_of(&drawn);
    int64_t used = 0;
    for (int64_t kept = 0; kept < wanted; used++) {
      int64_t first = 0;
      while (all[first] != all[used])
        first++;
      if (first == used)
        assert_near(sample[kept++], all[used], 0);
    }
    assert_int_equal(rng.position - awkward_generator().position, dense ? count : used);
    assert_guards_intact(&x);
  }
}

typedef struct Item {
  Wide log_time;
  int64_t index;
} Item;

static int by_time(const void *a, const void *b) {
  Wide first = ((const Item *)a)->log_time, second = ((const Item *)b)->log_time;
  return (first > second) - (first < second);
}

/* The weights span every double, or are all alike, or rise so that every item is a candidate. */
static void weighted_samples_are_the_earliest_items(void **state) {
  (void)state;
  const int64_t cases[][2] = {{1, 1}, {7, 0}, {7, 4}, {3000, 1}, {3000, 2000}, {40000, 100}};
  for (int i = 0; i < 3 * COUNT_OF(cases); i++) {
    const int64_t count = cases[i / 3][0], wanted = cases[i / 3][1];
    double *weight = scratch(count, sizeof *weight);
    for (int64_t k = 0; k < count; k++) {
      double exponents[] = {random_between(-1074, 1023), 0,
                            2000.0 * (double)k / (double)count - 1000};
      weight[k] = k % 4 == 3 ? 0 : exp2(exponents[i % 3]);
    }
    CuRand rng = awkward_generator(), same = rng;
    CuVector weights = i % 2 ? vector_of(count, CUMATRIX_DOUBLE, weight)
                             : cu_vector_wrap(weight, count, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    Guarded x = guarded_view(wanted, 1, (CuType)random_below(3));
    CuMatrix exponentials = new_matrix(1, count, CUMATRIX_DOUBLE);
    assert_ok(cu_rand_weighted_sample(&rng, &x.view, &weights));
    assert_ok(cu_rand_exponential(&same, &exponentials, 1));
    const double *sample = values_of(&x.view), *exponential = values_of(&exponentials);
    Item *items = scratch(count, sizeof *items);
    for (int64_t k = 0; k < count; k++)
      items[k] = (Item){logl(exponential[k]) - logl(weight[k]), k};
    qsort(items, (size_t)count, sizeof *items, by_time);
    for (int64_t k = 0; k < wanted; k++)
      assert_near(sample[k], items[k].index, 0);
    assert_int_equal(rng.position, same.position);
    assert_guards_intact(&x);
    release_scratch();
  }
}

static void ordered_pairs_have_their_probabilities(void **state) {
  (void)state;
  skip_on_slow_backends();
  enum { COUNT = 8, DRAWS = 4000, PAIRS = COUNT * (COUNT - 1) };
  const double weight[COUNT] = {3, 4, 5, 6, 7, 8, 9, 10}, total = 52;
  CuVector weights = vector_of(COUNT, CUMATRIX_INT32, weight);
  for (int weighted = 0; weighted < 2; weighted++) {
    CuRand rng = test_generator(1, 0);
    CuMatrix x = new_matrix(DRAWS, 2, CUMATRIX_INT32);
    for (int r = 0; r < DRAWS; r++) {
      CuVector row = cu_matrix_row(&x, r);
      assert_ok(weighted ? cu_rand_weighted_sample(&rng, &row, &weights)
                         : cu_rand_sample(&rng, &row, COUNT));
    }
    double counts[PAIRS] = {0};
    Wide chances[PAIRS];
    for (const double *k = values_of(&x), *end = k + 2 * DRAWS; k < end; k += 2)
      counts[(int)(k[0] * (COUNT - 1) + k[1]) - (k[1] > k[0])]++;
    for (int i = 0; i < PAIRS; i++) {
      int first = i / (COUNT - 1), second = i % (COUNT - 1) + (i % (COUNT - 1) >= first);
      chances[i] =
          weighted ? weight[first] / total * weight[second] / (total - weight[first]) : 1.0 / PAIRS;
    }
    assert_counts_fit(counts, chances, PAIRS);
  }
}

static void impossible_samples_are_refused_and_change_nothing(void **state) {
  (void)state;
  CuRand rng = test_generator(1, 0);
  CuMatrix x = matrix_of(1, 3, CUMATRIX_FLOAT, (double[]){7, 7, 7});
  assert_refused(cu_rand_sample(&rng, &x, 2), "cannot take 3 of 2");
  assert_refused(cu_rand_sample(&rng, &x, (1 << 24) + 1), "from 0 to 16777216");
  const double last[] = {0, -1, NAN, INFINITY};
  for (int i = 0; i < COUNT_OF(last); i++) {
    CuVector weights = vector_of(4, CUMATRIX_DOUBLE, (double[]){1, 0, 2, last[i]});
    assert_refused(cu_rand_weighted_sample(&rng, &x, &weights), i ? "weights[3]" : "3 of 2");
  }
  assert_true(rng.position == 0 && values_of(&x)[0] == 7);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(each_shuffled_row_is_in_the_order_of_a_permutation),
      cmocka_unit_test(samples_are_first_distinct_integers_or_start_a_permutation),
      cmocka_unit_test(weighted_samples_are_the_earliest_items),
      cmocka_unit_test(ordered_pairs_have_their_probabilities),
      cmocka_unit_test(impossible_samples_are_refused_and_change_nothing),
  };
  return RUN_ON_ENGINES(cases);
}
