/* From a seed and a group to its random words, on either engine. docs/stream.md defines them.

   On the Philox engine, each block of words is Philox of a counter. On the xoshiro engine, first
   attempts come in pages of PAGE_ROWS x PAGE_COLUMNS groups. There, Philox gives the top of each
   column a state of xoshiro, whose run goes down the column. */
#ifndef CUMATRIX_CURAND_ENGINES_ENGINE_H
#define CUMATRIX_CURAND_ENGINES_ENGINE_H

#include "curand/engines/xoshiro.h"

enum {
  PAGE_COLUMNS = 32, /* a warp's width */
  PAGE_ROWS = 16,    /* more would spare seeding, but lengthen the way to a single group */
  PAGE_GROUPS = PAGE_ROWS * PAGE_COLUMNS,
  /* The engines work on 32-bit lanes, so one pass serves two vectors of 64-bit Words. */
  VECTORS_IN_PASS = UINT32_LANES / LANES,
  /* Every sampler accepts over a third of its attempts, so none is known to get this far. */
  MAX_ATTEMPTS = 256
};

typedef struct Engine {
  RoundKeys keys;
  uint32_t stream, xoshiro;
} Engine;

SHARED_FN void start_engine(Engine *engine, uint64_t seed, uint32_t stream, uint32_t xoshiro) {
  set_round_keys(&engine->keys, seed);
  engine->stream = stream;
  engine->xoshiro = xoshiro != 0;
}

/* What all lanes share of a block's address. */
typedef struct CounterTop {
  uint32_t group_high, stream, domain;
  uint32_t row_bits; /* of a group's number, if the block comes from a run; otherwise 0 */
} CounterTop;

/* `wide` says that the block is read as 64-bit words. `block` counts within one attempt. */
SHARED_FN CounterTop counter_top(const Engine *engine, uint64_t group, int tag, bool wide,
                                 int block, int attempt) {
  const uint32_t domain = (uint32_t)(tag << 17 | wide << 16 | block << 8 | attempt);
  CounterTop top = {(uint32_t)(group >> 32), engine->stream, engine->xoshiro << 31 | domain,
                    attempt == 0 ? engine->xoshiro * (PAGE_GROUPS - PAGE_COLUMNS) : 0};
  return top;
}

/* The 128 random bits of a block in each lane. */
typedef struct Block {
  Word word[128 / LANE_BITS];
} Block;

/* Each pass of the following functions takes VECTORS_IN_PASS vectors of groups. */

LANE_FN void run_philox(const Engine *engine, const Word *group_low, CounterTop top, int passes,
                        Bits128 *bits) {
  UNROLL
  for (int i = 0; i < passes; i++) {
    bits[i].x[0] = narrow_words(group_low + i * VECTORS_IN_PASS) & ~top.row_bits;
    bits[i].x[1] = splat_uint32(top.group_high);
    bits[i].x[2] = splat_uint32(top.stream);
    bits[i].x[3] = splat_uint32(top.domain);
  }
  philox_block(&engine->keys, bits, passes);
}

/* Takes every lane's run down by the same number of rows. */
LANE_FN void skip_rows(Bits128 *runs, int passes, uint32_t rows) {
  Bits128 unused[MOST_PHILOX_UNROLL];
  NO_UNROLL
  for (; rows > 0; rows--)
    xoshiro_block(runs, passes, unused);
}

LANE_FN bool any_lane_reaches(const Uint32s *rows, int passes, uint32_t row) {
  Uint32s reaches = splat_uint32(0);
  UNROLL
  for (int i = 0; i < passes; i++)
    reaches |= (Uint32s)(rows[i] >= row);
  return mask_bits(word_less(splat_word(0), (Word)reaches));
}

/* Takes each lane's run from the top of its column to its own group. */
LANE_FN void seek_groups(Bits128 *runs, const Word *group_low, int passes) {
  Uint32s rows[MOST_PHILOX_UNROLL];
  Bits128 ahead[MOST_PHILOX_UNROLL];
  UNROLL
  for (int i = 0; i < passes; i++) {
    rows[i] = narrow_words(group_low + i * VECTORS_IN_PASS) / PAGE_COLUMNS % PAGE_ROWS;
    ahead[i] = runs[i];
    if (LANES == 1)
      skip_rows(&runs[i], 1, *(const uint32_t *)&rows[i]);
  }
  for (uint32_t row = 1; LANES > 1 && any_lane_reaches(rows, passes, row); row++) {
    skip_rows(ahead, passes, 1);
    UNROLL
    for (int i = 0; i < 4 * passes; i++) {
      const Uint32s arrived = (Uint32s)(rows[i / 4] == row);
      runs[i / 4].x[i % 4] ^= (runs[i / 4].x[i % 4] ^ ahead[i / 4].x[i % 4]) & arrived;
    }
  }
}

/* Finds what take_blocks needs: the groups' bits, or the runs that stand at them. */
LANE_FN void seek_blocks(const Engine *engine, const Word *group_low, CounterTop top, int passes,
                         Bits128 *found) {
  run_philox(engine, group_low, top, passes, found);
  if (top.row_bits)
    seek_groups(found, group_low, passes);
}

/* Gives a Block for each vector. Runs move on to the groups in the next row. */
LANE_FN void take_blocks(Bits128 *found, bool from_runs, int passes, Block *blocks) {
  Bits128 bits[MOST_PHILOX_UNROLL];
  UNROLL
  for (int i = 0; i < passes; i++)
    bits[i] = found[i];
  if (from_runs)
    xoshiro_block(found, passes, bits);
  UNROLL
  for (int v = 0; v < passes * VECTORS_IN_PASS; v++) {
    const Uint32s *x = bits[v / VECTORS_IN_PASS].x;
    UNROLL
    for (int i = 0; i < 128 / LANE_BITS; i++)
      blocks[v].word[i] =
          BY_PRECISION((Word)x[i], join_halves(x[2 * i], x[2 * i + 1], v % VECTORS_IN_PASS));
  }
}

LANE_FN void draw_blocks(const Engine *engine, const Word *group_low, CounterTop top, int passes,
                         Block *blocks) {
  Bits128 found[MOST_PHILOX_UNROLL];
  seek_blocks(engine, group_low, top, passes, found);
  take_blocks(found, top.row_bits != 0, passes, blocks);
}

#endif
