/* Philox4x32-10 on lanes (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
   1, 2, 3", 2011), and the layout of its counter, which docs/stream.md defines. */
#ifndef CUMATRIX_CURAND_ENGINES_PHILOX_H
#define CUMATRIX_CURAND_ENGINES_PHILOX_H

#include "base/lanes/lanes.h"
#include "base/linkage.h"

enum {
  PHILOX_ROUNDS = 10,
  MOST_PHILOX_UNROLL = 6,
  /* Philox works on 32-bit lanes, so one pass serves two vectors of 64-bit Words. */
  VECTORS_IN_PASS = UINT32_LANES / LANES,
  /* Every sampler accepts over a third of its attempts, so none is known to get this far. */
  MAX_ATTEMPTS = 256
};

typedef struct RoundKeys {
  uint32_t key[PHILOX_ROUNDS][2];
} RoundKeys;

SHARED_FN void set_round_keys(RoundKeys *keys, uint64_t seed) {
  for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
    keys->key[round][0] = (uint32_t)seed + round * 0x9e3779b9U;
    keys->key[round][1] = (uint32_t)(seed >> 32) + round * 0xbb67ae85U;
  }
}

/* The counter's words after the first, which all lanes share. */
typedef struct CounterTop {
  uint32_t group_high, stream, domain;
} CounterTop;

/* `wide` says that the block is read as 64-bit words. `block` counts within one attempt. */
SHARED_FN CounterTop counter_top(uint64_t group, uint32_t stream, int tag, bool wide, int block,
                                 int attempt) {
  CounterTop top = {(uint32_t)(group >> 32), stream,
                    (uint32_t)(tag << 17 | wide << 16 | block << 8 | attempt)};
  return top;
}

/* The 128 random bits of a block in each lane. */
typedef struct Block {
  Word word[128 / LANE_BITS];
} Block;

/* Gives a Block for each of passes * VECTORS_IN_PASS vectors of groups. The passes go through the
   rounds side by side, to hide the multiplier's latency. */
LANE_FN void philox_blocks(const RoundKeys *keys, const Word *group_low, CounterTop top, int passes,
                           Block *blocks) {
  Uint32s state[MOST_PHILOX_UNROLL][4];
  UNROLL
  for (int i = 0; i < passes; i++) {
    state[i][0] = narrow_words(group_low + i * VECTORS_IN_PASS);
    state[i][1] = splat_uint32(top.group_high);
    state[i][2] = splat_uint32(top.stream);
    state[i][3] = splat_uint32(top.domain);
  }
  /* Each round permutes the lanes of x[0] and x[2]; x[1] and x[3] stay one permutation behind. */
  UNROLL
  for (int round = 0; round < PHILOX_ROUNDS; round++) {
    UNROLL
    for (int i = 0; i < passes; i++) {
      Uint32s *x = state[i], high_0, low_0, high_2, low_2;
      multiply_high_low(x[0], splat_uint32(0xd2511f53), &high_0, &low_0);
      multiply_high_low(x[2], splat_uint32(0xcd9e8d57), &high_2, &low_2);
      x[0] = high_2 ^ (x[1] ^ splat_uint32(keys->key[round][0]));
      x[1] = low_2;
      x[2] = high_0 ^ (x[3] ^ splat_uint32(keys->key[round][1]));
      x[3] = low_0;
    }
  }
  UNROLL
  for (int v = 0; v < passes * VECTORS_IN_PASS; v++) {
    const Uint32s *last = state[v / VECTORS_IN_PASS];
    const Uint32s x[4] = {last[0], product_order(last[1]), last[2], product_order(last[3])};
    UNROLL
    for (int i = 0; i < 128 / LANE_BITS; i++)
      blocks[v].word[i] =
          BY_PRECISION((Word)x[i], join_halves(x[2 * i], x[2 * i + 1], v % VECTORS_IN_PASS));
  }
}

#endif
