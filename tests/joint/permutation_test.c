#include "tests/joint/joint.h"

static const double *draw(CuRand *rng, const CuMatrix *x) {
  assert_ok(cu_rand_permutation(rng, x));
  int64_t count = x->rows * x->cols;
  const double *order = values_of(x);
  bool *seen = scratch(count, sizeof *seen);
  for (int64_t i = 0; i < count; i++)
    seen[i] = false;
  for (int64_t i = 0; i < count; i++) {
    assert_true(order[i] >= 0 && order[i] < (double)count && !seen[(int64_t)order[i]]);
    seen[(int64_t)order[i]] = true;
  }
  return order;
}

/* The last size is large enough for some steps to reject a word. */
static uint64_t draw_every_size(CuType type) {
  const int64_t sizes[] = {1, 2, 3, 55, 2048, 2049, 500001};
  CuRand rng = awkward_generator();
  uint64_t digest = 0;
  for (int i = 0; i < COUNT_OF(sizes); i++) {
    CuMatrix x = new_matrix(1, sizes[i], type);
    draw(&rng, &x);
    digest = digest * 31 + digest_of(&x);
  }
  return digest;
}

static void digest_holds(void **state) {
  (void)state;
  assert_digest(draw_every_size, CUMATRIX_INT32, 0x95c3f48d895c1da0);
}

static void views_and_types_give_the_same_order(void **state) {
  (void)state;
  const int64_t shapes[][2] = {{1, 1}, {55, 1}, {1, 55}, {37, 101}};
  EACH_TYPE (type) {
    for (int i = 0; i < COUNT_OF(shapes); i++) {
      int64_t count = shapes[i][0] * shapes[i][1];
      CuRand rng = test_generator(1, 0), same = rng;
      CuMatrix flat = new_matrix(1, count, CUMATRIX_INT32);
      Guarded x = guarded_view(shapes[i][0], shapes[i][1], type);
      assert_memory_equal(draw(&rng, &x.view), draw(&same, &flat), (size_t)count * sizeof(double));
      assert_guards_intact(&x);
      assert_int_equal(rng.position, count);
    }
  }
}

static void all_orders_of_four_are_equally_likely(void **state) {
  (void)state;
  enum { DRAWS = 12000, ORDERS = 24 };
  CuRand rng = test_generator(2, 0);
  CuMatrix x = new_matrix(DRAWS, 4, CUMATRIX_INT32);
  for (int r = 0; r < DRAWS; r++) {
    CuVector row = cu_matrix_row(&x, r);
    assert_ok(cu_rand_permutation(&rng, &row));
  }
  double counts[ORDERS] = {0};
  const double *order = values_of(&x);
  for (int r = 0; r < DRAWS; r++, order += 4) {
    int rank = 0;
    for (int i = 0; i < 4; i++) {
      rank *= 4 - i;
      for (int j = i + 1; j < 4; j++)
        rank += order[j] < order[i];
    }
    counts[rank]++;
  }
  Wide chances[ORDERS];
  for (int i = 0; i < ORDERS; i++)
    chances[i] = (Wide)1 / ORDERS;
  assert_counts_fit(counts, chances, ORDERS);
}

static void a_long_order_is_unrelated_to_its_places(void **state) {
  (void)state;
  skip_on_slow_backends();
  enum { SIDE = 32, RUN = 1 << 16, COUNT = SIDE * RUN };
  CuRand rng = test_generator(3, 0);
  CuMatrix x = new_matrix(1, COUNT, CUMATRIX_INT32);
  const double *order = draw(&rng, &x);
  double counts[SIDE * SIDE] = {0}, statistic = 0, expected = (double)RUN / SIDE, rises = 0;
  for (int i = 0; i < COUNT; i++) {
    counts[i / RUN * SIDE + (int)order[i] / RUN]++;
    rises += i > 0 && order[i] > order[i - 1];
  }
  for (int i = 0; i < SIDE * SIDE; i++)
    statistic += (counts[i] - expected) * (counts[i] - expected) / expected;
  assert_plausible(chi_square_p_value(statistic, (SIDE - 1) * (SIDE - 1)));
  assert_plausible(score_p_value((rises - (COUNT - 1) / 2.0) / sqrt((COUNT + 1) / 12.0)));
}

/* Undoes the shuffle to find each step's pick. Some picks must differ from what the first word
   alone would give: exactly where that word would favour a slot. */
static void steps_reject_the_words_that_would_bias_them(void **state) {
  (void)state;
  skip_on_slow_backends();
  enum { COUNT = 1 << 20 };
  CuRand rng = test_generator(4, 0), raw = rng;
  CuMatrix x = new_matrix(1, COUNT, CUMATRIX_INT32), bits = new_matrix(1, COUNT, CUMATRIX_INT32);
  assert_ok(cu_rand_bits(&raw, &bits));
  const double *order = draw(&rng, &x), *words = values_of(&bits);
  uint32_t *held = scratch(COUNT, sizeof *held), *slot_of = scratch(COUNT, sizeof *slot_of);
  for (uint32_t i = 0; i < COUNT; i++) {
    held[i] = (uint32_t)order[i];
    slot_of[held[i]] = i;
  }
  int rejections = 0;
  for (uint32_t step = COUNT - 1; step > 0; step--) {
    uint32_t slot = slot_of[step];
    uint64_t product = (uint64_t)(uint32_t)(int32_t)words[step] * (step + 1);
    bool surplus = (uint32_t)product < (UINT64_C(1) << 32) % (step + 1);
    assert_int_equal(slot != product >> 32, surplus);
    rejections += surplus;
    held[slot] = held[step];
    slot_of[held[slot]] = slot;
  }
  assert_true(rejections > 20);
}

static void sizes_beyond_the_type_are_refused(void **state) {
  (void)state;
  CuRand rng = test_generator(5, 0);
  CuMatrix small = new_matrix(1, 1, CUMATRIX_DOUBLE), empty = new_matrix(0, 3, CUMATRIX_INT32);
  CuVector floats = cu_vector_wrap(small.data, (1 << 24) + 1, 1, CUMATRIX_FLOAT, small.device);
  CuVector doubles = cu_vector_wrap(small.data, INT64_C(1) << 31, 1, CUMATRIX_DOUBLE, small.device);
  assert_refused(cu_rand_permutation(&rng, &floats), "at most 16777216");
  assert_refused(cu_rand_permutation(&rng, &doubles), "at most 2147483647");
  assert_ok(cu_rand_permutation(&rng, &empty));
  assert_int_equal(rng.position, 0);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(digest_holds),
      cmocka_unit_test(views_and_types_give_the_same_order),
      cmocka_unit_test(all_orders_of_four_are_equally_likely),
      cmocka_unit_test(a_long_order_is_unrelated_to_its_places),
      cmocka_unit_test(steps_reject_the_words_that_would_bias_them),
      cmocka_unit_test(sizes_beyond_the_type_are_refused),
  };
  return RUN_ON_ENGINES(cases);
}
