/* Refuses invalid parameters, with a message that names them. */
#include "base/threads.h"
#include "curand/catalogue.h"
#include "curand/fill/validity.h"
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK = 512, CHUNKS_WORTH_A_THREAD = 64 };

static const ValidityKernel *const kernels[BACKEND_COUNT] = {WIDE_UNIT(
    BACKEND_SCALAR, scalar, validity_kernel) EACH_SIMD_BACKEND(WIDE_UNIT, validity_kernel)};

static Inspection inspection_of(const CuDistribution *distribution, CuType type) {
  return (Inspection){.distribution = distribution->methods->index,
                      .type = type,
                      .for_floats = !distribution->discrete && !computes_in_double(type)};
}

/* Appends "NAME is VALUE", with enough digits to tell the value from its neighbours. */
static void describe(char *text, size_t size, const char *name, double value) {
  char digits[32];
  (void)snprintf(digits, sizeof digits, "%.15g", value);
  size_t length = strlen(text);
  (void)snprintf(text + length, size - length, "%s%s is %.*g", length ? ", " : "", name,
                 strtod(digits, NULL) == value ? 15 : 17, value);
}

static CuStatus check_values(const CuDistribution *distribution, const Inspection *inspection,
                             const double *value) {
  const double *each[CUMATRIX_MAX_PARAMETERS] = {value, value + 1, value + 2, value + 3};
  Violation violation = kernels[BACKEND_SCALAR]->inspect(inspection, each, 1);
  if (violation.index < 0)
    return CUMATRIX_OK;
  char values[192] = "";
  for (int i = 0; i < distribution->parameter_count; i++)
    if (violation.parameter < 0 ? !(inspection->unseen >> i & 1) : violation.parameter == i)
      describe(values, sizeof values, distribution->parameters[i].name, value[i]);
  return FAIL(CUMATRIX_BAD_ARGUMENT, "%s; %s", values, violation.reason);
}

CuStatus check_numbers(const CuDistribution *distribution, const CuMatrix *x,
                       const CuArgument *arguments) {
  Inspection inspection = inspection_of(distribution, x->type);
  inspection.for_nothing = element_count(x) == 0;
  double value[CUMATRIX_MAX_PARAMETERS] = {0};
  for (int i = 0; i < distribution->parameter_count; i++) {
    value[i] = arguments[i].matrix ? NAN : arguments[i].number;
    inspection.unseen |= (unsigned)(arguments[i].matrix != NULL) << i;
  }
  return check_values(distribution, &inspection, value);
}

/* A search for the first element whose parameters are invalid. */
typedef struct Search {
  const ValidityKernel *kernel;
  Inspection inspection;
  int parameters;
  Operand operand[CUMATRIX_MAX_PARAMETERS];
  int64_t count;
  _Atomic int64_t *first_invalid;
} Search;

static void search_chunks(const void *context, int64_t begin, int64_t end) {
  const Search *search = context;
  double buffer[CUMATRIX_MAX_PARAMETERS][CHUNK];
  const double *values[CUMATRIX_MAX_PARAMETERS];
  for (int64_t start = begin * CHUNK; start < smaller(end * CHUNK, *search->first_invalid);
       start += CHUNK) {
    int count = (int)smaller(CHUNK, search->count - start);
    for (int i = 0; i < search->parameters; i++)
      values[i] = search->kernel->pack(buffer[i], &search->operand[i], start, count);
    int index = search->kernel->inspect(&search->inspection, values, count).index;
    for (int64_t known = *search->first_invalid; index >= 0 && start + index < known;)
      atomic_compare_exchange_weak(search->first_invalid, &known, start + index);
  }
}

/* Takes the arguments that are on the host, broadcast to their common shape. */
static CuStatus gather_operands(Search *search, const CuDistribution *distribution,
                                const CuArgument *arguments) {
  static const double unseen = NAN;
  int64_t rows = 1, cols = 1;
  for (int i = 0; i < search->parameters; i++) {
    const CuMatrix *m = arguments[i].matrix;
    const char *name = distribution->parameters[i].name;
    search->operand[i] =
        dense_operand((void *)(m ? &unseen : &arguments[i].number), 1, 1, CUMATRIX_DOUBLE);
    if (!m)
      continue;
    TRY(check_matrix(m, name));
    if (m->device != CUMATRIX_HOST) {
      search->inspection.unseen |= 1U << i;
      continue;
    }
    REQUIRE((m->rows == rows || m->rows == 1 || rows == 1) &&
                (m->cols == cols || m->cols == 1 || cols == 1),
            "%s is %" PRId64 " x %" PRId64 ", which does not broadcast with %" PRId64 " x %" PRId64,
            name, m->rows, m->cols, rows, cols);
    rows = m->rows == 1 ? rows : m->rows;
    cols = m->cols == 1 ? cols : m->cols;
    search->operand[i] = operand_of(m);
  }
  for (int i = 0; i < search->parameters; i++)
    search->operand[i] = flattened(broadcast(search->operand[i], rows, cols));
  search->count = rows * cols;
  return CUMATRIX_OK;
}

CuStatus cu_rand_check(const CuDistribution *distribution, CuType type,
                       const CuArgument *arguments) {
  PUBLIC_CALL();
  REQUIRE_POINTER(distribution);
  REQUIRE_POINTER(arguments);
  REQUIRE(type_name(type), "type is %d, which is not a CuType", (int)type);
  REQUIRE(distribution->discrete || !is_integer_type(type),
          "type is %s; it must be float or double", type_name(type));
  Backend backend;
  TRY(backend_enter(CUMATRIX_HOST, &backend));
  _Atomic int64_t first_invalid;
  Search search = {kernels[backend], inspection_of(distribution, type),
                   distribution->parameter_count, .first_invalid = &first_invalid};
  TRY(gather_operands(&search, distribution, arguments));
  first_invalid = search.count;
  parallel_for(divide_up(search.count, CHUNK), CHUNKS_WORTH_A_THREAD, search_chunks, &search);
  int64_t index = first_invalid;
  if (index == search.count)
    return CUMATRIX_OK;
  double value[CUMATRIX_MAX_PARAMETERS] = {0};
  for (int i = 0; i < search.parameters; i++)
    value[i] = load_element(address_of_index(search.operand[i], index), 0, search.operand[i].type);
  CuStatus status = check_values(distribution, &search.inspection, value);
  return search.count == 1 ? status
                           : FAIL(status, "at index %" PRId64 ", %s", index, message_text());
}
