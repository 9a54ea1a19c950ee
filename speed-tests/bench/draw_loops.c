/* Loops of single draws on the host: ours or, with BY_GSL, the same from GSL's fastest methods. */
#include "speed-tests/bench/calls.h"
#include <cumatrix/draw.h>

enum { WEIGHTS = 1000 };

typedef struct DrawLoop {
  int64_t count;
  double sum;
} DrawLoop;

static double *rising_weights(void) {
  static double weights[WEIGHTS];
  for (int i = 0; i < WEIGHTS; i++)
    weights[i] = i + 1;
  return weights;
}

#ifdef BY_GSL
#define HAVE_INLINE
#include <gsl/gsl_randist.h>
#include <gsl/gsl_version.h>

const char *const version_of_gsl = GSL_VERSION;

static gsl_rng *source;
static gsl_ran_discrete_t *table;

__attribute__((constructor)) static void prepare(void) {
  source = gsl_rng_alloc(gsl_rng_default);
  table = gsl_ran_discrete_preproc(WEIGHTS, rising_weights());
}

#define EITHER(ours, gsls) gsls
#else
static CuDraw d;
static CuAliasTable table;

__attribute__((constructor)) static void prepare(void) {
  const CuRand rng = cu_rand_seed(1);
  const CuVector weights =
      cu_vector_wrap(rising_weights(), WEIGHTS, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  d = cu_draw_at(&rng, 0);
  check_peer("cumatrix", cu_alias_table_init(&table, &weights, CUMATRIX_HOST));
}

#define EITHER(ours, gsls) ours
#endif

/* `step` takes 0 to 1023 in turn. */
#define LOOP(name, ours, gsls)                                                                     \
  Work draw_##name;                                                                                \
  void draw_##name(void *context) {                                                                \
    DrawLoop *loop = context;                                                                      \
    double sum = 0;                                                                                \
    for (int64_t i = 0; i < loop->count; i++) {                                                    \
      __attribute__((unused)) const int step = (int)(i & 1023);                                    \
      sum += (double)(EITHER(ours, gsls));                                                         \
    }                                                                                              \
    loop->sum = sum;                                                                               \
  }

LOOP(uniform, cu_draw_uniform(&d, 0, 1), gsl_rng_uniform(source))
LOOP(gaussian, cu_draw_gaussian(&d, 0, 1), gsl_ran_gaussian_ziggurat(source, 1))
LOOP(changing_gaussian, cu_draw_gaussian(&d, step, 1), step + gsl_ran_gaussian_ziggurat(source, 1))
LOOP(changing_gamma, cu_draw_gamma(&d, 2 + step * 0x1p-7, 1),
     gsl_ran_gamma(source, 2 + step * 0x1p-7, 1))
LOOP(changing_binomial, cu_draw_binomial(&d, 100 + step, 0.3),
     gsl_ran_binomial(source, 0.3, 100U + (unsigned)step))
LOOP(choice, cu_draw_choice_from(&d, &table), gsl_ran_discrete(source, table))
LOOP(queue, step % 2 ? cu_draw_gamma(&d, 2, 0.4) : cu_draw_exponential(&d, 1),
     step % 2 ? gsl_ran_gamma(source, 2, 0.4) : gsl_ran_exponential(source, 1))
