/* How a stored matrix lays out its elements, and how those become numbers. */
#ifndef CUMATRIX_FILES_LAYOUT_H
#define CUMATRIX_FILES_LAYOUT_H

#include "cumatrix/element.h"
#include "cumatrix/files/input.h"
#include <math.h>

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

/* Kaldi writes an integer's size in bytes before it. */
typedef struct __attribute__((packed)) TaggedInt32 {
  char tag;
  int32_t value;
} TaggedInt32;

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

/* By NumPy's kind and size; ENCODING_COUNT if there is none. */
INTERNAL Encoding find_encoding(int npy_kind, int bytes);

/* ENCODING_COUNT if no format has the type. */
static inline Encoding encoding_of(CuType type) {
  TypeTraits traits = traits_of(type);
  return traits.npy_kind ? find_encoding(traits.npy_kind, traits.bytes) : ENCODING_COUNT;
}

/* Stores the value. False if that made it overflow or, in an integer type, changed it. */
static inline bool store_checked(void *elements, int64_t index, CuType type, double value) {
  store_element(elements, index, type, value);
  double stored = load_element(elements, index, type);
  return is_integer_type(type) ? stored == value && value < 0x1p63 : !isinf(stored) || isinf(value);
}

/* Decodes any encoding but QUARTILE_CODE8, in this machine's byte order. `in` is for messages. */
INTERNAL CuStatus decode_elements(const Layout *layout, const Input *in, const void *stored,
                                  int64_t count, double *values);

/* Decodes some of one column's QUARTILE_CODE8 bytes, given the column's four quantiles. */
INTERNAL void decode_quartile_codes(const Layout *layout, const char *header, const uint8_t *codes,
                                    int64_t count, float *values, int64_t stride);

/* As store_checked, with a message. */
INTERNAL CuStatus store_elements(const Input *in, const double *values, int64_t count,
                                 void *elements, CuType type);

#endif
