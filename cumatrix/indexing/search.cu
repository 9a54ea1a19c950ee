#include "base/gpu_runtime.h"
#include "cumatrix/indexing/search.h"

enum { THREADS = 256, BLOCK_VALUES = THREADS * SEARCH_BATCH };

template <CuType TYPE>
static __global__ void __launch_bounds__(THREADS) search_values(const __grid_constant__ Search s) {
  int64_t first = int64_t{blockIdx.x} * BLOCK_VALUES + threadIdx.x;
  search_batch(&s, TYPE, SEARCH_BATCH, first, THREADS, s.values.rows * s.values.cols);
}

CuStatus search_on_gpu(const Search *search) {
  auto blocks = (unsigned)divide_up(search->values.rows * search->values.cols, BLOCK_VALUES);
  WITH_CONSTANT_TYPE(T, search->values.type,
                     search_values<T><<<blocks, THREADS, 0, gpu_stream()>>>(*search))
  return gpu_launched();
}
