/* Writes the fuzzers' first inputs into the working folder: *.file and *.state. */
#include <cumatrix/cumatrix.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void require(bool condition) {
  if (condition)
    return;
  fprintf(stderr, "cannot write the seeds: %s\n", cu_last_error());
  exit(EXIT_FAILURE);
}

static void put_seed(const char *ending, const char *bytes, size_t size) {
  static int serial;
  char path[32];
  snprintf(path, sizeof path, "%d.%s", serial++, ending);
  FILE *file = fopen(path, "wb");
  require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static void write_with_library(CuFormat format, CuType type, bool as_vector) {
  double values[] = {1, -2.5, 3e-7, 4e20, INFINITY, 6};
  CuMatrix given = cu_matrix_wrap(values, 2, 3, 3, CUMATRIX_DOUBLE, CUMATRIX_HOST), m;
  require(cu_matrix_init_on(&m, 2, 3, type, 0, CUMATRIX_HOST) == CUMATRIX_OK);
  require(cu_copy(&m, &given) == CUMATRIX_OK);
  CuVector row = cu_matrix_row(&m, 0);
  CuWriter *writer;
  require(cu_writer_open(&writer, "seed", format) == CUMATRIX_OK);
  require((as_vector ? cu_writer_vector(writer, "a", &row) : cu_writer_matrix(writer, "a", &m)) ==
          CUMATRIX_OK);
  if (format == CUMATRIX_ARCHIVE || format == CUMATRIX_TEXT_ARCHIVE)
    require(cu_writer_vector(writer, "b", &row) == CUMATRIX_OK);
  require(cu_writer_commit(writer) == CUMATRIX_OK);
  cu_matrix_free(&m);

  char bytes[1024] = {0}; /* the first byte is the fuzzer's choice of a plain file, as stored */
  FILE *file = fopen("seed", "rb");
  require(file);
  size_t size = fread(bytes + 1, 1, sizeof bytes - 1, file);
  fclose(file);
  put_seed("file", bytes, size + 1);
}

#define PUT_LITERAL(literal) put_seed("file", literal, sizeof(literal) - 1)
#define ONE_BY_TWO "\0\0\x80\x3f\0\0\xa0\x40\1\0\0\0\2\0\0\0"

int main(void) {
  for (CuFormat format = CUMATRIX_KALDI_BINARY; format < CUMATRIX_RAW; format++)
    for (int kind = 0; kind < 6; kind++)
      write_with_library(format, (CuType)(kind / 2), kind % 2);

  /* What the library reads but does not write. The lists point to the second line of themselves. */
  PUT_LITERAL("\0\0BCM " ONE_BY_TWO "0123456789abcdefxy");
  PUT_LITERAL("\0\0BCM2 " ONE_BY_TWO "wxyz");
  PUT_LITERAL("\0\0BCM3 " ONE_BY_TWO "xy");
  PUT_LITERAL(
      "\0\x93NUMPY\2\0\x33\0\0\0{'descr':'>i2','fortran_order':True,'shape':(2,2),}01234567");
  PUT_LITERAL("\0\xef\xbb\xbf# note\r\n[[1, \"2\"], [.3e1, -inf]];");
  PUT_LITERAL("\0Title;;\n\"\";\"a\nb\";c\n\"1\";1.234,5;NA\n\"2\";;1D+3 # note\n;;\n");
  PUT_LITERAL("\0sep=,\n,0,1\n0,\"1,234.5\",\n1,#NV,\xe2\x88\x92"
              "7\n");
  PUT_LITERAL("\10a input:20[0:1,1:1]\n[ 1 2; 3 4 ]");
  PUT_LITERAL("\10a input:20[0:0,1:1]\n\0BCM " ONE_BY_TWO "0123456789abcdefxy");

  char state[CUMATRIX_RAND_STATE_BYTES] = "";
  require(cu_rand_save(&(CuRand){.seed = 0xabcdef, .stream = 1}, state, sizeof state) ==
          CUMATRIX_OK);
  put_seed("state", state, sizeof state);
  return EXIT_SUCCESS;
}
