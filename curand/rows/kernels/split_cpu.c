/* The CPU's splits. Those with anything to share are queued, and drawn a vector at a time. */
#include "base/threads.h"
#include "curand/rows/kernels/split_maths.h"

enum { QUEUE = 256, PASS = VECTORS_IN_PASS * LANES, ITEMS_WORTH_A_THREAD = 4096 };

/* Its positions share their high 32 bits. */
typedef struct Queue {
  _Alignas(Real) double left[QUEUE], right[QUEUE], count[QUEUE];
  _Alignas(Real) uint64_t position[QUEUE];
  int length;
} Queue;

/* Leaves the rejected splits in the queue. */
static void attempt_queue(const SplitJob *job, const Engine *engine, Queue *queue, int attempt) {
  const int length = queue->length;
  for (int i = length; i % PASS; i++) {
    queue->left[i] = queue->right[i] = 1;
    queue->count[i] = 0;
    queue->position[i] = 0;
  }
  Block blocks[QUEUE / LANES];
  const CounterTop top = split_counter(job, engine, queue->position[0], attempt);
  for (int i = 0; i < length; i += PASS) {
    Word groups[VECTORS_IN_PASS];
    memcpy(groups, queue->position + i, sizeof groups);
    draw_blocks(engine, groups, top, 1, blocks + i / LANES);
  }
  double values[QUEUE];
  uint32_t accepted[QUEUE / LANES];
  for (int i = 0; i < length; i += LANES) {
    Mask mask;
    store(values + i,
          attempt_split(job->without_replacement, load(queue->left + i), load(queue->right + i),
                        load(queue->count + i), blocks[i / LANES], &mask));
    accepted[i / LANES] = mask_bits(mask);
  }
  int kept = 0;
  for (int i = 0; i < length; i++) {
    double *right = job->counts + (queue->position[i] - job->origin.position);
    right[-job->width] = values[i];
    *right = queue->count[i] - values[i];
    queue->left[kept] = queue->left[i];
    queue->right[kept] = queue->right[i];
    queue->count[kept] = queue->count[i];
    queue->position[kept] = queue->position[i];
    kept += !(accepted[i / LANES] >> i % LANES & 1);
  }
  queue->length = kept;
}

static void draw_queue(const SplitJob *job, Queue *queue) {
  if (queue->length == 0)
    return;
  Engine engine;
  start_engine(&engine, job->origin.seed, job->origin.stream, job->origin.xoshiro);
  for (int attempt = 0; queue->length && attempt < MAX_ATTEMPTS; attempt++)
    attempt_queue(job, &engine, queue, attempt);
  queue->length = 0;
}

/* A count of 0, or an invalid one, goes to both sides as it is. */
LANE_FN void queue_split(const SplitJob *job, Queue *queue, int64_t row, int64_t item) {
  const int64_t column = column_of_split(job, item), index = row * job->cols + column;
  const uint64_t position = job->origin.position + (uint64_t)index;
  if (queue->length == QUEUE || (queue->length && (position ^ queue->position[0]) >> 32))
    draw_queue(job, queue);
  const Halves halves = job->halves[row_of_weights(job, row) * job->cols + column];
  const double count = job->counts[index] = job->counts[index - job->width];
  queue->left[queue->length] = halves.left;
  queue->right[queue->length] = halves.right;
  queue->count[queue->length] = count;
  queue->position[queue->length] = position;
  queue->length += count > 0 ? 1 : 0;
}

static void run_items(const void *context, int64_t begin, int64_t end) {
  const SplitJob job = *(const SplitJob *)context;
  const int64_t in_row = items_in_row(&job);
  Queue queue; /* clearing all of it would be most of a small draw's time */
  queue.length = 0;
  for (int64_t i = begin, row = begin / in_row, item = begin % in_row; i < end; i++) {
    if (job.task == WEIGH_HALVES)
      weigh_halves(&job, row, item);
    else if (job.task == START_ROWS)
      start_row(&job, row);
    else
      queue_split(&job, &queue, row, item);
    if (++item == in_row) {
      item = 0;
      row++;
    }
  }
  draw_queue(&job, &queue);
}

static CuStatus run(const SplitJob *job) {
  parallel_for(item_count(job), ITEMS_WORTH_A_THREAD, run_items, job);
  return CUMATRIX_OK;
}

const SplitKernel UNIT_TABLE(split_kernel) = {run};
