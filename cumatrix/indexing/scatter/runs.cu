/* Adds by index on the GPU, with no floating-point atomics. Once the items are sorted, each
   target's form a run. Threads take equal chunks of the entries, whatever the runs' lengths, and
   one column each. */
#include "cumatrix/indexing/scatter/gpu.cuh"

namespace {

/* Narrow rows make few threads, whose loads do not coalesce. Small blocks spread those over all of
   the multiprocessors. */
constexpr int THREADS = 64, BATCH = 8, CHUNK = 64;

/* A thread's chunk of entries, of which the last may have fewer, and any later none. */
struct Chunk {
  int64_t number, col, first, count;

  __device__ Chunk(const Scatter &job, int64_t entries)
      : number(thread_in_grid() / job.width), col(thread_in_grid() - number * job.width),
        first(number * CHUNK), count(smaller(CHUNK, entries - first)) {}
};

/* A batch of entries, and the one after. Any that would lie beyond `last` repeat that one. */
struct Batch {
  Entry entry[BATCH + 1];

  __device__ Batch(const Entry *entries, int last) {
#pragma unroll
    for (int i = 0; i <= BATCH; i++)
      entry[i] = entries[min(i, last)];
  }

  __device__ bool run_ends(const Scatter &job, int i) const {
    return target_in(&job, entry[i] ^ entry[i + 1]) != 0;
  }
};

template <class T> __device__ T *element_of(const Scatter &job, int64_t target, int64_t col) {
  return (T *)job.dst + target * job.dst_step + col;
}

/* A chunk's first and last runs may go on in other chunks. So their partial sums become two items
   of a shorter scatter, one level up, until a level is one chunk. */
struct Level {
  int number;
  const Entry *entries;
  const void *terms;
  int64_t term_step;
  Entry *entries_above; /* NULL at the top */
  double *terms_above;
};

__host__ __device__ int64_t count_above(int64_t count) {
  return 2 * divide_up(count, CHUNK);
}

template <class T, class Term>
__global__ void __launch_bounds__(THREADS, sizeof(Term) == 4 ? 16 : 12)
    add_runs(const __grid_constant__ Scatter job, Level level, const int64_t *sorted_count) {
  int64_t count = *sorted_count;
  for (int i = 0; i < level.number; i++)
    count = count_above(count);
  const Chunk chunk(job, count);
  if (chunk.count <= 0)
    return;
  const Entry *entries = level.entries + chunk.first;
  const int last = (int)chunk.count - 1;
  const int64_t targets[2] = {target_in(&job, entries[0]), target_in(&job, entries[last])};
  double first_sum = EMPTY_SUM, sum = EMPTY_SUM;
  for (int at = 0; at <= last; at += BATCH) {
    const Batch batch(entries + at, last - at);
    Term terms[BATCH];
    T old[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      terms[i] =
          ((const Term *)level.terms)[item_in(&job, batch.entry[i]) * level.term_step + chunk.col];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      const int64_t target = target_in(&job, batch.entry[i]);
      if (batch.run_ends(job, i) && target != targets[0])
        old[i] = *element_of<T>(job, target, chunk.col);
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
      if (at + i <= last)
        sum += terms[i];
      if (!batch.run_ends(job, i))
        continue;
      if (const int64_t target = target_in(&job, batch.entry[i]); target != targets[0])
        *element_of<T>(job, target, chunk.col) = with_sum(job, old[i], sum);
      else
        first_sum = sum;
      sum = EMPTY_SUM;
    }
  }
  const double sums[2] = {first_sum, sum}; /* in a chunk of one run, the first is empty */
#pragma unroll
  for (int i = 0; i < 2; i++) {
    const int64_t item = 2 * chunk.number + i;
    if (level.entries_above) {
      level.terms_above[item * job.width + chunk.col] = sums[i];
      if (chunk.col == 0)
        level.entries_above[item] = entry_of(&job, targets[i], item);
    } else if (i == 1 || targets[0] != targets[1]) {
      T *place = element_of<T>(job, targets[i], chunk.col);
      *place = with_sum(job, *place, sums[i]);
    }
  }
}

unsigned blocks_for(const Scatter *job, int64_t entries) {
  return (unsigned)divide_up(divide_up(entries, CHUNK) * job->width, THREADS);
}

size_t level_bytes(const Scatter *job) {
  int64_t items = 0;
  for (int64_t count = job->items; count > CHUNK;)
    items += count = count_above(count);
  return items * (sizeof(Entry) + job->width * sizeof(double));
}

void queue_sums(const Scatter *job, SortedEntries sorted, Entry *scratch) {
  Level level = {0, sorted.entries, job->src, job->src_step, nullptr, nullptr};
  for (int64_t count = job->items;; count = count_above(count)) {
    if (count > CHUNK) {
      level.entries_above = scratch;
      level.terms_above = (double *)(scratch + count_above(count));
      scratch += count_above(count) * (1 + job->width);
    }
    auto kernel = job->type == CUMATRIX_DOUBLE ? add_runs<double, double>
                  : level.number == 0          ? add_runs<float, float>
                                               : add_runs<float, double>;
    kernel<<<blocks_for(job, count), THREADS, 0, gpu_stream()>>>(*job, level, sorted.count);
    if (count <= CHUNK)
      return;
    level = {level.number + 1, level.entries_above, level.terms_above, job->width, nullptr,
             nullptr};
  }
}

} // namespace

CuStatus scatter_on_gpu(const Scatter *job, IndexCheck check) {
  if (is_short_list(job) && !can_count_in_place(job))
    return scatter_short_list(job, check);
  if (job->effect != ADD)
    return scatter_through_table(job, check);
  char *scratch;
  TRY(gpu_allocate(level_bytes(job) + sort_bytes(job), (void **)&scratch));
  const SortedEntries sorted = queue_sort(job, check, scratch + level_bytes(job));
  queue_sums(job, sorted, (Entry *)scratch);
  const CuStatus status = gpu_launched();
  gpu_release(scratch);
  return status;
}
