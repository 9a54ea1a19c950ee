/* Single draws on the host. cache.h explains the runs that make them quick. */
#define LANE_BITS 64
#define LANE_HEADER "base/lanes/scalar.h"
#include "base/call.h"
#include "curand/catalogue.h"
#include "curand/distributions/common/define.h"
#include "curand/draw/cache.h"
#include "curand/draw/signature.h"
#include "distribution_list.h"
#include <pthread.h>
#include <stdlib.h>

#define ENUMERATOR(name) name##_index,
enum { EACH_DISTRIBUTION(ENUMERATOR) DISTRIBUTION_COUNT };

enum {
  RUN_VALUES = 512,
  RUN_ALIGNMENT = 64,     /* at which a fill writes whole vectors */
  USES_WORTH_A_FILL = 16, /* among NEAR positions */
  NEAR = 256,
  VALUES_FOR_A_USE = 8, /* so that runs grow with the demand */
  WAYS = 4,             /* the runs that one function can have at a time */
  /* Parameters that keep changing then cost little. A prime, to avoid aliasing with a loop. */
  MISSES_FOR_A_REPLACEMENT = 7
};

typedef struct ValueRun {
  uint64_t parameter[CUMATRIX_MAX_PARAMETERS]; /* as bits */
  uint64_t seed, first;
  uint32_t stream, xoshiro;
  uint64_t count; /* of the values; 0 while it only counts uses */
  void *values;
  uint32_t uses, uses_at_first, uses_at_last_look;
} ValueRun;

typedef struct RunSet {
  ValueRun run[WAYS];
  unsigned misses, clock_hand;
} RunSet;

typedef struct Cache {
  RunSet set[DISTRIBUTION_COUNT][2];
  AttemptRun attempts[ATTEMPT_RUNS];
} Cache;

static const DrawKernels *const kernels[BACKEND_COUNT] = {
    WIDE_UNIT(BACKEND_SCALAR, scalar, draw_kernels) EACH_SIMD_BACKEND(WIDE_UNIT, draw_kernels)};

static _Thread_local Cache *thread_cache;
static pthread_key_t cache_key;
static bool has_cache_key;

static void free_cache(void *memory) {
  Cache *cache = memory;
  for (int i = 0; i < DISTRIBUTION_COUNT; i++)
    for (int way = 0; way < 2 * WAYS; way++)
      free(cache->set[i][way / WAYS].run[way % WAYS].values);
  free(cache);
  thread_cache = NULL;
}

static void create_cache_key(void) {
  has_cache_key = pthread_key_create(&cache_key, free_cache) == 0;
}

/* Without one, draws are slower but the same. */
static __attribute__((noinline)) Cache *create_cache(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_cache_key);
  Cache *cache = has_cache_key ? calloc(1, sizeof *cache) : NULL;
  if (cache && pthread_setspecific(cache_key, cache) != 0) {
    free(cache);
    return NULL;
  }
  return thread_cache = cache;
}

/* Every instruction set gives the same bits, so a bad CUMATRIX_ISA need not stop a draw. */
static const DrawKernels *host_kernels(void) {
  Backend backend;
  return kernels[backend_enter(CUMATRIX_HOST, &backend) == CUMATRIX_OK ? backend : BACKEND_SCALAR];
}

/* Moves d on, and returns false if it has no sequence that the host can draw from. */
static inline bool take_position(CuDraw *d, Cache *cache, Source *source) {
  if (d->cu_unusable)
    return false;
  *source = (Source){d->cu_seed, position_of(d), d->cu_stream, d->cu_xoshiro,
                     cache ? cache->attempts : NULL};
  d->cu_position = source->position + 1;
  d->cu_cursor = 0;
  return true;
}

static __attribute__((noinline)) void fill_run(ValueRun *run, const CuDistribution *distribution,
                                               bool for_float, Outcome form, int64_t count) {
  run->values = run->values ? run->values : malloc(RUN_VALUES * sizeof(double));
  if (!run->values)
    return;
  double number[CUMATRIX_MAX_PARAMETERS];
  memcpy(number, run->parameter, sizeof number);
  CuArgument arguments[CUMATRIX_MAX_PARAMETERS];
  for (int i = 0; i < CUMATRIX_MAX_PARAMETERS; i++)
    arguments[i] = (CuArgument){.number = number[i]};
  const CuMatrix first = cu_matrix_wrap(number, 1, 1, 1, CUMATRIX_DOUBLE, CUMATRIX_HOST);
  arguments[0].matrix = form == AS_EACH_FILL ? &first : NULL;
  const CuMatrix x = cu_matrix_wrap(run->values, 1, count, count,
                                    for_float ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE, CUMATRIX_HOST);
  CuRand rng = {
      .seed = run->seed, .position = run->first, .stream = run->stream, .xoshiro = run->xoshiro};
  if (fill_distribution(&rng, &x, distribution, arguments) == CUMATRIX_OK)
    run->count = (uint64_t)count;
}

/* After a draw that its run could not serve, fills the run if it has had enough uses nearby. */
static __attribute__((noinline)) void count_miss(ValueRun *run, uint64_t position, int index,
                                                 bool for_float, Outcome form) {
  const bool is_near = position - run->first < run->count + NEAR;
  const uint32_t uses = is_near ? ++run->uses - run->uses_at_first : 0;
  if (is_near && !run->count && uses < USES_WORTH_A_FILL)
    return;
  run->first = position;
  run->count = 0;
  run->uses_at_first = run->uses;
  if (uses < USES_WORTH_A_FILL)
    return;
  run->first = (position + 1) & -(uint64_t)RUN_ALIGNMENT;
  fill_run(run, cu_distribution_at(index), for_float, form,
           smaller(round_up((int64_t)uses * VALUES_FOR_A_USE, RUN_ALIGNMENT), RUN_VALUES));
}

/* The clock algorithm: a run stays if it has been used since the hand last passed it. */
static __attribute__((noinline)) void replace_a_run(RunSet *set, const Source *source,
                                                    const double *parameter) {
  ValueRun *run = &set->run[set->clock_hand++ % WAYS];
  set->misses = 0;
  if (run->uses == run->uses_at_last_look) {
    *run = (ValueRun){.seed = source->seed,
                      .stream = source->stream,
                      .xoshiro = source->xoshiro,
                      .first = source->position,
                      .values = run->values};
    memcpy(run->parameter, parameter, sizeof run->parameter);
  }
  run->uses_at_last_look = run->uses;
}

/* `run` is NULL, or the one that has these parameters. They come in registers, which spares the
   callers a frame. */
static __attribute__((noinline)) uint64_t draw_on_one_lane(CuDraw *d, Cache *cache, ValueRun *run,
                                                           int index, bool for_float, double first,
                                                           double second, double third,
                                                           double fourth) {
  const FloatMode callers = float_mode_enter();
  const double parameter[CUMATRIX_MAX_PARAMETERS] = {first, second, third, fourth};
  uint64_t bits = nan_bits(for_float);
  Source source;
  cache = cache ? cache : create_cache();
  if (take_position(d, cache, &source)) {
    const Outcome outcome = host_kernels()->draw[index][for_float](&source, parameter, &bits);
    RunSet *set = cache && outcome != NOT_DRAWN ? &cache->set[index][for_float] : NULL;
    if (set && run)
      count_miss(run, source.position, index, for_float, outcome);
    else if (set && ++set->misses == MISSES_FOR_A_REPLACEMENT)
      replace_a_run(set, &source, parameter);
  }
  float_mode_leave(callers);
  return bits;
}

/* A CuDraw whose cursor is not 0 matches no run. */
LANE_FN bool is_run_of(const ValueRun *run, const CuDraw *d, const double *parameter, int count) {
  UNROLLED_FOR (i, count)
    if (run->parameter[i] != bits_of(parameter[i]))
      return false;
  return run->seed == d->cu_seed && run->stream == d->cu_stream && run->xoshiro == d->cu_xoshiro &&
         !d->cu_cursor;
}

/* Serving from a run takes no floating-point arithmetic, so the caller's mode does not matter. */
LANE_FN uint64_t draw(CuDraw *d, int index, bool for_float, const double *parameter, int count) {
  Cache *cache = thread_cache;
  ValueRun *own = NULL;
  UNROLLED_FOR (way, WAYS) {
    if (!cache)
      break;
    ValueRun *run = &cache->set[index][for_float].run[way];
    if (!is_run_of(run, d, parameter, count))
      continue;
    const uint64_t at = d->cu_position - run->first;
    if (__builtin_expect(at < run->count, 1)) {
      d->cu_position++;
      run->uses++;
      return for_float ? ((const uint32_t *)run->values)[at] : ((const uint64_t *)run->values)[at];
    }
    own = run;
    break;
  }
  return draw_on_one_lane(d, cache, own, index, for_float, parameter[0], parameter[1], parameter[2],
                          parameter[3]);
}

#define DRAW_BITS(name, PARAMETERS, for_float)                                                     \
  draw(cu_d, name##_index, for_float,                                                              \
       (const double[CUMATRIX_MAX_PARAMETERS]){PARAMETERS(AS_NUMBER)}, name##_parameter_count)

#undef ON_DISTRIBUTION
#define ON_DISTRIBUTION(name, kind, PARAMETERS, ...)                                               \
  RESULT_##kind cu_draw_##name(CuDraw *cu_d PARAMETERS(DECLARE_PARAMETER)) {                       \
    return RETURN_##kind(DRAW_BITS(name, PARAMETERS, false));                                      \
  }                                                                                                \
  float cu_draw_##name##f(CuDraw *cu_d PARAMETERS(DECLARE_PARAMETER)) {                            \
    return float_from_bits(DRAW_BITS(name, PARAMETERS, true));                                     \
  }

#include "all_distributions.h"

CuDraw cu_draw_at(const CuRand *rng, uint64_t offset) {
  const bool usable = rng && !rng->engine && !rng->gpu_state;
  CuDraw d; /* cu_saved serves only kernels */
  d.cu_seed = usable ? rng->seed : 0;
  d.cu_position = usable ? rng->position + offset : 0;
  d.cu_stream = usable ? rng->stream : 0;
  d.cu_xoshiro = usable ? rng->xoshiro : 0;
  d.cu_cursor = usable ? 0 : 1;
  d.cu_unusable = !usable;
  return d;
}

CuDraw cu_draw_split(const CuRand *rng, uint64_t offset) {
  CuDraw d = cu_draw_at(rng, offset);
  host_kernels()->split(&d);
  return d;
}

static int32_t draw_int32(CuDraw *d, const CuAliasTable *table, bool is_valid) {
  Source source;
  is_valid &= take_position(d, thread_cache ? thread_cache : create_cache(), &source);
  return is_valid ? host_kernels()->draw_int32(&source, table) : -1;
}

uint32_t cu_draw_bits(CuDraw *d) {
  return (uint32_t)draw_int32(d, NULL, true);
}

int64_t cu_draw_choice_from(CuDraw *d, const CuAliasTable *table) {
  return draw_int32(d, table, table && table->data && table->device == CUMATRIX_HOST);
}
