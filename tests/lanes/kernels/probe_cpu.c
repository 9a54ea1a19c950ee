#include "tests/lanes/kernels/probe_lanes.h"

static void evaluate(LaneFunction function, void *x, int64_t count) {
  for (Scalar *at = x; at < (Scalar *)x + count; at += LANES)
    store(at, evaluate_lanes(function, load(at)));
}

static void attempt(const Trial *given, double *results) {
  attempt_lanes(given, results);
}

const ProbeKernels UNIT_TABLE(probe_kernels) = {evaluate, attempt};
