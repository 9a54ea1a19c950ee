/* Mass -p^k / (k log(1 - p)), from k = 1.

   Kemp, "Efficient generation of logarithmically distributed pseudo-random variables", 1981: a
   geometric variate whose chance of success is (1 - p)^U. Word 0 gives U, and word 1 the count. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_LOGSERIES_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_LOGSERIES_H

#include "curand/distributions/common/unbounded.h"

#define LOGSERIES_PARAMETERS(X) X(double, p, 0.5, CUMATRIX_PROBABILITY)

LANE_FN void logseries_rules(Check *check, const Real *p) {
  forbid(check, equal(*p, splat(1)), "it must be below 1");
}

DISTRIBUTION(logseries, UNBOUNDED_COUNT, LOGSERIES_PARAMETERS, logseries_rules,
             {{0.6}, 1.637035002, 1.188572214})

LANE_FN Real logseries_setup(const Real *p) {
  return hazard_of(*p);
}

/* The odds against success keep their digits whether p is near 0 or near 1. */
LANE_FN Real sample_logseries(const Real *hazard, Attempt *attempt, int slot) {
  (void)slot;
  Real odds_against = exp_minus_one(*hazard * unit_from(attempt->word[0]));
  Real own_hazard = log_one_plus(moderate_reciprocal(odds_against));
  return trials_to_success(attempt->word[1], moderate_reciprocal(own_hazard));
}
FOR_BOTH_WITH_SETUP(logseries, Real, logseries_setup, sample_logseries, .tag = 43, .values = 1,
                    .words = 2, .arithmetic = IN_DOUBLE)

#endif
