#include "cumatrix/files/layout.h"

const EncodingTraits encodings[ENCODING_COUNT] = {
    [FLOAT16] = {2, CUMATRIX_FLOAT, 'f'},     [FLOAT32] = {4, CUMATRIX_FLOAT, 'f'},
    [FLOAT64] = {8, CUMATRIX_DOUBLE, 'f'},    [INT8] = {1, CUMATRIX_INT32, 'i'},
    [INT16] = {2, CUMATRIX_INT32, 'i'},       [INT32] = {4, CUMATRIX_INT32, 'i'},
    [INT64] = {8, CUMATRIX_DOUBLE, 'i'},      [UINT8] = {1, CUMATRIX_INT32, 'u'},
    [UINT16] = {2, CUMATRIX_INT32, 'u'},      [UINT32] = {4, CUMATRIX_DOUBLE, 'u'},
    [UINT64] = {8, CUMATRIX_DOUBLE, 'u'},     [TAGGED_INT32] = {5, CUMATRIX_INT32, 0},
    [LINEAR_CODE8] = {1, CUMATRIX_FLOAT, 0},  [LINEAR_CODE16] = {2, CUMATRIX_FLOAT, 0},
    [QUARTILE_CODE8] = {1, CUMATRIX_FLOAT, 0}};

Encoding find_encoding(int npy_kind, int bytes) {
  int i = 0;
  while (i < ENCODING_COUNT && (encodings[i].npy_kind != npy_kind || encodings[i].bytes != bytes))
    i++;
  return (Encoding)i;
}

static bool is_exact_double(__int128 integer, double rounded) {
  return fabs(rounded) < 0x1p53 || (__int128)rounded == integer;
}

/* Evaluates `formula` on each stored x, and clears `valid` unless `is_valid` holds. */
#define DECODE(Stored, formula, is_valid)                                                          \
  for (int64_t i = 0; i < count; i++) {                                                            \
    Stored x;                                                                                      \
    memcpy(&x, (const char *)stored + i * (int64_t)sizeof x, sizeof x);                            \
    values[i] = (double)(formula);                                                                 \
    valid &= (is_valid);                                                                           \
  }

CuStatus decode_elements(const Layout *layout, const Input *in, const void *stored, int64_t count,
                         double *values) {
  float min = layout->min;
  float step = (float)(layout->range * (1.0 / (layout->encoding == LINEAR_CODE8 ? 255 : 65535)));
  bool valid = true;
  // clang-format off
  switch ((int)layout->encoding) {
  case FLOAT16:       DECODE(uint16_t, float_from_float16(x), true) break;
  case FLOAT32:       DECODE(float, x, true) break;
  case FLOAT64:       DECODE(double, x, true) break;
  case INT8:          DECODE(int8_t, x, true) break;
  case INT16:         DECODE(int16_t, x, true) break;
  case INT32:         DECODE(int32_t, x, true) break;
  case UINT8:         DECODE(uint8_t, x, true) break;
  case UINT16:        DECODE(uint16_t, x, true) break;
  case UINT32:        DECODE(uint32_t, x, true) break;
  case LINEAR_CODE8:  DECODE(uint8_t, min + (float)x * step, true) break;
  case LINEAR_CODE16: DECODE(uint16_t, min + (float)x * step, true) break;
  case INT64:         DECODE(int64_t, x, is_exact_double(x, values[i])) break;
  case UINT64:        DECODE(uint64_t, x, is_exact_double(x, values[i])) break;
  default:            DECODE(TaggedInt32, x.value, x.tag == INT32_TAG) break;
  }
  // clang-format on
  if (valid)
    return CUMATRIX_OK;
  return input_error(in, layout->encoding == TAGGED_INT32
                             ? "an integer's size tag is not 4"
                             : "a 64-bit integer is too large for a double to hold exactly; an "
                               "int64 can be read as int64");
}

/* The mix of float and double is Kaldi's, and decides the last bit. */
void decode_quartile_codes(const Layout *layout, const char *header, const uint8_t *codes,
                           int64_t count, float *values, int64_t stride) {
  static const int first_code[] = {0, 64, 192};
  static const double code_step[] = {1 / 64.0, 1 / 128.0, 1 / 63.0};
  uint16_t quantile_codes[4];
  memcpy(quantile_codes, header, sizeof quantile_codes);
  float quantile[4];
  for (int i = 0; i < 4; i++)
    quantile[i] = layout->min + layout->range * (1.0F / 65535) * (float)quantile_codes[i];
  for (int64_t i = 0; i < count; i++) {
    int segment = (codes[i] > first_code[1]) + (codes[i] > first_code[2]);
    float rise =
        (quantile[segment + 1] - quantile[segment]) * (float)(codes[i] - first_code[segment]);
    values[i * stride] = (float)(quantile[segment] + rise * code_step[segment]);
  }
}

CuStatus store_elements(const Input *in, const double *values, int64_t count, void *elements,
                        CuType type) {
  int64_t i = 0;
  WITH_CONSTANT_TYPE(constant, type,
                     while (i < count && store_checked(elements, i, constant, values[i])) i++)
  if (i == count)
    return CUMATRIX_OK;
  return input_error(in,
                     is_integer_type(type)
                         ? type == CUMATRIX_UINT8 ? "%.17g is not a %s" : "%.17g is not an %s"
                         : "%g is too large for a %s; read it as double",
                     values[i], type_name(type));
}
