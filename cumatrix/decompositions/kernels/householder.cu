/* Householder QR of narrow tiles. A warp holds one column in its registers. */
#include "base/gpu_runtime.h"
#include "cumatrix/blas/temporary.h"
#include "cumatrix/decompositions/kernels/reflection.h"
#include "cumatrix/decompositions/routines.h"

namespace {

constexpr int ITEMS = 16, TILE_ROWS = ITEMS * WARP, FACTOR_WARPS = 16, EXPAND_WARPS = 4;
constexpr int TOP_ITEMS = MOST_GPU_KERNEL_COLS / WARP; /* those that may lie above the diagonal */
static_assert(TILE_ROWS >= 4 * MOST_GPU_KERNEL_COLS,
              "the stack must be well shorter than the matrix");

/* Sixteen bytes of one lane's items, which it moves in one access. */
constexpr int PACKED = 16 / sizeof(Scalar);
struct alignas(16) Pack {
  Scalar items[PACKED];
};

/* I - tau v v^T. */
struct alignas(128) Reflector {
  Pack v[ITEMS / PACKED][WARP];
  Scalar tau;
};

LANE_FN Scalar warp_sum(Scalar x) {
  UNROLL
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    x += __shfl_xor_sync(WHOLE_WARP, x, distance);
  return x;
}

LANE_FN int row_of(int item) {
  __builtin_assume(threadIdx.x < WARP);
  return item * WARP + threadIdx.x;
}

LANE_FN Scalar *element_of(const CuMatrix &columns, int col, int64_t row) {
  return static_cast<Scalar *>(columns.data) + col * columns.stride + row;
}

/* A column of a tile, with zeros below its end. */
struct Column {
  Scalar x[ITEMS];

  __device__ Column(const Scalar *from, int rows) {
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      x[i] = row_of(i) < rows ? from[row_of(i)] : 0;
  }

  __device__ explicit Column(const Reflector &from) {
    UNROLL
    for (int p = 0; p < ITEMS / PACKED; p++) {
      Pack pack = from.v[p][threadIdx.x];
      UNROLL
      for (int i = 0; i < PACKED; i++)
        x[p * PACKED + i] = pack.items[i];
    }
  }

  __device__ void store(Reflector *to, Scalar tau) const {
    UNROLL
    for (int p = 0; p < ITEMS / PACKED; p++) {
      Pack pack;
      UNROLL
      for (int i = 0; i < PACKED; i++)
        pack.items[i] = x[p * PACKED + i];
      to->v[p][threadIdx.x] = pack;
    }
    if (threadIdx.x == 0)
      to->tau = tau;
  }

  __device__ void store(Scalar *to, int rows) const {
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      if (row_of(i) < rows)
        to[row_of(i)] = x[i];
  }

  __device__ Scalar dot(const Column &other) const {
    Scalar sums[4] = {};
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      sums[i % 4] = mul_add(x[i], other.x[i], sums[i % 4]);
    return warp_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
  }

  __device__ void reflect(const Reflector &by) {
    Column v(by);
    Scalar weight = -by.tau * dot(v);
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      x[i] = mul_add(weight, v.x[i], x[i]);
  }

  /* Makes the reflector that zeroes the rows below j, and applies it. */
  __device__ void eliminate(int j, Reflector *made) {
    Column v = *this;
    UNROLL
    for (int i = 0; i < TOP_ITEMS; i++)
      v.x[i] = row_of(i) < j ? 0 : x[i];
    Scalar scale = 1, squares = v.dot(v), head = 0;
    if (squares < LEAST_SAFE_SQUARES) {
      scale = 1 / RESCALING;
      UNROLL
      for (int i = 0; i < ITEMS; i++)
        v.x[i] *= RESCALING;
      squares = v.dot(v);
    }
    UNROLL
    for (int i = 0; i < TOP_ITEMS; i++)
      head = row_of(i) == j ? v.x[i] : head;
    Reflection reflection = reflection_of(__shfl_sync(WHOLE_WARP, head, j % WARP), squares);
    UNROLL
    for (int i = 0; i < ITEMS; i++)
      v.x[i] = i < TOP_ITEMS && row_of(i) == j ? 1 : v.x[i] * reflection.weight;
    v.store(made, reflection.tau);
    UNROLL
    for (int i = 0; i < TOP_ITEMS; i++) /* R has no other rows */
      x[i] = row_of(i) < j ? x[i] : row_of(i) == j ? reflection.image * scale : 0;
  }
};

LANE_FN Reflector *reflectors_of(const Tiles &tiles, int64_t tile) {
  return static_cast<Reflector *>(tiles.scratch.data) + tile * tiles.k;
}

/* A block takes a tile, in panels of a column for each warp. A panel first meets the earlier
   panels' reflectors. Then its warps take turns to make one, and hand it on through shared memory.
 */
__global__ void __launch_bounds__(FACTOR_WARPS *WARP) factor_tile(Tiles tiles, CuMatrix stack) {
  __shared__ Reflector latest[2];
  int64_t tile = blockIdx.x, start = tile_start(&tiles, tile);
  int rows = (int)(tile_start(&tiles, tile + 1) - start), cols = (int)tiles.a.rows;
  int k = (int)tiles.k, width = blockDim.y;
  Reflector *reflectors = reflectors_of(tiles, tile);
  for (int first = 0; first < cols; first += width) {
    int col = first + threadIdx.y;
    bool exists = col < cols;
    Column column(element_of(tiles.a, col, start), exists ? rows : 0);
    for (int j = 0; exists && j < min(first, k); j++)
      column.reflect(reflectors[j]);
    for (int j = first; j < min(first + width, k); j++) {
      if (col == j)
        column.eliminate(j, &latest[j % 2]);
      __syncthreads();
      if (col == j)
        Column(latest[j % 2]).store(&reflectors[j], latest[j % 2].tau);
      else if (exists && col > j)
        column.reflect(latest[j % 2]);
    }
    column.store(element_of(stack, col, tile * k), exists ? k : 0);
    __syncthreads();
  }
}

/* The columns are independent, so several blocks share a tile. */
__global__ void expand_tile(Tiles tiles, CuMatrix q, CuMatrix top) {
  int64_t tile = blockIdx.x, start = tile_start(&tiles, tile);
  int k = (int)tiles.k, col = blockIdx.y * EXPAND_WARPS + threadIdx.y;
  if (col >= k)
    return;
  const Reflector *reflectors = reflectors_of(tiles, tile);
  Column column(element_of(top, col, tile * k), k);
#pragma unroll 2
  for (int j = k - 1; j >= 0; j--)
    column.reflect(reflectors[j]);
  column.store(element_of(q, col, start), (int)(tile_start(&tiles, tile + 1) - start));
}

int64_t most_tile_rows(int64_t) {
  return TILE_ROWS;
}

CuStatus factor(Tiles *tiles, const CuMatrix *stack) {
  TRY(allocate_like(&tiles->scratch, tiles->count * tiles->k, sizeof(Reflector) / sizeof(Scalar),
                    stack));
  dim3 block(WARP, (unsigned)smaller(tiles->a.rows, FACTOR_WARPS));
  factor_tile<<<(unsigned)tiles->count, block, 0, gpu_stream()>>>(*tiles, *stack);
  return gpu_launched();
}

CuStatus expand(const Tiles *tiles, const CuMatrix *q, const CuMatrix *top) {
  dim3 grid((unsigned)tiles->count, (unsigned)divide_up(tiles->k, EXPAND_WARPS));
  expand_tile<<<grid, dim3(WARP, EXPAND_WARPS), 0, gpu_stream()>>>(*tiles, *q, *top);
  return gpu_launched();
}

} // namespace

const Householder UNIT_TABLE(householder) = {most_tile_rows, factor, expand};
