/* Philox4x32-10 on lanes (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as
   1, 2, 3", 2011). */
#ifndef CUMATRIX_CURAND_ENGINES_PHILOX_H
#define CUMATRIX_CURAND_ENGINES_PHILOX_H

#include "base/lanes/lanes.h"
#include "base/linkage.h"

enum { PHILOX_ROUNDS = 10, MOST_PHILOX_UNROLL = 6 };

/* 128 bits in each 32-bit lane: Philox's counter or result, or xoshiro's state. */
typedef struct Bits128 {
  Uint32s x[4];
} Bits128;

typedef struct RoundKeys {
  uint32_t key[PHILOX_ROUNDS][2];
} RoundKeys;

SHARED_FN void set_round_keys(RoundKeys *keys, uint64_t seed) {
  for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
    keys->key[round][0] = (uint32_t)seed + round * 0x9e3779b9U;
    keys->key[round][1] = (uint32_t)(seed >> 32) + round * 0xbb67ae85U;
  }
}

/* Turns counters, whose x[1] to x[3] are the same in every lane, into random bits. They go through
   the rounds side by side, to hide the multiplier's latency. */
LANE_FN void philox_block(const RoundKeys *keys, Bits128 *state, int count) {
  /* Each round permutes the lanes of x[0] and x[2]; x[1] and x[3] stay one permutation behind. */
  UNROLL
  for (int round = 0; round < PHILOX_ROUNDS; round++) {
    UNROLL
    for (int i = 0; i < count; i++) {
      Uint32s *x = state[i].x, high_0, low_0, high_2, low_2;
      multiply_high_low(x[0], splat_uint32(0xd2511f53), &high_0, &low_0);
      multiply_high_low(x[2], splat_uint32(0xcd9e8d57), &high_2, &low_2);
      x[0] = high_2 ^ (x[1] ^ splat_uint32(keys->key[round][0]));
      x[1] = low_2;
      x[2] = high_0 ^ (x[3] ^ splat_uint32(keys->key[round][1]));
      x[3] = low_0;
    }
  }
  UNROLL
  for (int i = 0; i < count; i++) {
    state[i].x[1] = product_order(state[i].x[1]);
    state[i].x[3] = product_order(state[i].x[3]);
  }
}

#endif
