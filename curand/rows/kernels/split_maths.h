/* One attempt at a split of curand/rows/split.h, in each lane. */
#ifndef CUMATRIX_CURAND_ROWS_KERNELS_SPLIT_MATHS_H
#define CUMATRIX_CURAND_ROWS_KERNELS_SPLIT_MATHS_H

#include "curand/distributions/hypergeometric.h"
#include "curand/engines/engine.h"
#include "curand/rows/split.h"

enum { MULTINOMIAL_TAG = 45, MULTIVARIATE_HYPERGEOMETRIC_TAG = 46 };

/* A split's position is its group. */
LANE_FN CounterTop split_counter(const SplitJob *job, const Engine *engine, uint64_t position,
                                 int attempt) {
  int tag = job->without_replacement ? MULTIVARIATE_HYPERGEOMETRIC_TAG : MULTINOMIAL_TAG;
  return counter_top(engine, position, tag, true, 0, attempt);
}

/* How much of `count` goes left. The lighter side's chance is the one that keeps its digits. */
LANE_FN Real attempt_split(bool without_replacement, Real left, Real right, Real count, Block block,
                           Mask *accepted) {
  Attempt attempt;
  attempt.word[0] = block.word[0];
  attempt.word[1] = block.word[1];
  attempt.full_test = true;
  Real value;
  if (without_replacement) {
    const Real parameter[] = {left, right, count};
    const Hypergeometric setup = hypergeometric_setup(parameter);
    value = sample_hypergeometric(&setup, &attempt, 0);
  } else {
    const Real parameter[] = {count, minimum(left, right) / (left + right)};
    Real lighter = sample_any_binomial(parameter, &attempt, 0);
    value = pick(less(right, left), count - lighter, lighter);
  }
  *accepted = attempt.accepted;
  return value;
}

#endif
