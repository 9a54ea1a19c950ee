#include "curand/fill/blocks.h"
#include "base/threads.h"
#include <stdlib.h>

enum {
  SMALL_BLOCK = 256,   /* too few elements to pay for a block's set-up */
  TRANSPOSED_ROWS = 32 /* whole cache lines of an operand that runs down the block */
};

/* Columns run along the last axis, where positions are closest. */
typedef struct Plan {
  const Fill *fill;
  const BlockTask *task;
  Axis down, across;
  int row_axis; /* -1 if there is only the last */
  int64_t rows, cols;
  int order[CUMATRIX_MAX_AXES];
} Plan;

static int tile_col_step(int64_t col_step, int values) {
  return (int)(col_step <= values ? col_step : values + (col_step & (values - 1)));
}

TileLayout lay_out_tile(const FillBlock *block, int values) {
  const int slot_mask = values - 1;
  TileLayout tile = {.begin = (int)(block->position & (unsigned)slot_mask),
                     .col_step = tile_col_step(block->col_step, values)};
  const int span = (int)(block->out.cols - 1) * tile.col_step + 1;
  const int drift = (int)(block->row_step & slot_mask); /* of the first slot, from row to row */
  const int apart = span + (drift ? slot_mask : tile.begin); /* so that rows share no group */
  tile.row_step = apart + ((drift - apart) & slot_mask);
  if (tile.col_step == block->col_step)
    tile.row_step = (int)smaller(tile.row_step, block->row_step);
  tile.end = tile.begin + (int)(block->out.rows - 1) * tile.row_step + span;
  return tile;
}

static Operand block_of(const Plan *plan, Operand x, int s, const int64_t *offset, int64_t rows,
                        int64_t cols) {
  return (Operand){(char *)x.data + offset[s] * element_bytes(x.type),
                   rows,
                   cols,
                   plan->down.step[s],
                   plan->across.step[s],
                   x.type};
}

/* A block whose groups differ in the counter's high word is halved. */
// NOLINTNEXTLINE(misc-no-recursion): at most a dozen halvings deep
static void run_block(const Plan *plan, const int64_t *offset, int64_t rows, int64_t cols) {
  const Fill *fill = plan->fill;
  FillBlock block;
  block.position = fill->origin.position + (uint64_t)offset[POSITION];
  block.row_step = plan->down.step[POSITION];
  block.col_step = plan->across.step[POSITION];
  const uint64_t last =
      block.position + (uint64_t)((rows - 1) * block.row_step + (cols - 1) * block.col_step);
  if ((block.position ^ last) >> 32 >= (uint64_t)plan->task->values) {
    const int64_t top = rows > 1 ? rows / 2 : 0, left = top ? 0 : cols / 2;
    int64_t rest[STRIDED_COUNT];
    memcpy(rest, offset, sizeof rest);
    step_along(top ? &plan->down : &plan->across, top + left, rest);
    run_block(plan, offset, top ? top : rows, left ? left : cols);
    run_block(plan, rest, rows - top, cols - left);
    return;
  }
  block.out = block_of(plan, fill->out, OUTPUT, offset, rows, cols);
  for (int i = 0; i < fill->operands; i++)
    block.operand[i] =
        block_of(plan, operand_or_number(fill, i), FIRST_OPERAND + i, offset, rows, cols);
  plan->task->run(plan->task->context, &block);
}

static int64_t extent_along(const Plan *plan, int axis) {
  if (axis == plan->fill->axes->count - 1)
    return plan->cols;
  return axis == plan->row_axis ? plan->rows : 1;
}

/* Blocks are numbered in the output's order in memory. */
static void run_blocks(const void *context, int64_t begin, int64_t end) {
  const Plan *plan = context;
  const Axes *axes = plan->fill->axes;
  for (int64_t number = begin; number < end; number++) {
    int64_t offset[STRIDED_COUNT], rows = 1, cols = 1, rest = number;
    memcpy(offset, axes->start, sizeof offset);
    for (int i = 0; i < axes->count; i++) {
      const int a = plan->order[i];
      const int64_t length = axes->axis[a].length, extent = extent_along(plan, a);
      const int64_t blocks = divide_up(length, extent), first = rest % blocks * extent;
      rest /= blocks;
      step_along(&axes->axis[a], first, offset);
      *(a == plan->row_axis ? &rows : &cols) *= smaller(extent, length - first);
    }
    run_block(plan, offset, rows, cols);
  }
}

/* The axis that is closest in memory, of those that are long enough; or else the longest. */
static int choose_row_axis(const Axes *axes, const int *order) {
  const int last = axes->count - 1;
  int longest = -1;
  for (int i = 0; i < axes->count; i++) {
    const int a = order[i];
    if (a != last && axes->axis[a].length * axes->axis[last].length >= SMALL_BLOCK)
      return a;
    if (a != last && (longest < 0 || axes->axis[a].length > axes->axis[longest].length))
      longest = a;
  }
  return longest;
}

static bool any_is_transposed(const Plan *plan) {
  for (int s = OUTPUT; s < STRIDED_COUNT; s++)
    if (plan->down.step[s] != 0 && llabs(plan->down.step[s]) < llabs(plan->across.step[s]))
      return true;
  return false;
}

void for_each_block(const Fill *fill, const BlockTask *task) {
  const Axes *axes = fill->axes;
  Plan plan = {fill, task, .down = {.length = 1}, .across = axes->axis[axes->count - 1]};
  order_by_output(axes, plan.order);
  plan.row_axis = choose_row_axis(axes, plan.order);
  if (plan.row_axis >= 0)
    plan.down = axes->axis[plan.row_axis];

  const int col_step = tile_col_step(plan.across.step[POSITION], task->values);
  const int padding = 2 * (task->values - 1); /* the most that a row needs */
  const int64_t rows = any_is_transposed(&plan) ? smaller(plan.down.length, TRANSPOSED_ROWS) : 1;
  const int64_t room = (task->capacity / rows - padding) / col_step;
  plan.cols = smaller(plan.across.length, room < 16 ? room : room / 16 * 16);
  plan.rows = smaller(plan.down.length, task->capacity / (plan.cols * col_step + padding));
  if (plan.rows < plan.down.length && plan.rows > 16)
    plan.rows -= plan.rows % 16;

  int64_t blocks = 1;
  for (int a = 0; a < axes->count; a++)
    blocks *= divide_up(axes->axis[a].length, extent_along(&plan, a));
  parallel_for(blocks, divide_up(task->grain, plan.rows * plan.cols), run_blocks, &plan);
}
