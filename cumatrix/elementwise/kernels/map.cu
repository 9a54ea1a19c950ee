/* Element-wise work on the GPU. */
#include "cumatrix/elementwise/kernels/formulas.h"
#include "cumatrix/elementwise/map.h"
#include "cumatrix/kernels/grid.cuh"

namespace {

#define DEFINE_FUNCTOR(name, input_count, cost)                                                    \
  struct Apply_##name {                                                                            \
    static constexpr bool swaps = FORMULA_##name == FORMULA_swap;                                  \
    static constexpr bool is_pow = FORMULA_##name == FORMULA_pow;                                  \
    static constexpr int inputs = input_count;                                                     \
    static __device__ Real to(Terms terms) {                                                       \
      return formula_##name(terms);                                                                \
    }                                                                                              \
  };
EACH_FORMULA(DEFINE_FUNCTOR)

template <class Out> __device__ Out convert(Real x) {
  return (Out)x;
}

template <> [[maybe_unused]] __device__ int32_t convert<int32_t>(Real x) {
  return (int32_t)saturated(x, INT32_MIN, INT32_MAX);
}

/* A look-up in shared memory takes two instructions fewer. */
__device__ const Scalar *stage_power_tables() {
  __shared__ Scalar staged[COUNT_OF(power_tables)];
#pragma unroll 1
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < COUNT_OF(power_tables);
       i += blockDim.x * blockDim.y)
    staged[i] = power_tables[i];
  __syncthreads();
  return staged;
}

struct Walks {
  Walk out, in[MAX_INPUTS];
};

template <class Apply, class Out, class In, int steps>
__global__ void __launch_bounds__(BLOCK_THREADS)
    map_kernel(Grid grid, Walks walks, Real alpha, Real beta) {
  Position at(grid);
  In loaded[MAX_INPUTS][steps] = {};
  UNROLL
  for (int input = 0; input != Apply::inputs; input++) {
    Cursor in(walks.in[input], at.row, at.col);
    UNROLL
    for (int i = 0; i < steps; i++) {
      const In *element = (const In *)in.next_straight(walks.in[input]);
      loaded[input][i] = at.has(i) ? *element : 1;
    }
  }
  fetch_shared_sectors(grid, walks.out, at);
  const Scalar *tables = Apply::is_pow ? stage_power_tables() : nullptr;
  /* A store is slow while a load from its address is still under way. */
  if (Apply::swaps)
    __syncthreads();
  Cursor out(walks.out, at.row, at.col);
  Cursor other(walks.in[0], at.row, at.col);
  /* pow has no instructions to spare for branches, so it puts off its rare cases. */
  unsigned put_off = 0;
  UNROLL
  for (int i = 0; i < steps; i++) {
    Out *element = (Out *)out.next_straight(walks.out);
    In *swapped = Apply::swaps ? (In *)other.next_straight(walks.in[0]) : nullptr;
    Mask doubts = false;
    Real result = Apply::to({(Real)loaded[0][i], (Real)loaded[1][i], (Real)loaded[2][i], alpha,
                             beta, tables, Apply::is_pow ? &doubts : nullptr});
    if (doubts)
      put_off |= 1U << i;
    if (at.has(i) && !doubts)
      *element = convert<Out>(result);
    if (Apply::swaps && at.has(i))
      *swapped = loaded[1][i];
  }
  for (; put_off; put_off &= put_off - 1) {
    int i = __ffs((int)put_off) - 1;
    if (!at.has(i))
      continue;
    Real x = *(In *)(Cursor(walks.in[0], at.row, at.col).address + i * walks.in[0].step_bytes);
    *(Out *)(Cursor(walks.out, at.row, at.col).address + i * walks.out.step_bytes) =
        convert<Out>(Apply::to({x, 0, 0, alpha, beta, tables, nullptr}));
  }
}

constexpr int TILE = 64, TILE_STEP = BLOCK_THREADS / TILE;

/* For a transposed first input: its tile is read along its own rows, and turned in shared memory.
   Writing part of a sector is slow, so each row of a tile starts up to `skew` elements early. */
template <class Apply, class Out, class In>
__global__ void __launch_bounds__(BLOCK_THREADS)
    transposing_kernel(MapJob job, unsigned across, int skew) {
  constexpr int MARGIN = Apply::inputs > 1 ? 0 : SECTOR_BYTES / sizeof(Out);
  constexpr int LOADS = (MARGIN + TILE) / TILE_STEP, STORES = TILE / TILE_STEP;
  __shared__ In tile[TILE][MARGIN + TILE + 1];
  int64_t row = (int64_t)(blockIdx.x / across) * TILE, col = (int64_t)(blockIdx.x % across) * TILE;
  int rows = (int)smaller(job.rows - row, TILE), cols = (int)smaller(job.cols - col, TILE);
  int x = threadIdx.x, y = threadIdx.y, first = col == 0 ? 0 : -skew;
  const In *turned = (const In *)job.in[0].data + (col + y - MARGIN) * job.in[0].col_step + row + x;
  In loaded[LOADS], seconds[STORES];
  UNROLL
  for (int i = 0; i < LOADS; i++) {
    int c = y - MARGIN + i * TILE_STEP;
    loaded[i] = x < rows && c >= first && c < cols ? turned[i * TILE_STEP * job.in[0].col_step] : 0;
  }
  Out *out = (Out *)job.out.data + (row + y) * job.out.row_step + col;
  const In *plain = (const In *)job.in[1].data + (row + y) * job.in[1].row_step + col;
  unsigned start = (unsigned)((uintptr_t)out / sizeof(Out));
  auto column = [=](int down) {
    return x - (int)((start + down * (unsigned)job.out.row_step) & (MARGIN ? skew : 0));
  };
  auto inside = [=](int down) {
    return y + down < rows && column(down) >= first && column(down) < cols;
  };
  UNROLL
  for (int i = 0; i < STORES; i++) {
    int down = i * TILE_STEP;
    seconds[i] = Apply::inputs > 1 && inside(down) ? plain[down * job.in[1].row_step + x] : 0;
  }
  UNROLL
  for (int i = 0; i < LOADS; i++)
    tile[x][y + i * TILE_STEP] = loaded[i];
  __syncthreads();
  UNROLL
  for (int i = 0; i < STORES; i++) {
    int down = i * TILE_STEP;
    if (inside(down))
      out[down * job.out.row_step + column(down)] =
          convert<Out>(Apply::to({(Real)tile[y + down][MARGIN + column(down)], (Real)seconds[i], 0,
                                  (Real)job.alpha, (Real)job.beta, nullptr, nullptr}));
  }
}

template <class Apply, class Out = Real, class In = Real, int steps = STEPS>
CuStatus launch(const MapJob *job) {
  Grid grid = plan_grid(job->out, job->rows, job->cols, steps, true);
  Walks walks = {plan_walk(job->out, grid), {}};
  for (int i = 0; i != Apply::inputs; i++) {
    walks.in[i] = plan_walk(job->in[i], grid);
    grid.shares_sectors &= job->in[i].data != job->out.data; /* or they are fetched anyway */
  }
  map_kernel<Apply, Out, In, steps><<<grid.blocks, grid.threads, 0, gpu_stream()>>>(
      grid, walks, (Real)job->alpha, (Real)job->beta);
  return gpu_launched();
}

/* A thin transposed input would leave most of a tile empty, and the caches serve it well. */
bool wants_tiles(const MapJob *job) {
  return job->in[0].row_step == 1 && job->in[0].col_step > 1 && job->out.col_step == 1 &&
         (job->inputs == 1 || job->in[1].col_step == 1) && smaller(job->rows, job->cols) >= 12;
}

template <class Apply, class Out = Real, class In = Real> CuStatus launch_any(const MapJob *job) {
  if (!wants_tiles(job))
    return launch<Apply, Out, In>(job);
  /* An output that is also read has its sectors in the cache already. */
  bool aligned = ((uintptr_t)job->out.data | job->out.row_step * sizeof(Out)) % SECTOR_BYTES == 0;
  int skew = aligned || Apply::inputs > 1 ? 0 : (int)(SECTOR_BYTES / sizeof(Out)) - 1;
  unsigned across = (unsigned)divide_up(job->cols + skew, TILE),
           down = (unsigned)divide_up(job->rows, TILE);
  transposing_kernel<Apply, Out, In>
      <<<across * down, dim3(TILE, TILE_STEP), 0, gpu_stream()>>>(*job, across, skew);
  return gpu_launched();
}

#if LANE_BITS == 64

template <class Out, class One, class Other> CuStatus convert_from(const MapJob *job, bool is_one) {
  return is_one ? launch_any<Apply_copy, Out, One>(job) : launch_any<Apply_copy, Out, Other>(job);
}

CuStatus map_other_types(const MapJob *job) {
  if (job->formula == FORMULA_set)
    return launch<Apply_set, int32_t, int32_t>(job);
  if (job->formula == FORMULA_add)
    return launch<Apply_add, int32_t, int32_t>(job);
  if (job->formula == FORMULA_scale)
    return launch<Apply_scale, int32_t, int32_t>(job);
  CuType from = job->in[0].type;
  if (job->out.type == CUMATRIX_FLOAT)
    return convert_from<float, double, int32_t>(job, from == CUMATRIX_DOUBLE);
  if (job->out.type == CUMATRIX_DOUBLE)
    return convert_from<double, float, int32_t>(job, from == CUMATRIX_FLOAT);
  return convert_from<int32_t, float, double>(job, from == CUMATRIX_FLOAT);
}

#endif

#define LAUNCHER(name, inputs, cost) launch<Apply_##name>,
CuStatus (*const launchers[])(const MapJob *) = {EACH_FORMULA(LAUNCHER)};

CuStatus map_on_gpu(const MapJob *job) {
#if LANE_BITS == 64
  if (job->out.type != CUMATRIX_DOUBLE || (job->inputs > 0 && job->in[0].type != CUMATRIX_DOUBLE))
    return map_other_types(job);
#else
  /* Its instructions limit it, so more elements share those that find a thread's place. */
  if (job->formula == FORMULA_pow && job->cols >= 1 << 20)
    return launch<Apply_pow, Real, Real, 2 * STEPS>(job);
#endif
  if (job->formula == FORMULA_copy)
    return launch_any<Apply_copy>(job);
  if (job->formula == FORMULA_blend)
    return launch_any<Apply_blend>(job);
  return launchers[job->formula](job);
}

} // namespace

const MapKernels UNIT_TABLE(map_kernels) = {map_on_gpu};
