/* The C library's conversions to and from decimal text, whatever the program's locale. */
#ifndef CUMATRIX_FILES_DECIMAL_H
#define CUMATRIX_FILES_DECIMAL_H

#include "base/linkage.h"
#include <stdbool.h>
#include <stdint.h>

enum { DECIMAL_BYTES = 32 };

/* strtod, or strtof if `as_float`. */
INTERNAL double decimal_parse(const char *text, bool as_float);

/* Reads digits and moves past them. False if there are none, or too many for an int64_t. */
INTERNAL bool decimal_take_count(const char **cursor, int64_t *count);

/* Writes few digits, but enough to give back the same double or float, and returns their end.
   A NaN keeps only its sign, since neither Kaldi nor NumPy reads a payload. */
INTERNAL char *decimal_print(char text[DECIMAL_BYTES], double value, bool as_float);

#endif
