/* The CPU driver's sampling loop, which follows cpu_words.h's on a batch of groups. Short loops
   keep the processor busier than one long one, and those for the words are compiled only once. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CPU_BATCH_H
#define CUMATRIX_CURAND_FILL_KERNELS_CPU_BATCH_H

#include "curand/fill/driver.h"
#include "curand/fill/kernels/cpu_words.h"

typedef struct Batch {
  BatchWords words;
  CuType tile_type;
  const void *setup;
  const ScalarWord *table;
  const Scalar *operand[CUMATRIX_MAX_PARAMETERS];
  Scalar *out;
  /* A bit for each value not accepted: bit (vector * values + slot) * LANES + lane. */
  uint64_t *unaccepted;
} Batch;

/* Transposes the 4 x 4 floats, or 2 x 2 doubles, in each 128 bits of as many vectors. */
LANE_FN void transpose_within_128(const Real *from, Real *to) {
  if (BLOCK_WORDS == 2) {
    zip_within_128(from[0], from[1], &to[0], &to[1]);
    return;
  }
  Real even[2], odd[2];
  zip_within_128(from[0], from[2], &even[0], &even[1]);
  zip_within_128(from[1], from[3], &odd[0], &odd[1]);
  zip_within_128(even[0], odd[0], &to[0], &to[1]);
  zip_within_128(even[1], odd[1], &to[2], &to[3]);
}

/* A lane holds a group, whose values are neighbours in memory. */
LANE_FN void store_groups(Scalar *to, const Real *value, SamplerShape shape) {
  Real ordered[MAX_VALUES] = {value[0]}, even[2], odd[2];
  if (takes_groups_transposed(shape)) {
    transpose_within_128(value, ordered);
  } else if (shape.values == 2) {
    zip(value[0], value[1], &ordered[0], &ordered[1]);
  } else if (shape.values == 4) {
    zip(value[0], value[2], &even[0], &even[1]);
    zip(value[1], value[3], &odd[0], &odd[1]);
    zip(even[0], odd[0], &ordered[0], &ordered[1]);
    zip(even[1], odd[1], &ordered[2], &ordered[3]);
  }
  UNROLLED_FOR (k, shape.values)
    store(to + k * LANES, ordered[k]);
}

LANE_FN void load_groups(const Scalar *from, Real *value, SamplerShape shape) {
  Real ordered[MAX_VALUES], even[2], odd[2];
  UNROLLED_FOR (k, shape.values)
    ordered[k] = load(from + k * LANES);
  if (takes_groups_transposed(shape)) {
    transpose_within_128(ordered, value);
  } else if (shape.values == 1) {
    value[0] = ordered[0];
  } else if (shape.values == 2) {
    unzip(ordered[0], ordered[1], &value[0], &value[1]);
  } else {
    unzip(ordered[0], ordered[1], &even[0], &odd[0]);
    unzip(ordered[2], ordered[3], &even[1], &odd[1]);
    unzip(even[0], even[1], &value[0], &value[2]);
    unzip(odd[0], odd[1], &value[1], &value[3]);
  }
}

LANE_FN void start_attempt(Attempt *attempt, const Batch *batch, int v, SamplerShape shape,
                           bool full_test) {
  attempt->full_test = full_test;
  attempt->table = batch->table;
  attempt->accepted = all_lanes();
  UNROLLED_FOR (i, blocks_of(shape, full_test) * BLOCK_WORDS)
    attempt->word[i] = batch->words.word[i][v];
  UNROLLED_FOR (i, shape.gaussian_pairs)
    attempt->radius_squared[i] = real_from_bits(attempt->word[2 * i]);
  UNROLLED_FOR (i, shape.operands)
    load_groups(batch->operand[i] + v * shape.values * LANES, attempt->operand[i], shape);
}

typedef struct Results {
  Real value[MAX_VALUES];
  Mask accepted[MAX_VALUES];
} Results;

LANE_FN void store_results(Results *results, const Batch *batch, int v, SamplerShape shape) {
  unsigned start = (unsigned)(v * shape.values * LANES);
  uint64_t unaccepted = 0;
  UNROLLED_FOR (k, shape.values) {
    if (shape.arithmetic == IN_INT32 && batch->tile_type == CUMATRIX_FLOAT)
      results->value[k] = real_from_signed(bits_of(results->value[k]));
    unaccepted |= (uint64_t)mask_bits(inverse(results->accepted[k])) << k * LANES;
  }
  store_groups(batch->out + start, results->value, shape);
  if (shape.retry != NO_RETRY)
    batch->unaccepted[start / 64] |= unaccepted << start % 64;
}

/* A Setup is all Reals and Words, so each field of one lane's becomes a vector. */
LANE_FN void splat_setup(void *setup, const void *one_lane, int fields) {
  UNROLLED_FOR (i, fields) {
    ScalarWord field;
    memcpy(&field, (const char *)one_lane + i * sizeof field, sizeof field);
    const Word vector = splat_word(field);
    memcpy((char *)setup + i * sizeof vector, &vector, sizeof vector);
  }
}

/* Two Gaussian pairs are two chains a vector already. */
LANE_FN int unroll_of(SamplerShape shape) {
  int usual = shape.gaussian_pairs == 2 ? 2 : SAMPLER_UNROLL;
  return (int)smaller(SAMPLER_UNROLL, shape.cpu_unroll ? shape.cpu_unroll : usual);
}

typedef void SampleBatch(const Batch *batch);

#define DEFINE_SAMPLE_BATCH(function, sample, full_test)                                           \
  LANE_FN void function##_vectors(const Batch *restrict batch, const sample##_Setup *setup, int v, \
                                  int count) {                                                     \
    Results results[SAMPLER_UNROLL];                                                               \
    UNROLLED_FOR (i, count) {                                                                      \
      Attempt attempt;                                                                             \
      start_attempt(&attempt, batch, v + i, sample##_shape, full_test);                            \
      UNROLLED_FOR (k, sample##_shape.values) {                                                    \
        results[i].value[k] = sample(setup, &attempt, k);                                          \
        results[i].accepted[k] = attempt.accepted;                                                 \
      }                                                                                            \
    }                                                                                              \
    UNROLLED_FOR (i, count)                                                                        \
      store_results(&results[i], batch, v + i, sample##_shape);                                    \
  }                                                                                                \
  static void function(const Batch *restrict batch) {                                              \
    const int unroll = unroll_of(sample##_shape);                                                  \
    sample##_Setup setup;                                                                          \
    splat_setup(&setup, batch->setup, sizeof setup / sizeof(Word));                                \
    int v = 0;                                                                                     \
    for (; v + unroll <= batch->words.vectors; v += unroll)                                        \
      function##_vectors(batch, &setup, v, unroll);                                                \
    for (; unroll > 1 && v < batch->words.vectors; v++)                                            \
      function##_vectors(batch, &setup, v, 1);                                                     \
  }

typedef void SampleRuns(const Batch *batch, const Groups *groups, const Engine *engine);

/* In place of draw_batch and a SampleBatch, for a light sampler on xoshiro. */
#define DEFINE_SAMPLE_RUNS(function, sample)                                                       \
  typedef struct function##_Context {                                                              \
    sample##_Setup setup;                                                                          \
    Scalar *out;                                                                                   \
  } function##_Context;                                                                            \
  LANE_FN void function##_row(const void *context, int v, Block *blocks) {                         \
    const function##_Context *own = context;                                                       \
    UNROLLED_FOR (i, XOSHIRO_VECTORS) {                                                            \
      Attempt attempt = {.full_test = false};                                                      \
      Real value[MAX_VALUES];                                                                      \
      UNROLLED_FOR (j, BLOCK_WORDS)                                                                \
        attempt.word[j] = blocks[i].word[j];                                                       \
      UNROLLED_FOR (k, sample##_shape.values)                                                      \
        value[k] = sample(&own->setup, &attempt, k);                                               \
      store_groups(own->out + (v + i) * sample##_shape.values * LANES, value, sample##_shape);     \
    }                                                                                              \
  }                                                                                                \
  static void function(const Batch *batch, const Groups *groups, const Engine *engine) {           \
    function##_Context context = {.out = batch->out};                                              \
    splat_setup(&context.setup, batch->setup, sizeof context.setup / sizeof(Word));                \
    if (sample##_shape.is_light)                                                                   \
      follow_runs(batch->words.vectors, groups,                                                    \
                  top_of_batch(engine, groups, sample##_shape, 0, 0), engine, function##_row,      \
                  &context);                                                                       \
  }

#endif
