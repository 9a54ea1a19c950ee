/* Single draws give the bits of fills, on the host and in kernels, whatever the user's options. */
#include "tests/draw/script.h"
#include "tests/support/harness.h"
#include "tests/support/wild.h"
#include <Random123/philox.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>

typedef int Follow(const Script *script);
Follow follow_unoptimised, follow_fast_math, follow_nvcc, follow_nvcc_fast_math;

static Follow *const on_host[] = {follow_unoptimised, follow_fast_math};
#if HAVE_CUDA
static Follow *const on_gpu[] = {follow_nvcc, follow_nvcc_fast_math};
#else
static Follow *const on_gpu[] = {follow_unoptimised, follow_fast_math}; /* never reached */
#endif

#define CUMATRIX_DRAW(Type, name, ...) #name,
static const char *const function_names[] = {
#include <cumatrix/draw/functions.h>
};
enum { FUNCTIONS = COUNT_OF(function_names) };

static const CuDistribution *distribution_of(int64_t function) {
  return cu_distribution_named(function_names[function - function % 2] + strlen("cu_draw_"));
}

static int function_named(const char *name, CuType type) {
  for (int function = 0; function < FUNCTIONS; function += 2)
    if (distribution_of(function) == cu_distribution_named(name))
      return function + (type == CUMATRIX_FLOAT);
  return -1;
}

static void every_distribution_has_its_functions(void **state) {
  (void)state;
  for (int i = 0; cu_distribution_at(i); i++)
    assert_true(function_named(cu_distribution_at(i)->name, CUMATRIX_DOUBLE) >= 0);
}

static Step example_step(int function, int64_t example) {
  const CuDistribution *d = distribution_of(function);
  Step step = {.function = function};
  memcpy(step.parameter, d->examples[example % d->example_count].parameters, sizeof step.parameter);
  return step;
}

static Script new_script(int64_t count, int64_t run, uint64_t position) {
  Script script = {.rng = test_generator(random_word(), (uint32_t)random_word()),
                   .steps = scratch(count, sizeof(Step)),
                   .count = count,
                   .run = run};
  cu_rand_skip(&script.rng, position);
  return script;
}

/* What a fill of one element on the host gives, or NaN if it is refused. */
static double filled(CuRand rng, const Step *step, bool by_element) {
  const CuDistribution *d = distribution_of(step->function);
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++)
    arguments[i] = (CuArgument){.number = step->parameter[i]};
  double first = step->parameter[0], wide;
  float narrow;
  CuMatrix one = cu_matrix_wrap(&first, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  arguments[0].matrix = by_element ? &one : NULL;
  CuMatrix x = step->function % 2 ? cu_matrix_wrap(&narrow, 1, 1, 1, CUMATRIX_FLOAT, CUMATRIX_HOST)
                                  : cu_matrix_wrap(&wide, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  if (cu_rand_fill(&rng, &x, d, arguments) != CUMATRIX_OK)
    return NAN;
  return step->function % 2 ? narrow : wide;
}

static double drawn(const Step *step) {
  float narrow;
  double wide;
  memcpy(&narrow, &step->result, sizeof narrow);
  memcpy(&wide, &step->result, sizeof wide);
  if (step->function % 2)
    return narrow;
  if (!distribution_of(step->function)->discrete)
    return wide;
  return (double)(int64_t)step->result;
}

/* Whether a distribution's draws follow its _each fill, as those with tables do. */
static bool follows_each(int function) {
  static enum { UNKNOWN, PLAIN, EACH } known[FUNCTIONS];
  if (known[function] == UNKNOWN) {
    known[function] = PLAIN;
    for (uint64_t seed = 0; seed < 50; seed++) {
      Step step = example_step(function, 0);
      Script script = {.rng = cu_rand_seed(seed), .steps = &step, .count = 1, .run = 1};
      follow_unoptimised(&script);
      if (distribution_of(function)->discrete && drawn(&step) != filled(script.rng, &step, false))
        known[function] = EACH;
    }
  }
  return known[function] == EACH;
}

static void only_distributions_with_tables_follow_their_each_fills(void **state) {
  (void)state;
  EACH_REAL_TYPE (type) {
    assert_true(follows_each(function_named("poisson", type)));
    assert_true(follows_each(function_named("binomial", type)));
    assert_false(follows_each(function_named("bernoulli", type)));
    assert_false(follows_each(function_named("integers", type)));
  }
}

/* Follows the script on the back end in test, as compiled with one set of options. */
static void follow(const Script *script, int options) {
  for (int64_t i = 0; i < script->count; i++)
    script->steps[i].result = 0;
  if (test_device() == CUMATRIX_HOST) {
    on_host[options](script);
    return;
  }
  const int64_t words = script->count * (int64_t)(sizeof(Step) / sizeof(int32_t));
  CuMatrix here = cu_matrix_wrap(script->steps, 1, words, words, CUMATRIX_INT32, CUMATRIX_HOST);
  CuMatrix room = new_matrix(1, words + 1, CUMATRIX_INT32);
  CuMatrix there = cu_matrix_range(&room, 0, 1, (uintptr_t)room.data % 8 != 0, words);
  Script copy = *script;
  copy.steps = there.data;
  assert_ok(cu_copy(&there, &here));
  assert_ok(cu_device_synchronize());
  assert_int_equal(on_gpu[options](&copy), 0);
  assert_ok(cu_copy(&here, &there));
}

static double as_drawn(const Step *step, double value) {
  if (step->function % 2 || !distribution_of(step->function)->discrete)
    return value;
  return isnan(value) ? -1 : fmin(value, 0x1p63);
}

static void assert_gives_fills(const Script *script) {
  double *expected = scratch(script->count, sizeof *expected);
  CuRand rng = script->rng;
  for (int64_t i = 0; i < script->count; i++, cu_rand_skip(&rng, 1)) {
    const Step *step = &script->steps[i];
    expected[i] = as_drawn(step, filled(rng, step, follows_each((int)step->function)));
  }
  for (int options = 0; options < COUNT_OF(on_host); options++) {
    follow(script, options);
    for (int64_t i = 0; i < script->count; i++) {
      const Step *step = &script->steps[i];
      const double x = drawn(step), *p = step->parameter;
      if (isnan(expected[i]) ? !isnan(x) : x != expected[i] || signbit(x) != signbit(expected[i]))
        fail_msg("with options %d, step %d, %s%s(%a, %a, %a, %a), gives %a, not %a", options,
                 (int)i, distribution_of(step->function)->name, step->function % 2 ? "f" : "", p[0],
                 p[1], p[2], p[3], x, expected[i]);
    }
  }
  release_scratch();
}

/* Groups hold 1, 2 or 4 positions, so one of these carries into a group's high word. */
static const uint64_t starts[] = {3, (UINT64_C(1) << 32) - 301, (UINT64_C(1) << 33) - 302,
                                  (UINT64_C(1) << 34) - 303, UINT64_MAX - 300};

static void each_example_gives_its_fill(void **state) {
  (void)state;
  enum { LENGTH = 700 };
  const int64_t runs[] = {LENGTH, 1, 7, 100, 33};
  for (int function = 0; function < FUNCTIONS; function++) {
    for (int example = 0; example < distribution_of(function)->example_count; example++) {
      for (int i = 0; i < COUNT_OF(starts); i++) {
        Script script = new_script(LENGTH, runs[(i + example) % COUNT_OF(runs)], starts[i]);
        for (int k = 0; k < LENGTH; k++)
          script.steps[k] = example_step(function, example);
        assert_gives_fills(&script);
      }
    }
  }
}

/* Bursts of random lengths come from a few functions, which share one CuDraw and one cache. */
static void mixed_draws_give_their_fills(void **state) {
  (void)state;
  enum { LENGTH = 1500, MOST_IN_POOL = 8 };
  for (int round = 0; round < 60; round++) {
    Step pool[MOST_IN_POOL];
    const int64_t in_pool = 2 + random_below(MOST_IN_POOL - 1), burst = 1 << random_below(7);
    for (int i = 0; i < in_pool; i++) {
      bool is_like_last = i > 0 && random_below(2);
      pool[i] =
          example_step(is_like_last ? (int)pool[i - 1].function : (int)random_below(FUNCTIONS), i);
      pool[i].parameter[0] += is_like_last * (double)random_below(3);
    }
    Script script = new_script(LENGTH, 1 + random_below(LENGTH), starts[round % COUNT_OF(starts)]);
    for (int64_t k = 0, which = 0; k < LENGTH; k++) {
      which = random_below(burst) ? which : random_below(in_pool);
      script.steps[k] = pool[which];
    }
    assert_gives_fills(&script);
  }
}

static double wild_parameter(CuConstraint constraint, bool is_float) {
  double x = random_below(100) ? wild_magnitude() * (random_below(12) ? 1 : -1) : NAN;
  x = random_below(50) ? x : copysign(0, x);
  if (constraint == CUMATRIX_INTEGER || constraint == CUMATRIX_COUNT)
    return trunc(fmax(fmin(x, 0x1p62), -0x1p62)) + 0; /* C may take it as an int64_t */
  return is_float ? (float)x : x;
}

static void wild_parameters_give_their_fills_or_nan(void **state) {
  (void)state;
  const int64_t length = test_device() == CUMATRIX_HOST ? 3000 : 12000;
  for (int function = 0; function < FUNCTIONS; function++) {
    const CuDistribution *d = distribution_of(function);
    Script script = new_script(length, 61, random_word());
    for (int k = 0; k < length; k++) {
      script.steps[k] = example_step(function, k);
      for (int i = 0; i < d->parameter_count; i++)
        if (random_below(4))
          script.steps[k].parameter[i] = wild_parameter(d->parameters[i].constraint, k % 2);
    }
    assert_gives_fills(&script);
  }
}

static void assert_gives_int32s(Script *script, int function, const CuMatrix *expected) {
  const double *values = values_of(expected);
  for (int64_t i = 0; i < script->count; i++)
    script->steps[i].function = function;
  for (int options = 0; options < COUNT_OF(on_host); options++) {
    follow(script, options);
    for (int64_t i = 0; i < script->count; i++)
      assert_int_equal((int32_t)script->steps[i].result, (int32_t)values[i]);
  }
}

static void bits_and_choices_give_their_fills(void **state) {
  (void)state;
  /* With 2^20 columns, one word in 4096 ties. */
  enum { LENGTH = 30000, WEIGHTS = 600000 };
  Script script = new_script(LENGTH, 99, (UINT64_C(1) << 34) - 1001);
  CuMatrix x = new_matrix(1, LENGTH, CUMATRIX_INT32);
  CuRand rng = script.rng;
  assert_ok(cu_rand_bits(&rng, &x));
  assert_gives_int32s(&script, DRAW_BITS, &x);

  CuVector weights = new_vector(WEIGHTS, CUMATRIX_FLOAT);
  assert_ok(cu_rand_exponential(&rng, &weights, 1));
  assert_ok(cu_alias_table_init(&script.table, &weights, test_device()));
  rng = script.rng;
  assert_ok(cu_rand_choice_from(&rng, &x, &script.table));
  assert_gives_int32s(&script, DRAW_CHOICE, &x);

  assert_ok(cu_set(&x, -1));
  CuAliasTable table = script.table;
  script.table.device = test_device() == CUMATRIX_HOST ? 0 : CUMATRIX_HOST;
  assert_gives_int32s(&script, DRAW_CHOICE, &x);
  cu_alias_table_free(&table);
  script.table = table;
  assert_gives_int32s(&script, DRAW_CHOICE, &x);
}

/* As docs/stream.md defines it. */
static void a_split_starts_where_philox_says(void **state) {
  (void)state;
  enum { RUN = 9, RUNS = 40 };
  Script script = new_script(RUN * RUNS, RUN, (UINT64_C(1) << 32) - RUNS / 2);
  script.splits = true;
  CuMatrix x = new_matrix(RUNS, RUN, CUMATRIX_INT32);
  for (int run = 0; run < RUNS; run++) {
    const uint64_t position = script.rng.position + (uint64_t)run, seed = script.rng.seed;
    const philox4x32_ctr_t block =
        philox4x32(((philox4x32_ctr_t){{(uint32_t)position, (uint32_t)(position >> 32),
                                        script.rng.stream, script.rng.xoshiro << 31 | 255 << 17}}),
                   ((philox4x32_key_t){{(uint32_t)seed, (uint32_t)(seed >> 32)}}));
    CuRand rng = cu_rand_stream(block.v[0] | (uint64_t)block.v[1] << 32, block.v[2]);
    cu_rand_skip(&rng, (uint64_t)block.v[3] << 32);
    CuMatrix row = cu_matrix_range(&x, run, 1, 0, RUN);
    assert_ok(cu_rand_bits(&rng, &row));
  }
  assert_gives_int32s(&script, DRAW_BITS, &x);
}

static void assert_gives_nothing(Script *script) {
  for (int64_t i = 0; i < script->count; i++)
    script->steps[i] = example_step((int)i % FUNCTIONS, 0);
  follow(script, 0);
  for (int64_t i = 0; i < script->count; i++)
    assert_near(drawn(&script->steps[i]), as_drawn(&script->steps[i], NAN), 0);
}

static void a_generator_of_another_kind_gives_nothing(void **state) {
  (void)state;
  Script script = new_script(500, 70, 0);
  script.rng.engine = (void *)script.steps; /* never followed */
  for (script.splits = 0; script.splits < 2; script.splits++)
    assert_gives_nothing(&script);
}

static void a_state_on_the_gpu_serves_only_kernels(void **state) {
  (void)state;
  Script script = new_script(500, 70, UINT64_MAX - 100);
  const CuRand plain = script.rng;
  CuRandGpuState kept = {plain.seed, plain.position, plain.stream, plain.xoshiro, 0};
  const int64_t words = sizeof kept / sizeof(double);
  CuMatrix here = cu_matrix_wrap(&kept, 1, words, words, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuMatrix there = new_matrix(1, words, CUMATRIX_DOUBLE);
  assert_ok(cu_copy(&there, &here));
  script.rng = (CuRand){.gpu_state = there.data};
  if (test_device() == CUMATRIX_HOST) {
    assert_gives_nothing(&script);
    return;
  }
  CuMatrix x = new_matrix(1, script.count, CUMATRIX_INT32);
  CuRand rng = plain;
  assert_ok(cu_rand_bits(&rng, &x));
  assert_gives_int32s(&script, DRAW_BITS, &x);
}

/* Flush-to-zero is set as a program linked with -ffast-math would set it. */
static void *follow_in_another_mode(void *script) {
  fesetround(FE_UPWARD);
#ifdef __x86_64__
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
  follow_fast_math(script);
  return fegetround() == FE_UPWARD ? script : NULL;
}

static void the_callers_floating_point_mode_changes_nothing(void **state) {
  (void)state;
  if (test_device() != CUMATRIX_HOST)
    skip();
  enum { REPEATS = 100 };
  const int64_t count = 2 * REPEATS * FUNCTIONS;
  Script script = new_script(count, count, 1);
  for (int k = 0; k < count; k++) {
    script.steps[k] = example_step(k / (2 * REPEATS), 0);
    const CuDistribution *d = distribution_of(script.steps[k].function);
    if (!d->discrete && k / REPEATS % 2) /* to make the last parameter subnormal */
      script.steps[k].parameter[d->parameter_count - 1] *= k / (2 * REPEATS) % 2 ? 1e-40 : 1e-310;
  }
  Step *expected = scratch(count, sizeof(Step));
  follow(&script, 0);
  memcpy(expected, script.steps, (size_t)count * sizeof(Step));
  pthread_t thread;
  void *kept_its_mode;
  assert_int_equal(pthread_create(&thread, NULL, follow_in_another_mode, &script), 0);
  assert_int_equal(pthread_join(thread, &kept_its_mode), 0);
  assert_non_null(kept_its_mode);
  assert_memory_equal(script.steps, expected, (size_t)count * sizeof(Step));
}

int main(void) {
  const struct CMUnitTest cases[] = {
      cmocka_unit_test(every_distribution_has_its_functions),
      cmocka_unit_test(only_distributions_with_tables_follow_their_each_fills),
      cmocka_unit_test(each_example_gives_its_fill),
      cmocka_unit_test(mixed_draws_give_their_fills),
      cmocka_unit_test(wild_parameters_give_their_fills_or_nan),
      cmocka_unit_test(bits_and_choices_give_their_fills),
      cmocka_unit_test(a_split_starts_where_philox_says),
      cmocka_unit_test(a_generator_of_another_kind_gives_nothing),
      cmocka_unit_test(a_state_on_the_gpu_serves_only_kernels),
      cmocka_unit_test(the_callers_floating_point_mode_changes_nothing)};
  return RUN_ON_ENGINES(cases);
}
