/* Cumulative sums on the GPU, in double. A thread scans a run of a row, and then adds its offsets
   (the sums of the runs before it) one by one, nearest first. Its last result then rounds exactly
   as the next thread's start does, so non-negative terms give a monotone scan. Adding the offsets'
   total instead would not ensure that. */
#include "cumatrix/reduce/kernels/row_group.cuh"

namespace {

/* A thread's offsets in its group: those of Sklansky's scan within its warp, then the warp's. */
struct GroupScan {
  double offsets[WARP_BITS + 1] = {};
  double total = 0; /* only of a group of several warps */

  __device__ __forceinline__ GroupScan(double sum, const RowGroup &group) {
    __shared__ double of_warp[WARP];
    int lane = threadIdx.x % WARP;
#pragma unroll
    for (int level = 0; level < WARP_BITS; level++) {
      if (1 << level < group.size) {
        double lower_half = __shfl_sync(WHOLE_WARP, sum, (lane >> level << level) - 1);
        sum += offsets[level] = lane >> level & 1 ? lower_half : 0;
      }
    }
    if (group.size <= WARP)
      return;
    if (lane == WARP - 1)
      of_warp[threadIdx.x / WARP] = sum;
    __syncthreads();
#pragma unroll 2
    for (int warp = 0; warp < group.size / WARP; warp++) {
      offsets[WARP_BITS] = warp == group.rank / WARP ? total : offsets[WARP_BITS];
      total += of_warp[(threadIdx.x - group.rank) / WARP + warp];
    }
  }
};

/* A tile's sum, and its inclusive prefix in its row. Until each is known, all its bits are set. */
struct TileStatus {
  double sum, prefix;
};

constexpr int UNKNOWN_BYTE = 0xff;

LANE_FN bool is_known(double x) {
  return __double_as_longlong(x) != -1;
}

LANE_FN void publish(volatile double *to, double x) {
  *to = is_known(x) ? x : NAN;
}

/* The sum of the row before a tile, by decoupled look-back (Merrill and Garland, 2016). The sums of
   the tiles since the nearest known prefix are added in order, so the bits are those of a serial
   scan, whichever prefix that is. `status` is the tile's own, and the earlier tiles' lie just
   before it. */
LANE_FN double look_back(volatile TileStatus *status, int earlier_tiles, double own_sum) {
  __shared__ double earlier[THREADS], before;
  __shared__ int nearest;
  if (threadIdx.x == 0) {
    publish(&status->sum, own_sum);
    nearest = THREADS;
  }
  __syncthreads();
  int distance = threadIdx.x;
  double sum = 0, prefix = 0;
  if (distance < earlier_tiles) {
    do {
      sum = status[-1 - distance].sum;
      prefix = status[-1 - distance].prefix;
    } while (!is_known(prefix) && (!is_known(sum) || distance == THREADS - 1));
  }
  earlier[distance] = is_known(prefix) ? prefix : sum;
  unsigned known = __ballot_sync(WHOLE_WARP, is_known(prefix));
  if (known && distance % WARP == 0)
    atomicMin(&nearest, distance + __ffs(known) - 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    sum = 0;
#pragma unroll 8
    for (int i = nearest; i >= 0; i--)
      sum += earlier[i];
    publish(&status->prefix, sum + own_sum);
    before = sum;
  }
  __syncthreads();
  return before;
}

/* Coalescing needs neighbouring threads at neighbouring elements, but a scan needs a run for each
   thread. So the tile passes through shared memory, padded against bank conflicts. */
template <int N> LANE_FN void scan_tile(const RowGroup &group, int tile, TileStatus *status) {
  constexpr int BANK_ROW = 128 / sizeof(Scalar);
  __shared__ Scalar staged[THREADS * N + THREADS * N / BANK_ROW];
  auto slot = [](unsigned i) -> Scalar & { return staged[i + i / BANK_ROW]; };
  auto sync = [&] { group.size <= WARP ? __syncwarp() : __syncthreads(); };
  unsigned first = (threadIdx.x - group.rank) * N + group.rank;
  Scalar items[N], *run = &slot(threadIdx.x * N);
  group.load(items, int64_t{tile} * TILE, 0);
#pragma unroll
  for (int i = 0; i < N; i++)
    slot(first + i * group.size) = items[i];
  sync();
  double sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++)
    sum += run[i];
  const GroupScan scan(sum, group);
  double before_tile = status ? look_back(status, tile, scan.total) : -0.0;
  sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++) {
    double result = sum += run[i];
#pragma unroll
    for (double offset : scan.offsets)
      result += offset;
    run[i] = result + before_tile;
  }
  sync();
#pragma unroll
  for (int i = 0; i < N; i++)
    items[i] = slot(first + i * group.size);
  group.store(items, int64_t{tile} * TILE);
}

template <int N>
__global__ void __launch_bounds__(THREADS, 4) scan_rows(RowJob job, int group_bits) {
  scan_tile<N>(RowGroup::of_grid(job, N == LONG_ITEMS ? THREAD_BITS : group_bits), 0, nullptr);
}

/* CUDA does not promise to start blocks in order, so they take tiles from a counter that starts at
   -1. Each then waits only for blocks that are already running. */
__global__ void __launch_bounds__(THREADS, 4)
    scan_tiles(RowJob job, int tiles_in_row, TileStatus *statuses, unsigned *counter) {
  __shared__ unsigned index;
  if (threadIdx.x == 0)
    index = atomicAdd(counter, 1) + 1;
  __syncthreads();
  scan_tile<LONG_ITEMS>(RowGroup(job, THREAD_BITS, index / tiles_in_row), index % tiles_in_row,
                        statuses + index);
}

CuStatus run_long_rows(const RowJob *job) {
  int64_t tiles_in_row = divide_up(job->src.cols, TILE), tiles = job->src.rows * tiles_in_row;
  size_t bytes = tiles * sizeof(TileStatus) + sizeof(unsigned);
  void *memory;
  TRY(gpu_allocate(bytes, &memory));
  auto *statuses = static_cast<TileStatus *>(memory);
  CuStatus status = gpu_set_bytes(memory, UNKNOWN_BYTE, bytes);
  if (status == CUMATRIX_OK) {
    scan_tiles<<<tiles, THREADS, 0, gpu_stream()>>>(*job, tiles_in_row, statuses,
                                                    reinterpret_cast<unsigned *>(statuses + tiles));
    status = gpu_launched();
  }
  gpu_release(memory);
  return status;
}

CuStatus run(const RowJob *job) {
  if (job->src.cols > TILE)
    return run_long_rows(job);
  bool is_short;
  int group_bits = group_bits_for(job->src, 512, &is_short);
  auto kernel = is_short                                 ? scan_rows<SHORT_ITEMS>
                : job->src.cols > THREADS * MEDIUM_ITEMS ? scan_rows<LONG_ITEMS>
                                                         : scan_rows<MEDIUM_ITEMS>;
  kernel<<<divide_up(job->src.rows, THREADS >> group_bits), THREADS, 0, gpu_stream()>>>(*job,
                                                                                        group_bits);
  return gpu_launched();
}

} // namespace

const RowKernels UNIT_TABLE(cumsum_kernels) = {run};
