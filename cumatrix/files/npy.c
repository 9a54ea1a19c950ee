/* The header of NumPy's .npy: a version, a length, and a Python dictionary of three keys. */
#include "cumatrix/files/formats.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PREAMBLE_BYTES = 10, HEADER_BYTES = 128, LONGEST_HEADER = 10000 /* as in NumPy */ };

static const char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

/* The text after a key of the dictionary and its colon, or "" if there is no such key. */
static const char *value_of(const char *dictionary, const char *key) {
  const char *found = strstr(dictionary, key), *colon = found ? strchr(found, ':') : NULL;
  return colon ? colon + 1 + strspn(colon + 1, " \t\r\n") : "";
}

/* Gives the number of dimensions, or -1 if the text is not a tuple. Only two sizes are kept. */
static int parse_shape(const char *text, int64_t shape[2]) {
  int dimensions = 0;
  if (*text++ != '(')
    return -1;
  for (char *end; is_digit(*(text += strspn(text, " \t\r\n,L"))); text = end) /* L: Python 2 */
    shape[dimensions++ % 2] = strtoll(text, &end, 10);
  return *text == ')' ? dimensions : -1;
}

/* `descr` is a byte order, a kind and a size, such as "<f4". */
static Encoding parse_descr(const char *descr) {
  if (strlen(descr) != 3 || !strchr("<>|=", descr[0]))
    return ENCODING_COUNT;
  return find_encoding(strcmp(descr + 1, "b1") == 0 ? 'u' : descr[1], descr[2] - '0');
}

static CuStatus read_header_text(Input *in, char text[LONGEST_HEADER + 1]) {
  uint8_t version[2], bytes[4] = {0};
  TRY(input_read(in, version, sizeof version));
  if (version[0] < 1 || version[0] > 3)
    return input_error(in, "the .npy version is %d.%d; only 1 to 3 are known", version[0],
                       version[1]);
  TRY(input_read(in, bytes, version[0] == 1 ? 2 : 4));
  int64_t length = bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (int64_t)bytes[3] << 24;
  if (length > LONGEST_HEADER)
    return input_error(in, "the .npy header has %" PRId64 " bytes; the limit is %d", length,
                       LONGEST_HEADER);
  text[length] = '\0';
  return input_read(in, text, length);
}

CuStatus npy_read_header(Input *in, Layout *layout) {
  char text[LONGEST_HEADER + 1];
  TRY(read_header_text(in, text));
  char descr[32];
  int64_t shape[2] = {1, 1};
  int dimensions = parse_shape(value_of(text, "shape"), shape);
  const char *order = value_of(text, "fortran_order");
  bool by_column = strncmp(order, "True", 4) == 0;
  if (dimensions < 0 || (!by_column && strncmp(order, "False", 5) != 0) ||
      sscanf(value_of(text, "descr"), "%*1['\"]%31[^'\"]", descr) != 1)
    return input_error(in, "the .npy header does not describe a plain array: %s",
                       excerpt(text, (int64_t)strlen(text)).text);
  if (dimensions > 2)
    return input_error(in, "the array has %d dimensions; reshape it to one or two", dimensions);
  if (dimensions == 2)
    *layout = (Layout){.rows = shape[0], .cols = shape[1], .by_column = by_column};
  else
    *layout = (Layout){.rows = 1, .cols = shape[0], .is_vector = true};
  layout->encoding = parse_descr(descr);
  layout->swapped = strchr("<>", descr[0]) && descr[0] != native_order;
  if (layout->encoding == ENCODING_COUNT)
    return input_error(
        in, "the dtype is '%s'; only floats, integers and booleans of up to 64 bits are read",
        excerpt(descr, (int64_t)strlen(descr)).text);
  layout->type = encodings[layout->encoding].type;
  return CUMATRIX_OK;
}

CuStatus npy_write_header(Output *out, const CuEntry *entry) {
  enum { LENGTH = HEADER_BYTES - PREAMBLE_BYTES };
  TypeTraits traits = traits_of(entry->type);
  char shape[48], dictionary[HEADER_BYTES];
  if (entry->is_vector)
    (void)snprintf(shape, sizeof shape, "%" PRId64 ",", entry->cols);
  else
    (void)snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64, entry->rows, entry->cols);
  (void)snprintf(dictionary, sizeof dictionary,
                 "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }",
                 traits.bytes == 1 ? '|' : native_order, traits.npy_kind, traits.bytes, shape);
  return output_print(out, "\x93NUMPY\1%c%c%c%-*s\n", 0, LENGTH, 0, LENGTH - 1, dictionary);
}
