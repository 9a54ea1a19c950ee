/* Runs lane code on inputs that a test chooses, on any back end. */
#ifndef CUMATRIX_TESTS_LANES_PROBE_H
#define CUMATRIX_TESTS_LANES_PROBE_H

#include "base/backend.h"
#include "distribution_list.h"
#include <cumatrix/rand.h>

typedef enum LaneFunction {
  LOGARITHM,
  LOG_ONE_PLUS,
  MODERATE_EXP,
  SCALED_EXP,
  EXP_MINUS_ONE,
  SINE_PI,
  COSINE_PI,
  MODERATE_ROOT,
  MODERATE_RECIPROCAL,
  MODERATE_QUOTIENT /* x / (x + 2), as the logarithm uses it */
} LaneFunction;

enum { PROBE_FIELDS = 7, PROBE_WORDS = 8, PROBE_VALUES = 4, PROBE_ALIGNMENT = 16 };

#define BOTH_FORMS(name) PROBE_##name, PROBE_##name##_each,
#define OTHER_CHOOSERS(X) X(alias) X(dirichlet) X(dropout) X(noise)
#define ONE_FORM(name) PROBE_##name,
typedef enum ProbeChooser { EACH_DISTRIBUTION(BOTH_FORMS) OTHER_CHOOSERS(ONE_FORM) } ProbeChooser;

/* One attempt of the sampler that a chooser picks. Words are cut to the lanes' width. */
typedef struct Trial {
  ProbeChooser chooser;
  double parameter[PROBE_FIELDS], operand[CUMATRIX_MAX_PARAMETERS];
  const void *table;
  bool full_test;
  uint64_t word[PROBE_WORDS];
} Trial;

typedef struct ProbeKernels {
  /* In place, on a multiple of PROBE_ALIGNMENT elements of the unit's precision. */
  void (*evaluate)(LaneFunction function, void *x, int64_t count);
  /* Writes PROBE_VALUES values, then as many 1s and 0s for whether each was accepted. None is,
     past the sampler's slots or if it does not run in this precision. */
  void (*attempt)(const Trial *trial, double *results);
} ProbeKernels;

DECLARE_UNIT_TABLES(ProbeKernels, probe_kernels)

/* For the back end of the case in progress. */
const ProbeKernels *probe_for(CuType type);

#endif
