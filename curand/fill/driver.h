/* A fill, as the CPU and CUDA drivers take it.

   Both drivers cut a fill into tiles of consecutive positions. A tile is drawn straight into the
   matrix if it is one run of memory there, and otherwise into a buffer that is then copied out.
   A first attempt covers the whole tile; the few elements that it does not accept are compacted
   and tried again. */
#ifndef CUMATRIX_CURAND_FILL_DRIVER_H
#define CUMATRIX_CURAND_FILL_DRIVER_H

#include "base/backend.h"
#include "cumatrix/operand.h"
#include <cumatrix/distribution.h>

/* Every operand has the output's shape. */
typedef struct Fill {
  Operand out, operand[CUMATRIX_MAX_PARAMETERS];
  double number[CUMATRIX_MAX_PARAMETERS]; /* stands for an operand whose data is NULL */
  int64_t count;
  uint64_t seed, position;
  uint32_t stream;
  CuType tile_type;  /* of the values, before any conversion to out.type */
  bool in_place;     /* an operand is `out`, so a value that is retried must not overwrite it */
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
} SamplerKernel;

#endif
