/* Captures the library's calls in a CUDA graph. Only a *_cuda_test.c can include this. */
#ifndef CUMATRIX_TESTS_SUPPORT_GRAPH_H
#define CUMATRIX_TESTS_SUPPORT_GRAPH_H

#include "tests/support/harness.h"
#include <cuda_runtime_api.h>

#define assert_cuda(call) assert_int_equal(call, cudaSuccess)

/* Skips the case unless it is on the GPU, and ends a capture that an earlier case failed in. */
static inline void start_graph_case(void) {
  skip_unless_gpu();
  cudaGraph_t abandoned;
  if (cu_device_stream())
    cudaStreamEndCapture(cu_device_stream(), &abandoned);
  cu_device_set_stream(NULL);
}

static inline void begin_capture(void) {
  static cudaStream_t stream;
  if (!stream)
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  assert_ok(cu_device_synchronize());
  cu_device_set_stream(stream);
  assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

/* The graph is then replayed on the default stream. */
static inline cudaGraphExec_t end_capture(void) {
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  assert_cuda(cudaStreamEndCapture(cu_device_stream(), &graph));
  cu_device_set_stream(NULL);
  assert_cuda(cudaGraphInstantiate(&replay, graph, 0));
  assert_cuda(cudaGraphDestroy(graph));
  return replay;
}

/* Ends the capture, replays it so many times, and destroys it. */
static inline void replay_capture(int times) {
  cudaGraphExec_t replay = end_capture();
  for (int i = 0; i < times; i++)
    assert_cuda(cudaGraphLaunch(replay, NULL));
  assert_ok(cu_device_synchronize());
  assert_cuda(cudaGraphExecDestroy(replay));
}

/* Of a replay and of direct calls. */
static inline void assert_same_matrices(const CuMatrix *a, const CuMatrix *b) {
  assert_memory_equal(values_of(a), values_of(b), (size_t)(a->rows * a->cols) * sizeof(double));
}

#endif
