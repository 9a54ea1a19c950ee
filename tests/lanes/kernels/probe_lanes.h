/* What the CPU's and the GPU's probes run. */
#ifndef CUMATRIX_TESTS_LANES_KERNELS_PROBE_LANES_H
#define CUMATRIX_TESTS_LANES_KERNELS_PROBE_LANES_H

#include "curand/samplers/samplers.h"
#include "tests/lanes/probe.h"

LANE_FN Real evaluate_lanes(LaneFunction function, Real x) {
  Real sine, cosine;
  switch ((int)function) {
  case LOGARITHM:
    return logarithm(x);
  case LOG_ONE_PLUS:
    return log_one_plus(x);
  case MODERATE_EXP:
    return moderate_exp(x);
  case SCALED_EXP:
    return scaled_exp(splat(1), x);
  case EXP_MINUS_ONE:
    return exp_minus_one(x);
  case MODERATE_ROOT:
    return moderate_root(x);
  case MODERATE_RECIPROCAL:
    return moderate_reciprocal(x);
  case MODERATE_QUOTIENT:
    return moderate_quotient(x, x + 2);
  default:
    sincos_pi(x, &sine, &cosine);
    return function == SINE_PI ? sine : cosine;
  }
}

#define DRAW_ONCE(name, draw_function, Setup, prepare, ...)                                        \
  case SAMPLER_##name: {                                                                           \
    Setup setup = prepare(request->parameter);                                                     \
    draw_function(&setup, draw);                                                                   \
    break;                                                                                         \
  }

LANE_FN void draw_once(const Request *request, Draw *draw) {
  switch ((int)request->sampler) {
    UNIT_SAMPLERS(DRAW_ONCE) // NOLINT(bugprone-branch-clone)
  default:
    break;
  }
}

LANE_FN void attempt_lanes(const Attempt *attempt, double *results) {
  Draw draw;
  draw.careful = attempt->careful;
  draw.table = (const ScalarWord *)attempt->request.table;
  for (int i = 0; i < PROBE_WORDS; i++)
    draw.word[i] = splat_word((ScalarWord)attempt->word[i]);
  for (int k = 0; k < PROBE_VALUES; k++) {
    draw.operand[0][k] = splat((Scalar)attempt->operand[0]);
    draw.operand[1][k] = splat((Scalar)attempt->operand[1]);
    draw.value[k] = splat(0);
    draw.accepted[k] = all_lanes();
  }
  set_radii(&draw, MAX_RADII);
  draw_once(&attempt->request, &draw);
  for (int k = 0; k < PROBE_VALUES; k++) {
    Scalar lanes[LANES];
    bool whole = gives_int32(attempt->request.sampler);
    store(lanes, whole ? real_from_signed(bits_of(draw.value[k])) : draw.value[k]);
    results[k] = lanes[0];
    results[PROBE_VALUES + k] = mask_bits(draw.accepted[k]) & 1;
  }
}

#endif
