/* Splits lines of text into cells, and tells comments from cells. */
#ifndef CUMATRIX_FILES_TEXT_SPLIT_H
#define CUMATRIX_FILES_TEXT_SPLIT_H

#include "cumatrix/files/text_cell.h"

typedef enum Comment {
  NO_COMMENT,
  COMMENT,
  COMMENT_OR_ERROR /* a word in capitals that ends its line: #END, or German Excel's #NV */
} Comment;

INTERNAL Comment comment_ahead(Input *in, int64_t ahead);

/* One row on its way through split_cell. Quotes are as in RFC 4180. */
typedef struct Splitter {
  Input *in;
  unsigned char separator; /* ' ' stands for any run of spaces and tabs */
  int64_t cells;           /* so far */
  bool after_separator;
  bool open_quote; /* a quote swallowed line ends, and was not closed where its cell ends */
  Comment comment; /* that ended the row */
} Splitter;

/* Gives the next cell, classified. At the end of the row it takes the line end and returns false.
   A line with only white space or a comment has no cells. */
INTERNAL bool split_cell(Splitter *splitter, Cell *cell);

#endif
