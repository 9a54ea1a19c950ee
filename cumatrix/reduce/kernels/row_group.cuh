/* A group of neighbouring GPU threads that holds one row, or one tile of it, in registers. */
#ifndef CUMATRIX_REDUCE_KERNELS_ROW_GROUP_CUH
#define CUMATRIX_REDUCE_KERNELS_ROW_GROUP_CUH

#include "base/gpu_runtime.h"
#include "base/lanes/lanes.h"
#include "cumatrix/reduce/row_job.h"

constexpr int THREAD_BITS = 8, THREADS = 1 << THREAD_BITS;

/* The elements that a thread holds of a short, a medium or a long row. */
constexpr int SHORT_ITEMS = 4, MEDIUM_ITEMS = 64 / sizeof(Scalar), LONG_ITEMS = 2 * MEDIUM_ITEMS;
constexpr int TILE = THREADS * LONG_ITEMS;

/* A thread's view of its group. Of each tile, it holds elements rank, rank + size, and so on. */
struct RowGroup {
  int size, rank;
  int64_t row, cols; /* a group past the last row has no columns, but joins in the barriers */
  const Scalar *src;
  Scalar *dst;

  __device__ RowGroup(const RowJob &job, int size_bits, int64_t its_row)
      : size(1 << size_bits), rank(threadIdx.x & (size - 1)), row(its_row),
        cols(row < job.src.rows ? job.src.cols : 0),
        src(static_cast<const Scalar *>(job.src.data) + row * job.src.row_step + rank),
        dst(static_cast<Scalar *>(job.dst.data) + row * job.dst.row_step + rank) {}

  /* The grid's groups take one row each, in blocks of 2^block_bits threads. */
  static __device__ RowGroup of_grid(const RowJob &job, int size_bits,
                                     int block_bits = THREAD_BITS) {
    int in_block = size_bits == block_bits ? 0 : threadIdx.x >> size_bits;
    return {job, size_bits, (int64_t{blockIdx.x} << (block_bits - size_bits)) + in_block};
  }

  /* How many elements this thread holds of the tile that starts at `col`. */
  __device__ int count(int64_t col, int items) const {
    int length = smaller(cols - col, items * size);
    return (length - rank + size - 1) >> (__ffs(size) - 1);
  }

  /* The branch makes the compiler issue all of the loads before it uses any. */
  template <int N>
  __device__ __forceinline__ void load(Scalar (&items)[N], int64_t col, Scalar padding) const {
    const Scalar *from = src + col;
    int end = count(col, N);
    auto load_each = [&](bool all) {
#pragma unroll
      for (int i = 0; i < N; i++, from += size)
        items[i] = all || i < end ? *from : padding;
    };
    end == N ? load_each(true) : load_each(false);
  }

  template <int N>
  __device__ __forceinline__ void store(const Scalar (&items)[N], int64_t col) const {
    Scalar *to = dst + col;
    asm("" : "+l"(to)); /* or the compiler would work the address out afresh for each item */
    __builtin_assume(__isGlobal(to));
#pragma unroll
    for (int i = 0, end = count(col, N); i < N; i++, to += size)
      if (i < end)
        *to = items[i];
  }
};

/* Chooses between SHORT_ITEMS and MEDIUM_ITEMS, and gives the log2 of the group's size. Fewer items
   make a larger group, which coalesces better on a narrow row and fills the GPU with a small
   matrix. */
static int group_bits_for(Operand x, int narrow_bytes, bool *has_short_items) {
  *has_short_items = x.cols * element_bytes(x.type) <= narrow_bytes ||
                     (x.cols <= SHORT_ITEMS * THREADS && x.rows * x.cols <= 1 << 19);
  return ceil_log2(divide_up(x.cols, *has_short_items ? SHORT_ITEMS : MEDIUM_ITEMS), THREAD_BITS);
}

#endif
