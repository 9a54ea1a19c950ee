/* A sweep of latent Dirichlet allocation. The other version has the same draws, and counts in one
   kernel of its own. */
#include "speed-tests/bench/program.cuh"
#include "tools/examples/topic_model.h"
#include <math.h>

namespace {

constexpr int TOKENS = 1000000, DOCUMENTS = 10000, WORDS = 10000, TOPICS = 64, THREADS = 256;

__global__ void number_documents(int *documents) {
  if (const int i = blockIdx.x * THREADS + threadIdx.x; i < TOKENS)
    documents[i] = i / (TOKENS / DOCUMENTS);
}

/* The documents lie one after another, and the words follow Zipf's law. */
struct Data {
  CuRand rng = cu_rand_seed(1);
  Corpus corpus = {{}, {}, DOCUMENTS, WORDS};
  TopicModel m;

  Data() {
    CuMatrix ranks = new_floats(TOKENS, 1);
    check(cu_vector_init(&corpus.documents, TOKENS, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
    check(cu_vector_init(&corpus.words, TOKENS, CUMATRIX_INT32, CUMATRIX_UNDEFINED));
    number_documents<<<TOKENS / THREADS + 1, THREADS>>>((int *)corpus.documents.data);
    check(cu_rand_uniform(&rng, &ranks, 0, log(WORDS)));
    check(cu_apply_exp(&ranks));
    check(cu_add(&ranks, -1));
    check(cu_copy(&corpus.words, &ranks));
    cu_matrix_free(&ranks);
    m = topic_model_start(&corpus, TOPICS);
  }
  ~Data() {
    topic_model_free(&m);
    cu_vector_free(&corpus.documents);
    cu_vector_free(&corpus.words);
  }
};

struct Ours : Data {
  void step() {
    topic_model_sweep(&rng, &m);
  }
};

__global__ void count_tokens(float *topic_counts, float *word_counts, const int *documents,
                             const int *words, const int *topics) {
  if (const int i = blockIdx.x * THREADS + threadIdx.x; i < TOKENS) {
    atomicAdd(&topic_counts[documents[i] * TOPICS + topics[i]], 1);
    atomicAdd(&word_counts[topics[i] * WORDS + words[i]], 1);
  }
}

struct ByHand : Data {
  void step() {
    draw_topics(&rng, &m);
    forget_counts(&m);
    count_tokens<<<TOKENS / THREADS + 1, THREADS>>>(
        (float *)m.topic_counts.data, (float *)m.word_counts.data, (int *)corpus.documents.data,
        (int *)corpus.words.data, (int *)m.topics.data);
  }
};

/* Both versions' counts are exact, so they agree after any number of sweeps. */
template <class Sampler, class Other> struct Checked : Sampler {
  bool is_right() {
    Other other;
    bool same_topics, same_words;
    for (int sweep = 0; sweep < 3; sweep++) {
      this->step();
      other.step();
    }
    check(cu_approx_equal(&this->m.topic_counts, &other.m.topic_counts, 0, &same_topics));
    check(cu_approx_equal(&this->m.word_counts, &other.m.word_counts, 0, &same_words));
    return same_topics && same_words;
  }
};

constexpr char SWEEP[] = "topic model, 1M tokens, 64 topics, a sweep";

} // namespace

VERSIONS(version<Checked<Ours, ByHand>>(SWEEP, "cumatrix"),
         version<Checked<ByHand, Ours>>(SWEEP, "hand-written atomic count"))
