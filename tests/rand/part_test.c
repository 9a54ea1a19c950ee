/* Parts and strided arrays get the bits of a plain fill of the whole. */
#include "tests/support/harness.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 8, GUARD = -77 };

typedef struct Cut {
  int axes;
  int64_t shape[MOST_AXES], count, whole;
  CuSlice slices[MOST_AXES];
} Cut;

/* An array inside a row of storage, and the storage's values on the host. */
typedef struct Stored {
  CuArray array;
  int64_t shape[MOST_AXES], strides[MOST_AXES], start;
  CuMatrix storage;
  double *values;
} Stored;

/* One axis in two is long, so that vectors, tiles and warps are crossed. */
static Cut random_cut(void) {
  static const int64_t steps[] = {1, 1, 1, 1, 1, -1, 2, -2, 3, 4, 7};
  Cut cut = {
      .axes = random_below(12) ? 1 + (int)random_below(4) : MOST_AXES, .count = 1, .whole = 1};
  const int turn = (int)random_below(cut.axes);
  for (int i = 0; i < cut.axes; i++) {
    const int a = (i + turn) % cut.axes;
    const int64_t room = larger(40000 / cut.whole, 1), longest = cut.axes == 1 ? 20000 : 400;
    const int64_t whole =
        cut.axes == MOST_AXES ? 3 : 1 + random_below(smaller(room, random_below(2) ? longest : 9));
    const int64_t step = cut.axes == MOST_AXES ? 1 : steps[random_below(COUNT_OF(steps))];
    const int64_t skipped = random_below(2) * random_below(divide_up(whole, 2));
    const int64_t most = divide_up(whole - skipped, llabs(step));
    cut.shape[a] = random_below(3) || cut.axes == MOST_AXES ? most : 1 + random_below(most);
    cut.slices[a] = (CuSlice){whole, step > 0 ? skipped : whole - 1 - skipped, step};
    cut.count *= cut.shape[a];
    cut.whole *= whole;
  }
  return cut;
}

/* The index in the whole of the part's i-th element. */
static int64_t whole_index(const Cut *cut, int64_t i) {
  int64_t index = 0, unit = 1;
  for (int a = cut->axes - 1; a >= 0; i /= cut->shape[a], unit *= cut->slices[a--].whole)
    index += (cut->slices[a].start + i % cut->shape[a] * cut->slices[a].step) * unit;
  return index;
}

static double *stored_value(const Stored *stored, const Cut *cut, int64_t i) {
  int64_t offset = stored->start;
  for (int a = cut->axes - 1; a >= 0; i /= cut->shape[a--])
    offset += i % cut->shape[a] % stored->shape[a] * stored->strides[a];
  return &stored->values[offset];
}

/* Its axes may be permuted, reversed and padded, and some may have length 1. */
static void store_at_random(Stored *stored, const Cut *cut, CuType type, bool may_broadcast) {
  const bool permuted = random_below(2), irregular = random_below(2);
  int order[MOST_AXES] = {0};
  for (int a = 0; a < cut->axes; a++) {
    const int64_t place = permuted ? random_below(a + 1) : a;
    order[a] = order[place];
    order[place] = cut->axes - 1 - a;
  }
  int64_t size = irregular && random_below(4) == 0 ? 2 : 1;
  stored->start = random_below(5);
  for (int i = 0; i < cut->axes; i++) {
    const int a = order[i];
    const bool reversed = irregular && random_below(4) == 0;
    stored->shape[a] = may_broadcast && random_below(3) == 0 ? 1 : cut->shape[a];
    stored->strides[a] = reversed ? -size : size;
    stored->start += reversed * (stored->shape[a] - 1) * size;
    size = size * stored->shape[a] + irregular * random_below(3);
  }
  stored->storage = new_matrix(1, size + 8, type);
  stored->values = scratch(size + 8, sizeof(double));
  for (int64_t i = 0; i < size + 8; i++)
    stored->values[i] = GUARD;
  const CuMatrix first = cu_matrix_range(&stored->storage, 0, 1, stored->start, 1);
  stored->array =
      (CuArray){first.data, cut->axes, stored->shape, stored->strides, type, first.device};
}

/* A fill of the whole, and the same fill of a part, from the same start. */
typedef struct Trial {
  Cut cut;
  Stored x;
  CuMatrix whole;
  CuRand plain, rng;
} Trial;

/* Positions include those about which the counter's low word, or all of it, wraps. */
static void start_trial(Trial *trial, CuType type) {
  static const uint64_t edges[] = {UINT64_C(1) << 32, UINT64_C(1) << 33, UINT64_C(1) << 34, 0};
  const Cut *cut = &trial->cut;
  trial->cut = random_cut();
  store_at_random(&trial->x, cut, type, false);
  double *start = scratch(cut->whole, sizeof(double));
  for (int64_t i = 0; i < cut->whole; i++)
    start[i] = (double)(1 + i % 1000);
  for (int64_t i = 0; i < cut->count; i++)
    *stored_value(&trial->x, cut, i) = start[whole_index(cut, i)];
  write_values(&trial->x.storage, trial->x.values);
  trial->whole = matrix_of(1, cut->whole, type, start);
  trial->plain = test_generator(random_word(), (uint32_t)random_word());
  trial->plain.position = random_below(2)
                              ? random_word() << random_below(3)
                              : edges[random_below(4)] - (uint64_t)random_below(cut->whole);
  trial->rng = trial->plain;
  if (test_device() != CUMATRIX_HOST && random_below(2))
    assert_ok(cu_rand_init_on(&trial->rng, &trial->plain, test_device()));
}

static void finish_trial(Trial *trial, const char *name) {
  const double *whole = values_of(&trial->whole);
  for (int64_t i = 0; i < trial->cut.count; i++)
    *stored_value(&trial->x, &trial->cut, i) = whole[whole_index(&trial->cut, i)];
  if (memcmp(values_of(&trial->x.storage), trial->x.values,
             (size_t)trial->x.storage.cols * sizeof(double)) != 0)
    fail_msg("%s, type %d: a part of %d axes and %ld elements differs from the whole", name,
             trial->whole.type, trial->cut.axes, trial->cut.count);
  CuRand after = {0};
  assert_ok(cu_rand_copy(&after, &trial->rng));
  assert_int_equal(after.position, trial->plain.position);
  cu_rand_free(&trial->rng);
  release_scratch();
}

/* Gives the array values about `typical`, some invalid, and returns them laid out as the whole. */
static CuMatrix vary_parameter(Stored *stored, const Cut *cut, double typical) {
  store_at_random(stored, cut, random_real_type(), true);
  double *whole = scratch(cut->whole, sizeof(double));
  for (int64_t i = 0; i < stored->storage.cols; i++)
    stored->values[i] = random_below(50) ? typical * (double)(1 + random_below(3)) : NAN;
  write_values(&stored->storage, stored->values);
  memset(whole, 0, (size_t)cut->whole * sizeof *whole);
  for (int64_t i = 0; i < cut->count; i++)
    whole[whole_index(cut, i)] = *stored_value(stored, cut, i);
  return matrix_of(1, cut->whole, stored->array.type, whole);
}

static void try_distribution(const CuDistribution *distribution, const CuExample *example,
                             CuType type, bool by_element) {
  Trial trial;
  start_trial(&trial, type);
  Stored stored[CUMATRIX_MAX_PARAMETERS];
  CuMatrix matrices[CUMATRIX_MAX_PARAMETERS];
  CuArgument plain[CUMATRIX_MAX_PARAMETERS];
  CuArrayArgument arguments[CUMATRIX_MAX_PARAMETERS];
  const int64_t chosen = random_below(distribution->parameter_count);
  for (int i = 0; i < distribution->parameter_count; i++) {
    const bool varies = by_element && (i == chosen || random_below(2));
    if (varies)
      matrices[i] = vary_parameter(&stored[i], &trial.cut, example->parameters[i]);
    plain[i] = (CuArgument){example->parameters[i], .matrix = varies ? &matrices[i] : NULL};
    arguments[i] =
        (CuArrayArgument){example->parameters[i], .array = varies ? &stored[i].array : NULL};
  }
  assert_ok(cu_rand_fill(&trial.plain, &trial.whole, distribution, plain));
  assert_ok(
      cu_rand_fill_array(&trial.rng, &trial.x.array, trial.cut.slices, distribution, arguments));
  finish_trial(&trial, distribution->name);
}

static void every_distribution_matches_the_whole(void **state) {
  (void)state;
  const CuDistribution *distribution;
  for (int d = 0; (distribution = cu_distribution_at(d)); d++)
    for (int e = 0; e < distribution->example_count; e++)
      EACH_TYPE (type)
        for (int round = 0; round < (on_slow_backend() ? 4 : 16); round++)
          if (distribution->discrete || type != CUMATRIX_INT32)
            try_distribution(distribution, &distribution->examples[e], type, round % 2);
}

static void bits_and_choices_match_the_whole(void **state) {
  (void)state;
  CuAliasTable table;
  CuVector weights = vector_of(5, CUMATRIX_DOUBLE, (double[]){1, 0, 2, 7, 0.5});
  assert_ok(cu_alias_table_init(&table, &weights, test_device()));
  Trial trial;
  for (int round = 0; round < 150; round++) {
    start_trial(&trial, CUMATRIX_INT32);
    assert_ok(cu_rand_bits(&trial.plain, &trial.whole));
    assert_ok(cu_rand_bits_array(&trial.rng, &trial.x.array, trial.cut.slices));
    finish_trial(&trial, "bits");
    start_trial(&trial, round % 3 ? random_real_type() : CUMATRIX_INT32);
    assert_ok(cu_rand_choice_from(&trial.plain, &trial.whole, &table));
    assert_ok(cu_rand_choice_array(&trial.rng, &trial.x.array, trial.cut.slices, &table));
    finish_trial(&trial, "choice");
  }
  cu_alias_table_free(&table);
}

static void fills_in_place_match_the_whole(void **state) {
  (void)state;
  const CuDistribution *gamma = cu_distribution_named("gamma");
  Trial trial;
  for (int round = 0; round < 60; round++) {
    start_trial(&trial, random_real_type());
    assert_ok(cu_rand_add_gauss_noise(&trial.plain, &trial.whole, 2));
    assert_ok(cu_rand_add_gauss_noise_array(&trial.rng, &trial.x.array, trial.cut.slices, 2));
    finish_trial(&trial, "noise");
    start_trial(&trial, random_real_type());
    assert_ok(cu_rand_dropout(&trial.plain, &trial.whole, 0.3));
    assert_ok(cu_rand_dropout_array(&trial.rng, &trial.x.array, trial.cut.slices, 0.3));
    finish_trial(&trial, "dropout");
    start_trial(&trial, random_real_type());
    assert_ok(cu_rand_fill(&trial.plain, &trial.whole, gamma,
                           (CuArgument[]){{.number = 0.3}, {.matrix = &trial.whole}}));
    assert_ok(cu_rand_fill_array(&trial.rng, &trial.x.array, trial.cut.slices, gamma,
                                 (CuArrayArgument[]){{.number = 0.3}, {.array = &trial.x.array}}));
    finish_trial(&trial, "gamma in place");
  }
}

/* Rows here are further apart than a counter's low word reaches. */
static void a_block_of_a_vast_matrix_matches_its_rows(void **state) {
  (void)state;
  const CuBlock block = {5, 1001, 100, (INT64_C(1) << 35) + 3};
  CuMatrix x = new_matrix(7, 33, CUMATRIX_FLOAT), expected = new_matrix(7, 33, CUMATRIX_FLOAT);
  CuMatrix means = matrix_of(7, 1, CUMATRIX_FLOAT, (double[]){1, 2, 3, 4, 5, 6, 7});
  CuRand rng = test_generator(3, 0);
  assert_ok(cu_rand_fill_block(&rng, &x, block, cu_distribution_named("gaussian"),
                               (CuArgument[]){{.matrix = &means}, {.number = 2}}));
  assert_int_equal(rng.position, block.whole_rows * block.whole_cols);
  for (int r = 0; r < x.rows; r++) {
    CuVector row = cu_matrix_row(&expected, r);
    rng.position = (uint64_t)((block.row + r) * block.whole_cols + block.col);
    assert_ok(cu_rand_gaussian(&rng, &row, 1 + r, 2));
  }
  assert_memory_equal(values_of(&x), values_of(&expected), sizeof(double[7][33]));
}

static void an_empty_part_advances_by_the_whole(void **state) {
  (void)state;
  CuRand rng = test_generator(1, 0);
  CuArray x = {NULL, 2, (int64_t[]){3, 0}, NULL, CUMATRIX_INT32, test_device()};
  assert_ok(cu_rand_bits_array(&rng, &x, (CuSlice[]){{3, 0, 1}, {5, 5, 1}}));
  assert_ok(cu_rand_bits_array(&rng, &x, NULL));
  assert_int_equal(rng.position, 15);
}

static void bad_arrays_and_slices_are_refused(void **state) {
  (void)state;
  CuMatrix m = new_matrix(1, 100, CUMATRIX_FLOAT);
  CuRand rng = test_generator(1, 0);
  int64_t shape[] = {4, 5}, strides[] = {10, 2};
  CuArray x = {m.data, 2, shape, strides, m.type, m.device}, other = x;
  assert_refused(cu_rand_dropout_array(&rng, NULL, NULL, 0.5), "x is NULL");
  assert_refused(cu_rand_dropout_array(&rng, &x, NULL, 2), "p is 2");
  const CuSlice bad[] = {{5, 1, 1},  {5, -1, 1},        {9, 0, 0},
                         {9, 3, -1}, {9, 0, INT64_MAX}, {-1, 0, 1}};
  for (int i = 0; i < COUNT_OF(bad); i++)
    assert_refused(cu_rand_dropout_array(&rng, &x, (CuSlice[]){{4, 0, 1}, bad[i]}, 0.5),
                   "axis 1 of x");
  assert_refused(cu_rand_dropout_array(&rng, &x, (CuSlice[]){{INT64_MAX, 0, 1}, {5, 0, 1}}, 0.5),
                 "2^58");
  other.strides = (int64_t[]){0, 1};
  assert_refused(cu_rand_dropout_array(&rng, &other, NULL, 0.5), "may overlap");
  other.strides = (int64_t[]){INT64_MAX, 1};
  assert_refused(cu_rand_dropout_array(&rng, &other, NULL, 0.5), "too large");

  const CuDistribution *exponential = cu_distribution_named("exponential");
  const CuArrayArgument scale = {.array = &other};
  other = (CuArray){(float *)m.data + 50, 1, shape, NULL, m.type, m.device};
  assert_refused(cu_rand_fill_array(&rng, &x, NULL, exponential, &scale), "does not broadcast");
  other = x;
  other.data = (float *)m.data + 2;
  assert_refused(cu_rand_fill_array(&rng, &x, NULL, exponential, &scale), "may overlap x");
  assert_int_equal(rng.position, 0);
  other.data = (float *)m.data + 1; /* interleaved */
  assert_ok(cu_rand_fill_array(&rng, &x, NULL, exponential, &scale));
}

static void the_check_names_the_first_invalid_element(void **state) {
  (void)state;
  const CuDistribution *uniform = cu_distribution_named("uniform");
  float lo[30][1][7] = {{{0}}};
  double hi[40];
  for (int i = 0; i < 40; i++)
    hi[i] = 1 + i;
  CuArray lows = {lo, 3, (int64_t[]){30, 1, 7}, NULL, CUMATRIX_FLOAT, CUMATRIX_HOST};
  CuArray highs = {hi + 39,      2, (int64_t[]){40, 1}, (int64_t[]){-1, 0}, CUMATRIX_DOUBLE,
                   CUMATRIX_HOST};
  const CuArrayArgument bounds[] = {{.array = &lows}, {.array = &highs}};
  assert_ok(cu_rand_check_array(uniform, CUMATRIX_FLOAT, bounds));
  lo[20][0][3] = 2.5F; /* above hi from its index 38 on */
  assert_refused(cu_rand_check_array(uniform, CUMATRIX_FLOAT, bounds),
                 "at index 5869, lo is 2.5, hi is 2");
  highs.axes = 1;
  assert_refused(cu_rand_check_array(uniform, CUMATRIX_FLOAT, bounds), "does not broadcast");
}

static void the_check_reads_a_repeated_element_once(void **state) {
  (void)state;
  const CuDistribution *exponential = cu_distribution_named("exponential");
  const int64_t many = INT64_C(1) << 27;
  double values[] = {1, 2, 3};
  const CuArray scales = {
      values, 3, (int64_t[]){many, 3, many}, (int64_t[]){0, 1, 0}, CUMATRIX_DOUBLE, CUMATRIX_HOST};
  const CuArrayArgument scale = {.array = &scales};
  assert_ok(cu_rand_check_array(exponential, CUMATRIX_DOUBLE, &scale));
  values[2] = -3;
  assert_refused(cu_rand_check_array(exponential, CUMATRIX_DOUBLE, &scale),
                 "at index 268435456, scale is -3");
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(the_check_reads_a_repeated_element_once),
                                     cmocka_unit_test(every_distribution_matches_the_whole),
                                     cmocka_unit_test(bits_and_choices_match_the_whole),
                                     cmocka_unit_test(fills_in_place_match_the_whole),
                                     cmocka_unit_test(a_block_of_a_vast_matrix_matches_its_rows),
                                     cmocka_unit_test(an_empty_part_advances_by_the_whole),
                                     cmocka_unit_test(bad_arrays_and_slices_are_refused),
                                     cmocka_unit_test(the_check_names_the_first_invalid_element)};
  return RUN_ON_ENGINES(cases);
}
