/* The GPU's driver for FOR_MATRICES_ONE_BY_ONE: a thread draws an element. */
#include "base/gpu_runtime.h"
#include "curand/fill/driver.h"
#include "curand/fill/kernels/one_by_one.h"

namespace {

constexpr int THREADS = 128;

template <class Distribution>
__global__ void __launch_bounds__(THREADS)
    one_by_one_kernel(const __grid_constant__ Fill fill, const __grid_constant__ RoundKeys keys,
                      const Limits limits) {
  const int64_t index = (int64_t)blockIdx.x * THREADS + threadIdx.x;
  if (index >= fill.count)
    return;
  double parameter[Distribution::operands];
  UNROLLED_FOR (i, Distribution::operands) {
    const Operand &operand = fill.operand[i];
    parameter[i] = operand.data ? load_element(address_of_index(operand, index), 0, operand.type)
                                : fill.number[i];
  }
  Choice element = {&keys, fill.position + index, fill.stream, 0};
  *(Scalar *)address_of_index(fill.out, index) = Distribution::draw(&limits, parameter, &element);
}

template <class Distribution> CuStatus launch_one_by_one(const Fill *fill) {
  RoundKeys keys;
  set_round_keys(&keys, fill->seed);
  one_by_one_kernel<Distribution>
      <<<(unsigned)divide_up(fill->count, THREADS), THREADS, 0, gpu_stream()>>>(
          *fill, keys, *(const Limits *)fill->setup);
  return gpu_launched();
}

} // namespace

#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose)                                                                \
  struct name##_Distribution {                                                                     \
    static constexpr int operands = name##_parameter_count;                                        \
    DEFINE_DRAW_ONE(draw, name, choose)                                                            \
  };                                                                                               \
  DECLARE_UNIT_TABLES(SamplerKernel, name##_each)                                                  \
  const SamplerKernel UNIT_TABLE(name##_each) = {launch_one_by_one<name##_Distribution>};

#include "all_distributions.h"
