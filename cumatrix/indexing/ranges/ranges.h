/* Sums of ranges of rows, in one order on every device. Columns are a transpose's rows.

   Level 0 is src. Each row of a higher level is the sum, in double, of FAN_IN rows of the level
   below. A long range takes its ragged ends from one level and the rest from the next, so no sum
   has many terms, however long or overlapping the ranges are. Unlike a difference of prefix sums,
   it reads nothing outside its range, so it loses no digits, and meets no other range's NaN. */
#ifndef CUMATRIX_INDEXING_RANGES_RANGES_H
#define CUMATRIX_INDEXING_RANGES_RANGES_H

#include "cumatrix/indexing/indexes/indexes.h"

enum { FAN_IN = 32, LONGEST_DIRECT = 2 * FAN_IN, MOST_LEVELS = 6 /* for 2^31 rows */ };

/* Each addition waits for the last, so the loads must run ahead. */
#if defined(__CUDA_ARCH__)
#define UNROLL_ROWS _Pragma("unroll 4")
#elif defined(__CUDACC__)
#define UNROLL_ROWS
#else
#define UNROLL_ROWS _Pragma("GCC unroll 4")
#endif

typedef struct RangeSums {
  Operand dst, levels[MOST_LEVELS];
  int level_count;
  Indexes ranges;
  bool adds;
} RangeSums;

SHARED_FN bool is_long(IndexPair range) {
  return range.second - range.first > LONGEST_DIRECT;
}

/* The rows of the next level that lie wholly within a range. */
SHARED_FN IndexPair range_above(IndexPair range) {
  return (IndexPair){divide_up(range.first, FAN_IN), range.second / FAN_IN};
}

#if defined(__CUDA_ARCH__)
/* In a range of columns, each thread has its own cache lines, so no loads coalesce. Loading 16
   bytes at a time makes them fewer. */
template <class T> INLINE_FN void add_consecutive(const T *terms, int count, double *sum) {
  constexpr int PACKED = 16 / sizeof(T);
  struct alignas(16) Pack {
    T terms[PACKED];
  };
  int at = 0;
#pragma unroll
  for (int i = 1; i < PACKED; i++)
    if (at < count && (uintptr_t)(terms + at) % sizeof(Pack) != 0)
      *sum += terms[at++];
#pragma unroll 2
  for (; at + PACKED <= count; at += PACKED) {
    const Pack pack = *(const Pack *)(terms + at);
    for (const T term : pack.terms)
      *sum += term;
  }
#pragma unroll
  for (int i = 1; i < PACKED; i++)
    if (at < count)
      *sum += terms[at++];
}
#endif

/* These functions work on `width` consecutive elements of a row, and `sums` has room for them. */
INLINE_FN void add_rows_of(Operand x, int64_t begin, int64_t end, int64_t col, double *sums,
                           int width) {
#if defined(__CUDA_ARCH__) /* where `width` is 1 */
  if (x.row_step == 1) {
    const int64_t first = begin + col * x.col_step;
    const int count = (int)larger(end - begin, 0);
    return x.type == CUMATRIX_FLOAT ? add_consecutive((const float *)x.data + first, count, sums)
                                    : add_consecutive((const double *)x.data + first, count, sums);
  }
#endif
  if (x.type == CUMATRIX_FLOAT) {
    UNROLL_ROWS
    for (int64_t r = begin; r < end; r++)
      for (int i = 0; i < width; i++)
        sums[i] += ((const float *)x.data)[r * x.row_step + col * x.col_step + i];
  } else {
    UNROLL_ROWS
    for (int64_t r = begin; r < end; r++)
      for (int i = 0; i < width; i++)
        sums[i] += ((const double *)x.data)[r * x.row_step + col * x.col_step + i];
  }
}

INLINE_FN void sum_range(const RangeSums *job, IndexPair range, int64_t col, double *sums,
                         int width) {
  const Operand *level = job->levels;
  for (; is_long(range); range = range_above(range), level++) {
    add_rows_of(*level, range.first, range_above(range).first * FAN_IN, col, sums, width);
    add_rows_of(*level, range_above(range).second * FAN_IN, range.second, col, sums, width);
  }
  add_rows_of(*level, range.first, range.second, col, sums, width);
}

/* What a pass writes: pass 0 is the last, and writes dst. Any other builds the level of its number.
 */
SHARED_FN Operand output_of(const RangeSums *job, int pass) {
  return pass ? job->levels[pass] : job->dst;
}

/* The rows that it writes, if `span` covers all of the long ranges. */
SHARED_FN IndexPair rows_of_pass(const RangeSums *job, int pass, IndexPair span) {
  for (int level = 0; level < pass; level++)
    span = range_above(span);
  return pass ? (IndexPair){span.first, larger(span.first, span.second)}
              : (IndexPair){0, job->dst.rows};
}

INLINE_FN void run_pass_at(const RangeSums *job, int pass, int64_t row, int64_t col, double *sums,
                           int width) {
  const Operand out = output_of(job, pass);
  const IndexPair range =
      pass ? (IndexPair){row * FAN_IN, (row + 1) * FAN_IN} : pair_at(&job->ranges, row);
  const bool is_bad = pass == 0 && is_bad_pair(&job->ranges, range), adds = pass == 0 && job->adds;
  for (int i = 0; i < width; i++) /* only -0 leaves every number unchanged */
    sums[i] = is_bad ? (double)NAN : adds ? -0.0 : 0.0;
  if (pass)
    add_rows_of(job->levels[pass - 1], range.first, range.second, col, sums, width);
  else if (!is_bad)
    sum_range(job, range, col, sums, width);
  if (adds)
    add_rows_of(out, row, row + 1, col, sums, width);
  const int64_t at = row * out.row_step + col * out.col_step;
  if (out.type == CUMATRIX_FLOAT)
    for (int i = 0; i < width; i++)
      ((float *)out.data)[at + i] = (float)sums[i];
  else
    for (int i = 0; i < width; i++)
      ((double *)out.data)[at + i] = sums[i];
}

/* `span` is scratch on the GPU, for two numbers. */
INTERNAL CuStatus sum_ranges_on_gpu(const RangeSums *job, IndexCheck check, void *span);

#endif
