/* The public functions, as kernels call them. */
#ifndef CUMATRIX_CURAND_DRAW_DEVICE_FUNCTIONS_H
#define CUMATRIX_CURAND_DRAW_DEVICE_FUNCTIONS_H

#include "curand/draw/signature.h"

#undef PUBLIC_double
#undef RESULT_CONTINUOUS
#undef RETURN_CONTINUOUS
#define PUBLIC_double BareDouble
#define RESULT_CONTINUOUS BareDouble
#define RETURN_CONTINUOUS(bits) double_from_bits(bits).bare

/* A draw that fails takes its position all the same. */
LANE_FN void pass_over(CuDraw *d) {
  d->cu_position = position_of(d) + 1;
  d->cu_cursor = 0;
}

#define DRAW_BITS(name, PARAMETERS, for_float)                                                     \
  const double cu_parameter[] = {PARAMETERS(AS_NUMBER)};                                           \
  uint64_t cu_bits = nan_bits(for_float);                                                          \
  if (name##_draw(cu_d, cu_parameter, for_float, &cu_bits) == NOT_DRAWN)                           \
    pass_over(cu_d);                                                                               \
  cu_bits = cu_d->cu_unusable ? nan_bits(for_float) : cu_bits

#define ON_DRAWN_DISTRIBUTION(name, kind, PARAMETERS)                                              \
  LANE_FN Outcome name##_draw(Source *, const double *, bool, uint64_t *);                         \
  LANE_FN RESULT_##kind cu_draw_##name(CuDraw *cu_d PARAMETERS(DECLARE_PARAMETER)) {               \
    DRAW_BITS(name, PARAMETERS, false);                                                            \
    return RETURN_##kind(cu_bits);                                                                 \
  }                                                                                                \
  LANE_FN BareFloat cu_draw_##name##f(CuDraw *cu_d PARAMETERS(DECLARE_PARAMETER)) {                \
    DRAW_BITS(name, PARAMETERS, true);                                                             \
    return float_from_bits(cu_bits).bare;                                                          \
  }

#include "curand/draw/one_draw.h"

LANE_FN CuDraw cu_draw_at(const CuRand *rng, uint64_t offset) {
  CuDraw d = {rng->seed, rng->position + offset, rng->stream, rng->xoshiro, 0, rng->engine != NULL};
  if (const CuRandGpuState *state = rng->gpu_state) {
    d.cu_seed = state->seed;
    d.cu_position = state->position + offset;
    d.cu_stream = state->stream;
    d.cu_xoshiro = state->xoshiro;
  }
  return d;
}

LANE_FN CuDraw cu_draw_split(const CuRand *rng, uint64_t offset) {
  CuDraw d = cu_in_double::cu_draw_at(rng, offset);
  cu_in_float::split_off(&d);
  return d;
}

LANE_FN uint32_t cu_draw_bits(CuDraw *d) {
  return d->cu_unusable ? UINT32_MAX : (uint32_t)cu_in_float::draw_int32(d, NULL);
}

LANE_FN int64_t cu_draw_choice_from(CuDraw *d, const CuAliasTable *table) {
  if (!d->cu_unusable && table && table->data && table->device >= 0)
    return cu_in_float::draw_int32(d, table);
  pass_over(d);
  return -1;
}

#endif
