/* The fills that go element by element: any distribution, raw bits, noise and dropout. */
#include "curand/catalogue.h"
#include "curand/fill/validity.h"
#include "curand/nvidia/engine.h"

DECLARE_CHOOSERS(bits)
DECLARE_CHOOSERS(noise)
DECLARE_CHOOSERS(dropout)

/* Whether a float fill may have to round the argument. */
static bool may_be_rounded(CuArgument argument, CuType type) {
  return !computes_in_double(type) && (argument.matrix ? computes_in_double(argument.matrix->type)
                                                       : argument.number != (float)argument.number);
}

static CuStatus fill_from_matrices(CuRand *rng, const CuMatrix *x,
                                   const CuDistribution *distribution,
                                   const CuArgument *arguments) {
  for (int i = 0; i < distribution->parameter_count; i++)
    if (arguments[i].matrix)
      TRY(check_operand(x, distribution->parameters[i].name, arguments[i].matrix));
  double limits[LIMIT_FIELDS];
  limits_of(x->type, may_be_rounded(arguments[0], x->type), limits);
  Chooser *const *chooser = distribution->methods->for_matrices;
  return run_fill(
      rng, x,
      &(Request){{chooser[0], chooser[1]}, limits, arguments, distribution->parameter_count, NULL});
}

CuStatus fill_distribution(CuRand *rng, const CuMatrix *x, const CuDistribution *distribution,
                           const CuArgument *arguments) {
  REQUIRE_POINTER(rng);
  double number[CUMATRIX_MAX_PARAMETERS] = {0};
  bool any_matrix = false;
  for (int i = 0; i < distribution->parameter_count; i++) {
    number[i] = arguments[i].number;
    any_matrix |= arguments[i].matrix != NULL;
  }
  bool by_nvidia = rng->engine && !any_matrix && nvidia_serves(distribution);
  TRY(check_fill(by_nvidia ? &(CuRand){0} : rng, x, !distribution->discrete));
  TRY(check_numbers(distribution, x, arguments));
  if (by_nvidia)
    return run_nvidia_fill(rng, x, distribution, number);
  if (any_matrix)
    return fill_from_matrices(rng, x, distribution, arguments);
  Chooser *const *chooser = distribution->methods->for_numbers;
  return run_fill(rng, x, &(Request){{chooser[0], chooser[1]}, .parameter = number});
}

CuStatus cu_rand_fill(CuRand *rng, const CuMatrix *x, const CuDistribution *distribution,
                      const CuArgument *arguments) {
  PUBLIC_CALL();
  REQUIRE_POINTER(distribution);
  REQUIRE_POINTER(arguments);
  return fill_distribution(rng, x, distribution, arguments);
}

CuStatus cu_rand_bits(CuRand *rng, const CuMatrix *x) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  TRY(check_type(x->type, "x", CUMATRIX_INT32));
  return run_fill(rng, x, &(Request){.chooser = CHOOSERS(bits)});
}

CuStatus cu_rand_binarize_probs(CuRand *rng, const CuMatrix *x, const CuMatrix *probs) {
  PUBLIC_CALL();
  REQUIRE_POINTER(probs);
  return cu_rand_bernoulli_each(rng, x, probs);
}

CuStatus cu_rand_add_gauss_noise(CuRand *rng, const CuMatrix *x, double stddev) {
  PUBLIC_CALL();
  const CuArgument gaussian[] = {{.matrix = x}, {.number = stddev}};
  TRY(check_fill(rng, x, true));
  TRY(check_numbers(cu_distribution_named("gaussian"), x, gaussian));
  return run_fill(rng, x, &(Request){CHOOSERS(noise), &stddev, gaussian, 1, NULL});
}

CuStatus cu_rand_dropout(CuRand *rng, const CuMatrix *x, double p) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, true));
  TRY(check_numbers(cu_distribution_named("bernoulli"), x, &(CuArgument){.number = p}));
  return run_fill(rng, x, &(Request){CHOOSERS(dropout), &p, &(CuArgument){.matrix = x}, 1, NULL});
}
