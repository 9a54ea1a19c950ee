/* The header of NumPy's .npy: a version, a length, and a Python dictionary of three keys. */
#include "cumatrix/files/decimal.h"
#include "cumatrix/files/formats.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { PREAMBLE_BYTES = 10, HEADER_BYTES = 128, LONGEST_HEADER = 10000 /* as in NumPy */ };

static const char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

typedef struct Dictionary {
  const char *cursor;
  char descr[32];
  bool has_order, fortran_order, has_shape;
  int dimensions;
  int64_t shape[2];
} Dictionary;

static bool take(Dictionary *d, const char *text) {
  d->cursor += strspn(d->cursor, " \t\r\n");
  bool seen = strncmp(d->cursor, text, strlen(text)) == 0;
  if (seen)
    d->cursor += strlen(text);
  return seen;
}

static bool take_string(Dictionary *d, char *string, size_t room) {
  if (!take(d, "'") && !take(d, "\""))
    return false;
  const char *end = strchr(d->cursor, d->cursor[-1]);
  if (!end || (size_t)(end - d->cursor) >= room)
    return false;
  memcpy(string, d->cursor, (size_t)(end - d->cursor));
  string[end - d->cursor] = '\0';
  d->cursor = end + 1;
  return true;
}

static bool take_shape(Dictionary *d) {
  if (!take(d, "("))
    return false;
  for (d->dimensions = 0; !take(d, ")"); d->dimensions++) {
    int64_t size;
    if (!decimal_take_count(&d->cursor, &size))
      return false;
    if (d->dimensions < 2)
      d->shape[d->dimensions] = size;
    take(d, "L"); /* from Python 2 */
    if (!take(d, ",") && *d->cursor != ')')
      return false;
  }
  return true;
}

static bool take_item(Dictionary *d) {
  char key[16];
  if (!take_string(d, key, sizeof key) || !take(d, ":"))
    return false;
  if (strcmp(key, "descr") == 0)
    return take_string(d, d->descr, sizeof d->descr);
  if (strcmp(key, "shape") == 0)
    return d->has_shape = take_shape(d);
  d->fortran_order = take(d, "True");
  d->has_order = d->fortran_order || take(d, "False");
  return d->has_order && strcmp(key, "fortran_order") == 0;
}

static bool take_dictionary(Dictionary *d) {
  if (!take(d, "{"))
    return false;
  while (!take(d, "}"))
    if (!take_item(d) || (!take(d, ",") && *d->cursor != '}'))
      return false;
  return *d->descr && d->has_order && d->has_shape;
}

/* `descr` is a byte order, a kind and a size, such as "<f4". */
static bool find_encoding(const char *descr, Layout *layout) {
  if (strlen(descr) != 3 || !strchr("<>|=", descr[0]))
    return false;
  int kind = descr[1] == 'b' && descr[2] == '1' ? 'u' : descr[1];
  for (int i = 0; i < ENCODING_COUNT; i++) {
    if (encodings[i].npy_kind == kind && encodings[i].bytes == descr[2] - '0') {
      layout->encoding = (Encoding)i;
      layout->type = encodings[i].type;
      layout->swapped = strchr("<>", descr[0]) && descr[0] != native_order;
      return true;
    }
  }
  return false;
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
  Dictionary d = {.cursor = text, .shape = {1, 1}};
  if (!take_dictionary(&d))
    return input_error(in, "the .npy header does not describe a plain array: %s",
                       excerpt(text, (int64_t)strlen(text)).text);
  if (d.dimensions > 2)
    return input_error(in, "the array has %d dimensions; reshape it to one or two", d.dimensions);
  if (d.dimensions == 2)
    *layout = (Layout){.rows = d.shape[0], .cols = d.shape[1], .by_column = d.fortran_order};
  else
    *layout = (Layout){.rows = 1, .cols = d.shape[0], .is_vector = true};
  if (!find_encoding(d.descr, layout))
    return input_error(
        in, "the dtype is '%s'; only floats, integers and booleans of up to 64 bits are read",
        excerpt(d.descr, (int64_t)strlen(d.descr)).text);
  return CUMATRIX_OK;
}

CuStatus npy_write_header(Output *out, const CuEntry *entry) {
  TypeTraits traits = traits_of(entry->type);
  char shape[48], dictionary[HEADER_BYTES], text[HEADER_BYTES + 1];
  if (entry->is_vector)
    (void)snprintf(shape, sizeof shape, "%" PRId64 ",", entry->cols);
  else
    (void)snprintf(shape, sizeof shape, "%" PRId64 ", %" PRId64, entry->rows, entry->cols);
  (void)snprintf(dictionary, sizeof dictionary,
                 "{'descr': '%c%c%d', 'fortran_order': False, 'shape': (%s), }", native_order,
                 traits.npy_kind, traits.bytes, shape);
  enum { LENGTH = HEADER_BYTES - PREAMBLE_BYTES };
  (void)snprintf(text, sizeof text, "%-*.*s\n", LENGTH - 1, LENGTH - 1, dictionary);
  TRY(output_write(out, NPY_MAGIC));
  TRY(output_write(out, (char[]){1, 0, LENGTH, 0}, 4));
  return output_write(out, text, LENGTH);
}
