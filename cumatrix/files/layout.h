/* How a stored matrix lays out its elements, and how those become numbers. */
#ifndef CUMATRIX_FILES_LAYOUT_H
#define CUMATRIX_FILES_LAYOUT_H

#include "cumatrix/element.h"
#include "cumatrix/files/input.h"

typedef enum Encoding {
  FLOAT16,
  FLOAT32,
  FLOAT64,
  INT8,
  INT16,
  INT32,
  INT64,
  UINT8,
  UINT16,
  UINT32,
  UINT64,
  TAGGED_INT32,   /* Kaldi's integer vectors */
  LINEAR_CODE8,   /* Kaldi's CM3 */
  LINEAR_CODE16,  /* Kaldi's CM2 */
  QUARTILE_CODE8, /* Kaldi's CM */
  ENCODING_COUNT
} Encoding;

enum { INT32_TAG = 4, QUARTILE_BYTES = 8 };

typedef struct Layout {
  int64_t rows, cols;
  bool is_vector; /* then rows is 1 */
  bool by_column;
  bool swapped; /* the bytes are not in this machine's order */
  Encoding encoding;
  CuType type;      /* holds the values exactly */
  float min, range; /* of the codes */
} Layout;

typedef struct EncodingTraits {
  int bytes;
  CuType type;
  char npy_kind; /* 0 if NumPy has no such type */
} EncodingTraits;

INTERNAL const EncodingTraits encodings[ENCODING_COUNT];

static inline Encoding encoding_of(CuType type) {
  switch (type) {
  case CUMATRIX_FLOAT:
    return FLOAT32;
  case CUMATRIX_DOUBLE:
    return FLOAT64;
  case CUMATRIX_INT32:
    return INT32;
  }
  __builtin_unreachable();
}

static inline bool is_int32(double value) {
  return value >= INT32_MIN && value <= INT32_MAX && value == (int32_t)value;
}

/* Decodes any encoding but QUARTILE_CODE8, in this machine's byte order. `in` is for messages. */
INTERNAL CuStatus decode_elements(const Layout *layout, const Input *in, const void *stored,
                                  int64_t count, double *values);

/* Decodes some of one column's QUARTILE_CODE8 bytes, given the column's four marks. */
INTERNAL void decode_quartile_codes(const Layout *layout, const char *marks, const uint8_t *codes,
                                    int64_t count, float *values, int64_t stride);

/* Rounds to float, but refuses to overflow, or to change a value to make it int32. */
INTERNAL CuStatus store_elements(const Input *in, const double *values, int64_t count,
                                 void *elements, CuType type);

#endif
