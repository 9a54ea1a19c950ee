/* The F distribution with a noncentral chi-square in its numerator: the variate of f.h, from words
   0 to 3, plus the share of noncentral_chi_square.h's second part, from words 4 to 6. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_NONCENTRAL_F_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_NONCENTRAL_F_H

#include "curand/distributions/f.h"
#include "curand/distributions/noncentral_chi_square.h"

#define NONCENTRAL_F_PARAMETERS(X) F_PARAMETERS(X) NONCENTRALITY(X)

DISTRIBUTION(noncentral_f, CONTINUOUS, NONCENTRAL_F_PARAMETERS, no_further_rules,
             {{5, 20, 3}, 1.777777778, 1.271724794})

LANE_FN Real sample_noncentral_f(const Real *parameter, Attempt *attempt, int slot) {
  (void)slot;
  Beta f = f_setup(parameter);
  GammaPair pair = propose_gamma_pair(&f, attempt, true);
  Real part = noncentral_part(parameter[2], attempt, 4), dfnum = parameter[0];
  /* Dividing by dfnum first if it is large, and last if not, overflows only if the value does. */
  Real share = part * (1 / maximum(dfnum, splat(1))) / (pair.b * minimum(dfnum, splat(1)));
  return f_from(pair) + pick(less(splat(0), part), scaled_exp(share, -pair.log_b_boost), splat(0));
}
FOR_NUMBERS_AND_MATRICES(noncentral_f, sample_noncentral_f, .tag = 30, .values = 1, .words = 8,
                         .gaussian_pairs = 1, .retry = RETRY_NEXT_ATTEMPT, .cpu_unroll = 1)

#endif
