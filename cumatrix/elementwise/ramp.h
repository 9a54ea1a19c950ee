/* The kernels of cu_ramp. */
#ifndef CUMATRIX_ELEMENTWISE_RAMP_H
#define CUMATRIX_ELEMENTWISE_RAMP_H

#include "base/backend.h"
#include "cumatrix/operand.h"

/* An integer type's ramp is computed from whole_start and whole_step, modulo 2^64, and each of its
   values is known to fit. */
typedef struct Ramp {
  Operand out;
  double start, step;
  uint64_t whole_start, whole_step;
} Ramp;

SHARED_FN double real_in_ramp(const Ramp *ramp, double index) {
  return fma(index, ramp->step, ramp->start);
}

SHARED_FN int64_t integer_in_ramp(const Ramp *ramp, int64_t index) {
  return (int64_t)(ramp->whole_start + (uint64_t)index * ramp->whole_step);
}

/* The type must be a constant. The index comes in both forms, as converting it is slow. */
INLINE_FN void store_in_ramp(const Ramp *ramp, void *element, CuType type, int64_t index,
                             double real_index) {
  if (type == CUMATRIX_INT64)
    *(int64_t *)element = integer_in_ramp(ramp, index);
  else if (type == CUMATRIX_INT32)
    *(int32_t *)element = (int32_t)integer_in_ramp(ramp, index);
  else if (type == CUMATRIX_UINT8)
    *(uint8_t *)element = (uint8_t)integer_in_ramp(ramp, index);
  else
    store_element(element, 0, type, real_in_ramp(ramp, real_index));
}

typedef struct RampKernels {
  CuStatus (*fill)(const Ramp *ramp);
} RampKernels;

DECLARE_UNIT_TABLES(RampKernels, ramp_kernels)

#endif
