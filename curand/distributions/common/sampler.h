/* What a sampler is: a pure function from a set-up and one attempt's random words to the value of
   one slot.

     LANE_FN Real sample_NAME(const Setup *setup, Attempt *attempt, int slot);

   A Setup holds only Reals and Words. A sampler that can fail also sets attempt->accepted. */
#ifndef CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_SAMPLER_H
#define CUMATRIX_CURAND_DISTRIBUTIONS_COMMON_SAMPLER_H

#include "base/lanes/maths.h"
#include <cumatrix/distribution.h>

enum {
  BLOCK_WORDS = 128 / LANE_BITS, /* in one block of the engine's output */
  MAX_VALUES = 4,
  MAX_WORDS = 8,
  MAX_BLOCKS = MAX_WORDS / BLOCK_WORDS,
  MAX_GAUSSIAN_PAIRS = 2
};

/* Arrays that samplers index by slot. A kernel's single draws keep theirs in registers. */
#ifndef SLOT_ARRAY
#define SLOT_ARRAY(Type, name, count) Type name[count]
#define OPERAND_ARRAY SLOT_ARRAY
#endif

typedef struct Attempt {
  SLOT_ARRAY(Word, word, MAX_WORDS);
  Real radius_squared[MAX_GAUSSIAN_PAIRS]; /* of Box and Muller's method, from words 0 and 2 */
#ifdef SINGLE_DRAWS /* they save, from call to call, what a group's slots have in common */
  SLOT_ARRAY(Real, radius, MAX_GAUSSIAN_PAIRS);
  SLOT_ARRAY(Real, along, 2 * MAX_GAUSSIAN_PAIRS);
#endif
  OPERAND_ARRAY(Real, operand[CUMATRIX_MAX_PARAMETERS], MAX_VALUES);
  const ScalarWord *table;
  bool full_test; /* the tie words are there, and the value must be accepted or rejected */
  Mask accepted;
} Attempt;

/* What follows when the first attempt, made without the full test, does not accept a value. */
typedef enum Retry {
  NO_RETRY,           /* every value is accepted */
  RETRY_NEXT_ATTEMPT, /* the value was rejected */
  RETRY_FULL_TEST     /* it failed a squeeze test or tied, so the same attempt is tested in full */
} Retry;

/* The lanes that a sampler runs in. */
typedef enum Arithmetic {
  IN_OUTPUT_TYPE,
  IN_INT32, /* it returns the bits of an int32 */
  IN_DOUBLE,
  IN_OPERAND_TYPE, /* double if an operand is, or else float */
  IN_WIDEST_TYPE   /* float if the output and all operands are, or else double */
} Arithmetic;

/* C++ needs these fields to be named in this order. */
typedef struct SamplerShape {
  int tag;            /* keeps its words apart from other distributions'; see docs/stream.md */
  int values;         /* the slots in a group: 1, 2 or 4 */
  int words;          /* that an attempt takes, in whole blocks */
  int tie_words;      /* further words, which only a full test takes */
  int gaussian_pairs; /* among the words */
  Retry retry;
  Arithmetic arithmetic;
  int cpu_unroll;         /* the most vectors to interleave, if the driver's choice is not best */
  int gpu_blocks;         /* the occupancy to compile for, if the compiler's choice is not best */
  bool is_light;          /* it takes one block, and costs less than keeping that in memory */
  bool takes_lower_bound; /* as its first operand, which is then rounded up and not to nearest */
  int operands;           /* the matrices that it reads */
} SamplerShape;

// NOLINTNEXTLINE(bugprone-macro-parentheses): k is being declared
#define UNROLLED_FOR(k, count) UNROLL for (int k = 0; k < (count); k++)

CONSTEXPR_FN bool runs_in_these_lanes(SamplerShape shape) {
  return shape.arithmetic != BY_PRECISION(IN_DOUBLE, IN_INT32);
}

/* Float and double get bits of their own, unless a value takes the same 32 bits in both. */
SHARED_FN bool has_wide_words(SamplerShape shape) {
  return LANE_BITS == 64 && shape.values <= BLOCK_WORDS;
}

SHARED_FN int blocks_of(SamplerShape shape, bool full_test) {
  return (shape.words + (full_test ? shape.tie_words : 0)) / BLOCK_WORDS;
}

/* The least float that is not below x. One that overflows stays infinite, so that it is refused. */
SHARED_FN float round_up_to_float(double x) {
  float nearest = (float)x;
  int32_t bits;
  memcpy(&bits, &nearest, sizeof bits);
  bits += ((double)nearest < x && nearest >= -FLT_MAX) * (bits < 0 ? -1 : 1);
  memcpy(&nearest, &bits, sizeof bits);
  return nearest;
}

SHARED_FN Scalar round_up_to_scalar(double x) {
  return BY_PRECISION(round_up_to_float(x), x);
}

#endif
