/* Counts with integer atomics, whose order cannot matter. Atomics on one address in global memory
   take turns, so each block keeps a direct-mapped cache of counters in shared memory. The first
   target to reach a slot keeps it, and a common target is likely to come early. */
#include "cumatrix/indexing/scatter/gpu.cuh"

namespace {

constexpr int THREADS = 1024, SLOTS = 4096, ITEMS_A_THREAD = 4;
constexpr uint32_t UNCLAIMED = ~0U;

using Counter = unsigned long long;

/* Target t has the tag t / SLOTS. A hash of the tag shifts its slot, so that no stride collides. */
__device__ uint32_t shift_of(uint32_t tag) {
  return tag * (0x9e3779b9U + 0x85ebca6aU * blockIdx.x) >> 20;
}

__global__ void __launch_bounds__(THREADS)
    count_items(const __grid_constant__ Scatter job, Counter *counters) {
  __shared__ uint32_t tags[SLOTS], counts[SLOTS];
  const bool all_fit = job.targets <= SLOTS;
  for (int slot = threadIdx.x; slot < SLOTS; slot += THREADS) {
    tags[slot] = all_fit ? 0 : UNCLAIMED;
    counts[slot] = 0;
  }
  __syncthreads();
  for (int64_t i = thread_in_grid(); i < job.items; i += threads_in_grid()) {
    const int64_t target = target_of_item(&job, i);
    if (target < 0)
      continue;
    const uint32_t tag = (uint32_t)(target / SLOTS),
                   slot = ((uint32_t)target + shift_of(tag)) % SLOTS;
    const uint32_t holder = all_fit ? tag : atomicCAS(&tags[slot], UNCLAIMED, tag);
    if (holder == tag || holder == UNCLAIMED)
      atomicAdd(&counts[slot], 1);
    else
      atomicAdd(&counters[target], 1);
  }
  __syncthreads();
  for (uint32_t slot = threadIdx.x; slot < SLOTS; slot += THREADS)
    if (counts[slot])
      atomicAdd(&counters[(int64_t)tags[slot] * SLOTS + (slot - shift_of(tags[slot])) % SLOTS],
                counts[slot]);
}

__global__ void __launch_bounds__(THREADS)
    add_counters(const __grid_constant__ Scatter job, IndexCheck check, const Counter *counters) {
  const int64_t target = thread_in_grid();
  if (passes(check) && target < job.targets && counters[target])
    add_count(job.dst, target * job.dst_step, job.type, (int64_t)counters[target]);
}

} // namespace

CuStatus count_on_gpu(const Scatter *job, IndexCheck check) {
  Counter *counters;
  TRY(gpu_allocate(job->targets * sizeof(Counter), (void **)&counters));
  CuStatus status = gpu_set_bytes(counters, 0, job->targets * sizeof(Counter));
  if (status == CUMATRIX_OK) {
    const int64_t blocks =
        smaller(divide_up(job->items, THREADS * ITEMS_A_THREAD), 2 * gpu_multiprocessors());
    count_items<<<(unsigned)blocks, THREADS, 0, gpu_stream()>>>(*job, counters);
    add_counters<<<(unsigned)divide_up(job->targets, THREADS), THREADS, 0, gpu_stream()>>>(
        *job, check, counters);
    status = gpu_launched();
  }
  gpu_release(counters);
  return status;
}
