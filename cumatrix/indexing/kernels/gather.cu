/* Picks rows or columns by index, on the GPU. A gather of columns is bound by the rate of scattered
   reads from L2, and sorting the indexes first is slower. A small gather is bound by the wait for
   the check of its indexes, whose result must reach the host. */
#include "cumatrix/indexing/gather.h"
#include "cumatrix/indexing/indexes/check.cuh"
#include "cumatrix/kernels/grid.cuh"

namespace {

struct GatherWalks {
  Walk out, src, indexes;
  int64_t index_step;
  uint32_t limit;
};

/* 0 for an index of -1. For a bad one, NaN in a real type, and -1 in an integer. */
__device__ Real stand_in(int32_t index) {
  return real_from_bits(index == -1 ? 0 : ~(Word)0);
}

template <bool adds>
__global__ void __launch_bounds__(BLOCK_THREADS)
    gather_kernel(IndexCheck check, Grid grid, GatherWalks walks, Real alpha) {
  ThreadStart at(grid);
  Cursor indexes(walks.indexes, at.row, at.col), src(walks.src, at.row, at.col);
  Cursor out(walks.out, at.row, at.col), old_values = out;
  int32_t index[STEPS];
  Real taken[STEPS], old[STEPS];
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    const int32_t *element = (const int32_t *)indexes.next_straight(walks.indexes);
    index[i] = at.has(i) ? *element : -1;
  }
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    const Real *first = (const Real *)src.next_straight(walks.src);
    const Real *old_value = (const Real *)old_values.next_straight(walks.out);
    taken[i] =
        (uint32_t)index[i] < walks.limit ? first[index[i] * walks.index_step] : stand_in(index[i]);
    old[i] = adds && index[i] != -1 ? *old_value : 0;
  }
  if (!passes(check))
    return;
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    Real *element = (Real *)out.next_straight(walks.out);
    if (adds ? index[i] != -1 : at.has(i))
      *element = adds ? mul_add(alpha, taken[i], old[i]) : taken[i];
  }
}

constexpr int STAGING_THREADS = 512, LEAST_STAGED_BYTES = 16 << 10, MOST_STAGED_BYTES = 64 << 10;

/* A block stages one row of src in shared memory, which serves a warp's scattered reads several at
   a time, where the cache would take them one by one. */
template <bool adds>
__global__ void __launch_bounds__(STAGING_THREADS) staging_kernel(IndexCheck check, GatherJob job) {
  extern __shared__ Real staged[];
  const Real *src = (const Real *)job.src.data + blockIdx.x * job.src.row_step;
  const int32_t *__restrict__ indexes = (const int32_t *)job.indexes.data;
  Real *__restrict__ out = (Real *)job.out.data + blockIdx.x * job.out.row_step;
#pragma unroll 4
  for (int c = threadIdx.x; c < (int)job.list.limit; c += STAGING_THREADS)
    staged[c] = src[c];
  if (!passes(check))
    return;
#pragma unroll 4
  for (int64_t c = threadIdx.x; c < job.out.cols; c += STAGING_THREADS) {
    int32_t index = __ldg(indexes + c * job.indexes.col_step);
    Real old = adds ? out[c] : 0;
    Real taken = (uint32_t)index < (uint32_t)job.list.limit ? staged[index] : stand_in(index);
    out[c] = index == -1 ? old : adds ? mul_add((Real)job.alpha, taken, old) : taken;
  }
}

bool suits_staging(const GatherJob *job) {
  int64_t bytes = job->list.limit * (int64_t)sizeof(Real);
  return bytes >= LEAST_STAGED_BYTES && bytes <= MOST_STAGED_BYTES &&
         job->list.limit <= 4 * job->out.cols && job->out.rows >= gpu_multiprocessors() &&
         job->out.rows <= INT32_MAX;
}

CuStatus gather_on_gpu(const GatherJob *job, IndexCheck check) {
  bool picks_columns = job->indexes.col_step != 0;
  if (picks_columns && suits_staging(job)) {
    auto kernel = job->adds ? staging_kernel<true> : staging_kernel<false>;
    TRY(gpu_check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       MOST_STAGED_BYTES),
                  "reserve shared memory"));
    kernel<<<(unsigned)job->out.rows, STAGING_THREADS, job->list.limit * sizeof(Real),
             gpu_stream()>>>(check, *job);
    return gpu_launched();
  }
  /* Scattered reads stay in the cache best if they are from one row at a time. */
  Grid grid = plan_grid(job->out.rows, job->out.cols, !picks_columns);
  GatherWalks walks = {plan_walk(job->out, grid), plan_walk(job->src, grid),
                       plan_walk(job->indexes, grid), job->index_step,
                       (uint32_t)smaller(job->list.limit, 1LL << 31)};
  auto kernel = job->adds ? gather_kernel<true> : gather_kernel<false>;
  kernel<<<grid.blocks, grid.threads, 0, gpu_stream()>>>(check, grid, walks, (Real)job->alpha);
  return gpu_launched();
}

} // namespace

const GatherKernels UNIT_TABLE(gather_kernels) = {gather_on_gpu};
