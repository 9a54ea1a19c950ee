#include "tests/support/fills.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

static int multiple_at(uint64_t position, uint64_t salt) {
  return (int)((position * (0x9e3779b97f4a7c15 + (salt << 58)) >> 40) % 31) - 1;
}

/* What becomes of a parameter of 0. Some digests hold NaN there, so they make it invalid. */
typedef enum Zeros { KEEP_ZEROS, NO_ZEROS, NO_PAIR_OF_ZEROS } Zeros;

/* Multiples of `unit` from -1 to 29 times it, so a few are invalid parameters. */
static CuMatrix pattern(const CuRand *rng, const CuMatrix *x, double unit, uint64_t salt,
                        Zeros zeros) {
  double *values = scratch(x->rows * x->cols, sizeof *values);
  for (int64_t i = 0; i < x->rows * x->cols; i++) {
    uint64_t position = rng->position + (uint64_t)i;
    int multiple = multiple_at(position, salt);
    bool spoilt =
        zeros == NO_ZEROS || (zeros == NO_PAIR_OF_ZEROS && salt && !multiple_at(position, 0));
    values[i] = unit * (multiple == 0 && spoilt ? -1 : multiple);
  }
  return matrix_of(x->rows, x->cols, x->type == CUMATRIX_FLOAT ? x->type : CUMATRIX_DOUBLE, values);
}

#define DEFINE_FILL(name, ...)                                                                     \
  static CuStatus name(CuRand *rng, const CuMatrix *x, double a, double b) {                       \
    (void)a;                                                                                       \
    (void)b;                                                                                       \
    return __VA_ARGS__;                                                                            \
  }

#define DEFINE_FILL_EACH(name, zeros, ...)                                                         \
  static CuStatus name(CuRand *rng, const CuMatrix *x, double a, double b) {                       \
    CuMatrix first = pattern(rng, x, a, 0, zeros), second = pattern(rng, x, b, 1, zeros);          \
    (void)second;                                                                                  \
    return __VA_ARGS__;                                                                            \
  }

static CuStatus choice(CuRand *rng, const CuMatrix *x, double count, double period) {
  double *weights = scratch((int64_t)count, sizeof *weights);
  for (int i = 0; i < count; i++)
    weights[i] = i % (int)period;
  CuVector vector = vector_of((int64_t)count, CUMATRIX_DOUBLE, weights);
  return cu_rand_choice(rng, x, &vector);
}

DEFINE_FILL(bits, cu_rand_bits(rng, x))
DEFINE_FILL(exponential, cu_rand_exponential(rng, x, a))
DEFINE_FILL(chi_square, cu_rand_chi_square(rng, x, a))
DEFINE_FILL(student_t, cu_rand_student_t(rng, x, a))
DEFINE_FILL(truncated, cu_rand_truncated_gaussian(rng, x, 1, 2, a, b))
DEFINE_FILL(poisson, cu_rand_poisson(rng, x, a))
DEFINE_FILL(geometric, cu_rand_geometric(rng, x, a))
DEFINE_FILL(hypergeometric, cu_rand_hypergeometric(rng, x, (int64_t)a, (int64_t)b, 9000))
DEFINE_FILL(bernoulli, cu_rand_bernoulli(rng, x, a))
DEFINE_FILL(binomial, cu_rand_binomial(rng, x, (int64_t)a, b))
DEFINE_FILL(integers, cu_rand_integers(rng, x, (int64_t)a, (int64_t)b))
DEFINE_FILL_EACH(gaussian_each, KEEP_ZEROS, cu_rand_gaussian_each(rng, x, &first, &second))
DEFINE_FILL_EACH(gamma_each, NO_ZEROS, cu_rand_gamma_each(rng, x, &first, &second))
DEFINE_FILL_EACH(beta_each, NO_ZEROS, cu_rand_beta_each(rng, x, &first, &second))
DEFINE_FILL_EACH(uniform_each, NO_PAIR_OF_ZEROS, cu_rand_uniform_each(rng, x, &first, &second))
DEFINE_FILL_EACH(lognormal_each, KEEP_ZEROS, cu_rand_lognormal_each(rng, x, &first, &second))
DEFINE_FILL_EACH(exponential_each, NO_ZEROS, cu_rand_exponential_each(rng, x, &first))
DEFINE_FILL_EACH(log_gamma_each, NO_ZEROS, cu_rand_log_gamma_each(rng, x, &first, &second))
DEFINE_FILL_EACH(chi_square_each, NO_ZEROS, cu_rand_chi_square_each(rng, x, &first))
DEFINE_FILL_EACH(student_t_each, KEEP_ZEROS, cu_rand_student_t_each(rng, x, &first))
DEFINE_FILL_EACH(integers_each, KEEP_ZEROS, cu_rand_integers_each(rng, x, &first, &second))
DEFINE_FILL_EACH(poisson_each, KEEP_ZEROS, cu_rand_poisson_each(rng, x, &first))
DEFINE_FILL_EACH(binomial_each, KEEP_ZEROS, cu_rand_binomial_each(rng, x, &first, &second))
DEFINE_FILL_EACH(binarize, KEEP_ZEROS, cu_rand_binarize_probs(rng, x, &first))
DEFINE_FILL_EACH(noise, KEEP_ZEROS, cu_copy(x, &first) || cu_rand_add_gauss_noise(rng, x, b))
DEFINE_FILL_EACH(dropout, KEEP_ZEROS, cu_copy(x, &first) || cu_rand_dropout(rng, x, b))

enum { MOST_FILLS = 160 };

TestFill test_fills[MOST_FILLS] = {
    {"bits", bits, 0, 0, .types = IN_INT32},
    {"uniform", cu_rand_uniform, 0, 1, .types = IN_REALS},
    {"uniform, shifted", cu_rand_uniform, -3.3, 7.1, .types = IN_REALS},
    {"uniform, narrow", cu_rand_uniform, 1000, 1000.5, .types = IN_REALS},
    {"gaussian", cu_rand_gaussian, 0.5, 3, .types = IN_REALS},
    {"lognormal", cu_rand_lognormal, 0.5, 2, .types = IN_REALS},
    {"lognormal, extreme", cu_rand_lognormal, -20, 300, .types = IN_REALS},
    {"exponential", exponential, 1.5, 0, .types = IN_REALS},
    {"gamma", cu_rand_gamma, 2, 2, .types = IN_REALS},
    {"gamma, huge", cu_rand_gamma, 1e7, 1, .types = IN_REALS},
    {"gamma, small", cu_rand_gamma, 0.3, 1.5, .types = IN_REALS},
    {"gamma, tiny", cu_rand_gamma, 1e-3, 1, .types = IN_REALS},
    {"log-gamma", cu_rand_log_gamma, 1e-3, 3, .types = IN_REALS},
    {"chi-square", chi_square, 5, 0, .types = IN_REALS},
    {"beta", cu_rand_beta, 2, 3.5, .types = IN_REALS},
    {"beta, small", cu_rand_beta, 0.01, 0.4, .types = IN_REALS},
    {"student t", student_t, 3.5, 0, .types = IN_REALS},
    {"student t, tiny", student_t, 0.01, 0, .types = IN_REALS},
    {"wald, skewed", cu_rand_wald, 30, 0.1, .types = IN_REALS},
    {"f, small", cu_rand_f, 0.01, 0.7, .types = IN_REALS},
    {"von mises, flat", cu_rand_von_mises, 1000, 0.3, .types = IN_REALS},
    {"von mises, narrow", cu_rand_von_mises, -3.1, 50, .types = IN_REALS},
    {"truncated, wide", truncated, -2, INFINITY, .types = IN_REALS},
    {"truncated, narrow", truncated, 0, 3, .types = IN_REALS},
    {"truncated, tail", truncated, -20, -4, .types = IN_REALS},
    {"poisson", poisson, 5.5, 0, .types = IN_ALL},
    {"poisson, largest table", poisson, 32768, 0, .types = IN_ALL},
    {"poisson, large", poisson, 1e6, 0, .types = IN_ALL},
    {"poisson, huge", poisson, 1e12, 0, .types = IN_REALS},
    {"bernoulli", bernoulli, 0.7, 0, .types = IN_ALL},
    {"binomial", binomial, 100, 0.3, .types = IN_ALL},
    {"binomial, large", binomial, 1e7, 0.6, .types = IN_ALL},
    {"binomial, nearly all", binomial, 1e10, 1 - 1e-9, .types = IN_DOUBLE},
    {"integers", integers, -5, 1000, .types = IN_ALL},
    {"integers, often rejected", integers, -1.5e9, 1.5e9, .types = IN_DOUBLE | IN_INT32},
    {"integers, wide", integers, -1e15, 5e15, .types = IN_DOUBLE},
    {"geometric, often undecided", geometric, 0.004, 0, .types = IN_ALL},
    {"geometric, long", geometric, 1e-9, 0, .types = IN_ALL},
    {"negative binomial, compound", cu_rand_negative_binomial, 0.7, 0.02, .types = IN_ALL},
    {"hypergeometric, large", hypergeometric, 7000, 3000, .types = IN_ALL},
    {"choice", choice, 1000, 7, .types = IN_ALL},
    {"gaussian each", gaussian_each, 1, 0.25, .types = IN_REALS},
    {"gamma each", gamma_each, 0.125, 0.5, .types = IN_REALS},
    {"beta each", beta_each, 0.125, 0.25, .types = IN_REALS},
    {"uniform each", uniform_each, 1, 1 + 0x1p-10, .types = IN_REALS},
    {"lognormal each", lognormal_each, -1, 3, .types = IN_REALS},
    {"exponential each", exponential_each, 0.375, 0, .types = IN_REALS},
    {"log-gamma each", log_gamma_each, 0.125, 0.5, .types = IN_REALS},
    {"chi-square each", chi_square_each, 0.25, 0, .types = IN_REALS},
    {"student t each", student_t_each, 0.125, 0, .types = IN_REALS},
    {"integers each", integers_each, -3, 101, .types = IN_ALL},
    {"poisson each", poisson_each, 1.5, 0, .types = IN_ALL},
    {"binomial each", binomial_each, 8, 0.03125, .types = IN_ALL},
    {"binarize", binarize, 0.0390625, 0, .types = IN_ALL},
    {"noise", noise, 1, 0.5, .types = IN_REALS},
    {"dropout", dropout, 1, 0.3, .types = IN_REALS},
};
int test_fill_count;

static bool is_listed(const char *name) {
  for (int i = 0; i < test_fill_count; i++) {
    const char *a = name, *b = test_fills[i].name;
    while (*a && (*a == *b || (*a == '_' && (*b == ' ' || *b == '-'))))
      a++, b++;
    if (*a == *b)
      return true;
  }
  return false;
}

__attribute__((constructor)) static void add_unlisted_distributions(void) {
  static char names[MOST_FILLS][48];
  while (test_fills[test_fill_count].name)
    test_fill_count++;
  const CuDistribution *d;
  for (int i = 0; (d = cu_distribution_at(i / 2)); i++) {
    char *name = names[test_fill_count];
    snprintf(name, sizeof *names, "%s%s", d->name, i % 2 ? " each" : "");
    if (!is_listed(name))
      test_fills[test_fill_count++] = (TestFill){
          name, .distribution = d, .types = d->discrete ? IN_ALL : IN_REALS, .by_element = i % 2};
  }
}

/* By element, a parameter is that of one of the examples, or twice that, or now and then NaN. */
static CuStatus fill_examples(const TestFill *fill, CuRand *rng, const CuMatrix *x) {
  const CuDistribution *d = fill->distribution;
  CuMatrix matrices[CUMATRIX_MAX_PARAMETERS];
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < d->parameter_count; i++) {
    arguments[i] = (CuArgument){d->examples[0].parameters[i],
                                .matrix = fill->by_element ? &matrices[i] : NULL};
    double *values = scratch(x->rows * x->cols, sizeof *values);
    for (int64_t k = 0; fill->by_element && k < x->rows * x->cols; k++) {
      int multiple = multiple_at(rng->position + (uint64_t)k, 0);
      values[k] = multiple < 0 ? NAN
                               : d->examples[multiple / 2 % d->example_count].parameters[i] *
                                     (1 + multiple % 2);
    }
    if (fill->by_element)
      matrices[i] = matrix_of(x->rows, x->cols, CUMATRIX_DOUBLE, values);
  }
  return cu_rand_fill(rng, x, d, arguments);
}

CuStatus call_test_fill(const TestFill *fill, CuRand *rng, const CuMatrix *x) {
  return fill->call ? fill->call(rng, x, fill->a, fill->b) : fill_examples(fill, rng, x);
}

void run_test_fill(const TestFill *fill, CuRand *rng, const CuMatrix *x) {
  assert_ok(call_test_fill(fill, rng, x));
}

uint64_t digest_of(const CuMatrix *m) {
  int64_t words = m->rows * m->cols * (int64_t)cu_type_size(m->type) / 4;
  uint32_t *word = scratch(words, sizeof *word);
  CuMatrix host = cu_matrix_wrap(word, m->rows, m->cols, m->cols, m->type, CUMATRIX_HOST);
  assert_ok(cu_copy(&host, m));
  uint64_t digest = 0;
  for (int64_t i = 0; i < words; i++) {
    digest = (digest + word[i] + 1) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 29;
  }
  return digest;
}
