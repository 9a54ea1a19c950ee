/* The host's single draws: one lane, with the instruction set's FMA. */
#undef LANE_HEADER
#define LANE_HEADER "base/lanes/scalar.h"
#define SINGLE_DRAWS
#include "curand/draw/cache.h"
#include "curand/draw/saved_attempt.h"
#include "curand/fill/kernels/words.h"

/* So many draws in one run's groups cost about as much as the run. */
enum { USES_WORTH_A_RUN = 4 };

INTERNAL ComputeAttempts UNIT_TABLE(compute_attempts);

static __attribute__((noinline)) void draw_own_words(const Source *source,
                                                     const SamplerShape *shape, Attempt *attempt,
                                                     uint64_t group, int number) {
  Engine engine;
  start_engine(&engine, source->seed, source->stream, source->xoshiro);
  draw_words(attempt, *shape, &engine, group, 0, number);
  set_radii(attempt, shape->gaussian_pairs);
}

/* The copy lets the compiler keep the shape out of memory on the usual path. */
LANE_FN void later_attempt(const Source *source, SamplerShape shape, Attempt *attempt,
                           uint64_t group, int number) {
  const SamplerShape copy = shape;
  draw_own_words(source, &copy, attempt, group, number);
}

LANE_FN bool is_same_sequence(const AttemptRun *run, const Source *source, SamplerShape shape) {
  return run->kind == attempt_kind(shape) && run->seed == source->seed &&
         run->stream == source->stream && run->xoshiro == source->xoshiro;
}

/* Moves the run to the group, and returns whether it was worth computing. A run that was well used
   justifies the next. */
static __attribute__((noinline)) bool move_run(AttemptRun *run, const Source *source,
                                               const SamplerShape *shape, uint64_t group) {
  const uint64_t first = group - group % RUN_GROUPS;
  const uint64_t distance = is_same_sequence(run, source, *shape) ? first - run->first_group : 1;
  run->computed = (distance == 0 || distance == RUN_GROUPS) && run->uses >= USES_WORTH_A_RUN;
  run->uses = distance == 0 ? run->uses : 0;
  run->kind = attempt_kind(*shape);
  run->seed = source->seed;
  run->stream = source->stream;
  run->xoshiro = source->xoshiro;
  run->first_group = first;
  if (run->computed)
    UNIT_TABLE(compute_attempts)(run, shape);
  return run->computed;
}

/* The run that has the group, or NULL. */
LANE_FN const AttemptRun *find_run(const Source *source, SamplerShape shape, uint64_t group) {
  if (!source->runs || !can_be_saved(shape))
    return NULL;
  AttemptRun *run = &source->runs[(2 * shape.tag + (LANE_BITS == 64)) % ATTEMPT_RUNS];
  bool found = run->computed && group - run->first_group < RUN_GROUPS &&
               is_same_sequence(run, source, shape);
  if (__builtin_expect(!found, 0)) {
    const SamplerShape copy = shape;
    found = move_run(run, source, &copy, group);
  }
  run->uses++;
  return found ? run : NULL;
}

LANE_FN int first_attempt(const Source *source, SamplerShape shape, Attempt *attempt,
                          uint64_t *group) {
  *group = source->position / (unsigned)shape.values;
  const AttemptRun *run = find_run(source, shape, *group);
  if (__builtin_expect(run != NULL, 1)) {
    Word rows[SAVED_ROWS];
    UNROLLED_FOR (i, saved_rows(shape))
      rows[i] = ROWS_OF(run)[i][*group % RUN_GROUPS];
    restore_attempt(attempt, shape, rows);
  } else {
    later_attempt(source, shape, attempt, *group, 0);
  }
  return (int)(source->position % (unsigned)shape.values);
}

LANE_FN bool is_a_float(double x) {
  return !islessgreater((float)x, x);
}

#define IN_FLOAT(name) UNIT_TABLE_OF(name, LANE_BACKEND, 32)
#define EXPORT_IN_FLOAT(Type, name) Type IN_FLOAT(name)

INTERNAL int32_t IN_FLOAT(draw_int32)(Source *source, const CuAliasTable *table);
INTERNAL void IN_FLOAT(split)(CuDraw *d);
#define ON_DRAWN_DISTRIBUTION(name, kind, PARAMETERS)                                              \
  INTERNAL bool IN_FLOAT(name##_from_floats)(Source *, const double *, uint64_t *);                \
  INTERNAL bool IN_FLOAT(name##_from_doubles)(Source *, const double *, bool, uint64_t *);

#include "curand/draw/one_draw.h"

#if LANE_BITS == 32
#include "curand/draw/split.h"

void IN_FLOAT(split)(CuDraw *d) {
  split_off(d);
}

#else

#define DEFINE_BOTH(name)                                                                          \
  static Outcome name##_double(Source *source, const double *parameter, uint64_t *bits) {          \
    return name##_draw(source, parameter, false, bits);                                            \
  }                                                                                                \
  static Outcome name##_float(Source *source, const double *parameter, uint64_t *bits) {           \
    return name##_draw(source, parameter, true, bits);                                             \
  }
EACH_DISTRIBUTION(DEFINE_BOTH)

#define LIST_BOTH(name) {name##_double, name##_float},
static DrawFunction *const functions[][2] = {EACH_DISTRIBUTION(LIST_BOTH)};

const DrawKernels UNIT_TABLE(draw_kernels) = {functions, IN_FLOAT(draw_int32), IN_FLOAT(split)};

#endif
