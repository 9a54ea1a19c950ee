/* Kaldi's bytes, archives and scp lists. */
#include "tests/files/folder.h"

#define ONE_TWO_THREE "\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40"
#define FLOAT_MATRIX                                                                               \
  "\0BFM \4\2\0\0\0\4\3\0\0\0" ONE_TWO_THREE "\0\0\x80\x40\0\0\xa0\x40\0\0\xc0\x40"
#define COMPRESSED_SIZES "\0\0\x80\x3f\0\0\xa0\x40\2\0\0\0\3\0\0\0"
#define QUARTILE_MATRIX                                                                            \
  "\0BCM " COMPRESSED_SIZES "\0\0\x99\x99\x9a\x99\x9b\x99\x33\x33\xcc\xcc\xcd\xcc\xce\xcc\x66\x66" \
  "\xfd\xff\xfe\xff\xff\xff\0\x40\0\x40\0\xff"

static const double one_to_six[] = {1, 2, 3, 4, 5, 6};

static void objects_have_kaldis_bytes(void **state) {
  (void)state;
  CuMatrix m = matrix_of(2, 3, CUMATRIX_FLOAT, one_to_six),
           empty = new_matrix(0, 3, CUMATRIX_FLOAT);
  CuVector row = cu_matrix_row(&m, 0), wide = vector_of(1, CUMATRIX_DOUBLE, one_to_six);
  assert_ok(cu_matrix_write(&m, "m.mat", CUMATRIX_BY_NAME));
  assert_file_holds("m.mat", BYTES(FLOAT_MATRIX));
  assert_ok(cu_matrix_write(&empty, "m.mat", CUMATRIX_BY_NAME));
  assert_file_holds("m.mat", BYTES("\0BFM \4\0\0\0\0\4\0\0\0\0"));
  assert_ok(cu_vector_write(&row, "v.vec", CUMATRIX_BY_NAME));
  assert_file_holds("v.vec", BYTES("\0BFV \4\3\0\0\0" ONE_TWO_THREE));
  assert_ok(cu_vector_write(&wide, "v.vec", CUMATRIX_BY_NAME));
  assert_file_holds("v.vec", BYTES("\0BDV \4\1\0\0\0\0\0\0\0\0\0\xf0\x3f"));
}

static void archives_have_kaldis_bytes(void **state) {
  (void)state;
  CuMatrix m = matrix_of(2, 3, CUMATRIX_FLOAT, one_to_six);
  CuVector labels = vector_of(2, CUMATRIX_INT32, one_to_six);
  const char *paths[] = {"binary.ark", "ark,t:text.ark"};
  for (int i = 0; i < COUNT_OF(paths); i++) {
    CuWriter *writer;
    assert_ok(cu_writer_open(&writer, paths[i], CUMATRIX_BY_NAME));
    assert_ok(cu_writer_matrix(writer, "a", &m));
    assert_refused(cu_writer_matrix(writer, "two words", &m), "white space");
    assert_refused(cu_writer_matrix(writer, NULL, &m), "needs a key");
    assert_ok(cu_writer_vector(writer, "b", &labels));
    assert_ok(cu_writer_commit(writer));
  }
  assert_file_holds("binary.ark", BYTES("a " FLOAT_MATRIX "b \0B\4\2\0\0\0\4\1\0\0\0\4\2\0\0\0"));
  assert_file_holds("text.ark", BYTES("a  [\n  1 2 3 \n  4 5 6 ]\nb 1 2 \n"));
}

static void compressed_matrices_are_decoded(void **state) {
  (void)state;
  const char *paths[] = {
      put_file("1.mat", BYTES(QUARTILE_MATRIX)),
      put_file("2.mat",
               BYTES("\0BCM2 " COMPRESSED_SIZES "\0\0\x33\x33\x66\x66\x99\x99\xcc\xcc\xff\xff")),
      put_file("3.mat", BYTES("\0BCM3 " COMPRESSED_SIZES "\0\x33\x66\x99\xcc\xff"))};
  for (int i = 0; i < COUNT_OF(paths); i++) {
    CuMatrix m;
    assert_ok(cu_matrix_read(&m, paths[i], CUMATRIX_AS_STORED));
    assert_true(m.rows == 2 && m.cols == 3 && m.type == CUMATRIX_FLOAT);
    for (int k = 0; k < 6; k++)
      assert_near(values_of(&m)[k], one_to_six[k], 1e-6);
    cu_matrix_free(&m);
  }
}

typedef struct Expected {
  const char *key;
  int64_t rows, cols;
  CuType type;
  const double *values; /* NULL to leave the entry unread */
} Expected;

static void assert_entries(const char *path, const Expected *expected, int count) {
  CuReader *reader;
  const CuEntry *entry;
  assert_ok(cu_reader_open(&reader, path, CUMATRIX_AS_STORED));
  for (int i = 0; i < count; i++) {
    assert_ok(cu_reader_next(reader, &entry));
    assert_non_null(entry);
    assert_string_equal(entry->key, expected[i].key);
    assert_true(entry->rows == expected[i].rows && entry->cols == expected[i].cols);
    assert_int_equal(entry->type, expected[i].type);
    CuMatrix m;
    if (expected[i].values) {
      assert_ok(cu_reader_matrix(reader, &m));
      assert_matrix_is(&m, entry->rows, entry->cols, expected[i].values);
    }
  }
  assert_ok(cu_reader_next(reader, &entry));
  assert_null(entry);
  cu_reader_close(reader);
}

static void an_archive_mixes_all_kinds(void **state) {
  (void)state;
  put_file("mixed", BYTES("a " FLOAT_MATRIX "a\t" FLOAT_MATRIX "007\n[ 1 2 ]\r\n"
                          "empty \0BCM junk\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                          "\xc3\xa9 1 2 3 \nnone \nlast \0B\4\1\0\0\0\4\1\0\0\0"));
  const Expected expected[] = {{"a", 2, 3, CUMATRIX_FLOAT, NULL},
                               {"a", 2, 3, CUMATRIX_FLOAT, one_to_six},
                               {"007", 1, 2, CUMATRIX_DOUBLE, one_to_six},
                               {"empty", 0, 0, CUMATRIX_FLOAT, one_to_six},
                               {"\xc3\xa9", 1, 3, CUMATRIX_INT32, one_to_six},
                               {"none", 1, 0, CUMATRIX_INT32, one_to_six},
                               {"last", 1, 1, CUMATRIX_INT32, one_to_six}};
  assert_entries("mixed", expected, COUNT_OF(expected));
  assert_entries(put_text("empty.ark", ""), NULL, 0);
  assert_broken("mixed", "several entries");
}

static void a_list_points_to_places_and_ranges(void **state) {
  (void)state;
  put_file("my data.ark", BYTES("a " FLOAT_MATRIX "b " FLOAT_MATRIX "c [ 1 2 3 ]\n"));
  put_text("m.csv", "1,2\n3,4\n");
  put_text("list.scp",
           "\xef\xbb\xbf"
           "b my data.ark:43\r\n\r\na\tmy data.ark:2[1:1] \n"
           "d my data.ark:43[0:3,1:2]\ne my data.ark:2[:,0:0]\nc my data.ark:84[1:2]\nf m.csv");
  const Expected expected[] = {{"b", 2, 3, CUMATRIX_FLOAT, one_to_six},
                               {"a", 1, 3, CUMATRIX_FLOAT, one_to_six + 3},
                               {"d", 2, 2, CUMATRIX_FLOAT, (double[]){2, 3, 5, 6}},
                               {"e", 2, 1, CUMATRIX_FLOAT, (double[]){1, 4}},
                               {"c", 1, 2, CUMATRIX_DOUBLE, one_to_six + 1},
                               {"f", 2, 2, CUMATRIX_DOUBLE, one_to_six}};
  assert_entries("list.scp", expected, COUNT_OF(expected));
  assert_entries("scp:list.scp", expected, COUNT_OF(expected));
  assert_reads_as("my data.ark:43[0:0]", 1, 3, one_to_six);

  assert_broken(put_text("list.scp", "\na my data.ark:2[2:2]"), "list.scp, line 2: the range 2:2");
  assert_broken(put_text("list.scp", "a my data.ark:2[0:1,0:3]"), "outside the 3 columns");
  assert_broken(put_text("list.scp", "a my data.ark:2[1:0]"), "not a range");
  assert_broken(put_text("list.scp", "a my data.ark:999"), "past the end");
  assert_broken(put_text("list.scp", "a \n"), "no location");
}

static void a_list_is_written_beside_its_archive(void **state) {
  (void)state;
  CuMatrix m = matrix_of(2, 3, CUMATRIX_FLOAT, one_to_six);
  const char *names[] = {"ark,scp:a.ark,a.scp", "ark,t,scp:a.ark,a.scp"};
  const char *lists[] = {"a a.ark:2\nb a.ark:43\n", "a a.ark:2\nb a.ark:26\n"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    CuWriter *writer;
    assert_ok(cu_writer_open(&writer, names[i], CUMATRIX_BY_NAME));
    assert_ok(cu_writer_matrix(writer, "a", &m));
    assert_ok(cu_writer_matrix(writer, "b", &m));
    assert_ok(cu_writer_commit(writer));
    assert_file_holds("a.scp", lists[i], strlen(lists[i]));
    CuType type = i == 0 ? CUMATRIX_FLOAT : CUMATRIX_DOUBLE;
    assert_entries("a.scp",
                   (Expected[]){{"a", 2, 3, type, one_to_six}, {"b", 2, 3, type, one_to_six}}, 2);
  }
  put_text("a.ark", "old");
  CuWriter *writer;
  assert_refused(cu_writer_open(&writer, "ark,scp:a.ark", CUMATRIX_BY_NAME), "the form");
  assert_refused(cu_writer_open(&writer, "scp,ark:a.scp,a.ark", CUMATRIX_BY_NAME), "the form");
  assert_refused(cu_writer_open(&writer, "ark,scp:a.ark,./a.ark", CUMATRIX_BY_NAME), "both");
  assert_refused(cu_writer_open(&writer, "ark,scp:-,a.scp", CUMATRIX_BY_NAME), "regular file");
  assert_refused(cu_writer_open(&writer, names[0], CUMATRIX_NPY), "writes an archive");
  assert_refused(cu_matrix_read(&m, names[0], CUMATRIX_FLOAT), "for writing");
  assert_ok(cu_writer_open(&writer, "ark,scp:a.ark,/dev/full", CUMATRIX_BY_NAME));
  assert_ok(cu_writer_matrix(writer, "a", &m));
  assert_fails(cu_writer_commit(writer), CUMATRIX_IO_FAILURE, "/dev/full");
  assert_file_holds("a.ark", BYTES("old"));
}

static void only_an_entrys_own_offset_is_read(void **state) {
  (void)state;
  static const char archive[] = "a  [\n  10 20 30 \n  40 50 60 ]\n" /* 2 */
                                "7 1 2 3 \nnone \nv  [ 1 2 ]\n"     /* 32, 44, 47 */
                                "b " FLOAT_MATRIX "c [ 1 ]\n";      /* 58, 99 */
  put_file("a.ark", BYTES(archive));
  for (int offset = 0; offset < (int)sizeof archive; offset++) {
    char location[32];
    snprintf(location, sizeof location, "a.ark:%d", offset);
    CuMatrix m = {0};
    bool is_entry =
        offset == 2 || offset == 32 || offset == 44 || offset == 47 || offset == 58 || offset == 99;
    if (is_entry)
      assert_ok(cu_matrix_read(&m, location, CUMATRIX_AS_STORED));
    else
      assert_broken(location, "the offset");
    cu_matrix_free(&m);
  }
  put_file("keyless", BYTES(FLOAT_MATRIX FLOAT_MATRIX));
  assert_reads_as("keyless:39", 2, 3, one_to_six);
}

static void option_p_forgives_bad_entries(void **state) {
  (void)state;
  const Expected good[] = {{"a", 2, 3, CUMATRIX_FLOAT, one_to_six},
                           {"z", 2, 3, CUMATRIX_FLOAT, one_to_six}};
  static const char archive[] = "a " FLOAT_MATRIX "b " FLOAT_MATRIX;
  for (size_t length = 41; length < sizeof archive - 1; length++) {
    put_file("a.ark", archive, length);
    assert_entries("ark,p:a.ark", good, 1);
  }
  put_file("tag.ark", BYTES("a " FLOAT_MATRIX "b \0B\4\1\0\0\0\5\1\0\0\0z " FLOAT_MATRIX));
  assert_entries("ark,p:tag.ark", good, 1);
  put_text("a.scp", "b absent:2\nc absent:2\na a.ark:2\nd a.ark:43\ne a.ark:9\nf a.ark:2[5:6]\n"
                    "g tag.ark:43\nh a.scp\ni .\nz a.ark:2\ny a.ark:999\n");
  assert_entries("scp,p:a.scp", good, 2);
  CuMatrix m;
  assert_fails(cu_matrix_read(&m, "scp,p,np:a.scp", CUMATRIX_FLOAT), CUMATRIX_IO_FAILURE, "absent");
  assert_fails(cu_matrix_read(&m, "ark,p:absent", CUMATRIX_FLOAT), CUMATRIX_IO_FAILURE, "absent");
  put_text("a.scp", "a cat a.ark |\n");
  assert_fails(cu_matrix_read(&m, "scp,p:a.scp", CUMATRIX_FLOAT), CUMATRIX_UNSUPPORTED,
               "never run");
}

/* The files are spoilt after their first ranges, so a second reading of an entry would fail. */
static void ranges_of_an_entry_read_it_once(void **state) {
  (void)state;
  put_text("m.csv", "1,2,3\n4,5,6\n");
  put_file("c.ark", BYTES("c " QUARTILE_MATRIX));
  put_text("a.scp", "a m.csv[0:0]\nb c.ark:2[0:0]\nc m.csv[1:1]\nd c.ark:2[1:1]\n");
  CuReader *reader;
  const CuEntry *entry;
  assert_ok(cu_reader_open(&reader, "a.scp", CUMATRIX_DOUBLE));
  for (int line = 0; line < 4; line++) {
    CuMatrix m;
    assert_ok(cu_reader_next(reader, &entry));
    assert_ok(cu_reader_matrix(reader, &m));
    for (int col = 0; col < 3; col++)
      assert_near(values_of(&m)[col], one_to_six[line / 2 * 3 + col], 1e-6);
    cu_matrix_free(&m);
    put_text(line % 2 ? "c.ark" : "m.csv", "spoilt");
  }
  cu_reader_close(reader);
}

static void finding_a_key_opens_no_other_file(void **state) {
  (void)state;
  put_text("a.ark", "a [ 1 ]\nb [ 1 2 ]\nc [ 1 ]\nb [ 1 2 3 ]\n");
  put_text("a.scp", "a absent\nb a.ark:10\nc date |\nb a.ark:28\nd absent\n");
  const char *paths[] = {"a.ark", "a.scp"};
  for (int i = 0; i < COUNT_OF(paths); i++) {
    CuReader *reader;
    const CuEntry *entry;
    assert_ok(cu_reader_open(&reader, paths[i], CUMATRIX_AS_STORED));
    assert_ok(cu_reader_find(reader, "b", &entry));
    assert_int_equal(entry->cols, 2);
    assert_ok(cu_reader_find(reader, entry->key, &entry));
    assert_int_equal(entry->cols, 3);
    assert_ok(cu_reader_find(reader, "b", &entry));
    assert_null(entry);
    cu_reader_close(reader);
  }
}

static void no_file_runs_a_command(void **state) {
  (void)state;
  CuMatrix m = new_matrix(1, 1, CUMATRIX_FLOAT);
  put_text("list.scp", "a touch ran | \n");
  assert_fails(cu_matrix_read(&m, "list.scp", CUMATRIX_FLOAT), CUMATRIX_UNSUPPORTED, "never run");
  assert_fails(cu_matrix_read(&m, "ark:touch ran |", CUMATRIX_FLOAT), CUMATRIX_UNSUPPORTED,
               "never run");
  assert_fails(cu_matrix_write(&m, "| touch ran", CUMATRIX_NPY), CUMATRIX_UNSUPPORTED, "never run");
  assert_int_not_equal(access("ran", F_OK), 0);
}

static void broken_headers_are_refused(void **state) {
  (void)state;
  static const char whole[] = "key " FLOAT_MATRIX;
  for (size_t length = 1; length < sizeof whole - 1; length++)
    assert_broken(put_file("cut.ark", whole, length), "cut.ark");
  assert_broken(put_file("m.mat", BYTES("\0BDM \4\xff\xff\xff\7\4\xff\xff\xff\7")), "cut short");
  assert_broken(put_file("m.mat", BYTES("\0BFM \4\xff\xff\xff\xff\4\1\0\0\0")), "impossible size");
  assert_broken(put_file("m.mat", BYTES("\0BFV \10\1\0\0\0\0\0\0\0")), "tag");
  assert_broken(put_file("m.mat", BYTES("\0B<Nnet3> ")), "not a matrix or a vector");
  assert_broken(put_file("m.mat", BYTES(FLOAT_MATRIX "x")), "follows the matrix");
  CuVector v;
  assert_fails(cu_vector_read(&v, put_file("m.mat", BYTES(FLOAT_MATRIX)), CUMATRIX_FLOAT),
               CUMATRIX_BAD_FORMAT, "2 x 3 matrix, not a vector");
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(objects_have_kaldis_bytes),
                                     cmocka_unit_test(archives_have_kaldis_bytes),
                                     cmocka_unit_test(compressed_matrices_are_decoded),
                                     cmocka_unit_test(an_archive_mixes_all_kinds),
                                     cmocka_unit_test(a_list_points_to_places_and_ranges),
                                     cmocka_unit_test(a_list_is_written_beside_its_archive),
                                     cmocka_unit_test(only_an_entrys_own_offset_is_read),
                                     cmocka_unit_test(option_p_forgives_bad_entries),
                                     cmocka_unit_test(ranges_of_an_entry_read_it_once),
                                     cmocka_unit_test(finding_a_key_opens_no_other_file),
                                     cmocka_unit_test(no_file_runs_a_command),
                                     cmocka_unit_test(broken_headers_are_refused)};
  return RUN_IN_FOLDER(cases);
}
