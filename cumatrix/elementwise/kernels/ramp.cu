/* A ramp on the GPU. */
#include "cumatrix/elementwise/ramp.h"
#include "cumatrix/kernels/grid.cuh"

namespace {

template <CuType TYPE>
__global__ void __launch_bounds__(BLOCK_THREADS)
    ramp_kernel(Grid grid, Walk out, Ramp ramp, int spacing) {
  ThreadStart start(grid);
  Cursor cursor(out, start.row, start.col);
  const int64_t first = start.row * grid.cols + start.col;
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    void *element = cursor.next_straight(out);
    if (start.has(i))
      store_in_ramp(&ramp, element, TYPE, first + i * spacing,
                    fma((double)i, (double)spacing, (double)first));
  }
}

CuStatus ramp_on_gpu(const Ramp *ramp) {
  const Grid grid = plan_grid(ramp->out.rows, ramp->out.cols, false);
  const int spacing = grid.along_rows ? grid.step : grid.step * (int)grid.cols;
  void (*kernel)(Grid, Walk, Ramp, int) = nullptr;
  WITH_CONSTANT_TYPE(TYPE, ramp->out.type, kernel = ramp_kernel<TYPE>)
  kernel<<<grid.blocks, grid.threads, 0, gpu_stream()>>>(grid, plan_walk(ramp->out, grid), *ramp,
                                                         spacing);
  return gpu_launched();
}

} // namespace

const RampKernels UNIT_TABLE(ramp_kernels) = {ramp_on_gpu};
