#include "cumatrix/files/layout.h"
#include <math.h>
#include <string.h>

const EncodingTraits encodings[ENCODING_COUNT] = {
    [FLOAT16] = {2, CUMATRIX_FLOAT, 'f'},     [FLOAT32] = {4, CUMATRIX_FLOAT, 'f'},
    [FLOAT64] = {8, CUMATRIX_DOUBLE, 'f'},    [INT8] = {1, CUMATRIX_INT32, 'i'},
    [INT16] = {2, CUMATRIX_INT32, 'i'},       [INT32] = {4, CUMATRIX_INT32, 'i'},
    [INT64] = {8, CUMATRIX_DOUBLE, 'i'},      [UINT8] = {1, CUMATRIX_INT32, 'u'},
    [UINT16] = {2, CUMATRIX_INT32, 'u'},      [UINT32] = {4, CUMATRIX_DOUBLE, 'u'},
    [UINT64] = {8, CUMATRIX_DOUBLE, 'u'},     [TAGGED_INT32] = {5, CUMATRIX_INT32, 0},
    [LINEAR_CODE8] = {1, CUMATRIX_FLOAT, 0},  [LINEAR_CODE16] = {2, CUMATRIX_FLOAT, 0},
    [QUARTILE_CODE8] = {1, CUMATRIX_FLOAT, 0}};

static double half_value(uint16_t bits) {
  int field = bits >> 10 & 31, fraction = bits & 1023;
  double size = field == 0   ? 0x1p-24 * fraction
                : field < 31 ? 0x1p-25 * (1024 + fraction) * (1 << field)
                : fraction   ? NAN
                             : INFINITY;
  return copysign(size, (int16_t)bits);
}

static CuStatus decode_tagged(const Input *in, const char *stored, int64_t count, double *values) {
  for (int64_t i = 0; i < count; i++, stored += encodings[TAGGED_INT32].bytes) {
    if (*stored != INT32_TAG)
      return input_error(in, "an integer has the tag %d, not %d", *stored, INT32_TAG);
    int32_t value;
    memcpy(&value, stored + 1, sizeof value);
    values[i] = value;
  }
  return CUMATRIX_OK;
}

/* Gives NaN unless a double holds the integer exactly. */
static double exact_double(__int128 integer, double rounded) {
  return fabs(rounded) < 0x1p53 || (__int128)rounded == integer ? rounded : NAN;
}

static CuStatus check_exact(const Input *in, const double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++)
    if (isnan(values[i]))
      return input_error(in, "a 64-bit integer is too large for a double to hold exactly");
  return CUMATRIX_OK;
}

/* Evaluates `formula` on each stored x. */
#define DECODE(Stored, formula)                                                                    \
  for (int64_t i = 0; i < count; i++) {                                                            \
    Stored x;                                                                                      \
    memcpy(&x, (const char *)stored + i * (int64_t)sizeof x, sizeof x);                            \
    values[i] = (formula);                                                                         \
  }

CuStatus decode_elements(const Layout *layout, const Input *in, const void *stored, int64_t count,
                         double *values) {
  float min = layout->min;
  float step = (float)(layout->range * (1.0 / (layout->encoding == LINEAR_CODE8 ? 255 : 65535)));
  // clang-format off
  switch ((int)layout->encoding) {
  case FLOAT16:       DECODE(uint16_t, half_value(x)) break;
  case FLOAT32:       DECODE(float, x) break;
  case FLOAT64:       DECODE(double, x) break;
  case INT8:          DECODE(int8_t, x) break;
  case INT16:         DECODE(int16_t, x) break;
  case INT32:         DECODE(int32_t, x) break;
  case UINT8:         DECODE(uint8_t, x) break;
  case UINT16:        DECODE(uint16_t, x) break;
  case UINT32:        DECODE(uint32_t, x) break;
  case LINEAR_CODE8:  DECODE(uint8_t, min + (float)x * step) break;
  case LINEAR_CODE16: DECODE(uint16_t, min + (float)x * step) break;
  case INT64:         DECODE(int64_t, exact_double(x, (double)x))
                      return check_exact(in, values, count);
  case UINT64:        DECODE(uint64_t, exact_double(x, (double)x))
                      return check_exact(in, values, count);
  default:            return decode_tagged(in, stored, count, values);
  }
  // clang-format on
  return CUMATRIX_OK;
}

/* The mix of float and double is Kaldi's, and decides the last bit. */
void decode_quartile_codes(const Layout *layout, const char *marks, const uint8_t *codes,
                           int64_t count, float *values, int64_t stride) {
  static const int first_code[] = {0, 64, 192};
  static const double code_step[] = {1 / 64.0, 1 / 128.0, 1 / 63.0};
  uint16_t mark_codes[4];
  memcpy(mark_codes, marks, sizeof mark_codes);
  float mark[4];
  for (int i = 0; i < 4; i++)
    mark[i] = layout->min + layout->range * (1.0F / 65535) * (float)mark_codes[i];
  for (int64_t i = 0; i < count; i++) {
    int segment = (codes[i] > first_code[1]) + (codes[i] > first_code[2]);
    float rise = (mark[segment + 1] - mark[segment]) * (float)(codes[i] - first_code[segment]);
    values[i * stride] = (float)(mark[segment] + rise * code_step[segment]);
  }
}

static CuStatus store_floats(const Input *in, const double *values, int64_t count, float *floats) {
  int infinities = 0;
  for (int64_t i = 0; i < count; i++) {
    floats[i] = (float)values[i];
    infinities |= fabsf(floats[i]) == INFINITY;
  }
  for (int64_t i = 0; infinities && i < count; i++)
    if (isinf(floats[i]) && !isinf(values[i]))
      return input_error(in, "%g is too large for a float; read it as double", values[i]);
  return CUMATRIX_OK;
}

CuStatus store_elements(const Input *in, const double *values, int64_t count, void *elements,
                        CuType type) {
  switch (type) {
  case CUMATRIX_FLOAT:
    return store_floats(in, values, count, elements);
  case CUMATRIX_DOUBLE:
    memcpy(elements, values, (size_t)count * sizeof *values);
    break;
  case CUMATRIX_INT32:
    for (int64_t i = 0; i < count; i++) {
      if (!is_int32(values[i]))
        return input_error(in, "%.17g is not an int32", values[i]);
      ((int32_t *)elements)[i] = (int32_t)values[i];
    }
  }
  return CUMATRIX_OK;
}
