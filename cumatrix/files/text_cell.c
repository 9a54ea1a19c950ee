#include "cumatrix/files/text_cell.h"
#include "base/integers.h"
#include "cumatrix/files/decimal.h"
#include "cumatrix/files/layout.h"
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { SPELLING_BYTES = LONGEST_WORD + 4 };

static bool is_one_of(const char *text, const char *const *words) {
  while (*words && strcmp(text, *words) != 0)
    words++;
  return *words;
}

static bool is_among(char c, const char *set) {
  return c && strchr(set, c);
}

/* Replaces the signs and spaces of typesetters and spreadsheets, and full-width characters. */
static void fold_to_ascii(Cell *cell) {
  static const char *const folds[][2] = {{"\u2212", "-"}, {"\u2013", "-"}, {"\u2019", "'"},
                                         {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "},
                                         {"\xa0", " "}};
  char *to = cell->text;
  for (const char *from = to, *end = to + cell->length; from < end; to++) {
    const char *start = from;
    *to = *from++;
    if (!(*to & 0x80))
      continue;
    if (strncmp(start, "\xef\xbc", 2) == 0 && start[2] & 0x80) {
      *to = (char)((start[2] & 0x3f) + ' ');
      from = start + 3;
    }
    for (int i = 0; from == start + 1 && i < COUNT_OF(folds); i++) {
      if (strncmp(start, folds[i][0], strlen(folds[i][0])) == 0) {
        *to = *folds[i][1];
        from = start + strlen(folds[i][0]);
      }
    }
  }
  cell->length = (int)(to - cell->text);
}

static void trim(Cell *cell) {
  int first = 0;
  while (cell->length > 0 && is_space(cell->text[cell->length - 1]))
    cell->length--;
  while (first < cell->length && is_space(cell->text[first]))
    first++;
  cell->length -= first;
  memmove(cell->text, cell->text + first, (size_t)cell->length);
  cell->text[cell->length] = '\0';
}

/* A number on its way from the file's spelling to the C library's. */
typedef struct Respelling {
  const char *from;
  char *to;
} Respelling;

static int copy_digits(Respelling *r) {
  int count = 0;
  for (; is_digit(*r->from); count++)
    *r->to++ = *r->from++;
  return count;
}

static void copy_sign(Respelling *r) {
  if (*r->from == '+' || *r->from == '-')
    *r->to++ = *r->from++;
}

/* Groups have three digits; in India, all but the last have two. */
static bool copy_groups(Respelling *r) {
  int digits = 0;
  for (char separator = *r->from; *r->from == separator;) {
    r->from++;
    digits = copy_digits(r);
    if (digits != 3 && (digits != 2 || separator != ','))
      return false;
  }
  return digits == 3;
}

/* Fortran also writes 1.5D3 and 1.5Q3, and 1.5+100 with no letter. 2024Q1 is not a number. */
static bool copy_exponent(Respelling *r, bool has_fraction, bool may_lack_letter) {
  bool has_letter = is_among(*r->from, "eE") ||
                    (is_among(*r->from, "dDqQ") && (has_fraction || !is_digit(r->from[1])));
  r->from += has_letter;
  *r->to++ = 'e';
  copy_sign(r);
  int digits = copy_digits(r);
  return has_letter ? digits > 0 : may_lack_letter && digits == 3;
}

static const char *named_value(const char *text) {
  static const char *const names[][2] = {
      {"inf", "inf"},     {"infinity", "inf"}, {"nan", "nan"},  {"nan(ind)", "nan"}, {"true", "1"},
      {"false", "0"},     {"wahr", "1"},       {"falsch", "0"}, {"vrai", "1"},       {"faux", "0"},
      {"verdadero", "1"}, {"verdadeiro", "1"}, {"vero", "1"},   {"falso", "0"}};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (strcasecmp(text, names[i][0]) == 0)
      return names[i][1];
  return NULL;
}

/* False if the text is no number with this decimal mark. */
static bool respell(const char *text, unsigned mark, char spelling[SPELLING_BYTES]) {
  bool point = mark == DECIMAL_POINT;
  *spelling = '\0';
  Respelling r = {text, spelling};
  copy_sign(&r);
  const char *name = is_digit(*r.from) ? NULL : named_value(r.from);
  if (name)
    return memcpy(r.to, name, strlen(name) + 1);
  bool leading_zero = *r.from == '0';
  int whole = copy_digits(&r), fraction = 0;
  bool grouped = is_among(*r.from, point ? ",' " : ".' ");
  if (grouped && (whole < 1 || whole > 3 || leading_zero || !copy_groups(&r)))
    return false;
  if (*r.from == (point ? '.' : ',')) {
    r.from++;
    *r.to++ = '.';
    fraction = copy_digits(&r);
    if (fraction == 0 && !point)
      return false;
  }
  if (*r.from &&
      (grouped || !copy_exponent(&r, strchr(text, point ? '.' : ','), whole <= 1 && fraction > 0)))
    return false;
  *r.to = '\0';
  return whole + fraction > 0 && !*r.from;
}

static bool is_date_or_time(const char *text) {
  int date = 0, period = 0, time = 0;
  (void)sscanf(text, "%*[0-9]%*1[-/.]%*[0-9A-Za-z]%*1[-/.]%*[0-9]%n", &date);
  (void)sscanf(text, "%*4[0-9]%*1[-Q]%*2[0-9]%n", &period); /* 2024-01, 2024Q1 */
  (void)sscanf(text, "%*[0-9]:%*[0-9]%n", &time);
  return date >= (int)strlen("1/1/24") || (period >= (int)strlen("2024Q1") && !text[period]) ||
         time > 0;
}

/* Headers and labels are dropped, so a damaged or decorated number must not count as a word. */
static bool is_word(const Cell *cell) {
  const char *text = cell->text;
  bool is_error = *text == '#' || fnmatch("[!0-9]*[!0-9]:5[0-9][0-9]", text, 0) == 0; /* Err:502 */
  bool is_price = fnmatch("[A-Z][A-Z][A-Z] *[0-9][.,][0-9][0-9]", text, 0) == 0 ||
                  fnmatch("*$*[0-9][.,][0-9][0-9]", text, 0) == 0;
  if (is_error || is_price || (int)strlen(text) < cell->length)
    return false;
  if (strspn(text, "-=_") >= 3 || is_date_or_time(text)) /* the first underlines a header */
    return true;
  text += text[0] == '=' && text[1] == '"'; /* ="1.5" */
  text += strspn(text, "+-.,()<>~*?%$'\" \u00a3\u00a5\u00b1");
  if (*text == '\xe2' &&
      cell->text + cell->length > text + 3) /* U+2xxx: a currency or maths sign */
    text += 3 + (text[3] == ' ');
  bool is_arabic_digit = *text == '\xd9' && text[1] >= '\xa0' && text[1] <= '\xa9';
  return *text && !is_digit(*text) && !is_arabic_digit;
}

void cell_classify(Cell *cell, bool between_commas) {
  static const char *const missing[] = {"NA",   "N/A",  "n/a",  "n.a.", "<NA>", "NULL",
                                        "null", "None", "N.A.", "na",   "n.d.", NULL};
  cell->text[cell->length] = '\0';
  cell->marks = 0;
  if (cell->length <= LONGEST_WORD) {
    fold_to_ascii(cell);
    trim(cell);
    bool plain = between_commas && !cell->quoted;
    char spelling[SPELLING_BYTES];
    if ((int)strlen(cell->text) == cell->length && !(plain && strchr(cell->text, ' ')))
      for (unsigned mark = DECIMAL_POINT; mark <= DECIMAL_COMMA; mark++)
        cell->marks |= respell(cell->text, mark, spelling) ? mark : 0;
    if (plain && strchr(cell->text, '.'))
      cell->marks &= DECIMAL_POINT;
  }
  cell->kind = cell->marks                      ? CELL_NUMBER
               : cell->length == 0              ? CELL_EMPTY
               : is_one_of(cell->text, missing) ? CELL_MISSING
               : is_word(cell)                  ? CELL_WORD
                                                : CELL_BROKEN;
}

int64_t cell_count(const Cell *cell) {
  const char *cursor = cell->text;
  int64_t count;
  return decimal_take_count(&cursor, &count) && !*cursor ? count : UNKNOWN;
}

static CuStatus store(Values *values, double value) {
  float narrow = (float)value;
  bool as_float = values->type == CUMATRIX_FLOAT;
  int size = as_float ? sizeof narrow : sizeof value;
  Spool *spool = values->spool;
  TRY(spool_reserve(spool, size));
  memcpy(spool->data + spool->held, as_float ? (void *)&narrow : (void *)&value, (size_t)size);
  spool->held += size;
  values->all_integers &= is_int32(value) && (value != 0 || !signbit(value));
  return CUMATRIX_OK;
}

CuStatus store_missing(Values *values) {
  if (values->type == CUMATRIX_INT32)
    return input_error(values->in, "a value is missing, and an int32 has no NaN");
  return store(values, NAN);
}

static CuStatus refuse(const Cell *cell, const char *advice, const Input *in) {
  Excerpt shown = excerpt(cell->text, cell->length);
  if (cell->length > LONGEST_WORD)
    return input_error(in, "\"%s\" is too long for a number; the limit is %d bytes", shown.text,
                       LONGEST_WORD);
  if ((int)strlen(cell->text) < cell->length)
    advice = "; the file is not text, Kaldi binary or .npy";
  else if (*cell->text == '#')
    advice = "; if it is a spreadsheet's error, clear the cell; if a comment, put a space after #";
  else if (cell->kind == CELL_NUMBER)
    advice = " with the decimal mark of the rest; use one mark throughout";
  return input_error(in, "\"%s\" is not a number%s", shown.text, advice);
}

/* Whether the text is an integer, and the double is another one. */
static bool integer_was_rounded(const char *spelling, double value) {
  if (fabs(value) < 0x1p53 || strpbrk(spelling, ".en"))
    return false;
  char exact[SPELLING_BYTES];
  (void)snprintf(exact, sizeof exact, "%.0f", fabs(value));
  return strcmp(exact, spelling + strspn(spelling, "+-0")) != 0;
}

CuStatus cell_store(const Cell *cell, unsigned mark, const char *advice, Values *values) {
  if (cell->kind == CELL_EMPTY || cell->kind == CELL_MISSING)
    return store_missing(values);
  char spelling[SPELLING_BYTES];
  if (!(cell->marks & mark) || !respell(cell->text, mark, spelling))
    return refuse(cell, advice, values->in);
  int type = values->type;
  double value = decimal_parse(spelling, type == CUMATRIX_FLOAT);
  if ((isinf(value) && !strstr(spelling, "inf")) || (type == CUMATRIX_INT32 && !is_int32(value)))
    return input_error(values->in, "%s does not fit in %s", excerpt(cell->text, cell->length).text,
                       type == CUMATRIX_FLOAT   ? "a float"
                       : type == CUMATRIX_INT32 ? "an int32"
                                                : "a double");
  if (type != CUMATRIX_FLOAT && integer_was_rounded(spelling, value))
    return input_error(values->in,
                       "the integer %s is too large for a double to hold exactly; "
                       "to have it rounded, end it with .0",
                       excerpt(cell->text, cell->length).text);
  return store(values, value);
}
