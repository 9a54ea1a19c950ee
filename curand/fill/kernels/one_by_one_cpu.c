/* The CPU's driver for FOR_MATRICES_ONE_BY_ONE: one lane, with the instruction set's FMA. */
#undef LANE_HEADER
#define LANE_HEADER "base/lanes/scalar.h"
#include "cumatrix/kernels/pack.h"
#include "curand/fill/blocks.h"
#include "curand/fill/kernels/one_by_one.h"

enum { TILE = 256 };

typedef Real DrawOne(const Limits *limits, const double *parameter, Choice *element);

LANE_FN void fill_block(const Fill *fill, const FillBlock *block, int operands, DrawOne *draw) {
  Engine engine;
  start_engine(&engine, fill->origin.seed, fill->origin.stream, fill->origin.xoshiro);
  const int64_t count = block->out.rows * block->out.cols;
  double buffer[CUMATRIX_MAX_PARAMETERS][TILE], parameter[CUMATRIX_MAX_PARAMETERS];
  const double *operand[CUMATRIX_MAX_PARAMETERS];
  Scalar values[TILE];
  for (int i = 0; i < operands; i++)
    operand[i] = pack_run(buffer[i], CUMATRIX_DOUBLE, &block->operand[i], 0, count);
  for (int64_t k = 0; k < count; k++) {
    const int64_t r = k / block->out.cols, c = k % block->out.cols;
    const uint64_t position =
        block->position + (uint64_t)(r * block->row_step + c * block->col_step);
    Choice element = {&engine, position, 0};
    for (int i = 0; i < operands; i++)
      parameter[i] = operand[i][k];
    values[k] = draw(fill->setup, parameter, &element);
  }
  unpack_run(&block->out, 0, count, values, UNIT_TYPE);
}

#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose)                                                                \
  DEFINE_DRAW_ONE(name##_draw, name, choose)                                                       \
  static void name##_block(const void *fill, const FillBlock *block) {                             \
    fill_block(fill, block, name##_parameter_count, name##_draw);                                  \
  }                                                                                                \
  static CuStatus name##_run(const Fill *fill) {                                                   \
    for_each_block(fill, &(BlockTask){name##_block, fill, 1, TILE, 2 * TILE});                     \
    return CUMATRIX_OK;                                                                            \
  }                                                                                                \
  const SamplerKernel UNIT_TABLE(name##_each) = {name##_run, true};

#include "all_distributions.h"
