#include "speed-tests/graph.h"
#include <stdio.h>
#include <stdlib.h>

#if HAVE_CUDA
#include <cuda_runtime_api.h>

static void must_cuda(cudaError_t result) {
  if (result == cudaSuccess)
    return;
  fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(result));
  exit(EXIT_FAILURE);
}

void *capture_graph(Work *work, void *context, int calls) {
  int device;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  must(cu_device_selected(&device));
  must_cuda(cudaSetDevice(device));
  must_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  cu_device_set_stream(stream);
  must_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < calls; i++)
    work(context);
  must_cuda(cudaStreamEndCapture(stream, &graph));
  cu_device_set_stream(NULL);
  must_cuda(cudaGraphInstantiate(&ready, graph, 0));
  must_cuda(cudaGraphDestroy(graph));
  must_cuda(cudaStreamDestroy(stream));
  return ready;
}

void replay_graph(void *graph) {
  must_cuda(cudaGraphLaunch(graph, NULL));
}

void free_graph(void *graph) {
  must_cuda(cudaGraphExecDestroy(graph));
}

#else /* No GPU is ever selected, so these are never called. */

void *capture_graph(Work *work, void *context, int calls) {
  (void)work, (void)context, (void)calls;
  abort();
}

void replay_graph(void *graph) {
  (void)graph;
}

void free_graph(void *graph) {
  (void)graph;
}

#endif
