/* Single draws, in your own loops and kernels, with the very bits that a fill gives.
   It compiles as C11 and C++, and as C++17 under nvcc and NVRTC.

     CuDraw d = cu_draw_at(&rng, offset);
     double x = cu_draw_gamma(&d, shape, scale);
     float y = cu_draw_gaussianf(&d, mean, stddev);

   Each distribution has a cu_draw_NAME and a cu_draw_NAMEf, with the parameters of cu_rand_NAME.
   They return what a double or a float fill gives at d's position, and move d on by one. Where a
   plain fill may build a table, as Poisson and binomial do, they match cu_rand_NAME_each instead.
   For a discrete distribution, cu_draw_NAME returns int64_t. A bad parameter gives NaN, or -1. */
#ifndef CUMATRIX_DRAW_H
#define CUMATRIX_DRAW_H

#include <cumatrix/generator.h>
#ifndef __CUDACC_RTC__
#include <cumatrix/rand.h>
#endif

/* A place in a sequence. It is a plain value, which owns nothing. The fields are private. */
typedef struct CuDraw {
  CuUint64 cu_seed, cu_position;
  CuUint32 cu_stream, cu_xoshiro, cu_cursor, cu_unusable;
  CuUint32 cu_saved[2][16];
} CuDraw;

/* clang-format off */
#define CUMATRIX_DRAW_BASICS                                                                       \
  /* At the generator's position plus an offset. The generator stays where it is, so follow the    \
     draws with cu_rand_skip. If it is on a cuRAND generator, or keeps its state on a GPU and this \
     is the host, every draw gives NaN or -1. */                                                      \
  CUMATRIX_DRAW(CuDraw, cu_draw_at, (const CuRand *cu_rng, CuUint64 cu_offset),                    \
                (cu_rng, cu_offset))                                                               \
  /* For a thread that cannot know how many values it needs: takes the one position at that       \
     offset, and starts a sequence that belongs to that position alone. */                         \
  CUMATRIX_DRAW(CuDraw, cu_draw_split, (const CuRand *cu_rng, CuUint64 cu_offset),                 \
                (cu_rng, cu_offset))                                                               \
  /* As cu_rand_bits. */                                                                           \
  CUMATRIX_DRAW(CuUint32, cu_draw_bits, (CuDraw *cu_d), (cu_d))                                    \
  /* As cu_rand_choice_from. It gives -1 unless the table is on the side that draws. */            \
  CUMATRIX_DRAW(CuInt64, cu_draw_choice_from, (CuDraw *cu_d, const CuAliasTable *cu_table),        \
                (cu_d, cu_table))
/* clang-format on */

/* The host calls the library, so no compiler option of yours reaches its arithmetic. */
#ifndef __CUDACC_RTC__
#ifdef __CUDACC__
namespace cu_draw_host {
#endif
#define CUMATRIX_DRAW(Type, name, parameters, arguments) CUMATRIX_API Type name parameters;
CUMATRIX_DRAW_BASICS
#include <cumatrix/draw/functions.h>
#undef CUMATRIX_DRAW
#ifdef __CUDACC__
}
#endif
#endif

/* A kernel inlines the library's own samplers, with each rounding spelled out. */
#ifdef __CUDACC__
#ifdef __CUDACC_DEBUG__ /* with no optimiser to prune it, the inlined code would be huge */
#define CUMATRIX_DRAW_INLINE inline
#else
#define CUMATRIX_DRAW_INLINE __forceinline__
#endif
#include <cumatrix/draw/in_float.h>

#include <cumatrix/draw/in_double.h>

#ifdef __CUDA_ARCH__
#define CUMATRIX_DRAW_SIDE cu_draw_device::cu_in_double
#else
#define CUMATRIX_DRAW_SIDE cu_draw_host
#endif
#define CUMATRIX_DRAW(Type, name, parameters, arguments)                                           \
  __host__ __device__ __forceinline__ Type name parameters {                                       \
    return CUMATRIX_DRAW_SIDE::name arguments;                                                     \
  }
CUMATRIX_DRAW_BASICS
#include <cumatrix/draw/functions.h>
#undef CUMATRIX_DRAW
#undef CUMATRIX_DRAW_SIDE
#undef CUMATRIX_DRAW_INLINE
#endif

#undef CUMATRIX_DRAW_BASICS

#endif
