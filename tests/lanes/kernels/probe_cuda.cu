#include "tests/lanes/kernels/probe_lanes.h"

static __global__ void evaluate_kernel(LaneFunction function, Scalar *x) {
  Scalar *at = x + (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
  *at = evaluate_lanes(function, *at);
}

static __global__ void attempt_kernel(Trial given, double *results) {
  attempt_lanes(&given, results);
}

static void evaluate(LaneFunction function, void *x, int64_t count) {
  evaluate_kernel<<<(unsigned)(count / PROBE_ALIGNMENT), PROBE_ALIGNMENT>>>(function, (Scalar *)x);
}

static void attempt(const Trial *given, double *results) {
  attempt_kernel<<<1, 1>>>(*given, results);
}

const ProbeKernels UNIT_TABLE(probe_kernels) = {evaluate, attempt};
