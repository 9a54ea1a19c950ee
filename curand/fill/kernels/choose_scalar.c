/* Compiles every distribution's chooser, so that it records its pick in a Choice. */
#include "curand/distributions/common/define.h"
#include "curand/fill/fill.h"

static bool is_for_these_lanes(const Choice *choice, Arithmetic arithmetic) {
  bool in_double = computes_in_double(choice->output_type);
  switch (arithmetic) {
  case IN_OUTPUT_TYPE:
    break;
  case IN_INT32:
  case IN_DOUBLE:
    in_double = arithmetic == IN_DOUBLE;
    break;
  case IN_OPERAND_TYPE:
    in_double = choice->has_double_operand;
    break;
  case IN_WIDEST_TYPE:
    in_double |= !choice->has_only_float_operands;
    break;
  }
  return in_double == (LANE_BITS == 64);
}

/* The driver converts int32 to float as it draws, where that spares a pass through a buffer. */
static CuType tile_type_of(const Choice *choice, Arithmetic arithmetic) {
  return arithmetic == IN_INT32 && computes_in_double(choice->output_type) ? CUMATRIX_INT32
                                                                           : UNIT_TYPE;
}

#undef USE
#define USE(choice, sample, its_setup)                                                             \
  do {                                                                                             \
    DECLARE_UNIT_TABLES(SamplerKernel, sample)                                                     \
    static const SamplerKernel *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(sample);             \
    _Static_assert(sizeof(sample##_Setup) <= MAX_SETUP_BYTES, "MAX_SETUP_BYTES");                  \
    if (is_for_these_lanes(choice, sample##_shape.arithmetic)) {                                   \
      const sample##_Setup used = its_setup;                                                       \
      memcpy((choice)->setup, &used, sizeof used);                                                 \
      (choice)->kernels = kernels;                                                                 \
      (choice)->tile_type = tile_type_of(choice, sample##_shape.arithmetic);                       \
    }                                                                                              \
  } while (0)

#undef USE_COUNT_TABLE
#define USE_COUNT_TABLE(choice, ...)                                                               \
  ((choice)->wants_table = true, (void)((choice)->counts = (CountDistribution){__VA_ARGS__}))

#undef ON_CHOOSER
#define ON_CHOOSER(name, choose)                                                                   \
  DECLARE_CHOOSERS(name)                                                                           \
  void BY_PRECISION(name##_chooser_32, name##_chooser_64)(const double *parameter,                 \
                                                          Choice *choice) {                        \
    choose(parameter, choice);                                                                     \
  }

#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose) CHOOSER_FOR_MATRICES(name)

#include "all_distributions.h"
