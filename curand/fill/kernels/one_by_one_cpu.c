/* The CPU's driver for FOR_MATRICES_ONE_BY_ONE: one lane, with the instruction set's FMA. */
#undef LANE_HEADER
#define LANE_HEADER "base/lanes/scalar.h"
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"
#include "curand/fill/driver.h"
#include "curand/fill/kernels/one_by_one.h"

enum { TILE = 256 };

typedef Real DrawOne(const Limits *limits, const double *parameter, Choice *element);

LANE_FN void fill_tiles(const Fill *fill, int64_t begin, int64_t end, int operands, DrawOne *draw) {
  RoundKeys keys;
  set_round_keys(&keys, fill->seed);
  for (int64_t start = begin * TILE; start < smaller(end * TILE, fill->count); start += TILE) {
    const int64_t count = smaller(TILE, fill->count - start);
    double buffer[CUMATRIX_MAX_PARAMETERS][TILE], parameter[CUMATRIX_MAX_PARAMETERS];
    const double *operand[CUMATRIX_MAX_PARAMETERS];
    Scalar values[TILE];
    for (int i = 0; i < operands; i++) {
      Operand source = operand_or_number(fill, i);
      operand[i] = pack_run(buffer[i], CUMATRIX_DOUBLE, &source, start, count);
    }
    for (int k = 0; k < count; k++) {
      Choice element = {&keys, fill->position + (uint64_t)(start + k), fill->stream, 0};
      for (int i = 0; i < operands; i++)
        parameter[i] = operand[i][k];
      values[k] = draw(fill->setup, parameter, &element);
    }
    unpack_run(&fill->out, start, count, values, UNIT_TYPE);
  }
}

#undef ON_ONE_BY_ONE
#define ON_ONE_BY_ONE(name, choose)                                                                \
  DEFINE_DRAW_ONE(name##_draw, name, choose)                                                       \
  static void name##_tiles(const void *fill, int64_t begin, int64_t end) {                         \
    fill_tiles(fill, begin, end, name##_parameter_count, name##_draw);                             \
  }                                                                                                \
  static CuStatus name##_run(const Fill *fill) {                                                   \
    parallel_for(divide_up(fill->count, TILE), 2, name##_tiles, fill);                             \
    return CUMATRIX_OK;                                                                            \
  }                                                                                                \
  const SamplerKernel UNIT_TABLE(name##_each) = {name##_run};

#include "all_distributions.h"
