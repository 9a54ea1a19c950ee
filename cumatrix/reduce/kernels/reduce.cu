/* The GPU's driver of reductions. A team of threads in a block folds one part of one line. */
#if LANE_BITS == 64

#include "base/gpu_runtime.h"
#include "cumatrix/reduce/kernels/walk.cuh"

namespace {

constexpr int THREAD_BITS = 8, THREADS = 1 << THREAD_BITS;
constexpr int WAVE = 528, MOST_BLOCKS = 4096, MOST_LINE_PARTS = 2048;
constexpr int MOST_LINE_BITS = 6; /* of a block of interleaved teams that has long lines */
constexpr int LONGEST_SHORT_LINE = 8, SHORT_LINE_LOADS = 8;
static_assert(WAYS == WARP && PART_BITS == THREAD_BITS - WARP_BITS);

/* A team has 2^team_bits members. Each 2^way_bits of them share a piece and take its elements in
   turn. Neighbouring threads read neighbouring memory: they are members of one team, or, if the
   teams are interleaved, the same member of several. */
struct Plan {
  int team_bits, way_bits;
  bool interleaved;
  int64_t piece_length;
  Partials partials; /* with no data if the results are final */
};

struct Seat {
  int64_t line;
  int member;
};

__device__ Seat seat_in(const Plan &plan, unsigned line_block) {
  int line_bits = THREAD_BITS - plan.team_bits, thread = threadIdx.x;
  int64_t first_line = int64_t{line_block} << line_bits;
  if (plan.interleaved)
    return {first_line + (thread & ((1 << line_bits) - 1)), thread >> line_bits};
  return {first_line + (thread >> plan.team_bits), thread & ((1 << plan.team_bits) - 1)};
}

template <Reducer R, typename T>
__device__ __forceinline__ State fold_piece(const Reduction &job, const Plan &plan, Seat seat,
                                            int64_t part) {
  constexpr bool FROM_FLOAT = Walk<R, T>::FROM_FLOAT;
  constexpr int BATCH = Walk<R, T>::BATCH;
  int64_t piece = (part << (plan.team_bits - plan.way_bits)) + (seat.member >> plan.way_bits);
  int64_t begin = piece * plan.piece_length;
  int64_t length = smaller(job.length - begin, plan.piece_length);
  if (seat.line >= job.lines || length <= 0)
    return start_state(R, &job.settings, FROM_FLOAT, 0);
  int ways = 1 << plan.way_bits, way = seat.member & (ways - 1);
  int count = (length - way + ways - 1) >> plan.way_bits;
  T first = *Cursor<T>(job.x, seat.line, begin, 0).at; /* dropped if the reducer ignores it */
  Walk<R, T> walk(job.x, job.y, seat.line, begin, way, plan.way_bits);
  walk.state = start_state(R, &job.settings, FROM_FLOAT, first);
#pragma unroll 1
  for (; count >= BATCH; count -= BATCH) {
    walk.read(BATCH);
    walk.fold(job.settings, BATCH);
  }
  if (count > 0) {
    walk.read(count);
    walk.fold(job.settings, count);
  }
  return walk.state;
}

/* Merges the team's states as a binary tree, whose root member 0 holds. */
template <Reducer R>
__device__ __forceinline__ State merge_team(const Reduction &job, const Plan &plan, State s) {
  __shared__ double exchange[MAX_FIELDS][THREADS];
  int nearest = plan.interleaved ? THREADS >> plan.team_bits : 1;
  int end = nearest << plan.team_bits;
#pragma unroll 1
  for (int distance = min(end, WARP) / 2; distance >= nearest; distance /= 2)
    s = merge_in_warp<R>(job.settings, s, distance);
#pragma unroll 1
  for (int distance = max(nearest, WARP); distance < end; distance *= 2) {
    int branch = threadIdx.x & (2 * distance - nearest); /* the roots of subtrees go on alone */
    for (int f = 0; f < fields_of(R) && branch == distance; f++)
      exchange[f][threadIdx.x] = s.field[f];
    __syncthreads();
    if (branch == 0) {
      State later = s;
      for (int f = 0; f < fields_of(R); f++)
        later.field[f] = exchange[f][threadIdx.x + distance];
      s = merge_states(R, &job.settings, s, later);
    }
  }
  return s;
}

template <Reducer R>
__device__ __forceinline__ void write_line(const Reduction &job, int64_t line, State s) {
  Results results = finish_state(R, &job.settings, s);
#pragma unroll
  for (int result = 0; result < MAX_LINE_RESULTS; result++)
    if (job.outputs[result].data)
      write_result(&job.outputs[result], line, results.value[result]);
}

template <Reducer R>
__device__ __forceinline__ void deliver(const Reduction &job, const Plan &plan, Seat seat,
                                        State s) {
  s = merge_team<R>(job, plan, s);
  if (seat.member != 0 || seat.line >= job.lines)
    return;
  if (!plan.partials.data)
    return write_line<R>(job, seat.line, s);
  for (int f = 0; f < fields_of(R); f++)
    plan.partials.data[(f * plan.partials.parts + blockIdx.y) * job.lines + seat.line] = s.field[f];
}

template <Reducer R, typename T>
__global__ void __launch_bounds__(THREADS, 4)
    fold_parts(const __grid_constant__ Reduction job, const __grid_constant__ Plan plan) {
  Seat seat = seat_in(plan, blockIdx.x);
  deliver<R>(job, plan, seat, fold_piece<R, T>(job, plan, seat, blockIdx.y));
}

/* Rows of x times columns of y. Each is read along its own rows, a tile at a time, and the tile of
   x reaches the interleaved teams through shared memory. The WIDEST tile, which is the usual one,
   has a constant shape, and so needs few registers for addresses. */
template <typename T, bool WIDEST>
__global__ void __launch_bounds__(THREADS, WIDEST ? 4 : 3)
    fold_crossed(const __grid_constant__ Reduction job, const __grid_constant__ Plan plan) {
  constexpr int BATCH_BITS = sizeof(T) == 4 ? 4 : 3, BATCH = 1 << BATCH_BITS;
  __shared__ T staged[THREADS * (BATCH + 1)];
  Seat seat = seat_in(plan, blockIdx.x);
  int team_bits = WIDEST ? THREAD_BITS - MOST_LINE_BITS : plan.team_bits;
  int team = 1 << team_bits, width_bits = team_bits + BATCH_BITS, width = 1 << width_bits;
  int64_t first_line = int64_t{blockIdx.x} << (THREAD_BITS - team_bits);
  int64_t begin = blockIdx.y * plan.piece_length;
  int lines = smaller(job.lines - first_line, THREADS / team), own_line = seat.line - first_line;
  const T *x = static_cast<const T *>(job.x.data) + first_line * job.x.line_stride + begin;
  Cursor<T> y(job.y, seat.line, begin + seat.member, team_bits);
  State s = {};
#pragma unroll 1
  for (int left = smaller(job.length - begin, plan.piece_length); left > 0; left -= width) {
    T xs[BATCH], ys[BATCH];
    y.read(ys, own_line < lines ? (left - seat.member + team - 1) >> team_bits : 0);
#pragma unroll
    for (int i = 0, at = threadIdx.x; i < BATCH; i++, at += THREADS) {
      int line = at >> width_bits, position = at & (width - 1);
      xs[i] = line < lines && position < left ? __ldg(x + line * job.x.line_stride + position) : 0;
    }
    x += width;
#pragma unroll
    for (int i = 0, at = threadIdx.x; i < BATCH; i++, at += THREADS)
      staged[at + (at >> width_bits)] = xs[i];
    __syncthreads();
#pragma unroll
    for (int i = 0, at = own_line * (width + 1) + seat.member; i < BATCH; i++, at += team)
      s = step_state(REDUCE_PRODUCTS, &job.settings, false, s, staged[at], ys[i], 0);
    __syncthreads();
  }
  deliver<REDUCE_PRODUCTS>(job, plan, seat, s);
}

template <Reducer R>
__global__ void __launch_bounds__(THREADS)
    merge_parts(const __grid_constant__ Reduction job, const __grid_constant__ Plan plan) {
  Seat seat = seat_in(plan, blockIdx.x);
  State s = start_state(R, &job.settings, job.type == CUMATRIX_FLOAT, 0), later = s;
  int64_t parts = seat.line < job.lines ? plan.partials.parts : 0;
#pragma unroll 1
  for (int64_t part = seat.member; part < parts; part += 1 << plan.team_bits) {
    for (int f = 0; f < fields_of(R); f++)
      later.field[f] = plan.partials.data[(f * parts + part) * job.lines + seat.line];
    s = part == seat.member ? later : merge_states(R, &job.settings, s, later);
  }
  s = merge_team<R>(job, plan, s);
  if (seat.member == 0 && seat.line < job.lines)
    write_line<R>(job, seat.line, s);
}

/* Short lines need no team, but a thread must take several to have enough loads in flight. */
template <Reducer R, typename T, int LINES>
__global__ void __launch_bounds__(THREADS)
    fold_short_lines(const __grid_constant__ Reduction job, const __grid_constant__ Plan) {
  constexpr bool FROM_FLOAT = Walk<R, T>::FROM_FLOAT;
  constexpr int BATCH = R == REDUCE_POWERS ? 1 : SHORT_LINE_LOADS / LINES;
  int64_t first_line = int64_t{blockIdx.x} * (THREADS * LINES) + threadIdx.x;
  auto element = [&](const Source &source, int k, int position) {
    int64_t line = smaller(first_line + k * THREADS, job.lines - 1);
    return __ldg(static_cast<const T *>(source.data) + line * source.line_stride +
                 position * source.step);
  };
  State s[LINES];
  int length = job.length;
#pragma unroll 1
  for (int at = 0; at < length; at += BATCH) {
    T xs[LINES][BATCH], ys[LINES][BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
#pragma unroll
      for (int k = 0; k < LINES; k++) {
        xs[k][i] = element(job.x, k, min(at + i, length - 1));
        ys[k][i] = operands_of(R) == 2 ? element(job.y, k, min(at + i, length - 1)) : T{};
      }
    }
#pragma unroll
    for (int k = 0; k < LINES; k++) {
      if (at == 0)
        s[k] = start_state(R, &job.settings, FROM_FLOAT, xs[k][0]);
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (at + i < length)
          s[k] = step_state(R, &job.settings, FROM_FLOAT, s[k], xs[k][i], ys[k][i], at + i);
    }
  }
#pragma unroll
  for (int k = 0; k < LINES; k++) {
    count_elements(R, &s[k], length);
    if (first_line + k * THREADS < job.lines)
      write_line<R>(job, first_line + k * THREADS, s[k]);
  }
}

using Kernel = void (*)(Reduction, Plan);

/* Kernels that no call would use are NULL. */
struct Kernels {
  Kernel fold[3], fold_short[2], fold_pairs[2]; /* indexed by CuType; pairs are lines of 1 or 2 */
  Kernel merge;
};

template <Reducer R> constexpr Kernels kernels_of() {
  Kernels found = {
      {fold_parts<R, float>, fold_parts<R, double>, fold_parts<R, int32_t>}, {}, {}, nullptr};
  if constexpr (SERVES_LINES(R)) {
    found.fold_short[CUMATRIX_FLOAT] = fold_short_lines<R, float, 2>;
    found.fold_short[CUMATRIX_DOUBLE] = fold_short_lines<R, double, 2>;
    found.fold_pairs[CUMATRIX_FLOAT] = fold_short_lines<R, float, 4>;
    found.fold_pairs[CUMATRIX_DOUBLE] = fold_short_lines<R, double, 4>;
    found.merge = merge_parts<R>;
  }
  return found;
}

#define LIST_KERNELS(name, fields, operands) kernels_of<REDUCE_##name>(),
constexpr Kernels kernels[] = {EACH_REDUCER(LIST_KERNELS)};

template <bool WIDEST>
constexpr Kernel crossed[] = {fold_crossed<float, WIDEST>, fold_crossed<double, WIDEST>,
                              fold_crossed<int32_t, WIDEST>};

Kernel fold_for(const Reduction *job, const Plan &plan) {
  if (job->direction != CROSSED)
    return kernels[job->reducer].fold[job->type];
  bool widest = plan.team_bits == THREAD_BITS - MOST_LINE_BITS;
  return (widest ? crossed<true> : crossed<false>)[job->type];
}

int64_t line_blocks_of(const Reduction *job, const Plan &plan) {
  return divide_up(job->lines, THREADS >> plan.team_bits);
}

CuStatus launch(Kernel kernel, const Reduction *job, const Plan &plan, dim3 grid) {
  kernel<<<grid, THREADS, 0, gpu_stream()>>>(*job, plan);
  return gpu_launched();
}

/* A member takes many elements where there are lines enough to fill the GPU, as merging is dear. */
Plan plan_lines(const Reduction *job) {
  Plan plan = {};
  plan.interleaved = job->direction != ROWS;
  int64_t share = smaller(larger(job->lines * job->length >> 16, 4), 64);
  plan.team_bits = bits_for(divide_up(job->length, share), THREAD_BITS);
  if (plan.interleaved) {
    /* Wide blocks read memory best, and narrow ones spare a small matrix the second launch. */
    bool small = job->lines * job->length < 1 << 21;
    int line_bits = bits_for(job->lines, small ? 3 : MOST_LINE_BITS);
    plan.team_bits = smaller(plan.team_bits, THREAD_BITS - line_bits);
  } else { /* several neighbours to a load, once each member has a full batch */
    int64_t bytes = job->length * element_bytes(job->type);
    plan.team_bits = larger(plan.team_bits, bits_for(bytes / 64, bytes < 512 ? 2 : 3));
  }
  plan.way_bits = plan.team_bits;
  /* More blocks finish more evenly, but leave more to merge. One wave does, if it is nearly full.
   */
  int64_t blocks = smaller(larger(job->lines * job->length >> 17, WAVE), MOST_BLOCKS);
  int64_t most_parts = blocks / line_blocks_of(job, plan);
  if (most_parts < 4)
    most_parts = divide_up(2 * blocks, line_blocks_of(job, plan));
  int64_t unit = int64_t{64} << plan.team_bits;
  plan.piece_length =
      round_up(divide_up(larger(job->length, 1), smaller(most_parts, MOST_LINE_PARTS)), unit);
  plan.partials.parts = divide_up(larger(job->length, 1), plan.piece_length);
  return plan;
}

} // namespace

CuStatus gpu_reduce_scattered(const Reduction *job, Partials partials) {
  Plan plan = {THREAD_BITS, WARP_BITS, false, piece_length_for(job->length, MOST_PIECES), partials};
  return launch(kernels[job->reducer].fold[job->type], job, plan, dim3(1, partials.parts));
}

CuStatus gpu_reduce_lines(const Reduction *job) {
  const Kernels &chosen = kernels[job->reducer];
  if (job->length > 0 && job->length <= LONGEST_SHORT_LINE && job->type != CUMATRIX_INT32) {
    bool pairs = job->length <= 2;
    return launch((pairs ? chosen.fold_pairs : chosen.fold_short)[job->type], job, {},
                  divide_up(job->lines, THREADS * (pairs ? 4 : 2)));
  }
  Plan plan = plan_lines(job);
  int64_t parts = plan.partials.parts;
  dim3 grid(line_blocks_of(job, plan), parts);
  Kernel fold = fold_for(job, plan);
  if (parts == 1)
    return launch(fold, job, plan, grid);
  void *memory;
  TRY(gpu_allocate(fields_of(job->reducer) * parts * job->lines * sizeof(double), &memory));
  plan.partials.data = static_cast<double *>(memory);
  CuStatus status = launch(fold, job, plan, grid);
  plan.interleaved = true;
  plan.team_bits = bits_for(parts, THREAD_BITS);
  if (status == CUMATRIX_OK)
    status = launch(chosen.merge, job, plan, line_blocks_of(job, plan));
  gpu_release(memory);
  return status;
}

#endif
