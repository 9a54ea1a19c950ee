/* Fills from cuRAND's engines. cuRAND writes only flat, aligned arrays, so anything else passes
   through scratch memory, a chunk at a time. Its sequences do not depend on how calls cut them. */
#include "base/integers.h"
#include "base/memory.h"
#include "curand/engine.h"
#include "curand/parameters.h"
#include <cumatrix/copy.h>
#include <cumatrix/elementwise.h>
#include <math.h>

enum { HOST_CHUNK = 1 << 18, GPU_CHUNK = 1 << 22, ALIGNMENT = 16, LARGEST_RATE = 400000 };

#define LONGEST_SKIP (UINT64_C(1) << 32)

typedef struct EngineFill {
  CuRandEngine *engine;
  const Request *request;
  NvidiaDraw draw;
  int64_t chunk; /* the even number of values that `scratch` holds */
  void *scratch;
} EngineFill;

static CuStatus choose_draw(const CuRand *rng, const Request *request, CuType type,
                            NvidiaDraw *draw) {
  *draw = (NvidiaDraw){NVIDIA_UNIFORM, type, request->parameter[0], request->parameter[1]};
  switch ((int)request->sampler) {
  case SAMPLER_UNIFORM:
  case SAMPLER_NARROW_UNIFORM:
    return CUMATRIX_OK;
  case SAMPLER_GAUSSIAN:
    draw->law = NVIDIA_NORMAL;
    return CUMATRIX_OK;
  case SAMPLER_LOGNORMAL:
  case SAMPLER_EXTREME_LOGNORMAL:
    draw->law = NVIDIA_LOGNORMAL;
    return CUMATRIX_OK;
  case SAMPLER_POISSON:
    REQUIRE(draw->mean <= LARGEST_RATE, "lambda is %g; on cuRAND's engines it can be at most %d",
            draw->mean, LARGEST_RATE);
    draw->law = NVIDIA_POISSON;
    draw->type = CUMATRIX_INT32;
    return CUMATRIX_OK;
  default:
    return refuse_engine(rng);
  }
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
  const CuRandEngine *engine = rng->engine;
  const char *name = cu_rand_engine_name(engine->generator.kind);
  if (rng->position < engine->position)
    return FAIL(CUMATRIX_UNSUPPORTED, "a copy of rng has drawn past it, and %s cannot go back",
                name);
  if (rng->position - engine->position > LONGEST_SKIP)
    return FAIL(CUMATRIX_UNSUPPORTED,
                "rng has skipped %" PRIu64 " elements; %s must draw them, and takes at most 2^32",
                rng->position - engine->position, name);
  return CUMATRIX_OK;
}

/* Takes cuRAND's (0, 1] to [least, most]. The request is that of samplers/uniform.h. */
static CuStatus stretch_uniform(const Request *request, const CuMatrix *values) {
  double least = request->parameter[0], most = request->parameter[1], bound = request->parameter[2];
  double shrink = isfinite(rounded_to(values->type, bound - least)) ? 1 : 2;
  bool narrow = request->sampler == SAMPLER_NARROW_UNIFORM;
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

static CuMatrix packed(const EngineFill *fill, void *data, int64_t rows, int64_t cols) {
  return cu_matrix_wrap(data, rows, cols, cols, fill->draw.type, fill->engine->generator.device);
}

static CuStatus generate(const EngineFill *fill, void *out, int64_t count) {
  TRY(nvidia_generate(&fill->engine->generator, &fill->draw, out, count));
  fill->engine->position += (uint64_t)count;
  CuMatrix values = packed(fill, out, 1, count);
  return fill->draw.law == NVIDIA_UNIFORM ? stretch_uniform(fill->request, &values) : CUMATRIX_OK;
}

/* cuRAND lays a call's points out one dimension after another. */
static CuStatus fill_points(const EngineFill *fill, uint64_t position, const CuMatrix *x) {
  const NvidiaGenerator *sobol = &fill->engine->generator;
  if (fill->engine->position != position)
    TRY(nvidia_set_offset(sobol, sobol->offset + position / (uint64_t)x->cols));
  fill->engine->position = position;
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
static CuStatus scatter(const EngineFill *fill, const CuMatrix *x, int64_t start, int64_t stop) {
  char *next = fill->scratch;
  while (start < stop) {
    int64_t col = start % x->cols, cols = smaller(x->cols - col, stop - start);
    int64_t rows = cols == x->cols ? (stop - start) / cols : 1;
    CuMatrix from = packed(fill, next, rows, cols);
    CuMatrix to = cu_matrix_range(x, start / x->cols, rows, col, cols);
    TRY(cu_copy(&to, &from));
    start += rows * cols;
    next += rows * cols * element_bytes(from.type);
  }
  return CUMATRIX_OK;
}

/* The leading elements of x that cuRAND can write itself. */
static int64_t direct_count(const EngineFill *fill, const CuMatrix *x) {
  bool direct = !is_sobol(fill->engine->generator.kind) && is_contiguous(x) &&
                x->type == fill->draw.type && (uintptr_t)x->data % ALIGNMENT == 0;
  return direct ? element_count(x) / 2 * 2 : 0;
}

static CuStatus fill_elements(const EngineFill *fill, uint64_t position, const CuMatrix *x) {
  /* What an offset counts differs by engine and distribution, so a skip is drawn and dropped. */
  while (fill->engine->position < position)
    TRY(generate(fill, fill->scratch,
                 smaller(fill->chunk, (int64_t)(position - fill->engine->position))));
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

static CuStatus fill_through_scratch(EngineFill *fill, uint64_t position, const CuMatrix *x) {
  bool sobol = is_sobol(fill->engine->generator.kind);
  int64_t skipped = sobol ? 0 : (int64_t)(position - fill->engine->position);
  int64_t wanted = larger(skipped, element_count(x) - direct_count(fill, x));
  fill->chunk = smaller(round_up(wanted, 2), x->device == CUMATRIX_HOST ? HOST_CHUNK : GPU_CHUNK);
  TRY(memory_allocate(x->device, (size_t)(fill->chunk * element_bytes(fill->draw.type)),
                      &fill->scratch));
  CuStatus status = sobol ? fill_points(fill, position, x) : fill_elements(fill, position, x);
  memory_release(x->device, fill->scratch);
  return status;
}

CuStatus run_engine_fill(CuRand *rng, const CuMatrix *x, const Request *request) {
  EngineFill fill = {.engine = rng->engine, .request = request};
  TRY(choose_draw(rng, request, x->type, &fill.draw));
  if (element_count(x) == 0)
    return CUMATRIX_OK;
  CuMatrix home = packed(&fill, NULL, 0, 0);
  TRY(check_same_device(x, "x", &home, "rng's engine"));
  TRY(is_sobol(fill.engine->generator.kind) ? check_points(rng, x) : check_position(rng));
  TRY(fill_enter(x->device));
  /* cuRAND refuses a rate of 0. The next fill takes these elements for a skip. */
  bool zeros = fill.draw.law == NVIDIA_POISSON && fill.draw.mean == 0;
  TRY(zeros ? cu_set(x, 0) : fill_through_scratch(&fill, rng->position, x));
  rng->position += (uint64_t)element_count(x);
  return CUMATRIX_OK;
}
