#include "base/gpu_runtime.h"
#include "cumatrix/batches/kernels/small.h"

namespace {

constexpr int THREADS = 128, MOST_SHARED_BYTES = 48 << 10;

/* A row of the block is the team of one matrix. It works in shared memory if there is room. */
__global__ void factor_each(CuMatrix first, int64_t count, bool in_shared) {
  extern __shared__ Scalar shared[];
  int order = (int)first.rows;
  int64_t matrix = int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (matrix >= count)
    return;
  Square a = {static_cast<Scalar *>(first.data) + matrix * order * first.stride, first.stride};
  if (in_shared)
    factor_square(a, {shared + threadIdx.y * order * order, order}, order, threadIdx.x, blockDim.x);
  else
    factor_square(a, a, order, threadIdx.x, blockDim.x);
}

CuStatus factor(const CuMatrix *first, int64_t count) {
  int64_t order = first->rows, team = smaller(order, THREADS), teams = larger(WARP / team, 1);
  int64_t bytes = teams * order * order * (int64_t)sizeof(Scalar);
  bool in_shared = bytes <= MOST_SHARED_BYTES;
  factor_each<<<(unsigned)divide_up(count, teams), dim3((unsigned)team, (unsigned)teams),
                in_shared ? bytes : 0, gpu_stream()>>>(*first, count, in_shared);
  return gpu_launched();
}

__global__ void substitute_each(Substitutions job) {
  int64_t system = int64_t{blockIdx.x} * THREADS + threadIdx.x, matrix = system / job.x.cols;
  if (matrix < job.count)
    substitute_column(&job, matrix, system - matrix * job.x.cols);
}

CuStatus substitute(const Substitutions *job) {
  unsigned blocks = (unsigned)divide_up(job->count * job->x.cols, THREADS);
  substitute_each<<<blocks, THREADS, 0, gpu_stream()>>>(*job);
  return gpu_launched();
}

} // namespace

const BatchKernels UNIT_TABLE(batch_kernels) = {factor, substitute};
