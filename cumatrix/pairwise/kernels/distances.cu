/* Distances on a GPU. A block stages a few columns of its rows of a and b in shared memory while it
   works on the few before. Each thread keeps a tile of totals in registers. A few long rows would
   leave such a block mostly idle, so there a warp's lanes run along the columns instead. */
#include "base/gpu_runtime.h"
#include "cumatrix/pairwise/metrics.h"
#include <cuda_pipeline_primitives.h>

enum {
  THREADS = 128,
  VECTOR_WIDTH = 16 / sizeof(Scalar), /* the elements in the widest access */
  STAGE_COLS = 4 * VECTOR_WIDTH,
  PITCH = STAGE_COLS + VECTOR_WIDTH, /* the padding keeps a warp's rows in different banks */
  WARP_ROWS = 8, /* a warp takes these rows of a, and each of its threads PER_LANE rows of b */
  PER_LANE = 4,
  A_ROWS = THREADS / WARP * WARP_ROWS, /* of a block's tile */
  B_ROWS = WARP * PER_LANE,
  FEWEST_RUN_COLS = 128,
  FEW_PAIRS = 256,
  SIDE = 4, /* of the square of pairs that a warp takes along the columns */
  FEWEST_WARP_COLS = 512
};

struct alignas(16) Vector {
  Scalar element[VECTOR_WIDTH];
};

/* Where there are too few pairs to fill the GPU, the columns are cut into runs, one for each
   blockIdx.y. Run r writes its totals `r * run_step` elements further on. */
struct Job {
  Pairs pairs;
  int64_t run_cols, run_step;
};

/* The block's run of the columns, and the place for its totals. */
LANE_FN Pairs own_run(const Job &job) {
  Pairs run = job.pairs;
  int64_t start = blockIdx.y * job.run_cols;
  run.a.cols = run.b.cols = smaller(job.run_cols, run.a.cols - start);
  run.a.data = (Scalar *)run.a.data + start;
  run.b.data = (Scalar *)run.b.data + start;
  run.out.data = (Scalar *)run.out.data + blockIdx.y * job.run_step;
  return run;
}

template <int ROWS, int WIDTH>
LANE_FN void stage_vectors(Scalar (*to)[PITCH], const Scalar *from, int64_t stride, int rows,
                           int cols) {
  enum { COPIES_IN_ROW = STAGE_COLS / WIDTH, ROWS_AT_ONCE = THREADS / COPIES_IN_ROW };
  int row = threadIdx.x / COPIES_IN_ROW, col = threadIdx.x % COPIES_IN_ROW * WIDTH;
  from += row * stride + col;
#pragma unroll 4
  for (int pass = 0; pass < ROWS; pass += ROWS_AT_ONCE, from += ROWS_AT_ONCE * stride) {
    if (row + pass >= rows)
      break;
    if (col < cols)
      __pipeline_memcpy_async(&to[row + pass][col], from, WIDTH * sizeof(Scalar));
    else if (WIDTH == 1)
      to[row + pass][col] = 0; /* completes the last vector, and adds nothing to any metric */
  }
}

template <int ROWS>
LANE_FN void stage(Scalar (*to)[PITCH], const Scalar *from, int64_t stride, int rows, int cols) {
  if ((uintptr_t)from % sizeof(Vector) == 0 && (stride | cols) % VECTOR_WIDTH == 0)
    stage_vectors<ROWS, VECTOR_WIDTH>(to, from, stride, rows, cols);
  else
    stage_vectors<ROWS, 1>(to, from, stride, rows, cols);
}

template <CuMetric METRIC>
LANE_FN void add_stage(Real (&totals)[WARP_ROWS][PER_LANE], const Scalar (*a)[PITCH],
                       const Scalar (*b)[PITCH], int cols) {
#pragma unroll 1
  for (int col = 0; col < cols; col += VECTOR_WIDTH) {
    Vector y[PER_LANE];
    UNROLL
    for (int j = 0; j < PER_LANE; j++)
      y[j] = *(const Vector *)&b[j * WARP][col];
    UNROLL
    for (int i = 0; i < WARP_ROWS; i++) {
      Vector x = *(const Vector *)&a[i][col];
      UNROLL
      for (int k = 0; k < VECTOR_WIDTH; k++) {
        UNROLL
        for (int j = 0; j < PER_LANE; j++)
          totals[i][j] = add_column(METRIC, totals[i][j], x.element[k], y[j].element[k]);
      }
    }
  }
}

/* Where a block's tile lies, and where a thread's part of it starts. */
struct TilePosition {
  int64_t top, left;
  int a_rows, b_rows, my_top, my_left;

  __device__ TilePosition(const Pairs &pairs, unsigned bands) {
    top = (int64_t)(blockIdx.x % bands) * A_ROWS;
    left = (int64_t)(blockIdx.x / bands) * B_ROWS;
    a_rows = (int)smaller(A_ROWS, pairs.a.rows - top);
    b_rows = (int)smaller(B_ROWS, pairs.b.rows - left);
    my_top = threadIdx.x / WARP * WARP_ROWS;
    my_left = threadIdx.x % WARP;
  }

  /* Calls visit(total, row, column in the tile) for the thread's totals inside the result. */
  template <typename Visit>
  __device__ __forceinline__ void each(Real (&totals)[WARP_ROWS][PER_LANE], Visit visit) const {
    UNROLL
    for (int i = 0; i < WARP_ROWS; i++) {
      UNROLL
      for (int j = 0; j < PER_LANE; j++)
        if (my_top + i < a_rows && my_left + j * WARP < b_rows)
          visit(totals[i][j], my_top + i, my_left + j * WARP);
    }
  }
};

union alignas(Vector) Shared {
  struct {
    Scalar a[A_ROWS][PITCH], b[B_ROWS][PITCH];
  } stages[2];
  Scalar transposed[B_ROWS][A_ROWS + 1];
};

template <CuMetric METRIC>
static __global__ void __launch_bounds__(THREADS)
    measure_tiles(const __grid_constant__ Job job, unsigned bands) {
  __shared__ Shared shared;
  const Pairs pairs = own_run(job);
  const TilePosition position(pairs, bands);
  int64_t to_stage = pairs.a.cols;
  const Scalar *next_a = row_start(&pairs.a, position.top);
  const Scalar *next_b = row_start(&pairs.b, position.left);

  Real totals[WARP_ROWS][PER_LANE] = {};
  int ready_cols = 0;
  for (int buffer = 0; ready_cols > 0 || to_stage > 0; buffer ^= 1) {
    auto &next = shared.stages[buffer], &ready = shared.stages[buffer ^ 1];
    int cols = (int)smaller(STAGE_COLS, to_stage);
    __pipeline_wait_prior(0);
    __syncthreads();
    if (cols > 0) {
      stage<A_ROWS>(next.a, next_a, pairs.a.row_step, position.a_rows, cols);
      stage<B_ROWS>(next.b, next_b, pairs.b.row_step, position.b_rows, cols);
      __pipeline_commit();
    }
    if (position.my_top < position.a_rows)
      add_stage<METRIC>(totals, &ready.a[position.my_top], &ready.b[position.my_left], ready_cols);
    next_a += cols, next_b += cols, to_stage -= cols;
    ready_cols = cols;
  }

  if (METRIC == CUMATRIX_EUCLIDEAN)
    position.each(totals, [&](Real &total, int i, int j) {
      total = euclidean_from(total, &pairs, position.top + i, position.left + j, 1);
    });
  Scalar *out = distance_address(&pairs, position.top, position.left);
  if (pairs.out.col_step == 1) {
    position.each(totals,
                  [&](Real total, int i, int j) { out[i * pairs.out.row_step + j] = total; });
    return;
  }
  __syncthreads();
  position.each(totals, [&](Real total, int i, int j) { shared.transposed[j][i] = total; });
  __syncthreads();
  int i = threadIdx.x % A_ROWS;
  for (int j = threadIdx.x / A_ROWS; i < position.a_rows && j < position.b_rows;
       j += THREADS / A_ROWS)
    out[i + j * pairs.out.col_step] = shared.transposed[j][i];
}

/* Joins the totals of each `lanes` neighbouring threads, a power of two up to a warp. */
LANE_FN Real join_lanes(CuMetric metric, Real total, int lanes) {
  for (int apart = lanes / 2; apart > 0; apart /= 2)
    total = join_totals(metric, total, __shfl_xor_sync(WHOLE_WARP, total, apart));
  return total;
}

/* One warp a square of pairs and a run, with its lanes along the columns. */
template <CuMetric METRIC>
static __global__ void __launch_bounds__(WARP)
    measure_squares(const __grid_constant__ Job job, unsigned bands) {
  const Pairs pairs = own_run(job);
  const int64_t top = (int64_t)(blockIdx.x % bands) * SIDE;
  const int64_t left = (int64_t)(blockIdx.x / bands) * SIDE;
  const int a_rows = (int)smaller(SIDE, pairs.a.rows - top);
  const int b_rows = (int)smaller(SIDE, pairs.b.rows - left);
  Real totals[SIDE * SIDE] = {};
  for (int64_t first = threadIdx.x; first < pairs.a.cols; first += VECTOR_WIDTH * WARP) {
    Real x[SIDE][VECTOR_WIDTH], y[SIDE][VECTOR_WIDTH];
    UNROLL
    for (int i = 0; i < SIDE * VECTOR_WIDTH; i++) {
      const int row = i / VECTOR_WIDTH, k = i % VECTOR_WIDTH;
      const int64_t col = first + k * WARP;
      x[row][k] = row < a_rows && col < pairs.a.cols ? row_start(&pairs.a, top + row)[col] : 0;
      y[row][k] = row < b_rows && col < pairs.a.cols ? row_start(&pairs.b, left + row)[col] : 0;
    }
    UNROLL
    for (int pair = 0; pair < SIDE * SIDE; pair++)
      for (int k = 0; k < VECTOR_WIDTH; k++)
        totals[pair] = add_column(METRIC, totals[pair], x[pair / SIDE][k], y[pair % SIDE][k]);
  }
  Real own = 0;
  UNROLL
  for (int pair = 0; pair < SIDE * SIDE; pair++) {
    const Real total = join_lanes(METRIC, totals[pair], WARP);
    own = pair == threadIdx.x ? total : own;
  }
  const int i = threadIdx.x / SIDE, j = threadIdx.x % SIDE;
  if (i < a_rows && j < b_rows)
    *distance_address(&pairs, top + i, left + j) =
        METRIC == CUMATRIX_EUCLIDEAN ? euclidean_from(own, &pairs, top + i, left + j, 1) : own;
}

/* `lanes` threads join a pair's distances over each run. Euclidean ones are squared as fractions of
   the largest, which can neither overflow nor vanish. */
static __global__ void join_runs(const __grid_constant__ Pairs pairs, const Scalar *totals,
                                 int runs, int lanes) {
  unsigned thread = blockIdx.x * THREADS + threadIdx.x, pair = thread / lanes;
  unsigned count = (unsigned)(pairs.a.rows * pairs.b.rows);
  auto join = [&](CuMetric metric, auto term) {
    Real total = 0;
#pragma unroll 8
    for (int run = thread % lanes; run < (pair < count ? runs : 0); run += lanes)
      total = join_totals(metric, total, term(totals[(int64_t)run * count + pair]));
    return join_lanes(metric, total, lanes);
  };
  const bool euclidean = pairs.metric == CUMATRIX_EUCLIDEAN;
  Real total = join(euclidean ? CUMATRIX_MAX : pairs.metric, [](Real x) { return x; });
  if (euclidean) {
    const Real unit = total > 0 && is_finite(total) ? total : 1;
    total = unit * square_root(join(CUMATRIX_L1, [=](Real x) { return x / unit * (x / unit); }));
  }
  if (pair < count && thread % lanes == 0)
    *distance_address(&pairs, pair / (unsigned)pairs.b.rows, pair % (unsigned)pairs.b.rows) = total;
}

struct Launch {
  bool along_columns;
  int64_t bands, blocks, runs;
};

static Launch choose_launch(const Pairs *pairs) {
  const int64_t a_rows = pairs->a.rows, b_rows = pairs->b.rows, cols = pairs->a.cols;
  const bool has_few_rows = a_rows <= SIDE || b_rows <= B_ROWS / 2;
  const bool along_columns =
      a_rows * b_rows <= FEW_PAIRS || (has_few_rows && cols >= FEWEST_WARP_COLS);
  const int64_t bands = divide_up(a_rows, along_columns ? SIDE : A_ROWS);
  const int64_t blocks = bands * divide_up(b_rows, along_columns ? SIDE : B_ROWS);
  const int64_t most_runs =
      cols < 4 * FEWEST_RUN_COLS ? 1 : cols / (along_columns ? FEWEST_WARP_COLS : FEWEST_RUN_COLS);
  const int64_t full = (along_columns ? 24 : 6) * gpu_multiprocessors();
  return {along_columns, bands, blocks, smaller(most_runs, larger(1, full / blocks))};
}

template <CuMetric METRIC> static void launch_metric(const Job &job, const Launch &launch) {
  dim3 grid((unsigned)launch.blocks, (unsigned)launch.runs);
  if (launch.along_columns)
    measure_squares<METRIC><<<grid, WARP, 0, gpu_stream()>>>(job, (unsigned)launch.bands);
  else
    measure_tiles<METRIC><<<grid, THREADS, 0, gpu_stream()>>>(job, (unsigned)launch.bands);
}

static CuStatus run_launch(const Job &job, const Launch &launch) {
  static void (*const launchers[])(const Job &, const Launch &) = {
      launch_metric<CUMATRIX_SQEUCLIDEAN>, launch_metric<CUMATRIX_EUCLIDEAN>,
      launch_metric<CUMATRIX_L1>, launch_metric<CUMATRIX_MAX>};
  launchers[job.pairs.metric](job, launch);
  return gpu_launched();
}

static CuStatus measure_in_runs(const Pairs *pairs, Launch launch, Scalar *totals) {
  int64_t count = pairs->a.rows * pairs->b.rows;
  Job job = {{pairs->a, pairs->b, dense_operand(totals, pairs->a.rows, pairs->b.rows, UNIT_TYPE),
              pairs->metric},
             round_up(divide_up(pairs->a.cols, launch.runs), WARP),
             count};
  launch.runs = divide_up(pairs->a.cols, job.run_cols);
  TRY(run_launch(job, launch));
  int lanes = launch.runs > 2 * WARP || count < 4 * FEW_PAIRS ? WARP : 1;
  join_runs<<<(unsigned)divide_up(count * lanes, THREADS), THREADS, 0, gpu_stream()>>>(
      *pairs, totals, (int)launch.runs, lanes);
  return gpu_launched();
}

static CuStatus measure(const Pairs *pairs) {
  Launch launch = choose_launch(pairs);
  if (launch.runs == 1)
    return run_launch({*pairs, pairs->a.cols, 0}, launch);
  void *totals;
  TRY(gpu_allocate(launch.runs * pairs->a.rows * pairs->b.rows * sizeof(Scalar), &totals));
  CuStatus status = measure_in_runs(pairs, launch, (Scalar *)totals);
  gpu_release(totals);
  return status;
}

static __global__ void keep_each_nearer(Neighbours best, Neighbours found, int32_t first) {
  int64_t row = (int64_t)blockIdx.x * THREADS + threadIdx.x;
  if (row < found.count)
    keep_if_nearer(best, found, first, row);
}

static CuStatus keep_nearer(Neighbours best, Neighbours found, int32_t first) {
  keep_each_nearer<<<(unsigned)divide_up(found.count, THREADS), THREADS, 0, gpu_stream()>>>(
      best, found, first);
  return gpu_launched();
}

const PairwiseKernels UNIT_TABLE(pairwise_kernels) = {measure, keep_nearer};
