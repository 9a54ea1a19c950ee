/* Turns each distribution's description into its descriptor, and into cu_rand_NAME and
   cu_rand_NAME_each. */
#define LANE_BITS 64
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/catalogue.h"
#include "curand/distributions/common/define.h"
#include "distribution_list.h"

#define ENUMERATOR(name) name##_index,
enum { EACH_DISTRIBUTION(ENUMERATOR) DISTRIBUTION_COUNT };

static CuArgument argument_from_double(double x) {
  return (CuArgument){.number = x};
}

static CuArgument argument_from_int64_t(int64_t x) {
  const int64_t exact = INT64_C(1) << 53;
  return (CuArgument){.number = (double)x, .integer = x < -exact || x > exact ? x : 0};
}

#define AS_NUMBER(type, name, ...) , type name
#define AS_MATRIX(type, name, ...) , const CuMatrix *name
#define PASS_NUMBER(type, name, ...) argument_from_##type(name),
#define PASS_MATRIX(type, name, ...) {.matrix = (name)},
#define REQUIRE_MATRIX(type, name, ...) REQUIRE_POINTER(name);

#undef ON_DISTRIBUTION
#define ON_DISTRIBUTION(name, kind, PARAMETERS, ...)                                               \
  DECLARE_CHOOSERS(name)                                                                           \
  DECLARE_CHOOSERS(name##_each)                                                                    \
  static const CuMethods name##_methods = {name##_index, CHOOSERS(name), CHOOSERS(name##_each),    \
                                           0};                                                     \
  static const CuExample name##_examples[] = {__VA_ARGS__};                                        \
  static const CuDistribution name##_descriptor = {#name,                                          \
                                                   (kind) != CONTINUOUS,                           \
                                                   (kind) == UNBOUNDED_COUNT,                      \
                                                   name##_parameter_count,                         \
                                                   {PARAMETERS(DESCRIBE_PARAMETER)},               \
                                                   COUNT_OF(name##_examples),                      \
                                                   name##_examples,                                \
                                                   &name##_methods};                               \
  CuStatus cu_rand_##name(CuRand *rng, const CuMatrix *x PARAMETERS(AS_NUMBER)) {                  \
    PUBLIC_CALL();                                                                                 \
    return fill_distribution(rng, x, &name##_descriptor, (CuArgument[]){PARAMETERS(PASS_NUMBER)}); \
  }                                                                                                \
  CuStatus cu_rand_##name##_each(CuRand *rng, const CuMatrix *x PARAMETERS(AS_MATRIX)) {           \
    PUBLIC_CALL();                                                                                 \
    PARAMETERS(REQUIRE_MATRIX)                                                                     \
    return fill_distribution(rng, x, &name##_descriptor, (CuArgument[]){PARAMETERS(PASS_MATRIX)}); \
  }

#include "all_distributions.h"

#define DESCRIPTOR(name) &name##_descriptor,
static const CuDistribution *const descriptors[] = {EACH_DISTRIBUTION(DESCRIPTOR)};

const CuDistribution *cu_distribution_at(int index) {
  return index >= 0 && index < DISTRIBUTION_COUNT ? descriptors[index] : NULL;
}

#define INTEGERS_WITH(flags)                                                                       \
  {                                                                                                \
    .name = "integers", .discrete = true, .parameter_count = 2,                                    \
    .parameters = {INTEGERS_PARAMETERS(DESCRIBE_PARAMETER)},                                       \
    .methods = &(const CuMethods){.index = LONG_INTEGERS, .integer_flags = (flags)},               \
  }
static const CuDistribution flagged_integers[] = {INTEGERS_WITH(1), INTEGERS_WITH(2),
                                                  INTEGERS_WITH(3)};

const CuDistribution *cu_distribution_integers(unsigned flags) {
  if (flags > (CUMATRIX_INCLUSIVE | CUMATRIX_UNSIGNED))
    return NULL;
  return flags ? &flagged_integers[flags - 1] : &integers_descriptor;
}

const CuDistribution *cu_distribution_named(const char *name) {
  for (int i = 0; name && i < DISTRIBUTION_COUNT; i++)
    if (name[0] == descriptors[i]->name[0] && strcmp(name, descriptors[i]->name) == 0)
      return descriptors[i];
  return NULL;
}
