/* Checks comparisons and selections, and hands them to a back end. */
#include "cumatrix/elementwise/mask.h"
#include <cumatrix/mask.h>

static const MaskKernels *const kernels[BACKEND_COUNT] = {EACH_BACKEND(WIDE_UNIT, mask_kernels)};

static CuStatus check_argument(Input argument) {
  TRY(check_matrix(argument.matrix, argument.name));
  REQUIRE(!is_half_type(argument.matrix->type),
          "%s is %s; it must be float, double or of an integer type", argument.name,
          type_name(argument.matrix->type));
  return CUMATRIX_OK;
}

/* The inputs end with the first that has no name. */
static CuStatus start_job(MaskJob *job, Input out, const Input inputs[MAX_INPUTS]) {
  TRY(check_argument(out));
  *job = (MaskJob){.operands = {.out = operand_of(out.matrix)}};
  for (int i = 0; i < MAX_INPUTS && inputs[i].name; i++) {
    Input input = {inputs[i].matrix, inputs[i].name, BROADCAST};
    TRY(check_argument(input));
    job->on_host[i] = input.matrix->device == CUMATRIX_HOST;
    if (!job->on_host[i] || element_count(input.matrix) != 1)
      TRY(check_same_device(out.matrix, out.name, input.matrix, input.name));
    TRY(place_input(out.matrix, out.name, input, &job->operands.in[job->operands.inputs++]));
  }
  return CUMATRIX_OK;
}

static CuStatus run_job(int device, MaskJob *job) {
  if (job->operands.out.rows == 0 || job->operands.out.cols == 0)
    return CUMATRIX_OK;
  Backend backend;
  TRY(backend_enter(device, &backend));
  lengthen_rows(&job->operands);
  bool selects = job->operands.inputs > INPUT_MASK;
  return (selects ? kernels[backend]->select : kernels[backend]->compare)(job);
}

static bool is_greater(CuComparison comparison) {
  return comparison == CUMATRIX_GREATER || comparison == CUMATRIX_GREATER_EQUAL;
}

static CuStatus check_comparison(CuComparison comparison) {
  REQUIRE((unsigned)comparison <= CUMATRIX_NOT_EQUAL, "comparison is %d, which is no CuComparison",
          (int)comparison);
  return CUMATRIX_OK;
}

static CuStatus compare(const CuMatrix *mask, const CuMatrix *a, CuComparison comparison,
                        const CuMatrix *b) {
  static const Relation relations[] = {
      [CUMATRIX_LESS] = RELATION_LESS,    [CUMATRIX_LESS_EQUAL] = RELATION_LESS_EQUAL,
      [CUMATRIX_GREATER] = RELATION_LESS, [CUMATRIX_GREATER_EQUAL] = RELATION_LESS_EQUAL,
      [CUMATRIX_EQUAL] = RELATION_EQUAL,  [CUMATRIX_NOT_EQUAL] = RELATION_EQUAL};
  MaskJob job;
  Input inputs[MAX_INPUTS] = {INPUT(a), INPUT(b)}, exchanged[MAX_INPUTS] = {INPUT(b), INPUT(a)};
  TRY(start_job(&job, INPUT(mask), is_greater(comparison) ? exchanged : inputs));
  TRY(check_same_type(a, "a", b, "b"));
  job.relation = relations[comparison];
  job.negated = comparison == CUMATRIX_NOT_EQUAL;
  return run_job(mask->device, &job);
}

/* Restates a comparison with a number that an integer type does not hold, using one that it does.
 */
static void restate_for_integers(CuType type, CuComparison *comparison, double *number) {
  double least = traits_of(type).least, whole = floor(*number);
  bool in_range = whole >= least && whole <= traits_of(type).largest;
  if (in_range && whole == *number)
    return;
  if (in_range && *comparison != CUMATRIX_EQUAL && *comparison != CUMATRIX_NOT_EQUAL) {
    *comparison = is_greater(*comparison) ? CUMATRIX_GREATER : CUMATRIX_LESS_EQUAL;
    *number = whole;
    return;
  }
  /* Every element gives the answer that 0 would. */
  bool holds =
      *comparison == CUMATRIX_NOT_EQUAL ||
      (*comparison != CUMATRIX_EQUAL && (is_greater(*comparison) ? *number < 0 : *number > 0));
  *comparison = holds ? CUMATRIX_GREATER_EQUAL : CUMATRIX_LESS;
  *number = least;
}

CuStatus cu_compare(const CuMatrix *mask, const CuMatrix *a, CuComparison comparison,
                    const CuMatrix *b) {
  PUBLIC_CALL();
  TRY(check_comparison(comparison));
  return compare(mask, a, comparison, b);
}

CuStatus cu_compare_number(const CuMatrix *mask, const CuMatrix *a, CuComparison comparison,
                           double number) {
  PUBLIC_CALL();
  TRY(check_comparison(comparison));
  TRY(check_argument(INPUT(a)));
  if (is_integer_type(a->type))
    restate_for_integers(a->type, &comparison, &number);
#define MEMBER(type, Element) Element as_##Element;
  union {
    EACH_COMPARED_TYPE(MEMBER)
  } element;
  store_element(&element, 0, a->type, number);
  CuMatrix b = cu_matrix_wrap(&element, 1, 1, 1, a->type, CUMATRIX_HOST);
  return compare(mask, a, comparison, &b);
}

CuStatus cu_select(const CuMatrix *dst, const CuMatrix *mask, const CuMatrix *a,
                   const CuMatrix *b) {
  PUBLIC_CALL();
  MaskJob job;
  TRY(start_job(&job, INPUT(dst), (Input[]){INPUT(a), INPUT(b), INPUT(mask)}));
  TRY(check_same_type(dst, "dst", a, "a"));
  TRY(check_same_type(dst, "dst", b, "b"));
  return run_job(dst->device, &job);
}
