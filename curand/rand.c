/* The fills that go element by element: any distribution, raw bits, noise and dropout. */
#include "curand/catalogue.h"
#include "curand/fill/long_integers.h"
#include "curand/fill/matrix_arguments.h"
#include "curand/fill/part.h"
#include "curand/nvidia/fill.h"

DECLARE_CHOOSERS(bits)
DECLARE_CHOOSERS(noise)
DECLARE_CHOOSERS(dropout)
DECLARE_CHOOSERS(rounding)

static inline CuStatus check_continuous_fill(const CuRand *rng, const CuMatrix *x) {
  TRY(check_fill(rng, x, false));
  return is_integer_type(x->type) ? check_real_or_half_matrix(x, "x") : CUMATRIX_OK;
}

/* Whether a float fill may have to round the argument. */
static bool may_be_rounded(CuArgument argument, CuType type) {
  return !computes_in_double(type) && (argument.matrix ? computes_in_double(argument.matrix->type)
                                                       : argument.number != (float)argument.number);
}

static CuStatus fill_from_matrices(CuRand *rng, const CuMatrix *x, Placement *placement,
                                   const CuDistribution *distribution,
                                   const CuArgument *arguments) {
  double limits[LIMIT_FIELDS];
  limits_of(x->type, is_half_type(x->type), may_be_rounded(arguments[0], x->type), limits);
  Chooser *const *chooser = distribution->methods->for_matrices;
  return run_placed_fill(rng, x, placement,
                         &(Request){{chooser[0], chooser[1]},
                                    limits,
                                    arguments,
                                    distribution->parameter_count,
                                    .table = NULL});
}

static inline CuStatus fill_placed(CuRand *rng, const CuMatrix *x, Placement *placement,
                                   const CuDistribution *distribution,
                                   const CuArgument *arguments) {
  REQUIRE_POINTER(rng);
  double number[CUMATRIX_MAX_PARAMETERS] = {0};
  bool any_matrix = false;
  for (int i = 0; i < distribution->parameter_count; i++) {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): each parameter has an argument
    number[i] = arguments[i].number;
    any_matrix |= arguments[i].matrix != NULL;
  }
  bool by_nvidia = rng->engine && !placement && !any_matrix && nvidia_serves(distribution);
  const CuRand *checked = by_nvidia ? &(CuRand){0} : rng;
  TRY(distribution->discrete ? check_fill(checked, x, false) : check_continuous_fill(checked, x));
  Inspection inspection;
  HalfBounds bounds;
  TRY(inspect_numbers(distribution, x, arguments, &inspection, &bounds));
  if (by_nvidia)
    return run_nvidia_fill(rng, x, distribution, number);
  for (int i = 0; any_matrix && !placement && i < distribution->parameter_count; i++)
    if (arguments[i].matrix)
      TRY(check_operand(x, distribution->parameters[i].name, arguments[i].matrix));
  if (inspection.distribution == LONG_INTEGERS)
    return fill_long_integers(rng, x, placement, &inspection, arguments);
  if (any_matrix)
    return fill_from_matrices(rng, x, placement, distribution, arguments);
  Chooser *const *chooser = distribution->methods->for_numbers;
  return run_placed_fill(
      rng, x, placement,
      &(Request){{chooser[0], chooser[1]}, .parameter = number, .bounds = &bounds});
}

CuStatus fill_distribution(CuRand *rng, const CuMatrix *x, const CuDistribution *distribution,
                           const CuArgument *arguments) {
  return fill_placed(rng, x, NULL, distribution, arguments);
}

CuStatus cu_rand_fill(CuRand *rng, const CuMatrix *x, const CuDistribution *distribution,
                      const CuArgument *arguments) {
  PUBLIC_CALL();
  REQUIRE_POINTER(distribution);
  REQUIRE_POINTER(arguments);
  return fill_distribution(rng, x, distribution, arguments);
}

CuStatus cu_rand_fill_array(CuRand *rng, const CuArray *x, const CuSlice *part,
                            const CuDistribution *distribution, const CuArrayArgument *arguments) {
  PUBLIC_CALL();
  REQUIRE_POINTER(distribution);
  REQUIRE_POINTER(arguments);
  Part opened;
  TRY(open_part(&opened, x, part));
  for (int i = 0; i < distribution->parameter_count; i++)
    TRY(add_argument(&opened, i, distribution->parameters[i].name, arguments[i]));
  return fill_placed(rng, &opened.x, &opened.placement, distribution, opened.arguments);
}

CuStatus cu_rand_fill_block(CuRand *rng, const CuMatrix *x, CuBlock block,
                            const CuDistribution *distribution, const CuArgument *arguments) {
  PUBLIC_CALL();
  ArrayArguments converted;
  TRY(as_array_arguments(distribution, arguments, &converted));
  TRY(check_matrix(x, "x"));
  const CuSlice part[] = {{block.whole_rows, block.row, 1}, {block.whole_cols, block.col, 1}};
  return cu_rand_fill_array(rng, as_array(x, &(MatrixArray){0}), part, distribution,
                            converted.each);
}

static CuStatus fill_bits(CuRand *rng, const CuMatrix *x, Placement *placement) {
  TRY(check_fill(rng, x, false));
  TRY(check_type(x->type, "x", CUMATRIX_INT32));
  return run_placed_fill(rng, x, placement, &(Request){.chooser = CHOOSERS(bits)});
}

CuStatus cu_rand_bits(CuRand *rng, const CuMatrix *x) {
  PUBLIC_CALL();
  return fill_bits(rng, x, NULL);
}

CuStatus cu_rand_bits_array(CuRand *rng, const CuArray *x, const CuSlice *part) {
  PUBLIC_CALL();
  Part opened;
  TRY(open_part(&opened, x, part));
  return fill_bits(rng, &opened.x, &opened.placement);
}

CuStatus cu_rand_int64(CuRand *rng, const CuMatrix *x, int64_t first, int64_t last) {
  PUBLIC_CALL();
  return fill_distribution(rng, x, cu_distribution_integers(CUMATRIX_INCLUSIVE),
                           (CuArgument[]){{.integer = first}, {.integer = last}});
}

CuStatus cu_rand_uint64(CuRand *rng, const CuMatrix *x, uint64_t first, uint64_t last) {
  PUBLIC_CALL();
  return fill_distribution(rng, x, cu_distribution_integers(CUMATRIX_INCLUSIVE | CUMATRIX_UNSIGNED),
                           (CuArgument[]){{.integer = (int64_t)first}, {.integer = (int64_t)last}});
}

CuStatus cu_rand_round(CuRand *rng, const CuMatrix *x, const CuMatrix *src) {
  PUBLIC_CALL();
  TRY(check_fill(rng, x, false));
  REQUIRE(is_half_type(x->type), "x is %s; it must be float16 or bfloat16", type_name(x->type));
  TRY(check_operand(x, "src", src));
  TRY(check_type(src->type, "src", CUMATRIX_FLOAT));
  double format[HALF_FIELDS];
  half_format_of(x->type, format);
  return run_fill(
      rng, x,
      &(Request){CHOOSERS(rounding), format, &(CuArgument){.matrix = src}, 1, .table = NULL});
}

CuStatus cu_rand_binarize_probs(CuRand *rng, const CuMatrix *x, const CuMatrix *probs) {
  PUBLIC_CALL();
  REQUIRE_POINTER(probs);
  return cu_rand_bernoulli_each(rng, x, probs);
}

static CuStatus add_noise(CuRand *rng, const CuMatrix *x, Placement *placement, double stddev) {
  const CuArgument gaussian[] = {{.matrix = x}, {.number = stddev}};
  TRY(check_continuous_fill(rng, x));
  TRY(check_numbers(cu_distribution_named("gaussian"), x, gaussian));
  return run_placed_fill(rng, x, placement,
                         &(Request){CHOOSERS(noise), &stddev, gaussian, 1, .table = NULL});
}

CuStatus cu_rand_add_gauss_noise(CuRand *rng, const CuMatrix *x, double stddev) {
  PUBLIC_CALL();
  return add_noise(rng, x, NULL, stddev);
}

CuStatus cu_rand_add_gauss_noise_array(CuRand *rng, const CuArray *x, const CuSlice *part,
                                       double stddev) {
  PUBLIC_CALL();
  Part opened;
  TRY(open_part_in_place(&opened, x, part));
  return add_noise(rng, &opened.x, &opened.placement, stddev);
}

static CuStatus drop_out(CuRand *rng, const CuMatrix *x, Placement *placement, double p) {
  TRY(check_continuous_fill(rng, x));
  TRY(check_numbers(cu_distribution_named("bernoulli"), x, &(CuArgument){.number = p}));
  return run_placed_fill(
      rng, x, placement,
      &(Request){CHOOSERS(dropout), &p, &(CuArgument){.matrix = x}, 1, .table = NULL});
}

CuStatus cu_rand_dropout(CuRand *rng, const CuMatrix *x, double p) {
  PUBLIC_CALL();
  return drop_out(rng, x, NULL, p);
}

CuStatus cu_rand_dropout_array(CuRand *rng, const CuArray *x, const CuSlice *part, double p) {
  PUBLIC_CALL();
  Part opened;
  TRY(open_part_in_place(&opened, x, part));
  return drop_out(rng, &opened.x, &opened.placement, p);
}
