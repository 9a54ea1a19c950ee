/* A fill, on its way from a public function to a driver. */
#ifndef CUMATRIX_CURAND_FILL_FILL_H
#define CUMATRIX_CURAND_FILL_FILL_H

#include "curand/fill/alias_table.h"
#include "curand/fill/driver.h"
#include <cumatrix/rand.h>

enum { MAX_SETUP_BYTES = 128 };

/* A chooser's inputs, and then its results. */
typedef struct Choice {
  CuType output_type;
  bool has_double_operand, has_only_float_operands;

  const SamplerKernel *const (*kernels)[2]; /* by back end and precision; NULL if none is chosen */
  CuType tile_type;
  double setup[MAX_SETUP_BYTES / sizeof(double)];
  bool wants_table; /* of `counts`, in place of a sampler */
  CountDistribution counts;
} Choice;

/* A chooser is compiled for each precision, and answers only with samplers that run in its own. */
typedef void Chooser(const double *parameter, Choice *choice);
#define DECLARE_CHOOSERS(name) INTERNAL Chooser name##_chooser_32, name##_chooser_64;
#define CHOOSERS(name)                                                                             \
  { name##_chooser_32, name##_chooser_64 }

/* What a public function asks for, once it has checked its arguments. */
typedef struct Request {
  Chooser *chooser[2];
  const double *parameter; /* for the chooser */
  const CuArgument *operand;
  int operand_count;
  const void *table;        /* on x's device */
  const HalfBounds *bounds; /* or NULL */
} Request;

/* Where the elements of a fill of arrays lie, in memory and in their whole. */
typedef struct Placement {
  int64_t whole; /* its element count */
  bool is_empty;
  Axes axes;
} Placement;

/* Fills x, and advances the generator. With a placement, which this uses up, x and the operands are
   the first elements of arrays. */
INTERNAL CuStatus run_placed_fill(CuRand *rng, const CuMatrix *x, Placement *placement,
                                  const Request *request);

static inline CuStatus run_fill(CuRand *rng, const CuMatrix *x, const Request *request) {
  return run_placed_fill(rng, x, NULL, request);
}

/* For any fill that cuRAND's generators cannot serve. `real` refuses all but float and double. */
INTERNAL CuStatus check_fill(const CuRand *rng, const CuMatrix *x, bool real);

/* A matrix of parameters must broadcast to x's shape, and may overlap x only by being x. */
INTERNAL CuStatus check_operand(const CuMatrix *x, const char *name, const CuMatrix *operand);

/* How many things the type can index, when a kernel counts them in int32. */
static inline int64_t most_indexed(CuType type) {
  return smaller((int64_t)traits_of(type).largest_exact_integer, INT32_MAX);
}

#endif
