/* An attempt's words, where each lane's thread or call draws its own. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_WORDS_H
#define CUMATRIX_CURAND_FILL_KERNELS_WORDS_H

#include "curand/distributions/common/variates.h"
#include "curand/engines/engine.h"

/* For group `first_group + offset`, where the sum does not carry into the high word. */
LANE_FN void seek_block(Bits128 *found, int b, SamplerShape shape, const Engine *engine,
                        uint64_t first_group, uint32_t offset, int number) {
  const Word group_low = (uint32_t)first_group + offset;
  seek_blocks(engine, &group_low,
              counter_top(engine, first_group, shape.tag, has_wide_words(shape), b, number), 1,
              found);
}

LANE_FN void take_block(Attempt *attempt, int b, Bits128 *found, bool from_runs) {
  Block block;
  take_blocks(found, from_runs, 1, &block);
  UNROLLED_FOR (i, BLOCK_WORDS)
    attempt->word[b * BLOCK_WORDS + i] = block.word[i];
}

LANE_FN void draw_words(Attempt *attempt, SamplerShape shape, const Engine *engine,
                        uint64_t first_group, uint32_t offset, int number) {
  UNROLLED_FOR (b, blocks_of(shape, attempt->full_test)) {
    Bits128 found;
    seek_block(&found, b, shape, engine, first_group, offset, number);
    take_block(attempt, b, &found, engine->xoshiro && number == 0);
  }
}

#endif
