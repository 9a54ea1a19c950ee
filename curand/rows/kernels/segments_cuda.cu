/* The segment kernels on the GPU. A sub-warp of n threads, from 1 to 32, holds a segment in its
   registers: member m has the columns m, m + n, m + 2n and so on. */
#include "base/gpu_runtime.h"
#include "curand/rows/kernels/segment_maths.h"

namespace {

constexpr int BLOCK = 128;
constexpr int ROW_BITS = 4, ROW_WARPS = 1 << ROW_BITS; /* the most in a block that takes one row */
constexpr int ITEM_BITS = 3, ITEMS = 1 << ITEM_BITS;   /* columns a thread */
static_assert(ITEMS << WARP_BITS == SEGMENT);

/* The masses that meet at each halving of a segment, as one thread sees them. */
struct Tree {
  Real own[2 * ITEMS]; /* node i of the n that a halving leaves is own[n + i] */
  Real mine[WARP_BITS], partners[WARP_BITS];
};

LANE_FN Real subwarp_peak(Real peak, int subwarp_bits) {
  UNROLLED_FOR (bit, WARP_BITS)
    if (bit < subwarp_bits)
      peak = maximum(peak, __shfl_xor_sync(WHOLE_WARP, peak, 1 << bit));
  return peak;
}

LANE_FN Real subwarp_sum(Tree *tree, Real sum, int subwarp_bits) {
  UNROLL
  for (int bit = WARP_BITS - 1; bit >= 0; bit--) {
    if (bit < subwarp_bits) {
      tree->mine[bit] = sum;
      tree->partners[bit] = __shfl_xor_sync(WHOLE_WARP, sum, 1 << bit);
      sum += tree->partners[bit];
    }
  }
  return sum;
}

LANE_FN Real sum_leaves(Tree *tree, int subwarp_bits) {
  UNROLLED_FOR (halving, ITEM_BITS) {
    const int n = ITEMS / 2 >> halving;
    UNROLLED_FOR (i, ITEMS / 2)
      if (i < n)
        tree->own[n + i] = tree->own[2 * n + i] + tree->own[3 * n + i];
  }
  return subwarp_sum(tree, tree->own[1], subwarp_bits);
}

/* Returns the chosen item, or -1 if the walk down the tree leads to another member. */
LANE_FN int choose_item(Tree &tree, int member, int subwarp_bits, double *uniform) {
  UNROLLED_FOR (bit, WARP_BITS) {
    bool second = member >> bit & 1;
    if (bit < subwarp_bits &&
        second != falls_in_second(uniform, second ? tree.partners[bit] : tree.mine[bit],
                                  second ? tree.mine[bit] : tree.partners[bit]))
      return -1;
  }
  int item = 0;
  UNROLLED_FOR (bit, ITEM_BITS) {
    bool second = tree.own[3] > 0 && falls_in_second(uniform, tree.own[2], tree.own[3]);
    item |= second << bit;
    /* The chosen half becomes the whole tree, which keeps it in registers. */
    UNROLLED_FOR (node, ITEMS)
      tree.own[node] = pick(second, tree.own[2 * node + 1], tree.own[2 * node]);
  }
  return item;
}

/* The part of a segment that one thread holds. */
struct Items {
  Real value[ITEMS];
  int most, left,
      subwarp_bits; /* item k exists if k < most, a constant, and k << subwarp_bits < left */
};

LANE_FN bool has_item(const Items &items, int k) {
  return k < items.most && k << items.subwarp_bits < items.left;
}

/* Returns the thread's own peak. */
LANE_FN Real read_items(Items *items, const Scalar *values) {
  Real peak = -INFINITY;
  UNROLLED_FOR (k, ITEMS)
    items->value[k] = has_item(*items, k) ? values[k << items->subwarp_bits] : -INFINITY;
  UNROLLED_FOR (k, ITEMS) {
    items->value[k] = without_nan(items->value[k]);
    peak = maximum(peak, items->value[k]);
  }
  return peak;
}

LANE_FN void weigh_items(Encoding encoding, const Items &items, Real peak, Real *weights) {
  const Divisor divisor = divisor_of(peak);
  UNROLLED_FOR (k, ITEMS)
    weights[k] = has_item(items, k) ? weight_of(encoding, items.value[k], divisor) : 0;
}

LANE_FN void write_shares(const Items &items, const Real *weights, Real peak, Real mass,
                          Scalar *values) {
  const Divisor divisor = divisor_of(mass);
  UNROLLED_FOR (k, ITEMS)
    if (has_item(items, k))
      values[k << items.subwarp_bits] = share_of(weights[k], peak, divisor);
}

/* Blocks run from the last row up, since the cache still holds the rows written last. */
template <SegmentTask TASK, Encoding ENCODING, int MOST_ITEMS = ITEMS>
__global__ void __launch_bounds__(BLOCK)
    segment_kernel(const __grid_constant__ SegmentJob job, uint32_t visits, int subwarp_bits) {
  const Level &level = job.level;
  const int member = threadIdx.x & ((1 << subwarp_bits) - 1);
  const uint32_t visit =
      (gridDim.x - 1 - blockIdx.x) * (BLOCK >> subwarp_bits) + (threadIdx.x >> subwarp_bits);
  const uint32_t row = visits == 1 ? visit : visit / visits;
  const bool idle = row >= job.rows; /* but still needed for the warp's shuffles */
  const int in_row = (int)(visit - row * visits);
  const int segment = idle ? -1 : TASK == CHOOSE ? chosen_segment(&job, row) : in_row;
  const int64_t start = (int64_t)segment * SEGMENT + member, offset = row * level.stride + start;
  Scalar *values = (Scalar *)level.values + offset;

  Items items = {
      {}, MOST_ITEMS, segment < 0 ? 0 : (int)smaller(SEGMENT, level.cols - start), subwarp_bits};
  Real peak = read_items(&items, values);
  const bool summarised = TASK == NORMALISE && job.above.values;
  if (summarised && idle)
    return;
  peak = summarised ? ((const Scalar *)job.above.values)[row] : subwarp_peak(peak, subwarp_bits);

  Tree tree;
  tree.own[0] = 0;
  Real *leaves = tree.own + ITEMS;
  weigh_items(ENCODING, items, peak, leaves);
  if (TASK != NORMALISE && level.masses)
    UNROLLED_FOR (k, ITEMS)
      if (has_item(items, k))
        leaves[k] *= ((const Scalar *)level.masses + offset)[k << subwarp_bits];
  Real mass =
      summarised ? ((const Scalar *)job.above.masses)[row] : sum_leaves(&tree, subwarp_bits);

  if (TASK == NORMALISE) {
    write_shares(items, leaves, peak, mass, values);
  } else if (TASK == SUMMARISE) {
    if (!idle && member == 0) {
      ((Scalar *)job.above.values)[visit] = peak;
      ((Scalar *)job.above.masses)[visit] = mass;
    }
  } else {
    double uniform = idle ? 0 : job.choices.uniform[row];
    __syncwarp(); /* the chosen member overwrites what all have read */
    int item = choose_item(tree, member, subwarp_bits, &uniform);
    if (!idle && item >= 0)
      record_choice(&job, row, mass > 0 ? (int32_t)start + (item << subwarp_bits) : -1, uniform);
  }
}

/* NORMALISE with a block to a row and a warp to a segment. The level above is in shared memory. */
__global__ void __launch_bounds__(ROW_WARPS *WARP, blocks_that_fit(3, ROW_WARPS *WARP))
    normalise_row(const Level level) {
  __shared__ Scalar peaks[ROW_WARPS], masses[ROW_WARPS];
  const int start = threadIdx.y * SEGMENT + threadIdx.x, segment = threadIdx.x % ROW_WARPS;
  Scalar *values = (Scalar *)level.values + (gridDim.x - 1 - blockIdx.x) * level.stride + start;
  Items items = {{}, ITEMS, min(SEGMENT, (int)level.cols - start), WARP_BITS};
  Tree tree;
  Real *leaves = tree.own + ITEMS, peak = subwarp_peak(read_items(&items, values), WARP_BITS);
  weigh_items(ENCODED_GAMMAS, items, peak, leaves);
  Real mass = sum_leaves(&tree, WARP_BITS);
  if (threadIdx.x == 0) {
    peaks[threadIdx.y] = peak;
    masses[threadIdx.y] = mass;
  }
  __syncthreads();
  const bool exists = segment < blockDim.y;
  peak = subwarp_peak(exists ? peaks[segment] : -INFINITY, ROW_BITS);
  mass = exists ? gamma_weight(peaks[segment], divisor_of(peak)) * masses[segment] : 0;
  mass = subwarp_sum(&tree, mass, ROW_BITS);
  weigh_items(ENCODED_GAMMAS, items, peak, leaves);
  write_shares(items, leaves, peak, mass, values);
}

CuStatus run_on_gpu(const SegmentJob *job) {
  const int64_t visits = segments_visited(job);
  if (job->task == NORMALISE && visits > 1 && !job->above.values) {
    normalise_row<<<(unsigned)job->rows, dim3(WARP, (unsigned)visits), 0, gpu_stream()>>>(
        job->level);
    return gpu_launched();
  }
  int subwarp_bits = 0;
  while (ITEMS << subwarp_bits < smaller(job->level.cols, SEGMENT))
    subwarp_bits++;
  /* Stores are slow unless a sub-warp fills a sector, so narrow rows get 16 bytes to a thread. */
  while (job->task == NORMALISE && subwarp_bits < 3 &&
         (int)(16 / sizeof(Scalar)) << subwarp_bits < job->level.cols)
    subwarp_bits++;
  auto normalise =
      job->level.cols <= 2 << subwarp_bits   ? segment_kernel<NORMALISE, ENCODED_GAMMAS, 2>
      : job->level.cols <= 4 << subwarp_bits ? segment_kernel<NORMALISE, ENCODED_GAMMAS, 4>
                                             : segment_kernel<NORMALISE, ENCODED_GAMMAS>;
  auto kernel = job->task == CHOOSE            ? segment_kernel<CHOOSE, LOG_WEIGHTS>
                : job->task == NORMALISE       ? normalise
                : job->encoding == LOG_WEIGHTS ? segment_kernel<SUMMARISE, LOG_WEIGHTS>
                                               : segment_kernel<SUMMARISE, ENCODED_GAMMAS>;
  int64_t blocks = divide_up(job->rows * visits, BLOCK >> subwarp_bits);
  kernel<<<(unsigned)blocks, BLOCK, 0, gpu_stream()>>>(*job, (uint32_t)visits, subwarp_bits);
  return gpu_launched();
}

} // namespace

const SegmentKernels UNIT_TABLE(segment_kernels) = {run_on_gpu, ROW_WARPS *SEGMENT};
