#include "arguments.h"
#include "command.h"
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* getopt_long returns this plus the option's index. */
enum { LONG_OPTION = 256 };

/* Gives the first free place if the name is not there. */
static int find_option(const Arguments *arguments, const char *name) {
  int i = 0;
  while (arguments->names[i] && strcmp(arguments->names[i], name) != 0)
    i++;
  return i;
}

void allow_option(Arguments *arguments, const char *name) {
  int index = find_option(arguments, name);
  if (index == MAX_OPTIONS - 1)
    fail("MAX_OPTIONS is too small");
  arguments->names[index] = name;
}

bool parse_arguments(Arguments *arguments, int argc, char **argv, const char *usage,
                     int operand_count, const char *wanted) {
  struct option options[MAX_OPTIONS + 1] = {{"help", no_argument, NULL, 'h'}};
  for (int i = 0; arguments->names[i]; i++)
    options[i + 1] = (struct option){arguments->names[i], required_argument, NULL, LONG_OPTION + i};
  int output = find_option(arguments, "output");
  const char *letters = arguments->names[output] ? ":ho:" : ":h";
  for (int code; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
    if (code == ':')
      misuse("%s needs a value", argv[optind - 1]);
    if (code == '?' && optopt && optopt != 'h')
      misuse("there is no option -%c", optopt);
    if (code == '?')
      misuse("there is no option %s", argv[optind - 1]);
    if (code == 'h') {
      fputs(usage, stdout);
      return false;
    }
    arguments->values[code == 'o' ? output : code - LONG_OPTION] = optarg;
  }
  arguments->operands = argv + optind;
  if (argc - optind < operand_count)
    misuse("give %s", wanted);
  if (argc - optind > operand_count)
    misuse("\"%s\" is one argument too many", arguments->operands[operand_count]);
  return true;
}

const char *option_text(const Arguments *arguments, const char *name) {
  return arguments->values[find_option(arguments, name)];
}

double parse_real(const char *name, const char *text) {
  char *end;
  errno = 0;
  double value = strtod(text, &end);
  if (end == text || *end)
    misuse("--%s is \"%s\", which is not a number", name, text);
  if (errno == ERANGE && (value == 0 || isinf(value)))
    misuse("--%s is %s, which is outside the range of a double", name, text);
  return value;
}

/* Takes 1e9 and 0xff as well. A long double holds every 64-bit integer. */
static long double parse_in_range(const char *name, const char *text, int64_t lowest,
                                  uint64_t most) {
  char *end;
  long double value = strtold(text, &end);
  if (end == text || *end || value != floorl(value) || value < lowest || value > most)
    misuse("--%s is \"%s\"; it must be a whole number from %" PRId64 " to %" PRIu64, name, text,
           lowest, most);
  return value;
}

int64_t parse_integer(const char *name, const char *text) {
  return (int64_t)parse_in_range(name, text, INT64_MIN, INT64_MAX);
}

uint64_t option_unsigned(const Arguments *arguments, const char *name, uint64_t otherwise,
                         uint64_t most) {
  const char *text = option_text(arguments, name);
  return text ? (uint64_t)parse_in_range(name, text, 0, most) : otherwise;
}

int option_choice(const Arguments *arguments, const char *name, const Keyword *choices,
                  int otherwise, const char *wanted) {
  const char *text = option_text(arguments, name);
  if (!text)
    return otherwise;
  for (; choices->name; choices++)
    if (strcasecmp(text, choices->name) == 0)
      return choices->value;
  misuse("--%s is \"%s\"; it must be %s", name, text, wanted);
}

int option_type(const Arguments *arguments) {
  static const Keyword types[] = {{"float", CUMATRIX_FLOAT},       {"float32", CUMATRIX_FLOAT},
                                  {"double", CUMATRIX_DOUBLE},     {"float64", CUMATRIX_DOUBLE},
                                  {"int32", CUMATRIX_INT32},       {"float16", CUMATRIX_FLOAT16},
                                  {"bfloat16", CUMATRIX_BFLOAT16}, {"int64", CUMATRIX_INT64},
                                  {"uint8", CUMATRIX_UINT8},       {0}};
  return option_choice(arguments, "type", types, CUMATRIX_AS_STORED,
                       "float, double or int32, or float16, bfloat16, int64 or uint8");
}

static int64_t option_count_or_none(const Arguments *arguments, const char *name) {
  const char *text = option_text(arguments, name);
  if (!text)
    return 0;
  int64_t count = strcmp(text, "none") == 0 ? 0 : (int64_t)parse_in_range(name, text, 0, INT64_MAX);
  return count > 0 ? count : CUMATRIX_TEXT_NONE;
}

CuTextOptions text_options(const Arguments *arguments) {
  static const Keyword separators[] = {
      {"comma", ','}, {",", ','},     {"semicolon", ';'}, {";", ';'}, {"tab", '\t'},
      {"\t", '\t'},   {"\\t", '\t'},  {"bar", '|'},       {"|", '|'}, {"colon", ':'},
      {":", ':'},     {"space", ' '}, {" ", ' '},         {0}};
  static const Keyword marks[] = {{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}, {0}};
  static const Keyword empties[] = {
      {"skip", CUMATRIX_EMPTY_SKIP}, {"nan", CUMATRIX_EMPTY_NAN}, {0}};
  return (CuTextOptions){
      .header = option_count_or_none(arguments, "header"),
      .labels = option_count_or_none(arguments, "labels"),
      .separator = (char)option_choice(arguments, "separator", separators, 0,
                                       "comma, semicolon, tab, bar, colon or space"),
      .decimal = (char)option_choice(arguments, "decimal", marks, 0, "point or comma"),
      .empty = (CuEmpty)option_choice(arguments, "empty", empties, 0, "skip or nan")};
}

void select_device(const Arguments *arguments, const char *otherwise) {
  const char *given = option_text(arguments, "device"), *setting = getenv("CUMATRIX_GPU");
  if (!given) {
    check(cu_device_select(setting && *setting ? NULL : otherwise));
    return;
  }
  const char *mode = strcmp(given, "cpu") == 0                                 ? "no"
                     : strcmp(given, "cuda") == 0 || strcmp(given, "gpu") == 0 ? "yes"
                     : strncmp(given, "cuda:", strlen("cuda:")) == 0 ? given + strlen("cuda:")
                                                                     : given;
  CuStatus status = cu_device_select(mode);
  if (status == CUMATRIX_BAD_ARGUMENT)
    misuse("--device is \"%s\"; it must be cpu, cuda, cuda:N, optional, yes, no or wait", given);
  check(status);
}

/* Frees the column, and gives its first `count` elements as one row on the selected device. */
static CuMatrix move_to_row(CuMatrix *column, int64_t count) {
  CuMatrix row, used = cu_matrix_range(column, 0, count, 0, 1);
  check(cu_matrix_init(&row, 1, count, CUMATRIX_DOUBLE, CUMATRIX_UNDEFINED));
  check(cu_copy(&row, &used));
  cu_matrix_free(column);
  return row;
}

CuMatrix parse_table(const Arguments *arguments, const char *name, const char *text) {
  char *end;
  (void)strtod(text, &end);
  bool in_brackets = *text == '[' && text[strlen(text) - 1] == ']';
  CuMatrix table;
  if (!in_brackets && (end == text || !strchr(", ", *end))) {
    CuTextOptions options = text_options(arguments);
    check(cu_matrix_read_text(&table, text, CUMATRIX_DOUBLE, &options));
    if (table.rows == 0 || table.cols == 0)
      fail("%s holds no numbers", text);
    return table.cols > 1 ? table : move_to_row(&table, table.rows);
  }
  check(cu_matrix_init_on(&table, (int64_t)strlen(text), 1, CUMATRIX_DOUBLE, CUMATRIX_PACKED,
                          CUMATRIX_HOST));
  int64_t count = 0;
  for (const char *next = text; *next; next = end + (*end == ',')) {
    ((double *)table.data)[count++] = strtod(next, &end);
    if (end == next || (*end && *end != ','))
      misuse("--%s is \"%s\"; it must be numbers with commas between them, or a file", name, text);
  }
  return move_to_row(&table, count);
}
