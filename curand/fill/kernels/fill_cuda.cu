/* The GPU's fill driver. driver.h explains tiles and attempts. A warp takes one tile, in steps of
   one group a thread, so no warp ever waits for another. */
#include "base/gpu_runtime.h"
#include "curand/distributions/common/define.h"
#include "curand/fill/driver.h"
#include "curand/fill/kernels/cuda_strided.cuh"

namespace {

constexpr int WARPS_IN_BLOCK = 4, LONGEST_TILE = 2048;

/* A low occupancy target lets the compiler keep constants in registers rather than remake them.
   Samplers that wait for memory gain more from occupancy; 0 lets the compiler choose. */
SHARED_FN constexpr int least_resident_blocks(SamplerShape shape) {
  return shape.operands == 0 && (LANE_BITS == 64 || shape.retry == NO_RETRY) ? 5 : shape.gpu_blocks;
}

/* A kernel's arguments are copied at each launch, so it takes only the operands that it reads. */
template <int COUNT> struct Operands { TiledOperand each[COUNT]; };
template <> struct Operands<0> { const TiledOperand *each; };

/* A branch on the engine at run time would cost Philox a tenth of its speed. */
template <class S, bool XOSHIRO>
__global__ void __launch_bounds__(WARPS_IN_BLOCK *WARP, least_resident_blocks(S::shape))
    fill_kernel(const __grid_constant__ Launch launch,
                const __grid_constant__ typename S::Setup setup,
                const __grid_constant__ Operands<S::shape.operands> operands) {
  constexpr SamplerShape shape = S::shape;
  extern __shared__ __align__(16) char shared[];
  const int lane = threadIdx.x, length = launch.tile_length;
  const uint32_t tile_number = blockIdx.x * WARPS_IN_BLOCK + threadIdx.y;
  const uint64_t distance = (uint64_t)tile_number * (uint32_t)length;
  const int64_t origin = (int64_t)distance - launch.lead;
  if (origin >= launch.count)
    return;

  Tile tile;
  tile.first_group = (launch.first_group + distance / shape.values) & UINT64_MAX / shape.values;
  tile.begin = tile_number == 0 ? launch.lead : 0;
  tile.end = (int)smaller(length, launch.count - origin);
  tile.source = operands.each;
  const int count = tile.end - tile.begin;
  const bool is_complete = count == length;

  /* A flat operand is read where it lies, whatever its type and alignment. That leaves the shared
     memory for longer tiles and more warps. */
  Scalar *staged = (Scalar *)(shared + threadIdx.y * launch.warp_bytes);
  Scalar *buffer = staged + length;
  UNROLLED_FOR (i, shape.operands) {
    if (tile.source[i].flat) {
      tile.operand[i] = tile_in_memory(tile.source[i], origin, is_complete);
      continue;
    }
    for (int j = lane; !is_complete && j < length; j += WARP)
      buffer[j] = 0;
    __syncwarp();
    read_tile<shape.operands>(tile.source[i], shape.takes_lower_bound && i == 0,
                              origin + tile.begin, count, buffer + tile.begin, lane);
    __syncwarp();
    tile.operand[i] = {buffer, true};
    buffer += length;
  }

  const bool direct = is_complete && launch.out.direct;
  tile.out = direct ? (Scalar *)launch.out.walk.data + origin : staged;
  const Engine engine = {launch.engine.keys, launch.engine.stream, XOSHIRO};
  uint32_t unaccepted = first_attempt<S>(launch, engine, setup, tile, lane);
  if constexpr (shape.retry != NO_RETRY)
    retry_in_tile<S>(launch, engine, setup, tile, unaccepted, (uint16_t *)buffer, lane);
  if (!direct) {
    __syncwarp();
    write_tile<shape.arithmetic>(launch.out, origin + tile.begin, count, staged + tile.begin,
                                 launch.tile_type, launch.bounds, lane);
  }
}

/* Long tiles spread a warp's set-up and retries, but their shared memory limits the warps. Samplers
   that read operands and seldom retry are bound by memory, which serves short tiles faster;
   but halves need long ones to keep enough bytes in flight. xoshiro is fastest by whole pages. */
int choose_tile_length(SamplerShape shape, const Launch &launch, int shared_bytes_per_element) {
  int most_bytes = shape.retry != NO_RETRY ? 10240 : 8192;
  int length = shape.retry == NO_RETRY ? LONGEST_TILE : 32 * WARP; /* one mask bit a value */
  if (launch.engine.xoshiro)
    length = (int)smaller(length, PAGE_GROUPS * shape.values);
  else if (shape.operands && !launch.out.half_rows &&
           (shape.retry == NO_RETRY || shape.values == 4))
    length = 8 * WARP;
  const int64_t warps = busy_warps();
  while (length > steps_unrolled(shape) * WARP * shape.values &&
         (length * shared_bytes_per_element > most_bytes || launch.count < length * warps))
    length /= 2;
  return length;
}

CuStatus launch_fill(const void *kernel, SamplerShape shape, const Fill *fill) {
  Launch launch;
  launch.out = tiled(fill->out, 0, fill->tile_type, fill->origin.position, shape.values);
  /* A group of over 16 bytes would be stored in half sectors. */
  launch.out.direct &=
      !(fill->in_place && shape.retry != NO_RETRY) && shape.values * sizeof(Scalar) <= 16;
  Operands<CUMATRIX_MAX_PARAMETERS> operands;
  int buffers = 1;
  for (int i = 0; i < shape.operands; i++) {
    operands.each[i] =
        tiled(fill->operand[i], fill->number[i], UNIT_TYPE, fill->origin.position, shape.values);
    buffers += !operands.each[i].flat;
  }
  const int element_bytes = buffers * sizeof(Scalar) + (shape.retry != NO_RETRY) * sizeof(uint16_t);
  start_engine(&launch.engine, fill->origin.seed, fill->origin.stream, fill->origin.xoshiro);
  launch.count = fill->count;
  launch.tile_length = choose_tile_length(shape, launch, element_bytes);
  launch.lead = (int)(fill->origin.position % launch.tile_length);
  launch.first_group = (fill->origin.position - launch.lead) / shape.values;
  launch.warp_bytes = launch.tile_length * element_bytes;
  launch.tile_type = fill->tile_type;
  launch.bounds = fill->bounds;
  launch.table = (const ScalarWord *)fill->table;

  void *arguments[] = {&launch, (void *)fill->setup, &operands};
  int64_t blocks = divide_up(launch.lead + fill->count, launch.tile_length * WARPS_IN_BLOCK);
  return gpu_check(cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3(WARP, WARPS_IN_BLOCK),
                                    arguments, WARPS_IN_BLOCK * launch.warp_bytes, gpu_stream()),
                   "launch a fill");
}

template <class S> CuStatus run_on_gpu([[maybe_unused]] const Fill *fill) {
  if constexpr (!runs_in_these_lanes(S::shape))
    return CUMATRIX_UNSUPPORTED;
  else if (fill->axes)
    return launch_strided((const void *)strided_kernel<S>, S::shape, fill);
  else
    return launch_fill(fill->origin.xoshiro ? (const void *)fill_kernel<S, true>
                                            : (const void *)fill_kernel<S, false>,
                       S::shape, fill);
}

} // namespace

#undef ON_SAMPLER
#define ON_SAMPLER(function)                                                                       \
  namespace {                                                                                      \
  struct function##_Sampler {                                                                      \
    using Setup = function##_Setup;                                                                \
    static constexpr SamplerShape shape = function##_shape;                                        \
    LANE_FN Real sample(const Setup *setup, Attempt *attempt, int slot) {                          \
      return function(setup, attempt, slot);                                                       \
    }                                                                                              \
  };                                                                                               \
  }                                                                                                \
  DECLARE_UNIT_TABLES(SamplerKernel, function)                                                     \
  const SamplerKernel UNIT_TABLE(function) = {run_on_gpu<function##_Sampler>, false};

#include "all_distributions.h"
