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

/* Sums are doubles. Those of doubles also keep their rounding errors, so many places later. */
typedef struct Sums {
  double *values;
  int64_t errors;
} Sums;

INLINE_FN Sums sums_from(Sums sums, int64_t first) {
  return (Sums){sums.values + first, sums.errors};
}

INLINE_FN void clear_sums(Sums sums, CuType type, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    sums.values[i] = EMPTY_SUM;
  if (type == CUMATRIX_DOUBLE)
    memset(sums.values + sums.errors, 0, (size_t)count * sizeof(double));
}

INLINE_FN void add_terms(Sums sums, const void *restrict terms, CuType type, int64_t width) {
  double *restrict values = sums.values, *restrict errors = sums.values + sums.errors;
  for (int64_t i = 0; i < width; i++) {
    const double term = load_element(terms, i, type), before = values[i], after = before + term;
    const double taken = after - before;
    values[i] = after;
    if (type == CUMATRIX_DOUBLE) /* Knuth's TwoSum */
      errors[i] += (before - (after - taken)) + (term - taken);
  }
}

INLINE_FN void add_scaled(void *target, int64_t i, CuType type, double alpha, double sum) {
  store_element(target, i, type, load_element(target, i, type) + alpha * sum);
}

/* After an infinity, the error is NaN. Subtracting an error of 0 keeps the sign of a sum of 0. */
INLINE_FN void add_sums(void *restrict target, Sums sums, CuType type, int64_t width,
                        double alpha) {
  for (int64_t i = 0; i < width; i++) {
    const double excess = type == CUMATRIX_DOUBLE ? 0 - sums.values[sums.errors + i] : 0;
    add_scaled(target, i, type, alpha, sums.values[i] - (isnan(excess) ? 0 : excess));
  }
}

INLINE_FN const void *item_at(const Scatter *job, CuType type, int64_t item, int64_t col) {
  return (const char *)job->src + (item * job->src_step + col) * element_bytes(type);
}

INLINE_FN void *target_at(const Scatter *job, CuType type, int64_t target, int64_t col) {
  return (char *)job->dst + (target * job->dst_step + col) * element_bytes(type);
}

/* Calls the function with a constant type of the right size, and a constant width if it is 1. */
#define WITH_TYPE_AND_WIDTH(function, job, ...)                                                    \
  (element_bytes((job).type) == 4                                                                  \
       ? (job).width == 1 ? function(&(job), CUMATRIX_FLOAT, 1, __VA_ARGS__)                       \
                          : function(&(job), CUMATRIX_FLOAT, (job).width, __VA_ARGS__)             \
   : (job).width == 1 ? function(&(job), CUMATRIX_DOUBLE, 1, __VA_ARGS__)                          \
                      : function(&(job), CUMATRIX_DOUBLE, (job).width, __VA_ARGS__))

typedef struct Work {
  Scatter job;
  Sums sums;
  bool *is_used; /* of each target */
  SortedItems sorted;
} Work;

/* Lists those of a batch of targets that have items, with no branch to mispredict. It reads either
   flags or counts. */
INLINE_FN int list_used(const bool *flags, const int64_t *counts, int64_t first, int64_t end,
                        int64_t *targets) {
  int found = 0;
  for (int64_t target = first; target < smaller(first + BATCH, end); target++) {
    targets[found] = target;
    found += flags ? flags[target] : counts[target] != 0;
  }
  return found;
}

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

INLINE_FN void add_in_order(const Scatter *job, CuType type, int64_t width, Sums sums,
                            bool *is_used, int64_t begin, int64_t end) {
  int64_t targets[BATCH];
  clear_sums(sums_from(sums, begin * width), type, (end - begin) * width);
  memset(is_used + begin, 0, (size_t)(end - begin));
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++) {
      const int64_t target = targets[i];
      if (!is_within(target - begin, end - begin))
        continue;
      add_terms(sums_from(sums, target * width), item_at(job, type, first + i, 0), type, width);
      is_used[target] = true;
    }
  for (int64_t first = begin; first < end; first += BATCH)
    for (int i = 0, found = list_used(is_used, NULL, first, end, targets); i < found; i++)
      add_sums(target_at(job, type, targets[i], 0), sums_from(sums, targets[i] * width), type,
               width, job->alpha);
}

static void scatter_to_targets(const void *context, int64_t begin, int64_t end) {
  const Work *work = context;
  const Scatter job = work->job;
  if (job.effect == COPY)
    WITH_TYPE_AND_WIDTH(copy_in_order, job, begin, end);
  else
    WITH_TYPE_AND_WIDTH(add_in_order, job, work->sums, work->is_used, begin, end);
}

static void share_targets(const Work *work) {
  const Scatter *job = &work->job;
  const int64_t threads =
      job->width < WIDE ? 1 : divide_up(job->items * job->width, ELEMENTS_PER_THREAD);
  parallel_for(job->targets, divide_up(job->targets, threads), scatter_to_targets, work);
}

static CuStatus add_with_accumulators(Work *work) {
  const int64_t sums = work->job.targets * work->job.width;
  const int64_t doubles = work->job.type == CUMATRIX_DOUBLE ? 2 * sums : sums;
  TRY(memory_allocate(CUMATRIX_HOST, (size_t)doubles * sizeof(double) + (size_t)work->job.targets,
                      (void **)&work->sums.values));
  work->sums.errors = doubles - sums;
  work->is_used = (bool *)(work->sums.values + doubles);
  share_targets(work);
  memory_release(CUMATRIX_HOST, work->sums.values);
  return CUMATRIX_OK;
}

/* The first entry from `at` on, if any, that starts a run. */
INLINE_FN int64_t next_run(const Scatter *job, SortedItems sorted, int64_t at) {
  while (at > 0 && at < sorted.count &&
         target_in(job, sorted.entries[at]) == target_in(job, sorted.entries[at - 1]))
    at++;
  return at;
}

INLINE_FN void prefetch_ahead(const Scatter *job, CuType type, SortedItems sorted, int64_t at,
                              int64_t col) {
  const Entry ahead = sorted.entries[smaller(at + LOOK_AHEAD, sorted.count - 1)];
  __builtin_prefetch(item_at(job, type, item_in(job, ahead), col));
  __builtin_prefetch(target_at(job, type, target_in(job, ahead), col));
}

INLINE_FN void add_runs(const Scatter *job, CuType type, int64_t width, SortedItems sorted,
                        int64_t begin, int64_t end) {
  for (; begin < smaller(end, sorted.lone); begin++) {
    void *restrict target = target_at(job, type, target_in(job, sorted.entries[begin]), 0);
    const void *restrict item = item_at(job, type, item_in(job, sorted.entries[begin]), 0);
    for (int64_t i = 0; i < width; i++)
      add_scaled(target, i, type, job->alpha, load_element(item, i, type));
  }
  double room[2 * STRIP];
  const Sums sums = {room, STRIP};
  for (int64_t run = next_run(job, sorted, begin), run_end; run < end; run = run_end) {
    run_end = next_run(job, sorted, run + 1);
    for (int64_t col = 0; col < width; col += STRIP) {
      const int64_t strip = smaller(STRIP, width - col);
      clear_sums(sums, type, strip);
      for (int64_t i = run; i < run_end; i++) {
        prefetch_ahead(job, type, sorted, i, col);
        add_terms(sums, item_at(job, type, item_in(job, sorted.entries[i]), col), type, strip);
      }
      add_sums(target_at(job, type, target_in(job, sorted.entries[run]), col), sums, type, strip,
               job->alpha);
    }
  }
}

/* Takes the runs that start from entry `begin` to `end` - 1. */
static void scatter_runs(const void *context, int64_t begin, int64_t end) {
  const Scatter job = ((const Work *)context)->job;
  const SortedItems sorted = ((const Work *)context)->sorted;
  if (job.effect == ADD) {
    WITH_TYPE_AND_WIDTH(add_runs, job, sorted, begin, end);
    return;
  }
  for (int64_t run = next_run(&job, sorted, begin), run_end; run < end; run = run_end) {
    run_end = run < sorted.lone ? run + 1 : next_run(&job, sorted, run + 1);
    add_count(job.dst, target_in(&job, sorted.entries[run]) * job.dst_step, job.type,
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

static CuStatus count_with_counters(const Scatter *job) {
  const size_t bytes = (size_t)(1 + job->targets) * sizeof(int64_t);
  int64_t *counts, targets[BATCH]; /* the first count is of the items that have no target */
  TRY(memory_allocate(CUMATRIX_HOST, bytes, (void **)&counts));
  memset(counts, 0, bytes);
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++)
      counts[1 + targets[i]]++;
  for (int64_t first = 0; first < job->targets; first += BATCH)
    for (int i = 0, found = list_used(NULL, counts + 1, first, job->targets, targets); i < found;
         i++)
      add_count(job->dst, targets[i] * job->dst_step, job->type, counts[1 + targets[i]]);
  memory_release(CUMATRIX_HOST, counts);
  return CUMATRIX_OK;
}

static void count_in_place(const Scatter *job) {
  int64_t targets[BATCH];
  uint64_t *const dst = job->dst;
  const int64_t step = job->dst_step;
  for (int64_t first = 0; first < job->items; first += BATCH)
    for (int i = 0, found = find_targets(job, first, targets); i < found; i++)
      if (targets[i] >= 0)
        dst[targets[i] * step]++;
}

CuStatus scatter_on_host(const Scatter *job, IndexCheck check) {
  (void)check;
  Work work = {.job = *job};
  if (job->effect == COPY) {
    share_targets(&work);
    return CUMATRIX_OK;
  }
  if (can_count_in_place(job)) {
    count_in_place(job);
    return CUMATRIX_OK;
  }
  if (!has_few_targets(job) || (job->width > 2 && job->targets * job->width > CACHED_ELEMENTS))
    return scatter_sorted(&work);
  return job->effect == COUNT ? count_with_counters(job) : add_with_accumulators(&work);
}
