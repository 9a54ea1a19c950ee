/* The public calls for Sobol points. */
#define LANE_BITS 32
#define LANE_HEADER "base/lanes/scalar.h"
#include "base/gpu.h"
#include "curand/engines/engine.h"
#include "curand/fill/part.h"
#include "curand/sobol/directions.h"
#include "curand/sobol/job.h"

enum { SOBOL_TAG = 254 };

static const SobolKernels *const kernels[BACKEND_COUNT][2] = UNIT_TABLES(sobol_kernels);

CuSobol cu_sobol_scrambled(uint64_t seed, uint32_t stream) {
  return (CuSobol){.seed = seed, .stream = stream, .scrambled = true};
}

CuSobol cu_sobol_unscrambled(void) {
  return (CuSobol){0};
}

static void set_key(SobolJob *job, const CuSobol *sobol) {
  Engine philox;
  Block block;
  const Word group = 0;
  start_engine(&philox, sobol->seed, sobol->stream, false);
  draw_blocks(&philox, &group, counter_top(&philox, group, SOBOL_TAG, false, 0, 0), 1, &block);
  memcpy(job->key, block.word, sizeof job->key);
}

static CuStatus check_points(const CuSobol *sobol, Operand out, bool gaussian) {
  REQUIRE_POINTER(sobol);
  REQUIRE(out.cols <= CUMATRIX_SOBOL_DIMENSIONS,
          "the points have %" PRId64 " dimensions; there can be at most %d", out.cols,
          CUMATRIX_SOBOL_DIMENSIONS);
  REQUIRE(sobol->position <= CUMATRIX_SOBOL_POINTS &&
              (uint64_t)out.rows <= CUMATRIX_SOBOL_POINTS - sobol->position,
          "%" PRId64 " points from point %" PRIu64 " would pass the last, which is 2^32 - 1",
          out.rows, sobol->position);
  REQUIRE(!gaussian || sobol->scrambled || sobol->position > 0 || out.rows == 0,
          "the unscrambled point 0 is the origin, whose Gaussian quantiles are infinite; "
          "scramble the points, or skip that one");
  return CUMATRIX_OK;
}

static CuStatus run_kernel(const CuSobol *sobol, Operand out, int device, bool gaussian) {
  Backend backend;
  TRY(backend_enter(device, &backend));
  if (backend == BACKEND_CUDA)
    TRY(gpu_refuse_capture("every replay would give the same Sobol points"));
  const uint64_t steps_below_one = UINT64_C(2) << traits_of(out.type).fraction_bits;
  SobolJob job = {out, .first = (uint32_t)sobol->position, .most = 1 - 1 / (float)steps_below_one,
                  .scrambled = sobol->scrambled, .gaussian = gaussian};
  set_key(&job, sobol);
  TRY(find_directions(device, &job.directions));
  return kernels[backend][computes_in_double(out.type)]->fill(&job);
}

static CuStatus fill(CuSobol *sobol, Operand out, int device, bool gaussian) {
  TRY(check_points(sobol, out, gaussian));
  if (out.rows > 0 && out.cols > 0)
    TRY(run_kernel(sobol, out, device, gaussian));
  sobol->position += (uint64_t)out.rows;
  return CUMATRIX_OK;
}

static CuStatus fill_matrix(CuSobol *sobol, const CuMatrix *x, bool gaussian) {
  TRY(check_real_or_half_matrix(x, "x"));
  return fill(sobol, operand_of(x), x->device, gaussian);
}

static CuStatus fill_array(CuSobol *sobol, const CuArray *x, bool gaussian) {
  Part part;
  TRY(open_part(&part, x, NULL));
  TRY(check_real_or_half_matrix(&part.x, "x"));
  REQUIRE(x->axes == 2, "x has %d axes; it must have one for points and one for dimensions",
          x->axes);
  Operand out = dense_operand(x->data, x->shape[0], x->shape[1], x->type);
  if (x->strides && out.rows > 1)
    out.row_step = x->strides[0];
  if (x->strides && out.cols > 1)
    out.col_step = x->strides[1];
  return fill(sobol, out, x->device, gaussian);
}

CuStatus cu_sobol_uniform(CuSobol *sobol, const CuMatrix *x) {
  PUBLIC_CALL();
  return fill_matrix(sobol, x, false);
}

CuStatus cu_sobol_gaussian(CuSobol *sobol, const CuMatrix *x) {
  PUBLIC_CALL();
  return fill_matrix(sobol, x, true);
}

CuStatus cu_sobol_uniform_array(CuSobol *sobol, const CuArray *x) {
  PUBLIC_CALL();
  return fill_array(sobol, x, false);
}

CuStatus cu_sobol_gaussian_array(CuSobol *sobol, const CuArray *x) {
  PUBLIC_CALL();
  return fill_array(sobol, x, true);
}
