/* Turns each distribution's description into its descriptor, and into cu_rand_NAME and
   cu_rand_NAME_each. */
#define LANE_BITS 64
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/catalogue.h"
#include "curand/distributions/common/define.h"
#include "distribution_list.h"

#define ENUMERATOR(name) name##_index,
enum { EACH_DISTRIBUTION(ENUMERATOR) DISTRIBUTION_COUNT };

static double number_from_double(double x) {
  return x;
}

/* One that a double cannot hold must not round back into the valid range. */
static double number_from_int64_t(int64_t x) {
  const int64_t exact = INT64_C(1) << 53;
  return x < -exact || x > exact ? nextafter((double)x, (double)x * 2) : (double)x;
}

#define AS_NUMBER(type, name, ...) , type name
#define AS_MATRIX(type, name, ...) , const CuMatrix *name
#define PASS_NUMBER(type, name, ...) {.number = number_from_##type(name)},
#define PASS_MATRIX(type, name, ...) {.matrix = (name)},
#define REQUIRE_MATRIX(type, name, ...) REQUIRE_POINTER(name);

#undef ON_DISTRIBUTION
#define ON_DISTRIBUTION(name, kind, PARAMETERS, ...)                                               \
  DECLARE_CHOOSERS(name)                                                                           \
  DECLARE_CHOOSERS(name##_each)                                                                    \
  static const CuMethods name##_methods = {name##_index, CHOOSERS(name), CHOOSERS(name##_each)};   \
  static const CuExample name##_examples[] = {__VA_ARGS__};                                        \
  static const CuDistribution name##_descriptor = {#name,                                          \
                                                   (kind) == DISCRETE,                             \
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

const CuDistribution *cu_distribution_named(const char *name) {
  for (int i = 0; name && i < DISTRIBUTION_COUNT; i++)
    if (name[0] == descriptors[i]->name[0] && strcmp(name, descriptors[i]->name) == 0)
      return descriptors[i];
  return NULL;
}
