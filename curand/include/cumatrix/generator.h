/* The generator and tables of weights, as host code and kernels see it. */
#ifndef CUMATRIX_GENERATOR_H
#define CUMATRIX_GENERATOR_H

#ifdef __CUDACC_RTC__ /* NVRTC has no standard headers */
typedef unsigned CuUint32;
typedef unsigned long CuUint64;
typedef long CuInt64;
#else
#include <stdint.h>
typedef uint32_t CuUint32;
typedef uint64_t CuUint64;
typedef int64_t CuInt64;
#endif

/* Where a generator stands, when it keeps that in a GPU's memory. */
typedef struct CuRandGpuState {
  CuUint64 seed, position;
  CuUint32 stream, xoshiro;
  CuUint32 readers; /* the library's own: the blocks of a fill that have read the state so far */
} CuRandGpuState;

/* A small value: copy it to save it, or pass it to a kernel. Each thread needs its own. */
typedef struct CuRand { /* NOLINT(*.Padding): the layout is part of the ABI */
  CuUint64 seed;
  CuUint64 position; /* the elements drawn or skipped so far */
  CuUint32 stream;
  struct CuRandEngine *engine; /* NULL unless opened on one of cuRAND's generators */
  CuRandGpuState *gpu_state;   /* NULL, or what stands for seed, position, stream and xoshiro */
  int gpu;                     /* the device that holds gpu_state */
  CuUint32 xoshiro;            /* 1 on the xoshiro engine, and 0 on Philox */
} CuRand;

/* Weights that cu_alias_table_init has prepared. Read the fields freely, or pass it to a kernel. */
typedef struct CuAliasTable {
  void *data;
  CuInt64 count, columns; /* of the weights, and that rounded up to a power of two */
  int device;
} CuAliasTable;

#endif
