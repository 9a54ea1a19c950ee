/* Matrices as text: in Kaldi's brackets, or as bare rows. */
#include "base/integers.h"
#include "cumatrix/element.h"
#include "cumatrix/files/decimal.h"
#include "cumatrix/files/formats.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const TextStyle kaldi_matrix = {" [\n  ", " \n  ", " ]\n", " [ ]\n", ' '};
static const TextStyle kaldi_vector = {" [ ", "", " ]\n", " [ ]\n", ' '};
static const TextStyle kaldi_labels = {"", "", " \n", "\n", ' '};
static const TextStyle marked_labels = {KEY_MARK, "", " \n", KEY_MARK "\n", ' '};
static const TextStyle csv = {"", "\n", "\n", EMPTY_TABLE, ','};
static const TextStyle tsv = {"", "\n", "\n", EMPTY_TABLE, '\t'};
static const TextStyle column = {"", "", "\n", EMPTY_TABLE, '\n'};

enum { PUNCTUATION_BYTES = 8 };

const TextStyle *text_style(CuFormat format, const CuEntry *entry) {
  if (format == CUMATRIX_CSV || format == CUMATRIX_TSV)
    return entry->is_vector ? &column : format == CUMATRIX_CSV ? &csv : &tsv;
  if (format == CUMATRIX_TEXT_ARCHIVE && entry->is_vector && entry->type == CUMATRIX_INT32)
    return text_key_is_distinct(entry->key, (int64_t)strlen(entry->key)) ? &kaldi_labels
                                                                         : &marked_labels;
  if (format == CUMATRIX_KALDI_TEXT || format == CUMATRIX_TEXT_ARCHIVE)
    return entry->is_vector ? &kaldi_vector : &kaldi_matrix;
  return NULL;
}

static char *print_element(char *text, const void *elements, CuType type, int64_t i) {
  switch (type) {
  case CUMATRIX_FLOAT:
  case CUMATRIX_DOUBLE:
    return decimal_print(text, load_element(elements, i, type), type == CUMATRIX_FLOAT);
  case CUMATRIX_INT32:
    return text + snprintf(text, DECIMAL_BYTES, "%" PRId32, ((const int32_t *)elements)[i]);
  }
  __builtin_unreachable();
}

/* Whether a table may start 0,1,2..., as pandas' header does. It then starts +0, which no header
   does. A row that goes on in the next block is not known to differ. */
static bool may_look_like_header(const CuEntry *entry, const void *elements, int64_t count) {
  for (int64_t i = 0; i < smaller(count, entry->cols); i++) {
    double value = load_element(elements, i, entry->type);
    if (value != (double)i || signbit(value))
      return false;
  }
  return entry->rows > 1 && entry->cols > 1;
}

CuStatus text_write(Output *out, const TextStyle *style, const CuEntry *entry, int64_t first,
                    const void *elements, int64_t count) {
  if (first == 0 && (style == &csv || style == &tsv) &&
      may_look_like_header(entry, elements, count))
    TRY(output_write(out, "+", 1));
  int64_t col = first % entry->cols;
  for (int64_t i = 0; i < count; i++) {
    TRY(output_reserve(out, PUNCTUATION_BYTES + DECIMAL_BYTES));
    char *text = out->cursor;
    if (col > 0)
      *text++ = style->separator;
    else
      for (const char *mark = first + i == 0 ? style->opening : style->row_break; *mark; mark++)
        *text++ = *mark;
    out->cursor = print_element(text, elements, entry->type, i);
    col = col + 1 < entry->cols ? col + 1 : 0;
  }
  return CUMATRIX_OK;
}
