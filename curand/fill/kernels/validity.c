/* Runs each distribution's constraints and rules over arrays of doubles. */
#include "curand/fill/validity.h"
#include "all_distributions.h"
#include "cumatrix/kernels/pack.h"
#include "distribution_list.h"

/* `context` is whatever else the function needs. */
typedef void CheckFunction(Check *check, const Real *parameter, const void *context);

LANE_FN float first_lane(Real x) {
  Scalar lanes[LANES];
  store(lanes, x);
  return (float)lanes[0];
}

LANE_FN Violation inspect_with(CheckFunction *function, const void *context, int parameters,
                               bool for_halves, const Inspection *options,
                               const double *const *parameter, int count) {
  double fields[LIMIT_FIELDS];
  limits_of(options->type, for_halves, false, fields);
  const Limits limits = limits_with_half_from(fields);
  HalfBounds bounds = NO_BOUNDS;
  for (int start = 0; start < count; start += LANES) {
    const int lanes = (int)smaller(LANES, count - start);
    Real values[CUMATRIX_MAX_PARAMETERS];
    UNROLLED_FOR (i, parameters)
      values[i] = load_part(parameter[i] + start, lanes);
    Check check = start_check(&limits);
    check.for_floats = options->for_floats;
    check.output_is_empty = options->output_is_empty;
    check.unavailable = options->unavailable;
    function(&check, values, context);
    if (LANES == 1 && check.is_bounded)
      bounds = (HalfBounds){first_lane(check.least), first_lane(check.most)};
    uint32_t invalid = mask_bits(inverse(check.valid)) & ((1U << lanes) - 1);
    if (invalid)
      return (Violation){start + __builtin_ctz(invalid), LANES == 1 ? check.reason : NULL,
                         LANES == 1 ? check.broken_parameter : -1, bounds};
  }
  return (Violation){.index = -1, .bounds = bounds};
}

#define DEFINE_INSPECT(name)                                                                       \
  LANE_FN void name##_check_alone(Check *check, const Real *parameter, const void *none) {         \
    (void)none;                                                                                    \
    name##_check(check, parameter);                                                                \
  }                                                                                                \
  static Violation name##_inspect(const Inspection *options, const double *const *parameter,       \
                                  int count) {                                                     \
    const bool for_halves = is_half_type(options->type);                                           \
    if (LANES == 1 && !for_halves) /* a small fill's own copy, with no tests for halves */         \
      return inspect_with(name##_check_alone, NULL, name##_parameter_count, false, options,        \
                          parameter, count);                                                       \
    return inspect_with(name##_check_alone, NULL, name##_parameter_count, for_halves, options,     \
                        parameter, count);                                                         \
  }
EACH_DISTRIBUTION(DEFINE_INSPECT)

LANE_FN void check_long_integers(Check *check, const Real *bound, const void *format) {
  (void)checked_range(check, format, bound);
}

static Violation inspect_long_integers(const Inspection *options, const double *const *bound,
                                       int count) {
  double fields[INTEGER_FORMAT_FIELDS];
  integer_format_of(options, fields);
  const IntegerFormat format = integer_format_from(fields);
  return inspect_with(check_long_integers, &format, 2, false, options, bound, count);
}

#define LIST_INSPECT(name) name##_inspect,
static Violation inspect(const Inspection *options, const double *const *parameter, int count) {
  static __typeof__(inspect) *const by_distribution[] = {EACH_DISTRIBUTION(LIST_INSPECT)};
  if (options->distribution == LONG_INTEGERS)
    return inspect_long_integers(options, parameter, count);
  return by_distribution[options->distribution](options, parameter, count);
}

static const void *pack(double *buffer, const Operand *x, int64_t first, int64_t count) {
  return pack_run(buffer, CUMATRIX_DOUBLE, x, first, count);
}

const ValidityKernel UNIT_TABLE(validity_kernel) = {inspect, pack};
