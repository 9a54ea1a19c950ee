/* Cuts a strided fill into blocks of two axes, for the drivers on the host. */
#ifndef CUMATRIX_CURAND_FILL_BLOCKS_H
#define CUMATRIX_CURAND_FILL_BLOCKS_H

#include "curand/fill/driver.h"

/* Element (r, c) has position + r * row_step + c * col_step. Those rise in the order of the
   elements' indexes, and their groups share the counter's high word. */
typedef struct FillBlock {
  uint64_t position;
  int64_t row_step, col_step;
  Operand out, operand[CUMATRIX_MAX_PARAMETERS];
} FillBlock;

typedef struct BlockTask {
  void (*run)(const void *context, const FillBlock *block);
  const void *context;
  int values;    /* in a group */
  int capacity;  /* the most elements that a block may span, as lay_out_tile places it */
  int64_t grain; /* the elements that are worth a thread */
} BlockTask;

INTERNAL void for_each_block(const Fill *fill, const BlockTask *task);

/* A block's place in a tile. Each element keeps its slot, but most unused groups are left out. */
typedef struct TileLayout {
  int begin, end, row_step, col_step;
} TileLayout;

INTERNAL TileLayout lay_out_tile(const FillBlock *block, int values);

#endif
