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

typedef struct Scatter {
  Effect effect;
  int64_t items, targets;
  Indexes indexes; /* name each item's target, unless there are */
  Operand values;  /* values, which fall into */
  Bins bins;
  Operand dst;   /* its element of index t is the start of target t */
  int64_t width; /* the consecutive elements in a target */
  void *src;     /* what is copied or added: item i starts at element i * src_step */
  int64_t src_step;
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

/* -1 if the item has none. */
SHARED_FN int64_t target_of_item(const Scatter *job, int64_t i) {
  if (job->values.data)
    return bin_of(&job->bins, load_element(address_of_index(job->values, i), 0, job->values.type));
  return element_named(&job->indexes, pair_at(&job->indexes, i));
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

/* Whether an accumulator for every target costs less than sorting the items. */
SHARED_FN bool has_few_targets(const Scatter *job) {
  return job->targets <= 8 * job->items;
}

SHARED_FN void add_count(const Scatter *job, int64_t target, int64_t count) {
  void *element = address_of_index(job->dst, target);
  if (job->dst.type == CUMATRIX_INT64) /* a double would not hold every total */
    *(uint64_t *)element += (uint64_t)count;
  else
    store_element(element, 0, job->dst.type,
                  load_element(element, 0, job->dst.type) + (double)count);
}

/* A sum starts as this, the only number that changes no other. */
#define EMPTY_SUM (-0.0)

INTERNAL CuStatus scatter_on_host(const Scatter *job, IndexCheck check);
INTERNAL CuStatus scatter_on_gpu(const Scatter *job, IndexCheck check);

#endif
