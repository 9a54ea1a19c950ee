/* Draws one element by itself, on one lane: its chooser's pick is tried until it accepts. */
#ifndef CUMATRIX_CURAND_FILL_KERNELS_ONE_BY_ONE_H
#define CUMATRIX_CURAND_FILL_KERNELS_ONE_BY_ONE_H

#include "cumatrix/half.h"
#include "curand/distributions/common/define.h"
#include "curand/fill/kernels/words.h"

/* Here a chooser's pick is not recorded but drawn at once, so it is given the element. */
struct Choice {
  const Engine *engine;
  uint64_t position;
  Real value;
};

/* The samplers drawn here must take each value from one pair of words. */
LANE_FN int slots_in_pair(SamplerShape shape) {
  return 2 * shape.values / shape.words;
}

/* Indexing by a slot that varies would put a GPU's Attempt in memory. So the element's pair of
   words is moved to the front. Returns the slot that then stands for the element's. */
LANE_FN int start_attempt(Attempt *attempt, const Choice *element, SamplerShape shape, int number) {
  const uint64_t group = element->position / (unsigned)shape.values;
  const int slot = (int)(element->position % (unsigned)shape.values),
            pair = slot / slots_in_pair(shape);
  attempt->full_test = true;
  attempt->accepted = true;
  draw_words(attempt, shape, element->engine, group, 0, number);
  UNROLLED_FOR (i, shape.words - 2)
    attempt->word[i % 2] = pair > i / 2 ? attempt->word[i + 2] : attempt->word[i % 2];
  set_radii(attempt, shape.gaussian_pairs > 0);
  return slot % slots_in_pair(shape);
}

#undef USE
#define USE(choice, sample, its_setup)                                                             \
  do {                                                                                             \
    const sample##_Setup used = its_setup;                                                         \
    Attempt attempt;                                                                               \
    int number = 0;                                                                                \
    bool accepted = false;                                                                         \
    do {                                                                                           \
      const int slot = start_attempt(&attempt, choice, sample##_shape, number);                    \
      UNROLLED_FOR (s, slots_in_pair(sample##_shape)) {                                            \
        const Real value = sample(&used, &attempt, s);                                             \
        (choice)->value = s <= slot ? value : (choice)->value;                                     \
        accepted = s <= slot ? attempt.accepted : accepted;                                        \
      }                                                                                            \
    } while (!accepted && ++number < MAX_ATTEMPTS);                                                \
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
