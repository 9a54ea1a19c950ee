/* One cell of text: what it holds, and its value. */
#ifndef CUMATRIX_FILES_TEXT_CELL_H
#define CUMATRIX_FILES_TEXT_CELL_H

#include "cumatrix/files/layout.h"
#include "cumatrix/files/spool.h"
#include <locale.h>

/* glibc keeps one static C locale, so this neither allocates nor fails. */
static inline locale_t c_locale(void) {
  return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

typedef enum CellKind {
  CELL_EMPTY,
  CELL_MISSING, /* NA and the like */
  CELL_NUMBER,
  CELL_WORD,     /* may be a title, a name or a label */
  CELL_MALFORMED /* stands where a number was meant: 1.2.3, 5%, #REF!, ***** */
} CellKind;

/* Decimal marks, as a set. 1,234 is a number with either; 1,5 only with the comma. */
enum { DECIMAL_POINT = 1, DECIMAL_COMMA = 2, EITHER_MARK = 3 };

typedef struct Cell {
  int length; /* LONGEST_WORD + 1 if the text was cut off */
  bool quoted;
  CellKind kind;
  unsigned marks; /* with which it is a number */
  char text[LONGEST_WORD + 2];
} Cell;

static inline void cell_append(Cell *cell, int byte) {
  if (cell->length <= LONGEST_WORD)
    cell->text[cell->length++] = (char)byte;
}

/* Trims and terminates the text, and sets `kind` and `marks`. Between commas, a cell without
   quotes can have neither a decimal comma nor spaces among its digits. */
INTERNAL void cell_classify(Cell *cell, bool between_commas);

/* Where the values go. */
typedef struct Values {
  Input *in; /* for messages */
  Spool *spool;
  CuType type;
  bool all_integers; /* cleared by a value that is no int32 */
} Values;

/* Appends the value; a cell that is empty or missing gives NaN.
   If the cell is no number with `mark`, the message ends with `advice`. */
INTERNAL CuStatus cell_store(const Cell *cell, unsigned mark, const char *advice, Values *values);
INTERNAL CuStatus store_missing(Values *values);

#endif
