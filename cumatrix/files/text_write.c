/* Matrices as text: in Kaldi's brackets, or as bare rows. */
#define _GNU_SOURCE /* for strtod_l */
#include "base/integers.h"
#include "cumatrix/files/formats.h"
#include <stdio.h>

static const TextStyle kaldi_matrix = {" [\n  ", " \n  ", " ]\n", " [ ]\n", ' '};
static const TextStyle kaldi_vector = {" [ ", "", " ]\n", " [ ]\n", ' '};
static const TextStyle integer_vector = {"", "", " \n", "\n", ' '};
static const TextStyle marked_integer_vector = {KEY_MARK, "", " \n", KEY_MARK "\n", ' '};
static const TextStyle csv = {"", "\n", "\n", EMPTY_TABLE, ','};
static const TextStyle tsv = {"", "\n", "\n", EMPTY_TABLE, '\t'};
static const TextStyle column = {"", "", "\n", EMPTY_TABLE, '\n'};

enum { PUNCTUATION_BYTES = 8, DECIMAL_BYTES = 32 };

const TextStyle *text_style(CuFormat format, const CuEntry *entry) {
  if (format == CUMATRIX_CSV || format == CUMATRIX_TSV)
    return entry->is_vector ? &column : format == CUMATRIX_CSV ? &csv : &tsv;
  if (format == CUMATRIX_TEXT_ARCHIVE && entry->is_vector && is_integer_type(entry->type))
    return text_key_is_distinct(entry->key, (int64_t)strlen(entry->key)) ? &integer_vector
                                                                         : &marked_integer_vector;
  if (format == CUMATRIX_KALDI_TEXT || format == CUMATRIX_TEXT_ARCHIVE)
    return entry->is_vector ? &kaldi_vector : &kaldi_matrix;
  return NULL;
}

/* A float must also survive readers that round to double first, as NumPy does. */
static bool reads_back(const char *text, double value, bool as_float) {
  double parsed = strtod_l(text, NULL, c_locale());
  return as_float ? (float)parsed == value && strtof_l(text, NULL, c_locale()) == value
                  : parsed == value;
}

/* Writes few digits, but enough to give back the same bits, and returns their end. */
static char *print_number(char text[DECIMAL_BYTES], double value, bool as_float) {
  if (fabs(value) < 1e16 && value == trunc(value)) /* an integer, with no exponent */
    return text + snprintf(text, DECIMAL_BYTES, "%s%lld", signbit(value) ? "-" : "",
                           (long long)fabs(value));
  bool is_subnormal = fabs(value) < (as_float ? FLT_MIN : DBL_MIN);
  int digits = is_subnormal ? 1 : as_float ? FLT_DIG : DBL_DIG, length;
  locale_t callers = uselocale(c_locale());
  do
    length = snprintf(text, DECIMAL_BYTES, "%.*g", digits, value);
  while (digits++ < DBL_DECIMAL_DIG && !reads_back(text, value, as_float));
  uselocale(callers);
  return text + length;
}

/* Whether a table may start 0,1,2..., as pandas' header does. It then starts +0, which no header
   does. Only the first block is looked at. */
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
      text = stpcpy(text, first + i == 0 ? style->opening : style->row_break);
    out->cursor = print_number(text, load_element(elements, i, entry->type),
                               !computes_in_double(entry->type));
    col = col + 1 < entry->cols ? col + 1 : 0;
  }
  return CUMATRIX_OK;
}
