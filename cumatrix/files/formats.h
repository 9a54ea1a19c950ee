/* What is particular to each file format. */
#ifndef CUMATRIX_FILES_FORMATS_H
#define CUMATRIX_FILES_FORMATS_H

#include "cumatrix/files/output.h"
#include "cumatrix/files/text_cell.h"
#include <cumatrix/io.h>

#define KALDI_MAGIC "\0B"
#define NPY_MAGIC "\x93NUMPY"

static inline bool is_archive(CuFormat format) {
  return format == CUMATRIX_ARCHIVE || format == CUMATRIX_TEXT_ARCHIVE;
}

static inline bool is_key_byte(int byte) {
  return byte > ' ' && byte != 0x7f && byte != 0xff;
}

/* The length of the key that starts `ahead` bytes on; LONGEST_WORD + 1 if it is too long. */
static inline int64_t key_length(Input *in, int64_t ahead) {
  int64_t length = 0;
  while (length <= LONGEST_WORD && is_key_byte(input_peek_at(in, ahead + length)))
    length++;
  return length;
}

/* These start after the magic, and stop at the first element. */
INTERNAL CuStatus kaldi_read_header(Input *in, Layout *layout);
INTERNAL CuStatus npy_read_header(Input *in, Layout *layout);

INTERNAL CuStatus kaldi_write_header(Output *out, const CuEntry *entry);
INTERNAL CuStatus kaldi_write_integers(Output *out, const CuEntry *entry, const int32_t *integers,
                                       int64_t count);
INTERNAL CuStatus npy_write_header(Output *out, const CuEntry *entry);

/* Parses one matrix into `spool`. `type` is the one wanted, or CUMATRIX_AS_STORED. Numbers without
   brackets are a table that fills the file or, if `table` is NULL, a vector that fills the line. */
INTERNAL CuStatus text_read(Input *in, const CuTextOptions *table, int type, Spool *spool,
                            Layout *layout);

/* Reads a table to the end of the input, and sets the layout's `rows` and `cols`. */
INTERNAL CuStatus text_read_table(const CuTextOptions *options, Values *values, Layout *layout);

/* Moves past comments, and white space that can hold no cell. */
INTERNAL void text_skip_comments(Input *in);

/* Whether a file starts as a text archive does. It may move past comments. */
INTERNAL bool text_is_archive(Input *in);

/* "7 1 2 3" could be a table's row. So an integer vector whose key is not distinct from a table's
   cells starts with KEY_MARK: white space to Kaldi, but of a kind that no table has. */
#define KEY_MARK "\t \t"
INTERNAL bool text_key_is_distinct(const char *key, int64_t length);

/* An empty matrix as CSV or TSV. A file of no bytes is refused, as its writer may have failed. */
#define EMPTY_TABLE "# empty matrix\n"

/* The punctuation of a matrix in text. */
typedef struct TextStyle {
  const char *opening, *row_break, *closing, *if_empty;
  char separator;
} TextStyle;

/* NULL for a binary format. */
INTERNAL const TextStyle *text_style(CuFormat format, const CuEntry *entry);

/* Writes the entry's elements from number `first` on, each with the punctuation before it. */
INTERNAL CuStatus text_write(Output *out, const TextStyle *style, const CuEntry *entry,
                             int64_t first, const void *elements, int64_t count);

#endif
