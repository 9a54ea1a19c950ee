/* GPU memory that captured work uses, and that must therefore outlive its graphs. */
#ifndef CUMATRIX_BASE_GPU_GRAPH_H
#define CUMATRIX_BASE_GPU_GRAPH_H

#include "base/gpu.h"

/* As memory_release, but puts that off while a graph keeps the memory. The graph being captured, if
   any, keeps it too. */
INTERNAL void release_after_graphs(int device, void *memory);

/* The rest follow gpu_enter. */

/* If the stream is being captured, its graph keeps `memory` from release_after_graphs. */
INTERNAL CuStatus gpu_keep_for_graph(const void *memory);

/* Allocates a copy of host memory. It is ready on return, for any stream, and is never captured. */
INTERNAL CuStatus gpu_upload_at_once(const void *from, size_t bytes, void **memory);

/* Releases the memory whose last graph has ended. The stream must not be capturing. */
INTERNAL void gpu_release_unkept(void);

/* During a capture, makes a copy of host memory that belongs to the graph. */
static inline CuStatus gpu_upload_for_graph(int device, const void *from, size_t bytes,
                                            void **memory) {
  TRY(gpu_upload_at_once(from, bytes, memory));
  CuStatus status = gpu_keep_for_graph(*memory);
  release_after_graphs(device, *memory);
  return status;
}

#endif
