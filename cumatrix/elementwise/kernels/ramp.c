/* A ramp on the host, a run of elements at a time. */
#include "cumatrix/elementwise/ramp.h"
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"

enum { RUN = 1024, GRAIN = 1 << 16 };

INLINE_FN void fill_run(Ramp ramp, char *run, CuType type, int64_t first, int count) {
#pragma omp simd
  for (int i = 0; i < count; i++)
    store_in_ramp(&ramp, run + i * element_bytes(type), type, first + i, (double)first + i);
}

static void fill_range(const void *context, int64_t begin, int64_t end) {
  const Ramp *ramp = context;
  const CuType type = ramp->out.type;
  uint64_t buffer[RUN];
  for (int64_t first = begin; first < end; first += RUN) {
    int count = (int)smaller(RUN, end - first);
    void *in_place = dense_run(&ramp->out, type, first, count), *run = in_place ? in_place : buffer;
    WITH_CONSTANT_TYPE(constant, type, fill_run(*ramp, run, constant, first, count))
    if (!in_place)
      unpack_run(&ramp->out, first, count, buffer, type);
  }
}

static CuStatus ramp_on_host(const Ramp *ramp) {
  parallel_for(ramp->out.rows * ramp->out.cols, GRAIN, fill_range, ramp);
  return CUMATRIX_OK;
}

const RampKernels UNIT_TABLE(ramp_kernels) = {ramp_on_host};
