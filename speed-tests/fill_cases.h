/* The fills that the speed tests time: each distribution's examples in both forms, and the rest. */
#ifndef CUMATRIX_SPEED_TESTS_FILL_CASES_H
#define CUMATRIX_SPEED_TESTS_FILL_CASES_H

#include <cumatrix/cumatrix.h>

/* Below, `a` is the example's first parameter. */
typedef enum InputKind {
  NO_INPUT,
  MATRIX_INPUTS,     /* of x's shape, each set to its parameter */
  WEIGHTS_INPUT,     /* a column of `a` equal weights */
  ALPHAS_INPUT,      /* a row as wide as x, on the host, set to a */
  LOG_WEIGHTS_INPUT, /* `a` zeros for each row of x */
  X_IS_INPUT,        /* the moments hold if x starts as `a` */
  INDICES_INPUT      /* of x's shape, with 0, 1, 2... in each row */
} InputKind;

typedef struct FillJob FillJob;

/* bench/samplers.py mirrors these two structs. */
typedef struct FillCase {
  char name[48];
  CuStatus (*fill)(FillJob *job);
  InputKind input;
  int parameter_count;
  CuExample example;
  int64_t rows, cols; /* 0, unless the moments hold for only one shape of x */
  const CuDistribution *distribution;
} FillCase;

struct FillJob {
  FillCase what;
  CuMatrix x;
  CuRand rng;
  CuMatrix inputs[CUMATRIX_MAX_PARAMETERS];
};

/* False past the last. */
bool fill_case_at(int index, FillCase *found);

/* Makes the inputs, on x's device. */
void make_inputs(FillJob *job);
void free_inputs(FillJob *job);

#endif
