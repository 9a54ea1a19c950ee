/* The command line of a subcommand. Whatever is wrong in it ends the program. */
#ifndef CUMATRIX_TOOLS_ARGUMENTS_H
#define CUMATRIX_TOOLS_ARGUMENTS_H

#include <cumatrix/cumatrix.h>

enum { MAX_OPTIONS = 96 };

typedef struct Arguments {
  const char *names[MAX_OPTIONS]; /* the long options that are allowed; each takes a value */
  const char *values[MAX_OPTIONS];
  char **operands;
} Arguments;

/* Adds to the names, unless it is there already. */
void allow_option(Arguments *arguments, const char *name);

/* False after printing the usage for --help. `wanted` names the operands, for a message. */
bool parse_arguments(Arguments *arguments, int argc, char **argv, const char *usage,
                     int operand_count, const char *wanted);

/* NULL if the option was not given. */
const char *option_text(const Arguments *arguments, const char *name);

uint64_t option_unsigned(const Arguments *arguments, const char *name, uint64_t otherwise,
                         uint64_t most);

/* One word that an option may be. A list of them ends with a NULL name. */
typedef struct Keyword {
  const char *name;
  int value;
} Keyword;

/* `wanted` lists the choices, for a message. */
int option_choice(const Arguments *arguments, const char *name, const Keyword *choices,
                  int otherwise, const char *wanted);

/* --type, or CUMATRIX_AS_STORED. */
int option_type(const Arguments *arguments);

#define TEXT_HELP                                                                                  \
  "\nWhere a text table is ambiguous:\n"                                                           \
  "  --header LINES     the lines above the data, or none\n"                                       \
  "  --labels COLUMNS   the columns of row labels, or none\n"                                      \
  "  --separator SEP    comma, semicolon, tab, bar, colon or space\n"                              \
  "  --decimal MARK     point or comma\n"                                                          \
  "  --empty WHAT       skip or nan, for rows and unnamed columns with nothing in them\n"

#define TEXT_OPTIONS "header", "labels", "separator", "decimal", "empty"

CuTextOptions text_options(const Arguments *arguments);

#define DEVICE_HELP                                                                                \
  "  --device MODE      cpu, cuda or cuda:N, or Kaldi's optional, yes, no or wait;\n"

/* Selects --device, or else $CUMATRIX_GPU, or else `otherwise`. */
void select_device(const Arguments *arguments, const char *otherwise);

double parse_real(const char *name, const char *text);
int64_t parse_integer(const char *name, const char *text);

/* Numbers with commas between them, or the name of a file. Gives doubles on the selected device;
   a list, or a file of one column, is one row. */
CuMatrix parse_table(const Arguments *arguments, const char *name, const char *text);

#endif
