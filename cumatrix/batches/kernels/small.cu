#include "base/gpu_runtime.h"
#include "cumatrix/batches/kernels/small.h"

namespace {

constexpr int THREADS = 128;

/* A row of the block is the team of one matrix, which fits in shared memory. */
__global__ void factor_each(CuMatrix first, int64_t count) {
  extern __shared__ Scalar shared[];
  int order = (int)first.rows;
  int64_t matrix = int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (matrix < count)
    factor_square(nth_square(&first, matrix), {shared + threadIdx.y * order * order, order}, order,
                  threadIdx.x, blockDim.x);
}

CuStatus factor(const CuMatrix *first, int64_t count) {
  unsigned order = (unsigned)first->rows, teams = (unsigned)larger(WARP / order, 1);
  factor_each<<<(unsigned)divide_up(count, teams), dim3(order, teams),
                sizeof(Scalar) * teams * order * order, gpu_stream()>>>(*first, count);
  return gpu_launched();
}

/* A block takes a matrix, so that its diagonal is read before any of it is overwritten. */
__global__ void finish_each(CuMatrix first, const int *infos) {
  Square a = nth_square(&first, blockIdx.x);
  int order = (int)first.rows;
  bool good = has_good_pivots(a, order, threadIdx.y * WARP + threadIdx.x, blockDim.y * WARP);
  bool definite = __syncthreads_and(good) && infos[blockIdx.x] == 0;
  for (int row = threadIdx.y; row < order; row += blockDim.y)
    finish_row(a, order, row, definite, threadIdx.x, WARP);
}

CuStatus finish_factors(const CuMatrix *first, int64_t count, const int *infos) {
  finish_each<<<(unsigned)count, dim3(WARP, 16), 0, gpu_stream()>>>(*first, infos);
  return gpu_launched();
}

__global__ void substitute_each(Substitutions job, int team) {
  int64_t system = (int64_t{blockIdx.x} * THREADS + threadIdx.x) / team;
  int64_t matrix = system / job.x.cols;
  if (matrix < job.count)
    substitute_column(&job, matrix, system - matrix * job.x.cols, threadIdx.x % team, team);
}

/* The fewer systems a matrix has, the more threads share each. A team also coalesces the reads of a
   long system that lies along a row. */
CuStatus substitute(const Substitutions *job) {
  int team = job->x.row_step == 1 && job->x.rows > 20 ? 8 : 1;
  while (team < WARP && 2 * team * job->x.cols < job->x.rows)
    team *= 2;
  unsigned blocks = (unsigned)divide_up(job->count * job->x.cols * team, THREADS);
  substitute_each<<<blocks, THREADS, 0, gpu_stream()>>>(*job, team);
  return gpu_launched();
}

} // namespace

const BatchKernels UNIT_TABLE(batch_kernels) = {factor, finish_factors, substitute};
