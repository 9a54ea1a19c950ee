/* Long rows are cut into parts, and each part passes through two blocks. The first sums it. The
   second starts a little later, when the sums that it needs are ready but the part is still in the
   cache, and writes the results. A cumulative sum needs only the second block. A block waits
   only for blocks that started before it. */
#ifndef CUMATRIX_REDUCE_KERNELS_RELAY_CUH
#define CUMATRIX_REDUCE_KERNELS_RELAY_CUH

#include "base/gpu_runtime.h"
#include "cumatrix/reduce/kernels/team.cuh"

namespace {

constexpr int THREAD_BITS = 8, THREADS = 1 << THREAD_BITS;
constexpr int LEAST_LAG = 270; /* parts; about those that are being summed at any time */

/* For softmax, the part's sum is sum * exp(offset). For a cumulative sum, the offset is the sum of
   the row to the end of the part. */
struct Partial {
  double sum, below_one, offset;
};

/* Until a number is published, all its bits are set. */
constexpr int AWAITED_BYTE = 0xff;

LANE_FN void publish(volatile double *to, double x) {
  *to = isnan(x) ? NAN : x; /* any NaN but that one */
}

LANE_FN bool is_awaited(double x) {
  return __double_as_longlong(x) == -1;
}

LANE_FN double await(const volatile double *from) {
  double x = *from;
  while (is_awaited(x))
    x = *from;
  return x;
}

LANE_FN Partial await(const volatile Partial *from) {
  Partial p = {from->sum, from->below_one, from->offset};
  while (is_awaited(p.sum) || is_awaited(p.below_one) || is_awaited(p.offset))
    p = {from->sum, from->below_one, from->offset};
  return p;
}

struct Relay {
  int parts;
  int64_t part_length;
  int lag;           /* the parts between the two blocks of one */
  Partial *partials; /* indexed by [row][part]; NULL if each row is one part, with one block */
  unsigned *tickets; /* one less than the blocks that have started */
};

/* What one block does. Its seat is idle if that is nothing. */
struct Leg {
  Seat seat;
  int part;
  int64_t begin, end;
  Partial *of_row;
  bool sums_only;
};

LANE_FN Leg take_leg(const RowJob &job, const Relay &relay) {
  __shared__ unsigned ticket; /* CUDA does not promise to start blocks in order */
  if (!relay.partials)
    return {{job, THREAD_BITS, blockIdx.x}, 0, 0, job.cols, nullptr, false};
  if (threadIdx.x == 0)
    ticket = atomicAdd(relay.tickets, 1) + 1;
  __syncthreads();
  bool sums_only = ticket % 2 == 0;
  int64_t item = static_cast<int64_t>(ticket / 2) - (sums_only ? 0 : relay.lag);
  if (job.operation == LOG_SUM_EXP) { /* one second block for each row, after all the first ones */
    sums_only = ticket < job.rows * relay.parts;
    item = sums_only ? ticket : (ticket - job.rows * relay.parts) * relay.parts;
  } else if (job.operation == CUMSUM) {
    item = ticket;
  }
  int part = static_cast<unsigned>(item) % relay.parts;
  int64_t row = item < 0 ? job.rows : static_cast<unsigned>(item) / relay.parts;
  int64_t begin = part * relay.part_length;
  return {{job, THREAD_BITS, row},
          part,
          begin,
          smaller(begin + relay.part_length, job.cols),
          relay.partials + row * relay.parts,
          sums_only};
}

using RelayKernel = void (*)(RowJob, Relay);

CuStatus launch_relay(RelayKernel kernel, const RowJob *job, int64_t parts) {
  Relay relay = {0, round_up(divide_up(job->cols, parts), WARP), 0, nullptr, nullptr};
  relay.parts = divide_up(job->cols, relay.part_length);
  if (relay.parts == 1) {
    kernel<<<job->rows, THREADS, 0, gpu_stream()>>>(*job, relay);
    return gpu_launched();
  }
  int64_t items = job->rows * relay.parts;
  relay.lag = smaller(LEAST_LAG + relay.parts, items);
  int64_t blocks = job->operation == CUMSUM        ? items
                   : job->operation == LOG_SUM_EXP ? items + job->rows
                                                   : 2 * (items + relay.lag);
  size_t bytes = (items + 1) * sizeof(Partial);
  void *memory;
  TRY(gpu_allocate(bytes, &memory));
  relay.partials = static_cast<Partial *>(memory);
  relay.tickets = reinterpret_cast<unsigned *>(relay.partials + items);
  CuStatus status = gpu_set_bytes(memory, AWAITED_BYTE, bytes);
  if (status == CUMATRIX_OK) {
    kernel<<<blocks, THREADS, 0, gpu_stream()>>>(*job, relay);
    status = gpu_launched();
  }
  gpu_release(memory);
  return status;
}

} // namespace

#endif
