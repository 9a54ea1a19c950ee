/* A uniform permutation by Fisher and Yates's shuffle, inside out: step i picks an index from 0 to
   i, moves what that index holds to index i, and puts i in its place.

   A step picks from the raw word at its position, by Lemire's method. If that rejects the word,
   the counter's attempt number gives the next. */
#ifndef CUMATRIX_CURAND_ROWS_SHUFFLE_H
#define CUMATRIX_CURAND_ROWS_SHUFFLE_H

#include "base/call.h"
#include "cumatrix/operand.h"
#include "curand/engines/engine.h"
#include "curand/generator.h"

typedef struct Shuffle {
  Engine engine;
  uint64_t position;
  uint32_t count;
} Shuffle;

/* Follows origin_now. */
LANE_FN Shuffle start_shuffle(Origin origin, uint32_t count) {
  Shuffle shuffle;
  start_engine(&shuffle.engine, origin.seed, origin.stream, origin.xoshiro);
  shuffle.position = origin.position;
  shuffle.count = count;
  return shuffle;
}

LANE_FN uint32_t word_of_step(const Shuffle *shuffle, uint32_t step, uint32_t attempt) {
  uint64_t position = shuffle->position + step, group = position / 4;
  Word group_low = (uint32_t)group;
  Block block;
  draw_blocks(&shuffle->engine, &group_low,
              counter_top(&shuffle->engine, group, 0, false, 0, (int)attempt), 1, &block);
  const Word *x = block.word;
  return position & 2 ? (position & 1 ? x[3] : x[2]) : (position & 1 ? x[1] : x[0]);
}

/* `word` is that of the step's first attempt. */
LANE_FN uint32_t pick_of_step(const Shuffle *shuffle, uint32_t step, uint32_t word) {
  uint32_t range = step + 1, index, low;
  multiply_high_low(word, range, &index, &low);
  if (low >= range)
    return index;
  for (uint32_t attempt = 1, least = (0U - range) % range; low < least && attempt < MAX_ATTEMPTS;
       attempt++)
    multiply_high_low(word_of_step(shuffle, step, attempt), range, &index, &low);
  return index;
}

/* Call gpu_enter before these. They take fewer than 2^31 elements. */

/* `rows` permutations of `count`, one after another. `links` is scratch of the same size. */
INTERNAL CuStatus shuffle_on_gpu(Origin origin, uint32_t rows, uint32_t count, int32_t *order,
                                 int32_t *links);

/* to[r][c] = from[r][order[r][c]] */
INTERNAL CuStatus reorder_on_gpu(Operand to, Operand from, const int32_t *order);

#endif
