/* Resampling on a GPU, in two launches. In the first, a block sums a part. In the second, each draw
   searches for its ancestor, so the work is spread evenly however uneven the weights are. */
#include "base/gpu_runtime.h"
#include "curand/rows/kernels/resample_maths.h"
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

namespace {

constexpr int SUM_THREADS = 256, ITEMS = WEIGHT_TILE / SUM_THREADS, THREADS = MOST_WEIGHT_PARTS;
constexpr int DRAWS = 8; /* that a thread searches for together */
constexpr int BLOCK_DRAWS = THREADS * DRAWS;

template <int BLOCK> using Scan = cub::BlockScan<int64_t, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;
using Store = cub::BlockStore<int64_t, SUM_THREADS, ITEMS, cub::BLOCK_STORE_WARP_TRANSPOSE>;

/* Every thread gets the result. */
template <int BLOCK> LANE_FN double peak_of_block(double own) {
  using Reduce = cub::BlockReduce<double, BLOCK>;
  __shared__ typename Reduce::TempStorage storage;
  __shared__ double peak;
  own = Reduce(storage).Reduce(own, [](double a, double b) { return maximum(a, b); });
  if (threadIdx.x == 0)
    peak = own;
  __syncthreads();
  return peak;
}

/* The thread's run of the tile that starts at `first`. */
LANE_FN void load_weights(const Resampling &job, int64_t first, double (&weights)[ITEMS]) {
  const Operand &w = job.weights;
  first += threadIdx.x * ITEMS;
  WITH_CONSTANT_TYPE(T, w.type, {
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      weights[i] = load_element(w.data, smaller(first + i, w.cols - 1) * w.col_step, T);
  })
  UNROLL
  for (int i = 0; i < ITEMS; i++)
    weights[i] = first + i < w.cols ? weights[i] : no_weight(&job);
}

__global__ void __launch_bounds__(SUM_THREADS, 4)
    sum_parts(const __grid_constant__ Resampling job) {
  __shared__ Scan<SUM_THREADS>::TempStorage for_scan;
  __shared__ Store::TempStorage for_store;
  const int64_t begin = int64_t{blockIdx.x} * job.part_length;
  double weights[ITEMS], peak = no_weight(&job);
  /* Backwards, so that the first tile is still in the registers afterwards. */
#pragma unroll 1
  for (int tile = job.part_length - WEIGHT_TILE; tile >= 0; tile -= WEIGHT_TILE) {
    load_weights(job, begin + tile, weights);
    for (double weight : weights)
      peak = raise_peak(&job, peak, weight);
  }
  peak = peak_of_block<SUM_THREADS>(peak);
  int64_t sum = 0;
#pragma unroll 1
  for (int tile = 0; tile < job.part_length && is_usable_peak(&job, peak); tile += WEIGHT_TILE) {
    if (tile > 0) {
      load_weights(job, begin + tile, weights);
      __syncthreads(); /* before the shared memory is used again */
    }
    int64_t units[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      units[i] = in_units(&job, weights[i], peak, job.unit);
    units[0] += threadIdx.x == 0 ? sum : 0;
    Scan<SUM_THREADS>(for_scan).InclusiveSum(units, units, sum);
    Store(for_store).Store(job.running_sums + begin + tile, units);
  }
  if (threadIdx.x == 0) {
    job.summary->peak[blockIdx.x] = peak;
    job.summary->sum[blockIdx.x] = sum;
  }
}

/* Moves each `at` to the first of the `length` sums from there that is above its point. */
LANE_FN void pass_sums(const int64_t *sums, int length, const int64_t (&point)[DRAWS],
                       int (&at)[DRAWS]) {
  for (; length > 1; length -= length / 2) {
    const int64_t *middle = sums + length / 2 - 1;
    for (int i = 0; i < DRAWS; i++)
      at[i] += middle[at[i]] <= point[i] ? length / 2 : 0;
  }
}

/* Each block works out the parts' masses for itself, which costs less than another launch. */
__global__ void __launch_bounds__(THREADS, 2)
    find_ancestors(const __grid_constant__ Resampling job) {
  __shared__ Scan<THREADS>::TempStorage storage;
  __shared__ PartTable table;
  const int part = threadIdx.x;
  const double own_peak = part < job.parts ? job.summary->peak[part] : no_weight(&job);
  const int64_t sum = part < job.parts ? job.summary->sum[part] : 0;
  const double peak = peak_of_block<THREADS>(own_peak);
  const bool usable = is_usable_peak(&job, peak);
  int64_t mass = usable ? mass_of_part(&job, own_peak, sum, peak) : 0, before, total;
  Scan<THREADS>(storage).ExclusiveSum(mass, before, total);
  enter_part(&table, part, before, mass, sum);
  if (part == 0)
    table.mass_before[0] = 0;
  __syncthreads();

  const double stratum = (double)total / (double)job.count;
  auto point_of = [&](int64_t draw) {
    return point_of_draw(&job, smaller(draw, job.count - 1), stratum, total);
  };
  for (int64_t begin = int64_t{blockIdx.x} * BLOCK_DRAWS; begin < job.count;
       begin += int64_t{gridDim.x} * BLOCK_DRAWS) {
    const int64_t first = begin + threadIdx.x;
    int at[DRAWS] = {};
    if (usable) {
      /* The points ascend, so the block's first and last narrow the search to a few parts. */
      const int lowest = __syncthreads_count(before + mass <= point_of(begin));
      const int highest = __syncthreads_count(before + mass <= point_of(begin + BLOCK_DRAWS - 1));
      int64_t point[DRAWS];
      for (int i = 0; i < DRAWS; i++) {
        point[i] = point_of(first + i * THREADS);
        at[i] = lowest;
      }
      pass_sums(table.mass_before + 1, highest - lowest + 1, point, at);
      for (int i = 0; i < DRAWS; i++) {
        point[i] = point_in_part(&table, at[i], point[i]);
        at[i] *= job.part_length;
      }
      pass_sums(job.running_sums, job.part_length, point, at);
    }
    UNROLL
    for (int i = 0; i < DRAWS; i++)
      if (first + i * THREADS < job.count)
        store_ancestor(&job, first + i * THREADS, usable ? at[i] : -1);
  }
}

CuStatus run(const Resampling *job) {
  sum_parts<<<job->parts, SUM_THREADS, 0, gpu_stream()>>>(*job);
  TRY(gpu_launched());
  int blocks = smaller(divide_up(job->count, BLOCK_DRAWS), 2 * gpu_multiprocessors());
  find_ancestors<<<blocks, THREADS, 0, gpu_stream()>>>(*job);
  return gpu_launched();
}

} // namespace

const ResampleKernels UNIT_TABLE(resample_kernels) = {run};
