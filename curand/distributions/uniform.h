/* Density 1 / (hi - lo) on [lo, hi). One word a value. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_UNIFORM_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_UNIFORM_H

#include "curand/distributions/common/define.h"

#define UNIFORM_PARAMETERS(X) X(double, lo, 0, CUMATRIX_FINITE) X(double, hi, 1, CUMATRIX_FINITE)

LANE_FN Real number_below(Real x) {
  return real_from_bits(pick_word(less(splat(0), x), bits_of(x) - 1, (bits_of(x) | SIGN_BIT) + 1));
}

LANE_FN void uniform_rules(Check *check, const Real *parameter) {
  Real lo = parameter[0], hi = parameter[1];
  Mask rounded_up = less(splat(0), check->limits->bound_rounded_up);
  forbid(check, less(hi, lo) & inverse(rounded_up & equal(hi, number_below(lo))),
         "the bounds are in the wrong order");
  forbid(check, less(lo, hi) & less_equal(as_stored(check, hi), round_for_output(check, lo, true)),
         "they are too close for a float");
  if (!is_for_halves(check))
    return;
  Mask avoids_zero = equal(lo, splat(0)) & less_equal(splat(1), hi); /* as floats do on (0, 1) */
  keep_within(
      check, less(lo, hi),
      pick(avoids_zero, check->limits->half.least_positive, round_for_output(check, lo, true)),
      number_below(as_stored(check, hi)));
}

DISTRIBUTION(uniform, CONTINUOUS, UNIFORM_PARAMETERS, uniform_rules, {{0, 1}, 0.5, 0.2886751346},
             {{1000, 1001}, 1000.5, 0.2886751346})

typedef struct Uniform {
  Real least, most, slope, offset;
} Uniform;

/* The bounds are halved first, so that their difference cannot overflow. */
LANE_FN Uniform uniform_setup(Real lo, Real hi) {
  Real step = (hi * splat(0.5) - lo * splat(0.5)) * splat(2 * WORD_UNIT);
  Uniform uniform = {lo, number_below(hi), step, mul_add(step, splat(0.5), lo)};
  return uniform;
}

LANE_FN Real sample_uniform(const Uniform *uniform, Attempt *attempt, int slot) {
  return minimum(mul_add(real_from_word(attempt->word[slot]), uniform->slope, uniform->offset),
                 uniform->most);
}
SAMPLER(sample_uniform, Uniform, .tag = 1, ONE_WORD_A_VALUE, .is_light = true)

/* Whether the interval holds few numbers, or is so short that its step would underflow. */
LANE_FN Mask is_narrow(Real lo, Real hi, bool in_float) {
  return less(hi - lo, magnitude(lo) * splat(0x1p-8)) |
         less(hi - lo, real_of(in_float ? 0x1p-90 : 0x1p-950));
}

/* In a narrow interval, rounding to the nearest would give the first number half its share and the
   last one and a half. Stepping back by half their spacing rounds down instead. An interval that
   reaches towards 0 has no one spacing, and is left alone. An empty one gives hi. */
LANE_FN Uniform narrow_uniform_setup(Real lo, Real hi) {
  Real width = hi - lo, most = pick(less(lo, hi), number_below(hi), hi);
  Real step_back = pick(less(width, magnitude(lo)), (most - hi) * splat(0.5), splat(0));
  Uniform uniform = {lo, most, width, step_back};
  return uniform;
}

LANE_FN Real sample_narrow_uniform(const Uniform *uniform, Attempt *attempt, int slot) {
  Real x =
      uniform->least + mul_add(unit_from(attempt->word[slot]), uniform->slope, uniform->offset);
  x = pick(less(uniform->least, x), x, uniform->least);
  return pick(less(x, uniform->most), x, uniform->most);
}
SAMPLER(sample_narrow_uniform, Uniform, .tag = 1, ONE_WORD_A_VALUE)

LANE_FN void choose_uniform(const double *parameter, Choice *choice) {
  Real lo = splat(round_up_to_scalar(parameter[0])), hi = real_of(parameter[1]);
  if (mask_bits(is_narrow(lo, hi, LANE_BITS == 32)))
    USE(choice, sample_narrow_uniform, narrow_uniform_setup(lo, hi));
  else
    USE(choice, sample_uniform, uniform_setup(lo, hi));
}
FOR_NUMBERS(uniform, choose_uniform)

LANE_FN Real sample_any_uniform(const Real *parameter, Attempt *attempt, int slot) {
  Uniform uniform = uniform_setup(parameter[0], parameter[1]);
  Real x = sample_uniform(&uniform, attempt, slot);
  Mask narrow = is_narrow(parameter[0], parameter[1], LANE_BITS == 32);
  if (!mask_bits(narrow))
    return x;
  uniform = narrow_uniform_setup(parameter[0], parameter[1]);
  return pick(narrow, sample_narrow_uniform(&uniform, attempt, slot), x);
}
FOR_MATRICES(uniform, sample_any_uniform, .tag = 1, ONE_WORD_A_VALUE, .takes_lower_bound = true)

#endif
