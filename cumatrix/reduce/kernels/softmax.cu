/* Softmax and its logarithms on the GPU. A row that fits in a block's registers is read once. A
   longer one takes two launches: one sums its parts, and the next reads them again to normalise. */
#include "cumatrix/reduce/kernels/row_group.cuh"
#include "cumatrix/reduce/kernels/softmax.h"

namespace {

constexpr int MOST_PARTS = 1024; /* of a row */

template <typename F> LANE_FN Scalar warp_reduce(Scalar x, int lanes, F combine) {
#pragma unroll
  for (int distance = 1; distance < WARP; distance *= 2) {
    if (distance >= lanes)
      break;
    x = combine(x, __shfl_xor_sync(WHOLE_WARP, x, distance));
  }
  return x;
}

/* Every thread of the group gets the result. */
template <typename F> LANE_FN Scalar group_reduce(Scalar x, int size, F combine) {
  __shared__ Scalar of_warp[WARP];
  x = warp_reduce(x, size, combine);
  if (size <= WARP)
    return x;
  int warps = size / WARP, warp = threadIdx.x / WARP;
  if (threadIdx.x % WARP == 0)
    of_warp[warp] = x;
  __syncthreads();
  x = of_warp[(warp & -warps) + (threadIdx.x & (warps - 1))];
  __syncthreads();
  return warp_reduce(x, warps, combine);
}

/* Gives `number` if x is NaN. Only float has fmax in one instruction. */
LANE_FN Scalar larger_number(Scalar x, Scalar number) {
  return BY_PRECISION(fmaxf, maximum)(x, number);
}

LANE_FN Scalar group_max(Scalar x, int size) {
  return group_reduce(x, size, [](Scalar a, Scalar b) { return larger_number(a, b); });
}

template <RowOperation OPERATION> LANE_FN ExpSum group_sum(ExpSum sum, int size) {
  auto add = [](Scalar a, Scalar b) { return a + b; };
  return {group_reduce(sum.all, size, add),
          OPERATION == SOFTMAX ? 0 : group_reduce(sum.below_one, size, add)};
}

template <int N> LANE_FN Scalar shift_of(const Scalar (&items)[N]) {
  Scalar largest = LEAST_SHIFT;
#pragma unroll
  for (int i = 0; i < N; i++)
    largest = larger_number(items[i], largest);
  return shift_for(largest);
}

/* For SOFTMAX, the exponentials replace the items. */
template <RowOperation OPERATION, int N>
LANE_FN ExpSum sum_exponentials(Scalar (&items)[N], Scalar shift) {
  ExpSum sum = {0, 0};
#pragma unroll
  for (int i = 0; i < N; i++) {
    Scalar term = shifted_exp(items[i], shift);
    items[i] = OPERATION == SOFTMAX ? term : items[i];
    add_term(OPERATION, &sum, term);
  }
  return sum;
}

/* Writes the results for the tile at `col`, whose items sum_exponentials has been over. */
template <RowOperation OPERATION, int N>
LANE_FN void write_tile(const RowJob &job, const RowGroup &group, Scalar (&items)[N], int64_t col,
                        Scalar shift, ExpSum sum) {
  Scalar norm = normaliser(OPERATION, sum);
  if (OPERATION != LOG_SUM_EXP) {
#pragma unroll
    for (int i = 0; i < N; i++)
      items[i] = normalised(OPERATION, items[i], shift, norm);
    group.store(items, col);
  } else if (group.rank == 0 && group.row < job.src.rows) {
    write_result(&job.totals, group.row, double{shift} + norm);
  }
}

/* With LONG_ITEMS the group is the block, whose constant size saves registers. */
template <RowOperation OPERATION, int N, int BLOCK_BITS = THREAD_BITS>
__global__ void __launch_bounds__(1 << BLOCK_BITS, 1024 >> BLOCK_BITS)
    softmax_in_registers(RowJob job, int group_bits) {
  const RowGroup group =
      RowGroup::of_grid(job, N == LONG_ITEMS ? BLOCK_BITS : group_bits, BLOCK_BITS);
  Scalar items[N];
  group.load(items, 0, -INFINITY);
  Scalar shift = group_max(shift_of(items), group.size);
  ExpSum sum = group_sum<OPERATION>(sum_exponentials<OPERATION>(items, shift), group.size);
  write_tile<OPERATION>(job, group, items, 0, shift, sum);
}

/* The online softmax of Milakov and Gimelshein (2018). */
struct PartialSum {
  ExpSum sum = {0, 0};
  Scalar shift = LEAST_SHIFT;

  __device__ void merge(PartialSum other) {
    Scalar largest = larger_number(shift, other.shift);
    ExpSum a = reshifted(sum, shift, largest), b = reshifted(other.sum, other.shift, largest);
    *this = {{a.all + b.all, a.below_one + b.below_one}, largest};
  }

  template <RowOperation OPERATION> __device__ PartialSum over_block() const {
    Scalar largest = group_max(shift, THREADS);
    return {group_sum<OPERATION>(reshifted(sum, shift, largest), THREADS), largest};
  }
};

/* Block (r, p) sums part p of row r, which is every gridDim.y-th tile. */
template <RowOperation OPERATION>
__global__ void __launch_bounds__(THREADS, 4) sum_parts(RowJob job, PartialSum *partials) {
  const RowGroup group(job, THREAD_BITS, blockIdx.x);
  PartialSum own;
#pragma unroll 1
  for (int64_t col = blockIdx.y * TILE; col < group.cols; col += gridDim.y * TILE) {
    Scalar items[LONG_ITEMS];
    group.load(items, col, -INFINITY);
    Scalar shift = shift_of(items);
    own.merge({sum_exponentials<OPERATION>(items, shift), shift});
  }
  own = own.over_block<OPERATION>();
  if (group.rank == 0)
    partials[group.row * gridDim.y + blockIdx.y] = own;
}

/* The parts go in reverse, since those that were summed last are still in the cache. */
template <RowOperation OPERATION>
__global__ void __launch_bounds__(THREADS, 4)
    normalise_parts(RowJob job, const PartialSum *partials, int parts) {
  const RowGroup group(job, THREAD_BITS, blockIdx.x);
  PartialSum row;
#pragma unroll 1
  for (int part = group.rank; part < parts; part += THREADS)
    row.merge(partials[group.row * parts + part]);
  row = row.over_block<OPERATION>();
  int64_t end = OPERATION == LOG_SUM_EXP ? 1 : group.cols;
#pragma unroll 1
  for (int64_t col = (gridDim.y - 1 - blockIdx.y) * TILE; col < end; col += gridDim.y * TILE) {
    Scalar items[LONG_ITEMS];
    group.load(items, col, 0);
    sum_exponentials<OPERATION>(items, row.shift);
    write_tile<OPERATION>(job, group, items, col, row.shift, row.sum);
  }
}

template <RowOperation OPERATION> CuStatus run_long_rows(const RowJob *job) {
  int parts = smaller(divide_up(job->src.cols, TILE), MOST_PARTS);
  void *memory;
  TRY(gpu_allocate(job->src.rows * parts * sizeof(PartialSum), &memory));
  auto *partials = static_cast<PartialSum *>(memory);
  dim3 grid(job->src.rows, parts);
  sum_parts<OPERATION><<<grid, THREADS, 0, gpu_stream()>>>(*job, partials);
  CuStatus status = gpu_launched();
  if (status == CUMATRIX_OK) {
    grid.y = OPERATION == LOG_SUM_EXP ? 1 : parts;
    normalise_parts<OPERATION><<<grid, THREADS, 0, gpu_stream()>>>(*job, partials, parts);
    status = gpu_launched();
  }
  gpu_release(memory);
  return status;
}

template <RowOperation OPERATION, int N, int BLOCK_BITS = THREAD_BITS>
CuStatus run_in_registers(const RowJob *job, int group_bits = BLOCK_BITS) {
  int64_t blocks = divide_up(job->src.rows, 1 << (BLOCK_BITS - group_bits));
  softmax_in_registers<OPERATION, N, BLOCK_BITS>
      <<<blocks, 1 << BLOCK_BITS, 0, gpu_stream()>>>(*job, group_bits);
  return gpu_launched();
}

template <RowOperation OPERATION> CuStatus run_operation(const RowJob *job) {
  if (job->src.cols > 2 * TILE)
    return run_long_rows<OPERATION>(job);
  if (job->src.cols > TILE)
    return run_in_registers<OPERATION, LONG_ITEMS, THREAD_BITS + 1>(job);
  if (job->src.cols > THREADS * MEDIUM_ITEMS)
    return run_in_registers<OPERATION, LONG_ITEMS>(job);
  bool is_short;
  int group_bits = group_bits_for(job->src, OPERATION == LOG_SUM_EXP ? 32 : 512, &is_short);
  return is_short ? run_in_registers<OPERATION, SHORT_ITEMS>(job, group_bits)
                  : run_in_registers<OPERATION, MEDIUM_ITEMS>(job, group_bits);
}

CuStatus run(const RowJob *job) {
  return job->operation == SOFTMAX       ? run_operation<SOFTMAX>(job)
         : job->operation == LOG_SOFTMAX ? run_operation<LOG_SOFTMAX>(job)
                                         : run_operation<LOG_SUM_EXP>(job);
}

} // namespace

const RowKernels UNIT_TABLE(softmax_kernels) = {run};
