/* Replay k of a captured fill gives what plain call k would. */
#include "tests/support/fills.h"
#include "tests/support/graph.h"
#include <string.h>

/* The count is odd, so that the replays start at every alignment. */
enum { ROWS = 37, COLS = 129, REPLAYS = 4, WEIGHTS = 3000 };

typedef void Draw(CuRand *rng, const CuMatrix *x, const void *context);

static CuRand on_gpu(CuRand from) {
  CuRand rng;
  assert_ok(cu_rand_init_on(&rng, &from, test_device()));
  return rng;
}

static void assert_same_state(const CuRand *a, const CuRand *b) {
  char text[2][CUMATRIX_RAND_STATE_BYTES];
  assert_ok(cu_rand_save(a, text[0], sizeof text[0]));
  assert_ok(cu_rand_save(b, text[1], sizeof text[1]));
  assert_string_equal(text[0], text[1]);
}

/* Overwrites the cached tables, and memory that has been released. */
static void disturb_tables(void) {
  static double rate = 1;
  CuRand rng = test_generator(9, 0);
  CuMatrix x = new_matrix(1, 4, CUMATRIX_FLOAT);
  for (int i = 0; i < 10; i++)
    assert_ok(cu_rand_poisson(&rng, &x, rate += 0.01));
  for (int64_t size = 4; size <= 1 << 14; size *= 2) {
    x = new_matrix(1, size, CUMATRIX_FLOAT);
    assert_ok(cu_set(&x, -1));
  }
}

static void compare_replays(const char *name, const CuMatrix *x, Draw *draw, const void *context) {
  CuRand plain = test_generator(random_word(), (uint32_t)random_word());
  plain.position = (UINT64_C(1) << (32 + random_below(3))) - (uint64_t)random_below(10000);
  CuRand rng = on_gpu(plain);
  CuMatrix expected = new_matrix(x->rows, x->cols, x->type);
  assert_ok(cu_set(x, 1));
  assert_ok(cu_set(&expected, 1));
  draw(&plain, &expected, context);
  begin_capture();
  draw(&rng, x, context);
  cudaGraphExec_t replay = end_capture();
  disturb_tables();
  for (int k = 0; k < REPLAYS; k++) {
    if (k > 0)
      draw(&plain, &expected, context);
    assert_cuda(cudaGraphLaunch(replay, NULL));
    if (digest_of(x) != digest_of(&expected))
      fail_msg("%s, type %d: replay %d differs from the plain call", name, x->type, k);
  }
  assert_same_state(&rng, &plain);
  assert_cuda(cudaGraphExecDestroy(replay));
  cu_rand_free(&rng);
}

typedef struct Described {
  const CuDistribution *distribution;
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
} Described;

static void draw_whole(CuRand *rng, const CuMatrix *x, const void *context) {
  const Described *fill = context;
  assert_ok(cu_rand_fill(rng, x, fill->distribution, fill->arguments));
}

static void draw_block(CuRand *rng, const CuMatrix *x, const void *context) {
  const Described *fill = context;
  assert_ok(
      cu_rand_fill_block(rng, x, (CuBlock){2, 5, 41, 201}, fill->distribution, fill->arguments));
}

static void compare_example(const CuDistribution *distribution, const CuExample *example,
                            CuType type, bool by_element) {
  Described fill = {.distribution = distribution};
  CuMatrix x = new_matrix(ROWS, COLS, type), matrices[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < distribution->parameter_count; i++) {
    matrices[i] = new_matrix(i % 2 ? 1 : ROWS, COLS, random_real_type());
    assert_ok(cu_set(&matrices[i], example->parameters[i]));
    fill.arguments[i] =
        (CuArgument){example->parameters[i], .matrix = by_element ? &matrices[i] : NULL};
  }
  compare_replays(distribution->name, &x, draw_whole, &fill);
  compare_replays(distribution->name, &x, draw_block, &fill);
  release_scratch();
}

static void every_distribution_replays(void **state) {
  (void)state;
  start_graph_case();
  const CuDistribution *distribution;
  for (int d = 0; (distribution = cu_distribution_at(d)); d++)
    for (int e = 0; e < distribution->example_count; e++)
      EACH_TYPE (type)
        for (int form = 0; form < 2 && (distribution->discrete || type != CUMATRIX_INT32); form++)
          compare_example(distribution, &distribution->examples[e], type, form);
}

#define DEFINE_DRAW(name, call)                                                                    \
  static void name(CuRand *rng, const CuMatrix *x, const void *input) {                            \
    (void)input;                                                                                   \
    assert_ok(call);                                                                               \
  }
DEFINE_DRAW(bits, cu_rand_bits(rng, x))
DEFINE_DRAW(gamma_2, cu_rand_gamma(rng, x, 2, 1))
DEFINE_DRAW(noise, cu_rand_add_gauss_noise(rng, x, 2))
DEFINE_DRAW(dropout, cu_rand_dropout(rng, x, 0.2))
DEFINE_DRAW(choice, cu_rand_choice(rng, x, input))
DEFINE_DRAW(choice_from, cu_rand_choice_from(rng, x, input))
DEFINE_DRAW(dirichlet, cu_rand_dirichlet(rng, x, input))
DEFINE_DRAW(dirichlet_each, cu_rand_dirichlet_each(rng, x, (const CuMatrix *)input))
DEFINE_DRAW(categorical, cu_rand_categorical(rng, x, input))
DEFINE_DRAW(permutation, cu_rand_permutation(rng, x))
DEFINE_DRAW(permuted, cu_rand_permuted(rng, x))
DEFINE_DRAW(multinomial,
            cu_rand_multinomial_each(rng, x, (const CuMatrix *)input, (const CuMatrix *)input + 1))
DEFINE_DRAW(dense_sample, cu_rand_sample(rng, x, 2 * ROWS))
DEFINE_DRAW(weighted_sample, cu_rand_weighted_sample(rng, x, input))
DEFINE_DRAW(correlated, cu_rand_correlated_gaussian(rng, x, NULL, input))
#define COMPARE(draw, x, input) compare_replays(#draw, x, draw, input)

static CuVector host_weights(int64_t count, bool equal) {
  double *values = scratch(count, sizeof(double));
  for (int64_t i = 0; i < count; i++)
    values[i] = equal ? 1 : random_between(0.1, 3);
  return cu_vector_wrap(values, count, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
}

static void the_other_element_wise_fills_replay(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix words = new_matrix(ROWS, COLS, CUMATRIX_INT32);
  COMPARE(bits, &words, NULL);
  CuVector weights = host_weights(WEIGHTS, false);
  CuAliasTable table;
  assert_ok(cu_alias_table_init(&table, &weights, test_device()));
  EACH_REAL_TYPE (type) {
    CuMatrix x = new_matrix(ROWS, COLS, type), large = new_matrix(1, 3000001, type);
    COMPARE(noise, &x, NULL);
    COMPARE(dropout, &x, NULL);
    COMPARE(choice, &x, &weights);
    COMPARE(choice_from, &x, &table);
    COMPARE(gamma_2, &large, NULL);
    COMPARE(dropout, &large, NULL);
  }
  cu_alias_table_free(&table);
}

static void fills_of_rows_replay(void **state) {
  (void)state;
  start_graph_case();
  CuRand rng = test_generator(1, 0);
  EACH_REAL_TYPE (type) {
    CuMatrix x = new_matrix(ROWS, 5001, type), input = new_matrix(ROWS, 5001, type);
    CuMatrix column = new_matrix(ROWS, 1, type), narrow = new_matrix(101, ROWS, type);
    assert_ok(cu_rand_uniform(&rng, &input, 0, 2));
    CuVector alphas[] = {host_weights(x.cols, false), host_weights(x.cols, true)};
    for (int i = 0; i < COUNT_OF(alphas); i++)
      COMPARE(dirichlet, &x, &alphas[i]);
    COMPARE(dirichlet_each, &x, &input);
    COMPARE(categorical, &column, &input);
    COMPARE(permutation, &x, NULL);
    CuMatrix trials_and_weights[] = {matrix_of(1, 1, type, (double[]){9000}), input};
    CuVector weights = cu_matrix_row(&input, 0);
    COMPARE(multinomial, &x, trials_and_weights);
    COMPARE(permuted, &x, NULL);
    COMPARE(dense_sample, &column, NULL);
    COMPARE(weighted_sample, &column, &weights);
    CuMatrix factor = cu_matrix_range(&input, 0, ROWS, 0, 9);
    COMPARE(correlated, &narrow, &factor);
  }
}

static void a_generator_is_reseeded_between_replays(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix x = new_matrix(ROWS, COLS, CUMATRIX_FLOAT), expected = new_matrix(ROWS, COLS, x.type);
  CuRand rng = on_gpu(test_generator(1, 0)), plain = test_generator(2, 3);
  begin_capture();
  assert_ok(cu_rand_skip(&rng, 7));
  assert_ok(cu_rand_gaussian(&rng, &x, 0, 1));
  cudaGraphExec_t replay = end_capture();
  assert_cuda(cudaGraphLaunch(replay, NULL));
  assert_ok(cu_rand_copy(&rng, &plain));
  assert_cuda(cudaGraphLaunch(replay, NULL));
  assert_ok(cu_rand_skip(&plain, 7));
  assert_ok(cu_rand_gaussian(&plain, &expected, 0, 1));
  assert_int_equal(digest_of(&x), digest_of(&expected));
  assert_same_state(&rng, &plain);

  double values[2][5];
  for (int i = 0; i < 2; i++) {
    CuVector on_host = cu_vector_wrap(values[i], 5, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
    assert_ok(cu_rand_permutation(i ? &rng : &plain, &on_host));
    assert_ok(cu_rand_add_gauss_noise(i ? &rng : &plain, &on_host, 1));
  }
  assert_memory_equal(values[0], values[1], sizeof values[0]);
  assert_same_state(&rng, &plain);
  assert_cuda(cudaGraphExecDestroy(replay));
  cu_rand_free(&rng);
}

static void a_copy_within_the_graph_repeats_the_mask(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix x = new_matrix(ROWS, COLS, CUMATRIX_FLOAT), gradient = new_matrix(ROWS, COLS, x.type);
  CuRand rng = on_gpu(test_generator(1, 0)), saved = on_gpu(test_generator(2, 0));
  begin_capture();
  assert_ok(cu_set(&x, 1));
  assert_ok(cu_set(&gradient, 1));
  assert_ok(cu_rand_copy(&saved, &rng));
  assert_ok(cu_rand_dropout(&rng, &x, 0.5));
  assert_ok(cu_rand_dropout(&saved, &gradient, 0.5));
  cudaGraphExec_t replay = end_capture();
  uint64_t previous = 0;
  for (int k = 0; k < REPLAYS; k++, previous = digest_of(&x)) {
    assert_cuda(cudaGraphLaunch(replay, NULL));
    assert_int_equal(digest_of(&x), digest_of(&gradient));
    assert_int_not_equal(digest_of(&x), previous);
  }
  assert_cuda(cudaGraphExecDestroy(replay));
  cu_rand_free(&rng);
  cu_rand_free(&saved);
}

static int64_t used_bytes(void) {
  CuDeviceInfo info;
  assert_ok(cu_device_trim());
  assert_ok(cu_device_info(test_device(), &info));
  return info.used_bytes;
}

static void a_graph_keeps_its_table_and_generator_until_it_ends(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix x = new_matrix(ROWS, COLS, CUMATRIX_INT32), expected = new_matrix(ROWS, COLS, x.type);
  CuVector weights = host_weights(WEIGHTS, false);
  CuRand plain = test_generator(1, 0);
  assert_ok(cu_rand_choice(&plain, &expected, &weights));
  const int64_t before = used_bytes();
  CuRand rng = on_gpu(test_generator(1, 0));
  CuAliasTable table;
  assert_ok(cu_alias_table_init(&table, &weights, test_device()));
  const int64_t with_both = used_bytes();
  begin_capture();
  assert_ok(cu_rand_choice_from(&rng, &x, &table));
  cudaGraphExec_t replay = end_capture();
  cu_alias_table_free(&table);
  cu_rand_free(&rng);
  assert_int_equal(used_bytes(), with_both);
  assert_cuda(cudaGraphLaunch(replay, NULL));
  assert_int_equal(digest_of(&x), digest_of(&expected));
  assert_cuda(cudaGraphExecDestroy(replay));
  /* CUDA reports a graph's end from a thread of its own. */
  for (double start = cu_profile_clock(); used_bytes() > before;)
    assert_true(cu_profile_clock() < start + 10);
}

static void what_must_wait_is_refused_during_a_capture(void **state) {
  (void)state;
  start_graph_case();
  CuMatrix x = new_matrix(ROWS, COLS, CUMATRIX_FLOAT);
  CuVector weights = cu_matrix_row(&x, 0), on_host = host_weights(3, true);
  CuRand plain = test_generator(1, 0), rng = on_gpu(plain);
  begin_capture();
  assert_fails(cu_rand_uniform(&plain, &x, 0, 1), CUMATRIX_UNSUPPORTED, "cu_rand_init_on");
  assert_fails(cu_rand_copy(&plain, &rng), CUMATRIX_UNSUPPORTED, "must wait");
  assert_fails(cu_rand_uniform(&rng, &on_host, 0, 1), CUMATRIX_UNSUPPORTED, "must wait");
  assert_fails(cu_rand_choice(&rng, &x, &weights), CUMATRIX_UNSUPPORTED, "CuAliasTable");
  assert_fails(cu_rand_dirichlet(&rng, &x, &weights), CUMATRIX_UNSUPPORTED, "dirichlet_each");
  assert_ok(cu_set(&x, 0));
  assert_cuda(cudaGraphExecDestroy(end_capture()));
  assert_same_state(&rng, &plain);
  cu_rand_free(&rng);
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(every_distribution_replays),
      cmocka_unit_test(the_other_element_wise_fills_replay),
      cmocka_unit_test(fills_of_rows_replay),
      cmocka_unit_test(a_generator_is_reseeded_between_replays),
      cmocka_unit_test(a_copy_within_the_graph_repeats_the_mask),
      cmocka_unit_test(a_graph_keeps_its_table_and_generator_until_it_ends),
      cmocka_unit_test(what_must_wait_is_refused_during_a_capture)};
  return RUN_ON_ENGINES(cases);
}
