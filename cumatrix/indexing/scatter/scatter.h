/* Scatters and counts. Each of many items goes to a target: a row of dst, or one element. */
#ifndef CUMATRIX_INDEXING_SCATTER_SCATTER_H
#define CUMATRIX_INDEXING_SCATTER_SCATTER_H

#include "cumatrix/indexing/indexes/indexes.h"

typedef enum Effect { COPY, ADD, COUNT } Effect;

/* Bin k starts at lo + k * width, and the last ends at hi. */
typedef struct Bins {
  double lo, hi, width, per_unit;
  int64_t last;
} Bins;

/* A pair of indexes names target row * stride + col. So in a view some targets are gaps, which no
   item has, and which must not be touched. */
typedef struct Scatter {
  Effect effect;
  int64_t items, targets, stride;
  Indexes indexes; /* they name the items' targets, except in a histogram */
  Operand values;  /* only in a histogram */
  Bins bins;
  CuType type;
  void *dst, *src; /* target t starts at element t * dst_step, and item i at i * src_step */
  int64_t dst_step, src_step;
  int64_t width; /* the consecutive elements in each */
  double alpha;
  int item_bits, target_bits; /* see Entry */
} Scatter;

/* The product may round a value across an edge, but by less than a bin. */
SHARED_FN int64_t bin_of(const Bins *bins, double x) {
  if (!(x >= bins->lo && x <= bins->hi))
    return -1;
  const int64_t guess = smaller((int64_t)((x - bins->lo) * bins->per_unit), bins->last);
  const double k = (double)guess;
  return smaller(guess - (x < bins->lo + k * bins->width) + (x >= bins->lo + (k + 1) * bins->width),
                 bins->last);
}

SHARED_FN int64_t target_named(const Indexes *x, int64_t stride, int64_t i) {
  const IndexPair pair = pair_at(x, i);
  return names_element(x, pair) ? pair.first * stride + pair.second : -1;
}

/* -1 if the item has none. */
SHARED_FN int64_t target_of_item(const Scatter *job, int64_t i) {
  if (job->values.data)
    return bin_of(&job->bins, load_element(address_of_index(job->values, i), 0, job->values.type));
  return target_named(&job->indexes, job->stride, i);
}

/* Enough for the numbers below `count`. */
static inline int bits_for(int64_t count) {
  return count <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)count - 1);
}

/* A target's number above an item's. In sorted entries, each target's items form a run, in order.
 */
typedef uint64_t Entry;

SHARED_FN Entry entry_of(const Scatter *job, int64_t target, int64_t item) {
  return (Entry)target << job->item_bits | (Entry)item;
}

SHARED_FN int64_t target_in(const Scatter *job, Entry entry) {
  return (int64_t)(entry >> job->item_bits);
}

SHARED_FN int64_t item_in(const Scatter *job, Entry entry) {
  return (int64_t)(entry & ((UINT64_C(1) << job->item_bits) - 1));
}

/* With one item in each row, their targets already rise. */
SHARED_FN bool is_in_order(const Scatter *job) {
  return !job->values.data && !job->indexes.first.data;
}

/* Whether an accumulator for every target costs less than sorting or hashing the items. */
SHARED_FN bool has_few_targets(const Scatter *job) {
  return job->targets <= 4 * job->items;
}

/* Nothing rounds or saturates, so dst's elements can be the counters. */
SHARED_FN bool can_count_in_place(const Scatter *job) {
  return job->effect == COUNT && job->type == CUMATRIX_INT64;
}

INLINE_FN void add_count(void *dst, int64_t offset, CuType type, int64_t count) {
  if (type == CUMATRIX_INT64) /* a double would not hold every total */
    ((uint64_t *)dst)[offset] += (uint64_t)count;
  else
    store_element(dst, offset, type, load_element(dst, offset, type) + (double)count);
}

/* A sum starts as this, the only number that changes no other. */
#define EMPTY_SUM (-0.0)

INTERNAL CuStatus scatter_on_host(const Scatter *job, IndexCheck check);
INTERNAL CuStatus scatter_on_gpu(const Scatter *job, IndexCheck check);

#endif
