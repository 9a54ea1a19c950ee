/* Which parameters are valid. The same code gives a call its error and an element its NaN. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_CONSTRAINTS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_CONSTRAINTS_H

#include "curand/distributions/common/sampler.h"

/* Counts up to this, and their variances, are exact in double. */
#define LARGEST_COUNT 1e15

/* The numbers of a half-precision output. For any other, epsilon is 0 and `largest` a Real's. */
typedef struct HalfFormat {
  Real largest, epsilon, least_positive;
} HalfFormat;

LANE_FN HalfFormat half_format_from(const double *field) {
  HalfFormat half = {splat(field[1] > 0 ? (Scalar)field[0] : (Scalar)SCALAR_MAX),
                     splat((Scalar)field[1]), splat((Scalar)field[2])};
  return half;
}

/* The gap between the halves on either side of a finite x. */
LANE_FN Real half_spacing(const HalfFormat *half, Real x) {
  Real power = real_from_bits(bits_of(magnitude(x)) >> FRACTION_BITS << FRACTION_BITS);
  return maximum(power * half->epsilon, half->least_positive);
}

/* The greatest finite half that is not above x. Of the zeros it gives +0. */
LANE_FN Real half_at_most(const HalfFormat *half, Real x) {
  x = pick(less(half->largest, x), half->largest, x);
  Real spacing = half_spacing(half, x);
  return mul_add(round_down(x / spacing), spacing, splat(0));
}

/* What the output's type allows. It is the Setup of every sampler with parameters by element. */
typedef struct Limits {
  Real largest_integer; /* it holds every integer from minus this to just below this */
  Real largest_count;
  Real largest_rate;     /* a Poisson count is over 10 standard deviations from overflowing */
  Real invalid_value;    /* NaN, or -1 in an integer type */
  Real bound_rounded_up; /* 1 if reading a lower bound may have raised it by an ulp, or else 0 */
  HalfFormat half;
} Limits;

/* From one number for each field, with the type's largest number for the count. */
LANE_FN Limits limits_from(const double *field) {
  const double count = field[1] < LARGEST_COUNT ? field[1] : (double)LARGEST_COUNT;
  const Scalar rate = (Scalar)(count < 0x1p8 ? 100 : count < 0x1p16 ? 62000 : 2.147e9);
  Limits limits = {splat((Scalar)field[0]),
                   splat((Scalar)count),
                   splat(count < LARGEST_COUNT ? rate : (Scalar)count),
                   splat((Scalar)field[2]),
                   splat((Scalar)field[3]),
                   {splat(SCALAR_MAX), splat(0), splat(0)}};
  return limits;
}

/* Likewise, with the fields of a HalfFormat after those. */
LANE_FN Limits limits_with_half_from(const double *field) {
  Limits limits = limits_from(field);
  limits.half = half_format_from(field + 4);
  return limits;
}

/* A check of one set of parameters in each lane. A kernel leaves the options 0, and reads only
   `valid`. */
typedef struct Check {
  Real least, most; /* the halves that a bounded value lies between */
  Mask valid;
  const Limits *limits;
  const char *reason;   /* the first rule that was broken, */
  int broken_parameter; /* and whose it is; -1 for a rule that is not a CuConstraint */
  unsigned unavailable; /* a bit for each parameter that is not at hand, and stands as NaN */
  bool for_floats;      /* the lanes hold doubles, which a float fill will round */
  bool output_is_empty;
  bool is_bounded; /* by keep_within */
} Check;

/* A rule names what is wrong, not what is right, so an unavailable parameter never breaks it. */
LANE_FN void forbid(Check *check, Mask wrong, const char *reason) {
  check->valid &= inverse(wrong);
  if (!check->reason && mask_bits(wrong))
    check->reason = reason;
}

LANE_FN bool is_for_halves(const Check *check) {
  return mask_bits(word_less(splat_word(0), bits_of(check->limits->half.epsilon)));
}

LANE_FN Real largest_stored(const Check *check) {
  return check->for_floats && !is_for_halves(check) ? splat((Scalar)FLT_MAX)
                                                    : check->limits->half.largest;
}

/* For a distribution whose values lie from `least` to `most`, which a half may not hold. Its values
   then round to the nearest half between those. Only the lanes that `spread` are affected. */
LANE_FN void keep_within(Check *check, Mask spread, Real least, Real most) {
  if (!is_for_halves(check))
    return;
  const HalfFormat *half = &check->limits->half;
  check->is_bounded = true;
  check->least = pick(spread, -half_at_most(half, -least), splat(-INFINITY));
  check->most = pick(spread, half_at_most(half, most), splat(INFINITY));
  forbid(check, inverse(less_equal(check->least, check->most)),
         "the type has no number between the bounds");
}

LANE_FN Real within_bounds(const Check *check, Real x) {
  if (!check->is_bounded)
    return x;
  return pick(less(x, check->least), check->least, pick(less(check->most, x), check->most, x));
}

/* x as the output's type holds it: the nearest number, or the least that is not below x. */
LANE_FN Real round_for_output(const Check *check, Real x, bool upwards) {
  if (!check->for_floats)
    return x;
  Scalar lanes[LANES];
  float rounded[LANES]; /* GCC 12's vectoriser would drop a cast to float and back in one loop */
  store(lanes, x);
  for (int i = 0; i < LANES; i++)
    rounded[i] = upwards ? round_up_to_float(lanes[i]) : (float)lanes[i];
  return load_floats(rounded);
}

LANE_FN Real as_stored(const Check *check, Real x) {
  return round_for_output(check, x, false);
}

LANE_FN Mask is_between(Real x, Real least, Real most) {
  return less_equal(least, x) & less_equal(x, most);
}

LANE_FN void require_float_range(Check *check, Real x, bool must_not_vanish) {
  if (!check->for_floats)
    return;
  Real stored = as_stored(check, x);
  forbid(check, is_finite(x) & inverse(is_finite(stored)), "it is infinite as a float");
  if (must_not_vanish)
    forbid(check, less(splat(0), x) & equal(stored, splat(0)), "it is 0 as a float");
}

/* For a parameter of the size of the values, which a half must hold. */
LANE_FN void require_half_range(Check *check, Real x) {
  if (is_for_halves(check))
    forbid(check, is_finite(x) & less(check->limits->half.largest, magnitude(x)),
           "the values would be beyond the type's range");
}

LANE_FN void require_count_range(Check *check, Real most) {
  forbid(check, less(check->limits->largest_count, most),
         "a count can be at most 2^31 - 1 for int32, 65504 for float16, 255 for uint8");
}

LANE_FN void require_integer(Check *check, Real x, Real least, Real most, const char *range) {
  forbid(check, inverse(equal(x, round_down(x))), "it must be an integer");
  forbid(check, inverse(is_between(x, least, most)), range);
}

LANE_FN void apply_constraint(Check *check, CuConstraint constraint, Real x) {
  const Real zero = splat(0), largest = splat(SCALAR_MAX);
  switch (constraint) {
  case CUMATRIX_FINITE:
    require_float_range(check, x, false);
    forbid(check, inverse(less_equal(magnitude(x), largest)), "it must be finite");
    require_half_range(check, x);
    break;
  case CUMATRIX_SCALE:
  case CUMATRIX_NOT_NEGATIVE:
    require_float_range(check, maximum(x, zero), true);
    forbid(check, inverse(is_between(x, zero, largest)), "it must be finite and not negative");
    if (constraint == CUMATRIX_SCALE)
      require_half_range(check, x);
    if (constraint == CUMATRIX_SCALE && check->for_floats)
      forbid(check, less(zero, x) & less_equal(2 * x, check->limits->half.least_positive),
             "it is 0 in the type");
    break;
  case CUMATRIX_POSITIVE:
    require_float_range(check, maximum(x, zero), true);
    forbid(check, inverse(less(zero, x) & less_equal(x, largest)),
           "it must be positive and finite");
    break;
  case CUMATRIX_POSITIVE_OR_INFINITE:
    forbid(check, inverse(less(zero, x)), "it must be positive");
    require_float_range(check, x, true);
    break;
  case CUMATRIX_NOT_NAN:
    forbid(check, inverse(equal(x, x)), "it must be a number");
    break;
  case CUMATRIX_PROBABILITY:
    forbid(check, inverse(is_between(x, zero, splat(1))), "it must be from 0 to 1");
    break;
  case CUMATRIX_INTEGER:
    require_integer(check, x, -check->limits->largest_integer, check->limits->largest_integer,
                    "it must be within 2^53 of 0, 2^31 for int32, or 2^24 for float; 2048 for "
                    "float16, 256 for bfloat16");
    break;
  case CUMATRIX_COUNT:
    require_integer(check, x, zero, splat((Scalar)LARGEST_COUNT), "it must be from 0 to 1e15");
    break;
  }
}

LANE_FN void check_parameter(Check *check, int index, CuConstraint constraint, Real x) {
  bool was_valid = !check->reason;
  if (!(check->unavailable >> index & 1))
    apply_constraint(check, constraint, x);
  if (was_valid)
    check->broken_parameter = check->reason ? index : -1;
}

LANE_FN void no_further_rules(Check *check, const Real *parameter) {
  (void)check, (void)parameter;
}

#endif
