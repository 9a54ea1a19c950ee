/* Runs each distribution's constraints and rules over arrays of doubles. */
#include "curand/fill/validity.h"
#include "all_distributions.h"
#include "cumatrix/kernels/pack.h"
#include "distribution_list.h"

typedef void CheckFunction(Check *check, const Real *parameter);

LANE_FN Violation inspect_with(CheckFunction *function, int parameters, const Inspection *options,
                               const double *const *parameter, int count) {
  double fields[LIMIT_FIELDS];
  limits_of(options->type, false, fields);
  const Limits limits = limits_from(fields);
  for (int start = 0; start < count; start += LANES) {
    const int lanes = (int)smaller(LANES, count - start);
    Real values[CUMATRIX_MAX_PARAMETERS];
    UNROLLED_FOR (i, parameters)
      values[i] = load_part(parameter[i] + start, lanes);
    Check check = start_check(&limits);
    check.for_floats = options->for_floats;
    check.output_is_empty = options->output_is_empty;
    check.unavailable = options->unavailable;
    function(&check, values);
    uint32_t invalid = mask_bits(inverse(check.valid)) & ((1U << lanes) - 1);
    if (invalid)
      return (Violation){start + __builtin_ctz(invalid), LANES == 1 ? check.reason : NULL,
                         LANES == 1 ? check.broken_parameter : -1};
  }
  return (Violation){.index = -1};
}

#define DEFINE_INSPECT(name)                                                                       \
  static Violation name##_inspect(const Inspection *options, const double *const *parameter,       \
                                  int count) {                                                     \
    return inspect_with(name##_check, name##_parameter_count, options, parameter, count);          \
  }
EACH_DISTRIBUTION(DEFINE_INSPECT)

#define LIST_INSPECT(name) name##_inspect,
static Violation inspect(const Inspection *options, const double *const *parameter, int count) {
  static __typeof__(inspect) *const by_distribution[] = {EACH_DISTRIBUTION(LIST_INSPECT)};
  return by_distribution[options->distribution](options, parameter, count);
}

static const void *pack(double *buffer, const Operand *x, int64_t first, int64_t count) {
  return pack_run(buffer, CUMATRIX_DOUBLE, x, first, count);
}

const ValidityKernel UNIT_TABLE(validity_kernel) = {inspect, pack};
