/* An attempt's words, where each lane's thread or call draws its own. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_WORDS_H
#define CUMATRIX_CURAND_FILL_KERNELS_WORDS_H

#include "curand/distributions/common/variates.h"
#include "curand/engines/philox.h"

/* For group `first_group + offset`, where the sum does not carry into the high word. */
LANE_FN void draw_words(Attempt *attempt, SamplerShape shape, const RoundKeys *keys,
                        uint64_t first_group, uint32_t offset, uint32_t stream, int number) {
  const Word group_low = (uint32_t)first_group + offset;
  UNROLLED_FOR (b, blocks_of(shape, attempt->full_test)) {
    Block block;
    philox_blocks(keys, &group_low,
                  counter_top(first_group, stream, shape.tag, has_wide_words(shape), b, number), 1,
                  &block);
    UNROLLED_FOR (i, BLOCK_WORDS)
      attempt->word[b * BLOCK_WORDS + i] = block.word[i];
  }
  set_radii(attempt, shape.gaussian_pairs);
}

#endif
