/* What the CPU's and the GPU's probes run. */
#ifndef CUMATRIX_TESTS_LANES_KERNELS_PROBE_LANES_H
#define CUMATRIX_TESTS_LANES_KERNELS_PROBE_LANES_H

#include "curand/distributions/common/define.h"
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

struct Choice {
  Attempt attempt;
  double *results;
};

LANE_FN void record(Choice *choice, int slot, Real value, Arithmetic arithmetic) {
  Scalar lanes[LANES];
  store(lanes, arithmetic == IN_INT32 ? real_from_signed(bits_of(value)) : value);
  choice->results[slot] = lanes[0];
  choice->results[PROBE_VALUES + slot] = mask_bits(choice->attempt.accepted) & 1;
}

#undef USE
#define USE(choice, sample, setup)                                                                 \
  do {                                                                                             \
    const sample##_Setup used = setup;                                                             \
    for (int k = 0; runs_in_these_lanes(sample##_shape) && k < sample##_shape.values; k++)         \
      record(choice, k, sample(&used, &(choice)->attempt, k), sample##_shape.arithmetic);          \
  } while (0)

#undef ON_CHOOSER
#define ON_CHOOSER(name, choose)                                                                   \
  RARE_LANE_FN void probe_##name(const double *parameter, Choice *choice) {                        \
    choose(parameter, choice);                                                                     \
  }
#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose) ON_CHOOSER(name##_each, choose)
#include "all_distributions.h"

#define TRY_ONE_FORM(name)                                                                         \
  if (trial->chooser == PROBE_##name)                                                              \
    probe_##name(trial->parameter, &choice);
#define TRY_BOTH_FORMS(name) TRY_ONE_FORM(name) TRY_ONE_FORM(name##_each)

LANE_FN void attempt_lanes(const Trial *trial, double *results) {
  Choice choice;
  choice.results = results;
  choice.attempt.full_test = trial->full_test;
  choice.attempt.table = (const ScalarWord *)trial->table;
  choice.attempt.accepted = all_lanes();
  for (int i = 0; i < PROBE_WORDS; i++)
    choice.attempt.word[i] = splat_word((ScalarWord)trial->word[i]);
  for (int k = 0; k < PROBE_VALUES; k++) {
    results[k] = results[PROBE_VALUES + k] = 0;
    for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++)
      choice.attempt.operand[i][k] = real_of(trial->operand[i]);
  }
  set_radii(&choice.attempt, MAX_GAUSSIAN_PAIRS);
  EACH_DISTRIBUTION(TRY_BOTH_FORMS)
  OTHER_CHOOSERS(TRY_ONE_FORM)
}

#endif
