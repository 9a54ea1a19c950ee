/* Sorts a scatter's items by target: a stable radix sort, least significant digit first. Each block
   has a share of the entries. In a pass, it counts its digits, and then moves its entries to the
   places that follow from every block's counts. The first pass also drops the items with no target.
 */
#include "cumatrix/indexing/scatter/gpu.cuh"

namespace {

constexpr int THREADS = 1024, WARP = 32, WARPS = THREADS / WARP, ITEMS = 8, TILE = THREADS * ITEMS;
constexpr int DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, GROUPS = THREADS / DIGITS;
constexpr unsigned WHOLE_WARP = ~0U;
constexpr Entry NO_ENTRY = ~Entry{0};

struct Sort {
  Scatter job;
  IndexCheck check;
  Entry *buffers; /* two; pass p reads buffer p % 2 */
  int64_t *kept;
  uint32_t *counts; /* of each digit in each block */
  int64_t share;
  int first_shift;
};

/* A block's view of one pass. */
struct Pass {
  Entry *from, *to;
  int64_t begin, end;
  int shift;

  __device__ Pass(const Sort &sort, int number)
      : from(sort.buffers + number % 2 * sort.job.items),
        to(sort.buffers + (number + 1) % 2 * sort.job.items), begin(blockIdx.x * sort.share),
        end(smaller(begin + sort.share, number ? *sort.kept : sort.job.items)),
        shift(sort.first_shift + number * DIGIT_BITS) {}

  __device__ int digit(Entry entry) const {
    return (int)(entry >> shift) & (DIGITS - 1);
  }
};

/* The first pass makes the entries as it counts them. */
__device__ void count_digits(const Sort &sort, int number) {
  __shared__ uint32_t counts[DIGITS];
  const Pass pass(sort, number);
  if (threadIdx.x < DIGITS)
    counts[threadIdx.x] = 0;
  const bool allowed = passes(sort.check);
  for (int64_t i = pass.begin + threadIdx.x; i < pass.end; i += THREADS) {
    Entry entry;
    if (number == 0) {
      const int64_t target = allowed ? checked_target(sort.job, i, sort.check.bad_count) : -1;
      pass.from[i] = entry = target < 0 ? NO_ENTRY : entry_of(&sort.job, target, i);
    } else {
      entry = pass.from[i];
    }
    if (entry != NO_ENTRY)
      atomicAdd(&counts[pass.digit(entry)], 1);
  }
  __syncthreads();
  if (threadIdx.x < DIGITS)
    sort.counts[blockIdx.x * DIGITS + threadIdx.x] = counts[threadIdx.x];
}

/* Tells thread d where the block's first entry of digit d goes. */
__device__ int64_t first_place(const Sort &sort, int number) {
  __shared__ int64_t totals[GROUPS][DIGITS], earlier[GROUPS][DIGITS], warp_totals[DIGITS / WARP];
  const int digit = threadIdx.x % DIGITS, group = threadIdx.x / DIGITS, lane = threadIdx.x % WARP;
  int64_t total = 0, place = 0;
#pragma unroll 8
  for (unsigned block = group; block < gridDim.x; block += GROUPS) {
    const uint32_t count = sort.counts[block * DIGITS + digit];
    total += count;
    place += block < blockIdx.x ? count : 0;
  }
  totals[group][digit] = total;
  earlier[group][digit] = place;
  __syncthreads();
  total = place = 0;
  for (int g = 0; g < GROUPS; g++) {
    total += totals[g][digit];
    place += earlier[g][digit];
  }
  int64_t through_digit = total;
  for (int distance = 1; distance < WARP; distance *= 2) {
    const int64_t below = __shfl_up_sync(WHOLE_WARP, through_digit, distance);
    through_digit += lane >= distance ? below : 0;
  }
  if (group == 0 && lane == WARP - 1)
    warp_totals[digit / WARP] = through_digit;
  __syncthreads();
  for (int warp = 0; warp < digit / WARP; warp++)
    through_digit += warp_totals[warp];
  if (number == 0 && blockIdx.x == 0 && threadIdx.x == DIGITS - 1)
    *sort.kept = through_digit;
  return place + through_digit - total;
}

/* How many of the warp's earlier entries have this one's digit. `seen` is the warp's tally. */
__device__ int rank_in_warp(int digit, bool exists, uint16_t *seen) {
  unsigned alike = __ballot_sync(WHOLE_WARP, exists);
#pragma unroll
  for (int bit = 0; bit < DIGIT_BITS; bit++) {
    const unsigned set = __ballot_sync(WHOLE_WARP, digit >> bit & 1);
    alike &= digit >> bit & 1 ? set : ~set;
  }
  const int before = seen[digit], lower_lanes = __popc(alike & ((1U << threadIdx.x % WARP) - 1));
  __syncwarp();
  if (exists && lower_lanes == 0)
    seen[digit] = (uint16_t)(before + __popc(alike));
  __syncwarp();
  return before + lower_lanes;
}

/* In each tile, a warp takes consecutive entries. */
__device__ void move_entries(const Sort &sort, int number) {
  __shared__ uint16_t seen[WARPS][DIGITS];
  __shared__ int64_t places[DIGITS];
  const Pass pass(sort, number);
  const int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
  int64_t place = first_place(sort, number);
  for (int64_t tile = pass.begin; tile < pass.end; tile += TILE) {
    const int64_t first = tile + warp * WARP * ITEMS;
    Entry entries[ITEMS];
    int ranks[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      entries[i] =
          first + i * WARP + lane < pass.end ? pass.from[first + i * WARP + lane] : NO_ENTRY;
    for (int digit = lane; digit < DIGITS; digit += WARP)
      seen[warp][digit] = 0;
    __syncwarp();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      if (first < pass.end)
        ranks[i] = rank_in_warp(pass.digit(entries[i]), entries[i] != NO_ENTRY, seen[warp]);
    __syncthreads();
    if (threadIdx.x < DIGITS) { /* each tally becomes that of all earlier warps */
      int sum = 0;
#pragma unroll 8
      for (int w = 0; w < WARPS; w++) {
        const int count = seen[w][threadIdx.x];
        seen[w][threadIdx.x] = (uint16_t)sum;
        sum += count;
      }
      places[threadIdx.x] = place;
      place += sum;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
      if (const int digit = pass.digit(entries[i]); entries[i] != NO_ENTRY)
        pass.to[places[digit] + seen[warp][digit] + ranks[i]] = entries[i];
    __syncwarp();
  }
}

/* Step 2p counts in pass p, and step 2p + 1 moves. Each step waits for all blocks to finish the
   last, so only a single block can take several in one launch. */
__global__ void __launch_bounds__(THREADS)
    sort_steps(const __grid_constant__ Sort sort, int begin, int end) {
  for (int step = begin; step < end; step++) {
    step % 2 ? move_entries(sort, step / 2) : count_digits(sort, step / 2);
    __syncthreads();
  }
}

} // namespace

size_t sort_bytes(const Scatter *job) {
  return (2 * job->items + 1) * sizeof(Entry) + gpu_multiprocessors() * DIGITS * sizeof(uint32_t);
}

SortedEntries queue_sort(const Scatter *job, IndexCheck check, void *scratch) {
  Entry *buffers = (Entry *)scratch;
  int64_t *kept = (int64_t *)(buffers + 2 * job->items);
  const int64_t share =
      job->items <= TILE ? TILE : round_up(divide_up(job->items, gpu_multiprocessors()), THREADS);
  const unsigned blocks = (unsigned)divide_up(job->items, share);
  /* Entries that are in order take one pass, on digits that are all 0. */
  const int sorted_bits = is_in_order(job) ? 0 : job->target_bits;
  const int pass_count = (int)larger(divide_up(sorted_bits, DIGIT_BITS), 1);
  const Sort sort = {*job,
                     check,
                     buffers,
                     kept,
                     (uint32_t *)(kept + 1),
                     share,
                     job->item_bits + job->target_bits - sorted_bits};
  const int steps_a_launch = blocks == 1 ? 2 * pass_count : 1;
  for (int step = 0; step < 2 * pass_count; step += steps_a_launch)
    sort_steps<<<blocks, THREADS, 0, gpu_stream()>>>(sort, step, step + steps_a_launch);
  return {buffers + pass_count % 2 * job->items, kept};
}
