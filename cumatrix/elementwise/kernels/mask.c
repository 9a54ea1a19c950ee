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

#define COMPARE_CASE(enumerator, Element)                                                          \
  case enumerator: {                                                                               \
    const Element *x = a, *y = b;                                                                  \
    if (job->relation == RELATION_LESS) {                                                          \
      FOR_EACH_ELEMENT truths[i] = x[i] < y[i];                                                    \
    } else if (job->relation == RELATION_LESS_EQUAL) {                                             \
      FOR_EACH_ELEMENT truths[i] = x[i] <= y[i];                                                   \
    } else {                                                                                       \
      FOR_EACH_ELEMENT truths[i] = (x[i] == y[i]) ^ negated;                                       \
    }                                                                                              \
  } break;

static void compare_run(const MaskJob *job, uint8_t *truths, const void *a, const void *b,
                        int64_t count) {
  const uint8_t negated = job->negated;
  switch ((int)job->operands.in[INPUT_A].type) { EACH_COMPARED_TYPE(COMPARE_CASE) }
}

#define WIDEN_CASE(Bits)                                                                           \
  case sizeof(Bits): {                                                                             \
    const Bits one = (Bits)bits_of_true(type);                                                     \
    FOR_EACH_ELEMENT((Bits *)mask)[i] = -(Bits)truths[i] & one;                                    \
  } break;

static void widen_mask(void *mask, CuType type, const uint8_t *truths, int64_t count) {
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

static CuStatus run_on_host(const MaskJob *job) {
  parallel_for(job->operands.out.rows * job->operands.out.cols, GRAIN, run_range, job);
  return CUMATRIX_OK;
}

const MaskKernels UNIT_TABLE(mask_kernels) = {run_on_host, run_on_host};
