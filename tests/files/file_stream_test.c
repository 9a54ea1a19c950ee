/* Views, blocks and pipes, and what a failed write leaves behind. */
#include "tests/files/folder.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

static const char *const paths[] = {"m.mat", "m.txt", "m.npy", "m.csv", "m.tsv"};

static Guarded random_view(int64_t rows, int64_t cols, CuType type) {
  double *values = scratch(rows * cols, sizeof *values);
  for (int64_t i = 0; i < rows * cols; i++)
    values[i] = type == CUMATRIX_INT32 ? (int32_t)random_word() : random_between(-9, 9);
  CuMatrix source = matrix_of(rows, cols, type, values);
  Guarded guarded = guarded_view(rows, cols, type);
  assert_ok(cu_copy(&guarded.view, &source));
  return guarded;
}

static CuReader *open_at_entry(const char *path, int type) {
  CuReader *reader;
  const CuEntry *entry;
  assert_ok(cu_reader_open(&reader, path, type));
  assert_ok(cu_reader_next(reader, &entry));
  return reader;
}

static void assert_round_trip(const char *path, int64_t rows, int64_t cols, CuType type) {
  Guarded from = random_view(rows, cols, type), to = guarded_view(rows, cols, type);
  double *values = values_of(&from.view);
  assert_ok(cu_matrix_write(&from.view, path, CUMATRIX_BY_NAME));
  CuMatrix m;
  assert_ok(cu_matrix_read(&m, path, type));
  assert_int_equal(m.type, type);
  assert_matrix_is(&m, rows, cols, values);

  CuReader *reader = open_at_entry(path, CUMATRIX_AS_STORED);
  assert_ok(cu_reader_read(reader, &to.view));
  cu_reader_close(reader);
  assert_matrix_is(&to.view, rows, cols, values);
  assert_guards_intact(&to);
  release_scratch();
}

static void any_view_survives_any_format(void **state) {
  (void)state;
  static const int64_t shapes[][2] = {{1, 1}, {1, 55}, {55, 1}, {7, 3}, {5, 201}};
  for (int shape = 0; shape < COUNT_OF(shapes); shape++)
    for (int i = 0; i < COUNT_OF(paths); i++)
      EACH_TYPE (type)
        assert_round_trip(paths[i], shapes[shape][0], shapes[shape][1], type);
}

static void views_larger_than_a_tile_survive(void **state) {
  (void)state;
  skip_on_slow_backends();
  assert_round_trip("m.npy", 400001, 3, CUMATRIX_FLOAT);
  assert_round_trip("m.mat", 2, 1100001, CUMATRIX_DOUBLE);
}

static void vectors_and_empties_keep_their_shape(void **state) {
  (void)state;
  Guarded from = random_view(9, 4, CUMATRIX_DOUBLE);
  CuVector column = cu_matrix_col(&from.view, 1), v;
  for (int i = 0; i < COUNT_OF(paths); i++) {
    assert_ok(cu_vector_write(&column, paths[i], CUMATRIX_BY_NAME));
    assert_ok(cu_vector_read(&v, paths[i], CUMATRIX_AS_STORED));
    assert_int_equal(v.dim, 9);
    assert_memory_equal(values_of(CUMATRIX_ANY(&v)), values_of(CUMATRIX_ANY(&column)),
                        9 * sizeof(double));
    cu_vector_free(&v);
  }
  CuMatrix empty = new_matrix(0, 5, CUMATRIX_FLOAT);
  for (int i = 0; i < COUNT_OF(paths); i++) {
    assert_ok(cu_matrix_write(&empty, paths[i], CUMATRIX_BY_NAME));
    assert_reads_as(paths[i], 0, strcmp(paths[i], "m.npy") == 0 ? 5 : 0, (double[]){0});
  }
}

static void blocks_of_any_size_equal_the_whole(void **state) {
  (void)state;
  enum { ROWS = 13, COLS = 11, COUNT = ROWS * COLS };
  Guarded whole = random_view(ROWS, COLS, CUMATRIX_FLOAT);
  CuVector flat = new_vector(COUNT, CUMATRIX_FLOAT);
  for (int i = 0; i < COUNT_OF(paths); i++) {
    CuWriter *writer;
    assert_ok(cu_writer_open(&writer, "blocks", cu_format_from_name(paths[i])));
    assert_ok(cu_writer_begin(writer, &(CuEntry){NULL, ROWS, COLS, CUMATRIX_FLOAT, false}));
    assert_ok(cu_matrix_write(&whole.view, paths[i], CUMATRIX_BY_NAME));
    CuReader *reader = open_at_entry(paths[i], CUMATRIX_FLOAT);
    for (int64_t done = 0, count; done < COUNT; done += count) {
      count = smaller(random_below(30), COUNT - done);
      CuVector block = new_vector(count, CUMATRIX_FLOAT);
      assert_ok(cu_reader_read(reader, &block));
      assert_ok(cu_writer_write(writer, &block));
    }
    assert_refused(cu_reader_read(reader, &flat), "0 left");
    assert_refused(cu_writer_write(writer, &flat), "room for 0");
    assert_refused(cu_writer_vector(writer, "b", &flat), "only one");
    cu_reader_close(reader);
    assert_ok(cu_writer_commit(writer));
    size_t length;
    const char *expected = file_contents(paths[i], &length);
    assert_file_holds("blocks", expected, length);
  }
}

static void conversions_lose_no_value_silently(void **state) {
  (void)state;
  CuMatrix m = matrix_of(1, 2, CUMATRIX_DOUBLE, (double[]){0.5, 1e300});
  assert_ok(cu_matrix_write(&m, "m.npy", CUMATRIX_BY_NAME));
  assert_fails(cu_matrix_read(&m, "m.npy", CUMATRIX_FLOAT), CUMATRIX_BAD_FORMAT, "1e+300");
  assert_fails(cu_matrix_read(&m, "m.npy", CUMATRIX_INT32), CUMATRIX_BAD_FORMAT,
               "0.5 is not an int32");
}

/* Makes standard input a pipe that holds the bytes. */
static const char *pipe_in(const char *bytes, size_t length) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  assert_int_equal(write(ends[1], bytes, length), length);
  close(ends[1]);
  if (ends[0] != STDIN_FILENO) {
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    close(ends[0]);
  }
  return "-";
}

static void a_pipe_is_not_trusted_for_its_size(void **state) {
  (void)state;
  assert_reads_as(pipe_in(BYTES("\0BFV \4\1\0\0\0\0\0\x80\x3f")), 1, 1, (double[]){1});
  pipe_in(BYTES("a \0BFV \4\1\0\0\0\0\0\x80\x3f"
                "b \0BFV \4\1\0\0\0\0"));
  assert_reads_as("ark,p:-", 1, 1, (double[]){1});
  assert_broken(pipe_in(BYTES("\0BDM \4\xff\xff\xff\7\4\xff\xff\xff\7")),
                "standard input, byte 15: the file is cut short");
}

static void a_failed_write_leaves_the_old_file_whole(void **state) {
  (void)state;
  remove_files();
  put_text("m.npy", "old");
  CuMatrix m = new_matrix(300, 300, CUMATRIX_FLOAT);
  struct rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
  CuStatus status = cu_matrix_write(&m, "m.npy", CUMATRIX_BY_NAME);
  setrlimit(RLIMIT_FSIZE, &usual);
  assert_fails(status, CUMATRIX_IO_FAILURE, "cannot write m.npy");

  CuWriter *writer;
  assert_ok(cu_writer_open(&writer, "m.npy", CUMATRIX_BY_NAME));
  assert_ok(cu_writer_begin(writer, &(CuEntry){NULL, 301, 300, CUMATRIX_FLOAT, false}));
  assert_ok(cu_writer_write(writer, &m));
  assert_refused(cu_writer_commit(writer), "only 90000 of");
  assert_ok(cu_writer_open(&writer, "m.npy", CUMATRIX_KALDI_BINARY));
  assert_refused(cu_writer_begin(writer, &(CuEntry){NULL, 1LL << 31, 1, CUMATRIX_FLOAT, false}),
                 "use .npy");
  cu_writer_discard(writer);
  assert_refused(cu_matrix_write(NULL, "m.npy", CUMATRIX_BY_NAME), "m is NULL");
  assert_refused(cu_matrix_write(&m, "m.npz", CUMATRIX_BY_NAME), "does not tell the format");
  assert_fails(cu_matrix_write(&m, "absent/m.npy", CUMATRIX_BY_NAME), CUMATRIX_IO_FAILURE,
               "absent");
  assert_fails(cu_matrix_read(&m, ".", CUMATRIX_FLOAT), CUMATRIX_IO_FAILURE, "cannot read .");
  assert_file_holds("m.npy", BYTES("old"));
  assert_int_equal(remove_files(), 1);
}

static int sync_error;
static off_t synced_bytes;

/* Stands in for the C library's, in the library too. */
__attribute__((visibility("default"))) int fsync(int fd) {
  synced_bytes = lseek(fd, 0, SEEK_END);
  errno = sync_error;
  return sync_error ? -1 : 0;
}

static void a_file_is_synced_before_it_replaces_another(void **state) {
  (void)state;
  CuMatrix m = matrix_of(1, 1, CUMATRIX_FLOAT, (double[]){7});
  sync_error = EIO;
  CuStatus status = cu_matrix_write(&m, put_text("m.csv", "old"), CUMATRIX_BY_NAME);
  sync_error = 0;
  assert_fails(status, CUMATRIX_IO_FAILURE, "cannot write m.csv");
  assert_int_equal(synced_bytes, 2);
  assert_file_holds("m.csv", BYTES("old"));
}

static void a_write_keeps_links_modes_and_pipes(void **state) {
  (void)state;
  remove_files();
  CuMatrix m = matrix_of(1, 1, CUMATRIX_FLOAT, (double[]){7});
  assert_int_equal(symlink("real", "link.csv"), 0);
  assert_ok(cu_matrix_write(&m, "link.csv", CUMATRIX_BY_NAME));
  assert_int_equal(chmod(put_text("real", "old"), 0600), 0);
  assert_ok(cu_matrix_write(&m, "link.csv", CUMATRIX_BY_NAME));
  assert_file_holds("real", BYTES("7\n"));
  struct stat status;
  assert_true(stat("real", &status) == 0 && (status.st_mode & 0777) == 0600);

  assert_int_equal(mkfifo("pipe", 0600), 0);
  int end = open("pipe", O_RDONLY | O_NONBLOCK);
  assert_ok(cu_matrix_write(&m, "pipe", CUMATRIX_CSV));
  char bytes[8];
  assert_int_equal(read(end, bytes, sizeof bytes), 2);
  close(end);
  assert_int_equal(remove_files(), 3);
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(any_view_survives_any_format),
                                     cmocka_unit_test(views_larger_than_a_tile_survive),
                                     cmocka_unit_test(vectors_and_empties_keep_their_shape),
                                     cmocka_unit_test(blocks_of_any_size_equal_the_whole),
                                     cmocka_unit_test(conversions_lose_no_value_silently),
                                     cmocka_unit_test(a_pipe_is_not_trusted_for_its_size),
                                     cmocka_unit_test(a_failed_write_leaves_the_old_file_whole),
                                     cmocka_unit_test(a_file_is_synced_before_it_replaces_another),
                                     cmocka_unit_test(a_write_keeps_links_modes_and_pipes)};
  return RUN_IN_FOLDER(cases);
}
