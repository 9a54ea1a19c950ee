/* Builds alias tables on the GPU. Running totals of the deficits and of the surpluses say where
   the sweep would stand at any column, so each column finds its own partner by a binary search.

   Each block takes a span of columns. A kernel leaves its spans' sums for the next to add up. */
#include "base/gpu_runtime.h"
#include "base/lanes/lanes.h"
#include "curand/fill/kernels/alias_maths.h"

namespace {

constexpr int BLOCK = 512, MOST_SPANS = BLOCK;

struct Pair {
  int64_t first, second;
};

LANE_FN Pair operator+(Pair a, Pair b) {
  return {a.first + b.first, a.second + b.second};
}

struct SpanSums {
  Pair weight_parts[MOST_SPANS], masses[MOST_SPANS], imbalances[MOST_SPANS];
};

struct Build {
  AliasJob job;
  int span_bits;
  SpanSums *sums;
  /* Each runs from the start of its span. The deficits take the place of the weights. */
  int64_t *deficits, *surpluses;
};

/* Returns the sum over this thread and the block's earlier ones. */
LANE_FN Pair scan_block(Pair own, Pair *total) {
  __shared__ Pair of_warp[BLOCK / WARP];
  const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
  for (int distance = 1; distance < WARP; distance *= 2) {
    Pair before = {__shfl_up_sync(WHOLE_WARP, own.first, distance),
                   __shfl_up_sync(WHOLE_WARP, own.second, distance)};
    own = lane >= distance ? own + before : own;
  }
  if (lane == WARP - 1)
    of_warp[warp] = own;
  __syncthreads();
  *total = {};
  for (int i = 0; i < BLOCK / WARP; i++) {
    own = i == warp ? own + *total : own;
    *total = *total + of_warp[i];
  }
  __syncthreads();
  return own;
}

LANE_FN Pair sum_of_spans(const Pair *sums) {
  Pair total;
  scan_block(threadIdx.x < gridDim.x ? sums[threadIdx.x] : Pair{}, &total);
  return total;
}

/* Every thread makes the same number of visits. */
template <class Visit> LANE_FN void visit_span(const Build &build, Visit visit) {
  const int64_t start = (int64_t)blockIdx.x << build.span_bits;
  for (int64_t i = threadIdx.x; i >> build.span_bits == 0; i += BLOCK)
    visit(start + i);
}

LANE_FN double weight_at(const AliasJob &job, int64_t column) {
  return column < job.count ? job.weights[column] : 0;
}

template <class Term> LANE_FN void sum_span(const Build &build, Pair *sums, Term term) {
  Pair own = {}, total;
  visit_span(build, [&](int64_t column) { own = own + term(weight_at(build.job, column)); });
  scan_block(own, &total);
  if (threadIdx.x == 0)
    sums[blockIdx.x] = total;
}

LANE_FN double find_scale(const Build &build) {
  Pair parts = sum_of_spans(build.sums->weight_parts);
  return mass_scale(parts.first, parts.second);
}

__global__ void __launch_bounds__(BLOCK) sum_weights(const __grid_constant__ Build build) {
  sum_span(build, build.sums->weight_parts, [&](double weight) {
    return Pair{leading_part(&build.job, weight), trailing_part(&build.job, weight)};
  });
}

__global__ void __launch_bounds__(BLOCK) sum_masses(const __grid_constant__ Build build) {
  const double scale = find_scale(build);
  sum_span(build, build.sums->masses, [&](double weight) {
    return Pair{mass_of(&build.job, weight, scale), 0};
  });
}

__global__ void __launch_bounds__(BLOCK) scan_imbalances(const __grid_constant__ Build build) {
  const AliasJob &job = build.job;
  const double scale = find_scale(build);
  const int64_t left_over = TOTAL_MASS - sum_of_spans(build.sums->masses).first;
  Pair before = {};
  visit_span(build, [&](int64_t column) {
    int64_t surplus = mass_of(&job, weight_at(job, column), scale) - column_mass(job.columns);
    surplus += column == job.largest ? left_over : 0;
    Pair total, running = before + scan_block({larger(-surplus, 0), larger(surplus, 0)}, &total);
    build.deficits[column] = running.first;
    build.surpluses[column] = running.second;
    before = before + total;
  });
  if (threadIdx.x == 0)
    build.sums->imbalances[blockIdx.x] = before;
}

/* A total that runs over all the columns. */
struct Running {
  const int64_t *in_span, *before_span;
  int span_bits;
};

LANE_FN int64_t total_through(const Running &running, int64_t column) {
  return column < 0 ? 0
                    : running.before_span[column >> running.span_bits] + running.in_span[column];
}

/* The first column at which the total passes `amount`, or else the last column. */
LANE_FN int64_t first_beyond(const Running &running, int64_t columns, int64_t amount) {
  int64_t column = 0;
  for (int64_t step = columns / 2; step > 0; step /= 2)
    column += total_through(running, column + step - 1) <= amount ? step : 0;
  return column;
}

__global__ void __launch_bounds__(BLOCK) pair_columns(const __grid_constant__ Build build) {
  __shared__ int64_t deficits_before[MOST_SPANS], surpluses_before[MOST_SPANS];
  Pair total, own = threadIdx.x < gridDim.x ? build.sums->imbalances[threadIdx.x] : Pair{};
  Pair through = scan_block(own, &total);
  deficits_before[threadIdx.x] = through.first - own.first;
  surpluses_before[threadIdx.x] = through.second - own.second;
  __syncthreads();
  const Running deficits = {build.deficits, deficits_before, build.span_bits};
  const Running surpluses = {build.surpluses, surpluses_before, build.span_bits};
  const int64_t columns = build.job.columns;
  visit_span(build, [&](int64_t column) {
    /* How much of the surpluses is spent when this column's turn to be topped up comes. */
    int64_t spent = total_through(deficits, column - 1);
    int64_t lack = total_through(deficits, column) - spent;
    if (total_through(surpluses, column) > total_through(surpluses, column - 1)) {
      spent = total_through(surpluses, column);
      lack = total_through(deficits, first_beyond(deficits, columns, spent - 1)) - spent;
    }
    set_column(build.job.table, columns, column, column_mass(columns) - lack,
               (uint32_t)first_beyond(surpluses, columns, spent));
  });
}

/* For at least BLOCK columns. */
CuStatus build_on_gpu(const AliasJob *job) {
  const unsigned spans = (unsigned)smaller(MOST_SPANS, job->columns / BLOCK);
  void *scratch;
  TRY(gpu_allocate(sizeof(SpanSums) + job->columns * sizeof(int64_t), &scratch));
  SpanSums *sums = (SpanSums *)scratch;
  Build build = {*job, __builtin_ctzll(job->columns / spans), sums, (int64_t *)job->weights,
                 (int64_t *)(sums + 1)};
  sum_weights<<<spans, BLOCK, 0, gpu_stream()>>>(build);
  sum_masses<<<spans, BLOCK, 0, gpu_stream()>>>(build);
  scan_imbalances<<<spans, BLOCK, 0, gpu_stream()>>>(build);
  pair_columns<<<spans, BLOCK, 0, gpu_stream()>>>(build);
  CuStatus status = gpu_launched();
  gpu_release(scratch);
  return status;
}

} // namespace

const AliasKernels UNIT_TABLE(alias_kernels) = {build_on_gpu, nullptr, nullptr};
