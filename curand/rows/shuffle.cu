/* The same permutation as curand/rows/shuffle.h, with all steps at once. Each index gets a list of
   the steps that picked it, latest first. From those lists a thread traces what its index ends up
   holding. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/cuda.h"
#include "base/gpu_runtime.h"
#include "base/integers.h"
#include "curand/rows/shuffle.h"

namespace {

constexpr int BLOCK = 256, NO_STEP = -1;

struct Place {
  uint32_t row, index;
};

__device__ Place own_place(uint32_t count) {
  const uint32_t thread = blockIdx.x * BLOCK + threadIdx.x;
  return {thread / count, thread % count};
}

__device__ Shuffle shuffle_of_row(Origin origin, uint32_t row, uint32_t count) {
  origin = origin_now(origin);
  origin.position += row * count;
  return start_shuffle(origin, count);
}

__device__ uint32_t draw_pick(const Shuffle &shuffle, uint32_t step) {
  return pick_of_step(&shuffle, step, word_of_step(&shuffle, step, 0));
}

/* A link keeps the later of two steps, and the earlier moves on to that one's link. The lists end
   up sorted whichever thread comes first, and as threads start in order few go far. */
__global__ void link_steps(Origin origin, uint32_t rows, uint32_t count, int32_t *last,
                           int32_t *earlier) {
  const auto [row, own] = own_place(count);
  if (row >= rows)
    return;
  const Shuffle shuffle = shuffle_of_row(origin, row, count);
  last += row * count;
  earlier += row * count;
  int32_t *link = &last[draw_pick(shuffle, own)];
  for (int32_t step = (int32_t)own; step != NO_STEP;) {
    int32_t held = atomicMax(link, step);
    link = &earlier[max(held, step)];
    step = min(held, step);
  }
}

/* An index ends up with the last step that picked it. If none did, it keeps what its own step moved
   there: the earlier step with the same pick, or failing that what the pick's own step moved. */
__global__ void trace_indexes(Origin origin, uint32_t rows, uint32_t count, int32_t *last,
                              const int32_t *earlier) {
  const auto [row, own] = own_place(count);
  if (row >= rows || last[row * count + own] != NO_STEP)
    return;
  const Shuffle shuffle = shuffle_of_row(origin, row, count);
  last += row * count;
  earlier += row * count;
  uint32_t step = own;
  while (earlier[step] == NO_STEP)
    step = draw_pick(shuffle, step);
  last[own] = earlier[step];
}

__global__ void reorder(Operand to, Operand from, const int32_t *order) {
  const auto [row, own] = own_place((uint32_t)to.cols);
  if (row < to.rows)
    copy_element(address_at(to, row, own), to.type,
                 address_at(from, row, order[row * to.cols + own]), to.type);
}

} // namespace

CuStatus shuffle_on_gpu(Origin origin, uint32_t rows, uint32_t count, int32_t *order,
                        int32_t *links) {
  unsigned blocks = (unsigned)divide_up(rows * count, BLOCK);
  TRY(gpu_set_bytes(links, NO_STEP, (size_t)rows * count * sizeof *links));
  TRY(gpu_set_bytes(order, NO_STEP, (size_t)rows * count * sizeof *order));
  link_steps<<<blocks, BLOCK, 0, gpu_stream()>>>(origin, rows, count, order, links);
  trace_indexes<<<blocks, BLOCK, 0, gpu_stream()>>>(origin, rows, count, order, links);
  return gpu_launched();
}

CuStatus reorder_on_gpu(Operand to, Operand from, const int32_t *order) {
  reorder<<<(unsigned)divide_up(to.rows * to.cols, BLOCK), BLOCK, 0, gpu_stream()>>>(to, from,
                                                                                     order);
  return gpu_launched();
}
