/* The GPU's driver for FOR_MATRICES_ONE_BY_ONE: a thread draws an element. */
#include "curand/fill/kernels/cuda_items.cuh"
#include "curand/fill/kernels/one_by_one.h"

namespace {

constexpr int THREADS = 128;

template <class Distribution>
__global__ void __launch_bounds__(THREADS)
    one_by_one_kernel(const __grid_constant__ Items items, const Limits limits) {
  const LaunchOrigin origin(items);
  const Item item = find_item<1, Distribution::operands>(items, origin.position,
                                                         blockIdx.x * THREADS + threadIdx.x);
  origin.advance(items);
  if (!item.slots)
    return;
  double parameter[Distribution::operands];
  UNROLLED_FOR (i, Distribution::operands) {
    const int s = FIRST_OPERAND + i;
    parameter[i] =
        items.start[s] ? load_element((const void *)item.at[s], 0, items.type[s]) : items.number[i];
  }
  const Engine engine = origin.engine();
  Choice element = {&engine, as_two_words(item.at[POSITION]), 0};
  const Scalar value = Distribution::draw(&limits, parameter, &element);
  if (LANE_BITS == 32)
    store_float((void *)item.at[OUTPUT], items.type[OUTPUT], (float)value);
  else
    *(Scalar *)item.at[OUTPUT] = value;
}

template <class Distribution> CuStatus launch_one_by_one(const Fill *fill) {
  return launch_items(fill, *fill->axes, 1, fill->whole, [&](const Items &items) {
    one_by_one_kernel<Distribution>
        <<<(unsigned)divide_up(items.count, THREADS), THREADS, 0, gpu_stream()>>>(
            items, *(const Limits *)fill->setup);
    return gpu_launched();
  });
}

} // namespace

#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose)                                                                \
  struct name##_Distribution {                                                                     \
    static constexpr int operands = name##_parameter_count;                                        \
    DEFINE_DRAW_ONE(draw, name, choose)                                                            \
  };                                                                                               \
  DECLARE_UNIT_TABLES(SamplerKernel, name##_each)                                                  \
  const SamplerKernel UNIT_TABLE(name##_each) = {launch_one_by_one<name##_Distribution>, true};

#include "all_distributions.h"
