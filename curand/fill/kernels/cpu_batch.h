/* The CPU driver's inner loops, which run one after another on a batch of groups: Philox, the
   Gaussians' radii, and then the sampler. Short loops keep the processor busier than one long one,
   and the first two are compiled only once. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CPU_BATCH_H
#define CUMATRIX_CURAND_FILL_KERNELS_CPU_BATCH_H

#include "base/memory.h"
#include "curand/distributions/common/define.h"
#include "curand/engines/philox.h"
#include "curand/fill/driver.h"

enum {
  BATCH_VECTORS = 64,
  BATCH_GROUPS = BATCH_VECTORS * LANES,
  /* Unroll factors: as many independent chains of arithmetic as the registers hold. */
  HAS_32_WIDE_REGISTERS = sizeof(Real) == 64,
  PHILOX_UNROLL = LANES == 1 ? 2 : 4,
  SAMPLER_UNROLL = LANES == 1 ? 1 : 2 << HAS_32_WIDE_REGISTERS,
  RADIUS_UNROLL = 2 * SAMPLER_UNROLL,
  PHILOX_VECTORS = PHILOX_UNROLL * VECTORS_IN_PASS
};

/* The groups of a batch. */
typedef struct Groups {
  uint64_t first;
  const Word *offsets; /* of each group from `first`; NULL means 0, 1, 2... */
  bool transposed;     /* see takes_groups_transposed */
  const char *prefetch;
  int prefetch_bytes; /* for each vector */
} Groups;

typedef struct Batch {
  Word word[MAX_WORDS][BATCH_VECTORS + 1]; /* the odd length spreads rows over the cache's sets */
  int vectors;
  CuType tile_type;
  const void *setup;
  const ScalarWord *table;
  const Scalar *operand[CUMATRIX_MAX_PARAMETERS];
  Scalar *out;
  /* A bit for each value not accepted: bit (vector * values + slot) * LANES + lane. */
  uint64_t *unaccepted;
} Batch;

/* Four values a group reach memory order in the cheapest shuffles, those within 128 bits, if the
   lanes take the groups in a transposed order. Retries would have to undo that, so they do not. */
LANE_FN bool takes_groups_transposed(SamplerShape shape) {
  return LANES > 1 && LANE_BITS == 32 && shape.values == 4 && shape.retry == NO_RETRY;
}

/* Runs some passes of Philox from vector v on, and returns the vector after them. */
LANE_FN int philox_vectors(Batch *batch, int v, int passes, int block, Word order,
                           const Groups *groups, CounterTop top, const RoundKeys *keys) {
  const int vectors = passes * VECTORS_IN_PASS;
  Word group_low[MOST_PHILOX_UNROLL * VECTORS_IN_PASS];
  Block blocks[MOST_PHILOX_UNROLL * VECTORS_IN_PASS];
  /* Philox leaves memory idle, which is the time to fetch the lines that will be written. They go
     no nearer than the L2 cache, as L1 has too few fill buffers. */
  for (int byte = 0; byte < vectors * groups->prefetch_bytes; byte += CACHE_LINE)
    __builtin_prefetch(groups->prefetch + v * groups->prefetch_bytes + byte, 0, 2);
  __asm__ volatile("" ::: "memory"); /* or the keys are hoisted into registers that chains need */
  const Word in_order = order + (ScalarWord)(v * LANES);
  UNROLLED_FOR (i, vectors)
    group_low[i] = groups->offsets ? (uint32_t)groups->first + groups->offsets[v + i]
                                   : in_order + (ScalarWord)(i * LANES);
  philox_blocks(keys, group_low, top, passes, blocks);
  UNROLLED_FOR (i, vectors)
    UNROLLED_FOR (j, BLOCK_WORDS)
      batch->word[block * BLOCK_WORDS + j][v + i] = blocks[i].word[j];
  return v + vectors;
}

/* It may run past the batch's last vector, but never past BATCH_VECTORS. */
static __attribute__((noinline)) void batch_philox(Batch *batch, int block, Groups groups,
                                                   CounterTop top, const RoundKeys *keys) {
  const Word lanes = lane_numbers();
  const Word order =
      (uint32_t)groups.first + (groups.transposed ? lanes % 4 * (LANES / 4) + lanes / 4 : lanes);
  int v = 0, vectors = batch->vectors;
  /* Eight passes are best run as four and four, not six and two. */
  while (HAS_32_WIDE_REGISTERS && vectors - v >= MOST_PHILOX_UNROLL * VECTORS_IN_PASS &&
         vectors - v != 2 * PHILOX_VECTORS)
    v = philox_vectors(batch, v, MOST_PHILOX_UNROLL, block, order, &groups, top, keys);
  while (vectors - v > VECTORS_IN_PASS && v + PHILOX_VECTORS <= BATCH_VECTORS)
    v = philox_vectors(batch, v, PHILOX_UNROLL, block, order, &groups, top, keys);
  while (v < vectors)
    v = philox_vectors(batch, v, 1, block, order, &groups, top, keys);
}

LANE_FN void radii_of_vectors(Word *words, int count) {
  Real squares[RADIUS_UNROLL];
  UNROLLED_FOR (i, count)
    squares[i] = radius_squared_from(words[i]);
  UNROLLED_FOR (i, count)
    words[i] = bits_of(squares[i]);
}

/* Puts each squared radius in the place of its word. */
static __attribute__((noinline)) void batch_radii(Batch *batch, int pairs) {
  for (int pair = 0, vectors = batch->vectors; pair < pairs; pair++) {
    int v = 0;
    for (; v + RADIUS_UNROLL <= vectors; v += RADIUS_UNROLL)
      radii_of_vectors(&batch->word[2 * pair][v], RADIUS_UNROLL);
    for (; v < vectors; v++)
      radii_of_vectors(&batch->word[2 * pair][v], 1);
  }
}

/* Transposes the 4 x 4 floats in each 128 bits of four vectors. */
LANE_FN void transpose_within_128(const Real *from, Real *to) {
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
    attempt->word[i] = batch->word[i][v];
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
    for (; v + unroll <= batch->vectors; v += unroll)                                              \
      function##_vectors(batch, &setup, v, unroll);                                                \
    for (; unroll > 1 && v < batch->vectors; v++)                                                  \
      function##_vectors(batch, &setup, v, 1);                                                     \
  }

#endif
