/* Draws one element by itself, on one lane: its chooser's pick is tried until it accepts. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_ONE_BY_ONE_H
#define CUMATRIX_CURAND_FILL_KERNELS_ONE_BY_ONE_H

#include "cumatrix/half.h"
#include "curand/distributions/common/define.h"
#include "curand/fill/kernels/words.h"

/* Here a chooser's pick is not recorded but drawn at once, so it is given the element. */
struct Choice {
  const RoundKeys *keys;
  uint64_t position;
  uint32_t stream;
  Real value;
};

LANE_FN void start_attempt(Attempt *attempt, const Choice *element, SamplerShape shape,
                           int number) {
  const uint64_t group = element->position / (unsigned)shape.values;
  attempt->full_test = true;
  attempt->accepted = true;
  draw_words(attempt, shape, element->keys, group, 0, element->stream, number);
}

#undef USE
#define USE(choice, sample, its_setup)                                                             \
  do {                                                                                             \
    const sample##_Setup used = its_setup;                                                         \
    Attempt attempt;                                                                               \
    int number = 0, slot = (int)((choice)->position % (unsigned)sample##_shape.values);            \
    do {                                                                                           \
      start_attempt(&attempt, choice, sample##_shape, number);                                     \
      (choice)->value = sample(&used, &attempt, slot);                                             \
    } while (!attempt.accepted && ++number < MAX_ATTEMPTS);                                        \
  } while (0)

/* Defines `function`, which checks one element's parameters and draws it. */
#define DEFINE_DRAW_ONE(function, name, choose)                                                    \
  LANE_FN Real function(const Limits *limits, const double *parameter, Choice *element) {          \
    Real rounded[name##_parameter_count];                                                          \
    Check check = start_check(limits);                                                             \
    UNROLLED_FOR (i, name##_parameter_count) /* a bound must not cross a half as it is rounded */  \
      rounded[i] =                                                                                 \
          is_for_halves(&check) ? float_rounded_to_odd(parameter[i]) : real_of(parameter[i]);      \
    name##_check(&check, rounded);                                                                 \
    element->value = limits->invalid_value;                                                        \
    if (check.valid)                                                                               \
      choose(parameter, element);                                                                  \
    return within_bounds(&check, element->value);                                                  \
  }

#endif
