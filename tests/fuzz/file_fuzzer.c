/* Reads arbitrary bytes as a file. Whatever reads must also survive a trip through text.
   The first byte chooses the type, the name and the text options; the rest is the file. */
#include <cumatrix/cumatrix.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 4096, FD_PATH_BYTES = 32 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition) {
  if (condition)
    return;
  fprintf(stderr, "the last error was: %s\n", cu_last_error());
  abort();
}

static double element(const CuMatrix *m, int64_t i) {
  int64_t at = i / m->cols * m->stride + i % m->cols;
  if (m->type == CUMATRIX_INT32)
    return ((int32_t *)m->data)[at];
  return m->type == CUMATRIX_FLOAT ? ((float *)m->data)[at] : ((double *)m->data)[at];
}

static void check_round_trip(const CuMatrix *m, const char *path) {
  CuMatrix again;
  require(cu_matrix_write(m, path, CUMATRIX_BY_NAME) == CUMATRIX_OK);
  require(cu_matrix_read(&again, path, m->type) == CUMATRIX_OK);
  require(unlink(path) == 0 && again.rows * again.cols == m->rows * m->cols);
  for (int64_t i = 0; i < m->rows * m->cols; i++) {
    double a = element(m, i), b = element(&again, i);
    require((a == b || (isnan(a) && isnan(b))) && !signbit(a) == !signbit(b));
  }
  cu_matrix_free(&again);
}

static void read_all(const char *path, int type, const CuTextOptions *options) {
  CuReader *reader;
  const CuEntry *entry;
  if (cu_reader_open(&reader, path, type) != CUMATRIX_OK)
    return;
  require(cu_reader_set_text_options(reader, options) == CUMATRIX_OK);
  for (int count = 0; cu_reader_next(reader, &entry) == CUMATRIX_OK && entry; count++) {
    CuMatrix m;
    if (count % 4 == 3 || cu_reader_matrix(reader, &m) != CUMATRIX_OK)
      continue;
    if (count == 0)
      check_round_trip(&m, "again.txt");
    if (count == 0 && m.rows * m.cols > 0)
      check_round_trip(&m, m.rows % 2 ? "again.csv" : "again.tsv");
    cu_matrix_free(&m);
  }
  cu_reader_close(reader);
}

static void put(int descriptor, const uint8_t *bytes, size_t size) {
  require(write(descriptor, bytes, size) == (ssize_t)size && close(descriptor) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const names[] = {"input", "ark:input", "scp:input", NULL};
  static const CuTextOptions choices[] = {
      {0},
      {.header = 1, .labels = 2, .empty = CUMATRIX_EMPTY_SKIP},
      {.header = CUMATRIX_TEXT_NONE, .decimal = ',', .empty = CUMATRIX_EMPTY_NAN},
      {.labels = CUMATRIX_TEXT_NONE, .separator = '\t', .decimal = '.'}};
  if (size-- == 0)
    return 0;
  int type = CUMATRIX_AS_STORED + data[0] % 4;
  const char *name = names[data[0] / 4 % 4];
  const CuTextOptions *options = &choices[data[0] / 16 % 4];
  const uint8_t *bytes = data + 1;
  /* A list may only point into the working folder. */
  if (name == names[2] && memchr(bytes, '/', size))
    return 0;
  if (name) {
    put(open("input", O_WRONLY | O_CREAT | O_EXCL, 0600), bytes, size);
    read_all(name, type, options);
    require(unlink("input") == 0);
  } else if (size <= PIPE_BYTES) {
    int ends[2];
    char path[FD_PATH_BYTES];
    require(pipe(ends) == 0);
    put(ends[1], bytes, size);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    read_all(path, type, options);
    close(ends[0]);
  }
  return 0;
}
