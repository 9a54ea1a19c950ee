/* Mass proportional to k^-a, from k = 1 to 2^63. As in NumPy, the counts beyond are left out.

   The hat is that of Hormann and Derflinger, "Rejection-inversion to generate variates from
   monotone discrete distributions", 1996: the mass at 1 itself, and from 3/2 on the curve x^-a,
   which is inverted and rounded. Being convex, it has more area over a count than that count's
   mass. Word 0 gives x. Word 1 accepts it, as a large x has no digits left to do so. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_ZIPF_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_ZIPF_H

#include "curand/distributions/common/counts.h"
#include "curand/distributions/common/unbounded.h"

#define ZIPF_PARAMETERS(X) X(double, a, 2, CUMATRIX_NOT_NAN)

LANE_FN void zipf_rules(Check *check, const Real *a) {
  forbid(check, less_equal(*a, splat(1)), "it must be above 1");
}

DISTRIBUTION(zipf, UNBOUNDED_COUNT, ZIPF_PARAMETERS, zipf_rules, {{1.728647239}, 1.5, INFINITY})

/* With s = a - 1, s times the hat's area beyond x is x^-s less its value at the ceiling. */
typedef struct Zipf {
  Real s, inverse_s;
  Real end, end_less_one; /* the value at the ceiling */
  Real curve, whole;      /* s times the area beyond 3/2, and that of the whole hat */
  Real squeeze;
} Zipf;

LANE_FN Zipf zipf_setup(const Real *parameter) {
  Real a = minimum(*parameter, splat(128)), s = a - 1; /* from there on no word gives a 2 */
  Real rise = exp_minus_one(minimum(s * splat(63 * LN_2), splat(600)));
  Real first_rise = exp_minus_one(s * logarithm(splat(1.5)));
  Real end = moderate_reciprocal(rise + 1);
  Real curve = moderate_quotient((rise - first_rise) * end, first_rise + 1);
  Zipf zipf = {s,
               moderate_reciprocal(s),
               end,
               -rise * end,
               curve,
               curve + s,
               maximum(mul_add(a, a, a), splat(6)) * splat(1.0 / 24)};
  return zipf;
}

/* The mass at k over the curve's area from k - 1/2 to k + 1/2. As a series in 1 / k^2, its
   reciprocal has terms that fall at least by squeeze / k^2. So it is at least 1 less that. */
LANE_FN Real zipf_chance(const Zipf *zipf, Real k) {
  Real r = moderate_reciprocal(k);
  Real fall = exp_minus_one(zipf->s * log_one_plus(moderate_reciprocal(k - splat(0.5))));
  return moderate_quotient(zipf->s * r * moderate_exp(zipf->s * log_one_plus(r * splat(0.5))),
                           fall);
}

LANE_FN Real sample_zipf(const Zipf *zipf, Attempt *attempt, int slot) {
  (void)slot;
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): an attempt has at least one block
  Real area = unit_from(attempt->word[0]) * zipf->whole, uniform = unit_from(attempt->word[1]);
  Mask on_curve = less(area, zipf->curve);
  Real log_power = log_near_one(area + zipf->end, area + zipf->end_less_one);
  Real x = moderate_exp(-log_power * zipf->inverse_s);
  Real k = clamp(round_down(x + splat(0.5)), splat(2), splat(COUNT_CEILING));
  attempt->accepted = inverse(on_curve) | less_equal(zipf->squeeze, (1 - uniform) * k * k);
  if (attempt->full_test)
    attempt->accepted |= less_equal(uniform, zipf_chance(zipf, k));
  return pick(on_curve, k, splat(1));
}
FOR_BOTH_WITH_SETUP(zipf, Zipf, zipf_setup, sample_zipf, .tag = 44, COUNT_WORDS, .cpu_unroll = 2)

#endif
