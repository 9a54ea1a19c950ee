/* Parameters that differ wildly between neighbours, bad ones among them, give plain C's bits. So no
   value depends on what shares its vector, or on a back end's shortcuts for moderate numbers. */
#include "tests/support/fills.h"
#include "tests/support/wild.h"
#include <math.h>
#include <stdio.h>

/* Gives the same numbers on the host and on the device in test. */
static void make_parameter(const CuMatrix *x, CuType type, CuMatrix *on_host, CuMatrix *near) {
  int64_t count = x->rows * x->cols;
  double *values = scratch(count, sizeof *values);
  for (int64_t i = 0; i < count; i++)
    values[i] = random_below(200) == 0 ? NAN : wild_magnitude() * (random_below(16) ? 1 : -1);
  *near = matrix_of(x->rows, x->cols, type, values);
  *on_host = cu_matrix_wrap(values, x->rows, x->cols, x->cols, type, CUMATRIX_HOST);
  assert_ok(cu_copy(on_host, near));
}

typedef struct Parameters {
  CuMatrix on_host[CUMATRIX_MAX_PARAMETERS], near[CUMATRIX_MAX_PARAMETERS];
} Parameters;

static Parameters wild_parameters(const CuMatrix *x, CuType type) {
  Parameters parameters;
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++)
    make_parameter(x, type, &parameters.on_host[i], &parameters.near[i]);
  return parameters;
}

/* With no distribution, Dirichlet. */
static void fill_by_element(const CuDistribution *d, const CuMatrix *x, const CuMatrix *m) {
  CuRand rng = cu_rand_seed(1);
  const CuArgument arguments[] = {
      {.matrix = m}, {.matrix = m + 1}, {.matrix = m + 2}, {.matrix = m + 3}};
  assert_ok(d ? cu_rand_fill(&rng, x, d, arguments) : cu_rand_dirichlet_each(&rng, x, m));
}

static void compare_with_plain_c(const CuDistribution *d, const CuMatrix *x, const CuMatrix *plain,
                                 const Parameters *parameters) {
  const char *isa = cu_cpu_isa();
  fill_by_element(d, x, parameters->near);
  assert_ok(cu_cpu_select_isa("scalar"));
  fill_by_element(d, plain, parameters->on_host);
  assert_ok(cu_cpu_select_isa(isa));
  if (digest_of(x) != digest_of(plain))
    fail_msg("%s in type %d, from type %d, differs from plain C's", d ? d->name : "dirichlet",
             (int)x->type, (int)parameters->near->type);
}

static void wild_neighbours_give_plain_cs_bits(void **state) {
  (void)state;
  const int64_t rows = test_device() == CUMATRIX_HOST ? 3000 : 100000, cols = 5;
  EACH_TYPE (type) {
    EACH_REAL_TYPE (parameter_type) {
      CuMatrix x = new_matrix(rows, cols, type);
      CuMatrix plain = cu_matrix_wrap(scratch(rows * cols, sizeof(double)), rows, cols, cols, type,
                                      CUMATRIX_HOST);
      Parameters parameters = wild_parameters(&x, parameter_type);
      const CuDistribution *d;
      for (int i = 0; (d = cu_distribution_at(i)); i++)
        if (d->discrete || type != CUMATRIX_INT32)
          compare_with_plain_c(d, &x, &plain, &parameters);
      if (type != CUMATRIX_INT32)
        compare_with_plain_c(NULL, &x, &plain, &parameters);
      release_scratch();
    }
  }
}

/* Returns the first element whose parameters are refused, or -1. */
static int64_t compare_with_numbers(const CuDistribution *d, const CuMatrix *x,
                                    const Parameters *parameters) {
  const double *values = values_of(x), *given[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++)
    given[i] = values_of(&parameters->on_host[i]);
  int64_t first_refused = -1;
  for (int64_t k = x->cols - 1; k >= 0; k--) {
    const CuArgument numbers[] = {{.number = given[0][k]},
                                  {.number = given[1][k]},
                                  {.number = given[2][k]},
                                  {.number = given[3][k]}};
    double room;
    CuMatrix one = cu_matrix_wrap(&room, 1, 1, 1, x->type, CUMATRIX_HOST);
    CuRand rng = cu_rand_seed(1);
    cu_rand_skip(&rng, (uint64_t)k);
    bool refused = cu_rand_fill(&rng, &one, d, numbers) != CUMATRIX_OK;
    double value = refused ? NAN : x->type == CUMATRIX_FLOAT ? values_of(&one)[0] : room;
    bool same = value == values[k] || (d->discrete && !refused); /* tables give other values */
    if (refused != !!isnan(values[k]) || (!refused && !same))
      fail_msg("%s(%a, %a, %a, %a) gives %a, but %a by element", d->name, given[0][k], given[1][k],
               given[2][k], given[3][k], value, values[k]);
    first_refused = refused ? k : first_refused;
  }
  return first_refused;
}

static void an_element_is_nan_where_the_plain_call_fails_and_else_its_value(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    const CuDistribution *d;
    for (int i = 0; (d = cu_distribution_at(i)); i++) {
      CuMatrix x = new_matrix(1, 3000, type);
      Parameters parameters = wild_parameters(&x, type);
      fill_by_element(d, &x, parameters.near);
      int64_t first_refused = compare_with_numbers(d, &x, &parameters);
      assert_true(first_refused >= 0);
      char words[32];
      snprintf(words, sizeof words, "at index %d,", (int)first_refused);
      const CuMatrix *m = parameters.on_host;
      assert_refused(cu_rand_check(d, type,
                                   (CuArgument[]){{.matrix = m},
                                                  {.matrix = m + 1},
                                                  {.matrix = m + 2},
                                                  {.matrix = m + 3}}),
                     words);
      release_scratch();
    }
  }
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(wild_neighbours_give_plain_cs_bits),
      cmocka_unit_test(an_element_is_nan_where_the_plain_call_fails_and_else_its_value)};
  return RUN_ON_BACKENDS(cases);
}
