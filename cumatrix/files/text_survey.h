/* Reads a table through without converting it, to learn what its rows and columns hold. */
#ifndef CUMATRIX_FILES_TEXT_SURVEY_H
#define CUMATRIX_FILES_TEXT_SURVEY_H

#include "cumatrix/files/text_split.h"
#include <cumatrix/io.h>

/* A set of columns. Only the first 64 are tracked, so that memory is bounded. */
typedef uint64_t ColumnSet;

static inline ColumnSet column_bit(int64_t column) {
  return column < 64 ? 1ULL << column : 0;
}

/* Evidence for the decimal mark. */
typedef struct Marks {
  unsigned proven;                /* the mark of the first unambiguous number, or 0 */
  int64_t point_line, comma_line; /* of the first 1.234 and 1,234, which allow both; or 0 */
} Marks;

/* A summary of one row. Its body is what follows the first cell, which may be a label. */
typedef struct Row {
  int64_t line, cells;
  int64_t extent; /* cells up to the last that is not empty */
  int64_t quoted; /* cells in quotes that no comma calls for */
  ColumnSet filled;
  CellKind first;
  int64_t index;                    /* parse_count of the first cell */
  int64_t body[CELL_MALFORMED + 1]; /* how many cells of each kind */
  int64_t low, high;                /* if the body is rising integers, its ends; or else UNKNOWN */
  bool has_fraction, has_leading_zero; /* the body has a cell like 0.5; like 05 */
  Marks marks;
  Comment comment;
  bool open_quote;
} Row;

/* The first column of some rows. */
typedef struct FirstColumn {
  int64_t rows;
  bool has[CELL_MALFORMED + 1];
  bool not_indices, not_consecutive; /* of Row.index */
  int64_t start;                     /* the first row's index */
} FirstColumn;

/* Lines count from 1, and are 0 where there is no such line. */
typedef struct Survey {
  Row heading;     /* the last title or header, with those above it that have the same shape */
  Row top, second; /* the first rows that are not plainly headings */
  FirstColumn first_column, below_top;
  int64_t width;  /* the fewest cells in a row */
  int64_t extent; /* the largest Row.extent */
  ColumnSet filled;
  bool has_fraction, has_leading_zero;
  Marks marks;
  int64_t first_line, last_line;
  int64_t empty_row;  /* the first row of only separators that has data below it */
  int64_t blank_line; /* the first among the data */
  int64_t error_line; /* the first COMMENT_OR_ERROR */
} Survey;

/* Whether a heading names several columns, rather than being a title. */
static inline bool is_header(const Row *heading) {
  return heading->extent > 1;
}

/* These two start at the cursor, and leave it further on. */

/* How well the separator splits the first rows into numbers. `decimal` is 0 if unknown. */
INTERNAL int64_t separator_score(Input *in, char separator, char decimal);

/* `options` must give the separator. */
INTERNAL CuStatus survey_table(Input *in, const CuTextOptions *options, Survey *survey);

/* Ends a message by naming an option of the command and of CuTextOptions. */
#define OPTION_HINT(option, values) "give --" option " " values " (in C, CuTextOptions." option ")"

#endif
