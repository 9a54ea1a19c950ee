/* Checks a ramp and hands it to a back end. */
#include "cumatrix/elementwise/ramp.h"
#include <cumatrix/elementwise.h>

static const RampKernels *const kernels[BACKEND_COUNT] = {EACH_BACKEND(WIDE_UNIT, ramp_kernels)};

static bool is_int64(double x) {
  return floor(x) == x && x >= -0x1p63 && x < 0x1p63;
}

static bool holds(CuType type, __int128 x) {
  int64_t largest = type == CUMATRIX_INT64 ? INT64_MAX : (int64_t)traits_of(type).largest;
  return x >= (int64_t)traits_of(type).least && x <= largest;
}

static CuStatus plan_integers(Ramp *ramp, int64_t count) {
  const CuType type = ramp->out.type;
  REQUIRE(is_int64(ramp->start) && is_int64(ramp->step),
          "x is %s, so start and step must be 64-bit integers; they are %.17g and %.17g",
          type_name(type), ramp->start, ramp->step);
  const int64_t start = (int64_t)ramp->start, step = (int64_t)ramp->step;
  REQUIRE(count == 0 || (holds(type, start) && holds(type, start + (__int128)step * (count - 1))),
          "%" PRId64 " values from %" PRId64 " in steps of %" PRId64 " do not all fit in %s", count,
          start, step, type_name(type));
  ramp->whole_start = (uint64_t)start;
  ramp->whole_step = (uint64_t)step;
  return CUMATRIX_OK;
}

CuStatus cu_ramp(const CuMatrix *x, double start, double step) {
  PUBLIC_CALL();
  TRY(check_matrix(x, "x"));
  REQUIRE(isfinite(start) && isfinite(step), "start is %g and step is %g; both must be finite",
          start, step);
  Ramp ramp = {.out = flattened(operand_of(x)), .start = start, .step = step};
  if (is_integer_type(x->type))
    TRY(plan_integers(&ramp, element_count(x)));
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  Backend backend;
  TRY(backend_enter(x->device, &backend));
  return kernels[backend]->fill(&ramp);
}
