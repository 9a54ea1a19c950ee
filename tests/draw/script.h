/* A list of draws, which C, a kernel from nvcc and one from NVRTC all follow in the same way. */
#ifndef CUMATRIX_TESTS_DRAW_SCRIPT_H
#define CUMATRIX_TESTS_DRAW_SCRIPT_H

#include <cumatrix/draw.h>

/* Functions from 0 are those of <cumatrix/draw/functions.h>: two for each distribution. */
enum { DRAW_BITS = -1, DRAW_CHOICE = -2 };

typedef struct Step {
  CuInt64 function;
  double parameter[4];
  CuUint64 result; /* the bytes that the function returned, and then zeros */
} Step;

/* Each `run` of steps shares a CuDraw, and on a GPU a thread. */
typedef struct Script {
  CuRand rng;
  CuAliasTable table;
  Step *steps;
  CuInt64 count, run;
  int splits; /* each run starts from cu_draw_split at the run's number */
} Script;

#define FIFTH(a, b, c, d, e, f, ...) f
#define ARGUMENTS(...) FIFTH(__VA_ARGS__, WITH_4, WITH_3, WITH_2, WITH_1, none)
#define WITH_1 d, p[0]
#define WITH_2 WITH_1, p[1]
#define WITH_3 WITH_2, p[2]
#define WITH_4 WITH_3, p[3]
#define KEEP(Type, call)                                                                           \
  {                                                                                                \
    const Type result = call;                                                                      \
    memcpy(&step->result, &result, sizeof result);                                                 \
  }
#define APPLY(function, ...) function(__VA_ARGS__)

/* Inlined, they would make one kernel that takes minutes to compile. */
#ifdef __CUDACC__
#define SCRIPT_FN static __device__ __noinline__
#else
#include <string.h>
#define SCRIPT_FN __attribute__((unused)) static
#endif

#define CUMATRIX_DRAW(Type, name, parameters, arguments)                                           \
  SCRIPT_FN void call_##name(CuDraw *d, const double *p, Step *step)                               \
      KEEP(Type, APPLY(name, ARGUMENTS arguments))
#include <cumatrix/draw/functions.h>
#undef CUMATRIX_DRAW

SCRIPT_FN void follow_run(const Script *script, CuInt64 run) {
  const CuInt64 first = run * script->run;
  CuDraw d = script->splits ? cu_draw_split(&script->rng, run) : cu_draw_at(&script->rng, first);
  for (CuInt64 i = first; i < first + script->run && i < script->count; i++) {
    Step *step = &script->steps[i];
    int number = 0;
    if (step->function == DRAW_BITS)
      KEEP(CuUint32, cu_draw_bits(&d))
    if (step->function == DRAW_CHOICE)
      KEEP(CuInt64, cu_draw_choice_from(&d, &script->table))
#define CUMATRIX_DRAW(Type, name, ...)                                                             \
  if (step->function == number++)                                                                  \
    call_##name(&d, step->parameter, step);
#include <cumatrix/draw/functions.h>
#undef CUMATRIX_DRAW
  }
}

#endif
