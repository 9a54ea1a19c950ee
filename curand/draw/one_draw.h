/* One draw on one lane, for the host and for kernels: check, choose, and try until accepted.

   It is compiled for each precision, as any distribution may need both. The includer provides
     Source                        where the draw is
     first_attempt, later_attempt  an attempt's words; the first returns the slot
     EXPORT_IN_FLOAT, IN_FLOAT     to offer a function of the float lanes, and to call it
     is_a_float                    whether a double is one exactly, or is NaN
   Each distribution gets a NAME_draw, in the double lanes. */
#ifndef CUMATRIX_CURAND_DRAW_ONE_DRAW_H
#define CUMATRIX_CURAND_DRAW_ONE_DRAW_H

#include "curand/distributions/common/define.h"
#include "curand/engines/engine.h"
#include "distribution_list.h"

/* Here a chooser's pick is not recorded but drawn at once. */
struct Choice {
  Source *source;
  bool for_float;
  const double *operand; /* the parameters, for a sampler that takes them by element */
  const void *table;
  uint64_t *bits;
  bool drawn, wants_table;
};

// NOLINTNEXTLINE(readability-non-const-parameter): the Choice writes through `bits`
LANE_FN Choice start_choice(Source *source, bool for_float, const double *operand, uint64_t *bits) {
  Choice choice = {source, for_float, operand, NULL, bits, false, false};
  return choice;
}

/* Operands count as doubles. */
LANE_FN bool is_for_these_lanes(const Choice *choice, Arithmetic arithmetic) {
  bool in_float = arithmetic == IN_OUTPUT_TYPE ? choice->for_float : arithmetic == IN_INT32;
  return in_float == (LANE_BITS == 32);
}

LANE_FN void ready_attempt(Attempt *attempt, const Choice *choice, SamplerShape shape) {
  attempt->table = (const ScalarWord *)choice->table;
  attempt->accepted = true;
  UNROLLED_FOR (i, shape.operands)
    UNROLLED_FOR (slot, shape.values)
      attempt->operand[i][slot] = real_of(choice->operand[i]);
}

LANE_FN void store_value(Choice *choice, Real value, Arithmetic arithmetic) {
  const double wide = arithmetic == IN_INT32 ? (double)(int32_t)bits_of(value) : (double)value;
  const float narrow = arithmetic == IN_INT32 ? (float)(int32_t)bits_of(value) : (float)value;
  uint32_t narrow_bits;
  memcpy(&narrow_bits, &narrow, sizeof narrow);
  memcpy(choice->bits, &wide, sizeof wide);
  if (choice->for_float)
    *choice->bits = narrow_bits;
}

/* A full test needs no new words, unless it breaks a tie. */
#undef ON_SAMPLER
#define ON_SAMPLER(sample)                                                                         \
  LANE_FN void sample##_try(Choice *choice, const sample##_Setup *setup) {                         \
    const SamplerShape shape = sample##_shape;                                                     \
    if (!is_for_these_lanes(choice, shape.arithmetic))                                             \
      return;                                                                                      \
    choice->drawn = true;                                                                          \
    Attempt attempt;                                                                               \
    attempt.full_test = false;                                                                     \
    uint64_t group;                                                                                \
    const int slot = first_attempt(choice->source, shape, &attempt, &group);                       \
    ready_attempt(&attempt, choice, shape);                                                        \
    Real value = sample(setup, &attempt, slot);                                                    \
    for (int number = shape.retry == RETRY_NEXT_ATTEMPT;                                           \
         shape.retry != NO_RETRY && !attempt.accepted && number < MAX_ATTEMPTS; number++) {        \
      attempt.full_test = true;                                                                    \
      if (number > 0 || shape.tie_words)                                                           \
        later_attempt(choice->source, shape, &attempt, group, number);                             \
      ready_attempt(&attempt, choice, shape);                                                      \
      value = sample(setup, &attempt, slot);                                                       \
    }                                                                                              \
    store_value(choice, value, shape.arithmetic);                                                  \
  }

#undef USE
#define USE(choice, sample, its_setup)                                                             \
  do {                                                                                             \
    const sample##_Setup used = its_setup;                                                         \
    sample##_try(choice, &used);                                                                   \
  } while (0)

#undef USE_COUNT_TABLE
#define USE_COUNT_TABLE(choice, ...) ((void)((choice)->wants_table = true))

LANE_FN void choose_a_table(const double *parameter, Choice *choice) {
  (void)parameter;
  choice->wants_table = true;
}

#undef FOR_NUMBERS_WITH_TABLES
#define FOR_NUMBERS_WITH_TABLES(name, choose) ON_CHOOSER(name, choose_a_table)

#undef ON_CHOOSER
#define ON_CHOOSER(name, choose)                                                                   \
  LANE_FN void name##_chooser(const double *parameter, Choice *choice) {                           \
    choose(parameter, choice);                                                                     \
  }

#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose)                                                                \
  LANE_FN void name##_each_chooser(const double *fields, Choice *choice) {                         \
    const Limits limits = limits_from(fields);                                                     \
    Real rounded[name##_parameter_count];                                                          \
    UNROLLED_FOR (i, name##_parameter_count)                                                       \
      rounded[i] = real_of(choice->operand[i]);                                                    \
    Check check = start_check(&limits);                                                            \
    name##_check(&check, rounded);                                                                 \
    if (check.valid)                                                                               \
      choose(choice->operand, choice);                                                             \
  }

#undef ON_DISTRIBUTION
#define ON_DISTRIBUTION(name, kind, PARAMETERS, ...)                                               \
  enum { name##_is_discrete = (kind) != CONTINUOUS };                                              \
  ON_DRAWN_DISTRIBUTION(name, kind, PARAMETERS)
#ifndef ON_DRAWN_DISTRIBUTION
#define ON_DRAWN_DISTRIBUTION(name, kind, PARAMETERS)
#endif

/* The fields of Limits. */
#define DECLARE_LIMITS(fields, for_float)                                                          \
  const double fields[] = {                                                                        \
      (for_float) ? 0x1p24 : 0x1p53, (for_float) ? FLT_MAX : DBL_MAX, NAN, 0, 0, 0, 0}

#include "all_distributions.h"

#if LANE_BITS == 32

/* An index from the table, or raw bits if that is NULL. */
EXPORT_IN_FLOAT(int32_t, draw_int32)(Source *source, const CuAliasTable *table) {
  uint64_t bits = UINT64_C(0xbff0000000000000); /* -1 */
  Choice choice = start_choice(source, false, NULL, &bits);
  if (table) {
    const Alias alias = {0, (Word)table->columns};
    choice.table = table->data;
    USE(&choice, sample_alias, alias);
  } else {
    USE(&choice, sample_bits, splat(0));
  }
  return (int32_t)double_from_bits(bits);
}

/* With float parameters, the sampler of the _each fill gives the plain fill's bits, and needs no
   doubles. These return whether they drew. */
#define DEFINE_DRAW(name)                                                                          \
  EXPORT_IN_FLOAT(bool, name##_from_floats)                                                        \
  (Source * source, const double *parameter, uint64_t *bits) {                                     \
    DECLARE_LIMITS(fields, true);                                                                  \
    Choice choice = start_choice(source, true, parameter, bits);                                   \
    if (!name##_is_discrete)                                                                       \
      name##_each_chooser(fields, &choice);                                                        \
    return choice.drawn;                                                                           \
  }                                                                                                \
  EXPORT_IN_FLOAT(bool, name##_from_doubles)                                                       \
  (Source * source, const double *parameter, bool for_float, uint64_t *bits) {                     \
    Choice choice = start_choice(source, for_float, parameter, bits);                              \
    name##_chooser(parameter, &choice);                                                            \
    return choice.drawn;                                                                           \
  }

#else

/* Leaves `bits` alone if the parameters are invalid. */
#define DEFINE_DRAW(name)                                                                          \
  LANE_FN Outcome name##_draw(Source *source, const double *parameter, bool for_float,             \
                              uint64_t *bits) {                                                    \
    bool from_floats = for_float && !name##_is_discrete;                                           \
    UNROLLED_FOR (i, name##_parameter_count)                                                       \
      from_floats &= is_a_float(parameter[i]);                                                     \
    if (from_floats && IN_FLOAT(name##_from_floats)(source, parameter, bits))                      \
      return AS_PLAIN_FILL;                                                                        \
    DECLARE_LIMITS(fields, for_float);                                                             \
    const Limits limits = limits_from(fields);                                                     \
    Check check = start_check(&limits);                                                            \
    check.for_floats = for_float && !name##_is_discrete;                                           \
    name##_check(&check, parameter);                                                               \
    if (!check.valid)                                                                              \
      return NOT_DRAWN;                                                                            \
    Choice choice = start_choice(source, for_float, parameter, bits);                              \
    name##_chooser(parameter, &choice);                                                            \
    if (choice.wants_table) {                                                                      \
      name##_each_chooser(fields, &choice);                                                        \
      return AS_EACH_FILL;                                                                         \
    }                                                                                              \
    if (!choice.drawn)                                                                             \
      IN_FLOAT(name##_from_doubles)(source, parameter, for_float, bits);                           \
    return AS_PLAIN_FILL;                                                                          \
  }

#endif

EACH_DISTRIBUTION(DEFINE_DRAW)

#endif
