/* Softmax and cumulative sums on the GPU. A row is held in registers, or else goes by relay. */
#include "base/backend.h"
#include "cumatrix/reduce/kernels/relay.cuh"
#include "cumatrix/reduce/kernels/softmax.h"

namespace {

constexpr int FEW = 4, MANY = 64 / sizeof(Scalar), MOST = 2 * MANY; /* elements a thread holds */
constexpr int ENOUGH_THREADS = 1 << 19, MOST_PARTS = 1024;
constexpr int ENOUGH_ROWS = BY_PRECISION(1024, 2048), ENOUGH_PARTS = 4096; /* to finish evenly */

struct Plan {
  int team_bits, parts;
  int64_t part_length;
};

template <int N> LANE_FN Scalar largest_of(const Scalar (&held)[N], Scalar largest) {
#pragma unroll
  for (int i = 0; i < N; i++)
    largest = greater(held[i], largest);
  return largest;
}

/* For SOFTMAX, the exponentials replace the elements. */
template <RowOperation OPERATION, int N>
LANE_FN ExpSum sum_exponentials(Scalar (&held)[N], Scalar shift) {
  ExpSum sum = {0, 0};
#pragma unroll
  for (int i = 0; i < N; i++) {
    Scalar term = shifted_exp(held[i], shift);
    held[i] = OPERATION == SOFTMAX ? term : held[i];
    add_term(&sum, term);
  }
  return sum;
}

template <RowOperation OPERATION, int N>
LANE_FN void normalise(Scalar (&held)[N], Scalar shift, Scalar by) {
#pragma unroll
  for (int i = 0; i < N; i++)
    held[i] = normalised(OPERATION, held[i], shift, by);
}

LANE_FN void write_log_sum_exp(const RowJob &job, const Seat &seat, Scalar shift, ExpSum sum) {
  if (seat.member == 0 && !seat.idle)
    write_result(&job.totals, seat.row, double{shift} + log_of_sum(sum));
}

/* Adds in the precision T. Only the logarithms need `below_one`. */
template <RowOperation OPERATION, typename T>
LANE_FN ExpSum team_exp_sum(T all, T below_one, int team, int blocks = 1) {
  if (OPERATION == SOFTMAX)
    return {static_cast<Scalar>(team_sum(all, team, blocks)), 0};
  Pair<T> sums = team_sum(Pair<T>{all, below_one}, team, blocks);
  return {static_cast<Scalar>(sums.first), static_cast<Scalar>(sums.second)};
}

/* The team holds its whole row, or does with those of the other `blocks` in its cluster. */
template <RowOperation OPERATION, int N>
LANE_FN void finish_held(const RowJob &job, const Seat &seat, Scalar (&held)[N], int begin,
                         int count, int blocks) {
  Scalar shift = shift_for(team_max(largest_of(held, LEAST_SHIFT), seat.team, blocks));
  ExpSum sum = sum_exponentials<OPERATION>(held, shift);
  sum = team_exp_sum<OPERATION>(sum.all, sum.below_one, seat.team, blocks);
  if (OPERATION == LOG_SUM_EXP)
    return write_log_sum_exp(job, seat, shift, sum);
  normalise<OPERATION>(held, shift, normaliser(OPERATION, sum));
  seat.write(held, begin, count);
}

template <RowOperation OPERATION, int N>
__global__ void __launch_bounds__(THREADS, 4) softmax_held(RowJob job, Plan plan) {
  Seat seat(job, plan.team_bits);
  Scalar held[N];
  int count = seat.count(0, job.cols, N);
  seat.read(held, 0, count, -INFINITY);
  __syncwarp(); /* or the compiler may wait for the first loads before it issues the last */
  finish_held<OPERATION>(job, seat, held, 0, count, 1);
}

/* A block takes a row, or a cluster does with a block for each part. */
template <RowOperation OPERATION, int TEAM_BITS>
__global__ void __launch_bounds__(1 << TEAM_BITS, 1024 >> TEAM_BITS)
    softmax_wide(RowJob job, Plan plan) {
  Seat seat(job, TEAM_BITS, blockIdx.x);
  Scalar held[MOST];
  int begin = blockIdx.y * plan.part_length;
  int count = seat.count(begin, smaller(begin + plan.part_length, job.cols), MOST);
  seat.read(held, begin, count, -INFINITY);
  await_cluster(plan.parts);
  finish_held<OPERATION>(job, seat, held, begin, count, plan.parts);
}

/* With one column, a thread takes FEW rows to have enough loads in flight. */
template <RowOperation OPERATION>
__global__ void __launch_bounds__(THREADS) softmax_of_column(RowJob job, Plan) {
  auto seat = [&](int i) {
    return Seat(job, 0, (int64_t{blockIdx.x} * FEW + i) * THREADS + threadIdx.x);
  };
  Scalar held[FEW][1];
#pragma unroll
  for (int i = 0; i < FEW; i++)
    seat(i).read(held[i], 0, !seat(i).idle, 0);
#pragma unroll
  for (int i = 0; i < FEW; i++)
    finish_held<OPERATION>(job, seat(i), held[i], 0, !seat(i).idle, 1);
}

/* As `reshifted`, in double. */
LANE_FN Partial at_shift(Partial p, Scalar shift) {
  Scalar factor = shifted_exp(static_cast<Scalar>(p.offset), shift);
  return {p.sum * factor, factor < 1 ? p.sum * factor : p.below_one, shift};
}

template <int N> LANE_FN Partial weigh_elements(const Seat &seat, int64_t begin, int64_t end) {
  Partial own = {0, 0, LEAST_SHIFT};
#pragma unroll 1
  for (int64_t at = begin; at + seat.member < end; at += THREADS * N) {
    Scalar held[N];
    seat.read(held, at, seat.count(at, end, N), -INFINITY);
    Scalar shift = shift_for(largest_of(held, own.offset));
    own = at_shift(own, shift);
    ExpSum sum = sum_exponentials<LOG_SUM_EXP>(held, shift);
    own.sum += sum.all;
    own.below_one += sum.below_one;
  }
  return own;
}

LANE_FN Partial weigh_partials(const Leg &leg, int parts) {
  Partial own = {0, 0, LEAST_SHIFT};
#pragma unroll 1
  for (int part = leg.seat.member; part < parts; part += THREADS) {
    Partial next = await(leg.of_row + part);
    Scalar shift = fmax(own.offset, next.offset);
    own = at_shift(own, shift);
    next = at_shift(next, shift);
    own = {own.sum + next.sum, own.below_one + next.below_one, shift};
  }
  return own;
}

template <RowOperation OPERATION> LANE_FN ExpSum weigh_team(Partial own, Scalar &shift) {
  shift = team_max(own.offset, THREADS);
  own = at_shift(own, shift);
  return team_exp_sum<OPERATION>(own.sum, own.below_one, THREADS);
}

template <RowOperation OPERATION>
__global__ void __launch_bounds__(THREADS, 4) softmax_long(RowJob job, Relay relay) {
  const Leg leg = take_leg(job, relay);
  const Seat &seat = leg.seat;
  if (seat.idle)
    return;
  Scalar shift;
  if (leg.sums_only || !leg.of_row) {
    constexpr int N = OPERATION == LOG_SUM_EXP ? BY_PRECISION(MOST, MANY) : MOST; /* no spills */
    ExpSum sum = weigh_team<OPERATION>(weigh_elements<N>(seat, leg.begin, leg.end), shift);
    if (OPERATION == LOG_SUM_EXP && !leg.of_row) {
      write_log_sum_exp(job, seat, shift, sum);
    } else if (seat.member == 0) {
      publish(&leg.of_row[leg.part].sum, sum.all);
      publish(&leg.of_row[leg.part].below_one, sum.below_one);
      publish(&leg.of_row[leg.part].offset, shift);
    }
  } else if (OPERATION != LOG_SUM_EXP) {
    Scalar held[MOST];
    int count = seat.count(leg.begin, leg.end, MOST);
    seat.read<true>(held, leg.begin, count, 0);
    ExpSum sum = weigh_team<OPERATION>(weigh_partials(leg, relay.parts), shift);
    Scalar by = normaliser(OPERATION, sum);
#pragma unroll 1
    for (int64_t at = leg.begin;;) {
      sum_exponentials<OPERATION>(held, shift);
      normalise<OPERATION>(held, shift, by);
      seat.write<true>(held, at, count);
      if ((at += THREADS * MOST) >= leg.end)
        break;
      count = seat.count(at, leg.end, MOST);
      seat.read<true>(held, at, count, 0);
    }
  } else {
    ExpSum sum = weigh_team<OPERATION>(weigh_partials(leg, relay.parts), shift);
    write_log_sum_exp(job, seat, shift, sum);
  }
}

/* Memory wants neighbouring threads at neighbouring elements, but a scan wants each thread to have
   a run. So a chunk passes through shared memory, padded against bank conflicts.
   `sum_before` takes the sum of the chunk, and gives that of the row before it. */
template <int N, typename F>
LANE_FN void scan_chunk(const Seat &seat, Scalar (&held)[N], F sum_before) {
  constexpr int BANK_ROW = 128 / sizeof(Scalar);
  __shared__ Scalar staged[THREADS * N + THREADS * N / BANK_ROW];
  auto slot = [](unsigned i) -> Scalar & { return staged[i + i / BANK_ROW]; };
  unsigned spread = (threadIdx.x - seat.member) * N + seat.member;
  Scalar *run = &slot(threadIdx.x * N);
#pragma unroll
  for (int i = 0; i < N; i++)
    slot(spread + i * seat.team) = held[i];
  seat.sync();
  double sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++)
    sum += run[i];
  TeamScan scan(sum, seat);
  double before = sum_before(scan.total);
  sum = 0;
#pragma unroll
  for (int i = 0; i < N; i++)
    run[i] = before + scan.add_offsets(sum += run[i]);
  seat.sync();
#pragma unroll
  for (int i = 0; i < N; i++)
    held[i] = slot(spread + i * seat.team);
}

template <int N> __global__ void __launch_bounds__(THREADS, 4) cumsum_held(RowJob job, Plan plan) {
  Seat seat(job, plan.team_bits);
  Scalar held[N];
  int count = seat.count(0, job.cols, N);
  seat.read(held, 0, count, 0);
  scan_chunk(seat, held, [](double) { return -0.0; });
  seat.write(held, 0, count);
}

/* The sum of the row before a part, by decoupled look-back (Merrill and Garland, 2016). The sums of
   the parts since the nearest known prefix are added in order, so the bits are those of a serial
   scan, whichever prefix that is. */
LANE_FN double look_back(const Leg &leg, double own_sum) {
  __shared__ double earlier[THREADS], before;
  __shared__ int nearest;
  if (threadIdx.x == 0) {
    publish(&leg.of_row[leg.part].sum, own_sum);
    nearest = THREADS;
  }
  __syncthreads();
  int distance = threadIdx.x, part = leg.part - 1 - distance;
  double sum = 0, prefix = 0;
  if (part >= 0) {
    const volatile Partial *p = leg.of_row + part;
    do {
      sum = p->sum;
      prefix = p->offset;
    } while (is_awaited(prefix) && (is_awaited(sum) || distance == THREADS - 1));
  }
  earlier[distance] = is_awaited(prefix) ? sum : prefix;
  unsigned known = __ballot_sync(WHOLE_WARP, !is_awaited(prefix));
  if (known && distance % WARP == 0)
    atomicMin(&nearest, distance + __ffs(known) - 1);
  __syncthreads();
  if (threadIdx.x == 0) {
    sum = 0;
#pragma unroll 8
    for (int i = nearest; i >= 0; i--)
      sum += earlier[i];
    publish(&leg.of_row[leg.part].offset, sum + own_sum);
    before = sum;
  }
  __syncthreads();
  return before;
}

/* A block scans one chunk that is a part, or else every chunk of a row. */
__global__ void __launch_bounds__(THREADS, blocks_that_fit(5, THREADS))
    cumsum_long(RowJob job, Relay relay) {
  const Leg leg = take_leg(job, relay);
  const Seat &seat = leg.seat;
  double carry = 0;
#pragma unroll 1
  for (int64_t at = leg.begin; at < leg.end; at += THREADS * MANY) {
    Scalar held[MANY];
    int count = seat.count(at, leg.end, MANY);
    seat.read<true>(held, at, count, 0);
    scan_chunk(seat, held, [&](double sum) {
      double before = leg.of_row ? look_back(leg, sum) : carry;
      carry = before + sum;
      return before;
    });
    seat.write<true>(held, at, count);
  }
}

using Kernel = void (*)(RowJob, Plan);

/* Those that an operation lacks are NULL. */
struct Kernels {
  Kernel holding_few, holding_many, wide, wider, for_one_column;
  RelayKernel for_long_rows;
};

template <RowOperation OPERATION> constexpr Kernels softmax_kernels() {
  Kernels found = {softmax_held<OPERATION, FEW>, softmax_held<OPERATION, MANY>, nullptr, nullptr,
                   softmax_of_column<OPERATION>, softmax_long<OPERATION>};
  if constexpr (OPERATION != LOG_SUM_EXP) {
    found.wide = softmax_wide<OPERATION, THREAD_BITS>;
    found.wider = softmax_wide<OPERATION, THREAD_BITS + 1>;
  }
  return found;
}

/* Indexed by RowOperation. */
constexpr Kernels kernels[] = {
    softmax_kernels<SOFTMAX>(),
    softmax_kernels<LOG_SOFTMAX>(),
    softmax_kernels<LOG_SUM_EXP>(),
    {cumsum_held<FEW>, cumsum_held<MANY>, nullptr, nullptr, nullptr, cumsum_long}};

CuStatus launch(Kernel kernel, const RowJob *job, int team_bits, int rows_a_team = 1) {
  int threads = larger(THREADS, 1 << team_bits);
  int64_t blocks = divide_up(job->rows, (threads >> team_bits) * rows_a_team);
  kernel<<<blocks, threads, 0, gpu_stream()>>>(*job, {team_bits, 1, job->cols});
  return gpu_launched();
}

CuStatus run_long_rows(const RowJob *job) {
  bool is_cumsum = job->operation == CUMSUM;
  int64_t parts = divide_up(job->cols, THREADS * (is_cumsum ? MANY : MOST));
  if (!is_cumsum)
    parts = smaller(parts, MOST_PARTS);
  if (job->operation == LOG_SUM_EXP)
    parts = smaller(parts, divide_up(ENOUGH_PARTS, job->rows));
  if ((is_cumsum || job->operation == LOG_SUM_EXP) && job->rows >= ENOUGH_ROWS)
    parts = 1;
  return launch_relay(kernels[job->operation].for_long_rows, job, parts);
}

/* The most blocks in a cluster of this kernel: few on a small GPU or a slice of one, and 0 if it
   was compiled without clusters. */
CuStatus largest_cluster(Kernel kernel, int *blocks) {
  cudaFuncAttributes attributes;
  TRY(gpu_check(cudaFuncGetAttributes(&attributes, kernel), "inspect a kernel"));
  *blocks = 0;
  if (attributes.ptxVersion < CLUSTER_ARCHITECTURE)
    return CUMATRIX_OK;
  cudaLaunchConfig_t config = {dim3(LARGEST_CLUSTER), dim3(THREADS), 0, gpu_stream(), nullptr, 0};
  return gpu_check(cudaOccupancyMaxPotentialClusterSize(blocks, kernel, &config),
                   "find the largest cluster");
}

CuStatus launch_clusters(Kernel kernel, const RowJob *job, int blocks) {
  Plan plan = {THREAD_BITS, blocks, round_up(divide_up(job->cols, blocks), WARP)};
  cudaLaunchAttribute cluster = {};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {1, static_cast<unsigned>(blocks), 1};
  cudaLaunchConfig_t config = {
      dim3(job->rows, blocks), dim3(THREADS), 0, gpu_stream(), &cluster, 1};
  cudaLaunchKernelEx(&config, kernel, *job, plan);
  return gpu_launched();
}

/* Blocks are kept small, so that a multiprocessor can read for one while it computes for another.
 */
CuStatus run_wide_rows(const RowJob *job, const Kernels &chosen) {
  int64_t blocks = divide_up(job->cols, THREADS * MOST);
  if (chosen.wide && blocks <= 2)
    return launch(blocks == 1 ? chosen.wide : chosen.wider, job, THREAD_BITS + (blocks == 2));
  int largest = 0;
  if (chosen.wide && blocks <= LARGEST_CLUSTER)
    TRY(largest_cluster(chosen.wide, &largest));
  return blocks <= largest ? launch_clusters(chosen.wide, job, blocks) : run_long_rows(job);
}

CuStatus run(const RowJob *job) {
  const Kernels &chosen = kernels[job->operation];
  if (job->cols > MANY * THREADS)
    return run_wide_rows(job, chosen);
  if (job->cols == 1 && chosen.for_one_column)
    return launch(chosen.for_one_column, job, 0, FEW);
  /* A team that writes should span a cache line, and a small matrix should fill the GPU. */
  int narrow_bytes = job->operation == LOG_SUM_EXP ? 32 : 512;
  bool few = job->cols <= narrow_bytes / static_cast<int>(sizeof(Scalar)) ||
             (job->cols <= FEW * THREADS && job->rows * job->cols <= ENOUGH_THREADS);
  return launch(few ? chosen.holding_few : chosen.holding_many, job,
                bits_for(divide_up(job->cols, few ? FEW : MANY), THREAD_BITS));
}

} // namespace

DECLARE_UNIT_TABLES(RowKernels, row_kernels)
const RowKernels UNIT_TABLE(row_kernels) = {run};
