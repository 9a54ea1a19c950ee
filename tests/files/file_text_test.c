/* Text as people save or type it, and the numbers in it. */
#include "tests/files/folder.h"
#include <float.h>
#include <locale.h>
#include <math.h>

static const double one_to_six[] = {1, 2, 3, 4, 5, 6};

static void every_spelling_reads_the_same(void **state) {
  (void)state;
  static const char *const spellings[] = {
      " [\n  1 2 3 \n  4 5 6 ]\n",
      " [\r\n  1 2 3 \r\n  4 5 6 ]\r\n",
      "\xef\xbb\xbf[ 1 2 3\n4 5 6 ]",
      "\n\n[1 2 3; 4 5 6];\n\n",
      "[1,2,3;;\n\n4,5,6;]",
      "[[1. 2. 3.]\n [4. 5.\n  6.]]",
      "[[1, 2, 3], [4, 5, 6]]\n# the end",
      "1 2 3\n4 5 6",
      "1 2 3\r4 5 6\r",
      "\357\273\2771,2,3\r\n\r\n\357\273\2774,5,6\r\n,,\r\n",
      "1;2;3\n4;5;6\n",
      "sep=;\r\n1;2;3\r\n4;5;6\r\n",
      "sep=\246\n1\2462\2463\n4\2465\2466\n",
      "sep=\377\n1\3772\3773\n4\3775\3776", /* as a signed char, that byte is END_OF_INPUT */
      "1 2 3;\n4 5 6;\n",
      "1, 2 ,3,\n4,5,  6\n",
      "\t1\t2\t\t3\t\n \n4\t5\t6\n",
      "\"1\",\"2\",\" 3 \"\n\"4\",5,\"6\"\n",
      "# x y [m]\n1 2 3 # first\n#\n4 5 6\n",
      "+1 2. .3e1\n40E-1 005 6.000000000000000000e+00\n",
      "#DATA\n[1 2 3 #FIRST\n4 5 6]\n#END",
      "#X Y Z\n#####\n1, 2, 3 # first\n#TODO\n#7,8,9\n4, 5, 6\n",
      "1,2,3\r\r\n4,5,6\r\r\n",
      "1|2|3\n4|5|6\n",
      "```csv\n1,2,3\n4,5,6\n```\n",
      "TRUE,2,3\n4,5,6\n",
      "WAHR;2;3\n4;5;6\n",
      "key [\n 1 2 3\n 4 5 6 ]\n"};
  for (int i = 0; i < COUNT_OF(spellings); i++)
    assert_reads_as(put_text("m.txt", spellings[i]), 2, 3, one_to_six);
  assert_reads_as(put_text("m.txt", "[1 2]"), 1, 2, one_to_six);
  assert_reads_as(put_text("m.txt", "1\n2\n"), 2, 1, one_to_six);
  assert_reads_as(put_text("m.txt", "[]"), 0, 0, one_to_six);
  assert_reads_as(put_text("m.txt", "[-inf +Infinity -0 -.5 NaN]"), 1, 5,
                  (double[]){-INFINITY, INFINITY, -0.0, -0.5, NAN});
}

static void tables_read_as_the_clean_file_does(void **state) {
  (void)state;
  static const char *const tables[] = {
      "height,weight\n1.5,2.25\n4,5.125\n",
      "Measurements of March,\n\nheight,weight\n1.5,2.25\n4,5.125\n,\n",
      "Report,\n,\n1.5,2.25\n4,5.125\n",
      "Results of run 5 \nx y \n----- -----\n1.5 2.25 \n4 5.125 \n",
      "Values,\nt,x\n,kg\n1.5,2.25\n4,5.125\n", "time [s],x [m]\n1.5,2.25\n4,5.125\n",
      "[s] [m]\n1.5 2.25\n4 5.125\n", "\"two\nlines\",\"a \"\"b\"\", c\"\n1.5,2.25\n4,5.125\n",
      "a,b,\n1.5,2.25,\n4,5.125,\n",
      /* pandas */
      ",0,1\n0,1.5,2.25\n1,4.0,5.125\n", "\t0\t1\n0\t1.5\t2.25\n1\t4.0\t5.125\n",
      ",a,b\n17,1.5,2.25\n3,4.0,5.125\n", ",2020,2021\nnorth,1.5,2.25\nsouth,4.0,5.125\n",
      "day,a,b\n2024-01-01 10:00,1.5,2.25\n2024-01-02 10:00,4.0,5.125\n",
      "t,a,b\n2024Q1,1.5,2.25\n2024Q2,4,5.125\n", "t,a,b\n2024-01,1.5,2.25\n2024-02,4,5.125\n",
      "t,a,b\n01-Jan-2024,1.5,2.25\n1/2/24,4,5.125\n", "a\tb\n3\t1.5\t2.25\n7\t4\t5.125\n",
      "Sample #1,1.5,2.25\nSample #2,4.0,5.125\n",
      /* R's write.csv, write.csv2 and write.table */
      "\"\",\"V1\",\"V2\"\n\"1\",1.5,2.25\n\"2\",4,5.125\n",
      "\"\";\"V1\";\"V2\"\n\"1\";1,5;2,25\n\"2\";4;5,125\n",
      "\"V1\" \"V2\"\n\"1\" 1.5 2.25\n\"2\" 4 5.125\n", "a\tb\nr1\t1.5\t2.25\nr2\t4\t5.125\n",
      /* other locales, and Fortran */
      "1,5;2,25\r\n4;5,125\r\n", "1,5\t2,25\n4\t5,125\n", "1,5 2,25\n4 5,125\n",
      "\"1,5\",\"2,25\"\n4,\"5,125\"\n", "Gr\366\337e;H\366he\n1,5E+00;2,25\n4;5,125\n",
      "\uff11\uff0e\uff15,2.25\n4,5.125\n",
      "   0.150000D+01   0.225000d+01\n   0.400000+001   0.512500Q+01\n"};
  for (int i = 0; i < COUNT_OF(tables); i++)
    assert_reads_as(put_text("m.csv", tables[i]), 2, 2, (double[]){1.5, 2.25, 4, 5.125});
  static const char *const grouped[] = {
      "\"1,234\",\"-1,234,567.5\"", "1.234;-1.234.567,5", "1\u00a0234;\u22121\u202f234\u202f567,5",
      "1 234\t-1 234 567,5",        "1'234;-1'234'567.5", "1,234\t-12,34,567.5"};
  for (int i = 0; i < COUNT_OF(grouped); i++)
    assert_reads_as(put_text("m.csv", grouped[i]), 1, 2, (double[]){1234, -1234567.5});
  assert_reads_as(put_text("m.csv", "sep=;\n1,5\n2,25\n"), 2, 1, (double[]){1.5, 2.25});
  assert_reads_as(put_text("m.csv", "x\n\u20131.5\n3\n"), 2, 1, (double[]){-1.5, 3});
  assert_reads_as(put_text("m.csv", "0\n1.5\n"), 2, 1, (double[]){0, 1.5});
  assert_reads_as(put_text("m.csv", "0,1\n2,3\n"), 2, 2, (double[]){0, 1, 2, 3});
  assert_reads_as(put_text("m.csv", "id,x\n\"0\",5\n\"1\",6\n"), 2, 2, (double[]){0, 5, 1, 6});
  assert_reads_as(put_text("m.csv", "id,x\n0,5\n1,6\n"), 2, 2, (double[]){0, 5, 1, 6});
  assert_reads_as(put_text("m.csv", "9007199254740994 9007199254740993.0"), 1, 2,
                  (double[]){0x1p53 + 2, 0x1p53});
}

static void missing_cells_are_nan(void **state) {
  (void)state;
  static const struct {
    const char *text;
    int64_t rows, cols;
    double values[6];
  } cases[] = {{"1.5,\n4,5\n", 2, 2, {1.5, NAN, 4, 5}},
               {",2\n4,5\n", 2, 2, {NAN, 2, 4, 5}},
               {"\t2\n4\t5\n", 2, 2, {NAN, 2, 4, 5}},
               {"1\t\t3\n4\t5\t\n", 2, 3, {1, NAN, 3, 4, 5, NAN}},
               {"a,b,c\n1,2,\n4,5,\n", 2, 3, {1, 2, NAN, 4, 5, NAN}},
               {"a,b,c\n,2,3\n,5,6\n", 2, 3, {NAN, 2, 3, NAN, 5, 6}},
               {"NA NA\n4 n/a\n", 2, 2, {NAN, NAN, 4, NAN}},
               {",a,b\nx,,\ny,4,5\nz,,\n", 3, 2, {NAN, NAN, 4, 5, NAN, NAN}},
               {",a,b\n0,,\n1,4,5\n", 2, 2, {NAN, NAN, 4, 5}},
               {"\"\"\n1\n", 2, 1, {NAN, 1}},
               {"x\n\"\"\n1\n\"\"\n", 3, 1, {NAN, 1, NAN}}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_reads_as(put_text("m.csv", cases[i].text), cases[i].rows, cases[i].cols,
                    cases[i].values);
}

typedef struct Reading {
  const char *text;
  int64_t rows, cols;
  double values[6];
  CuTextOptions options;
  const char *error; /* without the options */
} Reading;

static void an_option_settles_each_ambiguity(void **state) {
  (void)state;
  enum { NONE = CUMATRIX_TEXT_NONE };
  const CuTextOptions skip = {.empty = CUMATRIX_EMPTY_SKIP}, keep = {.empty = CUMATRIX_EMPTY_NAN};
  const Reading cases[] = {
      {"1,2\n,\n5,6\n", 2, 2, {1, 2, 5, 6}, skip, "line 2: this empty row is ambiguous"},
      {"1,2\n,\n5,6\n", 3, 2, {1, 2, NAN, NAN, 5, 6}, keep, "--empty skip or nan"},
      {"a,b\n,\n5,6\n,\n", 3, 2, {NAN, NAN, 5, 6, NAN, NAN}, keep, "CuTextOptions.empty"},
      {"1\n\n3\n\n", 3, 1, {1, NAN, 3}, keep, "line 2: this empty row"},
      {"1\t\t3\n4\t\t6\n", 2, 2, {1, 3, 4, 6}, skip, "column 2 is ambiguous"},
      {"1,2,\n4,5,\n", 2, 2, {1, 2, 4, 5}, skip, "column 3 is ambiguous"},
      {"1,2,\n4,5,\n", 2, 3, {1, 2, NAN, 4, 5, NAN}, keep, "--empty"},
      {"0 1\n1.5 2.5\n", 1, 2, {1.5, 2.5}, {.header = 1}, "--header"},
      {"a,,\nb,1,2\n", 2, 2, {NAN, NAN, 1, 2}, {.header = NONE}, "line 1: this row is ambiguous"},
      {",a,b\nday,,\n0,1,2\n", 1, 3, {0, 1, 2}, {.header = 2}, "--header 2 or none"},
      {",,a\nx,0,1.5\nx,1,2\n", 2, 1, {1.5, 2}, {.labels = 2}, "--labels"},
      {"\"1\",5\n\"3\",4\n", 2, 2, {1, 5, 3, 4}, {.labels = NONE}, "--labels"},
      {"1,05\n2,25\n", 2, 1, {1.05, 2.25}, {.decimal = ','}, "the comma is ambiguous"},
      {",2\n,4\n", 2, 2, {NAN, 2, NAN, 4}, keep, "column 1 is ambiguous"},
      {"0,1,2\n1.5,2,3\n", 1, 3, {1.5, 2, 3}, {.header = 1}, "line 1: this row is ambiguous"},
      {"0,1\n7,5\n", 2, 2, {0, 1, 7, 5}, {.header = NONE}, "--header 1 or none"},
      {"land,1990,2000\nx,1,2\n", 1, 2, {1, 2}, {.header = 1}, "--header 1 or none"},
      {"a,b\n-,-\n1,2\n", 1, 2, {1, 2}, {.header = 2}, "--header"},
      {"March, 2024\n1,2\n", 1, 2, {1, 2}, {.header = 1}, "--header"},
      {",a\n0.5,2\n", 1, 1, {2}, {.labels = 1}, "--labels COLUMNS or none"},
      {",a\n0.5,2\n", 1, 2, {0.5, 2}, {.labels = NONE}, "first column is ambiguous"},
      {"  a b\n0 5 6\n1 7 8\n", 2, 2, {5, 6, 7, 8}, {.labels = 1}, "--labels"},
      {"k,m,x\na,b,1\nc,d,2\n", 2, 1, {1, 2}, {.labels = 2}, "--labels"},
      {"x\n1,5\n2,25\n", 2, 1, {1.5, 2.25}, {.decimal = ','}, "--decimal comma or point"},
      {"x\n1,5\n2,25\n", 2, 2, {1, 5, 2, 25}, {.decimal = '.'}, "the comma is ambiguous"},
      {"1,5\n2\n", 2, 1, {1.5, 2}, {.decimal = ','}, "--decimal"},
      {"1,234;5\n", 1, 2, {1.234, 5}, {.decimal = ','}, "1,234 is ambiguous"},
      {"\"1,234\",5\n", 1, 2, {1234, 5}, {.decimal = '.'}, "1,234 is ambiguous"},
      {"\"1,234\",5\n", 1, 2, {1.234, 5}, {.decimal = ','}, "1,234 is ambiguous"},
      {"1.234;5\n", 1, 2, {1234, 5}, {.decimal = ','}, "1.234 is ambiguous"},
      {"x\n\n1\n", 2, 1, {NAN, 1}, keep, "line 2: this empty row"},
      {"\"7\",\"9\"\n1.5,2\n", 1, 2, {1.5, 2}, {.header = 1}, "--header 1 or none"},
      {",2020,2021\n5,1,2\n9,3,4\n", 2, 2, {1, 2, 3, 4}, {.header = 1}, "--header 1 or none"},
      {"a b\n3 1.5 2\n7 4 5\n", 2, 2, {1.5, 2, 4, 5}, {.labels = 1}, "--labels"},
      {"A title\n\"\"\n1\n2\n", 2, 1, {1, 2}, {.header = 2}, "--header 2 or none"},
      {"1:2\n", 1, 2, {1, 2}, {.separator = ':'}, "no numbers"}};
  for (const Reading *c = cases; c < cases + COUNT_OF(cases); c++) {
    assert_broken(put_text("m.csv", c->text), c->error);
    CuMatrix m;
    assert_ok(cu_matrix_read_text(&m, "m.csv", CUMATRIX_AS_STORED, &c->options));
    assert_matrix_is(&m, c->rows, c->cols, c->values);
  }
}

static void a_first_row_that_counts_reads_back(void **state) {
  (void)state;
  static const double values[] = {0, 1, 2, 1.5, 7, 3};
  CuMatrix m = matrix_of(2, 3, CUMATRIX_DOUBLE, values);
  assert_ok(cu_matrix_write(&m, "m.csv", CUMATRIX_BY_NAME));
  assert_file_holds("m.csv", BYTES("+0,1,2\n1.5,7,3\n"));
  assert_reads_as("m.csv", 2, 3, values);
}

static void any_key_reads_back_from_a_text_archive(void **state) {
  (void)state;
  static const char *const keys[] = {"utt1", "7", "-1.5", "nan", "NA", "1,2", "103-1240", "#a"};
  for (int i = 0; i < COUNT_OF(keys) * 4; i++) {
    const char *key = keys[i / 4];
    CuVector v = vector_of(i % 2 * 3, i / 2 % 2 ? CUMATRIX_INT32 : CUMATRIX_DOUBLE, one_to_six);
    CuWriter *writer;
    assert_ok(cu_writer_open(&writer, "a.txt", CUMATRIX_TEXT_ARCHIVE));
    assert_ok(cu_writer_vector(writer, key, &v));
    assert_ok(cu_writer_vector(writer, "8", &v));
    assert_ok(cu_writer_commit(writer));
    CuReader *reader;
    const CuEntry *entry;
    assert_ok(cu_reader_open(&reader, "a.txt", CUMATRIX_AS_STORED));
    for (int n = 0; n < 2; n++) {
      assert_ok(cu_reader_next(reader, &entry));
      assert_true(entry && entry->key && entry->cols == v.dim && entry->type == v.type);
      assert_string_equal(entry->key, n == 0 ? key : "8");
    }
    cu_reader_close(reader);
  }
}

static void broken_text_names_file_line_and_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", "m.txt, line 1: the file holds no numbers"},
      {"1 2\r\n\r\n3\r\n", "m.txt, line 3: this row has 1 cell, but each row before it has 2"},
      {"[ 1 2\n3 4", "line 2: the file ends before the closing ]"},
      {"1 2\n3 4]", "line 2: \"4]\" is not a number"},
      {"[ 1 2 ]\n[ 3 4 ]", "line 2: \"[ 3 4 ]\" follows the matrix"},
      {"[[[1]]]", "this [ is out of place"},
      {"[1,2,3\n4,,6]", "line 2: field 2 is empty"},
      {"[1,5 2,5]", "commas may be separators or parts of numbers"},
      {"1 2; 3 4", "\"2;\" is not a number"},
      {"1\n#N/A\n3", "line 2: \"#N/A\" is not a number"},
      {"1,2\n#SPILL!,4\n5,6",
       "line 2: \"#SPILL!\" is not a number; if it is a spreadsheet's error"},
      {"#WERT!\n1\n2", "line 1: \"#WERT!\" is not a number"},
      {"#NV;2\n3;4", "line 1: \"#NV\" is not a number"},
      {"1 2\n3 #NV\n", "line 2: \"#NV\" is not a number"},
      {"#NV\n1\n2", "line 1: this may be a spreadsheet's error or a comment"},
      {"1;2\n#\u041d/\u0414;4", "line 2: \"#\\xd0"},
      {"1,2\n####,4", "line 2: \"####\" is not a number"},
      {"1;2\n#DEELING DOOR 0!;4", "line 2: \"#DEELING DOOR 0!\" is not a number"},
      {"1 2\n#NV 4\n", "line 2: \"#NV\" is not a number"},
      {"1;2\n#NON DISP;4", "line 2: \"#NON DISP\" is not a number"},
      {"1\n#####\n3", "line 2: this may be a spreadsheet's error"},
      {"x\nFehler:502\n1", "line 2: \"Fehler:502\" is not a number"},
      {"x;y\nCHF 1.50;2\nCHF 3.00;4", "line 2: \"CHF 1.50\" is not a number"},
      {"x,y\n\u20b91.50,2\n\u20b93,4", "1.50\" is not a number"},
      {"x,y\n'1.5,2\n'3,4", "line 2: \"'1.5\" is not a number"},
      {"Err:502\n1", "line 1: \"Err:502\" is not a number"},
      {"*****\n1.5", "line 1: \"*****\" is not a number"},
      {"1.5x\n2", "line 1: \"1.5x\" is not a number"},
      {"x,2\n3,4", "line 1: \"x\" is not a number; if this row is a heading, give --header"},
      {"1,x\n3,4", "line 1: \"x\" is not a number"},
      {"a,b,2\n3,4,5", "line 1: this row mixes numbers and words"},
      {"x,y\n1,2\nTotal,2", "line 3: \"Total\" is not a number"},
      {"x,y\n1,2\nx,y\n3,4", "line 3: \"x\" is not a number"},
      {"x,y\n5%,2\n6%,4", "line 2: \"5%\" is not a number"},
      {"x,note\n1,a\n2,b", "no columns of text"},
      {"x,y\n", "holds no numbers"},
      {"a,b\n1,5,2,25", "line 1: this header has 2 cells, but the rows have 4"},
      {"1,5;2.5", "\"2.5\" is not a number with the decimal mark of the rest"},
      {"x,y\n\"a,1\nb,2\n", "line 2: a quote is not closed"},
      {"9007199254740993\n7", "line 1: the integer 9007199254740993 is too large for a double"},
      {"[-9007199254740993]", "too large for a double"},
      {"1-2", "\"1-2\" is not a number"},
      {"1.2.3", "\"1.2.3\" is not a number"},
      {"0x10", "\"0x10\" is not a number"},
      {"1e", "\"1e\" is not a number"},
      {"1 \033[2J", "\"\\x1b[2J\" is not a number"},
      {"1e309", "1e309 does not fit in a double"},
      {"\xff\xfe"
       "1",
       "UTF-16"},
      {"\x1f\x8b", "gzip"}};
  for (int i = 0; i < COUNT_OF(cases); i++)
    assert_broken(put_text("m.txt", cases[i][0]), cases[i][1]);
  assert_broken(put_file("m.txt", BYTES("1 2\0003")), "not text");
  assert_broken(put_file("m.txt", memset(scratch(99999, 1), '1', 99999), 99999), "too long");

  CuMatrix m = {.rows = 7};
  put_text("m.txt", "1\n2.5\n1e39");
  assert_fails(cu_matrix_read(&m, "m.txt", CUMATRIX_FLOAT), CUMATRIX_BAD_FORMAT, "line 3: 1e39");
  assert_fails(cu_matrix_read(&m, "m.txt", CUMATRIX_INT32), CUMATRIX_BAD_FORMAT, "line 2: 2.5");
  assert_fails(cu_matrix_read(&m, put_text("m.txt", "1,2\n3,\n5,6"), CUMATRIX_INT32),
               CUMATRIX_BAD_FORMAT, "line 2: a value is missing");
  assert_fails(cu_matrix_read_text(&m, "m.txt", CUMATRIX_INT32, &(CuTextOptions){.decimal = 'x'}),
               CUMATRIX_BAD_ARGUMENT, "decimal mark");
  assert_int_equal(m.rows, 7);
}

static void numbers_are_written_briefly(void **state) {
  (void)state;
  CuVector v = vector_of(
      11, CUMATRIX_FLOAT,
      (double[]){0.1, -0.0, 1, 1500, 1e-4, 1e-5, 1e16, FLT_MAX, 0x1p-149, -INFINITY, NAN});
  assert_ok(cu_vector_write(&v, "v.txt", CUMATRIX_BY_NAME));
  assert_file_holds("v.txt",
                    BYTES(" [ 0.1 -0 1 1500 0.0001 1e-05 1e+16 3.4028235e+38 1e-45 -inf nan ]\n"));
  CuMatrix m = matrix_of(2, 2, CUMATRIX_DOUBLE, (double[]){0.1 + 0.2, 123.456, DBL_MAX, 0x1p-1074});
  assert_ok(cu_matrix_write(&m, "m.csv", CUMATRIX_BY_NAME));
  assert_file_holds("m.csv",
                    BYTES("0.30000000000000004,123.456\n1.7976931348623157e+308,5e-324\n"));
  m = matrix_of(2, 2, CUMATRIX_INT32, (double[]){INT32_MIN, 0, 10, INT32_MAX});
  assert_ok(cu_matrix_write(&m, "m.txt", CUMATRIX_BY_NAME));
  assert_file_holds("m.txt", BYTES(" [\n  -2147483648 0 \n  10 2147483647 ]\n"));
}

/* Reads one number a line, and compares with the C library. Returns its values. */
static double *assert_reads_as_strtod(const char *path, CuType type, int64_t count) {
  size_t length;
  char *text = file_contents(path, &length);
  double *expected = scratch(count, sizeof *expected);
  for (int64_t i = 0; i < count; i++)
    expected[i] = type == CUMATRIX_FLOAT ? strtof(text, &text) : strtod(text, &text);
  CuMatrix m;
  assert_ok(cu_matrix_read(&m, path, type));
  assert_matrix_is(&m, count, 1, expected);
  return expected;
}

/* Any finite value; every other one is a power of two or next to one. */
static double random_finite(CuType type) {
  int fraction_bits = (type == CUMATRIX_FLOAT ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
  uint64_t bits = random_word();
  if (random_below(2))
    bits = (bits >> fraction_bits << fraction_bits) + (uint64_t)random_below(3) - 1;
  union {
    uint64_t bits;
    float single;
    double wide;
  } number = {bits};
  double value = type == CUMATRIX_FLOAT ? number.single : number.wide;
  return isfinite(value) ? value : 0;
}

enum { SAMPLES = 20000 };

static void text_gives_back_every_bit(void **state) {
  (void)state;
  skip_on_slow_backends();
  EACH_REAL_TYPE (type) {
    double *values = scratch(SAMPLES, sizeof *values);
    for (int i = 0; i < SAMPLES; i++)
      values[i] = random_finite(type);
    values[0] = 7.038531e-26F; /* these digits go wrong if rounded to double and then to float */
    CuVector v = vector_of(SAMPLES, type, values);
    assert_ok(cu_vector_write(&v, "v.csv", CUMATRIX_BY_NAME));
    assert_memory_equal(assert_reads_as_strtod("v.csv", type, SAMPLES), values,
                        SAMPLES * sizeof *values);
    assert_true((float)assert_reads_as_strtod("v.csv", CUMATRIX_DOUBLE, SAMPLES)[0] ==
                (float)values[0]);
  }
}

static void parsing_rounds_as_the_c_library_does(void **state) {
  (void)state;
  skip_on_slow_backends();
  EACH_REAL_TYPE (type) {
    FILE *file = fopen("v.txt", "w");
    assert_non_null(file);
    for (int i = 0; i < SAMPLES / 2; i++) {
      double x =
          i % 2 ? random_finite(type) / 2 : ldexp(random_between(1, 2), (int)random_below(64));
      long double low = type == CUMATRIX_FLOAT ? (float)x : x;
      long double high = type == CUMATRIX_FLOAT ? nextafterf((float)x, 0) : nextafter(x, 0);
      fprintf(file, "%.*Le\n", (int)random_below(24), (low + high) / 2); /* at or near a tie */
    }
    assert_int_equal(fclose(file), 0);
    assert_reads_as_strtod("v.txt", type, SAMPLES / 2);
    put_text(
        "v.txt",
        "1e-999999999999999999999\n0e999\n0.0000000000000000000000001\n18446744073709551616\n");
    assert_reads_as_strtod("v.txt", type, 4);
  }
}

static void the_locale_is_ignored(void **state) {
  (void)state;
  if (!setlocale(LC_ALL, "de_DE.UTF-8"))
    skip();
  CuMatrix m;
  put_text("m.txt", "1.5 0.25000000000000000000000000001");
  assert_ok(cu_matrix_read(&m, "m.txt", CUMATRIX_DOUBLE));
  assert_ok(cu_matrix_write(&m, "m.csv", CUMATRIX_BY_NAME));
  cu_matrix_free(&m);
  assert_non_null(setlocale(LC_ALL, "C"));
  assert_file_holds("m.csv", BYTES("1.5,0.25\n"));
}

int main(void) {
  const struct CMUnitTest cases[] = {cmocka_unit_test(every_spelling_reads_the_same),
                                     cmocka_unit_test(tables_read_as_the_clean_file_does),
                                     cmocka_unit_test(missing_cells_are_nan),
                                     cmocka_unit_test(an_option_settles_each_ambiguity),
                                     cmocka_unit_test(a_first_row_that_counts_reads_back),
                                     cmocka_unit_test(any_key_reads_back_from_a_text_archive),
                                     cmocka_unit_test(broken_text_names_file_line_and_cause),
                                     cmocka_unit_test(numbers_are_written_briefly),
                                     cmocka_unit_test(text_gives_back_every_bit),
                                     cmocka_unit_test(parsing_rounds_as_the_c_library_does),
                                     cmocka_unit_test(the_locale_is_ignored)};
  return RUN_IN_FOLDER(cases);
}
