#define _GNU_SOURCE /* for strtod_l */
#include "cumatrix/files/text_cell.h"
#include "base/integers.h"
#include <fnmatch.h>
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

/* Turns typographic signs and spaces and full-width characters into ASCII, and trims. */
static void normalize(Cell *cell) {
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
  const char *start = cell->text;
  while (to > start && is_space(to[-1]))
    to--;
  while (start < to && is_space(*start))
    start++;
  cell->length = (int)(to - start);
  memmove(cell->text, start, (size_t)cell->length);
  cell->text[cell->length] = '\0';
}

static int count_digits(const char *text) {
  return (int)strspn(text, "0123456789");
}

/* Gives the end of thousands groups such as ",234,567", or NULL if they are malformed. A group has
   three digits; in India, all but the last have two. */
static const char *skip_groups(const char *text) {
  int digits = 0;
  for (char separator = *text; *text == separator; text += 1 + digits) {
    digits = count_digits(text + 1);
    if (digits != 3 && (digits != 2 || separator != ','))
      return NULL;
  }
  return digits == 3 ? text : NULL;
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

/* Rewrites a number as strtod reads it. False if the text is no number with this decimal mark.
   Fortran's exponents are 1.5D3, 1.5Q3 and 1.5+100; 2024Q1 is a date. */
static bool to_strtod_syntax(const char *text, unsigned mark, char *spelling) {
  char point = mark == DECIMAL_POINT ? '.' : ',';
  const char *start = text + is_among(*text, "+-"),
             *name = is_digit(*start) ? NULL : named_value(start);
  if (name)
    return stpcpy(mempcpy(spelling, text, (size_t)(start - text)), name);
  int digits = count_digits(start);
  const char *end = start + digits;
  bool grouped = *end != point && is_among(*end, ".,' ");
  if (grouped && (digits < 1 || digits > 3 || *start == '0' || !(end = skip_groups(end))))
    return false;
  bool has_point = *end == point;
  int fraction = has_point ? count_digits(end + 1) : 0;
  if (digits + fraction == 0 || (has_point && point == ',' && fraction == 0))
    return false;
  for (end += has_point + fraction; text < end; text++)
    if (text < start || is_digit(*text) || *text == point)
      *spelling++ = *text == point ? '.' : *text;
  bool has_letter = is_among(*end, has_point ? "eEdDqQ" : "eEdD");
  const char *exponent = end + has_letter, *power = exponent + is_among(*exponent, "+-");
  int length = count_digits(power);
  stpcpy(stpcpy(spelling, *end ? "e" : ""), exponent);
  return !*end || (!grouped && !power[length] &&
                   (has_letter ? length > 0 : digits <= 1 && fraction > 0 && length == 3));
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
    normalize(cell);
    bool plain = between_commas && !cell->quoted;
    char spelling[SPELLING_BYTES];
    if ((int)strlen(cell->text) == cell->length && !(plain && strchr(cell->text, ' ')))
      for (unsigned mark = DECIMAL_POINT; mark <= DECIMAL_COMMA; mark++)
        cell->marks |= to_strtod_syntax(cell->text, mark, spelling) ? mark : 0;
    if (plain && strchr(cell->text, '.'))
      cell->marks &= DECIMAL_POINT;
  }
  cell->kind = cell->marks                      ? CELL_NUMBER
               : cell->length == 0              ? CELL_EMPTY
               : is_one_of(cell->text, missing) ? CELL_MISSING
               : is_word(cell)                  ? CELL_WORD
                                                : CELL_MALFORMED;
}

static CuStatus store(Values *values, double value) {
  Spool *spool = values->spool;
  CuType type = values->type;
  TRY(spool_reserve(spool, element_bytes(type)));
  TRY(store_elements(values->in, &value, 1, spool->data + spool->held, type));
  spool->held += element_bytes(type);
  values->all_integers &=
      store_checked(&(int32_t){0}, 0, CUMATRIX_INT32, value) && (value != 0 || !signbit(value));
  return CUMATRIX_OK;
}

CuStatus store_missing(Values *values) {
  if (is_integer_type(values->type))
    return input_error(values->in, "a value is missing, and an %s has no NaN",
                       type_name(values->type));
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
  if (!(cell->marks & mark) || !to_strtod_syntax(cell->text, mark, spelling))
    return refuse(cell, advice, values->in);
  bool as_float = !computes_in_double(values->type);
  double value =
      as_float ? strtof_l(spelling, NULL, c_locale()) : strtod_l(spelling, NULL, c_locale());
  if (isinf(value) && !strstr(spelling, "inf"))
    return input_error(values->in, "%s does not fit in a %s",
                       excerpt(cell->text, cell->length).text, as_float ? "float" : "double");
  if (!as_float && integer_was_rounded(spelling, value))
    return input_error(values->in,
                       "the integer %s is too large for a double to hold exactly; "
                       "to have it rounded, end it with .0",
                       excerpt(cell->text, cell->length).text);
  return store(values, value);
}
