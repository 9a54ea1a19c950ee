/* The GPU's fill driver. curand/fill.h explains tiles and attempts. A warp takes one tile, in
   steps of one group a thread, so no warp ever waits for another. */
#include "base/gpu_runtime.h"
#include "curand/kernels/cuda_attempts.cuh"

namespace {

constexpr int WARPS_IN_BLOCK = 4;
constexpr int BUSY_WARPS = 32; /* on each multiprocessor; tiles shrink until there are this many */

/* Told that few blocks will do, the compiler keeps constants in registers rather than remake them.
   Samplers that wait for memory would rather have the blocks; 0 leaves the choice to it. */
SHARED_FN constexpr int blocks_enough(SamplerShape shape) {
  return shape.operands == 0 && (LANE_BITS == 64 || shape.retry == NEVER) ? 5 : 0;
}

template <class S>
__global__ void __launch_bounds__(WARPS_IN_BLOCK *WARP, blocks_enough(S::shape))
    fill_kernel(const __grid_constant__ Launch launch,
                const __grid_constant__ typename S::Setup setup) {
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
  const int count = tile.end - tile.begin;
  const bool whole = count == length;

  const bool writes_elements = may_write_elements(shape) && launch.writes_elements;
  Scalar *staged = (Scalar *)(shared + threadIdx.y * launch.warp_bytes);
  Scalar *buffer = staged + (writes_elements ? 0 : length);
  EACH_SLOT (i, shape.operands) {
    const Walk &walk = launch.operand[i];
    if (is_flat(walk.layout)) {
      tile.operand[i] = run_in_memory(walk, origin, whole);
      continue;
    }
    for (int j = lane; !whole && j < length; j += WARP)
      buffer[j] = 0;
    __syncwarp();
    read_tile(walk, origin + tile.begin, count, buffer + tile.begin, lane);
    __syncwarp();
    tile.operand[i] = {buffer, true};
    buffer += length;
  }

  const bool direct = writes_elements || (whole && launch.out.direct);
  tile.out = {direct ? (Scalar *)launch.out.layout.data + origin : staged, true};
  if (writes_elements)
    tile.out = run_in_memory(launch.out, origin, whole);
  uint32_t unsettled = first_attempt<S>(launch, setup, tile, lane);
  if constexpr (shape.retry != NEVER) {
    if (__any_sync(WHOLE_WARP, unsettled)) {
      uint16_t *pending = (uint16_t *)buffer;
      int pending_count = list_pending<shape.values>(unsettled, pending, lane);
      retry_pending<S>(launch, setup, tile, pending, pending_count, lane);
    }
  }
  if (!direct) {
    __syncwarp();
    write_tile(launch.out, origin + tile.begin, count, staged + tile.begin, launch.tile_type, lane);
  }
}

int shared_bytes_per_element(SamplerShape shape, const Launch &launch) {
  int buffers = !launch.writes_elements;
  for (int i = 0; i < shape.operands; i++)
    buffers += !is_flat(launch.operand[i].layout);
  return buffers * sizeof(Scalar) + (shape.retry == NEVER ? 0 : sizeof(uint16_t));
}

/* Long tiles spread a warp's set-up and retries, but their shared memory limits the warps. Memory
   binds the samplers that read operands and seldom retry, and it serves short tiles faster. */
int choose_tile_length(SamplerShape shape, const Launch &launch) {
  int most_bytes = shape.retry != NEVER ? 10240 : 8192;
  int length = shape.retry == NEVER ? LONGEST_TILE : 32 * WARP; /* a bit a value in `unsettled` */
  if (shape.operands && (shape.retry == NEVER || shape.values == 4))
    length = 8 * WARP;
  else if (shape.operands && launch.writes_elements) /* retries must find the tile in the cache */
    length = 4096 / (int)element_bytes(launch.out.layout.type);
  int64_t busy_warps = (int64_t)BUSY_WARPS * gpu_multiprocessors();
  while (length > steps_unrolled(shape) * WARP * shape.values &&
         (length * shared_bytes_per_element(shape, launch) > most_bytes ||
          launch.count < length * busy_warps))
    length /= 2;
  return length;
}

CuStatus launch_fill(const void *kernel, SamplerShape shape, const Request *request,
                     const Fill *fill) {
  Launch launch = {};
  launch.out = plan_walk(fill->out, fill->tile_type, fill->position, shape.values);
  /* A group of over 16 bytes would be stored in half sectors. */
  launch.out.direct &=
      !(fill->in_place && shape.retry != NEVER) && shape.values * sizeof(Scalar) <= 16;
  launch.writes_elements = may_write_elements(shape) && is_flat(fill->out) && !fill->in_place;
  for (int i = 0; i < shape.operands; i++)
    launch.operand[i] = plan_walk(fill->operand[i], UNIT_TYPE, fill->position, shape.values);
  for (int i = 0; i < 2 * PHILOX_ROUNDS; i++)
    launch.keys.key[i / 2][i % 2] = round_key(fill->seed, i / 2, i % 2);
  launch.count = fill->count;
  launch.tile_length = choose_tile_length(shape, launch);
  launch.lead = (int)(fill->position % launch.tile_length);
  launch.first_group = (fill->position - launch.lead) / shape.values;
  launch.warp_bytes = launch.tile_length * shared_bytes_per_element(shape, launch);
  launch.stream = fill->stream;
  launch.tile_type = fill->tile_type;
  launch.table = (const ScalarWord *)fill->table;

  alignas(Scalar) char setup[MAX_SETUP_BYTES];
  UNIT_TABLE_OF(fill_kernels, scalar, LANE_BITS).prepare(request, setup);
  void *arguments[] = {&launch, setup};
  int64_t blocks = divide_up(launch.lead + fill->count, launch.tile_length * WARPS_IN_BLOCK);
  return gpu_check(cudaLaunchKernel(kernel, dim3((unsigned)blocks), dim3(WARP, WARPS_IN_BLOCK),
                                    arguments, WARPS_IN_BLOCK * launch.warp_bytes, gpu_stream()),
                   "launch a fill");
}

#define DEFINE_SAMPLER(name, draw_function, SetupType, prepare, ...)                               \
  struct Sampler_##name {                                                                          \
    using Setup = SetupType;                                                                       \
    static constexpr SamplerShape shape = {SAMPLER_##name, __VA_ARGS__};                           \
    LANE_FN void draw(const Setup *setup, Draw *draw) {                                            \
      draw_function(setup, draw);                                                                  \
    }                                                                                              \
  };
UNIT_SAMPLERS(DEFINE_SAMPLER)

CuStatus run_on_gpu(const Request *request, const Fill *fill) {
  switch ((int)request->sampler) {
#define LAUNCH_SAMPLER(name, ...)                                                                  \
  case SAMPLER_##name:                                                                             \
    return launch_fill((const void *)fill_kernel<Sampler_##name>, Sampler_##name::shape, request,  \
                       fill);
    UNIT_SAMPLERS(LAUNCH_SAMPLER)
  default:
    return FAIL(CUMATRIX_UNSUPPORTED, "this precision has no such sampler");
  }
}

} // namespace

const FillKernels UNIT_TABLE(fill_kernels) = {run_on_gpu, nullptr};
