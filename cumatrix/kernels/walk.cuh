/* How a GPU thread steps through a strided operand, at a fixed spacing and with no division. */
#ifndef CUMATRIX_KERNELS_WALK_CUH
#define CUMATRIX_KERNELS_WALK_CUH

#include "cumatrix/operand.h"
#include <type_traits>

/* The C++ type that elements of type T are computed in. */
template <CuType T> using Computed = std::conditional_t<computes_in_double(T), double, float>;

/* A cursor covers fewer elements than this, so longer rows need not be counted exactly. */
constexpr int LONGEST_WALK = 1 << 30;

/* An operand and a thread's step through it, in bytes. The host works these out. */
struct Walk {
  char *data;
  int64_t cols, row_bytes, col_bytes, step_bytes;
  int64_t wrap_bytes;        /* added to a step that passes the end of a row */
  int row_length, step_cols; /* for finding those steps */
  bool wraps;                /* whether there can be any */
  CuType type;
};

/* For a thread that moves so far down and across at each step, and never passes a row's end. */
static inline Walk plan_straight_walk(Operand x, int64_t rows_down, int64_t cols_across) {
  int64_t row_bytes = x.row_step * element_bytes(x.type);
  int64_t col_bytes = x.col_step * element_bytes(x.type);
  int64_t step_bytes = rows_down * row_bytes + cols_across * col_bytes;
  return {(char *)x.data, x.cols, row_bytes, col_bytes, step_bytes, 0, 0, 0, false, x.type};
}

/* For a thread that visits every `spacing`-th element, in the order of their indexes. */
static inline Walk plan_walk(Operand x, int spacing) {
  x = flattened(x);
  if (x.rows <= 1)
    return plan_straight_walk(x, 0, spacing);
  Walk walk = plan_straight_walk(x, spacing / x.cols, spacing % x.cols);
  walk.wrap_bytes = walk.row_bytes - x.cols * walk.col_bytes;
  walk.row_length = (int)smaller(x.cols, LONGEST_WALK);
  walk.step_cols = (int)(spacing % x.cols);
  walk.wraps = true;
  return walk;
}

/* A thread's place in a walk. The walk itself stays among the kernel's arguments, where it takes no
   registers. */
struct Cursor {
  char *address;
  int left_in_row;

  __device__ Cursor(const Walk &walk, int64_t row, int64_t col)
      : address(walk.data + row * walk.row_bytes + col * walk.col_bytes),
        left_in_row((int)smaller(walk.cols - col, LONGEST_WALK)) {}

  __device__ Cursor(const Walk &walk, int64_t index) {
    int64_t row = walk.wraps ? (int64_t)((uint64_t)index / (uint64_t)walk.cols) : 0;
    *this = Cursor(walk, row, index - row * walk.cols);
  }

  /* Gives the element's address and steps on, in a walk that does not wrap. */
  __device__ void *next_straight(const Walk &walk) {
    /* Hides the address's origin, or the compiler would multiply afresh for each step. */
    asm("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
    void *element = address;
    address += walk.step_bytes;
    return element;
  }

  /* Likewise in any walk. */
  __device__ void *next(const Walk &walk) {
    void *element = next_straight(walk);
    left_in_row -= walk.step_cols;
    if (left_in_row <= 0) {
      left_in_row += walk.row_length;
      address += walk.wrap_bytes;
    }
    return element;
  }

  /* Takes N steps over elements of type T, and loads the first `count`. The rest are 0. */
  template <CuType T, class Value, int N>
  __device__ __forceinline__ void load(const Walk &walk, Value (&values)[N], int count) {
    auto load_each = [&](bool wraps) {
#pragma unroll
      for (int i = 0; i < N; i++) {
        const void *element = wraps ? next(walk) : next_straight(walk);
        values[i] = i < count ? (Value)load_element(element, 0, T) : 0;
      }
    };
    walk.wraps ? load_each(true) : load_each(false);
  }
};

static __device__ __forceinline__ void prefetch_to_l2(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

#endif
