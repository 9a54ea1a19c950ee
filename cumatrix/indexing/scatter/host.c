/* Scatters and counts on the host. With few targets, each has an accumulator, and the items are
   read in their own order. Otherwise they are sorted first. Either way, one thread adds a target's
   terms, first to last, so neither the choice nor the number of threads changes any bit. */
#include "base/memory.h"
#include "base/threads.h"
#include "cumatrix/indexing/scatter/host_targets.h"

enum {
  ELEMENTS_PER_THREAD = 1 << 15,
  WIDE = 16, /* from this width on, moving an item takes much longer than finding its target */
  CACHED_ELEMENTS = 1 << 15,
  STRIP = 512,
  LOOK_AHEAD = 12 /* in entries */
};

/* A float's sum is a double. A double's is two: the rounded sum, and its rounding errors. */
INLINE_FN int64_t doubles_for(CuType type, int64_t sums) {
  return type == CUMATRIX_DOUBLE ? 2 * sums : sums;
}

INLINE_FN void clear_sums(double *sums, CuType type, int64_t count) {
  for (int64_t i = 0; i < doubles_for(type, count); i++)
    sums[i] = EMPTY_SUM;
}

INLINE_FN void add_terms(double *restrict sums, const void *restrict terms, CuType type,
                         int64_t width) {
  for (int64_t i = 0; i < width; i++) {
    const double term = load_element(terms, i, type), before = sums[i], after = before + term;
    const double taken = after - before;
    sums[i] = after;
    if (type == CUMATRIX_DOUBLE) /* Knuth's TwoSum */
      sums[width + i] += (before - (after - taken)) + (term - taken);
  }
}

INLINE_FN bool is_empty(double sum) {
  return (sum == 0) & (copysign(1, sum) < 0);
}

/* An empty sum changes nothing, whatever alpha is. After an infinity, the error is NaN. */
INLINE_FN void add_sums(void *restrict target, const double *restrict sums, CuType type,
                        int64_t width, double alpha) {
  for (int64_t i = 0; i < width; i++) {
    const double error = type == CUMATRIX_DOUBLE ? sums[width + i] : 0;
    const double sum = fabs(error) > 0 ? sums[i] + error : sums[i];

    store_element(target, i, type,
                  load_element(target, i, type) + (is_empty(sum) ? 1 : alpha) * sum);
  }
}

INLINE_FN const void *item_at(const Scatter *job, CuType type, int64_t item, int64_t col) {
  return (const char *)job->src + (item * job->src_step + col) * element_bytes(type);
}

INLINE_FN void *target_at(const Scatter *job, CuType type, int64_t target, int64_t col) {
  return (char *)job->dst + (target * job->dst_step + col) * element_bytes(type);
}

/* Calls the function with a constant type of the job's size, and with a constant width if it is 1.
 */
#define WITH_TYPE_AND_WIDTH(function, job, ...)                                                    \
  (element_bytes((job).type) == 4                                                                  \
       ? (job).width == 1 ? function(&(job), CUMATRIX_FLOAT, 1, __VA_ARGS__)                       \
                          : function(&(job), CUMATRIX_FLOAT, (job).width, __VA_ARGS__)             \
   : (job).width == 1 ? function(&(job), CUMATRIX_DOUBLE, 1, __VA_ARGS__)                          \
                      : function(&(job), CUMATRIX_DOUBLE, (job).width, __VA_ARGS__))

typedef struct Work {
  Scatter job;
  double *sums;
  SortedItems sorted;
} Work;

/* Of all the items, these take those whose targets are from `begin` to `end` - 1. */

INLINE_FN void copy_in_order(const Scatter *job, CuType type, int64_t width, int64_t begin,
                             int64_t end) {
  int64_t targets[BATCH];
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++)
      if (is_within(targets[i] - begin, end - begin))
        memcpy(target_at(job, type, targets[i], 0), item_at(job, type, first + i, 0),
               (size_t)(width * element_bytes(type)));
}

INLINE_FN void add_in_order(const Scatter *job, CuType type, int64_t width, double *sums,
                            int64_t begin, int64_t end) {
  const int64_t step = doubles_for(type, width);
  int64_t targets[BATCH];
  clear_sums(sums + begin * step, type, (end - begin) * width);
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++)
      if (is_within(targets[i] - begin, end - begin))
        add_terms(sums + targets[i] * step, item_at(job, type, first + i, 0), type, width);
  for (int64_t target = begin; target < end; target++)
    if (width > 1 || !is_empty(sums[target * step]))
      add_sums(target_at(job, type, target, 0), sums + target * step, type, width, job->alpha);
}

static void scatter_to_targets(const void *context, int64_t begin, int64_t end) {
  const Work *work = context;
  const Scatter job = work->job;
  if (job.effect == COPY)
    WITH_TYPE_AND_WIDTH(copy_in_order, job, begin, end);
  else
    WITH_TYPE_AND_WIDTH(add_in_order, job, work->sums, begin, end);
}

static CuStatus scatter_in_order(Work *work) {
  const Scatter *job = &work->job;
  const int64_t sums = job->effect == ADD ? job->targets * job->width : 0;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)doubles_for(job->type, sums) * sizeof(double),
                      (void **)&work->sums));
  const int64_t threads =
      job->width < WIDE ? 1 : divide_up(job->items * job->width, ELEMENTS_PER_THREAD);
  parallel_for(job->targets, divide_up(job->targets, threads), scatter_to_targets, work);
  memory_release(CUMATRIX_HOST, work->sums);
  return CUMATRIX_OK;
}

/* The first entry from `at` on, if any, that starts a run. */
INLINE_FN int64_t next_run(const Scatter *job, SortedItems sorted, int64_t at) {
  while (at > 0 && at < sorted.count &&
         target_in(job, sorted.entries[at]) == target_in(job, sorted.entries[at - 1]))
    at++;
  return at;
}

INLINE_FN void add_runs(const Scatter *job, CuType type, int64_t width, SortedItems sorted,
                        int64_t begin, int64_t end) {
  double sums[2 * STRIP];
  for (int64_t run = next_run(job, sorted, begin), run_end; run < end; run = run_end) {
    run_end = next_run(job, sorted, run + 1);
    for (int64_t col = 0; col < width; col += STRIP) {
      const int64_t strip = smaller(STRIP, width - col);
      clear_sums(sums, type, strip);
      for (int64_t i = run; i < run_end; i++) {
        const Entry ahead = sorted.entries[smaller(i + LOOK_AHEAD, sorted.count - 1)];
        __builtin_prefetch(item_at(job, type, item_in(job, ahead), col));
        __builtin_prefetch(target_at(job, type, target_in(job, ahead), col));
        add_terms(sums, item_at(job, type, item_in(job, sorted.entries[i]), col), type, strip);
      }
      add_sums(target_at(job, type, target_in(job, sorted.entries[run]), col), sums, type, strip,
               job->alpha);
    }
  }
}

/* Takes the runs that start from entry `begin` to `end` - 1. */
static void scatter_runs(const void *context, int64_t begin, int64_t end) {
  const Work *work = context;
  const Scatter job = work->job;
  if (job.effect == ADD) {
    WITH_TYPE_AND_WIDTH(add_runs, job, work->sorted, begin, end);
    return;
  }
  for (int64_t run = next_run(&job, work->sorted, begin), run_end; run < end; run = run_end) {
    run_end = next_run(&job, work->sorted, run + 1);
    add_count(job.dst, target_in(&job, work->sorted.entries[run]) * job.dst_step, job.type,
              run_end - run);
  }
}

static CuStatus scatter_sorted(Work *work) {
  TRY(sort_items(&work->job, &work->sorted));
  parallel_for(work->sorted.count, divide_up(ELEMENTS_PER_THREAD, work->job.width), scatter_runs,
               work);
  memory_release(CUMATRIX_HOST, work->sorted.memory);
  return CUMATRIX_OK;
}

static CuStatus count_in_order(const Scatter *job) {
  const size_t bytes = (size_t)(1 + job->targets) * sizeof(int64_t);
  int64_t *counts, targets[BATCH]; /* the first count is of the items that have no target */
  TRY(memory_allocate(CUMATRIX_HOST, bytes, (void **)&counts));
  memset(counts, 0, bytes);
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++)
      counts[1 + targets[i]]++;
  for (int64_t target = 0; target < job->targets; target++)
    if (counts[1 + target])
      add_count(job->dst, target * job->dst_step, job->type, counts[1 + target]);
  memory_release(CUMATRIX_HOST, counts);
  return CUMATRIX_OK;
}

CuStatus scatter_on_host(const Scatter *job, IndexCheck check) {
  (void)check;
  Work work = {.job = *job};
  if (job->effect == COPY)
    return scatter_in_order(&work);
  if (!has_few_targets(job) || (job->width > 2 && job->targets * job->width > CACHED_ELEMENTS))
    return scatter_sorted(&work);
  return job->effect == COUNT ? count_in_order(job) : scatter_in_order(&work);
}
