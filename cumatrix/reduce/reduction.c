/* Describes reductions and sends them to their back end. */
#include "cumatrix/reduce/reduction.h"
#include "base/backend.h"
#include "base/gpu.h"
#include "cumatrix/reduce/pinned_buffer.h"
#include <math.h>

/* States are double whatever the elements are, so only the 64-bit units have these kernels. */
#define DECLARE_KERNELS(index, backend, name) INTERNAL const CpuReduceKernels name##_##backend##_64;
#define EACH_CPU_BACKEND(X, name) X(BACKEND_SCALAR, scalar, name) EACH_SIMD_BACKEND(X, name)

EACH_CPU_BACKEND(DECLARE_KERNELS, reduce_kernels)
static const CpuReduceKernels *const cpu_kernels[] = {EACH_CPU_BACKEND(WIDE_UNIT, reduce_kernels)};

Reduction reduction_of(Reducer reducer, const CuMatrix *m, Direction direction) {
  Operand x = direction == COLUMNS ? transposed(operand_of(m)) : operand_of(m);
  if (direction == WHOLE)
    return (Reduction){reducer, .direction = WHOLE, 1, element_count(m), flattened(x)};
  return (Reduction){reducer, .direction = direction, x.rows, x.cols, x};
}

Reduction extreme_of(bool largest, const CuMatrix *m, Direction direction) {
  Reduction job = reduction_of(REDUCE_EXTREME, m, direction);
  job.settings.least = !largest;
  return job;
}

CuStatus norm_of(double p, const CuMatrix *m, Direction direction, Reduction *job, int *result) {
  REQUIRE(p >= 0, "p is %g; it must be 0 or more", p);
  Reducer reducer = p == 0     ? REDUCE_NONZEROS
                    : p == 1   ? REDUCE_MAGNITUDES
                    : p == 2   ? REDUCE_SQUARES
                    : isinf(p) ? REDUCE_EXTREME
                               : REDUCE_POWERS;
  *job = reduction_of(reducer, m, direction);
  job->settings.power = p;
  job->settings.of_magnitudes = true;
  *result = reducer == REDUCE_SQUARES;
  return CUMATRIX_OK;
}

#if HAVE_CUDA

/* The kernel writes to the host, which does the last merges. That takes one launch and no copy. */
static CuStatus reduce_to_host(const Reduction *job, const CpuReduceKernels *host) {
  TRY(gpu_check_may_wait());
  PinnedBuffer *buffer;
  TRY(pinned_buffer_acquire(&buffer));
  Partials partials = {buffer->values, gpu_whole_parts(job->length)};
  int64_t count = partials.parts * fields_of(job->reducer);
  pinned_buffer_mark_pending(buffer, count);
  CuStatus status = gpu_reduce_whole_to_parts(job, partials.data);
  if (status == CUMATRIX_OK)
    status = pinned_buffer_wait(buffer, count);
  if (status == CUMATRIX_OK)
    host->merge_parts(job, partials);
  pinned_buffer_release(buffer);
  return status;
}

#endif

CuStatus run_reduction(const Reduction *job, int device) {
  if (job->lines == 0)
    return CUMATRIX_OK;
  Backend host;
  TRY(backend_enter(CUMATRIX_HOST, &host));
  if (device == CUMATRIX_HOST || (job->to_host && job->length == 0))
    return cpu_kernels[host]->reduce(job);
  CuStatus status = gpu_enter(device);
#if HAVE_CUDA
  if (status == CUMATRIX_OK)
    status = job->to_host              ? reduce_to_host(job, cpu_kernels[host])
             : job->direction == WHOLE ? gpu_reduce_whole(job)
                                       : gpu_reduce_lines(job);
#endif
  return status;
}
