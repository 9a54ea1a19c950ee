/* cu_draw_split, in float lanes. */
#ifndef CUMATRIX_CURAND_DRAW_SPLIT_H
#define CUMATRIX_CURAND_DRAW_SPLIT_H

#include "curand/engines/philox.h"

enum { SPLIT_TAG = 255 };

/* The block at d's position becomes its seed, its stream and the high half of its position. Philox
   is a bijection, so no two positions or streams of one seed get the same. */
LANE_FN void split_off(CuDraw *d) {
  RoundKeys keys;
  Block block;
  const Word position_low = (Word)d->cu_position;
  set_round_keys(&keys, d->cu_seed);
  philox_blocks(&keys, &position_low,
                counter_top(d->cu_position, d->cu_stream, SPLIT_TAG, false, 0, 0), 1, &block);
  d->cu_seed = block.word[0] | (uint64_t)block.word[1] << 32;
  d->cu_stream = block.word[2];
  d->cu_position = (uint64_t)block.word[3] << 32;
}

#endif
