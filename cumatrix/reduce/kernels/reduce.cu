/* The GPU's driver of reductions. A group of threads reduces one part of one line. If lines have
   several parts, a second launch merges them, or the host does if it wants the results. */
#include "base/gpu_runtime.h"
#include "cumatrix/kernels/walk.cuh"
#include "cumatrix/reduce/kernels/reducers.h"

namespace {

constexpr int THREAD_BITS = 8, THREADS = 1 << THREAD_BITS;
constexpr int ONE_WAVE = 528; /* the blocks that an H100 runs at once: 4 on each of 132 SMs */
constexpr int MOST_BLOCKS = 4096, MOST_LINE_CHUNKS = 2048;
constexpr int LONGEST_SHORT_LINE = 8, SHORT_LINES_A_THREAD = 2;
constexpr int WIDEST_LINE_BITS = 6; /* interleaved groups read best with 64 lines to a block */
static_assert(ACCUMULATORS == WARP && PART_BITS == THREAD_BITS - WARP_BITS);
static_assert(MOST_WHOLE_PARTS == 2 * THREADS);

/* Neighbouring threads read neighbouring memory. Along a row they are of one group. For columns the
   groups are interleaved: neighbours have the same rank in the groups of neighbouring lines. */
struct Partition {
  int group_bits;
  int chunk_bits; /* of the threads that share a chunk: the group, or for a whole view a warp */
  bool interleaved;
  int64_t chunk_length;
  Partials partials; /* with no data if the results are final */
  Walk x, y;
};

struct LineGroup {
  int64_t line;
  int rank;
};

LANE_FN LineGroup own_group(const Partition &p) {
  int line_bits = THREAD_BITS - p.group_bits, thread = threadIdx.x;
  int64_t first_line = int64_t{blockIdx.x} << line_bits;
  if (p.interleaved)
    return {first_line + (thread & ((1 << line_bits) - 1)), thread >> line_bits};
  return {first_line + (thread >> p.group_bits), thread & ((1 << p.group_bits) - 1)};
}

/* Merges the group's states as a binary tree, whose root is at rank 0. */
template <Reducer R> LANE_FN State merge_group(const Reduction &job, const Partition &p, State s) {
  __shared__ double exchange[MAX_FIELDS][THREADS];
  int nearest = p.interleaved ? THREADS >> p.group_bits : 1;
  int end = nearest << p.group_bits;
#pragma unroll 1
  for (int distance = min(end, WARP) / 2; distance >= nearest; distance /= 2) {
    State later = s;
    for (int f = 0; f < fields_of(R); f++)
      later.field[f] = __shfl_xor_sync(WHOLE_WARP, s.field[f], distance);
    s = merge_states(R, &job.settings, s, later);
  }
#pragma unroll 1
  for (int distance = max(nearest, WARP); distance < end; distance *= 2) {
    int branch = threadIdx.x & (2 * distance - nearest); /* 0 receives, and `distance` sends */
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

template <Reducer R> LANE_FN void write_line(const Reduction &job, int64_t line, State s) {
  Results results = finish_state(R, &job.settings, s);
#pragma unroll
  for (int result = 0; result < (R == REDUCE_MOMENTS ? 4 : min(fields_of(R), 2)); result++)
    if (job.outputs[result].data)
      write_result(&job.outputs[result], line, results.value[result]);
}

template <Reducer R>
LANE_FN void write_part(const Reduction &job, const Partition &p, LineGroup group, State s) {
  s = merge_group<R>(job, p, s);
  if (group.rank != 0 || group.line >= job.lines)
    return;
  if (!p.partials.data)
    return write_line<R>(job, group.line, s);
  for (int f = 0; f < fields_of(R); f++)
    p.partials.data[(f * p.partials.parts + blockIdx.y) * job.lines + group.line] = s.field[f];
}

/* Only a whole view's walk can wrap. */
LANE_FN Cursor cursor_at(const Walk &walk, int64_t line, int64_t position) {
  return walk.wraps ? Cursor(walk, position) : Cursor(walk, line, position);
}

/* Steps over `count` elements, up to N. It loads them all first, so that the loads overlap. */
template <Reducer R, CuType T, int N>
LANE_FN State step_batch(const Settings &settings, const Partition &p, State s, Cursor &x,
                         Cursor &y, double &position, int count) {
  constexpr bool FROM_FLOAT = !computes_in_double(T);
  /* Floats find their range in a third of the instructions before they become doubles. */
  constexpr bool RANGE_IN_FLOAT = R == REDUCE_MOMENTS && FROM_FLOAT;
  Computed<T> xs[N], ys[N] = {};
  x.load<T>(p.x, xs, count);
  if (operands_of(R) == 2)
    y.load<T>(p.y, ys, count);
  float lowest = INFINITY, highest = -INFINITY;
#pragma unroll
  for (int i = 0; i < N; i++, position += 1 << p.chunk_bits) {
    if (i < count) {
      s = step_state(RANGE_IN_FLOAT ? REDUCE_VARIANCE : R, &settings, FROM_FLOAT, s, xs[i], ys[i],
                     position);
      lowest = fminf(lowest, xs[i]);
      highest = fmaxf(highest, xs[i]);
    }
  }
  count_elements(R, &s, count);
  if (RANGE_IN_FLOAT)
    widen_range(s.field, lowest, highest);
  return s;
}

template <Reducer R, CuType T>
__global__ void __launch_bounds__(THREADS, 4)
    reduce_parts(const __grid_constant__ Reduction job, const __grid_constant__ Partition p) {
  /* These two would run out of registers with a full batch of each operand. */
  constexpr bool HALVED = R == REDUCE_DISTANCE || (R == REDUCE_PRODUCTS && !computes_in_double(T));
  constexpr int BATCH = R == REDUCE_POWERS ? 2 : (HALVED ? 32 : 64) / sizeof(Computed<T>);
  LineGroup group = own_group(p);
  int spacing = 1 << p.chunk_bits, offset = group.rank & (spacing - 1);
  int64_t chunk = (blockIdx.y << (p.group_bits - p.chunk_bits)) + (group.rank >> p.chunk_bits);
  int64_t begin = chunk * p.chunk_length, length = smaller(job.length - begin, p.chunk_length);
  State s = start_state(R, &job.settings, !computes_in_double(T), 0);
  if (group.line < job.lines && length > 0) {
    double first = load_element(cursor_at(p.x, group.line, begin).address, 0, T);
    s = start_state(R, &job.settings, !computes_in_double(T), first);
    Cursor x = cursor_at(p.x, group.line, begin + offset),
           y = cursor_at(p.y, group.line, begin + offset);
    double position = begin + offset;
    int count = (length - offset + spacing - 1) >> p.chunk_bits;
#pragma unroll 1
    for (; count >= BATCH; count -= BATCH)
      s = step_batch<R, T, BATCH>(job.settings, p, s, x, y, position, BATCH);
    if (count > 0)
      s = step_batch<R, T, BATCH>(job.settings, p, s, x, y, position, count);
  }
  write_part<R>(job, p, group, s);
}

/* Rows of x times columns of y. Each matrix is read along its own rows, a tile at a time, and the
   tile of x is transposed through shared memory. A constant shape saves registers. */
template <CuType T>
__global__ void __launch_bounds__(THREADS, 4)
    reduce_rows_by_columns(const __grid_constant__ Reduction job,
                           const __grid_constant__ Partition p) {
  constexpr int LINES = 1 << WIDEST_LINE_BITS, GROUP = THREADS / LINES;
  constexpr int BATCH = 64 / sizeof(Computed<T>), WIDTH = GROUP * BATCH;
  __shared__ Computed<T> staged[LINES][WIDTH + 1];
  __builtin_assume(!p.y.wraps);
  LineGroup group = own_group(p);
  int64_t first_line = int64_t{blockIdx.x} * LINES, begin = blockIdx.y * p.chunk_length;
  int lines = smaller(job.lines - first_line, LINES), own_line = threadIdx.x % LINES;
  int x_line = threadIdx.x / WIDTH, x_col = threadIdx.x % WIDTH;
  const char *x = Cursor(p.x, first_line + x_line, begin + x_col).address;
  Cursor y(p.y, group.line, begin + group.rank);
  State s = {};
#pragma unroll 1
  for (int left = smaller(job.length - begin, p.chunk_length); left > 0; left -= WIDTH) {
    Computed<T> xs[BATCH], ys[BATCH];
    y.load<T>(p.y, ys, own_line < lines ? (left - group.rank + GROUP - 1) / GROUP : 0);
#pragma unroll
    for (int i = 0, down = 0; i < BATCH; i++, down += THREADS / WIDTH)
      xs[i] = x_line + down < lines && x_col < left
                  ? (Computed<T>)load_element(x + down * p.x.row_bytes, 0, T)
                  : 0;
    x += WIDTH * element_bytes(T);
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      staged[x_line + i * (THREADS / WIDTH)][x_col] = xs[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < BATCH; i++)
      s = step_state(REDUCE_PRODUCTS, &job.settings, false, s,
                     staged[own_line][group.rank + i * GROUP], ys[i], 0);
    __syncthreads();
  }
  write_part<REDUCE_PRODUCTS>(job, p, group, s);
}

/* A whole view's parts must merge neighbour with neighbour, as on the host. So a thread takes two
   of them, and the lanes take theirs in bit-reversed order, as merge_group starts with the
   farthest. */
template <Reducer R>
__global__ void __launch_bounds__(THREADS)
    merge_parts(const __grid_constant__ Reduction job, const __grid_constant__ Partition p) {
  LineGroup group = own_group(p);
  State s = start_state(R, &job.settings, !computes_in_double(job.x.type), 0), later = s;
  int parts = group.line < job.lines ? p.partials.parts : 0;
  int first = group.rank, end = parts, step = 1 << p.group_bits;
  if (job.direction == WHOLE) {
    first = 2 * ((group.rank & -WARP) | __brev(group.rank) >> (32 - WARP_BITS));
    end = min(first + 2, parts);
    step = 1;
  }
#pragma unroll 1
  for (int part = first; part < end; part += step) {
    for (int f = 0; f < fields_of(R); f++)
      later.field[f] = p.partials.data[(f * parts + part) * job.lines + group.line];
    s = part == first ? later : merge_states(R, &job.settings, s, later);
  }
  s = merge_group<R>(job, p, s);
  if (group.rank == 0 && group.line < job.lines)
    write_line<R>(job, group.line, s);
}

/* Short lines need no group, but a thread must take several to have enough loads in flight. */
template <Reducer R, CuType T>
__global__ void __launch_bounds__(THREADS)
    reduce_short_lines(const __grid_constant__ Reduction job, const __grid_constant__ Partition) {
  constexpr int LINES = SHORT_LINES_A_THREAD, BATCH = R == REDUCE_POWERS ? 1 : 4;
  int64_t first_line = int64_t{blockIdx.x} * (THREADS * LINES) + threadIdx.x;
  int length = job.length;
  auto element = [&](const Operand &x, int k, int col) {
    int64_t line = smaller(first_line + k * THREADS, job.lines - 1);
    return load_element(x.data, line * x.row_step + min(col, length - 1) * x.col_step, T);
  };
  State s[LINES];
#pragma unroll 1
  for (int at = 0; at < length; at += BATCH) {
    Computed<T> xs[LINES][BATCH], ys[LINES][BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
#pragma unroll
      for (int k = 0; k < LINES; k++) {
        xs[k][i] = element(job.x, k, at + i);
        ys[k][i] = operands_of(R) == 2 ? element(job.y, k, at + i) : 0;
      }
    }
#pragma unroll
    for (int k = 0; k < LINES; k++) {
      if (at == 0)
        s[k] = start_state(R, &job.settings, !computes_in_double(T), xs[k][0]);
#pragma unroll
      for (int i = 0; i < BATCH; i++)
        if (at + i < length)
          s[k] = step_state(R, &job.settings, !computes_in_double(T), s[k], xs[k][i], ys[k][i],
                            at + i);
    }
  }
#pragma unroll
  for (int k = 0; k < LINES; k++) {
    count_elements(R, &s[k], length);
    if (first_line + k * THREADS < job.lines)
      write_line<R>(job, first_line + k * THREADS, s[k]);
  }
}

using Kernel = void (*)(Reduction, Partition);

struct Kernels {
  Kernel parts, short_lines, merge, rows_by_columns;
};

template <Reducer R, CuType T> constexpr Kernels kernels_of() {
  if constexpr (!is_basic_type(T) && !SERVES_ANY_TYPE(R))
    return {};
  else if constexpr (is_basic_type(T) && SERVES_LINES(R))
    return {reduce_parts<R, T>, reduce_short_lines<R, T>, merge_parts<R>,
            reduce_rows_by_columns<T>};
  else
    return {reduce_parts<R, T>, nullptr, merge_parts<R>, nullptr};
}

#define LIST_KERNELS(name, fields, operands) kernels_of<REDUCE_##name, T>(),
template <CuType T> constexpr Kernels kernels[] = {EACH_REDUCER(LIST_KERNELS)};

Kernels kernels_for(const Reduction *job) {
  WITH_CONSTANT_TYPE(T, job->x.type, return kernels<T>[job->reducer])
  __builtin_unreachable();
}

bool transposes_tiles(const Reduction *job) {
  return job->direction == ROWS_BY_COLUMNS && job->lines >= WARP && job->length >= WARP;
}

int64_t line_blocks_of(const Reduction *job, const Partition &p) {
  return divide_up(job->lines, THREADS >> p.group_bits);
}

CuStatus launch(Kernel kernel, const Reduction *job, const Partition &p, dim3 grid) {
  kernel<<<grid, THREADS, 0, gpu_stream()>>>(*job, p);
  return gpu_launched();
}

/* Merging is costly, so each thread takes as many elements as still leaves the GPU full. */
Partition partition(const Reduction *job) {
  int64_t elements = job->lines * job->length, per_thread = smaller(larger(elements >> 16, 4), 64);
  Partition p = {};
  p.interleaved = job->direction != ROWS;
  p.group_bits = ceil_log2(divide_up(job->length, per_thread), THREAD_BITS);
  if (transposes_tiles(job)) {
    p.group_bits = THREAD_BITS - WIDEST_LINE_BITS;
  } else if (p.interleaved) { /* blocks of 8 lines spare a small matrix the second launch */
    int line_bits = ceil_log2(job->lines, elements < 1 << 21 ? 3 : WIDEST_LINE_BITS);
    p.group_bits = smaller(p.group_bits, THREAD_BITS - line_bits);
  } else { /* 4 or 8 threads coalesce their loads, if the row has a full batch for each */
    int64_t bytes = job->length * element_bytes(job->x.type);
    p.group_bits = larger(p.group_bits, ceil_log2(bytes / 64, bytes < 512 ? 2 : 3));
  }
  p.chunk_bits = p.group_bits;
  /* More blocks finish more evenly, but leave more to merge. With under 4 chunks a line, rounding
     down would leave many SMs idle, so it aims for twice the blocks. */
  int64_t blocks = smaller(larger(elements >> 17, ONE_WAVE), MOST_BLOCKS);
  int64_t chunks = blocks / line_blocks_of(job, p), length = larger(job->length, 1);
  if (chunks < 4)
    chunks = divide_up(2 * blocks, line_blocks_of(job, p));
  p.chunk_length =
      round_up(divide_up(length, smaller(chunks, MOST_LINE_CHUNKS)), 64 << p.group_bits);
  p.partials.parts = divide_up(length, p.chunk_length);
  p.x = plan_straight_walk(job->x, 0, 1 << p.group_bits);
  p.y = plan_straight_walk(job->y, 0, 1 << p.group_bits);
  return p;
}

Partition whole_partition(const Reduction *job) {
  return {THREAD_BITS,
          WARP_BITS,
          false,
          chunk_length_for(job->length, MOST_CHUNKS),
          {nullptr, gpu_whole_parts(job->length)},
          plan_walk(job->x, WARP),
          plan_walk(job->y, WARP)};
}

CuStatus reduce_and_merge(Kernel kernel, const Reduction *job, Partition p) {
  int64_t parts = p.partials.parts;
  dim3 grid(line_blocks_of(job, p), parts);
  if (parts == 1)
    return launch(kernel, job, p, grid);
  void *memory;
  TRY(gpu_allocate(fields_of(job->reducer) * parts * job->lines * sizeof(double), &memory));
  p.partials.data = static_cast<double *>(memory);
  CuStatus status = launch(kernel, job, p, grid);
  if (job->direction != WHOLE) {
    p.interleaved = true;
    p.group_bits = ceil_log2(parts, THREAD_BITS);
  }
  if (status == CUMATRIX_OK)
    status = launch(kernels_for(job).merge, job, p, line_blocks_of(job, p));
  gpu_release(memory);
  return status;
}

} // namespace

CuStatus gpu_reduce_whole(const Reduction *job) {
  return reduce_and_merge(kernels_for(job).parts, job, whole_partition(job));
}

CuStatus gpu_reduce_whole_to_parts(const Reduction *job, double *partials) {
  Partition p = whole_partition(job);
  p.partials.data = partials;
  return launch(kernels_for(job).parts, job, p, dim3(1, p.partials.parts));
}

CuStatus gpu_reduce_lines(const Reduction *job) {
  const Kernels chosen = kernels_for(job);
  if (job->length > 0 && job->length <= LONGEST_SHORT_LINE)
    return launch(chosen.short_lines, job, {},
                  divide_up(job->lines, THREADS * SHORT_LINES_A_THREAD));
  return reduce_and_merge(transposes_tiles(job) ? chosen.rows_by_columns : chosen.parts, job,
                          partition(job));
}
