/* Copies a block on the host between any two types. */
#include "cumatrix/kernels/copy_elements.h"
#include "cumatrix/kernels/pack.h"

/* Compilers do not find these instructions by themselves. Each function converts as many whole
   vectors as fit in `count`, and returns their length. */
#if defined(__F16C__)

enum { FLOAT16_LANES = 8 };

static int64_t narrow_to_float16(uint16_t *to, const float *from, int64_t count) {
  const __m256 nan = _mm256_set1_ps(float_with_bits(WIDENED_NAN));
  int64_t i = 0;
  for (; i + FLOAT16_LANES <= count; i += FLOAT16_LANES) {
    __m256 x = _mm256_loadu_ps(from + i);
    x = _mm256_blendv_ps(x, nan, _mm256_cmp_ps(x, x, _CMP_UNORD_Q));
    _mm_storeu_si128((void *)(to + i), _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
  }
  return i;
}

static int64_t widen_float16(float *to, const uint16_t *from, int64_t count) {
  const __m256 nan = _mm256_set1_ps(float_with_bits(WIDENED_NAN));
  int64_t i = 0;
  for (; i + FLOAT16_LANES <= count; i += FLOAT16_LANES) {
    __m256 x = _mm256_cvtph_ps(_mm_loadu_si128((const void *)(from + i)));
    _mm256_storeu_ps(to + i, _mm256_blendv_ps(x, nan, _mm256_cmp_ps(x, x, _CMP_UNORD_Q)));
  }
  return i;
}

/* Leaves in the operands the columns that it has not converted. */
static void convert_in_hardware(Operand *to, Operand *from) {
  bool narrows = to->type == CUMATRIX_FLOAT16 && from->type == CUMATRIX_FLOAT;
  bool widens = to->type == CUMATRIX_FLOAT && from->type == CUMATRIX_FLOAT16;
  if (!(narrows || widens) || to->col_step != 1 || from->col_step != 1)
    return;
  int64_t done = 0;
  for (int64_t r = 0; r < to->rows; r++) {
    void *to_row = address_at(*to, r, 0), *from_row = address_at(*from, r, 0);
    done = narrows ? narrow_to_float16(to_row, from_row, to->cols)
                   : widen_float16(to_row, from_row, to->cols);
  }
  Region rest = {0, to->rows, done, to->cols - done};
  *to = operand_block(*to, rest);
  *from = operand_block(*from, rest);
}

#else

static void convert_in_hardware(Operand *to, Operand *from) {
  (void)to, (void)from;
}

#endif

/* Whether a pair that is not of two basic types gets loops of its own. */
LANE_FN bool is_common_pair(CuType a, CuType b) {
  if (a == b)
    return element_bytes(a) < 4; /* copy_bits.c has the others */
  if (is_half_type(a) || is_half_type(b))
    return traits_of(a).computed_in == a || traits_of(b).computed_in == b;
  return true;
}

/* As copy_elements, in a fifth of the code. Types that are not constants make it slow. */
LANE_FN void copy_plainly(Operand to, CuType to_type, Operand from, CuType from_type,
                          bool vectorise) {
  to.type = to_type;
  from.type = from_type;
  for (int64_t r = 0; r < to.rows; r++) {
    char *restrict to_row = address_at(to, r, 0), *restrict from_row = address_at(from, r, 0);
    const int64_t to_bytes = element_bytes(to_type), from_bytes = element_bytes(from_type);
    if (vectorise && to.col_step == 1 && from.col_step == 1 && to_type == from_type &&
        to.cols > 4) {
      memcpy(to_row, from_row, (size_t)(to.cols * to_bytes));
      continue;
    }
    if (vectorise && to.col_step == 1 && from.col_step == 1 && to_type != from_type) {
#pragma omp simd
      for (int64_t c = 0; c < to.cols; c++)
        copy_element(to_row + c * to_bytes, to_type, from_row + c * from_bytes, from_type);
      continue;
    }
    for (int64_t c = 0; c < to.cols; c++) {
      copy_element(to_row, to_type, from_row, from_type);
      to_row += to.col_step * to_bytes;
      from_row += from.col_step * from_bytes;
      __asm__("" : "+r"(to_row)); /* or this loop would be vectorised too */
    }
  }
}

static __attribute__((noinline)) void convert_rare_pair(const Operand *to, const Operand *from) {
  copy_plainly(*to, to->type, *from, from->type, false);
}

LANE_FN void convert_pair(const Operand *to, CuType to_type, const Operand *from,
                          CuType from_type) {
  if (is_basic_type(to_type) && is_basic_type(from_type))
    copy_elements(*to, to_type, *from, from_type);
  else if (is_common_pair(to_type, from_type))
    copy_plainly(*to, to_type, *from, from_type, true);
  else
    convert_rare_pair(to, from);
}

LANE_FN void convert_to(CuType to_type, const Operand *to, const Operand *from) {
  WITH_CONSTANT_TYPE(from_type, from->type, convert_pair(to, to_type, from, from_type))
}

void CONVERT_BLOCK(const Operand *destination, const Operand *source) {
  Operand to = *destination, from = *source;
  convert_in_hardware(&to, &from);
  WITH_CONSTANT_TYPE(to_type, to.type, convert_to(to_type, &to, &from))
}
