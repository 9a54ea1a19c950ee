#define _GNU_SOURCE /* for strtod_l */
#include "cumatrix/files/decimal.h"
#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t shared_locale;

static void make_locale(void) {
  shared_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static locale_t c_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_locale);
  return shared_locale;
}

double decimal_parse(const char *text, bool as_float) {
  return as_float ? strtof_l(text, NULL, c_locale()) : strtod_l(text, NULL, c_locale());
}

bool decimal_take_count(const char **cursor, int64_t *count) {
  if (!isdigit((unsigned char)**cursor))
    return false;
  char *end;
  errno = 0;
  *count = strtoll(*cursor, &end, 10);
  *cursor = end;
  return errno == 0;
}

/* A float must also survive readers that round to double first, as NumPy does. */
static bool reads_back(const char *text, double value, bool as_float) {
  double parsed = decimal_parse(text, false);
  return as_float ? (float)parsed == value && decimal_parse(text, true) == value : parsed == value;
}

char *decimal_print(char text[DECIMAL_BYTES], double value, bool as_float) {
  enum { INTEGER_DIGITS = 16 }; /* integers of up to this many digits get no exponent */
  int digits = as_float ? FLT_DIG : DBL_DIG, length;
  if (fabs(value) < 1e16 && value == trunc(value))
    digits = INTEGER_DIGITS;
  else if (fabs(value) < (as_float ? FLT_MIN : DBL_MIN))
    digits = 1;
  locale_t callers = uselocale(c_locale());
  do
    length = snprintf(text, DECIMAL_BYTES, "%.*g", digits, value);
  while (digits++ < DBL_DECIMAL_DIG && !reads_back(text, value, as_float));
  uselocale(callers);
  return text + length;
}
