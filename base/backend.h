/* Run-time dispatch. A kernel's source is compiled once for each back end and precision. Each of
   those translation units exports one table of functions. */
#ifndef CUMATRIX_BASE_BACKEND_H
#define CUMATRIX_BASE_BACKEND_H

#include "base/linkage.h"
#include <cumatrix/status.h>

typedef enum Backend {
  BACKEND_SCALAR,
  BACKEND_AVX2,
  BACKEND_AVX512,
  BACKEND_NEON,
  BACKEND_CUDA,
  BACKEND_COUNT
} Backend;

/* Gives the back end that serves `device`. A GPU becomes current until the public call ends. */
INTERNAL CuStatus backend_enter(int device, Backend *backend);

/* In a translation unit, names its table: UNIT_TABLE(map_kernels) may be map_kernels_avx2_32. */
#define UNIT_TABLE(name) UNIT_TABLE_OF(name, LANE_BACKEND, LANE_BITS)
#define UNIT_TABLE_OF(name, backend, bits) UNIT_TABLE_PASTED(name, backend, bits)
#define UNIT_TABLE_PASTED(name, backend, bits) name##_##backend##_##bits

#if defined(__x86_64__) && !defined(NO_SIMD)
#define EACH_SIMD_BACKEND(X, ...)                                                                  \
  X(BACKEND_AVX2, avx2, __VA_ARGS__) X(BACKEND_AVX512, avx512, __VA_ARGS__)
#elif defined(__aarch64__) && !defined(NO_SIMD)
#define EACH_SIMD_BACKEND(X, ...) X(BACKEND_NEON, neon, __VA_ARGS__)
#else
#define EACH_SIMD_BACKEND(X, ...)
#endif

#if HAVE_CUDA
#define EACH_GPU_BACKEND(X, ...) X(BACKEND_CUDA, cuda, __VA_ARGS__)
#else
#define EACH_GPU_BACKEND(X, ...)
#endif

#define EACH_BACKEND(X, ...)                                                                       \
  X(BACKEND_SCALAR, scalar, __VA_ARGS__)                                                           \
  EACH_SIMD_BACKEND(X, __VA_ARGS__) EACH_GPU_BACKEND(X, __VA_ARGS__)

/* Declares every unit's table. */
#define DECLARE_UNIT_TABLES(Type, name) EACH_BACKEND(DECLARE_UNIT_PAIR, Type, name)
#define DECLARE_UNIT_PAIR(index, backend, Type, name)                                              \
  INTERNAL const Type name##_##backend##_32;                                                       \
  INTERNAL const Type name##_##backend##_64;

/* Initialises an array of pointers to them, indexed by [backend][is_double]. */
#define UNIT_TABLES(name)                                                                          \
  { EACH_BACKEND(UNIT_PAIR, name) }
#define UNIT_PAIR(index, backend, name) [index] = {&name##_##backend##_32, &name##_##backend##_64},

/* An entry of an array indexed by [backend], for kernels that are compiled for double only. */
#define WIDE_UNIT(index, backend, name) [index] = &name##_##backend##_64,

#endif
