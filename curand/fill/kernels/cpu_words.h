/* The random words of a batch of groups on the CPU, with the Gaussians' squared radii in the place
   of theirs. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_CPU_WORDS_H
#define CUMATRIX_CURAND_FILL_KERNELS_CPU_WORDS_H

#include "base/memory.h"
#include "curand/distributions/common/define.h"
#include "curand/engines/engine.h"

enum {
  BATCH_PAGES = 64 * LANES > PAGE_GROUPS ? 64 * LANES / PAGE_GROUPS : 1,
  BATCH_GROUPS = BATCH_PAGES * PAGE_GROUPS,
  BATCH_VECTORS = BATCH_GROUPS / LANES,
  ROW_VECTORS = PAGE_COLUMNS / LANES,
  ROW_PASSES = PAGE_COLUMNS / UINT32_LANES,
  BATCH_PASSES = BATCH_PAGES * ROW_PASSES, /* that seed its runs */
  /* Unroll factors: as many independent chains of arithmetic as the registers hold. */
  HAS_32_WIDE_REGISTERS = sizeof(Real) == 64,
  PHILOX_UNROLL = LANES == 1 ? 2 : 4,
  XOSHIRO_UNROLL = 2,
  SEED_UNROLL = BATCH_PASSES < PHILOX_UNROLL ? BATCH_PASSES : PHILOX_UNROLL,
  SAMPLER_UNROLL = LANES == 1 ? 1 : 2 << HAS_32_WIDE_REGISTERS,
  RADIUS_UNROLL = 2 * SAMPLER_UNROLL,
  PHILOX_VECTORS = PHILOX_UNROLL * VECTORS_IN_PASS,
  XOSHIRO_VECTORS = XOSHIRO_UNROLL * VECTORS_IN_PASS
};

/* The groups of a batch. On xoshiro, consecutive ones are whole rows, which start a page or stay
   within one. */
typedef struct Groups {
  uint64_t first;
  const Word *offsets; /* of each group from `first`; NULL means 0, 1, 2... */
  bool transposed;     /* see takes_groups_transposed */
  const char *prefetch;
  int prefetch_bytes; /* for each vector */
} Groups;

/* The loops may run past `vectors`, but never past BATCH_VECTORS. */
typedef struct BatchWords {
  Word word[MAX_WORDS][BATCH_VECTORS + 1]; /* the odd length spreads rows over the cache's sets */
  int vectors;
} BatchWords;

/* Groups of 128 bits reach memory order in the cheapest shuffles, those within 128 bits, if the
   lanes take them in a transposed order. Retries would have to undo that, so they do not. */
LANE_FN bool takes_groups_transposed(SamplerShape shape) {
  return LANES > 1 && shape.values == BLOCK_WORDS && shape.retry == NO_RETRY;
}

#define TRANSPOSED_GROUP(lane) ((lane) % BLOCK_WORDS * (LANES / BLOCK_WORDS) + (lane) / BLOCK_WORDS)

/* The first vector of consecutive groups. */
LANE_FN Word first_groups(const Groups *groups) {
  const Word lanes = lane_numbers();
  return (uint32_t)groups->first + (groups->transposed ? TRANSPOSED_GROUP(lanes) : lanes);
}

/* The engine leaves memory idle, which is the time to fetch the lines that will be written. They go
   no nearer than the L2 cache, as L1 has too few fill buffers. */
LANE_FN void prefetch_output(const Groups *groups, int v, int vectors) {
  for (int byte = 0; byte < vectors * groups->prefetch_bytes; byte += CACHE_LINE)
    __builtin_prefetch(groups->prefetch + v * groups->prefetch_bytes + byte, 0, 2);
}

LANE_FN void store_blocks(BatchWords *batch, int block, int v, int vectors, const Block *blocks) {
  UNROLLED_FOR (i, vectors)
    UNROLLED_FOR (j, BLOCK_WORDS)
      batch->word[block * BLOCK_WORDS + j][v + i] = blocks[i].word[j];
}

/* Draws some passes from vector v on, each group by itself, and returns the vector after them. */
LANE_FN int draw_vectors(BatchWords *batch, int v, int passes, int block, Word order,
                         const Groups *groups, CounterTop top, const Engine *engine) {
  const int vectors = passes * VECTORS_IN_PASS;
  Word group_low[MOST_PHILOX_UNROLL * VECTORS_IN_PASS];
  Block blocks[MOST_PHILOX_UNROLL * VECTORS_IN_PASS];
  prefetch_output(groups, v, vectors);
  __asm__ volatile("" ::: "memory"); /* or the keys are hoisted into registers that chains need */
  const Word in_order = order + (ScalarWord)(v * LANES);
  UNROLLED_FOR (i, vectors)
    group_low[i] = groups->offsets ? (uint32_t)groups->first + groups->offsets[v + i]
                                   : in_order + (ScalarWord)(i * LANES);
  draw_blocks(engine, group_low, top, passes, blocks);
  store_blocks(batch, block, v, vectors, blocks);
  return v + vectors;
}

static __attribute__((noinline)) void batch_philox(BatchWords *batch, int block,
                                                   const Groups *groups, CounterTop top,
                                                   const Engine *engine) {
  const Groups copy = *groups; /* which no store can change */
  groups = &copy;
  const Word order = first_groups(groups);
  int v = 0, vectors = batch->vectors;
  top.row_bits = 0;
  /* Eight passes are best run as four and four, not six and two. */
  while (HAS_32_WIDE_REGISTERS && vectors - v >= MOST_PHILOX_UNROLL * VECTORS_IN_PASS &&
         vectors - v != 2 * PHILOX_VECTORS)
    v = draw_vectors(batch, v, MOST_PHILOX_UNROLL, block, order, groups, top, engine);
  while (vectors - v > VECTORS_IN_PASS && v + PHILOX_VECTORS <= BATCH_VECTORS)
    v = draw_vectors(batch, v, PHILOX_UNROLL, block, order, groups, top, engine);
  while (v < vectors)
    v = draw_vectors(batch, v, 1, block, order, groups, top, engine);
}

/* Whether each lane's group is the next one down its column from `above`. */
LANE_FN bool continue_runs(const Word *offsets, const Word *above, uint64_t first) {
  Mask follows = all_lanes();
  UNROLLED_FOR (i, XOSHIRO_VECTORS)
    follows &=
        word_equal(offsets[i], above[i] + PAGE_COLUMNS) &
        word_less(splat_word(PAGE_COLUMNS - 1), ((uint32_t)first + offsets[i]) % PAGE_GROUPS);
  return !mask_bits(inverse(follows));
}

/* Listed groups are often consecutive, as in a shard's rows. Going down the list a page's width at
   a time, their runs then need no seeking. */
static __attribute__((noinline)) void batch_scattered_xoshiro(BatchWords *batch, int block,
                                                              const Groups *groups, CounterTop top,
                                                              const Engine *engine) {
  for (int start = 0; start < ROW_VECTORS; start += XOSHIRO_VECTORS) {
    Bits128 runs[XOSHIRO_UNROLL] = {0};
    for (int v = start; v < batch->vectors; v += ROW_VECTORS) {
      const Word *offsets = groups->offsets + v;
      if (v == start || !continue_runs(offsets, offsets - ROW_VECTORS, groups->first)) {
        Word group_low[XOSHIRO_VECTORS];
        __asm__ volatile("" ::: "memory"); /* as in draw_vectors */
        UNROLLED_FOR (i, XOSHIRO_VECTORS)
          group_low[i] = (uint32_t)groups->first + offsets[i];
        seek_blocks(engine, group_low, top, XOSHIRO_UNROLL, runs);
      }
      Block blocks[XOSHIRO_VECTORS];
      take_blocks(runs, true, XOSHIRO_UNROLL, blocks);
      store_blocks(batch, block, v, XOSHIRO_VECTORS, blocks);
    }
  }
}

LANE_FN void radii_of_vectors(Word *words, int count) {
  Real squares[RADIUS_UNROLL];
  UNROLLED_FOR (i, count)
    squares[i] = radius_squared_from(words[i]);
  UNROLLED_FOR (i, count)
    words[i] = bits_of(squares[i]);
}

static __attribute__((noinline)) void batch_radii(BatchWords *batch, int pairs) {
  for (int pair = 0, vectors = batch->vectors; pair < pairs; pair++) {
    int v = 0;
    for (; v + RADIUS_UNROLL <= vectors; v += RADIUS_UNROLL)
      radii_of_vectors(&batch->word[2 * pair][v], RADIUS_UNROLL);
    for (; v < vectors; v++)
      radii_of_vectors(&batch->word[2 * pair][v], 1);
  }
}

/* The runs of the batch's pages, at their top rows. */
static __attribute__((noinline)) void seed_runs(Bits128 *runs, int pages, const Groups *groups,
                                                CounterTop top, const Engine *engine) {
  const Word order = first_groups(groups);
  for (int pass = 0; pass < pages * ROW_PASSES; pass += SEED_UNROLL) {
    Word group_low[SEED_UNROLL * VECTORS_IN_PASS];
    Bits128 seeded[SEED_UNROLL];
    __asm__ volatile("" ::: "memory"); /* as in draw_vectors */
    UNROLLED_FOR (i, SEED_UNROLL * VECTORS_IN_PASS) {
      const int v = pass * VECTORS_IN_PASS + i;
      group_low[i] = order + (ScalarWord)(v / ROW_VECTORS * PAGE_GROUPS + v % ROW_VECTORS * LANES);
    }
    run_philox(engine, group_low, top, SEED_UNROLL, seeded);
    UNROLLED_FOR (i, SEED_UNROLL)
      runs[pass + i] = seeded[i];
  }
}

/* Takes the blocks of XOSHIRO_VECTORS vectors, from vector v on. */
typedef void UseBlocks(const void *context, int v, Block *blocks);

/* Goes down the columns of so many vectors of consecutive groups. */
LANE_FN void follow_runs(int vectors, const Groups *groups, CounterTop top, const Engine *engine,
                         UseBlocks *use, const void *context) {
  enum { PAGE_VECTORS = PAGE_GROUPS / LANES };
  const int pages = (int)divide_up(vectors, PAGE_VECTORS);
  const Groups copy = *groups;
  Bits128 seeded[BATCH_PASSES];
  seed_runs(seeded, pages, groups, top, engine);
  for (int pass = 0; pass < pages * ROW_PASSES; pass += XOSHIRO_UNROLL) {
    const int page = pass / ROW_PASSES * PAGE_VECTORS,
              end = (int)smaller(vectors, page + PAGE_VECTORS);
    Bits128 runs[XOSHIRO_UNROLL];
    UNROLLED_FOR (i, XOSHIRO_UNROLL)
      runs[i] = seeded[pass + i];
    skip_rows(runs, XOSHIRO_UNROLL, copy.first / PAGE_COLUMNS % PAGE_ROWS);
    for (int v = page + pass % ROW_PASSES * VECTORS_IN_PASS; v < end; v += ROW_VECTORS) {
      Block blocks[XOSHIRO_VECTORS];
      prefetch_output(&copy, v, XOSHIRO_VECTORS);
      take_blocks(runs, true, XOSHIRO_UNROLL, blocks);
      use(context, v, blocks);
    }
  }
}

typedef struct BlockOfBatch {
  BatchWords *batch;
  int block, radii;
} BlockOfBatch;

/* xoshiro leaves the multipliers idle, so with registers to spare the radii cost less here than in
   a loop of their own. */
enum { RADII_WITH_RUNS = HAS_32_WIDE_REGISTERS ? BLOCK_WORDS / 2 : 0 };

LANE_FN void keep_blocks(const void *context, int v, Block *blocks) {
  const BlockOfBatch *to = context;
  UNROLLED_FOR (i, XOSHIRO_VECTORS)
    UNROLLED_FOR (j, to->radii)
      blocks[i].word[2 * j] = bits_of(radius_squared_from(blocks[i].word[2 * j]));
  store_blocks(to->batch, to->block, v, XOSHIRO_VECTORS, blocks);
}

static __attribute__((noinline)) void batch_xoshiro(BatchWords *batch, int block,
                                                    const Groups *groups, CounterTop top,
                                                    const Engine *engine, int radii) {
  UNROLLED_FOR (constant, RADII_WITH_RUNS + 1)
    if (radii == constant)
      follow_runs(batch->vectors, groups, top, engine, keep_blocks,
                  &(BlockOfBatch){batch, block, constant});
}

LANE_FN CounterTop top_of_batch(const Engine *engine, const Groups *groups, SamplerShape shape,
                                int block, int attempt) {
  return counter_top(engine, groups->first, shape.tag, has_wide_words(shape), block, attempt);
}

LANE_FN void draw_batch(BatchWords *batch, const SamplerShape *shape, const Engine *engine,
                        Groups *groups, int attempt, bool full_test) {
  int pairs = shape->gaussian_pairs;
  for (int block = 0; block < blocks_of(*shape, full_test); block++) {
    const CounterTop top = top_of_batch(engine, groups, *shape, block, attempt);
    if (!top.row_bits) {
      batch_philox(batch, block, groups, top, engine);
    } else if (groups->offsets) {
      batch_scattered_xoshiro(batch, block, groups, top, engine);
    } else {
      const int radii = (int)smaller(pairs, RADII_WITH_RUNS);
      batch_xoshiro(batch, block, groups, top, engine, radii);
      pairs -= radii;
    }
    groups->prefetch_bytes = 0;
  }
  batch_radii(batch, pairs);
}

#endif
