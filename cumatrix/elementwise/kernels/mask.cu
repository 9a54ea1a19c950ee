/* Comparisons and selection on the GPU. */
#include "cumatrix/elementwise/mask.h"
#include "cumatrix/kernels/grid.cuh"

namespace {

/* An input: a walk, or the bits of a number that was on the host. */
struct Source {
  Walk walk;
  bool is_number;
  uint64_t number;
};

struct Arguments {
  Grid grid;
  Walk out;
  Source in[MAX_INPUTS];
  Relation relation;
  bool negated;
};

template <class Element>
LANE_FN void load_steps(Element (&values)[STEPS], const Source &source, const ThreadStart &start) {
  Element number;
  memcpy(&number, &source.number, sizeof number);
  Cursor cursor(source.walk, start.row, start.col);
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    const Element *element = (const Element *)cursor.next_straight(source.walk);
    values[i] = start.has(i) && !source.is_number ? *element : number;
  }
}

/* Stores if_true(i) or if_false(i) at step i, by bit i of `truths`. */
template <class Bits, class IfTrue, class IfFalse>
LANE_FN void store_steps(const Walk &out, const ThreadStart &start, unsigned truths, IfTrue if_true,
                         IfFalse if_false) {
  Cursor cursor(out, start.row, start.col);
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    Bits *element = (Bits *)cursor.next_straight(out);
    if (start.has(i))
      *element = truths >> i & 1 ? if_true(i) : if_false(i);
  }
}

/* Calls use with a zero of the unsigned type that is as wide as `type`. */
template <class Use> LANE_FN void with_size_of(CuType type, Use use) {
#define SIZE_CASE(Bits)                                                                            \
  if (element_bytes(type) == sizeof(Bits))                                                         \
    use((Bits)0);
  EACH_MASK_SIZE(SIZE_CASE)
}

template <class Element>
__global__ void __launch_bounds__(BLOCK_THREADS) compare_kernel(const Arguments job) {
  ThreadStart start(job.grid);
  Element a[STEPS], b[STEPS];
  load_steps(a, job.in[INPUT_A], start);
  load_steps(b, job.in[INPUT_B], start);
  unsigned less = 0, equal = 0;
  UNROLL
  for (int i = 0; i < STEPS; i++) {
    less |= (a[i] < b[i]) << i;
    equal |= (a[i] == b[i]) << i;
  }
  unsigned truths =
      (job.relation != RELATION_EQUAL ? less : 0) | (job.relation != RELATION_LESS ? equal : 0);
  with_size_of(job.out.type, [&](auto zero) {
    using Bits = decltype(zero);
    store_steps<Bits>(
        job.out, start, job.negated ? ~truths : truths,
        [&](int) { return (Bits)bits_of_true(job.out.type); }, [&](int) { return zero; });
  });
}

template <class Bits>
__global__ void __launch_bounds__(BLOCK_THREADS) select_kernel(const Arguments job) {
  ThreadStart start(job.grid);
  Bits a[STEPS], b[STEPS];
  load_steps(a, job.in[INPUT_A], start);
  load_steps(b, job.in[INPUT_B], start);
  unsigned truths = 0;
  const CuType mask_type = job.in[INPUT_MASK].walk.type;
  with_size_of(mask_type, [&](auto zero) {
    decltype(zero) mask[STEPS];
    load_steps(mask, job.in[INPUT_MASK], start);
    UNROLL
    for (int i = 0; i < STEPS; i++)
      truths |= ((mask[i] & (decltype(zero))nonzero_bits(mask_type)) != 0) << i;
  });
  store_steps<Bits>(
      job.out, start, truths, [&](int i) { return a[i]; }, [&](int i) { return b[i]; });
}

CuStatus launch(void (*kernel)(Arguments), const MaskJob *job) {
  const MapJob &operands = job->operands;
  const Grid grid = plan_grid(operands.out.rows, operands.out.cols, true);
  Arguments arguments = {grid, plan_walk(operands.out, grid), {}, job->relation, job->negated};
  for (int i = 0; i < operands.inputs; i++) {
    const Operand &x = operands.in[i];
    arguments.in[i] = {plan_walk(x, grid), job->on_host[i], 0};
    if (job->on_host[i])
      memcpy(&arguments.in[i].number, x.data, element_bytes(x.type));
  }
  kernel<<<grid.blocks, grid.threads, 0, gpu_stream()>>>(arguments);
  return gpu_launched();
}

CuStatus compare_on_gpu(const MaskJob *job) {
  void (*kernel)(Arguments) = nullptr;
#define KERNEL_CASE(enumerator, Element)                                                           \
  if (job->operands.in[INPUT_A].type == (enumerator))                                              \
    kernel = compare_kernel<Element>;
  EACH_COMPARED_TYPE(KERNEL_CASE)
  return launch(kernel, job);
}

CuStatus select_on_gpu(const MaskJob *job) {
  const int64_t bytes = element_bytes(job->operands.out.type);
  return launch(bytes == 1   ? select_kernel<uint8_t>
                : bytes == 4 ? select_kernel<uint32_t>
                             : select_kernel<uint64_t>,
                job);
}

} // namespace

const MaskKernels UNIT_TABLE(mask_kernels) = {compare_on_gpu, select_on_gpu};
