/* xoshiro128++ on lanes (Blackman and Vigna, "Scrambled linear pseudorandom number generators",
   2021). */
#ifndef CUMATRIX_CURAND_ENGINES_XOSHIRO_H
#define CUMATRIX_CURAND_ENGINES_XOSHIRO_H

#include "curand/engines/philox.h"

LANE_FN Uint32s rotate_left(Uint32s x, int bits) {
  return x << bits | x >> (32 - bits);
}

LANE_FN Uint32s xoshiro_word(Bits128 *state) {
  const Uint32s a = state->x[0], b = state->x[1], c = state->x[2], d = state->x[3];
  state->x[0] = xor_of_three(a, b, d);
  state->x[1] = xor_of_three(b, a, c);
  state->x[2] = xor_of_three(b << 9, a, c);
  state->x[3] = rotate_left(b ^ d, 11);
  return rotate_left(a + d, 7) + a;
}

/* The next four words of each state. They step side by side, as each is one long chain. */
LANE_FN void xoshiro_block(Bits128 *state, int count, Bits128 *words) {
  UNROLL
  for (int k = 0; k < 4; k++) {
    UNROLL
    for (int i = 0; i < count; i++)
      words[i].x[k] = xoshiro_word(&state[i]);
  }
}

#endif
