/* The macros with which a distribution's file describes it. docs/design.md has the recipe.

   Each ends with an ON_... hook, which does nothing here. A driver redefines the hooks that it
   needs and then includes every distribution, so there is no list of them to keep. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_DEFINE_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_DEFINE_H

#include "curand/distributions/common/constraints.h"
#include "curand/distributions/common/variates.h"

#define ON_DISTRIBUTION(name, ...)
#define ON_SAMPLER(sample)
#define ON_CHOOSER(name, choose)
#define ON_ONE_BY_ONE(name, choose)

/* A chooser, `void choose(const double *parameter, Choice *choice)`, runs on one lane. It picks the
   sampler for parameters that all elements share, and works out its Setup. */
typedef struct Choice Choice;
#define USE(choice, sample, setup) ((void)(choice), (void)(sample), (void)(setup))

/* Picks an alias table, for masses with f(k) / f(k - 1) = rate (trials + 1 - k) / k. Infinite
   trials stand for f(k) / f(k - 1) = rate / k. The rate and the trials may both be negative. */
#define USE_COUNT_TABLE(choice, rate, trials, mode)                                                \
  ((void)(choice), (void)(rate), (void)(trials), (void)(mode))

#ifdef __cplusplus
#define SHAPE_CONSTANT [[maybe_unused]] static constexpr
#else
#define SHAPE_CONSTANT __attribute__((unused)) static const
#endif

/* Gives a sampler its Setup and the fields of its SamplerShape. */
#define SAMPLER(sample, Setup, ...) SAMPLER_SHAPE(sample, Setup, __VA_ARGS__) ON_SAMPLER(sample)
#define SAMPLER_SHAPE(sample, Setup, ...)                                                          \
  typedef Setup sample##_Setup;                                                                    \
  SHAPE_CONSTANT SamplerShape sample##_shape = {__VA_ARGS__};

enum { CONTINUOUS, DISCRETE, UNBOUNDED_COUNT }; /* the last is discrete too; see unbounded.h */
#define NO_DEFAULT NAN

/* PARAMETERS(X) lists X(C type, name, default, constraint). `rules` forbids what those constraints
   cannot. The rest are CuExamples, which the speed test and the validation draw. */
#define DISTRIBUTION(name, kind, PARAMETERS, rules, ...)                                           \
  enum { name##_parameter_count = 0 PARAMETERS(COUNT_PARAMETER) };                                 \
  LANE_FN CuParameter name##_parameter(int index) {                                                \
    const CuParameter all[] = {PARAMETERS(DESCRIBE_PARAMETER)};                                    \
    return all[index];                                                                             \
  }                                                                                                \
  LANE_FN void name##_check(Check *check, const Real *parameter) {                                 \
    UNROLLED_FOR (i, name##_parameter_count)                                                       \
      check_parameter(check, i, name##_parameter(i).constraint, parameter[i]);                     \
    rules(check, parameter);                                                                       \
  }                                                                                                \
  ON_DISTRIBUTION(name, kind, PARAMETERS, __VA_ARGS__)
#define COUNT_PARAMETER(...) +1 // NOLINT(bugprone-macro-parentheses): one term of a sum
#define DESCRIBE_PARAMETER(type, name, default_value, constraint)                                  \
  {#name, default_value, constraint},

/* How it is drawn when every parameter is a number. */
#define FOR_NUMBERS(name, choose) ON_CHOOSER(name, choose)

/* Likewise, if the chooser may pick a table. Single draws build none, and follow FOR_MATRICES. */
#define FOR_NUMBERS_WITH_TABLES FOR_NUMBERS

/* How it is drawn when some are matrices. `sample` takes one element's parameters as its Setup,
   and must give the bits that the chooser's pick would. The rest is its shape. Invalid parameters
   are replaced, lest they be retried to no end. */
#define FOR_MATRICES(name, sample, ...)                                                            \
  SAMPLER_SHAPE(name##_each, Limits, __VA_ARGS__, .operands = name##_parameter_count)              \
  LANE_FN Real name##_each(const Limits *limits, Attempt *attempt, int slot) {                     \
    Real parameter[name##_parameter_count];                                                        \
    UNROLLED_FOR (i, name##_parameter_count)                                                       \
      parameter[i] = attempt->operand[i][slot];                                                    \
    Check check = start_check(limits);                                                             \
    name##_check(&check, parameter);                                                               \
    if (name##_each_shape.retry != NO_RETRY)                                                       \
      UNROLLED_FOR (i, name##_parameter_count)                                                     \
        parameter[i] = pick(check.valid, parameter[i], valid_value(name##_parameter(i)));          \
    return pick(check.valid, within_bounds(&check, sample(parameter, attempt, slot)),              \
                limits->invalid_value);                                                            \
  }                                                                                                \
  ON_SAMPLER(name##_each) CHOOSER_FOR_MATRICES(name)

/* In place of FOR_MATRICES, where the chooser's samplers take different words and so cannot share
   a vector. Each element is then drawn by itself, through the chooser. */
#define FOR_MATRICES_ONE_BY_ONE(name, choose)                                                      \
  SAMPLER_SHAPE(name##_each, Limits, .operands = name##_parameter_count)                           \
  ON_ONE_BY_ONE(name, choose)

#define CHOOSER_FOR_MATRICES(name)                                                                 \
  LANE_FN void name##_choose_each(const double *limits, Choice *choice) {                          \
    USE(choice, name##_each, limits_with_half_from(limits));                                       \
  }                                                                                                \
  ON_CHOOSER(name##_each, name##_choose_each)

/* Both FOR_NUMBERS and FOR_MATRICES, where one sampler serves. `Setup setup(const Real *parameter)`
   runs once a fill for numbers, and for each element otherwise. */
#define FOR_BOTH_WITH_SETUP(name, Setup, setup, sample, ...)                                       \
  SAMPLER(sample, Setup, __VA_ARGS__)                                                              \
  LANE_FN void name##_choose(const double *given, Choice *choice) {                                \
    Real parameter[name##_parameter_count];                                                        \
    UNROLLED_FOR (i, name##_parameter_count)                                                       \
      parameter[i] = real_of(given[i]);                                                            \
    USE(choice, sample, setup(parameter));                                                         \
  }                                                                                                \
  LANE_FN Real name##_set_up_and_sample(const Real *parameter, Attempt *attempt, int slot) {       \
    const Setup own = setup(parameter);                                                            \
    return sample(&own, attempt, slot);                                                            \
  }                                                                                                \
  FOR_NUMBERS(name, name##_choose) FOR_MATRICES(name, name##_set_up_and_sample, __VA_ARGS__)

/* Likewise, where the Setup is just the parameters. A GPU does not move a division or a root out of
   its loop, so a sampler that needs one of those is faster with a Setup. */
#define FOR_NUMBERS_AND_MATRICES(name, sample, ...)                                                \
  typedef struct name##_Parameters {                                                               \
    Real value[name##_parameter_count];                                                            \
  } name##_Parameters;                                                                             \
  LANE_FN name##_Parameters name##_keep(const Real *parameter) {                                   \
    name##_Parameters kept;                                                                        \
    UNROLLED_FOR (i, name##_parameter_count)                                                       \
      kept.value[i] = parameter[i];                                                                \
    return kept;                                                                                   \
  }                                                                                                \
  LANE_FN Real name##_fixed(const name##_Parameters *kept, Attempt *attempt, int slot) {           \
    return sample(kept->value, attempt, slot);                                                     \
  }                                                                                                \
  FOR_BOTH_WITH_SETUP(name, name##_Parameters, name##_keep, name##_fixed, __VA_ARGS__)

LANE_FN Real real_of(double number) {
  return splat((Scalar)number);
}

LANE_FN Check start_check(const Limits *limits) {
  Check check = {splat(0), splat(0), all_lanes(), limits, NULL, -1, 0, false, false, false};
  return check;
}

LANE_FN Real valid_value(CuParameter parameter) {
  return real_of(isnan(parameter.default_value) ? 1 : parameter.default_value);
}

#endif
