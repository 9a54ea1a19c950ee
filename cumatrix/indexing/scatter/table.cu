/* Copies and counts on the GPU, with integer atomics, whose order cannot matter. A table holds one
   number for each target: its count, or its last item plus 1. A second kernel then writes dst. */
#include "cumatrix/indexing/scatter/gpu.cuh"

namespace {

using Number = unsigned long long;

/* With few targets, each has the row of its own number. Otherwise it is a hash table with linear
   probing, at most half full, whose keys are the targets plus 1. It starts as zeros. */
struct Table {
  Number *numbers, *keys;
  int64_t rows, step;

  __device__ Number *number_of(int64_t target) const {
    if (!keys)
      return numbers + target * step;
    const Number key = target + 1;
    for (int64_t row = __umul64hi(key * 0x9e3779b97f4a7c15, rows);;
         row = row ? row - 1 : rows - 1) {
      Number holder = __ldcg(keys + row);
      if (holder == 0)
        holder = atomicCAS(keys + row, 0, key);
      if (holder == 0 || holder == key)
        return numbers + row;
    }
  }

  __device__ int64_t target_at(int64_t row) const {
    return keys ? keys[row] - 1 : row;
  }
};

constexpr int THREADS = 1024, SLOTS = 4096, ITEMS_A_THREAD = 2;
constexpr uint32_t UNCLAIMED = ~0U;

/* Target t has the tag t / SLOTS. A hash of the tag shifts its slot, so that no stride collides. */
__device__ uint32_t shift_of(uint32_t tag) {
  return tag * (0x9e3779b9U + 0x85ebca6aU * blockIdx.x) >> 20;
}

__device__ void merge(Effect effect, Number *number, Number value) {
  effect == COUNT ? atomicAdd(number, value) : atomicMax(number, value);
}

/* Atomics on one address in global memory take turns, so each block keeps a direct-mapped cache of
   numbers in shared memory. The first target to reach a slot keeps it, and a common target is
   likely to come early. A block has consecutive items, so 32 bits can number them. */
__global__ void __launch_bounds__(THREADS)
    fill_table(const __grid_constant__ Scatter job, IndexCheck check, Table table, int64_t share) {
  __shared__ uint32_t tags[SLOTS], cached[SLOTS];
  const bool all_fit = job.targets <= SLOTS;
  const int64_t first = blockIdx.x * share, base = job.effect == COUNT ? 0 : first;
  for (int slot = threadIdx.x; slot < SLOTS; slot += THREADS) {
    tags[slot] = all_fit ? 0 : UNCLAIMED;
    cached[slot] = 0;
  }
  if (!passes(check))
    return;
  for (int64_t i = first + threadIdx.x; i < smaller(first + share, job.items); i += THREADS) {
    const int64_t target = checked_target(job, i, check.bad_count);
    if (target < 0)
      continue;
    const uint32_t tag = (uint32_t)(target / SLOTS),
                   slot = ((uint32_t)target + shift_of(tag)) % SLOTS;
    const uint32_t holder = all_fit ? tag : atomicCAS(&tags[slot], UNCLAIMED, tag);
    const uint32_t value = job.effect == COUNT ? 1 : (uint32_t)(i - first) + 1;
    if (holder != tag && holder != UNCLAIMED)
      merge(job.effect, table.number_of(target), base + value);
    else if (job.effect == COUNT)
      atomicAdd(&cached[slot], 1);
    else
      atomicMax(&cached[slot], value);
  }
  __syncthreads();
  for (uint32_t slot = threadIdx.x; slot < SLOTS; slot += THREADS)
    if (cached[slot]) {
      const int64_t target = (int64_t)tags[slot] * SLOTS + (slot - shift_of(tags[slot])) % SLOTS;
      merge(job.effect, table.number_of(target), base + cached[slot]);
    }
}

constexpr int WRITING_THREADS = 256, ELEMENTS_A_THREAD = 8;

__global__ void add_counts(const __grid_constant__ Scatter job, Table table) {
  if (const int64_t row = thread_in_grid(); row < table.rows && table.numbers[row])
    add_count(job.dst, table.target_at(row) * job.dst_step, job.type, table.numbers[row]);
}

template <class Bits>
__global__ void copy_last_items(const __grid_constant__ Scatter job, Table table,
                                int64_t threads_a_row) {
  const int64_t row = thread_in_grid() / threads_a_row,
                first = thread_in_grid() - row * threads_a_row;
  if (row >= table.rows || table.numbers[row] == 0)
    return;
  const Bits *from = (const Bits *)job.src + (table.numbers[row] - 1) * job.src_step;
  Bits *to = (Bits *)job.dst + table.target_at(row) * job.dst_step, values[ELEMENTS_A_THREAD];
#pragma unroll
  for (int i = 0; i < ELEMENTS_A_THREAD; i++)
    if (const int64_t col = first + i * threads_a_row; col < job.width)
      values[i] = from[col];
#pragma unroll
  for (int i = 0; i < ELEMENTS_A_THREAD; i++)
    if (const int64_t col = first + i * threads_a_row; col < job.width)
      to[col] = values[i];
}

void queue_fill(const Scatter *job, IndexCheck check, Table table) {
  const int64_t share =
      round_up(divide_up(job->items, 2 * gpu_multiprocessors()), THREADS * ITEMS_A_THREAD);
  fill_table<<<(unsigned)divide_up(job->items, share), THREADS, 0, gpu_stream()>>>(*job, check,
                                                                                   table, share);
}

void queue_writes(const Scatter *job, Table table) {
  /* Even a short row has several threads, so that their reads coalesce. */
  const int64_t threads_a_row =
      larger(divide_up(job->width, ELEMENTS_A_THREAD), smaller(job->width, 4));
  const unsigned blocks = (unsigned)divide_up(table.rows * threads_a_row, WRITING_THREADS);
  auto copy = element_bytes(job->type) == 4 ? copy_last_items<uint32_t> : copy_last_items<uint64_t>;
  if (job->effect == COUNT)
    add_counts<<<blocks, WRITING_THREADS, 0, gpu_stream()>>>(*job, table);
  else
    copy<<<blocks, WRITING_THREADS, 0, gpu_stream()>>>(*job, table, threads_a_row);
}

} // namespace

CuStatus scatter_through_table(const Scatter *job, IndexCheck check) {
  if (can_count_in_place(job)) {
    queue_fill(job, check, {(Number *)job->dst, nullptr, job->targets, job->dst_step});
    return gpu_launched();
  }
  const bool hashes = !has_few_targets(job);
  Table table = {nullptr, nullptr, hashes ? 2 * job->items : job->targets, 1};
  const size_t bytes = (hashes ? 2 : 1) * table.rows * sizeof(Number);
  TRY(gpu_allocate(bytes, (void **)&table.numbers));
  table.keys = hashes ? table.numbers + table.rows : nullptr;
  CuStatus status = gpu_set_bytes(table.numbers, 0, bytes);
  if (status == CUMATRIX_OK) {
    queue_fill(job, check, table);
    queue_writes(job, table);
    status = gpu_launched();
  }
  gpu_release(table.numbers);
  return status;
}
