/* A team of neighbouring GPU threads that works on one row, a chunk at a time. */
#ifndef CUMATRIX_REDUCE_KERNELS_TEAM_CUH
#define CUMATRIX_REDUCE_KERNELS_TEAM_CUH

#include "base/lanes/lanes.h"
#include "cumatrix/reduce/row_job.h"

/* A thread's place. It holds elements member, member + team, ... of each chunk. */
struct Seat {
  int team, member;
  int64_t row;
  bool idle; /* beyond the last row; it still joins in the barriers */
  const Scalar *x;
  Scalar *y;

  __device__ Seat(const RowJob &job, int team_bits, int64_t its_row)
      : team(1 << team_bits), member(threadIdx.x & (team - 1)), row(its_row), idle(row >= job.rows),
        x(static_cast<const Scalar *>(job.src) + row * job.src_stride + member),
        y(static_cast<Scalar *>(job.dst) + row * job.dst_stride + member) {}

  __device__ Seat(const RowJob &job, int team_bits)
      : Seat(job, team_bits, (int64_t{blockIdx.x} * blockDim.x + threadIdx.x) >> team_bits) {}

  __device__ void sync() const {
    if (team <= WARP)
      __syncwarp();
    else
      __syncthreads();
  }

  /* How many elements of the chunk at `at` this thread has, of at most `most`. */
  __device__ int count(int64_t at, int64_t end, int most) const {
    int length = idle ? 0 : smaller(end - at, most * team);
    return (length - member + team - 1) >> (__ffs(team) - 1);
  }

  /* With STREAMING, these two ask the cache to drop their elements first. */
  template <bool STREAMING = false, int N>
  __device__ __forceinline__ void read(Scalar (&held)[N], int64_t at, int count,
                                       Scalar filler) const {
    const Scalar *from = x + at;
#pragma unroll
    for (int i = 0; i < N; i++, from += team)
      held[i] = i >= count ? filler : STREAMING ? __ldcs(from) : *from;
  }

  template <bool STREAMING = false, int N>
  __device__ __forceinline__ void write(const Scalar (&held)[N], int64_t at, int count) const {
    Scalar *to = y + at;
#pragma unroll
    for (int i = 0; i < N; i++, to += team)
      if (i < count && STREAMING)
        __stcs(to, held[i]);
      else if (i < count)
        *to = held[i];
  }
};

/* Two sums that are reduced side by side. */
template <typename T> struct Pair {
  T first, second;

  __device__ Pair operator+(Pair other) const {
    return {first + other.first, second + other.second};
  }
};

template <typename T> LANE_FN T shuffle_xor(T x, int distance) {
  return __shfl_xor_sync(WHOLE_WARP, x, distance);
}

template <typename T> LANE_FN Pair<T> shuffle_xor(Pair<T> x, int distance) {
  return {shuffle_xor(x.first, distance), shuffle_xor(x.second, distance)};
}

template <typename T, typename F> LANE_FN T over_lanes(T x, int lanes, F combine) {
#pragma unroll
  for (int distance = 1; distance < WARP; distance *= 2) {
    if (distance >= lanes)
      break;
    x = combine(x, shuffle_xor(x, distance));
  }
  return x;
}

template <typename T, typename F> LANE_FN T over_team(T x, int team, F combine) {
  __shared__ T of_warp[WARP];
  x = over_lanes(x, team, combine);
  if (team <= WARP)
    return x;
  int warps = team / WARP, warp = threadIdx.x / WARP;
  if (threadIdx.x % WARP == 0)
    of_warp[warp] = x;
  __syncthreads();
  x = of_warp[(warp & -warps) + (threadIdx.x & (warps - 1))];
  __syncthreads();
  return over_lanes(x, warps, combine);
}

/* From this architecture on, the blocks of a cluster can write to each other's shared memory. */
#define CLUSTER_ARCHITECTURE 90
constexpr int LARGEST_CLUSTER = 8;

/* x is the same throughout a block. A kernel may call this once for each F. */
template <typename T, typename F>
LANE_FN T over_cluster(T x, [[maybe_unused]] int blocks, [[maybe_unused]] F combine) {
#if __CUDA_ARCH__ >= 10 * CLUSTER_ARCHITECTURE
  __shared__ T of_block[LARGEST_CLUSTER];
  if (blocks <= 1)
    return x;
  if (threadIdx.x < blocks)
    *static_cast<T *>(__cluster_map_shared_rank(&of_block[blockIdx.y], threadIdx.x)) = x;
  __cluster_barrier_arrive();
  __cluster_barrier_wait();
  x = of_block[0];
#pragma unroll
  for (int block = 1; block < LARGEST_CLUSTER; block++)
    x = block < blocks ? combine(x, of_block[block]) : x;
#endif
  return x;
}

/* Must come before over_cluster, since a block has no shared memory until it starts. */
LANE_FN void await_cluster([[maybe_unused]] int blocks) {
#if __CUDA_ARCH__ >= 10 * CLUSTER_ARCHITECTURE
  if (blocks > 1) {
    __cluster_barrier_arrive_relaxed();
    __cluster_barrier_wait();
  }
#endif
}

/* b is a number, and wins against a NaN. Only float has fmax in one instruction. */
LANE_FN Scalar greater(Scalar a, Scalar b) {
  return BY_PRECISION(fmaxf, maximum)(a, b);
}

/* Every member gets the result of these two, over the teams of all the cluster's `blocks`. */
template <typename T> LANE_FN T team_sum(T x, int team, int blocks = 1) {
  auto add = [](T a, T b) { return a + b; };
  return over_cluster(over_team(x, team, add), blocks, add);
}

LANE_FN Scalar team_max(Scalar x, int team, int blocks = 1) {
  auto keep = [](Scalar a, Scalar b) { return greater(a, b); };
  return over_cluster(over_team(x, team, keep), blocks, keep);
}

/* Sklansky's scan of the members' sums within each warp, and a serial scan of the warps' sums.
   Adding a thread's offsets one by one, nearest first, rounds its last result exactly as the offset
   of the next thread was rounded. So no result moves against the sign of its term, which adding
   the offsets' total would not ensure. A barrier must come before the next scan. */
struct TeamScan {
  double offsets[WARP_BITS + 1], total; /* the total is valid in a team of several warps */

  __device__ __forceinline__ TeamScan(double sum, const Seat &seat) : offsets(), total() {
    __shared__ double of_warp[WARP];
    int lane = threadIdx.x % WARP;
#pragma unroll
    for (int level = 0; level < WARP_BITS; level++) {
      if (1 << level < seat.team) {
        double lower_half = __shfl_sync(WHOLE_WARP, sum, (lane >> level << level) - 1);
        sum += offsets[level] = lane >> level & 1 ? lower_half : 0;
      }
    }
    if (seat.team <= WARP)
      return;
    if (lane == WARP - 1)
      of_warp[threadIdx.x / WARP] = sum;
    __syncthreads();
#pragma unroll 2
    for (int warp = 0; warp < seat.team / WARP; warp++) {
      offsets[WARP_BITS] = warp == seat.member / WARP ? total : offsets[WARP_BITS];
      total += of_warp[(threadIdx.x - seat.member) / WARP + warp];
    }
  }

  __device__ __forceinline__ double add_offsets(double sum) const {
#pragma unroll
    for (double offset : offsets)
      sum += offset;
    return sum;
  }
};

#endif
