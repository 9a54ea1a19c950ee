/* Comparisons and selection on the host, a run of elements at a time. A mask of any type passes
   through bytes, so there is a loop for each type and not for each pair. */
#include "cumatrix/elementwise/mask.h"
#include "base/memory.h"
#include "base/threads.h"
#include "cumatrix/kernels/pack.h"

enum {
  RUN = 1024,     /* the buffers stay in the L1 cache */
  LONG_ROW = 128, /* from here on, a run stops at the end of its row, and needs no packing */
  GRAIN = 1 << 16 /* the fewest elements that are worth a thread */
};

/* The output may be one of the inputs, so nothing is `restrict`. */
#define FOR_EACH_ELEMENT _Pragma("omp simd") for (int64_t i = 0; i < count; i++)

/* Keeps a loop from being vectorised, which gaps would make slower. */
INLINE_FN void keep_scalar(void) {
  __asm__("");
}

#define FOR_EACH_STRIDED_ELEMENT                                                                   \
  _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++, keep_scalar())

#define COMPARE(LOOP, truth, x, y)                                                                 \
  if (job->relation == RELATION_LESS) {                                                            \
    LOOP truth = (x) < (y);                                                                        \
  } else if (job->relation == RELATION_LESS_EQUAL) {                                               \
    LOOP truth = (x) <= (y);                                                                       \
  } else {                                                                                         \
    LOOP truth = ((x) == (y)) ^ negated;                                                           \
  }

#define COMPARE_CASE(enumerator, Element)                                                          \
  case enumerator:                                                                                 \
    COMPARE(FOR_EACH_ELEMENT, truths[i], ((const Element *)a)[i], ((const Element *)b)[i])         \
    break;

static void compare_run(const MaskJob *job, uint8_t *truths, const void *a, const void *b,
                        int64_t count) {
  const uint8_t negated = job->negated;
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it has both inputs
  switch ((int)job->operands.in[INPUT_A].type) { EACH_COMPARED_TYPE(COMPARE_CASE) }
}

#define STRIDED_CASE(enumerator, Element)                                                          \
  case enumerator:                                                                                 \
    COMPARE(FOR_EACH_STRIDED_ELEMENT, truths[i * out.col_step],                                    \
            ((const Element *)a.data)[i * a.col_step], ((const Element *)b.data)[i * b.col_step])  \
    break;

/* For one row with gaps, and a mask of bytes. Packing would take twice as long. */
static void compare_strided(const void *context, int64_t begin, int64_t end) {
  const MaskJob *job = context;
  const int64_t count = end - begin;
  const Region part = {0, 1, begin, count};
  const Operand out = operand_block(job->operands.out, part);
  const Operand a = operand_block(job->operands.in[INPUT_A], part);
  const Operand b = operand_block(job->operands.in[INPUT_B], part);
  uint8_t *truths = out.data, negated = job->negated;
  switch ((int)a.type) { EACH_COMPARED_TYPE(STRIDED_CASE) }
}

#define WIDEN_CASE(Bits)                                                                           \
  case sizeof(Bits): {                                                                             \
    const Bits one = (Bits)bits_of_true(type);                                                     \
    FOR_EACH_ELEMENT((Bits *)mask)[i] = -(Bits)truths[i] & one;                                    \
  } break;

static void widen_mask(void *mask, CuType type, const uint8_t *truths, int64_t count) {
  // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): compare_run has set them
  switch (element_bytes(type)) { WIDEN_CASE(uint32_t) WIDEN_CASE(uint64_t) }
}

#define NARROW_CASE(Bits)                                                                          \
  case sizeof(Bits): {                                                                             \
    const Bits nonzero = (Bits)nonzero_bits(type);                                                 \
    FOR_EACH_ELEMENT truths[i] = (((const Bits *)mask)[i] & nonzero) != 0;                         \
  } break;

static void narrow_mask(uint8_t *truths, const void *mask, CuType type, int64_t count) {
  switch (element_bytes(type)) { NARROW_CASE(uint32_t) NARROW_CASE(uint64_t) }
}

#define SELECT_CASE(Bits)                                                                          \
  case sizeof(Bits):                                                                               \
    FOR_EACH_ELEMENT {                                                                             \
      const Bits x = ((const Bits *)a)[i], y = ((const Bits *)b)[i];                               \
      ((Bits *)out)[i] = y ^ ((x ^ y) & -(Bits)(truths[i] != 0));                                  \
    }                                                                                              \
    break;

static void select_run(void *out, CuType type, const uint8_t *truths, const void *a, const void *b,
                       int64_t count) {
  switch (element_bytes(type)) { EACH_MASK_SIZE(SELECT_CASE) }
}

static void run_arrays(const MaskJob *job, void *out, const void *const *in, int64_t count) {
  _Alignas(CACHE_LINE) uint8_t truths[RUN];
  const MapJob *operands = &job->operands;
  bool selects = operands->inputs > INPUT_MASK;
  CuType mask_type = selects ? operands->in[INPUT_MASK].type : operands->out.type;
  bool in_bytes = mask_type == CUMATRIX_UINT8;
  if (selects) {
    narrow_mask(truths, in[INPUT_MASK], mask_type, count);
    select_run(out, operands->out.type, in_bytes ? in[INPUT_MASK] : truths, in[INPUT_A],
               in[INPUT_B], count);
  } else {
    compare_run(job, in_bytes ? out : truths, in[INPUT_A], in[INPUT_B], count);
    widen_mask(out, mask_type, truths, count);
  }
}

static bool is_number(const Operand *x) {
  return x->col_step == 0 && (x->rows == 1 || x->row_step == 0);
}

static void run_range(const void *context, int64_t begin, int64_t end) {
  const MaskJob *job = context;
  const Operand *out = &job->operands.out;
  _Alignas(CACHE_LINE) uint64_t buffers[MAX_INPUTS + 1][RUN];
  const void *in[MAX_INPUTS] = {buffers[0], buffers[1], buffers[2]};
  for (int64_t first = begin, count; first < end; first += count) {
    count = smaller(RUN, end - first);
    if (out->cols >= LONG_ROW)
      count = smaller(count, out->cols - first % out->cols);
    for (int i = 0; i < job->operands.inputs; i++) {
      const Operand *x = &job->operands.in[i];
      if (!is_number(x))
        in[i] = pack_run(buffers[i], x->type, x, first, count);
      else if (first == begin)
        copy_run(x, first, smaller(RUN, end - first), buffers[i], x->type, true);
    }
    void *in_place = dense_run(out, out->type, first, count);
    run_arrays(job, in_place ? in_place : buffers[MAX_INPUTS], in, count);
    if (!in_place)
      unpack_run(out, first, count, buffers[MAX_INPUTS], out->type);
  }
}

static CuStatus run_on_host(const MaskJob *job, RangeTask *task) {
  parallel_for(job->operands.out.rows * job->operands.out.cols, GRAIN, task, job);
  return CUMATRIX_OK;
}

static CuStatus compare_on_host(const MaskJob *job) {
  const Operand *out = &job->operands.out, *in = job->operands.in;
  bool strided = out->rows == 1 && out->type == CUMATRIX_UINT8 &&
                 larger(in[INPUT_A].col_step, in[INPUT_B].col_step) > 1;
  return run_on_host(job, strided ? compare_strided : run_range);
}

static CuStatus select_on_host(const MaskJob *job) {
  return run_on_host(job, run_range);
}

const MaskKernels UNIT_TABLE(mask_kernels) = {compare_on_host, select_on_host};
