/* Files: Kaldi's matrices, vectors, archives and scp lists, NumPy's .npy, and rows of text.

   A path may be "-", for standard input or output. No path or file ever runs a command. */
#ifndef CUMATRIX_IO_H
#define CUMATRIX_IO_H

#include <cumatrix/matrix.h>

/* What a writer writes. A reader tells the format from the contents. */
typedef enum CuFormat {
  CUMATRIX_BY_NAME,      /* as cu_format_from_name says */
  CUMATRIX_KALDI_BINARY, /* .mat, .vec, .bin or no ending */
  CUMATRIX_KALDI_TEXT,   /* .txt or "-" */
  CUMATRIX_ARCHIVE,      /* .ark, "ark:PATH", or "ark,scp:PATH,LIST" to write a list too */
  CUMATRIX_TEXT_ARCHIVE, /* "ark,t:PATH" */
  CUMATRIX_NPY,          /* .npy */
  CUMATRIX_CSV,          /* .csv: bare rows, with commas */
  CUMATRIX_TSV,          /* .tsv: bare rows, with tabs */
  CUMATRIX_RAW           /* .raw: the elements' bytes alone, which cannot be read back */
} CuFormat;

/* Gives CUMATRIX_BY_NAME if the name does not tell. */
CUMATRIX_API CuFormat cu_format_from_name(const char *path);

/* In place of a CuType: whichever of float, double and int32 holds the file's values exactly. For
   text that is double. */
#define CUMATRIX_AS_STORED (-1)

/* Make a new matrix or vector on the selected device from a file that holds just one. They do not
   free what the struct held, and on failure they leave it as it was. A vector reads as a matrix
   of one row; one row or one column reads as a vector. */
CUMATRIX_API CuStatus cu_matrix_read(CuMatrix *m, const char *path, int type);
CUMATRIX_API CuStatus cu_vector_read(CuVector *v, const char *path, int type);

/* What a row or an unnamed column with nothing in it is. */
typedef enum CuEmpty { CUMATRIX_EMPTY_DETECT, CUMATRIX_EMPTY_SKIP, CUMATRIX_EMPTY_NAN } CuEmpty;

#define CUMATRIX_TEXT_NONE (-1)

/* The layout of a text table. A member that is 0 is told from the contents; where they are
   ambiguous, the error names the member to set. Text in brackets and other formats ignore it. */
typedef struct CuTextOptions {
  int64_t header; /* the lines above the data, or CUMATRIX_TEXT_NONE */
  int64_t labels; /* the columns of row labels on its left, or CUMATRIX_TEXT_NONE */
  char separator; /* ',', ';', '\t', '|', ':', or ' ' for any run of spaces and tabs */
  char decimal;   /* '.' or ',' */
  CuEmpty empty;
} CuTextOptions;

/* As cu_matrix_read, with options. */
CUMATRIX_API CuStatus cu_matrix_read_text(CuMatrix *m, const char *path, int type,
                                          const CuTextOptions *options);

/* On failure, a file that was at `path` is left whole. */
CUMATRIX_API CuStatus cu_matrix_write(const CuMatrix *m, const char *path, CuFormat format);
CUMATRIX_API CuStatus cu_vector_write(const CuVector *v, const char *path, CuFormat format);

/* The rest serves archives, and matrices that are larger than memory. A reader or a writer is for
   one thread at a time. Once its file has failed, it can only be closed or discarded. */

/* One matrix or vector of a file. */
typedef struct CuEntry {
  const char *key; /* NULL outside archives and scp lists */
  int64_t rows, cols;
  CuType type;
  bool is_vector; /* then rows is 1 */
} CuEntry;

typedef struct CuReader CuReader;

/* `type` is the CuType that the entries shall have, or CUMATRIX_AS_STORED. */
CUMATRIX_API CuStatus cu_reader_open(CuReader **reader, const char *path, int type);

/* Applies to the entries that the reader has yet to move to. */
CUMATRIX_API CuStatus cu_reader_set_text_options(CuReader *reader, const CuTextOptions *options);

/* Moves to the next entry, past whatever is unread. `*entry` is NULL at the end of the file, and
   otherwise lasts until the next move. */
CUMATRIX_API CuStatus cu_reader_next(CuReader *reader, const CuEntry **entry);

/* Moves to the next entry that has this key. A file with one matrix and no key matches any. In an
   scp list, the files of other keys are not opened. */
CUMATRIX_API CuStatus cu_reader_find(CuReader *reader, const char *key, const CuEntry **entry);

/* Read the whole entry, as cu_matrix_read and cu_vector_read do. */
CUMATRIX_API CuStatus cu_reader_matrix(CuReader *reader, CuMatrix *m);
CUMATRIX_API CuStatus cu_reader_vector(CuReader *reader, CuVector *v);

/* Fills x, of any shape, type and device, with the entry's next elements in row order.
   If the file fails, x may be partly filled. */
CUMATRIX_API CuStatus cu_reader_read(CuReader *reader, const CuMatrix *x);

/* Harmless on NULL. */
CUMATRIX_API void cu_reader_close(CuReader *reader);

typedef struct CuWriter CuWriter;

CUMATRIX_API CuStatus cu_writer_open(CuWriter **writer, const char *path, CuFormat format);

/* Add a whole entry. An archive needs a key; other formats ignore it, and take one entry. */
CUMATRIX_API CuStatus cu_writer_matrix(CuWriter *writer, const char *key, const CuMatrix *m);
CUMATRIX_API CuStatus cu_writer_vector(CuWriter *writer, const char *key, const CuVector *v);

/* Add an entry in blocks: begin it, then write its elements in row order. A block has the entry's
   type, and any shape and device. */
CUMATRIX_API CuStatus cu_writer_begin(CuWriter *writer, const CuEntry *entry);
CUMATRIX_API CuStatus cu_writer_write(CuWriter *writer, const CuMatrix *x);

/* Each of these frees the writer. Only a commit that succeeds puts the file at its path; pipes
   and devices get their bytes as they are written. Discarding NULL is harmless. */
CUMATRIX_API CuStatus cu_writer_commit(CuWriter *writer);
CUMATRIX_API void cu_writer_discard(CuWriter *writer);

#ifndef CUMATRIX_NO_GENERICS
#define cu_reader_read(reader, x) cu_reader_read(reader, CUMATRIX_ANY(x))
#define cu_writer_write(writer, x) cu_writer_write(writer, CUMATRIX_ANY(x))
#endif

#endif
