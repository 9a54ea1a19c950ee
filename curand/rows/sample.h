/* Sampling without replacement.

   With weights, item i takes the time E / weights[i], where E is the double exponential variate of
   position i, and the sample is the earliest items in order (Efraimidis and Spirakis, "Weighted
   random sampling with a reservoir", 2006).

   Without, a sample of over a quarter of the items is the start of a permutation of them. A smaller
   one is the first distinct values of a fill of integers. */
#ifndef CUMATRIX_CURAND_ROWS_SAMPLE_H
#define CUMATRIX_CURAND_ROWS_SAMPLE_H

#include "cumatrix/operand.h"
#include <cumatrix/rand.h>
#include <math.h>

/* Sorts as the quotient does, but cannot overflow: its binary exponent plus its fraction. */
SHARED_FN double key_of_time(double exponential, double weight) {
  int weight_exponent, exponent;
  double fraction = frexp(exponential / frexp(weight, &weight_exponent), &exponent);
  return fraction + (double)(exponent - weight_exponent);
}

/* An item's key and then its index, as one integer that sorts as they do. */
__extension__ typedef unsigned __int128 Rank;
enum { RANK_BITS = 96, INDEX_BITS = 32 };

SHARED_FN Rank rank_of(double key, int64_t index) {
  uint64_t bits;
  memcpy(&bits, &key, sizeof bits);
  return (Rank)(bits >> 63 ? ~bits : bits | UINT64_C(1) << 63) << INDEX_BITS | (uint32_t)index;
}

SHARED_FN double key_of_rank(Rank rank) {
  uint64_t bits = (uint64_t)(rank >> INDEX_BITS);
  bits = bits >> 63 ? bits ^ UINT64_C(1) << 63 : ~bits;
  double key;
  memcpy(&key, &bits, sizeof key);
  return key;
}

SHARED_FN void store_item(Operand x, int64_t place, double item) {
  store_element(address_of_index(x, place), 0, x.type, item);
}

/* Refuses weights that hold an invalid one (unless `invalid` is -1), or too few above 0. */
static inline CuStatus check_sampled_weights(int64_t invalid, int64_t positive, int64_t wanted) {
  REQUIRE(invalid < 0, "weights[%" PRId64 "] is invalid; it must be finite and not negative",
          invalid);
  REQUIRE(wanted <= positive, "cannot take %" PRId64 " of %" PRId64 " without replacement", wanted,
          positive);
  return CUMATRIX_OK;
}

/* Call gpu_enter before these. */

/* The first distinct of `count` integers, into x. `used` is how many it took, or 0 if they were too
   few, and x is then unchanged. */
INTERNAL CuStatus first_distinct_on_gpu(const CuMatrix *x, const double *integers, int64_t count,
                                        int64_t *used);

/* `times` holds the exponentials, and is overwritten. It waits to check the weights, except in a
   capture: bad ones then make all of x invalid. */
INTERNAL CuStatus earliest_on_gpu(const CuMatrix *x, const CuMatrix *weights, double *times);

#endif
