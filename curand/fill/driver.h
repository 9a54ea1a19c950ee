/* A fill, as the CPU and CUDA drivers take it.

   Both drivers cut a fill into tiles of consecutive positions. A tile is drawn straight into the
   matrix if it is one run of memory there, and otherwise into a buffer that is then copied out.
   A first attempt covers the whole tile; the few elements that it does not accept are compacted
   and tried again.

   That is a plain fill. A strided one has axes instead, along which positions may skip and memory
   may run in any order. blocks.h and kernels/cuda_items.cuh say how each driver cuts that up. */
#ifndef CUMATRIX_CURAND_FILL_DRIVER_H
#define CUMATRIX_CURAND_FILL_DRIVER_H

#include "cumatrix/operand.h"
#include "curand/fill/axes.h"
#include "curand/generator.h"
#include <math.h>

/* What a value is kept between before it is rounded to half precision. A zero is -0 as the least
   and +0 as the most, so that a GPU's minimum and maximum agree with kept_within. */
typedef struct HalfBounds {
  float least, most;
} HalfBounds;

#define NO_BOUNDS ((HalfBounds){-INFINITY, INFINITY})

SHARED_FN float kept_within(HalfBounds bounds, float x) {
  float not_below = x < bounds.least ? bounds.least : x;
  return not_below > bounds.most ? bounds.most : not_below;
}

/* Every operand has the output's shape. In a strided fill, only their data and types count. */
typedef struct Fill {
  Operand out, operand[CUMATRIX_MAX_PARAMETERS];
  double number[CUMATRIX_MAX_PARAMETERS]; /* stands for an operand whose data is NULL */
  const Axes *axes;                       /* merged; NULL in a plain fill */
  int operands;
  int64_t count;
  Origin origin;     /* only a strided fill may have a gpu_state, */
  uint64_t whole;    /* which its driver advances by this */
  CuType tile_type;  /* of the values, before any conversion to out.type */
  bool in_place;     /* an operand is `out`, so a value that is retried must not overwrite it */
  HalfBounds bounds; /* if the output is half */
  const void *setup; /* the sampler's, for one lane */
  const void *table;
} Fill;

/* For a driver on the host, which can read a number where it lies. */
static inline Operand operand_or_number(const Fill *fill, int i) {
  Operand operand = fill->operand[i];
  operand.data = operand.data ? operand.data : (void *)&fill->number[i];
  return operand;
}

/* One sampler, as compiled for one back end and precision. */
typedef struct SamplerKernel {
  CuStatus (*run)(const Fill *fill);
  bool only_strided;
} SamplerKernel;

#endif
