#include "sampler.h"
#include "command.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static CuStatus fill_distribution(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  return cu_rand_fill(rng, x, sampler->distribution, sampler->numbers);
}

static CuStatus fill_choice(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuVector weights = cu_matrix_row(&sampler->list, 0);
  if (!sampler->alias_table.data)
    check(cu_alias_table_init(&sampler->alias_table, &weights, x->device));
  return cu_rand_choice_from(rng, x, &sampler->alias_table);
}

static CuStatus fill_categorical(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuMatrix rows = sampler->list;
  if (rows.rows > 1)
    rows = cu_matrix_range(&rows, sampler->rows_used, x->rows, 0, rows.cols);
  sampler->rows_used += x->rows;
  return cu_rand_categorical(rng, x, &rows);
}

static CuStatus fill_dirichlet(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuVector alpha = cu_matrix_row(&sampler->list, 0);
  return cu_rand_dirichlet(rng, x, &alpha);
}

static CuStatus fill_permutation(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  (void)sampler;
  return cu_rand_permutation(rng, x);
}

static CuStatus fill_permuted(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuStatus status = cu_copy_rows_from_vec(x, &sampler->list);
  return status == CUMATRIX_OK ? cu_rand_permuted(rng, x) : status;
}

static CuStatus fill_multinomial(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuVector weights = cu_matrix_row(&sampler->list, 0);
  return cu_rand_multinomial(rng, x, sampler->count, &weights);
}

static CuStatus fill_hypergeometric_rows(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuVector colors = cu_matrix_row(&sampler->list, 0);
  return cu_rand_multivariate_hypergeometric(rng, x, &colors, sampler->count);
}

static CuStatus fill_sample(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  return cu_rand_sample(rng, x, sampler->count);
}

static CuStatus fill_weighted_sample(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  CuVector weights = cu_matrix_row(&sampler->list, 0);
  return cu_rand_weighted_sample(rng, x, &weights);
}

static CuStatus fill_bits(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  (void)sampler;
  return cu_rand_bits(rng, x);
}

/* The generator gives the seed and stream, and its position counts points. */
static CuStatus fill_points(const Sampler *sampler, CuRand *rng, const CuMatrix *x,
                            CuStatus (*fill)(CuSobol *sobol, const CuMatrix *x)) {
  CuSobol sobol = {rng->seed, rng->position, rng->stream, sampler->scrambled};
  CuStatus status = fill(&sobol, x);
  rng->position = sobol.position;
  return status;
}

static CuStatus fill_sobol(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  return fill_points(sampler, rng, x, cu_sobol_uniform);
}

static CuStatus fill_sobol_gaussian(Sampler *sampler, CuRand *rng, const CuMatrix *x) {
  return fill_points(sampler, rng, x, cu_sobol_gaussian);
}

static const Sampler others[] = {
    {"choice", "weights", AN_ELEMENT, true, .fill = fill_choice},
    {"categorical", "log-weights", AN_ELEMENT, true, .fill = fill_categorical},
    {"dirichlet", "alpha", A_ROW, false, .fill = fill_dirichlet},
    {"permutation", NULL, THE_WHOLE, true, .fill = fill_permutation},
    {"permuted", "values", A_ROW, false, .fill = fill_permuted},
    {"multinomial", "weights", A_ROW, true, .fill = fill_multinomial, .count_option = "trials"},
    {"multivariate-hypergeometric", "colors", A_ROW, true, .fill = fill_hypergeometric_rows,
     .count_option = "nsample"},
    {"sample", NULL, THE_WHOLE, true, .fill = fill_sample, .count_option = "count"},
    {"weighted-sample", "weights", THE_WHOLE, true, .fill = fill_weighted_sample},
    {"sobol", NULL, A_POINT, false, .fill = fill_sobol},
    {"sobol-gaussian", NULL, A_POINT, false, .fill = fill_sobol_gaussian},
    {"bits", NULL, AN_ELEMENT, true, .fill = fill_bits}};

/* A C name as a command line spells it. Equal names give the same pointer, which stays valid. */
static const char *dashed(const char *name) {
  static char known[256][32];
  char spelled[sizeof *known];
  snprintf(spelled, sizeof spelled, "%s", name);
  for (char *underscore; (underscore = strchr(spelled, '_'));)
    *underscore = '-';
  int i = 0;
  while (known[i][0] && strcmp(known[i], spelled) != 0)
    i++;
  return memcpy(known[i], spelled, sizeof spelled);
}

/* False past the last. */
static bool sampler_at(int index, Sampler *sampler) {
  int distributions = 0;
  while (cu_distribution_at(distributions))
    distributions++;
  const CuDistribution *d = cu_distribution_at(index);
  if (d)
    *sampler = (Sampler){dashed(d->name),  NULL, AN_ELEMENT, d->discrete, .fill = fill_distribution,
                         .distribution = d};
  else if (index - distributions < (int)(sizeof others / sizeof *others))
    *sampler = others[index - distributions];
  else
    return false;
  return true;
}

/* NULL past the last. */
static const char *option_at(const Sampler *sampler, int index) {
  const CuDistribution *d = sampler->distribution;
  if (d)
    return index < d->parameter_count ? dashed(d->parameters[index].name) : NULL;
  if (sampler->unit == A_POINT)
    return index == 0 ? "scramble" : NULL;
  if (sampler->list_option && index-- == 0)
    return sampler->list_option;
  return index == 0 ? sampler->count_option : NULL;
}

static bool is_integer(const CuParameter *parameter) {
  return parameter->constraint == CUMATRIX_INTEGER || parameter->constraint == CUMATRIX_COUNT;
}

void allow_parameters(Arguments *arguments) {
  Sampler sampler;
  for (int s = 0; sampler_at(s, &sampler); s++)
    for (int i = 0; option_at(&sampler, i); i++)
      allow_option(arguments, option_at(&sampler, i));
}

void print_samplers(void) {
  Sampler sampler;
  for (int s = 0; sampler_at(s, &sampler); s++) {
    printf("  %-*s", option_at(&sampler, 0) ? 18 : 0, sampler.name);
    for (int i = 0; sampler.distribution && option_at(&sampler, i); i++) {
      const CuParameter *p = &sampler.distribution->parameters[i];
      if (isnan(p->default_value))
        printf(" --%s %s", dashed(p->name), is_integer(p) ? "N" : "X");
      else
        printf(" [--%s %g]", dashed(p->name), p->default_value);
    }
    if (sampler.list_option)
      printf(" --%s %s", sampler.list_option, sampler.fill == fill_categorical ? "TABLE" : "LIST");
    if (sampler.count_option)
      printf(" --%s N", sampler.count_option);
    if (sampler.unit == A_POINT)
      printf(" [--scramble yes]");
    putchar('\n');
  }
}

static void refuse_other_parameters(const Sampler *sampler, const Arguments *arguments) {
  Sampler other;
  for (int s = 0; sampler_at(s, &other); s++) {
    for (int i = 0; option_at(&other, i); i++) {
      int own = 0;
      while (option_at(sampler, own) && strcmp(option_at(sampler, own), option_at(&other, i)) != 0)
        own++;
      if (!option_at(sampler, own) && option_text(arguments, option_at(&other, i)))
        misuse("%s has no parameter --%s", sampler->name, option_at(&other, i));
    }
  }
}

/* Also refuses a row of log-weights for which the library would draw -1 and report no error. */
static void check_list(const Sampler *sampler) {
  const CuMatrix *list = &sampler->list;
  if (sampler->fill != fill_categorical && list->rows > 1)
    misuse("--%s has %" PRId64 " rows; it must be one row or one column", sampler->list_option,
           list->rows);
  CuVector greatest;
  CuMoments range;
  check(cu_vector_init(&greatest, list->rows, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED));
  check(cu_max_per_row(&greatest, NULL, list));
  check(cu_moments(&greatest, &range));
  cu_vector_free(&greatest);
  if (!isfinite(range.min) || !isfinite(range.max))
    misuse("--%s holds NaN or infinity, or a row with nothing finite", sampler->list_option);
}

static CuArgument read_number(const CuParameter *parameter, const char *option, const char *text) {
  if (!is_integer(parameter))
    return (CuArgument){.number = parse_real(option, text)};
  int64_t value = parse_integer(option, text);
  return (CuArgument){.number = (double)value, .integer = value};
}

Sampler open_sampler(const Arguments *arguments) {
  const char *given = arguments->operands[0];
  const char *name = dashed(strcmp(given, "normal") == 0 ? "gaussian" : given), *option;
  Sampler sampler;
  for (int s = 0; s == 0 || strcmp(sampler.name, name) != 0; s++)
    if (!sampler_at(s, &sampler))
      misuse("there is no distribution \"%s\"", given);
  refuse_other_parameters(&sampler, arguments);
  if (sampler.unit == A_POINT) {
    static const Keyword answers[] = {{"yes", true}, {"no", false}, {NULL, 0}};
    sampler.scrambled = option_choice(arguments, "scramble", answers, true, "yes or no");
    return sampler;
  }
  for (int i = 0; (option = option_at(&sampler, i)); i++) {
    const CuParameter *p = sampler.distribution ? &sampler.distribution->parameters[i] : NULL;
    const char *text = option_text(arguments, option);
    if (!text && (!p || isnan(p->default_value)))
      misuse("%s needs --%s", name, option);
    if (p) {
      sampler.numbers[i] =
          text ? read_number(p, option, text) : (CuArgument){.number = p->default_value};
    } else if (option == sampler.count_option) {
      sampler.count = parse_integer(option, text);
    } else {
      sampler.list = parse_table(arguments, option, text);
      check_list(&sampler);
    }
  }
  return sampler;
}

void close_sampler(Sampler *sampler) {
  cu_matrix_free(&sampler->list);
  cu_alias_table_free(&sampler->alias_table);
}

/* The library judges the range from points with no dimensions, and the dimensions from no points.
 */
void check_points(Sampler *sampler, CuRand rng, int64_t count, int64_t dimensions) {
  CuMatrix no_points =
      cu_matrix_wrap(NULL, 0, dimensions, dimensions, CUMATRIX_FLOAT, CUMATRIX_HOST);
  CuMatrix no_dimensions = cu_matrix_wrap(NULL, count, 0, 0, CUMATRIX_FLOAT, CUMATRIX_HOST);
  check(sampler->fill(sampler, &rng, &no_dimensions));
  check(sampler->fill(sampler, &rng, &no_points));
}

/* The other fills have no check of their own, so they draw once. */
static CuStatus check_parameters(Sampler *sampler, CuType type) {
  if (sampler->unit == A_POINT)
    return CUMATRIX_OK;
  if (sampler->distribution)
    return cu_rand_check(sampler->distribution, type, sampler->numbers);
  CuRand rng = cu_rand_seed(0);
  CuMatrix sample;
  check(cu_matrix_init(&sample, 1, sampler->unit == A_ROW ? sampler->list.cols : 1, type,
                       CUMATRIX_UNDEFINED));
  CuStatus status = sampler->fill(sampler, &rng, &sample);
  sampler->rows_used = 0;
  cu_matrix_free(&sample);
  return status;
}

static bool fits_int32(Sampler *sampler) {
  return !(sampler->distribution && sampler->distribution->unbounded) &&
         check_parameters(sampler, CUMATRIX_INT32) == CUMATRIX_OK;
}

CuType choose_type(Sampler *sampler, int asked) {
  CuType type = (CuType)asked;
  if (asked == CUMATRIX_AS_STORED && !sampler->discrete)
    type = CUMATRIX_FLOAT;
  else if (asked == CUMATRIX_AS_STORED)
    type = fits_int32(sampler) ? CUMATRIX_INT32 : CUMATRIX_DOUBLE;
  if (!sampler->discrete &&
      (type == CUMATRIX_INT32 || type == CUMATRIX_INT64 || type == CUMATRIX_UINT8))
    misuse("--type is an integer type; it must be float or double, or a half");
  if (sampler->fill == fill_bits && type != CUMATRIX_INT32)
    misuse("--type must be int32 for bits");
  check(check_parameters(sampler, type));
  return type;
}
