/* Which parameters are valid. The same code gives a call its error and an element its NaN. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_CONSTRAINTS_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_CONSTRAINTS_H

#include "curand/distributions/common/sampler.h"

/* Counts up to this, and their variances, are exact in double. */
#define LARGEST_COUNT 1e15

/* What the output's type allows. It is the Setup of every sampler with parameters by element. */
typedef struct Limits {
  Real largest_integer; /* it holds every integer from minus this to just below this */
  Real largest_count;
  Real invalid_value;    /* NaN, or -1 in an integer type */
  Real bound_rounded_up; /* 1 if reading a lower bound may have raised it by an ulp, or else 0 */
} Limits;

/* From one number for each field, with the type's largest number for the count. */
LANE_FN Limits limits_from(const double *field) {
  Limits limits = {splat((Scalar)field[0]),
                   splat((Scalar)(field[1] < LARGEST_COUNT ? field[1] : LARGEST_COUNT)),
                   splat((Scalar)field[2]), splat((Scalar)field[3])};
  return limits;
}

/* A check of one set of parameters in each lane. A kernel leaves the options 0, and reads only
   `valid`. */
typedef struct Check {
  Mask valid;
  const Limits *limits;
  const char *reason;   /* the first rule that was broken, */
  int broken_parameter; /* and whose it is; -1 for a rule that is not a CuConstraint */
  unsigned unavailable; /* a bit for each parameter that is not at hand, and stands as NaN */
  bool for_floats;      /* the lanes hold doubles, which a float fill will round */
  bool output_is_empty;
} Check;

/* A rule names what is wrong, not what is right, so an unavailable parameter never breaks it. */
LANE_FN void forbid(Check *check, Mask wrong, const char *reason) {
  check->valid &= inverse(wrong);
  if (!check->reason && mask_bits(wrong))
    check->reason = reason;
}

LANE_FN Real largest_stored(const Check *check) {
  return splat(check->for_floats ? (Scalar)FLT_MAX : SCALAR_MAX);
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

LANE_FN void require_integer(Check *check, Real x, Real least, Real most, const char *range) {
  forbid(check, inverse(equal(x, round_down(x))), "it must be an integer");
  forbid(check, inverse(is_between(x, least, most)), range);
}

LANE_FN void apply_constraint(Check *check, CuConstraint constraint, Real x) {
  const Real zero = splat(0), largest = splat(SCALAR_MAX);
  switch (constraint) {
  case CUMATRIX_FINITE:
    forbid(check, inverse(is_finite(x)), "it must be finite");
    require_float_range(check, x, false);
    break;
  case CUMATRIX_NOT_NEGATIVE:
    forbid(check, inverse(is_between(x, zero, largest)), "it must be finite and not negative");
    require_float_range(check, x, true);
    break;
  case CUMATRIX_POSITIVE:
    forbid(check, inverse(less(zero, x) & less_equal(x, largest)),
           "it must be positive and finite");
    require_float_range(check, x, true);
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
                    "it must be within 2^53 of 0, 2^31 for int32, or 2^24 for float");
    break;
  case CUMATRIX_COUNT:
    require_integer(check, x, zero, check->limits->largest_count,
                    "it must be from 0 to 1e15, or to 2^31 - 1 for int32");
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
