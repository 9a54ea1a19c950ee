/* A Gibbs sampler for latent Dirichlet allocation. Given the other two, each of these is drawn for
   the whole corpus at once:
     a document's mixture of topics ~ Dirichlet(its prior + how often it has each topic)
     a topic's vocabulary           ~ Dirichlet(its prior + how often it has each word)
     a token's topic, in proportion to mixture(document, topic) * vocabulary(topic, word) */
#ifndef EXAMPLES_TOPIC_MODEL_H
#define EXAMPLES_TOPIC_MODEL_H

#include "check.h"

#define TOPIC_PRIOR 0.5
#define WORD_PRIOR 0.5

typedef struct Corpus {
  CuVector documents, words; /* of each token */
  int64_t document_count, word_count;
} Corpus;

typedef struct TopicModel {
  const Corpus *corpus;
  CuMatrix topic_counts, log_mixtures; /* documents x topics */
  CuMatrix word_counts, vocabularies;  /* topics x words */
  CuMatrix log_vocabularies;           /* words x topics */
  CuMatrix log_weights;                /* tokens x topics */
  CuVector topics, bad_count;
} TopicModel;

static inline void forget_counts(const TopicModel *m) {
  check(cu_set(&m->topic_counts, TOPIC_PRIOR));
  check(cu_set(&m->word_counts, WORD_PRIOR));
}

static inline CuMatrix new_floats(int64_t rows, int64_t cols) {
  CuMatrix m;
  check(cu_matrix_init(&m, rows, cols, CUMATRIX_FLOAT, CUMATRIX_UNDEFINED));
  return m;
}

static inline TopicModel topic_model_start(const Corpus *corpus, int64_t topics) {
  TopicModel m;
  m.corpus = corpus;
  m.topic_counts = new_floats(corpus->document_count, topics);
  m.log_mixtures = new_floats(corpus->document_count, topics);
  m.word_counts = new_floats(topics, corpus->word_count);
  m.vocabularies = new_floats(topics, corpus->word_count);
  m.log_vocabularies = new_floats(corpus->word_count, topics);
  m.log_weights = new_floats(corpus->words.dim, topics);
  check(cu_vector_init(&m.topics, corpus->words.dim, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
  check(cu_vector_init(&m.bad_count, 1, CUMATRIX_INT64, CUMATRIX_SET_ZERO));
  forget_counts(&m);
  return m;
}

static inline void draw_topics(CuRand *rng, const TopicModel *m) {
  check(cu_rand_dirichlet_each(rng, &m->log_mixtures, &m->topic_counts));
  check(cu_apply_log(&m->log_mixtures));
  check(cu_rand_dirichlet_each(rng, &m->vocabularies, &m->word_counts));
  check(cu_copy_from_mat(&m->log_vocabularies, &m->vocabularies, CUMATRIX_TRANS));
  check(cu_apply_log(&m->log_vocabularies));
  check(cu_copy_rows_async(&m->log_weights, &m->log_mixtures, &m->corpus->documents));
  check(cu_add_rows_async(&m->log_weights, 1, &m->log_vocabularies, &m->corpus->words));
  check(cu_rand_categorical(rng, &m->topics, &m->log_weights));
}

/* It never waits for the GPU, so a graph can capture it. */
static inline void topic_model_sweep(CuRand *rng, const TopicModel *m) {
  draw_topics(rng, m);
  forget_counts(m);
  check(
      cu_add_pair_counts_async(&m->topic_counts, &m->corpus->documents, &m->topics, &m->bad_count));
  check(cu_add_pair_counts_async(&m->word_counts, &m->topics, &m->corpus->words, &m->bad_count));
}

static inline void topic_model_free(TopicModel *m) {
  CuMatrix *matrices[] = {&m->topic_counts, &m->log_mixtures,     &m->word_counts,
                          &m->vocabularies, &m->log_vocabularies, &m->log_weights};
  for (int i = 0; i < 6; i++)
    cu_matrix_free(matrices[i]);
  cu_vector_free(&m->topics);
  cu_vector_free(&m->bad_count);
}

#endif
