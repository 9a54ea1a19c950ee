#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/reduce/pinned_buffer.h"

namespace {

constexpr int MOST_BLOCKS = 256, THREADS = 512, LOADS = 4;
static_assert(MOST_BLOCKS * sizeof(double) <= sizeof(PinnedBuffer::values));

/* It either adds to `bad_count`, or sets both kinds of flags. */
__global__ void __launch_bounds__(THREADS)
    check_kernel(Indexes x, unsigned long long *bad_count, int32_t *flags, double *host_flags) {
  unsigned long long found = 0;
  for (int64_t at = thread_in_grid(); at < x.count; at += LOADS * threads_in_grid()) {
    IndexPair pairs[LOADS];
#pragma unroll
    for (int i = 0; i < LOADS; i++)
      pairs[i] = pair_at(&x, smaller(at + i * threads_in_grid(), x.count - 1));
#pragma unroll
    for (int i = 0; i < LOADS; i++)
      found += at + i * threads_in_grid() < x.count && is_bad_pair(&x, pairs[i]);
  }
  if (bad_count && found)
    atomicAdd(bad_count, found);
  const bool any = __syncthreads_or(found != 0);
  if (flags && threadIdx.x == 0)
    host_flags[blockIdx.x] = flags[blockIdx.x] = any;
}

int blocks_for(const Indexes *indexes) {
  return (int)smaller(divide_up(indexes->count, THREADS * LOADS), MOST_BLOCKS);
}

CuStatus check_and_run(const Indexes *indexes, IndexedTask *task, const void *context,
                       IndexCheck check, PinnedBuffer *verdicts, bool *refused) {
  pinned_buffer_mark_pending(verdicts, check.flag_count);
  check_kernel<<<check.flag_count, THREADS, 0, gpu_stream()>>>(*indexes, nullptr, check.flags,
                                                               verdicts->values);
  TRY(gpu_launched());
  const CuStatus status = task(context, indexes, check);
  TRY(pinned_buffer_wait(verdicts, check.flag_count)); /* even if it failed, to free the buffer */
  for (int i = 0; i < check.flag_count; i++)
    *refused |= verdicts->values[i] != 0;
  return status;
}

} // namespace

CuStatus run_checked_on_gpu(const Indexes *indexes, IndexedTask *task, const void *context,
                            bool *refused) {
  PinnedBuffer *verdicts;
  TRY(pinned_buffer_acquire(&verdicts));
  IndexCheck check = {nullptr, blocks_for(indexes), nullptr};
  CuStatus status = gpu_allocate(MOST_BLOCKS * sizeof *check.flags, (void **)&check.flags);
  if (status == CUMATRIX_OK) {
    status = check_and_run(indexes, task, context, check, verdicts, refused);
    gpu_release(check.flags);
  }
  pinned_buffer_release(verdicts);
  return status;
}

CuStatus count_bad_on_gpu(const Indexes *indexes, int64_t *bad_count) {
  check_kernel<<<blocks_for(indexes), THREADS, 0, gpu_stream()>>>(
      *indexes, (unsigned long long *)bad_count, nullptr, nullptr);
  return gpu_launched();
}
