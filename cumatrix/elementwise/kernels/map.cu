/* Element-wise operations on the GPU. */
#include "cumatrix/elementwise/kernels/formulas.h"
#include "cumatrix/elementwise/map.h"
#include "cumatrix/kernels/grid.cuh"

namespace {

#define DEFINE_FUNCTOR(name, input_count, cost)                                                    \
  struct Apply_##name {                                                                            \
    static constexpr Formula formula = FORMULA_##name;                                             \
    static constexpr int inputs = input_count;                                                     \
    static __device__ Real to(Terms terms) {                                                       \
      return formula_##name(terms);                                                                \
    }                                                                                              \
  };
EACH_FORMULA(DEFINE_FUNCTOR)

/* How a kernel's elements become Reals and back. A copy between halves of one type only carries
   their bits, which keeps those of NaN. */
enum Access { REALS, CONVERTED, HALF_BITS };

/* Calls use(type) with a constant, so that the branch on the type stands outside its loop and all
   of the loads are in flight together. */
template <Access ACCESS, class Use> LANE_FN void with_type(CuType type, Use use) {
  if constexpr (ACCESS == CONVERTED) {
    WITH_CONSTANT_TYPE(T, type, if (LANE_BITS == 64 || !computes_in_double(T)) use(T))
  } else {
    use(UNIT_TYPE);
  }
}

/* For each i where has(i), loads from the address element(i). */
template <Access ACCESS, int N, class Element, class Has>
LANE_FN void load_batch(Real (&values)[N], CuType type, CuType out_type, Element element, Has has) {
  with_type<ACCESS>(type, [&](CuType constant) {
    UNROLL
    for (int i = 0; i < N; i++) {
      const void *address = element(i);
      values[i] = !has(i) ? 1
                  : ACCESS == HALF_BITS
                      ? real_from_bits(*(const uint16_t *)address)
                      : BY_PRECISION(load_float(address, constant),
                                     load_for_storing(address, constant, out_type));
    }
  });
}

template <Access ACCESS, int N, class Element, class Has, class Value>
LANE_FN void store_batch(CuType type, Element element, Has has, Value value) {
  with_type<ACCESS>(type, [&](CuType constant) {
    UNROLL
    for (int i = 0; i < N; i++) {
      void *address = element(i);
      Real result = value(i);
      if (has(i) && ACCESS == HALF_BITS)
        *(uint16_t *)address = (uint16_t)bits_of(result);
      else if (has(i))
        BY_PRECISION(store_float(address, constant, result),
                     store_element(address, 0, constant, result));
    }
  });
}

struct Walks {
  Walk out, in[MAX_INPUTS];
};

template <class Apply, Access ACCESS>
__global__ void __launch_bounds__(BLOCK_THREADS)
    map_kernel(Grid grid, Walks walks, Real alpha, Real beta) {
  ThreadStart start(grid);
  auto has = [&](int i) { return start.has(i); };
  auto elements_of = [&](const Walk &walk) {
    return [&walk, cursor = Cursor(walk, start.row, start.col)](int) mutable {
      return cursor.next_straight(walk);
    };
  };
  Real in[MAX_INPUTS][STEPS] = {};
  UNROLL
  for (int k = 0; k != Apply::inputs; k++)
    load_batch<ACCESS>(in[k], walks.in[k].type, walks.out.type, elements_of(walks.in[k]), has);
  auto out = elements_of(walks.out);
  if constexpr (Apply::formula == FORMULA_swap) {
    auto other = elements_of(walks.in[0]);
    __syncthreads(); /* a store is slow while a load from its address is still under way */
    UNROLL
    for (int i = 0; i < STEPS; i++) {
      Real *first = (Real *)out(i), *second = (Real *)other(i);
      if (has(i)) {
        *first = Apply::to({in[0][i], 0, 0, 0, 0, nullptr});
        *second = in[1][i];
      }
    }
  } else {
    store_batch<ACCESS, STEPS>(walks.out.type, out, has, [&](int i) {
      return Apply::to({in[0][i], in[1][i], in[2][i], alpha, beta, nullptr});
    });
  }
}

constexpr int TILE = 64, TILE_STEP = BLOCK_THREADS / TILE, TILE_STEPS = TILE / TILE_STEP;

/* For a transposed first input, whose tile is transposed in shared memory so that both the reads
   and the writes coalesce. */
template <class Apply, Access ACCESS>
__global__ void __launch_bounds__(BLOCK_THREADS) transposing_kernel(MapJob job, unsigned across) {
  [[maybe_unused]] __shared__ Real tile[TILE][TILE + 1]; /* nvcc 12.0 misses the lambda's use */
  int64_t row = (int64_t)(blockIdx.x / across) * TILE, col = (int64_t)(blockIdx.x % across) * TILE;
  int rows = (int)smaller(job.out.rows - row, TILE), cols = (int)smaller(job.out.cols - col, TILE);
  int x = threadIdx.x, y = threadIdx.y;
  auto elements_of = [&](Operand operand, int64_t top, int64_t left) {
    operand.type = ACCESS == REALS ? UNIT_TYPE : operand.type;
    char *first = (char *)address_at(operand, top + y, left + x);
    int64_t step = TILE_STEP * operand.row_step * element_bytes(operand.type);
    return [=](int i) { return first + i * step; };
  };
  auto inside = [&](int i) { return y + i * TILE_STEP < rows && x < cols; };
  auto inside_transpose = [&](int i) { return y + i * TILE_STEP < cols && x < rows; };
  Real first[TILE_STEPS], second[TILE_STEPS] = {};
  load_batch<ACCESS>(first, job.in[0].type, job.out.type,
                     elements_of(transposed(job.in[0]), col, row), inside_transpose);
  if constexpr (Apply::inputs > 1)
    load_batch<ACCESS>(second, job.in[1].type, job.out.type, elements_of(job.in[1], row, col),
                       inside);
  UNROLL
  for (int i = 0; i < TILE_STEPS; i++)
    tile[x][y + i * TILE_STEP] = first[i];
  __syncthreads();
  store_batch<ACCESS, TILE_STEPS>(job.out.type, elements_of(job.out, row, col), inside, [&](int i) {
    return Apply::to(
        {tile[y + i * TILE_STEP][x], second[i], 0, (Real)job.alpha, (Real)job.beta, nullptr});
  });
}

/* A thin transposed input would leave most of a tile empty, and the caches serve it well. */
bool wants_transposing(const MapJob *job) {
  return job->in[0].row_step == 1 && job->in[0].col_step > 1 &&
         smaller(job->out.rows, job->out.cols) >= 12;
}

template <class Apply, Access ACCESS = REALS> CuStatus launch(const MapJob *job) {
  if constexpr (Apply::formula == FORMULA_copy || Apply::formula == FORMULA_blend) {
    if (wants_transposing(job)) {
      auto across = (unsigned)divide_up(job->out.cols, TILE),
           down = (unsigned)divide_up(job->out.rows, TILE);
      transposing_kernel<Apply, ACCESS>
          <<<across * down, dim3(TILE, TILE_STEP), 0, gpu_stream()>>>(*job, across);
      return gpu_launched();
    }
  }
  Grid grid = plan_grid(job->out.rows, job->out.cols, true);
  Walks walks = {plan_walk(job->out, grid), {}};
  for (int i = 0; i != Apply::inputs; i++)
    walks.in[i] = plan_walk(job->in[i], grid);
  map_kernel<Apply, ACCESS><<<grid.blocks, grid.threads, 0, gpu_stream()>>>(
      grid, walks, (Real)job->alpha, (Real)job->beta);
  return gpu_launched();
}

template <class Apply> CuStatus launch_for_types(const MapJob *job) {
  constexpr bool COPIES = Apply::formula == FORMULA_copy;
  if constexpr (LANE_BITS == 32 && COPIES)
    if (is_half_type(job->out.type) && has_only_type(job, job->out.type))
      return launch<Apply, HALF_BITS>(job);
  if constexpr (BY_PRECISION(COPIES, converts_elements(Apply::formula)))
    if (!has_only_type(job, UNIT_TYPE))
      return launch<Apply, CONVERTED>(job);
  return launch<Apply>(job);
}

#define LAUNCHER(name, inputs, cost) launch_for_types<Apply_##name>,
CuStatus (*const launchers[])(const MapJob *) = {EACH_FORMULA(LAUNCHER)};

CuStatus map_on_gpu(const MapJob *job) {
  return launchers[job->formula](job);
}

} // namespace

const MapKernels UNIT_TABLE(map_kernels) = {map_on_gpu};
