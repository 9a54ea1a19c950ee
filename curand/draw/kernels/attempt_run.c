/* Computes a run of first attempts, a vector at a time. */
#define SINGLE_DRAWS
#include "curand/draw/cache.h"
#include "curand/draw/saved_attempt.h"
#include "curand/engines/engine.h"

enum { PASSES = 2, VECTORS = PASSES * VECTORS_IN_PASS };

INTERNAL ComputeAttempts UNIT_TABLE(compute_attempts);

void UNIT_TABLE(compute_attempts)(AttemptRun *run, const SamplerShape *shape) {
  Engine engine;
  start_engine(&engine, run->seed, run->stream, run->xoshiro);
  for (int start = 0; start < RUN_GROUPS; start += VECTORS * LANES) {
    Attempt attempts[VECTORS];
    Word group_low[VECTORS], rows[SAVED_ROWS];
    UNROLLED_FOR (v, VECTORS)
      group_low[v] = lane_numbers() + ((uint32_t)run->first_group + (uint32_t)(start + v * LANES));
    for (int b = 0; b < blocks_of(*shape, false); b++) {
      Block blocks[VECTORS];
      CounterTop top =
          counter_top(&engine, run->first_group, shape->tag, has_wide_words(*shape), b, 0);
      draw_blocks(&engine, group_low, top, PASSES, blocks);
      UNROLLED_FOR (v, VECTORS)
        UNROLLED_FOR (i, BLOCK_WORDS)
          attempts[v].word[b * BLOCK_WORDS + i] = blocks[v].word[i];
    }
    for (int v = 0; v < VECTORS; v++)
      set_radii(&attempts[v], shape->gaussian_pairs);
    for (int v = 0; v < VECTORS; v++) {
      save_attempt(&attempts[v], *shape, rows);
      for (int i = 0; i < saved_rows(*shape); i++)
        memcpy(&ROWS_OF(run)[i][start + v * LANES], &rows[i], sizeof(Word));
    }
  }
}
