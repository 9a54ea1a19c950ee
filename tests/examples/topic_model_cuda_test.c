#include "tests/support/graph.h"
#include "tools/examples/topic_model.h"

enum { REPLAYS = 3 };

static void replayed_sweeps_equal_direct_ones(void **state) {
  (void)state;
  start_graph_case();
  enum { TOKENS = 20000, DOCUMENTS = 100, WORDS = 300, TOPICS = 7 };
  CuRand rng = cu_rand_seed(1), on_gpu;
  CuVector documents = new_vector(TOKENS, CUMATRIX_INT64),
           words = new_vector(TOKENS, CUMATRIX_INT64);
  assert_ok(cu_rand_int64(&rng, &documents, 0, DOCUMENTS - 1));
  assert_ok(cu_rand_int64(&rng, &words, 0, WORDS - 1));
  assert_ok(cu_rand_init_on(&on_gpu, &rng, test_device()));
  const Corpus corpus = {documents, words, DOCUMENTS, WORDS};
  TopicModel direct = topic_model_start(&corpus, TOPICS),
             replayed = topic_model_start(&corpus, TOPICS);
  for (int k = 0; k < REPLAYS; k++)
    topic_model_sweep(&rng, &direct);
  begin_capture();
  topic_model_sweep(&on_gpu, &replayed);
  replay_capture(REPLAYS);
  assert_same_matrices(CUMATRIX_ANY(&direct.topics), CUMATRIX_ANY(&replayed.topics));
  assert_same_matrices(&direct.word_counts, &replayed.word_counts);
  double total;
  assert_ok(cu_sum(&replayed.word_counts, &total));
  assert_near(total, TOKENS + WORD_PRIOR * TOPICS * WORDS, 0.1);
  topic_model_free(&direct);
  topic_model_free(&replayed);
  cu_rand_free(&on_gpu);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(replayed_sweeps_equal_direct_ones)};
  return RUN_ON_BACKENDS(cases);
}
