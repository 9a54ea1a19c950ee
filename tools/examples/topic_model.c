/* Writes documents from known topics, and learns those topics again. */
#include "topic_model.h"

enum { TOKENS = 100000, DOCUMENTS = 1000, WORDS = 60, TOPICS = 5, SWEEPS = 200 };

/* Each token's index picks a row of probabilities, from which it draws a column. */
static void draw_from_rows(CuRand *rng, const CuVector *drawn, const CuMatrix *probabilities,
                           const CuVector *rows) {
  CuMatrix weights = new_floats(TOKENS, probabilities->cols);
  check(cu_copy_rows(&weights, probabilities, rows));
  check(cu_apply_log(&weights));
  check(cu_rand_categorical(rng, drawn, &weights));
  cu_matrix_free(&weights);
}

static Corpus write_corpus(CuRand *rng, const CuMatrix *vocabularies) {
  Corpus corpus = {.document_count = DOCUMENTS, .word_count = WORDS};
  CuMatrix mixtures = new_floats(DOCUMENTS, TOPICS);
  CuVector topics, *by_token[] = {&topics, &corpus.documents, &corpus.words};
  for (int i = 0; i < 3; i++)
    check(cu_vector_init(by_token[i], TOKENS, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  CuVector topic_prior =
      cu_vector_wrap(&(double){TOPIC_PRIOR}, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuVector word_prior = cu_vector_wrap(&(double){WORD_PRIOR}, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  check(cu_rand_dirichlet_each(rng, &mixtures, &topic_prior));
  check(cu_rand_dirichlet_each(rng, vocabularies, &word_prior));
  check(cu_rand_integers(rng, &corpus.documents, 0, DOCUMENTS));
  draw_from_rows(rng, &topics, &mixtures, &corpus.documents);
  draw_from_rows(rng, &corpus.words, vocabularies, &topics);
  cu_matrix_free(&mixtures);
  cu_vector_free(&topics);
  return corpus;
}

int main(void) {
  CuRand rng = cu_rand_seed(1);
  CuMatrix truth = new_floats(TOPICS, WORDS);
  Corpus corpus = write_corpus(&rng, &truth);
  TopicModel model = topic_model_start(&corpus, TOPICS);
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    topic_model_sweep(&rng, &model);

  /* The topics come in any order, so each true one is compared with the nearest. */
  CuVector distances;
  double worst, bad_count;
  check(cu_vector_init(&distances, TOPICS, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  check(cu_nearest_rows(&distances, NULL, &truth, &model.vocabularies, CUMATRIX_L1));
  check(cu_max(&distances, &worst, NULL));
  check(cu_vector_get(&model.bad_count, 0, &bad_count));
  topic_model_free(&model);
  cu_vector_free(&distances);
  cu_vector_free(&corpus.documents);
  cu_vector_free(&corpus.words);
  cu_matrix_free(&truth);

  printf("Each true topic is within a total variation of %.3f of a learnt one\n", worst / 2);
  return bad_count == 0 && worst / 2 < 0.08 ? EXIT_SUCCESS : EXIT_FAILURE;
}
