/* Sobol points on a GPU. A thread keeps one dimension's scramble in registers, and writes the same
   element of each group in a run of groups. */
#include "base/gpu_runtime.h"
#include "curand/sobol/kernels/points.h"
#include <stdlib.h>

namespace {

constexpr int THREADS = 256, UNROLL_BITS = 3, UNROLLED = 1 << UNROLL_BITS;
constexpr int WIDE_GROUP = 1024;
/* Short runs keep the stores close together. Long ones repay a thread's set-up, which matters once
   the arithmetic is the limit. */
constexpr int UNIFORM_RUN = 24, GAUSSIAN_RUN = 128;
constexpr int THREADS_A_MULTIPROCESSOR = 4096; /* runs shorten until there are that many */

/* Runs start at multiples of UNROLLED groups, so the first and last may reach outside the fill. */
struct Runs {
  int group_bits;
  int groups;           /* in a run */
  unsigned blocks;      /* to a run */
  uint32_t first_point; /* of the first run */
  bool by_columns;      /* neighbouring threads take neighbouring points, for a transpose */
  int64_t pitch;        /* the bytes from one group to the next */
};

/* Keeps a value in a register, where the compiler would work it out again at each use. */
__device__ void pin(uint32_t &word) {
  asm volatile("" : "+r"(word));
}

template <class T> __device__ void pin(T *&address) {
  asm volatile("" : "+l"(address));
  __builtin_assume(__isGlobal(address));
}

/* Stores a value if it is wanted, and moves on to the next group. */
template <bool is_half>
__device__ void put(char *&to, int64_t pitch, CuType type, Real value, bool wanted) {
  pin(to);
  if (wanted && is_half)
    *(uint16_t *)to = half_from_float(type, (float)value);
  else if (wanted)
    *(Scalar *)to = value;
  to += pitch;
}

template <bool gaussian, bool scrambled, bool is_half>
__global__ void __launch_bounds__(THREADS)
    sobol_kernel(const __grid_constant__ SobolJob job, const Runs runs) {
  const int bits = runs.group_bits;
  const unsigned run = blockIdx.x / runs.blocks, mask = (1U << bits) - 1, cols = job.out.cols;
  const unsigned element = (blockIdx.x - run * runs.blocks) * THREADS + threadIdx.x;
  if (element >= cols << bits)
    return;
  const unsigned offset = runs.by_columns ? element & mask : element / cols;
  const unsigned dimension = runs.by_columns ? element >> bits : element - offset * cols;
  /* Offsets count from the first row, so that a warp's stores are aligned as the output is. */
  uint32_t start = runs.first_point + (run * runs.groups << bits);
  const uint32_t index = start + ((job.first + offset) & mask);
  const int64_t row = (int64_t)index - job.first;
  const int begin = (int)larger(-(row >> bits), 0);
  const int end = (int)smaller((job.out.rows - row + mask) >> bits, runs.groups);

  const uint32_t *directions = job.directions + dimension;
  pin(directions);
  uint32_t digits[UNROLLED] = {digits_of_point(directions, index)}, steps[UNROLL_BITS];
  UNROLL
  for (int i = 0; i < UNROLL_BITS; i++)
    steps[i] = step_to_next_group(directions, bits, bits + i);
  Scramble scramble = scramble_of(job.key, dimension);
  for (int i = 0; i < 2; i++) {
    pin(scramble.factor[i]);
    pin(scramble.addend[i]);
  }
  constexpr int64_t bytes = is_half ? 2 : sizeof(Scalar);
  char *to = (char *)job.out.data + (row * job.out.row_step + dimension * job.out.col_step) * bytes;

#pragma unroll 1
  for (int group = 0; group < end; group += UNROLLED) {
    start += UNROLLED << bits;
    const uint32_t last_step = step_to_next_group(directions, bits, trailing_zeros(start));
    UNROLL
    for (int i = 1; i < UNROLLED; i++)
      digits[i] = digits[i - 1] ^ steps[i % 2 ? 0 : i % 4 ? 1 : 2];
    Real values[UNROLLED];
    UNROLL
    for (int i = 0; i < UNROLLED; i += MOST_SIDE_BY_SIDE)
      coordinates_of({gaussian, scrambled, job.most}, &scramble, digits + i, MOST_SIDE_BY_SIDE,
                     values + i);
    digits[0] = digits[UNROLLED - 1] ^ last_step;
    if (group >= begin && group + UNROLLED <= end) {
      UNROLL
      for (int i = 0; i < UNROLLED; i++)
        put<is_half>(to, runs.pitch, job.out.type, values[i], true);
    } else {
      UNROLL
      for (int i = 0; i < UNROLLED; i++)
        put<is_half>(to, runs.pitch, job.out.type, values[i],
                     group + i >= begin && group + i < end);
    }
  }
}

template <bool is_half> auto kernel_for(const SobolJob *job) {
  if (job->gaussian)
    return job->scrambled ? sobol_kernel<true, true, is_half> : sobol_kernel<true, false, is_half>;
  return job->scrambled ? sobol_kernel<false, true, is_half> : sobol_kernel<false, false, is_half>;
}

/* If there are the rows, a group is wide, and a warp's stores are aligned alike in every group. */
int group_bits_for(Operand out) {
  int bits = 0;
  while ((out.cols << bits < WIDE_GROUP || out.row_step * (1 << bits) % WARP != 0) &&
         2 * UNROLLED << bits <= out.rows)
    bits++;
  return bits;
}

CuStatus fill(const SobolJob *job) {
  const Operand out = job->out;
  const int bits = group_bits_for(out);
  const int64_t width = out.cols << bits, first_point = job->first & -(UNROLLED << bits);
  const int64_t groups = divide_up(job->first + out.rows - first_point, 1 << bits);
  const int64_t threads = (int64_t)gpu_multiprocessors() * THREADS_A_MULTIPROCESSOR;
  const int64_t run = smaller(round_up(divide_up(groups * width, threads), UNROLLED),
                              job->gaussian ? GAUSSIAN_RUN : UNIFORM_RUN);
  const int64_t pitch = out.row_step * (element_bytes(out.type) << bits);
  const Runs runs = {bits,
                     (int)run,
                     (unsigned)divide_up(width, THREADS),
                     (uint32_t)first_point,
                     llabs(out.row_step) < llabs(out.col_step),
                     pitch};

  auto kernel = kernel_for<false>(job);
#if LANE_BITS == 32
  if (is_half_type(out.type))
    kernel = kernel_for<true>(job);
#endif
  kernel<<<(unsigned)(divide_up(groups, run) * runs.blocks), THREADS, 0, gpu_stream()>>>(*job,
                                                                                         runs);
  return gpu_launched();
}

} // namespace

const SobolKernels UNIT_TABLE(sobol_kernels) = {fill};
