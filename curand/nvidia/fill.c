/* Fills from cuRAND's generators. cuRAND writes only flat, aligned arrays, so anything else passes
   through scratch memory, a chunk at a time. Its sequences do not depend on how calls cut them. */
#define LANE_BITS 64
#define LANE_HEADER "base/lanes/scalar.h"
#include "curand/fill/fill.h"
#include "base/integers.h"
#include "base/memory.h"
#include "curand/distributions/uniform.h"
#include "curand/nvidia/fill.h"
#include <cumatrix/copy.h>
#include <cumatrix/elementwise.h>
#include <math.h>

enum { HOST_CHUNK = 1 << 18, GPU_CHUNK = 1 << 22, ALIGNMENT = 16, LARGEST_RATE = 400000 };

#define LONGEST_SKIP (UINT64_C(1) << 32)

typedef struct NvidiaFill {
  OpenGenerator *opened;
  NvidiaDraw draw;
  int64_t chunk; /* the even number of values that `scratch` holds */
  void *scratch;
} NvidiaFill;

/* In the order of NvidiaDistribution; -1 for any other. */
static int nvidia_index(const CuDistribution *distribution) {
  static const char *const names[] = {"uniform", "gaussian", "lognormal", "poisson"};
  int index = COUNT_OF(names) - 1;
  while (index >= 0 && strcmp(distribution->name, names[index]) != 0)
    index--;
  return index;
}

bool nvidia_serves(const CuDistribution *distribution) {
  return nvidia_index(distribution) >= 0;
}

static CuStatus check_points(const CuRand *rng, const CuMatrix *x) {
  const NvidiaGenerator *sobol = &rng->engine->generator;
  uint64_t dimensions = (uint64_t)sobol->dimensions;
  REQUIRE(x->cols == sobol->dimensions,
          "x has %" PRId64 " columns, but each row takes a point of %" PRIu64 " dimensions",
          x->cols, dimensions);
  REQUIRE(rng->position % dimensions == 0,
          "a skip has left rng at element %" PRIu64 ", inside a point of %" PRIu64 " dimensions",
          rng->position, dimensions);
  bool short_period = sobol->kind == CUMATRIX_SOBOL32 || sobol->kind == CUMATRIX_SCRAMBLED_SOBOL32;
  uint64_t last;
  REQUIRE(!__builtin_add_overflow(sobol->offset, rng->position / dimensions, &last) &&
              !__builtin_add_overflow(last, x->rows - 1, &last) &&
              (!short_period || last <= UINT32_MAX),
          "this fill would pass the last of %s's 2^%d points", cu_rand_engine_name(sobol->kind),
          short_period ? 32 : 64);
  return CUMATRIX_OK;
}

static CuStatus check_position(const CuRand *rng) {
  const OpenGenerator *opened = rng->engine;
  const char *name = cu_rand_engine_name(opened->generator.kind);
  if (rng->position < opened->position)
    return FAIL(CUMATRIX_UNSUPPORTED, "a copy of rng has drawn past it, and %s cannot go back",
                name);
  if (rng->position - opened->position > LONGEST_SKIP)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "rng has skipped %" PRIu64 " elements; %s must draw them, and takes at most 2^32",
                rng->position - opened->position, name);
  return CUMATRIX_OK;
}

/* Takes cuRAND's (0, 1] to [lo, hi), rounding as distributions/uniform.h does. */
static CuStatus stretch_uniform(double lo, double hi, const CuMatrix *values) {
  bool in_float = !computes_in_double(values->type);
  double least = in_float ? round_up_to_float(lo) : lo, bound = rounded_to(values->type, hi);
  if (lo == hi)
    return cu_set(values, bound);
  double most = in_float ? nextafterf((float)bound, -INFINITY) : number_below(bound);
  double shrink = isfinite(rounded_to(values->type, bound - least)) ? 1 : 2;
  bool narrow = is_narrow(least, bound, in_float);
  if (bound - least != 1)
    TRY(cu_scale(values, bound / shrink - least / shrink));
  if (narrow)
    TRY(cu_add(values, (most - bound) / 2));
  if (least != 0)
    TRY(cu_add(values, least / shrink));
  if (shrink != 1)
    TRY(cu_scale(values, shrink));
  if (narrow)
    TRY(cu_apply_floor(values, least));
  return cu_apply_ceiling(values, most);
}

static CuMatrix packed(const NvidiaFill *fill, void *data, int64_t rows, int64_t cols) {
  return cu_matrix_wrap(data, rows, cols, cols, fill->draw.type, fill->opened->generator.device);
}

static CuStatus generate(const NvidiaFill *fill, void *out, int64_t count) {
  TRY(nvidia_generate(&fill->opened->generator, &fill->draw, out, count));
  fill->opened->position += (uint64_t)count;
  CuMatrix values = packed(fill, out, 1, count);
  return fill->draw.distribution == NVIDIA_UNIFORM
             ? stretch_uniform(fill->draw.mean, fill->draw.stddev, &values)
             : CUMATRIX_OK;
}

/* cuRAND lays a call's points out one dimension after another. */
static CuStatus fill_points(const NvidiaFill *fill, uint64_t position, const CuMatrix *x) {
  const NvidiaGenerator *sobol = &fill->opened->generator;
  if (fill->opened->position != position)
    TRY(nvidia_set_offset(sobol, sobol->offset + position / (uint64_t)x->cols));
  fill->opened->position = position;
  for (int64_t row = 0, rows; row < x->rows; row += rows) {
    rows = smaller(x->rows - row, fill->chunk / x->cols);
    CuMatrix from = packed(fill, fill->scratch, x->cols, rows);
    CuMatrix to = cu_matrix_range(x, row, rows, 0, x->cols);
    TRY(generate(fill, fill->scratch, rows * x->cols));
    TRY(cu_copy_from_mat(&to, &from, CUMATRIX_TRANS));
  }
  return CUMATRIX_OK;
}

/* Copies the scratch to x's elements from `start` to `stop`, by whole rows where it can. */
static CuStatus scatter(const NvidiaFill *fill, const CuMatrix *x, int64_t start, int64_t stop) {
  char *next = fill->scratch;
  while (start < stop) {
    Region part = first_region(start, stop, x->cols);
    CuMatrix from = packed(fill, next, part.rows, part.cols);
    CuMatrix to = cu_matrix_range(x, part.row, part.rows, part.col, part.cols);
    TRY(cu_copy(&to, &from));
    start += element_count(&from);
    next += element_count(&from) * element_bytes(from.type);
  }
  return CUMATRIX_OK;
}

/* The leading elements of x that cuRAND can write itself. */
static int64_t direct_count(const NvidiaFill *fill, const CuMatrix *x) {
  bool direct = !is_sobol(fill->opened->generator.kind) && is_contiguous(x) &&
                x->type == fill->draw.type && (uintptr_t)x->data % ALIGNMENT == 0;
  return direct ? element_count(x) / 2 * 2 : 0;
}

static CuStatus fill_elements(const NvidiaFill *fill, uint64_t position, const CuMatrix *x) {
  /* What an offset counts differs by generator and distribution, so a skip is drawn and dropped. */
  while (fill->opened->position < position)
    TRY(generate(fill, fill->scratch,
                 smaller(fill->chunk, (int64_t)(position - fill->opened->position))));
  int64_t start = direct_count(fill, x);
  if (start > 0)
    TRY(generate(fill, x->data, start));
  for (int64_t count; start < element_count(x); start += count) {
    count = smaller(fill->chunk, element_count(x) - start);
    TRY(generate(fill, fill->scratch, count));
    TRY(scatter(fill, x, start, start + count));
  }
  return CUMATRIX_OK;
}

static CuStatus fill_through_scratch(NvidiaFill *fill, uint64_t position, const CuMatrix *x) {
  bool sobol = is_sobol(fill->opened->generator.kind);
  int64_t skipped = sobol ? 0 : (int64_t)(position - fill->opened->position);
  int64_t wanted = larger(skipped, element_count(x) - direct_count(fill, x));
  fill->chunk = smaller(round_up(wanted, 2), x->device == CUMATRIX_HOST ? HOST_CHUNK : GPU_CHUNK);
  TRY(memory_allocate(x->device, (size_t)(fill->chunk * element_bytes(fill->draw.type)),
                      &fill->scratch));
  CuStatus status = sobol ? fill_points(fill, position, x) : fill_elements(fill, position, x);
  memory_release(x->device, fill->scratch);
  return status;
}

CuStatus run_nvidia_fill(CuRand *rng, const CuMatrix *x, const CuDistribution *distribution,
                         const double *parameter) {
  if (!is_basic_type(x->type))
    return FAIL(CUMATRIX_UNSUPPORTED,
                "x is %s; cuRAND's generators fill only float, double and int32",
                type_name(x->type));
  NvidiaDraw draw = {nvidia_index(distribution), distribution->discrete ? CUMATRIX_INT32 : x->type,
                     parameter[0], parameter[1]};
  NvidiaFill fill = {.opened = rng->engine, .draw = draw};
  REQUIRE(draw.distribution != NVIDIA_POISSON || draw.mean <= LARGEST_RATE,
          "lambda is %g; on cuRAND's generators it can be at most %d", draw.mean, LARGEST_RATE);
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  CuMatrix home = packed(&fill, NULL, 0, 0);
  TRY(check_same_device(x, "x", &home, "rng's cuRAND generator"));
  TRY(is_sobol(fill.opened->generator.kind) ? check_points(rng, x) : check_position(rng));
  Backend backend;
  TRY(fill_enter(x->device, &backend));
  /* cuRAND refuses a rate of 0. The next fill treats these elements as skipped. */
  bool zeros = fill.draw.distribution == NVIDIA_POISSON && fill.draw.mean == 0;
  TRY(zeros ? cu_set(x, 0) : fill_through_scratch(&fill, rng->position, x));
  rng->position += (uint64_t)element_count(x);
  return CUMATRIX_OK;
}
