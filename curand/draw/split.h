/* cu_draw_split, in float lanes. */
#ifndef CUMATRIX_CURAND_DRAW_SPLIT_H
#define CUMATRIX_CURAND_DRAW_SPLIT_H

#include "curand/engines/engine.h"

enum { SPLIT_TAG = 255 };

/* The block at d's position becomes its seed, its stream and the high half of its position. Philox
   is a bijection, so no two positions or streams of one seed get the same. The new sequence is on
   Philox, which serves a single thread best. */
LANE_FN void split_off(CuDraw *d) {
  Engine engine;
  Block block;
  const Word position_low = (Word)d->cu_position;
  start_engine(&engine, d->cu_seed, d->cu_stream, d->cu_xoshiro);
  CounterTop top = counter_top(&engine, d->cu_position, SPLIT_TAG, false, 0, 0);
  top.row_bits = 0;
  draw_blocks(&engine, &position_low, top, 1, &block);
  d->cu_xoshiro = 0;
  d->cu_seed = block.word[0] | (uint64_t)block.word[1] << 32;
  d->cu_stream = block.word[2];
  d->cu_position = (uint64_t)block.word[3] << 32;
}

#endif
