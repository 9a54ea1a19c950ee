/* The backward pass of softmax and cross-entropy together. */
#ifndef CUMATRIX_REDUCE_GRADIENTS_XENT_H
#define CUMATRIX_REDUCE_GRADIENTS_XENT_H

#include "cumatrix/indexing/indexes/indexes.h"

#define LEAST_POSTERIOR 1e-20 /* Kaldi's floor, which keeps the logarithm finite */

typedef struct Xent {
  Operand dst, posteriors; /* one for each row of dst */
  Indexes targets;
} Xent;

/* Takes 1 from the target's element, and leaves in `posteriors` what to take the logarithm of. */
INLINE_FN void take_target(const Xent *job, int64_t row) {
  const CuType type = job->dst.type;
  const IndexPair at = pair_at(&job->targets, row);
  double posterior = at.second == -1 ? 1 : NAN;
  if (is_within(at.second, job->dst.cols)) {
    void *element = address_at(job->dst, row, at.second);
    posterior = load_element(element, 0, type);
    store_element(element, 0, type, posterior - 1);
  }
  store_element(address_at(job->posteriors, row, 0), 0, type,
                posterior < LEAST_POSTERIOR ? LEAST_POSTERIOR : posterior);
}

INTERNAL CuStatus take_targets_on_gpu(const Xent *job, IndexCheck check);

#endif
